//! The row of an entity: its label, badges and buttons, and what the pointer does to it.

use std::borrow::Cow;

use backstage_core::{
    action::ActionWorldExt,
    entities::{is_content, is_present, parent, topmost},
    marks::Mark,
    selection::Selection,
};
use backstage_scene::{PrefabInstance, RecordLink};
use backstage_ui::{icons, kinds, payloads::DraggedEntities, theme, widgets::ListRow};
use backstage_undo::{Documents, Origin, drifted_components};
use bevy::prelude::*;
use egui::{Align2, Color32, DragAndDrop, FontId, Response, Sense, Ui, WidgetInfo, WidgetType};
use serde_json::{Value, json};

use super::Hierarchy;
use crate::model::{Item, Row};

const BADGE_WIDTH: f32 = 18.0;

/// A small icon at the right end of a row.
struct Badge {
    icon: &'static str,
    color: Option<Color32>,
    /// With the row's label after it, its name for screen readers.
    verb: &'static str,
    help: Cow<'static, str>,
    /// What a click runs.
    action: Option<(&'static str, Value)>,
}

impl Badge {
    fn sign(icon: &'static str, verb: &'static str, help: &'static str) -> Self {
        Self {
            icon,
            color: None,
            verb,
            help: help.into(),
            action: None,
        }
    }

    /// None while the entity has no such mark and the pointer is elsewhere.
    fn of_mark(world: &World, entity: Entity, mark: Mark, is_hovered: bool) -> Option<Self> {
        let is_on = mark.is_on(world, entity);
        let is_covered = mark.covers(world, entity);
        let (action, icon, verb, help) = match (mark, is_on, is_covered) {
            (_, _, false) if !is_hovered => return None,
            (Mark::Hidden, true, _) => (
                "entity.hide",
                icons::EYE_SLASH,
                "Show",
                "Hidden in the Scene view. The game still shows it",
            ),
            (Mark::Hidden, _, true) => (
                "entity.hide",
                icons::EYE_SLASH,
                "Hide",
                "Hidden with an entity above it",
            ),
            (Mark::Hidden, ..) => ("entity.hide", icons::EYE, "Hide", "Hide in the Scene view"),
            (Mark::Locked, true, _) => (
                "entity.lock",
                icons::LOCK_SIMPLE,
                "Unlock",
                "Locked: the Scene view neither picks nor moves it",
            ),
            (Mark::Locked, _, true) => (
                "entity.lock",
                icons::LOCK_SIMPLE,
                "Lock",
                "Locked with an entity above it",
            ),
            (Mark::Locked, ..) => (
                "entity.lock",
                icons::LOCK_SIMPLE_OPEN,
                "Lock",
                "Lock in the Scene view",
            ),
        };
        let colors = theme::colors();
        Some(Self {
            color: is_covered.then(|| {
                if is_on {
                    colors.text
                } else {
                    colors.text_dim.gamma_multiply(0.5)
                }
            }),
            action: Some((action, json!({ "entities": [entity.to_bits()] }))),
            ..Self::sign(icon, verb, help)
        })
    }

    fn of_instance(instance: &PrefabInstance) -> Self {
        let path = instance.path();
        match instance.problem() {
            Some(problem) => Self {
                color: Some(theme::colors().error),
                help: problem.to_string().into(),
                ..Self::sign(icons::WARNING, "Missing prefab of", "")
            },
            None => Self {
                color: Some(theme::colors().prefab),
                help: format!("An instance of {path}. Click to open that").into(),
                action: Some(("prefab.open", json!({ "path": path }))),
                ..Self::sign(icons::CUBE_FOCUS, "Open prefab of", "")
            },
        }
    }

    fn show(
        self,
        ui: &Ui,
        world: &mut World,
        row: &Response,
        slot: usize,
        label: &str,
        is_selected: bool,
    ) {
        let right = row.rect.right() - 8.0 - slot as f32 * BADGE_WIDTH;
        let rect = row.rect.with_max_x(right).with_min_x(right - BADGE_WIDTH);
        let sense = if self.action.is_some() {
            Sense::CLICK
        } else {
            Sense::hover()
        };
        let response = ui.interact(rect, row.id.with(slot), sense);
        let kind = if self.action.is_some() {
            WidgetType::Button
        } else {
            WidgetType::Other
        };
        response.widget_info(|| WidgetInfo::labeled(kind, true, format!("{} {label}", self.verb)));
        let color = match is_selected || (response.hovered() && self.action.is_some()) {
            true => theme::colors().text_strong,
            false => self.color.unwrap_or(theme::colors().text_dim),
        };
        let font = FontId::proportional(13.0);
        ui.painter()
            .text(rect.center(), Align2::CENTER_CENTER, self.icon, font, color);
        if response.on_hover_text(self.help).clicked()
            && let Some((action, params)) = self.action
        {
            world.run_action_or_notify(action, params);
        }
    }
}

/// Whether an entity comes from a prefab, and the sign for how its scene has changed that.
fn prefab_state(world: &World, entity: Entity, origin: Origin) -> Option<(bool, Option<Badge>)> {
    let Origin::Record(document) = origin else {
        return None;
    };
    let text = world.resource::<Documents>()[document].text();
    let is_part = |id: &str| text.owner(id).is_some_and(|it| it.prefab().is_some());
    let id = world.get::<RecordLink>(entity)?.id();
    let sign = text.get(id).and_then(|record| match record.instance() {
        Some(_) => Some(Badge::sign(
            icons::PENCIL_SIMPLE,
            "Overrides of",
            "Its scene overrides some of it",
        )),
        None => (record.parent().filter(|it| is_part(it))).map(|_| {
            Badge::sign(
                icons::PLUS,
                "Added entity",
                "Added to this instance. The prefab does not have it",
            )
        }),
    });
    Some((is_part(id), sign))
}

impl Hierarchy {
    /// Returns whether its arrow was clicked.
    pub(super) fn show_entity(
        &mut self,
        ui: &mut Ui,
        world: &mut World,
        row: Row,
        entity: Entity,
    ) -> bool {
        let room = egui::Rect::from_min_size(
            ui.cursor().min,
            egui::vec2(ui.available_width(), theme::ROW),
        );
        let is_hovered = ui.rect_contains_pointer(room) && !DragAndDrop::has_any_payload(ui.ctx());
        let is_renaming = self.renaming.as_ref().is_some_and(|it| it.entity == entity);
        let (origin, is_content) = (Origin::of(world, entity), is_content(world, entity));
        let (is_part, sign) = prefab_state(world, entity, origin).unwrap_or_default();

        // From right to left. The marks keep their columns, so that nothing moves under the pointer.
        let mark = |it| Badge::of_mark(world, entity, it, is_hovered && is_content);
        let mut badges = vec![mark(Mark::Hidden), mark(Mark::Locked)];
        let instance = world.get::<PrefabInstance>(entity).map(Badge::of_instance);
        let drift = (!drifted_components(world, entity).is_empty()).then(|| {
            let help =
                "The game has changed it since it was loaded. Only your own edits are saved.";
            Badge::sign(icons::TILDE, "The game has changed", help)
        });
        badges.extend([instance, sign, drift].into_iter().filter(Option::is_some));
        let slots = badges
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |it| it + 1);

        let label = kinds::label(world, entity).into_owned();
        let note = match (parent(world, entity), world.get::<Name>(entity)) {
            (Some(above), _) if self.tree.is_searching() => {
                format!(
                    "in {}",
                    backstage_ui::widgets::shorten(&kinds::label(world, above), 12)
                )
            }
            (_, Some(_)) => String::new(),
            // Rows without a name would otherwise all read alike.
            (_, None) => entity.to_string(),
        };
        let is_selected = Selection::contains(world, entity);
        let is_hidden = Mark::Hidden.covers(world, entity);
        let look = ListRow::new(
            kinds::kind(world, entity).icon,
            if is_renaming { "" } else { &label },
        )
        .in_tree(row.depth, row.is_open)
        .selected(is_selected)
        .dim(origin == Origin::Model || is_hidden || !is_content)
        .tinted((is_part && !is_hidden).then_some(theme::colors().prefab))
        .reserving(slots as f32 * BADGE_WIDTH)
        .note(if slots > 0 { "" } else { &note });
        let (response, was_toggled) = look.show(ui, ui.id().with(entity), Sense::click_and_drag());
        let left = look.label_left(response.rect);
        if is_renaming {
            let rect = response.rect.shrink2(egui::vec2(4.0, 1.0));
            self.show_name_field(ui, world, rect.with_min_x((left - 4.0).min(rect.right())));
            return false;
        }
        for (slot, badge) in badges.into_iter().enumerate() {
            if let Some(badge) = badge {
                badge.show(ui, world, &response, slot, &label, is_selected);
            }
        }
        if is_present(world, entity) {
            self.answer_pointer(ui, world, entity, &response);
            if is_content && response.contains_pointer() {
                self.offer_drop_on_entity(ui, world, row, response.rect, left);
            }
        }
        was_toggled
    }

    fn answer_pointer(&mut self, ui: &Ui, world: &mut World, entity: Entity, response: &Response) {
        let (held, item) = (ui.input(|it| it.modifiers), Item::Entity(entity));
        let is_selected = Selection::contains(world, entity);
        let others = |world| Selection::entities(world).filter(move |it| *it != entity);
        let chosen: Option<Vec<_>> = match (response.clicked(), held.command, held.shift) {
            (true, true, true) => {
                let range = self.range_to(world, item);
                let anchor = Selection::primary(world);
                let earlier = Selection::entities(world).filter(|it| Some(*it) != anchor);
                Some(earlier.chain(range).chain(anchor).collect())
            }
            (true, true, _) => Some(
                others(world)
                    .chain((!is_selected).then_some(entity))
                    .collect(),
            ),
            (true, _, true) => Some(self.range_to(world, item)),
            (true, ..) => Some(vec![entity]),
            // The menu acts on the selection, and creates under the last of it.
            _ if response.secondary_clicked() => {
                self.opens_menu = true;
                Some(
                    others(world)
                        .filter(|_| is_selected)
                        .chain([entity])
                        .collect(),
                )
            }
            _ => None,
        };
        if let Some(chosen) = chosen {
            self.select(world, Some(item), chosen);
        }
        if response.double_clicked() && !held.any() {
            // The Scene view may be switched off, and then there is nothing to frame.
            let _ = world.run_action("view.frame", Value::Null);
        }
        if response.drag_started_by(egui::PointerButton::Primary) {
            let dragged = match is_selected {
                true => Selection::entities(world).collect(),
                false => vec![entity],
            };
            DragAndDrop::set_payload(ui.ctx(), DraggedEntities(topmost(world, &dragged)));
        }
    }
}
