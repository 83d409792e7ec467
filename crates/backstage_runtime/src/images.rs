//! Which images the renderer takes where it needs a plain texture. It panics on any other.

use bevy::{
    prelude::*,
    render::render_resource::{
        TextureDimension, TextureSampleType, TextureViewDimension, WgpuFeatures,
    },
};

/// Whether it is one 2D picture, and no cube map, array or volume.
pub fn is_flat(image: &Image) -> bool {
    let (texture, view) = (
        &image.texture_descriptor,
        image.texture_view_descriptor.as_ref(),
    );
    view.and_then(|it| it.dimension)
        .is_none_or(|it| it == TextureViewDimension::D2)
        && texture.dimension == TextureDimension::D2
        && texture.size.depth_or_array_layers == 1
}

/// Whether it is flat, and a GPU with these features can blend its pixels.
pub fn is_plain(image: &Image, gpu: WgpuFeatures) -> bool {
    let filtered = Some(TextureSampleType::Float { filterable: true });
    is_flat(image) && image.texture_descriptor.format.sample_type(None, Some(gpu)) == filtered
}

/// Whether an image has arrived, and is such a one. One that only the renderer has any longer cannot
/// be looked at, and is taken to be.
#[cfg(any(feature = "particles", feature = "shader"))]
pub(crate) fn can_bind(
    image: &Handle<Image>,
    images: &Assets<Image>,
    server: &AssetServer,
) -> bool {
    images.get(image).map_or_else(
        || server.is_loaded(image),
        |it| is_plain(it, WgpuFeatures::empty()),
    )
}
