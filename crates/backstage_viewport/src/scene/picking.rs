//! What is under the pointer in the Scene view.

use backstage_core::{entities::ancestors, selection::Selection};
use backstage_scene::PrefabInstance;
use backstage_undo::{Documents, Origin, instance_of};
use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    ecs::system::SystemState,
    mesh::PrimitiveTopology,
    prelude::*,
    sprite::Anchor,
};
use egui::Pos2;

use super::{Sight, camera};

/// How near to a thin thing counts as on it.
const TOLERANCE_PX: f32 = 3.0;

/// The entity that a click selects. For a part of a model or a prefab instance, that is the whole.
pub(super) fn pick(world: &mut World, sight: &Sight, pointer: Pos2) -> Option<Entity> {
    let mesh = nearest_mesh(world, sight, pointer);
    let flat = sight
        .is_2d()
        .then(|| topmost_flat(world, sight, pointer))
        .flatten();
    let hits = mesh.into_iter().chain(flat);
    let (entity, _) = hits.max_by(|a, b| a.1.z.total_cmp(&b.1.z))?;
    let is_part = Origin::of(world, entity) == Origin::Model;
    let model =
        ancestors(world, entity).find(|it| is_part && world.get::<SceneRoot>(*it).is_some());
    let instance = instance_of(world, entity).or(model);
    // A click on an instance that is selected goes on to the part.
    let is_entered = |it: &Entity| {
        world.get::<PrefabInstance>(*it).is_some()
            && Selection::primary(world)
                .is_some_and(|selected| instance_of(world, selected) == Some(*it))
    };
    Some(
        instance
            .filter(|it| !is_entered(it))
            .or(model)
            .unwrap_or(entity),
    )
}

/// Where something dropped at `pointer` lands: on the surface there, else on the ground, else in
/// the air ahead. In 2D, on the XY plane.
pub fn landing_point(world: &mut World, sight: &Sight, pointer: Pos2) -> Vec3 {
    let ray = sight.ray(pointer);
    let point = if sight.is_2d() {
        ray.origin.with_z(0.0)
    } else if let Some((_, point)) = nearest_mesh(world, sight, pointer) {
        point
    } else {
        let ground = ray.intersect_plane(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y));
        ray.get_point(
            ground
                .filter(|it| *it < 5.0 * sight.distance)
                .unwrap_or(sight.distance),
        )
    };
    // Tidy numbers for the file, at a finer step than the pointer has. Adding zero clears a minus.
    let per_unit = 10_f32.powf(-sight.units_per_px(point).max(1e-4).log10().floor().min(0.0));
    (point * per_unit).round() / per_unit + Vec3::ZERO
}

fn nearest_mesh(world: &mut World, sight: &Sight, pointer: Pos2) -> Option<(Entity, Vec3)> {
    world.get_resource::<Assets<Mesh>>()?;
    let layers = camera::layers(world, sight.is_2d());
    let in_sight = super::isolation::members(world);
    let mut state =
        SystemState::<(MeshRayCast, Query<(Has<Mesh2d>, Option<&RenderLayers>)>)>::new(world);
    let (mut cast, meshes) = state.get_mut(world);
    let is_shown = |entity| {
        meshes.get(entity).is_ok_and(|(is_2d, own)| {
            in_sight.as_ref().is_none_or(|it| it.contains(&entity))
                && is_2d == sight.is_2d()
                && layers.intersects(own.unwrap_or_default())
        })
    };
    let settings = MeshRayCastSettings::default()
        .with_visibility(RayCastVisibility::Visible)
        .with_filter(&is_shown);
    let (entity, hit) = cast.cast_ray(sight.ray(pointer), &settings).first()?;
    Some((*entity, hit.point))
}

/// Sprites, text and meshes of lines, which a ray cast does not hit.
fn topmost_flat(world: &mut World, sight: &Sight, pointer: Pos2) -> Option<(Entity, Vec3)> {
    let layers = camera::layers(world, true);
    let mut query = world.query_filtered::<(
        Entity,
        &GlobalTransform,
        &Aabb,
        &InheritedVisibility,
        Option<&RenderLayers>,
    ), Or<(With<Sprite>, With<Text2d>, With<Mesh2d>)>>();
    let (at, tolerance) = (
        sight.ray(pointer).origin,
        TOLERANCE_PX * sight.units_per_px(Vec3::ZERO),
    );
    let hits = query
        .iter(world)
        .filter_map(|(entity, place, aabb, visibility, own)| {
            let point = at.with_z(place.translation().z);
            // With a depth of its own, since a flat thing may well be scaled to nothing along Z.
            let mut world_from_local = place.affine();
            world_from_local.matrix3.z_axis = Vec3A::Z;
            let local = world_from_local
                .inverse()
                .transform_point3(point)
                .truncate();
            let reach = aabb.half_extents.truncate() + tolerance / place.scale().truncate().abs();
            let is_hit = visibility.get()
                && Documents::is_in_sight(world, entity)
                && layers.intersects(own.unwrap_or_default())
                && (local - aabb.center.truncate()).abs().cmple(reach).all()
                && is_solid_at(world, entity, local);
            is_hit.then_some((entity, point))
        });
    hits.max_by(|a, b| a.1.z.total_cmp(&b.1.z))
}

fn is_solid_at(world: &World, entity: Entity, local: Vec2) -> bool {
    if let Some(mesh) = world.get::<Mesh2d>(entity) {
        let mesh = world.resource::<Assets<Mesh>>().get(mesh);
        return mesh.is_none_or(|it| it.primitive_topology() != PrimitiveTopology::TriangleList);
    }
    sprite_alpha(world, entity, local).is_none_or(|alpha| alpha > 0.05)
}

/// None where there is no pixel to ask: not a sprite, or its image is only on the GPU.
fn sprite_alpha(world: &World, entity: Entity, local: Vec2) -> Option<f32> {
    let (sprite, anchor) = (world.get::<Sprite>(entity)?, world.get::<Anchor>(entity)?);
    let images = world.get_resource::<Assets<Image>>()?;
    let image = images
        .get(&sprite.image)
        .filter(|it| it.data.is_some() && !sprite.image_mode.uses_slices())?;
    let Ok(pixel) = sprite.compute_pixel_space_point(local, *anchor, images, world.get_resource()?)
    else {
        return Some(0.0);
    };
    Some(
        image
            .get_color_at(pixel.x as u32, pixel.y as u32)
            .ok()?
            .alpha(),
    )
}
