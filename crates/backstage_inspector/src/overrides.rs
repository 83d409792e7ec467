//! What an instance overrides: a list of it, marks on the fields, and Revert and Apply for each.

use std::sync::Arc;

use backstage_core::{
    action::ActionWorldExt,
    entities::{describe, tree},
};
use backstage_scene::{ComponentType, PrefabInstance, RecordLink};
use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton, ListRow},
};
use backstage_undo::{Documents, Origin, Override, OverrideKind, instance_of, overrides};
use bevy::prelude::*;
use egui::{Rect, Sense, Ui, vec2};
use serde_json::{Value, json};

use crate::{
    grid::Mark,
    section_bar::{Bar, add_menu, show_bar},
    words::sentence,
};

/// More would push the components out of reach. The rest show as these are dealt with.
const MOST_LISTED: usize = 100;

#[derive(Default)]
pub(crate) struct Overrides {
    /// The selected entity and its instance.
    subject: Option<(Entity, Entity)>,
    /// The selected entity's id in the scene.
    part: String,
    list: Arc<[Override]>,
    has_prefab: bool,
}

pub(crate) fn paint_mark(ui: &Ui, row: Rect) {
    let bar = Rect::from_min_size(row.min + vec2(1.0, 2.0), vec2(3.0, row.height() - 4.0));
    ui.painter().rect_filled(bar, 1, theme::colors().prefab);
}

fn is_of(entry: &Override, kind: &ComponentType) -> bool {
    entry.component == kind.short_name() || entry.component == kind.full_name()
}

impl Overrides {
    pub fn of(ui: &Ui, world: &mut World, entity: Entity) -> Self {
        let Some((instance, Origin::Record(document))) =
            instance_of(world, entity).map(|it| (it, Origin::of(world, it)))
        else {
            return Self::default();
        };
        // Listing them reads the prefab's values, which is too slow for each frame. A model that
        // loads and a prefab that is reloaded change the list without any edit.
        let key = (
            instance,
            world.resource::<Documents>()[document].version(),
            RecordLink::count_made(world),
            world
                .entity(instance)
                .get_ref::<PrefabInstance>()
                .map(|it| it.last_changed().get()),
        );
        let id = egui::Id::new("overrides");
        let known: Option<((Entity, u64, u64, Option<u32>), Arc<[Override]>)> =
            ui.data(|data| data.get_temp(id));
        let list = known
            .filter(|it| it.0 == key)
            .map_or_else(|| overrides(world, instance).into(), |it| it.1);
        ui.data_mut(|data| data.insert_temp(id, (key, list.clone())));
        Self {
            subject: Some((entity, instance)),
            part: world
                .get::<RecordLink>(entity)
                .map(|it| it.id().to_owned())
                .unwrap_or_default(),
            list,
            has_prefab: world.get::<PrefabInstance>(instance).is_some(),
        }
    }

    fn own(&self, wanted: OverrideKind, kind: &ComponentType) -> impl Iterator<Item = &Override> {
        self.list
            .iter()
            .filter(move |it| it.kind == wanted && it.part == self.part && is_of(it, kind))
    }

    pub fn is_added(&self, kind: &ComponentType) -> bool {
        self.own(OverrideKind::AddedComponent, kind)
            .next()
            .is_some()
    }

    /// Whether the component's values come from a prefab or a model.
    pub fn inherits(&self, kind: &ComponentType) -> bool {
        self.subject.is_some() && !self.is_added(kind)
    }

    /// The paths of a component's fields that the selected entity overrides.
    pub fn fields(&self, kind: &ComponentType) -> Vec<&str> {
        self.own(OverrideKind::Field, kind)
            .map(|it| it.field.as_str())
            .collect()
    }

    fn params(&self, part: &str, component: Option<&str>, field: &str) -> Value {
        let instance = self.subject.map(|(_, instance)| instance.to_bits());
        json!({ "entity": instance, "part": Some(part).filter(|it| !it.is_empty()), "component": component, "field": field })
    }

    /// The menu items for a field of the selected entity, or with an empty path for a component.
    pub fn menu(&self, ui: &mut Ui, world: &mut World, kind: &ComponentType, field: &str) {
        self.items(
            ui,
            world,
            ["Revert override", "Apply to prefab"],
            self.params(&self.part, Some(kind.full_name()), field),
        );
    }

    fn items(&self, ui: &mut Ui, world: &mut World, [revert, apply]: [&str; 2], params: Value) {
        if ui.button(revert).clicked() {
            world.run_action_or_notify("prefab.revert", params);
        } else if self.has_prefab && ui.button(apply).clicked() {
            world.run_action_or_notify("prefab.apply", params);
        }
    }

    pub fn show_mark(&self, ui: &mut Ui, world: &mut World, kind: &ComponentType, mark: &Mark) {
        paint_mark(ui, mark.row);
        let id = egui::Id::new(("override", kind.type_id(), &mark.path));
        let response = ui.interact(mark.row.with_max_x(mark.row.left() + 8.0), id, Sense::CLICK);
        widgets::label_for_tools(&response, &format!("{} is overridden", mark.label));
        let response = response.on_hover_text("Overridden. Click to revert or apply");
        egui::Popup::menu(&response).show(|ui| self.menu(ui, world, kind, &mark.path));
        if let Some(action) = mark.action {
            world.run_action_or_notify(
                action,
                self.params(&self.part, Some(kind.full_name()), &mark.path),
            );
        }
    }

    /// All overrides of an instance on its root, and those of a part on the part.
    pub fn show_list(&self, ui: &mut Ui, world: &mut World) {
        let Some((entity, instance)) = self.subject else {
            return;
        };
        let is_root = entity == instance;
        let shown: Vec<_> = self
            .list
            .iter()
            .filter(|it| is_root || it.part == self.part)
            .collect();
        if shown.is_empty() {
            return;
        }
        let bar = Bar {
            note: shown.len().to_string(),
            ..Bar::open("Overrides")
        };
        let (response, is_open) = show_bar(ui, &bar);
        let all = self.params(if is_root { "" } else { &self.part }, None, "");
        add_menu(ui, &response, "Overrides", &mut |ui| {
            self.items(ui, world, ["Revert all", "Apply all"], all.clone())
        });
        for entry in shown
            .into_iter()
            .take(if is_open { MOST_LISTED } else { 0 })
        {
            self.show_entry(ui, world, entry, instance);
        }
        ui.add_space(4.0);
    }

    fn show_entry(&self, ui: &mut Ui, world: &mut World, entry: &Override, instance: Entity) {
        let component = sentence(&ShortName(&entry.component).to_string());
        let (icon, what) = match entry.kind {
            OverrideKind::Name => (icons::PENCIL_SIMPLE, "Name".to_owned()),
            OverrideKind::Field if !entry.field.is_empty() => (
                icons::PENCIL_SIMPLE,
                sentence(&entry.field.replace('.', "_")),
            ),
            OverrideKind::AddedComponent | OverrideKind::AddedEntity => {
                (icons::PLUS, component.clone())
            }
            OverrideKind::RemovedComponent | OverrideKind::RemovedEntity => {
                (icons::MINUS, component.clone())
            }
            OverrideKind::Lost => (icons::WARNING, "gone".to_owned()),
            _ => (icons::PENCIL_SIMPLE, component.clone()),
        };
        let label = match what.as_str() {
            "" => entry.name.clone(),
            _ if entry.part == self.part => what,
            _ => format!("{} · {what}", entry.name),
        };
        let is_lost = entry.kind == OverrideKind::Lost;
        let id = ui.id().with((
            "override",
            &entry.part,
            &entry.component,
            &entry.field,
            entry.kind as u8,
        ));
        // The note only keeps the label clear of the buttons.
        let row = ListRow::new(icon, &label)
            .note("             ")
            .tinted(is_lost.then_some(theme::colors().warning));
        let (response, _) = row.show(ui, id, Sense::hover());
        let mut button = |slot: f32, icon, verb: &str| {
            let centre =
                response.rect.right_center() - vec2(theme::GAP + theme::FIELD * (slot + 0.5), 0.0);
            let place = Rect::from_center_size(centre, egui::Vec2::splat(theme::FIELD));
            ui.place(
                place,
                IconButton::new(icon, &format!("{verb} {label}")).small(),
            )
            .on_hover_text(verb)
        };
        let named = if entry.kind == OverrideKind::Name {
            "Name"
        } else {
            &entry.component
        };
        let params = self.params(
            &entry.part,
            Some(named).filter(|it| !it.is_empty()),
            &entry.field,
        );
        if button(0.0, icons::ARROW_COUNTER_CLOCKWISE, "Revert").clicked() {
            world.run_action_or_notify("prefab.revert", params);
        } else if is_lost {
            let choose = button(1.0, icons::CROSSHAIR, "Point elsewhere");
            egui::Popup::menu(&choose).show(|ui| show_targets(ui, world, instance, &entry.part));
        } else if self.has_prefab && button(1.0, icons::ARROW_FAT_LINE_UP, "Apply").clicked() {
            world.run_action_or_notify("prefab.apply", params);
        }
        if !component.is_empty() {
            response.on_hover_text(format!("{component} of {}", entry.name));
        }
    }
}

/// The parts that an override which has lost its own can be pointed at.
fn show_targets(ui: &mut Ui, world: &mut World, instance: Entity, lost: &str) {
    let mut parts = tree(world, instance);
    parts.retain(|it| {
        *it != instance
            && instance_of(world, *it) == Some(instance)
            && world.get::<Name>(*it).is_some()
    });
    ui.weak("Point the override at");
    egui::ScrollArea::vertical()
        .max_height(240.0)
        .show(ui, |ui| {
            for part in parts {
                let name = describe(world, part);
                let response = ui.button(&name);
                widgets::label_for_tools(&response, &format!("Point at {name}"));
                if response.clicked() {
                    world.run_action_or_notify(
                        "prefab.retarget",
                        json!({ "part": lost, "entity": part.to_bits() }),
                    );
                }
            }
        });
}
