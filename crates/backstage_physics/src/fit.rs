//! "Fit to mesh": sizes a collider to what its entity draws.

use std::{any::TypeId, sync::Arc};

use backstage_core::{action::ActionError, entities::describe, ids::RuntimeId, selection::Targets};
use backstage_runtime::{
    rapier::{ColliderPart, ColliderShape, MeshCollider},
    scene::ComponentAdapter,
};
use backstage_undo::{Edit, Transaction, commit, step_label};
use bevy::prelude::*;
use bevy_rapier3d::{
    parry::{bounding_volume::Aabb, transformation::try_convex_hull},
    prelude::Collider,
};

use crate::solid::{mesh_points, placement, tidy};

pub(crate) fn fit_to_mesh(world: &mut World, targets: Targets) -> Result<(), ActionError> {
    let entities = targets.find(world)?;
    let mut edits = Vec::new();
    for &entity in &entities {
        let shape = fitted(world, entity).map_err(|why| {
            ActionError::failed(format!(
                "Cannot fit the collider of {}: {why}",
                describe(world, entity)
            ))
        })?;
        edits.push(Edit::Insert {
            entity: RuntimeId::of(world, entity),
            component: TypeId::of::<Collider>(),
            value: Arc::new(shape),
        });
    }
    let label = step_label(world, "Fit collider of", &entities);
    Ok(commit(world, Transaction::new(label, edits))?)
}

fn fitted(world: &World, entity: Entity) -> Result<ColliderShape, String> {
    if world.get::<MeshCollider>(entity).is_some() {
        return Err("its `MeshCollider` follows the mesh already".to_owned());
    }
    let shape = world.get(entity).map(ColliderShape::describe).transpose();
    let shape = shape
        .map_err(|why| format!("it is {why}"))?
        .unwrap_or_default();
    let place = placement(world, entity).ok_or("its scale is zero")?;
    let points = mesh_points(world, entity, place.compute_affine().inverse());
    if points.is_empty() {
        return Err("neither it nor anything below it has a loaded mesh".to_owned());
    }
    fit(&shape, &points)
}

/// A shape of the same kind that fills the box around the points. A hull wraps the points themselves.
fn fit(shape: &ColliderShape, points: &[Vec3]) -> Result<ColliderShape, String> {
    use ColliderShape::*;
    let bounds = Aabb::from_points(points.iter().copied());
    let (centre, half) = (tidy(bounds.center()), tidy(bounds.half_extents()));
    let inside = |border: f32| tidy((half - border).max(Vec3::ZERO));
    let upright = |border: f32| (inside(border).y, inside(border).xz().max_element());
    let centred = match *shape {
        Cuboid { .. } => Cuboid { half_extents: half },
        RoundCuboid { border_radius, .. } => RoundCuboid {
            half_extents: inside(border_radius),
            border_radius,
        },
        Ball { .. } => Ball {
            radius: half.max_element(),
        },
        Cylinder { .. } => {
            let (half_height, radius) = upright(0.0);
            Cylinder {
                half_height,
                radius,
            }
        }
        Cone { .. } => {
            let (half_height, radius) = upright(0.0);
            Cone {
                half_height,
                radius,
            }
        }
        RoundCylinder { border_radius, .. } => {
            let (half_height, radius) = upright(border_radius);
            RoundCylinder {
                half_height,
                radius,
                border_radius,
            }
        }
        RoundCone { border_radius, .. } => {
            let (half_height, radius) = upright(border_radius);
            RoundCone {
                half_height,
                radius,
                border_radius,
            }
        }
        Capsule { .. } => {
            let longest = if half.y == half.max_element() {
                1
            } else {
                half.max_position()
            };
            let radius = (half * (1.0 - Vec3::AXES[longest])).max_element();
            let arm = Vec3::AXES[longest] * (half[longest] - radius);
            return Ok(Capsule {
                start: tidy(centre - arm),
                end: tidy(centre + arm),
                radius,
            });
        }
        ConvexHull { .. } => {
            let points: Vec<_> = points.iter().copied().map(tidy).collect();
            // The adapter's checks come first, as Parry panics on some flat clouds.
            ConvexHull {
                points: points.clone(),
            }
            .build()?;
            let (points, _) = try_convex_hull(&points).map_err(|it| it.to_string())?;
            return Ok(ConvexHull { points });
        }
        Compound { ref parts } if parts.len() == 1 => return fit(&parts[0].shape, points),
        _ => return Err("only a single shape with a volume can be fitted".to_owned()),
    };
    if centre == Vec3::ZERO {
        return Ok(centred);
    }
    // Only as a part of a compound can a shape stand off its entity's origin.
    let part = ColliderPart {
        translation: centre,
        shape: centred,
        ..default()
    };
    Ok(Compound { parts: vec![part] })
}
