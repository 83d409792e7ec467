//! New, Open, Save, and the questions that protect unsaved work.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use serde_json::Value;

use crate::common::*;

fn set(editor: &mut Harness, entity: &str, path: &str, value: f32) {
    editor.act(
        "entity.set",
        json!({ "entity": entity, "component": "Transform", "path": path, "value": value }),
    );
}

/// Has the game spawn a scene, and returns its root.
pub fn spawn_file(editor: &mut Harness, path: &'static str) -> Entity {
    let handle = editor.world().resource::<AssetServer>().load(path);
    let root = editor.world_mut().spawn(SceneFile(handle)).id();
    editor.wait_for(path, |world| world.get::<SceneFileInstance>(root).is_some());
    editor.frames(2);
    root
}

#[test]
fn a_save_holds_the_edit_and_nothing_that_gameplay_did() {
    let mut editor = open_level();
    editor.press(KeyCode::F1);
    editor.press(KeyCode::F1);
    assert!(editor.position("Hero").x > 0.0);
    let hero = editor.entity("Hero");
    editor
        .world_mut()
        .spawn((Name::new("Spark"), ChildOf(hero)));
    editor.click("Hero");
    assert!(editor.shows("In level.scene.ron"));

    editor.fill("Translation Y", "2.5");
    editor.ctrl(KeyCode::KeyS);
    assert_eq!(
        editor.read(LEVEL_FILE),
        LEVEL.replace("(0.0, 1.0, 0.0)", "(0.0, 2.5, 0.0)")
    );
    assert!(!editor.shows("Unsaved"));
    editor.menu("File", "Reset scene");
    assert_eq!(editor.position("Hero"), Vec3::new(0.0, 2.5, 0.0));
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(
        (editor.position("Hero").y, editor.selected()),
        (1.0, vec!["Hero".to_owned()])
    );
}

#[test]
fn a_scene_made_from_nothing_loads_in_a_game_without_the_editor() {
    let mut editor = open(|_| {});
    editor.menu("Create", "Cube");
    editor.fill("Translation X", "3");
    editor.menu("Create", "Point light");
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.shows("Save scene as"));
    editor.type_text("my levels/første");
    editor.press(KeyCode::Enter);
    assert!(editor.shows("Saved my levels/første.scene.ron") && !editor.shows("Unsaved"));

    let mut game = Harness::builder()
        .assets_from(editor.assets())
        .start_without_editor(|app| {
            app.add_plugins(RuntimePlugins);
        });
    spawn_file(&mut game, "my levels/første.scene.ron");
    let world = game.world_mut();
    let (place, mesh, material) = world
        .query::<(&Transform, &Mesh3d, &MeshMaterial3d<StandardMaterial>)>()
        .single(world)
        .unwrap();
    assert_eq!(place, editor.get::<Transform>("Cube"));
    assert!(
        world.resource::<Assets<Mesh>>().contains(mesh)
            && world
                .resource::<Assets<StandardMaterial>>()
                .contains(material)
    );
    assert_eq!(world.query::<&PointLight>().iter(world).count(), 1);
}

#[test]
fn a_scene_that_the_game_spawned_is_the_document_and_respawns_with_unsaved_edits() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    let root = spawn_file(&mut editor, LEVEL_FILE);
    set(&mut editor, "Door", "translation.z", 7.0);
    editor.act("entity.delete", json!({ "entities": ["Lamp"] }));
    editor.world_mut().despawn(root);
    editor.frames(2);
    assert!(editor.try_entity("Door").is_none() && editor.shows("Door") && editor.shows("Unsaved"));

    spawn_file(&mut editor, LEVEL_FILE);
    assert_eq!(
        (editor.position("Door").z, editor.try_entity("Lamp")),
        (7.0, None)
    );
    editor.act("edit.undo", Value::Null);
    editor.act("edit.undo", Value::Null);
    assert_eq!(
        (editor.position("Door").z, editor.children("Hero")),
        (0.0, vec!["Lamp".to_owned()])
    );
    assert_eq!(editor.text(), LEVEL);
    set(&mut editor, "Lamp", "translation.y", 1.0);
    assert_ne!(editor.text(), LEVEL);
}

#[test]
fn a_scene_that_the_editor_opened_gives_way_when_the_game_spawns_it() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    spawn_file(&mut editor, LEVEL_FILE);
    assert_eq!(editor.position("Door").z, 7.0);
    editor.act("edit.undo", Value::Null);
    assert_eq!(editor.position("Door").z, 0.0);
}

#[test]
fn opening_the_open_scene_asks_and_then_leaves_one_copy() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    for (answer, expected) in [("Cancel", 7.0), ("Don't save", 0.0)] {
        editor.ctrl(KeyCode::KeyO);
        editor.type_text("lev");
        editor.press(KeyCode::Enter);
        editor.click(answer);
        assert_eq!(editor.position("Door").z, expected);
    }
    assert_eq!(
        (editor.read(LEVEL_FILE).as_str(), editor.steps()),
        (LEVEL, 0)
    );
}

#[test]
fn new_scene_offers_to_save_first() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    editor.ctrl(KeyCode::KeyN);
    editor.click("Save changes");
    assert!(editor.read(LEVEL_FILE).contains("(4.0, 0.0, 7.0)"));
    assert!(editor.try_entity("Door").is_none() && editor.shows("Untitled"));
}

#[test]
fn save_as_leaves_the_first_file_and_replaces_another_only_on_a_click() {
    let mut editor = open_level();
    editor.write("other.scene.ron", "precious");
    set(&mut editor, "Door", "translation.z", 7.0);
    editor.menu("File", "Save as…");
    editor.fill("File name", "../outside");
    assert!(editor.shows("leads out of the asset folder"));
    editor.fill("File name", "other");
    assert_eq!(editor.read("other.scene.ron"), "precious");
    editor.click("Replace");
    assert_eq!(
        (
            editor.read("other.scene.ron"),
            editor.read(LEVEL_FILE).as_str()
        ),
        (editor.text(), LEVEL)
    );
}

#[test]
fn a_failed_write_leaves_the_old_file_and_the_unsaved_mark() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    let file = editor.assets().join(LEVEL_FILE);
    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&file, permissions).unwrap();
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.shows("cannot save `level.scene.ron`") && editor.shows("Unsaved"));

    // This one fails at the last moment, when the whole new text has been written beside it.
    std::fs::create_dir(editor.assets().join("folder.scene.ron")).unwrap();
    assert!(
        editor
            .world_mut()
            .run_action("scene.save", json!({ "path": "folder.scene.ron" }))
            .is_err()
    );
    editor.frames(1);
    assert!(editor.shows("Unsaved"));
    assert_eq!(
        (
            editor.read(LEVEL_FILE).as_str(),
            editor.assets().read_dir().unwrap().count()
        ),
        (LEVEL, 2)
    );
}

#[test]
fn a_file_changed_elsewhere_is_not_saved_over_unasked() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    let theirs = LEVEL.replace("80.0", "99.0");
    editor.write(LEVEL_FILE, &theirs);
    assert!(
        editor
            .world_mut()
            .run_action("scene.save", Value::Null)
            .is_err()
    );
    editor.ctrl(KeyCode::KeyS);
    assert_eq!(editor.read(LEVEL_FILE), theirs);
    editor.click("Overwrite");
    assert_eq!(editor.read(LEVEL_FILE), editor.text());
}

#[test]
fn closing_the_window_asks_first_even_with_the_editor_closed() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    editor.press(KeyCode::F1);
    editor.request_close();
    editor.frames(3);
    assert!(editor.world().get::<Window>(editor.window()).is_some());
    editor.click("Save changes");
    assert!(editor.read(LEVEL_FILE).contains("(4.0, 0.0, 7.0)"));
    assert!(editor.world().get::<Window>(editor.window()).is_none());
}

#[test]
fn an_edit_that_no_file_holds_is_listed_and_the_mark_stays() {
    let mut editor = open_level();
    set(&mut editor, "Camera", "translation.x", 1.0);
    let saved = editor.act("scene.save", Value::Null);
    assert_eq!(
        saved["unstored"],
        json!(["Camera was spawned by code, so its edits are in no file"])
    );
    assert!(editor.shows("Unsaved") && editor.shows("but not everything"));
    assert_eq!(editor.read(LEVEL_FILE), LEVEL);
}

#[test]
fn a_copy_of_an_entity_spawned_by_code_is_saved_with_its_assets() {
    let mut editor = open(|app| {
        cube(app, "Block", Transform::from_xyz(1.0, 2.0, 3.0));
    });
    editor.act("entity.duplicate", json!({ "entities": ["Block"] }));
    assert_eq!(
        editor.act("scene.save", json!({ "path": LEVEL_FILE }))["unstored"],
        json!([])
    );
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(editor.position("Block 2"), Vec3::new(1.0, 2.0, 3.0));
    let mesh = editor
        .world()
        .resource::<Assets<Mesh>>()
        .get(editor.get::<Mesh3d>("Block 2"));
    assert_eq!(mesh.unwrap().count_vertices(), 24);
}

#[test]
fn an_untitled_scene_that_the_game_despawned_can_still_be_saved() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    let root = spawn_file(&mut editor, LEVEL_FILE);
    editor.ctrl(KeyCode::KeyN);
    editor.menu("Create", "Cube");
    editor.world_mut().despawn(root);
    spawn_file(&mut editor, LEVEL_FILE);
    editor.click(LEVEL_FILE);
    set(&mut editor, "Door", "translation.z", 7.0);

    editor.ctrl(KeyCode::KeyS);
    editor.type_text("new");
    editor.press(KeyCode::Enter);
    assert!(
        editor.read("new.scene.ron").contains("Cube") && editor.read(LEVEL_FILE).contains("7.0")
    );
    assert!(!editor.shows("Unsaved"));
}

#[test]
fn quitting_names_the_edits_that_no_file_holds_even_after_a_new_scene() {
    let mut editor = open_level();
    set(&mut editor, "Camera", "translation.x", 1.0);
    editor.ctrl(KeyCode::KeyN);
    editor.request_close();
    assert!(editor.shows("Camera was spawned by code"));
    editor.click("Quit anyway");
    assert!(editor.world().get::<Window>(editor.window()).is_none());
}

#[test]
fn replacing_one_file_does_not_overwrite_changes_to_another() {
    let mut editor = open_level();
    set(&mut editor, "Door", "translation.z", 7.0);
    let theirs = LEVEL.replace("80.0", "99.0");
    editor.write(LEVEL_FILE, &theirs);
    editor.write("other.scene.ron", "(version: 1, entities: [])");
    spawn_file(&mut editor, "other.scene.ron");
    editor.click("other.scene.ron");
    editor.act(
        "scene.save",
        json!({ "path": "third.scene.ron", "overwrite": true }),
    );
    assert_eq!(editor.read(LEVEL_FILE), theirs);
}

#[test]
fn redo_still_has_its_embedded_assets_after_the_game_respawned_the_scene() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    let root = spawn_file(&mut editor, LEVEL_FILE);
    editor.act("create.cube", Value::Null);
    let with_cube = editor.text();
    editor.act("edit.undo", Value::Null);
    editor.world_mut().despawn(root);
    spawn_file(&mut editor, LEVEL_FILE);
    editor.act("edit.redo", Value::Null);
    assert_eq!(editor.text(), with_cube);
}

#[test]
fn what_gameplay_moved_reparented_or_switched_does_not_reach_the_file_through_an_edit() {
    let mut editor = open_level();
    let (hero, door) = (editor.entity("Hero"), editor.entity("Door"));
    editor
        .world_mut()
        .entity_mut(door)
        .insert(Transform::from_xyz(4.0, -9.0, 0.0));
    editor.act(
        "entity.reparent",
        json!({ "entity": "Door", "parent": "Hero" }),
    );
    assert_eq!(editor.position("Door").y, -9.0);
    assert!(editor.text().contains("(4.0, -1.0, 0.0)"));
    editor.act("edit.undo", Value::Null);

    editor.world_mut().entity_mut(door).insert(ChildOf(hero));
    editor.act("entity.delete", json!({ "entities": ["Hero"] }));
    assert!(editor.text().contains("Door") && !editor.text().contains("Lamp"));

    editor.act(
        "entity.spawn",
        json!({ "name": "Bar", "components": { "Node": { "width": { "Percent": 50 } } } }),
    );
    let bar = editor.entity("Bar");
    editor.world_mut().get_mut::<Node>(bar).unwrap().width = px(10);
    editor.act(
        "entity.set",
        json!({ "entity": "Bar", "component": "Node", "path": "width.0", "value": 12 }),
    );
    assert!(editor.text().contains("Px(12.0)"));
}

#[test]
fn an_entity_keeps_the_transform_that_came_with_a_removed_component() {
    let mut editor = open_level();
    editor.act(
        "entity.remove_component",
        json!({ "entity": "Lamp", "component": "PointLight" }),
    );
    editor.act("scene.reset", Value::Null);
    assert_eq!(editor.position("Lamp"), Vec3::Y);
}

#[test]
fn a_broken_scene_that_the_game_spawned_is_reported_with_its_line() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, &LEVEL.replace("80.0", "80.0 oops"));
    spawn_file(&mut editor, LEVEL_FILE);
    assert!(editor.shows("level.scene.ron:11:"));
}
