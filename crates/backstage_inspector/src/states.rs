//! The game's states, as a section of a panel.

use backstage_play::{GameState, game_states};
use backstage_ui::widgets::matches_search;
use bevy::prelude::*;

use crate::{
    editor,
    grid::{self, Look},
    model::target::Target,
    section_bar::{Bar, show_bar},
    words::sentence,
};

/// Returns whether the search has found any.
pub(crate) fn show(ui: &mut egui::Ui, world: &mut World, panel: &str, search: &str) -> bool {
    let mut states = game_states(world);
    states.retain(|it| matches_search(&format!("{} states", ShortName(&it.name)), search));
    let key = format!("states in {panel}");
    if states.is_empty()
        || !show_bar(
            ui,
            &Bar {
                key: &key,
                ..Bar::open("States of the game")
            },
        )
        .1
    {
        return !states.is_empty();
    }
    ui.add_space(2.0);
    for GameState { name, value, .. } in states {
        let short = ShortName(&name).to_string();
        let title = sentence(&short);
        if value.is_some() {
            let look = Look {
                is_row: true,
                ..Look::new((panel, &name), &title)
            };
            editor::show(ui, world, &Target::State(name), look);
        } else {
            let fix = format!(
                "To change it here, derive Reflect and call app.register_type_mutable_state::<{short}>()"
            );
            grid::note(ui, &format!("{title} is not reflected")).on_hover_text(fix);
        }
    }
    ui.add_space(4.0);
    true
}
