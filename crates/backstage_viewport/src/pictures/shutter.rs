//! Brings a picture back from the GPU, once all in it can be drawn.
//!
//! Bevy's own `Readback` cannot tell when that is, and the game's observers would hear of it.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use bevy::{
    camera::NormalizedRenderTarget,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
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

use crate::scene::camera::ORDER;

/// A mesh takes a few frames from being spawned to asking for its pipeline.
const CALM_FRAMES: u32 = 4;
/// How long to wait for a pipeline that is not being compiled. Its shader may never come.
const MOST_IDLE_FRAMES: u32 = 90;

/// Holds the picture once it has come, or none if the GPU has failed. Dropping it ends the wish.
pub type Film = OnceLock<Option<RgbaImage>>;

struct Shot {
    image: Option<Handle<Image>>,
    /// A window whose cameras draw into the image meanwhile.
    diverted: Option<Entity>,
    film: Weak<Film>,
    calm: u32,
    idle: u32,
}

/// Takes pictures. The same one is in both worlds, and an app that does not render has none.
#[derive(Resource, Clone, Default)]
pub struct Shutter(Arc<Mutex<Vec<Shot>>>);

impl Shutter {
    /// Gives an app that renders a shutter, unless it has one.
    pub fn add_to(app: &mut App) {
        let shutter = Self::default();
        if !app.world().contains_resource::<Self>()
            && let Some(render) = app.get_sub_app_mut(RenderApp)
        {
            let divert =
                (divert.after(RenderSystems::PrepareAssets)).before(RenderSystems::ManageViews);
            let systems = (divert, take_pictures.in_set(RenderSystems::Cleanup));
            render.insert_resource(shutter.clone()).add_systems(
                Render,
                systems.run_if(|it: Res<Self>| !it.shots().is_empty()),
            );
            app.insert_resource(shutter);
        }
    }

    /// Asks for the pixels of an image that a camera draws into.
    pub fn release(&self, image: Handle<Image>) -> Arc<Film> {
        self.ask(Some(image), None)
    }

    /// Has the game's cameras draw into an image of their window's size, and not to that window,
    /// until the picture is taken.
    pub fn divert(&self, window: Entity, image: Handle<Image>) -> Arc<Film> {
        self.ask(Some(image), Some(window))
    }

    /// Takes no picture, and fills the film with none when it would have.
    pub fn wait_for_calm(&self) -> Arc<Film> {
        self.ask(None, None)
    }

    fn ask(&self, image: Option<Handle<Image>>, diverted: Option<Entity>) -> Arc<Film> {
        let film = Arc::default();
        self.shots().push(Shot {
            image,
            diverted,
            film: Arc::downgrade(&film),
            calm: 0,
            idle: 0,
        });
        film
    }

    fn shots(&self) -> MutexGuard<'_, Vec<Shot>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// In the render world, so that neither the game nor its UI's layout notices.
fn divert(
    shutter: Res<Shutter>,
    images: Res<RenderAssets<GpuImage>>,
    mut cameras: Query<&mut ExtractedCamera>,
) {
    let shots = shutter.shots();
    for (window, image) in (shots.iter()).filter_map(|it| it.diverted.zip(it.image.as_ref())) {
        let size = images.get(image).map(GpuImage::size_2d);
        for mut camera in cameras.iter_mut().filter(|it| it.order.abs() < ORDER) {
            if matches!(camera.target, Some(NormalizedRenderTarget::Window(it)) if it.entity() == window)
                && camera.physical_target_size == size
            {
                camera.target = Some(NormalizedRenderTarget::Image(image.clone().into()));
            }
        }
    }
}

fn take_pictures(
    shutter: Res<Shutter>,
    (pipelines, images): (Res<PipelineCache>, Res<RenderAssets<GpuImage>>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let is_compiling = pipelines
        .pipelines()
        .any(|it| matches!(it.state, CachedPipelineState::Creating(_)));
    let has_waiting = pipelines.waiting_pipelines().next().is_some();
    shutter.shots().retain_mut(|shot| {
        let Some(film) = shot.film.upgrade() else {
            return false;
        };
        let image = shot.image.as_ref().map(|it| images.get(it));
        shot.idle += u32::from(!is_compiling);
        let is_waiting = has_waiting && shot.idle < MOST_IDLE_FRAMES;
        shot.calm = match is_compiling || is_waiting || matches!(image, Some(None)) {
            true => 0,
            false => shot.calm + 1,
        };
        match image.flatten() {
            _ if shot.calm <= CALM_FRAMES => return true,
            Some(image) => read_back(image, &device, &queue, shot.film.clone()),
            None => _ = film.set(None),
        }
        false
    });
}

fn read_back(image: &GpuImage, device: &RenderDevice, queue: &RenderQueue, film: Weak<Film>) {
    let size = image.size;
    let row_bytes = RenderDevice::align_copy_bytes_per_row(size.width as usize * 4);
    let buffer = device.create_buffer(&BufferDescriptor {
        label: Some("backstage_picture"),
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
