//! The image of the open sheet, read on another thread.

use std::{
    sync::{Arc, OnceLock},
    time::SystemTime,
};

use backstage_core::asset_folder::AssetFolder;
use backstage_runtime::sprites::SpriteSheet;
use backstage_ui::theme;
use bevy::{prelude::*, tasks::AsyncComputeTaskPool};
use egui::{Color32, ColorImage, TextureFilter, TextureHandle, TextureOptions};
use image::RgbaImage;

use crate::sheet::{image_of, read_pixels};

#[derive(Clone)]
pub(super) struct Picture {
    pub pixels: Arc<RgbaImage>,
    texture: TextureHandle,
}

type Made = Arc<OnceLock<Result<Picture, String>>>;

impl Picture {
    /// None while it is being read. It is kept in egui's memory, with which its texture goes.
    pub fn of(
        context: &egui::Context,
        world: &World,
        sheet: &SpriteSheet,
    ) -> Option<Result<Self, String>> {
        let (path, folder) = (image_of(sheet), world.resource::<AssetFolder>());
        let written = path
            .as_ref()
            .ok()
            .and_then(|it| folder.locate(it).metadata().ok()?.modified().ok());
        let (id, key) = (egui::Id::new("sheet picture"), (path.clone(), written));
        let known = context
            .data(|it| it.get_temp::<((Result<String, String>, Option<SystemTime>), Made)>(id));
        if let Some((_, made)) = known.filter(|it| it.0 == key) {
            return made.get().cloned();
        }
        let (made, context, folder) = (Made::default(), context.clone(), folder.clone());
        context.data_mut(|it| it.insert_temp(id, (key, made.clone())));
        let read = async move {
            let _ = made.set(
                path.and_then(|it| read_pixels(&folder, &it))
                    .map(|it| Self::upload(&context, it)),
            );
            context.request_repaint();
        };
        AsyncComputeTaskPool::get().spawn(read).detach();
        None
    }

    fn upload(context: &egui::Context, pixels: RgbaImage) -> Self {
        let most = context.input(|it| it.max_texture_side) as u32;
        let shrunk = (pixels.width().max(pixels.height()) > most).then(|| {
            image::imageops::thumbnail(&pixels, pixels.width().min(most), pixels.height().min(most))
        });
        let shown = shrunk.as_ref().unwrap_or(&pixels);
        let image = ColorImage::from_rgba_unmultiplied(
            [shown.width() as usize, shown.height() as usize],
            shown,
        );
        let options = TextureOptions {
            magnification: TextureFilter::Nearest,
            ..TextureOptions::LINEAR
        };
        Self {
            texture: context.load_texture("sheet", image, options),
            pixels: Arc::new(pixels),
        }
    }

    pub fn size(&self) -> UVec2 {
        self.pixels.dimensions().into()
    }

    /// Paints a part of it as large as fits into a place.
    pub fn paint(&self, painter: &egui::Painter, area: URect, place: egui::Rect) {
        let to_uv = |it: UVec2| egui::Pos2::from((it.as_vec2() / self.size().as_vec2()).to_array());
        let size = egui::Vec2::from(area.size().max(UVec2::ONE).as_vec2().to_array());
        let place =
            egui::Rect::from_center_size(place.center(), size * (place.size() / size).min_elem());
        painter.rect_filled(place, 0, theme::colors().control);
        painter.image(
            self.texture.id(),
            place,
            egui::Rect::from_min_max(to_uv(area.min), to_uv(area.max)),
            Color32::WHITE,
        );
    }
}
