//! Whose code is whose.
//!
//! A game is not written for the editor, so the editor tells by name which systems to freeze and
//! which values to restore. The first crate in the path of a system or type decides its [`Owner`].
//! [`OwnershipAppExt`] corrects it where that is wrong.

mod crates;
mod names;

use std::{
    any::TypeId,
    collections::{HashMap, HashSet},
};

use bevy::{ecs::system::ScheduleSystem, prelude::*};

/// Whom a system or type belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Bevy itself. Its systems always run.
    Engine,
    /// The editor, or a game's extension of it. Its systems always run, and Stop leaves its
    /// resources alone.
    Editor,
    /// A crate that the game depends on. Its systems stop in `Update` and in the fixed schedules,
    /// and keep up their work in the others.
    Library,
    /// Everything else. Its systems stop.
    Game,
}

impl Owner {
    /// Whether it is the game or a library, whose values make up the state of a Play.
    pub fn is_gameplay(self) -> bool {
        matches!(self, Self::Game | Self::Library)
    }
}

/// Knows the [`Owner`] of every system and type.
#[derive(Resource, Clone, Debug)]
pub struct Ownership {
    crates: HashMap<String, Owner>,
    modules: Vec<(String, Owner)>,
    systems: HashMap<TypeId, Owner>,
    while_editing: HashSet<TypeId>,
}

impl Default for Ownership {
    fn default() -> Self {
        Self {
            crates: crates::of_this_program(),
            modules: Vec::new(),
            systems: HashMap::new(),
            while_editing: HashSet::new(),
        }
    }
}

impl Ownership {
    /// The owner of the type or function with this full name.
    pub fn of_name(&self, name: &str) -> Owner {
        // A function pointer is named after its parameters, which say nothing of its body.
        if names::is_function_pointer(name) {
            return Owner::Game;
        }
        (names::paths(name).next()).map_or(Owner::Game, |path| self.of_path(path))
    }

    /// The owner of a system.
    pub fn of_system(&self, system: &ScheduleSystem) -> Owner {
        let chosen = self.systems.get(&System::type_id(&**system));
        chosen.copied().unwrap_or_else(|| {
            let name = system.name().to_string();
            let owners = names::piped_parts(&name).map(|part| self.of_name(part));
            // The game's own function may be piped into an engine's, or the other way round.
            let most_specific = owners.max_by_key(|owner| *owner as u8);
            most_specific.unwrap_or(Owner::Game)
        })
    }

    /// Whether the game has asked for this system to run while it is frozen.
    pub fn runs_while_editing(&self, system: &ScheduleSystem) -> bool {
        self.while_editing.contains(&System::type_id(&**system))
    }

    /// The owners of the types that a generic type is made of: for `State<Level>`, that of `Level`.
    pub fn of_arguments<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Owner> + 'a {
        names::paths(name).skip(1).map(|path| self.of_path(path))
    }

    fn of_path(&self, path: &str) -> Owner {
        let module = (self.modules.iter())
            .filter(|(module, _)| names::is_within(path, module))
            .max_by_key(|(module, _)| module.len());
        module.map(|(_, owner)| *owner).unwrap_or_else(|| {
            let known = self.crates.get(names::crate_of(path));
            known.copied().unwrap_or(Owner::Game)
        })
    }
}

/// Corrects whose code is whose. Call these while the app is being built.
pub trait OwnershipAppExt {
    /// Gives a crate, or a module such as `my_game::tools`, to another owner.
    fn set_crate_owner(&mut self, path: &str, owner: Owner) -> &mut Self;

    /// Gives one system to another owner. This does not add the system.
    fn set_system_owner<M>(
        &mut self,
        system: impl IntoSystem<(), (), M>,
        owner: Owner,
    ) -> &mut Self;

    /// Lets a system go on running while the game is frozen. This does not add the system.
    fn run_while_editing<M>(&mut self, system: impl IntoSystem<(), (), M>) -> &mut Self;
}

impl OwnershipAppExt for App {
    fn set_crate_owner(&mut self, path: &str, owner: Owner) -> &mut Self {
        let mut ownership = self.world_mut().get_resource_or_init::<Ownership>();
        ownership.modules.push((path.replace('-', "_"), owner));
        self
    }

    fn set_system_owner<M>(
        &mut self,
        system: impl IntoSystem<(), (), M>,
        owner: Owner,
    ) -> &mut Self {
        let mut ownership = self.world_mut().get_resource_or_init::<Ownership>();
        ownership.systems.insert(system.system_type_id(), owner);
        self
    }

    fn run_while_editing<M>(&mut self, system: impl IntoSystem<(), (), M>) -> &mut Self {
        let mut ownership = self.world_mut().get_resource_or_init::<Ownership>();
        ownership.while_editing.insert(system.system_type_id());
        self
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Ownership>();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_crate_in_a_name_decides() {
        let ownership = Ownership::default();
        for (name, owner) in [
            ("bevy_state::apply<jam::Level>", Owner::Engine),
            ("jam::spin<bevy_transform::Transform>", Owner::Game),
            (
                "<jam::P as bevy_app::Plugin>::build::{{closure}}",
                Owner::Game,
            ),
            (
                "<bevy_pbr::P<jam::M> as bevy_app::Plugin>::build",
                Owner::Engine,
            ),
            ("fn(bevy_ecs::Commands)", Owner::Game),
            ("bevy_jam_7::spin", Owner::Game),
            ("backstage_scene::spawn", Owner::Library),
            ("backstage_ui::draw", Owner::Editor),
            ("bevy_egui::input::read", Owner::Editor),
        ] {
            assert_eq!(ownership.of_name(name), owner, "{name}");
        }
    }

    #[test]
    fn the_longest_override_wins() {
        let mut app = App::new();
        app.set_crate_owner("my-game::tools", Owner::Editor)
            .set_crate_owner("my-game", Owner::Library);
        let ownership = app.world().resource::<Ownership>();
        assert_eq!(ownership.of_name("my_game::tools::draw"), Owner::Editor);
        assert_eq!(ownership.of_name("my_game::toolshed::open"), Owner::Library);
    }
}
