//! A few lines in a font. They are drawn here, since egui never lets go of a font that it was given.

use std::path::Path;

use ab_glyph::{Font, FontRef, ScaleFont, point};
use backstage_ui::theme;
use egui::{Color32, ColorImage, Sense, TextureHandle, Ui};
use ttf_parser::{Face, name_id};

use super::{read_whole, rows};

const WIDTH_PX: usize = 640;
const HEIGHT_PX: usize = 480;
const MARGIN_PX: f32 = 16.0;
const SENTENCE: &str = "Jump over the quick brown fox";
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ abcdefghijklmnopqrstuvwxyz 0123456789 .,:!?&@";

pub(super) struct Specimen {
    /// Until it is uploaded.
    ink: Option<ColorImage>,
    texture: Option<TextureHandle>,
    facts: Vec<(&'static str, String)>,
}

impl Specimen {
    pub fn read(file: &Path) -> Result<Self, String> {
        let bytes = read_whole(file, 128)?;
        let face = Face::parse(&bytes, 0).map_err(|it| format!("it is not a font: {it}"))?;
        let font = FontRef::try_from_slice(&bytes).map_err(|_| "it is not a font")?;
        let name = |id| {
            face.names()
                .into_iter()
                .filter(|it| it.name_id == id)
                .find_map(|it| it.to_string())
        };
        let names = [
            ("Family", name(name_id::FAMILY)),
            ("Style", name(name_id::SUBFAMILY)),
        ];
        let mut facts = Vec::from_iter(
            names
                .into_iter()
                .filter_map(|(label, it)| Some((label, it?))),
        );
        facts.push(("Glyphs", rows::grouped(font.glyph_count())));
        Ok(Self {
            ink: Some(draw(&font)),
            texture: None,
            facts,
        })
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if let Some(ink) = self.ink.take() {
            self.texture = Some(
                ui.ctx()
                    .load_texture("font", ink, egui::TextureOptions::LINEAR),
            );
        }
        let area = rows::canvas(ui, rows::CANVAS_HEIGHT, "Font preview", Sense::hover()).rect;
        if let Some(texture) = &self.texture {
            let size = texture.size_vec2() * (area.size() / texture.size_vec2()).min_elem();
            let image = egui::Image::new(texture).tint(theme::colors().text_strong);
            image.paint_at(ui, egui::Rect::from_min_size(area.min, size));
        }
        self.facts
            .iter()
            .for_each(|(label, value)| rows::fact(ui, label, value));
    }
}

fn draw(font: &FontRef) -> ColorImage {
    let mut ink = ColorImage::filled([WIDTH_PX, HEIGHT_PX], Color32::TRANSPARENT);
    let lines = match "Az09".chars().all(|it| font.glyph_id(it).0 != 0) {
        true => vec![
            (40.0, LETTERS.to_owned()),
            (28.0, SENTENCE.into()),
            (44.0, SENTENCE.into()),
            (72.0, SENTENCE.into()),
        ],
        // A font of icons, or of another script.
        false => vec![(
            56.0,
            font.codepoint_ids()
                .map(|it| it.1)
                .filter(|it| *it > ' ')
                .take(96)
                .collect(),
        )],
    };
    let mut baseline = MARGIN_PX;
    for (size, text) in lines {
        let (scaled, mut left) = (font.as_scaled(size), MARGIN_PX);
        baseline += size * 1.1;
        for word in text.split_inclusive(' ') {
            let (width_of, right) = (
                |it| scaled.h_advance(font.glyph_id(it)),
                WIDTH_PX as f32 - MARGIN_PX,
            );
            let mut needed: f32 = word.trim_end().chars().map(width_of).sum();
            for letter in word.chars() {
                if left > MARGIN_PX && left + needed.max(width_of(letter)) > right && letter != ' '
                {
                    (left, baseline) = (MARGIN_PX, baseline + size * 1.1);
                }
                stamp(
                    &mut ink,
                    font,
                    font.glyph_id(letter)
                        .with_scale_and_position(size, point(left, baseline)),
                );
                (left, needed) = (left + width_of(letter), 0.0);
            }
        }
    }
    ink
}

fn stamp(ink: &mut ColorImage, font: &FontRef, glyph: ab_glyph::Glyph) -> Option<()> {
    let outline = font.outline_glyph(glyph)?;
    // A damaged glyph can claim any size.
    let bounds =
        Some(outline.px_bounds()).filter(|it| it.width().max(it.height()) < WIDTH_PX as f32)?;
    outline.draw(|x, y, coverage| {
        let at = (
            (bounds.min.x + x as f32) as usize,
            (bounds.min.y + y as f32) as usize,
        );
        if at.0 < WIDTH_PX && at.1 < HEIGHT_PX {
            ink[at] = Color32::from_white_alpha(ink[at].a().max((coverage * 255.0) as u8));
        }
    });
    Some(())
}
