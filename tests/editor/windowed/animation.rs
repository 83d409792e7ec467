//! A clip that is authored with the mouse and the keyboard, and what it puts on the screen.

use bevy::prelude::*;

use super::{desktop::Desktop, game_folder, probe};

/// On black: a magenta square.
pub fn game(app: &mut App) {
    let settings = bevy_backstage::EditorSettings::default().opening_at_launch();
    app.insert_resource(settings)
        .insert_resource(ClearColor(Color::BLACK));
    let square = Sprite::from_color(Color::srgb(1.0, 0.0, 1.0), Vec2::splat(60.0));
    app.world_mut().spawn(Camera2d);
    app.world_mut().spawn((Name::new("Square"), square));
    app.world_mut()
        .spawn((Name::new("Goal"), Transform::from_xyz(200.0, 0.0, 0.0)));
}

#[test]
#[ignore = "needs Xvfb, xdotool and a Vulkan driver"]
fn a_recorded_clip_moves_what_is_drawn_when_scrubbed_and_when_played() {
    if probe::is_the_game_process() {
        return probe::run_game();
    }
    let (folder, desktop) = (game_folder(), Desktop::start());
    let mut game = desktop.launch("square", folder.path());
    let start = game.wait("the editor", |it| it.widgets.contains_key("Scene view"));
    let [home, away] = ["Square", "Goal"].map(|it| start.things[it].on_screen.unwrap());
    let has_square = |at: Vec2| {
        let area = Rect::from_center_size(at, Vec2::splat(24.0));
        desktop.count(area, |[red, green, blue]| red.min(blue) > 200 && green < 60) > 50
    };
    for label in [
        "Square",
        "Assets",
        "Animate",
        "Record keys",
        "Last frame",
        "Translation X",
    ] {
        game.click(label);
    }
    game.xdotool(&["type", "200"]);
    game.key("Return");
    game.wait("the key", |it| it.steps == 2 && has_square(away));
    assert!(!has_square(home));

    game.click("Time ruler");
    game.wait("the scrub", |_| has_square(home.midpoint(away)));
    assert!(!has_square(away));
    game.click("Preview clip");
    game.settle();
    assert!(has_square(home) && !has_square(home.midpoint(away)));

    game.key("F1");
    game.wait("the game", |it| it.things["Square"].position.x == 200.0);
    game.settle();
    assert!(has_square(Vec2::new(640.0 + 200.0, 360.0)) && !has_square(Vec2::new(640.0, 360.0)));
}
