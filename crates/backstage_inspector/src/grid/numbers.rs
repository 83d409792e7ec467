//! Numbers, vectors and rotations.

use std::time::Duration;

use backstage_ui::theme;
use bevy::{
    math::{DVec2, DVec3, DVec4},
    prelude::*,
};
use bevy_inspector_egui::inspector_options::std_options::NumberOptions;
use egui::{Rect, Ui};

use super::{Grid, Place, layout, number_field::NumberField};
use crate::model::{
    change::Intent,
    number::{AXES, Number, Scale, degrees_like, rotation_of, with_integers},
    parts::part_mut,
};

pub(super) fn is_vector(value: &dyn PartialReflect) -> bool {
    macro_rules! is_any_of {
        ($($kind:ty),*) => { $(value.represents::<$kind>())||* };
    }
    is_any_of!(
        Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4
    )
}

/// Splits an area into a field for each axis, and paints its letter in front of it.
fn axis_fields(ui: &Ui, rect: Rect, count: usize) -> Vec<(&'static str, Rect)> {
    let width = (rect.width() + 4.0) / count as f32 - 4.0;
    let mut rest = rect;
    let colors = theme::colors()
        .axes
        .into_iter()
        .chain([theme::colors().text_dim]);
    let field = |(letter, color)| {
        let own;
        (own, rest) = layout::split(rest, width);
        let font = egui::FontId::new(10.5, theme::strong_font().family);
        ui.painter().text(
            own.left_center(),
            egui::Align2::LEFT_CENTER,
            letter,
            font,
            color,
        );
        (letter, layout::split(own, 6.0).1)
    };
    AXES.into_iter()
        .zip(colors)
        .take(count)
        .map(field)
        .collect()
}

/// What the game has said about a number through bevy-inspector-egui.
fn options(place: &Place) -> Option<NumberOptions<f64>> {
    let options = place.options?;
    macro_rules! read {
        ($($kind:ty),*) => {$(
            if let Some(options) = options.downcast_ref::<NumberOptions<$kind>>() {
                return Some(options.map(|it| *it as f64));
            }
        )*};
    }
    with_integers!(read);
    read!(f32, f64);
    None
}

impl Grid<'_> {
    pub(super) fn number(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        let Some((number, mut scale)) = Number::of(value) else {
            return;
        };
        let (hints, options) = (place.hints, options(place).unwrap_or_default());
        let is_rotation = value.represents::<Rot2>();
        let is_angle = hints.is_degrees || is_rotation;
        if is_angle && !is_rotation && matches!(number, Number::Real(_)) {
            scale.factor = 1_f64.to_degrees();
        }
        let (least, most) = hints.range.unwrap_or((
            options
                .min
                .map_or(f64::NEG_INFINITY, |it| it * scale.factor),
            options.max.map_or(f64::INFINITY, |it| it * scale.factor),
        ));
        scale.limit(least, most);
        scale.step = hints.step;
        let unit = match hints.unit {
            Some(unit) => format!(" {unit}"),
            None if is_angle => "°".to_owned(),
            None if value.represents::<Duration>() => " s".to_owned(),
            None => options.suffix,
        };
        let has_bar = (most - least).is_normal();
        let usual_speed = (is_angle && !has_bar).then_some(0.5);
        let field = NumberField {
            prefix: &options.prefix,
            unit: &unit,
            speed: Some(f64::from(options.speed))
                .filter(|it| *it > 0.0)
                .or(usual_speed),
            has_bar,
            is_mixed: self.is_mixed(place),
            ..NumberField::new(number, scale)
        };
        if let Some(entered) = self.number_field(ui, rect, place, &field) {
            entered.value.write(value);
            self.change(
                place,
                if entered.is_plain {
                    Intent::Set
                } else {
                    Intent::Formula(entered.formula)
                },
            );
        }
    }

    pub(super) fn vector(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        let count = value
            .reflect_ref()
            .as_struct()
            .map_or(0, |it| it.field_len());
        for (index, (letter, rect)) in axis_fields(ui, rect, count).into_iter().enumerate() {
            let place = place.beside(letter).within(value, index);
            if let Some(number) = part_mut(value, index) {
                self.number(ui, rect, &place, number);
            }
        }
    }

    /// Three angles in degrees. Many triples give one rotation, so those that the user entered are
    /// kept for as long as they still give it: otherwise they would jump at 90 degrees.
    pub(super) fn rotation(&mut self, ui: &mut Ui, rect: Rect, place: &Place, rotation: &mut Quat) {
        let mut degrees = degrees_like(ui.data(|data| data.get_temp(place.id)), *rotation);
        let scale = Scale {
            step: place.hints.step,
            ..Scale::between(-1e6, 1e6)
        };
        for (axis, (letter, rect)) in axis_fields(ui, rect, 3).into_iter().enumerate() {
            let field = NumberField {
                unit: "°",
                speed: Some(0.5),
                is_mixed: !place.is_enclosed
                    && self.is_mixed_at(&format!("{}#{letter}", place.path)),
                ..NumberField::new(Number::Real(degrees[axis].into()), scale)
            };
            let own = place.beside(letter);
            if let Some(entered) = self.number_field(ui, rect, &own, &field) {
                // A rotation that was no rotation has no angles to keep.
                degrees = if degrees.is_finite() {
                    degrees
                } else {
                    Vec3::ZERO
                };
                let mut start = degrees;
                (start[axis], degrees[axis]) =
                    (entered.start.to_f64() as f32, entered.value.to_f64() as f32);
                *rotation = rotation_of(degrees);
                ui.data_mut(|data| data.insert_temp(place.id, degrees));
                self.change(&own, Intent::Angle(entered.formula, axis, start));
            }
        }
    }
}
