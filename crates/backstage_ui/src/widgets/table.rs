//! A table of which only the rows in sight are drawn.

use egui::{Align2, Color32, Rect, Response, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::paint_line;
use crate::{icons, theme};

const MARGIN: f32 = 10.0;
const LEAST_FIRST_WIDTH: f32 = 150.0;

/// A column of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    title: &'a str,
    width: f32,
    is_number: bool,
}

impl<'a> Column<'a> {
    /// A column of words. The first column also takes the room that the others leave.
    pub const fn text(title: &'a str, width: f32) -> Self {
        let is_number = false;
        Self {
            title,
            width,
            is_number,
        }
    }

    /// A column of figures, which stand on the right and are first sorted from the greatest down.
    pub const fn number(title: &'a str, width: f32) -> Self {
        let is_number = true;
        Self {
            title,
            width,
            is_number,
        }
    }
}

/// The order that the user has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    /// The index of the column.
    pub column: usize,
    /// Whether the greatest comes first.
    pub is_descending: bool,
}

impl Sort {
    /// Turns the order of two rows by that column into theirs in the table.
    pub fn apply(self, order: std::cmp::Ordering) -> std::cmp::Ordering {
        if self.is_descending {
            order.reverse()
        } else {
            order
        }
    }
}

/// Columns under a heading. Where they do not fit, the last ones are left out.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a>(pub &'a [Column<'a>]);

/// One row of a [`Table`], to be filled.
pub struct TableRow<'a> {
    /// The row's own response to the pointer.
    pub response: Response,
    table: Table<'a>,
    painter: egui::Painter,
}

impl<'a> Table<'a> {
    fn cell(self, row: Rect, index: usize) -> Option<Rect> {
        let mut spare = row.width() - 2.0 * MARGIN - LEAST_FIRST_WIDTH;
        let fitting = self.0[1..].iter().take_while(|it| {
            spare -= it.width;
            spare >= 0.0
        });
        let widths: Vec<_> = fitting.map(|it| it.width).collect();
        let right = row.right() - MARGIN - widths.get(index..)?.iter().sum::<f32>();
        let left = match index {
            0 => row.left() + MARGIN,
            _ => right - widths[index - 1] + theme::GAP,
        };
        Some(Rect::from_x_y_ranges(left..=right.max(left), row.y_range()))
    }

    fn side(self, index: usize) -> Align2 {
        match self.0[index].is_number {
            true => Align2::RIGHT_CENTER,
            false => Align2::LEFT_CENTER,
        }
    }

    /// Draws the heading. With a `sort`, a click on a title changes that, and true is returned.
    pub fn heading(self, ui: &mut Ui, mut sort: Option<&mut Sort>) -> bool {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (id, row) = ui.allocate_space(vec2(ui.available_width(), theme::FIELD));
        ui.painter().rect_filled(row, 0, theme::colors().raised);
        let mut has_changed = false;
        for (column, it) in self.0.iter().enumerate() {
            let Some(cell) = self.cell(row, column) else {
                break;
            };
            let (mut title, mut color) = (it.title.to_owned(), theme::colors().text_dim);
            if let Some(sort) = &mut sort {
                let response = ui.interact(cell, id.with(column), Sense::CLICK);
                super::label_for_tools(&response, &format!("Sort by {}", it.title));
                if response.clicked() {
                    let is_descending = if sort.column == column {
                        !sort.is_descending
                    } else {
                        it.is_number
                    };
                    (**sort, has_changed) = (
                        Sort {
                            column,
                            is_descending,
                        },
                        true,
                    );
                }
                if sort.column == column {
                    let arrow = if sort.is_descending {
                        icons::CARET_DOWN
                    } else {
                        icons::CARET_UP
                    };
                    (title, color) = (format!("{title} {arrow}"), theme::colors().text_strong);
                }
            }
            paint_line(
                ui.painter(),
                (cell, self.side(column)),
                &title,
                theme::body_font(),
                color,
            );
        }
        has_changed
    }

    /// Has `show` draw each of `count` rows that is in sight, with [`Self::row`].
    pub fn body(self, ui: &mut Ui, count: usize, mut show: impl FnMut(&mut Ui, usize)) {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical().auto_shrink(false);
        (area.min_scrolled_height(0.0)).show_rows(ui, theme::FIELD, count, |ui, rows| {
            rows.for_each(|index| show(ui, index));
        });
    }

    /// Adds a row. Its label is for screen readers and tests.
    pub fn row(self, ui: &mut Ui, index: usize, label: &str, is_selected: bool) -> TableRow<'a> {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::FIELD));
        let response = ui.interact(rect, ui.id().with(index), Sense::CLICK);
        response.widget_info(|| {
            WidgetInfo::selected(WidgetType::SelectableLabel, true, is_selected, label)
        });
        if is_selected || response.contains_pointer() {
            let colors = theme::colors();
            let fill = if is_selected {
                colors.selected
            } else {
                colors.raised
            };
            (ui.painter()).rect_filled(rect.shrink2(vec2(4.0, 0.0)), theme::CORNER, fill);
        }
        TableRow {
            response,
            table: self,
            painter: ui.painter().clone(),
        }
    }
}

impl TableRow<'_> {
    /// The area of a cell, unless its column is left out.
    pub fn cell(&self, index: usize) -> Option<Rect> {
        self.table.cell(self.response.rect, index)
    }

    /// Writes into a cell.
    pub fn text(&self, index: usize, text: &str, color: Color32) {
        let font = match self.table.0[index].is_number {
            true => theme::mono_font(),
            false => theme::body_font(),
        };
        if let Some(cell) = self.cell(index) {
            paint_line(
                &self.painter,
                (cell, self.table.side(index)),
                text,
                font,
                color,
            );
        }
    }
}
