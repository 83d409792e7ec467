//! What a camera has before it, worked out without the GPU.

use backstage_core::entities::is_present;
use bevy::{
    camera::{
        CameraOutputMode, MsaaWriteback,
        primitives::{Aabb, Frustum},
        visibility::{NoFrustumCulling, RenderLayers, VisibilityClass, VisibilityRange},
    },
    mesh::skinning::SkinnedMesh,
    prelude::*,
    ui::ComputedUiTargetCamera,
};

use super::{Surface, game_area};
use crate::{
    Sight,
    game::part_of_window,
    scene::{
        camera::{game_cameras, game_layers},
        picking::{is_shown, surfaces},
    },
};

const WHOLE: Rect = Rect {
    min: Vec2::ZERO,
    max: Vec2::ONE,
};

/// A camera, which may be only thought of.
#[derive(Clone, Debug)]
pub struct Viewpoint {
    clip_from_world: Mat4,
    frustum: Frustum,
    position: Vec3,
    area: Rect,
    layers: RenderLayers,
    is_2d: bool,
    /// The game's camera, which may have UI too.
    camera: Option<Entity>,
    is_scene_view: bool,
}

/// Surfaces that are drawn together, over those of earlier layers. The greater depth is nearer.
#[non_exhaustive]
pub struct Layer {
    /// Where they go.
    pub clip_from_world: Mat4,
    /// The part of the picture that they are drawn in, from 0 to 1.
    pub area: Rect,
    /// Whether that part is wiped first.
    pub clears: bool,
    /// Of two at one depth, the later shows.
    pub surfaces: Vec<Surface>,
}

impl Viewpoint {
    /// One that sees what any of the game's 2D or 3D cameras can. The lens must fit the picture's shape.
    pub fn new(world: &World, is_2d: bool, (eye, lens): (Transform, &Projection)) -> Self {
        let clip_from_world = lens.get_clip_from_view() * eye.to_matrix().inverse();
        Self {
            clip_from_world,
            frustum: Frustum::from_clip_from_world(&clip_from_world),
            position: eye.translation,
            area: WHOLE,
            layers: game_layers(world, is_2d),
            is_2d,
            camera: None,
            is_scene_view: false,
        }
    }

    /// That of the Scene view, without what is hidden there.
    pub fn of_sight(world: &World, sight: &Sight) -> Self {
        let mut lens = sight.projection();
        lens.update(sight.rect().width(), sight.rect().height());
        Self {
            is_scene_view: true,
            ..Self::new(world, sight.is_2d(), (sight.eye(), &lens))
        }
    }

    /// That of one of the game's cameras.
    pub fn of_camera(world: &World, entity: Entity) -> Option<Self> {
        let eye = world.get::<GlobalTransform>(entity)?.to_matrix();
        let clip_from_world = world.get::<Camera>(entity)?.clip_from_view() * eye.inverse();
        Some(Self {
            clip_from_world,
            frustum: Frustum::from_clip_from_world(&clip_from_world),
            position: eye.w_axis.truncate(),
            area: WHOLE,
            layers: world.get(entity).cloned().unwrap_or_default(),
            is_2d: world.get::<Camera3d>(entity).is_none(),
            camera: Some(entity),
            is_scene_view: false,
        })
    }

    /// Those of the game's active cameras on its window, in the order in which they draw.
    pub fn of_game(world: &mut World) -> Vec<Self> {
        let window = game_area(world).and_then(|(it, _)| Some((it, world.get::<Window>(it)?)));
        let mut cameras = [false, true].map(|it| game_cameras(world, it)).concat();
        cameras.retain(|it| world.get::<Camera>(*it).is_some_and(|it| it.is_active));
        cameras.sort_by_key(|it| world.get::<Camera>(*it).map(|it| it.order));
        let viewpoint = |camera| {
            Some(Self {
                area: part_of_window(world, window?, camera)?,
                ..Self::of_camera(world, camera)?
            })
        };
        cameras.into_iter().filter_map(viewpoint).collect()
    }

    /// Whether an entity draws something within its bounds, be that behind something else or not.
    pub fn sees(&self, world: &World, entity: Entity) -> bool {
        let Ok(it) = world.get_entity(entity) else {
            return false;
        };
        if it.get::<InheritedVisibility>().is_none_or(|it| !it.get()) {
            return false;
        }
        if let Some(target) = it.get::<ComputedUiTargetCamera>() {
            return self.camera.is_some() && target.get() == self.camera;
        }
        let is_of_kind = match self.is_2d {
            true => it.contains::<VisibilityClass>() && !it.contains::<Mesh3d>(),
            false => it.contains::<Mesh3d>(),
        };
        let is_bounded = !it.contains::<NoFrustumCulling>() && !it.contains::<SkinnedMesh>();
        let bounds = (it.get::<Aabb>().zip(it.get::<GlobalTransform>())).filter(|_| is_bounded);
        let range = it.get::<VisibilityRange>().zip(it.get::<GlobalTransform>());
        is_of_kind
            && range.is_none_or(|(range, at)| {
                range.is_visible_at_all(at.translation().distance(self.position))
            })
            && self.layers.intersects(it.get().unwrap_or_default())
            && bounds.is_none_or(|(aabb, at)| {
                self.frustum.intersects_obb(aabb, &at.affine(), true, false)
            })
            && is_present(world, entity)
            && (!self.is_scene_view || is_shown(world, entity))
    }

    /// Copies of all that it sees: the world, and over that its UI.
    pub fn layers(&self, world: &mut World) -> Vec<Layer> {
        let sees = |world: &World, it| self.sees(world, it);
        let clears = self.camera.and_then(|it| {
            let (camera, msaa) = (world.get::<Camera>(it)?, world.get::<Msaa>(it)?);
            // With samples, Bevy first copies in what earlier cameras have drawn.
            let starts_anew = *msaa == Msaa::Off || camera.msaa_writeback == MsaaWriteback::Off;
            let is_blended = !matches!(
                camera.output_mode,
                CameraOutputMode::Write {
                    blend_state: None,
                    ..
                }
            );
            Some(
                starts_anew && !is_blended && !matches!(camera.clear_color, ClearColorConfig::None),
            )
        });
        let scene = Layer {
            clip_from_world: self.clip_from_world,
            area: self.area,
            clears: clears == Some(true),
            surfaces: surfaces::of_world(world, self.is_2d, &sees),
        };
        let ui = Layer {
            clip_from_world: Mat4::orthographic_rh(0.0, 1.0, 1.0, 0.0, -1.0, 1.0),
            clears: false,
            surfaces: surfaces::of_ui(world, &sees),
            ..scene
        };
        vec![scene, ui]
    }
}
