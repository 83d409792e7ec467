//! From records to the entities that they bring, with prefab instances expanded.
//!
//! The loader, the checker and the code generator all go through here, so they agree. `E` is what
//! a reader keeps of each file's embedded assets.

mod nodes;
mod order;
mod parts;
mod prefab;

pub use order::tree_order;
pub use parts::{Part, Source, expand};
pub use prefab::{Prefab, Prefabs};

use crate::SceneText;

/// One text of a file that scenes share.
pub struct File<E> {
    /// Its asset path.
    pub path: String,
    /// Its contents.
    pub text: SceneText,
    /// The id of its [root](SceneText::root).
    pub root: String,
    /// What the reader keeps of its embedded assets.
    pub embedded: E,
}

impl<E> File<E> {
    /// The file at `path`.
    pub fn new(path: &str, text: SceneText, embedded: E) -> Self {
        Self {
            path: path.to_owned(),
            root: text.root().map(|it| it.id().to_owned()).unwrap_or_default(),
            text,
            embedded,
        }
    }
}
