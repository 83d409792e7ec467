//! The resources of a scene, and world files.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;
use bevy_rapier3d::prelude::RapierConfiguration;

use crate::{common::*, files::spawn_file};

#[derive(Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Resource, Default)]
struct Rules {
    lives: u32,
    wind: f32,
}

fn set(editor: &mut Harness, resource: &str, path: &str, value: serde_json::Value) {
    editor.act(
        "scene.set_resource",
        json!({ "resource": resource, "path": path, "value": value }),
    );
}

fn brightness(editor: &Harness) -> f32 {
    editor.world().resource::<GlobalAmbientLight>().brightness
}

fn lit(brightness: u32) -> String {
    format!(
        "(version: 1, resources: {{\"GlobalAmbientLight\": (brightness: {brightness})}}, entities: [])"
    )
}

#[test]
fn resources_are_saved_and_set_in_a_game_without_the_editor() {
    let mut editor = open(crate::physics::rapier);
    set(&mut editor, "GlobalAmbientLight", "brightness", json!(7.0));
    set(
        &mut editor,
        "ClearColor",
        "0",
        json!({ "Srgba": { "red": 1, "green": 0, "blue": 0, "alpha": 1 } }),
    );
    set(&mut editor, "Gravity", "acceleration.y", json!(-1.5));
    set(&mut editor, "FixedTimestep", "hz", json!(50.0));
    set(&mut editor, "Rules", "lives", json!(3));
    // What the game does to a resource is not saved with an edit to another field.
    editor.world_mut().resource_mut::<Rules>().lives = 1;
    set(&mut editor, "Rules", "wind", json!(2.0));
    let why = refusal(
        &mut editor,
        "scene.set_resource",
        json!({ "resource": "FixedTimestep", "value": { "hz": 0 } }),
    );
    assert!(why.contains("from 0.01"), "{why}");
    editor.act("scene.save", json!({ "path": LEVEL_FILE }));

    let mut game = shipped(editor.assets(), crate::physics::rapier);
    spawn_file(&mut game, LEVEL_FILE);
    assert_eq!((brightness(&game), problems(&mut game)), (7.0, vec![]));
    assert_eq!(
        game.world().resource::<ClearColor>().0,
        Color::srgb(1.0, 0.0, 0.0)
    );
    assert_eq!(
        game.world().resource::<Rules>(),
        &Rules {
            lives: 3,
            wind: 2.0
        }
    );
    assert_eq!(
        game.world()
            .resource::<Time<Fixed>>()
            .timestep()
            .as_millis(),
        20
    );
    let mut contexts = game.world_mut().query::<&RapierConfiguration>();
    assert_eq!(
        contexts.single(game.world()).unwrap().gravity,
        Vec3::Y * -1.5
    );
}

#[test]
fn a_setting_is_added_typed_and_undone_in_the_inspector() {
    let mut editor = open_level();
    let first = brightness(&editor);
    editor.click("Add setting");
    editor.click("Global ambient light");
    editor.fill("Brightness", "12");
    let stored = "version: 1,\n    resources: {\n        \"GlobalAmbientLight\": (brightness: 12.0),\n    },";
    assert_eq!(
        (brightness(&editor), editor.text()),
        (12.0, LEVEL.replace("version: 1,", stored))
    );
    editor.click("Global ambient light menu");
    editor.click("Remove setting");
    assert_eq!(
        (brightness(&editor), editor.text()),
        (first, LEVEL.to_owned())
    );
    for expected in [12.0, first, first] {
        editor.ctrl(KeyCode::KeyZ);
        assert_eq!(brightness(&editor), expected);
    }
    assert!(editor.text() == LEVEL && !editor.shows("Unsaved"));
}

#[test]
fn the_latest_scene_counts_and_the_first_value_returns_with_the_last_one_gone() {
    let mut editor = open(|_| {});
    let first = brightness(&editor);
    editor.write("a.scene.ron", &lit(1));
    editor.write("b.scene.ron", &lit(2));
    let a = spawn_file(&mut editor, "a.scene.ron");
    let b = spawn_file(&mut editor, "b.scene.ron");
    editor.act("play.start", json!({}));
    for (root, left) in [(b, 1.0), (a, first)] {
        editor.world_mut().despawn(root);
        assert_eq!(brightness(&editor), left);
    }
    editor.act("play.stop", json!({}));
    assert_eq!(brightness(&editor), 2.0);
}

#[test]
fn scenes_share_a_world_file_and_an_edit_goes_to_the_file_that_holds_the_resource() {
    let mut editor = open_level();
    set(&mut editor, "GlobalAmbientLight", "brightness", json!(7.0));
    editor.click("Scene settings menu");
    editor.click("Use world file…");
    editor.press(KeyCode::Enter);
    assert_eq!(
        editor.text(),
        LEVEL.replace("version: 1,", "version: 1,\n    world: \"main.world.ron\",")
    );
    editor.fill("Brightness", "9");
    editor.ctrl(KeyCode::KeyS);
    let shared = "(\n    version: 1,\n    resources: {\n        \"GlobalAmbientLight\": (brightness: 9.0),\n    },\n)\n";
    assert_eq!(editor.read("main.world.ron"), shared);

    editor.act("scene.new", json!({}));
    assert_ne!(brightness(&editor), 9.0);
    editor.act("scene.set_world", json!({ "path": "main.world.ron" }));
    assert_eq!(brightness(&editor), 9.0);
    editor.write("main.world.ron", &shared.replace("9.0", "11.5"));
    editor.wait_for("the reload", |world| {
        world.resource::<GlobalAmbientLight>().brightness == 11.5
    });
}

#[test]
fn a_bad_resource_is_reported_and_kept_and_the_rest_are_set() {
    let text = "(version: 1, world: \"gone.world.ron\", resources: {\n\"Rulez\": (),\n\"FixedTimestep\": (hz: -1),\n\"Rules\": (lives: 2)}, entities: [])";
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, text);
    spawn_file(&mut editor, LEVEL_FILE);
    assert_eq!(
        problems(&mut editor),
        [
            "level.scene.ron: there is no file `gone.world.ron` in the asset folder",
            "level.scene.ron:2:10: no resource `Rulez`; did you mean `Rules`?",
            "level.scene.ron:3:18: `FixedTimestep`: `hz` must be from 0.01 to 10000",
        ]
    );
    set(&mut editor, "Rules", "lives", json!(5));
    assert_eq!(editor.text(), text.replace("lives: 2", "lives: 5"));
}

#[derive(Component, Reflect, Clone, Default)]
#[reflect(Component, Default)]
struct Satchel {
    gold: u32,
    gems: Vec<u32>,
}

#[derive(Resource, Reflect, Clone, Default)]
#[reflect(Resource, Default)]
struct Hoard {
    purse: Satchel,
    keeper: Option<Entity>,
}

fn with_hoard(hoard: &str) -> Harness {
    let mut editor = open(|_| {});
    let records = r#"(id: "base", name: "Base", components: {"Satchel": (gold: 1, gems: [])}),
        (id: "mark", parent: "base", name: "Mark")"#;
    let text = format!(r#"(version: 1, resources: {{"Hoard": {hoard}}}, entities: [{records}])"#);
    editor.write(LEVEL_FILE, &text);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

#[test]
fn editing_an_item_that_gameplay_has_added_saves_its_list_and_no_other_field() {
    let mut editor = with_hoard("(purse: (gold: 1, gems: []))");
    let (base, purse) = (
        editor.entity("Base"),
        Satchel {
            gold: 777,
            gems: vec![3],
        },
    );
    editor.world_mut().entity_mut(base).insert(purse.clone());
    editor.world_mut().resource_mut::<Hoard>().purse = purse;
    set_field(&mut editor, "Base", "Satchel.gems[0]", json!(44));
    set(&mut editor, "Hoard", "purse.gems[0]", json!(44));
    let text = editor.text();
    assert!(
        text.matches("44").count() == 2 && !text.contains("777"),
        "{text}"
    );
}

#[test]
fn an_edit_does_not_replace_a_resource_that_cannot_be_read() {
    let mut editor = with_hoard(r#"(purse: (gold: "much", gems: [5]))"#);
    let before = editor.text();
    editor.insert_resource(Hoard::default());
    set(&mut editor, "Hoard", "purse.gold", json!(9));
    assert_eq!(editor.text(), before);
    assert_ne!(editor.act("scene.save", json!({}))["unstored"], json!([]));
}

#[test]
fn a_resource_still_refers_to_an_entity_that_becomes_part_of_a_prefab() {
    let mut editor = with_hoard(r#"(keeper: Some(Entity("mark")))"#);
    editor.act(
        "prefab.create",
        json!({ "entities": ["Base"], "path": "base.prefab.ron" }),
    );
    editor.act("scene.reset", json!({}));
    assert_eq!(
        editor.world().resource::<Hoard>().keeper,
        Some(editor.entity("Mark"))
    );
}

#[test]
fn a_resource_that_refers_to_a_deleted_entity_is_mended_by_an_edit() {
    let mut editor = with_hoard(r#"(purse: (gold: 55), keeper: Some(Entity("mark")))"#);
    editor.act("entity.delete", json!({ "entities": ["Mark"] }));
    editor.world_mut().resource_mut::<Hoard>().purse.gold = 777;
    set(&mut editor, "Hoard", "keeper", json!(null));
    let text = editor.text();
    assert!(text.contains("55") && !text.contains("mark"), "{text}");
}
