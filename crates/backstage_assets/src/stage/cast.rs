//! The entities that stand for the pieces of an exhibit.

use std::collections::HashMap;

use backstage_core::guest::EditorOnly;
use backstage_scene::{ComponentType, reflection::typed_handle};
use backstage_ui::theme;
use bevy::{
    animation::AnimatedBy,
    camera::visibility::{NoFrustumCulling, RenderLayers},
    mesh::skinning::SkinnedMesh,
    prelude::*,
};

use super::{Exhibit, meshes, piece::Piece};

/// How an exhibit is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Look {
    pub is_wireframe: bool,
    /// A position among its levels of detail.
    pub level: usize,
    /// A position among its clips.
    pub clip: Option<usize>,
}

/// The component that gives a mesh this material, with it as its value.
pub(super) fn material_component(
    world: &World,
    material: &UntypedHandle,
    is_2d: bool,
) -> Option<(ComponentType, Box<dyn Reflect>)> {
    let (component, field) = {
        let types = world.resource::<AppTypeRegistry>().read();
        let name = types.get_type_info(material.type_id())?.type_path();
        let holder = match is_2d {
            true => MeshMaterial2d::<ColorMaterial>::type_path(),
            false => MeshMaterial3d::<StandardMaterial>::type_path(),
        };
        let info = types
            .get_with_type_path(&format!("{}<{name}>", holder.split('<').next()?))?
            .type_info();
        (
            info.type_id(),
            info.as_tuple_struct().ok()?.field_at(0)?.type_info()?,
        )
    };
    let ty = ComponentType::by_id(world, component)?;
    let mut value = ty.default_value(world)?;
    let handle = typed_handle(world, field, material.clone())?;
    value
        .reflect_path_mut("0")
        .ok()?
        .try_as_reflect_mut()?
        .set(handle)
        .ok()?;
    Some((ty, value))
}

/// Spawns the entities, each after its parent. The first holds the `AnimationPlayer`, if a clip plays.
pub(super) fn spawn(
    world: &mut World,
    exhibit: &Exhibit,
    look: Look,
    layers: &RenderLayers,
) -> Vec<Entity> {
    let (mut spawned, mut entities) = (Vec::new(), HashMap::new());
    // Only a clip needs the whole tree. Without one, what draws is put straight where it ends up.
    if let Some(player) = spawn_player(world, exhibit, look) {
        spawned.push(player);
        for (index, piece) in exhibit.pieces.iter().enumerate() {
            let mut entity = world.spawn((EditorOnly, piece.transform, Visibility::default()));
            piece.parent.map(|it| entity.insert(ChildOf(entities[&it])));
            piece
                .target
                .map(|it| entity.insert((it, AnimatedBy(player))));
            piece.morph.clone().map(|it| entity.insert(it));
            entities.insert(index, entity.id());
            spawned.push(entity.id());
        }
    }
    let mut entity_of = |world: &mut World, index: usize| {
        *entities.entry(index).or_insert_with(|| {
            let place = Transform::from_matrix(exhibit.places[index].into());
            let entity = world.spawn((EditorOnly, place, Visibility::default())).id();
            spawned.push(entity);
            entity
        })
    };
    let mut wires = look.is_wireframe.then(|| Wires::new(world)).flatten();
    for index in exhibit.drawn(look.level) {
        let (piece, entity) = (&exhibit.pieces[index], entity_of(world, index));
        if let Some((poses, joints)) = &piece.skin {
            let joints = joints.iter().map(|it| entity_of(world, *it)).collect();
            world.entity_mut(entity).insert(SkinnedMesh {
                inverse_bindposes: poses.clone(),
                joints,
            });
        }
        let wired = wires.as_mut().and_then(|it| it.dress(world, piece));
        dress(world, entity, wired.as_ref().unwrap_or(piece), layers);
    }
    spawned
}

fn spawn_player(world: &mut World, exhibit: &Exhibit, look: Look) -> Option<Entity> {
    let (graph, node) = AnimationGraph::from_clip(exhibit.clips.get(look.clip?)?.handle.clone());
    let graph = world
        .get_resource_mut::<Assets<AnimationGraph>>()?
        .add(graph);
    let mut player = AnimationPlayer::default();
    // The game's clock may stand still, so the stage sets the time itself.
    player.play(node).pause();
    Some(
        world
            .spawn((EditorOnly, player, AnimationGraphHandle(graph)))
            .id(),
    )
}

fn dress(world: &mut World, entity: Entity, piece: &Piece, layers: &RenderLayers) {
    let mut holder = world.entity_mut(entity);
    // That also leaves it without an `Aabb`, and so out of the way of the game's rays.
    holder.insert((layers.clone(), NoFrustumCulling));
    match (&piece.sprite, piece.mesh.clone()) {
        (Some(sprite), _) => holder.insert((sprite.clone(), piece.anchor)),
        (_, Some(mesh)) if piece.is_2d => holder.insert(Mesh2d(mesh)),
        (_, Some(mesh)) => holder.insert(Mesh3d(mesh)),
        (None, None) => return,
    };
    piece.mesh_morph.clone().map(|it| holder.insert(it));
    let material = piece.material.as_ref().filter(|_| piece.sprite.is_none());
    if let Some(standard) = material.and_then(|it| it.clone().try_typed::<StandardMaterial>().ok())
    {
        holder.insert(MeshMaterial3d(standard));
    } else if let Some((ty, value)) =
        material.and_then(|it| material_component(world, it, piece.is_2d))
    {
        let _ = ty.insert(world, entity, value);
    }
}

struct Wires {
    material: UntypedHandle,
    meshes: HashMap<AssetId<Mesh>, Option<Handle<Mesh>>>,
}

impl Wires {
    fn new(world: &mut World) -> Option<Self> {
        let material =
            world
                .get_resource_mut::<Assets<StandardMaterial>>()?
                .add(StandardMaterial {
                    base_color: theme::to_bevy(theme::colors().text_strong),
                    unlit: true,
                    ..default()
                });
        Some(Self {
            material: material.untyped(),
            meshes: default(),
        })
    }

    fn dress(&mut self, world: &mut World, piece: &Piece) -> Option<Piece> {
        let solid = piece.mesh.as_ref().filter(|_| !piece.is_2d)?;
        let lines = self.meshes.entry(solid.id()).or_insert_with(|| {
            let mut all = world.resource_mut::<Assets<Mesh>>();
            meshes::wireframe(all.get(solid)?).map(|it| all.add(it))
        });
        Some(Piece {
            mesh: Some(lines.clone()?),
            material: Some(self.material.clone()),
            ..piece.clone()
        })
    }
}
