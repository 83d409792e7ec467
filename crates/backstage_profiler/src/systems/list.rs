//! Systems as rows: all of them, or those that use the selected entity.

use std::sync::Arc;

use backstage_play::probe::SystemInfo;
use backstage_ui::{
    theme,
    widgets::{self, Column, Table},
};
use bevy::prelude::*;
use egui::Ui;

use super::{access::Uses, details};
use crate::owners;

pub(super) struct Row {
    pub system: Arc<SystemInfo>,
    /// What it does to the selected entity.
    pub uses: Option<Uses>,
}

pub(super) fn show(
    ui: &mut Ui,
    world: &mut World,
    rows: &[Row],
    selected: &mut Option<Arc<SystemInfo>>,
) {
    let share = ui.available_width() * 0.2;
    let mut columns = vec![Column::text("System", 0.0), Column::text("On", 36.0)];
    match rows.first().is_some_and(|it| it.uses.is_some()) {
        true => columns.extend([Column::text("Writes", share), Column::text("Reads", share)]),
        false => columns.extend([Column::text("Editing", 60.0), Column::text("Owner", 70.0)]),
    }
    columns.push(Column::text("Schedule", 120.0));
    let (table, colors) = (Table(&columns), theme::colors());
    table.heading(ui, None);
    table.body(ui, rows.len(), |ui, index| {
        let Row { system, uses } = &rows[index];
        let name = system.short_name();
        let row = table.row(
            ui,
            index,
            &name,
            selected.as_ref().is_some_and(|it| Arc::ptr_eq(it, system)),
        );
        row.text(
            0,
            &name,
            if system.is_off() {
                colors.warning
            } else {
                colors.text
            },
        );
        row.text(4, &system.schedule, colors.text_dim);
        let mut part = |column| {
            Some(widgets::part(
                ui,
                &format!("{index} {column}"),
                row.cell(column)?,
            ))
        };
        if let Some(mut ui) = part(1) {
            details::on_switch(&mut ui, system, "");
        }
        if let Some(uses) = uses {
            row.text(2, &uses.writes.join(", "), colors.outline);
            row.text(3, &uses.reads.join(", "), colors.text);
        } else if let Some(mut ui) = part(2) {
            details::editing_switch(&mut ui, world, system, "");
            row.text(3, owners::name(system.owner), owners::color(system.owner));
        }
        if row.response.clicked() {
            *selected = Some(system.clone());
        }
    });
}
