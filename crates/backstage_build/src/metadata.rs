//! The parts of cargo's JSON that are used here. Cargo keeps them stable.
//!
//! The `cargo_metadata` crate reads all of it, and would add seconds to every game's clean build.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Deserialize;

/// What `cargo metadata --no-deps` prints.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Metadata {
    /// The workspace's members.
    pub packages: Vec<Package>,
    /// Where cargo builds.
    pub target_directory: PathBuf,
    pub(crate) workspace_root: PathBuf,
    pub(crate) workspace_default_members: Vec<String>,
}

/// A member of a workspace.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Package {
    /// No other package has it.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its `Cargo.toml`.
    pub manifest_path: PathBuf,
    /// What each feature switches on.
    pub features: BTreeMap<String, Vec<String>>,
    /// What can be built of it.
    pub targets: Vec<Target>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) default_run: Option<String>,
}

/// A library, a program, a test or the like.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// Its name.
    pub name: String,
    /// Such as `bin` or `example`. A library has its crate types here.
    pub kind: Vec<String>,
    /// Its root module's file.
    pub src_path: PathBuf,
}

impl Target {
    fn is(&self, kinds: &[&str]) -> bool {
        self.kind.iter().any(|it| kinds.contains(&it.as_str()))
    }

    /// Whether it is a binary or an example.
    pub fn is_program(&self) -> bool {
        self.is(&["bin", "example"])
    }

    /// Whether it is an example.
    pub fn is_example(&self) -> bool {
        self.is(&["example"])
    }

    /// Whether other crates can use it.
    pub fn is_library(&self) -> bool {
        self.is(&["lib", "rlib", "dylib", "proc-macro"])
    }
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Dependency {
    pub name: String,
    pub rename: Option<String>,
}

/// A line of `cargo build --message-format json`.
#[derive(Deserialize)]
pub(crate) struct BuildLine {
    pub message: Option<Diagnostic>,
    pub executable: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(crate) struct Diagnostic {
    /// Such as `warning`, `error` or `error: internal compiler error`.
    pub level: String,
    pub message: String,
    pub rendered: Option<String>,
    pub spans: Vec<Span>,
}

#[derive(Deserialize)]
pub(crate) struct Span {
    pub file_name: String,
    pub line_start: usize,
    pub column_start: usize,
    pub is_primary: bool,
    pub expansion: Option<Box<Expansion>>,
}

/// Where the macro that made a span is used.
#[derive(Deserialize)]
pub(crate) struct Expansion {
    pub span: Span,
}
