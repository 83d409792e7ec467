//! Builds a running program again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    BuildError, Control, Launch, Workspace,
    cargo::{self, Places},
    shipping::editor_features,
};

const MARK: &str = ".running-";

/// A file that has been moved out of the linker's way. Windows lets a running program be renamed, and not replaced.
struct Aside {
    place: PathBuf,
    moved: PathBuf,
}

impl Aside {
    fn new(place: &Path) -> Result<Self, BuildError> {
        let stem = format!(
            "{}{MARK}",
            place.file_name().unwrap_or_default().to_string_lossy()
        );
        // Those of earlier processes, which could not remove their own.
        for entry in place
            .parent()
            .and_then(|it| fs::read_dir(it).ok())
            .into_iter()
            .flatten()
            .flatten()
        {
            if entry.file_name().to_string_lossy().starts_with(&stem) {
                _ = fs::remove_file(entry.path());
            }
        }
        let mut free = (1..).map(|it| place.with_file_name(format!("{stem}{it}")));
        let moved = free.find(|it| !it.exists()).unwrap_or_default();
        if place.exists() {
            fs::rename(place, &moved).map_err(BuildError::at(place))?;
        }
        Ok(Self {
            place: place.to_owned(),
            moved,
        })
    }
}

impl Drop for Aside {
    fn drop(&mut self) {
        _ = match self.place.exists() {
            true => fs::remove_file(&self.moved),
            false => fs::rename(&self.moved, &self.place),
        };
    }
}

impl Launch {
    /// Builds the program again as it was built. If that fails, its file is as it was.
    pub fn rebuild(&self, workspace: &Workspace, control: &mut Control) -> Result<(), BuildError> {
        let package = workspace.package(&self.program.package);
        let mut launch = self.clone();
        launch
            .features
            .get_or_insert_with(|| package.map(editor_features).unwrap_or_default());
        let twin = self.twin.as_deref().filter(|_| cfg!(windows));
        let _aside: Vec<_> = [&*self.file]
            .into_iter()
            .chain(twin)
            .map(Aside::new)
            .collect::<Result<_, _>>()?;
        let places = Places {
            working: &self.working_folder,
            workspace: workspace.root(),
            package: package
                .and_then(|it| it.manifest_path.parent())
                .map_or(workspace.root(), AsRef::as_ref),
        };
        cargo::build(&places, &launch.arguments(), control).map(drop)
    }
}
