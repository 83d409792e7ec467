//! The handles of "Edit collider".

use super::*;

#[test]
fn a_handle_resizes_a_collider_under_any_parent_in_one_step_and_escape_cancels() {
    let child = r#"(id: "c", parent: "rig", name: "Child", components: {"Transform": (), "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5))})"#;
    let mut editor = open_with(&[RIG, child]);
    let before = editor.text();
    select(&mut editor, "Rig/Child");
    editor.press(KeyCode::KeyC);
    assert!(editor.find_all("X handle").is_empty());
    // The child's X is the world's Y, at twice the size.
    let (top, higher) = (Vec3::new(1.0, 4.0, 0.0), Vec3::new(1.0, 4.62, 0.0));
    editor.holding(KeyCode::ControlLeft, |editor| {
        pull(editor, "+X", top, higher)
    });
    assert_eq!(
        editor.text(),
        before.replace("(0.5, 0.5, 0.5)", "(0.8, 0.5, 0.5)")
    );
    assert_eq!(editor.steps(), 1);

    let grip = editor.find("Collider +Y handle").rect.center();
    editor.click_at(grip);
    editor.begin_drag(MouseButton::Left, grip, grip - Vec2::X * 60.0);
    let half_extents = Vec3::new(0.8, 0.5, 0.5);
    assert_ne!(
        shape(&editor, "Rig/Child"),
        ColliderShape::Cuboid { half_extents }
    );
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(
        shape(&editor, "Rig/Child"),
        ColliderShape::Cuboid { half_extents }
    );
    assert_eq!(
        (editor.steps(), editor.selected()),
        (1, vec!["Child".to_owned()])
    );

    editor.press(KeyCode::KeyW);
    assert!(editor.shows("X handle") && !editor.shows("Collider +X handle"));
}

#[test]
fn a_point_of_a_hull_moves_and_the_others_keep_their_places_in_the_file() {
    let points =
        "[(0.0, 0.0, 0.0), (0.2, 0.2, 0.2), (2.0, 0.0, 0.0), (0.0, 2.0, 0.0), (0.0, 0.0, 2.0)]";
    let hull = format!(
        r#"(id: "h", name: "Wedge", components: {{"Transform": (), "Collider": ConvexHull(points: {points})}})"#
    );
    let mut editor = open_with(&[&hull]);
    let before = editor.text();
    select(&mut editor, "Wedge");
    editor.menu("Physics", "Edit collider");
    editor.hold(KeyCode::ShiftLeft);
    editor.holding(KeyCode::ControlLeft, |editor| {
        pull(editor, "point 2", Vec3::X * 2.0, Vec3::X * 3.0)
    });
    editor.release(KeyCode::ShiftLeft);
    assert_eq!(
        editor.text(),
        before.replace("(2.0, 0.0, 0.0)", "(3.0, 0.0, 0.0)")
    );
    let mut game = ship(&mut editor);
    game.frames(2);
    assert!(surface_at(&mut game, 2.5, 0.1).is_some());
}

#[test]
fn a_collider_that_is_made_from_a_mesh_has_no_handles() {
    let mut editor = open_with(&[
        r#"(id: "b", name: "Box", components: {"Mesh3d": (Asset("box")), "MeshCollider": ConvexHull})"#,
    ]);
    select(&mut editor, "Box");
    editor.press(KeyCode::KeyC);
    assert!(editor.shows("Collider of Box") && !editor.shows("Collider point"));
    assert!(editor.shows("X handle"));
}
