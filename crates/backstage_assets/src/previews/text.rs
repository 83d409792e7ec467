//! The beginning of a file that is text.

use std::{fs::File, io::Read, path::Path};

use backstage_ui::{theme, widgets};
use egui::{RichText, TextStyle, Ui};

use super::rows;

const MOST_BYTES: u64 = 256 << 10;
const MOST_IN_A_LINE: usize = 400;

pub(super) struct Lines {
    lines: Vec<String>,
    is_cut: bool,
}

impl Lines {
    pub fn read(file: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        (File::open(file).and_then(|it| it.take(MOST_BYTES).read_to_end(&mut bytes)))
            .map_err(|it| it.to_string())?;
        // What is cut within a letter, or is in an old encoding, can still be read for the most part.
        let text = backstage_format::decode(&bytes)
            .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
        let odd = text
            .chars()
            .filter(|it| it.is_control() && !it.is_whitespace())
            .count();
        if bytes.is_empty() {
            return Err("the file is empty".into());
        } else if odd * 50 > text.len() {
            return Err("it is not text, nor of a kind that has a preview".into());
        }
        let lines = text
            .lines()
            .map(|it| widgets::shorten(it, MOST_IN_A_LINE).replace('\t', "    "));
        Ok(Self {
            lines: lines.collect(),
            is_cut: bytes.len() as u64 == MOST_BYTES,
        })
    }

    pub fn show(&self, ui: &mut Ui) {
        rows::margin(ui, |ui| {
            let frame = egui::Frame::NONE
                .fill(theme::colors().chrome)
                .corner_radius(theme::CORNER)
                .inner_margin(6);
            frame.show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let area = egui::ScrollArea::both()
                    .max_height(420.0)
                    .auto_shrink([false, true]);
                area.show_rows(
                    ui,
                    ui.text_style_height(&TextStyle::Monospace),
                    self.lines.len(),
                    |ui, rows| {
                        for line in &self.lines[rows] {
                            ui.add(
                                egui::Label::new(RichText::new(line).monospace())
                                    .extend()
                                    .selectable(true),
                            );
                        }
                    },
                );
            });
        });
        let count = rows::grouped(self.lines.len());
        rows::fact(
            ui,
            "Lines",
            if self.is_cut {
                format!("the first {count}")
            } else {
                count
            },
        );
    }
}
