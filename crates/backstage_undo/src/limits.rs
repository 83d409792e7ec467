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

/// What the support for another crate has edits refuse, as that crate would panic. Each function gives a reason.
#[derive(Resource, Default)]
#[non_exhaustive]
pub struct EditLimits {
    /// For a component's value, and the entity that is to get it if that is known.
    pub values: Vec<fn(&World, Option<Entity>, &dyn Reflect) -> Option<&'static str>>,
    /// For an entity that is to be deleted, duplicated, moved or put into a file, or to lose a component.
    pub fixtures: Vec<fn(EntityRef) -> Option<&'static str>>,
}

/// More tiles of one sprite take Bevy seconds, and from some number on it never finishes.
const MOST_TILES: f32 = 1e6;

const FLATTENED: &str = "a camera or a light that points somewhere cannot be scaled to zero";

pub(crate) fn check_fixtures(world: &World, entities: &[Entity]) -> Result<(), EditError> {
    let rules = world
        .get_resource::<EditLimits>()
        .map_or(&[][..], |it| &it.fixtures);
    let objection = |it: &Entity| {
        rules
            .iter()
            .find_map(|rule| rule(world.get_entity(*it).ok()?))
    };
    (entities.iter().find_map(objection)).map_or(Ok(()), |why| Err(EditError::new(why)))
}

fn is_flat(transform: &Transform) -> bool {
    transform.scale.abs().min_element() < 1e-6
}

fn is_flattened(world: &World, entity: Entity) -> bool {
    let above = ancestors(world, entity).map_while(|it| world.get(it));
    above.chain(world.get(entity)).any(is_flat)
}

/// Whether Bevy asks an entity of this tree which way it faces.
fn holds_direction(world: &World, top: Entity) -> bool {
    let has_direction = |it: EntityRef| {
        it.contains::<Camera>() || it.contains::<DirectionalLight>() || it.contains::<SpotLight>()
    };
    (tree(world, top).into_iter()).any(|it| world.get_entity(it).is_ok_and(has_direction))
}

/// For an entity that has just got its parent.
pub(crate) fn check_place(world: &World, entity: Entity) -> Result<(), EditError> {
    match is_flattened(world, entity) && holds_direction(world, entity) {
        true => Err(EditError::new(FLATTENED)),
        false => Ok(()),
    }
}

/// About how many tiles a sprite is drawn in.
fn tiles(world: &World, sprite: &Sprite) -> Option<f32> {
    let layouts = world.get_resource::<Assets<TextureAtlasLayout>>();
    let frame = || {
        Some(
            sprite
                .texture_atlas
                .as_ref()?
                .texture_rect(layouts?)?
                .as_rect()
                .size(),
        )
    };
    let image = || {
        Some(
            world
                .get_resource::<Assets<Image>>()?
                .get(&sprite.image)?
                .size_f32(),
        )
    };
    // An image that is still loading gets the benefit of the doubt.
    let source = frame().or(sprite.rect.map(|it| it.size())).or_else(image);
    let source = source.unwrap_or(Vec2::splat(256.0));
    let count = |tile: Vec2, stretch: f32| {
        let tile = (tile * stretch.max(0.001)).max(Vec2::ONE);
        (sprite.custom_size.unwrap_or(source) / tile).max(Vec2::ONE)
    };
    match &sprite.image_mode {
        &SpriteImageMode::Tiled {
            tile_x,
            tile_y,
            stretch_value,
        } => {
            let counts = count(source, stretch_value);
            Some(Vec2::select(BVec2::new(tile_x, tile_y), counts, Vec2::ONE).element_product())
        }
        SpriteImageMode::Sliced(slicer) => {
            let middle = source - slicer.border.min_inset - slicer.border.max_inset;
            let counts = |mode| match mode {
                SliceScaleMode::Tile { stretch_value } => count(middle, stretch_value),
                SliceScaleMode::Stretch => Vec2::ONE,
            };
            Some(
                counts(slicer.center_scale_mode).element_product()
                    + counts(slicer.sides_scale_mode).element_sum(),
            )
        }
        _ => None,
    }
}

pub(crate) fn check(
    world: &World,
    entity: Option<Entity>,
    value: &dyn Reflect,
) -> Result<(), EditError> {
    objection(world, entity, value).map_or(Ok(()), |why| Err(EditError::new(why)))
}

fn objection(world: &World, entity: Option<Entity>, value: &dyn Reflect) -> Option<&'static str> {
    let when = |is_bad: bool, why| is_bad.then_some(why);
    let mut others = world
        .get_resource::<EditLimits>()
        .into_iter()
        .flat_map(|it| &it.values);
    if let Some(why) = others.find_map(|it| it(world, entity, value)) {
        return Some(why);
    }
    if value.is::<bevy::window::PrimaryWindow>() {
        return when(
            world.get::<Window>(entity?).is_none(),
            "only a window can be the primary one",
        );
    }
    if let Some(sprite) = value.downcast_ref() {
        return when(
            tiles(world, sprite)? > MOST_TILES,
            "a sprite can have at most a million tiles",
        );
    }
    if value.is::<Camera>()
        || value.is::<Camera2d>()
        || value.is::<Camera3d>()
        || value.is::<DirectionalLight>()
        || value.is::<SpotLight>()
    {
        return when(is_flattened(world, entity?), FLATTENED);
    }
    if let Some(transform) = value.downcast_ref::<Transform>() {
        return when(
            is_flat(transform) && holds_direction(world, entity?),
            FLATTENED,
        );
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
