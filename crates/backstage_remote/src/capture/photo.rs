//! What the GPU draws.
//!
//! What is on screen is cut from a screenshot of the window. Anything else is drawn into an image,
//! so that the user's layout stays as it is.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use backstage_core::{
    action::ActionError,
    guest::{despawn_editor_only, spawn_editor_only},
    state::Mode,
};
use backstage_protocol::params::View;
use backstage_ui::{GameInput, Overlay};
use backstage_viewport::{
    SceneView,
    pictures::{Film, Lookout, Shutter, Viewpoint, game_area, keep_drawing, new_target},
};
use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
    window::RawHandleWrapper,
};
use image::{DynamicImage, imageops};

use super::{Picture, Subject, fit};
use crate::{jobs::Turn, world::filter::scene_sight};

/// A driver on the CPU can take this long over a game's shaders.
const PATIENCE: Duration = Duration::from_secs(120);

/// Where the pixels come from.
enum Source {
    Window(Entity, URect),
    Diverted(Entity, URect),
    Camera(bool, (Transform, Projection), UVec2),
}

type Exposure = Box<dyn FnOnce() -> Option<DynamicImage> + Send>;

pub(super) fn no_camera() -> ActionError {
    ActionError::failed("the game has no active camera on a window; give `poses` for a virtual one")
}

fn resized() -> ActionError {
    ActionError::failed("the window was resized meanwhile; try again")
}

fn source(world: &mut World, subject: Subject, size: UVec2) -> Result<Source, ActionError> {
    let is_real = |world: &World, window| world.get::<RawHandleWrapper>(window).is_some();
    let overlay = world
        .get_resource::<Overlay>()
        .filter(|it| is_real(world, it.window()));
    let overlay = overlay.and_then(|it| Some((it, world.get::<Window>(it.window())?)));
    Ok(match subject {
        Subject::Pose(stance) => {
            let (is_2d, camera) = stance.camera(world, size);
            Source::Camera(is_2d, camera, size)
        }
        Subject::View(View::Editor) => {
            let (overlay, window) = overlay.ok_or_else(|| {
                ActionError::failed(
                    "the editor is not showing in a window; `editor.toggle` opens it",
                )
            })?;
            Source::Window(
                overlay.window(),
                URect::from_corners(UVec2::ZERO, window.physical_size()),
            )
        }
        Subject::View(View::Scene) => match overlay.zip(SceneView::shown_at(world)) {
            Some(((overlay, window), rect)) => {
                let rect = rect * overlay.zoom() * window.scale_factor();
                let rect = Rect::new(rect.min.x, rect.min.y, rect.max.x, rect.max.y);
                Source::Window(
                    overlay.window(),
                    URect::from_corners(rect.min.round().as_uvec2(), rect.max.round().as_uvec2()),
                )
            }
            None => {
                let sight = scene_sight(world)?;
                let size = fit(Vec2::new(sight.rect().width(), sight.rect().height()), size);
                let size = size.max(UVec2::splat((size.max_element() / 8).max(16)));
                Source::Camera(sight.is_2d(), (sight.eye(), sight.projection()), size)
            }
        },
        Subject::View(View::Game) => {
            let has_camera = !Viewpoint::of_game(world).is_empty();
            let (window, area) = game_area(world)
                .filter(|_| has_camera)
                .ok_or_else(no_camera)?;
            let is_shown =
                !Mode::of(world).is_open() || world.resource::<GameInput>().view().is_some();
            match is_shown && is_real(world, window) {
                true => Source::Window(window, area),
                false => Source::Diverted(window, area),
            }
        }
    })
}

async fn wait<R>(
    turn: &Turn,
    mut poll: impl FnMut(&mut World) -> Option<R>,
) -> Result<R, ActionError> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        match turn.with(&mut poll) {
            Some(result) => return Ok(result),
            None => turn.next_frame().await,
        }
    }
    Err(ActionError::failed(
        "the GPU has sent no picture; the window may be minimised",
    ))
}

async fn develop(
    turn: &Turn,
    film: Arc<Film>,
    meanwhile: fn(&mut World),
) -> Result<Exposure, ActionError> {
    wait(turn, |world| {
        meanwhile(world);
        film.get().map(drop)
    })
    .await?;
    Ok(Box::new(move || Some(film.get()?.clone()?.into())))
}

async fn of_window(turn: &Turn, window: Entity) -> Result<Exposure, ActionError> {
    let slot = Arc::new(Mutex::new(None));
    let filled = slot.clone();
    let keep = move |mut it: On<ScreenshotCaptured>| {
        *filled.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(std::mem::take(&mut it.image));
    };
    let request = turn.with(|world| {
        let request = spawn_editor_only(world, Screenshot::window(window));
        world.entity_mut(request).observe(keep).id()
    });
    // If none comes, the entity stays: Bevy would panic on a late one without it.
    let image = wait(turn, |_| slot.lock().ok()?.take()).await?;
    turn.with(|world| despawn_editor_only(world, request));
    Ok(Box::new(|| image.try_into_dynamic().ok()))
}

pub(super) async fn take(
    turn: &Turn,
    subject: Subject,
    most: UVec2,
) -> Result<Picture, ActionError> {
    let unrendered = || {
        ActionError::failed(
            "this game does not render, so it has no picture; `segment` works without",
        )
    };
    let shutter = turn
        .with(|world| world.get_resource::<Shutter>().cloned())
        .ok_or_else(unrendered)?;
    let target = |size| {
        turn.with(|world| new_target(world, size))
            .ok_or_else(unrendered)
    };
    let (exposure, area) = match turn.with(|world| source(world, subject, most))? {
        Source::Window(window, area) => {
            drop(develop(turn, shutter.wait_for_calm(), |_| {}).await?);
            (of_window(turn, window).await?, area)
        }
        Source::Diverted(window, area) => {
            let size = || turn.with(|world| world.get(window).map(Window::physical_size));
            let first_size = size().ok_or_else(no_camera)?;
            let exposure = develop(
                turn,
                shutter.divert(window, target(first_size)?),
                keep_drawing,
            )
            .await?;
            if size() != Some(first_size) {
                return Err(resized());
            }
            (exposure, area)
        }
        Source::Camera(is_2d, camera, size) => {
            let image = target(size)?;
            let lookout = turn.with(|world| Lookout::new(world, is_2d, camera, image.clone()));
            let exposure = develop(turn, shutter.release(image), |_| {}).await;
            turn.with(|world| lookout.remove(world));
            (exposure?, URect::from_corners(UVec2::ZERO, size))
        }
    };
    let finish = move || {
        let whole =
            exposure().ok_or_else(|| ActionError::failed("the GPU's picture cannot be read"))?;
        let part = whole
            .crop_imm(area.min.x, area.min.y, area.width(), area.height())
            .into_rgb8();
        match fit(UVec2::from(part.dimensions()).as_vec2(), most) {
            _ if part.is_empty() => Err(resized()),
            size if size == part.dimensions().into() => Picture::encode(&part),
            size => Picture::encode(&imageops::thumbnail(&part, size.x, size.y)),
        }
    };
    turn.aside(finish).await?
}
