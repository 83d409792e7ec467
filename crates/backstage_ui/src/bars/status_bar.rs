//! State, unsaved mark, entities, frame rate, memory and notices.

use std::time::Duration;

use backstage_core::{
    action::Actions,
    entities::content_archetypes,
    logs::Log,
    selection::Selection,
    state::{Mode, PlayState},
};
use backstage_undo::Documents;
use bevy::prelude::*;

use crate::{icons, theme, widgets};

/// Slow enough to be read, and asking the system for its memory use is not free.
const REFRESH: Duration = Duration::from_millis(500);

#[derive(Resource, Default)]
pub(super) struct Readings {
    /// The editor's frame number and the time when the figures were last worked out.
    since: Option<(u64, Duration)>,
    frames_per_second: Option<f32>,
    memory_bytes: Option<usize>,
}

impl Readings {
    fn refresh(&mut self, frame: u64, now: Duration) {
        match self.since {
            Some((first, start)) if frame >= first && now < start + REFRESH => return,
            Some((first, start)) if frame > first => {
                self.frames_per_second = Some((frame - first) as f32 / (now - start).as_secs_f32());
            }
            _ => {}
        }
        self.since = Some((frame, now));
        self.memory_bytes = memory_stats::memory_stats().map(|it| it.physical_mem);
    }
}

pub(super) fn show(ui: &mut egui::Ui, world: &mut World) {
    let now = world.resource::<Time<Real>>().elapsed();
    world
        .resource_mut::<Readings>()
        .refresh(ui.ctx().cumulative_frame_nr(), now);
    ui.spacing_mut().item_spacing.x = 2.0 * theme::GAP;
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);

    let (icon, state, color) = match Mode::of(world).play {
        PlayState::Editing => (icons::PENCIL_SIMPLE, "Editing", theme::colors().text),
        PlayState::Playing => (icons::PLAY, "Playing", theme::colors().accent),
        PlayState::Paused => (icons::PAUSE, "Paused", theme::colors().warning),
    };
    widgets::icon_label(ui, icon, state, color);
    if Documents::has_unsaved_edits(world) {
        widgets::icon_label(
            ui,
            icons::ASTERISK_SIMPLE,
            "Unsaved",
            theme::colors().warning,
        );
    }
    match Selection::entities(world).count() {
        0 => {}
        count => drop(ui.weak(format!("{count} selected"))),
    }

    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        crate::notices::status_button(ui, world);
        log_button(ui, world);
        let readings = world.resource::<Readings>();
        if let Some(bytes) = readings.memory_bytes {
            ui.weak(format!("{} MiB", bytes >> 20))
                .on_hover_text("Memory of the whole process");
        }
        if let Some(rate) = readings.frames_per_second {
            ui.weak(format!("{rate:.0} fps"));
        }
        let entities: usize = content_archetypes(world).map(|it| it.len() as usize).sum();
        ui.weak(widgets::count(entities, "entity", "entities"));
    });
}

/// Says that the game has logged errors, also while the console is out of sight.
fn log_button(ui: &mut egui::Ui, world: &mut World) {
    let [errors, ..] = world.resource::<Log>().counts();
    if errors > 0 && world.resource::<Actions>().get("panel.console").is_some() {
        let count = widgets::count(errors as usize, "error", "errors");
        let text = egui::RichText::new(format!("{}  {count}", icons::X_CIRCLE));
        let response = ui.add(egui::Button::new(text.color(theme::colors().error)).frame(false));
        widgets::label_for_tools(&response, "Errors in the log");
        if response.on_hover_text("Show the console").clicked() {
            crate::reveal_panel(world, "console");
        }
    }
}
