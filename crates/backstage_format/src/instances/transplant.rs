//! Taking a record from one file into another, with the rows of `types` and `assets` that it needs.

use super::{Renamed, rename_through, set_or_remove};
use crate::{Record, Reference, SceneText, Value, new_id};

/// Longer than any chain of embedded assets that loads, and it ends a circle.
const MAX_ASSET_CHAIN: usize = 32;

impl SceneText {
    /// A record of `from`, made fit to be inserted here.
    pub fn transplant(&mut self, from: &Self, record: &Record) -> Record {
        let mut copy = record.clone().without_origin();
        copy.replace_references(Reference::Asset, |id| self.take_asset(from, id, 0));
        for (name, _) in record.components() {
            let key = self.take_type(from, name);
            if key != name {
                let value = copy.component(name).map(String::from);
                copy.remove_component(name);
                set_or_remove(&mut copy, &key, value.as_deref());
            }
        }
        copy
    }

    /// Copies the resources of `from`, in place of any with the same name.
    pub fn copy_resources(&mut self, from: &Self) {
        for (name, value) in from.resources() {
            let (key, value) = (self.take_type(from, name), self.take_value(from, value, 0));
            // It parsed where it came from.
            let _ = self.set_resource(&key, &value);
        }
    }

    /// Copies of a record and all that it holds under new ids, and those ids by the old ones.
    pub fn copy_tree(&self, top: &str, is_taken: impl Fn(&str) -> bool) -> (Vec<Record>, Renamed) {
        let tree = self.tree(top);
        let fresh = || std::iter::repeat_with(new_id).find(|id| !is_taken(id));
        let ids: Renamed = (tree.iter().filter(|it| !it.is_override()))
            .filter_map(|it| Some((it.id().to_owned(), fresh()?)))
            .collect();
        let copies = tree.iter().filter_map(|record| {
            let id = rename_through(self, &ids, record.id())?;
            let copy = record.with_ids(|id| rename_through(self, &ids, id));
            (copy.id() == id).then(|| copy.without_origin())
        });
        (copies.collect(), ids)
    }

    /// The id that an entity has in the copy that [`Self::copy_tree`] gave `ids` for.
    pub fn id_in_copy(&self, ids: &Renamed, id: &str) -> Option<String> {
        rename_through(self, ids, id)
    }

    /// The name that means here what `name` means in `from`.
    fn take_type(&mut self, from: &Self, name: &str) -> String {
        let Some(full) = from.full_type_name(name) else {
            return name.to_owned();
        };
        self.declare_type(name, full);
        let means_other = self.full_type_name(name).is_some_and(|it| it != full);
        if means_other { full } else { name }.to_owned()
    }

    fn take_value(&mut self, from: &Self, text: &str, depth: usize) -> String {
        let replaced = Value::parse(text).ok().and_then(|value| {
            Reference::Asset.replace(text, &value, |id| self.take_asset(from, id, depth))
        });
        replaced.unwrap_or_else(|| text.to_owned())
    }

    /// Copies an embedded asset, and returns the reference to it if that has to be another.
    fn take_asset(&mut self, from: &Self, id: &str, depth: usize) -> Option<String> {
        let asset = from.asset(id).filter(|_| depth < MAX_ASSET_CHAIN)?;
        let value = self.take_value(from, asset.value(), depth + 1);
        // Numbered rather than random, so that all users of the asset find the same copy.
        let ids = std::iter::once(id.to_owned()).chain((2..).map(|it| format!("{id}-{it}")));
        for new in ids {
            let is_right = match self.asset(&new) {
                Some(own) => own.type_name() == asset.type_name() && own.value() == value,
                None => self
                    .add_asset(&new, asset.type_name(), &value)
                    .ok()
                    .map(|()| true)?,
            };
            if is_right {
                return (new != id).then(|| Reference::Asset.write(&new));
            }
        }
        None
    }
}
