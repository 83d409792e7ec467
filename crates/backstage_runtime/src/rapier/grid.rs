//! Colliders from a map of cells.

use backstage_scene::{Bake, BakeError, Baking};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use crate::bakers::LayoutPlane;

/// Gives its entity one collider that fills the solid cells of a map, with as few boxes as it finds.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct GridCollider {
    /// The map, as it is seen from above or from the front. A `.` or a space is empty, and any other
    /// character is solid. The centre of the first cell is at the entity.
    pub rows: Vec<String>,
    /// The size of one cell.
    pub cell_size: Vec3,
    /// The plane of the map.
    pub plane: LayoutPlane,
}

impl Default for GridCollider {
    fn default() -> Self {
        Self {
            rows: ["###", "#.#", "###"].map(String::from).into(),
            cell_size: Vec3::ONE,
            plane: default(),
        }
    }
}

/// The first cell and the size of each rectangle. Each is made as wide, and then as high, as it can be.
fn rectangles(rows: &[String]) -> Vec<(Vec2, Vec2)> {
    let solid = |row: &String| {
        row.chars()
            .map(|it| it != '.' && !it.is_whitespace())
            .collect()
    };
    let (mut open, mut found): (Vec<Vec<bool>>, _) = (rows.iter().map(solid).collect(), Vec::new());
    for y in 0..open.len() {
        for x in 0..open[y].len() {
            let width = open[y][x..].iter().take_while(|it| **it).count();
            if width == 0 {
                continue;
            }
            let mut height = 0;
            while let Some(cells) = open
                .get_mut(y + height)
                .and_then(|it| it.get_mut(x..x + width))
                && cells.iter().all(|it| *it)
            {
                cells.fill(false);
                height += 1;
            }
            found.push((
                Vec2::new(x as f32, y as f32),
                Vec2::new(width as f32, height as f32),
            ));
        }
    }
    found
}

impl Bake for GridCollider {
    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
        if !(self.cell_size.is_finite() && self.cell_size.min_element() > 0.0) {
            return Err("`cell_size` must be above zero".into());
        }
        if baking.world().get::<Collider>(baking.entity()).is_some() {
            return Err("the entity has a collider of its own; remove that".into());
        }
        let shape = |(first, size): (Vec2, Vec2)| {
            let centre = self
                .plane
                .point((first + (size - 1.0) / 2.0) * Vec2::new(1.0, -1.0));
            let half = self.plane.point(size).abs().max(Vec3::ONE) * self.cell_size / 2.0;
            (
                centre * self.cell_size,
                Quat::IDENTITY,
                Collider::cuboid(half.x, half.y, half.z),
            )
        };
        let boxes: Vec<_> = rectangles(&self.rows).into_iter().map(shape).collect();
        if !boxes.is_empty() {
            baking.insert(Collider::compound(boxes));
        }
        Ok(())
    }
}
