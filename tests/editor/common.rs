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
    Some(Vec2::new(at.x, at.y))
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
