//! Axis views, orthographic views, the orientation widget, and aligning with cameras.

use backstage_viewport::{landing_point, surface_under};
use bevy::prelude::*;
use bevy_backstage::json;

use super::*;
use crate::common::*;

#[track_caller]
fn assert_looks(editor: &Harness, along: Vec3, is_orthographic: bool) {
    let sight = sight(editor);
    assert_near(*sight.eye().forward(), along, 1e-5);
    assert_eq!(
        (sight.is_orthographic(), sight.is_2d()),
        (is_orthographic, false)
    );
}

#[test]
fn keys_the_menu_and_the_widget_look_along_the_axes() {
    let mut editor = open(|app| _ = cube(app, "Block", Transform::from_xyz(2.0, 1.0, -3.0)));
    assert_eq!(sight(&editor).grid_normal(), Dir3::Y);
    editor.press(KeyCode::Digit1);
    assert_looks(&editor, Vec3::NEG_Z, true);
    assert_eq!(sight(&editor).grid_normal(), Dir3::Z);
    editor.ctrl(KeyCode::Digit3);
    assert_looks(&editor, Vec3::X, true);
    assert_eq!(sight(&editor).grid_normal(), Dir3::X);
    editor.menu("Views", "Front view");
    editor.click("Top side");
    assert_looks(&editor, Vec3::NEG_Y, true);
    assert!(editor.shows("Top projection"));

    // The renderer, the editor's maths and picking agree.
    let (block, view) = (editor.position("Block"), editor.find("Scene view").rect);
    let camera = scene_cameras(&mut editor)[0];
    let camera = editor.world().entity(camera);
    let drawn_at = camera
        .get::<Camera>()
        .unwrap()
        .world_to_viewport(camera.get().unwrap(), block);
    let drawn_at = view.min + drawn_at.unwrap();
    assert!(drawn_at.distance(editor.on_screen(block)) < 0.5);
    let top = sight(&editor);
    assert_eq!(
        top.units_per_px(block),
        top.units_per_px(block + Vec3::Y * 500.0)
    );
    let (point, normal) =
        surface_under(editor.world_mut(), &top, drawn_at.to_array().into(), &[]).unwrap();
    assert_near(point, block + Vec3::Y * 0.5, 0.02);
    assert_eq!((point.y, normal), (1.5, Vec3::Y));
    editor.click_at(drawn_at);
    assert_eq!(editor.selected(), ["Block"]);

    // The wheel zooms to the pointer, and the right button pans.
    editor.scroll(2.0);
    assert!(sight(&editor).units_per_px(block) < top.units_per_px(block));
    assert!(editor.on_screen(block).distance(drawn_at) < 0.5);
    editor.drag_with(MouseButton::Right, view.min + 40.0, view.min + 70.0);
    assert!(editor.on_screen(block).distance(drawn_at + 30.0) < 0.5);

    // The ball that faces the eye turns the view around.
    editor.click("Top side");
    assert_looks(&editor, Vec3::Y, true);
    editor.press(KeyCode::Digit1);
    let front = sight(&editor);
    let at = front.project(Vec3::new(-2.0, 3.0, 0.0)).unwrap();
    assert_near(
        landing_point(editor.world_mut(), &front, at),
        Vec3::new(-2.0, 3.0, 0.0),
        0.02,
    );
    assert_eq!(editor.selected(), ["Block"]);
}

#[test]
fn turning_away_from_an_axis_brings_perspective_back_unless_it_was_switched_off() {
    let mut editor = open(|_| {});
    let turn = |editor: &mut Harness| {
        let (before, grip) = (
            sight(editor).eye(),
            editor.find("Orientation").rect.center(),
        );
        editor.drag(grip + 20.0, grip + Vec2::new(-10.0, 25.0));
        assert!(sight(editor).eye().rotation.angle_between(before.rotation) > 0.1);
    };
    editor.press(KeyCode::Digit3);
    turn(&mut editor);
    assert!(!sight(&editor).is_orthographic());
    let scale = sight(&editor).units_per_px(Vec3::ZERO);
    editor.click("Perspective projection");
    assert!((sight(&editor).units_per_px(Vec3::ZERO) - scale).abs() < 1e-5);
    editor.press(KeyCode::Digit3);
    turn(&mut editor);
    assert!(sight(&editor).is_orthographic());
    editor.press(KeyCode::Digit5);
    assert!(!sight(&editor).is_orthographic());

    editor.click("2D mode");
    assert!(
        sight(&editor).is_2d() && sight(&editor).is_orthographic() && !editor.shows("Orientation")
    );
    editor.click("UI mode");
    editor.click("3D mode");
    assert!(!sight(&editor).is_2d() && !editor.world().resource::<SceneView>().is_ui());
}

#[test]
fn a_camera_is_aligned_to_the_view_in_one_step_and_the_view_to_a_camera() {
    let tilted = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_euler(
        EulerRot::YXZ,
        1.0,
        -0.4,
        0.3,
    ));
    let mut editor = open(|app| {
        let rig = Transform::from_xyz(5.0, 0.0, 5.0)
            .with_rotation(Quat::from_rotation_y(1.2))
            .with_scale(Vec3::splat(2.0));
        let spare = Camera {
            is_active: false,
            ..default()
        };
        let drone = (Name::new("Drone"), Camera3d::default(), spare, tilted);
        app.world_mut().spawn((
            Name::new("Rig"),
            rig,
            Visibility::default(),
            children![drone],
        ));
        app.world_mut()
            .spawn((Name::new("Flat"), Transform::from_scale(Vec3::ZERO)));
    });
    let assert_aligned = |editor: &Harness, name: &str| {
        let (eye, place) = (sight(editor).eye(), editor.get::<GlobalTransform>(name));
        assert_near(place.translation(), eye.translation, 1e-3);
        assert_near(*place.forward(), *eye.forward(), 1e-4);
        assert_near(*place.up(), *eye.up(), 1e-4);
    };
    let (centre, start) = (
        editor.find("Scene view").rect.center(),
        editor.position("Camera"),
    );
    editor.holding(KeyCode::AltLeft, |editor| {
        editor.drag(centre, centre + 80.0)
    });
    editor.holding(KeyCode::ShiftLeft, |editor| editor.ctrl(KeyCode::KeyF));
    assert_aligned(&editor, "Camera");
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!((editor.position("Camera"), editor.steps()), (start, 0));

    editor.act("selection.set", json!({ "entities": ["Rig/Drone"] }));
    editor.press(KeyCode::Digit0);
    assert_aligned(&editor, "Rig/Drone");
    assert_eq!(editor.get::<Transform>("Rig/Drone"), &tilted);
    editor.press(KeyCode::Digit7);
    editor.menu("Views", "Align camera to view");
    assert_aligned(&editor, "Rig/Drone");
    assert_eq!(editor.position("Camera"), start);

    mark(&mut editor, Mark::Locked, "Rig", true);
    assert!(refusal(&mut editor, "view.align_camera", json!({})).contains("locked"));

    let before = sight(&editor);
    assert!(
        refusal(
            &mut editor,
            "view.align_to_camera",
            json!({ "entity": "Flat" })
        )
        .contains("scale")
    );
    assert_eq!(sight(&editor), before);
}
