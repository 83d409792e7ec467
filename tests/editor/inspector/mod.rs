//! The Inspector panel.

mod attributes;
mod components;
mod engine;
mod extension;
mod panels;
mod references;
mod runtime_only;
mod several;

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use backstage_testing::Harness;
use bevy::prelude::*;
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
        app.world_mut()
            .spawn((Name::new("Knight"), sheet, Transform::default()));
    });
    make_tall(&mut editor);
    editor.click("Knight");
    editor
}

/// So that no row is scrolled out of reach.
fn make_tall(editor: &mut Harness) {
    editor.resize(1280.0, 1300.0);
}

#[track_caller]
fn value_of(editor: &Harness, label: &str) -> String {
    editor.find(label).value.unwrap_or_default()
}

fn has(editor: &Harness, label: &str) -> bool {
    !editor.find_all(label).is_empty()
}

#[track_caller]
fn choose_in_row_menu(editor: &mut Harness, label: &str, item: &str) {
    editor.click_with(
        MouseButton::Right,
        editor.find(&format!("{label} label")).rect.center(),
    );
    editor.click(item);
}

/// Opens a list, types into its search, and takes the first.
#[track_caller]
fn pick(editor: &mut Harness, button: &str, search: &str) {
    editor.click(button);
    editor.type_text(search);
    editor.press(KeyCode::Enter);
}

fn select(editor: &mut Harness, names: &[&str]) {
    editor.act("selection.set", json!({ "entities": names }));
}

#[track_caller]
fn drag_by(editor: &mut Harness, label: &str, pixels: f32) {
    let field = editor.find(label).rect.center();
    editor.drag(field, field + Vec2::X * pixels);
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
    editor.drag(
        editor.find("Camera").rect.center(),
        editor.find("Rival").rect.center(),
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
        (&expected, 14)
    );
    for _ in 0..14 {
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

    // The picker's square opens below the swatch.
    let (tint, swatch) = (
        editor.get::<Sheet>("Knight").tint,
        editor.find("Tint swatch").rect,
    );
    editor.click("Tint swatch");
    let square = swatch.min + Vec2::new(20.0, 150.0);
    editor.begin_drag(MouseButton::Left, square, square + 20.0);
    assert_ne!(editor.get::<Sheet>("Knight").tint, tint);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, bevy::input::ButtonState::Released);
    assert_eq!(
        (editor.get::<Sheet>("Knight").tint, editor.steps()),
        (tint, 1)
    );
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
    for label in [
        "Tint swatch",
        "Weapon",
        "Rival",
        "Title",
        "Tint",
        "Cooldown",
        "Stock new key",
    ] {
        editor.click(label);
        editor.click("Inspector tab");
    }
    editor.click("Computed by the engine section");
    editor.click("Knight");
    assert_eq!((last_changed(&editor), editor.steps()), (before, 0));
}

/// Scenario 14.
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
fn a_number_field_does_arithmetic_and_refuses_nonsense() {
    let mut editor = with_sheet();
    for (typed, value) in [
        ("(1+2)*2.5", 7.5),
        ("/=3", 2.5),
        ("-= 1/2", 2.0),
        ("sqrt(16)", 4.0),
    ] {
        editor.fill("Move speed", typed);
        assert_eq!(editor.get::<Sheet>("Knight").move_speed, value, "{typed}");
    }
    editor.fill("Move speed", "2+");
    assert!(editor.shows("Move speed cannot be `2+`"));
    assert_eq!(
        (editor.get::<Sheet>("Knight").move_speed, editor.steps()),
        (4.0, 4)
    );

    editor.fill("Cooldown", "3/2 s");
    assert_eq!(
        editor.get::<Sheet>("Knight").cooldown,
        Duration::from_millis(1500)
    );
    editor.click("Translation X");
    editor.press(KeyCode::ArrowUp);
    editor.press(KeyCode::Tab);
    editor.type_text("2^3");
    editor.press(KeyCode::Enter);
    assert_eq!(editor.position("Knight"), Vec3::new(0.1, 8.0, 0.0));

    let field = editor.find("Move speed").rect.center();
    editor.begin_drag(MouseButton::Left, field, field + Vec2::X * 40.0);
    assert!(editor.get::<Sheet>("Knight").move_speed > 4.0);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, bevy::input::ButtonState::Released);
    assert_eq!(
        (editor.get::<Sheet>("Knight").move_speed, editor.steps()),
        (4.0, 7)
    );
}

#[test]
fn a_value_that_is_not_the_default_has_a_reset_and_a_row_has_a_menu() {
    let mut editor = with_sheet();
    assert!(
        has(&editor, "Reset Move speed")
            && !has(&editor, "Reset Title")
            && !has(&editor, "Reset Tint")
    );
    editor.click("Reset Move speed");
    assert_eq!(
        (editor.get::<Sheet>("Knight"), editor.steps()),
        (&Sheet::default(), 1)
    );
    assert!(!has(&editor, "Reset Move speed"));

    editor.fill("Translation Y", "3");
    choose_in_row_menu(&mut editor, "Translation", "Copy value");
    choose_in_row_menu(&mut editor, "Scale", "Paste value");
    assert_eq!(editor.get::<Transform>("Knight").scale, Vec3::Y * 3.0);
    choose_in_row_menu(&mut editor, "Is alive", "Paste value");
    assert!(editor.shows("The clipboard holds no value for Is alive"));

    editor.click("Find a property");
    editor.type_text("speed");
    editor.frames(1);
    assert!(
        has(&editor, "Move speed") && !has(&editor, "Title") && !has(&editor, "Transform section")
    );
}

#[test]
fn the_items_of_a_list_are_moved_and_duplicated() {
    let mut editor = with_sheet();
    set_field(&mut editor, "Knight", "Sheet.scores", json!([1, 2, 3]));
    editor.drag(
        editor.find("Move Scores 0").rect.center(),
        editor.find("Scores 2").rect.center(),
    );
    assert_eq!(editor.get::<Sheet>("Knight").scores, [2, 3, 1]);
    choose_in_row_menu(&mut editor, "Scores 1", "Move up");
    choose_in_row_menu(&mut editor, "Scores 2", "Duplicate item");
    assert_eq!(
        (&editor.get::<Sheet>("Knight").scores[..], editor.steps()),
        (&[3, 2, 1, 1][..], 4)
    );

    for _ in 0..2 {
        editor.fill("Stock new key", "gold");
        editor.click("Add to Stock");
    }
    assert!(editor.shows("Stock has `gold` already") && editor.steps() == 5);
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Lantern {
    fuel: Option<f32>,
    glow: LinearRgba,
    width: Val,
}

#[test]
fn options_bright_colours_and_variants_keep_what_they_can() {
    let mut editor = open(|app| {
        let lantern = Lantern {
            width: Val::Px(12.0),
            ..default()
        };
        app.world_mut().spawn((Name::new("Lantern"), lantern));
    });
    editor.click("Lantern");
    editor.click("Fuel is set");
    editor.fill("Fuel value", "4");
    editor.fill("Glow", "#ff0000");
    editor.fill("Glow intensity", "8");
    editor.fill("Glow", "#00ff00");
    editor.click("Width");
    editor.press(KeyCode::ArrowDown);
    editor.press(KeyCode::Enter);
    let lantern = editor.get::<Lantern>("Lantern");
    assert_eq!(
        (lantern.fuel, lantern.glow, lantern.width),
        (
            Some(4.0),
            LinearRgba::rgb(0.0, 8.0, 0.0),
            Val::Percent(12.0)
        )
    );
    editor.click("Fuel is set");
    assert_eq!(editor.get::<Lantern>("Lantern").fuel, None);
}

#[derive(Component, Reflect)]
#[reflect(Component)]
#[component(immutable, on_insert = note_team)]
struct Team {
    number: u8,
}

#[derive(Resource, Default)]
struct Inserted(Vec<u8>);

fn note_team(
    mut world: bevy::ecs::world::DeferredWorld,
    context: bevy::ecs::lifecycle::HookContext,
) {
    let number = world.get::<Team>(context.entity).unwrap().number;
    // Other tests add every component that there is.
    if let Some(mut inserted) = world.get_resource_mut::<Inserted>() {
        inserted.0.push(number);
    }
}

/// Scenario 13.
#[test]
fn an_immutable_component_shows_and_an_edit_runs_its_hook_and_undoes() {
    let mut editor = open(|app| {
        app.init_resource::<Inserted>()
            .world_mut()
            .spawn((Name::new("Flag"), Team { number: 1 }));
    });
    let inserted = |editor: &Harness| editor.world().resource::<Inserted>().0.clone();
    editor.click("Flag");
    assert_eq!(
        (value_of(&editor, "Number"), inserted(&editor)),
        ("1".into(), vec![1])
    );
    editor.fill("Number", "2");
    assert_eq!(
        (
            editor.get::<Team>("Flag").number,
            inserted(&editor).last(),
            editor.steps()
        ),
        (2, Some(&2), 1)
    );
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(
        (editor.get::<Team>("Flag").number, inserted(&editor).last()),
        (1, Some(&1))
    );
}
