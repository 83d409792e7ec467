//! The text of Bevy's `.meta` files. An edit changes one value, and keeps comments and all else.

use std::{fs, io, ops::Range, sync::Arc};

use backstage_core::{asset_folder::AssetFolder, loaders::loader_for};
use backstage_format::Value;
use bevy::{asset::ErasedAssetLoader, prelude::*, tasks::futures::now_or_never};

use super::sampler::{is_valid, sampler_in};
use crate::files::meta_of;

const MOST_BYTES: u64 = 1 << 20;

/// The bytes of the `.meta` of a file, if it has one.
pub(super) fn bytes_of(world: &World, path: &str) -> Result<Option<Vec<u8>>, String> {
    let file = world.resource::<AssetFolder>().locate(&meta_of(path));
    match fs::metadata(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(it) if it.len() > MOST_BYTES || !it.is_file() => {
            Err(format!("`{}` is not a small file", meta_of(path)))
        }
        _ => fs::read(file)
            .map(Some)
            .map_err(|it| format!("`{}` cannot be read: {it}", meta_of(path))),
    }
}

/// The settings of one file, which its loader accepts.
pub(super) struct Meta {
    pub text: String,
    /// Whether they are in a file, and not the defaults.
    pub is_stored: bool,
    pub loader: Arc<dyn ErasedAssetLoader>,
}

/// The parsed text, and where that begins: after any `#![enable(..)]`.
fn parse(text: &str) -> Result<(Value<'_>, usize), String> {
    let start = text
        .rfind("#![")
        .and_then(|at| Some(at + text[at..].find(']')? + 1))
        .unwrap_or(0);
    Ok((
        Value::parse(&text[start..]).map_err(|it| it.to_string())?,
        start,
    ))
}

impl Meta {
    /// None if the game has no loader for the file.
    pub fn read(world: &World, path: &str) -> Result<Option<Self>, String> {
        let Some(bytes) = bytes_of(world, path)? else {
            return Ok(loader_for(world, path).map(|loader| Self {
                text: String::from_utf8_lossy(&loader.default_meta().serialize()).into_owned()
                    + "\n",
                is_stored: false,
                loader,
            }));
        };
        let name = meta_of(path);
        let damaged = |why: String| format!("`{name}` is damaged: {why}");
        // Bevy reads nothing else.
        let text = String::from_utf8(bytes)
            .ok()
            .filter(|it| !it.starts_with('\u{feff}'));
        let text =
            text.ok_or_else(|| damaged("it has to be UTF-8, without a byte-order mark".into()))?;
        let (whole, _) = parse(&text).map_err(damaged)?;
        let action = whole
            .get("asset")
            .ok_or_else(|| damaged("it has no `asset`".into()))?;
        match action.name() {
            "Process" => {
                return Err(format!(
                    "`{name}` hands the file to a processor; edit it as text"
                ));
            }
            "Ignore" => return Err(format!("`{name}` tells Bevy to ignore the file")),
            _ => {}
        }
        let loader = action
            .get("loader")
            .and_then(Value::as_str)
            .ok_or_else(|| damaged("it names no loader".into()))?;
        let found = now_or_never(
            world
                .resource::<AssetServer>()
                .get_asset_loader_with_type_name(&loader),
        );
        let loader = found
            .and_then(Result::ok)
            .ok_or_else(|| format!("`{name}` names `{loader}`, a loader that this game lacks"))?;
        loader
            .deserialize_meta(text.as_bytes())
            .map_err(|it| damaged(it.to_string()))?;
        Ok(Some(Self {
            text,
            is_stored: true,
            loader,
        }))
    }

    fn places(&self) -> Vec<(String, Range<usize>)> {
        let Ok((whole, start)) = parse(&self.text) else {
            return Vec::new();
        };
        let items = whole
            .get("asset")
            .and_then(|it| it.get("settings"))
            .map_or(&[][..], Value::items);
        let place = |it: &Value| start + it.offset()..start + it.offset() + it.text().len();
        items
            .iter()
            .filter_map(|it| Some((it.label()?.into_owned(), place(it.value()))))
            .collect()
    }

    /// The name and the text of each setting.
    pub fn settings(&self) -> Vec<(String, String)> {
        self.places()
            .into_iter()
            .map(|(name, at)| (name, self.text[at].to_owned()))
            .collect()
    }

    /// On an error nothing has changed.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let value = Value::parse(value)
            .map_err(|it| format!("`{name}`: {it}"))?
            .text();
        let (places, mut text) = (self.places(), self.text.clone());
        let defaults = Self {
            text: String::from_utf8_lossy(&self.loader.default_meta().serialize()).into_owned(),
            is_stored: false,
            loader: self.loader.clone(),
        };
        let known = Vec::from_iter(defaults.places().into_iter().map(|it| it.0));
        match (places.iter().find(|it| it.0 == name), places.last()) {
            (Some((_, place)), _) => text.replace_range(place.clone(), value),
            // One that a file may leave out.
            (None, Some((_, last))) if known.iter().any(|it| it == name) => {
                text.insert_str(last.end, &format!(", {name}: {value}"))
            }
            (None, _) => {
                return Err(format!(
                    "it has no setting `{name}`, only: {}",
                    known.join(", ")
                ));
            }
        }
        (self.loader.deserialize_meta(text.as_bytes()))
            .map_err(|it| format!("`{name}` cannot be `{value}`: {it}"))?;
        if sampler_in(value).is_some_and(|it| !is_valid(&it)) {
            return Err("an `anisotropy_clamp` is 1, or up to 16 with all filters `Linear`".into());
        }
        self.text = text;
        Ok(())
    }
}
