//! Where a value is in its component, and what is known about it from above.

use std::any::Any;

use bevy::prelude::*;
use bevy_inspector_egui::inspector_options::{InspectorOptions, Target};

use super::hints::{Field, Hints};
use crate::{
    model::parts::{extend_path, part, part_name, variant_of},
    words::sentence,
};

#[derive(Clone)]
pub(super) struct Place<'a> {
    pub id: egui::Id,
    pub label: String,
    /// The labels from the top down, which name its widget for tools and its step in the history.
    pub full_label: String,
    pub path: String,
    /// Whether it is in a map or a set, where no path leads: `path` is then that of the collection.
    pub is_enclosed: bool,
    pub depth: usize,
    /// What the game has said about it through bevy-inspector-egui.
    pub options: Option<&'a dyn Any>,
    pub hints: Hints,
    pub tooltip: Option<&'static str>,
    /// What a reset would make it.
    pub default: Option<&'a dyn PartialReflect>,
    /// For an item of a collection: that collection's id, and whether it has an order.
    pub item_of: Option<(egui::Id, bool)>,
    /// Whether it or something above it matches the search.
    pub is_found: bool,
}

impl<'a> Place<'a> {
    pub fn top(id: egui::Id, title: &str) -> Self {
        Self {
            id,
            label: title.to_owned(),
            full_label: title.to_owned(),
            path: String::new(),
            is_enclosed: false,
            depth: 0,
            options: None,
            hints: default(),
            tooltip: None,
            default: None,
            item_of: None,
            is_found: true,
        }
    }

    /// A part of `owner`, which is the value here, that is shown in this same row.
    pub fn within(&self, owner: &dyn PartialReflect, index: usize) -> Self {
        let (mut inner, variant) = (self.clone(), variant_of(owner));
        // Each variant has its own widgets.
        inner.id = self.id.with((variant, index));
        if !self.is_enclosed {
            extend_path(&mut inner.path, owner, index);
        }
        let has_fields = owner.reflect_ref().as_list().is_err();
        inner.default = (self
            .default
            .filter(|it| has_fields && variant_of(*it) == variant))
        .and_then(|it| part(it, index));
        let target = variant.map_or(Target::Field(index), |variant_index| Target::VariantField {
            variant_index,
            field_index: index,
        });
        inner.options = self
            .options
            .and_then(|it| it.downcast_ref::<InspectorOptions>()?.get(target));
        if let Some(field) = Field::of(owner, index) {
            inner.hints.add(field.attributes);
        }
        inner
    }

    /// A part with a row of its own.
    pub fn below(&self, owner: &dyn PartialReflect, index: usize) -> Self {
        let (name, field) = (part_name(owner, index), Field::of(owner, index));
        let mut outer = self.clone();
        // What is said of a list holds for its items, but the fields of a struct speak for themselves.
        if name.is_some() {
            outer.hints = Hints::of_field(owner, index, self.hints.is_read_only);
        }
        let mut inner = outer
            .within(owner, index)
            .labelled(name.map_or_else(|| index.to_string(), sentence));
        inner.tooltip = field.and_then(|it| it.tooltip());
        inner
    }

    /// An entry of the map or set here.
    pub fn entry(&self, label: &str) -> Self {
        let mut entry = self.clone().labelled(label.to_owned());
        (entry.id, entry.item_of) = (self.id.with(label), Some((self.id, false)));
        (entry.is_enclosed, entry.default, entry.options) = (true, None, None);
        entry
    }

    /// The same value in a row of its own, one level deeper.
    pub fn labelled(self, label: String) -> Self {
        Self {
            full_label: match self.depth {
                0 => label.clone(),
                _ => format!("{} {}", self.full_label, label.to_lowercase()),
            },
            label,
            depth: self.depth + 1,
            tooltip: None,
            item_of: None,
            ..self
        }
    }

    /// One of several widgets in this row.
    pub fn beside(&self, word: &str) -> Self {
        Self {
            id: self.id.with(word),
            full_label: format!("{} {word}", self.full_label),
            options: None,
            ..self.clone()
        }
    }
}
