//! Copies of the triangles that entities draw, for another thread to work on.

use std::{collections::HashMap, sync::Arc};

use bevy::{
    math::{Affine2, Affine3A},
    mesh::{PrimitiveTopology, skinning::SkinnedMesh},
    prelude::*,
    ui::CalculatedClip,
};

use super::{
    LEAST_ALPHA,
    flats::{Flat, areas},
    look::Look,
    meshes::{Geometry, each_mesh},
};

/// A mesh, or the rectangle of a sprite, a line of text or a UI node.
#[derive(Default)]
#[non_exhaustive]
pub struct Triangles {
    /// The corners.
    pub positions: Vec<[f32; 3]>,
    /// One for each corner, or none.
    pub uvs: Vec<[f32; 2]>,
    /// Three for each triangle. A game's mesh may have some that are out of range.
    pub indices: Vec<usize>,
}

/// A texture with holes.
#[derive(Clone)]
pub struct Cutout(Arc<Image>, Affine2, f32);

impl Cutout {
    /// Whether nothing is drawn at a texture coordinate.
    pub fn is_hole(&self, uv: Vec2) -> bool {
        let look = Look {
            culls_backs: false,
            cutout: Some((&self.0, self.1, self.2)),
        };
        look.is_hole(uv)
    }
}

/// What one entity draws.
#[non_exhaustive]
pub struct Surface {
    /// That entity.
    pub entity: Entity,
    /// Where it is.
    pub world_from_local: Affine3A,
    /// Its shape.
    pub triangles: Arc<Triangles>,
    /// Whether it is unseen from behind.
    pub culls_backs: bool,
    /// Its holes.
    pub cutout: Option<Cutout>,
}

impl Surface {
    fn rectangle(entity: Entity, world_from_local: Affine3A, area: Rect) -> Self {
        let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        let corner =
            |[u, v]: [f32; 2]| (area.min + area.size() * Vec2::new(u, 1.0 - v)).extend(0.0);
        let triangles = Triangles {
            positions: uvs.map(|it| corner(it).into()).into(),
            uvs: uvs.into(),
            indices: vec![0, 1, 2, 0, 2, 3],
        };
        Self {
            entity,
            world_from_local,
            triangles: triangles.into(),
            culls_backs: false,
            cutout: None,
        }
    }
}

/// Each mesh and each image is copied once.
#[derive(Default)]
struct Copies {
    meshes: HashMap<AssetId<Mesh>, Arc<Triangles>>,
    images: HashMap<*const Image, Arc<Image>>,
}

impl Copies {
    fn cutout(&mut self, (image, laid_on, least): (&Image, Affine2, f32)) -> Cutout {
        let copy = (self.images.entry(image)).or_insert_with(|| image.clone().into());
        Cutout(copy.clone(), laid_on, least)
    }

    fn mesh(&mut self, world: &World, entity: Entity) -> Option<Surface> {
        let place = world.get::<GlobalTransform>(entity)?.affine();
        let is_rigid =
            world.get::<SkinnedMesh>(entity).is_none() && place.matrix3.determinant().is_normal();
        let id = (world.get::<Mesh3d>(entity).map(|it| it.id()))
            .or_else(|| world.get::<Mesh2d>(entity).map(|it| it.id()))
            .filter(|_| is_rigid);
        let (triangles, world_from_local) = match id.and_then(|it| self.meshes.get(&it)) {
            Some(known) => (known.clone(), place),
            None => {
                use PrimitiveTopology::{TriangleList, TriangleStrip};
                let geometry = Geometry::of(world, entity)
                    .filter(|it| matches!(it.topology, TriangleList | TriangleStrip))?;
                let triangles = Arc::new(Triangles {
                    positions: geometry.positions.into_owned(),
                    uvs: geometry.uvs.unwrap_or_default().into(),
                    indices: geometry.indices,
                });
                self.meshes.extend(id.map(|it| (it, triangles.clone())));
                (triangles, geometry.world_from_local)
            }
        };
        let look = Look::of(world, entity);
        Some(Surface {
            entity,
            world_from_local,
            triangles,
            culls_backs: look.culls_backs,
            cutout: look.cutout.map(|it| self.cutout(it)),
        })
    }

    /// None for one that is sliced, tiled or fitted, which counts as solid.
    fn holes_of_sprite(&mut self, world: &World, entity: Entity) -> Option<Cutout> {
        let sprite =
            (world.get::<Sprite>(entity)).filter(|it| it.image_mode == SpriteImageMode::Auto)?;
        let image = world.get_resource::<Assets<Image>>()?.get(&sprite.image)?;
        let cell =
            (sprite.texture_atlas.as_ref()).and_then(|it| it.texture_rect(world.get_resource()?));
        let cell = cell.map_or(Rect::from_corners(Vec2::ZERO, image.size_f32()), |it| {
            it.as_rect()
        });
        let texels = (sprite.rect).map_or(cell, |it| {
            Rect::from_corners(cell.min + it.min, cell.min + it.max)
        });
        let flips = BVec2::new(sprite.flip_x, sprite.flip_y);
        let laid_on = Affine2::from_scale_angle_translation(
            Vec2::select(flips, -texels.size(), texels.size()) / image.size_f32(),
            0.0,
            Vec2::select(flips, texels.max, texels.min) / image.size_f32(),
        );
        Some(self.cutout((image, laid_on, LEAST_ALPHA)))
    }
}

type Filter<'a> = &'a dyn Fn(&World, Entity) -> bool;

/// The meshes, and in 2D the sprites and texts, that pass.
pub(crate) fn of_world(world: &mut World, is_2d: bool, filter: Filter) -> Vec<Surface> {
    let (mut copies, mut surfaces) = (Copies::default(), Vec::new());
    each_mesh(world, is_2d, |world, entity, _| {
        if filter(world, entity) {
            surfaces.extend(copies.mesh(world, entity));
        }
    });
    let mut flats = world.query_filtered::<(Entity, &GlobalTransform), Flat>();
    for (entity, place) in flats.iter(world).filter(|it| is_2d && filter(world, it.0)) {
        let cutout = copies.holes_of_sprite(world, entity);
        surfaces.extend(areas(world, entity).map(|area| Surface {
            cutout: cutout.clone(),
            ..Surface::rectangle(entity, place.affine(), area)
        }));
    }
    surfaces
}

/// The UI nodes that pass and have a background, an image or text, from the back to the front. They
/// are upright, and measured in parts of their camera's viewport.
pub(crate) fn of_ui(world: &mut World, filter: Filter) -> Vec<Surface> {
    let mut nodes = world.query::<(
        Entity,
        (
            &ComputedNode,
            &UiGlobalTransform,
            &ComputedUiRenderTargetInfo,
        ),
        (Option<&CalculatedClip>, Option<&BackgroundColor>),
        (Has<ImageNode>, Has<Text>),
    )>();
    let mut found = Vec::new();
    for (entity, (node, place, target), (clip, background), (has_image, has_text)) in
        nodes.iter(world)
    {
        let is_filled = background.is_some_and(|it| it.0.alpha() > LEAST_ALPHA);
        if (is_filled || has_image || has_text) && filter(world, entity) {
            let area = Rect::from_center_size(place.translation, place.matrix2.abs() * node.size());
            let area = clip.map_or(area, |it| area.intersect(it.clip));
            let scale = Affine3A::from_scale(target.physical_size().as_vec2().recip().extend(1.0));
            found.push((node.stack_index(), Surface::rectangle(entity, scale, area)));
        }
    }
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|it| it.1).collect()
}
