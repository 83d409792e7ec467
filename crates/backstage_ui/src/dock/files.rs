//! `.backstage/layouts.ron`, and the files that layouts are exported to.

use std::collections::BTreeMap;

use backstage_core::settings_file::{self, SettingsFile};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Layout;

/// How the name of an exported layout ends.
pub(crate) const LAYOUT_EXTENSION: &str = ".layout.ron";

#[derive(Default, Serialize, Deserialize)]
struct LayoutsFile {
    version: u32,
    #[serde(default)]
    current: Option<Layout>,
    #[serde(default)]
    named: BTreeMap<String, Layout>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct ExportedLayout {
    version: u32,
    pub layout: Layout,
}

impl SettingsFile for LayoutsFile {
    const NAME: &str = "layouts.ron";
    const VERSION: u32 = 1;

    fn parse(text: &str) -> Result<Self, String> {
        ron::from_str(text).map_err(|it| it.to_string())
    }

    fn to_text(&self) -> String {
        settings_file::pretty(self)
    }
}

impl SettingsFile for ExportedLayout {
    const NAME: &str = LAYOUT_EXTENSION;
    const VERSION: u32 = 1;

    fn parse(text: &str) -> Result<Self, String> {
        ron::from_str(text).map_err(|it| it.to_string())
    }

    fn to_text(&self) -> String {
        settings_file::pretty(self)
    }
}

impl ExportedLayout {
    pub fn new(layout: Layout) -> Self {
        let version = Self::VERSION;
        Self { version, layout }
    }
}

/// The layouts that the user has named, and the changes that have yet to reach the file.
#[derive(Resource, Default)]
pub(crate) struct Layouts {
    named: BTreeMap<String, Layout>,
    /// Each is to the layout with this name, or with none to the current one.
    unsaved: BTreeMap<Option<String>, Option<Layout>>,
}

impl Layouts {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Layout> {
        self.named.get(name)
    }

    pub(super) fn set(&mut self, name: &str, layout: Option<Layout>) {
        set(&mut self.named, name.to_owned(), layout.clone());
        self.unsaved.insert(Some(name.to_owned()), layout);
    }

    pub(super) fn set_current(&mut self, layout: Option<Layout>) {
        self.unsaved.insert(None, layout);
    }
}

fn set(named: &mut BTreeMap<String, Layout>, name: String, layout: Option<Layout>) {
    match layout {
        Some(layout) => named.insert(name, layout),
        None => named.remove(&name),
    };
}

/// Reads the named layouts, and returns the current one.
pub(super) fn load(world: &mut World) -> Option<Layout> {
    let file = settings_file::read::<LayoutsFile>(world);
    world.resource_mut::<Layouts>().named = file.named;
    file.current
}

pub(super) fn save(world: &mut World) {
    let unsaved = std::mem::take(&mut world.resource_mut::<Layouts>().unsaved);
    if unsaved.is_empty() {
        return;
    }
    settings_file::update(world, |file: &mut LayoutsFile| {
        file.version = LayoutsFile::VERSION;
        for (name, layout) in unsaved {
            match name {
                Some(name) => set(&mut file.named, name, layout),
                None => file.current = layout,
            }
        }
    });
}

pub(super) fn plugin(app: &mut App) {
    settings_file::check_on_opening::<LayoutsFile>(app);
    app.init_resource::<Layouts>();
}
