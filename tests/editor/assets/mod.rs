//! The asset browser.

mod browsing;
mod files;
mod importing;
mod materials;
mod previews;
mod rendered;
mod sprites;

use std::fs;

use backstage_core::guest::EditorOnly;
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::{common::*, playground::ASSETS};

fn with_assets(game: fn(&mut App)) -> Harness {
    let mut editor = Harness::builder().assets_from(ASSETS).start(game);
    // With more, what a test adds would be on a row that is out of sight.
    for entry in std::fs::read_dir(editor.assets()).unwrap().flatten() {
        let is_used = ["levels", "models", "platformer", "textures"]
            .iter()
            .any(|it| entry.file_name() == *it);
        if entry.path().is_dir() && !is_used {
            std::fs::remove_dir_all(entry.path()).unwrap();
        }
    }
    editor.press(KeyCode::F1);
    see(&mut editor, "models");
    editor
}

/// Waits for a widget, which another thread may have to bring first.
#[track_caller]
pub fn see(editor: &mut Harness, label: &str) {
    editor.wait_for(label, |world| {
        backstage_testing::widgets(world)
            .iter()
            .any(|it| it.label == label)
    });
}

#[track_caller]
fn lose(editor: &mut Harness, label: &str) {
    editor.wait_for(label, |world| {
        backstage_testing::widgets(world)
            .iter()
            .all(|it| it.label != label)
    });
}

/// Writes a file, and the folders that lead to it.
pub fn put(editor: &Harness, path: &str, contents: impl AsRef<[u8]>) {
    let file = editor.assets().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, contents).unwrap();
}

/// Keeps deleted files out of the system's trash.
fn own_trash(editor: &mut Harness) {
    editor.insert_resource(backstage_assets::Trash(|file| {
        fs::rename(file, file.with_file_name(".trashed")).map_err(|it| it.to_string())
    }));
}

/// A real image.
pub fn picture() -> Vec<u8> {
    fs::read(format!("{ASSETS}/textures/crate.png")).unwrap()
}

fn selected_assets(editor: &Harness) -> Vec<String> {
    editor
        .world()
        .resource::<backstage_ui::AssetSelection>()
        .to_vec()
}

#[track_caller]
fn wait_for_meshes(editor: &mut Harness, count: usize) {
    let of_game = |world: &mut World| {
        let mut meshes = world.query_filtered::<&Mesh3d, Without<EditorOnly>>();
        meshes.iter(world).count()
    };
    editor.wait_for("the models", |world| of_game(world) >= count);
    editor.frames(5);
    assert_eq!(of_game(editor.world_mut()), count);
}

#[test]
fn a_dropped_model_is_turned_duplicated_undone_redone_saved_and_reopened() {
    let mut editor = with_assets(game);
    editor.double_click("models");
    let spot = Vec3::new(-3.0, 0.0, 2.0);
    editor.drag(
        editor.find("pine.glb").rect.center(),
        editor.on_screen(spot),
    );
    assert_near(editor.position("/pine"), spot, 0.02);
    editor.wait_for("the model", |world| {
        world.query::<&Mesh3d>().iter(world).count() > 0
    });
    let parts = editor
        .world_mut()
        .query::<&Mesh3d>()
        .iter(editor.world())
        .count();
    editor.frames(2);

    editor.press(KeyCode::Escape);
    editor.click_at(editor.on_screen(spot + Vec3::Y * 1.5));
    assert_eq!(editor.selected(), ["pine"]);
    // Deselecting and selecting were a step each.
    editor.ctrl(KeyCode::KeyZ);
    editor.ctrl(KeyCode::KeyZ);
    editor.fill("Rotation Y", "90");
    editor.ctrl(KeyCode::KeyD);
    wait_for_meshes(&mut editor, 2 * parts);
    for (key, models) in [(KeyCode::KeyZ, [1, 1, 0]), (KeyCode::KeyY, [1, 1, 2])] {
        for models in models {
            editor.ctrl(key);
            wait_for_meshes(&mut editor, models * parts);
        }
    }
    editor.act("scene.save", json!({ "path": LEVEL_FILE }));
    assert_eq!(
        editor
            .read(LEVEL_FILE)
            .matches("models/pine.glb#Scene0")
            .count(),
        2
    );
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    wait_for_meshes(&mut editor, 2 * parts);
    assert!(
        editor
            .get::<Transform>("pine 2")
            .rotation
            .abs_diff_eq(Quat::from_rotation_y(90_f32.to_radians()), 1e-6)
    );
}

#[test]
fn an_image_becomes_a_sprite_in_2d_and_a_quad_in_3d() {
    let flat: fn(&mut App) = |app| {
        app.world_mut().spawn(Camera2d);
    };
    for (game, component) in [(flat, "Sprite"), (game, "MeshMaterial3d")] {
        let mut editor = with_assets(game);
        editor.double_click("textures");
        editor.drag(
            editor.find("crate.png").rect.center(),
            editor.find("Scene view").rect.center(),
        );
        assert_eq!(
            editor.act("scene.save", json!({ "path": LEVEL_FILE }))["unstored"],
            json!([])
        );
        let text = editor.read(LEVEL_FILE);
        assert!(
            text.contains(component) && text.contains("textures/crate.png"),
            "{text}"
        );
    }
}

#[test]
fn folders_open_a_new_file_shows_up_and_a_broken_one_is_refused() {
    let mut editor = with_assets(game);
    editor.double_click("textures");
    editor.click("Parent folder");
    editor.write("Broken ÿ.PNG", "not an image");
    see(&mut editor, "Broken ÿ.PNG");
    editor.double_click("Broken ÿ.PNG");
    assert!(editor.shows("cannot place `Broken ÿ.PNG`") && editor.steps() == 0);

    editor.write(LEVEL_FILE, LEVEL);
    see(&mut editor, LEVEL_FILE);
    editor.double_click(LEVEL_FILE);
    assert!(editor.try_entity("Hero").is_some());
}

#[test]
fn a_copy_of_a_model_spawned_by_code_is_saved_as_one_record() {
    let mut editor = with_assets(game);
    let scene = editor
        .world()
        .resource::<AssetServer>()
        .load("models/pine.glb#Scene0");
    editor
        .world_mut()
        .spawn((Name::new("Tree"), SceneRoot(scene)));
    editor.wait_for("the model", |world| {
        world.query::<&Mesh3d>().iter(world).count() > 0
    });
    editor.act("entity.duplicate", json!({ "entities": ["/Tree"] }));
    assert_eq!(editor.text().matches("id: ").count(), 1);
}

#[test]
fn names_in_capitals_open_and_one_that_bevy_cannot_load_is_skipped() {
    let mut editor = with_assets(game);
    put(&editor, "#notes.txt#", "");
    put(&editor, "HALL.SCENE.RON", LEVEL);
    put(
        &editor,
        "Post.Prefab.ron",
        r#"(version: 1, entities: [(id: "a", name: "Post")])"#,
    );
    see(&mut editor, "HALL.SCENE.RON");
    editor.double_click("HALL.SCENE.RON");
    editor.act("asset.place", json!({ "path": "Post.Prefab.ron" }));
    editor.act("scene.save", json!({}));
    assert!(editor.read("HALL.SCENE.RON").contains("Post.Prefab.ron"));
    assert!(editor.shows("has a `#` in its name"));
    editor.menu("Assets", "List unused assets");
}

#[test]
fn a_model_is_placed_with_the_scene_that_its_file_prefers() {
    let mut editor = open(|_| {});
    let mut model: serde_json::Value = statue(&["Head"]).parse().unwrap();
    (model["scenes"], model["scene"]) = (json!([{ "nodes": [] }, { "nodes": [0] }]), json!(1));
    put(&editor, "bust.gltf", model.to_string());
    editor.act("asset.place", json!({ "path": "bust.gltf" }));
    assert!(editor.text().contains("bust.gltf#Scene1"));
}
