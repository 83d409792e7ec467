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

/// The boxes around the groups of touching pixels that are not clear, in reading order. Boxes that
/// overlap are joined, and those with no side of `least` pixels are dropped.
pub(crate) fn islands(image: &RgbaImage, least: u32) -> Result<Vec<URect>, String> {
    let size = UVec2::from(image.dimensions());
    let mut is_left: Vec<bool> = image.pixels().map(|it| it[3] > 0).collect();
    let mut boxes: Vec<URect> = Vec::new();
    for first in 0..is_left.len() {
        if !std::mem::take(&mut is_left[first]) {
            continue;
        }
        let first = UVec2::new(first as u32 % size.x, first as u32 / size.x);
        let (mut island, mut waiting) = (
            URect {
                min: first,
                max: first + 1,
            },
            vec![first],
        );
        while let Some(pixel) = waiting.pop() {
            island = island.union(URect {
                min: pixel,
                max: pixel + 1,
            });
            let (from, to) = (pixel.saturating_sub(UVec2::ONE), (pixel + 2).min(size));
            let around = (from.y..to.y).flat_map(|y| (from.x..to.x).map(move |x| UVec2::new(x, y)));
            waiting.extend(
                around.filter(|it| std::mem::take(&mut is_left[(it.y * size.x + it.x) as usize])),
            );
        }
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
