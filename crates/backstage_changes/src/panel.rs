//! The panel: its header, and the rows that are in view.

use std::collections::HashSet;

use backstage_core::{action::ActionWorldExt, state::Mode};
use backstage_ui::{icons, invoke, theme, widgets};
use backstage_undo::{
    History, PlayEdits,
    play_changes::{ChangeList, PlayChanges},
};
use bevy::{ecs::change_detection, platform::time::Instant, prelude::*};
use egui::{Sense, Ui};
use serde_json::json;

use crate::{
    outline::{Outline, Tick},
    row::{self, Clicked},
};

/// How often the list follows a running game.
const REFRESH_SECONDS: f64 = 0.4;
/// A long list is made less often, so that it takes no more than this share of the time.
const MOST_LOAD: f64 = 0.05;

/// What the list was made from.
type Stamp = (Mode, [change_detection::Tick; 3]);

#[derive(Resource, Default)]
pub(crate) struct Review {
    outline: Outline,
    /// For each row, whether Stop is to keep it.
    chosen: Vec<bool>,
    stamp: Option<Stamp>,
    /// On egui's clock.
    next_refresh: f64,
    /// The header's tick, until it has to be worked out again.
    overall: Option<Tick>,
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut review: Mut<Review>| review.show(ui, world));
}

impl Review {
    fn refresh(&mut self, world: &mut World, now: f64) {
        let ticks = [
            world.resource_ref::<History>().last_changed(),
            world.resource_ref::<PlayEdits>().last_changed(),
            world.resource_ref::<PlayChanges>().last_changed(),
        ];
        let mode = Mode::of(world);
        if self.stamp == Some((mode, ticks)) && !(mode.has_checkpoint && now >= self.next_refresh) {
            return;
        }
        let start = Instant::now();
        self.outline.list = ChangeList::of(world);
        self.outline.filter();
        let chosen: HashSet<_> = world.resource::<PlayChanges>().chosen().collect();
        self.chosen = self.outline.list.covered(|id| chosen.contains(id));
        self.next_refresh = now + REFRESH_SECONDS.max(start.elapsed().as_secs_f64() / MOST_LOAD);
        // So that a change later in this very system has another tick.
        world.increment_change_tick();
        (self.stamp, self.overall) = (Some((mode, ticks)), None);
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        self.refresh(world, ui.input(|input| input.time));
        let is_playing = Mode::of(world).has_checkpoint;
        widgets::header(ui, |ui| self.show_header(ui, world, is_playing));
        if self.outline.lines.is_empty() {
            let advice = match self.outline.list.rows() {
                [_, ..] => "No change has that name",
                [] if is_playing => "Nothing differs from the checkpoint yet",
                [] => {
                    "Press Play. What you or the game change is listed here, to keep before or after Stop"
                }
            };
            return widgets::empty_state(ui, icons::GIT_DIFF, advice);
        }

        let mut clicked = None;
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        area.show_rows(ui, theme::ROW, self.outline.lines.len(), |ui, range| {
            for line in self.outline.lines.iter().take(range.end).skip(range.start) {
                let what = row::show(ui, world, &self.outline, *line, self.chosen[line.row]);
                clicked = what.map(|it| (it, line.row)).or(clicked);
            }
        });
        match clicked {
            Some((Clicked::Tick, row)) => self.toggle_tick(Some(row)),
            Some((Clicked::Arrow, row)) => self.outline.toggle_fold(row),
            Some((Clicked::Pin, row)) => self.unpin(world, row),
            None => {}
        }
    }

    fn toggle_tick(&mut self, row: Option<usize>) {
        self.outline.toggle_tick(row);
        self.overall = None;
    }

    /// Takes back every choice that covers a row.
    fn unpin(&self, world: &mut World, row: usize) {
        let rows = self.outline.list.rows();
        let line = std::iter::successors(Some(&rows[row]), |it| Some(&rows[it.part_of?]));
        let wholes: Vec<_> = line.flat_map(|it| it.covering_ids()).collect();
        let chosen = world.resource::<PlayChanges>().chosen();
        let params =
            json!({ "changes": chosen.filter(|it| wholes.contains(it)).collect::<Vec<_>>() });
        world.run_action_or_notify("play.cancel_keep", params);
    }

    fn show_header(&mut self, ui: &mut Ui, world: &mut World, is_playing: bool) {
        let overall = *self.overall.get_or_insert_with(|| self.outline.overall());
        let has_rows = !self.outline.list.rows().is_empty();
        let (rect, _) = ui.allocate_exact_size(egui::Vec2::splat(theme::FIELD), Sense::hover());
        if row::tick_box(ui, rect, ui.id().with("all"), overall, has_rows, "Tick all").clicked() {
            self.toggle_tick(None);
        }
        let searched = self.outline.search.clone();
        widgets::search_field(ui, &mut self.outline.search, "Search changes", 220.0);
        if self.outline.search != searched {
            self.outline.filter();
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let (label, help) = match is_playing {
                true => (
                    "Keep after Stop",
                    "Stop keeps what is ticked, with the values that it has then",
                ),
                false => (
                    "Keep selected",
                    "Makes what is ticked permanent, as one step",
                ),
            };
            let keep = ui.add_enabled(overall != Tick::Off, widgets::primary_button(label));
            if (keep
                .on_hover_text(help)
                .on_disabled_hover_text("Tick what you want to keep"))
            .clicked()
            {
                let params = json!({ "changes": self.outline.take_ticked() });
                self.overall = None;
                world.run_action_or_notify("play.keep_changes", params);
            }
            if !is_playing
                && ui
                    .add_enabled(has_rows, egui::Button::new("Discard all"))
                    .clicked()
            {
                invoke(world, "play.discard_changes");
            }
            let chosen = world.resource::<PlayChanges>().chosen().len();
            if chosen > 0 {
                let text = format!(
                    "Stop will keep {}",
                    widgets::count(chosen, "choice", "choices")
                );
                ui.add(
                    egui::Label::new(egui::RichText::new(text).color(theme::colors().accent))
                        .truncate(),
                );
            }
        });
    }
}
