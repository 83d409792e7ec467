//! One frame, with a lane for each thread.

use std::{sync::Arc, time::Instant};

use backstage_play::probe::{Plan, thread_name};
use backstage_ui::{theme, widgets};
use egui::{Align2, Color32, FontId, Painter, Rect, Sense, StrokeKind, Ui};

use super::{
    critical,
    frame::{Frame, ms},
};
use crate::owners;

const NAMES: f32 = 96.0;
const LEAST_LANE: f32 = 3.0;
const MOST_LANE: f32 = 28.0;

#[derive(Default)]
pub(super) struct View {
    /// The milliseconds at the left edge, and those across. None for the whole main loop.
    window: Option<(f32, f32)>,
    /// The critical path of the frame with this number.
    path: (u64, Vec<usize>),
}

fn lane_name(frame: &Frame, thread: u32) -> String {
    let mut runs = frame.times.runs.iter().filter(|it| it.thread == thread);
    match thread_name(thread) {
        _ if thread == frame.times.main_thread => "Main thread".to_owned(),
        name if name.is_empty() && runs.any(|it| it.system.is_renderer) => "Renderer".to_owned(),
        name if name.is_empty() => format!("Thread {thread}"),
        name => name.replace(" Task Pool", ""),
    }
}

fn paint_span(painter: &Painter, rect: Rect, fill: Color32, name: impl FnOnce() -> String) {
    painter.rect_filled(rect, 1, fill);
    let inside = rect
        .intersect(painter.clip_rect())
        .shrink2(egui::vec2(3.0, 0.0));
    if inside.width() > 24.0 && rect.height() > 11.0 {
        let (place, font) = ((inside, Align2::LEFT_CENTER), FontId::proportional(11.0));
        widgets::paint_line(painter, place, &name(), font, theme::colors().text_strong);
    }
}

impl View {
    /// Zooms with the wheel and pans with a drag. Returns the window.
    fn steer(&mut self, ui: &Ui, response: &egui::Response, frame: &Frame) -> (f32, f32) {
        let main_loop =
            (frame.times.schedules.last()).map_or(frame.ms, |it| ms(frame.times.start, it.end));
        let ((mut start, mut across), area) = (
            self.window.unwrap_or((0.0, main_loop.max(0.01))),
            response.rect,
        );
        let wheel = ui.input(|it| it.smooth_scroll_delta.y);
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            let zoomed = (across * (-wheel / 200.0).exp()).clamp(0.01, frame.ms.max(0.01));
            start += (pointer.x - area.left()) / area.width() * (across - zoomed);
            across = zoomed;
            self.window = Some((start, across));
        }
        if response.dragged() {
            self.window = Some((
                start - response.drag_delta().x / area.width() * across,
                across,
            ));
        } else if response.double_clicked() {
            self.window = None;
        }
        if let Some((start, across)) = &mut self.window {
            *start = start.min(frame.ms - *across).max(0.0);
        }
        self.window.unwrap_or((start, across))
    }

    pub fn show(&mut self, ui: &mut Ui, frame: &Frame, plans: impl FnOnce() -> Vec<Arc<Plan>>) {
        if self.path.0 != frame.number {
            self.path = (frame.number, critical::path(frame, &plans()));
        }
        let (colors, runs, whole) = (
            theme::colors(),
            &frame.times.runs,
            ui.max_rect().shrink(4.0),
        );
        let (heading, body) = whole.split_top_bottom_at_y(whole.top() + 16.0);
        let area = body.with_min_x(body.left() + NAMES);
        if !area.is_positive() {
            return;
        }
        let response = ui.interact(area, ui.id().with("timeline"), Sense::CLICK | Sense::DRAG);
        let (start, across) = self.steer(ui, &response, frame);
        let path_ms: f32 = self.path.1.iter().map(|it| frame.own_ms[*it]).sum();
        let summary = format!(
            "Critical path {path_ms:.2} ms in {}",
            widgets::count(self.path.1.len(), "system", "systems")
        );
        widgets::label_for_tools(&response, &summary);
        let small = FontId::proportional(11.0);
        let used = widgets::paint_line(
            ui.painter(),
            (heading, Align2::LEFT_CENTER),
            &summary,
            small.clone(),
            colors.outline,
        );
        let scale = format!(
            "{start:.2} to {:.2} of {:.2} ms. Scroll to zoom",
            start + across,
            frame.ms
        );
        let place = (
            heading.with_min_x(used.right() + theme::GAP),
            Align2::RIGHT_CENTER,
        );
        widgets::paint_line(ui.painter(), place, &scale, small.clone(), colors.text_dim);

        let mut threads: Vec<_> = runs.iter().map(|it| it.thread).collect();
        threads.sort_unstable_by_key(|it| (*it != frame.times.main_thread, *it));
        threads.dedup();
        let height = (area.height() / (threads.len() + 1) as f32).clamp(LEAST_LANE, MOST_LANE);
        let lane = |index: usize| {
            let top = area.top() + index as f32 * height;
            egui::Rangef::new(top, top + height - 2.0)
        };
        let names = std::iter::once("Schedules".to_owned())
            .chain(threads.iter().map(|it| lane_name(frame, *it)));
        for (index, name) in names.enumerate() {
            let place = (
                Rect::from_x_y_ranges(body.left()..=area.left(), lane(index)),
                Align2::LEFT_CENTER,
            );
            if height > 10.0 {
                widgets::paint_line(ui.painter(), place, &name, small.clone(), colors.text_dim);
            }
            (ui.painter()).rect_filled(
                Rect::from_x_y_ranges(area.x_range(), lane(index)),
                1,
                colors.chrome,
            );
        }
        let painter = ui.painter_at(area);
        let x_of = |time: Instant| {
            area.left() + (ms(frame.times.start, time) - start) / across * area.width()
        };
        let rect_of = |from, to, index| {
            Rect::from_x_y_ranges(
                x_of(from)..=(x_of(to) - 0.5).max(x_of(from) + 0.6),
                lane(index),
            )
        };
        let is_pointed_at = |rect: Rect| {
            response
                .hover_pos()
                .is_some_and(|it| rect.expand(0.5).contains(it))
        };
        let mut tip = None;
        for it in &frame.times.schedules {
            let name = || {
                if it.is_editor {
                    "Editor".to_owned()
                } else {
                    format!("{:?}", it.label)
                }
            };
            let rect = rect_of(it.start, it.end, 0);
            paint_span(&painter, rect, colors.control_hovered, name);
            if is_pointed_at(rect) {
                tip = Some(format!("{}\n{:.3} ms", name(), ms(it.start, it.end)));
            }
        }
        // A system that runs others ends after them, and has to lie under them.
        for (index, run) in runs.iter().enumerate().rev() {
            let row = threads.iter().position(|it| *it == run.thread).unwrap_or(0) + 1;
            let rect = rect_of(run.start, run.end, row);
            if !rect.intersects(area) || run.end < frame.times.start {
                continue;
            }
            let fill = colors
                .chrome
                .lerp_to_gamma(owners::color(run.system.owner), 0.55);
            paint_span(&painter, rect, fill, || run.system.short_name());
            if self.path.1.binary_search(&index).is_ok() {
                painter.rect_filled(rect.with_min_y(rect.bottom() - 3.0), 0, colors.outline);
            }
            if is_pointed_at(rect) {
                painter.rect_stroke(rect, 1, (1.0, colors.text_strong), StrokeKind::Inside);
                tip = Some(format!(
                    "{}\n{:.3} ms in {}",
                    run.system.name, frame.own_ms[index], run.system.schedule
                ));
            }
        }
        if let Some(tip) = tip {
            response.on_hover_text_at_pointer(tip);
        }
    }
}
