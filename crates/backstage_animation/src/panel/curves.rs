//! The view of values over time, with the handles of the selected keys.

use backstage_runtime::{animation::Timeline, curves::Key};
use backstage_ui::{
    theme,
    widgets::{KeyMarks, paint_curve},
};
use egui::{Align2, Painter, Pos2, Rangef, Rect, pos2, vec2};

use super::{
    Work,
    axes::{Axes, round_step, ticks},
    pointer::{REACH, Surface},
    rows::{Row, lane_color},
};
use crate::keys::{self, KeyId, KeySet, Lane};

const HANDLE_LENGTH: f32 = 40.0;
/// With more selected keys, handles would only be in the way.
const MOST_WITH_HANDLES: usize = 32;

pub(super) struct Curves(Vec<Lane>);

fn sample(timeline: &Timeline, lane: Lane, time: f32) -> f32 {
    (timeline.tracks.get(lane.track)).map_or(0.0, |it| it.sample_channel(lane.channel, time))
}

impl Curves {
    /// Those of the selected rows, or else of the rows in sight. It fits the axes, if they need that.
    pub fn new(rows: &[Row], work: &Work, axes: &mut Axes) -> Self {
        let in_sight = rows
            .iter()
            .filter(|it| it.track.is_some())
            .flat_map(|it| &it.lanes);
        let mut lanes = match work.chosen.is_empty() {
            true => Vec::from_iter(in_sight.copied()),
            false => Vec::from_iter(work.chosen.iter().copied()),
        };
        lanes.sort();
        lanes.dedup();
        let values = || {
            lanes
                .iter()
                .flat_map(|it| it.keys(&work.timeline))
                .map(|it| it.value)
        };
        if axes.values.is_none()
            && let Some((low, high)) = values().reduce(f32::min).zip(values().reduce(f32::max))
        {
            let range = Rangef::new(low.clamp(-1e12, 1e12), high.clamp(-1e12, 1e12));
            let margin = if range.span() > 0.0 {
                0.15 * range.span()
            } else {
                1.0
            };
            axes.values = Some(range.expand(margin.max(1e-3 * range.max.abs()).max(1e-3)));
        }
        Self(lanes)
    }

    fn keys<'a>(
        &'a self,
        timeline: &'a Timeline,
        axes: &Axes,
        xs: Rangef,
    ) -> impl Iterator<Item = (Lane, &'a Key)> + use<'a> {
        let span = axes.time(xs.min)..=axes.time(xs.max);
        (self.0.iter()).flat_map(move |lane| {
            lane.within(timeline, span.clone())
                .iter()
                .map(|it| (*lane, it))
        })
    }

    /// Each handle: its key, where that is, which side of it, and where the handle is.
    fn handles(&self, work: &Work, axes: &Axes) -> Vec<(KeyId, Pos2, usize, Pos2)> {
        let mut handles = Vec::new();
        if work.selected.len() > MOST_WITH_HANDLES {
            return handles;
        }
        for (lane, key) in keys::find(&work.timeline, &work.selected) {
            let Some(curve) = lane
                .curve(&work.timeline)
                .filter(|_| self.0.contains(&lane))
            else {
                continue;
            };
            let (index, centre) = (curve.index_at(key.time), axes.place(key.time, key.value));
            let has_side = [index > 0, index + 1 < curve.keys.len()];
            for (side, sign) in [(0, -1.0), (1, 1.0)]
                .into_iter()
                .filter(|it| has_side[it.0])
            {
                let along = vec2(
                    axes.px_per_second(),
                    -curve.slopes(index)[side] * axes.px_per_unit(),
                );
                let end = centre + along.normalized() * sign * HANDLE_LENGTH;
                handles.push((lane.at(key.time), centre, side, end));
            }
        }
        handles
    }
}

impl Surface for Curves {
    fn keys_at(&self, timeline: &Timeline, axes: &Axes, at: Pos2) -> KeySet {
        let near = self.keys(timeline, axes, Rangef::point(at.x).expand(REACH));
        let near = near.map(|(lane, key)| {
            (
                axes.place(key.time, key.value).distance(at),
                lane.at(key.time),
            )
        });
        let nearest = near
            .filter(|it| it.0 <= REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map(|it| it.1).into_iter().collect()
    }

    fn keys_in(&self, timeline: &Timeline, axes: &Axes, area: Rect) -> KeySet {
        let all = self.keys(timeline, axes, area.x_range());
        let inside = all.filter(|(_, key)| area.y_range().contains(axes.y(key.value)));
        inside.map(|(lane, key)| lane.at(key.time)).collect()
    }

    fn add_keys(&self, timeline: &mut Timeline, axes: &Axes, at: Pos2) -> KeySet {
        let distance = |it: &Lane| (axes.y(sample(timeline, *it, axes.time(at.x))) - at.y).abs();
        let nearest = self
            .0
            .iter()
            .copied()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        keys::pin(
            timeline,
            nearest.as_slice(),
            keys::snap(timeline, axes.time(at.x)),
        )
    }

    fn handle_at(&self, work: &Work, axes: &Axes, at: Pos2) -> Option<(KeyId, Pos2, usize)> {
        let found = self
            .handles(work, axes)
            .into_iter()
            .find(|it| it.3.distance(at) <= REACH);
        found.map(|(key, centre, side, _)| (key, centre, side))
    }

    fn has_values(&self) -> bool {
        true
    }

    fn paint(&self, painter: &Painter, axes: &Axes, work: &Work) {
        let (colors, timeline, area) = (theme::colors(), &work.timeline, axes.area);
        let step = round_step(24.0 / axes.px_per_unit());
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        for (number, value) in ticks(axes.value_range(), step) {
            let color = if number == 0 {
                colors.control_hovered
            } else {
                colors.raised
            };
            painter.hline(area.x_range(), axes.y(value), (1.0, color));
            let (place, text) = (
                pos2(area.left() + 4.0, axes.y(value)),
                format!("{value:.decimals$}"),
            );
            painter.text(
                place,
                Align2::LEFT_BOTTOM,
                text,
                theme::mono_font(),
                colors.text_dim,
            );
        }
        let mut marks = KeyMarks::default();
        for &lane in &self.0 {
            let color = lane_color(timeline, lane);
            paint_curve(painter, area, color, |x| {
                axes.y(sample(timeline, lane, axes.time(x)))
            });
            let mut last = Pos2::ZERO;
            for key in lane.within(timeline, axes.times.min..=axes.times.max) {
                let place = axes.place(key.time, key.value);
                // Nearer than that, it would hardly show.
                if place.x - last.x >= KeyMarks::RADIUS
                    || (place.y - last.y).abs() >= 2.0 * KeyMarks::RADIUS
                {
                    marks.add(place, color, false);
                    last = place;
                }
            }
        }
        for (_, centre, _, end) in self.handles(work, axes) {
            painter.line_segment([centre, end], (1.0, colors.text_dim));
            painter.circle_filled(end, 3.5, colors.text_strong);
        }
        // Over the others, which may be at the same place.
        for (lane, key) in keys::find(timeline, &work.selected) {
            let place = axes.place(key.time, key.value);
            if area.contains(place) && self.0.contains(&lane) {
                marks.add(place, colors.outline, true);
            }
        }
        marks.paint(painter);
    }
}
