//! Numbers over time, as lines.

use egui::{Color32, Painter, Pos2, Rangef, Rect, Shape, emath::remap, pos2};

/// Places numbers in an area, from the least at the bottom to the greatest at the top.
#[derive(Clone, Copy, Debug)]
pub struct Plot {
    area: Rect,
    times: Rangef,
    values: Rangef,
}

impl Plot {
    /// One that fits these values, if any of them is finite.
    pub fn fitting(area: Rect, times: Rangef, values: impl Iterator<Item = f32>) -> Option<Self> {
        let each = values.filter(|it| it.is_finite()).map(Rangef::point);
        let values = each.reduce(|a, b| Rangef::new(a.min.min(b.min), a.max.max(b.max)))?;
        let times = Rangef::new(times.min, times.max.max(times.min + 1.0));
        Some(Self {
            area,
            times,
            values,
        })
    }

    /// The least value and the greatest.
    pub fn values(&self) -> Rangef {
        self.values
    }

    /// Where a time is.
    pub fn x(&self, time: f32) -> f32 {
        self.area.left() + (time - self.times.min) / self.times.span().max(1.0) * self.area.width()
    }

    /// The time at a place.
    pub fn time(&self, x: f32) -> f32 {
        self.times.min + (x - self.area.left()) / self.area.width().max(1.0) * self.times.span()
    }

    fn y(&self, value: f32) -> f32 {
        // The span of two huge values does not fit an `f32`.
        let (least, most) = (f64::from(self.values.min), f64::from(self.values.max));
        let share = if least < most {
            remap(value.into(), least..=most, 0.0..=1.0)
        } else {
            0.5
        };
        self.area.bottom() - share as f32 * self.area.height()
    }

    /// Draws a line through times and values, with a gap for each value that is not finite.
    pub fn line(
        &self,
        painter: &Painter,
        points: impl Iterator<Item = (f32, f32)>,
        color: Color32,
    ) {
        let mut stretch: Vec<Pos2> = Vec::new();
        for (time, value) in points.chain([(0.0, f32::NAN)]) {
            let point = value.is_finite().then(|| pos2(self.x(time), self.y(value)));
            match (point, &stretch[..]) {
                // Thousands of points would fall on a few hundred pixels.
                (Some(point), [.., last]) if point.distance_sq(*last) < 1.0 => {}
                (Some(point), _) => stretch.push(point),
                (None, []) => {}
                (None, [_]) => _ = painter.circle_filled(stretch.remove(0), 1.0, color),
                (None, _) => {
                    _ = painter.add(Shape::line(std::mem::take(&mut stretch), (1.25, color)))
                }
            }
        }
    }
}
