//! Dragging rows onto or between others, and files from the Assets panel onto rows.

use backstage_core::{
    action::ActionWorldExt,
    entities::{ancestors, parent},
    notices::Notices,
};
use backstage_ui::{
    AssetKinds, icons, kinds, open_scene,
    payloads::{DraggedAsset, DraggedEntities, paint_dragged},
    theme,
};
use backstage_undo::{Documents, FileKind, Origin, Place, move_entities};
use bevy::prelude::*;
use egui::{DragAndDrop, Rect, Stroke, Ui};
use serde_json::json;

use super::Hierarchy;
use crate::model::{Item, Row};

/// How many seconds a drag rests on a folded row before that unfolds.
const UNFOLD_DELAY: f64 = 0.6;
/// In rows a second, at the very edge of the list.
const SCROLL_SPEED: f32 = 40.0;

#[derive(Default)]
pub(super) struct Dropping {
    /// The row that a drag rests on, since when, and the last pass in which it did.
    resting: Option<(Item, f64, u64)>,
}

/// How far a drag near the top or the bottom of the list scrolls it in this frame.
pub(super) fn scroll_near_edges(ui: &Ui, list: Rect) -> f32 {
    let is_dragging = DragAndDrop::has_any_payload(ui.ctx()) && ui.rect_contains_pointer(list);
    let Some(pointer) = ui.ctx().pointer_latest_pos().filter(|_| is_dragging) else {
        return 0.0;
    };
    let nearness = |distance: f32| (1.0 - distance / theme::ROW).max(0.0);
    let pull = nearness(list.bottom() - pointer.y) - nearness(pointer.y - list.top());
    ui.ctx().request_repaint();
    pull * SCROLL_SPEED * theme::ROW * ui.input(|input| input.stable_dt.min(0.1))
}

pub(super) fn paint_dragged_entities(ui: &Ui, world: &World) {
    if let Some(dragged) = DragAndDrop::payload::<DraggedEntities>(ui.ctx()) {
        let (icon, label) = match dragged.0[..] {
            [one] => (kinds::kind(world, one).icon, kinds::label(world, one)),
            _ => (icons::STACK, format!("{} entities", dragged.0.len()).into()),
        };
        paint_dragged(ui.ctx(), icon, &label);
    }
}

/// Nothing can go into or beside itself.
fn accepts(world: &World, place: Place, dragged: &[Entity]) -> bool {
    let mut line =
        (place.anchor().into_iter()).flat_map(|it| std::iter::once(it).chain(ancestors(world, it)));
    !line.any(|it| dragged.contains(&it))
}

/// A line between two rows starts at `left`, to show how deep it is.
fn paint_target(ui: &Ui, place: Place, rect: Rect, left: f32) {
    let (painter, color) = (ui.painter(), theme::colors().accent);
    let (stroke, rect) = (Stroke::new(1.5, color), rect.shrink2(egui::vec2(4.0, 0.0)));
    let height = match place {
        Place::Before(_) => rect.top(),
        Place::After(_) => rect.bottom() - 1.0,
        _ => {
            painter.rect_stroke(rect, theme::CORNER, stroke, egui::StrokeKind::Inside);
            return;
        }
    };
    painter.hline(left..=rect.right(), height, stroke);
    painter.circle_filled(egui::pos2(left, height), 3.0, color);
}

impl Hierarchy {
    pub(super) fn offer_drop_on_entity(
        &mut self,
        ui: &Ui,
        world: &mut World,
        row: Row,
        rect: Rect,
        label_left: f32,
    ) {
        let Some((entity, pointer)) = row.item.entity().zip(ui.ctx().pointer_latest_pos()) else {
            return;
        };
        // What a search finds has no order, and neither has the top level of the game's code.
        let has_order = !self.tree.is_searching()
            && !DragAndDrop::has_payload_of_type::<DraggedAsset>(ui.ctx())
            && (parent(world, entity).is_some() || Origin::of(world, entity) != Origin::Code);
        let place = match (pointer.y - rect.top()) / theme::ROW {
            ..0.25 if has_order => Place::Before(entity),
            // Below an unfolded row come its children, not its next sibling.
            0.75.. if has_order && row.is_open != Some(true) => Place::After(entity),
            _ => Place::Into(entity),
        };
        self.offer_drop(ui, world, Some(row), place, rect, label_left - 22.0);
    }

    /// The room below the last row stands for the top level.
    pub(super) fn offer_drop_below(&mut self, ui: &Ui, world: &mut World, rect: Rect) {
        if ui.rect_contains_pointer(rect) {
            self.offer_drop(ui, world, None, Place::Top(None), rect, rect.left());
        }
    }

    pub(super) fn offer_drop(
        &mut self,
        ui: &Ui,
        world: &mut World,
        row: Option<Row>,
        place: Place,
        rect: Rect,
        left: f32,
    ) {
        let entities = DragAndDrop::payload::<DraggedEntities>(ui.ctx());
        let entities = entities.filter(|it| accepts(world, place, &it.0));
        let asset = DragAndDrop::payload::<DraggedAsset>(ui.ctx());
        if entities.is_none() && asset.is_none() {
            return;
        }
        paint_target(ui, place, rect, left);
        let entered = row.filter(|_| matches!(place, Place::Into(_) | Place::Top(_)));
        let is_released = ui.input(|input| input.pointer.primary_released());
        if let Some(row) = entered.filter(|it| is_released || self.has_rested(ui, it.item)) {
            self.tree.set_open(world, row.item, true);
        }
        if !is_released {
            return;
        }
        DragAndDrop::clear_payload(ui.ctx());
        if let Some(Err(error)) = entities.map(|it| move_entities(world, &it.0, place)) {
            world.resource_mut::<Notices>().error(error);
        }
        let giver = |path| world.resource::<AssetKinds>().of_asset(path)?.giver();
        match asset.as_ref().map(|it| &it.0) {
            Some(path) if FileKind::of(path) == Some(FileKind::Scene) => open_scene(world, path),
            Some(path) if let Some(action) = giver(path) => {
                let entities = Vec::from_iter(place.anchor().map(Entity::to_bits));
                world.run_action_or_notify(action, json!({ "path": path, "entities": entities }));
            }
            Some(path) => {
                let parent = match place {
                    Place::Top(Some(scene)) if scene != world.resource::<Documents>().active() => {
                        let Some(root) = Documents::live_root(world, scene) else {
                            return world
                                .resource_mut::<Notices>()
                                .error("that scene is not in the world");
                        };
                        Some(root)
                    }
                    _ => place.anchor(),
                };
                let params = json!({ "path": path, "parent": parent.map(Entity::to_bits) });
                world.run_action_or_notify("asset.place", params);
            }
            None => {}
        }
    }

    fn has_rested(&mut self, ui: &Ui, item: Item) -> bool {
        let (now, pass) = (ui.input(|input| input.time), ui.ctx().cumulative_pass_nr());
        let goes_on = |it: &(Item, f64, u64)| it.0 == item && it.2 + 1 >= pass;
        let since = self.dropping.resting.filter(goes_on).map_or(now, |it| it.1);
        self.dropping.resting = Some((item, since, pass));
        now - since >= UNFOLD_DELAY
    }
}
