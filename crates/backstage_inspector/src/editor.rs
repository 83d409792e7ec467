//! A grid together with what it edits.

use backstage_core::{action::ActionWorldExt, notices::Notices};
use bevy::prelude::*;
use egui::Ui;
use serde_json::json;

use crate::{
    clipboard,
    grid::{self, Look, Mark, Request},
    model::{
        change::{Change, Intent},
        target::{Ending, Target},
    },
};

/// Shows a target's value, and carries out what the user does with it. Returns the rows of overrides.
pub(crate) fn show(ui: &mut Ui, world: &mut World, target: &Target, look: Look) -> Vec<Mark> {
    let mut value = match target.shown(world) {
        Ok(Some(value)) => value,
        Ok(None) => return Vec::new(),
        Err(problem) => {
            grid::note(ui, problem.message()).on_hover_text(problem.message());
            return Vec::new();
        }
    };
    let can_watch = matches!(target, Target::Component(..) | Target::Resource(_));
    let look = Look {
        can_watch,
        count: target.count(),
        ..look
    };
    let mut outcome = grid::show(ui, world, look, target.entities(), &mut *value);
    // A colour picker, or a widget of the game's, does not say that its drag was called off.
    if ui.input(|it| it.pointer.primary_down() && it.key_pressed(egui::Key::Escape)) {
        (outcome.changes, outcome.ending) = (Vec::new(), Some(Ending::Cancelled));
    }
    if let Some(error) = outcome.error {
        world.resource_mut::<Notices>().error(error);
    }
    target.submit(
        world,
        outcome.changes,
        outcome.ending,
        ui.ctx().wants_keyboard_input(),
    );
    for request in outcome.requests {
        if let Err(error) = fulfil(world, target, &*value, request) {
            world.resource_mut::<Notices>().error(error);
        }
    }
    outcome.marks
}

fn fulfil(
    world: &mut World,
    target: &Target,
    whole: &dyn Reflect,
    request: Request,
) -> Result<(), String> {
    let field = |path: &str| {
        whole
            .reflect_path(path)
            .ok()
            .and_then(|it| it.try_as_reflect())
            .ok_or("The field is gone")
    };
    match request {
        Request::Copy { path } => clipboard::copy_value(world, field(&path)?)?,
        Request::Paste { path, label } => {
            let value = clipboard::paste_value(world, field(&path)?)
                .map_err(|why| format!("The clipboard holds no value for {label}: {why}"))?;
            let change = Change {
                path,
                label,
                value: value.into(),
                intent: Intent::Set,
            };
            target.submit(world, vec![change], Some(Ending::Confirmed), false);
        }
        Request::Watch { path } => watch(world, target, &path),
        Request::Action(id, params) => {
            _ = world.run_action(&id, params).map_err(|it| it.to_string())?
        }
    }
    Ok(())
}

/// Pins a field of the entity that is shown, or of a resource.
pub(crate) fn watch(world: &mut World, target: &Target, path: &str) {
    let params = match (target, target.entities().last()) {
        (Target::Component(kind, _), Some(entity)) => {
            json!({ "entity": entity.to_bits(), "component": kind.full_name(), "path": path })
        }
        (Target::Resource(kind), _) => json!({ "resource": kind.full_name(), "path": path }),
        _ => return,
    };
    if world.run_action_or_notify("watch.add", params).is_some() {
        backstage_ui::reveal_panel(world, "watches");
    }
}

/// The look for a section under a search, or none if that finds neither its title nor a field.
pub(crate) fn searched<'a>(
    world: &World,
    target: &Target,
    look: Look<'a>,
    search: &'a str,
) -> Option<Look<'a>> {
    let run_together = look.title.replace(' ', "");
    if backstage_ui::widgets::matches_search(&run_together, search) {
        return Some(look);
    }
    let value = target.shown(world).ok()??;
    grid::has_match(value.as_partial_reflect(), search).then_some(Look { search, ..look })
}

/// A panel's search field, in a header of its own. Returns what it holds.
pub(crate) fn search_bar(ui: &mut Ui, label: &str) -> String {
    let id = egui::Id::new(label);
    let mut search: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    backstage_ui::widgets::header(ui, |ui| {
        backstage_ui::widgets::search_field(ui, &mut search, label, f32::INFINITY)
    });
    ui.data_mut(|data| data.insert_temp(id, search.clone()));
    search.trim().to_owned()
}

/// The scrolling part of a panel.
pub(crate) fn scrolling(ui: &mut Ui, salt: &str, contents: impl FnOnce(&mut Ui)) {
    let area = egui::ScrollArea::vertical()
        .id_salt(salt)
        .auto_shrink(false)
        .min_scrolled_height(0.0);
    area.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        contents(ui);
    });
}
