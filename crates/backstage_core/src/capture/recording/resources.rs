//! What the resources were at each moment.

use std::collections::BTreeSet;

use bevy::{
    ecs::{change_detection::Tick, component::ComponentId, entity::EntityHashMap},
    prelude::*,
};

use super::{Kept, Moment, Versions};
use crate::{
    capture::{
        Loss, Rewritten,
        resources::{self, ResourcesSnapshot, Saved},
    },
    ownership::Owner,
};

struct Track {
    id: ComponentId,
    owner: Owner,
    /// Each with its bytes. None while the resource does not exist.
    versions: Versions<Option<(Saved, usize)>>,
}

impl Track {
    fn at<'a>(&'a self, start: &'a ResourcesSnapshot, moment: Moment) -> Option<&'a Saved> {
        match self.versions.at(moment) {
            Some(version) => version.as_ref().map(|it| &it.0),
            None => start.get(self.id),
        }
    }

    /// Whether the live resource may differ from what it was at `at`, as of the tick `synced`.
    fn has_moved(
        &self,
        world: &World,
        start: &ResourcesSnapshot,
        (at, synced): (Moment, Tick),
    ) -> bool {
        match world.get_resource_change_ticks_by_id(self.id) {
            Some(ticks) => {
                ticks.is_changed(synced, world.read_change_tick()) || self.at(start, at).is_none()
            }
            None => self.at(start, at).is_some(),
        }
    }
}

#[derive(Default)]
pub(super) struct ResourceTape {
    tracks: Vec<Track>,
    /// For each id, whether it has been looked at.
    is_met: Vec<bool>,
    bytes: usize,
    /// Whether a value has been recorded that may own memory which cannot be seen.
    pub is_unweighed: bool,
}

impl ResourceTape {
    fn meet_resources(&mut self, world: &World, start: &ResourcesSnapshot) {
        self.is_met.resize(world.components().len(), false);
        let live = world.iter_resources().map(|it| it.0.id());
        for id in live.chain(start.ids()) {
            if self.is_met.len() <= id.index() {
                self.is_met.resize(id.index() + 1, false);
            }
            if !std::mem::replace(&mut self.is_met[id.index()], true)
                && let Some(info) = world.components().get_info(id)
                && let Some(owner) = resources::owner(world, info)
            {
                let versions = Versions::default();
                self.tracks.push(Track {
                    id,
                    owner,
                    versions,
                });
            }
        }
    }

    pub fn record(
        &mut self,
        world: &World,
        start: &ResourcesSnapshot,
        before: (Moment, Tick),
        now: Moment,
    ) {
        self.meet_resources(world, start);
        for track in &mut self.tracks {
            if track.has_moved(world, start, before) || track.versions.goes_past(before.0) {
                let version = Saved::take(world, track.id, track.owner).map(|saved| {
                    let bytes = saved.bytes(world);
                    self.bytes += bytes;
                    self.is_unweighed |= saved.is_cloned();
                    (saved, bytes)
                });
                track.versions.push(now, version);
            }
        }
    }

    /// Writes the resources that differ from what they were at `target`. With `has_respawned`, it
    /// also writes those that refer to an entity with a successor.
    pub fn seek(
        &mut self,
        world: &mut World,
        start: &ResourcesSnapshot,
        (before, target): ((Moment, Tick), Moment),
        (successors, has_respawned): (&EntityHashMap<Entity>, bool),
        (rewritten, losses): (&mut Rewritten, &mut BTreeSet<Loss>),
    ) {
        self.meet_resources(world, start);
        for track in &self.tracks {
            let differs =
                track.versions.differs(before.0, target) || track.has_moved(world, start, before);
            if let Some(saved) = track.at(start, target).filter(|_| differs || has_respawned) {
                saved.restore(world, differs, successors, rewritten, losses);
            }
        }
    }

    /// Removes the game's resources that did not exist at a moment.
    pub fn remove_others(&self, world: &mut World, start: &ResourcesSnapshot, moment: Moment) {
        for track in &self.tracks {
            if track.owner.is_gameplay() && track.at(start, moment).is_none() {
                world.remove_resource_by_id(track.id);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn retain(&mut self, kept: &Kept) {
        for track in &mut self.tracks {
            (track.versions).retain(kept, |it| self.bytes -= it.as_ref().map_or(0, |it| it.1));
        }
    }
}
