//! Bodies through edits, Play, Stop and saving.

use super::*;

#[test]
fn a_body_that_fell_and_was_moved_after_stop_reopens_as_authored() {
    let moving = BALL.replace(
        r#""RigidBody""#,
        r#""Velocity": (linear: (0.0, -1.0, 0.0)), "RigidBody""#,
    );
    let mut editor = open_with(&[FLOOR, &moving]);
    play(&mut editor, 25);
    assert!(editor.position("Ball").y < 1.0);
    editor.ctrl(KeyCode::KeyP);
    set(
        &mut editor,
        "Ball",
        "Transform",
        "translation.x",
        json!(3.0),
    );
    save_and_reopen(&mut editor);
    assert_eq!(
        editor.read(LEVEL_FILE),
        level(&[FLOOR, &moving.replace("(0.0, 2.0", "(3.0, 2.0")])
    );
    assert!((surface_at(&mut editor, 3.0, 0.0).unwrap() - 2.5).abs() < 1e-3);
    assert_eq!(editor.get::<Velocity>("Ball").linear, Vec3::NEG_Y);
}

#[test]
fn things_land_on_a_floor_that_was_deleted_brought_back_and_reopened() {
    let mut editor = open_with(&[FLOOR, BALL]);
    editor.click("Floor");
    editor.press(KeyCode::Delete);
    assert_eq!(editor.try_entity("Floor"), None);
    editor.ctrl(KeyCode::KeyZ);
    save_and_reopen(&mut editor);
    play(&mut editor, 30);
    assert_near(editor.position("Ball"), Vec3::Y * 0.5, 0.02);
}

#[test]
fn a_jointed_ball_scaled_through_zero_leaves_no_nan_in_the_world_or_the_file() {
    let joint = r#""ImpulseJoint": (other_body: Entity("hook"), kind: Spherical(), anchor: (0, 2, 0)), "RigidBody""#;
    let mut editor = open_with(&[HOOK, &BALL.replace(r#""RigidBody""#, joint)]);
    select(&mut editor, "Ball");
    editor.press(KeyCode::KeyR);
    let (middle, grip) = (
        editor.on_screen(editor.position("Ball")),
        editor.find("X handle").rect.center(),
    );
    editor.begin_drag(MouseButton::Left, grip, middle);
    editor.move_to(middle + (middle - grip) / 2.0);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(editor.steps(), 1);
    set(&mut editor, "Ball", "Transform", "scale", json!([0, 0, 0]));
    editor.press(KeyCode::KeyC);
    save_and_reopen(&mut editor);
    play(&mut editor, 5);
    editor.act("play.pause", json!({}));
    assert!(editor.get::<Transform>("Ball").is_finite());
    assert!(editor.get::<GlobalTransform>("Ball").affine().is_finite());
    assert_eq!(
        editor.get::<ImpulseJoint>("Ball").parent,
        editor.entity("Hook")
    );
}
