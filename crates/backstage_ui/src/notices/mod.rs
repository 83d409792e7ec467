//! Notices as the user meets them: for a moment in a corner, and afterwards in a panel.

mod panel;
pub(crate) mod toasts;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Availability, NoParams},
    notices::{Notices, PastNotice, Severity},
};
use bevy::prelude::*;
use egui::{Color32, RichText};
use serde_json::{Value, json};

use crate::{DockSlot, Panel, UiAppExt, icons, invoke, overlay, theme, widgets};

fn look(severity: Severity) -> (&'static str, Color32) {
    match severity {
        Severity::Info => (icons::CHECK_CIRCLE, theme::colors().accent),
        Severity::Warning => (icons::WARNING, theme::colors().warning),
        Severity::Error => (icons::X_CIRCLE, theme::colors().error),
    }
}

/// The bell in the status bar, which counts the warnings and errors that have not been looked up.
pub(crate) fn status_button(ui: &mut egui::Ui, world: &mut World) {
    let unread = (world.resource::<Notices>().past())
        .filter(|it| !it.is_read && it.notice.severity > Severity::Info)
        .map(|it| it.notice.severity);
    let unread: Vec<_> = unread.collect();
    let text = match unread.iter().max().copied().map(look) {
        Some((icon, color)) => RichText::new(format!("{icon} {}", unread.len())).color(color),
        None => RichText::new(icons::BELL).color(theme::colors().text_dim),
    };
    let button = ui.add(egui::Button::new(text.size(12.0)).frame_when_inactive(false));
    let label = match unread.len() {
        0 => "Show notices".to_owned(),
        count => format!(
            "Show {}",
            widgets::count(count, "new notice", "new notices")
        ),
    };
    widgets::label_for_tools(&button, &label);
    if button.on_hover_text(label).clicked() {
        invoke(world, "panel.notices");
    }
}

fn as_text(past: &PastNotice) -> String {
    let (severity, text) = (past.notice.severity, &past.notice.text);
    match past.count {
        1 => format!("{severity:?}: {text}"),
        count => format!("{severity:?} ({count} times): {text}"),
    }
}

fn copy(world: &mut World, _: NoParams) -> Result<Value, ActionError> {
    let all: Vec<_> = world.resource::<Notices>().past().map(as_text).collect();
    let text = all.join("\n");
    overlay::copy_text(world, &text);
    Ok(json!({ "text": text }))
}

fn clear(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    world.resource_mut::<Notices>().clear();
    toasts::dismiss(world);
    Ok(())
}

fn has_notices(world: &World) -> Availability {
    let first = world.resource::<Notices>().past().next();
    first.map(drop).ok_or("there are no notices")
}

pub(crate) fn plugin(app: &mut App) {
    let mut view = panel::View::default();
    let show = move |ui: &mut egui::Ui, world: &mut World| view.show(ui, world);
    let panel = Panel::new("notices", "Notices", icons::BELL, DockSlot::Bottom, show);
    app.init_resource::<toasts::Toasts>()
        .add_panel(panel.closed_at_first())
        .add_action(
            Action::new("notices.copy", "Copy notices", copy)
                .description("Puts all notices on the clipboard, and returns that `text`")
                .offered_if(has_notices),
        )
        .add_action(
            Action::new("notices.clear", "Clear notices", clear)
                .description("Forgets all notices")
                .offered_if(has_notices),
        );
}
