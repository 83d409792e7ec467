//! A game's cargo workspace.

use std::path::{Path, PathBuf};

use crate::{
    BuildError, cargo,
    metadata::{Metadata, Package},
};

/// What `cargo metadata` says about a game's own packages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Workspace {
    /// Without dependencies.
    pub metadata: Metadata,
    /// The folder that it was asked in.
    pub folder: PathBuf,
}

/// A binary or an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The name of its package.
    pub package: String,
    /// The name of its target.
    pub name: String,
    /// Whether it is an example.
    pub is_example: bool,
}

impl Program {
    pub(crate) fn arguments(&self) -> [String; 2] {
        [
            if self.is_example {
                "--example"
            } else {
                "--bin"
            }
            .to_owned(),
            self.name.clone(),
        ]
    }
}

impl Workspace {
    /// The one that a folder belongs to.
    pub fn read(folder: &Path) -> Result<Self, BuildError> {
        let folder = std::path::absolute(folder).map_err(BuildError::at(folder))?;
        if !folder.ancestors().any(|it| it.join("Cargo.toml").is_file()) {
            return Err(BuildError::new(format!(
                "there is no Cargo.toml in or above {}",
                folder.display()
            )));
        }
        let text = cargo::output(&folder, ["metadata", "--no-deps", "--format-version", "1"])?;
        // A wrapper around cargo may print more.
        let json = text
            .lines()
            .find(|it| it.starts_with('{'))
            .unwrap_or_default();
        let metadata = serde_json::from_str(json).map_err(BuildError::new)?;
        Ok(Self { metadata, folder })
    }

    /// The folder of its root manifest.
    pub fn root(&self) -> &Path {
        &self.metadata.workspace_root
    }

    /// The package with this name.
    pub fn package(&self, name: &str) -> Option<&Package> {
        self.metadata.packages.iter().find(|it| it.name == name)
    }

    /// The innermost package that the folder lies in.
    pub fn own_package(&self) -> Option<&Package> {
        let folder = self.folder.canonicalize().ok()?;
        let holds = |it: &&Package| {
            it.manifest_path
                .parent()
                .and_then(|it| it.canonicalize().ok())
                .is_some_and(|it| folder.starts_with(it))
        };
        self.metadata
            .packages
            .iter()
            .filter(holds)
            .max_by_key(|it| it.manifest_path.as_os_str().len())
    }

    /// Its binaries and examples, those of the folder's own package first.
    pub fn programs(&self) -> Vec<Program> {
        let mut all = Vec::new();
        for package in &self.metadata.packages {
            all.extend(
                package
                    .targets
                    .iter()
                    .filter(|it| it.is_program())
                    .map(|it| Program {
                        package: package.name.clone(),
                        name: it.name.clone(),
                        is_example: it.is_example(),
                    }),
            );
        }
        let own = self.own_package().map(|it| it.name.as_str());
        all.sort_by_key(|it| Some(it.package.as_str()) != own);
        all
    }

    /// The program with this name, or without one that which `cargo run` would choose.
    pub fn program(&self, name: Option<&str>) -> Result<Program, BuildError> {
        let (all, own) = (self.programs(), self.own_package());
        let name = name.or(own.and_then(|it| it.default_run.as_deref()));
        let mut fitting = all.iter().filter(|it| match name {
            Some(name) => it.name == name,
            None => !it.is_example && own.is_none_or(|own| own.name == it.package),
        });
        let found = fitting
            .next()
            .filter(|_| name.is_some() || fitting.next().is_none());
        found.cloned().ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
            BuildError::new(match (name, names.join(", ")) {
                (_, names) if names.is_empty() => {
                    "the workspace has no binary or example".to_owned()
                }
                (Some(name), names) => format!("no binary or example `{name}`; there are: {names}"),
                (None, names) => format!("choose a program with `--bin`: {names}"),
            })
        })
    }
}
