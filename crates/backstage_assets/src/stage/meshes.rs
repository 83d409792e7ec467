//! Meshes that a preview makes of others.

use bevy::{
    mesh::{Indices, MeshVertexAttribute, PrimitiveTopology},
    prelude::*,
};

use super::piece::Piece;

fn is_for_skins(attribute: &MeshVertexAttribute) -> bool {
    [
        Mesh::ATTRIBUTE_JOINT_INDEX.id,
        Mesh::ATTRIBUTE_JOINT_WEIGHT.id,
    ]
    .contains(&attribute.id)
}

/// The vertices of a mesh, without its indices.
fn vertices_of(
    mesh: &Mesh,
    topology: PrimitiveTopology,
    has_skin: bool,
    has_morph: bool,
) -> Option<Mesh> {
    let mut new = Mesh::new(topology, default());
    for (attribute, values) in mesh.try_attributes().ok()? {
        if has_skin || !is_for_skins(attribute) {
            new.insert_attribute(*attribute, values.clone());
        }
    }
    if let Some(targets) = mesh.try_morph_targets().ok().filter(|_| has_morph) {
        new.set_morph_targets(targets.clone());
    }
    Some(new)
}

/// Bevy's renderer panics unless a mesh has joints, and morph targets, just if its entity has.
pub(super) fn fit_to(world: &mut World, piece: &mut Piece) -> Option<()> {
    let mut meshes = world.get_resource_mut::<Assets<Mesh>>()?;
    let mesh = meshes.get(piece.mesh.as_ref()?)?;
    let attributes = mesh.try_attributes().ok()?;
    let joints = attributes.filter(|it| is_for_skins(it.0)).count();
    let has_targets = mesh.try_morph_targets().is_ok();
    piece.skin.take_if(|_| joints < 2);
    piece.mesh_morph.take_if(|_| !has_targets);
    let (has_skin, has_morph) = (piece.skin.is_some(), piece.mesh_morph.is_some());
    if (joints > 0 && !has_skin) || (has_targets && !has_morph) {
        let mut plain = vertices_of(mesh, mesh.primitive_topology(), has_skin, has_morph)?;
        mesh.try_indices()
            .ok()
            .cloned()
            .into_iter()
            .for_each(|it| plain.insert_indices(it));
        piece.mesh = Some(meshes.add(plain));
    }
    Some(())
}

/// How many vertices and triangles a mesh has.
pub(super) fn count(mesh: &Mesh) -> (usize, usize) {
    let vertices = mesh
        .try_attribute(Mesh::ATTRIBUTE_POSITION)
        .map_or(0, |it| it.len());
    let corners = mesh.try_indices().map_or(vertices, Indices::len);
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners / 3,
        PrimitiveTopology::TriangleStrip => corners.saturating_sub(2),
        _ => 0,
    };
    (vertices, triangles)
}

/// The edges of a mesh's triangles, as lines that its skin still moves. Bevy's own wireframe needs a
/// plugin and a GPU feature that the game may not have.
pub(super) fn wireframe(mesh: &Mesh) -> Option<Mesh> {
    let step = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => 3,
        PrimitiveTopology::TriangleStrip => 1,
        _ => return None,
    };
    let corners: Vec<u32> = match mesh.try_indices() {
        Ok(indices) => indices.iter().map(|it| it as u32).collect(),
        Err(_) => (0..count(mesh).0 as u32).collect(),
    };
    let edges = (corners.windows(3).step_by(step))
        .flat_map(|it| [it[0], it[1], it[1], it[2], it[2], it[0]]);
    let lines = vertices_of(mesh, PrimitiveTopology::LineList, true, true)?;
    Some(lines.with_inserted_indices(Indices::U32(edges.collect())))
}
