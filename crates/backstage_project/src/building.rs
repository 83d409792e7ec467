//! The one build that runs at a time, and what follows from it.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use backstage_build::{BuildError, Control, Event, Message, Packaged, Packaging};
use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Availability, Effect, NoParams},
    notices::Notices,
    schedule::{EditorFrame, EditorSystems},
    session::NoRestart,
    sleep,
    state::Mode,
};
use backstage_ui::{Overlay, is_dialog_open, play_edit_count, reveal_panel};
use backstage_undo::{Documents, lost_at_restart};
use bevy::{prelude::*, window::RequestRedraw};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::project::{Facts, Project, layout};

const MOST_MESSAGES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The new program waits for the relaunch.
    Rebuilt,
    Packaged(Packaged),
}

#[derive(Clone, Default)]
pub(crate) struct Progress {
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
    pub detail: String,
    /// Errors first.
    pub messages: Arc<Vec<Message>>,
}

impl Progress {
    fn note(&mut self, event: Event) {
        match event {
            Event::Stage(stage) => {
                (self.stage, self.done, self.total, self.detail) = (stage, 0, 0, default())
            }
            Event::Progress(done, total, detail) => {
                (self.done, self.total, self.detail) = (done, total, detail)
            }
            Event::Message(message) => {
                let all = Arc::make_mut(&mut self.messages);
                let place = |it: &Message| (it.file.clone(), it.line, it.text.clone());
                // A build script repeats what the validation has found.
                if all.iter().all(|it| place(it) != place(&message)) {
                    all.insert(
                        all.partition_point(|it| it.is_error || !message.is_error),
                        message,
                    );
                    all.truncate(MOST_MESSAGES);
                }
            }
            _ => {}
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Building {
    progress: Arc<Mutex<Progress>>,
    cancel: Arc<AtomicBool>,
    thread: Option<JoinHandle<Result<Outcome, BuildError>>>,
    /// That of the last build, unless one is running.
    pub result: Option<Result<Outcome, BuildError>>,
    is_relaunch_due: bool,
}

/// Cargo does not outlive the game, and the program is put back in its place.
impl Drop for Building {
    fn drop(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Building {
    pub fn is_running(&self) -> bool {
        self.thread.is_some()
    }

    pub fn progress(&self) -> Progress {
        lock(&self.progress).clone()
    }

    fn start(
        world: &mut World,
        work: impl FnOnce(&Facts, &mut Control) -> Result<Outcome, BuildError> + Send + 'static,
    ) -> Result<(), ActionError> {
        let (project, mut building) = (Project::retried(world), Self::default());
        let (progress, cancel) = (building.progress.clone(), building.cancel.clone());
        lock(&progress).stage = "Asking cargo";
        let run = move || {
            let report = &mut |event| lock(&progress).note(event);
            work(
                project.wait()?,
                &mut Control {
                    report,
                    cancel: Some(&cancel),
                },
            )
        };
        building.thread = Some(
            thread::Builder::new()
                .spawn(run)
                .map_err(ActionError::failed)?,
        );
        world.insert_resource(building);
        world.insert_resource(NoRestart("a build is running"));
        Ok(())
    }
}

fn is_idle(world: &World) -> Availability {
    if world.resource::<Building>().is_running() {
        Err("a build is running")
    } else {
        Ok(())
    }
}

fn rebuild(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    Building::start(world, |facts, control| {
        facts
            .launch
            .clone()?
            .rebuild(&facts.workspace, control)
            .map(|()| Outcome::Rebuilt)
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BuildParams {
    /// `linux`, `windows`, `macos` or `web`. Left out, this machine's.
    target: Option<String>,
    /// Cargo's profile. Left out, `release`.
    profile: Option<String>,
}

fn build(world: &mut World, params: BuildParams) -> Result<(), ActionError> {
    let mut packaging = Packaging::new(layout(world));
    let platform = params
        .target
        .map(|it| it.parse())
        .transpose()
        .map_err(ActionError::Failed)?;
    packaging.platform = platform.unwrap_or(packaging.platform);
    packaging.profile = params.profile.unwrap_or(packaging.profile);
    crate::schema::renew(world);
    // The manifest's default features may have been edited.
    Project::refresh(world);
    if Documents::has_unsaved_edits(world) {
        world
            .resource_mut::<Notices>()
            .warn("The build has the files as they were last saved");
    }
    Building::start(world, move |facts, control| {
        packaging.program = facts.launch.as_ref().ok().map(|it| it.program.name.clone());
        if let Some(game) = facts
            .workspace
            .own_package()
            .and_then(|it| it.manifest_path.parent())
        {
            packaging.out = game.join("dist");
        }
        packaging
            .run(&facts.workspace, control)
            .map(Outcome::Packaged)
    })
}

fn status(world: &mut World, _: NoParams) -> Result<Value, ActionError> {
    let building = world.resource::<Building>();
    let Progress {
        stage,
        done,
        total,
        messages,
        ..
    } = building.progress();
    let mut status = match &building.result {
        None if building.is_running() => {
            json!({ "state": "running", "stage": stage, "done": done, "total": total })
        }
        None => json!({ "state": "idle" }),
        Some(Ok(Outcome::Rebuilt)) => json!({ "state": "rebuilt" }),
        Some(Ok(Outcome::Packaged(built))) => json!({ "state": "built", "output": built }),
        Some(Err(BuildError::Cancelled)) => json!({ "state": "cancelled" }),
        Some(Err(error)) => json!({ "state": "failed", "error": error.to_string() }),
    };
    status["messages"] = json!(messages[..messages.len().min(50)]);
    Ok(status)
}

fn finish(world: &mut World) {
    let mut building = world.resource_mut::<Building>();
    let Some(thread) = building.thread.take_if(|it| it.is_finished()) else {
        return;
    };
    let result = thread
        .join()
        .unwrap_or_else(|_| Err(BuildError::Failed("the build has panicked".into())));
    (building.is_relaunch_due, building.result) =
        (result == Ok(Outcome::Rebuilt), Some(result.clone()));
    world.remove_resource::<NoRestart>();
    let mut notices = world.resource_mut::<Notices>();
    match result {
        Ok(Outcome::Packaged(built)) => notices.info(format!("Built {}", built.archive.display())),
        Ok(Outcome::Rebuilt) | Err(BuildError::Cancelled) => {}
        Err(error) => {
            notices.error(format!("Not built: {error}"));
            if Mode::of(world).is_open() {
                reveal_panel(world, "build");
            }
        }
    }
}

fn relaunch(world: &mut World) {
    let is_busy =
        |it: &Overlay| it.context().wants_keyboard_input() || it.context().is_using_pointer();
    if crate::source_watch::is_behind(world) {
        world.resource_mut::<Building>().is_relaunch_due = false;
        return;
    }
    // Half a drag or half a name would be lost.
    if Mode::of(world).is_open()
        && (is_dialog_open(world) || world.get_resource().is_some_and(is_busy))
    {
        return;
    }
    world.resource_mut::<Building>().is_relaunch_due = false;
    match &lost_at_restart(world)[..] {
        [] if play_edit_count(world) > 0 => world.resource_mut::<Notices>().warn(
            "The game is built, and a relaunch would lose the edits that you made in Play\nKeep or discard them, and rebuild again",
        ),
        [] => _ = world.run_action_or_notify("editor.restart", json!({ "keep_play": true })),
        lost => world.resource_mut::<Notices>().warn(format!(
            "The game is built. Choose Play > Restart when you are ready to lose what no file holds\n{}",
            lost.join("\n")
        )),
    }
}

fn has_work(building: &Building) -> bool {
    building.is_running() || building.is_relaunch_due
}

fn follow(world: &mut World) {
    world.write_message(RequestRedraw);
    finish(world);
    if world.resource::<Building>().is_relaunch_due {
        relaunch(world);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let cancel = |world: &mut World, _: NoParams| {
        world
            .resource::<Building>()
            .cancel
            .store(true, Ordering::Relaxed);
        Ok(())
    };
    sleep::wake_if(app, |world| has_work(world.resource()));
    app.init_resource::<Building>()
        .add_systems(EditorFrame, follow.run_if(|it: Res<Building>| has_work(&it)).in_set(EditorSystems::Sync))
        .add_action(
            Action::new("project.rebuild", "Rebuild and relaunch", rebuild)
                .description("Starts to build the game's code, and then relaunches it with the edits and the Play kept. `project.status` has the errors")
                .effect(Effect::Risky("starts a program"))
                .shortcut("Ctrl+B")
                .menu("Project", 100)
                .available_if(is_idle),
        )
        .add_action(
            Action::new("project.build", "Build for release", build)
                .description("Starts to validate the game, compile it without the editor, and write a folder and an archive into `dist`")
                .effect(Effect::Risky("starts a program"))
                .menu("Project", 200)
                .available_if(is_idle),
        )
        .add_action(
            Action::new("project.cancel", "Cancel build", cancel)
                .description("Ends the build that is running")
                .menu("Project", 210)
                .available_if(|world| is_idle(world).err().map(drop).ok_or("no build is running")),
        )
        .add_action(
            Action::new("project.status", "State of the build", status)
                .description("Returns the `state` of the latest build, its progress, and its errors and warnings")
                .effect(Effect::Reads)
                .for_programs(),
        );
}
