//! An in-game editor for Bevy. Add one line, and press F1.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_backstage::prelude::*;
//!
//! App::new().add_plugins((DefaultPlugins, EditorPlugins)).run();
//! ```
//!
//! The game needs no other change. While the editor is closed the game runs as it always did. F1
//! freezes it, and shows its own world in a hierarchy, an inspector and a Scene view.
//!
//! # Driving it from code
//!
//! Every command is an action, which also works while the editor is closed, and without a window:
//!
//! ```no_run
//! # use bevy::prelude::*;
//! # use bevy_backstage::prelude::*;
//! # fn example(app: &mut App) -> Result<(), ActionError> {
//! use bevy_backstage::json;
//!
//! app.world_mut().run_action("entity.spawn", json!({ "name": "Lamp" }))?;
//! app.world_mut().run_action("scene.save", json!({ "path": "lamp.scene.ron" }))?;
//! # Ok(())
//! # }
//! ```
//!
//! # Adding to it
//!
//! [`extend`] has what a game needs for its own panels, actions, tools and inspectors.
//!
//! # Leaving a part out
//!
//! [`EditorPlugins`] is a plugin group. Any of its panels can be disabled, as in
//! `EditorPlugins.build().disable::<AssetBrowserPlugin>()`; see [`plugins`].
//!
//! # Features
//!
//! These are on by default, and a game that leaves them out builds sooner:
//!
//! - `animation`: the animation timeline.
//! - `profiler`: the Profiler and Systems panels.
//! - `project`: the Project, Build and Problems panels, Rebuild and relaunch, the start scene and the type schema.
//! - `shader`: the shader graph, and its canvas for a game's own graphs.
//! - `sprites`: the editor of sprite sheets and flipbooks.
//!
//! These are off:
//!
//! - `audio`: sound pauses with the game. It switches on Bevy's audio, which needs ALSA on Linux.
//! - `hotpatching`: Bevy's feature of that name, with which the bodies of systems change under `dx serve --hot-patch`.
//! - `particles`: the particle editor, on `bevy_hanabi`.
//! - `rapier`: edit, save, pause and restore the bodies, colliders and joints of `bevy_rapier3d`.
//! - `remote`: scripts and AI assistants can drive the game, once `BACKSTAGE_REMOTE=1` switches that on.
//!
//! # Troubleshooting
//!
//! - *The game uses F1 itself.* Choose another key with [`EditorSettings`], or `BACKSTAGE_KEY=F12`.
//! - *A component shows no fields.* It needs `#[derive(Reflect)]` and `#[reflect(Component)]`.
//! - *A system stops or runs when it should not.* See [`OwnershipAppExt`].

pub mod extend;

pub use backstage_core::{
    action::{ActionError, ActionWorldExt},
    capture::CaptureAppExt,
    logs::log_layer,
    ownership::{Owner, OwnershipAppExt},
    settings::EditorSettings,
    state::{EditorState, PlayState},
};
pub use backstage_play::{PlayAppExt, probe::CountingAllocator};
pub use backstage_runtime::{self as runtime, RuntimePlugins};
pub use serde_json::json;

use bevy::{app::PluginGroupBuilder, prelude::*};

/// What most games name.
pub mod prelude {
    pub use crate::{
        ActionError, ActionWorldExt, CaptureAppExt, EditorPlugins, EditorSettings, EditorState,
        OwnershipAppExt, PlayAppExt, PlayState, plugins::*, runtime::prelude::*,
    };
}

/// The members of [`EditorPlugins`].
pub mod plugins {
    #[cfg(feature = "animation")]
    pub use backstage_animation::AnimationEditorPlugin;
    pub use backstage_assets::AssetBrowserPlugin;
    pub use backstage_changes::PlayChangesPlugin;
    pub use backstage_console::ConsolePlugin;
    pub use backstage_core::EditorCorePlugin;
    pub use backstage_gizmos::GizmosPlugin;
    pub use backstage_hierarchy::HierarchyPlugin;
    pub use backstage_inspector::InspectorPlugin;
    #[cfg(feature = "particles")]
    pub use backstage_particles::ParticleEditorPlugin;
    #[cfg(feature = "rapier")]
    pub use backstage_physics::RapierEditorPlugin;
    pub use backstage_play::PlayPlugin;
    #[cfg(feature = "profiler")]
    pub use backstage_profiler::{ProfilerPlugin, SystemsPanelPlugin};
    #[cfg(feature = "project")]
    pub use backstage_project::ProjectPlugin;
    #[cfg(feature = "remote")]
    pub use backstage_remote::RemoteControlPlugin;
    pub use backstage_rewind::{RewindPanelPlugin, WatchesPanelPlugin};
    #[cfg(feature = "shader")]
    pub use backstage_shader::ShaderEditorPlugin;
    #[cfg(feature = "sprites")]
    pub use backstage_sprites::SpriteEditorPlugin;
    pub use backstage_ui::OverlayPlugin;
    pub use backstage_undo::UndoPlugin;
    pub use backstage_viewport::{GameViewPlugin, SceneViewPlugin};
}

/// The whole editor, with the [`RuntimePlugins`]. Add it after `DefaultPlugins`.
#[derive(Debug, Default)]
pub struct EditorPlugins;

impl PluginGroup for EditorPlugins {
    fn build(self) -> PluginGroupBuilder {
        use plugins::*;
        let group = PluginGroupBuilder::start::<Self>()
            .add(EditorCorePlugin)
            .add_group(RuntimePlugins)
            .add(UndoPlugin)
            .add(PlayPlugin)
            .add(OverlayPlugin)
            .add(GizmosPlugin)
            .add(SceneViewPlugin)
            .add(GameViewPlugin)
            .add(HierarchyPlugin)
            .add(InspectorPlugin)
            .add(AssetBrowserPlugin);
        #[cfg(feature = "sprites")]
        let group = group.add(SpriteEditorPlugin);
        #[cfg(feature = "animation")]
        let group = group.add(AnimationEditorPlugin);
        #[cfg(feature = "shader")]
        let group = group.add(ShaderEditorPlugin);
        let group = group
            .add(PlayChangesPlugin)
            .add(ConsolePlugin)
            .add(RewindPanelPlugin)
            .add(WatchesPanelPlugin);
        #[cfg(feature = "profiler")]
        let group = group.add(ProfilerPlugin).add(SystemsPanelPlugin);
        #[cfg(feature = "project")]
        let group = group.add(ProjectPlugin);
        #[cfg(feature = "particles")]
        let group = group.add(ParticleEditorPlugin);
        #[cfg(feature = "rapier")]
        let group = group.add(RapierEditorPlugin);
        #[cfg(feature = "remote")]
        let group = group.add(RemoteControlPlugin);
        group
    }
}
