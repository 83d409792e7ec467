//! Takes a Play over a relaunch, as far as reflection can.
//!
//! Only what the Play has changed is carried, so a value that the new code starts with takes effect.

mod pairing;
mod resume;

use std::collections::{HashMap, HashSet};

use backstage_core::{
    ownership::{Owner, Ownership},
    session,
    state::{Mode, PlayState},
};
use backstage_scene::{Record, Recorder, ResourceType};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::states::{self, Described};
use pairing::Entry;

#[derive(Resource, Clone, Serialize, Deserialize)]
pub(crate) struct CarriedPlay {
    has_checkpoint: bool,
    is_paused: bool,
    is_open: bool,
    /// The entities at the checkpoint.
    before: Vec<Entry>,
    during: Vec<Entry>,
    states: Described,
    /// A scene's text, with the components and resources that differ from the checkpoint's.
    changes: String,
}

#[derive(Default)]
struct Picture {
    entries: Vec<Entry>,
    records: Vec<Record>,
    resources: Vec<(&'static str, String)>,
}

impl Picture {
    fn take(world: &mut World, recorder: &mut Recorder) -> Self {
        let (entities, entries): (Vec<_>, Vec<_>) = pairing::list(world).into_iter().unzip();
        recorder.set_ids(
            entities
                .iter()
                .copied()
                .zip(entries.iter().map(|it: &Entry| it.id.clone())),
        );
        let mut types = ResourceType::all(world);
        types.retain(|it| world.resource::<Ownership>().of_name(it.full_name()) == Owner::Game);
        let resources = types
            .iter()
            .filter_map(|it| Some((it.full_name(), recorder.resource(world, it)?.ok()?)));
        Self {
            resources: resources.collect(),
            records: recorder.records(world, &entities, &|_, _, _| true).0,
            entries,
        }
    }
}

/// What `now` has that `before` has not, if anything.
fn difference(before: &Record, now: &Record) -> Option<Record> {
    let changed = now
        .components()
        .filter(|(name, value)| before.component(name) != Some(value));
    let mut record = Record::with_components(now.id(), None, None, changed).ok()?;
    for name in before
        .component_names()
        .filter(|it| now.component(it).is_none())
    {
        record.set_without(name, true);
    }
    let is_empty = record.components().len() + record.without().len() == 0;
    (!is_empty).then_some(record)
}

/// Notes the Play, has `stop` end it, and leaves the difference for the session.
pub(crate) fn across_stop<E>(
    world: &mut World,
    stop: impl FnOnce(&mut World) -> Result<(), E>,
) -> Result<(), E> {
    let (mode, mut recorder) = (Mode::of(world), Recorder::new([]).exhaustive());
    backstage_core::guest::withdraw(world);
    let (during, states) = (Picture::take(world, &mut recorder), states::describe(world));
    stop(world)?;
    let before = if mode.has_checkpoint {
        Picture::take(world, &mut recorder)
    } else {
        default()
    };
    let old: HashMap<_, _> = before.records.iter().map(|it| (it.id(), it)).collect();
    let mut text = recorder.into_text();
    for record in during.records {
        let new = old
            .get(record.id())
            .map_or(Some(record.clone()), |it| difference(it, &record));
        if let Some(mut new) = new {
            new.set_parent(None);
            _ = text.insert(text.len(), new);
        }
    }
    let old: HashSet<_> = before.resources.iter().collect();
    for (name, value) in during.resources.iter().filter(|it| !old.contains(it)) {
        _ = text.set_resource(name, value);
    }
    world.insert_resource(CarriedPlay {
        has_checkpoint: mode.has_checkpoint,
        is_paused: mode.play == PlayState::Paused,
        is_open: mode.is_open(),
        before: before.entries,
        during: during.entries,
        states,
        changes: text.to_string(),
    });
    Ok(())
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "Play", World::remove_resource::<CarriedPlay>);
    app.add_plugins(resume::plugin);
}
