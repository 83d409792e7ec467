//! The Inspector panel.

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use backstage_runtime::scene::ComponentType;
use backstage_testing::Harness;
use bevy::{prelude::*, reflect::ReflectRef};
use bevy_backstage::{json, prelude::*};
use bevy_inspector_egui::prelude::*;

use crate::common::*;

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
enum Weapon {
    #[default]
    Fists,
    Bow {
        arrows: u8,
    },
}

#[derive(Component, Reflect, InspectorOptions, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Default, InspectorOptions)]
struct Sheet {
    title: String,
    #[inspector(min = 0.0, max = 10.0)]
    move_speed: f32,
    is_alive: bool,
    weapon: Weapon,
    tint: Color,
    rival: Option<Entity>,
    scores: Vec<i32>,
    stock: BTreeMap<String, u32>,
    tags: HashSet<String>,
    cooldown: Duration,
}

fn with_sheet() -> Harness {
    let mut editor = open(|app| {
        let sheet = Sheet {
            move_speed: 1.23456,
            ..default()
        };
        app.world_mut().spawn((Name::new("Knight"), sheet));
    });
    editor.click("Knight");
    editor
}

#[test]
fn every_kind_of_field_is_edited_and_each_is_one_step() {
    let mut editor = with_sheet();
    let first = editor.get::<Sheet>("Knight").clone();
    editor.fill("Title", "Sir Wer");
    editor.fill("Move speed", "250");
    editor.click("Is alive");
    editor.click("Weapon");
    editor.click("Bow");
    editor.fill("Weapon arrows", "12");
    editor.fill("Tint", "#ff0000");
    editor.click("Rival");
    editor.click("Some");
    editor.drag(
        editor.find("Camera").rect.center(),
        editor.find("Rival value").rect.center(),
    );
    editor.click("Add to Scores");
    editor.click("Add to Scores");
    editor.fill("Scores 1", "-4");
    editor.click("Remove Scores 0");
    editor.fill("Stock new key", "gold");
    editor.click("Add to Stock");
    editor.fill("Stock gold", "3");
    editor.fill("Tags new key", "brave");
    editor.click("Add to Tags");

    let expected = Sheet {
        title: "Sir Wer".into(),
        move_speed: 10.0,
        is_alive: true,
        weapon: Weapon::Bow { arrows: 12 },
        tint: Color::srgb(1.0, 0.0, 0.0),
        rival: Some(editor.entity("Camera")),
        scores: vec![-4],
        stock: [("gold".into(), 3)].into(),
        tags: ["brave".into()].into(),
        cooldown: Duration::ZERO,
    };
    assert_eq!(
        (editor.get::<Sheet>("Knight"), editor.steps()),
        (&expected, 15)
    );
    for _ in 0..15 {
        editor.ctrl(KeyCode::KeyZ);
    }
    assert_eq!(editor.get::<Sheet>("Knight"), &first);
}

#[test]
fn dragging_a_number_is_one_step_and_escape_cancels_typing() {
    let mut editor = with_sheet();
    let field = editor.find("Move speed").rect.center();
    editor.drag(field, field + Vec2::X * 80.0);
    let dragged = editor.get::<Sheet>("Knight").move_speed;
    assert!(dragged > 2.0 && editor.steps() == 1);

    editor.click("Move speed");
    editor.type_text("7");
    assert_eq!(editor.get::<Sheet>("Knight").move_speed, 7.0);
    editor.press(KeyCode::Escape);
    assert_eq!(
        (editor.get::<Sheet>("Knight").move_speed, editor.steps()),
        (dragged, 1)
    );
    assert_eq!(editor.selected(), ["Knight"]);
}

#[test]
fn a_value_that_is_being_typed_is_kept_by_a_click_elsewhere_and_by_a_save() {
    let mut editor = open_level();
    editor.click("Door");
    editor.click("Translation Z");
    editor.type_text("5");
    editor.click("Hero");
    assert_eq!(
        (editor.position("Door").z, editor.position("Hero").z),
        (5.0, 0.0)
    );
    editor.click("Name");
    editor.type_text("ine");
    editor.click("Door");
    assert!(editor.try_entity("Heroine").is_some());

    editor.click("Translation Y");
    editor.type_text("6");
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.read(LEVEL_FILE).contains("(4.0, 6.0, 5.0)"));
    editor.click("Name");
    editor.type_text("way");
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.read(LEVEL_FILE).contains("Doorway"));
}

#[test]
fn looking_at_a_value_or_entering_its_field_changes_nothing() {
    let mut editor = with_sheet();
    let last_changed = |editor: &Harness| {
        editor
            .world()
            .entity(editor.entity("Knight"))
            .get_ref::<Sheet>()
            .unwrap()
            .last_changed()
    };
    let before = last_changed(&editor);
    editor.click("Move speed");
    editor.press(KeyCode::Tab);
    editor.click("Tint swatch");
    editor.click("Knight");
    assert_eq!((last_changed(&editor), editor.steps()), (before, 0));
}

#[test]
fn an_angle_dragged_past_ninety_degrees_does_not_jump() {
    let mut editor = open_level();
    editor.click("Door");
    let field = editor.find("Rotation X").rect.center();
    editor.drag(field, field - Vec2::X * 260.0);
    let shown = ["X", "Y", "Z"].map(|axis| editor.find(&format!("Rotation {axis}")).value.unwrap());
    assert_eq!(shown, ["-130°", "0°", "0°"]);
    let rotation = editor.get::<Transform>("Door").rotation;
    assert!(
        rotation.is_normalized()
            && rotation.abs_diff_eq(Quat::from_rotation_x(-130_f32.to_radians()), 1e-5)
    );
}

#[test]
fn components_are_added_reset_and_removed() {
    let mut editor = open_level();
    editor.click("Door");
    editor.click("Add component");
    editor.type_text("health");
    editor.press(KeyCode::Enter);
    editor.fill("Current", "3");
    assert!(editor.text().contains("current: 3.0"));
    editor.click("Health menu");
    editor.click("Reset to default");
    assert_eq!(editor.get::<Health>("Door"), &Health::default());
    editor.click("Health menu");
    editor.click("Remove component");
    assert_eq!((editor.text().as_str(), editor.steps()), (LEVEL, 4));
}

#[test]
fn every_component_that_can_be_added_is_shown_and_undone() {
    let mut editor = open(|_| {});
    let mut kinds = ComponentType::all(editor.world());
    kinds.retain(|it| !it.is_derived() && it.default_value(editor.world()).is_some());
    assert!(kinds.len() > 100);
    editor.act("create.empty", json!({}));
    let (before, empty) = (
        contents(editor.world_mut()),
        editor.entity("Empty").to_bits(),
    );
    for kind in kinds {
        // So that a failure shows which it was.
        println!("{}", kind.full_name());
        let params = json!({ "entity": empty, "component": kind.full_name() });
        if editor
            .world_mut()
            .run_action("entity.add_component", params)
            .is_ok()
        {
            editor.frames(1);
            editor
                .world_mut()
                .run_action("edit.undo", json!({}))
                .unwrap();
            assert_same(&contents(editor.world_mut()), &before);
        }
    }
}

/// The paths of all numbers in a value.
fn numbers_in(value: &dyn PartialReflect, path: &str) -> Vec<String> {
    let below = |step: String, part| numbers_in(part, &format!("{path}{step}"));
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it
            .iter_fields()
            .enumerate()
            .flat_map(|(at, part)| below(format!(".{}", it.name_at(at).unwrap()), part))
            .collect(),
        ReflectRef::TupleStruct(it) => it
            .iter_fields()
            .enumerate()
            .flat_map(|(at, part)| below(format!(".{at}"), part))
            .collect(),
        ReflectRef::List(it) => it
            .iter()
            .enumerate()
            .flat_map(|(at, part)| below(format!("[{at}]"), part))
            .collect(),
        ReflectRef::Enum(it) => {
            let step = |at: usize| {
                it.name_at(at)
                    .map_or_else(|| format!(".{at}"), |name| format!(".{name}"))
            };
            it.iter_fields()
                .enumerate()
                .flat_map(|(at, part)| below(step(at), part.value()))
                .collect()
        }
        _ if value.represents::<f32>()
            || value.represents::<u32>()
            || value.represents::<usize>() =>
        {
            vec![path.to_owned()]
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_number_of_a_camera_light_sprite_or_text_can_be_set_to_crash_the_engine() {
    let start = || {
        Harness::new(|app| {
            let world = app.add_plugins(game).world_mut();
            world.spawn((
                Name::new("Flat camera"),
                Camera2d,
                Camera {
                    order: 1,
                    ..default()
                },
            ));
            world.spawn((
                Name::new("Sun"),
                DirectionalLight {
                    shadows_enabled: true,
                    ..default()
                },
            ));
            world.spawn((
                Name::new("Bulb"),
                PointLight {
                    shadows_enabled: true,
                    ..default()
                },
            ));
            world.spawn((
                Name::new("Spot"),
                SpotLight {
                    shadows_enabled: true,
                    ..default()
                },
            ));
            world.spawn((Name::new("Sprite"), Sprite::sized(Vec2::ONE)));
            world.spawn((Name::new("Sign"), Text2d::new("A")));
            world.spawn((Name::new("Label"), Text::new("A")));
        })
    };
    let (mut editor, mut crashes) = (start(), Vec::new());
    for name in [
        "Camera",
        "Flat camera",
        "Sun",
        "Bulb",
        "Spot",
        "Sprite",
        "Sign",
        "Label",
    ] {
        for kind in ComponentType::all(editor.world())
            .into_iter()
            .filter(|it| !it.is_derived())
        {
            let value = kind.get(editor.world(), editor.entity(name));
            let paths = value.map_or_else(Vec::new, |it| numbers_in(it.as_partial_reflect(), ""));
            for (path, number) in paths
                .iter()
                .flat_map(|path| [0, -1, 1_000_000].map(|it| (path, it)))
            {
                let params = json!({ "entity": name, "component": kind.full_name(), "path": path, "value": number });
                if editor
                    .world_mut()
                    .run_action("entity.set", params.clone())
                    .is_err()
                    || editor.steps() == 0
                {
                    continue;
                }
                if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| editor.frames(1)))
                    .is_err()
                {
                    crashes.push(params.to_string());
                    editor = start();
                } else {
                    editor
                        .world_mut()
                        .run_action("edit.undo", json!({}))
                        .unwrap();
                }
            }
        }
    }
    assert!(crashes.is_empty(), "{}", crashes.join("\n"));
}
