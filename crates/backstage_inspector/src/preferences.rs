//! The Preferences and Project settings panels: a grid for each page. Changes go straight to the page's resource.

use std::{any::TypeId, collections::HashMap};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect, NoParams},
    preferences::{PreferencePage, PreferencePages},
};
use backstage_scene::ResourceType;
use backstage_ui::{
    DockSlot, Panel, UiAppExt, icons, reveal_panel, theme,
    widgets::{self, IconButton},
};
use backstage_undo::Value;
use bevy::prelude::*;
use egui::Ui;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    editor,
    grid::Look,
    model::target::Target,
    section_bar::{Bar, show_bar},
};

/// In a wide panel, a label would be far from its value.
const WIDEST: f32 = 560.0;

/// Each page as the game had it before the user's own choices were loaded.
#[derive(Resource, Default)]
struct Defaults(HashMap<TypeId, Value>);

fn pages(world: &World) -> Vec<(PreferencePage, ResourceType)> {
    let pages = world.resource::<PreferencePages>().iter();
    pages
        .filter_map(|it| Some((it, ResourceType::by_id(world, it.type_id)?)))
        .collect()
}

pub(crate) fn remember_defaults(world: &mut World) {
    let values = pages(world)
        .into_iter()
        .filter_map(|(page, ty)| Some((page.type_id, ty.get(world)?.into())));
    world.insert_resource(Defaults(values.collect()));
}

fn default_of(world: &World, ty: &ResourceType) -> Option<Value> {
    let remembered = world
        .get_resource::<Defaults>()
        .and_then(|it| it.0.get(&ty.type_id()));
    remembered
        .cloned()
        .or_else(|| Some(ty.default_value(world)?.into()))
}

fn show(ui: &mut Ui, world: &mut World, is_shared: bool) {
    let (label, nothing) = match is_shared {
        true => ("Search project settings", "No setting has that name"),
        false => ("Search preferences", "No preference has that name"),
    };
    let search = editor::search_bar(ui, label);
    editor::scrolling(ui, "preferences", |ui| {
        ui.set_max_width(ui.available_width().min(WIDEST));
        let mut has_any = false;
        for (page, ty) in pages(world)
            .into_iter()
            .filter(|it| it.0.is_shared == is_shared)
        {
            let (default, target) = (default_of(world, &ty), Target::Preference(ty));
            let look = Look {
                default: default.as_deref(),
                ..Look::new(("preferences", page.title), page.title)
            };
            if let Some(look) = editor::searched(world, &target, look, &search) {
                has_any = true;
                show_page(ui, world, &target, look, is_shared);
            }
        }
        if !has_any {
            widgets::empty_state(ui, icons::MAGNIFYING_GLASS, nothing);
        }
    });
}

fn show_page(ui: &mut Ui, world: &mut World, target: &Target, look: Look, is_shared: bool) {
    let key = format!("preferences {}", look.title);
    let (bar, is_open) = show_bar(
        ui,
        &Bar {
            key: &key,
            ..Bar::open(look.title)
        },
    );
    let corner = egui::Align2::RIGHT_CENTER.align_size_within_rect(
        egui::Vec2::splat(theme::FIELD),
        bar.rect.shrink2(egui::vec2(theme::GAP, 0.0)),
    );
    let label = format!("Reset the page {}", look.title);
    let button = ui.place(
        corner,
        IconButton::new(icons::ARROW_COUNTER_CLOCKWISE, &label).small(),
    );
    if button.on_hover_text("Reset this page").clicked() {
        world.run_action_or_notify(
            "preferences.reset",
            json!({ "page": look.title, "project": is_shared }),
        );
    }
    if is_open || !look.search.is_empty() {
        ui.add_space(2.0);
        editor::show(ui, world, target, look);
        ui.add_space(theme::GAP);
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ResetParams {
    /// The page's title.
    page: String,
    /// Whether it is one of the project's settings.
    #[serde(default)]
    project: bool,
}

fn reset(world: &mut World, params: ResetParams) -> Result<(), ActionError> {
    let mut pages = pages(world);
    pages.retain(|it| it.0.is_shared == params.project);
    let Some((_, ty)) = pages.iter().find(|it| it.0.title == params.page) else {
        let titles: Vec<_> = pages.iter().map(|it| it.0.title).collect();
        return Err(ActionError::failed(format!(
            "no page `{}`; there are: {}",
            params.page,
            titles.join(", ")
        )));
    };
    let default =
        default_of(world, ty).ok_or_else(|| ActionError::failed("the page has no default"))?;
    ty.set(world, &*default).map_err(ActionError::failed)
}

pub(crate) fn plugin(app: &mut App) {
    let open = |world: &mut World, _: NoParams| {
        reveal_panel(world, "preferences");
        Ok(())
    };
    app.add_panel(
        Panel::new(
            "preferences",
            "Preferences",
            icons::GEAR,
            DockSlot::Centre,
            |ui, world| show(ui, world, false),
        )
        .closed_at_first(),
    )
    .add_panel(
        Panel::new(
            "project_settings",
            "Project settings",
            icons::GEAR_SIX,
            DockSlot::Centre,
            |ui, world| show(ui, world, true),
        )
        .closed_at_first(),
    )
    .add_action(
        Action::new(
            "project.settings",
            "Project settings…",
            |world, _: NoParams| {
                reveal_panel(world, "project_settings");
                Ok(())
            },
        )
        .description("Shows the settings that a team shares through `backstage.project.ron`")
        .menu("Project", 400),
    )
    .add_action(
        Action::new("preferences.open", "Preferences…", open)
            .description("Shows the Preferences panel")
            .shortcut("Ctrl+Comma")
            .menu("Edit", 900),
    )
    .add_action(
        Action::new("preferences.reset", "Reset preferences", reset)
            .effect(Effect::Risky("changes the user's preferences"))
            .description(
                "Gives a page of the preferences or of the project's settings its defaults",
            ),
    );
}
