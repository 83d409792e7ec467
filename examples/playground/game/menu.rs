//! The title screen: a button for each level, in front of a small scene.

use backstage_runtime::prelude::*;
use bevy::{input::common_conditions::input_just_pressed, prelude::*};

use super::{Level, Screen, widgets};

pub const BACKDROP: &str = "menu.scene.ron";

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Menu), spawn_menu)
        .add_systems(
            Update,
            (
                press_buttons,
                start_first_level.run_if(input_just_pressed(KeyCode::Enter)),
            )
                .run_if(in_state(Screen::Menu)),
        );
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct StartsLevel(Level);

fn spawn_menu(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        Name::new("Backdrop"),
        SceneFile(assets.load(BACKDROP)),
        DespawnOnExit(Screen::Menu),
    ));
    commands.spawn((
        Name::new("Menu"),
        Node {
            margin: UiRect::new(percent(7), auto(), auto(), auto()),
            padding: UiRect::all(px(32)),
            flex_direction: FlexDirection::Column,
            row_gap: px(12),
            border_radius: BorderRadius::all(px(20)),
            ..default()
        },
        BackgroundColor(widgets::PANEL),
        children![
            widgets::label("Playground", 48.0, widgets::TEXT),
            (
                widgets::label("Collect every coin", 18.0, widgets::GOLD),
                Node {
                    margin: UiRect::bottom(px(16)),
                    ..default()
                }
            ),
            level_button(Level::Meadow),
            level_button(Level::Ruins),
        ],
        DespawnOnExit(Screen::Menu),
    ));
}

fn level_button(level: Level) -> impl Bundle {
    (
        Name::new(level.title()),
        Button,
        StartsLevel(level),
        Node {
            padding: UiRect::all(px(12)),
            justify_content: JustifyContent::Center,
            border_radius: BorderRadius::all(px(10)),
            ..default()
        },
        BackgroundColor(widgets::BUTTON),
        children![widgets::label(level.title(), 22.0, widgets::TEXT)],
    )
}

fn press_buttons(
    mut buttons: Query<(&Interaction, &StartsLevel, &mut BackgroundColor), Changed<Interaction>>,
    mut next: ResMut<NextState<Screen>>,
) {
    for (interaction, &StartsLevel(level), mut background) in &mut buttons {
        match interaction {
            Interaction::Pressed => next.set(Screen::Level(level)),
            Interaction::Hovered => background.0 = widgets::BUTTON_HOVERED,
            Interaction::None => background.0 = widgets::BUTTON,
        }
    }
}

fn start_first_level(mut next: ResMut<NextState<Screen>>) {
    next.set(Screen::Level(Level::Meadow));
}
