//! Loads every scene up front, so that none appears piece by piece.

use backstage_runtime::prelude::*;
use bevy::{asset::RecursiveDependencyLoadState, prelude::*};

use super::{Level, Screen, menu, widgets};

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Loading), start_loading)
        .add_systems(Update, finish_loading.run_if(in_state(Screen::Loading)));
}

/// Keeps the scenes, and the models and textures that they name, in memory.
#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Scenes(Vec<Handle<SceneDocument>>);

fn start_loading(mut commands: Commands, assets: Res<AssetServer>) {
    let paths = Level::ALL
        .map(Level::path)
        .into_iter()
        .chain([menu::BACKDROP]);
    commands.insert_resource(Scenes(paths.map(|path| assets.load(path)).collect()));

    commands.spawn((
        Name::new("Loading camera"),
        Camera2d,
        DespawnOnExit(Screen::Loading),
    ));
    commands.spawn((
        Name::new("Loading screen"),
        Node {
            margin: UiRect::all(auto()),
            ..default()
        },
        children![widgets::label("Loading", 24.0, widgets::TEXT)],
        DespawnOnExit(Screen::Loading),
    ));
}

fn finish_loading(
    scenes: Res<Scenes>,
    assets: Res<AssetServer>,
    mut next: ResMut<NextState<Screen>>,
) {
    // A failure has been logged, and a level with a texture missing is still worth playing.
    let settled = |scene| {
        matches!(
            assets.recursive_dependency_load_state(scene),
            RecursiveDependencyLoadState::Loaded | RecursiveDependencyLoadState::Failed(_)
        )
    };
    if scenes.0.iter().all(settled) {
        next.set(Screen::Menu);
    }
}
