//! Materials in files of their own, and in scenes.

use backstage_runtime::prelude::*;
use backstage_undo::Documents;

use super::*;

const BRASS: &str = "brass.material.ron";
const LAMPS: &str = r#"(
    version: 1,
    assets: {
        "cube": (type: "Mesh", value: Cuboid(size: (1.0, 1.0, 1.0))),
        // For the table.
        "oak": (type: "StandardMaterial", value: (perceptual_roughness: 1)),
    },
    entities: [
        (id: "a", name: "Left", components: {"Transform": (translation: (-3, 0, 0)), "Mesh3d": (Asset("cube")), "MeshMaterial3d<StandardMaterial>": ("brass.material.ron")}),
        (id: "b", name: "Right", components: {"Transform": (translation: (3, 0, 0)), "Mesh3d": (Asset("cube")), "MeshMaterial3d<StandardMaterial>": ("brass.material.ron")}),
        (id: "c", name: "Table", components: {"Mesh3d": (Asset("cube")), "MeshMaterial3d<StandardMaterial>": (Asset("oak"))}),
    ],
)
"#;

fn lamps() -> Harness {
    let mut editor = Harness::new(game);
    fs::copy(format!("{VERSION_1}/{BRASS}"), editor.assets().join(BRASS)).unwrap();
    editor.write(LEVEL_FILE, LAMPS);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.press(KeyCode::F1);
    wait_for_material(&mut editor, "Left");
    editor
}

fn wait_for_material(editor: &mut Harness, entity: &str) {
    let id = editor.get::<MeshMaterial3d<StandardMaterial>>(entity).id();
    editor.wait_for("the material", |world| {
        world.resource::<Assets<StandardMaterial>>().contains(id)
    });
    editor.frames(2);
}

fn material<'a>(editor: &'a Harness, entity: &str) -> &'a StandardMaterial {
    let handle = editor.get::<MeshMaterial3d<StandardMaterial>>(entity);
    editor
        .world()
        .resource::<Assets<StandardMaterial>>()
        .get(handle)
        .unwrap()
}

#[test]
fn an_edit_to_a_file_shows_on_all_its_meshes_undoes_saves_one_line_and_ships() {
    let mut editor = lamps();
    let before = editor.read(BRASS);
    editor.click("Left");
    editor.click("Find a property");
    editor.fill("Search properties", "metallic");
    editor.fill("Metallic", "0.25");
    assert_eq!(material(&editor, "Right").metallic, 0.25);
    editor.ctrl(KeyCode::KeyZ);
    assert!(
        material(&editor, "Right").metallic == 1.0 && !Documents::has_unsaved_edits(editor.world())
    );
    editor.ctrl(KeyCode::KeyY);
    assert_eq!(editor.act("scene.save", json!({}))["unstored"], json!([]));
    assert_eq!(
        editor.read(BRASS),
        before.replace("metallic: 1", "metallic: 0.25")
    );
    assert_eq!(editor.read(LEVEL_FILE), LAMPS);

    let mut game = shipped(editor.assets(), |_| {});
    let scene = game.world().resource::<AssetServer>().load(LEVEL_FILE);
    game.world_mut().spawn(SceneFile(scene.clone()));
    game.wait_for("the level", |world| {
        world
            .resource::<AssetServer>()
            .is_loaded_with_dependencies(&scene)
    });
    game.frames(2);
    assert_eq!(material(&game, "Left").metallic, 0.25);
}

#[test]
fn an_embedded_material_is_rewritten_in_its_scene_and_one_of_the_code_is_listed() {
    let mut editor = lamps();
    editor.act(
        "asset.set",
        json!({ "entity": "Table", "path": "reflectance", "value": 0.125 }),
    );
    assert_eq!(
        editor.text(),
        LAMPS.replace("roughness: 1)", "roughness: 1, reflectance: 0.125)")
    );
    editor.act("edit.undo", json!({}));
    assert_eq!(
        (editor.text(), material(&editor, "Table").reflectance),
        (LAMPS.into(), 0.5)
    );

    cube(&mut editor, "Coded", Transform::IDENTITY);
    editor.act(
        "asset.set",
        json!({ "entity": "Coded", "path": "metallic", "value": 1 }),
    );
    assert!(
        editor.act("scene.save", json!({}))["unstored"]
            .to_string()
            .contains("that code has made")
    );
}

#[test]
fn a_material_is_dropped_on_a_mesh_made_unique_and_saved_as_a_file() {
    let mut editor = lamps();
    see(&mut editor, BRASS);
    editor.drag(
        editor.find(BRASS).rect.center(),
        editor.on_screen(Vec3::ZERO),
    );
    assert_eq!(material(&editor, "Table").metallic, 1.0);

    editor.click("Right");
    editor.menu("Assets", "Make material unique");
    editor.act(
        "asset.set",
        json!({ "entity": "Right", "path": "metallic", "value": 0.5 }),
    );
    assert_eq!(
        ["Left", "Right"].map(|it| material(&editor, it).metallic),
        [1.0, 0.5]
    );
    assert!(editor.text().contains("metallic: 0.5"));

    editor.menu("Assets", "Save material as…");
    editor.press(KeyCode::Enter);
    assert!(
        editor
            .read("materials/right.material.ron")
            .contains("\n        metallic: 0.5,\n")
    );
    assert!(
        editor.text().contains("materials/right.material.ron")
            && !editor.text().contains("metallic")
    );
}

#[test]
fn several_files_are_edited_at_once_and_an_edit_in_a_play_outlives_stop() {
    let mut editor = lamps();
    editor.act(
        "asset.create",
        json!({ "kind": "Standard material", "path": "tin" }),
    );
    see(&mut editor, "tin.material.ron");
    editor.click(BRASS);
    editor.holding(KeyCode::ControlLeft, |editor| {
        editor.click("tin.material.ron")
    });
    editor.fill("Search properties", "reflectance");
    editor.act("play.start", json!({}));
    editor.fill("Reflectance", "0.75");
    editor.act("play.stop", json!({}));
    editor.frames(3);
    assert!(material(&editor, "Left").reflectance == 0.75 && !editor.shows("Keep"));
    editor.act("scene.save", json!({}));
    assert!(
        [BRASS, "tin.material.ron"]
            .iter()
            .all(|it| editor.read(it).contains("reflectance: 0.75"))
    );
    editor.act("edit.undo", json!({}));
    assert_eq!(material(&editor, "Left").reflectance, 0.5);
}

#[test]
fn a_file_that_changes_on_disk_is_followed_and_a_broken_one_is_explained() {
    let mut editor = lamps();
    editor.frames(40);
    let id = editor.get::<MeshMaterial3d<StandardMaterial>>("Left").id();
    editor.write(
        BRASS,
        &editor.read(BRASS).replace("metallic: 1", "metallic: 0.125"),
    );
    editor.wait_for("the reload", |world| {
        world
            .resource::<Assets<StandardMaterial>>()
            .get(id)
            .unwrap()
            .metallic
            == 0.125
    });

    for (text, why) in [
        (
            "(version: 1, type: \"StandardMaterial\", value: (metallic: high))",
            "bad.material.ron:1:58",
        ),
        (
            "(version: 1, type: \"Velvet\", value: ())",
            "no asset `Velvet`",
        ),
        (
            "(version: 2, type: \"StandardMaterial\", value: ())",
            "version",
        ),
        ("", "empty"),
    ] {
        editor.write("bad.material.ron", text);
        backstage_runtime::scene::SharedFiles::renew(editor.world_mut(), "bad.material.ron");
        let message = refusal(
            &mut editor,
            "material.assign",
            json!({ "path": "bad.material.ron", "entities": ["Left"] }),
        );
        assert!(message.contains(why), "{message}");
    }
}

#[derive(Asset, Reflect, Default)]
#[reflect(Default)]
struct Weapon {
    damage: u32,
    icon: Option<Handle<Image>>,
}

#[test]
fn a_games_own_asset_is_created_edited_and_recovered_after_a_crash() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        Harness::builder()
            .in_folder(folder.path())
            .start(|app| _ = app.register_asset_file::<Weapon>("weapon.ron"))
    };
    let mut editor = start();
    editor.press(KeyCode::F1);
    editor.act("asset.create", json!({ "kind": "Weapon", "path": "axe" }));
    editor.act(
        "asset.set",
        json!({ "asset": "axe.weapon.ron", "path": "damage", "value": 7 }),
    );
    assert!(editor.read("axe.weapon.ron").contains("damage: 0"));
    drop(editor);

    let mut editor = start();
    editor.press(KeyCode::F1);
    editor.act("recovery.recover", json!({}));
    let axe = editor
        .world()
        .resource::<AssetServer>()
        .load::<Weapon>("axe.weapon.ron");
    editor.wait_for("the axe", |world| {
        world.resource::<Assets<Weapon>>().contains(&axe)
    });
    assert_eq!(
        editor
            .world()
            .resource::<Assets<Weapon>>()
            .get(&axe)
            .unwrap()
            .damage,
        7
    );
    editor.act("scene.save", json!({}));
    assert!(editor.read("axe.weapon.ron").contains("damage: 7"));
}

#[test]
fn a_copy_of_a_models_material_loads_its_normal_map_as_data_in_the_shipped_game() {
    let mut editor = open(|_| {});
    let mut model: serde_json::Value = statue(&["Head"]).parse().unwrap();
    model["meshes"][0]["primitives"][0]["material"] = json!(0);
    model["materials"] = json!([{ "normalTexture": { "index": 0 } }]);
    (model["textures"], model["images"]) =
        (json!([{ "source": 0 }]), json!([{ "uri": "bumps.png" }]));
    put(&editor, "bumps.png", picture());
    put(&editor, "bust.gltf", model.to_string());
    editor.act(
        "asset.place",
        json!({ "path": "bust.gltf#Mesh0/Primitive0" }),
    );
    let handle = editor.get::<MeshMaterial3d<StandardMaterial>>("Stone").id();
    editor.wait_for("the material", |world| {
        world
            .resource::<Assets<StandardMaterial>>()
            .contains(handle)
    });
    editor.menu("Assets", "Make material unique");

    let mut game = shipped(editor.assets(), |_| {});
    let image: Handle<Image> = game.world().load_asset("bumps.png");
    game.wait_for("the image", |world| {
        world.resource::<Assets<Image>>().contains(&image)
    });
    let images = game.world().resource::<Assets<Image>>();
    assert!(
        !images
            .get(&image)
            .unwrap()
            .texture_descriptor
            .format
            .is_srgb()
    );
}
