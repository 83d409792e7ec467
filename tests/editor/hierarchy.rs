//! The Hierarchy panel.

use backstage_testing::widgets;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::common::*;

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
fn of_thirty_thousand_entities_only_the_visible_rows_are_laid_out_and_a_hidden_one_is_found() {
    let mut editor = open(|app| {
        let parent = app.world_mut().spawn(Name::new("Parent")).id();
        app.world_mut()
            .spawn_batch((0..15_000).map(|it| Name::new(format!("Flat {it}"))));
        app.world_mut().spawn_batch(
            (0..15_000).map(move |it| (Name::new(format!("Inner {it}")), ChildOf(parent))),
        );
    });
    let rows = |editor: &backstage_testing::Harness| {
        widgets(editor.world())
            .iter()
            .filter(|it| it.label.starts_with("Flat "))
            .count()
    };
    assert!((10..25).contains(&rows(&editor)) && !editor.shows("Inner"));

    editor.fill("Search entities", "inner 14999");
    editor.click("Inner 14999");
    assert_eq!(editor.selected(), ["Inner 14999"]);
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
