//! The features with which a game is built without its editor.

use std::collections::BTreeSet;

use crate::{BuildError, Control, Event, Message, Program, Workspace, cargo, metadata::Package};

const EDITOR: &str = "bevy_backstage";
const RUNTIME: &str = "backstage_runtime";

/// Whether a feature switches on the editor, by itself or through another.
fn brings_editor<'a>(package: &'a Package, feature: &'a str, seen: &mut BTreeSet<&'a str>) -> bool {
    let editor = package.dependencies.iter().filter(|it| it.name == EDITOR);
    let dependency = feature.trim_start_matches("dep:").split('/').next();
    editor
        .map(|it| it.rename.as_ref().unwrap_or(&it.name))
        .any(|it| Some(it.as_str()) == dependency)
        || (seen.insert(feature)
            && package
                .features
                .get(feature)
                .into_iter()
                .flatten()
                .any(|it| brings_editor(package, it, seen)))
}

/// The first feature that switches on the editor, for a launch whose own are not on record.
pub(crate) fn editor_features(package: &Package) -> Vec<String> {
    let mut all = package
        .features
        .keys()
        .filter(|it| brings_editor(package, it, &mut BTreeSet::new()));
    Vec::from_iter(all.next().cloned())
}

/// The arguments for the default features that do not bring the editor, and for `more`.
/// It fails if the game would link the editor, or Bevy as a library of its own, all the same.
pub(crate) fn arguments(
    workspace: &Workspace,
    program: &Program,
    more: &[String],
    triple: Option<&str>,
    control: &mut Control,
) -> Result<Vec<String>, BuildError> {
    let package = workspace
        .package(&program.package)
        .ok_or_else(|| BuildError::new("the package is gone"))?;
    let usual = package.features.get("default").into_iter().flatten();
    let is_editors = |it: &&String| brings_editor(package, it, &mut BTreeSet::new());
    let (dropped, mut features): (Vec<_>, Vec<_>) = usual.partition(is_editors);
    features.extend(more);
    if let Some(it) = features.iter().find(|it| it.starts_with("dep:")) {
        return Err(BuildError::new(format!(
            "cargo cannot be asked for `{it}` without the other default features; give it a feature of its own"
        )));
    }
    for group in dropped {
        let members = package.features.get(group).into_iter().flatten();
        for lost in members.filter(|it| {
            package.features.contains_key(*it) && !is_editors(it) && !features.contains(it)
        }) {
            (control.report)(Event::Message(Message::warning(format!(
                "the feature `{lost}` is left out with `{group}`, which brings the editor; to ship it, list it in `default`"
            ))));
        }
    }
    let mut arguments = vec![
        format!("--package={}", program.package),
        "--no-default-features".to_owned(),
    ];
    arguments.extend(features.iter().map(|it| format!("--features={it}")));
    arguments.extend(triple.map(|it| format!("--target={it}")));

    let edges = if program.is_example {
        "normal,dev"
    } else {
        "normal"
    };
    let tree = [
        "tree", "--prefix", "none", "--format", "{p}|{f}|", "--edges", edges,
    ]
    .map(String::from);
    let linked = cargo::output(&workspace.folder, tree.iter().chain(&arguments))?;
    let links = |name: &str| linked.lines().any(|it| it.split(' ').next() == Some(name));
    if links(EDITOR) {
        return Err(BuildError::new(format!(
            "`{}` would ship with the editor. In its Cargo.toml give `{EDITOR}` `optional = true` and add the feature \
             `dev = [\"dep:{EDITOR}\"]`, and put `#[cfg(feature = \"dev\")]` before the line that adds `EditorPlugins`",
            program.package
        )));
    }
    if links("bevy_dylib") {
        return Err(BuildError::new(
            "with `bevy/dynamic_linking` the game would not start elsewhere; move that into the feature that brings the editor",
        ));
    }
    if let Some(shipped) = runtime_features(&linked) {
        let editor = editor_features(package).into_iter();
        let editor = Vec::from_iter(editor.map(|it| format!("--features={it}")));
        let in_editor = cargo::output(
            &workspace.folder,
            tree.iter().chain(&arguments).chain(&editor),
        )?;
        for lost in runtime_features(&in_editor)
            .unwrap_or_default()
            .difference(&shipped)
        {
            (control.report)(Event::Message(Message::warning(format!(
                "only the editor switches on the feature `{lost}` of `{RUNTIME}`; if your files need it, add it to that dependency"
            ))));
        }
    }
    Ok(arguments)
}

/// What `cargo tree` says is switched on in the runtime, if the game links that.
fn runtime_features(tree: &str) -> Option<BTreeSet<&str>> {
    let line = tree
        .lines()
        .find(|it| it.split(' ').next() == Some(RUNTIME))?;
    let features = line.rsplit('|').nth(1)?.split(',');
    Some(
        features
            .filter(|it| !matches!(*it, "" | "default"))
            .collect(),
    )
}
