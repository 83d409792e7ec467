//! What a plugin gives the palette.

use bevy::prelude::*;

/// One thing that the palette can find.
#[derive(Clone, Debug)]
pub struct PaletteItem {
    pub(super) icon: &'static str,
    /// The label, the detail and the keywords, with spaces between. A search runs over all.
    pub(super) text: String,
    label_bytes: usize,
    /// Where the keywords start.
    pub(super) shown_bytes: usize,
    key: u64,
    pub(super) is_enabled: bool,
}

impl PaletteItem {
    /// An item with this icon and label.
    pub fn new(icon: &'static str, label: impl Into<String>) -> Self {
        let text = label.into();
        Self {
            icon,
            label_bytes: text.len(),
            shown_bytes: text.len(),
            text,
            key: 0,
            is_enabled: true,
        }
    }

    /// Adds dim words after the label, such as a category or a folder. They are searched too.
    #[must_use]
    pub fn detail(mut self, detail: &str) -> Self {
        let shown = self.label_bytes..self.shown_bytes;
        self.text.replace_range(shown, &format!(" {detail}"));
        self.shown_bytes = self.label_bytes + 1 + detail.len();
        self
    }

    /// Adds words that find it, but do not show.
    #[must_use]
    pub fn keywords(mut self, keywords: &str) -> Self {
        self.text.extend([" ", keywords]);
        self
    }

    /// Gives it a number by which its source knows it.
    #[must_use]
    pub fn with_key(mut self, key: u64) -> Self {
        self.key = key;
        self
    }

    /// Says whether it can be chosen. One that cannot is dim, and comes last.
    #[must_use]
    pub fn enabled(mut self, is_enabled: bool) -> Self {
        self.is_enabled = is_enabled;
        self
    }

    /// Its label.
    pub fn label(&self) -> &str {
        &self.text[..self.label_bytes]
    }

    /// What [`Self::detail`] added.
    pub fn details(&self) -> &str {
        self.text
            .get(self.label_bytes + 1..self.shown_bytes)
            .unwrap_or_default()
    }

    /// What [`Self::with_key`] set.
    pub fn key(&self) -> u64 {
        self.key
    }
}

/// The items of a source. The palette takes as many in each frame as it has time for.
pub struct PaletteItems(pub(super) Box<dyn FnMut(&World) -> Option<PaletteItem> + Send + Sync>);

impl PaletteItems {
    /// A few items that are known at once.
    pub fn all(items: impl IntoIterator<Item = PaletteItem>) -> Self {
        let mut items = Vec::from_iter(items).into_iter();
        Self::lazy(move |_| items.next())
    }

    /// Many items, or slow ones: `next` makes one at a time, until it returns none.
    pub fn lazy(next: impl FnMut(&World) -> Option<PaletteItem> + Send + Sync + 'static) -> Self {
        Self(Box::new(next))
    }
}

/// A kind of thing that the command palette finds. Add one with
/// [`add_palette_source`](crate::UiAppExt::add_palette_source).
pub trait PaletteSource: Send + Sync + 'static {
    /// What its items are, as in "Entities".
    fn title(&self) -> &str;

    /// The character that, typed first, leaves out the other sources.
    fn prefix(&self) -> Option<char> {
        None
    }

    /// Its items. Called once each time that the palette opens.
    fn list(&self, world: &World) -> PaletteItems;

    /// A few words for the right end of an item's row. Called only for rows in sight.
    fn note(&self, _world: &World, _item: &PaletteItem) -> String {
        String::new()
    }

    /// A line on what choosing an item does. Called only for the highlighted one.
    fn help(&self, _world: &World, _item: &PaletteItem) -> String {
        String::new()
    }

    /// Acts on an item, after the palette has closed. `is_shifted` says that Shift was held.
    fn choose(&self, world: &mut World, item: &PaletteItem, is_shifted: bool);
}
