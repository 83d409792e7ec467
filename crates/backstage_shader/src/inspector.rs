//! A graph's parameters, as the rows of its material in the inspector.

use backstage_runtime::shader::{GraphMaterial, ParameterValue, ShaderPrograms};
use backstage_ui::{Inspected, UiAppExt, icons, widgets::IconButton};
use bevy::prelude::*;
use egui::Ui;

use crate::fields;

fn show(ui: &mut Ui, material: &mut Inspected<GraphMaterial>) {
    material.field(ui, "shader");
    let world = material.world();
    let Some(program) = world.resource::<ShaderPrograms>().get(&material.shader) else {
        ui.weak("It needs a shader graph that compiles");
        return;
    };
    for parameter in &program.parameters {
        let name = &parameter.name;
        material.row(ui, name, |ui, material| {
            let label = format!("Reset {name}");
            let reset = IconButton::new(icons::ARROW_COUNTER_CLOCKWISE, &label).small();
            // Always there, so that a field keeps its place and its id when it is first dragged.
            let reset = ui.add_visible(material.parameters.contains_key(name), reset);
            if reset.on_hover_text("Back to the graph's value").clicked() {
                material.parameters.remove(name);
            }
            let mut value = material.get(parameter).clone();
            let is_changed = match &mut value {
                ParameterValue::Number(it) => fields::numbers(ui, name, std::slice::from_mut(it)),
                ParameterValue::Vector(it) => {
                    fields::numbers(ui, name, AsMut::<[f32; 3]>::as_mut(it))
                }
                ParameterValue::Color(it) => backstage_ui::widgets::color_field(ui, name, it),
                ParameterValue::Texture(it) => fields::image(ui, world, name, it),
                _ => false,
            };
            if is_changed {
                material.set(name, value);
            }
        });
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_asset_inspector::<GraphMaterial>(show);
}
