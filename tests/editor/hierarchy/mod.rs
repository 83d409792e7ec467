//! The Hierarchy panel.

mod arranging;
mod clipboard;
mod large;
mod menu;
mod rows;
mod search;

use backstage_testing::{Harness, widgets};
use bevy::prelude::*;
use bevy_backstage::json;

use crate::common::*;

const GUARD_FILE: &str = "guard.prefab.ron";
const GUARD: &str = include_str!("../version_1/guard.prefab.ron");

/// The labels of the panel's rows that are in sight, from top to bottom.
fn rows(editor: &Harness) -> Vec<String> {
    let (top, bottom) = (
        editor.find("Create entity").rect,
        editor.find("Assets tab").rect,
    );
    let is_row = |it: &Rect| {
        it.min.x < top.min.x
            && it.width() > 100.0
            && it.height() == 22.0
            && (top.max.y..bottom.min.y).contains(&it.center().y)
    };
    let rows = widgets(editor.world()).into_iter();
    rows.filter(|it| is_row(&it.rect))
        .map(|it| it.label)
        .collect()
}

/// The middle of a row. Other panels may show the same words.
#[track_caller]
fn row(editor: &Harness, label: &str) -> Vec2 {
    let all = editor.find_all(label).into_iter().map(|it| it.rect);
    let leftmost = all.min_by(|a, b| a.min.x.total_cmp(&b.min.x));
    leftmost.unwrap_or_else(|| editor.find(label).rect).center()
}

#[track_caller]
fn click_row(editor: &mut Harness, label: &str) {
    editor.click_at(row(editor, label));
}

/// Right-clicks a row, and follows a path through the menu.
#[track_caller]
fn choose(editor: &mut Harness, label: &str, path: &[&str]) {
    let mut outside = widgets(editor.world());
    editor.click_with(MouseButton::Right, row(editor, label));
    outside.retain(|it| path.contains(&it.label.as_str()));
    for item in path {
        let inside = editor
            .find_all(item)
            .into_iter()
            .find(|it| !outside.contains(it));
        editor.click_at(inside.unwrap_or_else(|| editor.find(item)).rect.center());
    }
}

/// Undoes until the active scene reads `text`, which it must come to.
#[track_caller]
fn undo_until(editor: &mut Harness, text: &str) {
    for _ in 0..40 {
        if editor.text() != text {
            editor.ctrl(KeyCode::KeyZ);
        }
    }
    assert_eq!(editor.text(), text);
}

#[test]
fn rows_select_with_click_ctrl_and_shift_and_the_keys_select_all_and_none() {
    let mut editor = open_level();
    editor.click("Hero");
    editor.holding(KeyCode::ShiftLeft, |editor| editor.click("Camera"));
    assert_eq!(editor.selected(), ["Camera", "Door", "Hero"]);
    editor.holding(KeyCode::ControlLeft, |editor| editor.click("Door"));
    assert_eq!(editor.selected(), ["Camera", "Hero"]);

    editor.ctrl(KeyCode::KeyA);
    let mut all = editor.selected();
    all.sort();
    assert_eq!(all, ["Camera", "Door", "Hero", "Lamp"]);
    editor.press(KeyCode::Escape);
    assert!(editor.selected().is_empty());
}

#[test]
fn typing_a_name_with_shortcut_keys_changes_only_the_text() {
    let mut editor = open_level();
    editor.click("Door");
    editor.press(KeyCode::F2);
    editor.type_text("Werf gx");
    editor.press(KeyCode::ArrowLeft);
    editor.press(KeyCode::Delete);
    editor.press(KeyCode::Enter);
    assert_eq!(editor.text(), LEVEL.replace("\"Door\"", "\"Werf g\""));
    assert!(editor.shows("X handle") && editor.steps() == 1);

    editor.press(KeyCode::F2);
    editor.type_text("Never");
    editor.press(KeyCode::Escape);
    assert_eq!(
        (editor.selected(), editor.steps()),
        (vec!["Werf g".to_owned()], 1)
    );
}

#[test]
fn dragging_rows_reparents_in_place_and_reorders() {
    let mut editor = open_level();
    editor.drag(
        editor.find("Door").rect.center(),
        editor.find("Hero").rect.center(),
    );
    assert_eq!(editor.children("Hero"), ["Lamp", "Door"]);
    assert_eq!(editor.position("Door"), Vec3::new(4.0, 0.0, 0.0));

    editor.drag(
        editor.find("Door").rect.center(),
        editor.find("Lamp").rect.center() - Vec2::Y * 9.0,
    );
    assert_eq!(editor.children("Hero"), ["Door", "Lamp"]);
    editor.drag(
        editor.find("Hero").rect.center(),
        editor.find("Lamp").rect.center(),
    );
    assert_eq!(editor.steps(), 2);

    editor.drag(
        editor.find("Lamp").rect.center(),
        editor.find("Hero").rect.center() - Vec2::Y * 9.0,
    );
    assert!(editor.find("Lamp").rect.min.y < editor.find("Hero").rect.min.y);
    assert!(editor.text().find("Lamp") < editor.text().find("Hero"));
    for _ in 0..3 {
        editor.ctrl(KeyCode::KeyZ);
    }
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn selecting_elsewhere_unfolds_and_scrolls_to_the_row() {
    let mut editor = open(|app| {
        app.world_mut()
            .spawn_batch((0..200).map(|it| Name::new(format!("Filler {it}"))));
        app.world_mut()
            .spawn((Name::new("Top"), children![Name::new("Deep")]));
    });
    editor.act("selection.set", json!({ "entities": ["Top/Deep"] }));
    assert!(
        editor.shows("Fold Top")
            && editor.find("Deep").rect.max.y < editor.find("Assets tab").rect.min.y
    );
}

#[test]
fn it_follows_the_game_and_names_unnamed_entities() {
    #[derive(Component)]
    struct Brick;
    let mut editor = open_level();
    let door = editor.entity("Door");
    editor.world_mut().despawn(door);
    editor.world_mut().spawn(Brick);
    editor.frames(1);
    editor.click("Door");
    assert!(
        editor.selected().is_empty(),
        "the record of a despawned entity shows, but is no entity"
    );
    editor.click("Brick");
    editor.click("Without Reflect section");
    assert_eq!(editor.find_all("Brick").len(), 2);
}

#[test]
fn the_context_menu_acts_on_the_row() {
    let mut editor = open_level();
    editor.click_with(MouseButton::Right, editor.find("Hero").rect.center());
    editor.click("Duplicate");
    assert_eq!(editor.children("Hero 2"), ["Lamp"]);
    assert_eq!(editor.text().matches("FromAnotherBranch").count(), 2);
}
