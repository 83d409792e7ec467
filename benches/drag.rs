//! A frame in which a handle drags 1,000 entities, beside an idle frame of the same app.
//!
//! `cargo bench --bench drag`. The two take turns within one run, and each figure is a median.

#[expect(dead_code, reason = "each benchmark uses a part of it")]
mod common;

use std::time::Duration;

use backstage_core::selection::Selection;
use backstage_testing::Harness;
use bevy::{input::ButtonState, prelude::*};
use bevy_backstage::json;
use common::{median_ms, time, unit};

const ENTITIES: usize = 1_000;
const ROUNDS: usize = 15;
const FRAMES: u8 = 40;

/// Times frames in which the pointer goes right from `start`.
fn sweep(editor: &mut Harness, start: Vec2, samples: &mut Vec<Duration>) {
    editor.frames(5);
    samples.extend(
        (1..=FRAMES).map(|step| time(|| editor.move_to(start + Vec2::X * f32::from(step))).0),
    );
}

fn main() {
    let mut entities = Vec::new();
    let mut editor = Harness::new(|app| {
        let world = app.world_mut();
        let cube = (
            Mesh3d(world.add_asset(Cuboid::default())),
            MeshMaterial3d(world.add_asset::<StandardMaterial>(Color::WHITE)),
        );
        // The handles stand on the last.
        entities.extend(world.spawn_batch((0..ENTITIES).rev().map(|it| (unit(it), cube.clone()))));
        world.spawn((
            Camera3d::default(),
            Transform::from_xyz(0.0, 20.0, 60.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
    });
    editor.press(KeyCode::F1);

    let [mut idle, mut selected, mut dragging, mut release] = default::<[Vec<_>; 4]>();
    for _ in 0..ROUNDS {
        Selection::set(editor.world_mut(), entities.iter().copied());
        editor.frames(3);
        let grip = editor.find("X handle").rect.center();
        sweep(&mut editor, grip, &mut selected);

        editor.move_to(grip);
        editor.mouse(MouseButton::Left, ButtonState::Pressed);
        sweep(&mut editor, grip, &mut dragging);
        release.push(time(|| editor.mouse(MouseButton::Left, ButtonState::Released)).0);
        assert!(editor.get::<Transform>("Unit 500").translation.x > 501.0);
        editor.act("edit.undo", json!({}));

        Selection::set(editor.world_mut(), []);
        sweep(&mut editor, grip, &mut idle);
    }
    let idle = median_ms(idle);
    println!(
        "A whole frame of {ENTITIES} cubes with the editor open\n  {:28} {idle:6.2} ms",
        "Idle, nothing selected"
    );
    for (label, samples) in [
        ("Idle, all selected", selected),
        ("Dragging all", dragging),
        ("Letting go, once", release),
    ] {
        let cost = median_ms(samples);
        println!("  {label:28} {cost:6.2} ms {:5.2}x", cost / idle);
    }
}
