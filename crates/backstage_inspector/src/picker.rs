//! A list that drops down from a button, with a search and the arrow keys.

use std::sync::Arc;

use backstage_ui::{
    icons, theme,
    widgets::{self, ListRow},
};
use egui::{Key, Modifiers, Response, Ui};

use crate::grid::tooltip_text;

/// A longer list scrolls, and has a search.
const MOST_ROWS: usize = 12;

#[derive(Clone)]
pub(crate) struct Choice<T> {
    pub label: String,
    pub value: T,
    icon: &'static str,
    note: String,
    docs: Option<&'static str>,
    is_current: bool,
}

impl<T> Choice<T> {
    pub fn new(label: impl Into<String>, value: T) -> Self {
        Self {
            label: label.into(),
            value,
            icon: "",
            note: String::new(),
            docs: None,
            is_current: false,
        }
    }

    pub fn icon(self, icon: &'static str) -> Self {
        Self { icon, ..self }
    }

    /// A few dim words at its right end, which the search also reads.
    pub fn note(self, note: String) -> Self {
        Self { note, ..self }
    }

    pub fn docs(self, docs: Option<&'static str>) -> Self {
        Self { docs, ..self }
    }

    pub fn current(self, is_current: bool) -> Self {
        Self { is_current, ..self }
    }
}

/// The row of a list that Enter would take.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    pub index: usize,
    has_jumped: bool,
}

impl Cursor {
    pub fn at(index: usize) -> Self {
        Self {
            index,
            has_jumped: true,
        }
    }

    /// Follows the arrow keys. Returns the row, if Enter was pressed.
    pub fn steer(&mut self, ui: &Ui, rows: usize) -> Option<usize> {
        let presses = |key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key));
        let (up, down) = (presses(Key::ArrowUp), presses(Key::ArrowDown));
        self.index = (self.index + down)
            .saturating_sub(up)
            .min(rows.saturating_sub(1));
        self.has_jumped |= up != down;
        (presses(Key::Enter) > 0 && rows > 0).then_some(self.index)
    }

    /// Draws the rows that are in sight. Returns the one that was clicked.
    pub fn show_rows(
        &mut self,
        ui: &mut Ui,
        rows: usize,
        height: f32,
        mut row: impl FnMut(&mut Ui, usize, bool) -> Response,
    ) -> Option<usize> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .animated(false)
            .min_scrolled_height(height)
            .max_height(height);
        let shown = area.show_rows(ui, theme::ROW, rows, |ui, range| {
            if std::mem::take(&mut self.has_jumped) {
                let top =
                    ui.max_rect().top() + (self.index as f32 - range.start as f32) * theme::ROW;
                ui.scroll_to_rect(
                    egui::Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + theme::ROW),
                    None,
                );
            }
            let mut clicked = None;
            for index in range {
                let response = row(ui, index, index == self.index);
                if response.hovered() && ui.input(|it| it.pointer.delta() != egui::Vec2::ZERO) {
                    self.index = index;
                }
                clicked = clicked.or(response.clicked().then_some(index));
            }
            clicked
        });
        shown.inner
    }
}

/// What an open list offers. Finding that can be too slow for each frame.
#[derive(Clone)]
struct Open<T> {
    choices: Arc<[Choice<T>]>,
    search: String,
    /// The choices that match it.
    found: Arc<[usize]>,
    cursor: Cursor,
}

impl<T> Open<T> {
    fn new(choices: Arc<[Choice<T>]>) -> Self {
        let cursor = Cursor::at(choices.iter().position(|it| it.is_current).unwrap_or(0));
        Self {
            found: (0..choices.len()).collect(),
            choices,
            search: String::new(),
            cursor,
        }
    }

    fn filter(&mut self) {
        let matches = |it: &Choice<T>| {
            widgets::matches_search(&format!("{}/{}", it.note, it.label), &self.search)
        };
        let mut found: Vec<_> = (0..self.choices.len())
            .filter(|it| matches(&self.choices[*it]))
            .collect();
        // Enter takes the first, which should be the one that was typed in full.
        found.sort_by_key(|it| {
            !self.choices[*it]
                .label
                .eq_ignore_ascii_case(self.search.trim())
        });
        (self.found, self.cursor) = (found.into(), Cursor::at(0));
    }
}

pub(crate) struct Picker<'a, T> {
    button: &'a Response,
    hint: &'a str,
    always_searches: bool,
    make: Option<fn(&str) -> Choice<T>>,
}

impl<'a, T: Clone + Send + Sync + 'static> Picker<'a, T> {
    pub fn new(button: &'a Response, hint: &'a str) -> Self {
        Self {
            button,
            hint,
            always_searches: false,
            make: None,
        }
    }

    pub fn always_searching(self) -> Self {
        Self {
            always_searches: true,
            ..self
        }
    }

    /// Offers what was typed as the first choice, unless the list has it.
    pub fn making(self, make: fn(&str) -> Choice<T>) -> Self {
        Self {
            make: Some(make),
            ..self.always_searching()
        }
    }

    /// `list` runs once, when the button is clicked. Returns what the user has chosen.
    pub fn show(self, list: impl FnOnce() -> Vec<Choice<T>>) -> Option<T> {
        let (context, id) = (&self.button.ctx, self.button.id.with("choices"));
        let popup = egui::Popup::menu(self.button)
            .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        if self.button.clicked() {
            // The Enter that opens the list is not to choose from it, nor the next to close it.
            context.input_mut(|it| it.consume_key(Modifiers::NONE, Key::Enter));
            self.button.surrender_focus();
            let open = Open::new(list().into());
            context.data_mut(|data| data.insert_temp(id, open));
        }
        let shown = popup.show(|ui| {
            let mut open: Open<T> = ui.data(|data| data.get_temp(id))?;
            let chosen = self.contents(ui, &mut open);
            ui.data_mut(|data| data.insert_temp(id, open));
            chosen.inspect(|_| ui.close())
        });
        if shown.is_none() {
            context.data_mut(|data| data.remove::<Open<T>>(id));
        }
        shown?.inner
    }

    fn contents(&self, ui: &mut Ui, open: &mut Open<T>) -> Option<T> {
        let has_search = self.always_searches || open.choices.len() > MOST_ROWS;
        ui.set_width((self.button.rect.width() - 10.0).max(if has_search { 260.0 } else { 160.0 }));
        if has_search {
            let field = widgets::search_field(ui, &mut open.search, self.hint, f32::INFINITY);
            field.request_focus();
            if field.changed() {
                open.filter();
            }
        }
        let typed = open.search.trim();
        let is_new = !typed.is_empty()
            && open
                .found
                .first()
                .is_none_or(|it| open.choices[*it].label != typed);
        let made = self.make.filter(|_| is_new).map(|make| make(typed));
        let rows = open.found.len() + made.iter().len();
        let choice = |row: usize| match (&made, row) {
            (Some(made), 0) => made,
            _ => &open.choices[open.found[row - made.iter().len()]],
        };
        if rows == 0 {
            ui.weak(if self.make.is_some() {
                "Type a name"
            } else {
                "Nothing to choose"
            });
            return None;
        }
        let entered = open.cursor.steer(ui, rows);
        let clicked = open.cursor.show_rows(
            ui,
            rows,
            rows.min(MOST_ROWS) as f32 * theme::ROW,
            |ui, index, is_at_cursor| {
                let choice = choice(index);
                let icon = if choice.is_current {
                    icons::CHECK
                } else {
                    choice.icon
                };
                let note = widgets::shorten(&choice.note, 18);
                let row = ListRow::new(icon, &choice.label)
                    .note(&note)
                    .selected(is_at_cursor);
                let response = row.show(ui, ui.id().with(index), egui::Sense::click()).0;
                match choice.docs {
                    Some(docs) => response.on_hover_ui(|ui| _ = ui.label(tooltip_text(docs))),
                    None => response,
                }
            },
        );
        entered.or(clicked).map(|it| choice(it).value.clone())
    }
}
