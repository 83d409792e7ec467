//! The Systems panel's header, and the choice of what is below it.

use std::sync::Arc;

use backstage_core::{action::ActionWorldExt, ownership::Owner, selection::Selection};
use backstage_play::probe::{self, Plan, SystemInfo};
use backstage_ui::{
    icons, reveal_panel, theme,
    widgets::{self, IconButton},
};
use bevy::{ecs::archetype::ArchetypeId, prelude::*};
use egui::{Align, RichText, Ui};
use serde_json::json;

use super::{PANEL, access::Reach, canvas::Canvas, details, layout::Layout, list, switched_off};
use crate::owners::{self, Owners};

/// The order of Bevy's schedules in a frame. Any other comes after them.
const FRAME: &str = "First PreUpdate StateTransition RunFixedMainLoop FixedFirst FixedPreUpdate \
    FixedUpdate FixedPostUpdate FixedLast Update SpawnScene PostUpdate Last ExtractSchedule Render";

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Graph,
    List,
    Selection,
}

const TABS: [(Tab, &str); 3] = [
    (Tab::Graph, "Graph"),
    (Tab::List, "List"),
    (Tab::Selection, "Selection"),
];

/// All that the layout and the rows are made from.
#[derive(Clone, PartialEq)]
struct Choices {
    tab: Tab,
    schedule: Option<Arc<str>>,
    owners: Owners,
    search: String,
    archetype: Option<ArchetypeId>,
}

pub(super) struct View {
    choices: Choices,
    made_for: Option<Choices>,
    plans: Vec<Arc<Plan>>,
    layout: Option<Layout>,
    rows: Vec<list::Row>,
    canvas: Canvas,
    selected: Option<Arc<SystemInfo>>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            choices: Choices {
                tab: Tab::Graph,
                schedule: None,
                owners: Owners(vec![Owner::Game, Owner::Library]),
                search: String::new(),
                archetype: None,
            },
            made_for: None,
            plans: Vec::new(),
            layout: None,
            rows: Vec::new(),
            canvas: Canvas::default(),
            selected: None,
        }
    }
}

/// Keeps a system that is off from being forgotten.
pub(super) fn show_reminder(ui: &mut Ui, world: &mut World) {
    let off = switched_off(world);
    if !off.is_empty() {
        let text = format!("{} off", widgets::count(off.len(), "system", "systems"));
        let names: Vec<_> = off.iter().map(|it| it.short_name()).collect();
        let response = widgets::toggle(
            ui,
            false,
            RichText::new(text).color(theme::colors().warning),
        );
        if response.on_hover_text(names.join("\n")).clicked() {
            reveal_panel(world, PANEL);
        }
    }
}

impl View {
    fn count(&self, plan: &Plan) -> usize {
        plan.systems
            .iter()
            .filter(|it| self.choices.owners.has(it.info.owner))
            .count()
    }

    fn refresh(&mut self, world: &mut World) {
        let mut plans = probe::plans(world);
        let place = |name: &str| {
            FRAME
                .split_whitespace()
                .position(|it| it == name)
                .unwrap_or(usize::MAX)
        };
        plans.sort_by_cached_key(|it| (place(&it.name), it.name.clone()));
        let is_same = self
            .plans
            .iter()
            .map(Arc::as_ptr)
            .eq(plans.iter().map(Arc::as_ptr));
        self.plans = plans;
        if self.choices.schedule.is_none() {
            let games = |it: &&Arc<Plan>| {
                it.systems
                    .iter()
                    .filter(|it| it.info.owner == Owner::Game)
                    .count()
            };
            self.choices.schedule = self
                .plans
                .iter()
                .max_by_key(games)
                .map(|it| it.name.clone());
        }
        let entity = Selection::primary(world).filter(|_| self.choices.tab == Tab::Selection);
        self.choices.archetype = entity.map(|it| world.entity(it).archetype().id());
        if is_same && self.made_for.as_ref() == Some(&self.choices) {
            return;
        }
        let Choices {
            schedule,
            owners,
            search,
            archetype,
            ..
        } = &self.choices;
        if (self.made_for.as_ref())
            .is_some_and(|it| it.schedule != *schedule || it.owners != *owners)
        {
            self.canvas = Canvas::default();
        }
        let plan = self
            .plans
            .iter()
            .find(|it| Some(&it.name) == schedule.as_ref());
        self.layout = plan.map(|it| Layout::of(it.clone(), owners));
        let reach = archetype.map(|it| Reach::of(world, &world.archetypes()[it]));
        self.rows = (self
            .plans
            .iter()
            .flat_map(|it| &it.systems)
            .map(|it| it.info.clone()))
        .filter(|it| {
            (owners.has(it.owner) || it.is_off()) && widgets::matches_search(it.name, search)
        })
        .map(|system| list::Row {
            uses: reach.as_ref().and_then(|it| it.uses(&system)),
            system,
        })
        .filter(|it| it.uses.is_some() || self.choices.tab != Tab::Selection)
        .collect();
        (self.rows).sort_by_key(|it| it.uses.as_ref().is_some_and(|it| it.writes.is_empty()));
        self.made_for = Some(self.choices.clone());
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        widgets::header(ui, |ui| self.show_header(ui, world));
        widgets::header(ui, |ui| self.show_filters(ui));
        self.refresh(world);
        let plans = self.plans.clone();
        let mut systems = plans.iter().flat_map(|it| &it.systems);
        let selected = (self.selected.as_ref())
            .and_then(|info| systems.find(|it| Arc::ptr_eq(&it.info, info)));
        let mut room = ui.available_rect_before_wrap();
        if let Some(system) = selected {
            let [first, mut pane] = widgets::split(ui, 280.0, 170.0);
            widgets::details(&mut pane, |ui| details::show(ui, world, system));
            room = first.max_rect();
        }
        let ui = &mut widgets::part(ui, "systems", room);
        let advice = match (self.choices.tab, &self.layout) {
            (Tab::Graph, Some(layout)) if !layout.nodes.is_empty() => {
                return self
                    .canvas
                    .show(ui, layout, &self.choices.search, &mut self.selected);
            }
            (Tab::Graph, _) => "This schedule has no such system. Choose another, or more owners",
            _ if !self.rows.is_empty() => {
                return list::show(ui, world, &self.rows, &mut self.selected);
            }
            (Tab::Selection, _) if self.choices.archetype.is_none() => {
                "Select an entity to see which systems read and write its components"
            }
            _ => "No system matches. Choose more owners, or clear the search",
        };
        widgets::empty_state(ui, icons::FLOW_ARROW, advice);
    }

    fn show_header(&mut self, ui: &mut Ui, world: &mut World) {
        widgets::tabs(ui, &mut self.choices.tab, &TABS);
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            backstage_ui::action_button(ui, world, "systems.switch_all_on", icons::POWER);
            let (Tab::Graph, Some(schedule)) = (self.choices.tab, self.choices.schedule.clone())
            else {
                return;
            };
            let export = ui.add(IconButton::new(icons::EXPORT, "Export graph"));
            egui::Popup::menu(&export.on_hover_text("Export this graph")).show(|ui| {
                for (format, text) in [("svg", "Export as SVG"), ("dot", "Export as DOT")] {
                    if ui.button(text).clicked() {
                        let owners: Vec<_> = self
                            .choices
                            .owners
                            .0
                            .iter()
                            .map(|it| owners::name(*it))
                            .collect();
                        let params =
                            json!({ "schedule": &*schedule, "format": format, "owners": owners });
                        world.run_action_or_notify("systems.export", params);
                    }
                }
            });
            let list = widgets::combo_box(ui, "schedule", &schedule)
                .width(ui.available_width().min(220.0));
            let list = list.height(400.0).show_ui(ui, |ui| {
                for plan in self
                    .plans
                    .iter()
                    .filter(|it| self.count(it) > 0 || it.name == schedule)
                    .cloned()
                    .collect::<Vec<_>>()
                {
                    let text = format!("{}  ({})", plan.name, self.count(&plan));
                    ui.selectable_value(&mut self.choices.schedule, Some(plan.name.clone()), text);
                }
            });
            widgets::label_for_tools(&list.response, "Schedule");
        });
    }

    fn show_filters(&mut self, ui: &mut Ui) {
        self.choices.owners.show(ui);
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            widgets::search_field(ui, &mut self.choices.search, "Search systems", 220.0);
        });
    }
}
