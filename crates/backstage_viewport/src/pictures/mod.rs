//! Pictures of the game for programs: what a camera draws, and which entities that is made of.

mod shutter;
mod viewpoint;

use bevy::{
    prelude::*,
    render::render_resource::{TextureFormat, TextureUsages},
};

pub use shutter::{Film, Shutter};
pub use viewpoint::{Layer, Viewpoint};

use crate::scene::camera::Offscreen;
pub use crate::{
    game::{game_area, keep_drawing},
    scene::picking::{
        surfaces::{Cutout, Surface, Triangles},
        whole_of,
    },
};

/// An image for a camera to draw into, which a [`Shutter`] can read. None in an app without images.
pub fn new_target(world: &mut World, size_px: UVec2) -> Option<Handle<Image>> {
    let mut image = Image::new_target_texture(1, 1, TextureFormat::Rgba8UnormSrgb, None);
    (image.data, image.copy_on_resize) = (None, false);
    let texture = &mut image.texture_descriptor;
    (texture.size.width, texture.size.height) = size_px.into();
    texture.usage |= TextureUsages::COPY_SRC;
    Some(world.get_resource_mut::<Assets<Image>>()?.add(image))
}

/// A camera of the editor's own, which draws while the editor is awake. It has to be
/// [removed](Self::remove), not just dropped.
pub struct Lookout(Offscreen);

impl Lookout {
    /// Sets one up to draw into an image, lit and graded as by the game's own camera.
    pub fn new(
        world: &mut World,
        is_2d: bool,
        camera: (Transform, Projection),
        image: Handle<Image>,
    ) -> Self {
        Self(Offscreen::for_picture(world, is_2d, camera, image))
    }

    /// Despawns it.
    pub fn remove(self, world: &mut World) {
        self.0.remove(world);
    }
}
