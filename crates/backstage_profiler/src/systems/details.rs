//! Everything about one system, and its two switches.

use backstage_play::probe::{self, PlannedSystem, SystemInfo};
use backstage_ui::widgets;
use bevy::prelude::*;
use egui::Ui;

use super::{access::Uses, can_switch_off};
use crate::owners;

pub(super) fn on_switch(ui: &mut Ui, system: &SystemInfo, text: &str) {
    let mut is_on = !system.is_off();
    let response = (ui.add_enabled_ui(can_switch_off(system), |ui| {
        widgets::checkbox(ui, &mut is_on, text)
    }))
    .inner;
    widgets::label_for_tools(&response, &format!("Run {}", system.short_name()));
    if response
        .on_disabled_hover_text("The editor needs the engine's systems and its own")
        .changed()
    {
        system.set_off(!is_on);
    }
}

pub(super) fn editing_switch(ui: &mut Ui, world: &mut World, system: &SystemInfo, text: &str) {
    let mut runs = !system.can_freeze || system.runs_while_editing();
    let response = (ui.add_enabled_ui(system.can_freeze, |ui| {
        widgets::checkbox(ui, &mut runs, text)
    }))
    .inner;
    widgets::label_for_tools(
        &response,
        &format!("Run {} while editing", system.short_name()),
    );
    let response =
        response.on_hover_text("What it changes while editing is not saved, and cannot be undone");
    if response
        .on_disabled_hover_text("It is never frozen")
        .changed()
    {
        probe::set_runs_while_editing(world, system, runs);
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World, system: &PlannedSystem) {
    let info = &system.info;
    ui.label(widgets::strong(info.short_name()));
    ui.weak(info.name);
    ui.horizontal(|ui| {
        on_switch(ui, info, "On");
        editing_switch(ui, world, info, "Runs while editing");
    });
    widgets::fact(
        ui,
        "Owner",
        format!("{} ({})", owners::name(info.owner), info.crate_name()),
    );
    widgets::fact(ui, "Schedule", &*info.schedule);
    let uses = Uses::of(world, info);
    let Uses { reads, writes } = uses.clone().unwrap_or_default();
    for (name, list) in [
        ("Sets", &system.sets),
        ("Runs if", &system.conditions),
        ("Writes", &writes),
        ("Reads", &reads),
    ] {
        if !list.is_empty() {
            widgets::fact(ui, name, list.join(", "));
        }
    }
    if uses.is_none() {
        widgets::fact(
            ui,
            "Access",
            match info.access() {
                _ if info.is_renderer => "The renderer's world",
                None if !info.is_exclusive => "Known once its schedule has run",
                _ => "The whole world",
            },
        );
    }
}
