//! The picture of the preview: an emitter and a camera of the editor's own, on a layer of their own.

use backstage_core::{
    guest::{EditorOnly, despawn_all_editor_only, set_on_editor_only, spawn_all_editor_only},
    schedule::{EditorFrame, EditorSystems},
};
use backstage_runtime::particles::{EmitterShape, ParticleEmitter, ParticleSystem};
use backstage_ui::{theme, widgets};
use backstage_viewport::pictures::new_target;
use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    light::cluster::ClusterConfig,
    prelude::*,
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures};
use egui::{Color32, Rect, Sense, Ui};

use crate::transport::SystemFile;

/// Beside those of the asset browser's pictures.
const ORDER: isize = (1 << 19) + 24;
const LAYER: usize = 1024;

/// It exists for as long as it is drawn in every frame.
#[derive(Resource)]
struct Stage {
    camera: Entity,
    emitter: Entity,
    target: Option<(Handle<Image>, UVec2)>,
    was_drawn: bool,
}

/// How the user looks at it.
#[derive(Clone, Copy)]
pub(crate) struct View {
    yaw: f32,
    pitch: f32,
    middle: Vec3,
    distance: f32,
}

impl View {
    /// One that has about all the particles of a system in it.
    pub fn around(system: &ParticleSystem) -> Self {
        let seconds = system.lifetime.min(system.drag.recip()).max(0.0);
        let shape = match system.shape {
            EmitterShape::Sphere { radius } | EmitterShape::Disc { radius } => radius.abs(),
            EmitterShape::Box { size } => size.length() / 2.0,
            _ => 0.0,
        };
        let (flown, fallen) = (
            system.speed * seconds,
            system.gravity * seconds * system.lifetime / 2.0,
        );
        let ahead = if system.is_radial {
            0.0
        } else {
            1.0 - system.spread / 180.0
        };
        let end = Vec3::Y * flown * ahead + fallen / 2.0;
        let reach =
            shape + system.size + (flown.abs() * (1.0 - ahead / 2.0)).max(end.length() / 2.0);
        Self {
            yaw: 0.0,
            pitch: -0.2,
            middle: Some(end / 2.0)
                .filter(|it| it.length() < 1e6)
                .unwrap_or_default(),
            distance: Some(2.8 * reach)
                .filter(|it| (1e-3..1e6).contains(it))
                .unwrap_or(5.0),
        }
    }

    fn steer(&mut self, ui: &Ui, picture: &egui::Response) {
        let turn = picture.drag_delta() * 0.01;
        (self.yaw, self.pitch) = (self.yaw - turn.x, (self.pitch - turn.y).clamp(-1.55, 1.55));
        if picture.hovered() {
            let wheel = ui.input(|it| it.smooth_scroll_delta.y);
            self.distance = (self.distance * (-wheel / 300.0).exp()).clamp(1e-3, 1e6);
        }
    }

    fn camera(&self) -> (Transform, Projection) {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0);
        let eye = Transform::from_translation(self.middle + rotation * Vec3::Z * self.distance);
        let lens = PerspectiveProjection {
            near: self.distance / 100.0,
            far: self.distance * 100.0,
            ..default()
        };
        (eye.with_rotation(rotation), lens.into())
    }
}

impl Stage {
    fn new(world: &mut World) -> Self {
        let own = || (EditorOnly, RenderLayers::none().with(LAYER));
        let camera = Camera {
            order: ORDER,
            clear_color: theme::to_bevy(theme::scene_colors().chrome).into(),
            ..default()
        };
        let entities = spawn_all_editor_only(world, |world| {
            let camera = world
                .spawn((own(), Camera3d::default(), camera, ClusterConfig::Single))
                .id();
            vec![
                camera,
                world.spawn((own(), ParticleEmitter::default())).id(),
            ]
        });
        Self {
            camera: entities[0],
            emitter: entities[1],
            target: None,
            was_drawn: true,
        }
    }

    fn forget_target(&mut self, world: &mut World) {
        if let Some((target, mut textures)) = self
            .target
            .take()
            .zip(world.get_resource_mut::<EguiUserTextures>())
        {
            textures.remove_image(&target.0);
        }
    }

    /// Has the camera draw a picture of this size, and returns what egui knows that as.
    fn picture(&mut self, world: &mut World, size_px: UVec2) -> Option<egui::TextureId> {
        if self.target.as_ref().is_none_or(|it| it.1 != size_px) {
            self.forget_target(world);
            self.target = Some((new_target(world, size_px)?, size_px));
        }
        let image = self.target.clone()?.0;
        set_on_editor_only(world, self.camera, Some(RenderTarget::from(image.clone())));
        Some(
            world
                .get_resource_mut::<EguiUserTextures>()?
                .add_image(EguiTextureHandle::Weak(image.id())),
        )
    }
}

/// Fills the room that is left with a system at a time. A double click takes the view away.
pub(crate) fn show(
    ui: &mut Ui,
    world: &mut World,
    (file, time): (&SystemFile, f32),
    view: &mut Option<View>,
) {
    let area = ui.available_rect_before_wrap();
    let response = ui.interact(area, ui.id().with("picture"), Sense::CLICK | Sense::DRAG);
    widgets::label_for_tools(&response, "Particle preview");
    view.take_if(|_| response.double_clicked());
    let view = view.get_or_insert_with(|| View::around(&file.value(world)));
    view.steer(ui, &response);
    if area.size().min_elem() < 16.0 {
        return;
    }
    if !world.contains_resource::<Stage>() {
        let stage = Stage::new(world);
        world.insert_resource(stage);
    }
    world.resource_scope(|world, mut stage: Mut<Stage>| {
        stage.was_drawn = true;
        let ((eye, lens), mut emitter) = (view.camera(), ParticleEmitter::new(file.handle.clone()));
        emitter.time = time;
        set_on_editor_only(world, stage.emitter, Some(emitter));
        set_on_editor_only(world, stage.camera, Some(eye));
        set_on_editor_only(world, stage.camera, Some(lens));
        let size = area.size() * ui.pixels_per_point();
        // Bevy's light clustering fails on a sliver.
        let size_px = UVec2::new(size.x as u32, size.y as u32).min(UVec2::splat(4096));
        if let Some(texture) =
            stage.picture(world, size_px.max(UVec2::splat(size_px.max_element() / 8)))
        {
            ui.painter().image(
                texture,
                area,
                Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0),
                Color32::WHITE,
            );
        }
    });
    ui.ctx().request_repaint();
}

fn strike_when_unseen(world: &mut World) {
    if !std::mem::take(&mut world.resource_mut::<Stage>().was_drawn)
        && let Some(mut stage) = world.remove_resource::<Stage>()
    {
        despawn_all_editor_only(world, &[stage.camera, stage.emitter]);
        stage.forget_target(world);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let strike = strike_when_unseen.run_if(resource_exists::<Stage>);
    app.add_systems(EditorFrame, strike.in_set(EditorSystems::Apply));
}
