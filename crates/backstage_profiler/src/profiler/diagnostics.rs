//! Bevy's own diagnostics, and the game's.

use backstage_ui::{
    icons, theme,
    widgets::{self, Column, Plot, Table},
};
use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use egui::{Rangef, Ui};

const TABLE: Table = Table(&[
    Column::text("Diagnostic", 0.0),
    Column::number("Value", 110.0),
    Column::number("Mean", 110.0),
    Column::text("History", 220.0),
]);

pub(super) fn show(ui: &mut Ui, world: &World) {
    let store = world.get_resource::<DiagnosticsStore>();
    let mut all: Vec<_> = store.iter().flat_map(|it| it.iter()).collect();
    if all.is_empty() {
        let advice = "The game registers no diagnostics. Add FrameTimeDiagnosticsPlugin, for one";
        return widgets::empty_state(ui, icons::CHART_LINE, advice);
    }
    all.sort_by_key(|it| it.path().as_str());
    TABLE.heading(ui, None);
    TABLE.body(ui, all.len(), |ui, index| {
        let (it, colors) = (all[index], theme::colors());
        let row = TABLE.row(ui, index, it.path().as_str(), false);
        row.text(0, it.path().as_str(), colors.text);
        for (column, value) in [(1, it.smoothed()), (2, it.average())] {
            let text = value.map_or(String::new(), |value| format!("{value:.2}{}", it.suffix));
            row.text(column, &text, colors.text);
        }
        let (values, times) = (
            || it.values().map(|it| *it as f32),
            Rangef::new(0.0, it.history_len() as f32 - 1.0),
        );
        if let Some(plot) = row
            .cell(3)
            .and_then(|cell| Plot::fitting(cell.shrink(3.0), times, values()))
        {
            let points = values()
                .enumerate()
                .map(|(time, value)| (time as f32, value));
            plot.line(ui.painter(), points, colors.accent);
        }
    });
}
