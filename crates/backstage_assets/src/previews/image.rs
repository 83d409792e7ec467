//! An image, whole or by its channels.

use std::path::Path;

use backstage_ui::{ImageFile, theme, widgets};
use bevy::prelude::*;
use egui::{Color32, ColorImage, Rect, Sense, TextureFilter, TextureHandle, TextureOptions, Ui};
use image::RgbaImage;

use super::rows;
use crate::browser::size_in_words;

const MOST_PIXELS_ACROSS: u32 = 768;
const CHANNELS: [(&str, &str); 4] = [("R", "Red"), ("G", "Green"), ("B", "Blue"), ("A", "Alpha")];

pub(super) struct Picture {
    /// Or why there are none, of a format that only a GPU unpacks.
    pixels: Result<RgbaImage, String>,
    size: UVec2,
    format: String,
    bytes_on_gpu: u64,
    /// The one channel that is shown, as grey.
    channel: Option<usize>,
    texture: Option<TextureHandle>,
}

impl Picture {
    pub fn read(file: &Path) -> Result<Self, String> {
        let file = ImageFile::read(file)?;
        let (size, (format, bytes_on_gpu)) = (file.size()?, file.format()?);
        let pixels = file.decode(MOST_PIXELS_ACROSS);
        Ok(Self {
            pixels,
            size,
            format,
            bytes_on_gpu,
            channel: None,
            texture: None,
        })
    }

    pub fn show(&mut self, ui: &mut Ui) {
        match &self.pixels {
            Err(why) => rows::failure(ui, why),
            Ok(pixels) => {
                let texture = self
                    .texture
                    .get_or_insert_with(|| upload(ui, pixels, self.channel));
                let under_pointer = paint(ui, texture).map(|it| {
                    let at = |size: UVec2| {
                        (it * size.as_vec2())
                            .as_uvec2()
                            .min(size.max(UVec2::ONE) - 1)
                    };
                    let own = at(pixels.dimensions().into());
                    (
                        at(self.size),
                        pixels
                            .get_pixel_checked(own.x, own.y)
                            .map_or([0; 4], |it| it.0),
                    )
                });
                rows::buttons(ui, |ui| {
                    self.choose_channel(ui);
                    if let Some((at, color)) = under_pointer {
                        ui.weak(format!(
                            "{}, {}  #{:08X}",
                            at.x,
                            at.y,
                            u32::from_be_bytes(color)
                        ));
                    }
                });
            }
        }
        rows::fact(
            ui,
            "Size",
            format!("{} × {} pixels", self.size.x, self.size.y),
        );
        rows::fact(ui, "Format", &self.format);
        rows::fact(ui, "On the GPU", size_in_words(self.bytes_on_gpu));
    }

    fn choose_channel(&mut self, ui: &mut Ui) {
        let single = CHANNELS
            .iter()
            .enumerate()
            .map(|(at, it)| (Some(at), it.0, format!("{} channel", it.1)));
        for (channel, letter, name) in [(None, "All", "All channels".to_owned())]
            .into_iter()
            .chain(single)
        {
            let button = ui.selectable_label(self.channel == channel, letter);
            widgets::label_for_tools(&button, &name);
            if button.on_hover_text(name).clicked() {
                (self.channel, self.texture) = (channel, None);
            }
        }
    }
}

fn colors_of(pixels: &RgbaImage, channel: Option<usize>) -> ColorImage {
    let size = [pixels.width() as usize, pixels.height() as usize];
    match channel {
        Some(channel) => ColorImage::from_gray_iter(size, pixels.pixels().map(|it| it[channel])),
        None => ColorImage::from_rgba_unmultiplied(size, pixels),
    }
}

fn upload(ui: &Ui, pixels: &RgbaImage, channel: Option<usize>) -> TextureHandle {
    let options = TextureOptions {
        magnification: TextureFilter::Nearest,
        ..TextureOptions::LINEAR
    };
    ui.ctx()
        .load_texture("preview", colors_of(pixels, channel), options)
}

/// Returns where in the image the pointer is, from 0 to 1.
fn paint(ui: &mut Ui, texture: &TextureHandle) -> Option<Vec2> {
    const SQUARE: f32 = 10.0;
    let natural = ui.available_width() / texture.aspect_ratio();
    let canvas = rows::canvas(
        ui,
        natural.clamp(96.0, rows::CANVAS_HEIGHT),
        "Image preview",
        Sense::hover(),
    );
    let scale = (canvas.rect.shrink(4.0).size() / texture.size_vec2()).min_elem();
    let place = Rect::from_center_size(canvas.rect.center(), texture.size_vec2() * scale);
    // Squares show where it is clear.
    let painter = ui.painter().with_clip_rect(place.intersect(ui.clip_rect()));
    painter.rect_filled(place, 0, theme::colors().raised);
    for row in 0..=(place.height() / SQUARE) as usize {
        for column in (row % 2..=(place.width() / SQUARE) as usize).step_by(2) {
            let corner = place.min + egui::vec2(column as f32, row as f32) * SQUARE;
            painter.rect_filled(
                Rect::from_min_size(corner, egui::Vec2::splat(SQUARE)),
                0,
                theme::colors().control_hovered,
            );
        }
    }
    painter.image(
        texture.id(),
        place,
        Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0),
        Color32::WHITE,
    );
    let at = (canvas.hover_pos().filter(|it| place.contains(*it))? - place.min) / place.size();
    Some(Vec2::new(at.x, at.y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_channel_shows_as_opaque_grey() {
        let pixels = RgbaImage::from_raw(1, 1, vec![10, 20, 30, 0]).unwrap();
        let shown = [None, Some(1), Some(3)].map(|it| colors_of(&pixels, it).pixels[0]);
        assert_eq!(
            shown,
            [Color32::TRANSPARENT, Color32::from_gray(20), Color32::BLACK]
        );
    }
}
