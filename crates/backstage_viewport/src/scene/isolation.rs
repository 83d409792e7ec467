//! The Scene view's visit to a prefab that is being edited alone.

use backstage_core::entities::tree;
use backstage_scene::SceneFileInstance;
use backstage_ui::theme;
use backstage_undo::{DocumentId, Documents};
use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{Flat, Orbit, SceneView, actions::frame_selection};

/// The prefab that the view was last aimed at, and where it had looked before the first.
#[derive(Resource, Default)]
pub(super) struct Visit(Option<(DocumentId, Orbit, Flat)>);

/// The entities of the prefab that is being edited, if one is.
pub(super) fn members(world: &World) -> Option<EntityHashSet> {
    let root = Documents::live_root(world, Documents::isolated(world)?)?;
    let linked = world.get::<SceneFileInstance>(root)?.entities().into_iter();
    let tops = linked.filter(|it| world.get::<ChildOf>(*it).is_none());
    Some(tops.flat_map(|it| tree(world, it)).collect())
}

/// Frames a prefab that has just been opened, and goes back when it is left.
pub(super) fn follow(world: &mut World) {
    let (now, before) = (Documents::isolated(world), world.resource::<Visit>().0);
    if now == before.map(|(id, ..)| id) {
        return;
    }
    let mut view = world.resource_mut::<SceneView>();
    let (orbit, flat) = before.map_or((view.orbit, view.flat), |(_, orbit, flat)| (orbit, flat));
    (view.orbit, view.flat) = (orbit, flat);
    world.resource_mut::<Visit>().0 = now.map(|id| (id, orbit, flat));
    if now.is_some() {
        frame_selection(world);
    }
}

pub(super) fn paint_frame(ui: &egui::Ui, world: &World, rect: egui::Rect) {
    if Documents::isolated(world).is_some() {
        ui.painter().rect_stroke(
            rect,
            0,
            (2.0, theme::scene_colors().prefab),
            egui::StrokeKind::Inside,
        );
    }
}
