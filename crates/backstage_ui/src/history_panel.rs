//! The History panel: every step, and a click to go to any.

use backstage_core::{
    action::{ActionWorldExt, Caller},
    state::Mode,
};
use backstage_undo::{History, StepKind};
use bevy::prelude::*;
use egui::{Sense, Ui};
use serde_json::json;

use crate::{
    DockSlot, Panel, UiAppExt, icons, theme,
    widgets::{self, IconButton, ListRow},
};

/// A state that the user can go to: the one after a step, or the one before all.
struct Row<'a> {
    position: usize,
    icon: &'static str,
    label: &'a str,
    bytes: usize,
    is_remote: bool,
}

fn rows<'a>(world: &'a World, view: &View) -> Vec<Row<'a>> {
    let history = world.resource::<History>();
    let start = Row {
        position: 0,
        icon: icons::FLAG,
        label: match history.has_dropped_steps() {
            true => "Earlier steps were dropped",
            false if Mode::of(world).has_checkpoint => "Start of the Play",
            false => "Start",
        },
        bytes: 0,
        is_remote: false,
    };
    let steps = (history.list().enumerate())
        .filter(|(_, it)| !view.hides_selections || it.kind != StepKind::Selection)
        .filter(|(_, it)| view.search.is_empty() || widgets::matches_search(it.label, &view.search))
        .map(|(index, step)| Row {
            position: index + 1,
            is_remote: step.caller == Caller::Remote,
            icon: match step.kind {
                _ if step.caller == Caller::Remote => icons::ROBOT,
                StepKind::Selection => icons::CURSOR,
                StepKind::Marks => icons::EYE,
                _ => icons::PENCIL_SIMPLE,
            },
            label: step.label,
            bytes: step.bytes,
        });
    std::iter::once(start).chain(steps).collect()
}

#[derive(Default)]
struct View {
    search: String,
    hides_selections: bool,
    /// The current row when it was last scrolled into sight, and the number of rows.
    followed: Option<(usize, usize)>,
    /// How far the list is scrolled.
    offset: f32,
}

impl View {
    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        widgets::header(ui, |ui| {
            let label = "List selection changes";
            let button = IconButton::new(icons::CURSOR, label).small();
            let button = ui.add(button.lit(!self.hides_selections));
            self.hides_selections ^= button.on_hover_text(label).clicked();
            widgets::search_field(ui, &mut self.search, "Search steps", f32::INFINITY);
        });
        let history = world.resource::<History>();
        let room = (ui.available_height() - theme::ROW).max(0.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        let chosen = self.show_rows(ui, &rows(world, self), history.position(), room);
        ui.horizontal(|ui| {
            ui.add_space(10.0);
            let text = format!("{} of {} MiB", widgets::memory(history.bytes()), history.limit_bytes() >> 20);
            let label = egui::Label::new(egui::RichText::new(text).small().weak()).truncate();
            ui.add(label).on_hover_text(
                "The memory that the steps take. Beyond the limit in Preferences, the oldest are dropped",
            );
        });
        if let Some(position) = chosen {
            world.run_action_or_notify("history.jump", json!({ "position": position }));
        }
    }

    /// Returns the position that was clicked.
    fn show_rows(
        &mut self,
        ui: &mut Ui,
        rows: &[Row],
        position: usize,
        room: f32,
    ) -> Option<usize> {
        let current = rows.partition_point(|it| it.position <= position) - 1;
        let mut area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .max_height(room);
        if self.followed.replace((current, rows.len())) != Some((current, rows.len())) {
            let top = current as f32 * theme::ROW;
            let offset = self.offset.max(top + theme::ROW - room).min(top);
            area = area.vertical_scroll_offset(offset);
        }
        let mut chosen = None;
        let output = area.show_rows(ui, theme::ROW, rows.len(), |ui, range| {
            for (index, row) in rows.iter().enumerate().take(range.end).skip(range.start) {
                let note = Some(row.bytes)
                    .filter(|it| *it >= 1 << 20)
                    .map(widgets::memory)
                    .or(row.is_remote.then(|| "Remote".to_owned()))
                    .unwrap_or_default();
                let (response, _) = ListRow::new(row.icon, row.label)
                    .dim(index > current)
                    .selected(index == current)
                    .note(&note)
                    .show(ui, ui.id().with(row.position), Sense::click());
                if response.clicked() {
                    chosen = Some(row.position);
                }
            }
            if rows.len() == 1 && self.search.is_empty() {
                ui.add_space(theme::PADDING.into());
                ui.vertical_centered(|ui| ui.weak("Each thing that you do appears here"));
            }
        });
        self.offset = output.state.offset.y;
        chosen
    }
}

pub(crate) fn plugin(app: &mut App) {
    let mut view = View::default();
    let show = move |ui: &mut Ui, world: &mut World| view.show(ui, world);
    let icon = icons::CLOCK_COUNTER_CLOCKWISE;
    app.add_panel(Panel::new("history", "History", icon, DockSlot::Left, show).closed_at_first());
}
