//! The property grid: any reflected value as rows in two columns.
//!
//! It works on a copy and reports which fields the user changed, so looking at a value never marks
//! it as changed, and every change goes through an edit.

mod assets;
mod collections;
mod colors;
mod custom;
mod entities;
mod enums;
mod fields;
mod hints;
mod layout;
mod leaves;
mod lists;
mod number_field;
mod numbers;
mod place;
mod row;
mod text;

use std::collections::BTreeSet;

use backstage_scene::reflection::type_attributes;
use backstage_ui::Drawers;
use backstage_undo::values;
use bevy::{
    prelude::*,
    reflect::{ReflectKind, TypeRegistry},
};
use egui::Ui;

pub(crate) use fields::has_match;
pub(crate) use hints::tooltip_text;
pub(crate) use layout::{is_unfolded, note, paint_arrow};
use place::Place;

use crate::model::{
    change::{Change, Intent},
    parts::{assign, extend_path, is_within, part},
    target::Ending,
};

/// What stands in a field whose value differs between the selected entities.
const MIXED: &str = "—";

/// How a value is to be shown.
#[derive(Clone, Copy)]
pub(crate) struct Look<'a> {
    pub id: egui::Id,
    pub title: &'a str,
    /// Whether the value has a row with its title, in place of a section above it.
    pub is_row: bool,
    pub is_read_only: bool,
    /// What a reset gives, if that is not its type's `Default`.
    pub default: Option<&'a dyn Reflect>,
    /// The paths of the fields that override a prefab. With a prefab, only those can be reset.
    pub overridden: Option<&'a [&'a str]>,
    /// The paths at which the selected entities differ.
    pub mixed: Option<&'a BTreeSet<String>>,
    /// How many values the changes go to.
    pub count: usize,
    /// Whether its fields can be pinned in the Watches panel.
    pub can_watch: bool,
    /// Only the fields that match this show.
    pub search: &'a str,
}

impl<'a> Look<'a> {
    pub fn new(id: impl std::hash::Hash, title: &'a str) -> Self {
        Self {
            id: egui::Id::new(id),
            title,
            is_row: false,
            is_read_only: false,
            default: None,
            overridden: None,
            mixed: None,
            count: 1,
            can_watch: false,
            search: "",
        }
    }
}

/// What the user did in one frame.
#[derive(Default)]
pub(crate) struct Outcome {
    pub changes: Vec<Change>,
    pub ending: Option<Ending>,
    pub error: Option<String>,
    pub marks: Vec<Mark>,
    pub requests: Vec<Request>,
}

/// The row of a field that overrides a prefab, or of a struct with such a field.
pub(crate) struct Mark {
    pub path: String,
    pub label: String,
    pub row: egui::Rect,
    /// The action that the user chose for it in the row.
    pub action: Option<&'static str>,
}

/// What the user asked for that the grid cannot do, since it does not change the world.
pub(crate) enum Request {
    Copy { path: String },
    Paste { path: String, label: String },
    Watch { path: String },
    Action(String, serde_json::Value),
}

struct Grid<'a> {
    world: &'a World,
    types: &'a TypeRegistry,
    look: Look<'a>,
    /// The entities that the changes go to, if the value is a component.
    entities: &'a [Entity],
    /// The path, label and intent of what has changed in the copy, and is not yet in the outcome.
    changed: Vec<(String, String, Intent)>,
    outcome: Outcome,
}

/// Shows a value, which is a copy.
pub(crate) fn show(
    ui: &mut Ui,
    world: &World,
    look: Look,
    entities: &[Entity],
    value: &mut dyn Reflect,
) -> Outcome {
    let types = world.resource::<AppTypeRegistry>().read();
    let mut grid = Grid::new(world, &types, look, entities);
    let id = value.reflect_type_info().type_id();
    // A type can be a resource as well as a component, and its inspector is for the latter.
    let is_meant = !entities.is_empty()
        || types
            .get_type_data::<bevy::asset::ReflectAsset>(id)
            .is_some();
    match Drawers::inspector(world, id).filter(|_| is_meant && !look.is_row) {
        Some(inspector) => grid.custom(ui, value, &inspector),
        None => grid.whole(ui, value, None),
    }
    grid.outcome
}

impl<'a> Grid<'a> {
    fn new(
        world: &'a World,
        types: &'a TypeRegistry,
        look: Look<'a>,
        entities: &'a [Entity],
    ) -> Self {
        Self {
            world,
            types,
            look,
            entities,
            changed: Vec::new(),
            outcome: default(),
        }
    }

    /// All of a value, or only the field at a path.
    fn whole(&mut self, ui: &mut Ui, value: &mut dyn Reflect, only: Option<&str>) {
        let default = self.default_of(value.as_partial_reflect());
        let mut top = Place::top(self.look.id, self.look.title);
        top.default =
            (self.look.default.or(default.as_deref())).map(PartialReflect::as_partial_reflect);
        top.hints.is_read_only = self.look.is_read_only;
        top.is_found = self.look.search.is_empty();
        if let Some(attributes) = type_attributes(value.reflect_type_info()) {
            top.hints.add(attributes);
        }
        let whole = value.as_partial_reflect_mut();
        if let Some(path) = only {
            self.field_at(ui, &top, whole, path);
        } else if self.look.is_row {
            top.tooltip = whole.get_represented_type_info().and_then(|it| it.docs());
            self.property(ui, &Place { depth: 1, ..top }, whole);
        } else if whole.reflect_kind() == ReflectKind::Struct && !self.is_leaf(&top, whole) {
            self.fields(ui, &top, whole);
        } else {
            let label = "Value".to_owned();
            self.property(
                ui,
                &Place {
                    label,
                    depth: 1,
                    ..top
                },
                whole,
            );
        }
        self.collect(value);
    }

    /// Moves what has changed into the outcome, with the values that it has now.
    fn collect(&mut self, whole: &dyn Reflect) {
        for (path, label, intent) in std::mem::take(&mut self.changed) {
            if let Ok(field) = whole.reflect_path(&*path) {
                self.emit(path, &label, field, &intent);
            }
        }
    }

    /// Adds a change to the outcome. Reflection cannot copy an array, so that goes item by item.
    fn emit(&mut self, path: String, label: &str, value: &dyn PartialReflect, intent: &Intent) {
        if let Some(value) = values::copy(value, self.types) {
            let (label, value, intent) = (label.to_owned(), value.into(), intent.clone());
            return self.outcome.changes.push(Change {
                path,
                label,
                value,
                intent,
            });
        }
        if !matches!(
            value.reflect_kind(),
            ReflectKind::Array | ReflectKind::Tuple
        ) {
            self.outcome.error = Some(format!(
                "{label} cannot be copied; add #[reflect(Clone)] to its type"
            ));
            return;
        }
        for (index, item) in (0..).map_while(|it| part(value, it)).enumerate() {
            let mut path = path.clone();
            extend_path(&mut path, value, index);
            self.emit(path, label, item, intent);
        }
    }

    /// The `Default` that a value's type declares.
    fn default_of(&self, value: &dyn PartialReflect) -> Option<Box<dyn Reflect>> {
        let id = value.get_represented_type_info()?.type_id();
        Some(self.types.get_type_data::<ReflectDefault>(id)?.default())
    }

    /// Whether the selected entities differ at a path, or anywhere below it.
    fn is_mixed_at(&self, path: &str) -> bool {
        use std::ops::Bound;
        self.look.mixed.is_some_and(|all| {
            let from = all.range::<str, _>((Bound::Included(path), Bound::Unbounded));
            from.take_while(|it| it.starts_with(path))
                .any(|it| is_within(it, path))
        })
    }

    fn is_mixed(&self, place: &Place) -> bool {
        !place.is_enclosed && self.is_mixed_at(&place.path)
    }

    /// Whether they differ in an enum's variant, a list's length, or a map's or a set's contents.
    fn is_shape_mixed(&self, place: &Place) -> bool {
        !place.is_enclosed && self.look.mixed.is_some_and(|it| it.contains(&place.path))
    }

    /// Notes a change that is part of a drag or of typing.
    fn change(&mut self, place: &Place, intent: Intent) {
        if !place.hints.is_read_only {
            let intent = if place.is_enclosed {
                Intent::Merge
            } else {
                intent
            };
            self.changed
                .push((place.path.clone(), place.full_label.clone(), intent));
        }
    }

    /// Notes a change that is complete, such as a click.
    fn change_at_once(&mut self, place: &Place, intent: Intent) {
        self.change(place, intent);
        self.outcome.ending = Some(Ending::Confirmed);
    }

    /// Notes that a drag or the typing has ended, by Escape or otherwise.
    fn end(&mut self, ui: &Ui) -> Ending {
        let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
        *self.outcome.ending.insert(if is_cancelled {
            Ending::Cancelled
        } else {
            Ending::Confirmed
        })
    }

    /// Replaces a value by another of its type, which may be a dynamic stand-in.
    fn replace(
        &mut self,
        place: &Place,
        value: &mut dyn PartialReflect,
        new: Option<&dyn PartialReflect>,
        intent: Intent,
    ) {
        match new.and_then(|it| assign(value, it, self.types)) {
            Some(()) => self.change_at_once(place, intent),
            None => {
                let label = &place.full_label;
                self.outcome.error = Some(format!(
                    "That value of {label} cannot be made here: a part of it has no default"
                ));
            }
        }
    }
}
