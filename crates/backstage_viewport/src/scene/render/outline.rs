//! Turns a picture of the selection alone into its outline.
//!
//! The picture is drawn with the game's own materials, so the outline follows skinning, cut-out
//! textures, a sprite's pixels and a vertex shader of the game's.

use bevy::{
    asset::load_embedded_asset,
    core_pipeline::{
        FullscreenShader,
        core_2d::graph::{Core2d, Node2d},
        core_3d::graph::{Core3d, Node3d},
    },
    ecs::query::QueryItem,
    prelude::*,
    render::{
        Render, RenderSystems,
        render_graph::{
            NodeRunError, RenderGraphContext, RenderGraphExt, RenderLabel, ViewNode, ViewNodeRunner,
        },
        render_resource::{binding_types::texture_2d, *},
        renderer::RenderContext,
        view::{ExtractedView, ViewTarget},
    },
    shader::ShaderDefVal,
};

use super::{Drawing, main_entity};

/// In logical pixels.
const WIDTH: f32 = 2.0;

#[derive(RenderLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct OutlinePass;

/// The pipeline for each width in physical pixels that the outline has had.
#[derive(Resource, Default)]
struct Pipelines(Vec<(u32, CachedRenderPipelineId)>);

fn width_px(drawing: &Drawing) -> u32 {
    (WIDTH * drawing.pixels_per_point).round().max(1.0) as u32
}

fn layout() -> BindGroupLayoutDescriptor {
    let picture = texture_2d(TextureSampleType::Float { filterable: false });
    BindGroupLayoutDescriptor::new(
        "backstage_outline",
        &BindGroupLayoutEntries::single(ShaderStages::FRAGMENT, picture),
    )
}

fn prepare(
    drawing: Res<Drawing>,
    mut pipelines: ResMut<Pipelines>,
    cache: Res<PipelineCache>,
    vertex: Res<FullscreenShader>,
    assets: Res<AssetServer>,
) {
    let width = width_px(&drawing);
    if pipelines.0.iter().any(|(it, _)| *it == width) {
        return;
    }
    let pipeline = cache.queue_render_pipeline(RenderPipelineDescriptor {
        label: Some("backstage_outline".into()),
        layout: vec![layout()],
        vertex: vertex.to_vertex_state(),
        fragment: Some(FragmentState {
            shader: load_embedded_asset!(&*assets, "outline.wgsl"),
            shader_defs: vec![ShaderDefVal::UInt("WIDTH_PX".into(), width)],
            targets: vec![Some(TextureFormat::bevy_default().into())],
            ..default()
        }),
        ..default()
    });
    pipelines.0.push((width, pipeline));
}

#[derive(Default)]
struct OutlineNode;

impl ViewNode for OutlineNode {
    type ViewQuery = (&'static ExtractedView, &'static ViewTarget);

    fn run(
        &self,
        _: &mut RenderGraphContext,
        context: &mut RenderContext,
        (view, target): QueryItem<Self::ViewQuery>,
        world: &World,
    ) -> Result<(), NodeRunError> {
        let (drawing, cache) = (
            world.resource::<Drawing>(),
            world.resource::<PipelineCache>(),
        );
        if main_entity(view) != drawing.outline {
            return Ok(());
        }
        let textures = target.post_process_write();
        let group = context.render_device().create_bind_group(
            "backstage_outline",
            &cache.get_bind_group_layout(&layout()),
            &BindGroupEntries::single(textures.source),
        );
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("backstage_outline"),
            color_attachments: &[Some(RenderPassColorAttachment {
                view: textures.destination,
                depth_slice: None,
                resolve_target: None,
                ops: Operations::default(),
            })],
            ..default()
        });
        // Until the pipeline is ready, the pass leaves the picture clear.
        let id = world
            .resource::<Pipelines>()
            .0
            .iter()
            .find(|(it, _)| *it == width_px(drawing));
        if let Some(pipeline) = id.and_then(|(_, id)| cache.get_render_pipeline(*id)) {
            pass.set_render_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }
}

pub(super) fn add(render: &mut SubApp) {
    let prepare = prepare
        .run_if(|drawing: Res<Drawing>| drawing.view.is_some() && drawing.pixels_per_point > 0.0);
    render
        .init_resource::<Pipelines>()
        .add_systems(Render, prepare.in_set(RenderSystems::Prepare))
        .add_render_graph_node::<ViewNodeRunner<OutlineNode>>(Core3d, OutlinePass)
        .add_render_graph_edges(
            Core3d,
            (
                Node3d::Tonemapping,
                OutlinePass,
                Node3d::EndMainPassPostProcessing,
            ),
        )
        .add_render_graph_node::<ViewNodeRunner<OutlineNode>>(Core2d, OutlinePass)
        .add_render_graph_edges(
            Core2d,
            (
                Node2d::Tonemapping,
                OutlinePass,
                Node2d::EndMainPassPostProcessing,
            ),
        );
}
