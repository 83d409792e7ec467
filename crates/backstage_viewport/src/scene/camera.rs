//! The camera that renders the Scene view into a texture.

use backstage_core::{
    guest::{despawn_editor_only, set_on_editor_only, spawn_editor_only},
    schedule::{EditorFrame, EditorSystems},
    state::Mode,
};
use bevy::{
    anti_alias::fxaa::Fxaa,
    camera::{Exposure, ImageRenderTarget, RenderTarget, visibility::RenderLayers},
    core_pipeline::{Skybox, tonemapping::Tonemapping},
    ecs::component::Mutable,
    light::ShadowFilteringMethod,
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures};

use super::{
    SceneView, Sight,
    navigation::Orbit,
    sight::{FIELD_OF_VIEW, FLAT_DEPTH, NEAR},
};

/// The render layer of what only the Scene view shows. The last that needs no allocation.
pub(super) const EDITOR_LAYER: usize = 63;

/// Before the overlay that shows its texture, and after the cameras of any game.
const ORDER: isize = 1 << 19;

#[derive(Resource)]
struct SceneCamera {
    entity: Entity,
    is_2d: bool,
    /// The texture and its size in physical pixels.
    target: Option<(Handle<Image>, UVec2)>,
}

pub(super) fn entity(world: &World) -> Option<Entity> {
    Some(world.get_resource::<SceneCamera>()?.entity)
}

pub(super) fn exists(world: &World) -> bool {
    world.contains_resource::<SceneCamera>()
}

/// The game's cameras of the kind `C`: active ones first, and among those the first to draw.
fn game_cameras<C: Component>(world: &mut World) -> Vec<Entity> {
    let mut query = world.query_filtered::<(Entity, &Camera), With<C>>();
    let mut cameras: Vec<_> = query.iter(world).collect();
    cameras.sort_by_key(|(entity, camera)| (!camera.is_active, camera.order, entity.index_u32()));
    cameras.into_iter().map(|(entity, _)| entity).collect()
}

fn cameras_for(world: &mut World, is_2d: bool) -> Vec<Entity> {
    if is_2d {
        game_cameras::<Camera2d>(world)
    } else {
        game_cameras::<Camera3d>(world)
    }
}

/// Shows what the player was seeing.
pub(super) fn start_from_game_camera(world: &mut World, rect: egui::Rect) {
    let deep = game_cameras::<Camera3d>(world).first().copied();
    let Some(camera) = deep.or(game_cameras::<Camera2d>(world).first().copied()) else {
        return;
    };
    let eye = backstage_core::entities::world_from_local(world, camera).compute_transform();
    let seen = match world.get::<Projection>(camera) {
        Some(Projection::Orthographic(it)) => it.area.size() * eye.scale.truncate().abs(),
        _ => Vec2::new(rect.width(), rect.height()),
    };
    let mut view = world.resource_mut::<SceneView>();
    view.is_2d = deep.is_none();
    if !eye.is_finite() || !seen.is_finite() {
        return;
    }
    if view.is_2d {
        let factor = (seen.x / rect.width()).max(seen.y / rect.height()) / view.flat.units_per_px;
        view.flat.zoom(factor, Vec2::ZERO);
        view.flat.centre = eye.translation.truncate();
    } else {
        view.orbit = Orbit::from_eye(eye);
    }
}

/// The layers that the Scene view shows: all that any of the game's cameras of its kind does.
pub(super) fn layers(world: &mut World, is_2d: bool) -> RenderLayers {
    if !world.resource::<SceneView>().shows_world {
        return RenderLayers::none();
    }
    let cameras = cameras_for(world, is_2d);
    let seen = cameras
        .iter()
        .filter_map(|it| world.get::<RenderLayers>(*it));
    seen.fold(RenderLayers::default(), |all, one| all.union(one))
}

/// Sets the camera up for this frame, and returns its texture.
pub(super) fn aim(
    world: &mut World,
    sight: &Sight,
    pixels_per_point: f32,
) -> Option<egui::TextureId> {
    let is_2d = sight.is_2d();
    let is_fit = |it: &SceneCamera| it.is_2d == is_2d && world.get_entity(it.entity).is_ok();
    if !world.get_resource::<SceneCamera>().is_some_and(is_fit) {
        remove(world);
        let entity = if is_2d {
            spawn_editor_only(world, Camera2d)
        } else {
            spawn_editor_only(world, Camera3d::default())
        };
        let target = None;
        world.insert_resource(SceneCamera {
            entity,
            is_2d,
            target,
        });
    }
    let size = Vec2::new(sight.rect.width(), sight.rect.height());
    // Bevy's light clustering fails on a sliver.
    let size_px = (size * pixels_per_point).round().as_uvec2();
    let size_px = size_px.max(UVec2::splat(16).max(UVec2::splat(size_px.max_element() / 8)));
    let handle = target_of_size(world, size_px)?;
    let texture = world
        .get_resource_mut::<EguiUserTextures>()?
        .add_image(EguiTextureHandle::Weak(handle.id()));

    let projection = match sight.flat_scale {
        Some(scale) => Projection::Orthographic(OrthographicProjection {
            scaling_mode: bevy::camera::ScalingMode::Fixed {
                width: size.x * scale,
                height: size.y * scale,
            },
            near: -FLAT_DEPTH,
            far: FLAT_DEPTH,
            ..OrthographicProjection::default_2d()
        }),
        None => Projection::Perspective(PerspectiveProjection {
            fov: FIELD_OF_VIEW,
            near: NEAR,
            far: 1e6,
            ..default()
        }),
    };
    let layers = layers(world, is_2d).with(EDITOR_LAYER);
    let entity = world.resource::<SceneCamera>().entity;
    let scale_factor = pixels_per_point;
    let target = RenderTarget::Image(ImageRenderTarget {
        handle,
        scale_factor,
    });
    set_on_editor_only(world, entity, Some(sight.eye));
    set_on_editor_only(world, entity, Some(projection));
    set_on_editor_only(world, entity, Some(layers));
    set_on_editor_only(world, entity, Some(target));
    let model = cameras_for(world, is_2d).first().copied();
    take_look_of(world, model, entity);
    Some(texture)
}

fn target_of_size(world: &mut World, size_px: UVec2) -> Option<Handle<Image>> {
    if let Some((handle, _)) = world
        .resource::<SceneCamera>()
        .target
        .as_ref()
        .filter(|(_, size)| *size == size_px)
    {
        return Some(handle.clone());
    }
    let mut image =
        Image::new_target_texture(size_px.x, size_px.y, TextureFormat::Rgba8UnormSrgb, None);
    (image.data, image.copy_on_resize) = (None, false);
    let handle = world.get_resource_mut::<Assets<Image>>()?.add(image);
    let old = world
        .resource_mut::<SceneCamera>()
        .target
        .replace((handle.clone(), size_px));
    forget_texture(world, old);
    Some(handle)
}

/// Copies what decides how the game's camera lights and grades the world.
fn take_look_of(world: &mut World, model: Option<Entity>, camera: Entity) {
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
    copy::<Msaa>(world, model, camera, false);
    copy::<Tonemapping>(world, model, camera, false);
    copy::<Exposure>(world, model, camera, false);
    copy::<Fxaa>(world, model, camera, true);
    copy::<ShadowFilteringMethod>(world, model, camera, false);
    copy::<AmbientLight>(world, model, camera, true);
    copy::<EnvironmentMapLight>(world, model, camera, true);
    // Lines alone are hard to see against a bright sky.
    let shows_world = world.resource::<SceneView>().shows_world;
    copy::<Skybox>(world, model.filter(|_| shows_world), camera, true);
    let clear = if shows_world {
        (model.and_then(|it| world.get::<Camera>(it))).map(|it| it.clear_color)
    } else {
        Some(backstage_ui::theme::to_bevy(backstage_ui::theme::colors().raised).into())
    };
    if let Some(mut camera) = world.get_mut::<Camera>(camera) {
        camera.order = ORDER;
        camera.clear_color = clear
            .filter(|it| matches!(it, ClearColorConfig::Custom(_)))
            .unwrap_or_default();
    }
}

fn remove(world: &mut World) {
    if let Some(camera) = world.remove_resource::<SceneCamera>() {
        despawn_editor_only(world, camera.entity);
        forget_texture(world, camera.target);
    }
}

fn forget_texture(world: &mut World, target: Option<(Handle<Image>, UVec2)>) {
    if let (Some((handle, _)), Some(mut textures)) =
        (target, world.get_resource_mut::<EguiUserTextures>())
    {
        textures.remove_image(&handle);
    }
}

/// A view that nobody sees costs no rendering, and a closed editor leaves no camera behind.
fn rest_when_unseen(world: &mut World) {
    let is_drawn = world.resource::<SceneView>().is_drawn;
    if !Mode::of(world).is_open() {
        return remove(world);
    }
    let entity = world.resource::<SceneCamera>().entity;
    if let Some(mut camera) = world.get_mut::<Camera>(entity) {
        camera.is_active = is_drawn;
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        EditorFrame,
        (
            (|mut view: ResMut<SceneView>| view.is_drawn = false).in_set(EditorSystems::Withdraw),
            rest_when_unseen
                .run_if(resource_exists::<SceneCamera>)
                .in_set(EditorSystems::Apply),
        ),
    );
}
