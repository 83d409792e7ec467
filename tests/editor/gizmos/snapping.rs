//! Snapping to the grid and to surfaces, and the readout.

use super::*;

#[test]
fn a_move_snaps_to_the_lines_of_the_grid_and_ctrl_does_the_opposite() {
    let start = Vec3::new(0.2, 0.3, 0.1);
    let mut editor = with_cubes(&[("Box", Transform::from_translation(start))]);
    editor.click("Snap to steps");
    let (grip, goal) = grip_and_goal(&editor, start, 1.2);
    editor.begin_drag(MouseButton::Left, grip, goal);
    assert_near(editor.position("Box"), start.with_x(1.5), 1e-6);
    assert!(editor.shows("X +1.30"));
    editor.hold(KeyCode::ControlLeft);
    editor.frames(1);
    assert_near(editor.position("Box"), start.with_x(1.4), 0.01);
    editor.release(KeyCode::ControlLeft);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(editor.position("Box"), start.with_x(1.5));
    assert!(!editor.shows("X +1.30"));
}

#[test]
fn with_shift_a_move_rests_the_selection_on_the_surface_under_the_pointer() {
    let table = Transform::from_xyz(-3.0, 1.0, 0.0).with_scale(Vec3::new(3.0, 2.0, 3.0));
    let mut editor = with_cubes(&[
        ("Table", table),
        ("Box", Transform::from_xyz(3.0, 0.0, 0.0)),
    ]);
    editor.click("Box");
    let (top, front) = (Vec3::new(-3.5, 2.0, 0.5), Vec3::new(-3.0, 1.0, 1.5));
    editor.hold(KeyCode::ShiftLeft);
    editor.begin_drag(
        MouseButton::Left,
        editor.on_screen(3.0 * Vec3::X),
        editor.on_screen(top),
    );
    editor.frames(2);
    assert_near(editor.position("Box"), top + 0.5 * Vec3::Y, 0.01);
    editor.move_to(editor.on_screen(front));
    editor.mouse(MouseButton::Left, ButtonState::Released);
    editor.release(KeyCode::ShiftLeft);
    assert_near(editor.position("Box"), front + 0.5 * Vec3::Z, 0.01);
    assert_eq!(editor.get::<Transform>("Box").rotation, Quat::IDENTITY);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.position("Box"), 3.0 * Vec3::X);

    editor.ctrl(KeyCode::Comma);
    editor.fill("Search preferences", "surfaces");
    editor.click("Tilt with surfaces");
    editor.click("Scene tab");
    editor.click("Snap to surfaces");
    editor.drag(editor.on_screen(3.0 * Vec3::X), editor.on_screen(front));
    assert_near(editor.position("Box"), front + 0.5 * Vec3::Z, 0.01);
    assert_near(*editor.get::<Transform>("Box").up(), Vec3::Z, 1e-4);
}
