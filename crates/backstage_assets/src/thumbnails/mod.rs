//! Small pictures of image files, made on other threads once their tiles are in sight.

mod disk;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::SystemTime,
};

use backstage_core::asset_folder::AssetFolder;
use bevy::{prelude::*, tasks::AsyncComputeTaskPool};
use egui::{ColorImage, TextureFilter, TextureHandle, TextureOptions};

use crate::index::Entry;

/// The longest side of a thumbnail.
const SIZE_PX: u32 = 128;
/// With [`SIZE_PX`], this caps their memory at 32 MiB.
const MOST_KEPT: usize = 512;
/// Few, so that those in sight do not wait behind those that were scrolled past.
const MOST_AT_ONCE: usize = 2;

/// Tells one version of a file from another.
type Stamp = (u64, Option<SystemTime>);

/// A picture, or why there can be none.
pub(crate) type Thumbnail = Result<TextureHandle, String>;

struct Slot {
    stamp: Stamp,
    made: Arc<OnceLock<Thumbnail>>,
    /// The frame in which it was last asked for.
    used: u64,
}

/// Kept in egui's memory, since its textures go with the context when the editor closes.
#[derive(Default)]
struct Thumbnails {
    slots: HashMap<String, Slot>,
    /// Each job holds a clone while it runs.
    jobs: Arc<()>,
}

/// The thumbnail of an image file, or none while it is being made.
pub(crate) fn of(
    context: &egui::Context,
    world: &World,
    path: &str,
    entry: &Entry,
) -> Option<Thumbnail> {
    let shared = context.data_mut(|it| {
        it.get_temp_mut_or_default::<Arc<Mutex<Thumbnails>>>(egui::Id::NULL)
            .clone()
    });
    let mut all = shared.lock().unwrap_or_else(PoisonError::into_inner);
    let (stamp, used) = ((entry.size, entry.modified), context.cumulative_frame_nr());
    if let Some(slot) = all.slots.get_mut(path).filter(|it| it.stamp == stamp) {
        slot.used = used;
        return slot.made.get().cloned();
    }
    if Arc::strong_count(&all.jobs) > MOST_AT_ONCE || !all.make_room(used) {
        return None;
    }
    let (made, folder) = (
        Arc::<OnceLock<_>>::default(),
        world.resource::<AssetFolder>().clone(),
    );
    all.slots.insert(
        path.to_owned(),
        Slot {
            stamp,
            made: made.clone(),
            used,
        },
    );
    let (context, path, job) = (context.clone(), path.to_owned(), all.jobs.clone());
    let make = async move {
        let state_folder = Some(folder.state_path())
            .filter(|it| it.is_dir())
            .or_else(|| folder.state_folder().ok());
        let read = || disk::of_image(&folder.locate(&path), &path, stamp, state_folder.as_deref());
        let image = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
            .unwrap_or_else(|_| Err("its decoder has failed".into()));
        let _ = made.set(image.map(|it| {
            let pixels = ColorImage::from_rgba_unmultiplied(
                [it.width() as usize, it.height() as usize],
                &it,
            );
            // Pixel art stays sharp.
            let options = TextureOptions {
                magnification: TextureFilter::Nearest,
                ..TextureOptions::LINEAR
            };
            context.load_texture(path, pixels, options)
        }));
        drop(job);
        context.request_repaint();
    };
    AsyncComputeTaskPool::get().spawn(make).detach();
    None
}

impl Thumbnails {
    /// Drops the one that has been out of sight longest. Returns whether there is room.
    fn make_room(&mut self, now: u64) -> bool {
        if self.slots.len() < MOST_KEPT {
            return true;
        }
        let oldest = self
            .slots
            .iter()
            .filter(|(_, it)| it.used + 1 < now)
            .min_by_key(|(_, it)| it.used);
        oldest
            .map(|(path, _)| path.clone())
            .and_then(|it| self.slots.remove(&it))
            .is_some()
    }
}
