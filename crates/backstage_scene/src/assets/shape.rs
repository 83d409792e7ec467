//! Primitive meshes that remember how they were made.

use bevy::{platform::collections::HashMap, prelude::*};
use serde::{Deserialize, Serialize};

/// A primitive mesh, centred on the origin. A file stores it as one line.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid {
        /// The full length of each side.
        size: Vec3,
    },
    /// A ball.
    Sphere {
        /// The radius.
        radius: f32,
    },
    /// A cylinder along Y.
    Cylinder {
        /// The radius.
        radius: f32,
        /// The full height.
        height: f32,
    },
    /// A cylinder along Y with round ends.
    Capsule {
        /// The radius.
        radius: f32,
        /// The length of the straight part, without the ends.
        length: f32,
    },
    /// A cone that points up Y.
    Cone {
        /// The radius of the base.
        radius: f32,
        /// The full height.
        height: f32,
    },
    /// A ring around Y.
    Torus {
        /// The radius of the tube.
        minor_radius: f32,
        /// The distance from the centre to the middle of the tube.
        major_radius: f32,
    },
    /// A flat piece of ground that faces up Y.
    Plane {
        /// The full size along X and Z.
        size: Vec2,
    },
    /// A rectangle for 2D, which faces Z.
    Rectangle {
        /// The full width and height.
        size: Vec2,
    },
    /// A disc for 2D, which faces Z.
    Circle {
        /// The radius.
        radius: f32,
    },
}

impl Shape {
    /// The mesh, unless a size is negative or not finite.
    pub(crate) fn mesh(self) -> Option<Mesh> {
        let valid = |sizes: &[f32]| sizes.iter().all(|size| size.is_finite() && *size >= 0.0);
        Some(match self {
            Self::Cuboid { size } if valid(&size.to_array()) => Cuboid::from_size(size).into(),
            Self::Sphere { radius } if valid(&[radius]) => Sphere::new(radius).mesh().uv(32, 18),
            Self::Cylinder { radius, height } if valid(&[radius, height]) => {
                Cylinder::new(radius, height).into()
            }
            Self::Capsule { radius, length } if valid(&[radius, length]) => {
                Capsule3d::new(radius, length).into()
            }
            Self::Cone { radius, height } if valid(&[radius, height]) => {
                Cone::new(radius, height).into()
            }
            Self::Torus {
                minor_radius,
                major_radius,
            } if valid(&[minor_radius, major_radius]) => Torus {
                minor_radius,
                major_radius,
            }
            .into(),
            Self::Plane { size } if valid(&size.to_array()) => {
                Plane3d::new(Vec3::Y, size / 2.0).into()
            }
            Self::Rectangle { size } if valid(&size.to_array()) => {
                Rectangle::from_size(size).into()
            }
            Self::Circle { radius } if valid(&[radius]) => Circle::new(radius).into(),
            _ => return None,
        })
    }
}

/// The shape that each mesh was made from.
#[derive(Resource, Default)]
pub(crate) struct Recipes {
    shapes: HashMap<AssetId<Mesh>, Shape>,
    /// The size at which the recipes of dropped meshes are next cleared out.
    sweep_at: usize,
}

/// Adds the mesh of `shape`, and remembers the shape so that a scene stores it in place of vertices.
///
/// Returns `None` if the world has no `Assets<Mesh>`, or a size is negative or not finite.
pub fn add_shape(world: &mut World, shape: Shape) -> Option<Handle<Mesh>> {
    let handle = world.get_resource_mut::<Assets<Mesh>>()?.add(shape.mesh()?);
    world.init_resource::<Recipes>();
    world.resource_scope(|world, mut recipes: Mut<Recipes>| {
        // Bookkeeping, not game state: nothing that watches for changes should see it.
        let recipes = recipes.bypass_change_detection();
        if recipes.shapes.len() >= recipes.sweep_at {
            let meshes = world.resource::<Assets<Mesh>>();
            recipes.shapes.retain(|&id, _| meshes.contains(id));
            recipes.sweep_at = 2 * recipes.shapes.len() + 64;
        }
        recipes.shapes.insert(handle.id(), shape);
    });
    Some(handle)
}

/// The shape that a mesh was made from, by [`add_shape`] or in a file.
pub fn shape_of(world: &World, mesh: AssetId<Mesh>) -> Option<Shape> {
    world.get_resource::<Recipes>()?.shapes.get(&mesh).copied()
}

/// The shape that a mesh was made from, if it still is that shape.
pub(super) fn recipe(world: &World, id: AssetId<Mesh>, mesh: &Mesh) -> Option<Shape> {
    let shape = shape_of(world, id)?;
    let fresh = shape.mesh()?;
    let (now, made) = (mesh.try_attributes().ok()?, fresh.try_attributes().ok()?);
    let unchanged = now
        .map(|(_, values)| values.get_bytes())
        .eq(made.map(|(_, values)| values.get_bytes()));
    unchanged.then_some(shape)
}
