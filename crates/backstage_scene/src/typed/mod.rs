//! The scenes and prefabs that `backstage_codegen` has turned into Rust.

#[doc(hidden)]
pub mod build;

use std::any::Any;

use bevy::prelude::*;

use crate::{SceneFile, SceneFileInstance, SceneFileReady, Template, UnsavedScenes, bake, report};
use build::{Blueprint, Build};

/// A generated scene. As a component it makes its entity that scene's root, just as a [`SceneFile`] does.
///
/// In a game that has the editor it spawns from the file, so that it can be edited and reloaded.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug)]
pub struct TypedScene(#[doc(hidden)] pub &'static Blueprint);

impl TypedScene {
    /// The name of its function.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The asset path of its file.
    pub fn path(self) -> &'static str {
        self.0.path
    }

    /// Spawns a root for it. Its entities follow in the `SpawnScene` schedule, and go when the root does.
    pub fn spawn<'a>(self, commands: &'a mut Commands) -> EntityCommands<'a> {
        commands.spawn(self)
    }
}

/// The components that take the place of a prefab's own.
#[doc(hidden)]
pub trait Overrides: Send + 'static {
    /// Moves the one of its type into `slot`, which is an `Option` of a component.
    fn give(&mut self, slot: &mut dyn Any);
    fn insert_rest(&mut self, world: &mut World, root: Entity);
}

impl Overrides for () {
    fn give(&mut self, _: &mut dyn Any) {}
    fn insert_rest(&mut self, _: &mut World, _: Entity) {}
}

impl<O: Overrides, C: Component> Overrides for (O, Option<C>) {
    fn give(&mut self, slot: &mut dyn Any) {
        self.0.give(slot);
        if let Some(slot) = slot.downcast_mut::<Option<C>>() {
            *slot = self.1.take();
        }
    }

    fn insert_rest(&mut self, world: &mut World, root: Entity) {
        self.0.insert_rest(world, root);
        if let Some(component) = self.1.take()
            && let Ok(mut root) = world.get_entity_mut(root)
        {
            root.insert(component);
        }
    }
}

/// A generated prefab, with the components that one instance is to have in place of its own.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing happens until it is spawned"]
pub struct TypedPrefab<O = ()> {
    blueprint: &'static Blueprint,
    overrides: O,
}

impl TypedPrefab {
    #[doc(hidden)]
    pub const fn new(blueprint: &'static Blueprint) -> Self {
        Self {
            blueprint,
            overrides: (),
        }
    }
}

impl<O: Overrides> TypedPrefab<O> {
    /// The name of its function.
    pub fn name(&self) -> &'static str {
        self.blueprint.name
    }

    /// The asset path of its file.
    pub fn path(&self) -> &'static str {
        self.blueprint.path
    }

    /// Gives the root this component, in place of the prefab's if it has one.
    pub fn with<C: Component>(self, component: C) -> TypedPrefab<(O, Option<C>)> {
        TypedPrefab {
            blueprint: self.blueprint,
            overrides: (self.overrides, Some(component)),
        }
    }

    /// Spawns an instance, and returns its root.
    pub fn spawn<'a>(mut self, commands: &'a mut Commands) -> EntityCommands<'a> {
        let root = commands.spawn_empty().id();
        commands.queue(move |world: &mut World| {
            spawn_prefab(world, root, self.blueprint, &mut self.overrides);
        });
        commands.entity(root)
    }
}

fn spawn_prefab(
    world: &mut World,
    root: Entity,
    blueprint: &'static Blueprint,
    overrides: &mut dyn Overrides,
) {
    if world.get_entity(root).is_err() {
        return;
    }
    let Some(build) = blueprint.build else {
        let file = world.resource::<AssetServer>().load(blueprint.path);
        match Template::of(world, &file) {
            Ok(Some(template)) => template.spawn_on(world, root),
            Ok(None) => drop(world.entity_mut(root).insert(crate::PrefabRoot::new(file))),
            Err(problem) => error!("{problem}"),
        }
        // Afterwards, or what they require would keep out the prefab's own.
        return overrides.insert_rest(world, root);
    };
    let mut made = Build::prefab(world, root, blueprint, overrides);
    build(&mut made);
    made.finish_prefab().iter().for_each(|it| error!("{it}"));
}

pub(crate) type Unspawned = (Without<SceneFile>, Without<SceneFileInstance>);

pub(crate) fn spawn_scenes(
    world: &mut World,
    roots: &mut QueryState<(Entity, &TypedScene), Unspawned>,
) {
    let waiting: Vec<_> = roots.iter(world).map(|(root, it)| (root, it.0)).collect();
    for (root, blueprint) in waiting {
        let has_editor = world.contains_resource::<UnsavedScenes>();
        let Some(build) = blueprint.build.filter(|_| !has_editor) else {
            let file = SceneFile(world.resource::<AssetServer>().load(blueprint.path));
            _ = world.get_entity_mut(root).map(|mut it| _ = it.insert(file));
            continue;
        };
        let Ok(instance) = SceneFileInstance::of(world, root) else {
            continue;
        };
        let mut none = ();
        let mut made = Build::scene(world, root, blueprint, &mut none);
        build(&mut made);
        let problems = made.finish_scene();
        report::finish(world, root, problems, false);
        bake::bake_now(world, || instance.entities());
        if world.get_entity(root).is_ok() {
            world.trigger(SceneFileReady { entity: root });
        }
        world.flush();
    }
}
