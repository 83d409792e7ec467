//! Selections as steps, the History panel, and the history's limit.

use backstage_core::{entities::Shelved, marks::Mark, selection::Selection};
use backstage_ui::GeneralPreferences;
use backstage_undo::{Documents, History};
use bevy::{ecs::entity_disabling::Disabled, input::ButtonState};

use super::*;

fn labels(editor: &Harness) -> Vec<String> {
    let steps = editor.world().resource::<History>().list();
    steps.map(|it| it.label.to_owned()).collect()
}

#[test]
fn selecting_is_a_step_that_neither_dirties_the_scene_nor_clears_redo() {
    let mut editor = open_level();
    editor.click("Hero");
    editor.click("Door");
    assert_eq!(labels(&editor), ["Select Hero", "Select Door"]);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.selected(), ["Hero"]);
    assert!(!editor.shows("Unsaved") && !editor.assets().join("../.backstage/journal").exists());

    set_field(&mut editor, "Hero", "Health.current", json!(5));
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.get::<Health>("Hero").current, 80.0);
    editor.click("Door");
    editor.ctrl(KeyCode::KeyY);
    assert_eq!(
        (editor.get::<Health>("Hero").current, editor.selected()),
        (5.0, vec!["Door".into()])
    );

    // What an edit selects comes and goes with it.
    editor.ctrl(KeyCode::KeyD);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(
        (editor.try_entity("Door 2"), editor.selected()),
        (None, vec!["Door".into()])
    );
    editor.ctrl(KeyCode::KeyY);
    assert_eq!(editor.selected(), ["Door 2"]);
    editor.press(KeyCode::Delete);
    editor.act("selection.clear", json!({}));
    assert_eq!(labels(&editor).last().unwrap(), "Delete Door 2");

    editor.click("Hero");
    let before = labels(&editor);
    editor.ctrl(KeyCode::KeyP);
    editor.click("Door");
    assert!(!editor.shows("temporary edit"));
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(
        (labels(&editor), editor.selected()),
        (before, vec!["Hero".into()])
    );
    assert!(!editor.shows("Stop took back"));
    editor.act("scene.new", json!({}));
    assert_eq!(labels(&editor), [""; 0]);
}

#[test]
fn hiding_and_locking_undo_and_what_one_drag_selects_is_one_step() {
    let mut editor = open_level();
    let [hero, door] = ["Hero", "Door"].map(|it| editor.entity(it));
    editor.move_to(editor.find("Editing").rect.center());
    editor.mouse(MouseButton::Left, ButtonState::Pressed);
    for selected in [&[hero][..], &[hero, door]] {
        Selection::set(editor.world_mut(), selected.iter().copied());
        editor.frames(1);
    }
    editor.mouse(MouseButton::Left, ButtonState::Released);
    for (mark, is_on) in [
        (Mark::Hidden, true),
        (Mark::Locked, true),
        (Mark::Hidden, false),
    ] {
        mark.set(editor.world_mut(), door, is_on);
        editor.frames(1);
    }
    assert_eq!(
        labels(&editor),
        ["Select 2 entities", "Hide Door", "Lock Door", "Show Door"]
    );
    assert!(!editor.shows("Unsaved"));
    editor.ctrl(KeyCode::KeyZ);
    editor.ctrl(KeyCode::KeyZ);
    assert!(Mark::Hidden.is_on(editor.world(), door) && !Mark::Locked.is_on(editor.world(), door));
}

#[test]
fn a_click_in_the_history_panel_goes_to_that_step() {
    let mut editor = open_level();
    editor.act("create.cube", json!({}));
    let with_cube = editor.text();
    editor.click("Door");
    editor.press(KeyCode::Delete);
    let last = editor.text();
    editor.menu("View", "History");
    for (step, text) in [
        ("Create Cube", &*with_cube),
        ("Start", LEVEL),
        ("Delete Door", &last),
    ] {
        editor.click(step);
        assert_eq!(
            (&*editor.text(), editor.shows("Unsaved")),
            (text, text != LEVEL)
        );
    }
    assert!(editor.shows("Select Door"));
    editor.click("List selection changes");
    assert!(!editor.shows("Select Door"));
    let listed = editor.act("history.list", json!({}));
    assert_eq!(
        (&listed["position"], &listed["steps"][1]["kind"]),
        (&json!(3), &json!("selection"))
    );
    assert!(refusal(&mut editor, "history.jump", json!({ "position": 4 })).contains("ends at 3"));
}

#[derive(Component, Reflect, Clone, Default)]
#[reflect(Component, Default)]
struct Heights(Vec<u8>);

fn husks(editor: &mut Harness) -> usize {
    let mut husks = editor
        .world_mut()
        .query_filtered::<(), (With<Shelved>, Allow<Disabled>)>();
    husks.iter(editor.world()).count()
}

#[test]
fn beyond_its_memory_the_history_frees_its_oldest_steps_and_the_unsaved_mark_stays_right() {
    const MIB: usize = 1 << 20;
    let mut editor = open_level();
    editor
        .world_mut()
        .resource_mut::<GeneralPreferences>()
        .history_memory = 3;
    set_field(&mut editor, "Hero", "Health.current", json!(5));
    let image = Image::new_target_texture(
        512,
        512,
        bevy::render::render_resource::TextureFormat::Rgba8Unorm,
        None,
    );
    let image = editor.world_mut().add_asset(image);
    let asset = image.id();
    editor
        .world_mut()
        .spawn((Name::new("Map"), Sprite::from_image(image)));
    editor.act("entity.delete", json!({ "entities": ["Map"] }));
    let bytes = editor.world().resource::<History>().bytes();
    assert!(
        (MIB..MIB + MIB / 8).contains(&bytes),
        "the image counts: {bytes}"
    );

    for _ in 0..4 {
        editor
            .world_mut()
            .spawn((Name::new("Hill"), Heights(vec![0; MIB])));
        editor.act("entity.delete", json!({ "entities": ["Hill"] }));
    }
    assert_eq!((editor.steps(), husks(&mut editor)), (2, 2));
    assert!(!editor.world().resource::<Assets<Image>>().contains(asset));
    editor.act("history.jump", json!({ "position": 0 }));
    let documents = editor.world().resource::<Documents>();
    assert!(documents[documents.active()].is_unsaved());
    assert_eq!(editor.world().resource::<History>().unstored().count(), 3);

    // A Play drops nothing, and the last edit stays whatever it weighs.
    editor.act("play.start", json!({}));
    for _ in 0..2 {
        editor
            .world_mut()
            .spawn((Name::new("Alp"), Heights(vec![0; 4 * MIB])));
        editor.act("entity.delete", json!({ "entities": ["Alp"] }));
    }
    assert_eq!(editor.steps(), 2);
    editor.act("play.edit_here", json!({}));
    editor.act("selection.set", json!({ "entities": ["Hero"] }));
    editor.act("selection.set", json!({ "entities": ["Door"] }));
    assert_eq!(labels(&editor), ["Delete Alp", "Select Door"]);
    editor.act("history.jump", json!({ "position": 0 }));
    assert_eq!(editor.get::<Heights>("Alp").0.len(), 4 * MIB);
}
