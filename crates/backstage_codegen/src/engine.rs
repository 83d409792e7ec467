//! The types of Bevy, Rapier and the runtime. Reading their source would take each build seconds,
//! so a test has done that and keeps the result in a table.

use crate::definition::Definition;

/// A line has a type's full name and its path, then `closed`, `-hidden` and `+ignored` as they apply.
pub(crate) const TABLE: &str = include_str!("engine.txt");

pub(crate) fn definitions() -> impl Iterator<Item = (String, Definition)> {
    TABLE.lines().filter_map(|line| {
        let mut words = line.split(' ');
        let (name, path) = (words.next()?.to_owned(), words.next().map(String::from));
        let marked = |mark| {
            words
                .clone()
                .filter_map(|it| it.strip_prefix(mark))
                .map(String::from)
                .collect()
        };
        let definition = Definition {
            path,
            hidden: marked('-'),
            ignored: marked('+'),
            is_closed: words.clone().any(|it| it == "closed"),
            outline: None,
        };
        Some((name, definition))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use backstage_format::names::is_engine_type;

    use super::*;
    use crate::modules::Crate;

    fn line(name: &str, it: &Definition) -> Option<String> {
        let is_of_use = |it: &String| it == "Reflect" || it == "Asset";
        it.outline
            .as_ref()?
            .derives
            .iter()
            .any(is_of_use)
            .then_some(())?;
        let hidden = it
            .hidden
            .iter()
            .filter(|name| !it.ignored.contains(name))
            .map(|it| format!(" -{it}"));
        let ignored = it
            .ignored
            .iter()
            .filter(|_| !it.is_closed)
            .map(|it| format!(" +{it}"));
        let marks: String = it
            .is_closed
            .then(|| " closed".to_owned())
            .into_iter()
            .chain(hidden)
            .chain(ignored)
            .collect();
        Some(format!("{name} {}{marks}\n", it.path.as_ref()?))
    }

    /// Set `BACKSTAGE_WRITE_DOCS=1` to have this write the table instead.
    #[test]
    fn the_table_is_what_the_sources_say() {
        let mut command = cargo_metadata::MetadataCommand::new();
        // Without this, cargo fetches the packages of every platform.
        command.other_options(["--filter-platform", "host-tuple"].map(String::from));
        let metadata = command.features(cargo_metadata::CargoOpt::SomeFeatures(vec![
            "backstage_workspace/audio".into(),
        ]));
        let mut lines = BTreeSet::new();
        for package in metadata.exec().unwrap().packages {
            let prefix = match package.name.as_str() {
                "backstage_scene" => "::backstage_runtime::scene".to_owned(),
                name @ ("backstage_runtime" | "bevy_rapier3d") => format!("::{name}"),
                name if is_engine_type(name) => name.replacen("bevy_", "::bevy::", 1),
                _ => continue,
            };
            let root = package.targets.iter().find(|it| it.is_lib()).unwrap();
            let definitions =
                Crate::read(root.src_path.as_ref(), false).definitions(&package.name, &prefix);
            lines.extend(definitions.filter_map(|(name, it)| line(&name, &it)));
        }
        let table: String = lines.into_iter().collect();
        if std::env::var_os("BACKSTAGE_WRITE_DOCS").is_some() {
            std::fs::write(
                concat!(env!("CARGO_MANIFEST_DIR"), "/src/engine.txt"),
                table,
            )
            .unwrap();
        } else {
            let (new, old): (BTreeSet<_>, BTreeSet<_>) =
                (table.lines().collect(), TABLE.lines().collect());
            assert_eq!(Vec::from_iter(new.symmetric_difference(&old)), [&""; 0]);
        }
    }
}
