//! The primitives that meshes were made from, edited as if they were components.

use backstage_core::ids::RuntimeId;
use backstage_scene::{Shape, add_shape, shape_of};
use backstage_undo::Edit;
use bevy::prelude::*;

use super::{
    change::{Change, Intent},
    formula::Turn,
    parts::assign,
};

pub(crate) fn of_entity(world: &World, entity: Entity) -> Option<Shape> {
    let solid = world.get::<Mesh3d>(entity).map(|it| it.id());
    let flat = || world.get::<Mesh2d>(entity).map(|it| it.id());
    shape_of(world, solid.or_else(flat)?)
}

/// A kind of shape that has just been chosen has no size yet.
fn sized(shape: Shape, length: f32) -> Shape {
    let (radius, height) = (length / 2.0, length);
    match shape {
        Shape::Cuboid { .. } => Shape::Cuboid {
            size: Vec3::splat(length),
        },
        Shape::Sphere { .. } => Shape::Sphere { radius },
        Shape::Cylinder { .. } => Shape::Cylinder { radius, height },
        Shape::Capsule { .. } => Shape::Capsule { radius, length },
        Shape::Cone { .. } => Shape::Cone { radius, height },
        Shape::Torus { .. } => Shape::Torus {
            minor_radius: radius / 4.0,
            major_radius: radius,
        },
        Shape::Plane { .. } => Shape::Plane {
            size: Vec2::splat(length),
        },
        Shape::Rectangle { .. } => Shape::Rectangle {
            size: Vec2::splat(length),
        },
        Shape::Circle { .. } => Shape::Circle { radius },
        other => other,
    }
}

/// Each entity gets a new mesh, so that those which shared its old one stay as they are.
pub(crate) fn edits(
    world: &mut World,
    entities: &[Entity],
    changes: &[Change],
) -> Result<Vec<Edit>, String> {
    let shapes = Vec::from_iter(
        entities
            .iter()
            .filter_map(|it| Some((*it, of_entity(world, *it)?))),
    );
    let (types, count) = (world.resource::<AppTypeRegistry>().clone(), shapes.len());
    let (types, mut edits) = (types.read(), Vec::new());
    for (index, (entity, old)) in shapes.iter().enumerate() {
        let (mut new, turn) = (
            *old,
            Turn {
                index,
                count,
                seed: 0,
            },
        );
        for change in changes {
            let value = match index + 1 == count {
                true => Some(change.value.clone()),
                false => change.carry_to(old, &shapes[count - 1].1, turn, &types),
            };
            if let (Some(value), Ok(slot)) = (value, new.reflect_path_mut(&*change.path)) {
                assign(slot, value.as_ref().as_partial_reflect(), &types);
            }
        }
        let is_solid = world.get::<Mesh3d>(*entity).is_some();
        // One that is pasted has a size already.
        let is_chosen = changes
            .iter()
            .any(|it| matches!(it.intent, Intent::Variant));
        if is_chosen && std::mem::discriminant(&new) != std::mem::discriminant(old) {
            new = sized(new, if is_solid { 1.0 } else { 100.0 });
        }
        if new == *old {
            continue;
        }
        let mesh = add_shape(world, new).ok_or("A size cannot be negative")?;
        let entity = RuntimeId::of(world, *entity);
        edits.push(match is_solid {
            true => Edit::set::<Mesh3d>(entity, "", Mesh3d(mesh)),
            false => Edit::set::<Mesh2d>(entity, "", Mesh2d(mesh)),
        });
    }
    Ok(edits)
}
