//! The outline, what is hidden, icons and shapes, and the game's own gizmos.

use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use super::*;
use crate::common::*;

/// Whether the panels have drawn the end of a line at a point of the world.
#[cfg(not(feature = "audio"))]
fn is_painted(editor: &mut Harness, point: Vec3) -> bool {
    let at: egui::Pos2 = editor.on_screen(point).to_array().into();
    let mut outputs = editor.world_mut().query::<&bevy_egui::EguiRenderOutput>();
    let mut jobs = outputs.iter(editor.world()).flat_map(|it| &it.paint_jobs);
    jobs.any(|job| matches!(&job.primitive, egui::epaint::Primitive::Mesh(mesh) if mesh.vertices.iter().any(|it| it.pos.distance(at) < 2.0)))
}

#[test]
fn the_outline_has_the_selection_and_only_the_scene_view_loses_what_is_hidden() {
    let mut editor = open(|app| {
        let cart = cube(app, "Cart", Transform::from_xyz(-3.0, 0.0, 0.0));
        let wheel = cube(app, "Wheel", Transform::from_xyz(-2.0, 0.0, 0.0));
        cube(app, "Rock", Transform::from_xyz(3.0, 0.0, 0.0));
        app.world_mut().entity_mut(cart).add_child(wheel);
    });
    assert_eq!(scene_cameras(&mut editor).len(), 1);
    let before = contents(editor.world_mut());
    editor.frames(1);
    editor.click_at(editor.on_screen(editor.position("Cart")));
    let [view, outline] = scene_cameras(&mut editor)[..] else {
        panic!("the selection has no outline");
    };
    assert_eq!(seen_by(&editor, outline), ["Cart", "Wheel"]);
    mark(&mut editor, Mark::Hidden, "Cart/Wheel", true);
    assert_eq!(
        (seen_by(&editor, view), seen_by(&editor, outline)),
        (vec!["Cart".into(), "Rock".into()], vec!["Cart".into()])
    );
    assert_same(&contents(editor.world_mut()), &before);
    editor.click("Selection outline");
    assert_eq!(scene_cameras(&mut editor), [view]);

    // In a Play the game's cameras draw on behind the Scene view.
    mark(&mut editor, Mark::Hidden, "Cart/Wheel", false);
    mark(&mut editor, Mark::Hidden, "Cart", true);
    editor.ctrl(KeyCode::KeyP);
    editor.click("Scene tab");
    assert_eq!(seen_by(&editor, view), ["Rock"]);
    assert_eq!(
        seen_by(&editor, editor.entity("Camera")),
        ["Cart", "Rock", "Wheel"]
    );
}

/// Bevy's audio needs a system package, so these stand in for its types.
#[cfg(not(feature = "audio"))]
mod audio {
    use bevy::prelude::*;

    #[derive(Component, Reflect)]
    #[type_path = "bevy_audio::audio"]
    pub struct PlaybackSettings {
        pub spatial: bool,
        pub spatial_scale: Option<SpatialScale>,
    }

    #[derive(Reflect)]
    pub struct SpatialScale(pub Vec3);
}

#[test]
#[cfg(not(feature = "audio"))]
fn cameras_lights_and_sounds_have_icons_and_when_selected_shapes() {
    let mut editor = open(|app| {
        let world = app.register_type::<audio::PlaybackSettings>().world_mut();
        let lamp = PointLight {
            range: 2.0,
            ..default()
        };
        world.spawn((
            Name::new("Lamp"),
            lamp,
            Transform::from_xyz(-3.0, -2.0, 0.0),
        ));
        let torch = SpotLight {
            range: 5.0,
            outer_angle: 0.6_f32.asin(),
            ..default()
        };
        world.spawn((
            Name::new("Torch"),
            torch,
            Transform::from_xyz(0.0, 4.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::Z),
        ));
        let hum = audio::PlaybackSettings {
            spatial: true,
            spatial_scale: Some(audio::SpatialScale(Vec3::splat(0.4))),
        };
        world.spawn((Name::new("Hum"), hum, Transform::from_xyz(3.0, -2.0, 0.0)));
        let lens = OrthographicProjection {
            scaling_mode: bevy::camera::ScalingMode::Fixed {
                width: 3.0,
                height: 2.0,
            },
            ..OrthographicProjection::default_3d()
        };
        let spare = Camera {
            is_active: false,
            ..default()
        };
        world.spawn((
            Name::new("Map"),
            Camera3d::default(),
            spare,
            Projection::from(lens),
            Transform::from_xyz(-4.0, 3.0, 0.0),
        ));
    });
    editor.press(KeyCode::Digit1);
    for (name, on_shape) in [
        ("Lamp", Vec3::new(-5.0, -2.0, 0.0)),
        ("Torch", Vec3::new(3.0, 0.0, 0.0)),
        ("Hum", Vec3::new(0.5, -2.0, 0.0)),
        ("Map", Vec3::new(-5.5, 2.0, 0.0)),
    ] {
        assert!(!is_painted(&mut editor, on_shape), "{name}");
        editor.click_at(editor.on_screen(editor.position(name)));
        assert_eq!(editor.selected(), [name]);
        assert!(is_painted(&mut editor, on_shape), "{name}");
    }
    editor.click("Icons and shapes");
    assert!(!is_painted(&mut editor, Vec3::new(-5.5, 2.0, 0.0)));
    editor.click_at(editor.on_screen(editor.position("Lamp")));
    assert!(editor.selected().is_empty());
}

fn draw_path(walker: Single<&Transform, With<Walker>>, mut gizmos: Gizmos) {
    gizmos.line(walker.translation, Vec3::ZERO, Color::WHITE);
}

fn draw_live(mut gizmos: Gizmos) {
    gizmos.line(Vec3::Y, Vec3::Z, Color::WHITE);
    gizmos.linestrip([Vec3::Y, Vec3::Z, Vec3::X], Color::WHITE);
}

#[test]
fn the_games_gizmos_stay_while_it_is_frozen_and_go_back_with_stop() {
    let mut editor = open(|app| {
        app.world_mut()
            .spawn((Name::new("Hero"), Walker, Transform::default()));
        app.add_systems(PostUpdate, (draw_path, draw_live))
            .run_while_editing(draw_live);
    });
    let held = |editor: &mut Harness| -> Vec<Vec3> {
        let mut gizmos = editor.world_mut().query::<&Gizmo>();
        let assets = editor.world().resource::<Assets<GizmoAsset>>();
        let lines = gizmos
            .iter(editor.world())
            .map(|it| assets.get(&it.handle).unwrap());
        lines
            .flat_map(|it| it.list_positions.iter().chain(&it.strip_positions))
            .copied()
            .collect()
    };
    let start = editor.position("Hero");
    assert_eq!(held(&mut editor), [start, Vec3::ZERO]);
    editor.click("Step");
    editor.frames(2);
    assert_eq!(held(&mut editor), [start + Vec3::X, Vec3::ZERO]);
    editor.click("Pause");
    assert!(held(&mut editor).is_empty());
    editor.ctrl(KeyCode::KeyP);
    assert_eq!(held(&mut editor), [start, Vec3::ZERO]);

    let is_on = |editor: &Harness| {
        let actions = editor.world().resource::<backstage_core::action::Actions>();
        actions
            .get("view.toggle_game_gizmos")
            .unwrap()
            .is_checked(editor.world())
    };
    assert_eq!(is_on(&editor), Some(true));
    editor.click("The game's gizmos");
    assert_eq!(is_on(&editor), Some(false));
    editor.act("scene.new", json!({}));
    assert!(held(&mut editor).is_empty());
}

#[test]
fn a_light_that_the_game_has_scaled_to_nothing_can_be_selected() {
    let mut editor = open(|app| {
        let lights = children![
            (Name::new("Torch"), SpotLight::default()),
            (Name::new("Sun"), DirectionalLight::default())
        ];
        app.world_mut().spawn((
            Transform::from_scale(Vec3::ZERO),
            Visibility::Hidden,
            lights,
        ));
    });
    let mut selected = [(); 2].map(|()| {
        editor.click_at(editor.on_screen(Vec3::ZERO));
        editor.selected().concat()
    });
    selected.sort();
    assert_eq!(selected, ["Sun", "Torch"]);
}
