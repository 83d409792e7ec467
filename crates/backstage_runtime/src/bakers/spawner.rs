//! Many instances of a prefab from one component.

use std::{f32::consts::TAU, hash::Hasher};

use backstage_scene::{Bake, BakeError, Baking, SceneDocument, Template};
use bevy::{math::ops, prelude::*};

use super::{LayoutPlane, check_not_within};

/// A slip of the hand in `count` should not use up the memory.
const MOST_ENTITIES: usize = 100_000;

/// Places instances of a prefab around its entity, as its children.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Visibility)]
pub struct PrefabSpawner {
    /// The prefab.
    pub prefab: Handle<SceneDocument>,
    /// How many instances there are.
    pub count: u32,
    /// Where they go.
    pub pattern: SpawnPattern,
    /// The plane of the pattern.
    pub plane: LayoutPlane,
}

/// Where a [`PrefabSpawner`] puts its instances.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpawnPattern {
    /// Evenly on a circle.
    Ring {
        /// Its radius.
        radius: f32,
        /// Whether each is turned to face the centre: with -Z on the ground, and with Y upright.
        faces_centre: bool,
    },
    /// At random in a rectangle. The same seed gives the same places on every platform and in every
    /// release, and a higher count keeps those that there were.
    Scatter {
        /// Its full size.
        size: Vec2,
        /// Chooses the places.
        seed: u32,
        /// Whether each gets a turn of its own.
        turns: bool,
        /// How much smaller or larger each may be. At 0.2 their scales are from 0.8 to 1.2.
        scale_spread: f32,
    },
}

impl Default for PrefabSpawner {
    fn default() -> Self {
        Self {
            prefab: default(),
            count: 8,
            pattern: SpawnPattern::Ring {
                radius: 3.0,
                faces_centre: false,
            },
            plane: default(),
        }
    }
}

/// A number from 0 to 1, by SplitMix64. Levels depend on it, and no crate promises to keep its sequence.
fn random(seed: u32, index: u32, draw: u64) -> f32 {
    let step = (u64::from(seed) << 32 | u64::from(index))
        .wrapping_mul(4)
        .wrapping_add(draw + 1);
    let mut bits = step.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ (bits >> 31)) >> 40) as f32 / (1 << 24) as f32
}

impl PrefabSpawner {
    fn place(&self, index: u32) -> Transform {
        let (on_map, angle, scale) = match self.pattern {
            SpawnPattern::Ring {
                radius,
                faces_centre,
            } => {
                let angle = TAU * index as f32 / self.count as f32;
                let (sine, cosine) = ops::sin_cos(angle);
                let turn = if faces_centre { angle + TAU / 4.0 } else { 0.0 };
                (Vec2::new(cosine, sine) * radius, turn, 1.0)
            }
            SpawnPattern::Scatter {
                size,
                seed,
                turns,
                scale_spread,
            } => {
                let [x, y, turn, scale] = [0, 1, 2, 3].map(|it| random(seed, index, it) - 0.5);
                let scale = 1.0 + 2.0 * scale * scale_spread.clamp(0.0, 0.99);
                (
                    Vec2::new(x, y) * size,
                    if turns { turn * TAU } else { 0.0 },
                    scale,
                )
            }
        };
        Transform {
            translation: self.plane.point(on_map),
            rotation: self.plane.turn(angle),
            scale: Vec3::splat(scale),
        }
    }
}

impl Bake for PrefabSpawner {
    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
        if self.prefab == Handle::default() {
            return Ok(());
        }
        check_not_within(baking.world(), baking.entity(), &self.prefab)?;
        let size = baking
            .prefab_size(&self.prefab)?
            .saturating_mul(self.count as usize);
        if size > MOST_ENTITIES {
            return Err(
                format!("that would be {size} entities, and the most is {MOST_ENTITIES}").into(),
            );
        }
        let places: Vec<_> = (0..self.count).map(|it| self.place(it)).collect();
        if !places.iter().all(Transform::is_finite) {
            return Err("a number of its pattern is not finite".into());
        }
        baking.spawn_prefab(&self.prefab, places)
    }

    fn hash_inputs(&self, world: &World, _: Entity, hasher: &mut dyn Hasher) {
        hasher.write_u64(Template::version(world, &self.prefab));
    }
}
