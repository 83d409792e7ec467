//! What can be dragged from one panel to another, through egui's `DragAndDrop`.

use bevy::prelude::Entity;

use crate::theme;

/// Entities, dragged from the hierarchy.
#[derive(Clone, Debug)]
pub struct DraggedEntities(pub Vec<Entity>);

/// A file, dragged from the asset browser. Its path is relative to the asset folder.
#[derive(Clone, Debug)]
pub struct DraggedAsset(pub String);

/// Shows beside the pointer what is being dragged.
pub fn paint_dragged(context: &egui::Context, icon: &str, label: &str) {
    let Some(pointer) = context.pointer_latest_pos() else {
        return;
    };
    let painter = context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, "dragged".into()));
    let galley = painter.layout_no_wrap(
        format!("{icon}  {label}"),
        theme::body_font(),
        theme::colors().text_strong,
    );
    let place = egui::Rect::from_min_size(pointer + egui::vec2(20.0, 14.0), galley.size());
    painter.rect_filled(
        place.expand2(egui::vec2(6.0, 3.0)),
        theme::CORNER,
        theme::colors().control,
    );
    painter.galley(place.min, galley, theme::colors().text_strong);
}
