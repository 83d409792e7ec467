//! Turns scenes and prefabs into Rust, so that a shipped game spawns them without parsing anything.
//!
//! In `build.rs`:
//!
//! ```no_run
//! backstage_codegen::Generator::new().run();
//! ```
//!
//! In the game, which depends on `bevy` and `backstage_runtime`:
//!
//! ```text
//! include!(concat!(env!("OUT_DIR"), "/backstage.rs"));
//!
//! fn start(mut commands: Commands) {
//!     scenes::main(&mut commands);
//!     prefabs::enemy().with(Health { current: 20.0 }).spawn(&mut commands);
//! }
//! ```
//!
//! A misspelt component or field, or a broken reference, fails the build with its file and line. A
//! type that is private, or newer than the game's schema, is read through reflection, with a warning.

mod blueprint;
mod catalog;
mod definition;
mod engine;
mod expression;
mod listing;
mod modules;
#[cfg(test)]
mod tests;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use backstage_check::{Checker, Finding, Layout, Severity, schema_file};
use backstage_format::Problem;

use catalog::Catalog;

/// Generates the modules `scenes` and `prefabs`.
#[derive(Clone, Debug)]
pub struct Generator {
    layout: Layout,
    folder: String,
    /// The name and the root file of each. The first includes the generated code.
    crates: Vec<(String, PathBuf)>,
    output: String,
}

/// What a [`Generator`] has made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The source. It is of no use if a finding is an error.
    pub code: String,
    /// What is wrong, and what is left to reflection.
    pub findings: Vec<Finding>,
    /// The source files that were read.
    pub sources: Vec<PathBuf>,
}

impl Default for Generator {
    fn default() -> Self {
        Self::new()
    }
}

impl Generator {
    /// One for the package whose build script is running, with its files in the usual places.
    pub fn new() -> Self {
        let name = env::var("CARGO_PKG_NAME").unwrap_or_default();
        let root = ["src/lib.rs", "src/main.rs"][usize::from(!Path::new("src/lib.rs").exists())];
        Self {
            layout: Layout::of_game("."),
            folder: String::new(),
            crates: Vec::new(),
            output: "backstage.rs".to_owned(),
        }
        .dependency(&name, root)
    }

    /// Names the asset folder. The schema and the project's settings are looked for beside it.
    #[must_use]
    pub fn assets(mut self, folder: impl Into<PathBuf>) -> Self {
        self.layout = Layout::around(folder);
        self
    }

    /// Names the schema's file.
    #[must_use]
    pub fn schema(mut self, file: impl Into<PathBuf>) -> Self {
        self.layout.schema = file.into();
        self
    }

    /// Leaves out the files that are not in this folder of the asset folder.
    #[must_use]
    pub fn only_in(mut self, folder: &str) -> Self {
        self.folder = format!("{}/", folder.trim_end_matches('/'));
        self
    }

    /// Names the crate that includes the generated code, and its root file. Left out, that is the
    /// package's `src/lib.rs`, or else its `src/main.rs`.
    #[must_use]
    pub fn included_in(mut self, name: &str, root: impl Into<PathBuf>) -> Self {
        self.crates[0] = (name.replace('-', "_"), root.into());
        self
    }

    /// Names a direct dependency whose types are in the files, and its root file.
    #[must_use]
    pub fn dependency(mut self, name: &str, root: impl Into<PathBuf>) -> Self {
        self.crates.push((name.replace('-', "_"), root.into()));
        self
    }

    /// Names the file in `OUT_DIR`, in place of `backstage.rs`.
    #[must_use]
    pub fn output(mut self, name: &str) -> Self {
        name.clone_into(&mut self.output);
        self
    }

    /// Makes the code, and writes nothing.
    pub fn generate(&self) -> Generated {
        // Whatever is wrong with the schema, the game has to build, or it could not write a new one.
        let read = schema_file::read(&self.layout.schema).and_then(|it| {
            it.ok_or_else(|| {
                Problem::new("there is no schema yet; choose Project > Export schema in the editor")
            })
        });
        let complain = |it: &Problem| {
            Finding::new(Severity::Warning, it, &self.layout.schema.to_string_lossy())
        };
        let mut findings = Vec::from_iter(read.as_ref().err().map(complain));
        let catalog = Catalog::new(read.unwrap_or_default(), &self.crates);
        let is_outdated = |name: &str| catalog.is_outdated(name);
        let checker =
            Checker::with_schema(&self.layout, catalog.schema.clone()).doubting(&is_outdated);
        let code = listing::write(&checker, &catalog, &self.folder, &mut findings);
        Generated {
            code,
            findings: Finding::distinct(findings),
            sources: catalog.files.clone(),
        }
    }

    /// Writes the code for cargo, and passes on the findings. An error fails the build.
    ///
    /// # Panics
    ///
    /// Outside a build script, or if `OUT_DIR` cannot be written.
    pub fn run(&self) {
        let generated = self.generate();
        // A line break in a name would begin another instruction.
        let tell = |key: &str, text: &str| {
            println!("cargo::{key}={}", text.replace(char::is_control, " "))
        };
        let Layout {
            assets,
            schema,
            settings,
            ..
        } = &self.layout;
        // Cargo runs the script for every build while a file that it watches is missing, as suits a schema.
        let present = [assets, settings].into_iter().filter(|it| it.exists());
        for path in present.chain([schema]).chain(&generated.sources) {
            tell("rerun-if-changed", &path.to_string_lossy());
        }
        for finding in &generated.findings {
            let mut placed = finding.clone();
            if assets.join(&finding.file).exists() {
                let path = finding.path(assets);
                placed.file = path
                    .strip_prefix(".")
                    .unwrap_or(&path)
                    .to_string_lossy()
                    .into_owned();
            }
            tell(
                if finding.is_error() {
                    "error"
                } else {
                    "warning"
                },
                &placed.to_string(),
            );
        }
        let file = PathBuf::from(env::var_os("OUT_DIR").expect("`run` is for a build script"))
            .join(&self.output);
        fs::write(&file, generated.code)
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    }
}
