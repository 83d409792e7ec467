//! Fields that point at an entity: chosen from a list, or dropped from the hierarchy.

use backstage_core::entities::{describe, is_present, parent};
use backstage_ui::{icons, kinds, payloads::DraggedEntities, theme};
use backstage_undo::Documents;
use bevy::prelude::*;
use egui::{Rect, Ui};
use serde_json::json;

use super::{Grid, MIXED, Place, Request, layout};
use crate::{
    model::change::Intent,
    picker::{Choice, Picker},
};

/// What an `Entity` or an `Option<Entity>` points at.
pub(super) fn read(value: &dyn PartialReflect) -> Option<Option<Entity>> {
    let plain = value.try_downcast_ref::<Entity>();
    let plain = plain.map(|it| Some(*it).filter(|it| *it != Entity::PLACEHOLDER));
    plain.or_else(|| value.try_downcast_ref().copied())
}

fn choices(world: &World, current: Option<Entity>) -> Vec<Choice<Option<Entity>>> {
    let choice = |entity| {
        let above = parent(world, entity).filter(|it| world.get::<Name>(*it).is_some());
        let choice =
            Choice::new(kinds::label(world, entity), Some(entity)).current(current == Some(entity));
        choice
            .icon(kinds::kind(world, entity).icon)
            .note(above.map(|it| describe(world, it)).unwrap_or_default())
    };
    let mut all: Vec<_> = Documents::entities_in_sight(world).map(choice).collect();
    // Those that someone has named come first.
    all.sort_by_cached_key(|it| {
        (
            it.value.is_none_or(|it| world.get::<Name>(it).is_none()),
            it.label.to_lowercase(),
        )
    });
    all.insert(0, Choice::new("No entity", None).icon(icons::PROHIBIT));
    all
}

impl Grid<'_> {
    pub(super) fn entity(
        &mut self,
        ui: &mut Ui,
        mut rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
        entity: Option<Entity>,
    ) {
        let (world, is_mixed) = (self.world, self.is_mixed(place));
        let target = entity.filter(|it| is_present(world, *it) && !is_mixed);
        if let Some(target) = target {
            // Also in a field that is read-only.
            let builder = egui::UiBuilder::new()
                .layer_id(ui.layer_id())
                .max_rect(rect);
            let mut enabled = Ui::new(ui.ctx().clone(), place.id.with("select"), builder);
            enabled.set_clip_rect(ui.clip_rect());
            let end = rect.with_max_x(rect.right() + 2.0);
            if layout::end_button(
                &mut enabled,
                end,
                icons::ARROW_SQUARE_OUT,
                &format!("Select {}", place.full_label),
            )
            .clicked()
            {
                let params = json!({ "entities": [target.to_bits()] });
                self.outcome
                    .requests
                    .push(Request::Action("selection.set".into(), params));
            }
            rect = layout::split(rect, rect.width() - theme::FIELD).0;
        }
        let text = match (target, entity) {
            (Some(it), _) => format!(
                "{}  {}",
                kinds::kind(world, it).icon,
                kinds::label(world, it)
            ),
            _ if is_mixed => MIXED.to_owned(),
            (_, Some(_)) => "Missing entity".to_owned(),
            _ => "No entity".to_owned(),
        };
        let response = layout::chooser(ui, rect, place, &text, target.is_none());
        let dropped = layout::dropped::<DraggedEntities>(ui, place, &response)
            .and_then(|it| it.0.first().copied());
        let chosen = Picker::new(&response, "Search entities")
            .always_searching()
            .show(|| choices(world, target));
        if let Some(new) = chosen.or(dropped.map(Some)) {
            if let Some(slot) = value.try_downcast_mut::<Entity>() {
                *slot = new.unwrap_or(Entity::PLACEHOLDER);
            } else if let Some(slot) = value.try_downcast_mut::<Option<Entity>>() {
                *slot = new;
            }
            self.change_at_once(place, Intent::Set);
        }
        response.on_hover_text("Choose an entity, or drag one here from the hierarchy");
    }
}
