//! The score, the level's name and the controls, over the level.

use bevy::{prelude::*, ui::UiSystems};

use super::{Level, Screen, pickup::Score, widgets};

pub fn plugin(app: &mut App) {
    for level in Level::ALL {
        app.add_systems(OnEnter(Screen::Level(level)), spawn_hud);
    }
    // After the level has spawned and been counted, so that its first frame shows the total.
    app.add_systems(
        PostUpdate,
        show_score
            .run_if(resource_changed::<Score>)
            .before(UiSystems::Prepare),
    );
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct ScoreLabel;

fn spawn_hud(mut commands: Commands, screen: Res<State<Screen>>) {
    let Screen::Level(level) = **screen else {
        return;
    };
    let coin = (
        Node {
            width: px(18),
            height: px(18),
            border_radius: BorderRadius::MAX,
            ..default()
        },
        BackgroundColor(widgets::GOLD),
    );
    let top = (
        Name::new("Top row"),
        Node {
            width: percent(100),
            justify_content: JustifyContent::SpaceBetween,
            ..default()
        },
        children![
            (
                Name::new("Score"),
                widgets::pill(),
                children![coin, (ScoreLabel, widgets::label("", 20.0, widgets::TEXT))]
            ),
            (
                Name::new("Level name"),
                widgets::pill(),
                children![widgets::label(level.title(), 20.0, widgets::TEXT)]
            ),
        ],
    );
    let controls = (
        Name::new("Controls"),
        widgets::pill(),
        children![
            widgets::label("WASD", 14.0, widgets::GOLD),
            widgets::label("move ", 14.0, widgets::TEXT),
            widgets::label("Space", 14.0, widgets::GOLD),
            widgets::label("jump", 14.0, widgets::TEXT),
        ],
    );
    commands.spawn((
        Name::new("HUD"),
        Node {
            width: percent(100),
            height: percent(100),
            padding: UiRect::all(px(16)),
            flex_direction: FlexDirection::Column,
            justify_content: JustifyContent::SpaceBetween,
            align_items: AlignItems::Start,
            ..default()
        },
        children![top, controls],
        DespawnOnExit(**screen),
    ));
}

fn show_score(score: Res<Score>, mut label: Single<&mut Text, With<ScoreLabel>>) {
    label.0 = format!("{} / {}", score.collected, score.total);
}
