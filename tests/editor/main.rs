//! The editor as a whole, through real input and actions. One binary, since each is a slow link.

mod actions;
mod animation;
mod asset_edits;
mod assets;
mod bakers;
mod baking;
mod bevy_scenes;
mod cameras;
mod code_first;
mod common;
mod copy_as_rust;
mod debugging;
mod extension;
mod files;
mod gizmos;
mod guest;
mod hierarchy;
mod history;
mod inspector;
mod journal;
mod json_values;
mod mistyped;
mod open_scenes;
mod particles;
mod physics;
mod places;
mod platformer;
mod play_changes;
mod playground;
mod playing;
mod prefabs;
mod project;
mod remote;
mod restart;
mod rough_use;
mod scene_settings;
mod scene_view;
mod shaders;
mod shell;
#[cfg(feature = "audio")]
mod sound;
mod stored_formats;
mod views;
#[cfg(target_os = "linux")]
mod windowed;

#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/extend.rs"]
mod extend_example;
#[path = "../../examples/playground/game/mod.rs"]
mod game;
#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../examples/platformer.rs"]
mod platformer_game;
