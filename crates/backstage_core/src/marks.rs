//! Entities that the user has hidden or locked. Both hold in the editor only, and touch no component.

use std::collections::BTreeSet;

use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    entities::{EntityRef, ancestors},
    ids::{RuntimeId, RuntimeIds},
    selection::{Selection, Targets},
};

/// What the user can say of an entity, and with it of all that are below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The Scene view does not show it. The game does.
    Hidden,
    /// It cannot be picked or moved in the Scene view.
    Locked,
}

/// The marked entities.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks([BTreeSet<RuntimeId>; 2]);

impl Marks {
    /// The ids that have a mark, whether or not their entities are present.
    pub fn ids(&self, mark: Mark) -> &BTreeSet<RuntimeId> {
        &self.0[mark as usize]
    }
}

impl Mark {
    /// The entities that have this mark themselves, and are present.
    pub fn entities(self, world: &World) -> impl Iterator<Item = Entity> {
        let ids = world.resource::<Marks>().0[self as usize].iter();
        ids.filter_map(|id| id.entity(world))
    }

    /// Whether an entity has this mark itself.
    pub fn is_on(self, world: &World, entity: Entity) -> bool {
        let id = world.resource::<RuntimeIds>().get(entity);
        id.is_some_and(|id| world.resource::<Marks>().0[self as usize].contains(&id))
    }

    /// Whether an entity or one above it has this mark.
    pub fn covers(self, world: &World, entity: Entity) -> bool {
        !world.resource::<Marks>().0[self as usize].is_empty()
            && (self.is_on(world, entity)
                || ancestors(world, entity).any(|it| self.is_on(world, it)))
    }

    /// Gives an entity this mark, or takes it away.
    pub fn set(self, world: &mut World, entity: Entity, is_on: bool) {
        let id = RuntimeId::of(world, entity);
        let ids = &mut world.resource_mut::<Marks>().0[self as usize];
        if is_on {
            ids.insert(id);
        } else {
            ids.remove(&id);
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MarkParams {
    /// The entities. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
    /// Whether they have the mark afterwards. Left out, they do unless all of them had it.
    on: Option<bool>,
}

impl Mark {
    fn toggle(self, world: &mut World, params: MarkParams) -> Result<(), ActionError> {
        let entities = Targets::from(params.entities).find(world)?;
        let is_on =
            (params.on).unwrap_or_else(|| entities.iter().any(|it| !self.is_on(world, *it)));
        for entity in entities {
            self.set(world, entity, is_on);
        }
        Ok(())
    }

    fn clear(self, world: &mut World) -> Result<(), ActionError> {
        world.resource_mut::<Marks>().0[self as usize].clear();
        Ok(())
    }

    fn is_on_selection(self, world: &World) -> bool {
        Selection::primary(world).is_some()
            && Selection::entities(world).all(|it| self.is_on(world, it))
    }

    fn is_in_use(self, world: &World, otherwise: &'static str) -> Availability {
        self.entities(world).next().map(drop).ok_or(otherwise)
    }
}

pub(crate) fn plugin(app: &mut App) {
    use Mark::{Hidden, Locked};
    app.add_action(
        Action::new("entity.hide", "Hide", |world, params| Hidden.toggle(world, params))
            .description("Hides entities and their children in the Scene view, or shows them again. The game still shows them")
            .shortcut("H")
            .menu("View/Hide and lock", 50)
            .in_context_menu(302)
            .offered_if(Selection::is_not_empty)
            .checked_if(|world| Hidden.is_on_selection(world)),
    )
    .add_action(
        Action::new("entity.show_all", "Show all", |world, _: NoParams| Hidden.clear(world))
            .description("Shows every hidden entity in the Scene view again")
            .shortcut("Alt+H")
            .menu("View/Hide and lock", 51)
            .in_context_menu(304)
            .offered_if(|world| Hidden.is_in_use(world, "nothing is hidden")),
    )
    .add_action(
        Action::new("entity.lock", "Lock", |world, params| Locked.toggle(world, params))
            .description("Keeps entities and their children from being picked or moved in the Scene view, or frees them")
            .shortcut("L")
            .menu("View/Hide and lock", 52)
            .in_context_menu(303)
            .offered_if(Selection::is_not_empty)
            .checked_if(|world| Locked.is_on_selection(world)),
    )
    .add_action(
        Action::new("entity.unlock_all", "Unlock all", |world, _: NoParams| Locked.clear(world))
            .description("Frees every locked entity")
            .shortcut("Alt+L")
            .menu("View/Hide and lock", 53)
            .in_context_menu(305)
            .offered_if(|world| Locked.is_in_use(world, "nothing is locked")),
    );
}
