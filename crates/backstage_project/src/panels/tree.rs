//! The rows of the Project panel.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use backstage_build::metadata::{Package, Target};
use backstage_ui::icons;

use crate::project::Facts;

const MOST_ENTRIES: usize = 2_000;

/// What a double click on a row opens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Opens {
    Nothing,
    Scene(String),
    File(PathBuf),
}

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// No other row has it.
    pub key: String,
    pub depth: usize,
    pub icon: &'static str,
    pub label: String,
    pub note: String,
    pub is_dim: bool,
    /// None if nothing can be below it.
    pub is_open: Option<bool>,
    pub opens: Opens,
}

pub(super) struct Tree<'a> {
    /// The keys of the rows that are not folded as they are at first.
    pub toggled: &'a HashSet<String>,
    pub rows: Vec<Row>,
    pub above: Vec<String>,
}

impl Tree<'_> {
    fn leaf(&mut self, icon: &'static str, label: &str, note: &str, opens: Opens) -> &mut Row {
        self.rows.push_mut(Row {
            key: format!(
                "{}/{label}\n{note}",
                self.above.last().map_or("", String::as_str)
            ),
            depth: self.above.len(),
            icon,
            label: label.to_owned(),
            note: note.to_owned(),
            is_dim: false,
            is_open: None,
            opens,
        })
    }

    fn branch(
        &mut self,
        (icon, label, note): (&'static str, &str, &str),
        is_open_at_first: bool,
        below: impl FnOnce(&mut Self),
    ) {
        let key = format!("{}/{label}", self.above.last().map_or("", String::as_str));
        let is_open = is_open_at_first != self.toggled.contains(&key);
        let row = self.leaf(icon, label, note, Opens::Nothing);
        (row.key, row.is_open) = (key.clone(), Some(is_open));
        if is_open {
            self.above.push(key);
            below(self);
            self.above.pop();
        }
    }

    /// Those of the asset paths that end in `extension`.
    pub fn scenes(
        &mut self,
        (icon, title): (&'static str, &str),
        all: &[String],
        extension: &str,
        start: &str,
    ) {
        let paths: Vec<_> = all.iter().filter(|it| it.ends_with(extension)).collect();
        self.branch(
            (icons::FOLDER_SIMPLE, title, &paths.len().to_string()),
            paths.len() <= 12,
            |tree| {
                for path in paths {
                    let note = if path == start { "start" } else { "" };
                    tree.leaf(
                        icon,
                        path.trim_end_matches(extension),
                        note,
                        Opens::Scene(path.clone()),
                    );
                }
            },
        );
    }

    fn folder(&mut self, folder: &Path, left_out: &[&Path]) {
        let entries = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .take(MOST_ENTRIES);
        let mut entries: Vec<_> = entries
            .map(|it| {
                (
                    !it.path().is_dir(),
                    it.file_name().to_string_lossy().into_owned(),
                    it.path(),
                )
            })
            .collect();
        entries.retain(|it| !it.1.starts_with('.') && !left_out.contains(&&*it.2));
        entries.sort();
        for (is_file, name, path) in entries {
            match is_file {
                true => {
                    _ = self.leaf(
                        if name.ends_with(".rs") {
                            icons::FILE_RS
                        } else {
                            icons::FILE_TEXT
                        },
                        &name,
                        "",
                        Opens::File(path),
                    )
                }
                false => self.branch((icons::FOLDER_SIMPLE, &name, ""), name == "src", |tree| {
                    tree.folder(&path, left_out)
                }),
            }
        }
    }

    fn package(&mut self, package: &Package, facts: &Facts, assets: &Path) {
        let launch = facts
            .launch
            .as_ref()
            .ok()
            .filter(|it| package.name == it.program.package);
        self.branch(
            (
                icons::CROSSHAIR,
                "Targets",
                &package.targets.len().to_string(),
            ),
            false,
            |tree| {
                for target in &package.targets {
                    let is_running = |it: &Target| {
                        launch.is_some_and(|own| own.program.name == it.name && it.is_program())
                    };
                    let kind = target.kind.first().cloned().unwrap_or_default();
                    let (icon, note) = if is_running(target) {
                        (icons::PLAY, format!("{kind}, running"))
                    } else {
                        (icons::FILE_RS, kind)
                    };
                    tree.leaf(
                        icon,
                        &target.name,
                        &note,
                        Opens::File(target.src_path.clone()),
                    );
                }
            },
        );
        let features: Vec<_> = package
            .features
            .keys()
            .filter(|it| *it != "default")
            .collect();
        self.branch(
            (icons::TOGGLE_RIGHT, "Features", &features.len().to_string()),
            false,
            |tree| {
                let on = launch.and_then(|it| it.features.as_ref());
                for name in features
                    .into_iter()
                    .chain(on.into_iter().flatten().filter(|it| it.contains('/')))
                {
                    let is_on = on.is_some_and(|it| it.contains(name));
                    let (icon, note) = if is_on {
                        (icons::CHECK, "on")
                    } else {
                        (icons::MINUS, "")
                    };
                    tree.leaf(icon, name, note, Opens::File(package.manifest_path.clone()))
                        .is_dim = on.is_some() && !is_on;
                }
            },
        );
        if let Some(folder) = package.manifest_path.parent() {
            self.folder(
                folder,
                &[assets, &facts.workspace.metadata.target_directory],
            );
        }
    }

    /// The running package first, and then the others.
    pub fn workspace(&mut self, facts: &Facts, assets: &Path) {
        let (workspace, launch) = (&facts.workspace, facts.launch.as_ref().ok());
        let own = launch
            .and_then(|it| workspace.package(&it.program.package))
            .or(workspace.own_package());
        if let Some(own) = own {
            let note = launch.map_or_else(
                || own.version.clone(),
                |it| format!("running, {}", it.profile),
            );
            self.branch((icons::PACKAGE, &own.name, &note), true, |tree| {
                tree.package(own, facts, assets)
            });
        }
        let others: Vec<_> = workspace
            .metadata
            .packages
            .iter()
            .filter(|it| Some(&it.id) != own.map(|it| &it.id))
            .collect();
        if !others.is_empty() {
            self.branch(
                (icons::STACK, "Workspace", &others.len().to_string()),
                own.is_none(),
                |tree| {
                    for it in others {
                        tree.branch((icons::PACKAGE, &it.name, &it.version), false, |tree| {
                            tree.package(it, facts, assets)
                        });
                    }
                },
            );
        }
    }
}
