//! Finds the nearest surface at each pixel, on the CPU.
//!
//! The GPU would need a second material for every kind of mesh, and would blend at the edges.

use backstage_viewport::pictures::{Layer, Surface};
use bevy::{
    math::{DMat4, DVec2, DVec3, DVec4},
    prelude::*,
};

/// Stands for no surface.
pub(super) const NOTHING: u32 = u32::MAX;

/// In clip space, with its texture coordinate.
type Corner = (DVec4, DVec2);

pub(super) struct Canvas {
    pub size: UVec2,
    /// Row by row from the top.
    pub labels: Vec<u32>,
    depths: Vec<f32>,
}

/// The part of a triangle that is beyond the near plane.
fn clip(triangle: [Corner; 3]) -> impl Iterator<Item = Corner> {
    let margin = |it: Corner| it.0.w - it.0.z;
    (0..3).flat_map(move |index| {
        let (from, to) = (triangle[index], triangle[(index + 1) % 3]);
        let part = margin(from) / (margin(from) - margin(to));
        let crosses = (margin(from) >= 0.0) != (margin(to) >= 0.0);
        let crossing = crosses.then(|| (from.0.lerp(to.0, part), from.1.lerp(to.1, part)));
        (margin(from) >= 0.0)
            .then_some(from)
            .into_iter()
            .chain(crossing)
    })
}

impl Canvas {
    pub fn new(size: UVec2) -> Self {
        let count = size.element_product() as usize;
        Self {
            size,
            labels: vec![NOTHING; count],
            depths: vec![0.0; count],
        }
    }

    /// Draws each surface with its label.
    pub fn draw(&mut self, layer: &Layer, labels: &[u32]) {
        let scaled = |it: Vec2| (it * self.size.as_vec2()).round().as_uvec2().min(self.size);
        let area = URect::from_corners(scaled(layer.area.min), scaled(layer.area.max));
        self.depths.fill(0.0);
        for y in (area.min.y..area.max.y).filter(|_| layer.clears) {
            self.labels[(y * self.size.x) as usize..][area.min.x as usize..area.max.x as usize]
                .fill(NOTHING);
        }
        let (mut points, mut polygon) = (Vec::new(), Vec::new());
        for (surface, &label) in layer.surfaces.iter().zip(labels) {
            let clip_from_local: DMat4 =
                layer.clip_from_world.as_dmat4() * Mat4::from(surface.world_from_local).as_dmat4();
            let shape = &surface.triangles;
            points.clear();
            points.extend(
                shape
                    .positions
                    .iter()
                    .map(|it| clip_from_local * Vec3::from(*it).as_dvec3().extend(1.0)),
            );
            let corner = |index: usize| {
                let uv = shape
                    .uvs
                    .get(index)
                    .map_or(Vec2::ZERO, |it| Vec2::from(*it));
                Some((
                    *points.get(index).filter(|it| it.is_finite())?,
                    uv.as_dvec2(),
                ))
            };
            for indices in shape.indices.as_chunks::<3>().0 {
                if let [Some(a), Some(b), Some(c)] = indices.map(corner) {
                    polygon.clear();
                    polygon.extend(clip([a, b, c]));
                    for pair in polygon.windows(2).skip(1) {
                        self.fill([polygon[0], pair[0], pair[1]], area, surface, label);
                    }
                }
            }
        }
    }

    fn fill(&mut self, corners: [Corner; 3], area: URect, surface: &Surface, label: u32) {
        let [a, b, c] = corners.map(|(it, _)| {
            area.min.as_dvec2()
                + area.size().as_dvec2() * (DVec2::new(it.x, -it.y) / it.w + 1.0) / 2.0
        });
        // With Y down, the front of a triangle has a negative area.
        let twice_area = (b - a).perp_dot(c - a);
        if !twice_area.is_normal() || (surface.culls_backs && twice_area > 0.0) {
            return;
        }
        let weights = |at: DVec2| {
            DVec3::new(
                (b - at).perp_dot(c - at),
                (c - at).perp_dot(a - at),
                (a - at).perp_dot(b - at),
            ) / twice_area
        };
        let across = DVec3::new(b.y - c.y, c.y - a.y, a.y - b.y) / twice_area;
        let depths = DVec3::from(corners.map(|it| it.0.z / it.0.w));
        // The pixels whose middles lie between two coordinates.
        let span = |from: f64, to: f64, least: u32, most: u32| {
            ((from - 0.5).ceil() as u32).max(least)..((to - 0.5).ceil() as u32).min(most)
        };
        for y in span(
            a.y.min(b.y).min(c.y),
            a.y.max(b.y).max(c.y),
            area.min.y,
            area.max.y,
        ) {
            let middle = f64::from(y) + 0.5;
            let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                // From the top down, so that neighbours agree on their shared edge.
                let (top, bottom) = if from.y < to.y {
                    (from, to)
                } else {
                    (to, from)
                };
                if top.y <= middle && middle < bottom.y {
                    let x = top.x + (middle - top.y) / (bottom.y - top.y) * (bottom.x - top.x);
                    (left, right) = (left.min(x), right.max(x));
                }
            }
            let first = weights(DVec2::new(0.5, middle));
            let (depth, slope) = (first.dot(depths), across.dot(depths));
            for x in span(left, right, area.min.x, area.max.x) {
                let (index, depth) = (
                    (y * self.size.x + x) as usize,
                    (depth + slope * f64::from(x)) as f32,
                );
                let is_hole = || {
                    surface.cutout.as_ref().is_some_and(|cutout| {
                        let it =
                            (first + across * f64::from(x)) / DVec3::from(corners.map(|it| it.0.w));
                        let uv = corners[0].1 * it.x + corners[1].1 * it.y + corners[2].1 * it.z;
                        cutout.is_hole((uv / it.element_sum()).as_vec2())
                    })
                };
                if depth >= self.depths[index] && !is_hole() {
                    (self.depths[index], self.labels[index]) = (depth, label);
                }
            }
        }
    }
}
