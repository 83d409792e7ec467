//! Parameters of the tools that run the game.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Filter, Screenshot};

/// What to do with the Play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Takes a checkpoint if there is none, and lets the game run.
    Play,
    /// Freezes it.
    Pause,
    /// Runs some frames, each with one fixed tick, and freezes it.
    Step,
    /// Returns to the checkpoint.
    Stop,
}

/// Of `play`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Play {
    /// What to do.
    pub command: Command,
    /// For `step`, up to 3600. Left out, one.
    pub frames: Option<u32>,
}

/// What is held for some frames. What the next does not name is let go.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Input {
    /// Keys such as `W`, `Space`, `ArrowLeft` and `ShiftLeft`.
    #[serde(default)]
    pub keys: Vec<String>,
    /// Mouse buttons: `left`, `right`, `middle`.
    #[serde(default)]
    pub buttons: Vec<String>,
    /// Where the cursor is from now on, from [0, 0] at the top left of the game's picture to [1, 1].
    pub cursor: Option<[f32; 2]>,
    /// How far the mouse moves in each frame, for looking around.
    pub motion: Option<[f32; 2]>,
    /// Lines that the wheel turns by in the first frame.
    pub wheel: Option<f32>,
    /// Text that is typed in the first frame.
    pub text: Option<String>,
    /// Left out, one.
    pub frames: Option<u32>,
}

/// Of `send_input`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SendInput {
    /// One after the other, for up to 3600 frames in all. One more frame then lets go.
    pub steps: Vec<Input>,
}

/// Of `experiment`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Experiment {
    /// Edits to make first, as for `batch`.
    #[serde(default)]
    pub edits: Vec<Call>,
    /// Input from the first frame on, as for `send_input`.
    #[serde(default)]
    pub input: Vec<Input>,
    /// How many frames to run, up to 3600. Left out, those of the input, or else 60.
    pub frames: Option<u32>,
    /// Whose differences to return. Left out, those of all entities.
    pub filter: Option<Filter>,
    /// The picture of the last frame, as for `capture_screenshot`. Left out, one of the game.
    pub picture: Option<Screenshot>,
}
