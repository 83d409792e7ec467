//! Brings the picture of a stage back from the GPU, once all in it can be drawn.
//!
//! Bevy's own `Readback` cannot tell when that is, and the game's observers would hear of it.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use bevy::{
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        render_asset::RenderAssets,
        render_resource::{
            BufferDescriptor, BufferUsages, CachedPipelineState, MapMode, PipelineCache,
            TexelCopyBufferInfo, TexelCopyBufferLayout,
        },
        renderer::{RenderDevice, RenderQueue},
        texture::GpuImage,
    },
};
use image::RgbaImage;

/// A mesh takes a few frames from being spawned to asking for its pipeline.
const CALM_FRAMES: u32 = 4;
/// How long to wait for a pipeline that is not being compiled. Its shader may never come.
const MOST_IDLE_FRAMES: u32 = 90;

/// Holds the picture once it has come, or none if the GPU has failed.
type Film = OnceLock<Option<RgbaImage>>;

struct Shot {
    image: AssetId<Image>,
    film: Weak<Film>,
    calm: u32,
    idle: u32,
}

/// The same one is in both worlds. An app that does not render has none.
#[derive(Resource, Clone, Default)]
pub(crate) struct Shutter(Arc<Mutex<Option<Shot>>>);

impl Shutter {
    /// Asks for the pixels of an image that a camera draws into, in place of any earlier wish.
    pub fn release(&self, image: AssetId<Image>) -> Arc<Film> {
        let film = Arc::default();
        let shot = Shot {
            image,
            film: Arc::downgrade(&film),
            calm: 0,
            idle: 0,
        };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(shot);
        film
    }
}

fn take_picture(
    shutter: Res<Shutter>,
    (pipelines, images): (Res<PipelineCache>, Res<RenderAssets<GpuImage>>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let mut wanted = shutter.0.lock().unwrap_or_else(PoisonError::into_inner);
    wanted.take_if(|it| it.film.strong_count() == 0);
    let Some((image, shot)) = wanted
        .as_mut()
        .and_then(|it| Some((images.get(it.image)?, it)))
    else {
        return;
    };
    let is_compiling = pipelines
        .pipelines()
        .any(|it| matches!(it.state, CachedPipelineState::Creating(_)));
    shot.idle += u32::from(!is_compiling);
    let is_waiting = shot.idle < MOST_IDLE_FRAMES && pipelines.waiting_pipelines().next().is_some();
    shot.calm = if is_compiling || is_waiting {
        0
    } else {
        shot.calm + 1
    };
    let Some(Shot { film, .. }) = wanted.take_if(|it| it.calm > CALM_FRAMES) else {
        return;
    };
    let size = image.size;
    let row_bytes = RenderDevice::align_copy_bytes_per_row(size.width as usize * 4);
    let buffer = device.create_buffer(&BufferDescriptor {
        label: Some("thumbnail"),
        size: row_bytes as u64 * u64::from(size.height),
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = TexelCopyBufferLayout {
        bytes_per_row: Some(row_bytes as u32),
        ..default()
    };
    let mut encoder = device.create_command_encoder(&default());
    encoder.copy_texture_to_buffer(
        image.texture.as_image_copy(),
        TexelCopyBufferInfo {
            buffer: &buffer,
            layout,
        },
        size,
    );
    queue.submit([encoder.finish()]);
    buffer
        .clone()
        .slice(..)
        .map_async(MapMode::Read, move |result| {
            let pixels = result.ok().and_then(|()| {
                let bytes = buffer.slice(..).get_mapped_range();
                let rows = Vec::from_iter(
                    bytes
                        .chunks(row_bytes)
                        .map(|it| &it[..size.width as usize * 4]),
                );
                RgbaImage::from_raw(size.width, size.height, rows.concat())
            });
            film.upgrade().map(|it| it.set(pixels));
        });
}

pub(crate) fn plugin(app: &mut App) {
    let shutter = Shutter::default();
    if let Some(render) = app.get_sub_app_mut(RenderApp) {
        render
            .insert_resource(shutter.clone())
            .add_systems(Render, take_picture.in_set(RenderSystems::Cleanup));
        app.insert_resource(shutter);
    }
}
