//! Rapier in the editor: joints, mesh colliders, layers, and the collider tools.

mod fit;
mod ground;
mod handles;
mod joints;
mod layers;
mod mesh_colliders;
mod outlines;
mod playing;

use backstage_core::action::Actions;
use backstage_runtime::rapier::ColliderShape;
use backstage_testing::Harness;
use bevy::{ecs::system::RunSystemOnce, input::ButtonState, prelude::*};
use bevy_backstage::{json, prelude::*};
use bevy_rapier3d::prelude::*;

use crate::common::*;

const FLOOR: &str = r#"(id: "floor", name: "Floor", components: {
    "Transform": (translation: (0.0, -0.5, 0.0), scale: (20.0, 1.0, 20.0)),
    "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5)),
}),"#;

const BALL: &str = r#"(id: "ball", name: "Ball", components: {
    "Transform": (translation: (0.0, 2.0, 0.0)),
    "RigidBody": Dynamic,
    "Collider": Ball(radius: 0.5),
}),"#;

const HOOK: &str = r#"(id: "hook", name: "Hook", components: {
    "Transform": (translation: (0.0, 4.0, 0.0)),
    "RigidBody": Fixed,
}),"#;

/// A parent that is moved, tilted and scaled.
const RIG: &str = r#"(id: "rig", name: "Rig", components: {
    "Transform": (translation: (1.0, 3.0, 0.0), rotation: (0.0, 0.0, 0.70710677, 0.70710677), scale: (2.0, 2.0, 2.0)),
}),"#;

pub fn rapier(app: &mut App) {
    let (dt, substeps) = (1.0 / 30.0, 2);
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default())
        .insert_resource(TimestepMode::Fixed { dt, substeps })
        .insert_resource(CollisionLayerNames::new(["World", "Player"]));
}

fn level(records: &[&str]) -> String {
    let assets = r#""box": (type: "Mesh", value: Cuboid(size: (1.0, 2.0, 3.0))),
        "ring": (type: "Mesh", value: Torus(minor_radius: 0.25, major_radius: 1.0))"#;
    format!(
        "(version: 1, assets: {{{assets}}}, entities: [\n{}\n])",
        records.join("\n")
    )
}

fn open_with(records: &[&str]) -> Harness {
    let builder = Harness::builder().assets_from(concat!(env!("CARGO_MANIFEST_DIR"), "/assets"));
    let mut editor = builder.start(|app| {
        game(app);
        rapier(app);
    });
    editor.press(KeyCode::F1);
    editor.write(LEVEL_FILE, &level(records));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

/// Saves, and returns a game without the editor that has spawned the file.
fn ship(editor: &mut Harness) -> Harness {
    editor.ctrl(KeyCode::KeyS);
    let text = editor.read(LEVEL_FILE);
    assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    let mut game = Harness::builder()
        .assets_from(editor.assets())
        .start_without_editor(|app| {
            app.add_plugins(RuntimePlugins);
            rapier(app);
        });
    let file = SceneFile(game.world().resource::<AssetServer>().load(LEVEL_FILE));
    let root = game.world_mut().spawn(file).id();
    game.wait_for("the scene", |world| {
        world.get::<SceneFileInstance>(root).is_some()
    });
    assert_eq!(
        game.world()
            .get::<SceneFileInstance>(root)
            .unwrap()
            .problems(),
        []
    );
    game
}

fn named<'a, C: Component>(game: &'a mut Harness, name: &str) -> &'a C {
    let world = game.world_mut();
    let found = world
        .query::<(&Name, &C)>()
        .iter(world)
        .find(|(it, _)| it.as_str() == name);
    found.unwrap().1
}

fn save_and_reopen(editor: &mut Harness) {
    editor.ctrl(KeyCode::KeyS);
    assert!(!editor.read(LEVEL_FILE).contains("NaN"));
    editor.act("scene.new", json!({}));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
}

fn play(editor: &mut Harness, frames: usize) {
    editor.ctrl(KeyCode::KeyP);
    editor.frames(frames);
}

fn select(editor: &mut Harness, name: &str) {
    editor.act("selection.set", json!({ "entities": [name] }));
}

fn set(editor: &mut Harness, entity: &str, component: &str, path: &str, value: serde_json::Value) {
    let params = json!({ "entity": entity, "component": component, "path": path, "value": value });
    editor.act("entity.set", params);
}

fn add(editor: &mut Harness, entity: &str, component: &str) {
    editor.act(
        "entity.add_component",
        json!({ "entity": entity, "component": component }),
    );
}

fn shape(editor: &Harness, entity: &str) -> ColliderShape {
    ColliderShape::describe(editor.get(entity)).unwrap()
}

/// The height at which a ray from above meets a collider.
fn surface_at(editor: &mut Harness, x: f32, z: f32) -> Option<f32> {
    let cast = move |physics: ReadRapierContext| {
        let hit = physics.single().unwrap().cast_ray(
            Vec3::new(x, 50.0, z),
            Vec3::NEG_Y,
            100.0,
            true,
            default(),
        );
        hit.map(|(_, distance)| 50.0 - distance)
    };
    editor.world_mut().run_system_once(cast).unwrap()
}

/// Drags a handle that is at `from` in the world.
fn pull(editor: &mut Harness, handle: &str, from: Vec3, to: Vec3) {
    let grip = editor
        .find(&format!("Collider {handle} handle"))
        .rect
        .center();
    assert!(
        grip.distance(editor.on_screen(from)) < 1.0,
        "{handle} is not at {from}"
    );
    editor.drag(grip, editor.on_screen(to));
}

#[test]
fn a_game_without_rapier_shows_nothing_of_physics() {
    let editor = open_level();
    assert!(!editor.shows("Physics") && !editor.shows("Colliders only"));
    let mut actions = editor.world().resource::<Actions>().iter();
    assert!(!actions.any(|it| it.id().starts_with("physics.")));
}
