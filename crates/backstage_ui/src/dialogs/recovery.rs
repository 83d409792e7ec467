//! Offers back the unsaved work that earlier runs left.

use std::time::{SystemTime, UNIX_EPOCH};

use backstage_core::{action::ActionWorldExt, state::Mode};
use backstage_undo::{Recoverable, recoverable};
use bevy::prelude::*;
use serde_json::json;

use super::{Dialog, ask, buttons_or, is_open};
use crate::{icons, theme, widgets};

/// The work has been offered unasked, which happens once in a process.
#[derive(Resource)]
struct Offered;

pub(super) struct RecoveryDialog {
    found: Vec<Recoverable>,
    with_play_edits: bool,
}

/// Asks at the first moment at which the work could be recovered.
pub(super) fn offer_once(world: &mut World) {
    if world.contains_resource::<Offered>() || is_open(world) || Mode::of(world).has_checkpoint {
        return;
    }
    world.insert_resource(Offered);
    let dialog = RecoveryDialog::new(world);
    if !dialog.journals().is_empty() {
        ask(world, Dialog::Recovery(dialog));
    }
}

impl RecoveryDialog {
    pub fn new(world: &World) -> Self {
        Self {
            found: recoverable(world),
            with_play_edits: true,
        }
    }

    /// Only what the user has seen is recovered or discarded, whatever has died in the meantime.
    fn journals(&self) -> Vec<&str> {
        let readable = self.found.iter().filter(|it| it.problem.is_none());
        readable.map(|it| it.journal.as_str()).collect()
    }

    /// Returns whether it has been answered.
    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World) -> bool {
        let has_work = !self.journals().is_empty();
        ui.heading("Recover unsaved work?");
        ui.label(match has_work {
            true => "The game ended before these edits were saved.",
            false => "There is none that this editor can recover.",
        });
        egui::ScrollArea::vertical()
            .max_height(280.0)
            .show(ui, |ui| self.found.iter().for_each(|it| card(ui, it)));
        if !has_work {
            return buttons_or(ui, "Close", &[]).is_some();
        }
        if self.found.iter().any(|it| !it.play_edits.is_empty()) {
            let label = "Keep the edits made while playing";
            widgets::checkbox(ui, &mut self.with_play_edits, label);
        }
        let choice = buttons_or(ui, "Later", &["Discard", "Recover"]);
        let mut params = json!({ "journals": self.journals() });
        if choice == Some("Recover") {
            params["without_play_edits"] = json!(!self.with_play_edits);
            world.run_action_or_notify("recovery.recover", params);
        } else if choice == Some("Discard") {
            world.run_action_or_notify("recovery.discard", params);
        }
        choice.is_some()
    }
}

fn card(ui: &mut egui::Ui, found: &Recoverable) {
    let frame = egui::Frame::NONE
        .fill(theme::colors().panel)
        .corner_radius(theme::CORNER)
        .inner_margin(theme::PADDING);
    frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 4.0;
        let warn = |ui: &mut egui::Ui, text: &str| {
            widgets::icon_label(ui, icons::WARNING, text, theme::colors().warning);
        };
        if let Some(problem) = &found.problem {
            return warn(ui, &format!("A journal is left as it is: {problem}"));
        }
        for scene in &found.scenes {
            widgets::icon_label(ui, icons::FILM_SLATE, scene, theme::colors().text_strong);
            if found.changed.contains(scene) {
                warn(ui, "The file has changed since, so the edits go to a copy");
            }
        }
        for (icon, steps, kind) in [
            (icons::CODE, &found.edits, "that no file holds"),
            (icons::PLAY, &found.play_edits, "made while playing"),
        ] {
            if !steps.is_empty() {
                let text = format!("{} {kind}", widgets::count(steps.len(), "edit", "edits"));
                widgets::icon_label(ui, icon, &text, theme::colors().text_strong);
            }
        }
        if !found.lost.is_empty() {
            let lost = widgets::shorten(&found.lost.join(", "), 200);
            warn(ui, &format!("Cannot be made again: {lost}"));
        }
        if found.damaged {
            warn(ui, "The journal is damaged, so its last steps are missing");
        }
        let age = age(found.time);
        ui.weak(match &found.last_step {
            Some(step) => format!(
                "{age}. The last step was \"{}\"",
                widgets::shorten(step, 80)
            ),
            None => age,
        });
    });
}

/// How long ago a time was, which needs no time zone.
fn age(time: u64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let minutes = now.unwrap_or_default().as_secs().saturating_sub(time) / 60;
    let (number, one, several) = match minutes {
        0 => return "Just now".to_owned(),
        1..60 => (minutes, "minute", "minutes"),
        60..2880 => (minutes / 60, "hour", "hours"),
        _ => (minutes / 1440, "day", "days"),
    };
    format!("{} ago", widgets::count(number as usize, one, several))
}
