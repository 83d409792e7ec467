//! The game's states, shown while nothing is selected.

use backstage_core::action::ActionWorldExt;
use backstage_play::{GameState, state_to_json};
use bevy::prelude::*;
use serde_json::json;

use crate::{grid, words::sentence};

pub(crate) fn show(ui: &mut egui::Ui, world: &mut World, states: Vec<GameState>) {
    for GameState { name, value, .. } in states {
        let short = ShortName(&name).to_string();
        let Some(mut value) = value else {
            let fix = format!(
                "To change it here, derive Reflect and call app.register_type_mutable_state::<{short}>()"
            );
            grid::note(ui, &format!("{} is not reflected", sentence(&short))).on_hover_text(fix);
            continue;
        };
        if grid::show_as_row(
            ui,
            world,
            egui::Id::new(&name),
            &sentence(&short),
            &mut *value,
        ) {
            let params = json!({ "state": name, "value": state_to_json(world, &*value) });
            world.run_action_or_notify("state.set", params);
        }
    }
}
