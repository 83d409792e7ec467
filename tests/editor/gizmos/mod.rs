//! The move, rotate and scale handles.

mod arrange;
mod groups;
mod snapping;
mod stepping;

use std::f32::consts::FRAC_PI_2;

use backstage_testing::Harness;
use bevy::{input::ButtonState, prelude::*};
use bevy_backstage::json;

use crate::common::*;

/// A child of a parent that is moved, turned and scaled, selected.
fn under_a_parent(scale: f32) -> Harness {
    let mut editor = Harness::builder().scale_factor(scale).start(|app| {
        game(app);
        let place =
            Transform::from_xyz(5.0, 0.0, 5.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
        let parent = cube(app, "Parent", place.with_scale(Vec3::splat(2.0)));
        let child = cube(app, "Child", Transform::from_xyz(2.0, 0.5, -2.0));
        app.world_mut().entity_mut(child).insert(ChildOf(parent));
    });
    editor.press(KeyCode::F1);
    editor.act("selection.set", json!({ "entities": ["Child"] }));
    editor
}

/// The game with unit cubes, of which the last is selected last.
fn with_cubes(cubes: &[(&str, Transform)]) -> Harness {
    let mut editor = open(|app| {
        cubes
            .iter()
            .for_each(|(name, place)| _ = cube(app, name, *place))
    });
    let names = Vec::from_iter(cubes.iter().map(|(name, _)| name));
    editor.act("selection.set", json!({ "entities": names }));
    editor
}

/// A point on the ring that turns around Y.
pub fn on_y_ring(editor: &Harness, centre: Vec3, degrees: f32) -> Vec2 {
    let view = editor.world().resource::<backstage_viewport::SceneView>();
    let radius = 80.0 * view.sight().unwrap().units_per_px(centre);
    editor.on_screen(centre + Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z * radius)
}

/// Where the X handle of a gizmo at `pivot` is gripped, and where that is after a move along X.
fn grip_and_goal(editor: &Harness, pivot: Vec3, distance: f32) -> (Vec2, Vec2) {
    let grip = editor.find("X handle").rect.center();
    let px_per_unit = editor.on_screen(pivot + Vec3::X) - editor.on_screen(pivot);
    assert!(
        (grip - editor.on_screen(pivot)).angle_to(px_per_unit).abs() < 0.01,
        "the gizmo sits on its pivot"
    );
    (grip, grip + px_per_unit * distance)
}

#[test]
fn a_child_moves_one_world_unit_in_one_step_at_any_display_scale() {
    for scale in [1.0, 1.5, 2.0] {
        let mut editor = under_a_parent(scale);
        let (start, local) = (editor.position("Child"), *editor.get::<Transform>("Child"));
        let (grip, goal) = grip_and_goal(&editor, start, 1.0);
        editor.drag(grip, goal);
        assert_near(editor.position("Child"), start + Vec3::X, 0.01);
        assert_eq!(
            (editor.steps(), editor.selected()),
            (1, vec!["Child".to_owned()])
        );
        editor.ctrl(KeyCode::KeyZ);
        assert_eq!(editor.get::<Transform>("Child"), &local);
    }
}

#[test]
fn a_selected_child_of_a_selected_parent_moves_once() {
    let mut editor = under_a_parent(1.0);
    editor.act("selection.set", json!({ "entities": ["Parent", "Child"] }));
    editor.press(KeyCode::KeyF);
    let start = editor.position("Child");
    let (grip, goal) = grip_and_goal(&editor, editor.position("Parent"), -1.0);
    editor.drag(grip, goal);
    assert_near(editor.position("Child"), start - Vec3::X, 0.01);
}

#[test]
fn a_drag_along_one_axis_changes_one_number_in_the_file_and_ctrl_snaps() {
    let mut editor = open_level();
    editor.click("Door");
    let (grip, goal) = grip_and_goal(&editor, editor.position("Door"), -1.4);
    editor.holding(KeyCode::ControlLeft, |editor| editor.drag(grip, goal));
    assert_eq!(
        editor.text(),
        LEVEL.replace("(4.0, 0.0, 0.0)", "(2.5, 0.0, 0.0)")
    );
}

#[test]
fn escape_cancels_a_drag_and_a_click_on_a_handle_is_no_step() {
    let mut editor = under_a_parent(1.0);
    let start = editor.position("Child");
    let (grip, goal) = grip_and_goal(&editor, start, 2.0);
    editor.click_at(grip);
    editor.begin_drag(MouseButton::Left, grip, goal);
    assert_near(editor.position("Child"), start + 2.0 * Vec3::X, 0.01);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!((editor.position("Child"), editor.steps()), (start, 0));
    assert_eq!(editor.selected(), ["Child"]);
}

#[test]
fn e_rotates_around_a_world_axis_and_r_scales_along_the_entitys_own() {
    let mut editor = under_a_parent(1.0);
    let (centre, before) = (
        editor.position("Child"),
        editor.get::<GlobalTransform>("Child").rotation(),
    );
    let [from, to] = [-35.0, 35.0].map(|it| on_y_ring(&editor, centre, it));
    editor.press(KeyCode::KeyE);
    editor.drag(from, to);
    let (axis, angle) =
        (editor.get::<GlobalTransform>("Child").rotation() * before.inverse()).to_axis_angle();
    assert_near(axis * angle.signum(), Vec3::Y, 1e-3);
    assert!(angle > 0.5);
    assert_near(editor.position("Child"), centre, 1e-4);

    editor.press(KeyCode::KeyR);
    let (middle, grip) = (
        editor.on_screen(centre),
        editor.find("Y handle").rect.center(),
    );
    editor.drag(grip, middle + (grip - middle) * 2.0);
    assert_near(
        editor.get::<Transform>("Child").scale,
        Vec3::new(1.0, 2.0, 1.0),
        0.02,
    );
    assert_eq!(editor.steps(), 2);
}

#[test]
fn in_2d_a_sprite_follows_the_pointer_and_keeps_its_depth() {
    let mut editor = Harness::new(|app| {
        app.world_mut()
            .spawn((Camera2d, Transform::from_xyz(50_000.0, 0.0, 0.0)));
        let sprite = Sprite::from_color(Color::WHITE, Vec2::splat(60.0));
        app.world_mut().spawn((
            Name::new("Ship"),
            sprite,
            Transform::from_xyz(50_200.0, 100.0, 3.0),
        ));
    });
    editor.press(KeyCode::F1);
    let start = editor.position("Ship");
    editor.click_at(editor.on_screen(start));
    let goal = start + Vec3::new(-300.0, -120.0, 0.0);
    editor.drag(editor.on_screen(start), editor.on_screen(goal));
    assert_near(editor.position("Ship"), goal, 0.5);
    assert_eq!(editor.position("Ship").z, 3.0);
}
