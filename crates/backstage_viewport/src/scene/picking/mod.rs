//! What is under the pointer in the Scene view, and what is inside a box.

mod flats;
mod look;
mod meshes;
pub(crate) mod surfaces;

use backstage_core::{entities::ancestors, marks::Mark, selection::Selection};
use backstage_scene::PrefabInstance;
use backstage_undo::{Documents, Origin, instance_of};
use bevy::{camera::visibility::RenderLayers, ecs::entity::EntityHashSet, prelude::*};
use egui::Pos2;

use super::{SceneView, Sight, camera};

/// How near to a thin thing counts as on it.
const TOLERANCE_PX: f32 = 3.0;
/// A texel that is fainter than this is a hole.
const LEAST_ALPHA: f32 = 0.05;

/// Where a ray meets an entity.
#[derive(Clone, Copy, Debug)]
struct Hit {
    entity: Entity,
    point: Vec3,
    /// None on a line or a point.
    normal: Option<Vec3>,
}

/// Whether the Scene view shows an entity, as far as the editor has a say in that.
pub(crate) fn is_shown(world: &World, entity: Entity) -> bool {
    Documents::is_in_sight(world, entity) && !Mark::Hidden.covers(world, entity)
}

/// Whether a click or a box may select an entity.
pub(super) fn is_pickable(world: &World, entity: Entity) -> bool {
    is_shown(world, entity) && !Mark::Locked.covers(world, entity)
}

fn is_drawn(world: &World, layers: &RenderLayers, entity: Entity) -> bool {
    (world.get::<InheritedVisibility>(entity)).is_some_and(|it| it.get())
        && layers.intersects(world.get::<RenderLayers>(entity).unwrap_or_default())
        && is_shown(world, entity)
}

/// All that is drawn at a position and passes `filter`, from the front to the back.
fn hits(
    world: &mut World,
    sight: &Sight,
    at: Pos2,
    filter: impl Fn(&World, Entity) -> bool,
) -> Vec<Hit> {
    let layers = camera::layers(world, sight.is_2d());
    let filter = |world: &World, it| is_drawn(world, &layers, it) && filter(world, it);
    let mut hits = meshes::hits(world, sight, at, &filter);
    if sight.is_2d() {
        // At the same depth, sprites are drawn after opaque meshes.
        hits.splice(0..0, flats::hits(world, sight, at, &filter));
    }
    let depth = |it: &Hit| it.point.dot(*sight.eye.forward());
    hits.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    hits
}

/// The entity that stands for a hit. For a part of a model or a prefab instance, that is the whole.
/// With `may_enter`, it is the part of an instance that is selected, or that has a selected part.
pub fn whole_of(world: &World, entity: Entity, may_enter: bool) -> Entity {
    let is_part = Origin::of(world, entity) == Origin::Model;
    let model =
        ancestors(world, entity).find(|it| is_part && world.get::<SceneRoot>(*it).is_some());
    let instance = instance_of(world, entity).or(model);
    let is_entered = |it: &Entity| {
        may_enter
            && world.get::<PrefabInstance>(*it).is_some()
            && Selection::primary(world)
                .is_some_and(|selected| instance_of(world, selected) == Some(*it))
    };
    instance
        .filter(|it| !is_entered(it))
        .or(model)
        .unwrap_or(entity)
}

/// The pickable entities that are drawn at a position, from the front to the back.
pub(super) fn under(world: &mut World, sight: &Sight, at: Pos2) -> Vec<Entity> {
    let hits = hits(world, sight, at, is_pickable);
    hits.iter().map(|it| it.entity).collect()
}

/// The entities that have something drawn wholly inside a box on screen.
pub(super) fn inside(world: &mut World, sight: &Sight, area: egui::Rect) -> Vec<Entity> {
    let layers = camera::layers(world, sight.is_2d());
    let mut found = meshes::inside(world, sight, area);
    if sight.is_2d() {
        found.extend(flats::inside(world, sight, area));
    }
    found.retain(|it| is_drawn(world, &layers, *it) && is_pickable(world, *it));
    found.sort_by_key(|it| it.index_u32());
    found
}

/// Whether there are points, and all appear inside a box.
fn encloses(sight: &Sight, area: egui::Rect, points: impl Iterator<Item = Vec3>) -> bool {
    let mut points = points.peekable();
    points.peek().is_some()
        && points.all(|it| sight.project(it).is_some_and(|at| area.contains(at)))
}

/// The point and the normal of the nearest surface at a position in the Scene view.
///
/// The entities in `except`, their descendants, and hidden entities are looked through. The normal
/// has unit length and points to the side that is seen. In 2D, sprites and text are surfaces too.
pub fn surface_under(
    world: &mut World,
    sight: &Sight,
    at: Pos2,
    except: &[Entity],
) -> Option<(Vec3, Vec3)> {
    let except: EntityHashSet = except.iter().copied().collect();
    let counts = |world: &World, entity| {
        !except.contains(&entity) && !ancestors(world, entity).any(|it| except.contains(&it))
    };
    let hits = hits(world, sight, at, counts);
    hits.iter().find_map(|it| Some((it.point, it.normal?)))
}

/// The nearest entity with a mesh at a position in the Scene view, unless that is hidden or locked.
pub fn mesh_under(world: &mut World, sight: &Sight, at: Pos2) -> Option<Entity> {
    let is_mesh = |world: &World, it| {
        (world.get::<Mesh3d>(it).is_some() || world.get::<Mesh2d>(it).is_some())
            && !backstage_core::marks::Mark::Locked.covers(world, it)
    };
    hits(world, sight, at, is_mesh).first().map(|it| it.entity)
}

/// Where something dropped at `pointer` lands: on the surface there, else on the grid, else in
/// the air ahead. In 2D, on the XY plane. While snapping is on, at the nearest point of its grid.
pub fn landing_point(world: &mut World, sight: &Sight, pointer: Pos2) -> Vec3 {
    land(world, sight, pointer, false)
}

/// The same, or if `is_rough` at round numbers nearby.
pub(crate) fn land(world: &mut World, sight: &Sight, pointer: Pos2, is_rough: bool) -> Vec3 {
    let (ray, across) = (sight.ray(pointer), *sight.grid_normal());
    let (point, normal) = if sight.is_2d() {
        (ray.origin.with_z(0.0), Vec3::Z)
    } else if let Some(surface) = surface_under(world, sight, pointer, &[]) {
        surface
    } else {
        let ahead = sight.reach_behind() + sight.distance;
        let grid = ray.intersect_plane(Vec3::ZERO, InfinitePlane3d::new(across));
        let is_near = |it: &f32| (it - ahead).abs() < 4.0 * sight.distance;
        (ray.get_point(grid.filter(is_near).unwrap_or(ahead)), across)
    };
    let decade = |px: f32| 10_f32.powf((px * sight.units_per_px(point)).max(1e-4).log10().floor());
    let step = (world
        .get_resource::<SceneView>()
        .and_then(|it| it.landing_step))
    .or(is_rough.then(|| decade(ROUGH_PX)));
    // Only along a level or upright surface: anywhere else it would leave that.
    let point = match step.filter(|_| normal.abs().max_element() > 0.9999) {
        Some(step) => {
            point + ((point / step).round() * step - point) * (1.0 - normal.abs().round())
        }
        None => point,
    };
    // Tidy numbers for the file, at a finer step than the pointer has. Adding zero clears a minus.
    let per_unit = decade(1.0).min(step.map_or(1.0, |_| 1e-3)).recip().round();
    (point * per_unit).round() / per_unit + Vec3::ZERO
}

/// The largest step on screen that a rough landing is rounded to.
const ROUGH_PX: f32 = 80.0;

/// The alpha of a texel. None where there is none to ask: the image is compressed, or only on the GPU.
fn alpha_at(image: &Image, texel: Vec2) -> Option<f32> {
    image.data.as_ref().filter(|_| !image.is_compressed())?;
    let texel = texel
        .as_uvec2()
        .min(image.size().saturating_sub(UVec2::ONE));
    Some(image.get_color_at(texel.x, texel.y).ok()?.alpha())
}
