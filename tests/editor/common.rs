//! A small game, and ways to look at a world.

use std::{collections::BTreeMap, fs};

use backstage_core::{
    entities,
    ids::{RuntimeId, RuntimeIds},
    selection::Selection,
    state::Mode,
};
use backstage_runtime::scene::ComponentType;
use backstage_testing::Harness;
use backstage_undo::{Documents, History};
use backstage_viewport::SceneView;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default)]
pub struct Health {
    pub current: f32,
    pub regenerates: bool,
}

/// Moves one unit along X in every frame of the game.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Walker;

/// A camera, and the system of [`Walker`]. Nothing in it mentions the editor.
pub fn game(app: &mut App) {
    let view = Transform::from_xyz(0.0, 6.0, 14.0).looking_at(Vec3::ZERO, Vec3::Y);
    app.world_mut()
        .spawn((Name::new("Camera"), Camera3d::default(), view));
    app.add_systems(
        Update,
        |mut walkers: Query<&mut Transform, With<Walker>>| {
            for mut walker in &mut walkers {
                walker.translation.x += 1.0;
            }
        },
    );
}

/// The small game and more, with the editor open.
pub fn open(more: impl FnOnce(&mut App)) -> Harness {
    let mut editor = Harness::new(|app| {
        game(app);
        more(app);
    });
    editor.press(KeyCode::F1);
    editor
}

/// A unit cube, spawned by code.
pub fn cube(app: &mut App, name: &str, place: Transform) -> Entity {
    let mesh = app.world_mut().add_asset(Cuboid::default());
    let material = app.world_mut().add_asset::<StandardMaterial>(Color::WHITE);
    app.world_mut()
        .spawn((
            Name::new(name.to_owned()),
            Mesh3d(mesh),
            MeshMaterial3d(material),
            place,
        ))
        .id()
}

pub const LEVEL: &str = r#"// The first level.
(
    version: 1,
    entities: [
        (
            id: "hero0001",
            name: "Hero",
            components: {
                // Just above the floor.
                "Transform": (translation: (0.0, 1.0, 0.0)),
                "Health": (current: 80.0),
                "Walker": (),
            },
        ),
        (
            id: "lamp0001",
            parent: "hero0001",
            name: "Lamp",
            components: {
                "PointLight": (),
                "FromAnotherBranch": (keep: Me(1)),
            },
        ),
        (
            id: "door0001",
            name: "Door",
            components: {
                "Transform": (translation: (4.0, 0.0, 0.0)),
            },
        ),
    ],
)
"#;
pub const LEVEL_FILE: &str = "level.scene.ron";

/// The editor, with [`LEVEL`] open in it.
pub fn open_level() -> Harness {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

pub trait Inspect {
    fn write(&self, path: &str, text: &str);
    fn read(&self, path: &str) -> String;
    /// The active document, as Save would write it.
    fn text(&self) -> String;
    fn steps(&self) -> usize;
    /// Other labels have those words in them.
    fn shows_scene_view(&self) -> bool;
    fn mode(&self) -> (EditorState, PlayState);
    fn selected(&self) -> Vec<String>;
    fn children(&self, parent: &str) -> Vec<String>;
    fn position(&self, entity: &str) -> Vec3;
    /// Where a point of the world is in the Scene view.
    fn on_screen(&self, point: Vec3) -> Vec2;
}

impl Inspect for Harness {
    fn write(&self, path: &str, text: &str) {
        fs::write(self.assets().join(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.assets().join(path)).unwrap()
    }

    fn text(&self) -> String {
        let documents = self.world().resource::<Documents>();
        documents[documents.active()].text().to_string()
    }

    fn shows_scene_view(&self) -> bool {
        !self.find_all("Scene view").is_empty()
    }

    fn steps(&self) -> usize {
        self.world().resource::<History>().steps()
    }

    fn mode(&self) -> (EditorState, PlayState) {
        let states = (
            **self.world().resource::<State<EditorState>>(),
            **self.world().resource::<State<PlayState>>(),
        );
        assert_eq!(
            states,
            (Mode::of(self.world()).editor, Mode::of(self.world()).play)
        );
        states
    }

    fn selected(&self) -> Vec<String> {
        Selection::entities(self.world())
            .map(|it| entities::describe(self.world(), it))
            .collect()
    }

    fn children(&self, parent: &str) -> Vec<String> {
        let children = entities::children(self.world(), self.entity(parent));
        children
            .iter()
            .map(|it| entities::describe(self.world(), *it))
            .collect()
    }

    fn position(&self, entity: &str) -> Vec3 {
        self.get::<GlobalTransform>(entity).translation()
    }

    fn on_screen(&self, point: Vec3) -> Vec2 {
        on_screen(self.world(), point).expect("the point is in the Scene view")
    }
}

pub fn on_screen(world: &World, point: Vec3) -> Option<Vec2> {
    let at = world.resource::<SceneView>().sight()?.project(point)?;
    Some(Vec2::new(at.x, at.y) * world.get_resource::<backstage_ui::Overlay>()?.zoom())
}

/// Every entity of the game with its children and every reflected value that the engine does not
/// compute, under ids that survive a respawn.
pub fn contents(world: &mut World) -> BTreeMap<String, String> {
    backstage_core::guest::withdraw(world);
    let mut all = BTreeMap::new();
    for entity in entities::content(world).collect::<Vec<_>>() {
        // The root of an untitled scene appears with its first entity, and is not undone.
        if world.get::<SceneFileInstance>(entity).is_some() {
            continue;
        }
        let key = format!(
            "{} {}",
            RuntimeId::of(world, entity),
            world.get::<Name>(entity).map_or("", Name::as_str)
        );
        let children = entities::children(world, entity).to_vec();
        let children: Vec<_> = children
            .into_iter()
            .map(|it| RuntimeId::of(world, it))
            .collect();
        all.insert(key.clone(), format!("{children:?}"));
        for info in world.inspect_entity(entity).unwrap() {
            let kind = info
                .type_id()
                .and_then(|it| ComponentType::by_id(world, it));
            if let Some(value) = kind
                .filter(|it| !it.is_derived())
                .and_then(|it| it.get(world, entity))
            {
                all.insert(
                    format!("{key} {}", info.name().shortname()),
                    format!("{:?}", value.to_dynamic()),
                );
            }
        }
    }
    // A reference to an entity is the same if it leads to the same one, under whatever `Entity`.
    let ids = world.resource::<RuntimeIds>();
    let names: BTreeMap<_, _> = entities::content(world)
        .filter_map(|it| Some((it.to_string(), ids.get(it)?)))
        .collect();
    for value in all.values_mut() {
        let words = value.split([' ', ',', '(', ')']).map(|it| {
            names
                .get(it)
                .map_or_else(|| it.to_owned(), ToString::to_string)
        });
        *value = words.collect::<Vec<_>>().join(" ");
    }
    all
}

#[track_caller]
pub fn assert_same(now: &BTreeMap<String, String>, before: &BTreeMap<String, String>) {
    let keys = now
        .keys()
        .chain(before.keys().filter(|it| !now.contains_key(*it)));
    let differences: Vec<_> = (keys.filter(|it| now.get(*it) != before.get(*it)))
        .map(|it| format!("{it}\n  was {:?}\n  is  {:?}", before.get(it), now.get(it)))
        .collect();
    assert!(
        differences.is_empty(),
        "the world differs:\n{}",
        differences.join("\n")
    );
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(
        found.abs_diff_eq(expected, tolerance),
        "{found} is not {expected}"
    );
}

/// Refers to entities in a field that Bevy knows of, and in one that it does not.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
pub struct Watches {
    #[entities]
    pub target: Entity,
    pub others: Vec<Entity>,
}

/// Files as version 1 of each format has them. They are never changed.
pub const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editor/version_1");

/// A game without the editor, on a copy of an asset folder.
pub fn shipped(assets: impl Into<std::path::PathBuf>, game: impl FnOnce(&mut App)) -> Harness {
    Harness::builder()
        .assets_from(assets)
        .start_without_editor(|app| {
            app.add_plugins(bevy_backstage::RuntimePlugins);
            game(app);
        })
}

/// Sets one field of a component through its action.
#[track_caller]
pub fn set_field(editor: &mut Harness, entity: &str, field: &str, value: serde_json::Value) {
    let (component, path) = field.split_once('.').unwrap_or((field, ""));
    editor.act(
        "entity.set",
        json!({ "entity": entity, "component": component, "path": path, "value": value }),
    );
}

/// The message with which an action is refused.
#[track_caller]
pub fn refusal(editor: &mut Harness, action: &str, params: serde_json::Value) -> String {
    editor
        .world_mut()
        .run_action(action, params)
        .unwrap_err()
        .to_string()
}

/// What is wrong in all spawned scenes.
pub fn problems(editor: &mut Harness) -> Vec<String> {
    let mut scenes = editor.world_mut().query::<&SceneFileInstance>();
    scenes
        .iter(editor.world())
        .flat_map(|it| it.problems())
        .map(ToString::to_string)
        .collect()
}

pub fn count<C: Component>(editor: &mut Harness) -> usize {
    editor
        .world_mut()
        .query::<&C>()
        .iter(editor.world())
        .count()
}

/// A glTF with a `Body` that has these children, each with one triangle.
pub fn statue(parts: &[&str]) -> String {
    let children: Vec<_> = (1..=parts.len()).collect();
    let mut nodes = vec![json!({ "name": "Body", "children": children })];
    nodes.extend(
        parts
            .iter()
            .map(|it| json!({ "name": it, "mesh": 0, "translation": [0, it.len(), 0] })),
    );
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": nodes,
        "meshes": [{ "name": "Stone", "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{
            "byteLength": 36,
            "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA",
        }],
    });
    gltf.to_string()
}
