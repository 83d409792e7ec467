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
//! - `2d` and `3d`, on by default: the files of `ColorMaterial` and `StandardMaterial`. Each switches on
//!   that renderer of Bevy, so a game with only one sets `default-features = false`.
//! - `animation`, on by default: [timelines](animation::Timeline) that load as Bevy's clips.
//! - `shader`, on by default: [shader graphs](shader::ShaderGraph) and their material. It switches on `3d`.
//! - `audio`: `AudioPlayer` in scene files.
//! - `particles`: particle systems and their emitters. It adds the plugin of `bevy_hanabi`, unless the game does.
//! - `rapier`: colliders and the other components of `bevy_rapier3d` in scene files. The game
//!   still adds Rapier's own plugin.

#[cfg(feature = "animation")]
pub mod animation;
pub mod attributes;
pub mod bakers;
pub mod curves;
pub mod graph;
#[cfg(any(feature = "2d", feature = "3d", feature = "particles"))]
pub mod images;
mod materials;
#[cfg(feature = "particles")]
pub mod particles;
#[cfg(feature = "rapier")]
pub mod rapier;
#[cfg(feature = "shader")]
pub mod shader;
#[cfg(feature = "audio")]
mod sounds;
#[cfg(feature = "2d")]
pub mod sprites;
mod tags;

pub use backstage_scene as scene;
pub use materials::MATERIAL_EXTENSION;
pub use tags::Tags;

use bevy::{app::PluginGroupBuilder, prelude::*};

/// What most games name.
pub mod prelude {
    pub use backstage_scene::{
        Bake, BakeError, Baking, ComponentAdapter, PrefabRoot, SceneDocument, SceneFile,
        SceneFileAppExt, SceneFileInstance, SceneFileReady,
        typed::{TypedPrefab, TypedScene},
    };

    #[cfg(feature = "animation")]
    pub use crate::animation::{AnimationSet, Animator};
    #[cfg(feature = "particles")]
    pub use crate::particles::ParticleEmitter;
    #[cfg(feature = "rapier")]
    pub use crate::rapier::{CollisionLayerNames, GridCollider, MergedColliders, MeshCollider};
    #[cfg(feature = "shader")]
    pub use crate::shader::{GraphMaterial, ShaderGraphAppExt};
    #[cfg(feature = "2d")]
    pub use crate::sprites::{Flipbook, FlipbookFinished, SpriteSheet};
    pub use crate::{
        RuntimePlugins, Tags,
        attributes::*,
        bakers::{LayoutPlane, PrefabSpawner, SpawnPattern, StreamedPrefab, StreamingSettings},
    };
}

/// Loads and spawns authored files. Add it after `DefaultPlugins`, in every build of the game.
///
/// The editor's plugins include these. A game may add both, in either order.
#[derive(Default)]
pub struct RuntimePlugins;

impl PluginGroup for RuntimePlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>().add(backstage_scene::SceneFilePlugin);
        // Before Bevy's own materials, of which the last is the one for a load that names no type.
        #[cfg(feature = "shader")]
        let group = group.add(shader::ShaderGraphPlugin);
        let group = group
            .add(materials::MaterialFilesPlugin)
            .add(tags::TagsPlugin)
            .add(bakers::BakersPlugin);
        #[cfg(feature = "2d")]
        let group = group.add(sprites::SpritesPlugin);
        #[cfg(feature = "animation")]
        let group = group.add(animation::AnimationFilesPlugin);
        #[cfg(feature = "audio")]
        let group = group.add(sounds::SoundsPlugin);
        #[cfg(feature = "particles")]
        let group = group.add(particles::ParticlesPlugin);
        #[cfg(feature = "rapier")]
        let group = group.add(rapier::RapierScenePlugin);
        group
    }
}
