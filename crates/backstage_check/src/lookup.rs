//! From the names in a file to the types of a schema, by the rules of the loader.

use std::collections::{BTreeMap, HashMap};

use backstage_format::{
    names::{is_engine_type, shorten, suggestion},
    schema::{Schema, Storage},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Component,
    Resource,
}

/// A schema, and the full names of its components and resources by their short ones.
#[derive(Default)]
pub(crate) struct Types {
    pub schema: Schema,
    by_short_name: [HashMap<String, Vec<String>>; 2],
}

impl Types {
    pub fn new(schema: Schema) -> Self {
        let by_short_name = [&schema.components, &schema.resources].map(|table| {
            let mut names: HashMap<_, Vec<_>> = HashMap::new();
            table
                .keys()
                .for_each(|it| names.entry(shorten(it)).or_default().push(it.clone()));
            names
        });
        Self {
            schema,
            by_short_name,
        }
    }

    fn table(&self, kind: Kind) -> &BTreeMap<String, Storage> {
        match kind {
            Kind::Component => &self.schema.components,
            Kind::Resource => &self.schema.resources,
        }
    }

    /// `declared` is what the file's `types` gives for a name, or else that name.
    pub fn find(&self, kind: Kind, declared: &str) -> Result<(&String, &Storage), String> {
        let (table, names) = (self.table(kind), &self.by_short_name[kind as usize]);
        if let Some(found) = table.get_key_value(declared) {
            return Ok(found);
        }
        let short = shorten(declared);
        let mut named: Vec<_> = names.get(&short).into_iter().flatten().collect();
        if kind == Kind::Component && short != declared {
            named.retain(|it| is_engine_type(it) == is_engine_type(declared));
        } else if kind == Kind::Component && named.iter().any(|it| is_engine_type(it)) {
            named.retain(|it| is_engine_type(it));
        }
        if named.len() > 1 {
            let names: Vec<_> = named.iter().map(|it| format!("`{it}`")).collect();
            return Err(format!(
                "`{declared}` could be {}; use the full name",
                names.join(" or ")
            ));
        }
        let found = named.pop().or(self.schema.renamed.get(&short));
        found.and_then(|it| table.get_key_value(it)).ok_or_else(|| {
            let mut hint = suggestion(&short, names.keys().map(String::as_str));
            if hint.is_empty() {
                hint.push_str("; if it is new, open the editor to renew the schema");
            }
            let noun = if kind == Kind::Component {
                "component"
            } else {
                "resource"
            };
            format!("no {noun} `{short}`{hint}")
        })
    }
}
