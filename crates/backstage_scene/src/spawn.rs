//! From records to entities.

use std::any::TypeId;

use backstage_format::{Record, SceneText};
use bevy::{platform::collections::HashMap, prelude::*};

use crate::{
    ComponentType, Problem, RecordLink, SceneFile, SceneFileInstance, SceneFileReady, codec::Fault,
    engine, instance::despawn_entities, names::find_in_file, resolve::Reader,
};

/// A type that was renamed is wrong in every record that has it. The log needs only a few.
const MAX_LOGGED: usize = 20;

/// How many ancestors a record may have. Bevy despawns a hierarchy, and passes visibility down it,
/// by recursion, so a deep enough one would overflow the stack.
const MAX_DEPTH: usize = 256;

/// Spawns the records of `text` now, in place of whatever was spawned on `root` before, and
/// triggers [`SceneFileReady`]. The root need not have a [`SceneFile`].
///
/// Returns what could not be loaded, which is also logged and kept on the [`SceneFileInstance`].
pub fn spawn_scene(world: &mut World, root: Entity, text: &SceneText) -> Vec<Problem> {
    let instance = match SceneFileInstance::of(world, root) {
        Ok(instance) => instance,
        Err(problem) => return vec![problem],
    };
    despawn_entities(world, root);
    instance.embedded().release();

    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let top = world.get::<Transform>(root).map(|_| root);
    if top.is_some() {
        // Bevy warns about visible entities under a parent that has no visibility.
        world.entity_mut(root).insert_if_new(Visibility::default());
    }
    // All entities exist before any has a component, so that hooks see their references resolved.
    let entities: Vec<_> = (text.records())
        .map(|record| {
            let link = RecordLink::new(root, record.id());
            match record.name() {
                Some(name) => world.spawn((link, Name::new(name.to_owned()))).id(),
                None => world.spawn(link).id(),
            }
        })
        .collect();

    let mut spawner = Spawner {
        reader: Reader::new(world, &registry, text, &instance),
        text,
        types: HashMap::new(),
        problems: Vec::new(),
    };
    let records: Vec<_> = text.records().collect();
    for (index, parent) in tree_order(&records, &mut spawner.problems) {
        let (entity, world) = (entities[index], &mut *spawner.reader.world);
        if let Some(parent) = parent.map(|parent| entities[parent]).or(top)
            && let Ok(mut entity) = world.get_entity_mut(entity)
        {
            entity.insert(ChildOf(parent));
        }
        spawner.insert_components(records[index], entity);
    }
    let mut problems = std::mem::take(&mut spawner.problems);
    drop(spawner);
    drop(registry);

    problems.sort_by_key(Problem::location);
    let problems = finish(world, root, problems, false);
    if world.get_entity(root).is_ok() {
        world.trigger(SceneFileReady { entity: root });
    }
    world.flush();
    problems
}

/// Each record's index with its parent's: parents first, and siblings in file order.
fn tree_order(records: &[&Record], problems: &mut Vec<Problem>) -> Vec<(usize, Option<usize>)> {
    let indices: HashMap<_, _> = records
        .iter()
        .enumerate()
        .map(|(index, record)| (record.id(), index))
        .collect();
    let mut children = vec![Vec::new(); records.len()];
    let (mut tops, mut nested) = (Vec::new(), Vec::new());
    for (index, record) in records.iter().enumerate() {
        match record.parent().and_then(|parent| indices.get(parent)) {
            Some(&parent) => {
                children[parent].push(index);
                nested.push(index);
            }
            None => tops.push(index),
        }
    }

    let (mut order, mut placed) = (
        Vec::with_capacity(records.len()),
        vec![false; records.len()],
    );
    // A nested record that no top reaches is in a cycle. A file cannot have one, but edits can make one.
    for top in tops.into_iter().chain(nested) {
        if let (false, Some(parent)) = (placed[top], records[top].parent()) {
            let why = if indices.contains_key(parent) {
                "is part of a cycle"
            } else {
                "is not in the scene"
            };
            let problem = Problem::new(format!(
                "the parent `{parent}` {why}, so the entity is at the top level"
            ));
            problems.push(problem.at(records[top].id(), records[top].location()));
        }
        let mut pending = vec![(top, None, 0)];
        while let Some((index, mut parent, mut depth)) = pending.pop() {
            if std::mem::replace(&mut placed[index], true) {
                continue;
            }
            if depth > MAX_DEPTH {
                let problem = Problem::new(format!(
                    "the entity is more than {MAX_DEPTH} levels deep, so it was moved to the top level"
                ));
                problems.push(problem.at(records[index].id(), records[index].location()));
                (parent, depth) = (None, 0);
            }
            order.push((index, parent));
            pending.extend(
                children[index]
                    .iter()
                    .rev()
                    .map(|&child| (child, Some(index), depth + 1)),
            );
        }
    }
    order
}

struct Spawner<'a> {
    reader: Reader<'a>,
    text: &'a SceneText,
    /// Each name's type, and its [`insertion_rank`].
    types: HashMap<&'a str, Result<(u8, ComponentType), Problem>>,
    problems: Vec<Problem>,
}

impl<'a> Spawner<'a> {
    fn insert_components(&mut self, record: &'a Record, entity: Entity) {
        let place =
            |problem: Problem, name, offset| problem.at(record.id(), record.locate(name, offset));
        let mut values = Vec::with_capacity(record.components().len());
        for (name, source) in record.components() {
            let found = self.types.entry(name).or_insert_with(|| {
                let ty = find_in_file(self.reader.world, self.text, name)?;
                ty.check_storable().map(|()| (insertion_rank(&ty), ty))
            });
            let (rank, ty) = match found {
                Ok(found) => found.clone(),
                Err(problem) => {
                    self.problems.push(place(problem.clone(), name, 0));
                    continue;
                }
            };
            let report = |fault: Fault| place(ty.problem(fault.message), name, fault.offset);
            match self.reader.read(source, ty.value_info()) {
                Ok((value, warnings)) => {
                    self.problems.extend(warnings.into_iter().map(report));
                    values.push((rank, name, ty, value));
                }
                Err(fault) => self.problems.push(report(fault)),
            }
        }
        let warnings = self.reader.asset_warnings.drain(..);
        self.problems.extend(
            warnings.map(|(location, message)| Problem::new(message).at(record.id(), location)),
        );

        values.sort_by_key(|&(rank, ..)| rank);
        for (_, name, ty, value) in values {
            if let Err(problem) = ty.insert(self.reader.world, entity, value) {
                self.problems.push(place(problem, name, 0));
            }
        }
    }
}

/// Components go in one at a time. The game's go last, so that its hooks and observers find the
/// entity in its place and with its engine parts. `Camera` warns if it precedes `Camera3d`.
fn insertion_rank(ty: &ComponentType) -> u8 {
    match ty.full_name() {
        _ if ty.type_id() == TypeId::of::<Transform>() => 0,
        _ if ty.type_id() == TypeId::of::<Camera>() => 2,
        name if engine::owns(name) => 1,
        _ => 3,
    }
}

/// Logs the problems, and notes on the root that its file has been dealt with.
pub(crate) fn finish(
    world: &mut World,
    root: Entity,
    mut problems: Vec<Problem>,
    failed: bool,
) -> Vec<Problem> {
    let file = world.get::<SceneFile>(root).cloned();
    let path = file
        .as_ref()
        .and_then(|file| file.0.path())
        .map(ToString::to_string);
    for problem in &mut problems {
        problem.file.clone_from(&path);
    }
    for problem in problems.iter().take(MAX_LOGGED) {
        error!("{problem}");
    }
    if problems.len() > MAX_LOGGED {
        error!(
            "and {} more problems in this scene",
            problems.len() - MAX_LOGGED
        );
    }
    if let Some(mut instance) = world.get_mut::<SceneFileInstance>(root) {
        instance.problems = problems.as_slice().into();
        instance.source = file.map(|file| file.id());
        instance.failed = failed;
    }
    problems
}
