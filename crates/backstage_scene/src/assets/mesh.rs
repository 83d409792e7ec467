//! A mesh as vertex data, for those that have no recipe.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues},
    prelude::*,
};

/// The word before the fields, which tells vertex data from a [`Shape`](crate::Shape).
pub(super) const VERTICES: &str = "Vertices";

/// An attribute that the mesh does not have is empty.
#[derive(Reflect, Default)]
#[reflect(Default)]
#[expect(missing_docs, reason = "only generated code names it")]
pub struct Vertices {
    pub topology: Topology,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub second_uvs: Vec<[f32; 2]>,
    pub tangents: Vec<[f32; 4]>,
    pub colors: Vec<[f32; 4]>,
    pub indices: Vec<u32>,
}

#[derive(Reflect, Default, Clone, Copy)]
#[expect(missing_docs, reason = "only generated code names it")]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    #[default]
    TriangleList,
    TriangleStrip,
}

impl Vertices {
    pub(super) fn of(mesh: &Mesh) -> Result<Self, String> {
        use VertexAttributeValues::{Float32x2, Float32x3, Float32x4};

        let gone = |_| {
            "the mesh's data has moved to the GPU; keep it with `RenderAssetUsages::MAIN_WORLD`"
                .to_owned()
        };
        let mut vertices = Self {
            topology: match mesh.primitive_topology() {
                PrimitiveTopology::PointList => Topology::PointList,
                PrimitiveTopology::LineList => Topology::LineList,
                PrimitiveTopology::LineStrip => Topology::LineStrip,
                PrimitiveTopology::TriangleList => Topology::TriangleList,
                PrimitiveTopology::TriangleStrip => Topology::TriangleStrip,
            },
            ..default()
        };
        for (attribute, values) in mesh.try_attributes().map_err(gone)? {
            let is = |standard: MeshVertexAttribute| attribute.id == standard.id;
            match values {
                Float32x3(values) if is(Mesh::ATTRIBUTE_POSITION) => {
                    vertices.positions.clone_from(values)
                }
                Float32x3(values) if is(Mesh::ATTRIBUTE_NORMAL) => {
                    vertices.normals.clone_from(values)
                }
                Float32x2(values) if is(Mesh::ATTRIBUTE_UV_0) => vertices.uvs.clone_from(values),
                Float32x2(values) if is(Mesh::ATTRIBUTE_UV_1) => {
                    vertices.second_uvs.clone_from(values)
                }
                Float32x4(values) if is(Mesh::ATTRIBUTE_TANGENT) => {
                    vertices.tangents.clone_from(values)
                }
                Float32x4(values) if is(Mesh::ATTRIBUTE_COLOR) => {
                    vertices.colors.clone_from(values)
                }
                _ => {
                    return Err(format!(
                        "a mesh with the attribute `{}` has to be loaded from a file",
                        attribute.name
                    ));
                }
            }
        }
        if let Some(indices) = mesh.try_indices_option().map_err(gone)? {
            vertices.indices = indices.iter().map(|index| index as u32).collect();
        }
        vertices.check().map(|()| vertices)
    }

    /// The renderer and the ray casts index these lists without checking.
    fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        let others = [
            self.normals.len(),
            self.uvs.len(),
            self.second_uvs.len(),
            self.tangents.len(),
            self.colors.len(),
        ];
        if others.iter().any(|&other| other != 0 && other != count) {
            return Err(format!(
                "the mesh has {count} positions, and another attribute has a different length"
            ));
        }
        match self.indices.iter().find(|&&index| index as usize >= count) {
            Some(index) => Err(format!(
                "the mesh has {count} positions, so the index {index} is too large"
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn into_mesh(self) -> Result<Mesh, String> {
        self.check()?;
        let topology = match self.topology {
            Topology::PointList => PrimitiveTopology::PointList,
            Topology::LineList => PrimitiveTopology::LineList,
            Topology::LineStrip => PrimitiveTopology::LineStrip,
            Topology::TriangleList => PrimitiveTopology::TriangleList,
            Topology::TriangleStrip => PrimitiveTopology::TriangleStrip,
        };
        let mut mesh = Mesh::new(topology, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions);
        let optional: [(_, VertexAttributeValues); 5] = [
            (Mesh::ATTRIBUTE_NORMAL, self.normals.into()),
            (Mesh::ATTRIBUTE_UV_0, self.uvs.into()),
            (Mesh::ATTRIBUTE_UV_1, self.second_uvs.into()),
            (Mesh::ATTRIBUTE_TANGENT, self.tangents.into()),
            (Mesh::ATTRIBUTE_COLOR, self.colors.into()),
        ];
        for (attribute, values) in optional
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
        {
            mesh.insert_attribute(attribute, values);
        }
        if !self.indices.is_empty() {
            mesh.insert_indices(Indices::U32(self.indices));
        }
        Ok(mesh)
    }
}
