//! The kinds of file that the asset browser knows, and the files that are selected in it.

use std::{any::TypeId, fmt, sync::Arc};

use backstage_core::{
    action::{ActionError, Availability},
    asset_folder::split_label,
    selection::Selection,
};
use backstage_undo::Value;
use bevy::prelude::*;

use crate::icons;

type Template = dyn Fn(&mut World) -> Result<Vec<u8>, String> + Send + Sync;
type Opener = dyn Fn(&mut World, &str) + Send + Sync;
type Follower = dyn Fn(&mut World, &str, &str) + Send + Sync;
type Placer = fn(&mut World, &str) -> Result<(TypeId, Value), ActionError>;
type Previewer = dyn Fn(&mut egui::Ui, &mut World, &str) + Send + Sync;

/// A kind of file, told by the end of its name.
#[derive(Clone)]
pub struct AssetKind {
    label: &'static str,
    extensions: Vec<&'static str>,
    icon: &'static str,
    templates: Vec<(String, Arc<Template>)>,
    opener: Option<Arc<Opener>>,
    follower: Option<Arc<Follower>>,
    previewer: Option<Arc<Previewer>>,
    placer: Option<Placer>,
    giver: Option<&'static str>,
    /// How the labels of the parts of other files begin that are of this kind.
    part: Option<&'static str>,
}

impl AssetKind {
    /// Files whose names end in a dot and one of `extensions`, in any case. New ones get the first.
    pub fn new(label: &'static str, extensions: impl IntoIterator<Item = &'static str>) -> Self {
        let extensions = extensions.into_iter().map(|it| it.trim_start_matches('.'));
        Self {
            label,
            extensions: extensions.collect(),
            icon: icons::FILE,
            templates: Vec::new(),
            opener: None,
            follower: None,
            previewer: None,
            placer: None,
            giver: None,
            part: None,
        }
    }

    /// Gives it one of the [`icons`].
    #[must_use]
    pub fn with_icon(mut self, icon: &'static str) -> Self {
        self.icon = icon;
        self
    }

    /// Lists it in the browser's Create menu. A new file has these contents.
    #[must_use]
    pub fn with_template(self, contents: impl Into<Vec<u8>>) -> Self {
        let (label, contents) = (self.label, contents.into());
        self.with_named_template(label, move |_| Ok(contents.clone()))
    }

    /// Adds an item to the Create menu, with a function that gives a new file's contents.
    #[must_use]
    pub fn with_named_template(
        mut self,
        name: impl Into<String>,
        contents: impl Fn(&mut World) -> Result<Vec<u8>, String> + Send + Sync + 'static,
    ) -> Self {
        self.templates.push((name.into(), Arc::new(contents)));
        self
    }

    /// Says what a double click does. The function gets the file's asset path.
    #[must_use]
    pub fn on_open(mut self, open: impl Fn(&mut World, &str) + Send + Sync + 'static) -> Self {
        self.opener = Some(Arc::new(open));
        self
    }

    /// Tells a tool that has such a file open when the browser has renamed or moved it. The function
    /// gets the old asset path and the new.
    #[must_use]
    pub fn on_move(
        mut self,
        follow: impl Fn(&mut World, &str, &str) + Send + Sync + 'static,
    ) -> Self {
        self.follower = Some(Arc::new(follow));
        self
    }

    /// Calls the function of [`on_move`](Self::on_move), if it has one.
    pub fn follow_move(&self, world: &mut World, from: &str, to: &str) {
        self.follower.as_ref().inspect(|it| it(world, from, to));
    }

    /// Has the inspector draw this for a selected file, in place of its text. The function gets the
    /// file's asset path.
    #[must_use]
    pub fn with_preview(
        mut self,
        show: impl Fn(&mut egui::Ui, &mut World, &str) + Send + Sync + 'static,
    ) -> Self {
        self.previewer = Some(Arc::new(show));
        self
    }

    /// Lets such a file be dropped into a scene. The function gets its asset path, and gives the new
    /// entity's component, as [`Edit::component`](backstage_undo::Edit::component) does.
    #[must_use]
    pub fn on_place(mut self, component: Placer) -> Self {
        self.placer = Some(component);
        self
    }

    /// Has such a file, dropped on an entity's row, given to that entity by an action. The action takes
    /// `path` and `entities`.
    #[must_use]
    pub fn given_by(mut self, action: &'static str) -> Self {
        self.giver = Some(action);
        self
    }

    /// The action of [`given_by`](Self::given_by), if it has one.
    pub fn giver(&self) -> Option<&'static str> {
        self.giver
    }

    /// Counts those parts of other files as this kind whose labels begin so, as `Material` does in
    /// `ship.glb#Material0`.
    #[must_use]
    pub fn with_parts(mut self, label: &'static str) -> Self {
        self.part = Some(label);
        self
    }

    /// The function of [`on_place`](Self::on_place), if it has one.
    pub fn placer(&self) -> Option<Placer> {
        self.placer
    }

    /// Draws its own preview of a file, and returns whether it has one.
    pub fn preview(&self, ui: &mut egui::Ui, world: &mut World, path: &str) -> bool {
        self.previewer
            .as_ref()
            .inspect(|show| show(ui, world, path))
            .is_some()
    }

    /// Its name, such as "Image".
    pub fn label(&self) -> &'static str {
        self.label
    }

    /// Its icon.
    pub fn icon(&self) -> &'static str {
        self.icon
    }

    /// How the names of its files end, without the first dot.
    pub fn extensions(&self) -> &[&'static str] {
        &self.extensions
    }

    /// The names of its templates.
    pub fn templates(&self) -> impl Iterator<Item = &str> {
        self.templates.iter().map(|(name, _)| name.as_str())
    }

    /// The contents of a new file, if it has a template of this name.
    pub fn contents(&self, world: &mut World, template: &str) -> Option<Result<Vec<u8>, String>> {
        let found = self
            .templates
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(template));
        found.map(|(_, contents)| contents(world))
    }

    /// Does what a double click does, and returns whether that is anything.
    pub fn open(&self, world: &mut World, path: &str) -> bool {
        self.opener
            .as_ref()
            .inspect(|open| open(world, path))
            .is_some()
    }

    /// How many bytes at the end of a name are a dot and one of its extensions.
    pub fn ending_of(&self, name: &str) -> Option<usize> {
        let ends_in = |extension: &&&str| {
            let dot = name.len().checked_sub(extension.len() + 1);
            dot.is_some_and(|dot| {
                name.as_bytes()[dot] == b'.'
                    && name.as_bytes()[dot + 1..].eq_ignore_ascii_case(extension.as_bytes())
            })
        };
        self.extensions
            .iter()
            .filter(ends_in)
            .map(|it| it.len() + 1)
            .max()
    }
}

impl fmt::Debug for AssetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AssetKind").field(&self.label).finish()
    }
}

/// The registry of [`AssetKind`]s. A clone is cheap, and can go to another thread.
#[derive(Resource, Clone, Debug, Default, Deref)]
pub struct AssetKinds(Arc<Vec<AssetKind>>);

impl AssetKinds {
    /// Adds a kind. One with the label of another adds its extensions, templates and opener to that.
    pub fn add(&mut self, kind: AssetKind) {
        let kinds = Arc::make_mut(&mut self.0);
        let Some(known) = kinds.iter_mut().find(|it| it.label == kind.label) else {
            return kinds.push(kind);
        };
        let new = kind
            .extensions
            .into_iter()
            .filter(|it| !known.extensions.contains(it));
        known.extensions.extend(Vec::from_iter(new));
        known.templates.extend(kind.templates);
        known.opener = kind.opener.or(known.opener.take());
        known.follower = kind.follower.or(known.follower.take());
        known.previewer = kind.previewer.or(known.previewer.take());
        known.placer = kind.placer.or(known.placer);
        known.giver = kind.giver.or(known.giver);
        known.part = kind.part.or(known.part);
    }

    /// The position of a file's kind. The longest extension counts, and of equal ones the last added.
    pub fn position_of(&self, name: &str) -> Option<usize> {
        let endings = self
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((it.ending_of(name)?, at)));
        endings.max().map(|(_, at)| at)
    }

    /// The kind of the file with this name or path.
    pub fn of(&self, name: &str) -> Option<&AssetKind> {
        self.get(self.position_of(name)?)
    }

    /// The kind of a file, or of the [part](AssetKind::with_parts) of one that an asset path names.
    pub fn of_asset(&self, path: &str) -> Option<&AssetKind> {
        match split_label(path).1 {
            Some(label) => self
                .iter()
                .find(|it| it.part.is_some_and(|it| label.starts_with(it))),
            None => self.of(path),
        }
    }

    /// A name as its stem and its whole extension, with the dot.
    pub fn split<'a>(&self, name: &'a str) -> (&'a str, &'a str) {
        let known = self
            .of(name)
            .and_then(|it| it.ending_of(name))
            .map(|it| name.len() - it);
        let last = name
            .rfind(['.', '/'])
            .filter(|at| name[*at..].starts_with('.'));
        name.split_at(known.or(last).filter(|it| *it > 0).unwrap_or(name.len()))
    }
}

/// What the asset browser draws into the inspector. Without that plugin there is no such resource.
#[derive(Resource, Clone, Copy, Debug)]
pub struct AssetPreviews {
    /// The preview of the last of some files, and the import settings of all.
    pub files: fn(&mut egui::Ui, &mut World, &[String]),
    /// A live asset, if it is a material. Only one is shown in a frame.
    pub asset: fn(&mut egui::Ui, &mut World, &UntypedHandle),
    /// The same for a panel that edits the material. While that is shown, no other is.
    pub foremost_asset: fn(&mut egui::Ui, &mut World, &UntypedHandle),
}

/// Draws the inspector's rows for an asset into another panel. Without the inspector there is no such resource.
#[derive(Resource, Clone, Copy, Debug)]
pub struct AssetGrid(pub fn(&mut egui::Ui, &mut World, &UntypedHandle));

/// The selected files, folders and parts of files, by asset path. Entities and assets are never
/// selected together, so that one key can serve both.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq, Deref)]
pub struct AssetSelection(Vec<String>);

impl AssetSelection {
    /// Selects these and nothing else.
    pub fn set(world: &mut World, paths: impl IntoIterator<Item = String>) {
        let new = Self(paths.into_iter().collect());
        if !new.is_empty() {
            Selection::set(world, []);
        }
        world.resource_mut::<Self>().set_if_neq(new);
    }

    /// For actions that work on the selected assets.
    pub fn is_not_empty(world: &World) -> Availability {
        world
            .resource::<Self>()
            .first()
            .map(drop)
            .ok_or("no asset is selected")
    }
}

fn yield_to_entities(world: &mut World) {
    if !world.resource::<AssetSelection>().is_empty() && Selection::primary(world).is_some() {
        AssetSelection::set(world, []);
    }
}

pub(crate) fn plugin(app: &mut App) {
    use backstage_core::schedule::{EditorFrame, EditorSystems};
    app.init_resource::<AssetKinds>()
        .init_resource::<AssetSelection>()
        .add_systems(EditorFrame, yield_to_entities.in_set(EditorSystems::Apply));
}
