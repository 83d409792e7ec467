//! Moving the playhead, and switching the preview and the recording.

use backstage_core::action::{Action, ActionAppExt, ActionError, NoParams};
use backstage_runtime::animation::Timeline;
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{has_keyboard, is_shown};
use crate::{
    keys,
    session::{Preview, Session},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeekParams {
    /// From the start of the clip.
    seconds: f32,
}

fn seek(world: &mut World, SeekParams { seconds }: SeekParams) -> Result<(), ActionError> {
    if !(0.0..=Timeline::MOST_SECONDS).contains(&seconds) {
        let most = Timeline::MOST_SECONDS;
        return Err(ActionError::failed(format!(
            "`seconds` must be from 0 to {most}"
        )));
    }
    Session::reveal(world);
    Session::seek(world, seconds);
    Ok(())
}

fn is_playing(world: &World) -> bool {
    Session::of(world).preview() == Preview::Playing
}

fn is_previewing(world: &World) -> bool {
    Session::of(world).preview() != Preview::Off
}

fn play(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    let (timeline, time) = (Session::timeline(world), Session::of(world).time);
    Session::reveal(world);
    if is_playing(world) {
        Session::seek(world, keys::snap(&timeline, time));
    } else {
        Session::seek(
            world,
            if time < timeline.duration() {
                time
            } else {
                0.0
            },
        );
        Session::set_preview(world, Preview::Playing);
    }
    Ok(())
}

fn preview(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    Session::reveal(world);
    let next = if is_previewing(world) {
        Preview::Off
    } else {
        Preview::Posed
    };
    Session::set_preview(world, next);
    Ok(())
}

fn record(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    Session::reveal(world);
    world.resource_mut::<Session>().is_recording ^= true;
    Session::set_preview(world, Preview::Posed);
    Ok(())
}

/// An action that moves the playhead to where `goal` says, from its present time.
fn jump(id: &str, label: &str, goal: fn(&Timeline, f32) -> f32) -> Action {
    let run = move |world: &mut World, _: NoParams| {
        let time = goal(&Session::timeline(world), Session::of(world).time);
        Session::reveal(world);
        Session::seek(world, time);
        Ok(())
    };
    Action::new(format!("animation.{id}"), label, run)
        .description(format!("Puts the playhead on the {}", label.to_lowercase()))
        .taking_precedence()
        .available_if(Session::has_clip)
        .offered_if(is_shown)
}

pub(super) fn plugin(app: &mut App) {
    for action in [
        Action::new("animation.seek", "Seek", seek)
            .description("Puts the playhead of the open clip at a time, and poses the scene")
            .available_if(Session::has_clip),
        Action::new("animation.play", "Play clip", play)
            .description("Plays the open clip in the scene, or pauses it")
            .shortcut("Space")
            .available_if(Session::can_pose)
            .offered_if(is_shown)
            .checked_if(is_playing),
        Action::new("animation.preview", "Preview clip", preview)
            .description("Poses the scene by the open clip, or gives it its own values back")
            .available_if(Session::can_pose)
            .checked_if(is_previewing),
        Action::new("animation.record", "Record keys", record)
            .description("Has edits to the animated entities set keys at the playhead, and leave the scene as it is")
            .available_if(|world| Session::has_timeline(world).and(Session::can_pose(world)))
            .checked_if(|world| Session::of(world).is_recording),
        jump("first_frame", "First frame", |_, _| 0.0),
        jump("last_frame", "Last frame", |it, _| it.duration()),
        jump("previous_key", "Previous key", |it, time| keys::neighbour(it, time, false).unwrap_or(time))
            .shortcut("Comma"),
        jump("next_key", "Next key", |it, time| keys::neighbour(it, time, true).unwrap_or(time))
            .shortcut("Period"),
        jump("previous_frame", "Previous frame", |it, time| keys::snap(it, time - keys::rate(it).recip()))
            .shortcut("Left")
            .repeating()
            .offered_if(has_keyboard),
        jump("next_frame", "Next frame", |it, time| keys::snap(it, time + keys::rate(it).recip()))
            .shortcut("Right")
            .repeating()
            .offered_if(has_keyboard),
    ] {
        app.add_action(action);
    }
}
