//! Selecting and moving about in the Scene view.

use backstage_core::guest::EditorOnly;
use backstage_testing::Harness;
use backstage_viewport::{SceneView, Sight};
use bevy::{input::ButtonState, prelude::*};

use crate::common::*;

fn sight(editor: &Harness) -> Sight {
    editor.world().resource::<SceneView>().sight().unwrap()
}

#[test]
fn what_is_under_the_pointer_is_selected_at_any_display_scale() {
    for scale in [1.0, 1.5, 2.0] {
        let mut editor = Harness::builder().scale_factor(scale).start(|app| {
            game(app);
            cube(
                app,
                "Small",
                Transform::from_xyz(3.0, 0.0, 1.0).with_scale(Vec3::splat(0.2)),
            );
            cube(
                app,
                "Behind",
                Transform::from_xyz(3.5, -1.0, -1.0).with_scale(Vec3::splat(2.0)),
            );
        });
        editor.press(KeyCode::F1);
        let (small, view) = (editor.position("Small"), editor.find("Scene view").rect);

        // Where Bevy's renderer would draw it, which the editor's own maths must agree with.
        let mut cameras = editor
            .world_mut()
            .query_filtered::<(&Camera, &GlobalTransform), (With<EditorOnly>, With<Camera3d>)>();
        let (camera, eye) = cameras.single(editor.world()).unwrap();
        let drawn_at = view.min + camera.world_to_viewport(eye, small).unwrap();
        assert!(drawn_at.distance(editor.on_screen(small)) < 1.0);

        editor.click_at(drawn_at);
        assert_eq!(editor.selected(), ["Small"]);
        editor.click_at(view.min + 20.0);
        assert!(editor.selected().is_empty());
    }
}

#[test]
fn ctrl_click_adds_and_a_light_is_selected_by_its_icon() {
    let mut editor = open(|app| {
        cube(app, "Block", Transform::from_xyz(-4.0, 0.0, 0.0));
        app.world_mut().spawn((
            Name::new("Lamp"),
            PointLight::default(),
            Transform::from_xyz(3.0, 2.0, 0.0),
        ));
    });
    editor.click_at(editor.on_screen(editor.position("Block")));
    editor.holding(KeyCode::ControlLeft, |editor| {
        editor.click_at(editor.on_screen(editor.position("Lamp")))
    });
    assert_eq!(editor.selected(), ["Block", "Lamp"]);
}

#[test]
fn a_2d_game_opens_in_2d_and_the_topmost_thing_is_selected() {
    let mut editor = Harness::new(|app| {
        let (mesh, paint) = (
            app.world_mut().add_asset(Circle::new(80.0)),
            app.world_mut().add_asset::<ColorMaterial>(Color::WHITE),
        );
        let world = app.world_mut();
        world.spawn(Camera2d);
        world.spawn((
            Name::new("Disc"),
            Mesh2d(mesh),
            MeshMaterial2d(paint),
            Transform::from_xyz(0.0, 0.0, 1.0),
        ));
        world.spawn((
            Name::new("Floor"),
            Sprite::from_color(Color::WHITE, Vec2::new(900.0, 300.0)),
        ));
    });
    editor.press(KeyCode::F1);
    assert!(sight(&editor).is_2d());
    editor.click_at(editor.on_screen(Vec3::new(-70.0, -70.0, 0.0)));
    assert_eq!(editor.selected(), ["Floor"]);
    editor.click_at(editor.on_screen(Vec3::new(-45.0, -45.0, 0.0)));
    assert_eq!(editor.selected(), ["Disc"]);

    let corner = Vec3::new(300.0, 100.0, 0.0);
    let pointer = editor.on_screen(corner);
    editor.move_to(pointer);
    let before = sight(&editor).units_per_px(corner);
    editor.scroll(3.0);
    assert!(
        sight(&editor).units_per_px(corner) < before
            && editor.on_screen(corner).distance(pointer) < 0.1
    );
}

#[test]
fn the_view_orbits_pans_zooms_and_frames() {
    let mut editor = open(|app| {
        cube(app, "Far", Transform::from_xyz(40.0, 3.0, -20.0));
    });
    let (centre, start) = (
        editor.find("Scene view").rect.center(),
        sight(&editor).eye().translation,
    );
    assert_near(start, Vec3::new(0.0, 6.0, 14.0), 1e-3);

    editor.holding(KeyCode::AltLeft, |editor| {
        editor.drag(centre, centre + Vec2::X * 100.0)
    });
    let orbited = sight(&editor).eye().translation;
    assert!(orbited.x < -1.0 && (orbited.length() - start.length()).abs() < 1e-3);
    editor.scroll(2.0);
    assert!(sight(&editor).eye().translation.length() < orbited.length() - 1.0);
    editor.drag_with(MouseButton::Middle, centre, centre + Vec2::new(60.0, 30.0));
    assert!(
        editor
            .on_screen(Vec3::ZERO)
            .distance(centre + Vec2::new(60.0, 30.0))
            < 0.5
    );

    editor.click("Far");
    editor.press(KeyCode::KeyF);
    let far = editor.position("Far");
    assert!(
        editor.on_screen(far).distance(centre) < 0.5
            && sight(&editor).eye().translation.distance(far) < 5.0
    );
    assert_eq!(editor.position("Camera"), Vec3::new(0.0, 6.0, 14.0));
}

#[test]
fn flying_uses_real_time_while_paused_and_leaves_the_tool_alone() {
    let mut editor = open_level();
    editor.click("Door");
    editor.click("Step");
    let (centre, start) = (
        editor.find("Scene view").rect.min + 30.0,
        sight(&editor).eye(),
    );
    editor.move_to(centre);
    editor.mouse(MouseButton::Right, ButtonState::Pressed);
    editor.holding(KeyCode::KeyW, |editor| editor.frames(10));
    editor.press(KeyCode::KeyE);
    editor.mouse(MouseButton::Right, ButtonState::Released);
    assert!((sight(&editor).eye().translation - start.translation).dot(*start.forward()) > 1.0);
    assert!(editor.shows("X handle"));
    assert_eq!(editor.position("Hero").x, 1.0);
    editor.click("Step");
    assert_eq!(editor.position("Hero").x, 2.0);
}

#[test]
fn a_new_camera_sees_what_the_view_does_and_is_active_only_if_it_is_the_first() {
    let mut editor = Harness::new(|_| {});
    editor.press(KeyCode::F1);
    editor.act("create.camera", serde_json::Value::Null);
    editor.act("create.camera", serde_json::Value::Null);
    assert_eq!(editor.get::<Transform>("Camera"), &sight(&editor).eye());
    editor.press(KeyCode::F1);
    assert_eq!(
        ["Camera", "Camera 2"].map(|it| editor.get::<Camera>(it).is_active),
        [true, false]
    );
}
