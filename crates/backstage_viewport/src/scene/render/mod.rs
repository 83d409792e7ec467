//! What the renderer does for the Scene view alone: the grid, the outline, and a second drawing of
//! the game's UI. Leans on Bevy's render graphs and phases.
//!
//! These are passes of their own and not entities, so no camera of the game can come to see them.

mod grid;
mod mirror;
mod outline;

use std::sync::Arc;

use backstage_core::schedule::{EditorFrame, EditorSystems};
use bevy::{
    asset::embedded_asset,
    core_pipeline::{core_2d::Transparent2d, core_3d::Transparent3d},
    ecs::entity::EntityHashSet,
    gizmos::config::GizmoMeshConfig,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        extract_resource::{ExtractResource, ExtractResourcePlugin},
        render_phase::{SortedPhaseItem, ViewSortedRenderPhases},
        view::ExtractedView,
    },
};

use super::Sight;

/// What the Scene view wants drawn in this frame. Entities are those of the main world.
#[derive(Resource, ExtractResource, Clone, Default)]
pub(super) struct Drawing {
    /// The camera of the view, if that is showing.
    pub view: Option<Entity>,
    pub outline: Option<Entity>,
    pub pixels_per_point: f32,
    pub grid: Option<Sight>,
    pub hides_gizmos: bool,
    /// The render entities of the cameras whose UI is drawn again, and where, in physical pixels.
    pub mirrors: Vec<(Entity, Rect)>,
    pub hidden: Option<Arc<EntityHashSet>>,
    /// The entities of the prefab that is being edited.
    pub members: Option<Arc<EntityHashSet>>,
    /// Whether the Scene view is showing and the Game view is not.
    pub is_alone: bool,
}

impl Drawing {
    pub fn shows(&self, entity: Entity) -> bool {
        self.hidden.as_ref().is_none_or(|it| !it.contains(&entity))
            && self.members.as_ref().is_none_or(|it| it.contains(&entity))
    }
}

fn main_entity(view: &ExtractedView) -> Option<Entity> {
    Some(view.retained_view_entity.main_entity.id())
}

fn leave_out_gizmos<P: SortedPhaseItem>(
    drawing: Res<Drawing>,
    mut phases: If<ResMut<ViewSortedRenderPhases<P>>>,
    gizmos: Query<(), With<GizmoMeshConfig>>,
) {
    for (view, phase) in phases.iter_mut() {
        if Some(view.main_entity.id()) == drawing.view {
            phase.items.retain(|it| !gizmos.contains(it.entity()));
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let begin_frame = |mut drawing: ResMut<Drawing>| *drawing = default();
    app.init_resource::<Drawing>()
        .add_systems(EditorFrame, begin_frame.in_set(EditorSystems::Withdraw));
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    embedded_asset!(app, "grid.wgsl");
    embedded_asset!(app, "outline.wgsl");
    app.add_plugins(ExtractResourcePlugin::<Drawing>::default());
    let render = app.sub_app_mut(RenderApp);
    let without_gizmos = (
        leave_out_gizmos::<Transparent3d>,
        leave_out_gizmos::<Transparent2d>,
    )
        .run_if(|drawing: Res<Drawing>| drawing.hides_gizmos)
        .after(RenderSystems::Queue)
        .before(RenderSystems::PhaseSort);
    render
        .init_resource::<Drawing>()
        .add_systems(Render, without_gizmos);
    grid::add(render);
    outline::add(render);
    mirror::add(render);
}
