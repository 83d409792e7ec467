//! Draws the UI of the game's cameras a second time, into the Scene view.
//!
//! A node has one camera. Giving it the editor's would lay it out anew and take it out of the Game
//! view, so the draws that Bevy has prepared are repeated instead, through another viewport.

use bevy::{
    core_pipeline::core_2d::graph::{Core2d, Node2d},
    ecs::query::QueryItem,
    prelude::*,
    render::{
        Render, RenderSystems,
        render_graph::{
            NodeRunError, RenderGraphContext, RenderGraphExt, RenderLabel, ViewNode, ViewNodeRunner,
        },
        render_phase::{PhaseItem, ViewSortedRenderPhases},
        render_resource::RenderPassDescriptor,
        renderer::RenderContext,
        view::{ExtractedView, ViewTarget},
    },
    ui_render::{TransparentUi, UiCameraView},
};

use super::{Drawing, main_entity};

#[derive(RenderLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct MirrorPass;

/// Both views share the draws, so a node can be left out only while the Game view is not showing.
fn leave_out_hidden(
    drawing: Res<Drawing>,
    mut phases: If<ResMut<ViewSortedRenderPhases<TransparentUi>>>,
) {
    for phase in phases.values_mut() {
        phase
            .items
            .retain(|it| drawing.shows(it.main_entity().id()));
    }
}

#[derive(Default)]
struct MirrorNode;

impl ViewNode for MirrorNode {
    type ViewQuery = (&'static ExtractedView, &'static ViewTarget);

    fn run<'w>(
        &self,
        _: &mut RenderGraphContext,
        context: &mut RenderContext<'w>,
        (view, target): QueryItem<'w, '_, Self::ViewQuery>,
        world: &'w World,
    ) -> Result<(), NodeRunError> {
        let drawing = world.resource::<Drawing>();
        if main_entity(view) != drawing.view {
            return Ok(());
        }
        // wgpu refuses a viewport that is larger than this, or much farther away.
        let most = context.render_device().limits().max_texture_dimension_2d as f32;
        let is_allowed =
            |it: &Rect| it.size().max_element() <= most && it.min.abs().max_element() < most - 1.0;
        for (camera, area) in drawing.mirrors.iter().filter(|(_, it)| is_allowed(it)) {
            let ui = world.get::<UiCameraView>(*camera).map(|it| it.0);
            let phase = ui.and_then(|ui| {
                // Its pipelines are made for one format.
                let source = world
                    .get::<ExtractedView>(ui)
                    .filter(|it| it.hdr == view.hdr)?;
                let phases = world.get_resource::<ViewSortedRenderPhases<TransparentUi>>()?;
                phases.get(&source.retained_view_entity)
            });
            let Some((ui, phase)) = ui.zip(phase) else {
                continue;
            };
            let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
                label: Some("backstage_ui_mirror"),
                color_attachments: &[Some(target.get_unsampled_color_attachment())],
                ..default()
            });
            pass.set_viewport(
                area.min.x,
                area.min.y,
                area.width(),
                area.height(),
                0.0,
                1.0,
            );
            if let Err(error) = phase.render(&mut pass, world, ui) {
                error_once!("the Scene view cannot draw the game's UI: {error}");
            }
        }
        Ok(())
    }
}

pub(super) fn add(render: &mut SubApp) {
    let leave_out = leave_out_hidden
        .run_if(|it: Res<Drawing>| it.is_alone && it.hidden.is_some() && !it.mirrors.is_empty())
        .after(RenderSystems::Queue)
        .before(RenderSystems::PhaseSort);
    render
        .add_systems(Render, leave_out)
        .add_render_graph_node::<ViewNodeRunner<MirrorNode>>(Core2d, MirrorPass)
        .add_render_graph_edges(
            Core2d,
            (
                Node2d::EndMainPassPostProcessing,
                MirrorPass,
                Node2d::Upscaling,
            ),
        );
}
