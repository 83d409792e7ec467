//! The Remote panel: the user's switches, and each change that a client has made.

use backstage_core::action::{ActionWorldExt, Actions};
use backstage_ui::{
    DockSlot, Panel, ToolbarButton, UiAppExt, icons, reveal_panel, theme,
    widgets::{self, IconButton, ListRow},
};
use bevy::prelude::*;
use egui::{RichText, Sense, Ui};
use serde_json::Value;

use crate::{
    RemoteSettings, address,
    calls::{Call, Calls, Outcome},
};

const PANEL: &str = "remote";

fn switch(ui: &mut Ui, world: &mut World, id: &str) {
    let Some(action) = world.resource::<Actions>().get(id).cloned() else {
        return;
    };
    let response = match action.is_checked(world) {
        Some(mut is_on) => widgets::checkbox(ui, &mut is_on, action.label()),
        None => ui.button(action.label()),
    };
    if response.on_hover_text(action.help()).clicked() {
        world.run_action_or_notify(id, Value::Null);
    }
}

fn show_row(ui: &mut Ui, call: &Call, is_selected: bool) -> bool {
    let (icon, color, text) = match &call.outcome {
        Outcome::Edited(label) => (icons::PENCIL_SIMPLE, None, label.clone()),
        Outcome::Done if matches!(&*call.params, "{}" | "null") => {
            (icons::CHECK, None, call.label.clone())
        }
        Outcome::Done => (
            icons::CHECK,
            None,
            format!("{} {}", call.label, widgets::shorten(&call.params, 120)),
        ),
        Outcome::Running => (icons::HOURGLASS, None, call.label.clone()),
        Outcome::Refused(why) => (
            icons::PROHIBIT,
            Some(theme::colors().warning),
            why.replace('\n', " "),
        ),
    };
    let seconds = call.time.as_secs();
    let note = format!("{}   {:02}:{:02}", call.name, seconds / 60, seconds % 60);
    let row = ListRow::new(icon, &text)
        .tinted(color)
        .note(&note)
        .selected(is_selected);
    row.show(ui, ui.id().with(call.number), Sense::click())
        .0
        .clicked()
}

fn show_details(ui: &mut Ui, call: &Call) {
    ui.label(widgets::strong(&call.name));
    match &call.outcome {
        Outcome::Edited(label) => widgets::fact(ui, "In the history", label),
        Outcome::Refused(why) => widgets::fact(ui, "Refused", why),
        Outcome::Running | Outcome::Done => {}
    }
    widgets::fact(ui, "Parameters", RichText::new(&call.params).monospace());
}

fn show_list(ui: &mut Ui, calls: &Calls, selected: &mut Option<u64>) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = egui::ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.stick_to_bottom(true)
        .show_rows(ui, theme::ROW, calls.list.len(), |ui, range| {
            for call in calls.list.range(range) {
                let is_selected = *selected == Some(call.number);
                if show_row(ui, call, is_selected) {
                    *selected = (!is_selected).then_some(call.number);
                }
            }
        });
}

fn show(ui: &mut Ui, world: &mut World, selected: &mut Option<u64>) {
    widgets::header(ui, |ui| {
        ui.spacing_mut().item_spacing.x = theme::GAP;
        for id in ["remote.listen", "remote.read_only", "remote.allow_risky"] {
            switch(ui, world, id);
        }
        ui.separator();
        switch(ui, world, "capture.diagnostics");
        switch(ui, world, "capture.on_spikes");
        if let Some(address) = address(world) {
            let reads = widgets::count(world.resource::<Calls>().reads, "read", "reads");
            let text = RichText::new(format!("Port {}, {reads}", address.port)).weak();
            ui.add(egui::Label::new(text).truncate());
        }
    });
    let calls = world.resource::<Calls>();
    match calls.list.iter().find(|it| Some(it.number) == *selected) {
        Some(call) => {
            let [mut list, mut details] = widgets::split(ui, 340.0, 90.0);
            show_list(&mut list, calls, selected);
            widgets::details(&mut details, |ui| show_details(ui, call));
        }
        None if !calls.list.is_empty() => show_list(ui, calls, selected),
        None if address(world).is_some() => widgets::empty_state(
            ui,
            icons::ROBOT,
            "Have your assistant run `backstage mcp`. Each change that it makes appears here",
        ),
        None => widgets::empty_state(
            ui,
            icons::ROBOT,
            "Switch on Remote control to let a script or an assistant drive the game",
        ),
    }
}

/// So that the user always knows that it is on.
fn show_reminder(ui: &mut Ui, world: &mut World) {
    if address(world).is_some() {
        let label = match world.resource::<RemoteSettings>().read_only {
            true => "Remote control is on, read-only",
            false => "Remote control is on",
        };
        if ui
            .add(IconButton::new(icons::ROBOT, label).lit(true))
            .on_hover_text(label)
            .clicked()
        {
            reveal_panel(world, PANEL);
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let mut selected = None;
    let show = move |ui: &mut Ui, world: &mut World| show(ui, world, &mut selected);
    app.add_panel(
        Panel::new(PANEL, "Remote", icons::ROBOT, DockSlot::Bottom, show).closed_at_first(),
    )
    .add_toolbar_button(ToolbarButton::custom(show_reminder));
}
