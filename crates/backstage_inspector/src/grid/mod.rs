//! The property grid: any reflected value as rows in two columns.
//!
//! It works on a copy and reports which fields the user changed, so looking at a value never marks
//! it as changed, and every change goes through an edit.

mod collections;
mod enums;
mod layout;
mod leaves;
mod numbers;
mod references;

use std::any::Any;

use backstage_undo::values;
use bevy::{
    prelude::*,
    reflect::{ReflectKind, ReflectMut, TypeRegistry},
};
use bevy_inspector_egui::inspector_options::{InspectorOptions, ReflectInspectorOptions, Target};
use egui::Ui;

pub(crate) use layout::{is_unfolded, note, paint_arrow};

use crate::words::sentence;

/// A field that the user has changed.
pub(crate) struct Change {
    pub path: String,
    pub label: String,
    pub value: Box<dyn Reflect>,
}

/// How a drag or the typing of a value ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Confirmed,
    Cancelled,
}

/// What the user did in one frame.
#[derive(Default)]
pub(crate) struct Outcome {
    pub changes: Vec<Change>,
    pub ending: Option<Ending>,
    pub error: Option<String>,
    pub marks: Vec<Mark>,
}

/// The row of a field that was asked to be marked, or of a struct with such a field.
pub(crate) struct Mark {
    pub path: String,
    pub label: String,
    pub row: egui::Rect,
}

/// Where a value is in its component.
#[derive(Clone)]
struct Place<'a> {
    id: egui::Id,
    label: String,
    /// The labels from the top down, which name its widget for tools and its step in the history.
    full_label: String,
    path: String,
    /// Whether it is in a map or a set, where no path leads: `path` is then that of the collection.
    is_enclosed: bool,
    depth: usize,
    /// What the game has said about it through bevy-inspector-egui.
    options: Option<&'a dyn Any>,
}

impl<'a> Place<'a> {
    fn top(id: egui::Id, title: &str) -> Self {
        Self {
            id,
            label: title.to_owned(),
            full_label: title.to_owned(),
            path: String::new(),
            is_enclosed: false,
            depth: 0,
            options: None,
        }
    }

    /// A part that is shown in this same row. `step` is its end of the path, as in `.x` or `[2]`.
    fn within(&self, step: &str) -> Self {
        let path = if self.is_enclosed {
            self.path.clone()
        } else {
            format!("{}{step}", self.path)
        };
        Self {
            id: self.id.with(step),
            path: path.trim_start_matches('.').to_owned(),
            ..self.clone()
        }
    }

    /// A part with a row of its own.
    fn below(&self, step: &str, label: String) -> Self {
        let is_top = self.depth == 0;
        Self {
            full_label: if is_top {
                label.clone()
            } else {
                format!("{} {}", self.full_label, label.to_lowercase())
            },
            label,
            depth: self.depth + 1,
            options: None,
            ..self.within(step)
        }
    }

    fn with_options(mut self, all: Option<&'a dyn Any>, target: Target) -> Self {
        self.options = all.and_then(|it| it.downcast_ref::<InspectorOptions>()?.get(target));
        self
    }
}

struct Grid<'a> {
    world: &'a World,
    types: &'a TypeRegistry,
    /// The paths and labels of what has changed.
    changed: Vec<(String, String)>,
    outcome: Outcome,
    /// The paths of the fields to mark.
    marked: &'a [&'a str],
}

/// Shows a component's fields.
pub(crate) fn show(
    ui: &mut Ui,
    world: &World,
    id: egui::Id,
    title: &str,
    mut value: Box<dyn Reflect>,
    marked: &[&str],
) -> Outcome {
    let types = world.resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let mut grid = Grid::new(world, &types);
    grid.marked = marked;
    let place = Place::top(id, title);
    let whole = value.as_partial_reflect_mut();
    if whole.reflect_kind() == ReflectKind::Struct && !grid.is_leaf(whole) {
        grid.fields(ui, &place, whole);
    } else {
        let label = "Value".to_owned();
        grid.property(
            ui,
            &Place {
                label,
                depth: 1,
                ..place
            },
            whole,
        );
    }
    let changes = grid.changed.into_iter().filter_map(|(path, label)| {
        let value = values::copy(value.reflect_path(path.as_str()).ok()?, &types)?;
        Some(Change { path, label, value })
    });
    Outcome {
        changes: changes.collect(),
        ..grid.outcome
    }
}

/// Edits a value in place, under its title. Returns whether it was changed.
pub(crate) fn show_as_row(
    ui: &mut Ui,
    world: &World,
    id: egui::Id,
    title: &str,
    value: &mut dyn Reflect,
) -> bool {
    let types = world.resource::<AppTypeRegistry>().read();
    let mut grid = Grid::new(world, &types);
    grid.property(
        ui,
        &Place {
            depth: 1,
            ..Place::top(id, title)
        },
        value.as_partial_reflect_mut(),
    );
    !grid.changed.is_empty()
}

/// Shows a value as one row that can be unfolded, and not edited.
pub(crate) fn show_read_only(ui: &mut Ui, world: &World, title: &str, mut value: Box<dyn Reflect>) {
    let place = Place::top(egui::Id::new(("read only", title)), title);
    let place = Place { depth: 1, ..place };
    if layout::foldable_row(ui, &place, false).is_open {
        let types = world.resource::<AppTypeRegistry>().clone();
        ui.add_enabled_ui(false, |ui| {
            let place = place.below("", "Value".to_owned());
            Grid::new(world, &types.read()).property(ui, &place, value.as_partial_reflect_mut());
        });
    }
}

impl<'a> Grid<'a> {
    fn new(world: &'a World, types: &'a TypeRegistry) -> Self {
        Self {
            world,
            types,
            changed: Vec::new(),
            outcome: default(),
            marked: &[],
        }
    }

    /// Notes a change that is part of a drag or of typing.
    fn change(&mut self, place: &Place) {
        self.changed
            .push((place.path.clone(), place.full_label.clone()));
    }

    /// Notes a change that is complete, such as a click.
    fn change_at_once(&mut self, place: &Place) {
        self.change(place);
        self.outcome.ending = Some(Ending::Confirmed);
    }

    /// Notes what a field that is dragged or typed into did.
    fn follow(&mut self, place: &Place, response: &egui::Response, is_changed: bool) {
        backstage_ui::widgets::label_for_tools(response, &place.full_label);
        if is_changed {
            self.change(place);
        }
        if response.lost_focus() || response.drag_stopped() {
            let is_cancelled = response
                .ctx
                .input(|input| input.key_pressed(egui::Key::Escape));
            self.outcome.ending = Some(if is_cancelled {
                Ending::Cancelled
            } else {
                Ending::Confirmed
            });
        }
    }

    /// Replaces a value by another of its type, which may be a dynamic stand-in.
    fn replace(
        &mut self,
        place: &Place,
        value: &mut dyn PartialReflect,
        new: Option<&dyn PartialReflect>,
    ) {
        let new = new.and_then(|it| values::copy(it, self.types));
        if value
            .try_as_reflect_mut()
            .zip(new)
            .is_some_and(|(value, new)| value.set(new).is_ok())
        {
            self.change_at_once(place);
        } else {
            self.outcome.error = Some(format!(
                "That value of {} cannot be made here: a part of it has no default",
                place.full_label
            ));
        }
    }

    fn options_of(&self, place: &Place<'a>, value: &dyn PartialReflect) -> Option<&'a dyn Any> {
        let of_type = || {
            self.types.get_type_data::<ReflectInspectorOptions>(
                value.get_represented_type_info()?.type_id(),
            )
        };
        place.options.or_else(|| Some(&of_type()?.0))
    }

    /// A value's row, and the rows of its parts.
    fn property(&mut self, ui: &mut Ui, place: &Place<'a>, value: &mut dyn PartialReflect) {
        let is_within = |path: &&str| {
            path.strip_prefix(&place.path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        if !place.is_enclosed && self.marked.iter().any(is_within) {
            let row = egui::Rect::from_min_size(
                ui.cursor().min,
                egui::vec2(ui.available_width(), backstage_ui::theme::FIELD),
            );
            self.outcome.marks.push(Mark {
                path: place.path.clone(),
                label: place.full_label.clone(),
                row,
            });
        }
        if self.is_leaf(value) {
            let rect = layout::row(ui, place);
            return self.leaf(ui, rect, place, value);
        }
        let options = self.options_of(place, value);
        match value.reflect_mut() {
            ReflectMut::TupleStruct(wrapper) if wrapper.field_len() == 1 => {
                if let Some(inner) = wrapper.field_mut(0) {
                    self.property(
                        ui,
                        &place.within(".0").with_options(options, Target::Field(0)),
                        inner,
                    );
                }
            }
            ReflectMut::Enum(_) => self.enumeration(ui, place, value),
            ReflectMut::List(list) => self.list(ui, place, list),
            ReflectMut::Array(array) => self.array(ui, place, array),
            ReflectMut::Map(map) => self.map(ui, place, map),
            ReflectMut::Set(set) => self.set(ui, place, set),
            _ => {
                let is_small = (0..4).any(|index| part(value, index).is_none());
                if layout::foldable_row(ui, place, place.path.is_empty() || is_small).is_open {
                    self.fields(ui, place, value);
                }
            }
        }
    }

    /// The rows of a struct's, a tuple's or a variant's fields.
    fn fields(&mut self, ui: &mut Ui, place: &Place<'a>, value: &mut dyn PartialReflect) {
        let options = self.options_of(place, value);
        let variant = value
            .reflect_ref()
            .as_enum()
            .ok()
            .map(|it| it.variant_index());
        let mut index = 0;
        while let Some((name, field)) = part(value, index) {
            let target =
                variant.map_or(Target::Field(index), |variant_index| Target::VariantField {
                    variant_index,
                    field_index: index,
                });
            let below = place.below(&format!(".{name}"), sentence(&name));
            self.property(ui, &below.with_options(options, target), field);
            index += 1;
        }
    }
}

/// A field of a struct, a tuple or a variant, with its name or its number.
fn part(value: &mut dyn PartialReflect, index: usize) -> Option<(String, &mut dyn PartialReflect)> {
    let named = |name: Option<&str>| name.map_or_else(|| index.to_string(), String::from);
    match value.reflect_mut() {
        ReflectMut::Struct(it) => Some((named(it.name_at(index)), it.field_at_mut(index)?)),
        ReflectMut::Enum(it) => Some((named(it.name_at(index)), it.field_at_mut(index)?)),
        ReflectMut::TupleStruct(it) => Some((named(None), it.field_mut(index)?)),
        ReflectMut::Tuple(it) => Some((named(None), it.field_mut(index)?)),
        _ => None,
    }
}
