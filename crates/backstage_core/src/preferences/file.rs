//! The text of `.backstage/preferences.ron`, and of the project's `backstage.project.ron`.
//!
//! Values stay text until a page asks for them, so those of pages and fields that this build does
//! not have are written back as they were.

use std::fmt::Write;

use backstage_format::{Value, ValueKind, files::PROJECT_FILE, quote, rewrite};
use indexmap::IndexMap;

use crate::settings_file::SettingsFile;

/// Stands for the value of a page that is not a struct with named fields.
pub(super) const WHOLE: &str = "";

/// The text of each field's value, by the field's name.
pub(super) type Fields = IndexMap<String, String>;

#[derive(Default)]
pub(super) struct PagesFile<const IS_SHARED: bool> {
    pub pages: IndexMap<String, Fields>,
    /// What else stands beside `version` and `pages`.
    others: Fields,
    /// The pages that stay when they are empty, for the comments in them.
    commented: Vec<String>,
    /// The text as it was read, and as it would have been written.
    source: Option<[String; 2]>,
}

fn fields(value: &Value) -> Fields {
    let items = value.items().iter();
    items
        .filter_map(|it| Some((it.label()?.into_owned(), it.value().text().to_owned())))
        .collect()
}

impl<const IS_SHARED: bool> SettingsFile for PagesFile<IS_SHARED> {
    const NAME: &str = if IS_SHARED {
        PROJECT_FILE
    } else {
        "preferences.ron"
    };
    const IS_SHARED: bool = IS_SHARED;
    const VERSION: u32 = 1;

    fn parse(text: &str) -> Result<Self, String> {
        let whole = Value::parse(text).map_err(|it| it.to_string())?;
        let listed = whole.get("pages").filter(|it| it.kind() == ValueKind::Map);
        let listed = listed.ok_or("it needs `pages`, a map from titles to values")?;
        let (mut pages, mut commented) = (IndexMap::new(), Vec::new());
        for page in listed.items() {
            let title = page.label().unwrap_or_default().into_owned();
            let value = page.value();
            let fields = match value.is_struct() && value.name().is_empty() {
                true => fields(value),
                false => [(WHOLE.to_owned(), value.text().to_owned())].into(),
            };
            if IS_SHARED && ["//", "/*"].iter().any(|it| value.text().contains(it)) {
                commented.push(title.clone());
            }
            pages.insert(title, fields);
        }
        let mut others = fields(&whole);
        others.retain(|name, _| name != "version" && name != "pages");
        let mut file = Self {
            pages,
            others,
            commented,
            source: None,
        };
        file.source = IS_SHARED.then(|| [text.to_owned(), file.plain_text()]);
        Ok(file)
    }

    fn to_text(&self) -> String {
        let text = self.plain_text();
        // So that a team's comments stay, and its diffs are small.
        let kept = self.source.as_ref().and_then(|[source, before]| {
            let whole = Value::parse(source).ok()?;
            let (start, end) = (whole.offset(), whole.offset() + whole.text().len());
            let new = rewrite(whole.text(), before, &text).ok()?;
            Some(format!("{}{new}{}", &source[..start], &source[end..]))
        });
        kept.unwrap_or(text)
    }
}

impl<const IS_SHARED: bool> PagesFile<IS_SHARED> {
    /// Takes apart a struct that was typed with its name, and so was read as a whole. Call it before any change.
    pub fn divide(&mut self, title: &str) {
        if let Some(page) = self.pages.get_mut(title)
            && let Some(whole) = page.shift_remove(WHOLE)
        {
            page.extend(Value::parse(&whole).iter().flat_map(fields));
            let source = self.source.take();
            self.source = source.map(|[source, _]| [source, self.plain_text()]);
        }
    }

    fn plain_text(&self) -> String {
        let is_written = |(title, fields): &(&String, &Fields)| {
            !fields.is_empty() || self.commented.contains(title)
        };
        let mut text = format!("(\n    version: {},\n    pages: {{\n", Self::VERSION);
        for (title, fields) in self.pages.iter().filter(is_written) {
            let title = quote(title);
            if let Some(value) = fields.get(WHOLE).filter(|_| fields.len() == 1) {
                _ = writeln!(text, "        {title}: {value},");
                continue;
            }
            _ = writeln!(text, "        {title}: (");
            for (name, value) in fields.iter().filter(|(name, _)| *name != WHOLE) {
                _ = writeln!(text, "            {name}: {value},");
            }
            text += "        ),\n";
        }
        text += "    },\n";
        for (name, value) in &self.others {
            _ = writeln!(text, "    {name}: {value},");
        }
        text += ")\n";
        text
    }
}
