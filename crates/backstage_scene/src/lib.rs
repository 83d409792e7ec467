//! Loads and spawns bevy_backstage scene files.
//!
//! Add [`SceneFilePlugin`], then spawn an entity with a [`SceneFile`]. That entity is the scene's
//! *root*. Once the file has loaded, each of its records becomes an entity with a [`RecordLink`],
//! and [`SceneFileReady`] is triggered. Despawning the root despawns them all.
//!
//! ```no_run
//! use backstage_scene::{SceneFile, SceneFilePlugin};
//! use bevy::prelude::*;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, SceneFilePlugin))
//!     .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
//!         commands.spawn(SceneFile(assets.load("levels/one.scene.ron")));
//!     })
//!     .run();
//! ```
//!
//! A component can be in a file if it derives `Reflect` with `#[reflect(Component)]`, or has a
//! [`ComponentAdapter`]. What cannot be loaded is a [`Problem`]: it is logged and kept on the
//! root's [`SceneFileInstance`], and the rest of the scene still spawns.
//!
//! Tools reach live components through [`ComponentType`], and those of records through
//! [`read_component`], [`write_component`] and [`erase_component`].

mod absorbing;
mod adapter;
mod ahead;
mod assets;
mod bake;
mod codec;
mod compare;
mod component_type;
mod document;
mod edit;
mod engine;
#[doc(hidden)]
pub mod family;
mod instance;
mod mistakes;
mod models;
mod names;
mod opaque;
mod prefab;
mod record;
mod recorder;
pub mod reflection;
mod refresh;
mod report;
mod resolve;
mod resource_type;
mod resources;
mod runtime_only;
mod schema;
mod shared_files;
mod sketch;
mod snippet;
mod spawn;
mod template;
#[cfg(test)]
mod tests;
mod tweaks;
pub mod typed;
mod values;
mod waiting;
mod writing;

pub use absorbing::prepare_to_absorb;
pub use adapter::{ComponentAdapter, SceneFileAppExt, is_derived_on};
pub use assets::{
    derived::DeriveAsset,
    editing::{AssetHome, asset_file_text, copy_asset, get_asset, open_asset_file, set_asset},
    file::{AssetFileType, FileAsset, FinishAsset},
    shape::{Shape, add_shape, shape_of},
};
pub use backstage_format::{Problem, Record, SceneText};
pub use bake::{
    Bake, BakeError, BakeResult, BakedEntity, Baking, bake_outdated, baked_text, is_baked,
    is_baked_component,
};
pub use component_type::ComponentType;
pub use document::{SceneDocument, ShownScenes, UnsavedScenes};
pub use edit::{
    erase_component, read_component, read_inherited, read_tweak, resource_key, write_component,
    write_fields, write_resource,
};
pub use instance::{RecordLink, SceneFile, SceneFileInstance, SceneFileReady};
pub use mistakes::ComponentLimits;
pub use models::{model_nodes, model_of};
pub use prefab::{PrefabInstance, Provenance, check_prefab};
pub use record::{implied_value, record_entities};
pub use recorder::Recorder;
pub use refresh::{mark_refreshed, refresh_instances, refresh_scene};
pub use resource_type::{ResourceAdapter, ResourceType};
pub use resources::{FixedTimestep, read_resource};
pub use runtime_only::{RuntimeOnly, Scaffolding};
pub use schema::schema_of;
pub use shared_files::SharedFiles;
pub use sketch::{Sketch, SketchedEntity};
pub use snippet::Snippets;
pub use spawn::spawn_scene;
pub use template::{PrefabRoot, Template};
pub use tweaks::{TWEAKS_FILE, Tweaked, Tweaks};

use bevy::{prelude::*, scene::SceneSpawnerSystems};

/// Loads `*.scene.ron` and `*.prefab.ron` files, spawns them for entities that have a [`SceneFile`],
/// and applies the game's [`Tweaks`].
///
/// It needs Bevy's `AssetPlugin`. Adding it more than once does no harm.
#[derive(Default)]
pub struct SceneFilePlugin;

/// The systems in [`SpawnScene`] that spawn scene files.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SceneFileSystems;

impl Plugin for SceneFilePlugin {
    fn build(&self, app: &mut App) {
        if app.world().contains_resource::<Assets<SceneDocument>>() {
            return;
        }
        assert!(
            app.world().contains_resource::<AssetServer>(),
            "scene files need Bevy's `AssetPlugin`: add `DefaultPlugins` before the plugins of bevy_backstage"
        );
        app.init_asset::<SceneDocument>()
            .init_asset_loader::<document::SceneDocumentLoader>()
            .init_resource::<instance::Links>()
            .init_resource::<assets::shape::Recipes>()
            .init_resource::<SharedFiles>()
            .init_resource::<resources::Originals>()
            .init_resource::<template::Templates>()
            .init_resource::<typed::build::PrefabAssets>()
            .register_type::<(PrefabRoot, typed::TypedScene)>()
            .register_resource_adapter::<FixedTimestep>()
            .register_type::<PrefabInstance>()
            .register_type::<SceneFile>()
            .register_type::<SceneFileInstance>()
            .register_type::<RecordLink>()
            .register_type::<Name>()
            .register_type::<Transform>()
            .register_type::<Shape>()
            .register_type::<assets::mesh::Vertices>()
            // First, so that a glTF named in a file spawns in the same frame as its record.
            .configure_sets(
                SpawnScene,
                SceneFileSystems.before(SceneSpawnerSystems::Spawn),
            )
            .add_systems(
                SpawnScene,
                (
                    typed::spawn_scenes,
                    waiting::spawn_loaded_scenes,
                    template::spawn_prefabs,
                    bake::bake_changed,
                )
                    .chain()
                    .in_set(SceneFileSystems),
            )
            .add_systems(
                SpawnScene,
                assets::editing::follow_files
                    .run_if(|files: Res<SharedFiles>| files.has_replaced_assets())
                    .before(SceneFileSystems),
            );
        app.add_plugins((
            bake::plugin,
            models::plugin,
            tweaks::plugin,
            assets::missing::plugin,
        ));
        opaque::register(app);
        assets::load::register_engine_assets(app);
    }

    fn finish(&self, app: &mut App) {
        // Again, for the asset types of plugins that were added after this one.
        assets::load::register_engine_assets(app);
    }

    fn is_unique(&self) -> bool {
        false
    }
}
