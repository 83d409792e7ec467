//! Values of the engine's components that make Bevy or the GPU driver panic or hang, and so are refused
//! in edits and in files.

use backstage_core::entities::{ancestors, tree};
use backstage_scene::ComponentLimits;
use bevy::{
    light::{CascadeShadowConfig, cluster::ClusterConfig},
    prelude::*,
    render::{render_resource::TextureFormat, renderer::RenderAdapter},
    text::LineHeight,
};

use crate::EditError;

pub(crate) fn check(
    world: &World,
    entity: Option<Entity>,
    value: &dyn Reflect,
) -> Result<(), EditError> {
    objection(world, entity, value).map_or(Ok(()), |why| Err(EditError::new(why)))
}

fn objection(world: &World, entity: Option<Entity>, value: &dyn Reflect) -> Option<&'static str> {
    let when = |is_bad: bool, why| is_bad.then_some(why);
    let is_flat = |it: &Transform| it.scale.abs().min_element() < 1e-6;
    let flattened = "a camera or a light that points somewhere cannot be scaled to zero";
    if value.is::<Camera>()
        || value.is::<Camera2d>()
        || value.is::<Camera3d>()
        || value.is::<DirectionalLight>()
        || value.is::<SpotLight>()
    {
        let above = ancestors(world, entity?).map_while(|it| world.get(it));
        return when(above.chain(world.get(entity?)).any(is_flat), flattened);
    }
    if let Some(transform) = value.downcast_ref::<Transform>() {
        let has_direction = |it: EntityRef| {
            it.contains::<Camera>()
                || it.contains::<DirectionalLight>()
                || it.contains::<SpotLight>()
        };
        let mut below = tree(world, entity.filter(|_| is_flat(transform))?)
            .into_iter()
            .filter_map(|it| world.get_entity(it).ok());
        return when(below.any(has_direction), flattened);
    }
    if let Some(msaa) = value.downcast_ref::<Msaa>() {
        let adapter = world.get_resource::<RenderAdapter>()?;
        let formats = [
            TextureFormat::Rgba8UnormSrgb,
            TextureFormat::Rgba16Float,
            TextureFormat::Depth32Float,
        ];
        let supports = |it| {
            adapter
                .get_texture_format_features(it)
                .flags
                .sample_count_supported(msaa.samples())
        };
        return when(
            !formats.into_iter().all(supports),
            "this GPU does not support that many samples",
        );
    }
    if let Some(clusters) = value.downcast_ref::<ClusterConfig>() {
        let (total, slices) = match clusters {
            ClusterConfig::FixedZ {
                total, z_slices, ..
            } => (u128::from(*total), *z_slices),
            ClusterConfig::XYZ { dimensions, .. } => (
                dimensions.to_array().map(u128::from).into_iter().product(),
                dimensions.z,
            ),
            _ => return None,
        };
        return when(
            slices == 0 || total < slices.into() || total > 4096,
            "there must be 1 to 4096 clusters, and no more slices than that",
        );
    }
    if let Some(cascades) = value.downcast_ref::<CascadeShadowConfig>() {
        return when(
            cascades.bounds.is_empty(),
            "a light needs at least one cascade",
        );
    }
    let is_legible = |size: f32| size > 0.0 && size <= 2048.0;
    if let Some(font) = value.downcast_ref::<TextFont>() {
        return when(
            !is_legible(font.font_size),
            "a font size must be above 0 and at most 2048",
        );
    }
    if let Some(LineHeight::Px(height) | LineHeight::RelativeToFont(height)) = value.downcast_ref()
    {
        return when(
            !is_legible(*height),
            "a line height must be above 0 and at most 2048",
        );
    }
    None
}

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(ComponentLimits(|world, entity, value| {
        objection(world, Some(entity), value)
    }));
}
