//! What a file says about the scene as a whole: its resources, and the world file that it shares.

use std::{borrow::Cow, sync::Arc};

use crate::{
    FormatError, IgnoredField, Location, SceneText, VERSION, Value, ValueKind,
    error::Fault,
    ignored::{self, FILE_FIELDS},
    parser::Parser,
    quote,
    read::FILE_NESTING,
    splice::{self, INDENT},
    ties::without_some,
    write::Frame,
};

#[derive(Debug)]
pub(crate) struct Header {
    world: Option<String>,
    /// The type and the value of a file that consists of one asset, and where the value stands.
    pub asset: Option<(String, String, Location)>,
    pub ignored: Vec<IgnoredField>,
    has_map: bool,
    /// The name, the text of the value, and where that stands.
    resources: Vec<(String, String, Location)>,
}

impl Header {
    pub fn read(source: &str, root: &Value) -> Self {
        let map = root.get("resources").filter(|it| it.kind == ValueKind::Map);
        let (mut place, mut passed) = (Location::START, 0);
        let resources = map.into_iter().flat_map(|map| &map.items).map(|item| {
            place = place.after(&source[passed..item.value.start]);
            passed = item.value.start;
            let name = item.label().unwrap_or_default().into_owned();
            (name, item.value.text.to_owned(), place)
        });
        let asset = own_asset(root).map(|(name, value)| {
            (
                name.into_owned(),
                value.text.to_owned(),
                Location::START.after(&source[..value.start]),
            )
        });
        let ignored = ignored::find(root, FILE_FIELDS).into_iter();
        Self {
            asset,
            ignored: ignored
                .map(|it| it.placed(source, Some(Location::START)))
                .collect(),
            has_map: map.is_some(),
            resources: resources.collect(),
            world: root.get("world").and_then(|it| without_some(it).as_path()),
        }
    }
}

/// The type's name and the value, if the file consists of one asset.
pub(crate) fn own_asset<'v, 'a>(root: &'v Value<'a>) -> Option<(Cow<'a, str>, &'v Value<'a>)> {
    let name = root
        .get("type")
        .filter(|_| root.get("entities").is_none())?;
    name.as_str().zip(root.get("value"))
}

impl SceneText {
    /// The text of an empty `*.world.ron`.
    pub fn empty_world() -> Self {
        let text =
            format!("(\n{INDENT}version: {VERSION},\n{INDENT}resources: {{\n{INDENT}}},\n)\n");
        Self::parse(&text).expect("the empty world is valid")
    }

    /// Whether it has no records, no resources and no world file.
    pub fn is_blank(&self) -> bool {
        self.is_empty() && self.resources().len() == 0 && self.world().is_none()
    }

    /// The path of the world file whose resources the scene shares.
    pub fn world(&self) -> Option<&str> {
        self.frame.header.world.as_deref()
    }

    /// Sets or clears [`world`](Self::world).
    pub fn set_world(&mut self, path: Option<&str>) {
        self.set_top_field("world", path.map(quote), &["version"]);
    }

    /// The name and the value's text of each of the file's own resources.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        let resources = self.frame.header.resources.iter();
        resources.map(|(name, value, _)| (name.as_str(), value.as_str()))
    }

    /// Where byte `offset` of a resource's value stands in the file.
    pub fn locate_resource(&self, name: &str, offset: usize) -> Option<Location> {
        let (_, value, place) = self
            .frame
            .header
            .resources
            .iter()
            .rfind(|it| it.0 == name)?;
        Some(place.after(value.get(..offset)?))
    }

    /// Adds a resource, or replaces its value. Fails, changing nothing, if `text` is not one value,
    /// or if the file has `resources` in another shape than a map.
    pub fn set_resource(&mut self, name: &str, text: &str) -> Result<(), FormatError> {
        let value = Value::parse(text)?.text;
        if self
            .ignored_fields()
            .iter()
            .any(|it| it.name == "resources")
        {
            return Err(Fault::syntax(0, "`resources` must be a map in braces").locate(""));
        }
        if !self.frame.header.has_map {
            self.set_top_field("resources", Some("{}".to_owned()), &["version", "world"]);
        }
        self.edit_frame(|source, root| {
            let field = root.index_of("resources")?;
            let map = &root.items[field].value;
            Some(match last_named(map, name) {
                Some(index) => {
                    let old = &map.items[index].value;
                    splice::replace(source, old.start..old.end(), value)
                }
                None => {
                    let item = format!("{}: {value}", quote(name));
                    let indent = splice::indent_of(source, root, field);
                    splice::insert(source, map, map.items.len(), &item, indent)
                }
            })
        });
        Ok(())
    }

    /// Removes a resource with its comments, and tells whether it was there.
    pub fn remove_resource(&mut self, name: &str) -> bool {
        let was_there = self.edit_frame(|source, root| {
            let map = root.get("resources")?;
            Some(splice::remove(source, map, last_named(map, name)?))
        });
        if was_there && self.resources().len() == 0 && self.frame.has_records() {
            self.set_top_field("resources", None, &[]);
        }
        was_there
    }

    /// A world file has no list to write records into.
    pub(crate) fn make_room_for_records(&mut self) {
        if !self.frame.has_records() {
            let list = format!("[\n{INDENT}]");
            self.set_top_field("entities", Some(list), &["resources", "value"]);
        }
    }

    pub(crate) fn set_top_field(&mut self, field: &str, value: Option<String>, follows: &[&str]) {
        self.edit_frame(|source, root| splice::set_field(source, root, field, value, follows));
    }

    fn edit_frame(&mut self, change: impl FnOnce(&str, &Value) -> Option<String>) -> bool {
        let skeleton = self.frame.skeleton();
        let changed = parse(&skeleton).and_then(|root| change(&skeleton, &root));
        let frame = changed.and_then(|text| Some(Frame::new(&text, &parse(&text)?)));
        frame.map(|frame| self.frame = Arc::new(frame)).is_some()
    }
}

fn parse(skeleton: &str) -> Option<Value<'_>> {
    Parser::new(skeleton, FILE_NESTING, 2).whole().ok()
}

/// Of two resources with one name, the last counts.
fn last_named(map: &Value, name: &str) -> Option<usize> {
    (map.items.iter()).rposition(|item| item.label().is_some_and(|it| it == name))
}
