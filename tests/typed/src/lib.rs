//! The generated code of every scene and prefab in the repository, with the types that they use.

#[path = "../../../examples/orchard/src/parts.rs"]
pub mod orchard;
#[expect(dead_code, reason = "its `main` opens a window")]
#[path = "../../../examples/platformer.rs"]
pub mod platformer;
#[path = "../../../examples/playground/game/mod.rs"]
pub mod playground;
pub mod samples;
#[cfg(test)]
mod tests;

include!(concat!(env!("OUT_DIR"), "/backstage.rs"));

/// The folder that has all their files.
pub const ASSETS: &str = concat!(env!("OUT_DIR"), "/assets");
