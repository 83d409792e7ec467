//! From a value to its rows: which widget it gets, and which of its fields show.

use backstage_runtime::attributes::{
    FieldHeader, Foldout, HideInInspector, ReadOnlyField, ShowWhen, SpaceAbove,
};
use backstage_scene::reflection::type_attributes;
use backstage_ui::{theme, widgets::matches_search};
use bevy::{prelude::*, reflect::ReflectMut};
use bevy_inspector_egui::inspector_options::ReflectInspectorOptions;
use egui::Ui;

use super::{Grid, Mark, Place, hints::Field, layout};
use crate::{
    model::parts::{is_within, part, part_mut, part_name},
    words::sentence,
};

/// A search looks into no more of a list than this.
const MOST_SEARCHED: usize = 64;

fn is_shown(owner: &dyn PartialReflect, index: usize) -> bool {
    Field::of(owner, index).is_none_or(|Field { attributes, .. }| {
        let condition = attributes.get::<ShowWhen>().zip(owner.try_as_reflect());
        !attributes.contains::<HideInInspector>()
            && condition.is_none_or(|(it, owner)| it.holds_for(owner.as_any()))
    })
}

fn shown_fields(owner: &dyn PartialReflect) -> impl Iterator<Item = usize> {
    (0..)
        .take_while(move |it| part(owner, *it).is_some())
        .filter(move |it| is_shown(owner, *it))
}

fn is_named_by(owner: &dyn PartialReflect, index: usize, search: &str) -> bool {
    // The axes of a vector have no rows.
    let name = part_name(owner, index).filter(|_| !owner.reflect_type_path().starts_with("glam::"));
    name.is_some_and(|it| matches_search(&format!("{it} {}", sentence(it)), search))
}

fn leads_to_match(owner: &dyn PartialReflect, index: usize, search: &str) -> bool {
    is_named_by(owner, index, search) || part(owner, index).is_some_and(|it| has_match(it, search))
}

/// Whether a search finds a field of a value, at any depth.
pub(crate) fn has_match(value: &dyn PartialReflect, search: &str) -> bool {
    shown_fields(value)
        .take(MOST_SEARCHED)
        .any(|index| leads_to_match(value, index, search))
}

impl Grid<'_> {
    /// A value's row, and the rows of its parts.
    pub(super) fn property(&mut self, ui: &mut Ui, place: &Place, value: &mut dyn PartialReflect) {
        let of_type = value.get_represented_type_info().and_then(type_attributes);
        if !place.hints.is_read_only && of_type.is_some_and(|it| it.contains::<ReadOnlyField>()) {
            let mut place = place.clone();
            place.hints.is_read_only = true;
            return self.property(ui, &place, value);
        }
        let mut overridden = self.look.overridden.into_iter().flatten();
        if !place.is_enclosed && overridden.any(|it| is_within(it, &place.path)) {
            let row = egui::Rect::from_min_size(
                ui.cursor().min,
                egui::vec2(ui.available_width(), theme::FIELD),
            );
            // A wrapper and what it wraps share a row.
            if self.outcome.marks.last().is_none_or(|it| it.row != row) {
                let (path, label) = (place.path.clone(), place.full_label.clone());
                self.outcome.marks.push(Mark {
                    path,
                    label,
                    row,
                    action: None,
                });
            }
        }
        if self.is_leaf(place, value) {
            let rect = self.row(ui, place, value, None).value;
            return self.leaf(ui, rect, place, value);
        }
        let inner = value
            .reflect_ref()
            .as_tuple_struct()
            .is_ok_and(|it| it.field_len() == 1);
        let inner = inner.then(|| self.with_options(place, value).within(value, 0));
        if let Some((inner, value)) = inner.zip(part_mut(value, 0)) {
            return self.property(ui, &inner, value);
        }
        let (is_empty, is_small) = (part(value, 0).is_none(), part(value, 3).is_none());
        match value.reflect_mut() {
            ReflectMut::Enum(_) => self.enumeration(ui, place, value),
            ReflectMut::List(_) | ReflectMut::Array(_) => self.list(ui, place, value),
            ReflectMut::Map(map) => self.map(ui, place, map),
            ReflectMut::Set(set) => self.set(ui, place, set),
            _ if is_empty => _ = self.row(ui, place, value, None),
            _ => {
                let is_small = is_small || place.path.is_empty();
                let starts_open =
                    is_small && !(self.look.is_row && self.look.is_read_only && place.depth == 1);
                if self.row(ui, place, value, Some(starts_open)).is_open {
                    self.fields(ui, place, value);
                }
            }
        }
    }

    /// Falls back on what bevy-inspector-egui knows about the value's type.
    pub(super) fn with_options<'p>(
        &self,
        place: &Place<'p>,
        value: &dyn PartialReflect,
    ) -> Place<'p>
    where
        Self: 'p,
    {
        let types = self.types;
        let of_type = || {
            let id = value.get_represented_type_info()?.type_id();
            Some(&types.get_type_data::<ReflectInspectorOptions>(id)?.0 as &dyn std::any::Any)
        };
        Place {
            options: place.options.or_else(of_type),
            ..place.clone()
        }
    }

    /// The rows of a struct's, a tuple's or a variant's fields.
    pub(super) fn fields(&mut self, ui: &mut Ui, place: &Place, value: &mut dyn PartialReflect) {
        // A struct in a list or in another variant has no part in its component's default.
        let own_default = (place.default.is_none() && !place.is_enclosed)
            .then(|| self.default_of(value))
            .flatten();
        let mut place = self.with_options(place, value);
        place.default = place.default.or(own_default
            .as_deref()
            .map(PartialReflect::as_partial_reflect));

        let section_of = |index| Some(Field::of(value, index)?.attributes.get::<Foldout>()?.0);
        let shown: Vec<_> = shown_fields(value)
            .filter(|it| place.is_found || leads_to_match(value, *it, self.look.search))
            .map(|it| (it, section_of(it)))
            .collect();
        for (at, &(index, section)) in shown.iter().enumerate() {
            let Some(title) = section else {
                self.field(ui, &place, value, index, 0);
                continue;
            };
            let is_first = shown[..at].iter().all(|it| it.1 != section);
            if is_first && (layout::section(ui, &place, title) || !place.is_found) {
                for (index, _) in shown.iter().filter(|it| it.1 == section) {
                    self.field(ui, &place, value, *index, 1);
                }
            }
        }
    }

    fn field(
        &mut self,
        ui: &mut Ui,
        above: &Place,
        owner: &mut dyn PartialReflect,
        index: usize,
        indent: usize,
    ) {
        let mut place = above.below(owner, index);
        place.depth += indent;
        place.is_found = above.is_found || is_named_by(owner, index, self.look.search);
        if let Some(Field { attributes, .. }) = Field::of(owner, index) {
            if let Some(SpaceAbove(space)) =
                attributes.get().filter(|it: &&SpaceAbove| it.0.is_finite())
            {
                ui.add_space(space.clamp(0.0, 1000.0));
            }
            if let Some(FieldHeader(text)) = attributes.get() {
                layout::header(ui, &place, text);
            }
        }
        if let Some(value) = part_mut(owner, index) {
            self.property(ui, &place, value);
        }
    }

    /// The one field at a path, for a game's own inspector.
    pub(super) fn field_at(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        owner: &mut dyn PartialReflect,
        path: &str,
    ) {
        let (step, rest) = path.split_once('.').unwrap_or((path, ""));
        let mut indices = (0..).take_while(|it| part(owner, *it).is_some());
        let named = indices.find(|it| part_name(owner, *it) == Some(step));
        let place = self.with_options(place, owner);
        match named
            .or(step.parse().ok())
            .filter(|it| part(owner, *it).is_some())
        {
            Some(index) if rest.is_empty() => self.field(ui, &place, owner, index, 0),
            Some(index) => {
                let inner = place.within(owner, index);
                if let Some(value) = part_mut(owner, index) {
                    self.field_at(ui, &inner, value, rest);
                }
            }
            None => {
                _ = layout::note(
                    ui,
                    &format!("{} has no field `{step}`", owner.reflect_short_type_path()),
                )
            }
        }
    }
}
