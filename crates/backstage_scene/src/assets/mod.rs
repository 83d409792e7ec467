//! The assets that a scene uses: loaded by path, or embedded in the file.

pub(crate) mod derived;
pub(crate) mod editing;
pub(crate) mod embedded;
pub(crate) mod file;
pub(crate) mod load;
pub(crate) mod mesh;
pub(crate) mod missing;
pub(crate) mod shape;
