//! Sorts the crates of the running program.
//!
//! The engine and the editor are known by name, so it does not matter where Cargo got them.
//! Libraries are the packages to which the game's `Cargo.lock` gives a registry or git source.

use std::{
    collections::HashMap,
    env, fs,
    path::{Path, PathBuf},
};

use super::Owner;

/// What follows `bevy_` in the names of Bevy's own crates. The prefix alone proves nothing: most
/// libraries and many games have it too.
const BEVY: &str = "a11y android animation anti_alias app asset audio camera camera_controller \
    color core_pipeline dev_tools diagnostic ecs feathers gilrs gizmos gizmos_render gltf image \
    input input_focus internal light log math mesh pbr picking platform post_process ptr reflect \
    remote render scene shader solari sprite sprite_render state tasks text time transform ui \
    ui_render ui_widgets utils window winit";
const ENGINE: &str = "bevy core alloc std glam";

/// What follows `backstage_` in the names of the editor's crates.
const BACKSTAGE: &str = "animation assets changes console core gizmos hierarchy inspector \
    particles physics play profiler project remote rewind shader sprites testing ui undo viewport";
const EDITOR: &str = "bevy_backstage bevy_egui bevy_inspector_egui egui";

/// Libraries even as path dependencies, or without a lock file.
const LIBRARIES: &str = "backstage_format backstage_runtime backstage_scene avian2d avian3d \
    bevy_hanabi bevy_mod_outline bevy_rapier2d bevy_rapier3d";

struct Package<'a> {
    name: &'a str,
    is_fetched: bool,
}

/// Cargo writes each key on a line of its own, and no name needs an escape. So this does without a
/// TOML parser, which every game would have to build, and to run at its start.
fn packages(lock_file: &str) -> impl Iterator<Item = Package<'_>> {
    lock_file.split("[[").filter_map(|table| {
        let keys = table.strip_prefix("package]]")?;
        let value = |key: &str| {
            let mut pairs = keys.lines().filter_map(|line| line.split_once('='));
            Some(pairs.find(|it| it.0.trim() == key)?.1.trim())
        };
        Some(Package {
            name: value("name")?.trim_matches('"'),
            is_fetched: value("source").is_some(),
        })
    })
}

/// The owner of every crate that is not the game's.
pub(super) fn of_this_program() -> HashMap<String, Owner> {
    let program = env::current_exe().ok();
    let starts = [
        env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from),
        program.clone(),
        env::current_dir().ok(),
    ];
    let lock_file = starts.iter().flatten().find_map(|it| lock_file_above(it));
    let name = program.as_deref().and_then(Path::file_stem);
    sort(
        lock_file.as_deref().unwrap_or_default(),
        &name.unwrap_or_default().to_string_lossy(),
    )
}

fn lock_file_above(start: &Path) -> Option<String> {
    (start.ancestors()).find_map(|folder| fs::read_to_string(folder.join("Cargo.lock")).ok())
}

fn sort(lock_file: &str, program: &str) -> HashMap<String, Owner> {
    let (fetched, local): (Vec<_>, Vec<_>) = packages(lock_file).partition(|it| it.is_fetched);
    let mut owners: HashMap<_, _> = (fetched.iter())
        .map(|package| (package.name.replace('-', "_"), Owner::Library))
        .collect();
    // Cargo gives the programs of tests and benchmarks a hash.
    let unhashed = program
        .rsplit_once('-')
        .filter(|(_, hash)| hash.len() == 16);
    let program = unhashed.map_or(program, |(name, _)| name);
    // A game or an example can share its name with some dependency of a dependency.
    for name in local.iter().map(|it| it.name).chain([program]) {
        owners.remove(&name.replace('-', "_"));
    }
    for (prefix, names, owner) in [
        ("", LIBRARIES, Owner::Library),
        ("bevy_", BEVY, Owner::Engine),
        ("", ENGINE, Owner::Engine),
        ("backstage_", BACKSTAGE, Owner::Editor),
        ("", EDITOR, Owner::Editor),
    ] {
        owners.extend((names.split_whitespace()).map(|name| (format!("{prefix}{name}"), owner)));
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOCK_FILE: &str = r#"
        version = 4
        [[package]]
        name = "bevy_jam"
        [[package]]
        name = "leafwing-input-manager"
        source = "registry+https://github.com/rust-lang/crates.io-index"
        [[package]]
        name = "time"
        source = "registry+https://github.com/rust-lang/crates.io-index"
        [[package]]
        name = "backstage_ui"
        source = "git+https://example.invalid/bevy_backstage#0123"
        [[package]]
        name = "backstage_scene"
        [[patch.unused]]
        name = "spare"
        source = "git+https://example.invalid/spare#0123"
    "#;

    #[test]
    fn fetched_packages_are_libraries_unless_known_better() {
        let owners = sort(LOCK_FILE, "time-0123456789abcdef");
        assert_eq!(owners["leafwing_input_manager"], Owner::Library);
        assert_eq!(owners["backstage_ui"], Owner::Editor);
        assert_eq!(owners["backstage_scene"], Owner::Library);
        assert_eq!(owners.get("bevy_jam"), None);
        assert_eq!(owners.get("time"), None);
        assert_eq!(owners.get("spare"), None);
        assert_eq!(sort(&LOCK_FILE.replace('\n', "\r\n"), "time"), owners);
    }

    #[test]
    fn the_engine_and_the_editor_need_no_lock_file() {
        for lock_file in ["", "not [ toml"] {
            let owners = sort(lock_file, "jam");
            assert_eq!(owners["bevy_transform"], Owner::Engine);
            assert_eq!(owners["backstage_play"], Owner::Editor);
            assert_eq!(owners["bevy_rapier3d"], Owner::Library);
        }
    }
}
