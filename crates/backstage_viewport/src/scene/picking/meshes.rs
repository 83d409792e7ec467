//! Meshes, which are hit as they are drawn.
//!
//! Bevy's `MeshRayCast` would miss the back of a two-sided leaf, lines, strips and meshes without
//! bounds. It would hit the holes in a cut-out texture, and a skinned mesh in its bind pose.

use std::borrow::Cow;

use bevy::{
    camera::primitives::Aabb,
    math::Affine3A,
    mesh::{
        PrimitiveTopology, VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    picking::mesh_picking::ray_cast::{Backfaces, ray_mesh_intersection},
    prelude::*,
};
use egui::Pos2;

use super::{Hit, Sight, TOLERANCE_PX, encloses, look::Look};
use crate::bounds::Bounds;

/// The triangles of a box, by the indices of [`Bounds::corners`].
const BOX: [usize; 36] = [
    0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5,
    7, 4, 7, 6,
];
/// How many holes of one mesh a ray goes through.
const MOST_HOLES: usize = 16;

/// A mesh where it stands.
pub(super) struct Geometry<'a> {
    pub world_from_local: Affine3A,
    pub positions: Cow<'a, [[f32; 3]]>,
    pub uvs: Option<&'a [[f32; 2]]>,
    pub indices: Vec<usize>,
    pub topology: PrimitiveTopology,
}

/// Calls `visit` with the meshes of the view's kind, and a sphere around each where one is known.
pub(super) fn each_mesh(
    world: &mut World,
    is_2d: bool,
    mut visit: impl FnMut(&World, Entity, Option<(Vec3, f32)>),
) {
    type Placed<'a> = (
        Entity,
        &'a GlobalTransform,
        Option<&'a Aabb>,
        Has<SkinnedMesh>,
    );
    let deep = world.query_filtered::<Placed, With<Mesh3d>>();
    let flat = world.query_filtered::<Placed, With<Mesh2d>>();
    let mut one =
        |(entity, place, aabb, is_skinned): (Entity, &GlobalTransform, Option<&Aabb>, bool)| {
            let sphere = aabb.filter(|_| !is_skinned).map(|it| {
                let radius = (place.affine().matrix3.abs() * it.half_extents).length();
                (place.transform_point(it.center.into()), radius)
            });
            visit(world, entity, sphere);
        };
    if is_2d {
        flat.iter_manual(world).for_each(&mut one);
    } else {
        deep.iter_manual(world).for_each(&mut one);
    }
}

pub(super) fn hits(
    world: &mut World,
    sight: &Sight,
    at: Pos2,
    filter: &dyn Fn(&World, Entity) -> bool,
) -> Vec<Hit> {
    let (ray, mut hits) = (sight.ray(at), Vec::new());
    let is_near = |(centre, radius): (Vec3, f32)| {
        let tolerance = TOLERANCE_PX * sight.units_per_px(centre).abs();
        (centre - ray.origin).cross(*ray.direction).length() <= radius + tolerance
    };
    each_mesh(world, sight.is_2d(), |world, entity, sphere| {
        if sphere.is_none_or(is_near)
            && filter(world, entity)
            && let Some(geometry) = Geometry::of(world, entity)
            && let Some((point, normal)) = geometry.hit(sight, at, &Look::of(world, entity))
        {
            hits.push(Hit {
                entity,
                point,
                normal,
            });
        }
    });
    hits
}

pub(super) fn inside(world: &mut World, sight: &Sight, area: egui::Rect) -> Vec<Entity> {
    let mut found = Vec::new();
    each_mesh(world, sight.is_2d(), |world, entity, sphere| {
        // The sphere settles most, without a look at their vertices.
        let by_sphere = sphere.and_then(|(centre, radius)| {
            let Some(at) = sight.project(centre) else {
                return Some(false);
            };
            let around = Bounds {
                min: centre - radius,
                max: centre + radius,
            };
            if encloses(sight, area, around.corners().into_iter()) {
                return Some(true);
            }
            (area.distance_to_pos(at) > 2.0 * radius / sight.units_per_px(centre)).then_some(false)
        });
        let by_vertices =
            || Geometry::of(world, entity).is_some_and(|it| encloses(sight, area, it.points()));
        if by_sphere.unwrap_or_else(by_vertices) {
            found.push(entity);
        }
    });
    found
}

impl<'a> Geometry<'a> {
    pub fn of(world: &'a World, entity: Entity) -> Option<Self> {
        let handle = (world.get::<Mesh3d>(entity).map(|it| &it.0))
            .or_else(|| world.get::<Mesh2d>(entity).map(|it| &it.0))?;
        let world_from_local = world.get::<GlobalTransform>(entity)?.affine();
        let mesh = world.get_resource::<Assets<Mesh>>()?.get(handle);
        let own = mesh.and_then(|it| Self::of_mesh(world, entity, it, world_from_local));
        // The vertices of some meshes are only on the GPU.
        let mut geometry = own.or_else(|| {
            let corners = Bounds::of_aabb(world.get::<Aabb>(entity)?).corners();
            Some(Self {
                world_from_local,
                positions: corners.map(Vec3::into).to_vec().into(),
                uvs: None,
                indices: BOX.into(),
                topology: PrimitiveTopology::TriangleList,
            })
        })?;
        // A ray cannot be taken into the space of a mesh that is squashed flat.
        if !geometry.world_from_local.matrix3.determinant().is_normal() {
            geometry.positions = geometry.points().map(Vec3::into).collect();
            geometry.world_from_local = Affine3A::IDENTITY;
        }
        Some(geometry)
    }

    fn of_mesh(
        world: &World,
        entity: Entity,
        mesh: &'a Mesh,
        world_from_local: Affine3A,
    ) -> Option<Self> {
        let positions = mesh
            .try_attribute(Mesh::ATTRIBUTE_POSITION)
            .ok()?
            .as_float3()?;
        let uvs = match mesh.try_attribute(Mesh::ATTRIBUTE_UV_0) {
            Ok(VertexAttributeValues::Float32x2(it)) if it.len() == positions.len() => {
                Some(&it[..])
            }
            _ => None,
        };
        let mut indices: Vec<_> = match mesh.try_indices() {
            Ok(indices) => indices.iter().collect(),
            Err(_) => (0..positions.len()).collect(),
        };
        let topology = mesh.primitive_topology();
        if topology == PrimitiveTopology::TriangleStrip {
            // Every other triangle of a strip winds the other way.
            let triangle = |(at, it): (usize, &[usize])| [it[at % 2], it[1 - at % 2], it[2]];
            indices = indices.windows(3).enumerate().flat_map(triangle).collect();
        }
        let (positions, world_from_local) = match posed(world, entity, mesh, positions) {
            Some(posed) => (posed.into(), Affine3A::IDENTITY),
            None => (positions.into(), world_from_local),
        };
        Some(Self {
            world_from_local,
            positions,
            uvs,
            indices,
            topology,
        })
    }

    fn points(&self) -> impl Iterator<Item = Vec3> {
        (self.positions.iter()).map(|it| self.world_from_local.transform_point3((*it).into()))
    }

    fn hit(&self, sight: &Sight, at: Pos2, look: &Look) -> Option<(Vec3, Option<Vec3>)> {
        let lines: Vec<_> = match self.topology {
            PrimitiveTopology::TriangleList | PrimitiveTopology::TriangleStrip => {
                let (point, normal) = self.hit_triangles(sight.ray(at), look)?;
                return Some((point, Some(normal)));
            }
            PrimitiveTopology::LineList => self.indices.chunks(2).collect(),
            PrimitiveTopology::LineStrip => self.indices.windows(2).collect(),
            PrimitiveTopology::PointList => self.indices.chunks(1).collect(),
        };
        let (points, ray): (Vec<_>, _) = (self.points().collect(), sight.ray(at));
        let nearest = lines.into_iter().filter_map(|ends| {
            let (from, to) = (*points.get(*ends.first()?)?, *points.get(*ends.last()?)?);
            let across = |it: Vec3| it.reject_from_normalized(*ray.direction);
            let (start, step) = (across(from - ray.origin), across(to - from));
            let part = -start.dot(step) / step.length_squared().max(f32::MIN_POSITIVE);
            let point = from.lerp(to, part.clamp(0.0, 1.0));
            (sight.project(point)?.distance(at) <= TOLERANCE_PX).then_some(point)
        });
        let depth = |it: &Vec3| it.dot(*ray.direction);
        Some((nearest.min_by(|a, b| depth(a).total_cmp(&depth(b)))?, None))
    }

    fn hit_triangles(&self, mut ray: Ray3d, look: &Look) -> Option<(Vec3, Vec3)> {
        let backs = if look.culls_backs {
            Backfaces::Cull
        } else {
            Backfaces::Include
        };
        for _ in 0..MOST_HOLES {
            let (place, indices) = (&self.world_from_local, Some(&self.indices[..]));
            let hit =
                ray_mesh_intersection(ray, place, &self.positions, None, indices, self.uvs, backs)?;
            if hit.uv.is_some_and(|it| look.is_hole(it)) {
                ray.origin = hit.point + ray.direction * 1e-3;
                continue;
            }
            let [a, b, c] = hit.triangle?;
            let normal = (b - a).cross(c - a).normalize_or(-*ray.direction);
            // Back onto the triangle, since a long ray is not exact.
            let point = hit.point - normal * normal.dot(hit.point - a);
            return Some((
                point,
                normal * -normal.dot(*ray.direction).signum() + Vec3::ZERO,
            ));
        }
        None
    }
}

/// Where the joints of a skinned mesh put its vertices in the world.
fn posed(world: &World, entity: Entity, mesh: &Mesh, rest: &[[f32; 3]]) -> Option<Vec<[f32; 3]>> {
    let skin = world.get::<SkinnedMesh>(entity)?;
    let poses = world.get_resource::<Assets<SkinnedMeshInverseBindposes>>()?;
    let joints = skin
        .joints
        .iter()
        .zip(poses.get(&skin.inverse_bindposes)?.iter());
    let joints: Vec<_> = joints
        .map(|(joint, bind)| Some(world.get::<GlobalTransform>(*joint)?.to_matrix() * *bind))
        .collect::<Option<_>>()?;
    let (VertexAttributeValues::Uint16x4(indices), VertexAttributeValues::Float32x4(weights)) = (
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX).ok()?,
        mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT).ok()?,
    ) else {
        return None;
    };
    let pose = |(position, (indices, weights)): (&[f32; 3], (&[u16; 4], &[f32; 4]))| {
        let parts = indices.iter().zip(weights).filter_map(|(index, weight)| {
            Some(
                joints
                    .get(usize::from(*index))?
                    .transform_point3((*position).into())
                    * *weight,
            )
        });
        parts.sum::<Vec3>().into()
    };
    let posed: Vec<_> = rest
        .iter()
        .zip(indices.iter().zip(weights))
        .map(pose)
        .collect();
    (posed.len() == rest.len()).then_some(posed)
}
