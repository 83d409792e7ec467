//! Whether the editor is open, and whether the game runs.

use bevy::{ecs::schedule::ExecutorKind, prelude::*, state::state::FreelyMutableState};

use crate::{
    action::{Action, ActionAppExt, ActionWorldExt, Availability, NoParams},
    schedule::{EditorFrame, EditorSystems},
};

/// Whether the editor is showing. The toggle key, F1 by default, switches it.
#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum EditorState {
    /// The game has the whole window and all input.
    #[default]
    Closed,
    /// The editor's panels surround the game.
    Open,
}

/// Whether the game's own systems run. A game does not have to mention it.
#[derive(States, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PlayState {
    /// The game is frozen, and edits are permanent.
    Editing,
    /// The game runs.
    #[default]
    Playing,
    /// The game is frozen in the middle of a Play.
    Paused,
}

/// The editor's states as of this instant.
///
/// [`EditorState`] and [`PlayState`] follow it at Bevy's next state transition. Editor code reads
/// this instead, since several actions can run before then.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mode {
    /// Whether the editor is showing.
    pub editor: EditorState,
    /// Whether the game runs.
    pub play: PlayState,
    /// Whether Stop has a checkpoint to return to.
    pub has_checkpoint: bool,
}

impl Mode {
    /// The world's current mode.
    pub fn of(world: &World) -> Self {
        *world.resource::<Self>()
    }

    /// Whether the editor is showing.
    pub fn is_open(self) -> bool {
        self.editor == EditorState::Open
    }

    /// For an action that cannot run while there is a checkpoint.
    pub fn is_not_playing(world: &World) -> Availability {
        (!Self::of(world).has_checkpoint)
            .then_some(())
            .ok_or("stop playing first")
    }

    /// Changes the world's mode, and has the two states follow.
    pub fn change(world: &mut World, change: impl FnOnce(&mut Self)) {
        let mut mode = Self::of(world);
        change(&mut mode);
        *world.resource_mut::<Self>() = mode;
        keep_awake(world);
        follow(world, mode.editor);
        follow(world, mode.play);
    }

    /// The mode that the toggle key leads to.
    fn toggled(self) -> Self {
        let (editor, play) = match (self.editor, self.has_checkpoint) {
            (EditorState::Open, _) => (EditorState::Closed, PlayState::Playing),
            (EditorState::Closed, true) => (EditorState::Open, PlayState::Paused),
            (EditorState::Closed, false) => (EditorState::Open, PlayState::Editing),
        };
        Self {
            editor,
            play,
            ..self
        }
    }
}

/// A run condition: true while the editor is showing.
pub fn editor_is_open(mode: Res<Mode>) -> bool {
    mode.is_open()
}

/// How long the editor stays awake after it has closed, to clear away its cameras.
const DROWSY_FRAMES: u8 = 8;

/// The frames for which the editor [stays awake](editor_is_awake) in any case.
#[derive(Resource, Debug, Default)]
pub struct Drowsy(u8);

impl Drowsy {
    fn is_awake_in(&self, mode: Mode) -> bool {
        mode != Mode::default() || self.0 > 0
    }
}

/// A run condition: false while the game runs as if there were no editor, which should then cost
/// it next to nothing.
pub fn editor_is_awake(mode: Res<Mode>, drowsy: Res<Drowsy>) -> bool {
    drowsy.is_awake_in(*mode)
}

/// Has a closed editor [stay awake](editor_is_awake) for the next few frames.
pub fn keep_awake(world: &mut World) {
    world.resource_mut::<Drowsy>().0 = DROWSY_FRAMES;
}

/// The same as [`editor_is_awake`].
pub fn is_awake(world: &World) -> bool {
    world.resource::<Drowsy>().is_awake_in(Mode::of(world))
}

fn doze(mut drowsy: ResMut<Drowsy>) {
    drowsy.0 = drowsy.0.saturating_sub(1);
}

/// The value that a state has, or is about to take.
///
/// Where it differs from [`Mode`], the game has asked for a change through `NextState`.
pub fn requested<S: FreelyMutableState>(world: &World) -> S {
    match world.resource::<NextState<S>>() {
        NextState::Pending(next) | NextState::PendingIfNeq(next) => next.clone(),
        NextState::Unchanged => world.resource::<State<S>>().get().clone(),
    }
}

fn follow<S: FreelyMutableState>(world: &mut World, value: S) {
    let next = if *world.resource::<State<S>>() == value {
        NextState::Unchanged
    } else {
        NextState::Pending(value)
    };
    *world.resource_mut::<NextState<S>>() = next;
}

fn obey_requested_editor_state(world: &mut World) {
    if requested::<EditorState>(world) != Mode::of(world).editor {
        world.run_action_or_notify("editor.toggle", serde_json::Value::Null);
    }
}

pub(crate) fn plugin(app: &mut App) {
    // Each state adds several tiny systems here, and waking threads for the editor's two would cost
    // a closed editor 3% of a frame. `OnEnter` and `OnExit` keep their own executors.
    app.edit_schedule(StateTransition, |schedule| {
        schedule.set_executor_kind(ExecutorKind::SingleThreaded);
    });
    crate::sleep::wake_if(app, |world| {
        requested::<EditorState>(world) != default() || requested::<PlayState>(world) != default()
    });
    app.init_resource::<Mode>()
        .init_resource::<Drowsy>()
        .add_systems(EditorFrame, doze.in_set(EditorSystems::Apply))
        .init_state::<EditorState>()
        .init_state::<PlayState>()
        .add_systems(
            EditorFrame,
            obey_requested_editor_state.in_set(EditorSystems::Sync),
        )
        .add_action(
            Action::new("editor.toggle", "Close editor", |world, _: NoParams| {
                Mode::change(world, |mode| *mode = mode.toggled());
                Ok(())
            })
            .description(
                "Opens the editor and freezes the game, or closes it and lets the game go on",
            )
            .menu("View", 900),
        );
}
