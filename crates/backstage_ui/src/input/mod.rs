//! Shares the window's input between the editor and the game.
//!
//! Before each frame the editor reads the raw input messages, and then takes out those that are not
//! for the game. Everything that Bevy derives from them, from `ButtonInput` to picking to a game's
//! own egui, is then right without being touched.

mod cursor;
mod events;
mod gamepads;
mod gate;
mod inbox;
mod synthetic;

use backstage_core::{
    action::ActionWorldExt,
    schedule::{EditorFrame, EditorSystems},
    state::{Mode, PlayState},
};
use bevy::{
    input::keyboard::KeyboardInput,
    prelude::*,
    window::{WindowCloseRequested, WindowEvent},
};

pub(crate) use events::egui_input;
use inbox::Inbox;
pub use synthetic::{InputFrame, SyntheticInput, SyntheticInputSystems};

/// Where the game is shown while the editor is open, and whether it has the input.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct GameInput {
    view: Option<egui::Rect>,
    is_covered: bool,
    has_focus: bool,
    /// Logical pixels for each of egui's points.
    zoom: f32,
}

impl GameInput {
    /// Called each frame by the panel that shows the game, with its place in egui's points.
    /// `is_covered` says that a menu or another panel has the pointer.
    pub fn show_at(&mut self, view: egui::Rect, is_covered: bool) {
        self.view = Some(view * self.zoom);
        self.is_covered = is_covered;
    }

    /// Where the game is shown in this frame, in the window's logical pixels, whatever the zoom.
    pub fn view(&self) -> Option<egui::Rect> {
        self.view
    }

    /// Whether the game gets the keyboard, if it is running.
    pub fn has_focus(&self) -> bool {
        self.has_focus
    }

    /// Gives the keyboard to the game, or takes it back.
    pub fn set_focus(&mut self, has_focus: bool) {
        self.has_focus = has_focus;
    }

    /// Whether keys and gamepads reach the game.
    pub(crate) fn has_keyboard(&self, mode: Mode) -> bool {
        mode.play == PlayState::Playing && (self.has_focus || !mode.is_open())
    }

    pub(crate) fn begin_pass(&mut self, zoom: f32) {
        (self.view, self.zoom) = (None, zoom);
    }
}

fn toggle_on_key(world: &mut World) {
    let key = crate::shortcuts::toggle_key(world);
    let is_press = |it: &&KeyboardInput| it.key_code == key && it.state.is_pressed() && !it.repeat;
    let mut presses = Inbox::<KeyboardInput>::of(world)
        .iter()
        .filter(is_press)
        .count();
    // Real presses never get this far. One that did was made by a program.
    if let Some(mut keys) = world.get_resource_mut::<ButtonInput<KeyCode>>()
        && keys.just_pressed(key)
    {
        keys.reset(key);
        presses = presses.max(1);
    }
    for _ in 0..presses {
        world.run_action_or_notify("editor.toggle", serde_json::Value::Null);
    }
}

/// Whether there is anything to read or to sift. In many frames of a running game there is not.
fn has_work(world: &World) -> bool {
    fn has_any<M: Message>(world: &World) -> bool {
        (world.get_resource::<Messages<M>>()).is_some_and(|it| !it.is_empty())
    }
    let pressed = world.get_resource::<ButtonInput<KeyCode>>();
    Mode::of(world) != Mode::default()
        || has_any::<WindowEvent>(world)
        || has_any::<KeyboardInput>(world)
        || has_any::<WindowCloseRequested>(world)
        || pressed.is_some_and(|it| it.get_just_pressed().len() > 0)
}

pub(crate) fn plugin(app: &mut App) {
    backstage_core::sleep::wake_if(app, has_work);
    app.init_resource::<GameInput>()
        .init_resource::<events::Translator>()
        .add_plugins((
            gate::plugin,
            gamepads::plugin,
            cursor::plugin,
            synthetic::plugin,
        ))
        .add_systems(
            EditorFrame,
            (
                Inbox::<WindowEvent>::collect,
                Inbox::<KeyboardInput>::collect,
                toggle_on_key,
                events::translate,
            )
                .chain()
                .run_if(has_work)
                .in_set(EditorSystems::Input),
        );
}
