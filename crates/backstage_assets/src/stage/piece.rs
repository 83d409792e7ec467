//! What an entity contributes to a picture, and nothing else of it.

use std::any::TypeId;

use backstage_runtime::sprites::{Flipbook, SpriteSheet};
use backstage_scene::{ComponentType, reflection::as_handle};
use bevy::{
    animation::AnimationTargetId,
    camera::{
        primitives::{Aabb, MeshAabb},
        visibility::VisibilityRange,
    },
    mesh::{
        morph::{MeshMorphWeights, MorphWeights},
        skinning::SkinnedMeshInverseBindposes,
    },
    prelude::*,
    sprite::Anchor,
};

#[derive(Clone, Default)]
pub(crate) struct Piece {
    pub parent: Option<usize>,
    pub transform: Transform,
    pub visibility: Visibility,
    pub mesh: Option<Handle<Mesh>>,
    /// Whether its mesh or its camera is a 2D one.
    pub is_2d: bool,
    pub is_camera: bool,
    pub material: Option<UntypedHandle>,
    pub sprite: Option<Sprite>,
    pub anchor: Anchor,
    pub flipbook: Option<Flipbook>,
    pub model: Option<Handle<Scene>>,
    /// With the positions of the joints among the pieces.
    pub skin: Option<(Handle<SkinnedMeshInverseBindposes>, Vec<usize>)>,
    pub morph: Option<MorphWeights>,
    pub mesh_morph: Option<MeshMorphWeights>,
    pub target: Option<AnimationTargetId>,
    /// The number that its name ends in after `LOD`, or the distance from which it shows.
    pub detail: Option<u32>,
}

fn is_material(ty: &ComponentType) -> bool {
    ["MeshMaterial2d<", "MeshMaterial3d<"]
        .iter()
        .any(|it| ty.short_name().starts_with(it))
}

fn detail_in(name: &str) -> Option<u32> {
    name.to_ascii_uppercase().rsplit_once("LOD")?.1.parse().ok()
}

impl Piece {
    pub fn named(name: &str) -> Self {
        Self {
            detail: detail_in(name),
            ..default()
        }
    }

    /// An entity of a model, without what refers to others.
    pub fn of_node(node: EntityRef) -> Self {
        Self {
            transform: node.get().copied().unwrap_or_default(),
            visibility: node.get().copied().unwrap_or_default(),
            mesh: node.get::<Mesh3d>().map(|it| it.0.clone()),
            material: node
                .get::<MeshMaterial3d<StandardMaterial>>()
                .map(|it| it.0.clone().untyped()),
            morph: node.get().cloned(),
            mesh_morph: node.get().cloned(),
            target: node.get().copied(),
            ..Self::named(node.get::<Name>().map_or("", Name::as_str))
        }
    }

    /// Whether [`take`](Self::take) has a use for a component.
    pub fn wants(ty: &ComponentType) -> bool {
        let plain = [
            TypeId::of::<Transform>(),
            TypeId::of::<Visibility>(),
            TypeId::of::<VisibilityRange>(),
            TypeId::of::<Mesh3d>(),
            TypeId::of::<Mesh2d>(),
            TypeId::of::<Sprite>(),
            TypeId::of::<Anchor>(),
            TypeId::of::<Flipbook>(),
            TypeId::of::<SceneRoot>(),
            TypeId::of::<Camera3d>(),
            TypeId::of::<Camera2d>(),
        ];
        plain.contains(&ty.type_id()) || is_material(ty)
    }

    pub fn take(&mut self, value: &dyn Reflect) {
        if let Some(it) = value.downcast_ref() {
            self.transform = *it;
        } else if let Some(it) = value.downcast_ref() {
            self.visibility = *it;
        } else if let Some(it) = value.downcast_ref() {
            self.anchor = *it;
        } else if let Some(it) = value.downcast_ref::<VisibilityRange>() {
            self.detail = Some(it.start_margin.start as u32);
        } else if let Some(Mesh3d(mesh)) = value.downcast_ref() {
            self.mesh = Some(mesh.clone());
        } else if let Some(Mesh2d(mesh)) = value.downcast_ref() {
            (self.mesh, self.is_2d) = (Some(mesh.clone()), true);
        } else if let Some(it) = value.downcast_ref::<Sprite>() {
            self.sprite = Some(it.clone());
        } else if let Some(it) = value.downcast_ref::<Flipbook>() {
            self.flipbook = Some(it.clone());
        } else if let Some(SceneRoot(model)) = value.downcast_ref() {
            self.model = Some(model.clone());
        } else if value.is::<Camera3d>() || value.is::<Camera2d>() {
            (self.is_camera, self.is_2d) = (true, value.is::<Camera2d>());
        } else {
            self.material = value.reflect_path("0").ok().and_then(as_handle);
        }
    }

    /// Has the sprite show the frame that the flipbook starts with.
    pub fn open_flipbook(&mut self, world: &World) -> Option<()> {
        let flipbook = self.flipbook.take()?;
        let sheet = world
            .get_resource::<Assets<SpriteSheet>>()?
            .get(&flipbook.sheet)?;
        let frame = sheet.frames.get(flipbook.frame(sheet))?;
        let sprite = self.sprite.get_or_insert_default();
        (sprite.image, sprite.rect) = (sheet.image.clone(), Some(frame.area().as_rect()));
        self.anchor = Anchor(frame.pivot);
        Some(())
    }

    /// The box around what it draws, in its own space. None if that is nothing.
    pub fn extent(&self, world: &World) -> Option<Aabb> {
        let Some(sprite) = &self.sprite else {
            self.material.as_ref()?;
            return world
                .get_resource::<Assets<Mesh>>()?
                .get(self.mesh.as_ref()?)?
                .compute_aabb();
        };
        let whole = world
            .get_resource::<Assets<Image>>()?
            .get(&sprite.image)?
            .size_f32();
        let frame = (sprite.texture_atlas.as_ref())
            .and_then(|it| it.texture_rect(world.get_resource()?))
            .map(|it| it.size().as_vec2());
        let size = sprite
            .custom_size
            .or(sprite.rect.map(|it| it.size()))
            .or(frame)
            .unwrap_or(whole);
        Some(Aabb {
            center: (-self.anchor.0 * size).extend(0.0).into(),
            half_extents: (size / 2.0).extend(0.0).into(),
        })
    }
}
