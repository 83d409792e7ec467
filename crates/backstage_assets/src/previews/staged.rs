//! A model, a material, a prefab or a scene, to turn and look at.

use std::time::Duration;

use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton},
};
use bevy::prelude::*;
use egui::{Color32, Rect, Response, Sense, Ui};

use super::rows;
use crate::stage::{Exhibit, Look, Orbit, Purpose, Stage, Statistics};

const MATERIAL_HEIGHT: f32 = 150.0;

/// What the user has chosen, which outlasts a change to the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Viewpoint {
    orbit: Orbit,
    look: Look,
}

pub(super) struct Staged {
    exhibit: Exhibit,
    stage: Option<Stage>,
    view: Viewpoint,
    /// With the level of detail that they are of.
    statistics: Option<(usize, Statistics)>,
    /// How far into its clip it is, and when that was so.
    time: (f32, Option<Duration>),
    is_paused: bool,
}

impl Staged {
    /// `label` is that of the part which is selected, if any.
    pub fn new(exhibit: Exhibit, label: &str, earlier: Option<Viewpoint>) -> Self {
        let mut view = earlier.unwrap_or_default();
        let own_clip = exhibit.clips.iter().position(|it| it.label == label);
        view.look.clip = own_clip
            .or(view.look.clip)
            .filter(|it| *it < exhibit.clips.len());
        view.look.level = view.look.level.min(exhibit.details.len().saturating_sub(1));
        Self {
            exhibit,
            stage: None,
            view,
            statistics: None,
            time: (0.0, None),
            is_paused: false,
        }
    }

    pub fn close(self, world: &mut World) -> Viewpoint {
        self.stage.into_iter().for_each(|it| it.strike(world));
        self.view
    }

    pub fn show(&mut self, ui: &mut Ui, world: &mut World) {
        match (self.exhibit.is_empty(), self.exhibit.is_material) {
            (true, true) => {}
            (true, false) => _ = rows::margin(ui, |ui| ui.weak("It has no mesh or sprite to show")),
            (false, true) => self.show_picture(ui, world, MATERIAL_HEIGHT, "Material preview"),
            (false, false) => {
                self.show_picture(ui, world, rows::CANVAS_HEIGHT, "Model preview");
                if !self.exhibit.is_2d {
                    rows::buttons(ui, |ui| self.show_buttons(ui));
                }
                if !self.exhibit.clips.is_empty() {
                    self.show_clips(ui);
                }
                self.show_statistics(ui, world);
            }
        }
    }

    fn show_picture(&mut self, ui: &mut Ui, world: &mut World, height: f32, label: &str) {
        let canvas = rows::canvas(ui, height, label, Sense::CLICK | Sense::DRAG);
        if !ui.is_rect_visible(canvas.rect) {
            return self
                .stage
                .take()
                .into_iter()
                .for_each(|it| it.strike(world));
        }
        self.steer(ui, &canvas);
        let stage = self
            .stage
            .get_or_insert_with(|| Stage::new(world, Purpose::Preview, &self.exhibit));
        stage.show(world, &self.exhibit, self.view.look);
        if let Some(clip) = self.view.look.clip.map(|it| &self.exhibit.clips[it]) {
            let now = world.resource::<Time<Real>>().elapsed();
            let passed = self
                .time
                .1
                .replace(now)
                .map_or(0.0, |it| (now - it).as_secs_f32());
            if !self.is_paused {
                self.time.0 = (self.time.0 + passed) % clip.seconds.max(1e-3);
            }
            stage.seek(world, self.time.0);
        }
        let size = Vec2::new(canvas.rect.width(), canvas.rect.height());
        let camera = self.view.orbit.camera(&self.exhibit, size.x / size.y);
        stage.aim(
            world,
            camera,
            (size * ui.pixels_per_point()).round().as_uvec2(),
        );
        if let Some(texture) = stage.texture(world) {
            let whole = Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0);
            ui.painter()
                .image(texture, canvas.rect, whole, Color32::WHITE);
        }
        // Its pipelines come some frames later, also in a game that only updates on input.
        ui.ctx().request_repaint();
    }

    fn steer(&mut self, ui: &Ui, canvas: &Response) {
        let (orbit, turn) = (&mut self.view.orbit, canvas.drag_delta() * 0.012);
        orbit.yaw -= turn.x;
        orbit.pitch = (orbit.pitch - turn.y).clamp(-1.55, 1.55);
        // A material's sphere is among fields, which the wheel has to scroll.
        if canvas.hovered() && !self.exhibit.is_material {
            let wheel = ui.input_mut(|it| std::mem::take(&mut it.smooth_scroll_delta).y);
            orbit.zoom = (orbit.zoom * (wheel / 300.0).exp()).clamp(0.25, 40.0);
        }
        if canvas.double_clicked() {
            *orbit = default();
        }
    }

    fn show_buttons(&mut self, ui: &mut Ui) {
        let Viewpoint { orbit, look } = &mut self.view;
        let wireframe = IconButton::new(icons::POLYGON, "Wireframe").lit(look.is_wireframe);
        look.is_wireframe ^= ui.add(wireframe).on_hover_text("Wireframe").clicked();
        let reset = ui.add(IconButton::new(icons::FRAME_CORNERS, "Reset the preview"));
        if reset
            .on_hover_text("Reset the view. Drag the picture to turn it, and scroll to zoom")
            .clicked()
        {
            *orbit = default();
        }
        let levels = self.exhibit.details.len();
        if levels > 1 {
            ui.add_space(theme::GAP);
            ui.weak("Detail");
            for level in 0..levels {
                let button = ui.selectable_value(&mut look.level, level, level.to_string());
                widgets::label_for_tools(&button, &format!("Level of detail {level}"));
            }
        }
    }

    fn show_clips(&mut self, ui: &mut Ui) {
        let (clips, before) = (&self.exhibit.clips, self.view.look.clip);
        let chosen = &mut self.view.look.clip;
        rows::row(ui, "Clip", "", |ui| {
            let name = before.map_or("At rest", |it| &clips[it].name);
            let list = widgets::combo_box(ui, "clip", name);
            let list = list.show_ui(ui, |ui| {
                ui.selectable_value(chosen, None, "At rest");
                for (index, clip) in clips.iter().enumerate() {
                    ui.selectable_value(chosen, Some(index), &clip.name);
                }
            });
            widgets::label_for_tools(&list.response, "Clip to play");
        });
        if *chosen != before {
            (self.time, self.is_paused) = ((0.0, None), false);
        }
        rows::buttons(ui, |ui| {
            let (icon, label) = match chosen.is_some() && !self.is_paused {
                true => (icons::PAUSE, "Pause the clip"),
                false => (icons::PLAY, "Play the clip"),
            };
            if ui
                .add(IconButton::new(icon, label))
                .on_hover_text(label)
                .clicked()
            {
                self.is_paused = chosen.is_some() && !self.is_paused;
                chosen.get_or_insert(0);
            }
            let seconds = clips[chosen.unwrap_or(0)].seconds.max(0.0);
            ui.spacing_mut().slider_width = (ui.available_width() - 64.0).max(16.0);
            let slider =
                ui.add(egui::Slider::new(&mut self.time.0, 0.0..=seconds).show_value(false));
            widgets::label_for_tools(&slider, "Time in the clip");
            if slider.is_pointer_button_down_on() {
                self.is_paused = true;
                chosen.get_or_insert(0);
            }
            ui.monospace(format!("{:.2} s", self.time.0));
        });
    }

    fn show_statistics(&mut self, ui: &mut Ui, world: &World) {
        let level = self.view.look.level;
        self.statistics.take_if(|it| it.0 != level);
        let (_, all) = self
            .statistics
            .get_or_insert_with(|| (level, self.exhibit.statistics(world, level)));
        let counts = [
            ("Triangles", all.triangles),
            ("Vertices", all.vertices),
            ("Meshes", all.meshes),
            ("Sprites", all.sprites),
            ("Materials", all.materials),
            ("Joints", all.joints),
        ];
        for (label, count) in counts.into_iter().filter(|it| it.1 > 0) {
            rows::fact(ui, label, rows::grouped(count));
        }
        let size = self.exhibit.bounds.1 - self.exhibit.bounds.0;
        rows::fact(
            ui,
            "Size",
            match self.exhibit.is_2d {
                true => format!("{:.0} × {:.0}", size.x, size.y),
                false => format!("{:.2} × {:.2} × {:.2}", size.x, size.y, size.z),
            },
        );
        if self.exhibit.is_cut {
            rows::margin(ui, |ui| {
                ui.weak("It is large, and only its first part is shown and counted")
            });
        }
    }
}
