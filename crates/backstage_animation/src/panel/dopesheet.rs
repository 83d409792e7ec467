//! The view with a row of keys beside each row of the list.

use backstage_runtime::animation::Timeline;
use backstage_ui::{theme, widgets::KeyMarks};
use egui::{Painter, Pos2, Rect, pos2};

use super::{
    Work,
    axes::Axes,
    pointer::{REACH, Surface},
    rows::Row,
};
use crate::keys::{self, KeySet, Lane};

pub(super) struct Dopesheet<'a>(pub &'a [Row]);

impl Dopesheet<'_> {
    fn lanes_at(&self, y: f32) -> &[Lane] {
        let row = self.0.iter().find(|it| it.ys.contains(y));
        row.map_or(&[], |it| &it.lanes)
    }
}

impl Surface for Dopesheet<'_> {
    fn keys_at(&self, timeline: &Timeline, axes: &Axes, at: Pos2) -> KeySet {
        let (lanes, time) = (self.lanes_at(at.y), axes.time(at.x));
        let near =
            |it: &Lane| it.within(timeline, axes.time(at.x - REACH)..=axes.time(at.x + REACH));
        let times = lanes.iter().flat_map(near).map(|it| it.time);
        let nearest = times.min_by(|a, b| (a - time).abs().total_cmp(&(b - time).abs()));
        let key = |lane: &Lane| Some(lane.at(lane.key_at(timeline, nearest?)?.time));
        lanes.iter().filter_map(key).collect()
    }

    fn keys_in(&self, timeline: &Timeline, axes: &Axes, area: Rect) -> KeySet {
        let rows = self.0.iter().filter(|it| {
            area.y_range()
                .expand(KeyMarks::RADIUS)
                .contains(it.ys.center())
        });
        let span = axes.time(area.left())..=axes.time(area.right());
        let ids = |lane: &Lane| {
            let lane = *lane;
            lane.within(timeline, span.clone())
                .iter()
                .map(move |it| lane.at(it.time))
        };
        rows.flat_map(|it| &it.lanes).flat_map(ids).collect()
    }

    fn add_keys(&self, timeline: &mut Timeline, axes: &Axes, at: Pos2) -> KeySet {
        keys::pin(
            timeline,
            self.lanes_at(at.y),
            keys::snap(timeline, axes.time(at.x)),
        )
    }

    fn paint(&self, painter: &Painter, axes: &Axes, work: &Work) {
        let (colors, mut marks) = (theme::colors(), KeyMarks::default());
        let xs = axes.area.x_range().expand(KeyMarks::RADIUS);
        let (first, last) = (axes.time(xs.min), axes.time(xs.max));
        // Keys that would hide one another share a diamond, which is selected if any of them is.
        let cells_per_second = axes.px_per_second() / KeyMarks::RADIUS;
        let cell = |time: f32| ((time - first) * cells_per_second) as usize;
        for row in self.0 {
            painter.hline(xs, row.ys.max, (1.0, colors.raised));
            let mut cells = vec![None; cell(last) + 1];
            for lane in &row.lanes {
                for key in lane.within(&work.timeline, first..=last) {
                    cells[cell(key.time)].get_or_insert((key.time, false));
                }
                for (_, time) in work.selected.range(lane.at(first)..=lane.at(last)) {
                    if let Some(shown) = &mut cells[cell(time.0)] {
                        shown.1 = true;
                    }
                }
            }
            let color = if row.is_channel {
                colors.text_dim
            } else {
                colors.text
            };
            for (time, is_selected) in cells.into_iter().flatten() {
                marks.add(pos2(axes.x(time), row.ys.center()), color, is_selected);
            }
        }
        marks.paint(painter);
    }
}
