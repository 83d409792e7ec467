//! The fields that tie a record to something outside its file: a prefab, a model, the game's code.

use crate::{IgnoredField, Record, Value, ValueKind, ignored, quote, record::FIELDS};

/// A field of another shape than the one given here counts as unknown: it is ignored, and kept.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Ties {
    prefab: Option<String>,
    instance: Option<String>,
    node: Option<String>,
    target: Option<String>,
    with: Vec<String>,
    without: Vec<String>,
    removed: bool,
    pub ignored: Vec<IgnoredField>,
}

impl Ties {
    pub const NONE: &Self = &Self {
        prefab: None,
        instance: None,
        node: None,
        target: None,
        with: Vec::new(),
        without: Vec::new(),
        removed: false,
        ignored: Vec::new(),
    };

    pub fn read(record: &Value) -> Option<Box<Self>> {
        let is_plain = |label: &str| matches!(label, "id" | "parent" | "name" | "components");
        if (record.items.iter()).all(|item| item.label().is_some_and(|it| is_plain(&it))) {
            return None;
        }
        let field = |name| record.get(name).map(without_some);
        let string = |name| Some(field(name)?.as_str()?.into_owned());
        let strings = |name| match field(name) {
            Some(list) if list.kind == ValueKind::List => (list.items.iter())
                .filter_map(|item| Some(item.value.as_str()?.into_owned()))
                .collect(),
            _ => string(name).into_iter().collect(),
        };
        Some(Box::new(Self {
            prefab: field("prefab").and_then(Value::as_path),
            instance: string("instance"),
            node: string("node"),
            target: string("target"),
            with: strings("with"),
            without: strings("without"),
            removed: field("removed").is_some_and(|it| it.text == "true"),
            ignored: ignored::find(record, FIELDS),
        }))
    }
}

/// People who know RON write `Some("a")`.
pub(crate) fn without_some<'v, 'a>(value: &'v Value<'a>) -> &'v Value<'a> {
    match &value.items[..] {
        [only] if value.name == "Some" => &only.value,
        _ => value,
    }
}

fn list(names: &[impl AsRef<str>]) -> Option<String> {
    let quoted: Vec<_> = names.iter().map(|it| quote(it.as_ref())).collect();
    (!quoted.is_empty()).then(|| format!("[{}]", quoted.join(", ")))
}

impl Record {
    /// The path of the prefab that this record is an instance of.
    pub fn prefab(&self) -> Option<&str> {
        self.ties().prefab.as_deref()
    }

    /// Makes it an instance of a prefab, or a plain record.
    pub fn set_prefab(&mut self, path: Option<&str>) {
        self.set_field("prefab", path.map(quote));
    }

    /// The id of the prefab instance or model of which this record changes a part. Such a record
    /// makes no entity of its own.
    pub fn instance(&self) -> Option<&str> {
        self.ties().instance.as_deref()
    }

    /// Sets or clears [`instance`](Self::instance).
    pub fn set_instance(&mut self, id: Option<&str>) {
        self.set_field("instance", id.map(quote));
    }

    /// Whether it changes a part of a prefab instance, whose chain of ids it has as its own id.
    pub fn is_override(&self) -> bool {
        self.instance().is_some() && self.node().is_none()
    }

    /// The name path of the node that this record changes in the model of its instance.
    pub fn node(&self) -> Option<&str> {
        self.instance().and(self.ties().node.as_deref())
    }

    /// Sets or clears [`node`](Self::node).
    pub fn set_node(&mut self, path: Option<&str>) {
        self.set_field("node", path.map(quote));
    }

    /// In a file of tweaks, the name path of the entity that this record changes.
    pub fn target(&self) -> Option<&str> {
        self.ties().target.as_deref()
    }

    /// In a file of tweaks, the components by which the entity is recognised.
    pub fn with(&self) -> &[String] {
        &self.ties().with
    }

    /// Sets [`target`](Self::target) and [`with`](Self::with).
    pub fn set_target(&mut self, path: Option<&str>, with: &[impl AsRef<str>]) {
        self.set_field("target", path.map(quote));
        self.set_field("with", list(with));
    }

    /// The components that it takes away from what it changes.
    pub fn without(&self) -> &[String] {
        &self.ties().without
    }

    /// Adds a name to [`without`](Self::without), or takes it out.
    pub fn set_without(&mut self, name: &str, is_listed: bool) {
        let mut names = self.without().to_vec();
        if names.iter().any(|it| it == name) != is_listed {
            names.retain(|it| it != name);
            names.extend(is_listed.then(|| name.to_owned()));
            self.set_field("without", list(&names));
        }
    }

    /// Whether it deletes the part that it changes.
    pub fn is_removed(&self) -> bool {
        self.instance().is_some() && self.ties().removed
    }

    /// Sets [`is_removed`](Self::is_removed).
    pub fn set_removed(&mut self, is_removed: bool) {
        self.set_field("removed", is_removed.then(|| "true".to_owned()));
    }

    /// Whether it says nothing about the entity that it stands for.
    pub fn changes_nothing(&self) -> bool {
        self.name().is_none()
            && self.components().len() == 0
            && self.without().is_empty()
            && !self.is_removed()
    }
}
