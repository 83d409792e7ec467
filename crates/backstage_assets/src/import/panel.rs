//! The import settings of the selected files, in the inspector.

use std::time::Duration;

use backstage_core::{action::ActionWorldExt, notices::Notices};
use backstage_ui::{
    theme,
    widgets::{self},
};
use bevy::{asset::AssetMetaCheck, prelude::*};
use egui::Ui;
use serde_json::json;

use super::{
    change_samplers,
    fields::{Choice, show_setting},
    meta::Meta,
};
use crate::previews::{margin, section};

const READING: Duration = Duration::from_millis(500);
const MOST_AT_ONCE: usize = 256;

/// The settings of some files with one loader: each with the last file's value, and whether others differ.
struct Form {
    settings: Vec<(String, String, bool)>,
    is_stored: bool,
}

/// What was read of which files, and when. With no form, they have no settings in common.
#[derive(Resource)]
struct Read(Vec<String>, Duration, Result<Option<Form>, String>);

/// The game's `AssetPlugin` is set to read no `.meta`.
#[derive(Resource)]
struct AreIgnored;

pub(super) fn forget(world: &mut World) {
    world.remove_resource::<Read>();
}

fn read(world: &World, paths: &[String]) -> Result<Option<Form>, String> {
    if paths.len() > MOST_AT_ONCE || paths.iter().any(|it| it.contains('#')) {
        return Ok(None);
    }
    let all: Option<Vec<_>> = paths
        .iter()
        .map(|it| Meta::read(world, it))
        .collect::<Result<_, _>>()?;
    let all = all.unwrap_or_default();
    let Some(last) = all.last().filter(|last| {
        all.iter()
            .all(|it| it.loader.type_path() == last.loader.type_path())
    }) else {
        return Ok(None);
    };
    let others = Vec::from_iter(all.iter().map(Meta::settings));
    let with_mark = |it: (String, String)| {
        let is_mixed = others.iter().any(|other| !other.contains(&it));
        (it.0, it.1, is_mixed)
    };
    let settings = Vec::from_iter(last.settings().into_iter().map(with_mark));
    Ok((!settings.is_empty()).then(|| Form {
        settings,
        is_stored: all.iter().any(|it| it.is_stored),
    }))
}

pub(crate) fn show(ui: &mut Ui, world: &mut World, paths: &[String]) {
    let now = world.resource::<Time<Real>>().elapsed();
    if world
        .get_resource::<Read>()
        .is_none_or(|it| it.0 != paths || now > it.1 + READING)
    {
        world.insert_resource(Read(paths.to_vec(), now, read(world, paths)));
    }
    let (mut changed, warning) = (None, theme::colors().warning);
    let can_reset = match &world.resource::<Read>().2 {
        Ok(None) => return,
        Err(why) => {
            section(ui, "Import settings");
            margin(ui, |ui| {
                ui.colored_label(warning, widgets::shorten(why, 400))
            });
            true
        }
        Ok(Some(form)) => {
            section(ui, "Import settings");
            if world.contains_resource::<AreIgnored>() {
                margin(ui, |ui| {
                    ui.colored_label(
                        warning,
                        "The game ignores these: its `meta_check` is `Never`",
                    )
                });
            }
            for (name, value, is_mixed) in &form.settings {
                let top = ui.cursor().top();
                let new = ui.push_id(name, |ui| show_setting(ui, name, value)).inner;
                changed = changed.or(new.map(|it| (name.clone(), value.clone(), it)));
                if *is_mixed {
                    let rows = top + 3.0..=ui.cursor().top().max(top + 8.0) - 5.0;
                    ui.painter()
                        .vline(ui.max_rect().left() + 3.0, rows, (3.0, warning));
                }
            }
            form.is_stored
        }
    };
    match changed {
        Some((name, _, Choice::Text(text))) => {
            let params = json!({ "paths": paths, "settings": { name: text } });
            world.run_action_or_notify("asset.set_import_settings", params);
        }
        Some((name, shown, Choice::Sampler(change))) => {
            if let Err(error) = change_samplers(world, paths, (&name, &shown), change) {
                world.resource_mut::<Notices>().error(error);
            }
        }
        None => {}
    }
    margin(ui, |ui| {
        ui.horizontal(|ui| {
            if ui
                .button("Reimport")
                .on_hover_text("Has the game load it again")
                .clicked()
            {
                world.run_action_or_notify("asset.reimport", json!({ "paths": paths }));
            }
            let reset = ui.add_enabled(can_reset, egui::Button::new("Reset to defaults"));
            if reset
                .on_hover_text("Removes the .meta file. Undo brings it back")
                .clicked()
            {
                world
                    .run_action_or_notify("asset.reset_import_settings", json!({ "paths": paths }));
            }
        })
    });
}

pub(super) fn plugin(app: &mut App) {
    let plugins = app.get_added_plugins::<AssetPlugin>();
    if plugins
        .first()
        .is_some_and(|it| matches!(it.meta_check, AssetMetaCheck::Never))
    {
        app.insert_resource(AreIgnored);
    }
}
