//! Colliders that are made from meshes, and saved as the recipe.

use bevy::{
    math::Affine3A,
    mesh::PrimitiveTopology,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    scene::SceneInstance,
};
use bevy_rapier3d::{parry::transformation::vhacd::VHACD, prelude::*};

use super::hull;

/// Gives its entity one [`Collider`], made from its `Mesh3d` and the meshes of its `SceneRoot`.
///
/// The collider appears once they have loaded, and is made again when they change. It stands in for
/// any that the entity had, which returns when this component is removed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum MeshCollider {
    /// The triangles themselves: exact and hollow, for what does not move.
    #[default]
    TriangleMesh,
    /// The smallest convex shape around them.
    ConvexHull,
    /// Several convex shapes that follow dents and holes. It is slow to make.
    ConvexDecomposition,
}

/// All that decides a collider. Entities with equal ones share its geometry.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Ingredients {
    recipe: MeshCollider,
    /// Each with the bits of its place in the entity.
    meshes: Vec<(AssetId<Mesh>, [u32; 12])>,
}

/// What came of an entity's [`MeshCollider`].
#[derive(Component, Clone)]
pub(super) struct BuiltMeshCollider {
    ingredients: Ingredients,
    result: Result<Collider, String>,
    /// The collider that the entity had before.
    replaced: Option<Collider>,
    /// Whether it has to be looked at again once everything has loaded.
    is_waiting: bool,
}

/// Whether an entity's collider has come of its recipe.
pub(super) fn has_made_collider(world: &World, entity: Entity) -> bool {
    let built = world.get::<BuiltMeshCollider>(entity);
    world.get::<MeshCollider>(entity).is_some() && built.is_some_and(|it| it.result.is_ok())
}

type MayBeStale = Or<(
    Changed<MeshCollider>,
    Changed<Mesh3d>,
    Changed<SceneRoot>,
    Changed<SceneInstance>,
    // A model that is spawned again, as when its file changes.
    Changed<Children>,
    Without<Collider>,
)>;

#[derive(bevy::ecs::system::SystemParam)]
pub(super) struct Sources<'w, 's> {
    meshes: Res<'w, Assets<Mesh>>,
    spawner: Option<Res<'w, SceneSpawner>>,
    models: Query<'w, 's, Option<&'static SceneInstance>, With<SceneRoot>>,
    drawn: Query<'w, 's, &'static Mesh3d>,
    places: Query<'w, 's, (Option<&'static Transform>, &'static ChildOf)>,
}

impl Sources<'_, '_> {
    /// None while something is still loading.
    fn gather(&self, entity: Entity, recipe: MeshCollider) -> Option<Ingredients> {
        let mut parts = vec![entity];
        if let Ok(instance) = self.models.get(entity) {
            let (spawner, instance) = (self.spawner.as_ref()?, **instance?);
            spawner.instance_is_ready(instance).then_some(())?;
            parts.extend(spawner.iter_instance_entities(instance));
        }
        let mut meshes: Vec<_> = (parts.into_iter())
            .filter_map(|part| {
                let mesh = self.drawn.get(part).ok()?.id();
                Some((
                    mesh,
                    self.place(part, entity)?.to_cols_array().map(f32::to_bits),
                ))
            })
            .collect();
        // An instance lists its entities in no order.
        meshes.sort();
        (meshes.iter().all(|(id, _)| self.meshes.contains(*id)))
            .then_some(Ingredients { recipe, meshes })
    }

    /// None for a part that the game has moved out of the model.
    fn place(&self, mut part: Entity, root: Entity) -> Option<Affine3A> {
        let mut root_from_part = Affine3A::IDENTITY;
        while part != root {
            let (transform, child_of) = self.places.get(part).ok()?;
            root_from_part =
                transform.copied().unwrap_or_default().compute_affine() * root_from_part;
            part = child_of.parent();
        }
        Some(root_from_part)
    }
}

impl Ingredients {
    fn triangles(&self, meshes: &Assets<Mesh>) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), String> {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for (id, place) in &self.meshes {
            let is_solid = |it: &&Mesh| it.primitive_topology() == PrimitiveTopology::TriangleList;
            let Some(mesh) = meshes.get(*id).filter(is_solid) else {
                continue;
            };
            let positions = (mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok())
                .and_then(|it| it.as_float3())
                .ok_or("a mesh's positions cannot be read; load it with `RenderAssetUsages::MAIN_WORLD`")?;
            let indices: Vec<usize> = match mesh.try_indices() {
                Ok(indices) => indices.iter().collect(),
                Err(_) => (0..positions.len()).collect(),
            };
            let first = points.len();
            let whole =
                (indices.chunks_exact(3)).filter(|it| it.iter().all(|it| *it < positions.len()));
            triangles.extend(whole.map(|it| [it[0], it[1], it[2]].map(|it| (first + it) as u32)));
            let place = Affine3A::from_cols_array(&place.map(f32::from_bits));
            points.extend(
                positions
                    .iter()
                    .map(|it| place.transform_point3((*it).into())),
            );
        }
        if triangles.is_empty() {
            return Err("it has no `Mesh3d` or `SceneRoot` with a list of triangles".to_owned());
        }
        if !points.iter().all(|it| it.is_finite()) {
            return Err("a mesh has a point that is not finite".to_owned());
        }
        Ok((points, triangles))
    }

    fn build(&self, meshes: &Assets<Mesh>) -> Result<Collider, String> {
        let (points, triangles) = self.triangles(meshes)?;
        let hulls = match self.recipe {
            MeshCollider::TriangleMesh => {
                let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES;
                return Collider::trimesh_with_flags(points, triangles, flags)
                    .map_err(|it| it.to_string());
            }
            _ if !hull::has_volume(&points) => {
                return Err("its mesh is flat, which only `TriangleMesh` can follow".to_owned());
            }
            MeshCollider::ConvexHull => vec![hull::around(&points)?],
            MeshCollider::ConvexDecomposition => {
                let parts = VHACD::decompose(&default(), &points, &triangles, true);
                let parts = parts.compute_exact_convex_hulls(&points, &triangles);
                (parts
                    .iter()
                    .filter_map(|(points, _)| hull::around(points).ok()))
                .collect()
            }
        };
        if hulls.is_empty() {
            return Err("its mesh is too thin to be split into convex shapes".to_owned());
        }
        let parts = hulls.into_iter().map(|it| (Vec3::ZERO, Quat::IDENTITY, it));
        Ok(Collider::compound(parts.collect()))
    }
}

pub(super) fn build_colliders(
    mut commands: Commands,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut entities: Query<(
        Entity,
        NameOrEntity,
        &MeshCollider,
        Option<&Collider>,
        Option<&mut BuiltMeshCollider>,
    )>,
    may_be_stale: Query<(), MayBeStale>,
    sources: Sources,
) {
    let modified: HashSet<_> = (events.read())
        .filter_map(|event| match event {
            AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();
    let is_current = |built: &BuiltMeshCollider| {
        !(built.ingredients.meshes.iter()).any(|(id, _)| modified.contains(id))
    };
    let mut wanted = Vec::new();
    for (entity, _, recipe, collider, mut built) in &mut entities {
        let is_good = (built.as_deref()).is_some_and(|it| is_current(it) && !it.is_waiting);
        if is_good && !may_be_stale.contains(entity) {
            continue;
        }
        let Some(ingredients) = sources.gather(entity, *recipe) else {
            if let Some(built) = built.as_mut().filter(|it| !it.is_waiting) {
                built.is_waiting = true;
            }
            continue;
        };
        let is_done = built.is_some_and(|it| {
            it.ingredients == ingredients && (collider.is_some() || it.result.is_err())
        });
        if !(is_good && is_done) {
            wanted.push((entity, ingredients));
        }
    }
    if wanted.is_empty() {
        return;
    }

    let mut made: HashMap<_, _> = (entities.iter())
        .filter_map(|(.., built)| built.filter(|it| is_current(it) && !it.is_waiting))
        .map(|it| (it.ingredients.clone(), it.result.clone()))
        .collect();
    for (entity, ingredients) in wanted {
        let Ok((_, name, _, collider, before)) = entities.get(entity) else {
            continue;
        };
        let result = (made.entry(ingredients.clone()))
            .or_insert_with(|| ingredients.build(&sources.meshes))
            .clone();
        let replaced = match before.filter(|it| it.result.is_ok()) {
            Some(before) => collider.and(before.replaced.clone()),
            None => collider.cloned(),
        };
        if let Err(why) = &result {
            warn!("the `MeshCollider` of {name} makes no collider: {why}");
        }
        let mut target = commands.entity(entity);
        match result.clone().ok().or_else(|| replaced.clone()) {
            Some(collider) => target.try_insert(collider),
            None => target.try_remove::<Collider>(),
        };
        target.try_insert(BuiltMeshCollider {
            ingredients,
            result,
            replaced,
            is_waiting: false,
        });
    }
}

pub(super) fn take_back_colliders(
    mut commands: Commands,
    orphans: Query<(Entity, &BuiltMeshCollider), Without<MeshCollider>>,
) {
    for (entity, built) in &orphans {
        let mut target = commands.entity(entity);
        match (&built.result, &built.replaced) {
            (Err(_), _) => &mut target,
            (Ok(_), Some(collider)) => target.try_insert(collider.clone()),
            (Ok(_), None) => target.try_remove::<Collider>(),
        }
        .try_remove::<BuiltMeshCollider>();
    }
}
