//! Small pictures of assets, made once their tiles are in sight.

mod disk;
mod studio;

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use backstage_core::{
    asset_folder::AssetFolder,
    schedule::{EditorFrame, EditorSystems},
};
use backstage_ui::{ImageFile, Overlay};
use backstage_viewport::pictures::Shutter;
use bevy::prelude::*;
use egui::{ColorImage, TextureFilter, TextureHandle, TextureOptions};
use image::RgbaImage;

use crate::{
    job::Job,
    kinds::{self, file_of, label_of},
    versions::Versions,
};
use studio::Sitting;

/// The longest side of a thumbnail.
const SIZE_PX: u32 = 128;
/// With [`SIZE_PX`], this caps their memory at 32 MiB.
const MOST_KEPT: usize = 512;
/// Few, so that those in sight do not wait behind those that were scrolled past.
const MOST_AT_ONCE: usize = 4;
/// How many of those in sight are compared with their files in one frame.
const CHECKS_A_FRAME: usize = 2;

/// A picture, or why there can be none.
pub(crate) type Thumbnail = Result<TextureHandle, String>;

enum Made {
    /// With none, the file has nothing that draws.
    Done(Versions, Option<Result<RgbaImage, String>>),
    NotOnDisk,
}

#[derive(Default)]
enum State {
    #[default]
    Wanted,
    Working(Job<Made>),
    ToRender,
    Done(Versions),
}

#[derive(Default)]
struct Slot {
    state: State,
    /// It stays until the next is made.
    shown: Option<Thumbnail>,
    /// The frame in which it was last asked for, and how many were asked for before it.
    used: (u64, usize),
    /// The frame in which it was last compared with its files.
    checked: u64,
}

#[derive(Default)]
struct Slots {
    all: HashMap<String, Slot>,
    frame: u64,
    asked: usize,
}

/// Behind a lock, since tiles are drawn from a world that they cannot change.
#[derive(Resource, Default)]
struct Thumbnails {
    slots: Mutex<Slots>,
    sitting: Option<Sitting>,
    /// The parts of one glTF come one after another, and it is loaded once for them all.
    last_models: Vec<Handle<Gltf>>,
}

fn is_image(world: &World, path: &str) -> bool {
    label_of(world, path) == kinds::IMAGE
}

/// The thumbnail of a file or of a part of one. None while it is being made, or if it has none.
pub(crate) fn of(world: &World, path: &str) -> Option<Thumbnail> {
    let is_rendered = kinds::is_staged(world, path) && !path.contains("#Animation");
    if !(is_image(world, path) || is_rendered && world.contains_resource::<Shutter>()) {
        return None;
    }
    let slots = world.resource::<Thumbnails>().slots.lock();
    let slots = &mut *slots.unwrap_or_else(PoisonError::into_inner);
    if !slots.all.contains_key(path) && slots.make_room() {
        slots.all.insert(path.to_owned(), Slot::default());
    }
    let slot = slots.all.get_mut(path)?;
    slot.used = (slots.frame, slots.asked);
    slots.asked += 1;
    slot.shown.clone()
}

/// Has the thumbnails of a file be made again, as after a change to a shader, which they do not follow.
pub(crate) fn forget(world: &mut World, file: &str) {
    let folder = world.resource::<AssetFolder>().clone();
    let slots = world
        .resource_mut::<Thumbnails>()
        .into_inner()
        .slots
        .get_mut();
    disk::remove(&folder, file);
    for (path, slot) in &mut slots.unwrap_or_else(PoisonError::into_inner).all {
        if file_of(path) == file {
            disk::remove(&folder, path);
            slot.state = State::Wanted;
        }
    }
}

impl Slots {
    /// Drops the one that has been out of sight longest. Returns whether there is room.
    fn make_room(&mut self) -> bool {
        if self.all.len() < MOST_KEPT {
            return true;
        }
        let unseen = self.all.iter().filter(|(_, it)| it.used.0 + 1 < self.frame);
        let oldest = unseen
            .min_by_key(|(_, it)| it.used)
            .map(|(path, _)| path.clone());
        oldest.and_then(|it| self.all.remove(&it)).is_some()
    }

    /// Takes what other threads have made, and gives them more. Returns whether any is to come.
    fn work(&mut self, world: &World, context: &egui::Context) -> bool {
        let (folder, mut working, mut in_sight) = (world.resource::<AssetFolder>(), 0, Vec::new());
        for (path, slot) in &mut self.all {
            if let State::Working(job) = &mut slot.state {
                match job.take() {
                    None => working += 1,
                    Some(made) => {
                        slot.receive(
                            context,
                            path,
                            made.unwrap_or_else(|why| {
                                Made::Done(Versions::of(folder, file_of(path)), Some(Err(why)))
                            }),
                        );
                    }
                }
            }
            in_sight.extend((slot.used.0 == self.frame).then_some((path, slot)));
        }
        in_sight.sort_by_key(|(_, it)| (it.checked, it.used));
        let (mut checks, mut is_busy) = (0..CHECKS_A_FRAME, false);
        for (path, slot) in in_sight {
            match &slot.state {
                State::Done(versions) if checks.next().is_some() => {
                    slot.checked = self.frame;
                    if !versions.are_current(folder) {
                        slot.state = State::Wanted;
                    }
                }
                State::Wanted if working < MOST_AT_ONCE => {
                    working += 1;
                    slot.state = State::Working(look_up(
                        folder.clone(),
                        path.clone(),
                        is_image(world, path),
                    ));
                }
                _ => {}
            }
            is_busy |= !matches!(slot.state, State::Done(_));
        }
        is_busy
    }
}

impl Slot {
    fn receive(&mut self, context: &egui::Context, path: &str, made: Made) {
        let Made::Done(versions, picture) = made else {
            self.state = State::ToRender;
            return;
        };
        // Pixel art stays sharp.
        let options = TextureOptions {
            magnification: TextureFilter::Nearest,
            ..TextureOptions::LINEAR
        };
        let upload = |it: RgbaImage| {
            let size = [it.width() as usize, it.height() as usize];
            context.load_texture(path, ColorImage::from_rgba_unmultiplied(size, &it), options)
        };
        (self.state, self.shown) = (State::Done(versions), picture.map(|it| it.map(upload)));
    }
}

fn look_up(folder: AssetFolder, path: String, is_image: bool) -> Job<Made> {
    Job::start(move || match disk::read(&folder, &path) {
        Some((versions, picture)) => Ok(Made::Done(versions, Some(Ok(picture)))),
        None if !is_image => Ok(Made::NotOnDisk),
        None => {
            let versions = Versions::of(&folder, &path);
            let picture = ImageFile::read(&folder.locate(&path)).and_then(|it| it.decode(SIZE_PX));
            let _ = picture
                .as_ref()
                .map(|it| disk::write(&folder, &path, &versions, it));
            Ok(Made::Done(versions, Some(picture)))
        }
    })
}

fn make(world: &mut World) {
    let Thumbnails {
        slots,
        mut sitting,
        mut last_models,
    } = std::mem::take(&mut *world.resource_mut());
    let Some(context) = world
        .get_resource::<Overlay>()
        .map(|it| it.context().clone())
    else {
        // The textures have gone with the context.
        return drop(sitting.map(|it| it.end(world)));
    };
    let mut slots = slots.into_inner().unwrap_or_else(PoisonError::into_inner);
    if slots.work(world, &context) {
        context.request_repaint();
    }
    let is_due = |it: &Slot| it.used.0 == slots.frame && matches!(it.state, State::ToRender);
    if let Some(mut current) = sitting.take() {
        let slot = slots.all.get_mut(&current.path).filter(|it| is_due(it));
        match slot.map(|it| (it, current.advance(world))) {
            Some((_, None)) => sitting = Some(current),
            Some((slot, Some(job))) => {
                (slot.state, last_models) = (State::Working(job), current.end(world))
            }
            None => _ = current.end(world),
        }
    }
    if sitting.is_none() {
        let next = slots
            .all
            .iter()
            .filter(|(_, it)| is_due(it))
            .min_by_key(|(_, it)| it.used);
        sitting = next.map(|(path, _)| Sitting::start(world, path.clone()));
        if sitting.as_ref().is_none_or(|it| !it.path.contains('#')) {
            last_models.clear();
        }
    }
    (slots.frame, slots.asked) = (slots.frame + 1, 0);
    world.insert_resource(Thumbnails {
        slots: slots.into(),
        sitting,
        last_models,
    });
}

pub(crate) fn plugin(app: &mut App) {
    Shutter::add_to(app);
    app.init_resource::<Thumbnails>()
        .add_systems(EditorFrame, make.in_set(EditorSystems::Apply));
}
