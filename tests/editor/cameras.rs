//! A game with many cameras keeps each as it is, and none shows anything of the editor's.

use std::collections::HashSet;

use backstage_core::guest::EditorOnly;
use backstage_testing::Harness;
use bevy::{
    camera::{RenderTarget, Viewport, visibility::RenderLayers},
    prelude::*,
};

use crate::common::*;

/// Checks the world as the renderer finds it, and returns how many textures the editor draws to.
#[track_caller]
fn check_cameras(editor: &mut Harness) -> usize {
    let window = editor.window();
    let world = editor.world_mut();
    let mut drawn =
        world.query_filtered::<Option<&RenderLayers>, (With<EditorOnly>, Without<Camera>)>();
    let drawn: Vec<_> = (drawn.iter(world).map(|it| it.cloned().unwrap_or_default())).collect();
    let mut cameras = world.query::<(
        &Camera,
        &RenderTarget,
        Option<&RenderLayers>,
        Has<EditorOnly>,
    )>();
    let (mut places, mut textures) = (HashSet::new(), 0);
    for (camera, target, layers, is_editors) in cameras.iter(world) {
        // Bevy's `sort_cameras` warns of an ambiguous order for just such a pair.
        let place = (camera.order, target.normalize(Some(window)));
        assert!(
            !camera.is_active || places.insert(place),
            "order {} is taken",
            camera.order
        );
        let layers = layers.cloned().unwrap_or_default();
        assert!(is_editors || drawn.iter().all(|it| !it.intersects(&layers)));
        textures += usize::from(is_editors && camera.is_active && target.as_image().is_some());
    }
    textures
}

/// Handles are painted with the panels, and so would lie over the game's views.
#[track_caller]
fn check_game_views(editor: &mut Harness) {
    assert_eq!(check_cameras(editor), 0);
    assert!(!editor.shows("X handle"));
}

#[test]
fn every_camera_is_fitted_into_the_game_view_and_given_back() {
    let mut editor = Harness::new(|app| {
        let half = |x, order| Camera {
            order,
            viewport: Some(Viewport {
                physical_position: UVec2::new(x, 0),
                physical_size: UVec2::new(640, 720),
                ..default()
            }),
            ..default()
        };
        cube(app, "Block", Transform::from_xyz(0.0, 0.0, -6.0));
        let map = app.world_mut().add_asset(Image::default());
        let world = app.world_mut();
        world.spawn((Name::new("Left"), Camera3d::default(), half(0, 0)));
        world.spawn((Name::new("Right"), Camera3d::default(), half(640, 1)));
        world.spawn((
            Name::new("Spare"),
            Camera3d::default(),
            Camera {
                is_active: false,
                ..default()
            },
        ));
        world.spawn((Name::new("Map"), Camera2d, RenderTarget::from(map)));
    });
    let cameras = |editor: &mut Harness| {
        let mut all = editor.world_mut().query::<(&Camera, &RenderTarget)>();
        let mut all: Vec<_> = all
            .iter(editor.world())
            .map(|(it, target)| format!("{:?}", (&it.viewport, it.is_active, it.order, target)))
            .collect();
        all.sort();
        all
    };
    let before = cameras(&mut editor);
    editor.press(KeyCode::F1);
    editor.click("Block");
    assert!(editor.shows("X handle"));
    assert_eq!(check_cameras(&mut editor), 2, "the view and the outline");
    editor.click("Game tab");
    check_game_views(&mut editor);
    editor.ctrl(KeyCode::KeyP);
    check_game_views(&mut editor);
    let (view, right) = (
        editor.find("Game view").rect,
        editor
            .get::<Camera>("Right")
            .logical_viewport_rect()
            .unwrap(),
    );
    assert!(
        right.min.distance(Vec2::new(view.center().x, view.min.y)) <= 1.0
            && right.max.distance(view.max) <= 1.0
    );
    assert!(editor.get::<Camera>("Map").viewport.is_none());
    editor.click("Scene tab");
    assert_eq!(check_cameras(&mut editor), 2);
    editor.ctrl(KeyCode::KeyP);
    check_cameras(&mut editor);
    editor.press(KeyCode::F1);
    check_game_views(&mut editor);
    assert_eq!(cameras(&mut editor), before);
}
