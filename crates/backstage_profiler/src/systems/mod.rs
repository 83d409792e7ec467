//! The Systems panel, and the actions that switch, list and draw systems.

mod access;
mod canvas;
mod details;
mod drawing;
mod layout;
mod list;
mod panel;

use std::sync::Arc;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect, NoParams},
    entities::EntityRef,
    evidence::Evidence,
};
use backstage_play::probe::{self, Plan, Probes, SystemInfo};
use backstage_ui::{DockSlot, Panel, ToolbarButton, UiAppExt, icons};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    export,
    owners::{self, Owners},
};
use layout::Layout;

const PANEL: &str = "systems";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SwitchParams {
    /// The system's short or full name. Several with one full name are all meant.
    system: String,
    /// Its schedule, such as `Update`. Left out, every one that it is in.
    schedule: Option<String>,
    /// Whether it is to run.
    on: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListParams {
    /// Only this schedule's systems.
    schedule: Option<String>,
    /// Only those that read or write this entity's components, each with which.
    entity: Option<EntityRef>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Svg,
    Dot,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExportParams {
    /// The schedule, such as `Update`.
    schedule: String,
    /// `svg` for a picture, or `dot` for Graphviz.
    format: Format,
    /// Whose systems: `game`, `library`, `engine` and `editor`. Left out, everyone's.
    owners: Option<Vec<String>>,
    /// A new file in the asset folder. Left out, one in `.backstage/exports`.
    path: Option<String>,
}

/// The plans of the schedule with a name, or else all.
fn plans(world: &mut World, schedule: Option<&str>) -> Result<Vec<Arc<Plan>>, ActionError> {
    let all = probe::plans(world);
    let Some(name) = schedule else {
        return Ok(all);
    };
    let found = all.iter().find(|it| &*it.name == name).ok_or_else(|| {
        let mut names: Vec<_> = all.iter().map(|it| &*it.name).collect();
        names.sort_unstable();
        ActionError::failed(format!(
            "no schedule `{name}` has systems; there are {}",
            names.join(", ")
        ))
    })?;
    Ok(vec![found.clone()])
}

fn find(world: &mut World, params: &SwitchParams) -> Result<Vec<Arc<SystemInfo>>, ActionError> {
    let (plans, name) = (plans(world, params.schedule.as_deref())?, &params.system);
    let all = plans
        .iter()
        .flat_map(|it| &it.systems)
        .map(|it| it.info.clone());
    let found: Vec<_> = all
        .filter(|it| it.name == name || it.short_name() == *name)
        .collect();
    let first = (found.first())
        .ok_or_else(|| ActionError::failed(format!("there is no system `{name}`")))?;
    match found.iter().find(|it| it.name != first.name) {
        Some(other) => Err(ActionError::failed(format!(
            "`{name}` could be `{}` or `{}`; give the full name",
            first.name, other.name
        ))),
        None => Ok(found),
    }
}

/// Without one of the engine's or the editor's, nothing might be left to switch it on with.
fn can_switch_off(system: &SystemInfo) -> bool {
    system.owner.is_gameplay()
}

fn switch(world: &mut World, params: SwitchParams) -> Result<(), ActionError> {
    let systems = find(world, &params)?;
    if !systems.iter().all(|it| can_switch_off(it)) {
        return Err(ActionError::failed(format!(
            "`{}` is not the game's or a library's",
            params.system
        )));
    }
    systems.iter().for_each(|it| it.set_off(!params.on));
    Ok(())
}

fn run_while_editing(world: &mut World, params: SwitchParams) -> Result<(), ActionError> {
    let mut systems = find(world, &params)?;
    systems.retain(|it| it.can_freeze);
    if systems.is_empty() {
        return Err(ActionError::failed(format!(
            "`{}` is never frozen",
            params.system
        )));
    }
    (systems.iter()).for_each(|it| probe::set_runs_while_editing(world, it, params.on));
    Ok(())
}

fn switched_off(world: &World) -> Vec<Arc<SystemInfo>> {
    let plans = world.resource::<Probes>().plans();
    let all = plans.iter().flat_map(|it| &it.systems).map(|it| &it.info);
    all.filter(|it| it.is_off()).cloned().collect()
}

fn list(world: &mut World, params: ListParams) -> Result<Vec<Value>, ActionError> {
    let entity = params.entity.map(|it| it.find(world)).transpose()?;
    let plans = plans(world, params.schedule.as_deref())?;
    let reach = entity.map(|it| access::Reach::of(world, world.entity(it).archetype()));
    let systems = plans
        .iter()
        .flat_map(|it| &it.systems)
        .filter_map(|system| {
            let info = &system.info;
            let mut value = json!({
                "name": info.name,
                "schedule": &*info.schedule,
                "owner": owners::name(info.owner).to_lowercase(),
                "sets": system.sets,
                "on": !info.is_off(),
                "runs_while_editing": !info.can_freeze || info.runs_while_editing(),
            });
            if let Some(reach) = &reach {
                let uses = reach.uses(info)?;
                (value["reads"], value["writes"]) = (json!(uses.reads), json!(uses.writes));
            }
            Some(value)
        });
    Ok(systems.collect())
}

fn export(world: &mut World, params: ExportParams) -> Result<Value, ActionError> {
    let mut shown = Owners::all();
    if let Some(names) = &params.owners {
        let find = |name: &String| {
            let found = shown
                .0
                .iter()
                .find(|it| owners::name(**it).eq_ignore_ascii_case(name));
            let reason = || format!("`{name}` is not `game`, `library`, `engine` or `editor`");
            found.copied().ok_or_else(|| ActionError::failed(reason()))
        };
        shown = Owners(names.iter().map(find).collect::<Result<_, _>>()?);
    }
    let layout = Layout::of(plans(world, Some(&params.schedule))?.remove(0), &shown);
    let (extension, text) = match params.format {
        Format::Svg => ("svg", drawing::svg(&layout)),
        Format::Dot => ("dot", drawing::dot(&layout)),
    };
    export::write(world, params.path, (&params.schedule, extension), &text)
}

pub(crate) fn plugin(app: &mut App) {
    let all_on = |world: &mut World, _: NoParams| {
        switched_off(world).iter().for_each(|it| it.set_off(false));
        Ok(())
    };
    Evidence::add(app, "systems.svg", |world| {
        let plans = world.resource::<Probes>().plans().into_iter();
        let mut update = plans.filter(|it| &*it.name == "Update");
        let plan = update.next().ok_or("`Update` has no systems")?;
        Ok(Box::new(|| drawing::svg(&Layout::of(plan, &Owners::all()))))
    });
    let mut view = panel::View::default();
    let show = move |ui: &mut egui::Ui, world: &mut World| view.show(ui, world);
    app.add_panel(
        Panel::new(PANEL, "Systems", icons::FLOW_ARROW, DockSlot::Centre, show).closed_at_first(),
    )
    .add_toolbar_button(ToolbarButton::custom(panel::show_reminder))
    .add_action(
        Action::new("systems.switch", "Switch a system", switch)
            .description("Switches a system off, or on again, until the game is restarted"),
    )
    .add_action(
        Action::new("systems.switch_all_on", "Switch all systems on", all_on)
            .description("Switches on every system that has been switched off")
            .offered_if(|world| {
                switched_off(world)
                    .first()
                    .map(drop)
                    .ok_or("no system is off")
            }),
    )
    .add_action(
        Action::new(
            "systems.run_while_editing",
            "Run a system while editing",
            run_while_editing,
        )
        .description("Lets a system run while the game is frozen, or has it stop again"),
    )
    .add_action(
        Action::new("systems.list", "List systems", list)
            .effect(Effect::Reads)
            .description("Returns the systems, or those that read or write an entity's components")
            .for_programs(),
    )
    .add_action(
        Action::new("systems.export", "Export a schedule", export)
            .description("Writes a schedule's graph as SVG or DOT, and returns that `file`"),
    );
}
