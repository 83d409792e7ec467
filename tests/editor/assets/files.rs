//! Making, moving and deleting files.

use std::{collections::BTreeMap, path::Path};

use super::*;

const ROOM: &str = r#"// The hall.
(
    version: 1,
    assets: {
        "wall": (type: "StandardMaterial", value: (base_color_texture: Some("art/wood.png"))),
    },
    entities: [
        (id: "sign", name: "art/wood.png", components: {"Sprite": (image: "art\wood.png")}),
        (id: "wall", name: "Wall", components: {"MeshMaterial3d<StandardMaterial>": (Asset("wall"))}),
        (id: "box", name: "Box", prefab: "art/box.prefab.ron"),
        (id: "ship", name: "Ship", components: {"SceneRoot": ("./ship.gltf#Scene0"), "Unknown": ["art/wood.png"]}),
    ],
)
"#;
const BOX: &str = r#"(version: 1, entities: [(id: "r", components: {"MeshMaterial3d<StandardMaterial>": ("wood.material.ron")})])"#;
const WOOD: &str = "\u{feff}(version: 1, type: \"StandardMaterial\",\r\n value: (base_color_texture: \"art/wood.png\"))\r\n";
const SHIP: &str = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": []}], "images": [{"uri" : "art/wood.png"}]}"#;

fn project() -> Harness {
    let mut editor = Harness::new(game);
    put(&editor, "art/wood.png", picture());
    for (path, text) in [
        (LEVEL_FILE, ROOM),
        ("art/box.prefab.ron", BOX),
        ("wood.material.ron", WOOD),
        ("ship.gltf", SHIP),
        ("spare.txt", ""),
        ("spare.txt.meta", "()"),
    ] {
        put(&editor, path, text);
    }
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.press(KeyCode::F1);
    see(&mut editor, "art");
    editor
}

fn on_disk(folder: &Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let items = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    items
        .flat_map(|it| {
            if it.is_dir() {
                on_disk(&it)
            } else {
                [(it.clone(), fs::read(it).unwrap())].into()
            }
        })
        .collect()
}

#[test]
fn a_renamed_folder_is_followed_by_every_file_unsaved_edits_and_the_world_and_undoes() {
    let mut editor = project();
    set_field(&mut editor, "Box", "Name", json!("Crate"));
    editor.click("art");
    editor.press(KeyCode::F2);
    editor.type_text("new art");
    editor.press(KeyCode::Enter);

    let moved = ROOM
        .replace(r"art\wood", "art/wood")
        .replace("\"art/", "\"new art/")
        .replace("name: \"new art", "name: \"art");
    assert_eq!(editor.read(LEVEL_FILE), moved);
    assert_eq!(editor.text(), moved.replace("\"Box\"", "\"Crate\""));
    assert_eq!(
        editor.read("wood.material.ron"),
        WOOD.replace("art/", "new art/")
    );
    assert_eq!(editor.read("ship.gltf"), SHIP.replace("art/", "new%20art/"));
    let image = |editor: &mut Harness| {
        editor
            .world_mut()
            .query::<&Sprite>()
            .single(editor.world())
            .unwrap()
            .image
            .path()
            .unwrap()
            .to_string()
    };
    assert_eq!(image(&mut editor), "new art/wood.png");
    assert_eq!(selected_assets(&editor), ["new art"]);
    editor.frames(70);
    assert!(
        !editor.shows("changed on disk")
            && !editor.shows("deleted or moved")
            && editor.steps() == 2
    );
    assert!(
        editor
            .world()
            .get::<MeshMaterial3d<StandardMaterial>>(editor.entity("Crate"))
            .is_some()
    );

    editor.act("edit.undo", json!({}));
    assert_eq!(
        (editor.read("art/box.prefab.ron"), image(&mut editor)),
        (BOX.into(), "art/wood.png".into())
    );
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.text(), ROOM.replace(r"art\wood", "art/wood"));
    assert_eq!(editor.act("asset.missing", json!({})), json!({}));
}

#[test]
fn files_dragged_into_a_folder_take_their_meta_and_an_open_scene_stays_open() {
    let mut editor = project();
    editor.click("ship.gltf");
    editor.holding(KeyCode::ControlLeft, |editor| {
        ["spare.txt", LEVEL_FILE].into_iter().for_each(|it| {
            let tile = editor
                .find_all(it)
                .into_iter()
                .max_by_key(|it| it.rect.height() as u32)
                .unwrap();
            editor.click_at(tile.rect.center());
        })
    });
    editor.drag(
        editor.find("ship.gltf").rect.center(),
        editor.find("Folder /art").rect.center(),
    );
    assert_eq!(editor.read("art/ship.gltf"), SHIP.replace("art/", ""));
    assert_eq!(editor.read("art/spare.txt.meta"), "()");
    set_field(&mut editor, "Box", "Name", json!("Crate"));
    assert_eq!(
        editor.act("scene.save", json!({}))["paths"],
        json!(["art/level.scene.ron"])
    );
    assert!(
        editor
            .read("art/level.scene.ron")
            .contains(r#"("art/ship.gltf#Scene0")"#)
    );
    assert!(!editor.assets().join(LEVEL_FILE).exists());
}

#[test]
fn a_move_that_cannot_be_whole_changes_nothing() {
    let mut editor = project();
    put(&editor, "other/wood.png", "mine");
    let refused = |editor: &mut Harness, path: &str, to: &str, why: &str| {
        let before = on_disk(editor.assets());
        let message = refusal(editor, "asset.rename", json!({ "path": path, "to": to }));
        assert!(message.contains(why), "{message}");
        assert!(
            on_disk(editor.assets()) == before && editor.steps() == 0,
            "{message}"
        );
    };
    for (path, to, why) in [
        ("art/wood.png", "other/wood.png", "taken"),
        ("art", "art/inner", "into itself"),
        ("art", "../art", "leads out"),
        ("art", ".art", "hidden"),
        ("gone.png", "back.png", "there is no"),
        (LEVEL_FILE, "level.txt", "has to stay"),
        // The references are written by then, and have to be put back.
        ("art/wood.png", "spare.txt/wood.png", "nothing was moved"),
    ] {
        refused(&mut editor, path, to, why);
    }
    put(&editor, "zz.scene.ron", "<<<<<<< HEAD\n\"art/wood.png\"");
    refused(
        &mut editor,
        "art/wood.png",
        "wood.png",
        "`zz.scene.ron` could not follow",
    );
}

#[test]
fn undoing_a_move_leaves_alone_what_had_named_the_new_path_all_along() {
    let mut editor = project();
    put(&editor, "oak.png", picture());
    fs::remove_file(editor.assets().join("art/wood.png")).unwrap();
    let (before, text) = (on_disk(editor.assets()), editor.text());
    editor.act(
        "asset.rename",
        json!({ "path": "oak.png", "to": "art/wood.png" }),
    );
    for action in ["edit.undo", "edit.redo", "edit.undo"] {
        editor.act(action, json!({}));
    }
    assert!(on_disk(editor.assets()) == before);
    assert_eq!(editor.text(), text);
}

#[test]
fn a_file_that_moves_back_replaces_what_the_game_still_holds_of_it() {
    use backstage_runtime::prelude::SceneDocument;

    let mut editor = project();
    let scene = |name: &str| format!(r#"(version: 1, entities: [(id: "{name}")])"#);
    put(&editor, "menu.scene.ron", scene("old"));
    let held: Handle<SceneDocument> = editor.world().load_asset("menu.scene.ron");
    let has = |world: &World, id| {
        let asset = world.resource::<Assets<SceneDocument>>().get(&held);
        asset.is_some_and(|it| it.text().contains(id))
    };
    editor.wait_for("the first text", |world| has(world, "old"));
    editor.act(
        "asset.move",
        json!({ "paths": ["menu.scene.ron"], "folder": "art" }),
    );
    put(&editor, "art/menu.scene.ron", scene("new"));
    editor.act("edit.undo", json!({}));
    editor.wait_for("the text that is on disk", |world| has(world, "new"));
}

#[test]
fn a_move_names_the_files_in_the_games_own_formats_that_keep_the_old_path() {
    let mut editor = project();
    put(
        &editor,
        "data/items.ron",
        r#"[Plank(icon: "art/wood.png")]"#,
    );
    editor.act(
        "asset.rename",
        json!({ "path": "art/wood.png", "to": "oak.png" }),
    );
    editor.frames(2);
    assert!(editor.shows("still have the old path") && editor.shows("data/items.ron"));
}

#[test]
fn what_waits_to_be_kept_of_a_play_follows_a_move() {
    let mut editor = project();
    editor.act("play.start", json!({}));
    editor.act("prefab.place", json!({ "path": "art/box.prefab.ron" }));
    let image = editor.world_mut().load_asset("art/wood.png");
    editor
        .world_mut()
        .spawn((Name::new("Chip"), Sprite::from_image(image)));
    editor.act("play.stop", json!({}));
    editor.act("asset.rename", json!({ "path": "art", "to": "craft" }));
    editor.act("asset.rename", json!({ "path": "craft", "to": "work" }));
    editor.act("play.keep_edits", json!({}));
    let list = editor.act("play.changes", json!({}));
    let chip = list["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["label"] == "Chip");
    editor.act(
        "play.keep_changes",
        json!({ "changes": [chip.unwrap()["id"]] }),
    );
    let text = editor.text();
    assert_eq!(text.matches("work/box.prefab.ron").count(), 2, "{text}");
    assert_eq!(
        text.matches(r#"image: "work/wood.png""#).count(),
        2,
        "{text}"
    );
}

#[test]
fn references_missing_and_unused_files_are_listed_and_a_delete_asks_with_them() {
    let mut editor = project();
    own_trash(&mut editor);
    put(
        &editor,
        "../src/main.rs",
        "server.load(\"level.scene.ron\"); server.load(\"art/wood.png\");",
    );
    let users = json!([
        "level.scene.ron",
        "ship.gltf",
        "src/main.rs",
        "wood.material.ron"
    ]);
    assert_eq!(editor.act("asset.unused", json!({})), json!(["spare.txt"]));
    assert_eq!(
        editor.act("asset.references", json!({ "paths": ["art/wood.png"] }))["art/wood.png"],
        users
    );
    editor.frames(3);
    assert!(editor.shows("4 uses"));

    editor.double_click("wood.material.ron");
    assert_eq!(selected_assets(&editor), ["wood.material.ron"]);
    editor.press(KeyCode::Delete);
    assert!(editor.shows("1 file uses it") && editor.shows("art/box.prefab.ron"));
    editor.click("Cancel");
    assert!(editor.assets().join("wood.material.ron").exists());
    editor.press(KeyCode::Delete);
    editor.click("Move to trash");
    assert_eq!(editor.read(".trashed"), WOOD);
    assert_eq!(
        editor.act("asset.missing", json!({})),
        json!({ "wood.material.ron": ["art/box.prefab.ron"] })
    );
}

#[test]
fn files_are_created_duplicated_and_dropped_from_the_desktop_and_replace_none() {
    let mut editor = project();
    editor.double_click("art");
    editor.click("Create asset");
    editor.click("New prefab");
    see(&mut editor, "Asset name");
    editor.type_text("door");
    editor.press(KeyCode::Enter);
    editor.ctrl(KeyCode::KeyD);
    assert_eq!(
        editor.read("art/door.prefab.ron"),
        editor.read("art/door 2.prefab.ron")
    );
    editor.act("asset.place", json!({ "path": "art/door 2.prefab.ron" }));
    assert!(
        refusal(
            &mut editor,
            "asset.create",
            json!({ "kind": "Prefab", "path": "art/door" })
        )
        .contains("exists already")
    );
    assert!(
        refusal(
            &mut editor,
            "asset.create",
            json!({ "kind": "Spell", "path": "x" })
        )
        .contains("Standard material")
    );

    let desktop = tempfile::tempdir().unwrap();
    fs::create_dir(desktop.path().join("art")).unwrap();
    for (name, contents) in [
        ("wood.png", "new"),
        ("ship.gltf", SHIP),
        ("art/wood.png", "hull"),
    ] {
        fs::write(desktop.path().join(name), contents).unwrap();
    }
    for name in ["wood.png", "ship.gltf"] {
        let (window, path_buf) = (editor.window(), desktop.path().join(name));
        editor
            .world_mut()
            .write_message(FileDragAndDrop::DroppedFile { window, path_buf });
    }
    editor.frames(3);
    assert_eq!(
        fs::read(editor.assets().join("art/wood.png")).unwrap(),
        picture()
    );
    assert_eq!(
        [
            editor.read("art/wood 2.png"),
            editor.read("art/ship/art/wood.png")
        ],
        ["new", "hull"]
    );
    assert_eq!(selected_assets(&editor), ["art/ship/ship.gltf"]);
}

#[test]
fn shaders_the_start_scene_and_a_games_own_kinds_count_as_users_and_hold_up_no_move() {
    let mut editor = project();
    let kind = backstage_ui::AssetKind::new("Level", ["level.ron"]);
    editor
        .world_mut()
        .resource_mut::<backstage_ui::AssetKinds>()
        .add(kind);
    editor
        .world_mut()
        .resource_mut::<backstage_core::project::GameSettings>()
        .start_scene = LEVEL_FILE.into();
    put(&editor, "art/common.wgsl", "");
    put(&editor, "water.wgsl", r#"#import "art/common.wgsl"::wave"#);
    for path in ["a.level.ron", "fire.particle.ron"] {
        put(&editor, path, r#"(tiles: "art/wood.png")"#);
    }
    assert_eq!(
        editor.act("asset.references", json!({ "paths": [LEVEL_FILE] }))[LEVEL_FILE],
        json!(["backstage.project.ron"])
    );
    editor.act("asset.rename", json!({ "path": "art", "to": "craft" }));
    editor.frames(2);
    let mut notices = editor
        .world()
        .resource::<backstage_core::notices::Notices>()
        .past();
    let told = &notices.next_back().unwrap().notice.text;
    assert!(
        told.ends_with("rewrite them.\na.level.ron\nfire.particle.ron\nwater.wgsl"),
        "{told}"
    );
}

#[test]
fn importing_a_model_names_the_files_that_do_not_come_with_it() {
    let (mut editor, desktop) = (project(), tempfile::tempdir().unwrap());
    let model = desktop.path().join("boat.gltf");
    fs::write(&model, SHIP.replace("art/", "../paint/")).unwrap();
    editor.act("asset.import", json!({ "files": [model], "folder": "" }));
    editor.frames(2);
    assert!(editor.shows("do not come with it") && editor.shows("../paint/wood.png"));
}
