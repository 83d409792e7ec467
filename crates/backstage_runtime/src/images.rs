//! Which images a shader of ours can be given.

use bevy::{
    prelude::*,
    render::render_resource::{TextureDimension, TextureSampleType, TextureViewDimension},
};

/// Whether the renderer would take it as a plain 2D texture, and not panic.
fn is_plain(image: &Image) -> bool {
    let (texture, view) = (
        &image.texture_descriptor,
        image.texture_view_descriptor.as_ref(),
    );
    let flat = view
        .and_then(|it| it.dimension)
        .is_none_or(|it| it == TextureViewDimension::D2);
    let filtered = Some(TextureSampleType::Float { filterable: true });
    flat && texture.dimension == TextureDimension::D2
        && texture.size.depth_or_array_layers == 1
        && texture.format.sample_type(None, None) == filtered
}

/// Whether an image has arrived, and is such a one. One that only the renderer has any longer cannot
/// be looked at, and is taken to be.
pub(crate) fn can_bind(
    image: &Handle<Image>,
    images: &Assets<Image>,
    server: &AssetServer,
) -> bool {
    images
        .get(image)
        .map_or_else(|| server.is_loaded(image), is_plain)
}
