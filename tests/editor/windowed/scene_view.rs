//! What the Scene view's own render passes put on the screen.

use backstage_ui::theme;
use bevy::prelude::*;
use bevy_backstage::prelude::*;

use super::{desktop::Desktop, game_folder};

/// On black: a grey square, a green line and a magenta node.
pub fn game(app: &mut App, is_2d: bool) {
    let grey = Color::srgb(0.3, 0.3, 0.3);
    let unit = if is_2d { 60.0 } else { 1.0 };
    let line = move |mut gizmos: Gizmos| {
        let [from, to] = [-6.0, -3.0].map(|x| Vec3::new(x, 2.0, 0.0) * unit);
        gizmos.line(from, to, Color::srgb(0.0, 1.0, 0.0));
    };
    let world = app
        .insert_resource(EditorSettings::default().opening_at_launch())
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Update, line)
        .world_mut();
    let node = Node {
        width: px(200),
        height: px(200),
        top: px(400),
        ..default()
    };
    world.spawn((node, BackgroundColor(Color::srgb(1.0, 0.0, 1.0))));
    let square = (
        Name::new("Square"),
        Transform::from_xyz(2.0 * unit, 0.0, 0.0),
    );
    if is_2d {
        world.spawn((Camera2d, bevy::render::view::Hdr));
        world.spawn((square, Sprite::from_color(grey, Vec2::splat(4.0 * unit))));
    } else {
        let eye = Transform::from_xyz(0.0, 6.0, 14.0).looking_at(Vec3::ZERO, Vec3::Y);
        let look = StandardMaterial {
            unlit: true,
            ..grey.into()
        };
        let (mesh, look) = (
            world.add_asset(Rectangle::new(4.0, 4.0)),
            world.add_asset::<StandardMaterial>(look),
        );
        world.spawn((Camera3d::default(), eye));
        world.spawn((square, Mesh3d(mesh), MeshMaterial3d(look)));
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn grid_outline_gizmos_and_ui_are_drawn_in_the_scene_view_and_the_game_keeps_its_own() {
    let desktop = Desktop::start();
    let is_outline = |it: [u8; 3]| {
        it.iter()
            .zip(theme::colors().outline.to_array())
            .all(|(a, b)| a.abs_diff(b) <= 6)
    };
    let is_line = |[red, green, blue]: [u8; 3]| green > 150 && red < green / 2 && blue < green / 2;
    let is_node = |[red, green, blue]: [u8; 3]| red > 240 && green < 20 && blue > 240;
    for camera in ["shapes 3d", "shapes 2d"] {
        let folder = game_folder();
        let mut game = desktop.launch(camera, folder.path());
        let start = game.wait("the editor", |it| it.widgets.contains_key("Scene view"));
        let middle = start.widgets["Scene view"];
        let view = Rect::from_center_size(middle, Vec2::new(660.0, 340.0));
        // Clear of the square, of its handles and of the Y axis.
        let left = Rect::from_corners(view.min, middle + Vec2::new(-40.0, 150.0));
        let floor = Rect::from_corners(
            middle + Vec2::new(-200.0, 40.0),
            middle + Vec2::new(-60.0, 140.0),
        );

        game.wait("the grid", |_| {
            desktop.count(floor, |it| it != [0; 3]) > 200
        });
        game.key("g");
        game.wait("no grid", |_| desktop.count(floor, |it| it != [0; 3]) == 0);
        game.wait("the frozen line", |_| desktop.count(left, is_line) > 50);
        game.click("The game's gizmos");
        game.wait("no line", |_| desktop.count(left, is_line) == 0);
        assert_eq!(
            (
                desktop.count(view, is_outline),
                desktop.count(view, is_node)
            ),
            (0, 0)
        );
        game.click_at(start.things["Square"].on_screen.unwrap());
        // A rim, and not the whole square.
        game.wait("the outline", |_| {
            (400..2000).contains(&desktop.count(view, is_outline))
        });

        game.click("Game tab");
        game.wait("the game", |_| {
            desktop.count(view, is_node) > 1000 && desktop.count(left, is_line) > 50
        });
        assert_eq!(desktop.count(view, is_outline), 0);
        game.click("Scene tab");
        game.wait("the scene", |_| desktop.count(view, is_node) == 0);
        game.click("UI mode");
        game.wait("the UI", |_| desktop.count(view, is_node) > 1000);
        game.quit();
    }
}
