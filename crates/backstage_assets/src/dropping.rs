//! Files that are dragged into the Scene view.

use backstage_core::action::ActionWorldExt;
use backstage_ui::{AssetKinds, open_scene, payloads::DraggedAsset, theme};
use backstage_viewport::{SceneViewAppExt, Sight, mesh_under};
use bevy::prelude::*;
use serde_json::json;

use crate::{
    kinds::{self, label_of},
    place::{can_be_placed, place_in_view},
};

fn is_material(world: &World, path: &str) -> bool {
    let kind = world.resource::<AssetKinds>().of_asset(path);
    kind.is_some_and(|it| it.label() == kinds::MATERIAL)
}

fn receive_drop(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    let (Some(dragged), Some(pointer)) = (
        view.dnd_hover_payload::<DraggedAsset>(),
        ui.ctx().pointer_latest_pos(),
    ) else {
        return false;
    };
    let (path, is_scene) = (&dragged.0, label_of(world, &dragged.0) == kinds::SCENE);
    let target = is_material(world, path)
        .then(|| mesh_under(world, sight, pointer))
        .flatten();
    if is_scene || target.is_some() || can_be_placed(world, path) {
        ui.painter().rect_stroke(
            sight.rect(),
            0,
            (2.0, theme::colors().accent),
            egui::StrokeKind::Inside,
        );
    }
    match (view.dnd_release_payload::<DraggedAsset>(), target) {
        (None, _) => {}
        _ if is_scene => open_scene(world, path),
        (_, Some(entity)) => {
            _ = world.run_action_or_notify(
                "material.assign",
                json!({ "path": path, "entities": [entity.to_bits()] }),
            )
        }
        _ if is_material(world, path) => world
            .resource_mut::<backstage_core::notices::Notices>()
            .info("Drop a material onto a mesh"),
        _ => place_in_view(world, path, Some(pointer)),
    }
    true
}

pub(crate) fn plugin(app: &mut App) {
    app.add_scene_tool(receive_drop);
}
