//! Takes the world from one recorded moment to another, touching only what differs.
//!
//! Entities that lack components, or do not exist, are gathered into a small snapshot and restored
//! as Stop would restore them. All others have single values written.

use std::collections::{BTreeSet, HashSet};

use bevy::{
    ecs::{
        component::ComponentId,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
};

use super::{Moment, Recording, tape::Source};
use crate::{
    capture::{
        Loss, LossKind, Restored, Rewritten, WorldSnapshot,
        instances::{self, Instance},
        resources,
        restore::{self, MAX_ROUNDS, Restoration, Scope},
        world::refresh_cameras,
    },
    ids::RuntimeIds,
};

pub(super) struct Seek<'a> {
    recording: &'a mut Recording,
    start: &'a WorldSnapshot,
    target: Moment,
    /// From the id that an entity last had to its new one.
    respawned: EntityHashMap<Entity>,
    /// The entities of reloaded scenes, old and new, which are left as they are.
    spared: EntityHashSet,
    rewritten: Rewritten,
    losses: BTreeSet<Loss>,
}

impl<'a> Seek<'a> {
    pub fn new(recording: &'a mut Recording, start: &'a WorldSnapshot, target: Moment) -> Self {
        Self {
            recording,
            start,
            target,
            respawned: EntityHashMap::new(),
            spared: EntityHashSet::new(),
            rewritten: Rewritten::default(),
            losses: BTreeSet::new(),
        }
    }

    pub fn run(mut self, world: &mut World) -> Restored {
        world.flush();
        let began = world.increment_change_tick();
        let Recording { tape, at, .. } = &*self.recording;
        let shaped = (tape.shapes.iter()).filter(|(_, it)| it.differs(*at, self.target));
        let mut suspects = shaped.map(|(entity, _)| *entity).collect();
        // Hooks may need a resource that is missing, and may change any.
        self.write_resources(world);
        let roots = self.find_roots(world, &mut suspects);
        self.repair_structure(world, &mut suspects, roots);
        let mut written = self.find_written(world);
        if self.write_values(world, &written, false) {
            self.repair_structure(world, &mut suspects, Vec::new());
            written = self.find_written(world);
        }
        self.write_values(world, &written, true);
        self.write_resources(world);
        let Recording {
            resources, census, ..
        } = &mut *self.recording;
        resources.remove_others(world, &self.start.resources, self.target);
        census.find_new_instances(world);
        refresh_cameras(world, began);
        self.report(world);
        // Those that could not be put right are recorded as they are, if the game goes on from here.
        suspects.retain(|it| self.is_misfit(world, *it));
        self.recording.suspects = suspects;
        let mut respawned = restore::flattened(&self.respawned);
        respawned.retain(|_, new| world.entities().contains_spawned(*new));
        Restored {
            respawned,
            rewritten: self.rewritten,
            losses: self.losses,
        }
    }

    fn write_resources(&mut self, world: &mut World) {
        let it = &mut *self.recording;
        let successors = restore::flattened(&it.lineage.successors(world));
        it.resources.seek(
            world,
            &self.start.resources,
            ((it.at, it.synced), self.target),
            (&successors, !self.respawned.is_empty()),
            (&mut self.rewritten, &mut self.losses),
        );
    }

    /// The roots whose scene is not the one that they had at the target.
    fn find_roots(&mut self, world: &mut World, suspects: &mut EntityHashSet) -> Vec<Entity> {
        let it = &mut *self.recording;
        it.find_suspects(world, suspects);
        let mut roots = it.census.find_new_instances(world);
        roots
            .iter_mut()
            .for_each(|root| *root = it.lineage.first(*root));
        let changed = (it.tape.instances.iter()).filter(|(_, all)| all.differs(it.at, self.target));
        roots.extend(changed.map(|(root, _)| *root));
        for id in instances::root_components(world) {
            for root in &roots {
                // A restoration goes by the ticks.
                if let Some(mut scene) = world.get_mut_by_id(it.lineage.latest(*root), id) {
                    scene.set_changed();
                }
            }
        }
        roots
    }

    fn is_wanted(&self, entity: Entity) -> bool {
        let Recording { tape, census, .. } = &*self.recording;
        (tape.shape((&self.start.entities, census), entity, self.target)).is_some()
    }

    fn is_misfit(&self, world: &World, entity: Entity) -> bool {
        let it = &*self.recording;
        let wanted = (it.tape).shape((&self.start.entities, &it.census), entity, self.target);
        wanted != it.census.shape(world, it.lineage.latest(entity))
    }

    /// Hooks and observers may disturb other entities, so this is repeated until all fit.
    fn repair_structure(
        &mut self,
        world: &mut World,
        suspects: &mut EntityHashSet,
        mut roots: Vec<Entity>,
    ) {
        for _ in 0..MAX_ROUNDS {
            let doomed: EntityHashSet = (self.find_misfits(world, suspects).into_iter())
                .filter(|it| !self.is_wanted(*it))
                .map(|it| self.recording.lineage.latest(it))
                .collect();
            restore::despawn_sparing_others(world, &Vec::from_iter(doomed.clone()), &doomed);
            world.flush();
            let mut misfits = self.find_misfits(world, suspects);
            misfits.append(&mut roots);
            if misfits.is_empty() {
                return;
            }
            self.restore(world, misfits);
        }
        self.recording.find_suspects(world, suspects);
    }

    fn find_misfits(&mut self, world: &World, suspects: &mut EntityHashSet) -> Vec<Entity> {
        self.recording.find_suspects(world, suspects);
        let all = suspects.iter().copied();
        all.filter(|it| !self.spared.contains(it) && self.is_misfit(world, *it))
            .collect()
    }

    fn restore(&mut self, world: &mut World, mut waiting: Vec<Entity>) {
        let (it, start) = (&mut *self.recording, &self.start.entities);
        // A scene that has to be spawned again takes all of its entities along.
        let mut entities = EntityHashSet::new();
        while let Some(entity) = waiting.pop() {
            if entities.insert(entity)
                && let Some(instance) = it.tape.instance(start, entity, self.target)
            {
                waiting.extend(instance.members());
            }
        }
        let mut entities = Vec::from_iter(entities);
        entities.sort_by_key(|it| (it.index_u32(), it.generation().to_bits()));
        let when = (self.target, it.synced);
        let mut snapshot = (it.tape).gather(world, (start, &it.census), &entities, when);
        let recorded: Vec<_> = snapshot.instances.iter().map(Instance::id).collect();
        for instance in &mut snapshot.instances {
            if let Some(live) = instance.id().and_then(|id| it.lineage.instances.get(&id)) {
                instance.rename(live.1);
            }
        }
        let successors = it.lineage.successors(world);
        let mut restoration = Restoration::new(world, &snapshot, Scope::Part, successors);
        restoration.adopted.clone_from(&self.spared);
        restoration.run(world);
        for first in snapshot.entities() {
            let old = it.lineage.latest(first);
            if let Some(new) = restoration.live(world, first).filter(|it| *it != old) {
                it.lineage.note_respawn(first, new);
                let mut ids = world.resource_mut::<RuntimeIds>();
                // The first one stays known by its id, for Stop to hand on.
                ids.get(old).inspect(|id| ids.bind(*id, first));
                ids.get(first).inspect(|id| ids.bind(*id, new));
                if old != first {
                    ids.respawned(old, new);
                }
                self.respawned.insert(old, new);
            }
        }
        for (instance, recorded) in snapshot.instances.iter().zip(recorded) {
            let live = Instance::current_id(world, it.lineage.latest(instance.root()));
            (it.lineage.instances).extend(recorded.zip(live.map(|id| (instance.root(), id))));
        }
        self.spared.extend(restoration.adopted);
        self.spared.extend(restoration.abandoned);
        self.rewritten.append(restoration.rewritten);
        self.losses.extend(restoration.losses);
    }

    fn find_written(&mut self, world: &mut World) -> Vec<(ComponentId, Vec<Entity>)> {
        (self.recording.census).find_written(world, self.recording.synced)
    }

    /// Writes either the values that can be overwritten, or those that have to be inserted again.
    /// Returns whether there were any.
    fn write_values(
        &mut self,
        world: &mut World,
        written: &[(ComponentId, Vec<Entity>)],
        overwrites: bool,
    ) -> bool {
        let (it, start, target) = (&*self.recording, &self.start.entities, self.target);
        let Recording {
            tape, lineage, at, ..
        } = it;
        // Inserting a value twice would run its hooks twice.
        let mut done: HashSet<_> = match overwrites {
            true => HashSet::new(),
            false => self.rewritten.components().collect(),
        };
        let scenes: Vec<_> = instances::root_components(world).collect();
        let mut values = Vec::new();
        let mut add = |first: Entity, id: ComponentId, source| {
            let source = Option::or_else(source, || tape.value(start, (first, id), target));
            let live = lineage.latest(first);
            if let Some(source) = source.filter(|it| it.column.is_overwritable == overwrites)
                && !scenes.contains(&id)
                && world.get_entity(live).is_ok_and(|it| it.contains_id(id))
                && (overwrites || done.insert((live, id)))
            {
                values.push((live, source));
            }
        };
        for (id, reel) in &tape.reels {
            let (group, column) = (&reel.group, reel.column());
            // The checkpoint may have taken another route for the same type.
            let mut columns = (start.groups.iter().filter_map(|it| it.column(*id))).chain([column]);
            if columns.all(|it| it.is_overwritable != overwrites) {
                continue;
            }
            // In a loop of its own, whose waits for memory can overlap.
            let differing = (reel.rows.iter()).filter_map(|(first, rows)| {
                Some((*first, rows.at_if_other(*at, target)?.copied()))
            });
            for (first, row) in differing.collect::<Vec<_>>() {
                let row = row.map(|it| it as usize);
                add(first, *id, row.map(|row| Source { group, column, row }));
            }
        }
        for (id, entities) in written {
            (entities.iter()).for_each(|it| add(lineage.first(*it), *id, None));
        }
        if !self.respawned.is_empty() {
            let renewed: EntityHashSet = self
                .respawned
                .values()
                .map(|it| lineage.first(*it))
                .collect();
            let is_renewed = |entity| renewed.contains(&lineage.first(entity));
            for found in start.references.iter().filter(|it| is_renewed(it.target)) {
                add(found.holder, found.component, None);
            }
            for (id, reel) in &tape.reels {
                reel.holders_of(is_renewed)
                    .for_each(|it| add(it, *id, None));
            }
        }
        let mut restoration =
            Restoration::new(world, start, Scope::World, lineage.successors(world));
        let has_written = restoration.write(world, &values);
        self.rewritten.append(restoration.rewritten);
        self.losses.extend(restoration.losses);
        has_written
    }

    fn report(&mut self, world: &World) {
        (self.losses).extend(resources::changed_non_send(world, self.target.tick));
        self.losses
            .retain(|it| it.kind != LossKind::StaleEntity || !self.respawned.is_empty());
        if !self.respawned.is_empty() {
            let reels = self.recording.tape.reels.values().map(|it| &it.group);
            let columns =
                (self.start.entities.groups.iter().chain(reels)).flat_map(|it| &it.columns);
            let opaque = columns.filter(|it| it.is_opaque);
            (self.losses).extend(opaque.map(|it| Loss::of(LossKind::StaleEntity, world, it.id)));
        }
    }
}
