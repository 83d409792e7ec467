//! One row of a list or a tree.

use egui::{Align2, Color32, Rect, Response, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::{icons, theme};

const ICON_WIDTH: f32 = 20.0;

/// A full-width row with an icon and a label, and in a tree an arrow that unfolds it.
#[derive(Clone, Copy, Debug)]
pub struct ListRow<'a> {
    icon: &'a str,
    label: &'a str,
    note: &'a str,
    /// Its depth in a tree, and whether it is unfolded if it can be.
    branch: Option<(usize, Option<bool>)>,
    is_selected: bool,
    is_strong: bool,
    /// The room at its right end that others draw into.
    reserved: f32,
    color: Color32,
}

impl<'a> ListRow<'a> {
    /// A plain row.
    pub fn new(icon: &'a str, label: &'a str) -> Self {
        Self {
            icon,
            label,
            note: "",
            branch: None,
            is_selected: false,
            is_strong: false,
            reserved: 0.0,
            color: theme::colors().text,
        }
    }

    /// Makes it a row of a tree. `is_open` is none for a row with nothing below it.
    #[must_use]
    pub fn in_tree(mut self, depth: usize, is_open: Option<bool>) -> Self {
        self.branch = Some((depth, is_open));
        self
    }

    /// Shows it as selected.
    #[must_use]
    pub fn selected(mut self, is_selected: bool) -> Self {
        self.is_selected = is_selected;
        self
    }

    /// Shows it as a heading.
    #[must_use]
    pub fn strong(mut self, is_strong: bool) -> Self {
        self.is_strong = is_strong;
        self
    }

    /// Shows it as less important, or as absent.
    #[must_use]
    pub fn dim(mut self, is_dim: bool) -> Self {
        self.color = if is_dim {
            theme::colors().text_dim
        } else {
            theme::colors().text
        };
        self
    }

    /// Gives its label a colour, if there is one.
    #[must_use]
    pub fn tinted(mut self, color: Option<Color32>) -> Self {
        self.color = color.unwrap_or(self.color);
        self
    }

    /// Adds a few dim words or an icon at its right end.
    #[must_use]
    pub fn note(mut self, note: &'a str) -> Self {
        self.note = note;
        self
    }

    /// Leaves this much room at its right end, for buttons that are drawn over it.
    #[must_use]
    pub fn reserving(mut self, width: f32) -> Self {
        self.reserved = width;
        self
    }

    /// Where the label starts in a row. Very deep rows stop moving right.
    pub fn label_left(&self, row: Rect) -> f32 {
        let indent = self
            .branch
            .map_or(0.0, |(depth, _)| (depth + 1) as f32 * theme::INDENT);
        row.left() + 6.0 + indent.min(row.width() * 0.6) + ICON_WIDTH
    }

    /// Draws it. Returns the row's response, and whether its arrow was clicked.
    pub fn show(&self, ui: &mut Ui, id: egui::Id, sense: Sense) -> (Response, bool) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
        // The keyboard's focus would swallow the editor's shortcuts.
        let response = ui.interact(rect, id, sense.difference(Sense::FOCUSABLE));
        response.widget_info(|| {
            WidgetInfo::selected(
                WidgetType::SelectableLabel,
                true,
                self.is_selected,
                self.label,
            )
        });
        let (painter, middle, left) = (ui.painter(), rect.center().y, self.label_left(rect));
        if self.is_selected || response.contains_pointer() {
            let fill = if self.is_selected {
                theme::colors().selected
            } else {
                theme::colors().raised
            };
            painter.rect_filled(rect.shrink2(vec2(4.0, 0.0)), theme::CORNER, fill);
        }
        let color = if self.is_selected || self.is_strong {
            theme::colors().text_strong
        } else {
            self.color
        };
        let faint = if self.is_selected {
            color
        } else {
            theme::colors().text_dim
        };
        let icon_font = egui::FontId::proportional(14.0);
        painter.text(
            pos2(left - ICON_WIDTH, middle),
            Align2::LEFT_CENTER,
            self.icon,
            icon_font,
            faint,
        );
        let end = pos2(rect.right() - 10.0 - self.reserved, middle);
        let note = painter.text(
            end,
            Align2::RIGHT_CENTER,
            self.note,
            theme::body_font(),
            faint,
        );

        let font = if self.is_strong {
            theme::strong_font()
        } else {
            theme::body_font()
        };
        let mut job =
            egui::text::LayoutJob::simple_singleline(super::shorten(self.label, 200), font, color);
        job.wrap = egui::text::TextWrapping::truncate_at_width((note.left() - left - 4.0).max(1.0));
        let galley = painter.layout_job(job);
        painter.galley(pos2(left, middle - galley.size().y / 2.0), galley, color);

        let Some((_, Some(is_open))) = self.branch else {
            return (response, false);
        };
        let centre = pos2(left - ICON_WIDTH - 8.0, middle);
        let arrow = ui.interact(
            Rect::from_center_size(centre, vec2(16.0, theme::ROW)),
            id.with("arrow"),
            Sense::CLICK,
        );
        let (icon, verb) = if is_open {
            (icons::CARET_DOWN, "Fold")
        } else {
            (icons::CARET_RIGHT, "Unfold")
        };
        arrow.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Button, true, format!("{verb} {}", self.label))
        });
        let color = if arrow.hovered() {
            theme::colors().text_strong
        } else {
            faint
        };
        painter.text(
            centre,
            Align2::CENTER_CENTER,
            icon,
            egui::FontId::proportional(11.0),
            color,
        );
        (response, arrow.clicked())
    }
}
