//! The Play changes panel: what differs from the checkpoint, and ticks for what to keep.

mod outline;
mod panel;
mod row;

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    schedule::OnCheckpoint,
};
use backstage_ui::{DockSlot, Panel, UiAppExt, icons, reveal_panel};
use bevy::prelude::*;

const PANEL: &str = "play_changes";

/// The Play changes panel, and the action `play.review_changes`.
#[derive(Debug, Default)]
pub struct PlayChangesPlugin;

impl Plugin for PlayChangesPlugin {
    fn build(&self, app: &mut App) {
        let review = |world: &mut World, _: NoParams| {
            reveal_panel(world, PANEL);
            Ok(())
        };
        app.init_resource::<panel::Review>()
            .add_systems(OnCheckpoint, |mut it: ResMut<panel::Review>| {
                *it = default()
            })
            .add_panel(Panel::new(
                PANEL,
                "Play changes",
                icons::GIT_DIFF,
                DockSlot::Bottom,
                panel::show,
            ))
            .add_action(
                Action::new("play.review_changes", "Review changes…", review)
                    .description("Shows what differs from the checkpoint, to keep any part of it")
                    .menu("Play", 700),
            );
    }
}
