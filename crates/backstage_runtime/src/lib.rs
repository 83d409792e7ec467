//! What a shipped game needs to use files made with bevy_backstage. It links no editor code.
//!
//! ```no_run
//! use backstage_runtime::prelude::*;
//! use bevy::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, RuntimePlugins))
//!     .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
//!         commands.spawn(SceneFile(assets.load("levels/one.scene.ron")));
//!     })
//!     .run();
//! ```
//!
//! # Features
//!
//! - `rapier`: colliders and the other components of `bevy_rapier3d` in scene files. The game
//!   still adds Rapier's own plugin.

pub mod attributes;
#[cfg(feature = "rapier")]
pub mod rapier;
mod tags;

pub use backstage_scene as scene;
pub use tags::Tags;

use bevy::{app::PluginGroupBuilder, prelude::*};

/// What most games name.
pub mod prelude {
    pub use backstage_scene::{
        ComponentAdapter, SceneDocument, SceneFile, SceneFileAppExt, SceneFileInstance,
        SceneFileReady,
    };

    #[cfg(feature = "rapier")]
    pub use crate::rapier::{CollisionLayerNames, MeshCollider};
    pub use crate::{RuntimePlugins, Tags, attributes::*};
}

/// Loads and spawns authored files. Add it after `DefaultPlugins`, in every build of the game.
///
/// The editor's plugins include these. A game may add both, in either order.
#[derive(Default)]
pub struct RuntimePlugins;

impl PluginGroup for RuntimePlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(backstage_scene::SceneFilePlugin)
            .add(tags::TagsPlugin);
        #[cfg(feature = "rapier")]
        let group = group.add(rapier::RapierScenePlugin);
        group
    }
}
