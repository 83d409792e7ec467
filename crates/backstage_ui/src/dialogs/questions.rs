//! The dialogs that only need a choice. Each returns whether it has been answered.

use backstage_core::{action::ActionWorldExt, state::Mode};
use bevy::prelude::*;
use serde_json::{Value, json};

use super::{
    Dialog, Goal, after_saving, ask, at_stake, buttons, play_edit_count, protect_scenes, reach,
    save, scene_files::SaveAsDialog,
};
use crate::widgets;

pub(super) fn unsaved(ui: &mut egui::Ui, world: &mut World, goal: &Goal) -> bool {
    ui.heading("Save your changes?");
    ui.label(format!(
        "Unsaved edits would be lost in {}.",
        at_stake(world, goal).join(", ")
    ));
    let choice = buttons(ui, &["Don't save", "Save changes"]);
    match choice {
        Some("Save changes") => save(world, goal.clone()),
        Some("Don't save") => reach(world, goal.clone()),
        _ => {}
    }
    choice.is_some()
}

pub(super) fn changed_on_disk(
    ui: &mut egui::Ui,
    world: &mut World,
    titles: &[String],
    goal: &Goal,
) -> bool {
    ui.heading("The file has changed");
    ui.label(format!(
        "Another program has written to {}. Saving over that would lose its work.",
        titles.join(", ")
    ));
    let choice = buttons(ui, &["Overwrite", "Save as…"]);
    match choice {
        Some("Save as…") => {
            let dialog = SaveAsDialog::new(world);
            ask(world, Dialog::SaveAs(dialog, goal.clone()));
        }
        Some("Overwrite")
            if world
                .run_action_or_notify("scene.save", json!({ "overwrite": true }))
                .is_some() =>
        {
            after_saving(world, goal.clone());
        }
        _ => {}
    }
    choice.is_some()
}

pub(super) fn play_edits(ui: &mut egui::Ui, world: &mut World, goal: &Goal) -> bool {
    let is_playing = Mode::of(world).has_checkpoint;
    let edits = widgets::count(play_edit_count(world), "edit", "edits");
    ui.heading("Keep what you changed while playing?");
    ui.label(format!(
        "You made {edits} while playing. Only what you keep lasts."
    ));
    let keep = if is_playing {
        "Stop and keep"
    } else {
        "Keep edits"
    };
    let choice = buttons(ui, &["Go on without", keep]);
    if choice == Some(keep) {
        if is_playing {
            world.run_action_or_notify("play.stop", Value::Null);
        }
        if play_edit_count(world) > 0 {
            world.run_action_or_notify("play.keep_edits", Value::Null);
        }
        // A notice says why, and going on would lose them.
        if play_edit_count(world) > 0 {
            return true;
        }
    }
    if choice.is_some_and(|it| it != "Cancel") {
        protect_scenes(world, goal.clone());
    }
    choice.is_some()
}

pub(super) fn beyond_saving(
    ui: &mut egui::Ui,
    world: &mut World,
    lost: &[String],
    goal: &Goal,
) -> bool {
    ui.heading("Go on without these edits?");
    ui.label("No file can hold them, so they end with this process.");
    ui.weak(widgets::shorten(&lost.join("\n"), 400));
    let confirm = if *goal == Goal::Restart {
        "Restart anyway"
    } else {
        "Quit anyway"
    };
    let choice = buttons(ui, &[confirm]);
    if choice == Some(confirm) {
        reach(world, goal.clone());
    }
    choice.is_some()
}
