//! The infinite grid: one triangle over the view, whose every pixel finds the plane behind it.

use backstage_ui::theme;
use bevy::{
    asset::load_embedded_asset,
    core_pipeline::{
        FullscreenShader,
        core_3d::{
            CORE_3D_DEPTH_FORMAT,
            graph::{Core3d, Node3d},
        },
    },
    ecs::query::QueryItem,
    prelude::*,
    render::{
        Render, RenderSystems,
        render_graph::{
            NodeRunError, RenderGraphContext, RenderGraphExt, RenderLabel, ViewNode, ViewNodeRunner,
        },
        render_resource::{binding_types::uniform_buffer_sized, *},
        renderer::RenderContext,
        view::{ExtractedView, ViewDepthTexture, ViewTarget},
    },
};

use super::{Drawing, Sight, main_entity};
use crate::scene::sight::NEAR;

/// It lies on the game's picture and not on the theme's surfaces: lighter than Bevy's clear colour,
/// and darker than most ground in daylight.
const LINE_COLOR: egui::Color32 = egui::Color32::from_gray(95);

#[derive(RenderLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct GridPass;

/// The pipeline for each sample count that the view has had.
#[derive(Resource, Default)]
struct Pipelines(Vec<(u32, CachedRenderPipelineId)>);

fn layout() -> BindGroupLayoutDescriptor {
    let entries =
        BindGroupLayoutEntries::single(ShaderStages::FRAGMENT, uniform_buffer_sized(false, None));
    BindGroupLayoutDescriptor::new("backstage_grid", &entries)
}

/// The shader's `Grid`. It works in the grid's own space, where the plane is at a Z of zero.
fn uniform(sight: &Sight, pixels_per_point: f32) -> Vec<u8> {
    let axes = match sight.grid_normal() {
        Dir3::X => [2, 1, 0],
        Dir3::Z => [0, 1, 2],
        _ => [0, 2, 1],
    };
    let local = |it: Vec3| Vec3::from(axes.map(|axis| it[axis]));
    let color = |it| theme::to_bevy(it).to_linear().to_vec4();
    let (eye, half) = (sight.eye, sight.rect.size() / 2.0 * sight.scale_at(1.0));
    let fields = [
        local(eye.translation).extend(sight.distance),
        local(eye.right() * half.x).extend(pixels_per_point),
        local(eye.up() * half.y).extend(NEAR),
        local(*eye.forward()).extend(sight.reach_behind()),
        color(LINE_COLOR),
        color(theme::scene_colors().axes[axes[0]]),
        color(theme::scene_colors().axes[axes[1]]),
    ];
    fields
        .iter()
        .flat_map(Vec4::to_array)
        .flat_map(f32::to_ne_bytes)
        .collect()
}

fn prepare(
    drawing: Res<Drawing>,
    mut pipelines: ResMut<Pipelines>,
    cache: Res<PipelineCache>,
    vertex: Res<FullscreenShader>,
    assets: Res<AssetServer>,
    views: Query<(&ExtractedView, &Msaa), With<Camera3d>>,
) {
    let own = views
        .iter()
        .find(|(view, _)| main_entity(view) == drawing.view);
    let count = own.map(|(_, msaa)| msaa.samples());
    let Some(count) = count.filter(|count| pipelines.0.iter().all(|(it, _)| it != count)) else {
        return;
    };
    let pipeline = cache.queue_render_pipeline(RenderPipelineDescriptor {
        label: Some("backstage_grid".into()),
        layout: vec![layout()],
        vertex: vertex.to_vertex_state(),
        depth_stencil: Some(DepthStencilState {
            format: CORE_3D_DEPTH_FORMAT,
            depth_write_enabled: false,
            depth_compare: CompareFunction::GreaterEqual,
            stencil: default(),
            bias: default(),
        }),
        multisample: MultisampleState { count, ..default() },
        fragment: Some(FragmentState {
            shader: load_embedded_asset!(&*assets, "grid.wgsl"),
            targets: vec![Some(ColorTargetState {
                format: TextureFormat::bevy_default(),
                blend: Some(BlendState::ALPHA_BLENDING),
                write_mask: ColorWrites::COLOR,
            })],
            ..default()
        }),
        ..default()
    });
    pipelines.0.push((count, pipeline));
}

#[derive(Default)]
struct GridNode;

impl ViewNode for GridNode {
    type ViewQuery = (
        &'static ExtractedView,
        &'static Msaa,
        &'static ViewTarget,
        &'static ViewDepthTexture,
    );

    fn run(
        &self,
        _: &mut RenderGraphContext,
        context: &mut RenderContext,
        (view, msaa, target, depth): QueryItem<Self::ViewQuery>,
        world: &World,
    ) -> Result<(), NodeRunError> {
        let (drawing, cache) = (
            world.resource::<Drawing>(),
            world.resource::<PipelineCache>(),
        );
        let Some(sight) = drawing.grid.filter(|_| main_entity(view) == drawing.view) else {
            return Ok(());
        };
        let id = world
            .resource::<Pipelines>()
            .0
            .iter()
            .find(|(it, _)| *it == msaa.samples());
        let Some(pipeline) = id.and_then(|(_, id)| cache.get_render_pipeline(*id)) else {
            return Ok(());
        };
        let device = context.render_device();
        let buffer = device.create_buffer_with_data(&BufferInitDescriptor {
            label: Some("backstage_grid"),
            contents: &uniform(&sight, drawing.pixels_per_point),
            usage: BufferUsages::UNIFORM,
        });
        let entries = BindGroupEntries::single(buffer.as_entire_binding());
        let group = device.create_bind_group(
            "backstage_grid",
            &cache.get_bind_group_layout(&layout()),
            &entries,
        );
        let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
            label: Some("backstage_grid"),
            color_attachments: &[Some(target.get_color_attachment())],
            depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
            ..default()
        });
        pass.set_render_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        Ok(())
    }
}

pub(super) fn add(render: &mut SubApp) {
    let prepare = prepare.run_if(|drawing: Res<Drawing>| drawing.grid.is_some());
    render
        .init_resource::<Pipelines>()
        .add_systems(Render, prepare.in_set(RenderSystems::Prepare))
        .add_render_graph_node::<ViewNodeRunner<GridNode>>(Core3d, GridPass)
        .add_render_graph_edges(
            Core3d,
            (
                Node3d::MainTransmissivePass,
                GridPass,
                Node3d::MainTransparentPass,
            ),
        );
}
