//! Input that a program makes for the game. The editor never takes it for its own.

use std::collections::VecDeque;

use backstage_core::{
    schedule::{EditorFrame, EditorReveal, EditorSystems},
    sleep,
};
use backstage_play::game_runs_this_frame;
use bevy::{prelude::*, window::WindowEvent};

use super::Inbox;

/// What the game is to get in one frame.
#[derive(Clone, Debug, Default)]
pub struct InputFrame {
    /// Keys, buttons, the wheel, and moves of the mouse and the cursor. Other kinds are left out.
    pub events: Vec<WindowEvent>,
    /// A window, and where its cursor is in logical pixels. The real cursor stays where it is.
    pub cursor: Option<(Entity, Vec2)>,
}

/// The frames of input that wait. One is delivered in each frame in which the game runs.
#[derive(Resource, Debug, Default)]
pub struct SyntheticInput {
    /// The next is first.
    pub frames: VecDeque<InputFrame>,
    /// The window whose cursor is lent, and the real one.
    lent: Option<(Entity, Option<Vec2>)>,
}

/// Delivers it in `EditorFrame`, and gives the window its real cursor back in `EditorReveal`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyntheticInputSystems;

impl SyntheticInput {
    /// Delivers events at once, whether the game runs or not.
    pub fn send(world: &mut World, events: Vec<WindowEvent>) {
        for event in events {
            match event.clone() {
                WindowEvent::KeyboardInput(it) => Inbox::slip_in(world, it),
                WindowEvent::MouseButtonInput(it) => Inbox::slip_in(world, it),
                WindowEvent::MouseWheel(it) => Inbox::slip_in(world, it),
                WindowEvent::MouseMotion(it) => Inbox::slip_in(world, it),
                WindowEvent::CursorMoved(it) => Inbox::slip_in(world, it),
                _ => continue,
            }
            Inbox::slip_in(world, event);
        }
    }
}

fn swap_cursor(world: &mut World, (entity, cursor): (Entity, Option<Vec2>)) -> Option<Vec2> {
    let mut window = world.get_mut::<Window>(entity)?;
    let before = window.cursor_position();
    window.bypass_change_detection().set_cursor_position(cursor);
    before
}

fn deliver(world: &mut World) {
    if game_runs_this_frame(world)
        && let Some(frame) = world.resource_mut::<SyntheticInput>().frames.pop_front()
    {
        SyntheticInput::send(world, frame.events);
        let lent =
            (frame.cursor).map(|(window, at)| (window, swap_cursor(world, (window, Some(at)))));
        world.resource_mut::<SyntheticInput>().lent = lent;
    }
}

/// Before `Last`, where the platform would move the real cursor to match.
fn give_cursor_back(world: &mut World) {
    if let Some(real) = world.resource_mut::<SyntheticInput>().lent.take() {
        swap_cursor(world, real);
    }
}

pub(super) fn plugin(app: &mut App) {
    sleep::wake_if(app, |world| {
        !world.resource::<SyntheticInput>().frames.is_empty()
    });
    app.init_resource::<SyntheticInput>()
        .add_systems(
            EditorFrame,
            (deliver.in_set(SyntheticInputSystems)).after(EditorSystems::Freeze),
        )
        .add_systems(EditorReveal, give_cursor_back.in_set(SyntheticInputSystems));
}
