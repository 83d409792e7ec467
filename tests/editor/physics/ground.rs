//! "Drop to the ground".

use super::*;

#[test]
fn dropping_lands_a_pile_under_any_parent_in_one_step_and_lifts_what_has_sunk() {
    let child = r#"(id: "c", parent: "rig", name: "Child", components: {"Transform": (translation: (2.0, 0.5, 0.0)), "Collider": ()}),"#;
    let prop = r#"(id: "p", name: "Prop", components: {"Transform": (translation: (5.0, 0.3, 0.0)), "Mesh3d": (Asset("box"))}),"#;
    let mut editor = open_with(&[FLOOR, BALL, RIG, child, prop]);
    editor.act(
        "selection.set",
        json!({ "entities": ["Rig/Child", "Ball", "Prop"] }),
    );
    for _ in 0..2 {
        editor.menu("Physics", "Drop to the ground");
        editor.frames(1);
        assert_near(editor.position("Ball"), Vec3::Y * 0.5, 2e-3);
        assert_near(editor.position("Rig/Child"), Vec3::Y * 2.0, 2e-3);
        assert_near(editor.position("Prop"), Vec3::new(5.0, 1.0, 0.0), 2e-3);
        assert_eq!(editor.steps(), 1);
    }
    let result =
        (editor.world_mut()).run_action("physics.drop_to_ground", json!({ "entities": ["Floor"] }));
    assert_eq!(
        result,
        Err(ActionError::failed("There is no collider below Floor"))
    );
}

#[test]
fn what_has_landed_on_a_steep_edge_stays_there() {
    let block = r#"(id: "b", name: "Block", components: {"Transform": (translation: (0.95, 0.5, 0.0)), "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5))}),"#;
    let mut editor = open_with(&[FLOOR, BALL, block]);
    for _ in 0..3 {
        editor.act("physics.drop_to_ground", json!({ "entities": ["Ball"] }));
        assert_near(editor.position("Ball"), Vec3::Y * 1.218, 5e-3);
    }
}

#[test]
fn a_mirrored_box_lands_on_a_mirrored_floor() {
    let floor = FLOOR.replace("(20.0, 1.0, 20.0)", "(-20.0, 1.0, 20.0)");
    let block = r#"(id: "b", name: "Block", components: {"Transform": (translation: (0.0, 3.0, 0.0), scale: (-1.0, 2.0, 1.0)), "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5))}),"#;
    let mut editor = open_with(&[&floor, block]);
    editor.act("physics.drop_to_ground", json!({ "entities": ["Block"] }));
    assert_near(editor.position("Block"), Vec3::Y, 2e-3);
}
