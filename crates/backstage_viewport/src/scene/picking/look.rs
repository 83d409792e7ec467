//! The parts of a mesh that its material does not draw.

use bevy::{math::Affine2, prelude::*, render::render_resource::Face, sprite_render::AlphaMode2d};

use super::{LEAST_ALPHA, alpha_at};

/// What a material leaves out.
#[derive(Default)]
pub(super) struct Look<'a> {
    pub culls_backs: bool,
    /// A texture with holes, how it is laid on, and the least alpha that is drawn.
    pub cutout: Option<(&'a Image, Affine2, f32)>,
}

impl<'a> Look<'a> {
    /// A material of the game's own is taken to have two sides and no holes.
    pub fn of(world: &'a World, entity: Entity) -> Self {
        let image =
            |it: &Option<Handle<Image>>| world.get_resource::<Assets<Image>>()?.get(it.as_ref()?);
        let standard = || {
            let handle = world.get::<MeshMaterial3d<StandardMaterial>>(entity)?;
            let it = world
                .get_resource::<Assets<StandardMaterial>>()?
                .get(handle)?;
            let least = match it.alpha_mode {
                AlphaMode::Opaque => None,
                AlphaMode::Mask(least) => Some(least),
                _ => Some(LEAST_ALPHA),
            };
            let cutout = image(&it.base_color_texture).zip(least);
            Some(Self {
                culls_backs: it.cull_mode == Some(Face::Back),
                cutout: cutout.map(|(image, least)| (image, it.uv_transform, least)),
            })
        };
        let flat = || {
            let handle = world.get::<MeshMaterial2d<ColorMaterial>>(entity)?;
            let it = world.get_resource::<Assets<ColorMaterial>>()?.get(handle)?;
            let least = match it.alpha_mode {
                AlphaMode2d::Opaque => return None,
                AlphaMode2d::Mask(least) => least,
                AlphaMode2d::Blend => LEAST_ALPHA,
            };
            Some(Self {
                culls_backs: false,
                cutout: Some((image(&it.texture)?, it.uv_transform, least)),
            })
        };
        standard().or_else(flat).unwrap_or_default()
    }

    pub fn is_hole(&self, uv: Vec2) -> bool {
        self.cutout.is_some_and(|(image, laid_on, least)| {
            let texel = laid_on.transform_point2(uv).fract_gl() * image.size_f32();
            alpha_at(image, texel).is_some_and(|it| it < least)
        })
    }
}
