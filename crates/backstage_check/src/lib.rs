//! Checks scenes, prefabs and the files around them against a game's type schema, without the game.
//!
//! `backstage check`, the editor's Problems panel and the code generator all use it.
//!
//! ```no_run
//! use backstage_check::{Checker, Layout};
//!
//! let layout = Layout::of_game("my_game");
//! for finding in Checker::new(&layout).check_all() {
//!     eprintln!("{}", finding.render(&layout.assets));
//! }
//! ```

mod checker;
mod content;
mod finding;
mod layout;
mod lookup;
mod reader;
mod scalars;
pub mod schema_file;
mod settings;
mod typed;

pub use checker::Checker;
pub use content::{Content, ContentEntity, Layer, Stored};
pub use finding::{Finding, Severity};
pub use layout::{Layout, SCHEMA_FILE};
pub use typed::{AssetKey, Base, Data, Typed};
