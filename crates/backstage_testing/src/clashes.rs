//! Fails a test in which two widgets share an id. egui only paints a warning over them.

use backstage_ui::Overlay;
use bevy::prelude::*;
use egui::{Context, LayerId, Shape};

#[derive(Default)]
struct Watch {
    warning: Option<String>,
}

impl egui::Plugin for Watch {
    fn debug_name(&self) -> &'static str {
        "id clashes"
    }

    fn on_end_pass(&mut self, context: &Context) {
        context.graphics(|layers| {
            let shapes = layers.get(LayerId::debug()).into_iter();
            for it in shapes.flat_map(|it| it.all_entries()) {
                if let Shape::Text(text) = &it.shape
                    && text.galley.text().contains(" use of ")
                {
                    self.warning = Some(format!("{} at {}", text.galley.text(), text.pos));
                }
            }
        });
    }
}

/// The warning about the last clash, if there has been one since the call before.
pub(crate) fn take(world: &World) -> Option<String> {
    let context = world.get_resource::<Overlay>()?.context();
    context.plugin_or_default::<Watch>().lock().warning.take()
}
