//! A shader that is authored with the mouse and the keyboard, and what it puts on the screen.

use bevy::{
    core_pipeline::{
        prepass::{DepthPrepass, MotionVectorPrepass, NormalPrepass},
        tonemapping::Tonemapping,
    },
    prelude::*,
};

use super::{desktop::Desktop, probe};

/// On blue, a board that fills the middle of the window, in the light of a sun with shadows.
pub fn game(app: &mut App) {
    let settings = bevy_backstage::EditorSettings::default().opening_at_launch();
    let world = (app
        .insert_resource(settings)
        .insert_resource(ClearColor(Color::srgb(0.0, 0.0, 1.0))))
    .world_mut();
    let passes = (DepthPrepass, NormalPrepass, MotionVectorPrepass, Msaa::Off);
    world.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 0.0, 5.0),
        Tonemapping::None,
        passes,
    ));
    world.spawn(DirectionalLight {
        shadows_enabled: true,
        ..default()
    });
    let mesh = Mesh3d(world.add_asset(Rectangle::new(4.0, 2.0)));
    let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
    world.spawn((Name::new("Board"), mesh, material));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn a_graph_colours_a_mesh_and_cuts_holes_in_it() {
    if probe::is_the_game_process() {
        return probe::run_game();
    }
    let (folder, desktop) = (tempfile::tempdir().unwrap(), Desktop::start());
    let green = "(port: \"Color\", source: Value((0, 1, 0, 1)))";
    let text = format!(
        "(version: 1, type: \"ShaderGraph\", value: (graph: (nodes: [(id: 1, kind: \"Output\", inputs: [{green}])])))"
    );
    std::fs::create_dir(folder.path().join("assets")).unwrap();
    std::fs::write(folder.path().join("assets/half.shader.ron"), text).unwrap();
    let mut game = desktop.launch("board", folder.path());
    game.wait("the file", |it| it.widgets.contains_key("half.shader.ron"));
    game.click("half.shader.ron");
    game.key("Return");
    let canvas = game
        .wait("the graph", |it| it.widgets.contains_key("Output node"))
        .widgets["Node canvas"];

    // Each node is made by dropping a link from the input that it feeds.
    for (input, x, search) in [
        ("Output input Alpha", 60.0, "split uv"),
        ("Split UV input In", -130.0, "uv"),
    ] {
        let socket = game
            .wait(input, |it| it.widgets.contains_key(input))
            .widgets[input];
        game.drag(socket, canvas + Vec2::new(x, -60.0));
        game.wait("the menu", |it| it.widgets.contains_key("Search nodes"));
        game.xdotool(&["type", search]);
        game.key("Return");
    }
    game.wait("both nodes", |it| it.steps == 2);
    for label in [
        "Alpha mode",
        "Alpha cuts holes",
        "Board",
        "New material from graph",
    ] {
        game.click(label);
    }
    let is_green = |[red, green, blue]: [u8; 3]| green > 150 && red.max(blue) < green - 80;
    let preview = game.wait("the material", |it| it.steps == 4).widgets["Material preview"];
    game.wait("the preview", |_| {
        desktop.count(
            Rect::from_center_size(preview, Vec2::splat(100.0)),
            is_green,
        ) > 200
    });

    game.key("F1");
    let [left, right] = [440.0, 840.0].map(|x| Vec2::new(x, 360.0));
    game.wait("the board", |_| is_green(desktop.pixel(right)));
    assert_eq!(desktop.pixel(left), [0, 0, 255]);
}
