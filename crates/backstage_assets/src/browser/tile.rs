//! How one file is drawn, as a tile or as a row.

use std::ops::RangeInclusive;

use backstage_ui::{
    AssetKinds, icons, theme,
    widgets::{self, ListRow},
};
use bevy::prelude::*;
use egui::{Align2, FontId, Rect, Response, Sense, Ui, vec2};

use super::view::{Item, size_in_words};
use crate::{
    kinds,
    thumbnails::{self, Thumbnail},
};

pub(super) const SIZES: RangeInclusive<f32> = 64.0..=192.0;
const NAME_HEIGHT: f32 = 34.0;

/// What there is to draw of an item.
pub(super) struct Face<'a> {
    pub item: &'a Item,
    pub path: &'a str,
    pub is_selected: bool,
    pub is_unsaved: bool,
    /// For a file with parts, whether those are shown.
    pub is_unfolded: Option<bool>,
    pub shows_folder: bool,
}

/// What was drawn.
pub(super) struct Drawn {
    pub response: Response,
    pub toggles_parts: bool,
    /// Where its name is.
    pub name: Rect,
}

pub(super) fn tile_size(width: f32) -> egui::Vec2 {
    let width = width.max(*SIZES.start()).min(*SIZES.end());
    vec2(width, (width * 0.7).round() + NAME_HEIGHT)
}

impl Face<'_> {
    fn id(&self) -> egui::Id {
        egui::Id::new(("asset", self.path))
    }

    fn title(&self, name: &str) -> String {
        format!("{name}{}", if self.is_unsaved { "*" } else { "" })
    }

    pub fn show_row(&self, ui: &mut Ui, world: &World) -> Drawn {
        let (item, (kind, icon)) = (self.item, self.item.kind(world.resource()));
        let size = (item.part().is_none() && !item.entry().is_folder)
            .then(|| size_in_words(item.entry().size));
        let folder = Some(item.folder()).filter(|it| self.shows_folder && !it.is_empty());
        let note =
            Vec::from_iter(folder.into_iter().chain([kind]).chain(size.as_deref())).join("  ·  ");
        let title = self.title(item.name());
        let row = ListRow::new(icon, &title)
            .in_tree(usize::from(item.part().is_some()), self.is_unfolded)
            .note(&note);
        let (response, toggles_parts) =
            row.selected(self.is_selected)
                .show(ui, self.id(), Sense::CLICK | Sense::DRAG);
        let left = row.label_left(response.rect) - 4.0;
        Drawn {
            name: response.rect.with_min_x(left).with_max_x(left + 260.0),
            response,
            toggles_parts,
        }
    }

    pub fn show_tile(&self, ui: &mut Ui, world: &World, size: egui::Vec2) -> Drawn {
        let ((_, rect), colors) = (ui.allocate_space(size), theme::colors());
        let response = ui.interact(rect, self.id(), Sense::CLICK | Sense::DRAG);
        widgets::label_for_tools(&response, self.item.name());
        if self.item.part().is_some() || self.is_unfolded == Some(true) {
            ui.painter()
                .rect_filled(rect.shrink2(vec2(0.0, 1.0)), 0, colors.chrome);
        }
        if self.is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect.shrink(2.0),
                theme::CORNER,
                if self.is_selected {
                    colors.selected
                } else {
                    colors.raised
                },
            );
        }
        let color = if self.is_selected {
            colors.text_strong
        } else {
            colors.text
        };
        let (picture, name) = rect
            .shrink(5.0)
            .split_top_bottom_at_y(rect.bottom() - NAME_HEIGHT);
        self.paint_picture(ui, world, picture, color);

        let kinds = world.resource::<AssetKinds>();
        let (stem, ending) = kinds.split(self.item.name());
        // The icon says what a name such as `level.scene.ron` ends in.
        let shown = if ending.matches('.').count() > 1 && self.item.part().is_none() {
            stem
        } else {
            self.item.name()
        };
        let mut job = egui::text::LayoutJob::simple(
            self.title(&widgets::shorten(shown, 80)),
            FontId::proportional(11.5),
            color,
            name.width(),
        );
        (job.halign, job.wrap.max_rows) = (egui::Align::Center, 2);
        ui.painter().galley(
            name.center_top() + vec2(0.0, 2.0),
            ui.painter().layout_job(job),
            color,
        );

        let toggles_parts = self.is_unfolded.is_some_and(|is_unfolded| {
            let (icon, verb) = if is_unfolded {
                (icons::CARET_LEFT, "Fold")
            } else {
                (icons::CARET_RIGHT, "Unfold")
            };
            let place = Rect::from_center_size(
                picture.right_center() - vec2(6.0, 0.0),
                egui::Vec2::splat(16.0),
            );
            let arrow = ui.interact(place, self.id().with("parts"), Sense::CLICK);
            widgets::label_for_tools(&arrow, &format!("{verb} {}", self.item.name()));
            ui.painter().circle_filled(
                place.center(),
                8.0,
                if arrow.hovered() {
                    colors.control_hovered
                } else {
                    colors.control
                },
            );
            ui.painter().text(
                place.center(),
                Align2::CENTER_CENTER,
                icon,
                FontId::proportional(11.0),
                colors.text_strong,
            );
            arrow.clicked()
        });
        Drawn {
            response,
            toggles_parts,
            name: name
                .expand2(vec2(4.0, 0.0))
                .with_max_y(name.top() + theme::FIELD),
        }
    }

    fn thumbnail(&self, world: &World) -> Option<Thumbnail> {
        (!self.item.entry().is_folder).then(|| thumbnails::of(world, self.path))?
    }

    fn paint_picture(&self, ui: &Ui, world: &World, place: Rect, color: egui::Color32) {
        let (icon, color) = match self.thumbnail(world) {
            Some(Ok(texture)) => {
                let size = texture.size_vec2() * (place.size() / texture.size_vec2()).min_elem();
                let place = Rect::from_center_size(place.center(), size);
                if self.item.kind(world.resource()).0 == kinds::IMAGE {
                    ui.painter().rect_filled(place, 0, theme::colors().control);
                }
                egui::Image::new(&texture).paint_at(ui, place);
                return widgets::label_for_tools(
                    &ui.interact(place, self.id().with("picture"), Sense::hover()),
                    "Thumbnail",
                );
            }
            Some(Err(_)) => (icons::IMAGE_BROKEN, theme::colors().warning),
            None => (self.item.kind(world.resource()).1, color),
        };
        // In a few sizes only, since each is drawn into the font's texture.
        let font = FontId::proportional((place.height() * 0.6 / 8.0).round() * 8.0);
        ui.painter()
            .text(place.center(), Align2::CENTER_CENTER, icon, font, color);
    }

    pub fn explain(&self, ui: &mut Ui, world: &World) {
        let (kind, _) = self.item.kind(world.resource());
        ui.label(self.path);
        match self.item.part().is_some() || self.item.entry().is_folder {
            true => ui.weak(kind),
            false => ui.weak(format!("{kind}, {}", size_in_words(self.item.entry().size))),
        };
        if let Some(Err(why)) = self.thumbnail(world) {
            ui.colored_label(
                theme::colors().warning,
                format!("It cannot be shown: {why}"),
            );
        }
    }
}
