//! Rebuilds when a source file is saved, for a user who has asked for that.

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use backstage_core::{
    action::{Action, ActionAppExt, ActionWorldExt, Effect, NoParams},
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    sleep,
};
use bevy::prelude::*;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher, event::ModifyKind};
use serde_json::Value;

use crate::{
    CodePreferences,
    building::Building,
    project::{Facts, Project},
};

/// Editors save in several steps, and several files at once.
const QUIET: Duration = Duration::from_millis(300);

type LastChange = Arc<Mutex<Option<Instant>>>;

#[derive(Resource)]
struct Watch {
    _watcher: Option<RecommendedWatcher>,
    last_change: LastChange,
}

impl Watch {
    fn is_due(&self) -> bool {
        self.last_change
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .is_some_and(|it| it.elapsed() > QUIET)
    }
}

fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.') && (name.ends_with(".rs") || name == "Cargo.toml")
}

fn watch(facts: &Facts, last_change: LastChange) -> notify::Result<RecommendedWatcher> {
    let output = facts.workspace.metadata.target_directory.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let is_write = |it: &notify::Event| {
            !matches!(
                it.kind,
                EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))
            )
        };
        if event.is_ok_and(|it| {
            is_write(&it)
                && it
                    .paths
                    .iter()
                    .any(|it| is_source(it) && !it.starts_with(&output))
        }) {
            *last_change.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
        }
    })?;
    let running = facts.launch.as_ref().ok().map(|it| &it.program.name);
    for package in &facts.workspace.metadata.packages {
        let own = package.manifest_path.parent();
        let targets = package
            .targets
            .iter()
            .filter(|it| it.is_library() || Some(&it.name) == running);
        let folders: BTreeSet<_> = targets.filter_map(|it| it.src_path.parent()).collect();
        // The package's own folder holds the target folder, which is vast.
        for folder in folders.into_iter().filter(|it| Some(*it) != own) {
            watcher.watch(folder, RecursiveMode::Recursive)?;
        }
        own.into_iter()
            .try_for_each(|it| watcher.watch(it, RecursiveMode::NonRecursive))?;
    }
    Ok(watcher)
}

fn follow(world: &mut World) {
    if !world.resource::<CodePreferences>().rebuild_on_change {
        world.remove_resource::<Watch>();
    } else if let Some(watch) = world.get_resource::<Watch>() {
        // A change during a build waits for its end.
        if watch.is_due() && !world.resource::<Building>().is_running() {
            *watch
                .last_change
                .lock()
                .unwrap_or_else(PoisonError::into_inner) = None;
            world.run_action_or_notify("project.rebuild", Value::Null);
        }
    } else if let Some(Ok(facts)) = world
        .get_resource::<Project>()
        .cloned()
        .as_ref()
        .and_then(Project::peek)
    {
        let last_change = LastChange::default();
        let complain = |error| {
            world
                .resource_mut::<Notices>()
                .warn(format!("The sources cannot be watched: {error}"))
        };
        let _watcher = watch(facts, last_change.clone()).map_err(complain).ok();
        world.insert_resource(Watch {
            _watcher,
            last_change,
        });
    }
}

/// Whether a source has changed since the running build began.
pub(crate) fn is_behind(world: &World) -> bool {
    world
        .get_resource::<Watch>()
        .is_some_and(|it| it.last_change.lock().is_ok_and(|it| it.is_some()))
}

pub(crate) fn plugin(app: &mut App) {
    let toggle = |world: &mut World, _: NoParams| {
        world.resource_mut::<CodePreferences>().rebuild_on_change ^= true;
        Ok(())
    };
    sleep::wake_if(app, |world| world.get_resource().is_some_and(Watch::is_due));
    app.add_systems(EditorFrame, follow.in_set(EditorSystems::Sync))
        .add_action(
            Action::new("project.rebuild_on_change", "Rebuild on change", toggle)
                .description("Has the game rebuilt and relaunched whenever a source file is saved")
                .effect(Effect::Risky("has programs started"))
                .menu("Project", 110)
                .checked_if(|world| world.resource::<CodePreferences>().rebuild_on_change),
        );
}
