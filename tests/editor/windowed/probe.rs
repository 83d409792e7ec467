//! The game's side: the playground, with a probe that only reads.
//!
//! For each line on its standard input it writes one [`Report`], and then runs one frame.

use std::collections::BTreeMap;

use backstage_core::{
    entities::{describe, world_from_local},
    schedule::{EditorFrame, EditorSystems},
    selection::Selection,
};
use backstage_testing::{WidgetTreePlugin, widgets};
use backstage_undo::History;
use bevy::{prelude::*, winit::WinitPlugin};
use bevy_backstage::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{common, game, playground::FIRST_LEVEL};

/// Set for the copy of the test program that is to be the game: `playground`, or words such as `2d hdr`.
pub const VARIABLE: &str = "BACKSTAGE_TEST_IS_GAME";
/// What sets a report apart from the other output.
pub const PREFIX: &str = "report: ";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The middle of each widget.
    pub widgets: BTreeMap<String, Vec2>,
    pub things: BTreeMap<String, Thing>,
    pub selected: Vec<String>,
    pub steps: usize,
    pub contents: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thing {
    pub position: Vec3,
    pub on_screen: Option<Vec2>,
}

pub fn is_the_game_process() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

fn report(world: &mut World) -> Report {
    let mut named = world.query::<(Entity, &Name)>();
    let thing = |(entity, name): (Entity, &Name)| {
        let position = world_from_local(world, entity).translation();
        let on_screen = common::on_screen(world, position);
        (
            name.to_string(),
            Thing {
                position,
                on_screen,
            },
        )
    };
    Report {
        widgets: widgets(world)
            .into_iter()
            .map(|it| (it.label, it.rect.center()))
            .collect(),
        things: named.iter(world).map(thing).collect(),
        selected: Selection::entities(world)
            .map(|it| describe(world, it))
            .collect(),
        steps: world.resource::<History>().steps(),
        contents: common::contents(world),
    }
}

/// Only a camera that clears to red, of the kind that [`VARIABLE`] has the words for.
fn red_screen(app: &mut App) {
    let words = std::env::var(VARIABLE).unwrap();
    app.insert_resource(EditorSettings::default().opening_at_launch())
        .insert_resource(ClearColor(Color::srgb(1.0, 0.0, 0.0)));
    let mut camera = app.world_mut().spawn(if words.contains("msaa") {
        Msaa::Sample4
    } else {
        Msaa::Off
    });
    if words.contains("2d") {
        camera.insert(Camera2d);
    } else {
        camera.insert(Camera3d::default());
    }
    if words.contains("hdr") {
        camera.insert(bevy::render::view::Hdr);
    }
}

fn playground(app: &mut App) {
    app.add_plugins(game::plugin).open_editor_in(FIRST_LEVEL);
}

pub fn run_game() {
    let game: fn(&mut App) = match &*std::env::var(VARIABLE).unwrap() {
        "playground" => playground,
        "shapes 2d" => |app| super::scene_view::game(app, true),
        "shapes 3d" => |app| super::scene_view::game(app, false),
        "square" => super::animation::game,
        "board" => super::shader::game,
        "night" => super::particles::game,
        _ => red_screen,
    };
    let answer = |world: &mut World| {
        // Blocking, so the game runs just the frames that the test asks for. It ends with the test.
        if std::io::stdin().read_line(&mut String::new()).unwrap() == 0 {
            std::process::exit(1);
        }
        println!(
            "\n{PREFIX}{}",
            serde_json::to_string(&report(world)).unwrap()
        );
    };
    // A test does not have the main thread.
    let winit = WinitPlugin {
        run_on_any_thread: true,
    };
    let exit = App::new()
        .add_plugins((
            DefaultPlugins.set(winit),
            game,
            EditorPlugins,
            WidgetTreePlugin,
        ))
        .add_plugins(|app: &mut App| backstage_core::sleep::wake_if(app, |_| true))
        .add_systems(EditorFrame, answer.in_set(EditorSystems::Sync))
        .run();
    assert!(exit.is_success());
}
