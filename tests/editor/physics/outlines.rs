//! Outlines, and the colliders-only view.

use super::*;

#[test]
fn the_selection_outlines_the_colliders_below_it_at_their_scaled_size() {
    let child = r#"(id: "c", parent: "rig", name: "Child", components: {"Transform": (), "Collider": Cuboid(half_extents: (1.0, 0.25, 0.5))})"#;
    let mut editor = open_with(&[FLOOR, RIG, child]);
    assert!(!editor.shows("Collider of"));
    select(&mut editor, "Rig");
    assert!(!editor.shows("Collider of Floor"));
    let corner =
        |bits: usize| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let corners = (0..8).map(|it| {
        editor.on_screen(Vec3::new(1.0, 3.0, 0.0) + corner(it) * Vec3::new(0.5, 2.0, 1.0))
    });
    let expected = corners.fold(Rect::EMPTY, |rect, it| rect.union_point(it));
    let drawn = editor.find("Collider of Child").rect;
    assert!(
        drawn.min.distance(expected.min) + drawn.max.distance(expected.max) < 2.0,
        "{drawn:?} {expected:?}"
    );
}

#[test]
fn the_colliders_only_view_shows_and_picks_colliders_and_not_meshes() {
    let mesh = r#"(id: "m", name: "Mesh", components: {"Transform": (translation: (0.0, 2.9, 3.0)), "Mesh3d": (Asset("box"))})"#;
    let mut editor = open_with(&[FLOOR, BALL, mesh]);
    let ball = editor.on_screen(editor.position("Ball"));
    editor.click_at(ball);
    assert_eq!(editor.selected(), ["Mesh"]);
    editor.press(KeyCode::Escape);

    editor.click("Colliders only");
    assert!(editor.shows("Collider of Ball") && editor.shows("Collider of Floor"));
    editor.click_at(ball);
    assert_eq!(editor.selected(), ["Ball"]);
    let floor = editor.on_screen(Vec3::new(-3.0, 0.0, 2.0));
    editor.holding(KeyCode::ShiftLeft, |editor| editor.click_at(floor));
    assert_eq!(editor.selected(), ["Ball", "Floor"]);

    editor.act("entity.lock", json!({ "entities": ["Ball"] }));
    // The floor's handles would cover the ball.
    editor.press(KeyCode::Escape);
    editor.click_at(ball);
    assert_eq!(editor.selected(), ["Floor"]);
    editor.press(KeyCode::KeyH);
    assert!(editor.shows("Collider of Ball") && !editor.shows("Collider of Floor"));
    let refused = refusal(
        &mut editor,
        "physics.drop_to_ground",
        json!({ "entities": ["Ball"] }),
    );
    assert!(refused.contains("locked"), "{refused}");

    editor.act(
        "prefab.create",
        json!({ "path": "mesh.prefab.ron", "entities": ["Mesh"] }),
    );
    editor.act("prefab.open", json!({ "path": "mesh.prefab.ron" }));
    assert!(!editor.shows("Collider of"));
    let refused = refusal(&mut editor, "physics.drop_to_ground", json!({}));
    assert!(refused.contains("no collider below"), "{refused}");
}
