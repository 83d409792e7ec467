//! The image with its frames, under the pointer.

use backstage_runtime::sprites::SheetFrame;
use backstage_ui::{
    icons, theme,
    widgets::{self, IconButton},
};
use bevy::prelude::*;
use egui::{PointerButton, Pos2, Response, Sense, StrokeKind, Ui};

use super::{Work, grips::Grip};
use crate::{sheet::free_name, slicing::MOST_FRAMES};

const GRIP_PX: f32 = 7.0;

#[derive(Default)]
pub(super) struct Canvas {
    /// Screen pixels for one of the image's, and the point of the image in the middle. None to fit it all in.
    view: Option<(f32, Vec2)>,
    drag: Option<Drag>,
}

enum Drag {
    /// With the frames as they were.
    Grip(Grip, Vec<(usize, SheetFrame)>),
    NewFrame,
}

/// Between the image and the screen.
#[derive(Clone, Copy)]
struct Lens {
    origin: Pos2,
    zoom: f32,
}

impl Lens {
    fn to_screen(self, point: Vec2) -> Pos2 {
        self.origin + egui::vec2(point.x, point.y) * self.zoom
    }

    fn to_image(self, at: Pos2) -> Vec2 {
        Vec2::new(at.x - self.origin.x, at.y - self.origin.y) / self.zoom
    }

    fn rect(self, area: URect) -> egui::Rect {
        egui::Rect::from_min_max(
            self.to_screen(area.min.as_vec2()),
            self.to_screen(area.max.as_vec2()),
        )
    }
}

impl Canvas {
    pub fn show_buttons(&mut self, ui: &mut Ui) {
        if ui
            .add(IconButton::new(icons::CORNERS_OUT, "Fit the sheet").small())
            .on_hover_text("Fit the sheet into the view")
            .clicked()
        {
            self.view = None;
        }
    }

    fn navigate(&mut self, ui: &Ui, response: &Response, image: Vec2) -> Lens {
        let room = response
            .rect
            .shrink(20.0)
            .size()
            .max(egui::Vec2::splat(1.0));
        let (mut zoom, mut middle) = self
            .view
            .unwrap_or(((room.x / image.x).min(room.y / image.y), image / 2.0));
        let lens = |zoom, middle: Vec2| Lens {
            origin: response.rect.center() - egui::vec2(middle.x, middle.y) * zoom,
            zoom,
        };
        let wheel = ui.input(|it| it.smooth_scroll_delta.y);
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            let (fixed, new) = (
                lens(zoom, middle).to_image(pointer),
                (zoom * (wheel / 200.0).exp()).clamp(0.02, 128.0),
            );
            (zoom, middle) = (new, fixed + (middle - fixed) * zoom / new);
            self.view = Some((zoom, middle));
        }
        if response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Secondary)
        {
            middle -= Vec2::new(response.drag_delta().x, response.drag_delta().y) / zoom;
            self.view = Some((zoom, middle));
        }
        lens(zoom, middle)
    }

    /// `proposed` are the frames that slicing would give. Returns whether a drag was cancelled.
    pub fn show(&mut self, ui: &mut Ui, work: &mut Work, proposed: Option<&[URect]>) -> bool {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let response = ui.interact(rect, ui.id().with("sheet"), Sense::CLICK | Sense::DRAG);
        ui.shrink_clip_rect(rect);
        let lens = self.navigate(ui, &response, work.picture.size().as_vec2());
        let whole = URect::from_corners(UVec2::ZERO, work.picture.size());
        ui.painter().rect_filled(rect, 0, theme::colors().chrome);
        work.picture.paint(ui.painter(), whole, lens.rect(whole));
        widgets::label_for_tools(
            &ui.interact(lens.rect(whole), ui.id().with("image"), Sense::hover()),
            "Sheet image",
        );

        let is_cancelled =
            ui.input(|it| it.key_pressed(egui::Key::Escape)) && self.drag.take().is_some();
        self.follow_pointer(ui, &response, work, lens);
        for area in proposed.unwrap_or_default() {
            ui.painter().rect_stroke(
                lens.rect(*area),
                0,
                (1.0, theme::colors().warning),
                StrokeKind::Inside,
            );
        }
        if proposed.is_none() {
            paint_frames(ui, work, lens);
        }
        is_cancelled
    }

    fn follow_pointer(
        &mut self,
        ui: &Ui,
        response: &Response,
        work: &mut Work,
        lens: Lens,
    ) -> Option<()> {
        let (keys, pressed_at, now) = ui.input(|it| {
            (
                it.modifiers,
                it.pointer.press_origin(),
                it.pointer.latest_pos(),
            )
        });
        let frame_at = |work: &Work, at: Pos2| {
            work.sheet
                .frames
                .iter()
                .rposition(|it| lens.rect(it.area()).contains(at))
        };
        if response.clicked() {
            select(work.selected, frame_at(work, now?), keys);
        } else if response.drag_started_by(PointerButton::Primary) {
            let at = pressed_at?;
            let grips = work
                .selected
                .last()
                .map(|it| Grip::all(&work.sheet.frames[*it]))
                .unwrap_or_default();
            let grip = grips
                .into_iter()
                .rfind(|(_, _, point)| lens.to_screen(*point).distance(at) <= GRIP_PX)
                .map(|it| it.0);
            let under = frame_at(work, at).filter(|_| grip.is_none());
            if under.is_some_and(|it| !work.selected.contains(&it)) {
                select(work.selected, under, keys);
            }
            let dragged =
                work.selected
                    .iter()
                    .rev()
                    .take(if grip.is_some() { 1 } else { usize::MAX });
            let starts = dragged
                .map(|it| (*it, work.sheet.frames[*it].clone()))
                .collect();
            self.drag = Some(
                grip.or(under.map(|_| Grip::Body))
                    .map_or(Drag::NewFrame, |grip| Drag::Grip(grip, starts)),
            );
            ui.data_mut(|it| it.insert_temp(response.id, lens.to_image(at)));
        }
        let (from, to, size) = (
            ui.data(|it| it.get_temp::<Vec2>(response.id))?,
            lens.to_image(now?),
            work.picture.size(),
        );
        match self.drag.as_ref()? {
            Drag::Grip(grip, starts) => {
                work.verb = "Drag a frame of";
                for (index, start) in starts {
                    *work.sheet.frames.get_mut(*index)? = grip.drag(start, to - from, size);
                }
            }
            Drag::NewFrame => {
                let area = URect::from_corners(
                    from.round().as_uvec2().min(size),
                    to.round().as_uvec2().min(size),
                );
                ui.painter().rect_stroke(
                    lens.rect(area),
                    0,
                    (1.0, theme::colors().accent),
                    StrokeKind::Inside,
                );
                if !response.dragged() && !area.is_empty() && work.sheet.frames.len() < MOST_FRAMES
                {
                    (work.verb, work.sheet.size, *work.selected) =
                        ("Add a frame to", size, vec![work.sheet.frames.len()]);
                    let name = free_name(work.stem, work.sheet.frames.iter().map(|it| &it.name));
                    work.sheet.frames.push(SheetFrame::new(name, area));
                }
            }
        }
        self.drag.take_if(|_| !response.dragged()).map(drop)
    }
}

fn select(selected: &mut Vec<usize>, frame: Option<usize>, keys: egui::Modifiers) {
    match (frame, selected.first().copied()) {
        (Some(to), Some(from)) if keys.shift => {
            *selected = if from <= to {
                (from..=to).collect()
            } else {
                (to..=from).rev().collect()
            }
        }
        (Some(frame), _) if keys.command && selected.contains(&frame) => {
            selected.retain(|it| *it != frame)
        }
        _ if keys.command => selected.extend(frame),
        _ => *selected = Vec::from_iter(frame),
    }
}

fn paint_frames(ui: &Ui, work: &Work, lens: Lens) {
    let (painter, colors) = (ui.painter(), theme::colors());
    for (index, frame) in work
        .sheet
        .frames
        .iter()
        .enumerate()
        .filter(|(_, it)| ui.is_rect_visible(lens.rect(it.area())))
    {
        let (rect, is_selected) = (lens.rect(frame.area()), work.selected.contains(&index));
        painter.rect_stroke(
            rect,
            0,
            if is_selected {
                (2.0, colors.accent)
            } else {
                (1.0, colors.text_dim)
            },
            StrokeKind::Inside,
        );
        if rect.width() > 28.0 && rect.height() > 20.0 {
            painter.text(
                rect.min + egui::vec2(4.0, 2.0),
                egui::Align2::LEFT_TOP,
                index,
                egui::FontId::monospace(10.0),
                colors.text_strong,
            );
        }
    }
    let Some(frame) = work
        .selected
        .last()
        .and_then(|it| work.sheet.frames.get(*it))
    else {
        return;
    };
    let rect = lens.rect(frame.area());
    for (grip, name, point) in Grip::all(frame) {
        let place = egui::Rect::from_center_size(lens.to_screen(point), egui::Vec2::splat(GRIP_PX));
        match grip {
            Grip::Pivot => _ = painter.circle_stroke(place.center(), 5.0, (2.0, colors.outline)),
            Grip::Border(side) => {
                let stroke = (1.0, colors.collider);
                _ = if side % 2 == 0 {
                    painter.vline(place.center().x, rect.y_range(), stroke)
                } else {
                    painter.hline(rect.x_range(), place.center().y, stroke)
                };
                painter.rect_filled(place, 0, colors.collider);
            }
            _ => {
                _ = painter.rect(
                    place,
                    0,
                    colors.accent,
                    (1.0, colors.chrome),
                    StrokeKind::Outside,
                )
            }
        }
        widgets::label_for_tools(
            &ui.interact(place, ui.id().with(&name), Sense::hover()),
            &name,
        );
    }
}
