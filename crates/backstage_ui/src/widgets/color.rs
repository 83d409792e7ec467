//! A colour, with a picker.

use bevy::prelude::*;
use egui::{Ui, color_picker::Alpha};

/// A swatch as wide as the room that is left. Returns whether the user has changed the colour.
pub fn color_field(ui: &mut Ui, label: &str, value: &mut LinearRgba) -> bool {
    ui.spacing_mut().interact_size =
        egui::vec2(ui.available_width().max(1.0), crate::theme::FIELD - 2.0);
    // The picker knows no colour beyond white, so a brighter one keeps its strength.
    let strength = value.to_vec3().max_element().max(1.0);
    let [red, green, blue] = (value.to_vec3() / strength).to_array();
    let mut hsva = egui::ecolor::Hsva::from_rgba_unmultiplied(red, green, blue, value.alpha);
    // A grey has no hue, which the picker has to remember.
    let id = ui.id().with(label);
    let known = ui.data(|it| it.get_temp::<(LinearRgba, egui::ecolor::Hsva)>(id));
    hsva = known
        .filter(|it| it.0.to_vec4().abs_diff_eq(value.to_vec4(), 1e-5))
        .map_or(hsva, |it| it.1);
    let before = hsva;
    let response = egui::color_picker::color_edit_button_hsva(ui, &mut hsva, Alpha::OnlyBlend);
    super::label_for_tools(&response, label);
    if hsva != before {
        *value = LinearRgba::from_vec4((Vec3::from(hsva.to_rgb()) * strength).extend(hsva.a));
        ui.data_mut(|it| it.insert_temp(id, (*value, hsva)));
    }
    hsva != before
}
