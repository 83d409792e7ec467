//! Pictures, their segmentation, and diagnostic captures.

mod diagnostics;
mod photo;
mod raster;
mod segmentation;
mod triggers;

use std::{
    io::Cursor,
    thread,
    time::{Duration, Instant},
};

use backstage_core::action::{ActionAppExt, ActionError, Effect};
use backstage_protocol::{
    limits,
    params::{Pose, Screenshot, View},
};
use backstage_viewport::pictures::Shutter;
use base64::prelude::*;
use bevy::{camera::ScalingMode, prelude::*};
use image::{ImageFormat, RgbImage};
use serde_json::{Value, json};

use crate::{
    jobs::{self, Outcome, Turn, action},
    values::{facing, vector, within},
};
use segmentation::Classes;

/// How long a picture waits for assets. One that never loads must not hold it up for good.
const LOADING: Duration = Duration::from_secs(10);

/// A PNG, and what there is to say of it.
pub(crate) struct Picture {
    png: Vec<u8>,
    /// The same in base64, with its size, and with its legend if it is a segmentation.
    json: Value,
}

impl Picture {
    fn encode(image: &RgbImage) -> Result<Self, ActionError> {
        let mut png = Vec::new();
        (image.write_to(&mut Cursor::new(&mut png), ImageFormat::Png))
            .map_err(ActionError::failed)?;
        let json = json!({ "png": BASE64_STANDARD.encode(&png), "width": image.width(), "height": image.height() });
        Ok(Self { png, json })
    }

    pub fn into_json(self) -> Value {
        self.json
    }
}

/// A virtual camera, whose numbers have been checked.
#[derive(Clone, Copy)]
struct Stance {
    eye: Transform,
    fov: f32,
    height: Option<f32>,
}

impl Stance {
    fn read(pose: &Pose) -> Result<Self, ActionError> {
        let position = vector("position", pose.position)?;
        let rotation = pose.look_at.map(|it| facing(position, it)).transpose()?;
        Ok(Self {
            eye: Transform::from_translation(position).with_rotation(rotation.unwrap_or_default()),
            fov: within("fov", pose.fov.unwrap_or(45.0), 1.0..=170.0)?.to_radians(),
            height: pose
                .height
                .map(|it| within("height", it, 1e-3..=1e7))
                .transpose()?,
        })
    }

    /// Whether it is a 2D camera, as it is in a game that has only such, and its place and lens.
    fn camera(self, world: &mut World, size: UVec2) -> (bool, (Transform, Projection)) {
        let is_2d = world.query::<&Camera3d>().iter(world).next().is_none()
            && world.query::<&Camera2d>().iter(world).next().is_some()
            && world.query::<&Mesh3d>().iter(world).next().is_none();
        let mut lens = match self.height.or(is_2d.then_some(size.y as f32)) {
            Some(viewport_height) => Projection::from(OrthographicProjection {
                scaling_mode: ScalingMode::FixedVertical { viewport_height },
                near: if is_2d { -1e4 } else { 0.0 },
                far: 1e4,
                ..OrthographicProjection::default_2d()
            }),
            None => Projection::from(PerspectiveProjection {
                fov: self.fov,
                far: 1e6,
                ..default()
            }),
        };
        lens.update(size.x as f32, size.y as f32);
        (is_2d, (self.eye, lens))
    }
}

#[derive(Clone, Copy)]
enum Subject {
    View(View),
    Pose(Stance),
}

/// The pictures that a client has asked for.
pub(crate) struct Wish {
    subjects: Vec<Subject>,
    classes: Option<Classes>,
    size: UVec2,
}

/// A size in the same shape that is no larger than another.
fn fit(size: Vec2, most: UVec2) -> UVec2 {
    let scale = (most.as_vec2() / size).min_element().min(1.0);
    (size * scale).round().as_uvec2().max(UVec2::ONE)
}

impl Wish {
    pub fn read(params: Screenshot) -> Result<Self, ActionError> {
        within("poses.length", params.poses.len(), 0..=limits::POSES)?;
        let [width, height] = params
            .size
            .unwrap_or([1280, 800])
            .map(|it| within("size", it, 16..=limits::PICTURE_SIDE));
        let size = UVec2::new(width?, height?);
        let subjects = match (params.view, &params.poses[..]) {
            (Some(View::Editor), _) if params.segment.is_some() => {
                Err("the editor's panels have no segmentation; use `game` or `scene`")
            }
            (view, []) => Ok(vec![Subject::View(view.unwrap_or(View::Game))]),
            (Some(_), _) => Err("give `view` or `poses`, not both"),
            // Bevy's light clustering fails on a sliver.
            _ if size.max_element() > 8 * size.min_element() => {
                Err("one side of `size` can be at most 8 times the other")
            }
            (None, poses) => Ok(poses
                .iter()
                .map(|it| Stance::read(it).map(Subject::Pose))
                .collect::<Result<_, _>>()?),
        };
        Ok(Self {
            subjects: subjects.map_err(ActionError::failed)?,
            classes: Classes::read(params.segment, params.tags)?,
            size,
        })
    }

    pub async fn fulfil(&self, turn: &Turn) -> Result<Vec<Picture>, ActionError> {
        let (server, began) = (
            turn.with(|it| it.resource::<AssetServer>().clone()),
            Instant::now(),
        );
        let wait = move || {
            while backstage_play::is_loading(&server) && began.elapsed() < LOADING {
                thread::sleep(Duration::from_millis(20));
            }
        };
        turn.aside(wait).await?;
        // For a model to be spawned, and then to get its bounds.
        for _ in 0..2 {
            turn.next_frame().await;
        }
        let mut pictures = Vec::new();
        for &subject in &self.subjects {
            pictures.push(match &self.classes {
                Some(classes) => segmentation::take(turn, subject, classes, self.size).await?,
                None => photo::take(turn, subject, self.size).await?,
            });
        }
        Ok(pictures)
    }
}

fn screenshot(world: &mut World, params: Screenshot) -> Outcome {
    let wish = Wish::read(params)?;
    jobs::start(world, async move |turn| {
        let pictures = wish.fulfil(&turn).await?.into_iter();
        let mut answer = json!({});
        answer["images"] = pictures.map(Picture::into_json).collect();
        Ok(answer)
    })
}

pub(crate) fn plugin(app: &mut App) {
    Shutter::add_to(app);
    app.add_plugins((diagnostics::plugin, triggers::plugin)).add_action(
        action(("capture.screenshot", "Screenshot"), Effect::Reads, screenshot)
            .description("Returns pictures or segmentations of the game, the editor or a virtual camera, as a job"),
    );
}
