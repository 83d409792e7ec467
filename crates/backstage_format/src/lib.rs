//! The text of bevy_backstage scene files: lossless reading, editing and writing.
//!
//! A [`SceneText`] is a `*.scene.ron` file as a list of [`Record`]s, each of which keeps its source
//! text. Writing an unchanged scene gives back the same bytes, and an edit changes only its own
//! lines, so comments, unknown fields and unknown types survive. This crate knows nothing of Bevy:
//! a component is a name and the text of a [`Value`].
//!
//! ```
//! use backstage_format::{Record, SceneText};
//!
//! let mut record = Record::new("k3f9x2ab");
//! record.set_name(Some("Player"));
//! record.set_component("Health", "(current: 80.0)")?;
//!
//! let mut scene = SceneText::default();
//! scene.insert(scene.position_for(None, None), record)?;
//!
//! let reopened = SceneText::from_bytes(&scene.to_bytes())?;
//! assert_eq!(reopened.get("k3f9x2ab").and_then(Record::name), Some("Player"));
//! # Ok::<(), backstage_format::FormatError>(())
//! ```
//!
//! The format is specified in `docs/scene-format.md`.

mod asset_value;
mod components;
mod decode;
mod delta;
mod encoding;
mod error;
mod excerpt;
pub mod expansion;
mod fields;
pub mod files;
mod header;
mod ignored;
mod index;
mod instances;
#[cfg(feature = "merge")]
mod merge;
pub mod names;
mod parser;
mod paths;
mod problem;
mod read;
mod record;
mod reference;
mod rewrite;
mod scene;
pub mod schema;
mod skim;
mod splice;
mod string;
mod table;
#[cfg(test)]
mod tests;
mod ties;
mod value;
mod write;

pub use decode::decode;
pub use delta::{Baseline, Delta};
pub use error::{FormatError, FormatErrorKind, Location};
pub use fields::field_paths;
pub use ignored::IgnoredField;
pub use instances::{OverrideScope, Prepare, Renamed, chain, local_id};
#[cfg(feature = "merge")]
pub use merge::{Merged, merge};
pub use problem::Problem;
pub use record::{Record, new_id};
pub use reference::Reference;
pub use rewrite::rewrite;
pub use scene::SceneText;
pub use string::quote;
pub use table::EmbeddedAsset;
pub use value::{Item, Value, ValueKind};

/// The newest version of the format that this crate reads, and the one that new files get.
pub const VERSION: u32 = 1;

/// The size of the largest file that is read.
pub const MAX_FILE_BYTES: usize = 512 * 1024 * 1024;

/// How deep brackets may nest in one component or asset.
pub const MAX_NESTING: usize = 64;
