//! The flipbook editor: a sheet's clips, the frames of one, and its preview.

use backstage_runtime::sprites::{ClipMode, SheetClip};
use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton, ListRow},
};
use bevy::prelude::*;
use egui::{Sense, StrokeKind, Ui, vec2};

use super::Work;
use crate::sheet::free_name;

pub(super) const HEIGHT: f32 = 112.0;
const CELL: f32 = 56.0;
const MODES: [(ClipMode, &str, &str); 3] = [
    (ClipMode::Loop, icons::REPEAT, "Loop"),
    (ClipMode::Once, icons::ARROW_LINE_RIGHT, "Once"),
    (ClipMode::PingPong, icons::ARROWS_LEFT_RIGHT, "Ping-pong"),
];

#[derive(Default)]
pub(super) struct Clips {
    chosen: usize,
    elapsed: f32,
    is_held: bool,
}

/// The position in its clip of a frame that is being dragged.
struct DraggedStep(usize);

impl Clips {
    pub fn show(&mut self, ui: &mut Ui, work: &mut Work) {
        self.chosen = self.chosen.min(work.sheet.clips.len().saturating_sub(1));
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(
                vec2(130.0, ui.available_height()),
                egui::Layout::top_down(egui::Align::Min),
                |ui| self.show_list(ui, work),
            );
            if work.sheet.clips.is_empty() {
                ui.weak("Select frames in the order in which they play, and add a clip.");
                return;
            }
            self.show_preview(ui, work);
            ui.vertical(|ui| {
                ui.horizontal(|ui| self.show_fields(ui, work));
                egui::ScrollArea::horizontal()
                    .id_salt("steps")
                    .show(ui, |ui| ui.horizontal(|ui| self.show_steps(ui, work)));
            });
        });
    }

    fn show_list(&mut self, ui: &mut Ui, work: &mut Work) {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.horizontal(|ui| {
            ui.label(widgets::strong("Clips"));
            if ui
                .add(IconButton::new(icons::PLUS, "Add clip").small())
                .on_hover_text("Add a clip of the selected frames, or of all")
                .clicked()
            {
                let mut clip = SheetClip::default();
                clip.name = free_name("clip", work.sheet.clips.iter().map(|it| &it.name));
                clip.frames = if work.selected.is_empty() {
                    (0..work.sheet.frames.len()).collect()
                } else {
                    work.selected.clone()
                };
                (*self, work.verb) = (
                    Self {
                        chosen: work.sheet.clips.len(),
                        ..default()
                    },
                    "Add a clip to",
                );
                work.sheet.clips.push(clip);
            }
            let delete = IconButton::new(icons::TRASH, "Delete clip").small();
            if ui
                .add_enabled(!work.sheet.clips.is_empty(), delete)
                .on_hover_text("Delete the clip")
                .clicked()
            {
                work.sheet.clips.remove(self.chosen);
                (self.chosen, work.verb) = (self.chosen.saturating_sub(1), "Delete a clip of");
            }
        });
        egui::ScrollArea::vertical()
            .id_salt("clips")
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .show(ui, |ui| {
                for (index, clip) in work.sheet.clips.iter().enumerate() {
                    let row =
                        ListRow::new(icons::FILM_STRIP, &clip.name).selected(index == self.chosen);
                    if row
                        .show(ui, ui.id().with(index), Sense::click())
                        .0
                        .clicked()
                    {
                        *self = Self {
                            chosen: index,
                            ..default()
                        };
                    }
                }
            });
    }

    fn show_preview(&mut self, ui: &mut Ui, work: &Work) {
        let clip = &work.sheet.clips[self.chosen];
        if !self.is_held && ui.ctx().current_pass_index() == 0 {
            self.elapsed += ui.input(|it| it.unstable_dt);
            // A clip that plays once rests at its end for a moment, and is shown again.
            self.elapsed %= clip.duration().clamp(1e-3, 1e4)
                + if clip.mode == ClipMode::Once {
                    1.0
                } else {
                    0.0
                };
            ui.ctx().request_repaint();
        }
        let (place, response) =
            ui.allocate_exact_size(egui::Vec2::splat(ui.available_height()), Sense::hover());
        if let Some(frame) = clip
            .frames
            .get(clip.step_at(self.elapsed))
            .and_then(|it| work.sheet.frames.get(*it))
        {
            work.picture.paint(ui.painter(), frame.area(), place);
            widgets::label_for_tools(&response, &format!("Preview of {}", frame.name));
        }
    }

    fn show_fields(&mut self, ui: &mut Ui, work: &mut Work) {
        ui.spacing_mut().item_spacing.x = 4.0;
        let clip = &mut work.sheet.clips[self.chosen];
        let (icon, label) = if self.is_held {
            (icons::PLAY, "Play the preview")
        } else {
            (icons::PAUSE, "Hold the preview")
        };
        self.is_held ^= ui
            .add(IconButton::new(icon, label).small())
            .on_hover_text(label)
            .clicked();
        widgets::label_for_tools(
            &ui.add(egui::TextEdit::singleline(&mut clip.name).desired_width(90.0)),
            "Clip name",
        );
        let rate = egui::DragValue::new(&mut clip.rate)
            .range(0.1..=240.0)
            .clamp_existing_to_range(false)
            .speed(0.1)
            .suffix(" fps");
        widgets::label_for_tools(&ui.add(rate), "Clip rate");
        for (mode, icon, label) in MODES {
            if ui
                .add(IconButton::new(icon, label).small().lit(clip.mode == mode))
                .on_hover_text(label)
                .clicked()
            {
                clip.mode = mode;
            }
        }
        let append = IconButton::new(icons::LIST_PLUS, "Append frames").small();
        if ui
            .add_enabled(!work.selected.is_empty(), append)
            .on_hover_text("Append the selected frames")
            .clicked()
        {
            clip.frames.extend(work.selected.iter());
        }
    }

    fn show_steps(&mut self, ui: &mut Ui, work: &mut Work) {
        ui.spacing_mut().item_spacing.x = 3.0;
        let clip = &mut work.sheet.clips[self.chosen];
        for (step, index) in clip.frames.clone().into_iter().enumerate() {
            let (place, response) =
                ui.allocate_exact_size(egui::Vec2::splat(CELL), Sense::CLICK | Sense::DRAG);
            widgets::label_for_tools(&response, &format!("Step {}", step + 1));
            if let Some(frame) = work
                .sheet
                .frames
                .get(index)
                .filter(|_| ui.is_rect_visible(place))
            {
                work.picture.paint(ui.painter(), frame.area(), place);
            }
            if step == clip.step_at(self.elapsed)
                || response.dnd_hover_payload::<DraggedStep>().is_some()
            {
                ui.painter().rect_stroke(
                    place,
                    2,
                    (2.0, theme::colors().accent),
                    StrokeKind::Inside,
                );
            }
            if response.clicked() {
                (self.is_held, self.elapsed) = (true, (step as f32 + 0.5) / clip.rate);
            }
            response.dnd_set_drag_payload(DraggedStep(step));
            if let Some(from) = response
                .dnd_release_payload::<DraggedStep>()
                .filter(|it| it.0 < clip.frames.len())
            {
                let moved = clip.frames.remove(from.0);
                clip.frames.insert(step, moved);
            }
            response
                .on_hover_text("Drag to reorder, or right-click")
                .context_menu(|ui| {
                    if ui.button("Repeat this frame").clicked() {
                        clip.frames.insert(step, index);
                    }
                    if ui.button("Remove from the clip").clicked() {
                        clip.frames.remove(step);
                    }
                });
        }
    }
}
