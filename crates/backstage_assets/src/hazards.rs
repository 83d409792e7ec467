//! Assets that load, and then make Bevy panic. Once the editor has been opened, they are set aside.

use backstage_core::notices::Notices;
use bevy::{prelude::*, render::renderer::RenderDevice};

use crate::index::AssetIndex;

/// Bevy panics on a texture that the GPU refuses. One inside a glTF is not known until it has loaded.
fn replace_huge_images(
    mut events: MessageReader<AssetEvent<Image>>,
    mut images: ResMut<Assets<Image>>,
    (server, device): (Res<AssetServer>, Res<RenderDevice>),
    mut notices: ResMut<Notices>,
) {
    for event in events.read() {
        if let AssetEvent::Added { id } | AssetEvent::Modified { id } = *event
            && let Some(size) = images.get(id).map(Image::size)
            && size.max_element() > device.limits().max_texture_dimension_2d
            && let Some(path) = server.get_path(id)
        {
            let _ = images.insert(id, Image::default());
            notices.warn(format!(
                "`{}` has {} by {} pixels, which is more than this GPU takes. It shows as white.",
                path.to_string().trim_start_matches("./"),
                size.x,
                size.y
            ));
        }
    }
}

/// Bevy's loader takes any bytes for a sound, and its player panics on those that it cannot decode.
#[cfg(feature = "audio")]
fn remove_damaged_sounds(
    waiting: Query<&AudioPlayer, (Without<AudioSink>, Without<SpatialAudioSink>)>,
    mut sounds: ResMut<Assets<AudioSource>>,
    mut notices: ResMut<Notices>,
    mut tried: Local<Vec<std::sync::Weak<[u8]>>>,
) {
    for AudioPlayer(handle) in &waiting {
        let Some(bytes) = sounds.get(handle).map(|it| it.bytes.clone()) else {
            continue;
        };
        let weak = std::sync::Arc::downgrade(&bytes);
        if tried.iter().any(|it| it.ptr_eq(&weak)) {
            continue;
        } else if crate::previews::sound::decodes(bytes) {
            tried.retain(|it| it.strong_count() > 0);
            tried.push(weak);
        } else {
            sounds.remove(handle);
            let name = handle
                .path()
                .map_or("A sound".into(), |it| format!("`{it}`"));
            notices.warn(format!(
                "{name} cannot be decoded, and stays silent. Without the editor, Bevy panics on it."
            ));
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let was_opened = |index: Res<AssetIndex>| index.is_started();
    app.add_systems(
        Last,
        replace_huge_images.run_if(was_opened.and(resource_exists::<RenderDevice>)),
    );
    // Sounds start after that set.
    #[cfg(feature = "audio")]
    app.add_systems(
        PostUpdate,
        remove_damaged_sounds
            .run_if(was_opened.and(resource_exists::<Assets<AudioSource>>))
            .before(TransformSystems::Propagate),
    );
}
