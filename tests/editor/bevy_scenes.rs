//! Import and export of `.scn.ron`, against Bevy's own writer, loader and spawner.

use std::fs;

use backstage_core::notices::{Notices, Severity};
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use serde_json::Value;

use crate::common::*;

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Guards {
    #[entities]
    posts: Vec<Entity>,
}

/// Bevy's spawner cannot see this reference.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Eyes(Entity);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[relationship(relationship_target = Fans)]
struct Admires(Entity);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[relationship_target(relationship = Admires)]
struct Fans(Vec<Entity>);

const FILE: &str = "camp.scn.ron";

fn left_out(outcome: &Value) -> Vec<&str> {
    let sentences = outcome["left_out"].as_array().unwrap();
    sentences.iter().map(|it| it.as_str().unwrap()).collect()
}

#[track_caller]
fn assert_each_contains(found: &[&str], expected: &[&str]) {
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for part in expected {
        assert!(
            found.iter().any(|it| it.contains(part)),
            "`{part}` in {found:#?}"
        );
    }
}

/// A camp as Bevy writes it, in which neither the file's order nor the ids' is the siblings'.
fn camp(editor: &Harness) -> String {
    let types = editor.world().resource::<AppTypeRegistry>().clone();
    let mut world = World::new();
    world.insert_resource(types.clone());
    let [tent, camp, fire, well, guard] = ["Tent", "Camp", "Fire", "Well", "Guard"]
        .map(|name| world.spawn((Name::new(name), Transform::IDENTITY)).id());
    (world.entity_mut(camp).add_children(&[fire, tent, well]))
        .insert(Transform::from_xyz(1.0, 2.0, 3.0));
    let health = Health {
        current: 7.0,
        regenerates: true,
    };
    let posts = vec![well, guard, tent];
    world
        .entity_mut(guard)
        .insert((health, Guards { posts }, Eyes(fire), Admires(fire)));
    let scene = DynamicSceneBuilder::from_world(&world)
        .extract_entities([tent, camp, fire, well, guard].into_iter());
    scene.build().serialize(&types.read()).unwrap()
}

#[track_caller]
fn assert_is_the_camp(editor: &Harness) {
    let entity = |name| editor.entity(name);
    assert_eq!(editor.children("Camp"), ["Fire", "Tent", "Well"]);
    assert_eq!(editor.position("Tent"), Vec3::new(1.0, 2.0, 3.0));
    assert_eq!(editor.get::<Health>("Guard").current, 7.0);
    assert_eq!(
        editor.get::<Guards>("Guard").posts,
        ["Well", "Guard", "Tent"].map(entity)
    );
    assert_eq!(editor.get::<Admires>("Guard").0, entity("Fire"));
    assert_eq!(editor.get::<Fans>("Fire").0, [entity("Guard")]);
}

/// A game without the editor, in which Bevy has loaded and spawned a file.
fn spawned_by_bevy(text: &str, last: &str) -> Harness {
    let mut game = Harness::builder().start_without_editor(|_| {});
    game.write(FILE, text);
    let scene = game.world().resource::<AssetServer>().load(FILE);
    game.world_mut().spawn(DynamicSceneRoot(scene));
    game.wait_for("the scene", |world| {
        world
            .query::<&Name>()
            .iter(world)
            .any(|it| it.as_str() == last)
    });
    game.frames(2);
    game
}

#[test]
fn an_import_is_one_step_whose_records_hold_the_hierarchy_and_references() {
    let mut editor = open_level();
    editor.write(FILE, &camp(&editor));
    let before = contents(editor.world_mut());
    let outcome = editor.act("scene.import", json!({ "path": FILE }));
    assert_eq!(
        outcome,
        json!({ "path": FILE, "entities": 5, "left_out": [] })
    );
    editor.frames(1);
    assert_is_the_camp(&editor);
    let mut selected = editor.selected();
    selected.sort();
    assert_eq!(selected, ["Camp", "Guard"]);
    let imported = editor.text();
    assert!(
        !imported.contains("Fans") && !imported.contains("GlobalTransform"),
        "{imported}"
    );

    assert_eq!(editor.steps(), 1);
    editor.act("edit.undo", Value::Null);
    assert_eq!(editor.text(), LEVEL);
    assert_same(&contents(editor.world_mut()), &before);
    editor.act("edit.redo", Value::Null);
    editor.frames(1);
    assert_eq!(editor.text(), imported);
    assert_is_the_camp(&editor);

    editor.act("scene.save", Value::Null);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.frames(1);
    assert_is_the_camp(&editor);
    assert_eq!(editor.get::<Eyes>("Guard").0, editor.entity("Fire"));
}

#[test]
fn bevy_spawns_an_export_as_it_was_authored() {
    let mut editor = open_level();
    editor.write(FILE, &camp(&editor));
    editor.act("scene.import", json!({ "path": FILE }));
    editor.act("create.cube", Value::Null);
    editor.act(
        "entity.set",
        json!({ "entity": "Cube", "component": "Tags", "value": ["crate"] }),
    );
    // The hero walks, and the door goes, but neither is an edit.
    editor.act("play.step", json!({ "frames": 3 }));
    editor.frames(4);
    let door = editor.entity("Door");
    editor.world_mut().despawn(door);

    let outcome = editor.act("scene.export", json!({ "path": "out/all.scn.ron" }));
    assert_each_contains(
        &left_out(&outcome),
        &[
            "Lamp: no component `FromAnotherBranch`",
            "Guard: `Eyes` would point at the wrong entity",
            "Cube: `Mesh3d` holds an asset",
            "Cube: `MeshMaterial3d<StandardMaterial>` holds an asset",
            "Cube: `Tags` is one of bevy_backstage's",
        ],
    );
    let text = editor.read("out/all.scn.ron");
    assert!(
        !text.contains("backstage") && !text.contains("GlobalTransform"),
        "{text}"
    );

    let game = spawned_by_bevy(&text, "Guard");
    assert_is_the_camp(&game);
    assert_eq!(game.children("Hero"), ["Lamp"]);
    assert_eq!(
        [game.position("Lamp"), game.position("Door")],
        [Vec3::Y, Vec3::X * 4.0]
    );
    assert_eq!(
        game.get::<PointLight>("Lamp").range,
        PointLight::default().range
    );
}

#[test]
fn an_export_replaces_a_file_only_when_told_to() {
    let mut editor = open_level();
    editor.write(FILE, "precious");
    for (path, expected) in [
        (FILE, "already exists"),
        (LEVEL_FILE, "must end in `.scn.ron`"),
        ("../camp.scn.ron", "out of the asset folder"),
    ] {
        let error = editor
            .world_mut()
            .run_action("scene.export", json!({ "path": path }));
        assert!(error.unwrap_err().to_string().contains(expected), "{path}");
    }
    assert_eq!(editor.read(FILE), "precious");
    editor.act("scene.export", json!({ "path": FILE, "overwrite": true }));
    let first = editor.read(FILE);
    editor.act("scene.reset", Value::Null);
    editor.act("scene.export", json!({ "path": FILE, "overwrite": true }));
    assert!(first.contains("Hero") && editor.read(FILE) == first);
    assert_eq!((editor.steps(), editor.text().as_str()), (0, LEVEL));
}

const FLAWED: &str = r#"(
  resources: { "game::Score": (3) },
  entities: {
    1: (components: {
      "bevy_ecs::name::Name": "Ёж",
      "game::Helth": (current: 1.0),
      "old::module::Health": (current: 2.0),
      "bevy_transform::components::transform::Transform": (
        translation: (0.0, oops, 0.0),
      ),
      "editor::bevy_scenes::Eyes": (99),
    }),
    2: (components: {
      "bevy_ecs::name::Name": "Stray",
      "bevy_ecs::hierarchy::ChildOf": (99),
      "bevy_transform::components::transform::Transform": (translation: (0, 0, 0), rotation: (0, 0, 0, 0), scale: (1, 1, 1)),
    }),
    3: (components: { "bevy_ecs::name::Name": "Egg", "bevy_ecs::hierarchy::ChildOf": (4) }),
    4: (components: { "bevy_ecs::name::Name": "Hen", "bevy_ecs::hierarchy::ChildOf": (3) }),
  },
)"#;

#[test]
fn what_cannot_be_imported_is_placed_and_does_not_stop_the_rest() {
    let mut editor = open(|_| {});
    let windows = format!("\u{feff}{}", FLAWED.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [FLAWED.into(), windows.into_bytes(), utf16] {
        fs::write(editor.assets().join(FILE), bytes).unwrap();
        let world = editor.world_mut();
        let outcome = world
            .run_action("scene.import", json!({ "path": FILE }))
            .unwrap();
        let notice = world.resource_mut::<Notices>().drain().last().unwrap();
        assert_eq!(notice.severity, Severity::Warning);
        assert!(left_out(&outcome).iter().all(|it| notice.text.contains(it)));
        assert_each_contains(
            &left_out(&outcome),
            &[
                "camp.scn.ron:2:16: `game::Score` is a resource",
                "camp.scn.ron:6:7: no component `game::Helth`; did you mean `Health`?",
                "camp.scn.ron:9:2",
                "camp.scn.ron:11:7: `Eyes` refers to the entity 99",
                "camp.scn.ron:13:5: the parent is not in the file",
                "camp.scn.ron:16:7: `Transform`: a rotation cannot be zero",
                "camp.scn.ron:18:5: the ancestors form a cycle",
            ],
        );
        assert_eq!(editor.get::<Health>("Ёж").current, 2.0);
        assert_eq!(editor.get::<Eyes>("Ёж").0, Entity::PLACEHOLDER);
        assert_eq!(editor.children("Egg"), ["Hen"]);
        assert!(editor.text().contains("Stray"));
        editor.act("edit.undo", Value::Null);
        assert!(editor.try_entity("Stray").is_none());
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_column() {
    let mut editor = open_level();
    for (text, expected) in [
        ("", "camp.scn.ron:1:1: expected a value"),
        (
            "(entities: {\n  1: (components: {} oops)})",
            "camp.scn.ron:2:22: expected `,`",
        ),
        (LEVEL, "camp.scn.ron:4:15: expected `entities` as a map"),
        (
            "(entities: {1: ()})",
            "camp.scn.ron:1:16: expected `components`",
        ),
        (
            "(entities: {x: (components: {})})",
            "camp.scn.ron:1:13: `x` is not the number",
        ),
        (
            "(entities: {1: (components: {}),\n1: (components: {})})",
            "camp.scn.ron:2:1: the entity `1` is given twice",
        ),
    ] {
        editor.write(FILE, text);
        let result = editor
            .world_mut()
            .run_action("scene.import", json!({ "path": FILE }));
        let error = result.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!((editor.steps(), editor.text().as_str()), (0, LEVEL));
    }
}

#[test]
fn an_import_is_no_deeper_than_a_scene_file_loads() {
    let mut editor = open(|_| {});
    let link = |id| {
        format!(
            "{id}: (components: {{\"bevy_ecs::hierarchy::ChildOf\": ({})}}),\n",
            id - 1
        )
    };
    let chain: String = (2..=260).map(link).collect();
    editor.write(
        FILE,
        &format!("(entities: {{1: (components: {{}}),\n{chain}}})"),
    );
    let outcome = editor.act("scene.import", json!({ "path": FILE }));
    assert_eq!(outcome["entities"], 260);
    assert_each_contains(
        &left_out(&outcome),
        &["258:1: it has more than 256 ancestors"],
    );
}
