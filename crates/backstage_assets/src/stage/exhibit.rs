//! What there is to draw of an asset, as plain data.

use std::collections::{BTreeSet, HashSet};

use backstage_runtime::sprites::SpriteSheet;
use backstage_scene::{get_asset, reflection::as_handle};
use bevy::{
    math::Affine3A, mesh::skinning::SkinnedMeshInverseBindposes, prelude::*, reflect::ReflectRef,
};

use super::{meshes, piece::Piece};

/// Each is an entity, and the editor's entities are hidden and shown again several times a frame.
const MOST_DRAWN: usize = 2_000;

pub(crate) struct Clip {
    pub name: String,
    pub label: String,
    pub handle: Handle<AnimationClip>,
    pub seconds: f32,
}

#[derive(Default)]
pub(crate) struct Exhibit {
    /// Each after its parent.
    pub(super) pieces: Vec<Piece>,
    pub clips: Vec<Clip>,
    pub is_material: bool,
    /// Whether there is more than is shown.
    pub is_cut: bool,
    /// Keeps the parts of these loaded.
    pub models: Vec<Handle<Gltf>>,
    // The rest is worked out by `finish`.
    pub is_2d: bool,
    /// The lowest and the highest corner of all that is drawn.
    pub bounds: (Vec3, Vec3),
    /// Where the file's own camera is.
    pub camera: Option<Transform>,
    /// The levels of detail, finest first.
    pub details: Vec<u32>,
    pub(super) places: Vec<Affine3A>,
    pub(super) drawn: Vec<usize>,
}

/// What one level of detail amounts to.
#[derive(Default)]
pub(crate) struct Statistics {
    pub meshes: usize,
    pub sprites: usize,
    pub vertices: usize,
    pub triangles: usize,
    pub materials: usize,
    pub joints: usize,
}

fn find_handles(value: &dyn PartialReflect, found: &mut Vec<UntypedHandle>) {
    match (as_handle(value), value.reflect_ref()) {
        (Some(handle), _) => found.push(handle),
        (_, ReflectRef::Struct(it)) => it.iter_fields().for_each(|it| find_handles(it, found)),
        (_, ReflectRef::Enum(it)) => it
            .iter_fields()
            .for_each(|it| find_handles(it.value(), found)),
        _ => {}
    }
}

impl Exhibit {
    /// The assets without which something would be missing from the picture.
    pub(super) fn needed_assets(&self, world: &World) -> Vec<UntypedHandle> {
        let (mut needed, mut materials) = (Vec::new(), HashSet::new());
        for piece in &self.pieces {
            needed.extend(piece.mesh.clone().map(Handle::untyped));
            if let Some(sprite) = &piece.sprite {
                needed.push(sprite.image.clone().untyped());
                needed.extend(
                    sprite
                        .texture_atlas
                        .as_ref()
                        .map(|it| it.layout.clone().untyped()),
                );
            }
            if let Some(flipbook) = &piece.flipbook {
                let sheets = world.get_resource::<Assets<SpriteSheet>>();
                let sheet = sheets.and_then(|it| it.get(&flipbook.sheet));
                needed.push(flipbook.sheet.clone().untyped());
                needed.extend(sheet.map(|it| it.image.clone().untyped()));
            }
            if let Some(material) = piece
                .material
                .as_ref()
                .filter(|it| materials.insert(it.id()))
            {
                needed.push(material.clone());
                get_asset(world, material.id())
                    .inspect(|it| find_handles(it.as_partial_reflect(), &mut needed));
            }
        }
        needed
    }

    /// Works out what is drawn, and where, once all has loaded.
    pub fn finish(&mut self, world: &mut World) {
        let (mut is_shown, mut extents) = (Vec::<bool>::new(), Vec::new());
        for index in 0..self.pieces.len() {
            let parent = self.pieces[index].parent;
            let inherited = parent.and_then(|it| self.pieces[it].detail);
            let piece = &mut self.pieces[index];
            piece.open_flipbook(world);
            piece.detail = piece.detail.or(inherited);
            let place = parent.map_or(Affine3A::IDENTITY, |it| self.places[it])
                * piece.transform.compute_affine();
            self.places.push(place);
            is_shown.push(match piece.visibility {
                Visibility::Inherited => parent.is_none_or(|it| is_shown[it]),
                own => own == Visibility::Visible,
            });
            let extent = (is_shown[index] && place.is_finite()).then(|| piece.extent(world));
            extents.extend(extent.flatten().map(|it| (index, it)));
        }
        let is_flat = |piece: &Piece| piece.is_2d || piece.sprite.is_some();
        self.is_2d = extents.iter().all(|(it, _)| is_flat(&self.pieces[*it]));
        extents.retain(|(it, _)| is_flat(&self.pieces[*it]) == self.is_2d);
        self.is_cut |= extents.len() > MOST_DRAWN;
        extents.truncate(MOST_DRAWN);

        self.bounds = (Vec3::MAX, Vec3::MIN);
        for (index, extent) in extents {
            let place = self.place_of_vertices(world, index);
            let middle = place.transform_point3a(extent.center);
            let reach = place.matrix3.abs() * extent.half_extents.abs();
            if middle.is_finite() && reach.is_finite() {
                self.bounds = (
                    self.bounds.0.min((middle - reach).into()),
                    self.bounds.1.max((middle + reach).into()),
                );
                meshes::fit_to(world, &mut self.pieces[index]);
                self.drawn.push(index);
            }
        }
        let details = self.drawn.iter().filter_map(|it| self.pieces[*it].detail);
        self.details = BTreeSet::from_iter(details).into_iter().collect();
        let camera = self
            .pieces
            .iter()
            .position(|it| it.is_camera && it.is_2d == self.is_2d);
        self.camera = camera
            .map(|it| Transform::from_matrix(self.places[it].into()))
            .filter(Transform::is_finite);
    }

    /// A skinned mesh goes where its joints do, wherever its own entity is.
    fn place_of_vertices(&self, world: &World, index: usize) -> Affine3A {
        let skinned = self.pieces[index]
            .skin
            .as_ref()
            .and_then(|(poses, joints)| {
                let poses = world
                    .get_resource::<Assets<SkinnedMeshInverseBindposes>>()?
                    .get(poses)?;
                Some(self.places[*joints.first()?] * Affine3A::from_mat4(*poses.first()?))
            });
        skinned.unwrap_or(self.places[index])
    }

    pub fn is_empty(&self) -> bool {
        self.drawn.is_empty()
    }

    /// The positions of the pieces that are drawn at a level of detail.
    pub(super) fn drawn(&self, level: usize) -> impl Iterator<Item = usize> {
        let detail = self.details.get(level).copied();
        let shows = move |it: &usize| {
            self.pieces[*it]
                .detail
                .is_none_or(|own| Some(own) == detail)
        };
        self.drawn.iter().copied().filter(shows)
    }

    pub fn statistics(&self, world: &World, level: usize) -> Statistics {
        let (mut all, mut materials, mut joints) = (
            Statistics::default(),
            HashSet::new(),
            HashSet::<usize>::new(),
        );
        for piece in self.drawn(level).map(|it| &self.pieces[it]) {
            all.sprites += usize::from(piece.sprite.is_some());
            materials.extend(piece.material.as_ref().map(UntypedHandle::id));
            joints.extend(piece.skin.iter().flat_map(|it| &it.1));
            if let Some(mesh) = piece
                .mesh
                .as_ref()
                .and_then(|it| world.resource::<Assets<Mesh>>().get(it))
            {
                let (vertices, triangles) = meshes::count(mesh);
                all.meshes += 1;
                all.vertices += vertices;
                all.triangles += triangles;
            }
        }
        Statistics {
            materials: materials.len(),
            joints: joints.len(),
            ..all
        }
    }
}
