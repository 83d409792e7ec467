//! Scrubbing and recording, and that a pose stays out of everything else.

use super::*;

#[test]
fn a_pose_reaches_no_file_copy_or_checkpoint() {
    let mut editor = with_walk();
    assert_eq!(x_of(&editor, "Hero"), 3.0);
    editor.ctrl(KeyCode::KeyS);
    assert!(
        editor
            .read(LEVEL_FILE)
            .contains("(translation: (0.0, 1.0, 0.0))")
    );
    let copied = editor.act("entity.copy", json!({ "entities": ["Hero"] }));
    assert!(!copied["text"].as_str().unwrap().contains("3.0"));

    let params = json!({ "entity": "Hero", "component": "Transform", "path": "translation.x", "value": 3.5 });
    assert!(refusal(&mut editor, "entity.set", params).contains("switch Record on"));
    set_field(&mut editor, "Hero", "Transform.scale.x", json!(2.0));
    editor.act("entity.delete", json!({ "entities": ["Hero"] }));
    editor.act("edit.undo", json!({}));
    seek(&mut editor, 0.5);
    assert_eq!(x_of(&editor, "Hero"), 3.0);

    editor.act("play.start", json!({}));
    editor.frames(5);
    editor.act("play.stop", json!({}));
    editor.frames(5);
    let rest = Transform::from_xyz(0.0, 1.0, 0.0).with_scale(Vec3::new(2.0, 1.0, 1.0));
    assert_eq!(editor.get::<Transform>("Hero"), &rest);
}

#[test]
fn a_clip_that_has_yet_to_follow_its_timeline_leaves_no_pose_behind() {
    let mut editor = with_walk();
    let handle = editor
        .world()
        .resource::<AssetServer>()
        .get_handle::<Timeline>(CLIP);
    let mut timelines = editor.world_mut().resource_mut::<Assets<Timeline>>();
    // As when the file is loaded again, and the timeline is there before the clip.
    timelines
        .get_mut_untracked(&handle.unwrap())
        .unwrap()
        .tracks
        .clear();
    editor.frames(2);
    editor.act("animation.preview", json!({}));
    assert_eq!(x_of(&editor, "Hero"), 0.0);
}

#[test]
fn the_preview_ends_with_its_button_its_panel_or_the_editor() {
    let endings: [fn(&mut Harness); 3] = [
        |it| it.click("Preview clip"),
        |it| _ = it.act("panel.console", json!({})),
        |it| _ = it.act("editor.toggle", json!({})),
    ];
    let mut editor = with_walk();
    editor.act(
        "entity.remove_component",
        json!({ "entities": ["Hero"], "component": "Walker" }),
    );
    set_field(&mut editor, "Hero", "Animator.is_playing", json!(false));
    for end in endings {
        seek(&mut editor, 0.5);
        editor.frames(3);
        assert_eq!(x_of(&editor, "Hero"), 3.0);
        end(&mut editor);
        editor.frames(8);
        assert_eq!(x_of(&editor, "Hero"), 0.0);
    }
    // The game's own player now holds the first frame, and the pose goes before it.
    editor.press(KeyCode::F1);
    seek(&mut editor, 0.5);
    assert_eq!(editor.get::<GlobalTransform>("Hero").translation().x, 3.0);
    editor.act("animation.preview", json!({}));
    assert_eq!(
        editor
            .get::<AnimationPlayer>("Hero")
            .playing_animations()
            .count(),
        1
    );
}

#[test]
fn a_handle_and_the_inspector_set_keys_while_recording() {
    let mut editor = with_clip();
    editor.click("Record keys");
    editor.click_at(at(&editor, 15.0, "Time ruler"));
    let (text, steps) = (editor.text(), editor.steps());
    let grip = editor.find("X handle").rect.center();
    let unit = editor.on_screen(Vec3::new(1.0, 1.0, 0.0)) - editor.on_screen(Vec3::Y);
    editor.begin_drag(MouseButton::Left, grip, grip + 2.0 * unit);
    editor.move_to(grip + unit);
    assert!((x_of(&editor, "Hero") - 1.0).abs() < 0.1);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(
        keys(&editor, 0, 0),
        [(0.0, 0.0), (15.0, x_of(&editor, "Hero"))]
    );
    assert_eq!(editor.steps(), steps + 1);

    editor.click_at(at(&editor, 10.0, "Time ruler"));
    editor.fill("Rotation Y", "170");
    editor.click_at(at(&editor, 20.0, "Time ruler"));
    // It goes on the short way round.
    let turn = Quat::from_rotation_y(-100_f32.to_radians()).to_array();
    set_field(&mut editor, "Hero", "Transform.rotation", json!(turn));
    assert_eq!(
        keys(&editor, 1, 1),
        [(0.0, 0.0), (10.0, 170.0), (20.0, 260.0)]
    );
    assert_eq!((editor.text(), editor.steps()), (text, steps + 3));

    set_field(&mut editor, "Door", "Transform.translation.x", json!(7.0));
    assert!(
        editor.text().contains("7.0"),
        "an entity that the clip cannot reach is edited as ever"
    );
}

#[test]
fn numbers_colours_and_flags_of_children_are_recorded_and_posed() {
    let mut editor = with_clip();
    editor.act("animation.record", json!({}));
    seek(&mut editor, 1.0);
    let red = json!({ "Srgba": { "red": 1.0, "green": 0.0, "blue": 0.0, "alpha": 1.0 } });
    set_field(&mut editor, "Lamp", "PointLight.color", red);
    set_field(&mut editor, "Lamp", "PointLight.range", json!(40.0));
    set_field(&mut editor, "Lamp", "Visibility", json!("Hidden"));
    set_field(&mut editor, "Hero", "Health.regenerates", json!(true));
    let look = |editor: &Harness| {
        let light = editor.get::<PointLight>("Lamp");
        let flags = (
            *editor.get::<Visibility>("Lamp"),
            editor.get::<Health>("Hero").regenerates,
        );
        (light.color.to_srgba().to_hex(), light.range, flags)
    };
    seek(&mut editor, 0.5);
    assert_eq!(
        look(&editor),
        ("#FF7F7F".into(), 30.0, (Visibility::Inherited, false))
    );
    seek(&mut editor, 1.0);
    assert_eq!(
        look(&editor),
        ("#FF0000".into(), 40.0, (Visibility::Hidden, true))
    );
    editor.act("animation.preview", json!({}));
    assert_eq!(
        look(&editor),
        ("#FFFFFF".into(), 20.0, (Visibility::Inherited, false))
    );
    assert_eq!(
        editor.get::<PointLight>("Lamp").color,
        PointLight::default().color
    );
}

#[test]
fn a_nudge_starts_from_the_pose_and_one_drag_can_record_more_than_half_a_turn() {
    let mut editor = with_walk();
    editor.act("animation.record", json!({}));
    editor.act("arrange.nudge_right", json!({}));
    assert_eq!(keys(&editor, 0, 0)[1], (15.0, 3.1));

    editor.press(KeyCode::KeyE);
    let centre = editor.position("Hero");
    let ring = |editor: &Harness, degrees| crate::gizmos::on_y_ring(editor, centre, degrees);
    editor.begin_drag(MouseButton::Left, ring(&editor, 30.0), ring(&editor, 60.0));
    for step in 3..=10 {
        editor.move_to(ring(&editor, 30.0 * step as f32));
    }
    editor.mouse(MouseButton::Left, ButtonState::Released);
    let turn = keys(&editor, 1, 1)[1].1;
    assert!((190.0..360.0).contains(&turn), "{turn}");
}

#[test]
fn neither_a_key_nor_a_pose_scales_a_camera_to_zero() {
    let mut editor = with_clip();
    let camera = json!({ "name": "Eye", "parent": "Hero", "components": { "Camera3d": {} } });
    editor.act("animation.record", json!({}));
    seek(&mut editor, 1.0);
    set_field(&mut editor, "Hero", "Transform.scale.z", json!(0.0));
    editor.act("animation.record", json!({}));
    seek(&mut editor, 0.0);
    editor.act("entity.spawn", camera);
    seek(&mut editor, 1.0);
    assert_eq!(editor.get::<GlobalTransform>("Hero").scale(), Vec3::ONE);

    editor.act("animation.record", json!({}));
    let flat = json!({ "entity": "Hero", "component": "Transform", "path": "scale.x", "value": 0 });
    assert!(refusal(&mut editor, "entity.set", flat).contains("scaled to zero"));
}
