//! Lists and arrays.

use backstage_ui::{
    icons,
    payloads::{DraggedAsset, DraggedEntities},
    theme, widgets,
};
use backstage_undo::Value;
use bevy::{
    prelude::*,
    reflect::{ListInfo, ReflectRef},
};
use egui::{Rect, Sense, Ui};

use super::{Grid, Place, assets, collections::offer_more, layout};
use crate::model::{
    change::{Intent, ListEdit},
    parts::part_mut,
};

/// An item that is being dragged to another place in its list.
struct DraggedItem {
    list: egui::Id,
    index: usize,
}

/// The menu items of an item, whose label is its index. The list takes what was chosen.
pub(super) fn item_menu(ui: &mut Ui, list: egui::Id, label: &str) {
    let from: usize = label.parse().unwrap_or_default();
    for (text, edit) in [
        (
            "Move up",
            ListEdit::Move {
                from,
                to: from.saturating_sub(1),
            },
        ),
        ("Move down", ListEdit::Move { from, to: from + 1 }),
        ("Duplicate item", ListEdit::Duplicate(from)),
    ] {
        if ui.button(text).clicked() {
            layout::keep(ui, list, edit);
        }
    }
    ui.separator();
}

/// The grip of an item with these rows. Returns the move, once another item is dropped on it.
fn reorder(ui: &Ui, list: egui::Id, item: &Place, index: usize, rows: Rect) -> Option<ListEdit> {
    let area = Rect::from_min_size(
        rows.min + egui::vec2(6.0, 0.0),
        egui::vec2(12.0, theme::FIELD),
    );
    let grip = ui
        .interact(area, item.id.with("grip"), Sense::DRAG)
        .on_hover_cursor(egui::CursorIcon::Grab);
    widgets::label_for_tools(&grip, &format!("Move {}", item.full_label));
    layout::paint_text(
        ui,
        area.expand2(egui::vec2(2.0, 0.0)),
        icons::DOTS_SIX_VERTICAL,
        theme::colors().text_dim,
    );
    grip.dnd_set_drag_payload(DraggedItem { list, index });

    let dragged = egui::DragAndDrop::payload::<DraggedItem>(ui.ctx());
    let from = dragged
        .filter(|it| it.list == list && it.index != index && ui.rect_contains_pointer(rows))?
        .index;
    let edge = if from < index {
        rows.bottom() + 1.0
    } else {
        rows.top() - 1.0
    };
    ui.painter().hline(
        rows.x_range().shrink(theme::GAP),
        edge,
        (2.0, theme::colors().accent),
    );
    ui.input(|it| it.pointer.any_released())
        .then_some(ListEdit::Move { from, to: index })
}

impl Grid<'_> {
    pub(super) fn list(&mut self, ui: &mut Ui, place: &Place, value: &mut dyn PartialReflect) {
        let (length, info) = match value.reflect_ref() {
            ReflectRef::List(it) => (it.len(), it.get_represented_list_info()),
            ReflectRef::Array(it) => (it.len(), None),
            _ => return,
        };
        let info = info.filter(|_| !place.hints.is_read_only);
        let (heading, shown) = self.heading(ui, place, value, length);
        let mut edit = info.and_then(|it| self.additions(ui, heading, place, it));
        for index in 0..shown.unwrap_or(0) {
            let mut item = place.below(value, index);
            item.item_of = info.map(|_| (place.id, true));
            let room = ui.available_rect_before_wrap();
            if let Some(value) = part_mut(value, index) {
                self.property(ui, &item, value);
            }
            if info.is_some() {
                let rows = room.with_max_y(ui.cursor().top() - ui.spacing().item_spacing.y);
                let end = rows.with_max_x(rows.right() - theme::GAP + 2.0);
                let remove =
                    layout::end_button(ui, end, icons::X, &format!("Remove {}", item.full_label));
                edit = (edit.or(reorder(ui, place.id, &item, index, rows)))
                    .or(remove.clicked().then_some(ListEdit::Remove(index)));
            }
        }
        offer_more(ui, place, shown.map_or(0, |it| length - it));
        if let (Some(edit), Ok(list)) = (
            edit.or(layout::recall(ui, place.id)),
            value.reflect_mut().as_list(),
        ) {
            edit.apply(list, self.types);
            self.change_at_once(place, Intent::List(edit));
        }
    }

    /// The button that adds an item, and the entities or the asset that are dropped on the heading.
    fn additions(
        &mut self,
        ui: &mut Ui,
        heading: Rect,
        place: &Place,
        info: &ListInfo,
    ) -> Option<ListEdit> {
        let area = ui.interact(heading, place.id.with("drop"), Sense::hover());
        widgets::label_for_tools(&area, &place.full_label);
        let end = heading.with_max_x(heading.right() + 2.0);
        let items = if layout::end_button(
            ui,
            end,
            icons::PLUS,
            &format!("Add to {}", place.full_label),
        )
        .clicked()
        {
            vec![self.fresh(place, Some(info.item_ty()))?.into()]
        } else if info.item_ty().is::<Entity>() {
            let dropped = layout::dropped::<DraggedEntities>(ui, place, &area)?;
            dropped
                .0
                .iter()
                .map(|it| std::sync::Arc::new(*it) as Value)
                .collect()
        } else {
            let asset = assets::asset_type(info.item_info())?;
            let path = layout::dropped::<DraggedAsset>(ui, place, &area)?;
            vec![self.load(info.item_info()?, asset, &path.0)?.into()]
        };
        // So that what was added is seen.
        ui.data_mut(|data| data.insert_temp(place.id.with("label"), true));
        Some(ListEdit::Append(items))
    }
}
