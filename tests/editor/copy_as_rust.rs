//! Entities as Rust source.

use std::time::Duration;

use backstage_testing::Harness;
use backstage_ui::Overlay;
use bevy::{camera::visibility::RenderLayers, platform::collections::HashMap, prelude::*};
use bevy_backstage::{json, prelude::*};

use crate::common::*;

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Loot {
    title: String,
    mood: Mood,
    other_mood: Mood,
    key: Option<char>,
    path: Vec<IVec2>,
    corners: [u8; 2],
    pair: (bool, f64),
    prices: HashMap<u32, Gold>,
    respawn: Timer,
    delay: Duration,
    r#type: Option<Tagged<i8>>,
    untouched: f32,
    owner: Option<Entity>,
}

#[derive(Reflect, Default)]
enum Mood {
    #[default]
    Calm,
    Angry {
        heat: f32,
    },
    Facing(Dir3),
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Gold(u32);

#[derive(Reflect)]
struct Tagged<T> {
    tag: T,
    one: (T,),
}

#[derive(Component)]
struct Secret;

fn source(editor: &mut Harness, params: serde_json::Value) -> String {
    let result = editor.act("entity.copy_as_rust", params);
    result["source"].as_str().unwrap().to_owned()
}

/// Without comments, and without the spaces and trailing commas outside its strings.
fn tokens(code: &str) -> String {
    let (mut tokens, mut is_in_string, mut is_escaped) = (String::new(), false, false);
    let lines = code.lines().filter(|it| !it.trim_start().starts_with("//"));
    for letter in lines.flat_map(str::chars) {
        is_in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        if !is_in_string && ")]}".contains(letter) && tokens.ends_with(',') {
            tokens.pop();
        }
        if is_in_string || !letter.is_whitespace() {
            tokens.push(letter);
        }
    }
    tokens
}

/// Spawns a bundle, and asserts that it is copied as the very code that the compiler was given.
/// So the copy compiles, and gives the same values.
macro_rules! assert_comes_back {
    ($editor:ident, $bundle:expr) => {
        let entity = $editor.world_mut().spawn($bundle).id();
        let copied = source(&mut $editor, json!({ "entities": [entity.to_bits()] }));
        assert_eq!(tokens(&copied), tokens(stringify!($bundle)), "\n{copied}");
    };
}

#[test]
fn a_games_types_come_back_as_the_code_that_made_them() {
    let mut editor = open(|_| {});
    assert_comes_back!(
        editor,
        (
            Name::new("Chest \"A\" \\ */\n// é"),
            Gold(3),
            Health {
                current: 80.5,
                ..default()
            },
            Loot {
                title: "\"); panic!(\"{}".to_string(),
                mood: Mood::Angry {
                    heat: f32::NEG_INFINITY
                },
                other_mood: Mood::Facing(Dir3::new_unchecked(Vec3::new(0.0, -1.0, 0.0))),
                key: Some('\''),
                path: vec![IVec2::ZERO, IVec2::new(-3, 4), IVec2::splat(7)],
                corners: [1, 255],
                pair: (true, 1e-12),
                prices: [(1, Gold(10)), (2, Gold(20))].into_iter().collect(),
                respawn: Timer::from_seconds(2.5, TimerMode::Repeating),
                delay: Duration::from_millis(1250),
                r#type: Some(Tagged::<i8> { tag: -8, one: (1,) }),
                ..default()
            },
            Walker,
        )
    );
}

#[test]
fn the_engines_types_come_back_as_people_write_them() {
    let mut editor = open(|_| {});
    let asset_server = editor.world().resource::<AssetServer>().clone();
    assert_comes_back!(
        editor,
        (
            Transform::from_xyz(1.0, -2.5, 0.1)
                .with_rotation(Quat::from_rotation_y(f32::to_radians(-37.5)))
                .with_scale(Vec3::splat(2.0)),
            PointLight {
                color: Color::srgb(1.0, 0.5, 0.25),
                shadows_enabled: true,
                ..default()
            },
            RenderLayers::from_layers(&[1, 70]),
            Visibility::Hidden,
        )
    );
    assert_comes_back!(
        editor,
        (
            Transform::from_rotation(Quat::from_xyzw(0.5, 0.5, 0.5, 0.5)),
            Mesh3d(asset_server.load("models/ship.glb#Mesh0/Primitive0")),
            MeshMaterial3d::<StandardMaterial>::default(),
            Visibility::Inherited,
        )
    );
    assert_comes_back!(
        editor,
        (
            BackgroundColor(Color::hsla(120.0, 0.5, 0.5, 0.25)),
            Health::default()
        )
    );
}

#[test]
fn any_number_is_written_so_that_it_reads_back_exactly() {
    let mut editor = open(|_| {});
    let entity = editor.world_mut().spawn(Health::default()).id();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let current = f32::from_bits(random.u32(1..));
        editor
            .world_mut()
            .get_mut::<Health>(entity)
            .unwrap()
            .current = current;
        let code = tokens(&backstage_undo::rust_source(editor.world(), entity, true));
        let literal = code.split([':', ',']).nth(1).unwrap();
        if current.is_finite() {
            assert_eq!(literal.parse(), Ok(current), "{code}");
            assert!(
                literal.contains(['.', 'e']),
                "{literal} would be an integer"
            );
        } else {
            assert!(code.contains("f32::NAN"), "{code}");
        }
    }
}

#[test]
fn the_menu_copies_what_was_edited_and_says_what_it_cannot_write() {
    let mut editor = open(|app| {
        let cube = cube(app, "Box\n*/ evil()", Transform::IDENTITY);
        let owner = Some(app.world_mut().spawn(Name::new("Bob\nevil()")).id());
        let extras = (
            Loot { owner, ..default() },
            Secret,
            Health::default(),
            Gold(1),
        );
        app.world_mut().entity_mut(cube).insert(extras);
    });
    let entity = editor.entity("Box\n*/ evil()").to_bits();
    let whole = source(&mut editor, json!({ "entities": [entity] }));
    for comment in [
        "// Mesh3d is left out: its asset was made in code",
        "// owner is left out: it needs the `Entity` of Bob\\nevil()",
        "// Secret is left out: it is not reflected",
    ] {
        assert!(whole.contains(comment), "{whole}");
    }
    assert_eq!(
        tokens(&whole).matches("evil").count(),
        1,
        "only in the name's string"
    );

    let set = |component, path, value| json!({ "entity": entity, "component": component, "path": path, "value": value });
    editor.act("entity.set", set("Transform", "translation.y", 2));
    editor.act(
        "entity.remove_component",
        json!({ "entity": entity, "component": "Gold" }),
    );
    editor.act("entity.set", set("Health", "current", 2));
    editor.act("edit.undo", json!({}));
    editor.act("selection.set", json!({ "entities": [entity] }));
    editor.menu("Edit", "Copy as Rust");
    assert!(editor.shows("as Rust"));

    let copied = editor
        .world_mut()
        .run_action("entity.copy_as_rust", json!({}))
        .unwrap();
    let expected = "// Box\\n*/ evil()\n(\n    Transform::from_xyz(0.0, 2.0, 0.0),\n    // Gold was removed\n)";
    assert_eq!(copied["source"], expected);
    editor.frames(1);
    let commands = &editor.world().resource::<Overlay>().output().commands;
    assert_eq!(
        commands[..],
        [egui::OutputCommand::CopyText(expected.into())]
    );
    assert!(source(&mut editor, json!({ "all": true })).contains("Health::default(),"));
}

#[test]
fn the_hierarchy_offers_it_and_a_long_bundle_is_nested() {
    let mut editor = open(|_| {});
    editor.click_with(MouseButton::Right, editor.find("Camera").rect.center());
    editor.click("Copy as Rust");
    assert!(editor.shows("Copied Camera as Rust"));

    let text = (
        Text::new("Hi"),
        Health::default(),
        Gold(1),
        Walker,
        Name::new("Label"),
    );
    let text = editor.world_mut().spawn(text).id();
    let code = source(&mut editor, json!({ "entities": [text.to_bits()] }));
    assert!(
        code.contains("(\n    (\n        Name::new(\"Label\"),"),
        "{code}"
    );
    assert!(code.contains("Text::new(\"Hi\"),"), "{code}");
}
