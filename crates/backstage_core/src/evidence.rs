//! The files that features add to a diagnostic capture.

use bevy::prelude::*;

/// Makes a file's text, on another thread.
pub type Writer = Box<dyn FnOnce() -> String + Send>;

/// Copies what a file needs from the world, as quickly as it can, or says why there is nothing.
pub type Gatherer = fn(&mut World) -> Result<Writer, String>;

/// The files by name.
#[derive(Resource, Clone, Default)]
pub struct Evidence(Vec<(&'static str, Gatherer)>);

impl Evidence {
    /// Has each diagnostic capture hold one more file.
    pub fn add(app: &mut App, file: &'static str, gather: Gatherer) {
        (app.world_mut().get_resource_or_init::<Self>().0).push((file, gather));
    }

    /// All that were added.
    pub fn all(world: &World) -> Vec<(&'static str, Gatherer)> {
        world.get_resource::<Self>().cloned().unwrap_or_default().0
    }
}
