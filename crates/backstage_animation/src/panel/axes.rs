//! From times and values to the screen and back, and zooming and panning.

use backstage_runtime::animation::Timeline;
use egui::{PointerButton, Pos2, Rangef, Rect, Response, Ui, pos2, remap};

use crate::keys;

/// The share of the clip that a fitted view shows beyond each of its ends.
const MARGIN: f32 = 0.05;

#[derive(Clone, Copy)]
pub(super) struct Axes {
    pub area: Rect,
    pub times: Rangef,
    /// None until the curve view has fitted them to its curves.
    pub values: Option<Rangef>,
}

impl Default for Axes {
    fn default() -> Self {
        Self::around(&Timeline::default())
    }
}

/// Scales a range about a point. It stays wide enough for an `f32` to tell its pixels apart.
fn zoomed(range: Rangef, about: f32, factor: f32, most: f32) -> Rangef {
    let least = 1e-3 * about.abs().max(10.0);
    let factor = (range.span() * factor).min(most).max(least) / range.span();
    Rangef::new(
        about + (range.min - about) * factor,
        about + (range.max - about) * factor,
    )
}

/// Every multiple of `step` in a range, with its number.
pub(super) fn ticks(range: Rangef, step: f32) -> impl Iterator<Item = (i64, f32)> {
    let numbers = (range.min / step).ceil() as i64..=(range.max / step).floor() as i64;
    numbers.take(1000).map(move |it| (it, it as f32 * step))
}

/// The least of 1, 2, 5, 10 and so on, or of their tenths, that is at least this.
pub(super) fn round_step(least: f32) -> f32 {
    let power = 10.0_f32.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
    steps.find(|it| *it >= least).unwrap_or(10.0 * power)
}

impl Axes {
    pub fn around(timeline: &Timeline) -> Self {
        let end = timeline
            .duration()
            .max(keys::end(timeline))
            .min(Timeline::MOST_SECONDS);
        Self {
            area: Rect::ZERO,
            times: Rangef::new(0.0, end).expand(MARGIN * end),
            values: None,
        }
    }

    pub fn x(&self, time: f32) -> f32 {
        remap(time, self.times, self.area.x_range())
    }

    pub fn time(&self, x: f32) -> f32 {
        self.times.min + (x - self.area.left()) / self.px_per_second()
    }

    pub fn px_per_second(&self) -> f32 {
        self.area.width().max(1.0) / self.times.span()
    }

    pub fn value_range(&self) -> Rangef {
        self.values.unwrap_or(Rangef::new(-1.0, 1.0))
    }

    pub fn px_per_unit(&self) -> f32 {
        self.area.height().max(1.0) / self.value_range().span()
    }

    pub fn y(&self, value: f32) -> f32 {
        self.area.bottom() - (value - self.value_range().min) * self.px_per_unit()
    }

    pub fn value(&self, y: f32) -> f32 {
        self.value_range().min + (self.area.bottom() - y) / self.px_per_unit()
    }

    pub fn place(&self, time: f32, value: f32) -> Pos2 {
        pos2(self.x(time), self.y(value))
    }

    /// The wheel zooms the time, and with Ctrl the values. The middle button and a sideways scroll pan.
    pub fn navigate(&mut self, ui: &Ui, area: &Response, has_values: bool) {
        let (scroll, pinch) = ui.input(|it| (it.smooth_scroll_delta, it.zoom_delta()));
        let mut pan = egui::Vec2::ZERO;
        if area.dragged_by(PointerButton::Middle) {
            pan = area.drag_delta();
        }
        if let Some(pointer) = area
            .hover_pos()
            .filter(|_| scroll != egui::Vec2::ZERO || pinch != 1.0)
        {
            pan.x += scroll.x;
            let factor = (-0.004 * scroll.y).exp() / if has_values { 1.0 } else { pinch };
            self.times = zoomed(
                self.times,
                self.time(pointer.x),
                factor,
                2.0 * Timeline::MOST_SECONDS,
            );
            if has_values {
                self.values = Some(zoomed(
                    self.value_range(),
                    self.value(pointer.y),
                    pinch.recip(),
                    1e12,
                ));
            }
        }
        let moved = |range: Rangef, by: f32| Rangef::new(range.min + by, range.max + by);
        self.times = moved(self.times, -pan.x / self.px_per_second());
        if has_values && pan.y != 0.0 {
            self.values = Some(moved(self.value_range(), pan.y / self.px_per_unit()));
        }
    }
}
