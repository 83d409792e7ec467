//! The Game view's presets, and maximising it.

use bevy::{camera::Viewport, input::ButtonState, prelude::*, window::WindowResized};
use bevy_backstage::json;

use super::*;
use crate::common::*;

/// What the game's `Update` makes of its window.
#[derive(Resource, Clone, Debug, Default)]
struct Seen {
    window: Vec2,
    camera: Vec2,
    resized: Option<Vec2>,
    cursor: Option<Vec2>,
    moved_to: Option<Vec2>,
    in_world: Option<Vec2>,
    clicks: usize,
}

fn look(
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut resizes: MessageReader<WindowResized>,
    mut moves: MessageReader<CursorMoved>,
    mut seen: ResMut<Seen>,
) {
    let (camera, eye) = *camera;
    (seen.window, seen.cursor) = (window.size(), window.cursor_position());
    seen.camera = camera.logical_viewport_size().unwrap_or_default();
    seen.resized = resizes
        .read()
        .last()
        .map(|it| Vec2::new(it.width, it.height))
        .or(seen.resized);
    seen.moved_to = moves.read().last().map(|it| it.position).or(seen.moved_to);
    seen.in_world = seen
        .cursor
        .and_then(|it| camera.viewport_to_world_2d(eye, it).ok());
}

#[track_caller]
fn assert_about(found: impl Into<Option<Vec2>>, expected: Vec2) {
    let found = found.into().unwrap();
    // The picture has whole pixels, of which each is several of the screen's.
    assert!(
        found.abs_diff_eq(expected, 3.0),
        "{found} is not {expected}"
    );
}

#[test]
fn the_games_window_camera_ui_and_pointer_are_those_of_the_chosen_screen() {
    for scale in [1.0, 2.0] {
        let mut editor = Harness::builder().scale_factor(scale).start(|app| {
            let corner = Node {
                position_type: PositionType::Absolute,
                right: px(0),
                bottom: px(0),
                width: px(100),
                height: px(100),
                ..default()
            };
            let world = app
                .init_resource::<Seen>()
                .add_systems(Update, look)
                .world_mut();
            world.spawn(Camera2d);
            world
                .spawn((Name::new("Quit"), Button, corner))
                .observe(|_: On<Pointer<Press>>, mut seen: ResMut<Seen>| seen.clicks += 1);
        });
        editor.press(KeyCode::F1);
        editor.ctrl(KeyCode::KeyP);
        let seen = |editor: &Harness| editor.world().resource::<Seen>().clone();
        let check = |editor: &mut Harness, screen: Vec2| {
            let view = editor.find("Game view").rect;
            let in_view = |it: Vec2| view.min + it * view.size() / screen;
            for (from_corner, is_hit) in [(90.0, true), (110.0, false)] {
                let (point, clicks) = (screen - from_corner, seen(editor).clicks);
                editor.move_to(in_view(point));
                editor.mouse(MouseButton::Left, ButtonState::Pressed);
                let (now, is_pressed) = (
                    seen(editor),
                    editor.get::<Interaction>("Quit") == &Interaction::Pressed,
                );
                assert_eq!((is_pressed, now.clicks > clicks), (is_hit, is_hit));
                editor.mouse(MouseButton::Left, ButtonState::Released);
                [now.window, now.camera, now.resized.unwrap()]
                    .into_iter()
                    .for_each(|it| assert_about(it, screen));
                assert_about(now.cursor, point);
                assert_about(now.moved_to, point);
                assert_about(now.in_world, (point - screen / 2.0) * Vec2::new(1.0, -1.0));
                // Between frames, which is when the platform looks, the window is the real one.
                let window = editor.world().get::<Window>(editor.window()).unwrap();
                assert_eq!(window.size(), Vec2::new(1280.0, 720.0));
                assert!(
                    window
                        .cursor_position()
                        .unwrap()
                        .abs_diff_eq(in_view(point), 0.01)
                );
            }
        };
        editor.menu("Screen preset", "iPhone");
        check(&mut editor, Vec2::new(393.0, 852.0));
        editor.click("Rotate screen");
        check(&mut editor, Vec2::new(852.0, 393.0));
        editor.menu("Screen preset", "Full HD");
        check(&mut editor, Vec2::new(1920.0, 1080.0));
        editor.menu("Screen preset", "16:9");
        check(&mut editor, Vec2::new(1280.0, 720.0));
        editor.click("Screen preset");
        editor.fill("Screen width", "400");
        editor.click("Screen preset");
        check(&mut editor, Vec2::new(400.0, 720.0));

        editor.press(KeyCode::F1);
        let real = Vec2::new(1280.0, 720.0);
        assert_eq!(
            (
                seen(&editor).window,
                seen(&editor).camera,
                seen(&editor).resized
            ),
            (real, real, Some(real))
        );
    }
}

#[test]
fn a_split_screen_follows_the_screen_and_bad_sizes_are_refused() {
    let mut editor = open(|app| {
        let split = |mut resizes: MessageReader<WindowResized>,
                     window: Single<&Window>,
                     mut camera: Single<&mut Camera>| {
            if resizes.read().count() > 0 {
                let half = window.physical_size() / UVec2::new(2, 1);
                camera.viewport = Some(Viewport {
                    physical_position: half.with_y(0),
                    physical_size: half,
                    ..default()
                });
            }
        };
        app.add_systems(Update, split);
    });
    editor.act("game.screen", json!({ "preset": "ipad" }));
    editor.ctrl(KeyCode::KeyP);
    let (view, drawn) = (
        editor.find("Game view").rect,
        editor
            .get::<Camera>("Camera")
            .logical_viewport_rect()
            .unwrap(),
    );
    assert!((view.width() / view.height() - 820.0 / 1180.0).abs() < 0.01);
    assert_about(drawn.min, Vec2::new(view.center().x, view.min.y));
    assert_about(drawn.max, view.max);
    editor.press(KeyCode::F1);
    assert_eq!(
        editor.get::<Camera>("Camera").logical_viewport_rect(),
        Some(Rect::new(640.0, 0.0, 1280.0, 720.0))
    );

    for (params, hint) in [
        (json!({ "preset": "Toaster" }), "Steam Deck"),
        (json!({ "size": [0, 100] }), "16 to"),
        (json!({ "size": [4000, 100] }), "8 times"),
        (json!({ "preset": "HD", "size": [100, 100] }), "not both"),
    ] {
        assert!(refusal(&mut editor, "game.screen", params).contains(hint));
    }
}

#[test]
fn a_games_own_egui_fills_the_chosen_screen_at_any_interface_zoom() {
    use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, EguiRenderOutput};
    let mut editor = open(|app| {
        let paint = |mut contexts: EguiContexts| {
            let context = contexts.ctx_mut().unwrap();
            let half = egui::Rect::from_min_max(egui::pos2(0.0, 426.0), egui::pos2(393.0, 852.0));
            context
                .debug_painter()
                .rect_filled(half, 0, egui::Color32::RED);
        };
        app.add_plugins(EguiPlugin::default())
            .add_systems(EguiPrimaryContextPass, paint);
    });
    editor.act("game.screen", json!({ "preset": "iPhone" }));
    editor.ctrl(KeyCode::Equal);
    editor.ctrl(KeyCode::KeyP);
    let view = editor
        .world()
        .resource::<backstage_ui::GameInput>()
        .view()
        .unwrap();
    let egui::epaint::Primitive::Mesh(mesh) =
        &editor.get::<EguiRenderOutput>("Camera").paint_jobs[0].primitive
    else {
        panic!("the game has painted nothing");
    };
    let painted = mesh.calc_bounds();
    assert!(
        painted.min.distance(view.left_center()) < 2.0 && painted.max.distance(view.max) < 2.0,
        "{painted} in {view}"
    );
}

#[test]
fn the_game_view_is_maximised_by_its_button_and_if_wanted_while_the_game_plays() {
    let mut editor = open(|_| {});
    let is_maximised = |editor: &Harness| {
        let is_wide = editor
            .find_all("Game view")
            .iter()
            .any(|it| it.rect.width() > 1200.0);
        assert_ne!(is_wide, editor.shows("Hierarchy tab"));
        is_wide
    };
    editor.click("Game tab");
    for expected in [true, false] {
        editor.click("Maximise Game view");
        assert_eq!(is_maximised(&editor), expected);
    }
    editor.click("Maximise on Play");
    editor.click("Scene tab");
    editor.ctrl(KeyCode::KeyP);
    assert!(
        is_maximised(&editor)
            && editor
                .world()
                .resource::<backstage_ui::GameInput>()
                .has_focus()
    );
    for expected in [false, true] {
        editor.click("Pause");
        assert_eq!(is_maximised(&editor), expected);
    }
    editor.ctrl(KeyCode::KeyP);
    assert!(!is_maximised(&editor) && editor.shows_scene_view());
}
