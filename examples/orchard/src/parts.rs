//! The game's components.

use backstage_runtime::prelude::*;
use bevy::prelude::*;

/// Drops apples.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Tree;

/// Lies in the grass for a while.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Apple {
    /// How long it has until it is gone.
    pub seconds_left: f32,
}

/// A row of posts along X. The scene stores these two numbers, and not the posts.
#[derive(Component, Reflect, Clone, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct Fence {
    /// How many there are.
    pub posts: u8,
    /// How far apart they are.
    pub gap: f32,
}

impl Default for Fence {
    fn default() -> Self {
        Self { posts: 8, gap: 1.0 }
    }
}

impl Bake for Fence {
    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
        let mesh = Mesh3d(baking.add_asset(Cuboid::new(0.15, 1.0, 0.15))?);
        let wood =
            MeshMaterial3d::<StandardMaterial>(baking.add_asset(Color::srgb(0.85, 0.8, 0.7))?);
        for post in 0..self.posts {
            let place = Transform::from_xyz(f32::from(post) * self.gap, 0.5, 0.0);
            baking.spawn((Name::new("Post"), place, mesh.clone(), wood.clone()));
        }
        Ok(())
    }
}
