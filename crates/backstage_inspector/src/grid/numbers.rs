//! Numbers, vectors and rotations.

use backstage_ui::theme;
use bevy::{
    math::{DVec2, DVec3, DVec4},
    prelude::*,
};
use bevy_inspector_egui::inspector_options::std_options::NumberOptions;
use egui::{Rect, Ui, emath::Numeric};

use super::{Grid, Place, layout, part};

/// The order in which a rotation's angles apply: yaw, pitch, roll.
const EULER: EulerRot = EulerRot::YXZ;

/// A number as a field shows it: short, and without a trailing zero.
fn format(value: f64) -> String {
    if value != 0.0 && value.is_finite() && !(1e-6..1e9).contains(&value.abs()) {
        return if value.abs() < 1.0 {
            "0".into()
        } else {
            format!("{value:.2e}")
        };
    }
    let decimals = match value.abs() {
        ..0.01 => 6,
        ..100.0 => 3,
        _ => 2,
    };
    let text = format!("{:.decimals$}", value + 0.0);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// What was typed into a field that held `old`. A comma is taken for a decimal point.
fn parse(text: &str, old: f64) -> Option<f64> {
    // Entering a field and leaving it must not round its value to what it shows.
    if text == format(old) {
        return Some(old);
    }
    text.trim()
        .replace(',', ".")
        .replace('−', "-")
        .parse()
        .ok()
        .filter(|it: &f64| it.is_finite())
}

macro_rules! is_any_of {
    ($value:expr, $($kind:ty),*) => { $($value.represents::<$kind>())||* };
}

macro_rules! with_numbers {
    ($then:ident!($($argument:tt)*)) => {
        $then!($($argument)* f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize)
    };
}

pub(super) fn is_number(value: &dyn PartialReflect) -> bool {
    with_numbers!(is_any_of!(value,))
}

pub(super) fn is_vector(value: &dyn PartialReflect) -> bool {
    is_any_of!(
        value, Vec2, Vec3, Vec3A, Vec4, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3,
        UVec4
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
        ui.painter().text(
            own.left_center(),
            egui::Align2::LEFT_CENTER,
            letter,
            egui::FontId::new(10.5, theme::strong_font().family),
            color,
        );
        (letter, layout::split(own, 6.0).1)
    };
    ["X", "Y", "Z", "W"]
        .into_iter()
        .zip(colors)
        .take(count)
        .map(field)
        .collect()
}

fn axis_place<'a>(place: &Place<'a>, step: &str, letter: &str) -> Place<'a> {
    Place {
        id: place.id.with(letter),
        full_label: format!("{} {letter}", place.full_label),
        options: None,
        ..place.within(step)
    }
}

impl Grid<'_> {
    pub(super) fn number(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
    ) {
        macro_rules! show {
            ($($kind:ty),*) => {{$(
                if let Some(number) = value.try_downcast_mut::<$kind>() {
                    let options = place.options.and_then(|it| it.downcast_ref());
                    return self.number_field(ui, rect, place, number, options);
                }
            )*}};
        }
        with_numbers!(show!());
    }

    fn number_field<T: Numeric>(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut T,
        options: Option<&NumberOptions<T>>,
    ) {
        let (old, mut new) = (value.to_f64(), value.to_f64());
        let least = options.and_then(|it| it.min).unwrap_or(T::MIN).to_f64();
        let most = options
            .and_then(|it| it.max)
            .unwrap_or(T::MAX)
            .to_f64()
            .max(least);
        let speed = options.map(|it| f64::from(it.speed)).filter(|it| *it > 0.0);
        let base = if T::INTEGRAL { 0.2 } else { 0.02 };
        let field = egui::DragValue::new(&mut new)
            .speed(speed.unwrap_or_else(|| (old.abs() * 0.004).clamp(base, 1e6)))
            .range(least..=most)
            .clamp_existing_to_range(false)
            .custom_formatter(|value, _| format(value))
            .custom_parser(|text| {
                parse(text, old).filter(|it| T::from_f64(*it).to_f64().is_finite())
            })
            .prefix(options.map_or("", |it| &it.prefix))
            .suffix(options.map_or("", |it| &it.suffix));
        let response = layout::cell(ui, rect, place.id).add(field);
        let new = T::from_f64(if T::INTEGRAL { new.round() } else { new });
        let is_changed = response.changed() && new.to_f64() != old && new.to_f64().is_finite();
        if is_changed {
            *value = new;
        }
        self.follow(place, &response, is_changed);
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
            if let Some((name, number)) = part(value, index) {
                self.number(
                    ui,
                    rect,
                    &axis_place(place, &format!(".{name}"), letter),
                    number,
                );
            }
        }
    }

    /// Three angles in degrees. Many triples give one rotation, so those that the user entered are
    /// kept for as long as they still give it: otherwise they would jump at 90 degrees.
    pub(super) fn rotation(&mut self, ui: &mut Ui, rect: Rect, place: &Place, rotation: &mut Quat) {
        let from_degrees = |it: Vec3| {
            Quat::from_euler(
                EULER,
                it.y.to_radians(),
                it.x.to_radians(),
                it.z.to_radians(),
            )
        };
        let entered = ui.data(|data| data.get_temp(place.id));
        let mut degrees = entered
            .filter(|it| from_degrees(*it).abs_diff_eq(*rotation, 1e-6))
            .unwrap_or_else(|| {
                let (y, x, z) = rotation.to_euler(EULER);
                Vec3::new(x, y, z).map(|it| (it.to_degrees() * 100.0).round() / 100.0)
            });
        let before = degrees;
        let mut options = NumberOptions::<f32>::default();
        (options.speed, options.suffix) = (0.5, "°".into());
        for (index, (letter, rect)) in axis_fields(ui, rect, 3).into_iter().enumerate() {
            self.number_field(
                ui,
                rect,
                &axis_place(place, "", letter),
                &mut degrees[index],
                Some(&options),
            );
        }
        if degrees != before && degrees.is_finite() {
            *rotation = from_degrees(degrees);
            ui.data_mut(|data| data.insert_temp(place.id, degrees));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_looking_at_one_keeps_it_exact() {
        let shown = [0.0, -0.0, 100.0, 1.23456, 0.0005, -4e-8, 3e20].map(format);
        assert_eq!(shown, ["0", "0", "100", "1.235", "0.0005", "0", "3.00e20"]);
        assert_eq!(parse("1.235", 1.23456), Some(1.23456));
        assert_eq!(parse(" 2,5 ", 0.0), Some(2.5));
        assert_eq!(parse("NaN", 0.0), None);
    }
}
