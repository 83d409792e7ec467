//! What a field's attributes and doc comment say about it.

use std::ops::RangeInclusive;

use backstage_runtime::attributes::{
    AsColor, DropdownOf, FieldTooltip, InDegrees, InRange, InUnit, Multiline, ReadOnlyField,
    StepSize,
};
use backstage_ui::widgets;
use bevy::{
    prelude::*,
    reflect::{TypeInfo, VariantInfo, attributes::CustomAttributes},
};

use crate::model::parts::part_name;

/// A field's declaration.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub attributes: &'static CustomAttributes,
    docs: Option<&'static str>,
}

impl Field {
    pub fn of(owner: &dyn PartialReflect, index: usize) -> Option<Self> {
        macro_rules! at {
            ($fields:expr) => {
                ($fields.field_at(index)).map(|it| Self {
                    attributes: it.custom_attributes(),
                    docs: it.docs(),
                })
            };
        }
        match owner.get_represented_type_info()? {
            TypeInfo::Struct(it) => at!(it),
            TypeInfo::TupleStruct(it) => at!(it),
            TypeInfo::Enum(it) => {
                match it.variant(owner.reflect_ref().as_enum().ok()?.variant_name())? {
                    VariantInfo::Struct(it) => at!(it),
                    VariantInfo::Tuple(it) => at!(it),
                    VariantInfo::Unit(_) => None,
                }
            }
            _ => None,
        }
    }

    pub fn tooltip(&self) -> Option<&'static str> {
        self.attributes
            .get::<FieldTooltip>()
            .map(|it| it.0)
            .or(self.docs)
    }
}

/// A doc comment as running text: its paragraphs up to the first heading, list of links or example.
pub(crate) fn tooltip_text(docs: &str) -> String {
    let lines: Vec<_> = (docs.lines().map(str::trim))
        .take_while(|it| {
            !it.starts_with("# ")
                && !it.starts_with("##")
                && !it.starts_with("```")
                && !it.contains("]: ")
        })
        .collect();
    let paragraphs = lines.split(|it| it.is_empty()).filter(|it| !it.is_empty());
    let text = paragraphs
        .map(|it| it.join(" "))
        .collect::<Vec<_>>()
        .join("\n\n");
    // The target of a link is of no use here.
    let mut pieces = text.split("](");
    let first = pieces.next().unwrap_or_default().to_owned();
    let text = pieces.fold(first, |all, it| {
        all + "]" + it.split_once(')').map_or(it, |it| it.1)
    });
    widgets::shorten(
        &text.replace("[`", "").replace("`]", "").replace('`', ""),
        480,
    )
}

/// The attributes that are about a value, and so pass on to what it wraps.
#[derive(Clone, Copy, Default)]
pub(super) struct Hints {
    pub range: Option<(f64, f64)>,
    pub step: Option<f64>,
    pub unit: Option<&'static str>,
    pub is_degrees: bool,
    pub is_multiline: bool,
    pub is_read_only: bool,
    pub color: Option<AsColor>,
    pub dropdown: Option<&'static DropdownOf>,
}

/// The engine's angles, which have no attribute to say so.
const ENGINE_ANGLES: [(&str, &str); 3] = [
    ("PerspectiveProjection", "fov"),
    ("SpotLight", "inner_angle"),
    ("SpotLight", "outer_angle"),
];

impl Hints {
    /// What holds for a named field before its own attributes are added.
    pub fn of_field(owner: &dyn PartialReflect, index: usize, is_read_only: bool) -> Self {
        let field = (
            owner.reflect_short_type_path(),
            part_name(owner, index).unwrap_or_default(),
        );
        let is_degrees =
            owner.reflect_type_path().starts_with("bevy_") && ENGINE_ANGLES.contains(&field);
        Self {
            is_degrees,
            is_read_only,
            ..default()
        }
    }

    pub fn add(&mut self, attributes: &'static CustomAttributes) {
        if attributes.is_empty() {
            return;
        }
        macro_rules! plain_ranges {
            ($($kind:ty),*) => {$(
                if let Some(range) = attributes.get::<RangeInclusive<$kind>>() {
                    self.range = Some((*range.start() as f64, *range.end() as f64));
                }
            )*};
        }
        plain_ranges!(f32, f64);
        crate::model::number::with_integers!(plain_ranges);
        self.range = attributes
            .get::<InRange>()
            .map(|it| (it.0, it.1))
            .or(self.range);
        let step = attributes.get::<StepSize>().map(|it| it.0);
        self.step = step.filter(|it| it.is_normal() && *it > 0.0).or(self.step);
        self.unit = attributes.get::<InUnit>().map(|it| it.0).or(self.unit);
        self.color = attributes.get().copied().or(self.color);
        self.dropdown = attributes.get().or(self.dropdown);
        self.is_degrees |= attributes.contains::<InDegrees>();
        self.is_multiline |= attributes.contains::<Multiline>();
        self.is_read_only |= attributes.contains::<ReadOnlyField>();
    }
}
