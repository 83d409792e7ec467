//! The value of an asset: one that a scene embeds, or the one that a file such as a
//! `*.material.ron` consists of.

use std::sync::Arc;

use crate::{
    FormatError, Location, SceneText, VERSION, Value, quote,
    splice::{self, INDENT},
    table::{Row, TableKind},
};

impl SceneText {
    /// The text of a file that holds one asset. Fails if `value` is not one value.
    pub fn asset_file(type_name: &str, value: &str) -> Result<Self, FormatError> {
        let (type_name, value) = (quote(type_name), lay_out(&Value::parse(value)?, 1));
        Self::parse(&format!(
            "(\n{INDENT}version: {VERSION},\n{INDENT}type: {type_name},\n{INDENT}value: {value},\n)\n"
        ))
    }

    /// The type's name and the value's text of the embedded asset `id`, or with no id those of the
    /// asset that the file consists of.
    pub fn asset_value(&self, id: Option<&str>) -> Option<(&str, &str)> {
        match id {
            Some(id) => self.asset(id).map(|it| (it.type_name(), it.value())),
            None => (self.frame.header.asset.as_ref()).map(|(name, value, _)| (&**name, &**value)),
        }
    }

    /// Where byte `offset` of the file's own asset stands in the file.
    pub fn locate_asset_value(&self, offset: usize) -> Option<Location> {
        let (_, value, place) = self.frame.header.asset.as_ref()?;
        Some(place.after(value.get(..offset)?))
    }

    /// Replaces an [asset's value](Self::asset_value), if there is one. Fails, changing nothing, if
    /// `text` is not one value.
    pub fn set_asset_value(&mut self, id: Option<&str>, text: &str) -> Result<(), FormatError> {
        let value = Value::parse(text)?;
        if self
            .asset_value(id)
            .is_none_or(|(_, old)| old == value.text)
        {
            return Ok(());
        }
        let Some(row) = id.and_then(|id| self.assets.get(id)) else {
            self.set_top_field("value", Some(lay_out(&value, 1)), &["type"]);
            return Ok(());
        };
        let text = splice::replace(&row.entry.text, row.value.clone(), value.text);
        let new =
            Row::parse(TableKind::Assets, &text, None).map_err(|fault| fault.locate(&text))?;
        Arc::make_mut(&mut self.assets).replace(new);
        Ok(())
    }
}

/// Longer than this, a group that stands on one line is spread over several.
const LONGEST_LINE: usize = 100;

/// Gives each field of the asset, and each item of a long group, a line, so that a diff shows what
/// was edited. A group that has lines already keeps its layout and its comments.
fn lay_out(value: &Value, depth: usize) -> String {
    let is_plain = !value.text.contains('\n') && !value.text.contains("/*");
    let is_crowded = depth == 1 || value.text.len() > LONGEST_LINE;
    let part = |from: usize, to: usize| &value.text[from - value.start..to - value.start];
    if value.items.is_empty() || (is_plain && !is_crowded) {
        return value.text.to_owned();
    }
    let (mut text, mut copied) = (
        part(value.start, value.inner_start).to_owned(),
        value.inner_start,
    );
    for item in &value.items {
        let inner = lay_out(&item.value, depth + 1);
        text += &match is_plain {
            true => format!(
                "\n{}{}{inner},",
                INDENT.repeat(depth + 1),
                part(item.body_start(), item.value.start)
            ),
            false => format!("{}{inner}", part(copied, item.value.start)),
        };
        copied = item.value.end();
    }
    text + &match is_plain {
        true => format!(
            "\n{}{}",
            INDENT.repeat(depth),
            part(value.end() - 1, value.end())
        ),
        false => part(copied, value.end()).to_owned(),
    }
}
