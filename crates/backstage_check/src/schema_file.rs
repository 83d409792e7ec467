//! The file in which a game commits its type schema.

use std::{collections::BTreeMap, fs, io, path::Path};

use backstage_format::{Location, Problem, schema::Schema};
use serde::{Deserialize, Serialize};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Head {
    version: u64,
}

/// Reads it. There is no schema if the file is missing, or has no types yet.
pub fn read(file: &Path) -> Result<Option<Schema>, Problem> {
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|it| Problem::new(format!("the schema cannot be read: {it}")))?,
    };
    let text = backstage_format::decode(&bytes)?;
    let damaged = |error: serde_json::Error| {
        let place = Location {
            line: error.line(),
            column: error.column().max(1),
        };
        Problem::new(format!("the schema is damaged: {error}")).in_file(None, Some(place))
    };
    match serde_json::from_str(&text).map_err(damaged)? {
        Head {
            version: ..=VERSION,
        } => {
            let schema: Schema = serde_json::from_str(&text).map_err(damaged)?;
            Ok(Some(schema).filter(|it| !it.types.is_empty()))
        }
        Head { version } => Err(Problem::new(format!(
            "the schema has version {version}, and this build reads up to {VERSION}; update bevy_backstage"
        ))),
    }
}

/// Its text, with a line for each type, so that a diff shows which have changed.
pub fn text(schema: &Schema) -> String {
    fn table(name: &str, rows: &BTreeMap<String, impl Serialize>) -> String {
        let row = |(key, value)| {
            Some(format!(
                "\n{}:{}",
                serde_json::to_string(key).ok()?,
                serde_json::to_string(value).ok()?
            ))
        };
        format!(
            ",\n\"{name}\":{{{}\n}}",
            Vec::from_iter(rows.iter().filter_map(row)).join(",")
        )
    }
    let tables = [
        table("components", &schema.components),
        table("resources", &schema.resources),
        table("assets", &schema.assets),
        table("renamed", &schema.renamed),
        table("types", &schema.types),
    ];
    format!("{{\"version\":{VERSION}{}}}\n", tables.concat())
}
