//! What a project's settings say about the game that ships.

use std::{fs, io, path::Path};

use backstage_format::{
    Location, Problem, Value, ValueKind,
    names::{normal_path, suggestion},
};

const VERSION: u32 = 1;
const GAME_FIELDS: [&str; 2] = ["start_scene", "tags"];

#[derive(Default)]
pub(crate) struct Settings {
    /// An asset path, and where the file gives it.
    pub start_scene: Option<(String, Location)>,
    /// The editor keeps what it does not know, so a misspelt field would have no effect and no error.
    pub unknown: Vec<Problem>,
}

pub(crate) fn read(file: &Path) -> Result<Settings, Problem> {
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Settings::default()),
        read => read.map_err(|it| Problem::new(it.to_string()))?,
    };
    let text = backstage_format::decode(&bytes)?;
    let whole = Value::parse(&text)?;
    let place = |it: &Value| Location::of(&text, it.offset());
    let at = |it: &Value, why: String| Problem::new(why).in_file(None, Some(place(it)));

    let version = whole.get("version");
    if version.and_then(|it| it.text().parse().ok()) != Some(VERSION) {
        let why = format!("it needs `version: {VERSION}`, which is all that this editor reads");
        return Err(at(version.unwrap_or(&whole), why));
    }
    let pages = whole.get("pages").filter(|it| it.kind() == ValueKind::Map);
    let pages = pages.ok_or_else(|| {
        at(
            &whole,
            "it needs `pages`, a map from titles to values".into(),
        )
    })?;

    let mut settings = Settings::default();
    for page in pages.items() {
        let title = page.label().unwrap_or_default();
        for field in page.value().items() {
            let (Some(key), Some(name)) = (field.key(), field.label()) else {
                continue;
            };
            let why = match (&*title, &*name) {
                ("Game", "start_scene") => {
                    let value = field.value();
                    let path = value
                        .as_path()
                        .ok_or_else(|| at(value, value.complaint("a path in double quotes")))?;
                    settings.start_scene = Some((normal_path(path.trim()), place(value)))
                        .filter(|it| !it.0.is_empty());
                    continue;
                }
                ("Game", name) if !GAME_FIELDS.contains(&name) => {
                    format!(
                        "`Game` has no setting `{name}`{}",
                        suggestion(name, GAME_FIELDS)
                    )
                }
                // A game's own page may have any field, but hardly this one.
                (_, "start_scene") => {
                    format!("the start scene belongs on the page `Game`, not on `{title}`")
                }
                _ => continue,
            };
            settings.unknown.push(at(key, why));
        }
    }
    Ok(settings)
}
