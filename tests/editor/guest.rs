//! The editor is a guest: the game's queries, cameras, UI and input go on working.

use backstage_testing::Harness;
use bevy::{
    input::{
        ButtonState,
        mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll},
    },
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};
use bevy_backstage::{json, prelude::*};
use bevy_egui::{
    EguiContext, EguiContexts, EguiPlugin, EguiPrimaryContextPass, input::EguiWantsInput,
};

use crate::common::*;

/// What the game has noticed.
#[derive(Resource, Default, Debug, PartialEq)]
struct Noticed(Vec<String>);

fn noticed(editor: &mut Harness) -> Vec<String> {
    std::mem::take(&mut editor.world_mut().resource_mut::<Noticed>().0)
}

fn notes_input(app: &mut App) {
    let note = |keys: Res<ButtonInput<KeyCode>>,
                buttons: Res<ButtonInput<MouseButton>>,
                scroll: Res<AccumulatedMouseScroll>,
                mut all: ResMut<Noticed>| {
        let is_modifier = |key: &&KeyCode| matches!(key, KeyCode::ControlLeft | KeyCode::SuperLeft);
        all.0.extend(
            keys.get_just_pressed()
                .filter(|it| !is_modifier(it))
                .map(|it| format!("{it:?}")),
        );
        all.0
            .extend(buttons.get_just_pressed().map(|it| format!("{it:?}")));
        all.0
            .extend((scroll.delta != Vec2::ZERO).then(|| "Wheel".to_owned()));
    };
    app.init_resource::<Noticed>().add_systems(Update, note);
}

#[test]
fn the_game_gets_input_only_while_its_view_has_it() {
    let mut editor = open(notes_input);
    editor.ctrl(KeyCode::KeyP);
    editor.press(KeyCode::KeyE);
    editor.click("Game view");
    editor.scroll(1.0);
    assert_eq!(noticed(&mut editor), ["KeyE", "Left", "Wheel"]);

    editor.hold(KeyCode::KeyW);
    editor.click("Camera");
    assert!(
        !editor
            .world()
            .resource::<ButtonInput<KeyCode>>()
            .pressed(KeyCode::KeyW),
        "losing the focus lets go"
    );
    editor.release(KeyCode::KeyW);
    editor.scroll(1.0);
    editor.fill("Name", "wasd");
    editor.move_to(Vec2::new(100.0, 300.0));
    assert_eq!(
        editor.world().resource::<AccumulatedMouseMotion>().delta,
        Vec2::ZERO
    );
    // This menu hangs over the Game view.
    editor.click("Window");
    editor.click_at(editor.find("Reset layout").rect.max - 5.0);
    assert_eq!(noticed(&mut editor), ["KeyW"]);
}

#[test]
fn the_toggle_key_is_a_setting_and_never_reaches_the_game() {
    let mut editor = Harness::new(|app| {
        app.add_plugins(notes_input)
            .insert_resource(EditorSettings::default().with_toggle_key(KeyCode::F12));
    });
    editor.press(KeyCode::F1);
    assert_eq!(editor.mode().0, EditorState::Closed);
    editor.press(KeyCode::F12);
    assert_eq!(editor.mode().0, EditorState::Open);
    editor.press(KeyCode::KeyW);
    editor.press(KeyCode::F12);
    assert_eq!(noticed(&mut editor), ["F1"]);
}

#[test]
fn a_game_that_counts_on_one_camera_keeps_working() {
    let mut editor = open(|app| {
        let block = cube(app, "Block", Transform::default());
        app.add_plugins(MeshPickingPlugin)
            .init_resource::<Noticed>()
            .add_systems(Update, |_: Single<&Camera>, mut all: ResMut<Noticed>| {
                all.0.push("Update".into())
            })
            .add_systems(
                PostUpdate,
                |_: Single<(), With<Camera3d>>, mut all: ResMut<Noticed>| {
                    all.0.push("PostUpdate".into())
                },
            );
        app.world_mut().entity_mut(block).observe(
            |_: On<Pointer<Press>>, cameras: Query<&Camera>, mut all: ResMut<Noticed>| {
                cameras.single().unwrap();
                all.0.push("Observer".into());
            },
        );
    });
    noticed(&mut editor);
    editor.click("Scene view");
    editor.click("Game tab");
    editor.click("Game view");
    assert!(
        noticed(&mut editor).is_empty(),
        "nothing of a frozen game runs"
    );

    editor.ctrl(KeyCode::KeyP);
    editor.click("Game view");
    let all = noticed(&mut editor);
    assert!(
        ["Update", "PostUpdate", "Observer"]
            .iter()
            .all(|it| all.contains(&it.to_string())),
        "{all:?}"
    );
}

#[test]
fn the_panels_work_without_a_camera_and_survive_a_clean_up_of_everything() {
    let mut editor = Harness::new(|app| {
        let clean_up = |mut commands: Commands, all: Query<Entity, With<Transform>>| {
            all.iter().for_each(|it| commands.entity(it).despawn());
            commands.spawn((Name::new("Level camera"), Camera3d::default()));
        };
        app.add_systems(
            Update,
            clean_up.run_if(bevy::input::common_conditions::input_just_pressed(
                KeyCode::Space,
            )),
        );
    });
    editor.press(KeyCode::F1);
    editor.menu("Create", "Empty");
    editor.ctrl(KeyCode::KeyP);
    editor.press(KeyCode::Space);
    editor.click("Level camera");
    assert_eq!(editor.selected(), ["Level camera"]);
    editor.ctrl(KeyCode::KeyP);
    assert!(editor.try_entity("Empty").is_some() && editor.shows_scene_view());
}

#[test]
fn a_ui_button_in_a_corner_is_hit_where_it_is_drawn() {
    let mut editor = Harness::new(|app| {
        let corner = Node {
            position_type: PositionType::Absolute,
            right: px(0),
            bottom: px(0),
            width: px(60),
            height: px(40),
            ..default()
        };
        app.add_plugins(game)
            .world_mut()
            .spawn((Name::new("Quit"), Button, corner));
    });
    let is_pressed_at = |editor: &mut Harness, position| {
        editor.move_to(position);
        editor.mouse(MouseButton::Left, ButtonState::Pressed);
        let is_pressed = editor.get::<Interaction>("Quit") == &Interaction::Pressed;
        editor.mouse(MouseButton::Left, ButtonState::Released);
        editor.frames(1);
        is_pressed
    };
    let window_corner = Vec2::new(1270.0, 710.0);
    assert!(is_pressed_at(&mut editor, window_corner));
    editor.press(KeyCode::F1);
    editor.ctrl(KeyCode::KeyP);
    let view_corner = editor.find("Game view").rect.max - 10.0;
    assert!(is_pressed_at(&mut editor, view_corner) && !is_pressed_at(&mut editor, window_corner));
    editor.press(KeyCode::F1);
    assert!(is_pressed_at(&mut editor, window_corner));
}

#[test]
fn a_cursor_that_the_game_locks_is_free_while_editing_and_locked_again_after() {
    let mut editor = Harness::new(|app| {
        let lock = |mut cursor: Single<&mut CursorOptions>| {
            (cursor.grab_mode, cursor.visible) = (CursorGrabMode::Locked, false)
        };
        app.add_plugins(game).add_systems(Update, lock);
    });
    let is_locked = |editor: &Harness| {
        let cursor = editor
            .world()
            .get::<CursorOptions>(editor.window())
            .unwrap();
        assert_eq!(cursor.visible, cursor.grab_mode == CursorGrabMode::None);
        !cursor.visible
    };
    editor.press(KeyCode::F1);
    assert!(!is_locked(&editor));
    editor.ctrl(KeyCode::KeyP);
    assert!(is_locked(&editor));
    editor.click("Camera");
    assert!(
        editor.selected().is_empty(),
        "a locked cursor clicks nothing of the editor's"
    );
    editor.holding(KeyCode::ShiftLeft, |editor| editor.press(KeyCode::Escape));
    assert!(!is_locked(&editor) && editor.mode().1 == PlayState::Playing);
    editor.press(KeyCode::F1);
    assert!(is_locked(&editor));
}

#[test]
fn a_games_own_egui_works_whether_it_is_added_before_or_after_the_editor() {
    fn own_egui(app: &mut App) {
        let show = |mut contexts: EguiContexts, mut all: ResMut<Noticed>| -> Result {
            let corner = contexts.ctx_mut()?.content_rect().min;
            egui::Area::new("own".into())
                .fixed_pos(corner)
                .show(contexts.ctx_mut()?, |ui| {
                    all.0.extend(
                        ui.button("A wide button")
                            .clicked()
                            .then(|| "Clicked".to_owned()),
                    );
                });
            Ok(())
        };
        app.add_plugins(EguiPlugin::default())
            .init_resource::<Noticed>()
            .add_systems(EguiPrimaryContextPass, show);
        app.world_mut()
            .resource_mut::<bevy_egui::EguiGlobalSettings>()
            .enable_ime = false;
    }
    for is_first in [true, false] {
        let mut editor = Harness::builder().start_without_editor(|app| {
            match is_first {
                true => app.add_plugins((game, own_egui, EditorPlugins)),
                false => app.add_plugins((game, EditorPlugins, own_egui)),
            };
        });
        editor.press(KeyCode::F1);
        editor.act("play.start", json!({}));
        editor.click("Camera");
        assert_eq!(editor.selected(), ["Camera"]);
        assert!(
            !editor
                .world()
                .resource::<EguiWantsInput>()
                .wants_any_pointer_input()
        );
        assert_eq!(
            editor
                .world_mut()
                .query::<&EguiContext>()
                .iter(editor.world())
                .count(),
            1
        );
        editor.click_at(editor.find("Game view").rect.min + Vec2::new(30.0, 8.0));
        assert_eq!(noticed(&mut editor), ["Clicked"]);
    }
}

#[test]
fn a_gamepad_is_the_games_only_while_its_view_has_the_focus() {
    use bevy::input::gamepad::{RawGamepadAxisChangedEvent, RawGamepadEvent};
    let mut editor = Harness::new(game);
    let pad = editor.world_mut().spawn(Gamepad::default()).id();
    let seen = |editor: &Harness| editor.world().get::<Gamepad>(pad).unwrap().left_stick().x;
    let push = |editor: &mut Harness, value| {
        let event = RawGamepadAxisChangedEvent::new(pad, GamepadAxis::LeftStickX, value);
        editor
            .world_mut()
            .write_message(RawGamepadEvent::Axis(event));
        editor.frames(1);
    };
    push(&mut editor, 1.0);
    assert_eq!(seen(&editor), 1.0);
    editor.press(KeyCode::F1);
    assert_eq!(seen(&editor), 0.0);
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(seen(&editor), 1.0);
    editor.click("Camera");
    push(&mut editor, -1.0);
    assert_eq!(seen(&editor), 0.0);
    editor.click("Game view");
    assert_eq!(seen(&editor), -1.0);
}

#[test]
fn the_games_observers_never_hear_of_the_editors_entities() {
    let mut editor = Harness::new(|app| {
        app.add_plugins(game)
            .init_resource::<Noticed>()
            .add_observer(|_: On<Add, Camera>, mut all: ResMut<Noticed>| all.0.push("Add".into()))
            .add_observer(|_: On<Insert, Transform>, mut all: ResMut<Noticed>| {
                all.0.push("Insert".into())
            })
            .add_observer(|_: On<Remove, Camera>, mut all: ResMut<Noticed>| {
                all.0.push("Remove".into())
            });
    });
    editor.press(KeyCode::F1);
    editor.move_to(editor.find("Scene view").rect.center());
    editor.scroll(2.0);
    editor.click("2D mode");
    editor.ctrl(KeyCode::KeyP);
    editor.click("Scene tab");
    editor.ctrl(KeyCode::KeyP);
    assert!(!editor.shows("could not"));
    editor.press(KeyCode::F1);
    assert!(noticed(&mut editor).is_empty());

    editor.world_mut().spawn(Camera2d).despawn();
    assert_eq!(noticed(&mut editor), ["Add", "Insert", "Remove"]);
}

#[test]
fn the_game_view_shows_all_of_a_2d_game_which_does_not_notice() {
    let mut editor = Harness::new(|app| {
        let check = |projection: Single<&Projection>, ui: Res<UiScale>| {
            assert!(
                matches!(*projection, Projection::Orthographic(it) if it.scale == 1.0)
                    && ui.0 == 1.0
            );
        };
        app.add_systems(Update, check)
            .world_mut()
            .spawn((Name::new("Eye"), Camera2d));
        app.world_mut().spawn((
            Name::new("Bar"),
            Node {
                width: px(1280),
                flex_shrink: 0.0,
                ..default()
            },
        ));
    });
    editor.press(KeyCode::F1);
    editor.ctrl(KeyCode::KeyP);
    let view = editor.find("Game view").rect;
    for (area, is_closed) in [(view, false), (Rect::new(0.0, 0.0, 1280.0, 720.0), true)] {
        if is_closed {
            editor.press(KeyCode::F1);
        }
        let edge = editor
            .get::<Camera>("Eye")
            .world_to_viewport(&default(), Vec3::X * 640.0)
            .unwrap();
        assert!((edge.x - area.max.x).abs() <= 1.0, "{edge} in {area:?}");
        assert!((editor.get::<ComputedNode>("Bar").size().x - area.width()).abs() <= 1.0);
    }
}
