//! Draws an asset apart from the game: on a render layer of its own, with its own camera and light.
//!
//! Only what draws is taken from a file, so none of the game's components, hooks or systems has a
//! part in it. The entities are the editor's, and exist only while a picture is wanted.

mod cast;
mod exhibit;
mod loading;
mod meshes;
mod orbit;
mod piece;
mod sources;
mod survey;

use backstage_core::guest::{
    EditorOnly, despawn_all_editor_only, set_on_editor_only, spawn_all_editor_only,
};
use backstage_viewport::pictures::new_target;
use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    core_pipeline::tonemapping::DebandDither,
    light::cluster::ClusterConfig,
    prelude::*,
    render::render_resource::{
        Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
    },
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures};

pub(crate) use cast::Look;
use cast::material_component;
pub(crate) use exhibit::{Exhibit, Statistics};
pub(crate) use loading::Loading;
pub(crate) use orbit::{Orbit, own_camera};

/// Before the overlay that shows the pictures, and after the cameras of any game.
const ORDER: isize = (1 << 19) + 16;
/// Far beyond those that games use.
const FIRST_LAYER: usize = 1020;

/// The two stages that can stand at one time.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Preview,
    Thumbnail,
}

/// It has to be [struck](Self::strike), not just dropped.
pub(crate) struct Stage {
    layers: RenderLayers,
    /// The camera, and in 3D the light.
    rig: Vec<Entity>,
    cast: Vec<Entity>,
    look: Option<Look>,
    target: Option<(Handle<Image>, UVec2)>,
}

impl Stage {
    pub fn new(world: &mut World, purpose: Purpose, exhibit: &Exhibit) -> Self {
        let layers = RenderLayers::none().with(FIRST_LAYER + purpose as usize);
        let camera = Camera {
            order: ORDER + purpose as isize,
            clear_color: Color::NONE.into(),
            ..default()
        };
        let own = || (EditorOnly, layers.clone());
        let rig = spawn_all_editor_only(world, |world| {
            if exhibit.is_2d {
                return vec![world.spawn((own(), Camera2d, camera)).id()];
            }
            let ambient = AmbientLight {
                brightness: 0.0,
                ..default()
            };
            let light = (
                surroundings(world),
                ambient,
                ClusterConfig::Single,
                DebandDither::Disabled,
            );
            let sun = DirectionalLight {
                illuminance: 3_500.0,
                ..default()
            };
            vec![
                world
                    .spawn((own(), Camera3d::default(), camera, light))
                    .id(),
                world.spawn((own(), sun)).id(),
            ]
        });
        Self {
            layers,
            rig,
            cast: Vec::new(),
            look: None,
            target: None,
        }
    }

    pub fn show(&mut self, world: &mut World, exhibit: &Exhibit, look: Look) {
        if self.look.replace(look) != Some(look) {
            despawn_all_editor_only(world, &self.cast);
            self.cast = spawn_all_editor_only(world, |world| {
                cast::spawn(world, exhibit, look, &self.layers)
            });
        }
    }

    /// Poses the exhibit as it is at a time of its clip.
    pub fn seek(&self, world: &mut World, seconds: f32) {
        if let Some(mut player) = self
            .cast
            .first()
            .and_then(|it| world.get_mut::<AnimationPlayer>(*it))
        {
            player
                .playing_animations_mut()
                .for_each(|(_, it)| _ = it.set_seek_time(seconds));
        }
    }

    /// Sets the camera, and returns the image that it draws into.
    pub fn aim(
        &mut self,
        world: &mut World,
        (eye, lens): (Transform, Projection),
        size_px: UVec2,
    ) -> Option<Handle<Image>> {
        let size_px = size_px.clamp(UVec2::splat(16), UVec2::splat(2048));
        if self.target.as_ref().is_none_or(|it| it.1 != size_px) {
            self.forget_target(world);
            self.target = Some((new_target(world, size_px)?, size_px));
        }
        let (camera, image) = (self.rig[0], self.target.clone()?.0);
        set_on_editor_only(world, camera, Some(RenderTarget::from(image.clone())));
        set_on_editor_only(world, camera, Some(eye));
        set_on_editor_only(world, camera, Some(lens));
        if let Some(sun) = self.rig.get(1) {
            // From over the viewer's left shoulder.
            let slant = Quat::from_euler(EulerRot::YXZ, -0.7, -0.5, 0.0);
            set_on_editor_only(
                world,
                *sun,
                Some(Transform::from_rotation(eye.rotation * slant)),
            );
        }
        Some(image)
    }

    /// What egui knows the picture as.
    pub fn texture(&self, world: &mut World) -> Option<egui::TextureId> {
        let image = EguiTextureHandle::Weak(self.target.as_ref()?.0.id());
        Some(
            world
                .get_resource_mut::<EguiUserTextures>()?
                .add_image(image),
        )
    }

    fn forget_target(&mut self, world: &mut World) {
        if let Some(((image, _), mut textures)) = self
            .target
            .take()
            .zip(world.get_resource_mut::<EguiUserTextures>())
        {
            textures.remove_image(&image);
        }
    }

    pub fn strike(mut self, world: &mut World) {
        despawn_all_editor_only(world, &[&self.rig[..], &self.cast].concat());
        self.forget_target(world);
    }
}

/// A bright sky over a dark floor. Without anything to mirror, metal would be black.
fn surroundings(world: &mut World) -> EnvironmentMapLight {
    const SIDE: u32 = 16;
    let texel = |index: u32| {
        let across = |it: u32| (it % SIDE) as f32 * 2.0 / (SIDE - 1) as f32 - 1.0;
        let (u, v) = (across(index), across(index / SIDE));
        // The faces are +X, -X, +Y, -Y, +Z and -Z.
        let up = match index / (SIDE * SIDE) {
            2 => 1.0,
            3 => -1.0,
            _ => -v,
        } / Vec3::new(u, v, 1.0).length();
        let grey = (170.0 + 85.0 * (up * 1.6).clamp(-1.0, 1.0)) as u8;
        [grey, grey, grey, 255]
    };
    let mut image = Image::new(
        Extent3d {
            width: SIDE,
            height: SIDE,
            depth_or_array_layers: 6,
        },
        TextureDimension::D2,
        (0..6 * SIDE * SIDE).flat_map(texel).collect(),
        TextureFormat::Rgba8UnormSrgb,
        default(),
    );
    image.texture_view_descriptor = Some(TextureViewDescriptor {
        dimension: Some(TextureViewDimension::Cube),
        ..default()
    });
    image.sampler = bevy::image::ImageSampler::linear();
    let map = world
        .get_resource_mut::<Assets<Image>>()
        .map(|mut it| it.add(image))
        .unwrap_or_default();
    EnvironmentMapLight {
        diffuse_map: map.clone(),
        specular_map: map,
        intensity: 600.0,
        ..default()
    }
}
