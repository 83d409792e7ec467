//! Draws the rows that are in sight, and answers the pointer.

use backstage_core::{
    action::ActionWorldExt,
    entities::{is_present, topmost},
    selection::Selection,
};
use backstage_scene::PrefabInstance;
use backstage_ui::{
    action_menu_item, icons, kinds, menu_items,
    payloads::{DraggedEntities, paint_dragged},
    theme,
    widgets::{self, IconButton, ListRow},
};
use backstage_undo::{Origin, drifted_components, instance_of};
use bevy::prelude::*;
use egui::{DragAndDrop, Response, Sense, Stroke, Ui};
use serde_json::{Value, json};

use crate::{
    RenameRequest,
    dropping::Destination,
    scenes,
    tree::{Group, Item, Row, Tree},
};

#[derive(Resource, Default)]
pub(crate) struct Hierarchy {
    tree: Tree,
    search: String,
    /// The selected entity that was last brought into sight. Ranges start from it.
    revealed: Option<Entity>,
    renaming: Option<Renaming>,
    /// The heights of the list that were in sight.
    in_sight: Option<egui::Rangef>,
}

struct Renaming {
    entity: Entity,
    text: String,
    has_begun: bool,
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut panel: Mut<Hierarchy>| panel.show(ui, world));
}

fn is_from_prefab(world: &World, entity: Entity) -> bool {
    instance_of(world, entity).is_some_and(|it| world.get::<PrefabInstance>(it).is_some())
}

impl Hierarchy {
    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        widgets::header(ui, |ui| {
            let create = ui
                .add(IconButton::new(icons::PLUS, "Create entity").small())
                .on_hover_text("Create");
            egui::Popup::menu(&create).show(|ui| menu_items(ui, world, "Create"));
            widgets::search_field(ui, &mut self.search, "Search entities", f32::INFINITY);
        });
        scenes::show_way_back(ui, world);
        let scroll_to = self.follow_selection(world);

        let area = ui.available_rect_before_wrap();
        let background = ui.interact(area, ui.id().with("background"), Sense::CLICK);
        if self.tree.rows().is_empty() {
            widgets::empty_state(ui, icons::MAGNIFYING_GLASS, "No entity has that name");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut list = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0);
        if let Some(top) = scroll_to.map(|index| index as f32 * theme::ROW)
            && !self
                .in_sight
                .is_some_and(|it| it.contains(top) && it.contains(top + theme::ROW))
        {
            list = list.vertical_scroll_offset((top - area.height() / 2.0).max(0.0));
        }
        // One row more, so that there is always room to drop at the top level.
        let output = list.show_rows(ui, theme::ROW, self.tree.rows().len() + 1, |ui, range| {
            let rows: Vec<Row> = self
                .tree
                .rows()
                .iter()
                .skip(range.start)
                .take(range.len())
                .cloned()
                .collect();
            for row in &rows {
                self.show_row(ui, world, row);
            }
            ui.cursor().top()
        });
        let top = output.state.offset.y;
        self.in_sight = Some(egui::Rangef::new(top, top + area.height()));

        if background.clicked() {
            Selection::set(world, []);
        }
        background.context_menu(|ui| menu_items(ui, world, "Create"));
        if ui.rect_contains_pointer(area.with_min_y(output.inner)) {
            self.offer_drop(
                ui,
                world,
                area.with_min_y(output.inner),
                Destination::TopLevel,
            );
        }
        if let Some(dragged) = DragAndDrop::payload::<DraggedEntities>(ui.ctx()) {
            match dragged.0[..] {
                [one] => paint_dragged(
                    ui.ctx(),
                    kinds::kind(world, one).icon,
                    &kinds::label(world, one),
                ),
                _ => paint_dragged(
                    ui.ctx(),
                    icons::STACK,
                    &format!("{} entities", dragged.0.len()),
                ),
            }
        }
    }

    /// Updates the rows, and returns the one to scroll to if the selection changed elsewhere.
    fn follow_selection(&mut self, world: &mut World) -> Option<usize> {
        let primary = Selection::primary(world);
        if let Some(entity) = world.remove_resource::<RenameRequest>().and(primary) {
            self.renaming = Some(Renaming {
                entity,
                text: kinds::label(world, entity).into_owned(),
                has_begun: false,
            });
            self.revealed = None;
        }
        let newly_selected = primary.filter(|_| primary != self.revealed);
        self.revealed = primary;
        if let Some(entity) = newly_selected {
            self.tree.reveal(world, entity);
        }
        self.tree.update(world, &self.search);
        self.tree.position(newly_selected?)
    }

    fn show_row(&mut self, ui: &mut Ui, world: &mut World, row: &Row) {
        let id = ui.id().with(&row.item);
        let was_toggled = match &row.item {
            Item::Group(group) => self.show_group(ui, world, row, *group),
            Item::Entity(entity) => self.show_entity(ui, world, row, *entity),
            Item::Gone { name, .. } => {
                let look = ListRow::new(icons::GHOST, name)
                    .in_tree(row.depth, None)
                    .dim(true);
                let (response, _) = look.show(ui, id, Sense::hover());
                response.on_hover_text("In the scene's file, but the game has despawned it. Reset scene brings it back.");
                false
            }
        };
        if was_toggled {
            self.tree
                .set_open(world, &row.item, row.is_open == Some(false));
        }
    }

    fn show_group(&mut self, ui: &mut Ui, world: &mut World, row: &Row, group: Group) -> bool {
        let (response, was_toggled) = scenes::show_heading(ui, world, row, group);
        if response.contains_pointer() {
            self.offer_drop(ui, world, response.rect, Destination::TopLevel);
        }
        was_toggled || response.double_clicked()
    }

    fn show_entity(&mut self, ui: &mut Ui, world: &mut World, row: &Row, entity: Entity) -> bool {
        let has_drifted = !drifted_components(world, entity).is_empty();
        let is_renaming = self.renaming.as_ref().is_some_and(|it| it.entity == entity);
        let label = if is_renaming {
            String::new()
        } else {
            kinds::label(world, entity).into_owned()
        };
        // Rows without a name would otherwise all read alike.
        let note = match world.get::<Name>(entity) {
            _ if has_drifted => icons::TILDE.to_owned(),
            Some(_) => String::new(),
            None => entity.to_string(),
        };
        let look = ListRow::new(kinds::kind(world, entity).icon, &label)
            .in_tree(row.depth, row.is_open)
            .selected(Selection::contains(world, entity))
            .dim(Origin::of(world, entity) == Origin::Model)
            .tinted(is_from_prefab(world, entity).then_some(theme::colors().prefab))
            .note(&note);
        let (mut response, was_toggled) =
            look.show(ui, ui.id().with(entity), Sense::click_and_drag());
        if has_drifted {
            response = response.on_hover_text(
                "The game has changed it since it was loaded. Only your own edits are saved.",
            );
        }
        if is_renaming {
            let rect = response.rect.shrink2(egui::vec2(4.0, 1.0));
            self.show_name_field(
                ui,
                world,
                rect.with_min_x((look.label_left(response.rect) - 4.0).min(rect.right())),
            );
        }
        if is_present(world, entity) {
            self.answer_pointer(ui, world, row, entity, &response);
        }
        was_toggled
    }

    fn answer_pointer(
        &mut self,
        ui: &Ui,
        world: &mut World,
        row: &Row,
        entity: Entity,
        response: &Response,
    ) {
        let (held, is_selected) = (
            ui.input(|it| it.modifiers),
            Selection::contains(world, entity),
        );
        if response.clicked() && held.command {
            Selection::toggle(world, entity);
        } else if response.clicked() && held.shift {
            Selection::set(world, self.range_to(entity));
        } else if response.clicked() || (response.secondary_clicked() && !is_selected) {
            Selection::set(world, [entity]);
        }
        if response.double_clicked() && !held.any() {
            // The Scene view may be switched off, and then there is nothing to frame.
            let _ = world.run_action("view.frame", Value::Null);
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            let dragged = if is_selected {
                Selection::entities(world).collect()
            } else {
                vec![entity]
            };
            DragAndDrop::set_payload(ui.ctx(), DraggedEntities(topmost(world, &dragged)));
        }
        if let Some(pointer) = ui
            .ctx()
            .pointer_latest_pos()
            .filter(|_| response.contains_pointer())
        {
            let part = (pointer.y - response.rect.top()) / theme::ROW;
            self.offer_drop(
                ui,
                world,
                response.rect,
                Destination::on_row(entity, part, row.is_open == Some(true)),
            );
        }
        response.context_menu(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for action in [
                "hierarchy.rename",
                "entity.duplicate",
                "entity.delete",
                "view.frame",
                "entity.copy_as_rust",
                "play.keep_after_stop",
            ] {
                action_menu_item(ui, world, action);
            }
            ui.separator();
            let of_its_kind: &[&str] = match Origin::of(world, entity) {
                _ if is_from_prefab(world, entity) => &[
                    "prefab.open",
                    "prefab.apply",
                    "prefab.revert",
                    "prefab.unpack",
                ],
                Origin::Code => &["tweak.save", "entity.save_as_scene"],
                _ => &[],
            };
            for action in of_its_kind.iter().chain(&["prefab.create"]) {
                action_menu_item(ui, world, action);
            }
        });
    }

    /// The entities of the rows from one to the anchor, which comes last and so stays the anchor.
    fn range_to(&self, entity: Entity) -> Vec<Entity> {
        let anchor = self.revealed.and_then(|it| self.tree.position(it));
        let (Some(from), Some(to)) = (self.tree.position(entity), anchor) else {
            return vec![entity];
        };
        let rows = self.tree.rows()[from.min(to)..=from.max(to)].iter();
        let entities = rows.filter_map(|row| {
            if let Item::Entity(it) = row.item {
                Some(it)
            } else {
                None
            }
        });
        if from <= to {
            entities.collect()
        } else {
            entities.rev().collect()
        }
    }

    fn offer_drop(
        &mut self,
        ui: &Ui,
        world: &mut World,
        rect: egui::Rect,
        destination: Destination,
    ) {
        let payload = DragAndDrop::payload::<DraggedEntities>(ui.ctx());
        let Some(dragged) = payload.filter(|it| destination.accepts(world, &it.0)) else {
            return;
        };
        let (stroke, rect) = (
            Stroke::new(1.5, theme::colors().accent),
            rect.shrink2(egui::vec2(4.0, 0.0)),
        );
        match destination {
            Destination::Before(_) => ui.painter().hline(rect.x_range(), rect.top(), stroke),
            Destination::After(_) => {
                ui.painter()
                    .hline(rect.x_range(), rect.bottom() - 1.0, stroke)
            }
            _ => ui
                .painter()
                .rect_stroke(rect, theme::CORNER, stroke, egui::StrokeKind::Inside),
        };
        if ui.input(|input| input.pointer.primary_released()) {
            DragAndDrop::clear_payload(ui.ctx());
            destination.receive(world, &dragged.0);
            if let Destination::Into(parent) = destination {
                self.tree.set_open(world, &Item::Entity(parent), true);
            }
        }
    }

    fn show_name_field(&mut self, ui: &mut Ui, world: &mut World, rect: egui::Rect) {
        let Some(renaming) = &mut self.renaming else {
            return;
        };
        let id = egui::Id::new("hierarchy name");
        if !std::mem::replace(&mut renaming.has_begun, true) {
            widgets::focus_and_select(ui, id, renaming.text.chars().count());
        }
        let response = ui.place(rect, egui::TextEdit::singleline(&mut renaming.text).id(id));
        widgets::label_for_tools(&response, "New name");
        if response.has_focus() {
            return;
        }
        let (entity, name) = (renaming.entity, renaming.text.trim());
        let is_changed = !name.is_empty() && name != kinds::label(world, entity);
        if is_changed && !ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            world.run_action_or_notify(
                "entity.rename",
                json!({ "entity": entity.to_bits(), "name": name }),
            );
        }
        self.renaming = None;
    }
}
