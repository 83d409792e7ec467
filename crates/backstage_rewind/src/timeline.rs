//! The strip of recorded frames, with the checkpoints and the playhead.

use backstage_play::rewind::Rewind;
use backstage_ui::{icons, theme, widgets};
use egui::{Align2, FontId, Rect, Sense, Ui, pos2, vec2};

const HEIGHT: f32 = 46.0;
const RULER: f32 = 16.0;
const LEAST_LABEL_DISTANCE: f32 = 70.0;

/// The least of 1, 2, 5, 10, 20 and so on that is at least this many frames.
fn round_step(frames: f32) -> u32 {
    let steps = (0..9).flat_map(|power| [1, 2, 5].map(|it| it * 10_u32.pow(power)));
    steps
        .into_iter()
        .find(|it| *it as f32 >= frames)
        .unwrap_or(u32::MAX)
}

/// Returns the frame that the user is pointing at with the button down.
pub(crate) fn show(ui: &mut Ui, rewind: &Rewind) -> Option<u32> {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
    let track = whole.shrink2(vec2(
        f32::from(theme::PADDING).min(whole.width() / 4.0),
        0.0,
    ));
    let response = ui.interact(whole, ui.id().with("timeline"), Sense::CLICK | Sense::DRAG);
    widgets::label_for_tools(&response, "Timeline");
    let ((first, last), colors, painter) = (rewind.range(), theme::colors(), ui.painter());
    let per_frame = track.width() / (last - first).max(1) as f32;
    let x_of = |frame: u32| track.left() + (frame - first) as f32 * per_frame;
    let frame_at =
        |x: f32| (first + ((x - track.left()) / per_frame).round().max(0.0) as u32).min(last);

    let (strip, head) = (
        track.with_min_y(track.top() + RULER),
        x_of(rewind.position()),
    );
    painter.rect_filled(strip, theme::CORNER, colors.control);
    painter.rect_filled(strip.with_max_x(head), theme::CORNER, colors.selected);
    let (step, small) = (
        round_step(LEAST_LABEL_DISTANCE / per_frame),
        FontId::proportional(11.0),
    );
    for frame in (first.next_multiple_of(step)..=last).step_by(step as usize) {
        let x = x_of(frame);
        painter.vline(x, strip.top() - 4.0..=strip.top(), (1.0, colors.text_dim));
        let place = pos2(x, strip.top() - 3.0);
        painter.text(
            place,
            Align2::CENTER_BOTTOM,
            frame,
            small.clone(),
            colors.text_dim,
        );
    }
    for mark in rewind.marks().iter().filter(|it| rewind.is_on_timeline(it)) {
        let x = x_of(mark.frame());
        painter.vline(x, strip.y_range(), (1.0, colors.outline));
        let room = Rect::from_x_y_ranges(x + 3.0..=(x + 140.0).min(strip.right()), strip.y_range());
        let text = format!("{} {}", icons::FLAG, mark.name());
        widgets::paint_line(
            painter,
            (room, Align2::LEFT_CENTER),
            &text,
            small.clone(),
            colors.text_strong,
        );
    }
    let handle = Rect::from_center_size(
        pos2(head, strip.center().y),
        vec2(4.0, strip.height() + 4.0),
    );
    painter.rect_filled(handle, 2, colors.text_strong);

    if let Some(pointer) = response
        .hover_pos()
        .filter(|_| !response.is_pointer_button_down_on())
    {
        painter.vline(
            x_of(frame_at(pointer.x)),
            strip.y_range(),
            (1.0, colors.text),
        );
    }
    response.interact_pointer_pos().map(|it| frame_at(it.x))
}
