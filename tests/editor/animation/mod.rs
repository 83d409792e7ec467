//! Timelines: authoring them in the panel, posing the scene, and playing them in a game.

mod authoring;
mod files;
mod playing;
mod posing;

use backstage_runtime::{animation::*, curves::*};
use backstage_testing::Harness;
use bevy::{input::ButtonState, prelude::*};
use bevy_backstage::json;

use crate::common::*;

const CLIP: &str = "animations/hero.anim.ron";

/// The level, with a new clip on its hero, open in the panel.
fn with_clip() -> Harness {
    let mut editor = open_level();
    editor.act("selection.set", json!({ "entities": ["Hero"] }));
    editor.menu("View", "Animation");
    editor.frames(3);
    editor.click("Animate Hero");
    editor
}

/// The same, in which the hero goes from 0 to 3 along X in the first half of a second.
fn with_walk() -> Harness {
    let mut editor = with_clip();
    editor.act("animation.record", json!({}));
    seek(&mut editor, 0.5);
    set_field(&mut editor, "Hero", "Transform.translation.x", json!(3.0));
    editor.act("animation.record", json!({}));
    editor.frames(2);
    editor
}

fn seek(editor: &mut Harness, seconds: f32) {
    editor.act("animation.seek", json!({ "seconds": seconds }));
    editor.frames(2);
}

fn timeline(editor: &Harness) -> &Timeline {
    let handle = editor.world().resource::<AssetServer>().get_handle(CLIP);
    let all = editor.world().resource::<Assets<Timeline>>();
    all.get(&handle.unwrap()).unwrap()
}

/// The frame and the value of each key in a channel.
fn keys(editor: &Harness, track: usize, channel: usize) -> Vec<(f32, f32)> {
    let keys = &timeline(editor).tracks[track].curves[channel].keys;
    Vec::from_iter(
        keys.iter()
            .map(|it| ((it.time * 3e4).round() / 1e3, it.value)),
    )
}

/// Where a frame of a clip of one second is, level with a widget.
fn at(editor: &Harness, frame: f32, beside: &str) -> Vec2 {
    let area = editor.find("Keys").rect;
    let x = area.min.x + area.width() * (frame / 30.0 + 0.05) / 1.1;
    Vec2::new(x, editor.find(beside).rect.center().y)
}

fn x_of(editor: &Harness, entity: &str) -> f32 {
    editor.get::<Transform>(entity).translation.x
}
