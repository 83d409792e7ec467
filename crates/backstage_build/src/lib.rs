//! Runs cargo for a game, and packages it. The editor and the `backstage` command share it.

mod archive;
mod cargo;
mod launch;
pub mod metadata;
mod package;
mod platform;
mod rebuild;
mod shipping;
mod template;
mod workspace;

pub use cargo::{Control, Event, Message};
pub use launch::Launch;
pub use package::{Packaged, Packaging};
pub use platform::Platform;
pub use template::{EditorSource, create_game};
pub use workspace::{Program, Workspace};

use std::{io, path::Path};

/// Why something was not built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// It was called off.
    #[error("cancelled")]
    Cancelled,
    /// What went wrong, and how to fix it.
    #[error("{0}")]
    Failed(String),
}

impl BuildError {
    fn new(message: impl ToString) -> Self {
        Self::Failed(message.to_string())
    }

    /// For `map_err`.
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Failed(format!("{}: {error}", path.display()))
    }
}
