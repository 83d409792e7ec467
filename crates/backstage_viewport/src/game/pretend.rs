//! Has the game take the Game view's picture for its window, while a screen is chosen.
//!
//! From `First` to `Update` the window has the size of that screen, with the scale factor that
//! makes the picture's pixels add up to it, and the pointer and the cameras agree. All is real again
//! before `PostUpdate`, so the platform never hears of it; from there on [`super::shrink`] takes over.

use backstage_core::{
    guest::{EditorOnly, on_withdraw},
    schedule::{EditorFrame, EditorLate, EditorSystems, OnCheckpoint, OnRestore},
    state::{editor_is_awake, editor_is_open},
};
use backstage_play::game_runs_this_frame;
use backstage_ui::SyntheticInputSystems;
use bevy::{
    camera::{RenderTarget, RenderTargetInfo, Viewport},
    ecs::entity::EntityHashMap,
    prelude::*,
    window::{PrimaryWindow, WindowEvent, WindowResized, WindowResolution},
};
use bevy_egui::{EguiContextSettings, EguiRenderOutput};

use super::fit::{Fitted, GameCameras, area, draws_to};

/// The picture as a window of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stage {
    pub window: Entity,
    /// Where it is in the real window, in physical pixels.
    pub area: URect,
    pub scale_factor: f32,
    pub real_scale_factor: f32,
}

impl Stage {
    fn resolution(self) -> WindowResolution {
        WindowResolution::from(self.area.size()).with_scale_factor_override(self.scale_factor)
    }

    fn convert(self, window: Entity, position: &mut Vec2) {
        if window == self.window {
            *position =
                (*position * self.real_scale_factor - self.area.min.as_vec2()) / self.scale_factor;
        }
    }

    fn convert_move(self, moved: &mut CursorMoved) {
        self.convert(moved.window, &mut moved.position);
        if let Some(delta) = moved.delta.as_mut().filter(|_| moved.window == self.window) {
            *delta *= self.real_scale_factor / self.scale_factor;
        }
    }

    fn convert_resize(self, resized: &mut WindowResized) {
        if resized.window == self.window {
            [resized.width, resized.height] = self.resolution().size().into();
        }
    }
}

struct Lent {
    stage: Stage,
    resolution: WindowResolution,
    /// The real one, and the one that the game was given.
    cursors: [Option<Vec2>; 2],
    /// Each camera's real viewport and target, and the viewport that it was given.
    cameras: EntityHashMap<(Option<Viewport>, Option<RenderTargetInfo>, Option<URect>)>,
}

#[derive(Resource, Default)]
pub(super) struct Pretence {
    lent: Option<Lent>,
    /// The window that the game has last heard of, unless that is the real one.
    told: Option<WindowResolution>,
    told_at_checkpoint: Option<WindowResolution>,
}

fn pretend(
    fitted: Res<Fitted>,
    mut pretence: ResMut<Pretence>,
    mut windows: Query<&mut Window>,
    mut cameras: GameCameras,
) {
    let Some((stage, mut window)) = fitted
        .stage
        .and_then(|it| Some((it, windows.get_mut(it.window).ok()?)))
    else {
        return;
    };
    let window = window.bypass_change_detection();
    let cursor = window.physical_cursor_position();
    let resolution = std::mem::replace(&mut window.resolution, stage.resolution());
    if let Some(cursor) = cursor {
        window.set_physical_cursor_position(Some((cursor - stage.area.min.as_vec2()).as_dvec2()));
    }
    let lend = |(entity, mut camera, _): (Entity, Mut<Camera>, _)| {
        let has_own = fitted.has_own_viewport(entity)?;
        let camera = camera.bypass_change_detection();
        let real = camera.viewport.take();
        camera.viewport = real.clone().filter(|_| has_own).map(|it| Viewport {
            physical_position: it.physical_position.saturating_sub(stage.area.min),
            ..it
        });
        let target = RenderTargetInfo {
            physical_size: stage.area.size(),
            scale_factor: stage.scale_factor,
        };
        let target = camera.computed.target_info.replace(target);
        Some((entity, (real, target, camera.viewport.as_ref().map(area))))
    };
    pretence.lent = Some(Lent {
        stage,
        resolution,
        cursors: [cursor, window.physical_cursor_position()],
        cameras: cameras.iter_mut().filter_map(lend).collect(),
    });
}

fn convert_messages(
    fitted: Res<Fitted>,
    mut events: MessageMutator<WindowEvent>,
    mut moves: MessageMutator<CursorMoved>,
    mut touches: MessageMutator<TouchInput>,
    mut resizes: MessageMutator<WindowResized>,
) {
    let Some(stage) = fitted.stage else {
        return;
    };
    for event in events.read() {
        match event {
            WindowEvent::CursorMoved(it) => stage.convert_move(it),
            WindowEvent::TouchInput(it) => stage.convert(it.window, &mut it.position),
            WindowEvent::WindowResized(it) => stage.convert_resize(it),
            _ => {}
        }
    }
    moves.read().for_each(|it| stage.convert_move(it));
    touches
        .read()
        .for_each(|it| stage.convert(it.window, &mut it.position));
    resizes.read().for_each(|it| stage.convert_resize(it));
}

/// A frozen game would miss the message, so it waits for a frame in which the game runs.
fn tell_of_resize(
    world: &mut World,
    windows: &mut QueryState<(Entity, &mut Window), With<PrimaryWindow>>,
) {
    let pretence = world.resource::<Pretence>();
    let now = pretence.lent.as_ref().map(|it| it.stage.resolution());
    if now == pretence.told || !game_runs_this_frame(world) {
        return;
    }
    world.resource_mut::<Pretence>().told = now;
    if let Ok((window, mut state)) = windows.single_mut(world) {
        state.set_changed();
        let [width, height] = state.size().into();
        world.write_message(WindowResized {
            window,
            width,
            height,
        });
    }
}

/// What the game has set in the meantime is kept, in the terms of the real window.
pub(super) fn stop_pretending(world: &mut World) {
    let Some(mut lent) = world.resource_mut::<Pretence>().lent.take() else {
        return;
    };
    let stage = lent.stage;
    if let Some(mut window) = world.get_mut::<Window>(stage.window) {
        let window = window.bypass_change_detection();
        let ([real, given], cursor) = (lent.cursors, window.physical_cursor_position());
        let set = std::mem::replace(&mut window.resolution, lent.resolution);
        if set.physical_size() != stage.area.size() {
            window.resolution.set(set.width(), set.height());
        }
        let moved = cursor
            .filter(|_| cursor != given)
            .map(|it| it + stage.area.min.as_vec2());
        if let Some(cursor) = moved.or(real) {
            window.set_physical_cursor_position(Some(cursor.as_dvec2()));
        }
    }
    let mut cameras =
        world.query_filtered::<(Entity, &mut Camera, &RenderTarget), Without<EditorOnly>>();
    let mut set_by_game = Vec::new();
    for (entity, mut camera, target) in cameras.iter_mut(world) {
        let camera = camera.bypass_change_detection();
        let now = camera.viewport.as_ref().map(area);
        if let Some((viewport, target, given)) = lent.cameras.remove(&entity) {
            camera.computed.target_info = target;
            if now == given {
                camera.viewport = viewport;
                continue;
            }
        }
        set_by_game.extend(
            now.filter(|_| draws_to(target, stage.window))
                .map(|it| (entity, (it, stage.area.size()))),
        );
    }
    world.resource_mut::<Fitted>().meant_for.extend(set_by_game);
}

/// A game's own egui was laid out on the pretended window, and is drawn to the real one.
fn move_egui(
    fitted: Res<Fitted>,
    mut outputs: Query<(Entity, &mut EguiRenderOutput, &EguiContextSettings), Without<EditorOnly>>,
) {
    for (entity, mut output, settings) in &mut outputs {
        let Some(stage) = fitted
            .stage
            .filter(|_| fitted.has_own_viewport(entity).is_some() && output.is_changed())
        else {
            continue;
        };
        let corner = stage.area.min.as_vec2() / (stage.real_scale_factor * settings.scale_factor);
        let shift = egui::emath::TSTransform::new(
            egui::vec2(corner.x, corner.y),
            stage.scale_factor / stage.real_scale_factor,
        );
        for job in &mut output.bypass_change_detection().paint_jobs {
            job.clip_rect = shift * job.clip_rect;
            match &mut job.primitive {
                egui::epaint::Primitive::Mesh(mesh) => mesh.transform(shift),
                egui::epaint::Primitive::Callback(callback) => {
                    callback.rect = shift * callback.rect
                }
            }
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let begin = (pretend, convert_messages).run_if(editor_is_open);
    app.init_resource::<Pretence>()
        .add_systems(
            EditorFrame,
            (begin, tell_of_resize)
                .chain()
                .run_if(editor_is_awake)
                .after(EditorSystems::Freeze)
                .after(SyntheticInputSystems),
        )
        .add_systems(EditorLate, move_egui.run_if(editor_is_open))
        .add_systems(OnCheckpoint, |mut it: ResMut<Pretence>| {
            it.told_at_checkpoint = it.told.clone()
        })
        .add_systems(OnRestore, |mut it: ResMut<Pretence>| {
            it.told = it.told_at_checkpoint.take()
        });
    on_withdraw(app, stop_pretending);
}
