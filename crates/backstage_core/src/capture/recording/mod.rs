//! Records what changes after a checkpoint, and returns the world to any recorded moment.
//!
//! Each value that changes gets a list of [`Versions`]. What never changes costs nothing, as the
//! checkpoint has it. Moments only ever count up: going on from an earlier one records the way back
//! as one more change, so the moments of an abandoned future can be kept or dropped like any others.

mod census;
mod lineage;
mod reel;
mod resources;
mod seek;
mod tape;
mod versions;

use std::collections::HashMap;

use bevy::{
    ecs::{
        change_detection::Tick,
        component::ComponentId,
        entity::{EntityHashMap, EntityHashSet},
    },
    prelude::*,
};

use super::{Checkpoint, Restored, WorldSnapshot, instances::Instance, snapshot::Snapshot};
use census::Census;
use lineage::Lineage;
use reel::Reel;
use resources::ResourceTape;
pub(super) use tape::Source;
use tape::Tape;
pub use versions::{Kept, Moment, Versions};

pub(super) struct Recording {
    tape: Tape,
    resources: ResourceTape,
    census: Census,
    lineage: Lineage,
    /// Entities whose components may not be those that they had at [`Self::at`].
    suspects: EntityHashSet,
    latest: Moment,
    /// The moment that the world was last recorded as, or taken to.
    at: Moment,
    /// Whatever has a newer tick has changed since then.
    synced: Tick,
}

impl Checkpoint {
    /// The moment at which it was taken.
    pub fn start(&self) -> Moment {
        let tick = self.snapshot.tick();
        Moment { index: 0, tick }
    }

    fn recording(&mut self, world: &mut World) -> (&mut Recording, &WorldSnapshot) {
        let (moment, start) = (self.start(), &self.snapshot.entities);
        let recording = self.recording.get_or_insert_with(|| Recording {
            tape: Tape::new(start),
            resources: ResourceTape::default(),
            census: Census::new(world, start),
            lineage: Lineage::default(),
            suspects: EntityHashSet::new(),
            latest: moment,
            at: moment,
            synced: start.seen,
        });
        (recording, &self.snapshot)
    }

    /// Copies what has changed since the last call, or since the last [seek](Self::seek).
    pub fn record(&mut self, world: &mut World) -> Moment {
        world.flush();
        let (recording, start) = self.recording(world);
        let now = Moment {
            index: recording.latest.index + 1,
            tick: world.increment_change_tick(),
        };
        recording.record_entities(world, &start.entities, now);
        let before = (recording.at, recording.synced);
        (recording.resources).record(world, &start.resources, before, now);
        recording.lineage.note_recording();
        (recording.latest, recording.at, recording.synced) = (now, now, now.tick);
        now
    }

    /// Takes the world to a moment that has been recorded and [kept](Self::retain).
    ///
    /// Changes that were not recorded are lost. Run-time ids pass to respawned entities.
    pub fn seek(&mut self, world: &mut World, target: Moment) -> Restored {
        let (recording, start) = self.recording(world);
        let restored = seek::Seek::new(recording, start, target).run(world);
        (recording.at, recording.synced) = (target, world.increment_change_tick());
        restored
    }

    /// Frees what only other moments need. The one that the world is at must be among the `kept`.
    pub fn retain(&mut self, kept: &Kept) {
        if let Some(it) = &mut self.recording {
            (it.tape).retain(&self.snapshot.entities, &mut it.lineage, kept);
            it.resources.retain(kept);
        }
    }

    /// An estimate of the memory that the recorded moments take.
    pub fn recorded_bytes(&self) -> usize {
        (self.recording.as_ref()).map_or(0, |it| it.tape.bytes() + it.resources.bytes())
    }

    /// Whether that leaves out what some values own, since they can only be cloned.
    pub fn has_unweighed_values(&self) -> bool {
        (self.recording.as_ref()).is_some_and(|it| {
            it.resources.is_unweighed || it.tape.reels.values().any(|it| it.is_unweighed)
        })
    }

    /// The entity that stands for one of the checkpoint's, if a seek has respawned that.
    pub fn successor(&self, world: &World, entity: Entity) -> Option<Entity> {
        let latest = self.recording.as_ref()?.lineage.latest(entity);
        (latest != entity && world.entities().contains_spawned(latest)).then_some(latest)
    }
}

impl Recording {
    /// Where the ids of the checkpoint's entities lead.
    pub fn into_successors(mut self, world: &World, start: &Snapshot) -> EntityHashMap<Entity> {
        (self.lineage).retain(|it| self.tape.place(start, it).is_some());
        self.lineage.successors(world)
    }

    /// Adds, by their first ids, the entities that may have got other components.
    fn find_suspects(&mut self, world: &World, suspects: &mut EntityHashSet) {
        let mut moved = std::mem::take(&mut self.suspects);
        self.census.find_moved(world, &mut moved);
        suspects.extend(moved.into_iter().map(|it| self.lineage.first(it)));
    }

    fn record_entities(&mut self, world: &mut World, start: &Snapshot, now: Moment) {
        let (mut suspects, mut wanted) = (EntityHashSet::new(), HashMap::<_, Vec<_>>::new());
        self.find_suspects(world, &mut suspects);
        let mut roots = self.census.find_new_instances(world);
        if self.at != self.latest {
            self.find_abandoned_changes(&mut suspects, &mut wanted, &mut roots);
        }
        for first in suspects {
            let live = self.lineage.latest(first);
            let shape_at = |moment| self.tape.shape((start, &self.census), first, moment);
            let (shape, before) = (self.census.shape(world, live), shape_at(self.at));
            for id in shape.iter().flat_map(|it| it.iter()) {
                if before.is_none_or(|it| !it.contains(id)) {
                    wanted.entry(*id).or_default().push(live);
                }
            }
            if shape != shape_at(self.latest) {
                let versions = self.tape.shapes.entry(first).or_default();
                versions.push(now, shape.cloned());
            }
        }
        let written = self.census.find_written(world, self.synced);
        for (id, entities) in written.into_iter().chain(wanted) {
            self.record_values(world, start, id, &entities, now);
        }
        for instance in roots.into_iter().filter_map(|it| Instance::of(world, it)) {
            let instance = instance.mapped(|it| self.lineage.first(it));
            let versions = self.tape.instances.entry(instance.root()).or_default();
            if !versions.has_one_from(now) {
                versions.push(now, instance);
            }
        }
    }

    /// Finds what has versions in a future that is being left, and so needs one more.
    fn find_abandoned_changes(
        &self,
        suspects: &mut EntityHashSet,
        wanted: &mut HashMap<ComponentId, Vec<Entity>>,
        roots: &mut Vec<Entity>,
    ) {
        fn past<T>(all: &EntityHashMap<Versions<T>>, at: Moment) -> impl Iterator<Item = Entity> {
            (all.iter().filter(move |it| it.1.goes_past(at))).map(|it| *it.0)
        }
        let live = |first| self.lineage.latest(first);
        suspects.extend(past(&self.tape.shapes, self.at));
        roots.extend(past(&self.tape.instances, self.at).map(live));
        for (id, reel) in &self.tape.reels {
            (wanted.entry(*id).or_default()).extend(past(&reel.rows, self.at).map(live));
        }
    }

    fn record_values(
        &mut self,
        world: &mut World,
        start: &Snapshot,
        id: ComponentId,
        entities: &[Entity],
        now: Moment,
    ) {
        let has_it = |it: &&Entity| world.get_entity(**it).is_ok_and(|it| it.contains_id(id));
        if let Some(sample) = entities.iter().find(has_it)
            && let Some(info) = world.components().get_info(id)
        {
            let reel = (self.tape.reels.entry(id))
                .or_insert_with(|| Reel::new(world, &start.vault, info, *sample));
            reel.record(world, &self.lineage, entities, now);
        }
    }
}
