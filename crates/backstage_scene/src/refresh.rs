//! Bringing a spawned scene up to date in place, after its text or one of its prefabs has changed.
//!
//! Entities keep their ids, and whatever the game has added to them. Of a component, only the
//! fields are written that differ between the old records and the new.

use std::{any::TypeId, sync::Arc};

use backstage_format::{Record, Reference, SceneText};
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::{
    ComponentType, PrefabInstance, Problem, RecordLink, SceneFileInstance,
    assets::embedded,
    codec::patch::carry,
    compare::is_stored_alike,
    instance::Shown,
    models,
    prefab::{self, Part, Source, expand},
    report,
    resources::{self, Effect},
    spawn::{prefab_instance, spawn_parts},
    values::{Slot, Values},
};

/// Notes that the entities on `root` stand for `text` already, as after an edit that went to both.
pub fn mark_refreshed(world: &mut World, root: Entity, text: &SceneText) {
    let instance = world.get_mut::<SceneFileInstance>(root);
    if let Some(mut instance) = instance.filter(|it| !it.shown.text.is_same(text)) {
        instance.shown = Shown::of(text);
        resources::show(world, root, text, Effect::None);
    }
}

/// Refreshes the assets whose files a tool has replaced, and every scene in which a prefab or the
/// world file has changed. Returns the roots of those.
pub fn refresh_instances(world: &mut World) -> Vec<Entity> {
    crate::assets::editing::follow_files(world);
    let mut instances = world.query::<(&PrefabInstance, &RecordLink)>();
    let mut stale: EntityHashSet = (instances.iter(world))
        .filter(|(instance, _)| !instance.shows(&prefab::current(world, instance.path())))
        .map(|(_, link)| link.root())
        .collect();
    let mut scenes = world.query::<(Entity, &SceneFileInstance)>();
    let outdated = scenes
        .iter(world)
        .filter(|(_, it)| it.resources.is_outdated(world, &it.shown.text));
    stale.extend(outdated.map(|(root, _)| root));
    let mut roots = Vec::from_iter(stale);
    roots.sort();
    for &root in &roots {
        if let Some(shown) = world
            .get::<SceneFileInstance>(root)
            .map(|it| it.shown.clone())
        {
            refresh(world, root, &shown.text);
        }
    }
    roots
}

/// Changes the entities on `root` by the difference between the text that they stand for and `text`.
pub fn refresh_scene(world: &mut World, root: Entity, text: &SceneText) {
    if (world.get::<SceneFileInstance>(root)).is_some_and(|it| !it.shown.text.is_same(text)) {
        refresh(world, root, text);
    }
}

fn refresh(world: &mut World, root: Entity, text: &SceneText) -> Option<()> {
    let instance = world.get::<SceneFileInstance>(root)?.clone();
    let before = &instance.shown.text;
    let as_shown = |record: &Record, path: &str| {
        let live = instance
            .entity(record.id())
            .and_then(|it| world.get::<PrefabInstance>(it));
        live.map_or_else(|| prefab::current(world, path), |it| it.shown.clone())
    };
    let mut problems = Vec::new();
    let old_parts = expand(before, as_shown, &mut Vec::new());
    let parts = expand(text, |_, path| prefab::current(world, path), &mut problems);
    let old: HashMap<_, _> = old_parts.iter().map(|it| (it.id(), it)).collect();
    let new: HashMap<_, _> = parts.iter().map(|it| (it.id(), it)).collect();
    let arrived: HashSet<_> = new
        .keys()
        .filter(|id| !old.contains_key(*id))
        .copied()
        .collect();
    let is_changed = |part: &Part| {
        let finds_more =
            || !arrived.is_empty() && references(part).any(|id| arrived.contains(&*id));
        old.get(part.id())
            .is_none_or(|old| !reads_alike(old, before, part, text) || finds_more())
    };

    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    // Read first, while the entities and assets that the old records name are still there.
    let mut values = Values::new(world, &registry, before, &instance);
    let changed: Vec<_> = (parts.iter().filter(|it| is_changed(it)))
        .filter_map(|part| {
            let (entity, old) = (instance.entity(part.id())?, old.get(part.id()).copied());
            Some((
                part,
                entity,
                old,
                old.map(|it| Reading::of(&mut values, it))
                    .unwrap_or_default(),
            ))
        })
        .collect();
    let handles = instance.embedded().carried_over(before, text);
    *instance.embedded() = handles;
    world.get_mut::<SceneFileInstance>(root)?.shown = Shown::of(text);

    let mut values = Values::new(world, &registry, text, &instance);
    // One that was there before and has no entity was despawned by the game, and stays away.
    let is_wanted = |it: &Part| arrived.contains(it.id()) && instance.entity(it.id()).is_none();
    let parents = spawn_parts(&mut values, root, &instance, &parts, is_wanted);
    rearrange(values.reader.world, &instance, &old_parts, &parts, &parents);
    for part in old_parts
        .iter()
        .rev()
        .filter(|it| !new.contains_key(it.id()) && it.node().is_none())
    {
        let entity = instance.entity(part.id());
        entity.map(|it| values.reader.world.try_despawn(it));
    }
    let rewritten: HashSet<_> = changed.iter().map(|(part, ..)| part.id()).collect();
    for (part, entity, old, former) in changed {
        rename(&mut values, part, entity, old);
        update(&mut values, part, entity, former);
    }
    problems.extend(values.into_problems());
    drop(registry);

    for part in &parts {
        note_prefab(world, &instance, part, old.get(part.id()).copied());
    }
    problems.extend(resources::show(world, root, text, Effect::Follow));
    let still_holds = |problem: &Problem| {
        let id = problem.record();
        id.is_some_and(|id| new.contains_key(id) && !rewritten.contains(id))
    };
    report::revise(world, root, still_holds, problems);
    models::follow(world, &instance, &old_parts, &parts);
    world.flush();
    Some(())
}

/// The ids in the scene that a part's values refer to.
pub(crate) fn references(part: &Part) -> impl Iterator<Item = String> {
    part.layers().flat_map(|(source, record)| {
        let in_scene =
            move |id: String| source.map_or_else(|| id.clone(), |it| it.id_in_scene(&id));
        record.references().into_iter().map(in_scene)
    })
}

fn reads_alike(old: &Part, before: &SceneText, new: &Part, text: &SceneText) -> bool {
    let layer_alike =
        |((from, old), (to, new)): ((Option<&Source>, &Record), (Option<&Source>, &Record))| {
            if old != new || from.is_some() != to.is_some() {
                return false;
            }
            let (before, text) = from
                .zip(to)
                .map_or((before, text), |(a, b)| (&a.file.text, &b.file.text));
            let assets = || {
                new.components()
                    .flat_map(|(_, value)| Reference::Asset.ids(value))
            };
            from.zip(to)
                .is_some_and(|(a, b)| Arc::ptr_eq(&a.file, &b.file))
                || assets().all(|id| embedded::is_unchanged(before, text, &id, 0))
        };
    old.layers().count() == new.layers().count() && old.layers().zip(new.layers()).all(layer_alike)
}

/// Moves the parts whose parent or whose place among their siblings has changed.
fn rearrange(
    world: &mut World,
    instance: &SceneFileInstance,
    old: &[Part],
    new: &[Part],
    parents: &[Option<Entity>],
) {
    fn families(parts: &[Part]) -> HashMap<Option<&str>, Vec<&str>> {
        let mut families: HashMap<_, Vec<_>> = HashMap::new();
        for part in parts.iter().filter(|it| it.node().is_none()) {
            families.entry(part.parent()).or_default().push(part.id());
        }
        families
    }
    let (before, mut after) = (families(old), families(new));
    let ids = |parts: &'_ [Part]| {
        parts
            .iter()
            .map(|it| it.id().to_owned())
            .collect::<HashSet<_>>()
    };
    let (was_there, is_there) = (ids(old), ids(new));
    // A parent that has come or is gone moves its children, although their records say the same.
    after.retain(|parent, family| {
        before.get(parent) != Some(family)
            || parent.is_some_and(|it| !was_there.contains(it) || !is_there.contains(it))
    });
    let (mut ranks, mut to_sort) = (EntityHashMap::new(), EntityHashSet::new());
    let mut moves = Vec::new();
    for (index, part) in new.iter().enumerate() {
        if part.node().is_none()
            && after.contains_key(&part.parent())
            && let Some(entity) = instance.entity(part.id())
        {
            to_sort.extend(parents[index]);
            if world.get::<ChildOf>(entity).map(ChildOf::parent) != parents[index] {
                moves.push((entity, parents[index]));
            }
        }
    }
    // The children of a part that is gone join those of its instance.
    for (index, part) in new.iter().enumerate() {
        if part.node().is_none() && parents[index].is_some_and(|it| to_sort.contains(&it)) {
            ranks.extend(instance.entity(part.id()).map(|it| (it, index)));
        }
    }
    // All let go first, so that a parent and a child that swap never form a loop.
    for (entity, _) in &moves {
        if let Ok(mut entity) = world.get_entity_mut(*entity) {
            entity.remove::<ChildOf>();
        }
    }
    for (entity, parent) in moves {
        if let (Ok(mut entity), Some(parent)) = (world.get_entity_mut(entity), parent) {
            entity.insert(ChildOf(parent));
        }
    }
    for parent in to_sort {
        if let Some(mut children) = world.get_mut::<Children>(parent) {
            children.sort_by_key(|it| ranks.get(it).copied().unwrap_or(usize::MAX));
        }
    }
}

fn rename(values: &mut Values, part: &Part, entity: Entity, old: Option<&Part>) {
    if old.is_some_and(|it| it.name() == part.name()) {
        return;
    }
    let in_model = || {
        let ty = ComponentType::by_id(values.reader.world, TypeId::of::<Name>())?;
        values.in_model(part, &ty)?.take::<Name>().ok()
    };
    let name = part
        .name()
        .map(|it| Name::new(it.to_owned()))
        .or_else(in_model);
    match (values.reader.world.get_entity_mut(entity), name) {
        (Ok(mut entity), Some(name)) if entity.get::<Name>() != Some(&name) => {
            _ = entity.insert(name)
        }
        (Ok(mut entity), None) => _ = entity.remove::<Name>(),
        _ => {}
    }
}

/// What a part's records gave when they were read.
#[derive(Default)]
pub(crate) struct Reading {
    slots: Vec<Slot>,
    errors: Vec<String>,
}

impl Reading {
    pub fn of(values: &mut Values, part: &Part) -> Self {
        let known = values.errors.len();
        let slots = values.of(part);
        let errors = values.errors[known..].iter();
        let errors = errors.map(|it| it.message().to_owned()).collect();
        Self { slots, errors }
    }
}

/// Changes an entity by the difference between what its part gave and what it gives now.
pub(crate) fn update(values: &mut Values, part: &Part, entity: Entity, former: Reading) {
    let (Reading { mut slots, errors }, mut old) = (Reading::of(values, part), former.slots);
    // A new typing mistake in a file that is being watched takes nothing away.
    let has_errors = errors.iter().any(|it| !former.errors.contains(it));
    let dropped: Vec<_> = old
        .iter()
        .filter(|it| !has_errors && slots.iter().all(|new| new.ty != it.ty))
        .collect();
    slots.extend(
        dropped
            .into_iter()
            .map(|it| it.with(values.in_model(part, &it.ty))),
    );

    let world = &*values.reader.world;
    let registry = world.resource::<AppTypeRegistry>().clone();
    slots.retain_mut(|slot| {
        let was = old
            .iter_mut()
            .find(|it| it.ty == slot.ty)
            .and_then(|it| it.value.take());
        let (Some(new), Some(mut live)) = (&slot.value, slot.ty.get(world, entity)) else {
            return slot.value.is_some() || slot.ty.contains(world, entity);
        };
        let new = new.as_partial_reflect();
        let is_new =
            |it: &dyn Reflect| is_stored_alike(it.as_partial_reflect(), new, &registry.read());
        let is_settled = is_new(&*live) || was.as_deref().is_some_and(is_new);
        if let Some(was) = was.filter(|_| !is_settled) {
            carry(
                live.as_partial_reflect_mut(),
                was.as_partial_reflect(),
                new,
                &registry.read(),
            );
            slot.value = Some(live);
        }
        !is_settled
    });
    let removed: Vec<_> = slots
        .iter()
        .filter(|it| it.value.is_none())
        .map(|it| it.ty.clone())
        .collect();
    values.write(part, entity, slots);

    // Loading would give it the default of a component that another one requires.
    let world = &mut *values.reader.world;
    for ty in removed {
        let id = world.components().get_valid_id(ty.type_id());
        let mut others = world.inspect_entity(entity).into_iter().flatten();
        let is_required =
            others.any(|it| it.required_components().iter_ids().any(|it| Some(it) == id));
        drop(others);
        if is_required && let Some(default) = ty.default_value(world) {
            values
                .errors
                .extend(ty.insert(world, entity, default).err());
        }
    }
}

fn note_prefab(world: &mut World, instance: &SceneFileInstance, part: &Part, old: Option<&Part>) {
    if (part.prefab.is_some() || old.is_none_or(|it| it.prefab.is_some()))
        && let Some(Ok(mut entity)) = instance
            .entity(part.id())
            .map(|it| world.get_entity_mut(it))
    {
        match (prefab_instance(part), entity.get::<PrefabInstance>()) {
            (Some(new), Some(had)) if had.path() == new.path() && had.shows(&new.shown) => {}
            (Some(new), _) => _ = entity.insert(new),
            (None, Some(_)) => _ = entity.remove::<PrefabInstance>(),
            (None, None) => {}
        }
    }
}
