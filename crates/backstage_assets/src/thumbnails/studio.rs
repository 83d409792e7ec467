//! Renders the thumbnails of models, materials, prefabs and scenes, one after another.

use std::sync::Arc;

use backstage_core::asset_folder::AssetFolder;
use backstage_viewport::pictures::{Film, Shutter};
use bevy::prelude::*;

use super::{Made, SIZE_PX, disk};
use crate::{
    job::Job,
    kinds::{self, label_of},
    stage::{Exhibit, Loading, Look, Orbit, Purpose, Stage, own_camera},
};

/// The shape of a tile's picture.
const SIZE: UVec2 = UVec2::new(SIZE_PX, SIZE_PX * 3 / 4);

/// The making of one thumbnail.
pub(super) struct Sitting {
    pub path: String,
    loading: Loading,
    posing: Option<(Exhibit, Stage, Arc<Film>)>,
}

impl Sitting {
    pub fn start(world: &World, path: String) -> Self {
        Self {
            loading: Loading::start(world, &path),
            path,
            posing: None,
        }
    }

    /// Goes on by a frame. At the end, it gives the job that stores the picture.
    pub fn advance(&mut self, world: &mut World) -> Option<Job<Made>> {
        let picture = match &self.posing {
            Some((_, _, film)) => Ok(film.get()?.clone()),
            None => match self.loading.poll(world)? {
                Ok(exhibit) if exhibit.is_empty() => Ok(None),
                Ok(exhibit) => return self.pose(world, exhibit).and(None),
                Err(why) => Err(why),
            },
        };
        let (folder, path) = (world.resource::<AssetFolder>().clone(), self.path.clone());
        let versions = self.loading.versions.clone();
        Some(Job::start(move || {
            let picture = picture.map(|it| it.filter(|it| it.pixels().any(|pixel| pixel[3] > 0)));
            if let Ok(Some(picture)) = &picture {
                disk::write(&folder, &path, &versions, picture);
            }
            Ok(Made::Done(versions, picture.transpose()))
        }))
    }

    fn pose(&mut self, world: &mut World, exhibit: Exhibit) -> Option<()> {
        let own = own_camera(&exhibit).filter(|_| label_of(world, &self.path) == kinds::SCENE);
        let close = Orbit {
            zoom: if exhibit.is_material || exhibit.is_2d {
                1.0
            } else {
                1.12
            },
            ..default()
        };
        let camera = own.unwrap_or_else(|| close.camera(&exhibit, SIZE.x as f32 / SIZE.y as f32));
        let mut stage = Stage::new(world, Purpose::Thumbnail, &exhibit);
        stage.show(world, &exhibit, Look::default());
        let film = match stage
            .aim(world, camera, SIZE)
            .zip(world.get_resource::<Shutter>())
        {
            Some((image, shutter)) => shutter.release(image),
            None => Arc::new(None.into()),
        };
        self.posing = Some((exhibit, stage, film));
        Some(())
    }

    /// Returns the models that it has loaded.
    pub fn end(self, world: &mut World) -> Vec<Handle<Gltf>> {
        self.posing.map_or_else(Vec::new, |(exhibit, stage, _)| {
            stage.strike(world);
            exhibit.models
        })
    }
}
