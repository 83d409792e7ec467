use backstage_play::rewind::Rewind;
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use super::play_state;
use crate::{
    common::*,
    game::{Screen, pickup::Score},
    playground::{FIRST_LEVEL, crate_heights, in_the_editor, is_in},
};

fn frame(editor: &Harness) -> u32 {
    editor.world().resource::<Rewind>().position()
}

fn coins_and_score(editor: &mut Harness) -> (usize, u32) {
    (
        count::<crate::game::pickup::Pickup>(editor),
        editor.world().resource::<Score>().collected,
    )
}

#[test]
fn in_the_playground_a_coin_and_its_score_come_back_and_the_game_goes_on() {
    let mut editor = in_the_editor();
    let (before, start) = (contents(editor.world_mut()), coins_and_score(&mut editor));
    editor.ctrl(KeyCode::KeyP);
    editor.frames(10);
    let (early, heights) = (frame(&editor), crate_heights(editor.world_mut()));
    editor.frames(6);
    let falling = crate_heights(editor.world_mut());
    editor.holding(KeyCode::KeyW, |editor| editor.frames(60));
    let later = coins_and_score(&mut editor);
    assert!(later.0 < start.0 && later.1 > 0);

    editor.click("Rewind tab");
    let timeline = editor.find("Timeline").rect;
    let at = |share: f32| {
        Vec2::new(
            timeline.min.x + timeline.width() * share,
            timeline.max.y - 8.0,
        )
    };
    editor.drag(at(0.9), at(0.06));
    assert_eq!(
        (coins_and_score(&mut editor), play_state(&editor)),
        (start, PlayState::Paused)
    );
    editor.drag(at(0.06), at(0.999));
    assert_eq!(coins_and_score(&mut editor), later);

    // The crates are in mid-fall, and go on as they did.
    let is_near = |mut a: Vec<f32>, mut b: Vec<f32>| {
        a.sort_by(f32::total_cmp);
        b.sort_by(f32::total_cmp);
        a.iter().zip(&b).all(|(a, b)| (a - b).abs() < 0.01)
    };
    editor.act("rewind.seek", json!({ "frame": early }));
    assert!(
        is_near(crate_heights(editor.world_mut()), heights.clone())
            && !is_near(heights, falling.clone())
    );
    editor.act("play.pause", json!({}));
    editor.frames(3);
    assert_eq!(frame(&editor), early + 6);
    assert!(is_near(crate_heights(editor.world_mut()), falling));
    editor.ctrl(KeyCode::KeyP);
    editor.frames(5);
    assert_same(&contents(editor.world_mut()), &before);
}

#[test]
fn a_coin_that_came_back_can_be_collected_again() {
    let mut editor = in_the_editor();
    editor.ctrl(KeyCode::KeyP);
    editor.holding(KeyCode::KeyW, |editor| editor.frames(60));
    let collected = coins_and_score(&mut editor);
    editor.click("Rewind tab");
    editor.act("rewind.seek", json!({ "frame": 2 }));
    assert_eq!(coins_and_score(&mut editor).1, 0);
    editor.click("Resume from here");
    editor.holding(KeyCode::KeyW, |editor| editor.frames(60));
    assert_eq!(
        (coins_and_score(&mut editor), play_state(&editor)),
        (collected, PlayState::Playing)
    );
    assert!(editor.world().resource::<Rewind>().losses().is_empty());
}

#[test]
fn a_level_that_was_left_comes_back_as_the_open_scene() {
    let mut editor = in_the_editor();
    let before = contents(editor.world_mut());
    editor.ctrl(KeyCode::KeyP);
    editor.frames(5);
    let (early, then) = (frame(&editor), contents(editor.world_mut()));
    editor.press(KeyCode::Escape);
    editor.wait_for("the menu", |world| is_in(world, Screen::Menu));
    editor.frames(5);
    let (late, menu) = (frame(&editor), contents(editor.world_mut()));
    for _ in 0..2 {
        editor.act("rewind.seek", json!({ "frame": early }));
        assert!(is_in(editor.world(), FIRST_LEVEL));
        assert_same(&contents(editor.world_mut()), &then);
        editor.act("rewind.seek", json!({ "frame": late }));
        assert_same(&contents(editor.world_mut()), &menu);
    }
    editor.act("rewind.seek", json!({ "frame": early }));
    editor.act("play.start", json!({}));
    editor.frames(60);
    assert!(crate_heights(editor.world_mut()).iter().all(|it| *it > 0.4));
    let changes = editor.act("play.changes", json!({})).to_string();
    assert!(
        !changes.contains("despawned") && !changes.contains("spawned"),
        "{changes}"
    );
    editor.act("play.stop", json!({}));
    assert_same(&contents(editor.world_mut()), &before);
    set_field(&mut editor, "Crate 1", "Transform.translation.x", json!(3));
    let saved = editor.act("scene.save", json!({}));
    assert_eq!(
        saved,
        json!({ "paths": ["levels/meadow.scene.ron"], "unstored": [] })
    );
}

#[test]
fn one_key_retries_from_a_checkpoint_with_the_values_edited_since() {
    let mut editor = open(|app| {
        _ = app
            .world_mut()
            .spawn((Name::new("Walker"), Walker, Transform::default()))
    });
    editor.ctrl(KeyCode::KeyP);
    editor.frames(5);
    editor.act("play.pause", json!({}));
    let start = editor.position("Walker");
    editor.click("Rewind tab");
    editor.fill("Checkpoint name", "Ledge");
    editor.act("play.pause", json!({}));
    set_field(&mut editor, "Walker", "Transform.translation.y", json!(4));
    for _ in 0..2 {
        editor.frames(20);
        editor.press(KeyCode::F7);
        let now = editor.position("Walker");
        assert!(
            now.y == 4.0 && (0.0..8.0).contains(&(now.x - start.x)),
            "{now} after {start}"
        );
        assert_eq!(play_state(&editor), PlayState::Playing);
    }
    editor.press(KeyCode::F9);
    let paused = editor.position("Walker").x;
    editor.press(KeyCode::F9);
    assert_eq!(editor.position("Walker").x, paused - 1.0);
    editor.click("Remove Ledge");
    assert!(!editor.shows("Retry Ledge"));
    editor.act("play.stop", json!({}));
    assert!(editor.position("Walker").y == 0.0 && editor.shows("Stop took back 1 edit"));
}

#[test]
fn an_edit_that_was_rewound_past_is_still_at_stake_and_one_that_was_undone_is_not() {
    let mut editor = open_level();
    editor.act("play.start", json!({}));
    let early = frame(&editor);
    editor.frames(2);
    set_field(&mut editor, "Door", "Transform.translation.y", json!(4));
    editor.act("entity.delete", json!({ "entities": ["Lamp"] }));
    let late = frame(&editor);
    for (goal, undoes, at_stake) in [(early, 0, 2), (late, 1, 1), (early, 0, 1)] {
        editor.act("rewind.seek", json!({ "frame": goal }));
        (0..undoes).for_each(|_| _ = editor.act("edit.undo", json!({})));
        assert_eq!(backstage_ui::play_edit_count(editor.world()), at_stake);
    }
    editor.act("play.stop", json!({}));
    editor.act("play.keep_edits", json!({}));
    assert!(editor.try_entity("Lamp").is_some() && editor.position("Door").y == 4.0);
}

#[test]
fn an_undone_edit_counts_again_once_a_rewind_has_brought_it_back_and_another_builds_on_it() {
    let mut editor = open_level();
    editor.act("play.start", json!({}));
    let early = frame(&editor);
    editor.frames(2);
    editor.act(
        "entity.spawn",
        json!({ "name": "Crate", "components": { "Transform": {} } }),
    );
    let late = frame(&editor);
    editor.frames(2);
    editor.act("edit.undo", json!({}));
    editor.act("rewind.seek", json!({ "frame": late }));
    set_field(&mut editor, "Crate", "Transform.translation.y", json!(4));
    editor.act("rewind.seek", json!({ "frame": early }));
    editor.act("play.stop", json!({}));
    editor.act("play.keep_edits", json!({}));
    assert_eq!(editor.position("Crate").y, 4.0);
}

#[test]
fn the_scene_holds_the_edits_of_the_frame_that_is_shown() {
    let mut editor = open(|_| ());
    for name in ["Crate", "Lamp"] {
        editor.act(
            "entity.spawn",
            json!({ "name": name, "components": { "Transform": {} } }),
        );
    }
    editor.act("play.start", json!({}));
    let early = frame(&editor);
    editor.frames(2);
    editor.act("entity.delete", json!({ "entities": ["Crate"] }));
    editor.act("entity.spawn", json!({ "name": "Barrel" }));
    set_field(&mut editor, "Lamp", "Transform.translation.y", json!(4));
    let (late, edited) = (frame(&editor), contents(editor.world_mut()));
    editor.click("Rewind tab");
    for _ in 0..2 {
        editor.act("rewind.seek", json!({ "frame": early }));
        assert!(editor.try_entity("Barrel").is_none() && editor.shows("Rewound past 3 edits"));
        editor.act("rewind.seek", json!({ "frame": late }));
        assert_same(&contents(editor.world_mut()), &edited);
    }

    // Stop still offers what was only rewound past.
    editor.act("rewind.seek", json!({ "frame": early }));
    editor.act("play.stop", json!({}));
    editor.act("play.keep_edits", json!({}));
    assert!(editor.try_entity("Crate").is_none() && editor.position("Lamp").y == 4.0);

    editor.act("play.start", json!({}));
    editor.act("entity.delete", json!({ "entities": ["Lamp"] }));
    editor.act("entity.spawn", json!({ "name": "Ladder" }));
    editor.act("rewind.seek", json!({ "frame": 1 }));
    set_field(&mut editor, "Lamp", "Transform.translation.x", json!(7));
    assert_eq!(editor.world().resource::<Rewind>().range(), (0, 1));
    editor.act("play.edit_here", json!({}));
    editor.act("scene.save", json!({ "path": "yard.scene.ron" }));
    let saved = std::fs::read_to_string(editor.assets().join("yard.scene.ron")).unwrap();
    assert!(
        saved.contains("(7.0, 4.0, 0.0)") && !saved.contains("Ladder"),
        "{saved}"
    );
}

#[test]
fn stop_takes_back_an_edit_that_a_retry_made_again() {
    let mut editor = open(|app| _ = cube(app, "Crate", Transform::default()));
    editor.act("play.start", json!({}));
    editor.press(KeyCode::F6);
    set_field(&mut editor, "Crate", "Transform.translation.y", json!(4));
    editor.act("entity.spawn", json!({ "name": "Barrel" }));
    editor.press(KeyCode::F7);
    editor.frames(3);
    assert!(editor.position("Crate").y == 4.0 && editor.try_entity("Barrel").is_some());
    editor.act("play.stop", json!({}));
    assert!(editor.position("Crate").y == 0.0 && editor.try_entity("Barrel").is_none());
}

#[test]
fn redo_after_a_rewind_brings_back_the_first_entity_of_a_scene() {
    let mut editor = open(|_| ());
    editor.act("play.start", json!({}));
    editor.frames(3);
    editor.act("entity.spawn", json!({ "name": "Barrel" }));
    editor.frames(3);
    editor.act("rewind.seek", json!({ "frame": 1 }));
    assert!(editor.try_entity("Barrel").is_none());
    editor.act("edit.redo", json!({}));
    assert!(editor.try_entity("Barrel").is_some());
    editor.act("edit.undo", json!({}));
    assert!(editor.try_entity("Barrel").is_none());
}
