//! What the rows show, their buttons, and the keyboard.

use backstage_core::marks::Mark;

use bevy_backstage::{Owner, OwnershipAppExt};

use super::*;

#[test]
fn the_arrow_keys_select_fold_and_extend() {
    let mut editor = open_level();
    click_row(&mut editor, "Hero");
    for (key, selected) in [
        (KeyCode::ArrowRight, "Hero"),
        (KeyCode::ArrowRight, "Lamp"),
        (KeyCode::ArrowDown, "Door"),
        (KeyCode::ArrowUp, "Lamp"),
        (KeyCode::ArrowLeft, "Hero"),
        (KeyCode::ArrowLeft, "Hero"),
        (KeyCode::ArrowDown, "Door"),
    ] {
        editor.press(key);
        assert_eq!(editor.selected(), [selected], "{key:?}");
    }
    editor.holding(KeyCode::ShiftLeft, |editor| {
        editor.press(KeyCode::ArrowDown);
        editor.press(KeyCode::ArrowDown);
    });
    assert_eq!(editor.selected(), ["Camera", "Door"]);
    editor.press(KeyCode::Home);
    editor.press(KeyCode::ArrowLeft);
    assert_eq!(
        rows(&editor),
        [LEVEL_FILE, "Spawned by code", "Camera", "Engine internals"]
    );
    editor.holding(KeyCode::AltLeft, |editor| editor.press(KeyCode::ArrowRight));
    assert_eq!(rows(&editor)[..4], [LEVEL_FILE, "Hero", "Lamp", "Door"]);

    editor.click("Scene tab");
    editor.press(KeyCode::ArrowDown);
    assert!(editor.selected().is_empty(), "the keys went with the click");
}

mod library {
    #[derive(bevy::prelude::Component)]
    pub struct Bookkeeping;
}

#[test]
fn the_engine_is_folded_away_and_unnamed_entities_say_what_they_are() {
    let mut editor = open(|app| {
        let image = app.world().resource::<AssetServer>().load("art/coin.png");
        app.world_mut().spawn(Text::new("Press start\nto play"));
        app.world_mut().spawn(Sprite::from_image(image));
        app.set_crate_owner(concat!(module_path!(), "::library"), Owner::Library);
        app.world_mut()
            .spawn((SpotLight::default(), library::Bookkeeping));
    });
    let mut shown = rows(&editor);
    shown[2..6].sort();
    let own = ["Camera", "Spot light", "coin.png", "“Press start”"];
    assert_eq!(
        (&shown[2..6], &shown[6..]),
        (
            &own.map(String::from)[..],
            &["Engine internals".to_owned()][..]
        )
    );
    editor.click("Unfold Engine internals");
    let window = editor.window().to_bits();
    editor.act("selection.set", json!({ "entities": [window] }));
    assert!(rows(&editor).contains(&"Window".into()));
}

#[test]
fn hiding_and_locking_cover_the_children_and_leave_the_game_and_the_file_alone() {
    let mut editor = open_level();
    let (hero, lamp) = (editor.entity("Hero"), editor.entity("Lamp"));
    let before = contents(editor.world_mut());
    assert!(!editor.shows("Hide Hero"));
    editor.move_to(row(&editor, "Hero"));
    editor.frames(1);
    editor.click("Hide Hero");
    editor.click("Lock Hero");
    editor.move_to(row(&editor, "Camera"));
    let marks =
        |editor: &Harness| [Mark::Hidden, Mark::Locked].map(|it| it.covers(editor.world(), lamp));
    assert_eq!((marks(&editor), editor.selected().len()), ([true, true], 0));
    assert_same(&contents(editor.world_mut()), &before);
    assert_eq!(editor.text(), LEVEL);

    editor.click("Show Hero");
    assert_eq!(marks(&editor), [false, true]);
    click_row(&mut editor, "Hero");
    editor.holding(KeyCode::ControlLeft, |editor| click_row(editor, "Door"));
    editor.press(KeyCode::KeyH);
    editor.press(KeyCode::KeyL);
    assert!(editor.shows("Show Door") && editor.shows("Unlock Door"));
    editor.press(KeyCode::KeyL);
    editor.holding(KeyCode::AltLeft, |editor| editor.press(KeyCode::KeyH));
    assert!(marks(&editor) == [false, false] && !Mark::Hidden.is_on(editor.world(), hero));
}

#[test]
fn badges_tell_instances_their_changes_and_a_missing_prefab() {
    let mut editor = open(|_| {});
    editor.write(GUARD_FILE, GUARD);
    let level = r#"(version: 1, entities: [
        (id: "a", name: "A", prefab: "guard.prefab.ron"),
        (id: "cape", parent: "a", name: "Cape"),
        (id: "b", name: "B", prefab: "lost.prefab.ron"),
    ])"#;
    editor.write(LEVEL_FILE, level);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.click("Unfold A");
    editor.click("Unfold Arm");
    assert!(editor.shows("Missing prefab of B") && editor.shows("Added entity Cape"));
    assert!(!editor.shows("Overrides of"));
    set_field(&mut editor, "A/Arm/Lamp", "PointLight.range", json!(1.0));
    assert!(editor.shows("Overrides of Lamp"));
    editor.click("Open prefab of A");
    assert_eq!(rows(&editor)[..3], ["Leave prefab", GUARD_FILE, "Guard"]);
}

#[test]
fn a_scene_s_rows_follow_the_game_and_return_at_stop() {
    let mut editor = open_level();
    editor.click("Unfold Hero");
    let before = rows(&editor);
    editor.act("play.step", json!({}));
    let [hero, lamp, door] = ["Hero", "Lamp", "Door"].map(|it| editor.entity(it));
    editor.world_mut().entity_mut(door).insert(ChildOf(hero));
    editor.world_mut().despawn(lamp);
    editor.frames(1);
    assert_eq!(
        rows(&editor)[..5],
        [LEVEL_FILE, "Hero", "Door", "Lamp", "Spawned by code"]
    );
    editor.world_mut().despawn(hero);
    editor.frames(1);
    assert_eq!(
        rows(&editor)[..4],
        [LEVEL_FILE, "Hero", "Door", "Spawned by code"]
    );
    editor.act("play.stop", json!({}));
    assert_eq!(rows(&editor), before);
    click_row(&mut editor, "Lamp");
    assert_eq!(editor.selected(), ["Lamp"]);
}
