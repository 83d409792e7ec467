//! The panel, under real input.

use super::*;

const ROW: &str = "Translation";

fn frames(editor: &Harness) -> Vec<f32> {
    keys(editor, 0, 0).into_iter().map(|it| it.0).collect()
}

/// The inspector has a label of the same name, which is above the panel.
fn in_row(editor: &Harness, frame: f32) -> Vec2 {
    at(editor, frame, &format!("Key {ROW}"))
}

#[test]
fn a_property_is_added_and_keyed_and_each_is_one_step() {
    let mut editor = with_clip();
    assert!(
        editor
            .try_entity("Hero")
            .is_some_and(|it| editor.world().get::<Animator>(it).is_some())
    );
    let steps = editor.steps();
    editor.click("Add property");
    editor.type_text("health cur");
    editor.press(KeyCode::Enter);
    assert_eq!(keys(&editor, 0, 0), [(0.0, 80.0)]);

    editor.click_at(at(&editor, 12.2, "Time ruler"));
    editor.fill("Value of Health current", "20");
    assert_eq!(keys(&editor, 0, 0), [(0.0, 80.0), (12.0, 20.0)]);
    assert_eq!(editor.get::<Health>("Hero").current, 20.0);
    assert_eq!(editor.steps(), steps + 2);
    editor.click("Key Health current");
    assert_eq!(keys(&editor, 0, 0), [(0.0, 80.0)]);
    editor.ctrl(KeyCode::KeyZ);

    editor.fill("Length", "2");
    editor.fill("Frame rate", "60");
    editor.click("Loop");
    editor.ctrl(KeyCode::KeyS);
    let saved = editor.read(CLIP);
    for part in [
        "length: 2.0",
        "frame_rate: 60",
        "is_looping: true",
        "(time: 0.4, value: 20.0, tangent: Auto)",
    ] {
        assert!(saved.contains(part), "{saved}");
    }
    assert!(
        editor.read(LEVEL_FILE).contains(CLIP) && editor.read(LEVEL_FILE).contains("current: 80.0")
    );
}

#[test]
fn keys_are_selected_moved_copied_and_deleted() {
    let mut editor = with_walk();
    let steps = editor.steps();
    editor.drag(in_row(&editor, 15.0), in_row(&editor, 9.7));
    assert_eq!(
        (frames(&editor), editor.steps()),
        (vec![0.0, 10.0], steps + 1)
    );

    // Over the other key and back out again, and then called off.
    editor.begin_drag(
        MouseButton::Left,
        in_row(&editor, 10.0),
        in_row(&editor, 0.0),
    );
    assert_eq!(frames(&editor), [0.0]);
    editor.move_to(in_row(&editor, 4.0));
    assert_eq!(frames(&editor), [0.0, 4.0]);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(
        (frames(&editor), editor.steps()),
        (vec![0.0, 10.0], steps + 1)
    );

    editor.drag(
        in_row(&editor, 13.0) + Vec2::Y * 20.0,
        in_row(&editor, -1.0),
    );
    editor.ctrl(KeyCode::KeyD);
    assert_eq!(frames(&editor), [0.0, 10.0, 11.0, 21.0]);
    editor.ctrl(KeyCode::KeyC);
    editor.click_at(at(&editor, 25.0, "Time ruler"));
    editor.ctrl(KeyCode::KeyV);
    assert_eq!(frames(&editor), [0.0, 10.0, 11.0, 21.0, 25.0, 35.0]);
    assert_eq!(timeline(&editor).length, 35.0 / 30.0);

    editor.click_at(in_row(&editor, 11.0));
    editor.holding(KeyCode::ShiftLeft, |it| it.click_at(in_row(it, 21.0)));
    editor.press(KeyCode::Delete);
    editor.press(KeyCode::Delete);
    assert_eq!(frames(&editor), [0.0, 10.0, 25.0, 35.0]);
    assert!(
        editor.try_entity("Hero").is_some(),
        "the second Delete is not for the entity"
    );
}

#[test]
fn the_transport_steps_plays_and_the_wheel_zooms_about_the_pointer() {
    let mut editor = with_walk();
    editor.click("First frame");
    assert_eq!(x_of(&editor, "Hero"), 0.0);
    editor.press(KeyCode::Period);
    assert_eq!(x_of(&editor, "Hero"), 3.0);
    editor.press(KeyCode::ArrowLeft);
    assert!((2.9..3.0).contains(&x_of(&editor, "Hero")));
    editor.press(KeyCode::Comma);
    editor.press(KeyCode::Space);
    editor.frames(10);
    assert!((0.3..2.7).contains(&x_of(&editor, "Hero")));
    editor.frames(60);
    assert_eq!(x_of(&editor, "Hero"), 3.0);

    let (key, goal) = (in_row(&editor, 15.0), in_row(&editor, 25.0));
    editor.move_to(key);
    editor.scroll(5.0);
    editor.frames(30);
    editor.drag(key, goal);
    assert!(
        (16.0..23.0).contains(&frames(&editor)[1]),
        "{:?}",
        frames(&editor)
    );
}

#[test]
fn the_curve_view_edits_values_and_tangents_and_draws_what_the_game_plays() {
    let mut editor = with_walk();
    editor.click("Unfold Translation");
    editor.click_at(editor.find("Key Translation X").rect.center() - Vec2::X * 150.0);
    editor.click("Curves");
    let area = editor.find("Keys").rect;
    let place = |editor: &Harness, frame, value: f32| {
        at(editor, frame, "Keys").with_y(area.max.y - area.height() * (value / 3.0 + 0.15) / 1.3)
    };
    editor.drag(place(&editor, 15.0, 3.0), place(&editor, 24.0, 2.0));
    let (frame, value) = keys(&editor, 0, 0)[1];
    assert!(
        frame == 24.0 && (value - 2.0).abs() < 0.05,
        "{frame} {value}"
    );
    assert_eq!(keys(&editor, 0, 1), [(0.0, 1.0), (15.0, 1.0)]);

    let first = place(&editor, 0.0, 0.0);
    editor.click_with(MouseButton::Right, first);
    editor.click("Stepped tangents");
    assert_eq!(timeline(&editor).tracks[0].sample(0.7).x, 0.0);
    editor.drag(first + Vec2::X * 40.0, place(&editor, 6.0, 1.6));
    let Tangent::Free { outgoing, .. } = timeline(&editor).tracks[0].curves[0].keys[0].tangent
    else {
        panic!("a handle makes its tangent free");
    };
    assert!((outgoing - 8.0).abs() < 0.3, "{outgoing}");

    let drawn = drawn_curve(&editor);
    editor.act("play.step", json!({ "frames": 3 }));
    editor.frames(8);
    for _ in 0..12 {
        editor.act("play.step", json!({ "frames": 3 }));
        editor.frames(6);
        let player = editor.get::<AnimationPlayer>("Hero");
        let time = player.playing_animations().next().unwrap().1.seek_time();
        let played = place(&editor, time * 30.0, x_of(&editor, "Hero"));
        assert!(
            drawn.iter().any(|it| it.distance(played) < 2.5),
            "at {time} s"
        );
    }
}

/// The points of the line that has the colour of X in the panel.
fn drawn_curve(editor: &Harness) -> Vec<Vec2> {
    let area = editor.find("Keys").rect;
    let color = backstage_ui::theme::colors().axes[0];
    let mut outputs = editor.world().try_query::<&bevy_egui::EguiRenderOutput>();
    let outputs = outputs.as_mut().unwrap().iter(editor.world());
    let vertices =
        outputs
            .flat_map(|it| it.paint_jobs.iter())
            .flat_map(|job| match &job.primitive {
                egui::epaint::Primitive::Mesh(mesh) => &mesh.vertices[..],
                egui::epaint::Primitive::Callback(_) => &[],
            });
    let points = vertices
        .filter(|it| it.color == color)
        .map(|it| Vec2::new(it.pos.x, it.pos.y));
    points.filter(|it| area.contains(*it)).collect()
}

#[test]
fn a_track_whose_target_is_gone_is_marked_kept_and_can_be_pointed_at_another() {
    let mut editor = with_clip();
    let params = json!({ "entity": "Lamp", "component": "PointLight", "path": "range" });
    editor.act("animation.add_track", params);
    editor.act(
        "entity.rename",
        json!({ "entity": "Lamp", "name": "Torch" }),
    );
    editor.act("selection.set", json!({ "entities": ["Torch"] }));
    editor.frames(3);
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.read(CLIP).contains("\"Lamp\""));
    let row = editor.find("Lamp / Point light range (missing)").rect;
    editor.click_with(MouseButton::Right, row.center() - Vec2::X * 40.0);
    editor.click("Point at the selected entity");
    editor.click_with(MouseButton::Right, row.center() - Vec2::X * 40.0);
    assert!(editor.shows("Torch / Point light range") && !editor.shows("missing"));
    editor.click("Remove track");
    assert!(timeline(&editor).tracks.is_empty());
}

#[test]
fn a_key_dragged_past_the_end_lengthens_the_clip_and_looking_at_a_value_changes_nothing() {
    let mut editor = with_walk();
    editor.begin_drag(
        MouseButton::Left,
        in_row(&editor, 15.0),
        in_row(&editor, 31.0),
    );
    editor.frames(3);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(timeline(&editor).length, 31.0 / 30.0);

    editor.click("Unfold Translation");
    editor.click_at(at(&editor, 7.0, "Time ruler"));
    let before = timeline(&editor).clone();
    for field in ["Value of Translation X", "Length"] {
        editor.click(field);
        editor.press(KeyCode::Enter);
    }
    assert_eq!(timeline(&editor), &before);

    editor.click("Curves");
    for height in [400.0, 300.0, 240.0, 180.0, 120.0, 60.0] {
        editor.resize(2.0 * height, height);
    }
}
