//! The Slice button, and its choices with a preview of what they would give.

use backstage_ui::{theme, widgets};
use bevy::prelude::*;
use egui::{Popup, PopupCloseBehavior, Ui};
use serde_json::{Value, json};

use super::{frame::pair, picture::Picture};
use crate::slicing::{Grid, islands};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    CellSize,
    Count,
    Islands,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Choices {
    method: Method,
    cell: [u32; 2],
    count: [u32; 2],
    grid: Grid,
    least_size: u32,
}

pub(super) struct Slicer {
    choices: Choices,
    has_guessed: bool,
    /// While the choices are open, what they would give.
    outcome: Option<(Choices, Result<Vec<URect>, String>)>,
}

impl Default for Slicer {
    fn default() -> Self {
        let choices = Choices {
            method: Method::CellSize,
            cell: [32; 2],
            count: [4, 1],
            grid: default(),
            least_size: 2,
        };
        Self {
            choices,
            has_guessed: false,
            outcome: None,
        }
    }
}

impl Choices {
    fn grid(&self) -> Option<Grid> {
        match self.method {
            Method::CellSize => Some(Grid {
                cell: Some(self.cell),
                ..self.grid
            }),
            Method::Count => Some(Grid {
                count: Some(self.count),
                ..self.grid
            }),
            Method::Islands => None,
        }
    }

    fn show(&mut self, ui: &mut Ui, most: u32) {
        ui.horizontal(|ui| {
            for (method, label) in [
                (Method::CellSize, "By cell size"),
                (Method::Count, "By count"),
                (Method::Islands, "By islands"),
            ] {
                ui.selectable_value(&mut self.method, method, label);
            }
        });
        egui::Grid::new("slicing").show(ui, |ui| {
            match self.method {
                Method::CellSize => pair(
                    ui,
                    "Cell",
                    ["Cell width", "Cell height"],
                    self.cell.each_mut(),
                    1..=most,
                ),
                Method::Count => pair(
                    ui,
                    "Count",
                    ["Columns", "Rows"],
                    self.count.each_mut(),
                    1..=most,
                ),
                Method::Islands => {
                    ui.label("Smallest island");
                    return widgets::label_for_tools(
                        &ui.add(egui::DragValue::new(&mut self.least_size).range(1..=most)),
                        "Least size",
                    );
                }
            }
            pair(
                ui,
                "Offset",
                ["Offset X", "Offset Y"],
                self.grid.offset.each_mut(),
                0..=most,
            );
            pair(
                ui,
                "Padding",
                ["Padding X", "Padding Y"],
                self.grid.padding.each_mut(),
                0..=most,
            );
        });
        if self.method != Method::Islands {
            widgets::checkbox(ui, &mut self.grid.keep_empty, "Keep empty cells");
        }
    }
}

impl Slicer {
    pub fn proposed(&self) -> Option<&[URect]> {
        self.outcome
            .as_ref()
            .map(|(_, found)| found.as_deref().unwrap_or_default())
    }

    /// Returns the action that the user has asked for, with all of its parameters but the path.
    pub fn show(&mut self, ui: &mut Ui, picture: &Picture) -> Option<(&'static str, Value)> {
        let known = self.outcome.take();
        let (short, long) = (picture.size().min_element(), picture.size().max_element());
        // A strip most likely has square cells.
        if !std::mem::replace(&mut self.has_guessed, true)
            && long > short
            && long.is_multiple_of(short)
        {
            self.choices.cell = [short; 2];
            self.choices.count = (picture.size() / short).into();
        }
        let popup = Popup::menu(&ui.button("Slice…"))
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .style(egui::style::StyleModifier::default());
        let shown = popup.show(|ui| {
            self.choices.show(ui, picture.size().max_element());
            let Choices { least_size, .. } = self.choices;
            let (_, found) =
                self.outcome
                    .insert(known.filter(|it| it.0 == self.choices).unwrap_or_else(|| {
                        let found = self.choices.grid().map_or_else(
                            || islands(&picture.pixels, least_size),
                            |it| it.cells(&picture.pixels),
                        );
                        (self.choices, found)
                    }));
            let count = found
                .as_ref()
                .map(Vec::len)
                .inspect_err(|why| {
                    _ = ui.colored_label(theme::colors().warning, widgets::words::sentence(why))
                })
                .ok()?;
            let label = format!("Make {}", widgets::count(count, "frame", "frames"));
            ui.add_enabled(count > 0, widgets::primary_button(&label))
                .clicked()
                .then(|| {
                    ui.close();
                    match self.choices.grid() {
                        Some(grid) => ("sheet.slice_grid", json!({ "grid": grid })),
                        None => ("sheet.slice_islands", json!({ "least_size": least_size })),
                    }
                })
        });
        shown?.inner
    }
}
