//! Frees a cursor that the game has locked or hidden, and gives it back.

use backstage_core::{
    guest::on_withdraw,
    schedule::EditorReveal,
    state::{Mode, editor_is_awake},
};
use bevy::{
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};

use super::GameInput;
use crate::Overlay;

#[derive(Resource, Default)]
struct FreedCursor {
    /// The window, and the options that the game wants for it.
    own: Option<(Entity, CursorOptions)>,
    /// The window whose cursor was freed in the last frame.
    last: Option<Entity>,
}

fn game_has_input(world: &World) -> bool {
    world.resource::<GameInput>().has_keyboard(Mode::of(world))
}

/// Whether the game has the input and has locked the cursor, whose position then means nothing.
pub(super) fn game_holds_cursor(world: &World) -> bool {
    let options =
        (world.get_resource::<Overlay>()).and_then(|it| world.get::<CursorOptions>(it.window()));
    game_has_input(world) && options.is_some_and(|it| it.grab_mode != CursorGrabMode::None)
}

/// Runs after the game's `Update`, where it may lock the cursor in every frame.
fn free_cursor(world: &mut World) {
    let window = world
        .get_resource::<Overlay>()
        .map(Overlay::window)
        .filter(|_| !game_has_input(world));
    let own = window.and_then(|window| {
        let mut options = world.get_mut::<CursorOptions>(window)?;
        let is_free = options.visible && options.grab_mode == CursorGrabMode::None;
        (!is_free).then(|| (window, std::mem::take(&mut *options)))
    });
    let mut freed = world.resource_mut::<FreedCursor>();
    let last = std::mem::replace(&mut freed.last, own.as_ref().map(|(window, _)| *window));
    freed.own = own;
    // Taking the change back each frame is silent, so the platform has to be told when it is for good.
    if let Some(mut options) = last.and_then(|window| world.get_mut::<CursorOptions>(window)) {
        options.set_changed();
    }
}

fn give_cursor_back(world: &mut World) {
    if let Some((window, own)) = world.resource_mut::<FreedCursor>().own.take()
        && let Some(mut options) = world.get_mut::<CursorOptions>(window)
    {
        *options.bypass_change_detection() = own;
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FreedCursor>()
        .add_systems(EditorReveal, free_cursor.run_if(editor_is_awake));
    on_withdraw(app, give_cursor_back);
}
