//! All that helps to find a fault, in one folder.
//!
//! The main thread only copies. Drawing, JSON, PNG, backtraces and the disk are left to others.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Caller, Effect, NoParams},
    asset_folder::AssetFolder,
    entities::{content, is_scene_holder},
    evidence::{Evidence, Writer},
    logs::{Log, LogLine},
    notices::Notices,
};
use backstage_play::{
    Excursion,
    probe::{LastFault, Probes},
};
use backstage_protocol::params::{Logs, View};
use bevy::prelude::*;
use serde_json::{Map, Value, json};

use super::{Subject, photo, segmentation, segmentation::Classes};
use crate::{
    insight::logs,
    jobs::{self, Outcome, Turn},
    running::status,
    world::copy::WorldCopy,
};

const VERSION: u32 = 1;
const MOST_ENTITIES: usize = 10_000;
const LOG_LINES: usize = 200;
const TIMED_FRAMES: usize = 5;
const SIZE: UVec2 = UVec2::splat(1280);
/// Of each cause but the user's own button, only the latest are kept.
const MOST_KEPT: u64 = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    User,
    Remote,
    Panic,
    Spike,
}

impl Cause {
    fn name(self) -> &'static str {
        match self {
            Self::User => "capture",
            Self::Remote => "remote",
            Self::Panic => "panic",
            Self::Spike => "spike",
        }
    }
}

/// The folder appears whole, or not at all.
fn store(captures: &Path, cause: Cause, files: &[(&str, Vec<u8>)]) -> io::Result<PathBuf> {
    fs::create_dir_all(captures)?;
    let mut draft = tempfile::Builder::new()
        .prefix(".writing-")
        .tempdir_in(captures)?;
    for (name, bytes) in files {
        fs::write(draft.path().join(name), bytes)?;
    }
    let number = |entry: fs::DirEntry| {
        let name = entry.file_name();
        name.to_str()?
            .strip_prefix(cause.name())?
            .strip_prefix('-')?
            .parse::<u32>()
            .ok()
            .map(u64::from)
    };
    let numbers: Vec<_> = fs::read_dir(captures)?
        .flatten()
        .filter_map(number)
        .collect();
    let path = |number| captures.join(format!("{}-{number}", cause.name()));
    let next = numbers.iter().max().map_or(1, |it| it + 1);
    fs::rename(draft.path(), path(next))?;
    draft.disable_cleanup(true);
    for old in numbers
        .into_iter()
        .filter(|it| cause != Cause::User && it + MOST_KEPT <= next)
    {
        let _ = fs::remove_dir_all(path(old));
    }
    Ok(path(next))
}

/// What is copied when a capture is set off, since its job may have to wait for others.
struct Moment {
    status: Value,
    copy: WorldCopy,
    fault: Option<Arc<LogLine>>,
    /// It will be rolled back before the job gets to the pictures.
    is_in_experiment: bool,
}

impl Moment {
    fn of(world: &World) -> Self {
        let entities = content(world).filter(|it| !is_scene_holder(world, *it));
        Self {
            status: status(world),
            copy: WorldCopy::of(world, entities.take(MOST_ENTITIES + 1)),
            fault: world.get_resource::<LastFault>().map(|it| it.line.clone()),
            is_in_experiment: Excursion::exists(world),
        }
    }
}

async fn capture(turn: &Turn, cause: Cause, moment: Moment) -> Outcome {
    let Moment {
        status: mut summary,
        mut copy,
        fault,
        is_in_experiment,
    } = moment;
    let log = turn.with(|world| {
        world.resource::<Probes>().see_all();
        world.resource::<Log>().clone()
    });
    for _ in 0..TIMED_FRAMES {
        turn.with(|world| world.resource::<Probes>().time_next_frame());
        turn.next_frame().await;
    }
    let gather = |world: &mut World| {
        Evidence::all(world)
            .into_iter()
            .map(|(name, it)| (name, it(world)))
            .collect()
    };
    let evidence: Vec<(_, Result<Writer, String>)> = turn.with(gather);
    let game = Subject::View(View::Game);
    let gone = || {
        Err(ActionError::failed(
            "it was in an experiment, which has been rolled back",
        ))
    };
    let (picture, segments) = match is_in_experiment {
        true => (gone(), gone()),
        false => (
            photo::take(turn, game, SIZE).await,
            segmentation::take(turn, game, &Classes::Entities, SIZE).await,
        ),
    };
    let folder = turn.with(|world| world.resource::<AssetFolder>().clone());

    let write = move || {
        let text = |json: &Value| format!("{json:#}\n").into_bytes();
        let error = match cause {
            Cause::Panic => fault,
            _ => logs::last_error(&log).or(fault),
        };
        let (error, mut tail) = (error.map(|it| logs::describe_error(&it)), Logs::default());
        tail.limit = Some(LOG_LINES);
        summary["world_is_cut_short"] = copy
            .entities
            .drain(copy.entities.len().min(MOST_ENTITIES)..)
            .next()
            .is_some()
            .into();
        let mut parts = vec![
            (
                "picture.png",
                picture
                    .as_ref()
                    .map(|it| it.png.clone())
                    .map_err(ToString::to_string),
            ),
            (
                "segmentation.png",
                segments
                    .as_ref()
                    .map(|it| it.png.clone())
                    .map_err(ToString::to_string),
            ),
            (
                "segmentation.json",
                segments
                    .map(|it| text(&it.json["legend"]))
                    .map_err(|it| it.to_string()),
            ),
            ("world.json", Ok(text(&copy.to_json()))),
            ("log.json", Ok(text(&logs::read(&log, &tail)["lines"]))),
            (
                "error.json",
                error
                    .as_ref()
                    .map(text)
                    .ok_or("no error has been logged".to_owned()),
            ),
        ];
        parts.extend(
            evidence
                .into_iter()
                .map(|(name, it)| (name, it.map(|write| write().into_bytes()))),
        );
        let (mut files, mut missing) = (Vec::new(), Map::new());
        for (name, part) in parts {
            match part {
                Ok(bytes) => files.push((name, bytes)),
                Err(why) => _ = missing.insert(name.to_owned(), why.into()),
            }
        }
        (summary["version"], summary["cause"]) = (VERSION.into(), cause.name().into());
        (summary["files"], summary["missing"]) =
            (files.iter().map(|it| it.0).collect(), missing.into());
        files.push(("summary.json", text(&summary)));
        let stored = folder
            .state_folder()
            .and_then(|it| store(&it.join("captures"), cause, &files));
        let stored = stored.map_err(|error| {
            ActionError::failed(format!("the capture cannot be written: {error}"))
        })?;
        (summary["folder"], summary["error"]) = (stored.to_string_lossy().into(), json!(error));
        summary["images"] = picture.into_iter().map(|it| it.json).collect();
        Ok(summary)
    };
    turn.aside(write).await?
}

pub(super) fn start(world: &mut World, cause: Cause) -> Outcome {
    let moment = Moment::of(world);
    jobs::start(world, async move |turn| {
        let outcome = capture(&turn, cause, moment).await;
        turn.with(|world| match (&outcome, world.resource_mut::<Notices>()) {
            _ if cause == Cause::Remote => {}
            (Ok(it), mut notices) => notices.info(format!(
                "Captured to {}",
                it["folder"].as_str().unwrap_or_default()
            )),
            (Err(error), mut notices) => notices.warn(error),
        });
        outcome
    })
}

pub(super) fn plugin(app: &mut App) {
    let capture = |world: &mut World, _: NoParams| match Caller::of(world) {
        Caller::Remote => start(world, Cause::Remote),
        _ => start(world, Cause::User),
    };
    app.add_action(
        Action::new("capture.diagnostics", "Capture diagnostics", capture)
            .effect(Effect::Reads)
            .description("Writes a picture, the profile, the world, the systems, the log and the last error to one folder, as a job")
            .menu("Play", 510),
    );
}
