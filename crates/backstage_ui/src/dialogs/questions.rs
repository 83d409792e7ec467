//! The dialogs that only need a choice. Each returns whether it has been answered.

use backstage_core::{action::ActionWorldExt, state::Mode};
use backstage_undo::{DocumentId, Documents};
use bevy::prelude::*;
use serde_json::{Value, json};

use super::{
    Goal, after_saving, at_stake, buttons, buttons_or, play_edit_count, protect_scenes, reach,
    requests, save,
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
    changed: &[DocumentId],
    goal: &Goal,
) -> bool {
    let documents = world.resource::<Documents>();
    let titles = Vec::from_iter(
        changed
            .iter()
            .filter_map(|it| Some(documents.get(*it)?.title())),
    );
    ui.heading("The file has changed");
    ui.label(format!(
        "Another program has written to {}. Saving over that would lose its work.",
        titles.join(", ")
    ));
    // Save as is for the active scene, and would do nothing for another file.
    let choice = match changed.contains(&documents.active()) {
        true => buttons(ui, &["Overwrite", "Save as…"]),
        false => buttons_or(ui, "Overwrite", &["Cancel"]),
    };
    match choice {
        Some("Save as…") => requests::save_as(world, goal.clone()),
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

fn path_of(world: &World, id: DocumentId) -> Option<String> {
    Some(world.resource::<Documents>().get(id)?.path()?.to_owned())
}

pub(super) fn revert(ui: &mut egui::Ui, world: &mut World, id: DocumentId) -> bool {
    let Some(path) = path_of(world, id) else {
        return true;
    };
    ui.heading("Go back to the saved file?");
    ui.label(format!("{path} has unsaved edits. Undo brings them back."));
    let choice = buttons(ui, &["Revert"]);
    if choice == Some("Revert") {
        world.run_action_or_notify("scene.revert", json!({ "path": path }));
    }
    choice.is_some()
}

pub(super) fn conflict(ui: &mut egui::Ui, world: &mut World, id: DocumentId) -> bool {
    let Some(path) = path_of(world, id) else {
        return true;
    };
    ui.heading("The file has changed on disk");
    ui.label(format!(
        "Another program has written to {path}, and you have unsaved edits in it."
    ));
    ui.weak("After a reload, Undo brings your version back. If you keep yours, Save asks before it replaces the file.");
    let choice = buttons_or(ui, "Reload", &["Keep mine"]);
    if choice == Some("Reload") {
        world.run_action_or_notify("scene.revert", json!({ "path": path }));
    }
    choice.is_some()
}

pub(super) fn spawn_line(ui: &mut egui::Ui, code: &str, left_out: &[String]) -> bool {
    ui.heading("Saved as a scene");
    ui.label("Replace the code that spawned these entities by this line. The game needs RuntimePlugins in every build.");
    let field = egui::TextEdit::multiline(&mut { code })
        .code_editor()
        .desired_rows(2)
        .desired_width(f32::INFINITY)
        .show(ui);
    widgets::label_for_tools(&field.response, code);
    if !left_out.is_empty() {
        ui.colored_label(
            crate::theme::colors().warning,
            "The file could not hold everything, so keep the code for this.",
        );
        egui::ScrollArea::vertical()
            .max_height(160.0)
            .show(ui, |ui| ui.weak(left_out.join("\n")));
    }
    let choice = buttons_or(ui, "Close", &["Copy line"]);
    if choice == Some("Copy line") {
        ui.ctx().copy_text(code.to_owned());
    }
    choice.is_some()
}
