//! Maps and sets, and what they share with lists.

use std::sync::{Arc, Mutex};

use backstage_scene::reflection::invent;
use backstage_ui::{icons, kinds, theme, widgets};
use backstage_undo::values;
use bevy::{
    prelude::*,
    reflect::{Map, Set, Type, TypeInfo},
};
use egui::{Rect, Ui};

use super::{Grid, Look, MIXED, Place, layout};
use crate::model::{change::Intent, number::Number};

/// Rows are shown this many at a time, since each costs time whether or not it is in sight.
const PAGE: usize = 50;

/// Draws the rows of an entry, with a button beside the first. Returns whether that was clicked.
fn with_button(
    ui: &mut Ui,
    entry: &Place,
    icon: &str,
    label: &str,
    rows: impl FnOnce(&mut Ui),
) -> bool {
    let room = ui.available_rect_before_wrap();
    rows(ui);
    let end = room.with_max_x(room.right() - theme::GAP + 2.0);
    !entry.hints.is_read_only && layout::end_button(ui, end, icon, label).clicked()
}

pub(super) fn offer_more(ui: &mut Ui, place: &Place, hidden: usize) {
    let text = format!("Show more of the other {hidden}…");
    if hidden > 0
        && layout::note(ui, &text)
            .interact(egui::Sense::CLICK)
            .clicked()
    {
        ui.data_mut(|data| *data.get_temp_mut_or(place.id.with("pages"), 1_usize) += 1);
    }
}

impl Grid<'_> {
    /// The collection's own row. Returns its value's area, and how many items to show.
    pub(super) fn heading(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        value: &dyn PartialReflect,
        length: usize,
    ) -> (Rect, Option<usize>) {
        let row = self.row(
            ui,
            place,
            value,
            Some(length <= 8 && !self.look.is_read_only),
        );
        let text = match self.is_shape_mixed(place) {
            true => format!("{MIXED}  Showing the last one's"),
            false => widgets::count(length, "item", "items"),
        };
        layout::paint_text(
            ui,
            row.value.with_max_x(row.value.right() - theme::FIELD),
            &text,
            theme::colors().text_dim,
        );
        let pages = ui
            .data(|data| data.get_temp(place.id.with("pages")))
            .unwrap_or(1_usize);
        (row.value, row.is_open.then_some(length.min(pages * PAGE)))
    }

    fn invent(&self, kind: Option<Type>) -> Option<Box<dyn Reflect>> {
        values::copy(
            &*invent(self.world, self.types.get_type_info(kind?.id())?)?,
            self.types,
        )
    }

    pub(super) fn fresh(&mut self, place: &Place, kind: Option<Type>) -> Option<Box<dyn Reflect>> {
        let fresh = self.invent(kind);
        if fresh.is_none() {
            self.outcome.error = Some(format!(
                "Nothing can be added to {}: its items have no default",
                place.full_label
            ));
        }
        fresh
    }

    pub(super) fn map(&mut self, ui: &mut Ui, place: &Place, map: &mut dyn Map) {
        let Some(shown) = self
            .heading(ui, place, map.as_partial_reflect(), map.len())
            .1
        else {
            return;
        };
        for (entry, key) in self.entries(place, map.iter().map(|(key, _)| key), shown) {
            let label = format!("Remove {}", entry.full_label);
            if let Some(value) = map.get_mut(&*key)
                && with_button(ui, &entry, icons::X, &label, |ui| {
                    self.property(ui, &entry, value)
                })
            {
                map.remove(&*key);
                self.change_at_once(place, Intent::Merge);
            }
        }
        offer_more(ui, place, map.len().saturating_sub(shown));
        let info = map.get_represented_map_info();
        // The attributes of a map are about its values.
        let mut of_keys = Place {
            hints: default(),
            ..place.clone()
        };
        of_keys.hints.is_read_only = place.hints.is_read_only;
        if let Some(key) = self.new_key(ui, &of_keys, info.map(|it| it.key_ty()), |it| {
            map.get(it).is_some()
        }) && let Some(value) = self.fresh(place, info.map(|it| it.value_ty()))
        {
            map.insert_boxed(key, value.into_partial_reflect());
            self.change_at_once(place, Intent::Merge);
        }
    }

    pub(super) fn set(&mut self, ui: &mut Ui, place: &Place, set: &mut dyn Set) {
        let Some(shown) = self
            .heading(ui, place, set.as_partial_reflect(), set.len())
            .1
        else {
            return;
        };
        for (entry, item) in self.entries(place, set.iter(), shown) {
            let row = |ui: &mut Ui| {
                let rect = layout::columns(ui, &entry).1;
                layout::paint_text(
                    ui,
                    rect.shrink2(egui::vec2(4.0, 0.0)),
                    &entry.label,
                    theme::colors().text,
                );
            };
            if with_button(
                ui,
                &entry,
                icons::X,
                &format!("Remove {}", entry.full_label),
                row,
            ) {
                set.remove(&*item);
                self.change_at_once(place, Intent::Merge);
            }
        }
        offer_more(ui, place, set.len().saturating_sub(shown));
        let kind = match set.get_represented_type_info() {
            Some(TypeInfo::Set(info)) => Some(info.value_ty()),
            _ => None,
        };
        if let Some(item) = self.new_key(ui, place, kind, |it| set.contains(it)) {
            set.insert_boxed(item);
            self.change_at_once(place, Intent::Merge);
        }
    }

    /// A key as the label of its row.
    fn key_label(&self, key: &dyn PartialReflect) -> String {
        if let Some(entity) = key.try_downcast_ref() {
            return kinds::label(self.world, *entity).into_owned();
        }
        let text = key.try_downcast_ref::<String>().cloned();
        text.unwrap_or_else(|| format!("{key:?}"))
    }

    /// The first `count` keys in order, since a hash map's own order changes with each copy.
    fn entries<'k, 'p>(
        &self,
        place: &Place<'p>,
        keys: impl Iterator<Item = &'k dyn PartialReflect>,
        count: usize,
    ) -> Vec<(Place<'p>, Box<dyn PartialReflect>)> {
        let number = |key| Number::of(key).map_or(0.0, |it| it.0.to_f64());
        // Two entities can have one label.
        let mut keys: Vec<_> = keys
            .map(|it| (number(it), (self.key_label(it), format!("{it:?}")), it))
            .collect();
        keys.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        let entry = |(_, (label, exact), key): (f64, (String, String), _)| {
            let place = Place {
                id: place.id.with(exact),
                ..place.entry(&label)
            };
            Some((place, values::copy(key, self.types)?.into_partial_reflect()))
        };
        keys.into_iter().take(count).filter_map(entry).collect()
    }

    /// A row in which to make a key, which is not part of the component until it is added.
    fn new_key(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        kind: Option<Type>,
        is_taken: impl Fn(&dyn PartialReflect) -> bool,
    ) -> Option<Box<dyn PartialReflect>> {
        type Draft = Arc<Mutex<Box<dyn Reflect>>>;
        if place.hints.is_read_only {
            return None;
        }
        let entry = Place {
            id: place.id.with(("draft", 0)),
            is_found: true,
            ..place.entry("New key")
        };
        let draft: Draft = ui
            .data(|data| data.get_temp(entry.id))
            .or_else(|| Some(Arc::new(Mutex::new(self.invent(kind)?))))?;
        ui.data_mut(|data| data.insert_temp(entry.id, draft.clone()));
        let mut key = draft.lock().ok()?;
        let mut grid = Grid::new(self.world, self.types, Look::new(entry.id, ""), &[]);
        let row = |ui: &mut Ui| grid.property(ui, &entry, key.as_partial_reflect_mut());
        let is_added = with_button(
            ui,
            &entry,
            icons::PLUS,
            &format!("Add to {}", place.full_label),
            row,
        );
        self.outcome.error = self.outcome.error.take().or(grid.outcome.error);
        if is_added && is_taken(key.as_partial_reflect()) {
            let (name, key) = (&place.full_label, self.key_label(key.as_partial_reflect()));
            self.outcome.error = Some(format!("{name} has `{key}` already"));
        } else if is_added {
            ui.data_mut(|data| data.remove::<Draft>(entry.id));
            return Some(
                values::copy(key.as_partial_reflect(), self.types)?.into_partial_reflect(),
            );
        }
        None
    }
}
