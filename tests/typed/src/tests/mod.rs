//! Generated code and the checker, each against the loader.

mod checking;
mod spawning;

use backstage_check::schema_file;
use backstage_runtime::{prelude::*, scene::schema_of};
use backstage_testing::Harness;

/// A shipped game with no systems of its own.
fn game() -> Harness {
    Harness::builder()
        .assets_from(crate::ASSETS)
        .start_without_editor(|app| {
            app.add_plugins(RuntimePlugins)
                .register_baker::<crate::orchard::Fence>();
        })
}

/// Set `BACKSTAGE_WRITE_DOCS=1` to have this write the schema instead.
#[test]
fn the_committed_schema_has_this_crate_as_it_is() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/backstage.schema.json");
    let is_used = |name: &str| {
        name.starts_with("backstage_typed")
            || !name.starts_with("backstage_")
            || name.starts_with("backstage_runtime")
            || name.starts_with("backstage_scene")
    };
    let schema = schema_of(game().world(), is_used);
    if std::env::var_os("BACKSTAGE_WRITE_DOCS").is_some() {
        return std::fs::write(file, schema_file::text(&schema)).unwrap();
    }
    let committed = schema_file::read(file.as_ref()).unwrap().unwrap();
    // Bevy's own types come and go with its features.
    for (name, ty) in schema
        .types
        .iter()
        .filter(|it| it.0.starts_with("backstage_"))
    {
        assert_eq!(committed.types.get(name), Some(ty), "{name}");
    }
}
