//! Joints: wiring them up, editing them and saving them.

use super::*;

#[test]
fn a_joint_is_added_and_wired_up_in_the_inspector_and_holds_in_the_shipped_game() {
    let mut editor = open_with(&[
        HOOK,
        r#"(id: "ball", name: "Ball", components: {"Transform": (translation: (0.0, 3.0, 0.0)), "RigidBody": Dynamic})"#,
    ]);
    select(&mut editor, "Ball");
    add(&mut editor, "Ball", "ImpulseJoint");
    assert!(editor.shows("Drag an entity with a rigid body"));
    editor.drag(
        editor.find("Hook").rect.center(),
        editor.find("Other body").rect.center(),
    );
    assert!(!editor.shows("Drag an entity with a rigid body"));
    editor.click("Kind");
    editor.click("Rope");
    editor.fill("Kind max distance", "2");
    add(&mut editor, "Ball", "Collider");
    assert!(
        editor.text().contains(r#"other_body: Entity("hook")"#),
        "{}",
        editor.text()
    );

    let mut game = ship(&mut editor);
    game.frames(45);
    assert_near(
        named::<Transform>(&mut game, "Ball").translation,
        Vec3::Y * 2.0,
        0.05,
    );
}

#[test]
fn a_joint_follows_a_change_of_its_other_body_and_its_kind() {
    for joint in ["ImpulseJoint", "MultibodyJoint"] {
        let other = HOOK
            .replace("hook", "nail")
            .replace("Hook", "Nail")
            .replace("(0.0, 4.0", "(3.0, 4.0");
        let mut editor = open_with(&[HOOK, &other, BALL]);
        add(&mut editor, "Ball", joint);
        editor.act("play.step", json!({}));
        editor.act("play.stop", json!({}));
        for body in ["Ball", "Hook", "Nail"] {
            let bits = editor.entity(body).to_bits();
            set(&mut editor, "Ball", joint, "other_body", json!(bits));
            editor.act("play.step", json!({}));
            editor.act("play.edit_here", json!({}));
        }
        let hinge = json!({ "Revolute": { "axis": [0, 0, 1], "other_axis": [0, 0, 1], "limits": null, "motor": null } });
        set(&mut editor, "Ball", joint, "kind", hinge);
        play(&mut editor, 20);
        assert_near(editor.position("Ball"), editor.position("Nail"), 0.05);

        editor.act("entity.delete", json!({ "entities": ["Nail"] }));
        editor.frames(5);
        assert!(editor.position("Ball").y < 3.9, "{joint} lets go");
        editor.act("edit.undo", json!({}));
        editor.frames(20);
        assert_near(editor.position("Ball"), editor.position("Nail"), 0.05);
        editor.act(
            "entity.remove_component",
            json!({ "entity": "Ball", "component": joint }),
        );
        editor.frames(10);
        assert!(editor.position("Ball").y < 3.9, "{joint} is gone");
    }
}

#[test]
fn an_axis_that_is_typed_in_parts_is_saved_as_it_is_shown() {
    let joint = r#""ImpulseJoint": (other_body: Entity("hook"), kind: Revolute(axis: (0, 1, 0))), "RigidBody""#;
    let mut editor = open_with(&[HOOK, &BALL.replace(r#""RigidBody""#, joint)]);
    select(&mut editor, "Ball");
    let ball = editor.entity("Ball");
    assert_eq!(
        backstage_undo::drifted_components(editor.world_mut(), ball),
        []
    );
    set(
        &mut editor,
        "Ball",
        "ImpulseJoint",
        "kind.axis.x",
        json!(1.0),
    );
    set(
        &mut editor,
        "Ball",
        "ImpulseJoint",
        "kind.axis.z",
        json!(1.0),
    );
    let axis = |editor: &Harness| {
        editor
            .get::<ImpulseJoint>("Ball")
            .data
            .as_ref()
            .local_basis2()
            * Vec3::X
    };
    let before = axis(&editor);
    save_and_reopen(&mut editor);
    assert_near(axis(&editor), before, 1e-4);
}
