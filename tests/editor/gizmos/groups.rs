//! Several entities under one set of handles.

use backstage_core::marks::Mark;

use super::*;

fn pair() -> Harness {
    let turned =
        Transform::from_xyz(-2.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    with_cubes(&[
        ("Left", turned),
        ("Right", Transform::from_xyz(2.0, 0.0, 0.0)),
    ])
}

/// A quarter turn around Y, by a drag that is a little off.
fn turn(editor: &mut Harness, centre: Vec3) {
    let (middle, from) = (editor.on_screen(centre), on_y_ring(editor, centre, -35.0));
    let to = middle + Vec2::from_angle(-87_f32.to_radians()).rotate(from - middle);
    editor.holding(KeyCode::ControlLeft, |editor| {
        editor.begin_drag(MouseButton::Left, from, to);
        assert!(editor.shows("+90.0°"));
        editor.mouse(MouseButton::Left, ButtonState::Released);
    });
}

#[test]
fn a_group_turns_rigidly_around_the_last_pivot_or_its_centre() {
    let mut editor = pair();
    editor.press(KeyCode::KeyE);
    turn(&mut editor, 2.0 * Vec3::X);
    assert_near(editor.position("Right"), 2.0 * Vec3::X, 1e-4);
    assert_near(editor.position("Left"), Vec3::new(2.0, 0.0, 4.0), 1e-4);
    assert_near(*editor.get::<Transform>("Left").forward(), Vec3::Z, 1e-4);

    editor.ctrl(KeyCode::KeyZ);
    editor.press(KeyCode::KeyZ);
    turn(&mut editor, Vec3::ZERO);
    assert_near(editor.position("Right"), -2.0 * Vec3::Z, 1e-4);
    assert_near(editor.position("Left"), 2.0 * Vec3::Z, 1e-4);
}

#[test]
fn a_stretch_of_a_group_reaches_each_member_along_the_same_direction() {
    let mut editor = pair();
    editor.press(KeyCode::KeyR);
    let (middle, grip) = (
        editor.on_screen(2.0 * Vec3::X),
        editor.find("X handle").rect.center(),
    );
    editor.holding(KeyCode::ControlLeft, |editor| {
        editor.begin_drag(MouseButton::Left, grip, middle + (grip - middle) * 2.03);
        assert!(editor.shows("X ×2.00"));
        editor.mouse(MouseButton::Left, ButtonState::Released);
    });
    assert_eq!(
        editor.get::<Transform>("Right").scale,
        Vec3::new(2.0, 1.0, 1.0)
    );
    assert_eq!(
        editor.get::<Transform>("Left").scale,
        Vec3::new(1.0, 1.0, 2.0)
    );
    assert_near(editor.position("Left"), -6.0 * Vec3::X, 1e-4);
}

#[test]
fn x_turns_the_handles_with_the_entity() {
    let mut editor = pair();
    editor.click("Left");
    editor.press(KeyCode::KeyX);
    let start = editor.position("Left");
    let grip = editor.find("Z handle").rect.center();
    editor.drag(
        grip,
        grip + editor.on_screen(start + Vec3::X) - editor.on_screen(start),
    );
    assert_near(editor.position("Left"), start + Vec3::X, 0.01);
}

#[test]
fn a_locked_entity_stays_and_one_that_the_game_despawns_drops_out() {
    let at = |x| Transform::from_xyz(x, 0.0, 0.0);
    let mut editor = with_cubes(&[("Gone", at(4.0)), ("Free", at(0.0)), ("Locked", at(-4.0))]);
    let (locked, gone) = (editor.entity("Locked"), editor.entity("Gone"));
    Mark::Locked.set(editor.world_mut(), locked, true);
    editor.frames(2);
    let (grip, goal) = grip_and_goal(&editor, Vec3::ZERO, 1.0);
    editor.begin_drag(MouseButton::Left, grip, goal);
    editor.world_mut().despawn(gone);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_near(editor.position("Free"), Vec3::X, 0.01);
    assert_eq!(editor.position("Locked").x, -4.0);
}

#[test]
fn what_the_game_does_to_another_part_of_the_transform_in_mid_drag_stays() {
    let mut editor = with_cubes(&[("Box", Transform::IDENTITY)]);
    let (grip, goal) = grip_and_goal(&editor, Vec3::ZERO, 1.0);
    editor.begin_drag(MouseButton::Left, grip, goal);
    let entity = editor.entity("Box");
    editor
        .world_mut()
        .get_mut::<Transform>(entity)
        .unwrap()
        .scale
        .y = 3.0;
    editor.move_to(goal + Vec2::X);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(
        editor.get::<Transform>("Box"),
        &Transform::from_scale(Vec3::new(1.0, 3.0, 1.0))
    );
}

#[test]
fn after_another_commit_has_cut_a_drag_short_the_view_shows_what_is_saved() {
    let mut editor = open_level();
    editor.click("Door");
    let (grip, goal) = grip_and_goal(&editor, editor.position("Door"), 1.0);
    editor.begin_drag(MouseButton::Left, grip, goal);
    set_field(&mut editor, "Hero", "Health.current", json!(1));
    editor.move_to(goal + Vec2::X * 30.0);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    let shown = editor.position("Door");
    assert_near(shown, Vec3::X * 5.0, 0.01);
    editor.act("scene.reset", json!({}));
    assert_eq!(editor.position("Door"), shown);
}
