//! The time ruler, the grid below it, and the playhead.

use backstage_ui::{theme, widgets};
use egui::{Align2, Rangef, Rect, Sense, Ui, pos2, vec2};

use super::{
    Work,
    axes::{Axes, round_step, ticks},
};
use crate::keys;

const LEAST_LABEL_GAP: f32 = 56.0;

/// The frames between two labels: a divisor of a second, or else some whole seconds.
fn step(rate: u16, least: f32) -> f32 {
    let mut divisors = (1..=rate)
        .filter(|it| rate.is_multiple_of(*it))
        .map(f32::from);
    let rate = f32::from(rate);
    divisors
        .find(|it| *it >= least)
        .unwrap_or_else(|| round_step(least / rate) * rate)
}

pub(super) fn show(ui: &Ui, ruler: Rect, axes: &Axes, work: &mut Work) {
    let response = ui.interact(ruler, ui.id().with("ruler"), Sense::CLICK | Sense::DRAG);
    widgets::label_for_tools(&response, "Time ruler");
    if let Some(pointer) = response.interact_pointer_pos() {
        work.seek(axes.time(pointer.x));
    }
    let (painter, colors, rate) = (ui.painter(), theme::colors(), keys::rate(&work.timeline));
    painter.rect_filled(ruler, 0, colors.raised);
    let within = Rangef::new(axes.x(0.0), axes.x(work.timeline.duration()));
    let within = Rect::from_x_y_ranges(within, axes.area.y_range());
    painter.rect_filled(within.intersect(axes.area), 0, colors.panel);

    let px_per_frame = axes.px_per_second() / rate;
    let frames = Rangef::new((axes.times.min * rate).max(0.0), axes.times.max * rate);
    let fine = step(rate as u16, 8.0 / px_per_frame);
    for (_, frame) in ticks(frames, fine) {
        let notch = Rangef::new(ruler.bottom() - 3.0, ruler.bottom());
        painter.vline(axes.x(frame / rate), notch, (1.0, colors.control_hovered));
    }
    for (_, frame) in ticks(frames, step(rate as u16, LEAST_LABEL_GAP / px_per_frame)) {
        let x = axes.x(frame / rate);
        painter.vline(x, axes.area.y_range(), (1.0, colors.raised));
        painter.vline(x, ruler.y_range(), (1.0, colors.control_hovered));
        let text = format!("{}:{:02}", (frame / rate).floor(), frame % rate);
        let place = pos2(x + 4.0, ruler.center().y - 1.0);
        painter.text(
            place,
            Align2::LEFT_CENTER,
            text,
            theme::mono_font(),
            colors.text_dim,
        );
    }
}

pub(super) fn paint_playhead(ui: &Ui, ruler: Rect, axes: &Axes, work: &Work, is_recording: bool) {
    let (colors, x) = (theme::colors(), axes.x(work.time));
    let color = if is_recording {
        colors.error
    } else {
        colors.accent
    };
    ui.painter()
        .vline(x, ruler.top()..=axes.area.bottom(), (1.5, color));
    let head = Rect::from_center_size(pos2(x, ruler.top() + 5.0), vec2(9.0, 10.0));
    ui.painter().rect_filled(head, 2, color);
    if is_recording {
        ui.painter()
            .rect_filled(ruler, 0, color.gamma_multiply(0.18));
    }
}
