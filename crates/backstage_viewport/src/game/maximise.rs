//! Lets the Game view fill the editor.

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    state::{Mode, PlayState},
};
use backstage_ui::{maximised_panel, toggle_maximised};
use bevy::prelude::*;

use super::GameViewPreferences;

fn is_maximised(world: &World) -> bool {
    maximised_panel(world) == Some("game")
}

/// A pause brings the other panels back, since it is for looking at them.
pub(super) fn follow_play(
    world: &mut World,
    mut was_playing: Local<bool>,
    mut is_ours: Local<bool>,
) {
    let mode = Mode::of(world);
    let is_playing = mode.is_open() && mode.play == PlayState::Playing;
    if std::mem::replace(&mut *was_playing, is_playing) == is_playing {
        return;
    }
    // What the user has maximised or restored by hand stays so.
    let toggles = if is_playing {
        *is_ours = world.resource::<GameViewPreferences>().maximise_on_play && !is_maximised(world);
        *is_ours
    } else {
        std::mem::take(&mut *is_ours) && is_maximised(world)
    };
    if toggles {
        toggle_maximised(world, "game");
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new(
            "game.maximise",
            "Maximise Game view",
            |world, _: NoParams| {
                toggle_maximised(world, "game");
                Ok(())
            },
        )
        .description("Has the Game view fill the editor, or restores the layout")
        .checked_if(is_maximised),
    )
    .add_action(
        Action::new(
            "game.toggle_maximise_on_play",
            "Maximise on Play",
            |world, _: NoParams| {
                world.resource_mut::<GameViewPreferences>().maximise_on_play ^= true;
                Ok(())
            },
        )
        .description("Has the Game view fill the editor whenever the game plays")
        .menu("Play", 800)
        .checked_if(|world| world.resource::<GameViewPreferences>().maximise_on_play),
    );
}
