//! From a path to an [`Exhibit`], over some frames.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use backstage_core::asset_folder::AssetFolder;
use backstage_scene::Sketch;
use backstage_ui::AssetKinds;
use bevy::{
    asset::{AssetLoadError, AssetPath, LoadState, RenderAssetUsages, io::AssetReaderError},
    gltf::GltfLoaderSettings,
    prelude::*,
};

use super::{
    Exhibit,
    survey::{Contents, Survey, survey},
};
use crate::{
    job::Job,
    kinds::{self, file_of, label_of},
    versions::Versions,
};

/// Enough for Bevy to drop a model, then its scenes, their materials and those's images.
const FRAMES_TO_DROP: u8 = 12;
/// Bevy never says that a labelled asset has failed to load.
const PATIENCE: Duration = Duration::from_secs(20);

/// The version of each file when a private copy of it was last asked for.
#[derive(Resource, Default)]
pub(super) struct Copied(HashMap<String, Versions>);

enum Step {
    Surveying(Job<(Versions, Result<Survey, String>)>),
    /// The asset server would hand out a copy of an earlier version for as long as it has one.
    Dropping(Survey, u8),
    Models(Survey, Vec<Handle<Gltf>>),
    Rest(Exhibit, Instant),
    Done,
}

pub(crate) struct Loading {
    path: String,
    step: Step,
    /// The files that it is made from, as far as they are known.
    pub versions: Versions,
}

fn private(server: &AssetServer, file: &str) -> AssetPath<'static> {
    Sketch::private_path(server, AssetPath::from_path_buf(file.into()))
}

/// Why an asset has failed to load, if it has.
fn failure(server: &AssetServer, asset: &UntypedHandle) -> Option<String> {
    let LoadState::Failed(error) = server.load_state(asset) else {
        return None;
    };
    let why = match &*error {
        AssetLoadError::AssetReaderError(AssetReaderError::NotFound(_)) => {
            "there is no such file".into()
        }
        AssetLoadError::AssetLoaderError(error) => error.error().to_string(),
        AssetLoadError::AssetLoaderPanic { .. } => "Bevy's loader cannot make sense of it".into(),
        other => other.to_string(),
    };
    // A `BevyError` prints its backtrace too.
    Some(why.lines().next().unwrap_or_default().to_owned())
}

impl Loading {
    /// Starts on a model, a part of one, a material, a prefab or a scene.
    pub fn start(world: &World, path: &str) -> Self {
        let tools = (
            world.resource::<AssetFolder>().clone(),
            world.resource::<AssetKinds>().clone(),
            world.resource::<AssetServer>().clone(),
        );
        let (own, versions) = (path.to_owned(), Versions::of(&tools.0, file_of(path)));
        let job = Job::start(move || {
            let mut versions = Versions::default();
            let found = survey(&tools, &own, &mut versions);
            Ok((versions, found))
        });
        Self {
            path: path.to_owned(),
            step: Step::Surveying(job),
            versions,
        }
    }

    /// Goes on by a frame. The result comes once.
    pub fn poll(&mut self, world: &mut World) -> Option<Result<Exhibit, String>> {
        self.advance(world).transpose()
    }

    fn advance(&mut self, world: &mut World) -> Result<Option<Exhibit>, String> {
        let server = world.resource::<AssetServer>().clone();
        self.step = match std::mem::replace(&mut self.step, Step::Done) {
            Step::Surveying(mut job) => match job.take().transpose()? {
                None => Step::Surveying(job),
                Some((versions, found)) => {
                    self.versions = versions;
                    Step::Dropping(found?, FRAMES_TO_DROP)
                }
            },
            Step::Dropping(found, frames) if frames > 0 && self.has_old_copies(world) => {
                Step::Dropping(found, frames - 1)
            }
            Step::Dropping(found, _) => {
                let versions = self
                    .versions
                    .split()
                    .map(|(path, it)| (path.to_owned(), it));
                world.get_resource_or_init::<Copied>().0.extend(versions);
                let models = load_models(world, &found.models)?;
                Step::Models(found, models)
            }
            Step::Models(found, models)
                if models.iter().any(|it| server.load_state(it).is_loading()) =>
            {
                Step::Models(found, models)
            }
            Step::Models(found, models) => {
                let mut exhibit = match (found.contents, models.first()) {
                    (Contents::Model(json), Some(model)) => {
                        failure(&server, &model.clone().untyped()).map_or(Ok(()), Err)?;
                        Exhibit::of_model(world, model, &json, &self.path)?
                    }
                    (Contents::Text(mut sketch), _)
                        if label_of(world, &self.path) == kinds::MATERIAL =>
                    {
                        let material = sketch.asset(world).map_err(|it| it.to_string())?;
                        Exhibit::of_material(world, material)
                    }
                    (Contents::Text(mut sketch), _) => Exhibit::of_sketch(world, &mut sketch),
                    (Contents::Model(_), None) => Exhibit::default(),
                };
                exhibit.models = models;
                Step::Rest(exhibit, Instant::now())
            }
            Step::Rest(mut exhibit, since) => {
                let needed = exhibit.needed_assets(world);
                let is_loading = |it| server.load_state(it).is_loading();
                if since.elapsed() < PATIENCE && needed.iter().any(is_loading) {
                    Step::Rest(exhibit, since)
                } else {
                    // A scene is worth seeing without one of its things.
                    let is_scene = label_of(world, &self.path) == kinds::SCENE;
                    for asset in needed.iter().filter(|_| !is_scene) {
                        if let Some((why, path)) = failure(&server, asset).zip(asset.path()) {
                            let path = path.to_string().replace('\\', "/");
                            return Err(format!(
                                "it needs `{}`: {why}",
                                path.trim_start_matches("./")
                            ));
                        }
                    }
                    exhibit.finish(world);
                    return Ok(Some(exhibit));
                }
            }
            Step::Done => Step::Done,
        };
        Ok(None)
    }

    fn has_old_copies(&self, world: &World) -> bool {
        let copied = world.get_resource::<Copied>();
        (self.versions.split()).any(|(path, now)| {
            copied
                .and_then(|it| it.0.get(path))
                .is_some_and(|then| *then != now)
        })
    }
}

fn load_models(world: &World, files: &[String]) -> Result<Vec<Handle<Gltf>>, String> {
    if !files.is_empty() && !world.contains_resource::<Assets<Gltf>>() {
        return Err("this game has no `GltfPlugin`".into());
    }
    let server = world.resource::<AssetServer>();
    // The wireframe and the statistics need the vertices.
    let keep_data = |it: &mut GltfLoaderSettings| {
        if !it.load_meshes.is_empty() {
            it.load_meshes = RenderAssetUsages::all();
        }
    };
    let load = |file: &String| server.load_with_settings(private(server, file), keep_data);
    Ok(files.iter().map(load).collect())
}
