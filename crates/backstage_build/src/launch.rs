//! Works out how a running program was built.
//!
//! Its place gives the profile and the platform. Cargo tells no program its features, so those are
//! read from the fingerprints that it keeps beside it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use crate::{BuildError, Program, Workspace, cargo, metadata::Package};

/// The cargo command that made a program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// Which it is.
    pub program: Program,
    /// Its file.
    pub file: PathBuf,
    /// Such as `dev` or `release`.
    pub profile: String,
    /// The platform, if one was named.
    pub triple: Option<String>,
    /// The features of its package, and those that the command gave a dependency. None if they are not on record.
    pub features: Option<Vec<String>>,
    pub(crate) target_folder: PathBuf,
    pub(crate) working_folder: PathBuf,
    /// What chooses the packages, which decides the features of their dependencies.
    selection: Vec<String>,
    lacks_default: bool,
    /// The same file under the name that the linker wrote.
    pub(crate) twin: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Fingerprint {
    /// A JSON list, as a string.
    features: String,
    /// With each dependency's crate name and fingerprint.
    deps: Vec<(u64, String, bool, u64)>,
}

impl Fingerprint {
    fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    fn features(&self) -> BTreeSet<String> {
        serde_json::from_str(&self.features).unwrap_or_default()
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

/// The files of the fingerprints of a package whose names `fit`.
fn fingerprints(profile: &Path, package: &str, fit: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let is_its = |it: &PathBuf| {
        name_of(it)
            .rsplit_once('-')
            .is_some_and(|it| it.0 == package)
    };
    let files = entries(&profile.join(".fingerprint"))
        .filter(is_its)
        .flat_map(|it| entries(&it));
    files.filter(|it| fit(name_of(it))).collect()
}

impl Launch {
    /// For a program that cargo has built in a workspace, and that was started in `working_folder`.
    pub fn of(
        workspace: &Workspace,
        file: &Path,
        working_folder: &Path,
    ) -> Result<Self, BuildError> {
        let foreign = || {
            BuildError::new(format!(
                "{} is not where cargo has built it; start the game with `cargo run`",
                file.display()
            ))
        };
        let (name, folder) = (
            file.file_stem().unwrap_or_default(),
            file.parent().ok_or_else(foreign)?,
        );
        let is_example = name_of(folder) == "examples";
        let profile = folder
            .ancestors()
            .nth(is_example.into())
            .filter(|it| it.join(".cargo-lock").exists())
            .ok_or_else(foreign)?;
        let program = workspace
            .programs()
            .into_iter()
            .find(|it| it.is_example == is_example && *it.name == *name)
            .ok_or_else(foreign)?;
        let package = workspace.package(&program.package).ok_or_else(foreign)?;
        let above = profile.parent().ok_or_else(foreign)?;
        let is_target_folder = |it: &Path| {
            it == workspace.metadata.target_directory || it.join(".rustc_info.json").exists()
        };
        let outer = above
            .parent()
            .filter(|it| !is_target_folder(above) && is_target_folder(it));

        let from_there = Workspace::read(working_folder)
            .ok()
            .filter(|it| it.root() == workspace.root());
        let is_default = from_there
            .as_ref()
            .is_some_and(|it| it.metadata.workspace_default_members.contains(&package.id));
        let is_twin = |it: &PathBuf| {
            let stamp = |it: &Path| {
                fs::metadata(it)
                    .ok()
                    .map(|it| (it.len(), it.modified().ok()))
            };
            it != file
                && name_of(it).starts_with(&program.name.replace('-', "_"))
                && stamp(it) == stamp(file)
        };
        let mut launch = Self {
            file: file.to_owned(),
            profile: Some(name_of(profile))
                .filter(|it| *it != "debug")
                .unwrap_or("dev")
                .to_owned(),
            triple: outer.map(|_| name_of(above).to_owned()),
            features: None,
            target_folder: outer.unwrap_or(above).to_owned(),
            working_folder: from_there.map_or_else(|| workspace.folder.clone(), |it| it.folder),
            selection: if is_default {
                Vec::new()
            } else {
                vec!["--package".into(), program.package.clone()]
            },
            lacks_default: false,
            twin: entries(&profile.join(if is_example { "examples" } else { "deps" }))
                .find(is_twin),
            program,
        };
        if let Some(own) = launch.fingerprint(profile) {
            let features = own.features();
            launch.lacks_default =
                package.features.contains_key("default") && !features.contains("default");
            launch.features = Some(features.into_iter().filter(|it| it != "default").collect());
            let (mut more, lacking) = launch.features_of_dependencies(package, profile, &own);
            if lacking > 0 && launch.selection.is_empty() {
                // The other members would give its dependencies more features, so it was built alone.
                launch.selection = vec!["--package".into(), package.name.clone()];
                more = launch.features_of_dependencies(package, profile, &own).0;
            }
            launch.features.get_or_insert_default().extend(more);
        }
        Ok(launch)
    }

    fn fingerprint(&self, profile: &Path) -> Option<Fingerprint> {
        let kind = if self.program.is_example {
            "example"
        } else {
            "bin"
        };
        let all = fingerprints(profile, &self.program.package, |it| {
            it == format!("{kind}-{}.json", self.program.name)
        });
        let hash = |it: &Path| Some(it.file_stem()?.to_str()?.rsplit_once('-')?.1.to_owned());
        let own = self.twin.as_deref().and_then(hash);
        // Where the linker's file has no hash in its name, it is that of the last build.
        let rank = |it: &&PathBuf| {
            (
                it.parent().and_then(hash) == own,
                fs::metadata(it).and_then(|it| it.modified()).ok(),
            )
        };
        Fingerprint::read(all.iter().max_by_key(rank)?)
    }

    /// Those that the manifests do not explain, such as `bevy/dynamic_linking`, and how many
    /// that they call for are lacking.
    fn features_of_dependencies(
        &self,
        package: &Package,
        profile: &Path,
        own: &Fingerprint,
    ) -> (Vec<String>, usize) {
        let edges = if self.program.is_example {
            "normal,dev"
        } else {
            "normal"
        };
        let tree = [
            "tree",
            "--offline",
            "--depth",
            "1",
            "--prefix",
            "none",
            "--format",
            "{p}|{f}",
            "--edges",
            edges,
        ];
        let listed = cargo::output(
            &self.working_folder,
            tree.map(String::from).into_iter().chain(self.choices()),
        );
        let listed = listed.unwrap_or_default();
        let usual = listed.lines().filter_map(|it| {
            Some((
                it.split(' ').next()?,
                it.rsplit_once('|')?.1.trim_end_matches(" (*)"),
            ))
        });
        let (usual, mut found): (BTreeMap<_, _>, _) = (usual.collect(), BTreeSet::new());
        let mut lacking = 0;
        for dependency in &package.dependencies {
            let name = dependency.rename.as_ref().unwrap_or(&dependency.name);
            let used = own.deps.iter().find(|it| it.1 == name.replace('-', "_"));
            let Some((used, usual)) = used.zip(usual.get(dependency.name.as_str())) else {
                continue;
            };
            let hex: String = used
                .3
                .to_le_bytes()
                .iter()
                .map(|it| format!("{it:02x}"))
                .collect();
            let all = fingerprints(profile, &dependency.name, |it| {
                it.starts_with("lib-") && !it.ends_with(".json")
            });
            let file = all
                .iter()
                .find(|it| fs::read_to_string(it).is_ok_and(|it| it == hex));
            let features = file
                .and_then(|it| Fingerprint::read(&it.with_extension("json")))
                .map(|it| it.features());
            let is_lacking = |it: &&str| {
                !it.is_empty() && features.as_ref().is_some_and(|all| !all.contains(*it))
            };
            lacking += usual.split(',').filter(is_lacking).count();
            let more = features
                .into_iter()
                .flatten()
                .filter(|it| !usual.split(',').any(|usual| usual == it));
            found.extend(more.map(|it| format!("{name}/{it}")));
        }
        (found.into_iter().collect(), lacking)
    }

    /// The arguments that choose the packages, the features and the platform.
    fn choices(&self) -> Vec<String> {
        let mut arguments = self.selection.clone();
        arguments.extend(
            self.lacks_default
                .then(|| "--no-default-features".to_owned()),
        );
        for feature in self.features.iter().flatten() {
            let owner = if feature.contains('/') {
                String::new()
            } else {
                format!("{}/", self.program.package)
            };
            arguments.push(format!("--features={owner}{feature}"));
        }
        arguments.extend(self.triple.iter().map(|it| format!("--target={it}")));
        arguments
    }

    pub(crate) fn arguments(&self) -> Vec<String> {
        let places = [
            format!("--profile={}", self.profile),
            format!("--target-dir={}", self.target_folder.display()),
        ];
        self.choices()
            .into_iter()
            .chain(self.program.arguments())
            .chain(places)
            .collect()
    }
}
