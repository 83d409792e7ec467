//! A particle system that is authored with the mouse and the keyboard, and what it puts on the screen.

use bevy::{core_pipeline::tonemapping::Tonemapping, prelude::*};

use super::{desktop::Desktop, probe};

/// Nothing but a camera, to which a unit at the origin is 100 pixels.
pub fn game(app: &mut App) {
    let settings = bevy_backstage::EditorSettings::default().opening_at_launch();
    let eye = Transform::from_xyz(0.0, 0.0, 3.6 / 22.5_f32.to_radians().tan());
    let world = app
        .insert_resource(settings)
        .insert_resource(ClearColor(Color::BLACK))
        .world_mut();
    world.spawn((Camera3d::default(), eye, Tonemapping::None, Msaa::Off));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn particles_are_where_their_settings_and_their_time_put_them() {
    if probe::is_the_game_process() {
        return probe::run_game();
    }
    let (folder, desktop) = (tempfile::tempdir().unwrap(), Desktop::start());
    let green = "color: (stops: [(at: 0, color: (red: 0, green: 1, blue: 0, alpha: 1))])";
    let even = "lifetime_variation: 0, speed_variation: 0, size: 0.4";
    std::fs::create_dir(folder.path().join("assets")).unwrap();
    let text = format!("(version: 1, type: \"ParticleSystem\", value: ({green}, {even}))");
    std::fs::write(folder.path().join("assets/jet.particle.ron"), text).unwrap();
    let mut game = desktop.launch("night", folder.path());
    game.wait("the file", |it| it.widgets.contains_key("jet.particle.ron"));
    game.click("jet.particle.ron");
    game.key("Return");
    let preview = game
        .wait("the panel", |it| {
            it.widgets.contains_key("Particle preview")
        })
        .widgets["Particle preview"];
    let is_green = |[red, green, blue]: [u8; 3]| green > 150 && red.max(blue) < green - 60;
    let in_preview = || {
        desktop.count(
            Rect::from_center_size(preview, Vec2::splat(300.0)),
            is_green,
        )
    };
    game.click("Add to scene");
    game.click("Preview time");
    game.wait("the preview", |_| in_preview() > 1000);
    let mut fill = |label, text| {
        game.click(label);
        game.xdotool(&["type", text]);
        game.key("Return");
        game.settle();
        in_preview()
    };
    let (none, narrow) = (fill("Rate", "0"), (fill("Rate", "40"), fill("Spread", "0")));
    assert!(
        none == 0 && narrow.1 > 0 && narrow.1 < narrow.0,
        "{none} {narrow:?}"
    );

    // At a speed of 2 for a second and a half, they make a column of three units.
    game.key("F1");
    let at =
        |x: f32, y: f32| is_green(desktop.pixel(Vec2::new(640.0 + 100.0 * x, 360.0 - 100.0 * y)));
    game.wait("the column", |_| at(0.0, 2.85));
    assert!(at(0.0, 0.1) && at(0.0, 1.5) && !at(0.0, 3.3) && !at(0.4, 1.5) && !at(0.0, -0.4));
}
