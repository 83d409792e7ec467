//! The filters and the list.

use backstage_core::action::{ActionWorldExt, Actions};
use std::sync::Arc;

use backstage_core::logs::{Log, LogEntry, LogFilter, LogLine, LogView};
use backstage_ui::{
    action_button, icons, theme,
    widgets::{self, IconButton},
};
use bevy::{log::Level, prelude::*};
use egui::{Align, Align2, Color32, Layout, RichText, Sense, Ui, vec2};

use crate::{details::Details, text};

const ROW: f32 = theme::FIELD;

/// The buttons that filter by level, each with the levels that it stands for.
const LEVELS: [(Level, &str, &[usize]); 4] = [
    (Level::ERROR, "List errors", &[0]),
    (Level::WARN, "List warnings", &[1]),
    (Level::INFO, "List information", &[2]),
    (Level::DEBUG, "List debug and trace lines", &[3, 4]),
];

#[derive(Resource, Default)]
pub(crate) struct Console {
    pub filter: LogFilter,
    pub view: LogView,
    pub selected: Option<Details>,
    pub errors_seen: u64,
    /// The error to select and scroll to: a certain one, or else the latest.
    wanted: Option<Option<Arc<LogLine>>>,
    scroll: Scroll,
}

#[derive(Clone, Copy, Default)]
struct Scroll {
    offset: f32,
    /// Whether the user is reading earlier lines, which must then stay where they are.
    is_reading: bool,
}

fn look(level: Level) -> (&'static str, Color32) {
    let colors = theme::colors();
    match level {
        Level::ERROR => (icons::X_CIRCLE, colors.error),
        Level::WARN => (icons::WARNING, colors.warning),
        Level::INFO => (icons::INFO, colors.text),
        _ => (icons::BUG, colors.text_dim),
    }
}

fn brief(count: u64) -> String {
    match count {
        0..10_000 => count.to_string(),
        10_000..10_000_000 => format!("{}k", count / 1000),
        _ => format!("{}M", count / 1_000_000),
    }
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let log = world.resource::<Log>().clone();
    widgets::header(ui, |ui| show_header(ui, world, &log));
    let can_open = world.resource::<Actions>().get("source.open").is_some();
    let console = world.resource_mut::<Console>().into_inner();
    let target = console.catch_up(&log);
    let Some(details) = &console.selected else {
        return console.show_rows(ui, &log, target);
    };
    let [mut list, mut pane] = widgets::split(ui, (ui.available_width() * 0.42).max(300.0), 140.0);
    let corner = pane.max_rect().right_top() + vec2(-ROW - theme::GAP, 4.0);
    let button =
        |index: f32| egui::Rect::from_min_size(corner - vec2(index * ROW, 0.0), vec2(ROW, ROW));
    widgets::details(&mut pane, |ui| {
        ui.set_max_width((ui.available_width() - 3.0 * ROW).max(ROW));
        details.show(ui);
    });
    let source = details.entry.line.source.clone().filter(|_| can_open);
    let wanted = source.filter(|_| {
        let open = IconButton::new(icons::CODE, "Open in code editor").small();
        pane.place(button(2.0), open)
            .on_hover_text("Open in code editor")
            .clicked()
    });
    let copy = pane.place(
        button(1.0),
        IconButton::new(icons::COPY, "Copy line").small(),
    );
    if copy
        .on_hover_text("Copy this line with its details")
        .clicked()
    {
        ui.ctx().copy_text(text::whole(&details.entry));
    }
    if (pane.place(
        button(0.0),
        IconButton::new(icons::X, "Close details").small(),
    ))
    .clicked()
    {
        console.selected = None;
    }
    console.show_rows(&mut list, &log, target);
    if let Some((file, line)) = wanted {
        world.run_action_or_notify(
            "source.open",
            serde_json::json!({ "file": file, "line": line }),
        );
    }
}

fn show_header(ui: &mut Ui, world: &mut World, log: &Log) {
    let (counts, filter) = (log.counts(), &mut world.resource_mut::<Console>().filter);
    for (level, label, indices) in LEVELS {
        let (count, is_on) = (
            indices.iter().map(|it| counts[*it]).sum(),
            filter.levels[indices[0]],
        );
        let (icon, color) = look(level);
        let color = if is_on && count > 0 {
            color
        } else {
            theme::colors().text_dim
        };
        let response = widgets::toggle(
            ui,
            is_on,
            RichText::new(format!("{icon} {}", brief(count))).color(color),
        );
        widgets::label_for_tools(&response, label);
        if response.on_hover_text(label).clicked() {
            indices.iter().for_each(|it| filter.levels[*it] = !is_on);
        }
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        action_button(ui, world, "console.clear", icons::BROOM);
        action_button(ui, world, "console.copy", icons::COPY);
        action_button(ui, world, "console.pause_on_error", icons::PAUSE_CIRCLE);
        action_button(ui, world, "console.clear_on_play", icons::PLAY_CIRCLE);
        let filter = &mut world.resource_mut::<Console>().into_inner().filter;
        let collapse = IconButton::new(icons::STACK, "Collapse repeats").lit(filter.collapses);
        filter.collapses ^= ui.add(collapse).on_hover_text("Collapse repeats").clicked();
        let width = ui.available_width();
        widgets::search_field(ui, &mut filter.target, "Target", (width * 0.4).min(160.0))
            .on_hover_text("Parts of module names. One after a minus is left out");
        widgets::search_field(ui, &mut filter.text, "Search the log", 240.0);
    });
}

impl Console {
    /// Has the panel show an error, whatever the filters were.
    pub fn point_out(&mut self, line: Option<Arc<LogLine>>) {
        self.wanted = Some(line);
    }

    fn find_error(&self, log: &Log, line: Option<&Arc<LogLine>>) -> Option<(usize, LogEntry)> {
        let all = self
            .view
            .entries(log, 0..self.view.len())
            .into_iter()
            .enumerate();
        let mut errors = all.filter(|(_, it)| it.line.level == Level::ERROR);
        match line {
            Some(line) => errors.rfind(|(_, it)| it.line == *line),
            None => errors.max_by_key(|(_, it)| it.time),
        }
    }

    /// Returns where to scroll to, if anywhere.
    fn catch_up(&mut self, log: &Log) -> Option<f32> {
        let left = self.view.refresh(log, &self.filter);
        if let Some(line) = self.wanted.take() {
            let (row, entry) = self.find_error(log, line.as_ref()).or_else(|| {
                let collapses = std::mem::take(&mut self.filter).collapses;
                self.filter.collapses = collapses;
                self.view.refresh(log, &self.filter);
                self.find_error(log, line.as_ref())
            })?;
            self.selected = Some(Details::of(entry));
            return Some(row.saturating_sub(2) as f32 * ROW);
        }
        (left > 0 && self.scroll.is_reading)
            .then(|| (self.scroll.offset - left as f32 * ROW).max(0.0))
    }

    fn show_rows(&mut self, ui: &mut Ui, log: &Log, target: Option<f32>) {
        if self.view.is_empty() {
            let advice = match log.counts() {
                [0, 0, 0, 0, 0] => "What the game logs with info!, warn! and error! shows here",
                _ => "No line matches",
            };
            return widgets::empty_state(ui, icons::TERMINAL_WINDOW, advice);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        // One id, so that the list stays where it is when the details open.
        let area = egui::UiBuilder::new().id("console rows");
        let ui = &mut ui.new_child(area.max_rect(ui.available_rect_before_wrap()));
        let end = (self.view.len() as f32 * ROW - ui.available_height()).max(0.0);
        let is_turning = ui.ui_contains_pointer() && ui.input(|it| it.smooth_scroll_delta.y > 0.0);
        let is_held = is_turning || ui.input(|it| it.pointer.any_down());
        let follows = !self.scroll.is_reading && !is_held;
        let mut area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        if let Some(offset) = target.or(follows.then_some(end)) {
            area = area.vertical_scroll_offset(offset.min(end));
        }
        let shown = area.show_rows(ui, ROW, self.view.len(), |ui, rows| {
            for entry in self.view.entries(log, rows) {
                self.show_row(ui, entry);
            }
        });
        let offset = shown.state.offset.y;
        let has_moved = (offset - self.scroll.offset).abs() > 0.5;
        if has_moved || self.scroll.is_reading {
            self.scroll.is_reading = offset < end - 1.0;
        }
        self.scroll.offset = offset;
    }

    fn show_row(&mut self, ui: &mut Ui, entry: LogEntry) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
        let response = ui.interact(rect, egui::Id::new(("log", entry.number)), Sense::CLICK);
        let (line, colors) = (&*entry.line, theme::colors());
        let message = widgets::shorten(line.message.lines().next().unwrap_or_default(), 300);
        widgets::label_for_tools(&response, &message);
        let is_selected =
            (self.selected.as_ref()).is_some_and(|it| it.entry.number == entry.number);
        if is_selected || response.contains_pointer() {
            let fill = if is_selected {
                colors.selected
            } else {
                colors.raised
            };
            (ui.painter()).rect_filled(rect.shrink2(vec2(4.0, 0.0)), theme::CORNER, fill);
        }
        let (icon, color) = look(line.level);
        let [color, dim] =
            [color, colors.text_dim].map(|it| if is_selected { colors.text_strong } else { it });
        let mut room = rect.shrink2(vec2(10.0, 0.0));
        let mut paint = |side, most: f32, text: &str, font, color| {
            let area = egui::Rect::from_min_size(room.min, room.size().min(vec2(most, ROW)));
            let area = Align2::align_size_within_rect(side, area.size(), room);
            let used = widgets::paint_line(ui.painter(), (area, side), text, font, color);
            match side == Align2::LEFT_CENTER {
                true => room.min.x = used.right() + theme::GAP,
                false => room.max.x = used.left() - theme::GAP,
            }
        };
        let (left, right, all) = (Align2::LEFT_CENTER, Align2::RIGHT_CENTER, f32::INFINITY);
        paint(left, all, icon, egui::FontId::proportional(14.0), color);
        paint(left, all, &text::clock(entry.time), theme::mono_font(), dim);
        if entry.count > 1 {
            paint(
                right,
                all,
                &format!("×{}", brief(entry.count)),
                theme::strong_font(),
                colors.text_strong,
            );
        }
        if self.selected.is_none() {
            paint(
                right,
                rect.width() * 0.25,
                &line.target,
                theme::body_font(),
                dim,
            );
        }
        paint(left, all, &message, theme::mono_font(), color);
        paint(
            left,
            all,
            text::fields(line).replace('\n', " ").trim(),
            theme::mono_font(),
            dim,
        );

        response.context_menu(|ui| {
            if ui.button("Copy line").clicked() {
                ui.ctx().copy_text(text::whole(&entry));
            } else if ui.button("Only this target").clicked() {
                self.filter.target.clone_from(&line.target);
            } else if ui.button("Hide this target").clicked() {
                self.filter.target += &format!(" -{}", line.target);
            }
        });
        if response.clicked() {
            self.selected = (!is_selected).then(|| Details::of(entry));
        }
    }
}
