//! The strings of a file that may be paths of assets.
//!
//! Only a value's type tells a path from other text, and the type may be unknown. So this offers
//! every string of a value, and leaves the choice to a caller who knows which files there are.

use std::sync::Arc;

use crate::{
    Record, SceneText, Value, quote, splice,
    table::{Row, TableKind},
};

type Rename<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

fn find(value: &Value, visit: &mut impl FnMut(&Value)) {
    // These hold ids.
    if !matches!(value.name, "Entity" | "Asset" | "Uuid") {
        visit(value);
        value.items.iter().for_each(|item| find(&item.value, visit));
    }
}

/// The text of a value with its strings renamed, unless none is.
fn renamed(text: &str, rename: Rename) -> Option<String> {
    let value = Value::parse(text.contains('"').then_some(text)?).ok()?;
    let (mut new, mut copied) = (String::new(), 0);
    find(&value, &mut |part| {
        if let Some(path) = part.as_path().and_then(|it| rename(&it)) {
            new += &text[copied..part.start];
            new += &quote(&path);
            copied = part.end();
        }
    });
    (copied > 0).then(|| new + &text[copied..])
}

fn renamed_record(record: &Record, rename: Rename) -> Option<Record> {
    let mut new = None;
    if let Some(path) = record.prefab().and_then(&mut *rename) {
        new.get_or_insert_with(|| record.clone())
            .set_prefab(Some(&path));
    }
    for (name, value) in record.components() {
        if let Some(value) = renamed(value, rename) {
            // Only a string has changed in a value that parsed.
            let _ = new
                .get_or_insert_with(|| record.clone())
                .set_component(name, &value);
        }
    }
    new
}

impl SceneText {
    /// Calls `visit` with each string that may be the path of an asset, label included.
    pub fn visit_paths(&self, mut visit: impl FnMut(&str)) {
        self.clone().rename_paths(|path| {
            visit(path);
            None
        });
    }

    /// Replaces each such string for which `rename` gives another. Returns whether there was one.
    pub fn rename_paths(&mut self, mut rename: impl FnMut(&str) -> Option<String>) -> bool {
        let before = self.clone();
        for record in before
            .records()
            .filter_map(|it| renamed_record(it, &mut rename))
        {
            self.replace(record);
        }
        for row in before.assets.rows() {
            let value = renamed(&row.entry.text[row.value.clone()], &mut rename);
            let text = value.map(|it| splice::replace(&row.entry.text, row.value.clone(), &it));
            if let Some(Ok(row)) = text.map(|it| Row::parse(TableKind::Assets, &it, None)) {
                Arc::make_mut(&mut self.assets).replace(row);
            }
        }
        for (name, value) in before.resources() {
            renamed(value, &mut rename).map(|it| self.set_resource(name, &it));
        }
        if let Some(value) = before
            .asset_value(None)
            .and_then(|(_, it)| renamed(it, &mut rename))
        {
            self.set_top_field("value", Some(value), &["type"]);
        }
        if let Some(path) = before.world().and_then(&mut rename) {
            self.set_world(Some(&path));
        }
        !self.is_same(&before)
    }
}
