//! Finding the frames of an image.

use bevy::prelude::*;
use image::RgbaImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// More would be noise, and would make the file and the panel slow.
pub(crate) const MOST_FRAMES: usize = 4096;

/// How a sheet is cut into equal cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Grid {
    /// The width and height of a cell, in pixels.
    pub cell: Option<[u32; 2]>,
    /// In place of `cell`, the number of columns and rows.
    pub count: Option<[u32; 2]>,
    /// Where the first cell begins.
    pub offset: [u32; 2],
    /// The gap between cells.
    pub padding: [u32; 2],
    /// Whether a cell with nothing but clear pixels becomes a frame too.
    pub keep_empty: bool,
}

fn too_many() -> String {
    format!("that would make more than {MOST_FRAMES} frames")
}

impl Grid {
    /// The cells, row by row.
    pub fn cells(&self, image: &RgbaImage) -> Result<Vec<URect>, String> {
        let (offset, padding) = (
            UVec2::from(self.offset).as_u64vec2(),
            UVec2::from(self.padding).as_u64vec2(),
        );
        let room = UVec2::from(image.dimensions())
            .as_u64vec2()
            .saturating_sub(offset)
            + padding;
        let step = match (self.cell.map(UVec2::from), self.count.map(UVec2::from)) {
            (Some(cell), None) => cell.as_u64vec2() + padding,
            (None, Some(count)) if count.min_element() > 0 => room / count.as_u64vec2(),
            _ => return Err("give either `cell` or `count`, with numbers from 1".into()),
        };
        if step.cmple(padding).any() || step.cmpgt(room).any() {
            return Err("no such cell fits into the image".into());
        }
        let count = self
            .count
            .map_or(room / step, |it| UVec2::from(it).as_u64vec2());
        if count.element_product() > MOST_FRAMES as u64 {
            return Err(too_many());
        }
        let cells = (0..count.element_product()).map(|index| {
            let min = offset + step * bevy::math::U64Vec2::new(index % count.x, index / count.x);
            URect {
                min: min.as_uvec2(),
                max: (min + step - padding).as_uvec2(),
            }
        });
        let has_pixels = |cell: &URect| {
            (cell.min.y..cell.max.y).any(|y| (cell.min.x..cell.max.x).any(|x| image[(x, y)][3] > 0))
        };
        Ok(cells
            .filter(|it| self.keep_empty || has_pixels(it))
            .collect())
    }
}

/// The box around each group of touching pixels that are not clear. It joins the runs of one row
/// with those of the row above, so each pixel is looked at once.
fn groups(image: &RgbaImage) -> impl Iterator<Item = URect> {
    // Each group's box, and the earlier group that it has become part of, or itself.
    let mut all: Vec<(URect, usize)> = Vec::new();
    let mut above: Vec<(u32, u32, usize)> = Vec::new();
    let rows = image.chunks_exact(4 * image.width().max(1) as usize);
    for (y, row) in (0..).zip(rows) {
        let (mut runs, mut x, mut first) = (Vec::new(), 0, 0);
        while x < row.len() / 4 {
            let start = x as u32;
            while 4 * x < row.len() && row[4 * x + 3] > 0 {
                x += 1;
            }
            let end = x as u32;
            x += 1;
            if start == end {
                continue;
            }
            first += above[first..].partition_point(|it| it.1 < start);
            let (mut area, mut own) = (URect::new(start, y, end, y + 1), all.len());
            for &(.., mut group) in above[first..].iter().take_while(|it| it.0 <= end) {
                while all[group].1 != group {
                    group = all[group].1;
                }
                area = area.union(all[group].0);
                if let Some(later) = all.get_mut(own.max(group)) {
                    later.1 = own.min(group);
                }
                own = own.min(group);
            }
            match all.get_mut(own) {
                Some(group) => group.0 = area,
                None => all.push((area, own)),
            }
            runs.push((start, end, own));
        }
        above = runs;
    }
    (0..)
        .zip(all)
        .filter_map(|(at, (area, group))| (at == group).then_some(area))
}

/// The boxes around the groups of touching pixels that are not clear, in reading order. Boxes that
/// overlap are joined, and those with no side of `least` pixels are dropped.
pub(crate) fn islands(image: &RgbaImage, least: u32) -> Result<Vec<URect>, String> {
    let mut boxes: Vec<URect> = Vec::new();
    for mut island in groups(image) {
        while let Some(at) = boxes.iter().position(|it| !it.intersect(island).is_empty()) {
            island = island.union(boxes.swap_remove(at));
        }
        boxes.extend(Some(island).filter(|it| it.size().max_element() >= least));
        if boxes.len() > MOST_FRAMES {
            return Err(too_many());
        }
    }
    boxes.sort_by_key(|it| it.min.y);
    // A row goes on for as long as boxes begin above the bottom of its first.
    let mut rest = &mut boxes[..];
    while let Some(bottom) = rest.first().map(|it| it.max.y) {
        let (row, below) = rest.split_at_mut(rest.partition_point(|it| it.min.y < bottom));
        row.sort_by_key(|it| it.min.x);
        rest = below;
    }
    Ok(boxes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_join_by_their_corners_and_through_later_rows() {
        let rows = ["#.#.#..#", "#.#.#...", ".#.#..#.", ".......#"];
        let is_set = |x: u32, y: u32| rows[y as usize].as_bytes()[x as usize] == b'#';
        let image = RgbaImage::from_fn(8, 4, |x, y| [0, 0, 0, is_set(x, y).into()].into());
        let expected = [(0, 0, 5, 3), (7, 0, 8, 1), (6, 2, 8, 4)];
        assert_eq!(
            Vec::from_iter(groups(&image)),
            expected.map(|(left, top, right, bottom)| URect::new(left, top, right, bottom))
        );
    }
}
