//! Edits to materials, and moves of files, where they meet undo, Stop, reloads and the journal.

use std::fs;

use backstage_assets::Trash;
use backstage_runtime::scene::SharedFiles;
use backstage_testing::Harness;
use backstage_undo::{Documents, History};
use bevy::prelude::*;
use bevy_backstage::json;

use crate::common::*;

const GUARD_FILE: &str = "guard.prefab.ron";
const GUARD: &str = include_str!("version_1/guard.prefab.ron");
const BRASS_FILE: &str = "brass.material.ron";
const BRASS: &str = include_str!("version_1/brass.material.ron");
const HALL: &str = r#"(
    version: 1,
    assets: {
        "oak": (type: "StandardMaterial", value: (metallic: 0.125)),
    },
    entities: [
        (id: "a", name: "A", prefab: "guard.prefab.ron"),
        (id: "table", name: "Table", components: {"Transform": (), "MeshMaterial3d<StandardMaterial>": (Asset("oak"))}),
    ],
)
"#;

fn furnish(mut editor: Harness) -> Harness {
    for (path, text) in [(GUARD_FILE, GUARD), (BRASS_FILE, BRASS), (LEVEL_FILE, HALL)] {
        editor.write(path, text);
    }
    editor.insert_resource(Trash(|it| fs::remove_file(it).map_err(|it| it.to_string())));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

fn hall() -> Harness {
    furnish(open(|_| {}))
}

fn metallic(editor: &Harness, entity: &str) -> f32 {
    let handle = editor.get::<MeshMaterial3d<StandardMaterial>>(entity);
    let materials = editor.world().resource::<Assets<StandardMaterial>>();
    materials.get(handle).unwrap().metallic
}

fn set_metallic(editor: &mut Harness, holder: &str, value: f32) {
    let key = if holder.ends_with(".ron") {
        "asset"
    } else {
        "entity"
    };
    editor.act(
        "asset.set",
        json!({ key: holder, "path": "metallic", "value": value }),
    );
}

#[track_caller]
fn save(editor: &mut Harness) {
    assert_eq!(editor.act("scene.save", json!({}))["unstored"], json!([]));
}

fn rename(editor: &mut Harness, path: &str, to: &str) {
    editor.act("asset.rename", json!({ "path": path, "to": to }));
}

#[test]
fn every_edit_to_the_material_of_a_prefab_reaches_its_file() {
    let mut editor = hall();
    let both = json!({ "metallic": 0.25, "reflectance": 0.75 });
    editor.act("asset.set", json!({ "entity": "A", "value": both }));
    save(&mut editor);
    let guard = |value: &str| {
        GUARD.replace(
            "metallic: 0.5",
            &format!("metallic: {value}, reflectance: 0.75"),
        )
    };
    assert_eq!(editor.read(GUARD_FILE), guard("0.25"));

    for (value, after_stop) in [(1.0, "play.discard_edits"), (0.375, "play.keep_edits")] {
        editor.act("play.step", json!({}));
        set_metallic(&mut editor, "A", value);
        editor.act("play.stop", json!({}));
        editor.frames(2);
        assert_eq!(metallic(&editor, "A"), 0.25);
        editor.act(after_stop, json!({}));
    }
    save(&mut editor);
    assert_eq!(
        (editor.read(GUARD_FILE), metallic(&editor, "A")),
        (guard("0.375"), 0.375)
    );

    rename(&mut editor, GUARD_FILE, "watch.prefab.ron");
    set_metallic(&mut editor, "A", 0.625);
    save(&mut editor);
    assert_eq!(
        (editor.read("watch.prefab.ron"), metallic(&editor, "A")),
        (guard("0.625"), 0.625)
    );
}

#[test]
fn an_embedded_material_follows_undo_after_a_respawn_and_is_saved_in_each_scene_that_has_it() {
    let mut editor = hall();
    for rebuild in ["scene.reset", "scene.revert"] {
        set_metallic(&mut editor, "Table", 1.0);
        editor.act(rebuild, json!({}));
        editor.act("history.jump", json!({ "position": 0 }));
        assert_eq!(
            (editor.text(), metallic(&editor, "Table")),
            (HALL.into(), 0.125),
            "{rebuild}"
        );
    }

    cube(&mut editor, "Block", Transform::IDENTITY);
    editor.act("entity.duplicate", json!({ "entities": ["Block"] }));
    editor.act("edit.undo", json!({}));
    set_metallic(&mut editor, "Block", 0.25);
    assert_eq!(editor.world().resource::<History>().unstored().count(), 1);
    editor.act("edit.undo", json!({}));

    editor.act("entity.duplicate", json!({ "entities": ["Block"] }));
    editor.write("other.scene.ron", "(version: 1, entities: [])");
    editor.act("scene.add", json!({ "path": "other.scene.ron" }));
    editor.act("entity.duplicate", json!({ "entities": ["Block"] }));
    set_metallic(&mut editor, "Block", 0.75);
    save(&mut editor);
    for file in [LEVEL_FILE, "other.scene.ron"] {
        assert!(editor.read(file).contains("metallic: 0.75"), "{file}");
    }
}

#[test]
fn a_material_file_keeps_an_edit_over_a_late_load_and_is_never_written_over_a_mistake_or_a_delete()
{
    let mut editor = hall();
    let server = editor.world().resource::<AssetServer>().clone();
    let brass = server.load::<StandardMaterial>(BRASS_FILE);
    // Without a frame, so that the loader has read the file and its result is yet to arrive.
    while !SharedFiles::paths(editor.world()).contains(&BRASS_FILE.into()) {
        assert!(!server.load_state(&brass).is_failed());
        std::thread::yield_now();
    }
    set_metallic(&mut editor, BRASS_FILE, 0.25);
    editor.wait_for("the load", |_| server.is_loaded(&brass));
    editor.frames(1);
    let materials = editor.world().resource::<Assets<StandardMaterial>>();
    assert_eq!(materials.get(&brass).unwrap().metallic, 0.25);
    save(&mut editor);

    cube(&mut editor, "Bell", Transform::IDENTITY);
    let bell = editor.entity("Bell");
    editor
        .world_mut()
        .entity_mut(bell)
        .insert(MeshMaterial3d(brass));
    let mistyped = BRASS.replace("metallic: 1", "metallic: high, reflectance: 0.75");
    editor.write(BRASS_FILE, &mistyped);
    editor.act("scene.revert", json!({ "path": BRASS_FILE }));
    let edit = json!({ "entity": "Bell", "path": "unlit", "value": true });
    let message = refusal(&mut editor, "asset.set", edit);
    assert!(message.contains("brass.material.ron:8:19"), "{message}");
    save(&mut editor);
    assert_eq!(editor.read(BRASS_FILE), mistyped);

    editor.act("asset.delete", json!({ "paths": [BRASS_FILE] }));
    editor.frames(70);
    save(&mut editor);
    assert!(!editor.assets().join(BRASS_FILE).exists());
    editor.act(
        "asset.create",
        json!({ "kind": "Standard material", "path": "brass" }),
    );
}

#[test]
fn undo_stops_at_a_move_that_cannot_be_taken_back_but_not_at_one_of_a_deleted_file() {
    let mut editor = hall();
    set_field(&mut editor, "A", "Name", json!("B"));
    rename(&mut editor, GUARD_FILE, "watch.prefab.ron");
    rename(&mut editor, BRASS_FILE, "tin.material.ron");
    editor.act("asset.delete", json!({ "paths": ["tin.material.ron"] }));
    editor.write(GUARD_FILE, "another");
    let message = refusal(&mut editor, "history.jump", json!({ "position": 0 }));
    assert!(message.contains("that name is taken"), "{message}");
    assert!(editor.steps() == 2 && editor.text().contains("watch.prefab.ron"));

    fs::remove_file(editor.assets().join(GUARD_FILE)).unwrap();
    editor.act("history.jump", json!({ "position": 0 }));
    assert_eq!(
        [
            editor.text(),
            editor.read(LEVEL_FILE),
            editor.read(GUARD_FILE)
        ],
        [HALL, HALL, GUARD]
    );
    assert!(!Documents::has_unsaved_edits(editor.world()));
}

#[test]
fn a_move_is_followed_by_tweaks_by_play_edits_and_by_the_journal() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let mut editor = Harness::builder().in_folder(folder.path()).start(game);
        editor.press(KeyCode::F1);
        editor
    };
    let tweaks = r#"(version: 1, entities: [(id: "t", target: "Bell", components: {"MeshMaterial3d<StandardMaterial>": ("brass.material.ron")})])"#;
    fs::create_dir(folder.path().join("assets")).unwrap();
    fs::write(folder.path().join("assets/game.tweaks.ron"), tweaks).unwrap();
    let mut editor = furnish(start());

    editor.act("play.step", json!({}));
    set_field(&mut editor, "Table", "Transform.translation.y", json!(7.0));
    editor.act("play.stop", json!({}));
    rename(&mut editor, LEVEL_FILE, "hall.scene.ron");
    editor.act("scene.save_as", json!({ "path": "room.scene.ron" }));
    editor.act("play.keep_edits", json!({}));
    assert!(editor.text().contains("7.0"));

    // Only the unsaved text names the material, so the scene's file stays as it is.
    cube(&mut editor, "Block", Transform::IDENTITY);
    editor.act("entity.duplicate", json!({ "entities": ["Block"] }));
    editor.act("material.assign", json!({ "path": BRASS_FILE }));
    rename(&mut editor, BRASS_FILE, "tin.material.ron");
    let bell = editor.world_mut().spawn(Name::new("Bell")).id();
    editor.frames(1);
    let material = editor.world().get::<MeshMaterial3d<StandardMaterial>>(bell);
    assert_eq!(
        material.unwrap().0.path().unwrap().to_string(),
        "tin.material.ron"
    );

    let unsaved = editor.text();
    assert!(unsaved.contains("tin.material.ron"));
    drop(editor);
    let mut editor = start();
    editor.act("recovery.recover", json!({}));
    assert_eq!(editor.text(), unsaved);
}

const WALL: &str = r#"(version: 1, assets: {"paint": (type: "StandardMaterial", value: ())}, entities: [
    (id: "w", name: "Wall", components: {"MeshMaterial3d<StandardMaterial>": (Asset("paint"))}),
    (id: "d", name: "Door", components: {"MeshMaterial3d<StandardMaterial>": ("a.material.ron")})])"#;

/// A game that has spawned [`WALL`], in a Play.
fn playing_wall() -> (Harness, Entity) {
    let mut editor = open(|_| {});
    editor.write(
        "a.material.ron",
        r#"(version: 1, type: "StandardMaterial", value: ())"#,
    );
    editor.write(LEVEL_FILE, WALL);
    let root = crate::files::spawn_file(&mut editor, LEVEL_FILE);
    let file = editor.get::<MeshMaterial3d<StandardMaterial>>("Door").id();
    editor.wait_for("the material", |world| {
        world.resource::<Assets<StandardMaterial>>().contains(file)
    });
    editor.act("play.start", json!({}));
    (editor, root)
}

fn make_metallic(editor: &mut Harness, entities: &[&str]) {
    let edit = |entity: &&str| backstage_undo::Edit::SetAsset {
        asset: editor
            .get::<MeshMaterial3d<StandardMaterial>>(entity)
            .0
            .clone()
            .untyped(),
        path: "metallic".to_owned(),
        value: std::sync::Arc::new(1.0_f32),
    };
    let transaction = backstage_undo::Transaction::new("Shine", entities.iter().map(edit));
    backstage_undo::commit(editor.world_mut(), transaction).unwrap();
}

#[test]
fn an_edit_to_an_embedded_material_is_kept_though_the_game_had_restarted_the_level() {
    let (mut editor, root) = playing_wall();
    editor.world_mut().despawn(root);
    crate::files::spawn_file(&mut editor, LEVEL_FILE);
    make_metallic(&mut editor, &["Wall"]);
    editor.act("play.stop", json!({}));
    assert_eq!(editor.text(), WALL);
    editor.act("play.keep_edits", json!({}));
    assert!(editor.text().contains("metallic: 1.0"), "{}", editor.text());
}

#[test]
fn a_texture_that_was_chosen_in_a_play_is_kept_under_the_name_that_it_has_by_then() {
    let (mut editor, _) = playing_wall();
    crate::assets::put(&editor, "wood.png", crate::assets::picture());
    let edit = backstage_undo::Edit::SetAsset {
        asset: editor
            .get::<MeshMaterial3d<StandardMaterial>>("Wall")
            .0
            .clone()
            .untyped(),
        path: "base_color_texture".to_owned(),
        value: std::sync::Arc::new(Some(editor.world().load_asset::<Image>("wood.png"))),
    };
    backstage_undo::commit(
        editor.world_mut(),
        backstage_undo::Transaction::new("Paint", [edit]),
    )
    .unwrap();
    editor.act("play.stop", json!({}));
    editor.act(
        "asset.rename",
        json!({ "path": "wood.png", "to": "oak.png" }),
    );
    editor.act("play.keep_edits", json!({}));
    assert!(editor.text().contains("oak.png"), "{}", editor.text());
}

#[test]
fn of_one_edit_in_a_play_the_part_in_a_material_file_can_still_be_undone_after_stop() {
    let (mut editor, _) = playing_wall();
    make_metallic(&mut editor, &["Wall", "Door"]);
    editor.act("play.stop", json!({}));
    editor.act("play.discard_edits", json!({}));
    assert_eq!((editor.text(), editor.steps()), (WALL.to_owned(), 1));
    editor.act("edit.undo", json!({}));
    assert!(!backstage_undo::Documents::has_unsaved_edits(
        editor.world()
    ));
}
