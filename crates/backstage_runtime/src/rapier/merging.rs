//! The colliders of a subtree as one.

use std::hash::Hasher;

use backstage_scene::{Bake, BakeError, BakedEntity, Baking, ComponentAdapter, is_baked_component};
use bevy::{math::Affine3A, prelude::*};
use bevy_rapier3d::{parry::shape::TypedShape, prelude::*};

use super::{ColliderShape, MeshCollider, hull};

/// How finely a round shape is followed when it has to become a hull.
const SUBDIVISIONS: u32 = 16;

/// Merges the colliders of its entity and all below it into one compound, so that Rapier has one
/// collider to mind in place of many. It is for what does not move relative to the entity.
///
/// There is one compound, on a new child, for each combination of layers, friction and restitution.
/// The originals are disabled. Left as they are: disabled colliders, sensors, those that report events
/// or have hooks, a mass, a skin or collision types of their own, those of a body
/// below it that is not fixed, meshes, half spaces, flat shapes, and what other bakers make.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct MergedColliders;

/// What colliders need to have in common to become one.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Surface(
    Option<CollisionGroups>,
    Option<SolverGroups>,
    Option<Friction>,
    Option<Restitution>,
);

#[derive(Debug)]
struct Source {
    entity: Entity,
    shape: ColliderShape,
    compound_from_shape: Affine3A,
    surface: Surface,
}

/// Rapier scales a compound along the axes of each part. So where a scale is not uniform, it is
/// built into the parts, and Rapier is told to leave it out.
fn built_in_scale(world: &World, root: Entity) -> Option<Affine3A> {
    let line = std::iter::successors(Some(root), |it| Some(world.get::<ChildOf>(*it)?.parent()));
    let places = line
        .take(world.entities().len() as usize)
        .map_while(|it| world.get::<Transform>(it));
    let place = places.fold(GlobalTransform::IDENTITY, |below, above| *above * below);
    let Transform {
        scale, rotation, ..
    } = place.compute_transform();
    let is_uniform = scale.x > 0.0 && scale.abs_diff_eq(Vec3::splat(scale.x), 1e-5 * scale.x);
    (!is_uniform).then(|| {
        Affine3A::from_mat3(
            Mat3::from_quat(rotation.normalize().inverse()) * Mat3::from(place.affine().matrix3),
        )
    })
}

fn source(world: &World, entity: Entity, place: Affine3A) -> Option<Source> {
    let it = world.entity(entity);
    let is_baked = |id| is_baked_component(world, entity, id);
    let is_apart = (it.contains::<ColliderDisabled>()
        && !is_baked(std::any::TypeId::of::<ColliderDisabled>()))
        || is_baked(std::any::TypeId::of::<Collider>())
        || it.contains::<Sensor>()
        || it.contains::<ColliderMassProperties>()
        || it.contains::<ActiveCollisionTypes>()
        || it.contains::<ContactSkin>()
        || it.contains::<MeshCollider>()
        || it.get::<ActiveEvents>().is_some_and(|it| !it.is_empty())
        || it.get::<ActiveHooks>().is_some_and(|it| !it.is_empty());
    let own_scale = match it.get::<ColliderScale>() {
        Some(ColliderScale::Absolute(_)) => return None,
        Some(ColliderScale::Relative(scale)) => *scale,
        None => Vec3::ONE,
    };
    Some(Source {
        entity,
        shape: ColliderShape::describe(it.get().filter(|_| !is_apart)?).ok()?,
        compound_from_shape: place * Affine3A::from_scale(own_scale),
        surface: Surface(
            it.get().copied(),
            it.get().copied(),
            it.get().copied(),
            it.get().copied(),
        ),
    })
}

fn sources(world: &World, root: Entity) -> Vec<Source> {
    let (mut found, mut waiting) = (
        Vec::new(),
        vec![(root, built_in_scale(world, root).unwrap_or_default())],
    );
    while let Some((entity, place)) = waiting.pop() {
        found.extend(source(world, entity, place));
        for child in world.get::<Children>(entity).into_iter().flatten().rev() {
            let Ok(it) = world.get_entity(*child) else {
                continue;
            };
            let is_apart = *child == root
                || it.contains::<BakedEntity>()
                || it.contains::<bevy::ecs::entity_disabling::Disabled>()
                || it.contains::<RigidBodyDisabled>()
                || it
                    .get::<RigidBody>()
                    .is_some_and(|it| *it != RigidBody::Fixed);
            if let Some(own) = it.get::<Transform>().filter(|_| !is_apart) {
                waiting.push((*child, place * own.compute_affine()));
            }
        }
    }
    found
}

/// The shape scaled along its own axes, if it is then still of its kind.
fn scaled(shape: &ColliderShape, scale: Vec3) -> Option<ColliderShape> {
    let is_near = |a: f32, b: f32| (a - b).abs() <= 1e-4 * a.abs();
    let (size, mut shape) = (scale.abs(), shape.clone());
    let is_round = is_near(size.x, size.z);
    let is_uniform = is_round && is_near(size.x, size.y);
    match &mut shape {
        ColliderShape::Cuboid { half_extents } => *half_extents *= size,
        ColliderShape::Ball { radius } if is_uniform => *radius *= size.x,
        ColliderShape::Capsule { start, end, radius } if is_uniform => {
            (*start, *end, *radius) = (*start * scale, *end * scale, *radius * size.x);
        }
        ColliderShape::Cylinder {
            half_height,
            radius,
        }
        | ColliderShape::Cone {
            half_height,
            radius,
        } if is_round => {
            (*half_height, *radius) = (*half_height * size.y, *radius * size.x);
        }
        ColliderShape::RoundCuboid {
            half_extents,
            border_radius,
        } if is_uniform => {
            (*half_extents, *border_radius) = (*half_extents * size, *border_radius * size.x);
        }
        ColliderShape::RoundCylinder {
            half_height,
            radius,
            border_radius,
        }
        | ColliderShape::RoundCone {
            half_height,
            radius,
            border_radius,
        } if is_uniform => {
            [half_height, radius, border_radius]
                .into_iter()
                .for_each(|it| *it *= size.x);
        }
        _ => return None,
    }
    Some(shape)
}

/// The points whose hull is a solid convex shape, or close to it.
fn outline(shape: &ColliderShape) -> Option<Vec<Vec3>> {
    Some(match shape.build().ok()?.raw.as_typed_shape() {
        TypedShape::Cuboid(it) => it.to_trimesh().0,
        TypedShape::Ball(it) => it.to_trimesh(SUBDIVISIONS, SUBDIVISIONS).0,
        TypedShape::Capsule(it) => it.to_trimesh(SUBDIVISIONS, SUBDIVISIONS).0,
        TypedShape::Cylinder(it) => it.to_trimesh(SUBDIVISIONS).0,
        TypedShape::Cone(it) => it.to_trimesh(SUBDIVISIONS).0,
        TypedShape::ConvexPolyhedron(it) => it.points().to_vec(),
        _ => return None,
    })
}

/// None if some of it cannot be a part of a compound.
fn parts(shape: &ColliderShape, place: Affine3A) -> Option<Vec<(Vec3, Quat, Collider)>> {
    if let ColliderShape::Compound { parts: inner } = shape {
        let placed = |it: &super::ColliderPart| {
            parts(
                &it.shape,
                place * Affine3A::from_rotation_translation(it.rotation, it.translation),
            )
        };
        return Some(
            inner
                .iter()
                .map(placed)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        );
    }
    (place.is_finite() && place.matrix3.determinant() != 0.0).then_some(())?;
    let (scale, rotation, translation) = place.to_scale_rotation_translation();
    let unsheared =
        Affine3A::from_scale_rotation_translation(scale, rotation.normalize(), translation);
    let is_sheared = !unsheared.abs_diff_eq(place, 1e-4 * scale.abs().max_element());
    Some(vec![match scaled(shape, scale).filter(|_| !is_sheared) {
        Some(shape) => (translation, rotation.normalize(), shape.build().ok()?),
        None => {
            let points: Vec<_> = outline(shape)?
                .into_iter()
                .map(|it| place.transform_vector3(it))
                .collect();
            (translation, Quat::IDENTITY, hull::keeping(&points).ok()?)
        }
    }])
}

impl Bake for MergedColliders {
    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
        let (root, mut compounds) = (baking.entity(), Vec::<(Surface, Vec<_>)>::new());
        for source in sources(baking.world(), root) {
            // One that is disabled by now belongs to a compound further up.
            let is_free = baking
                .world()
                .get::<ColliderDisabled>(source.entity)
                .is_none();
            let Some(parts) = parts(&source.shape, source.compound_from_shape).filter(|_| is_free)
            else {
                continue;
            };
            match compounds.iter_mut().find(|it| it.0 == source.surface) {
                Some((_, all)) => all.extend(parts),
                None => compounds.push((source.surface, parts)),
            }
            baking.supersede::<Collider>(source.entity, ColliderDisabled);
        }
        let scale =
            built_in_scale(baking.world(), root).map(|_| ColliderScale::Absolute(Vec3::ONE));
        for (Surface(layers, solver, friction, restitution), parts) in compounds {
            let child = baking.spawn((
                Name::new("Merged colliders"),
                Transform::IDENTITY,
                Collider::compound(parts),
            ));
            layers
                .into_iter()
                .for_each(|it| baking.insert_on(child, it));
            solver
                .into_iter()
                .for_each(|it| baking.insert_on(child, it));
            friction
                .into_iter()
                .for_each(|it| baking.insert_on(child, it));
            restitution
                .into_iter()
                .for_each(|it| baking.insert_on(child, it));
            scale.into_iter().for_each(|it| baking.insert_on(child, it));
        }
        Ok(())
    }

    fn hash_inputs(&self, world: &World, entity: Entity, hasher: &mut dyn Hasher) {
        for Source {
            shape,
            compound_from_shape,
            surface,
            ..
        } in sources(world, entity)
        {
            hasher.write(format!("{shape:?}{compound_from_shape:?}{surface:?}").as_bytes());
        }
    }
}
