//! From records to entities.

use std::any::TypeId;

use backstage_format::{SceneText, expansion::tree_order};
use bevy::prelude::*;

use crate::{
    PrefabInstance, Problem, RecordLink, SceneFileInstance, SceneFileReady, ahead,
    instance::{Shown, despawn_entities},
    prefab::{self, Part, expand},
    report, resources,
    values::{Slot, Values},
};

/// Spawns the records of `text` now, in place of whatever was spawned on `root` before, and
/// triggers [`SceneFileReady`]. The root need not have a [`SceneFile`](crate::SceneFile).
///
/// Returns what could not be loaded, which is also logged and kept on the [`SceneFileInstance`].
pub fn spawn_scene(world: &mut World, root: Entity, text: &SceneText) -> Vec<Problem> {
    let instance = match SceneFileInstance::of(world, root) {
        Ok(instance) => instance,
        Err(problem) => return vec![problem],
    };
    despawn_entities(world, root);
    instance.embedded().release();
    if let Ok(mut holder) = world.get_entity_mut(root) {
        // Bevy warns about visible entities under a parent that has no visibility.
        if holder.contains::<Transform>() {
            holder.insert_if_new(Visibility::default());
        }
        if let Some(mut instance) = holder.get_mut::<SceneFileInstance>() {
            instance.shown = Shown::of(text);
        }
    }

    let mut problems = Vec::new();
    let parts = expand(text, |_, path| prefab::current(world, path), &mut problems);
    instance.reserve(parts.len());
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut values = Values::new(world, &registry, text, &instance);
    spawn_parts(&mut values, root, &instance, &parts, |_| true);
    problems.extend(values.into_problems());
    drop(registry);
    problems.extend(resources::show(world, root, text, resources::Effect::Reset));

    let problems = report::finish(world, root, problems, false);
    crate::bake::bake_now(world, || instance.entities());
    if world.get_entity(root).is_ok() {
        world.trigger(SceneFileReady { entity: root });
    }
    world.flush();
    problems
}

/// Spawns the parts that are `wanted`, below those of the others that have an entity. Returns the
/// entity that each part belongs under.
pub(crate) fn spawn_parts(
    values: &mut Values,
    root: Entity,
    instance: &SceneFileInstance,
    parts: &[Part],
    wanted: impl Fn(&Part) -> bool,
) -> Vec<Option<Entity>> {
    let nodes = parts.iter().filter(|it| it.node().is_some());
    values
        .reader
        .awaited
        .extend(nodes.map(|it| it.id().to_owned()));
    let order = tree_order(parts, &mut values.errors);
    let world = &mut *values.reader.world;
    let top = world.get::<Transform>(root).map(|_| root);

    // All entities exist before any has a component, so that hooks see their references resolved.
    let (mut entities, mut parents) = (vec![None; parts.len()], vec![None; parts.len()]);
    let mut made = Vec::new();
    for (index, parent) in order {
        let part = &parts[index];
        parents[index] = parent.map_or(top, |it| entities[it]);
        let is_orphan = parent.is_some() && parents[index].is_none();
        entities[index] = if part.node().is_some() {
            // What hangs on a node waits below the model until that has loaded.
            instance.entity(part.id()).or(parents[index])
        } else if is_orphan || !wanted(part) {
            instance.entity(part.id())
        } else {
            made.push(index);
            let link = RecordLink::new(root, part.id());
            Some(match part.name() {
                Some(name) => world.spawn((link, Name::new(name.to_owned()))).id(),
                None => world.spawn(link).id(),
            })
        };
    }

    let new: Vec<_> = made.iter().map(|it| &parts[*it]).collect();
    ahead::for_each(values, &new, |values, at, decoded| {
        let (index, part) = (made[at], new[at]);
        let Some(entity) = entities[index] else {
            return;
        };
        let mut slots = values.completing(part, decoded);
        if let Ok(mut entity) = values.reader.world.get_entity_mut(entity) {
            place(&mut entity, parents[index], &mut slots);
            if let Some(instance) = prefab_instance(part) {
                entity.insert(instance);
            }
        }
        values.write(part, entity, slots);
    });
    parents
}

/// Gives a new entity its parent, with the `Transform` and `Visibility` that nearly all have. Each
/// insertion moves all of its components to another table, so one is much faster than three.
fn place(entity: &mut EntityWorldMut, parent: Option<Entity>, slots: &mut Vec<Slot>) {
    fn take<C: Reflect + Copy>(slots: &mut Vec<Slot>) -> Option<C> {
        let value = |it: &Slot| it.value.as_ref()?.downcast_ref::<C>().copied();
        let at = slots
            .iter()
            .position(|it| it.ty.type_id() == TypeId::of::<C>())?;
        value(&slots[at]).inspect(|_| drop(slots.remove(at)))
    }
    let transform = take::<Transform>(slots);
    let visibility = transform.and_then(|_| take::<Visibility>(slots));
    match (parent.map(ChildOf), transform, visibility) {
        (Some(parent), Some(transform), Some(visibility)) => {
            entity.insert((parent, transform, visibility))
        }
        (Some(parent), Some(transform), None) => entity.insert((parent, transform)),
        (Some(parent), None, _) => entity.insert(parent),
        (None, Some(transform), Some(visibility)) => entity.insert((transform, visibility)),
        (None, Some(transform), None) => entity.insert(transform),
        (None, None, _) => entity,
    };
}

pub(crate) fn prefab_instance(part: &Part) -> Option<PrefabInstance> {
    let shown = part.prefab.clone()?;
    Some(PrefabInstance::new(part.own.as_ref()?.prefab()?, shown))
}
