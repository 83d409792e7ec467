//! Lists, arrays, maps and sets.

use std::sync::{Arc, Mutex};

use backstage_scene::reflection::invent;
use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton},
};
use backstage_undo::values;
use bevy::{
    prelude::*,
    reflect::{Array, List, Map, Set, Type, TypeInfo},
};
use egui::Ui;

use super::{Grid, Place, layout};

/// Rows are shown this many at a time, since each costs time whether or not it is in sight.
const PAGE: usize = 50;

/// A key as the label of its row.
fn key_label(key: &dyn PartialReflect) -> String {
    key.try_downcast_ref::<String>()
        .cloned()
        .unwrap_or_else(|| format!("{key:?}"))
}

fn small_button(ui: &mut Ui, row: egui::Rect, icon: &str, label: &str) -> bool {
    let rect = egui::Align2::RIGHT_TOP.align_size_within_rect(egui::Vec2::splat(theme::FIELD), row);
    ui.place(rect, IconButton::new(icon, label).small())
        .on_hover_text(label)
        .clicked()
}

/// Draws `rows` with a button beside the first. Returns whether that was clicked.
fn with_button(ui: &mut Ui, icon: &str, label: &str, rows: impl FnOnce(&mut Ui)) -> bool {
    let room = ui.available_rect_before_wrap();
    let narrower = room.with_max_x((room.right() - theme::FIELD).max(room.left()));
    ui.scope_builder(egui::UiBuilder::new().max_rect(narrower), rows);
    small_button(
        ui,
        room.with_max_x(room.right() - theme::GAP + 2.0),
        icon,
        label,
    )
}

/// The collection's own row. Returns its value's area, and how many items to show.
fn heading(ui: &mut Ui, place: &Place, length: usize) -> (egui::Rect, Option<usize>) {
    let row = layout::foldable_row(ui, place, length <= 8);
    layout::paint_text(
        ui,
        row.value,
        &widgets::count(length, "item", "items"),
        theme::colors().text_dim,
    );
    let pages = ui
        .data(|data| data.get_temp(place.id.with("pages")))
        .unwrap_or(1_usize);
    (row.value, row.is_open.then_some(length.min(pages * PAGE)))
}

fn offer_more(ui: &mut Ui, place: &Place, hidden: usize) {
    if hidden > 0
        && layout::note(ui, &format!("Show more of the other {hidden}…"))
            .interact(egui::Sense::CLICK)
            .clicked()
    {
        ui.data_mut(|data| *data.get_temp_mut_or(place.id.with("pages"), 1_usize) += 1);
    }
}

fn entry_place<'a>(place: &Place<'a>, label: &str) -> Place<'a> {
    let enclosed = Place {
        is_enclosed: true,
        ..place.clone()
    };
    enclosed.below(label, label.to_owned())
}

impl<'a> Grid<'a> {
    fn fresh(&mut self, place: &Place, kind: Option<Type>) -> Option<Box<dyn PartialReflect>> {
        let fresh = kind.and_then(|it| invent(self.world, self.types.get_type_info(it.id())?));
        let fresh = fresh.and_then(|it| values::copy(&*it, self.types));
        if fresh.is_none() {
            self.outcome.error = Some(format!(
                "Nothing can be added to {}: its items have no default",
                place.full_label
            ));
        }
        fresh.map(PartialReflect::into_partial_reflect)
    }

    pub(super) fn array(&mut self, ui: &mut Ui, place: &Place<'a>, array: &mut dyn Array) {
        let Some(shown) = heading(ui, place, array.len()).1 else {
            return;
        };
        for index in 0..shown {
            if let Some(item) = array.get_mut(index) {
                self.property(
                    ui,
                    &place.below(&format!("[{index}]"), index.to_string()),
                    item,
                );
            }
        }
        offer_more(ui, place, array.len() - shown);
    }

    pub(super) fn list(&mut self, ui: &mut Ui, place: &Place<'a>, list: &mut dyn List) {
        let (row, shown) = heading(ui, place, list.len());
        let mut removed = None;
        for index in 0..shown.unwrap_or(0) {
            let below = place.below(&format!("[{index}]"), index.to_string());
            let label = format!("Remove {}", below.full_label);
            if let Some(item) = list.get_mut(index)
                && with_button(ui, icons::X, &label, |ui| self.property(ui, &below, item))
            {
                removed = Some(index);
            }
        }
        offer_more(ui, place, shown.map_or(0, |it| list.len() - it));
        if let Some(index) = removed {
            list.remove(index);
            self.change_at_once(place);
        }
        if small_button(
            ui,
            row,
            icons::PLUS,
            &format!("Add to {}", place.full_label),
        ) && let Some(item) = self.fresh(
            place,
            list.get_represented_list_info().map(|it| it.item_ty()),
        ) {
            list.push(item);
            self.change_at_once(place);
        }
    }

    pub(super) fn map(&mut self, ui: &mut Ui, place: &Place<'a>, map: &mut dyn Map) {
        let Some(shown) = heading(ui, place, map.len()).1 else {
            return;
        };
        for (label, key) in self.sorted(map.iter().map(|(key, _)| key), shown) {
            let below = entry_place(place, &label);
            let label = format!("Remove {}", below.full_label);
            if let Some(value) = map.get_mut(&*key)
                && with_button(ui, icons::X, &label, |ui| self.property(ui, &below, value))
            {
                map.remove(&*key);
                self.change_at_once(place);
            }
        }
        offer_more(ui, place, map.len().saturating_sub(shown));
        let info = map.get_represented_map_info();
        if let Some(key) = self
            .new_key(ui, place, info.map(|it| it.key_ty()))
            .filter(|it| map.get(&**it).is_none())
            && let Some(value) = self.fresh(place, info.map(|it| it.value_ty()))
        {
            map.insert_boxed(key, value);
            self.change_at_once(place);
        }
    }

    pub(super) fn set(&mut self, ui: &mut Ui, place: &Place<'a>, set: &mut dyn Set) {
        let Some(shown) = heading(ui, place, set.len()).1 else {
            return;
        };
        for (label, item) in self.sorted(set.iter(), shown) {
            let below = entry_place(place, &label);
            let row = |ui: &mut Ui| {
                let rect = layout::row(
                    ui,
                    &Place {
                        label: String::new(),
                        ..below.clone()
                    },
                );
                layout::paint_text(ui, rect, &label, theme::colors().text);
            };
            if with_button(ui, icons::X, &format!("Remove {}", below.full_label), row) {
                set.remove(&*item);
                self.change_at_once(place);
            }
        }
        offer_more(ui, place, set.len().saturating_sub(shown));
        let kind = match set.get_represented_type_info() {
            Some(TypeInfo::Set(info)) => Some(info.value_ty()),
            _ => None,
        };
        if let Some(item) = self.new_key(ui, place, kind)
            && set.insert_boxed(item)
        {
            self.change_at_once(place);
        }
    }

    /// The first `count` keys by their label, since a hash map's own order changes with each copy.
    fn sorted<'k>(
        &self,
        keys: impl Iterator<Item = &'k dyn PartialReflect>,
        count: usize,
    ) -> Vec<(String, Box<dyn PartialReflect>)> {
        let mut keys: Vec<_> = keys.map(|it| (key_label(it), it)).collect();
        keys.sort_by(|a, b| a.0.cmp(&b.0));
        let copy =
            |(label, key)| Some((label, values::copy(key, self.types)?.into_partial_reflect()));
        keys.into_iter().take(count).filter_map(copy).collect()
    }

    /// A row in which to make a key, which is not part of the component until it is added.
    fn new_key(
        &mut self,
        ui: &mut Ui,
        place: &Place<'a>,
        kind: Option<Type>,
    ) -> Option<Box<dyn PartialReflect>> {
        type Draft = Arc<Mutex<Box<dyn Reflect>>>;
        let below = entry_place(place, "New key");
        let id = place.id.with("draft");
        let draft: Draft = ui.data(|data| data.get_temp(id)).or_else(|| {
            let fresh = invent(self.world, self.types.get_type_info(kind?.id())?)?;
            Some(Arc::new(Mutex::new(values::copy(&*fresh, self.types)?)))
        })?;
        ui.data_mut(|data| data.insert_temp(id, draft.clone()));
        let mut key = draft.lock().ok()?;
        let row = |ui: &mut Ui| {
            Grid::new(self.world, self.types).property(
                ui,
                &Place {
                    id,
                    ..below.clone()
                },
                key.as_partial_reflect_mut(),
            )
        };
        let is_added = with_button(
            ui,
            icons::PLUS,
            &format!("Add to {}", place.full_label),
            row,
        );
        Some(
            values::copy(key.as_partial_reflect(), self.types)
                .filter(|_| is_added)?
                .into_partial_reflect(),
        )
    }
}
