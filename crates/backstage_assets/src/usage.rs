//! What uses a file, which files are missing, and which are unused: the actions, and their panel.

use backstage_core::action::{Action, ActionAppExt, ActionError, Caller, Effect, NoParams};
use backstage_ui::{
    AssetKinds, AssetSelection, DockSlot, Panel, UiAppExt, icons, reveal_panel, theme,
    widgets::{self, ListRow},
};
use bevy::prelude::*;
use serde_json::{Value, json};

use crate::{
    browser::show_in_browser,
    files::{Paths, References},
};

const PANEL: &str = "asset_usage";

/// The answer to the last question.
#[derive(Resource, Default)]
struct Report {
    title: String,
    /// Each path with its depth.
    rows: Vec<(usize, String)>,
}

fn report(
    world: &mut World,
    title: String,
    groups: impl IntoIterator<Item = (String, impl IntoIterator<Item = String>)>,
) {
    if Caller::of(world) == Caller::Remote {
        return;
    }
    let rows = groups.into_iter().flat_map(|(head, below)| {
        std::iter::once((0, head)).chain(below.into_iter().map(|it| (1, it)))
    });
    world.insert_resource(Report {
        title,
        rows: rows.collect(),
    });
    reveal_panel(world, PANEL);
}

fn references(world: &mut World, paths: Paths) -> Result<Value, ActionError> {
    let (paths, references) = (paths.find(world)?, References::find(world));
    let found = std::collections::BTreeMap::from_iter(
        paths
            .into_iter()
            .map(|it| (it.clone(), references.users_of(&[it]))),
    );
    let count = found.values().map(|it| it.len()).sum();
    report(world, widgets::count(count, "use", "uses"), found.clone());
    Ok(json!(found))
}

fn missing(world: &mut World, _: NoParams) -> Result<Value, ActionError> {
    let found = References::find(world).missing(world.resource());
    report(
        world,
        widgets::count(found.len(), "file is missing", "files are missing"),
        found.clone(),
    );
    Ok(json!(found))
}

fn unused(world: &mut World, _: NoParams) -> Result<Vec<String>, ActionError> {
    let found = References::find(world).unused(world.resource());
    let title = widgets::count(found.len(), "file seems unused", "files seem unused");
    report(
        world,
        format!("{title}. A path that the game's code puts together is not seen"),
        found.iter().map(|it| (it.clone(), [])),
    );
    Ok(found)
}

fn show(ui: &mut egui::Ui, world: &mut World) {
    let (report, kinds) = (world.resource::<Report>(), world.resource::<AssetKinds>());
    if report.title.is_empty() {
        return widgets::empty_state(
            ui,
            icons::LINK,
            "The Assets menu finds what uses a file, and the files that are missing or unused",
        );
    }
    widgets::header(ui, |ui| ui.label(&report.title));
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut chosen = None;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        theme::ROW,
        report.rows.len(),
        |ui, range| {
            for index in range {
                let (depth, path) = &report.rows[index];
                let icon = kinds.of(path).map_or(icons::FILE, |it| it.icon());
                let (response, _) = ListRow::new(icon, path).in_tree(*depth, None).show(
                    ui,
                    ui.id().with(index),
                    egui::Sense::click(),
                );
                chosen = response
                    .on_hover_text("Double-click to show it in the Assets panel")
                    .double_clicked()
                    .then(|| path.clone())
                    .or(chosen.take());
            }
        },
    );
    if let Some(path) = chosen {
        show_in_browser(world, &path);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Report>()
        .add_panel(
            Panel::new(PANEL, "Usage", icons::LINK, DockSlot::Bottom, show).closed_at_first(),
        )
        .add_action(
            Action::new("asset.references", "Find references", references)
                .effect(Effect::Reads)
                .description(
                    "Lists the scenes, prefabs, materials, models and Rust files that name a file",
                )
                .menu("Assets", 300)
                .offered_if(AssetSelection::is_not_empty),
        )
        .add_action(
            Action::new("asset.missing", "List missing assets", missing)
                .effect(Effect::Reads)
                .description(
                    "Lists the files that are named and are not there, with what names them",
                )
                .menu("Assets", 301),
        )
        .add_action(
            Action::new("asset.unused", "List unused assets", unused)
                .effect(Effect::Reads)
                .description("Lists the files that nothing names and that the game has not loaded")
                .menu("Assets", 302),
        );
}
