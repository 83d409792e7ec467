//! The cameras that render the Scene view into textures.

use backstage_core::{
    guest::{despawn_editor_only, set_on_editor_only, spawn_editor_only},
    schedule::{EditorFrame, EditorSystems},
    state::Mode,
};
use backstage_ui::theme;
use bevy::{
    anti_alias::fxaa::Fxaa,
    camera::{Exposure, ImageRenderTarget, RenderTarget, visibility::RenderLayers},
    core_pipeline::{
        Skybox,
        tonemapping::{DebandDither, Tonemapping},
    },
    ecs::component::Mutable,
    light::ShadowFilteringMethod,
    prelude::*,
    render::view::Hdr,
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures};
use egui::Color32;

use super::{SceneView, Sight, render::Drawing};
use crate::{lookup::entities_with, pictures::new_target};

/// Before the overlay that shows the textures, and after the cameras of any game.
pub(crate) const ORDER: isize = 1 << 19;

/// What a camera is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    World,
    /// It is shown only the selection, and its picture is then turned into the outline of that.
    Outline,
    /// It shows all of the world to a program, whatever the Scene view does.
    Picture,
    /// It sees nothing itself, and the UI of the game's cameras is drawn again onto its picture.
    Ui {
        is_hdr: bool,
    },
}

pub(crate) struct Offscreen {
    entity: Entity,
    kind: (Role, bool),
    /// The texture and its size in physical pixels.
    target: Option<(Handle<Image>, UVec2)>,
}

/// The camera of the view, and that of the outline.
#[derive(Resource, Default)]
struct Cameras([Option<Offscreen>; 2]);

pub(super) fn exists(world: &World) -> bool {
    world.resource::<Cameras>().0[0].is_some()
}

pub(super) fn is_active(world: &World) -> bool {
    let camera = world.resource::<Cameras>().0[0].as_ref();
    (camera.and_then(|it| world.get::<Camera>(it.entity))).is_some_and(|it| it.is_active)
}

/// The game's 2D or 3D cameras: active ones first, and among those the first to draw.
pub(crate) fn game_cameras(world: &World, is_2d: bool) -> Vec<Entity> {
    let kind = if is_2d {
        world.component_id::<Camera2d>()
    } else {
        world.component_id::<Camera3d>()
    };
    let mut cameras: Vec<_> = entities_with(world, kind).collect();
    cameras.sort_by_key(|entity| {
        let camera = world.get::<Camera>(*entity);
        (
            camera.map(|it| (!it.is_active, it.order)),
            entity.index_u32(),
        )
    });
    cameras
}

/// The layers that the Scene view shows.
pub(super) fn layers(world: &World, is_2d: bool) -> RenderLayers {
    match world.resource::<SceneView>().shows_world {
        true => game_layers(world, is_2d),
        false => RenderLayers::none(),
    }
}

/// All that any of the game's 2D or 3D cameras shows.
pub(crate) fn game_layers(world: &World, is_2d: bool) -> RenderLayers {
    let cameras = game_cameras(world, is_2d);
    let seen = cameras
        .iter()
        .filter_map(|it| world.get::<RenderLayers>(*it));
    seen.fold(RenderLayers::default(), |all, one| all.union(one))
}

/// Sets a camera up for this frame, and paints the picture that it is going to take.
pub(super) fn show(ui: &egui::Ui, world: &mut World, role: Role, sight: &Sight) {
    let slot = usize::from(role == Role::Outline);
    let kind = (role, sight.is_2d());
    let mut camera = match world.resource_mut::<Cameras>().0[slot].take() {
        Some(it) if it.kind == kind && world.get_entity(it.entity).is_ok() => it,
        unfit => {
            unfit.into_iter().for_each(|it| it.remove(world));
            Offscreen::spawn(world, kind)
        }
    };
    let texture = camera.aim(world, sight, ui.pixels_per_point());
    let (mut drawing, mut tint) = (world.resource_mut::<Drawing>(), Color32::WHITE);
    if role == Role::Outline {
        (drawing.outline, tint) = (Some(camera.entity), theme::scene_colors().outline);
    } else {
        drawing.view = Some(camera.entity);
    }
    world.resource_mut::<Cameras>().0[slot] = Some(camera);
    if let Some(texture) = texture {
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(texture, sight.rect, whole, tint);
    }
}

impl Offscreen {
    /// A camera that draws the game's world into an image, in the look of the game's own camera.
    pub fn for_picture(
        world: &mut World,
        is_2d: bool,
        (eye, lens): (Transform, Projection),
        image: Handle<Image>,
    ) -> Self {
        let camera = Self::spawn(world, (Role::Picture, is_2d));
        set_on_editor_only(world, camera.entity, Some(eye));
        set_on_editor_only(world, camera.entity, Some(lens));
        set_on_editor_only(world, camera.entity, Some(RenderTarget::from(image)));
        camera.take_look_of_game(world);
        camera
    }

    fn spawn(world: &mut World, kind: (Role, bool)) -> Self {
        let camera = Camera {
            order: ORDER + isize::from(kind.0 == Role::Outline),
            ..default()
        };
        let blind = (camera, RenderLayers::none());
        let entity = match kind {
            (Role::Ui { .. }, _) => {
                spawn_editor_only(world, (Camera2d, blind, Msaa::Off, DebandDither::Disabled))
            }
            (_, true) => spawn_editor_only(world, (Camera2d, blind)),
            (_, false) => spawn_editor_only(world, (Camera3d::default(), blind)),
        };
        if kind.0 == (Role::Ui { is_hdr: true }) {
            set_on_editor_only(world, entity, Some(Hdr));
        }
        Self {
            entity,
            kind,
            target: None,
        }
    }

    fn aim(
        &mut self,
        world: &mut World,
        sight: &Sight,
        scale_factor: f32,
    ) -> Option<egui::TextureId> {
        let size = Vec2::new(sight.rect.width(), sight.rect.height());
        // Bevy's light clustering fails on a sliver.
        let size_px = (size * scale_factor).round().as_uvec2();
        let size_px = size_px.max(UVec2::splat(16).max(UVec2::splat(size_px.max_element() / 8)));
        let handle = self.target_of_size(world, size_px)?;
        let texture = (world.get_resource_mut::<EguiUserTextures>()?)
            .add_image(EguiTextureHandle::Weak(handle.id()));
        let target = RenderTarget::Image(ImageRenderTarget {
            handle,
            scale_factor,
        });
        set_on_editor_only(world, self.entity, Some(sight.eye));
        set_on_editor_only(world, self.entity, Some(sight.projection()));
        set_on_editor_only(world, self.entity, Some(target));
        self.take_look_of_game(world);
        Some(texture)
    }

    fn target_of_size(&mut self, world: &mut World, size_px: UVec2) -> Option<Handle<Image>> {
        if let Some((handle, _)) = self.target.as_ref().filter(|(_, size)| *size == size_px) {
            return Some(handle.clone());
        }
        let handle = new_target(world, size_px)?;
        forget_texture(world, self.target.replace((handle.clone(), size_px)));
        Some(handle)
    }

    /// Copies what decides how the game's camera lights and grades the world. The outline's camera
    /// needs none of it, but alike cameras share their pipelines, and so it shows without a wait.
    fn take_look_of_game(&self, world: &mut World) {
        fn copy<C: Component<Mutability = Mutable> + Clone>(
            world: &mut World,
            model: Option<Entity>,
            camera: Entity,
            is_optional: bool,
        ) {
            let component = model.and_then(|it| world.get::<C>(it)).cloned();
            if component.is_some() || is_optional {
                set_on_editor_only(world, camera, component);
            }
        }
        let (camera, (role, is_2d)) = (self.entity, self.kind);
        if matches!(role, Role::Ui { .. }) {
            return;
        }
        let model = game_cameras(world, is_2d).first().copied();
        copy::<Msaa>(world, model, camera, false);
        copy::<Tonemapping>(world, model, camera, false);
        copy::<Exposure>(world, model, camera, false);
        copy::<ShadowFilteringMethod>(world, model, camera, false);
        copy::<AmbientLight>(world, model, camera, true);
        copy::<EnvironmentMapLight>(world, model, camera, true);
        let mut clear = Some(Color::NONE.into());
        if role != Role::Outline {
            let shows_world = role == Role::Picture || world.resource::<SceneView>().shows_world;
            let layers = shows_world.then(|| game_layers(world, is_2d));
            set_on_editor_only(world, camera, layers.or(Some(RenderLayers::none())));
            copy::<Fxaa>(world, model, camera, true);
            // Lines alone are hard to see against a bright sky.
            copy::<Skybox>(world, model.filter(|_| shows_world), camera, true);
            clear = if shows_world {
                (model.and_then(|it| world.get::<Camera>(it))).map(|it| it.clear_color)
            } else {
                Some(theme::to_bevy(theme::scene_colors().raised).into())
            };
        }
        if let Some(mut camera) = world.get_mut::<Camera>(camera) {
            camera.clear_color = clear
                .filter(|it| matches!(it, ClearColorConfig::Custom(_)))
                .unwrap_or_default();
        }
    }

    pub fn remove(self, world: &mut World) {
        despawn_editor_only(world, self.entity);
        forget_texture(world, self.target);
    }
}

fn forget_texture(world: &mut World, target: Option<(Handle<Image>, UVec2)>) {
    if let (Some((handle, _)), Some(mut textures)) =
        (target, world.get_resource_mut::<EguiUserTextures>())
    {
        textures.remove_image(&handle);
    }
}

/// A picture that nobody sees costs no rendering, and a closed editor leaves no camera behind.
fn rest_when_unseen(world: &mut World) {
    if !Mode::of(world).is_open() {
        let Cameras(cameras) = std::mem::take(&mut *world.resource_mut());
        return cameras
            .into_iter()
            .flatten()
            .for_each(|it| it.remove(world));
    }
    let drawing = world.resource::<Drawing>();
    let shown = [drawing.view, drawing.outline];
    let cameras = world
        .resource::<Cameras>()
        .0
        .each_ref()
        .map(|it| Some(it.as_ref()?.entity));
    for entity in cameras.into_iter().flatten() {
        if let Some(mut camera) = world.get_mut::<Camera>(entity) {
            camera.is_active = shown.contains(&Some(entity));
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Cameras>()
        .add_systems(EditorFrame, rest_when_unseen.in_set(EditorSystems::Apply));
}
