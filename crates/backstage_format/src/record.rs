//! One entity of a scene, as its source text.

use std::{collections::HashMap, fmt, sync::Arc};

use crate::{
    FormatError, Item, Location, MAX_NESTING, Reference, Value,
    components::Components,
    error::Fault,
    excerpt::Excerpt,
    parser::Parser,
    quote,
    read::check_unique,
    splice::{self, INDENT},
    ties::Ties,
    write::Entry,
};

/// A record's parentheses and the braces of its components.
pub(crate) const RECORD_NESTING: usize = 2;

/// The fields of a record, in the order in which they are written.
pub(crate) const FIELDS: &[&str] = &[
    "id",
    "instance",
    "node",
    "target",
    "with",
    "parent",
    "name",
    "prefab",
    "removed",
    "without",
    "components",
];

/// A random id of 8 characters, so that additions on two branches do not collide.
pub fn new_id() -> String {
    // A generator of its own: a game that seeds `fastrand` would repeat the ids at every launch.
    use std::hash::{BuildHasher, RandomState};
    let mut random = fastrand::Rng::with_seed(RandomState::new().hash_one(()));
    (0..8).map(|_| random.digit(36)).collect()
}

/// One entity of a scene: its id, parent, name and components, and the comments around them.
///
/// Cloning is cheap. Two records are equal if their text is.
#[derive(Clone)]
pub struct Record(Arc<Parsed>);

struct Parsed {
    entry: Entry,
    id: Arc<str>,
    parent: Option<Box<str>>,
    name: Option<Box<str>>,
    components: Components,
    /// Boxed, as most records have none.
    ties: Option<Box<Ties>>,
    /// Where the text started in the file that it was read from.
    origin: Option<Location>,
}

impl Record {
    /// A record with no name, parent or components.
    pub fn new(id: impl AsRef<str>) -> Self {
        let (id, indent) = (quote(id.as_ref()), INDENT.repeat(2));
        let text = format!("\n{indent}(\n{indent}{INDENT}id: {id},\n{indent}),");
        Self::parse(&text, None).expect("a quoted id makes a valid record")
    }

    /// A whole record at once, which is much faster than setting its parts one by one. Fails if the
    /// text of a component is not one value, or if a name is given twice.
    pub fn with_components<'a>(
        id: &str,
        parent: Option<&str>,
        name: Option<&str>,
        components: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, FormatError> {
        let mut text = String::with_capacity(512);
        let mut line = |depth: usize, pieces: &[&str]| {
            text.push('\n');
            text.extend(std::iter::repeat_n(INDENT, depth).chain(pieces.iter().copied()));
        };
        line(2, &["("]);
        for (field, value) in [("id: ", Some(id)), ("parent: ", parent), ("name: ", name)] {
            if let Some(value) = value {
                line(3, &[field, &quote(value), ","]);
            }
        }
        let mut values = Vec::new();
        for (name, value) in components {
            if values.is_empty() {
                line(3, &["components: {"]);
            }
            line(4, &[&quote(name), ": ", value, ","]);
            values.push(value);
        }
        if !values.is_empty() {
            line(3, &["},"]);
        }
        line(2, &["),"]);
        let record = Self::parse(&text, None).map_err(|fault| fault.locate(&text))?;
        match record.components().map(|(_, value)| value).eq(values) {
            true => Ok(record),
            false => Err(Fault::syntax(0, "a component is not one value").locate(&text)),
        }
    }

    /// Parses one item of the `entities` list.
    pub(crate) fn parse(text: &str, origin: Option<Location>) -> Result<Self, Fault> {
        Self::parse_excerpt(&text.into(), origin)
    }

    pub(crate) fn parse_excerpt(text: &Excerpt, origin: Option<Location>) -> Result<Self, Fault> {
        let item = parse_item(text, RECORD_NESTING)?;
        let record = &item.value;
        if !record.is_struct() {
            return Err(Fault::syntax(
                record.start,
                "expected an entity, such as `(id: \"a\", components: {})`",
            ));
        }
        check_unique(record)?;
        let id = record
            .get("id")
            .ok_or_else(|| Fault::syntax(record.start, "this entity has no `id`"))?;
        let id = id
            .as_str()
            .ok_or_else(|| Fault::syntax(id.start, "`id` must be a string in double quotes"))?;
        Ok(Self(Arc::new(Parsed {
            entry: Entry::new(text, &item),
            id: id.into(),
            parent: optional_string(record, "parent")?,
            name: optional_string(record, "name")?,
            components: record
                .get("components")
                .map(Components::read)
                .transpose()?
                .unwrap_or_default(),
            ties: Ties::read(record),
            origin,
        })))
    }

    /// The id, which is unique in its file.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The id of the parent.
    pub fn parent(&self) -> Option<&str> {
        self.0.parent.as_deref()
    }

    /// Sets or clears the parent.
    pub fn set_parent(&mut self, parent: Option<&str>) {
        if self.parent() != parent {
            self.set_field("parent", parent.map(quote));
        }
    }

    /// The entity's name.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// Sets or clears the name.
    pub fn set_name(&mut self, name: Option<&str>) {
        if self.name() != name {
            self.set_field("name", name.map(quote));
        }
    }

    /// The name and the value's text of each component, in file order.
    pub fn components(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        let values = self.0.components.values.iter();
        self.component_names()
            .zip(values.map(|range| &self.text()[range.clone()]))
    }

    /// Their names alone.
    pub fn component_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.components.names.iter().map(|it| &**it)
    }

    /// Whether two records have the same components in the same order.
    pub fn has_components_of(&self, other: &Self) -> bool {
        let (own, other) = (&self.0.components.names, &other.0.components.names);
        Arc::ptr_eq(own, other) || own == other
    }

    /// Whether any of their values has a string, as every id and every path is.
    pub fn has_strings(&self) -> bool {
        self.0.components.has_strings
    }

    /// The text of the component that is written under `name`.
    pub fn component(&self, name: &str) -> Option<&str> {
        self.components()
            .find_map(|(other, text)| (other == name).then_some(text))
    }

    /// Adds a component, or replaces its value. Fails, changing nothing, if `text` is not one value.
    pub fn set_component(&mut self, name: &str, text: &str) -> Result<(), FormatError> {
        let value = Value::parse(text)?.text;
        if self.0.components.names.is_empty() {
            self.edit(|source, record| {
                let end = record.items.len();
                record
                    .get("components")
                    .is_none()
                    .then(|| splice::insert(source, record, end, "components: {}", None))
            });
        }
        self.edit(|source, record| {
            let field = record.index_of("components")?;
            let components = &record.items[field].value;
            Some(match components.get(name) {
                Some(old) => splice::replace(source, old.start..old.end(), value),
                None => {
                    let item = format!("{}: {value}", quote(name));
                    let indent = splice::indent_of(source, record, field);
                    splice::insert(source, components, components.items.len(), &item, indent)
                }
            })
        });
        Ok(())
    }

    /// Removes a component with its comments, and tells whether it was there.
    pub fn remove_component(&mut self, name: &str) -> bool {
        self.edit(|source, record| {
            let components = record.get("components")?;
            Some(splice::remove(
                source,
                components,
                components.index_of(name)?,
            ))
        })
    }

    /// A copy under another id. Its parent and its entity references follow `ids`, from old id to
    /// new, and stay as they are where `ids` has no entry.
    pub fn duplicate(&self, new_id: impl AsRef<str>, ids: &HashMap<String, String>) -> Self {
        let mut copy = self.with_ids(|id| ids.get(id).cloned());
        copy.set_field("id", Some(quote(new_id.as_ref())));
        copy.without_origin()
    }

    /// A copy in which `rename` has had its say on every id: the record's own, its parent's, its
    /// instance's, and those that its values refer to. `None` leaves an id as it is.
    pub fn with_ids(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        let mut copy = self.clone();
        copy.replace_references(Reference::Entity, |id| {
            Some(Reference::Entity.write(&rename(id)?))
        });
        for (field, id) in [
            ("id", Some(self.id())),
            ("parent", self.parent()),
            ("instance", self.instance()),
        ] {
            if let Some(new) = id.and_then(&rename) {
                copy.set_field(field, Some(quote(&new)));
            }
        }
        copy
    }

    /// Replaces each reference for whose id `replace` gives a text.
    pub(crate) fn replace_references(
        &mut self,
        kind: Reference,
        replace: impl FnMut(&str) -> Option<String>,
    ) {
        if self.text().contains(kind.keyword()) {
            self.edit(|source, record| kind.replace(source, record, replace));
        }
    }

    /// The ids that its values refer to as `Entity("id")`.
    pub fn references(&self) -> Vec<String> {
        let values = self.components().map(|(_, value)| value);
        values.flat_map(|it| Reference::Entity.ids(it)).collect()
    }

    /// For a record that goes into another file.
    pub(crate) fn without_origin(self) -> Self {
        match self.0.origin {
            Some(_) => Self::parse(self.text(), None).unwrap_or(self),
            None => self,
        }
    }

    pub(crate) fn ties(&self) -> &Ties {
        self.0.ties.as_deref().unwrap_or(Ties::NONE)
    }

    /// Where the record stood in the file that it was read from.
    pub fn location(&self) -> Option<Location> {
        Some(
            self.0
                .origin?
                .after(&self.text()[..self.0.entry.value.start]),
        )
    }

    /// Where byte `offset` of a component's value stood in the file that it was read from.
    pub fn locate(&self, component: &str, offset: usize) -> Option<Location> {
        let range =
            &self.0.components.values[self.component_names().position(|it| it == component)?];
        Some(
            self.0
                .origin?
                .after(self.text().get(..range.start + offset)?),
        )
    }

    pub(crate) fn origin(&self) -> Option<Location> {
        self.0.origin
    }

    pub(crate) fn entry(&self) -> &Entry {
        &self.0.entry
    }

    pub(crate) fn shared_id(&self) -> Arc<str> {
        self.0.id.clone()
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn text(&self) -> &str {
        &self.0.entry.text
    }

    /// Gives a field this text, or takes it away. A new one goes to its place in [`FIELDS`].
    pub(crate) fn set_field(&mut self, field: &str, value: Option<String>) {
        let earlier = &FIELDS[..FIELDS.iter().take_while(|it| **it != field).count()];
        self.edit(|source, record| splice::set_field(source, record, field, value, earlier));
    }

    /// Every change goes through the text and is parsed again, so the two cannot disagree.
    fn edit(&mut self, change: impl FnOnce(&str, &Value) -> Option<String>) -> bool {
        let item = parse_item(self.text(), usize::MAX).expect("a record's text was parsed before");
        let Some(text) = change(self.text(), &item.value) else {
            return false;
        };
        *self = Self::parse(&text, self.0.origin)
            .expect("splicing in a valid value keeps a record valid");
        true
    }
}

fn parse_item(text: &str, keep_depth: usize) -> Result<Item<'_>, Fault> {
    Parser::new(text, MAX_NESTING + RECORD_NESTING, keep_depth).item()
}

/// People who know RON write `Some("a")` and `None`.
fn optional_string(record: &Value, field: &str) -> Result<Option<Box<str>>, Fault> {
    let string = match record.get(field) {
        None => return Ok(None),
        Some(value) if value.text == "None" => return Ok(None),
        Some(value) if value.name == "Some" && value.items.len() == 1 => &value.items[0].value,
        Some(value) => value,
    };
    let wrong = || {
        Fault::syntax(
            string.start,
            format!("`{field}` must be a string in double quotes"),
        )
    };
    string
        .as_str()
        .map(|text| Some(text.into()))
        .ok_or_else(wrong)
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.is_same(other) || self.text() == other.text()
    }
}

impl Eq for Record {}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Record").field(&self.text()).finish()
    }
}
