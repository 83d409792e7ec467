//! Where the editor runs in the game's frame.
//!
//! ```text
//! EditorFrame, First, PreUpdate, .., Update, SpawnScene, EditorReveal, PostUpdate, Last, EditorLate
//! ```
//!
//! The editor works *between* two frames of the game, so an edit, a checkpoint or a restore never
//! meets a half-run frame, and a command from a panel behaves as one from a test. In most frames of
//! a closed editor its three schedules do not run at all; see [`sleep`](crate::sleep).

use bevy::{
    ecs::schedule::{ExecutorKind, ScheduleLabel},
    prelude::*,
};

use crate::state::editor_is_awake;

/// Runs before each frame of the game. Holds the [`EditorSystems`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EditorFrame;

/// Runs just before `PostUpdate`, where the editor's cameras join the world to be rendered.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EditorReveal;

/// Runs after each frame of the game, before the renderer takes it over.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EditorLate;

/// Runs when a checkpoint has just been taken.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OnCheckpoint;

/// Runs when Stop has just put the checkpoint back.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OnRestore;

/// Runs when Stop is over. An edit made here is like any that the user makes next.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AfterRestore;

/// Runs when a rewind has just taken the world to another frame of the Play.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OnRewind;

/// Runs when the checkpoint has been dropped and the world stays as it is.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OnCheckpointDropped;

/// Runs once, when the wait for the game to load is over, or at once if the editor is to stay closed.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OnLaunched;

/// A step of [`OnLaunched`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LaunchedSystems {
    /// What was in the world before a Restart is put there again.
    Spawn,
    /// What was selected is selected again.
    Select,
}

/// The step of [`EditorReveal`] after which queries find the editor's entities.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RevealSystems;

/// The steps of [`EditorFrame`], in order.
///
/// `Withdraw`, `Ui` and `Apply` run only while the editor [is awake](editor_is_awake).
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EditorSystems {
    /// The editor takes back what it put into the world for the last frame.
    Withdraw,
    /// The model catches up with what the game did, and with requested states.
    Sync,
    /// Input is read, and the toggle key handled.
    Input,
    /// Panels are drawn, and run their actions and edits.
    Ui,
    /// What the panels decided reaches the world, such as the game's viewport.
    Apply,
    /// The game is left its share of the input.
    Gate,
    /// The game is frozen or released for the frame that follows.
    Freeze,
}

pub(crate) fn plugin(app: &mut App) {
    for label in [
        EditorFrame.intern(),
        EditorReveal.intern(),
        EditorLate.intern(),
        OnCheckpoint.intern(),
        OnRestore.intern(),
        AfterRestore.intern(),
        OnRewind.intern(),
        OnLaunched.intern(),
        OnCheckpointDropped.intern(),
    ] {
        let mut schedule = Schedule::new(label);
        // Nearly all of these systems are exclusive, and a closed editor should wake no thread.
        schedule.set_executor_kind(ExecutorKind::SingleThreaded);
        app.add_schedule(schedule);
    }
    app.configure_sets(
        EditorFrame,
        (
            EditorSystems::Withdraw.run_if(editor_is_awake),
            EditorSystems::Sync,
            EditorSystems::Input,
            EditorSystems::Ui.run_if(editor_is_awake),
            EditorSystems::Apply.run_if(editor_is_awake),
            EditorSystems::Gate,
            EditorSystems::Freeze,
        )
            .chain(),
    );
}
