//! Fits the game's cameras into the Game view.
//!
//! They keep drawing to the window, through `Camera::viewport`: drawing to a texture instead would
//! cut them off from `Interaction` and picking. The change lasts for one frame of the game, and is
//! taken back before anything is inspected, saved or captured.

use backstage_core::{
    guest::{EditorOnly, on_withdraw},
    schedule::{EditorFrame, EditorReveal, EditorSystems},
    state::{Mode, PlayState, editor_is_open},
};
use backstage_ui::{GameInput, Overlay, SyntheticInputSystems};
use bevy::{
    camera::{NormalizedRenderTarget, RenderTarget, Viewport},
    ecs::entity::EntityHashMap,
    prelude::*,
};

use super::{
    GameViewPreferences,
    pretend::{Stage, stop_pretending},
    screen::letterbox,
};

/// Bevy's light clustering fails on a smaller or a thinner viewport.
pub(super) const LEAST_SIZE_PX: u32 = 16;
pub(super) const MOST_ASPECT: u32 = 8;

#[derive(Resource, Default)]
pub(super) struct Fitted {
    /// Each camera's own viewport, and the area that it was given.
    viewports: EntityHashMap<(Option<Viewport>, URect)>,
    /// The active cameras that were switched off because nobody would see them.
    rested: Vec<Entity>,
    /// Where the view was last shown. A Play keeps that size, and its layout, behind another tab.
    pub view: Option<egui::Rect>,
    /// The chosen screen, as it lies in the window.
    pub stage: Option<Stage>,
    /// The viewports that the game has worked out for a pretended window, and the size of that.
    pub meant_for: EntityHashMap<(URect, UVec2)>,
    /// Whether another panel needs the cameras to draw in this frame.
    pub is_watched: bool,
}

impl Fitted {
    pub fn cameras(&self) -> impl Iterator<Item = Entity> {
        self.viewports.keys().copied()
    }

    /// None for a camera that has not been fitted.
    pub fn has_own_viewport(&self, camera: Entity) -> Option<bool> {
        self.viewports.get(&camera).map(|(own, _)| own.is_some())
    }

    /// The part of the real window that a camera's own viewport stands for.
    pub fn in_window(&self, camera: Entity, own: Option<&Viewport>, window: UVec2) -> URect {
        let own = own.map_or(URect::from_corners(UVec2::ZERO, window), area);
        let Some((_, size)) = self.meant_for.get(&camera).filter(|(it, _)| *it == own) else {
            return own;
        };
        let scaled = |it: UVec2| {
            (it.as_vec2() * window.as_vec2() / size.as_vec2())
                .round()
                .as_uvec2()
        };
        URect::from_corners(scaled(own.min), scaled(own.max))
    }

    /// How many of the game's logical pixels one of the view's stands for.
    pub fn factor(&self, window: Vec2) -> Option<f32> {
        let view = self.view?;
        let whole_window = (window / Vec2::new(view.width(), view.height())).max_element();
        Some(self.stage.map_or(whole_window.clamp(1.0, 16.0), |it| {
            it.real_scale_factor / it.scale_factor
        }))
    }
}

pub(super) fn area(viewport: &Viewport) -> URect {
    let min = viewport.physical_position;
    URect::from_corners(min, min.saturating_add(viewport.physical_size))
}

/// The part of `view` that stands for the part `own` of the window.
fn fitted(own: URect, window: UVec2, view: Rect) -> URect {
    let place = |point: UVec2| {
        (view.min + view.size() * point.min(window).as_vec2() / window.as_vec2())
            .round()
            .as_uvec2()
    };
    let (min, max) = (place(own.min), place(own.max));
    let size = max.saturating_sub(min);
    let least = LEAST_SIZE_PX.max(size.max_element() / MOST_ASPECT);
    let size = size.max(UVec2::splat(least)).min(window);
    let min = min.min(window - size);
    URect::from_corners(min, min + size)
}

pub(super) fn draws_to(target: &RenderTarget, window: Entity) -> bool {
    matches!(target.normalize(Some(window)), Some(NormalizedRenderTarget::Window(it)) if it.entity() == window)
}

pub(super) fn has_camera(world: &mut World) -> bool {
    let window = world.resource::<Overlay>().window();
    let mut cameras = world.query::<(&Camera, &RenderTarget)>();
    cameras
        .iter(world)
        .any(|(camera, target)| camera.is_active && draws_to(target, window))
}

pub(super) type GameCameras<'w, 's> =
    Query<'w, 's, (Entity, &'static mut Camera, &'static RenderTarget), Without<EditorOnly>>;

/// Runs before the game's frame, and again after its `Update` for what it set or spawned there.
fn fit_cameras(
    mode: Res<Mode>,
    overlay: If<Res<Overlay>>,
    game: Res<GameInput>,
    preferences: Res<GameViewPreferences>,
    windows: Query<&Window>,
    mut cameras: GameCameras,
    mut state: ResMut<Fitted>,
) {
    let Ok(window) = windows.get(overlay.window()) else {
        return;
    };
    let (size, scale) = (window.physical_size(), window.scale_factor());
    let screen = preferences.screen.size(window.size());
    let kept = state.view.filter(|_| mode.play != PlayState::Editing);
    // A chosen screen also holds while the view is not showing, for the UI mode and for frusta.
    let unseen = screen.map(|screen| {
        let whole = egui::Rect::from_min_size(
            egui::Pos2::ZERO,
            egui::vec2(window.width(), window.height()),
        );
        let has_shape = |it: &egui::Rect| {
            (it.height() * screen.x / screen.y - it.width()).abs() <= MOST_ASPECT as f32
        };
        kept.filter(has_shape)
            .unwrap_or_else(|| letterbox(whole, screen, scale))
    });
    state.view = game.view().or(unseen).or(kept);
    state.stage = None;
    let Some(view) = state.view.filter(|_| size.min_element() > 0) else {
        return;
    };
    let view = Rect::new(
        view.min.x * scale,
        view.min.y * scale,
        view.max.x * scale,
        view.max.y * scale,
    );
    state.stage = screen.map(|screen| {
        let area = fitted(URect::from_corners(UVec2::ZERO, size), size, view);
        Stage {
            window: overlay.window(),
            area,
            scale_factor: area.width() as f32 / screen.x,
            real_scale_factor: scale,
        }
    });
    state
        .meant_for
        .retain(|camera, _| cameras.contains(*camera));
    for (entity, mut camera, target) in &mut cameras {
        let given = state.viewports.get(&entity).map(|(_, given)| *given);
        if !draws_to(target, overlay.window())
            || (given.is_some() && given == camera.viewport.as_ref().map(area))
        {
            continue;
        }
        let own = camera.viewport.clone();
        let given = fitted(state.in_window(entity, own.as_ref(), size), size, view);
        camera.bypass_change_detection().viewport = Some(Viewport {
            physical_position: given.min,
            physical_size: given.size(),
            ..own.clone().unwrap_or_default()
        });
        state.viewports.insert(entity, (own, given));
    }
}

/// Only while editing: a running game may depend on what its cameras see.
fn rest_unseen_cameras(
    mode: Res<Mode>,
    overlay: If<Res<Overlay>>,
    game: Res<GameInput>,
    mut cameras: GameCameras,
    mut state: ResMut<Fitted>,
) {
    let is_watched = std::mem::take(&mut state.is_watched);
    if mode.play != PlayState::Editing || game.view().is_some() || is_watched {
        return;
    }
    for (entity, mut camera, target) in &mut cameras {
        if camera.is_active && draws_to(target, overlay.window()) {
            camera.bypass_change_detection().is_active = false;
            state.rested.push(entity);
        }
    }
}

fn give_cameras_back(world: &mut World) {
    let mut state = world.resource_mut::<Fitted>();
    let (viewports, rested) = (
        std::mem::take(&mut state.viewports),
        std::mem::take(&mut state.rested),
    );
    for (entity, (own, _)) in viewports {
        if let Some(mut camera) = world.get_mut::<Camera>(entity) {
            camera.bypass_change_detection().viewport = own;
        }
    }
    for entity in rested {
        if let Some(mut camera) = world.get_mut::<Camera>(entity) {
            camera.bypass_change_detection().is_active = true;
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Fitted>()
        .add_systems(
            EditorFrame,
            fit_cameras
                .run_if(editor_is_open)
                .in_set(EditorSystems::Apply),
        )
        .add_systems(
            EditorReveal,
            (
                stop_pretending,
                fit_cameras,
                super::shrink::shrink,
                rest_unseen_cameras,
            )
                .chain()
                .run_if(editor_is_open)
                .before(SyntheticInputSystems),
        );
    on_withdraw(app, give_cameras_back);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_the_window_becomes_half_of_the_view() {
        let (window, view) = (
            UVec2::new(1280, 720),
            Rect::new(200.0, 100.0, 1000.0, 500.0),
        );
        assert_eq!(
            fitted(URect::new(640, 0, 1280, 720), window, view),
            URect::new(600, 100, 1000, 500)
        );
    }

    #[test]
    fn a_viewport_stays_in_the_window_and_is_never_a_sliver() {
        let window = UVec2::new(50, 50);
        for view in [
            Rect::new(48.0, 48.0, 49.0, 49.0),
            Rect::new(0.0, 0.0, 900.0, 1.0),
        ] {
            let given = fitted(URect::new(0, 0, 4000, 4000), window, view);
            assert!(given.max.cmple(window).all() && given.size().min_element() >= LEAST_SIZE_PX);
        }
    }
}
