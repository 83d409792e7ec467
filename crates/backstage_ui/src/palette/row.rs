//! One row of the palette, with the letters that matched picked out.

use egui::{Align2, FontId, Response, Sense, TextFormat, Ui, pos2, text::LayoutJob, vec2};

use super::PaletteItem;
use crate::{theme, widgets};

pub(super) const HEIGHT: f32 = theme::ROW + 4.0;
/// More than fit.
const MOST_LETTERS: usize = 160;

pub(super) fn show(
    ui: &mut Ui,
    item: &PaletteItem,
    matched: &[u32],
    note: &str,
    is_highlighted: bool,
) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::CLICK);
    response.widget_info(|| {
        let label = format!("{} result", item.label());
        let kind = egui::WidgetType::SelectableLabel;
        egui::WidgetInfo::selected(kind, item.is_enabled, is_highlighted, label)
    });
    let (colors, painter, middle) = (theme::colors(), ui.painter(), rect.center().y);
    if is_highlighted || response.hovered() {
        let fill = if is_highlighted {
            colors.selected
        } else {
            colors.control
        };
        painter.rect_filled(rect, theme::CORNER, fill);
    }
    let (plain, dim, picked) = match (is_highlighted, item.is_enabled) {
        (true, true) => (colors.text_strong, colors.text, colors.text_strong),
        (true, false) => (colors.text, colors.text, colors.text),
        (false, true) => (colors.text, colors.text_dim, colors.accent),
        (false, false) => (colors.text_dim, colors.text_dim, colors.text_dim),
    };
    let (start, end) = (
        pos2(rect.left() + 8.0, middle),
        pos2(rect.right() - 8.0, middle),
    );
    painter.text(
        start,
        Align2::LEFT_CENTER,
        item.icon,
        FontId::proportional(14.0),
        dim,
    );
    let note = widgets::shorten(note, 40);
    let note = painter.text(end, Align2::RIGHT_CENTER, note, theme::body_font(), dim);

    let mut job = LayoutJob::default();
    for (place, (byte, letter)) in (0..).zip(
        item.text[..item.shown_bytes]
            .char_indices()
            .take(MOST_LETTERS),
    ) {
        let format = match (matched.contains(&place), byte < item.label().len()) {
            (true, _) => TextFormat::simple(theme::strong_font(), picked),
            (false, true) => TextFormat::simple(theme::body_font(), plain),
            (false, false) => TextFormat::simple(theme::body_font(), dim),
        };
        let gap = if byte == item.label().len() {
            theme::GAP
        } else {
            0.0
        };
        let letter = if letter.is_control() { ' ' } else { letter };
        // A section for each letter would lose the kerning.
        match job
            .sections
            .last_mut()
            .filter(|it| it.format == format && gap == 0.0)
        {
            Some(last) => {
                job.text.push(letter);
                last.byte_range.end = job.text.len();
            }
            None => job.append(letter.encode_utf8(&mut [0; 4]), gap, format),
        }
    }
    let left = start.x + 22.0;
    job.wrap =
        egui::text::TextWrapping::truncate_at_width((note.left() - left - theme::GAP).max(1.0));
    let galley = painter.layout_job(job);
    painter.galley(pos2(left, middle - galley.size().y / 2.0), galley, plain);
    response
}
