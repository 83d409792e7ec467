//! Colours: a swatch that opens a picker, a hex code, and an intensity for those brighter than white.

use std::sync::Arc;

use backstage_runtime::attributes::AsColor;
use backstage_ui::{theme, widgets};
use bevy::prelude::*;
use egui::{Rect, Ui};

use super::{Grid, MIXED, Place, layout, number_field::NumberField, text::confirmed_text};
use crate::model::{
    change::{Formula, Intent},
    number::{Number, Scale},
    parts::{part, part_mut},
};

macro_rules! with_spaces {
    ($then:ident) => {
        $then!(
            Color, Srgba, LinearRgba, Hsla, Hsva, Hwba, Laba, Lcha, Oklaba, Oklcha, Xyza
        )
    };
}

/// The colour that a value is, by its type or by its attribute.
pub(super) fn read(place: &Place, value: &dyn PartialReflect) -> Option<Color> {
    read_as(place.hints.color, value)
}

fn read_as(space: Option<AsColor>, value: &dyn PartialReflect) -> Option<Color> {
    macro_rules! read {
        ($($space:ty),*) => {$(
            if let Some(color) = value.try_downcast_ref::<$space>() {
                return Some((*color).into());
            }
        )*};
    }
    with_spaces!(read);
    let space =
        space.filter(|_| part(value, 4).is_none() && value.reflect_ref().as_list().is_err())?;
    let channel = |index| {
        let channel = part(value, index)?;
        (channel.try_downcast_ref::<f32>().copied())
            .or_else(|| Some(f32::from(*channel.try_downcast_ref::<u8>()?) / 255.0))
    };
    let channels = [
        channel(0)?,
        channel(1)?,
        channel(2)?,
        channel(3).unwrap_or(1.0),
    ];
    Some(match space {
        AsColor::Srgb => Srgba::from_f32_array(channels).into(),
        AsColor::Linear => LinearRgba::from_f32_array(channels).into(),
    })
}

fn write(space: Option<AsColor>, value: &mut dyn PartialReflect, color: Color) {
    macro_rules! write_to {
        ($($space:ty),*) => {$(
            if let Some(slot) = value.try_downcast_mut::<$space>() {
                *slot = color.into();
                return;
            }
        )*};
    }
    with_spaces!(write_to);
    let channels = match space {
        Some(AsColor::Linear) => color.to_linear().to_f32_array(),
        _ => color.to_srgba().to_f32_array(),
    };
    for (index, channel) in channels.into_iter().enumerate() {
        let Some(slot) = part_mut(value, index) else {
            return;
        };
        if let Some(slot) = slot.try_downcast_mut::<u8>() {
            *slot = (channel * 255.0).round() as u8;
        } else if let Some(slot) = slot.try_downcast_mut::<f32>() {
            *slot = channel;
        }
    }
}

/// A colour as one that a screen can show, and how many times brighter it is.
#[derive(Clone, Copy)]
struct Lit {
    base: Srgba,
    intensity: f32,
}

impl Lit {
    fn of(color: Color) -> Self {
        let linear = color.to_linear();
        match linear.to_vec3().max_element() {
            intensity @ 1.001.. => Self {
                base: (linear / intensity).with_alpha(linear.alpha).into(),
                intensity,
            },
            _ => Self {
                base: color.into(),
                intensity: 1.0,
            },
        }
    }

    fn color(self) -> Color {
        match self.intensity {
            1.0 => self.base.into(),
            intensity => (LinearRgba::from(self.base) * intensity)
                .with_alpha(self.base.alpha)
                .into(),
        }
    }
}

/// Each of several colours keeps its hue.
fn brightening(space: Option<AsColor>, formula: Formula) -> Intent {
    Intent::Relative(Arc::new(move |value, turn| {
        let mut lit = Lit::of(read_as(space, value)?);
        lit.intensity = formula
            .apply(Number::Real(lit.intensity.into()), turn)?
            .to_f64() as f32;
        write(space, value, lit.color());
        Some(())
    }))
}

impl Grid<'_> {
    pub(super) fn color(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        place: &Place,
        value: &mut dyn PartialReflect,
        color: Color,
    ) {
        // Many pairs give one colour, so the one that the user entered is kept while it does.
        let gives_it = |it: &Lit| {
            it.color()
                .to_linear()
                .to_vec4()
                .abs_diff_eq(color.to_linear().to_vec4(), 1e-4 * it.intensity)
        };
        let entered = ui.data(|data| data.get_temp(place.id)).filter(gives_it);
        let mut lit = entered.unwrap_or_else(|| Lit::of(color));
        let holds_floats = part(value, 0).is_some_and(|it| it.represents::<f32>());
        let is_linear = value.represents::<LinearRgba>()
            || (place.hints.color == Some(AsColor::Linear) && holds_floats);
        let is_dragged = ui.ctx().is_being_dragged(place.id.with("intensity"))
            || ui.memory(|it| it.has_focus(place.id.with("intensity")));
        let has_intensity = is_linear || lit.intensity != 1.0 || is_dragged;
        let has_alpha = value.represents::<Color>() || part(value, 3).is_some();
        let is_mixed = self.is_mixed(place);

        let (swatch, rest) =
            layout::split(rect, rect.width() * if has_intensity { 0.24 } else { 0.45 });
        let (code, rest) =
            layout::split(rest, rest.width() * if has_intensity { 0.62 } else { 1.0 });
        let mut is_changed = pick(ui, swatch, place, &mut lit.base, has_alpha, is_mixed);
        let hex = if is_mixed {
            String::new()
        } else {
            lit.base.to_hex()
        };
        if let Some(typed) = confirmed_text(ui, code, place, &hex, MIXED).1 {
            match Srgba::hex(&typed) {
                Ok(base) => (lit.base, is_changed) = (base, true),
                Err(_) => {
                    self.outcome.error =
                        Some(format!("`{typed}` is no colour; write one as #FF8800"))
                }
            }
            self.end(ui);
        }
        let mut intent = Intent::Set;
        if has_intensity {
            let field = NumberField {
                prefix: "×",
                is_mixed,
                ..NumberField::new(Number::Real(lit.intensity.into()), Scale::between(1.0, 1e9))
            };
            if let Some(entered) = self.number_field(ui, rest, &place.beside("intensity"), &field) {
                (lit.intensity, is_changed) = (entered.value.to_f64() as f32, true);
                if is_mixed {
                    intent = brightening(place.hints.color, entered.formula);
                }
            }
        }
        if is_changed {
            write(place.hints.color, value, lit.color());
            ui.data_mut(|data| data.insert_temp(place.id, lit));
            self.change(place, intent);
        }
    }
}

/// The swatch and its picker. Returns whether the colour was changed.
fn pick(
    ui: &mut Ui,
    rect: Rect,
    place: &Place,
    color: &mut Srgba,
    has_alpha: bool,
    is_mixed: bool,
) -> bool {
    let before = color.to_u8_array();
    let (mut bytes, mut cell) = (before, layout::cell(ui, rect, place.id.with("swatch")));
    let response = match bytes.first_chunk_mut().filter(|_| !has_alpha) {
        Some(opaque) => cell.color_edit_button_srgb(opaque),
        None => cell.color_edit_button_srgba_unmultiplied(&mut bytes),
    };
    widgets::label_for_tools(&response, &format!("{} swatch", place.full_label));
    if is_mixed {
        ui.painter()
            .rect_filled(rect, theme::CORNER, theme::colors().control);
        ui.painter().text(
            rect.center(),
            egui::Align2::CENTER_CENTER,
            MIXED,
            theme::body_font(),
            theme::colors().text,
        );
    }
    let is_changed = response.changed() && bytes != before;
    if is_changed {
        *color = Srgba::from_u8_array(bytes);
    }
    is_changed
}
