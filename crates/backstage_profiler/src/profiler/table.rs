//! The table of systems.

use std::{cmp::Ordering, collections::HashSet};

use backstage_core::ownership::Owner;
use backstage_ui::{
    icons, theme,
    widgets::{self, Column, Sort, Table},
};
use egui::{Align2, Ui};

use super::{
    Profile,
    ranking::{Grouping, Row},
};
use crate::owners::{self, Owners};

const LAST: usize = 1;
const SHARE: usize = 4;
/// Figures that changed in every frame could not be read.
const REFRESH_SECONDS: f64 = 0.3;

/// What the user has chosen.
#[derive(Clone, PartialEq)]
pub(super) struct Choices {
    pub owners: Owners,
    /// Those wait for the GPU and the display, and would hide what the game can do something about.
    pub lists_renderer: bool,
    pub search: String,
    pub grouping: Grouping,
    sort: Sort,
    selected: Option<u64>,
}

pub(super) struct View {
    pub choices: Choices,
    folded: HashSet<String>,
    rows: Vec<Row>,
    /// When the rows were worked out, for which latest frame, and how.
    made: Option<(f64, u64, Choices)>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            choices: Choices {
                owners: Owners(vec![Owner::Game, Owner::Library, Owner::Engine]),
                lists_renderer: false,
                search: String::new(),
                grouping: Grouping::None,
                sort: Sort {
                    column: SHARE,
                    is_descending: true,
                },
                selected: None,
            },
            folded: HashSet::new(),
            rows: Vec::new(),
            made: None,
        }
    }
}

enum Cell<'a> {
    Text(&'a str),
    Number(f32, fn(f32) -> String),
}

fn cell(row: &Row, column: usize, counts_allocations: bool) -> Cell<'_> {
    let (it, ms) = (row.figures, |it| format!("{it:.3}"));
    match column
        + if column > SHARE && !counts_allocations {
            2
        } else {
            0
        } {
        0 => Cell::Text(&row.name),
        LAST => Cell::Number(it.last_ms, ms),
        2 => Cell::Number(it.mean_ms, ms),
        3 => Cell::Number(it.most_ms, ms),
        SHARE => Cell::Number(it.share, |it| format!("{:.1}%", it * 100.0)),
        5 => Cell::Number(it.allocations, |it| format!("{it:.0}")),
        6 => Cell::Number(it.allocated_bytes, |it| widgets::memory(it as usize)),
        7 => Cell::Text(row.system.as_ref().map_or("", |it| &it.schedule)),
        _ => Cell::Text(row.system.as_ref().map_or("", |it| it.crate_name())),
    }
}

fn sort_rows(rows: &mut [Row], sort: Sort, counts_allocations: bool) {
    rows.sort_by(|a, b| {
        let order = match [a, b].map(|it| cell(it, sort.column, counts_allocations)) {
            [Cell::Number(a, _), Cell::Number(b, _)] => a.total_cmp(&b),
            [Cell::Text(a), Cell::Text(b)] => a.cmp(b),
            _ => Ordering::Equal,
        };
        sort.apply(order).then_with(|| a.name.cmp(&b.name))
    });
    for row in rows {
        sort_rows(&mut row.members, sort, counts_allocations);
    }
}

impl View {
    fn refresh(&mut self, profile: &Profile, now: f64, counts_allocations: bool) {
        let choices = &mut self.choices;
        // What made a frame long is the question that a click on it asks.
        if std::mem::replace(&mut choices.selected, profile.selected) != profile.selected {
            let column = if profile.selected.is_some() {
                LAST
            } else {
                SHARE
            };
            choices.sort = Sort {
                column,
                is_descending: true,
            };
        }
        if let Some((time, frame, made_for)) = &self.made
            && made_for == choices
            && (now < time + REFRESH_SECONDS || *frame == profile.last_number)
        {
            return;
        }
        self.rows = profile.ledger.rows(profile, choices.grouping, &|it| {
            choices.owners.has(it.owner)
                && (choices.lists_renderer || !it.is_renderer || it.owner.is_gameplay())
                && widgets::matches_search(it.name, &choices.search)
        });
        sort_rows(&mut self.rows, choices.sort, counts_allocations);
        self.made = Some((now, profile.last_number, choices.clone()));
    }

    pub fn show(&mut self, ui: &mut Ui, profile: &Profile) {
        let counts_allocations = profile
            .current()
            .is_some_and(|it| it.times.counts_allocations);
        let mut columns = vec![
            Column::text("System", 0.0),
            Column::number(
                if profile.selected.is_some() {
                    "Frame ms"
                } else {
                    "Last ms"
                },
                82.0,
            ),
            Column::number("Mean ms", 78.0),
            Column::number("Max ms", 72.0),
            Column::number("Share", 62.0),
        ];
        if counts_allocations {
            columns.extend([
                Column::number("Allocs", 62.0),
                Column::number("Bytes", 76.0),
            ]);
        }
        columns.extend([
            Column::text("Schedule", 110.0),
            Column::text("Crate", 120.0),
        ]);
        let table = Table(&columns);
        table.heading(ui, Some(&mut self.choices.sort));
        self.refresh(profile, ui.input(|it| it.time), counts_allocations);
        if self.rows.is_empty() {
            return widgets::empty_state(
                ui,
                icons::GAUGE,
                "No such system has run in these frames",
            );
        }
        let shown: Vec<_> = (self.rows.iter())
            .flat_map(|it| {
                let members = it
                    .members
                    .iter()
                    .filter(|_| !self.folded.contains(&it.name));
                std::iter::once(it).chain(members)
            })
            .collect();
        let (colors, indent) = (
            theme::colors(),
            if self.choices.grouping == Grouping::None {
                0.0
            } else {
                theme::INDENT
            },
        );
        let mut clicked = None;
        table.body(ui, shown.len(), |ui, index| {
            let it = shown[index];
            let row = table.row(ui, index, &it.name, false);
            let color = if it.system.is_some() {
                colors.text
            } else {
                colors.text_strong
            };
            for column in 1..columns.len() {
                match cell(it, column, counts_allocations) {
                    Cell::Text(text) => row.text(column, text, colors.text_dim),
                    Cell::Number(number, format) => row.text(column, &format(number), color),
                }
            }
            let Some(system) = &it.system else {
                let arrow = if self.folded.contains(&it.name) {
                    icons::CARET_RIGHT
                } else {
                    icons::CARET_DOWN
                };
                clicked = clicked.or(row.response.clicked().then_some(&it.name));
                return row.text(0, &format!("{arrow} {}", it.name), color);
            };
            if let Some(cell) = row.cell(0) {
                let dot = cell.left_center() + egui::vec2(indent + 3.0, 0.0);
                ui.painter()
                    .circle_filled(dot, 3.0, owners::color(system.owner));
                let place = (cell.with_min_x(dot.x + 9.0), Align2::LEFT_CENTER);
                widgets::paint_line(ui.painter(), place, &it.name, theme::body_font(), color);
            }
            row.response
                .on_hover_text_at_pointer(format!("{}\nin {}", system.name, system.schedule));
        });
        if let Some(name) = clicked.filter(|it| !self.folded.remove(*it)) {
            self.folded.insert(name.clone());
        }
    }
}
