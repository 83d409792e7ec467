//! From a project to a folder and an archive that players can run.

use std::{
    fs,
    path::{Component, Path, PathBuf},
};

use backstage_check::{Checker, Layout};

use crate::{
    BuildError, Control, Event, Message, Platform, Program, Workspace,
    archive::{self, Output},
    cargo::{self, Places},
    platform::Bindgen,
    shipping,
};

/// What to build.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packaging {
    /// The game's files.
    pub layout: Layout,
    /// The binary or example. Left out, that of `cargo run`.
    pub program: Option<String>,
    /// What it is for.
    pub platform: Platform,
    /// Cargo's profile.
    pub profile: String,
    /// Features beside those of the default ones that do not bring the editor.
    pub features: Vec<String>,
    /// Where the folder and the archive go.
    pub out: PathBuf,
}

/// What a build has written.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Packaged {
    /// The game, ready to run.
    pub folder: PathBuf,
    /// The same as a zip file.
    pub archive: PathBuf,
    /// The size of that.
    pub archive_bytes: u64,
}

impl Packaging {
    /// A release build for this machine, into `dist` beside the asset folder.
    pub fn new(layout: Layout) -> Self {
        Self {
            out: layout.assets.with_file_name("dist"),
            layout,
            program: None,
            platform: Platform::host(),
            profile: "release".to_owned(),
            features: Vec::new(),
        }
    }

    /// Validates the files, compiles without the editor, and gathers the result. If any of that
    /// fails, an earlier build is left as it is.
    pub fn run(
        &self,
        workspace: &Workspace,
        control: &mut Control,
    ) -> Result<Packaged, BuildError> {
        control.stage("Validating")?;
        let program = workspace.program(self.program.as_deref())?;
        if let Some(command) = self.platform.install_command(&workspace.folder) {
            return Err(BuildError::new(format!(
                "the target for {} is not installed; install it with `{command}`",
                self.platform
            )));
        }
        let output = Output::new(
            &self.out,
            &format!("{}-{}", program.name, self.platform.id()),
            &self.layout.assets,
        )?;
        self.check_asset_folder(workspace, &program, control)?;
        let findings = Checker::new(&self.layout).check_all();
        for finding in &findings {
            (control.report)(Event::Message(Message::of_finding(
                finding,
                &self.layout.assets,
            )));
        }
        if let errors @ 1.. = findings.iter().filter(|it| it.is_error()).count() {
            return Err(BuildError::new(format!(
                "the game's files have {errors} error{}",
                if errors == 1 { "" } else { "s" }
            )));
        }
        let mut arguments = shipping::arguments(
            workspace,
            &program,
            &self.features,
            self.platform.triple(),
            control,
        )?;
        let bindgen = (self.platform == Platform::Web)
            .then(|| Bindgen::find(&workspace.folder, &arguments))
            .transpose()?;
        arguments.extend(
            program
                .arguments()
                .into_iter()
                .chain([format!("--profile={}", self.profile)]),
        );
        let manifest = workspace
            .package(&program.package)
            .and_then(|it| it.manifest_path.parent());
        let places = Places {
            working: &workspace.folder,
            workspace: workspace.root(),
            package: manifest.map_or(workspace.root(), AsRef::as_ref),
        };
        let assets = self.asset_path(places.package)?;
        let built = cargo::build(&places, &arguments, control)?;

        control.stage("Gathering")?;
        let staging = output.staging()?;
        let folder = staging.path().join("game");
        fs::create_dir(&folder).map_err(BuildError::at(&folder))?;
        match bindgen {
            Some(bindgen) => bindgen.run(&built, &program.name, &folder)?,
            None => copy(&built, &folder.join(built.file_name().unwrap_or_default()))?,
        }
        self.gather(&folder.join(assets), control)?;
        control.stage("Archiving")?;
        let zipped = staging.path().join("game.zip");
        archive::zip(&folder, &output.name, &zipped, control)?;
        output.replace(&folder, &zipped)
    }

    /// A game need not have assets, but must not lose them to a build from the wrong folder.
    fn check_asset_folder(
        &self,
        workspace: &Workspace,
        program: &Program,
        control: &mut Control,
    ) -> Result<(), BuildError> {
        let assets = &self.layout.assets;
        if assets.is_dir() {
            return Ok(());
        }
        let missing = format!("there is no folder {}", assets.display());
        let package = workspace.package(&program.package);
        let own = package.and_then(|it| it.manifest_path.parent());
        if let Some(own) = own.filter(|it| it.join("assets").is_dir()) {
            return Err(BuildError::new(format!(
                "{missing}, but `{}` has its assets in {}; build that folder",
                program.name,
                own.display()
            )));
        }
        let warning = format!("{missing}, so the game ships without assets");
        (control.report)(Event::Message(Message::warning(warning)));
        Ok(())
    }

    /// Where the game looks for its assets, from its program.
    fn asset_path(&self, package: &Path) -> Result<&Path, BuildError> {
        let assets = &self.layout.assets;
        let name = Path::new(assets.file_name().unwrap_or_default());
        let package = archive::real(package);
        let within = assets
            .ancestors()
            .skip(1)
            .find(|it| archive::real(it) == package);
        let path = within
            .and_then(|it| assets.strip_prefix(it).ok())
            .unwrap_or(name);
        match path.components().any(|it| it == Component::ParentDir) {
            true => Err(BuildError::new(format!(
                "the asset folder `{}` would be outside the packaged game; move it into the game's package",
                path.display()
            ))),
            false => Ok(path),
        }
    }

    /// All of them, since code can load any by its path. A layout of panels is small, and a game
    /// may use that ending itself.
    fn gather(&self, into: &Path, control: &mut Control) -> Result<(), BuildError> {
        let assets = &self.layout.assets;
        let files = self.layout.files().map_err(BuildError::at(assets))?;
        for (done, file) in files.iter().enumerate() {
            control.check()?;
            (control.report)(Event::Progress(done, files.len(), file.clone()));
            copy(&assets.join(file), &into.join(file))?;
        }
        Ok(())
    }
}

fn copy(from: &Path, to: &Path) -> Result<(), BuildError> {
    to.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .map_err(BuildError::at(to))?;
    fs::copy(from, to).map(drop).map_err(BuildError::at(from))
}
