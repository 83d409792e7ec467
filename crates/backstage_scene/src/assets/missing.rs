//! Says where a scene names an asset that could not be loaded. Bevy itself gives only the path.

use backstage_format::{
    SceneText, Value,
    files::{file_name, split_label},
};
use bevy::{
    asset::{AssetLoadError, UntypedAssetLoadFailedEvent, io::AssetReaderError},
    platform::collections::HashSet,
    prelude::*,
};

use crate::{
    Problem, SceneFileInstance, SceneFileSystems, SharedFiles, report, shared_files::named_by,
};

/// Where in a value there is a path of the file `wanted`.
fn offset_of(value: &Value, wanted: &str) -> Option<usize> {
    let path = value
        .as_path()
        .and_then(|it| SharedFiles::normal_path(split_label(&it).0).ok());
    if path.is_some_and(|it| it == wanted) {
        return Some(value.offset());
    }
    value
        .items()
        .iter()
        .find_map(|item| offset_of(item.value(), wanted))
}

/// The problem at the first place in `text` that names `path`.
fn place(text: &SceneText, file: Option<&str>, path: &str, problem: &Problem) -> Option<Problem> {
    let name = file_name(path);
    let find = |value: &str| {
        offset_of(
            &Value::parse(value.contains(name).then_some(value)?).ok()?,
            path,
        )
    };
    let in_records = text.records().find_map(|record| {
        let (name, offset) = record
            .components()
            .find_map(|(name, value)| Some((name, find(value)?)))?;
        Some(
            problem
                .clone()
                .at(record.id(), None)
                .in_file(file, record.locate(name, offset)),
        )
    });
    in_records.or_else(|| {
        let in_assets = text
            .assets()
            .find_map(|it| Some(it.locate(find(it.value())?)));
        let in_resources = || {
            text.resources()
                .find_map(|(name, it)| Some(text.locate_resource(name, find(it)?)))
        };
        Some(
            problem
                .clone()
                .in_file(file, in_assets.or_else(in_resources)?),
        )
    })
}

fn explain(world: &mut World, path: &str, problem: &Problem) {
    let mut roots = world.query::<(Entity, &SceneFileInstance)>();
    let roots: Vec<_> = roots
        .iter(world)
        .map(|(root, it)| (root, it.shown.text.clone()))
        .collect();
    for (root, text) in roots {
        let mut found = Vec::from_iter(place(&text, None, path, problem));
        let (mut waiting, mut seen) = (named_by(&text), HashSet::new());
        while let Some(file) = waiting.pop() {
            if seen.insert(file.clone())
                && let Ok(text) = SharedFiles::text(world, &file)
            {
                found.extend(place(&text, Some(&file), path, problem));
                waiting.extend(named_by(&text));
            }
        }
        // A type that had to be loaded on the spot has been reported then.
        let known = world
            .get::<SceneFileInstance>(root)
            .map_or(&[][..], |it| it.problems());
        let is_same_place =
            |a: &Problem, b: &Problem| (a.record(), a.location()) == (b.record(), b.location());
        found.retain(|new| {
            !known
                .iter()
                .any(|old| is_same_place(old, new) && old.message().contains(path))
        });
        if !found.is_empty() {
            report::revise(world, root, |_| true, found);
        }
    }
}

fn report_failures(
    mut commands: Commands,
    mut failures: MessageReader<UntypedAssetLoadFailedEvent>,
) {
    for UntypedAssetLoadFailedEvent { path, error, .. } in failures.read() {
        let Ok(file) =
            SharedFiles::normal_path(&path.without_label().to_string().replace('\\', "/"))
        else {
            continue;
        };
        let problem = Problem::new(match error {
            AssetLoadError::AssetReaderError(AssetReaderError::NotFound(_)) => {
                format!("there is no file `{file}` in the asset folder")
            }
            error => format!("`{path}` cannot be loaded: {error}"),
        });
        commands.queue(move |world: &mut World| explain(world, &file, &problem));
    }
}

pub(crate) fn plugin(app: &mut App) {
    let report = report_failures.run_if(on_message::<UntypedAssetLoadFailedEvent>);
    app.add_systems(SpawnScene, report.after(SceneFileSystems));
}
