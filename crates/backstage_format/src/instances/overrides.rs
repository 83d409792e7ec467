//! Taking overrides back, or handing them to the prefab.

use super::{
    Prepare, Renamed, absorb, chain, component_key, key_for, local_id, rename_through,
    set_or_remove, shorten,
};
use crate::{
    Record, Reference, SceneText,
    fields::{partition, split},
    new_id,
};

/// Which of the ways in which an instance differs from its prefab are meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OverrideScope {
    /// All that one entity and those below it have, but not the name, position and rotation of the
    /// instance itself. For an entity that was added, the entity.
    All,
    /// An entity that was added to an instance, also if it is an instance itself.
    Addition,
    /// An entity's name.
    Name,
    /// One component that was changed, added or removed.
    Component {
        /// Its short or full name.
        name: String,
        /// The path of one field, or empty for all of them.
        field: String,
    },
}

/// Divides a record into what stays, and the overrides that `scope` means. Of the fields that
/// `All` means, those stay that `may_go` refuses.
fn divide(record: &Record, scope: &OverrideScope, may_go: impl Fn(&str) -> bool) -> [Record; 2] {
    let (mut left, mut taken) = (record.clone(), Record::new(record.id()));
    let is_root = record.instance().is_none();
    let mut move_without = |name: &str| {
        left.set_without(name, false);
        taken.set_without(name, true);
    };
    match scope {
        OverrideScope::All => record.without().iter().for_each(|it| move_without(it)),
        OverrideScope::Component { name, field } if field.is_empty() => {
            if let Some(key) = key_for(record.without().iter().map(String::as_str), name) {
                move_without(&key);
            }
        }
        _ => {}
    }
    for (key, value) in record.components() {
        let (rest, moved) = match scope {
            OverrideScope::All => partition(value, |path, field| {
                let is_place = path.starts_with("translation") || path.starts_with("rotation");
                !(is_root && is_place && shorten(key) == "Transform") && may_go(field)
            }),
            OverrideScope::Component { name, field }
                if component_key(record, name).as_deref() == Some(key)
                    && let Some((rest, moved)) = split(value, field) =>
            {
                (rest, Some(moved))
            }
            _ => continue,
        };
        set_or_remove(&mut left, key, rest.as_deref());
        set_or_remove(&mut taken, key, moved.as_deref());
    }
    if *scope == OverrideScope::Name || (*scope == OverrideScope::All && !is_root) {
        left.set_name(None);
        taken.set_name(record.name());
    }
    if *scope == OverrideScope::All && record.is_removed() {
        left.set_removed(false);
        taken.set_instance(record.instance());
        taken.set_removed(true);
    }
    if left.components().len() == 0 {
        left.set_field("components", None);
    }
    [left, taken]
}

impl SceneText {
    /// The prefab instance that the entity `id` is, is a part of, or was added to.
    pub fn instance_around(&self, id: &str) -> Option<&Record> {
        let outwards = std::iter::successors(self.owner(id), |it| self.get(self.holder(it)?));
        outwards.take(self.len()).find(|it| it.prefab().is_some())
    }

    /// The instance whose overrides `scope` means for the entity `id`.
    pub fn instance_meant(&self, id: &str, scope: &OverrideScope) -> Option<&Record> {
        match scope {
            OverrideScope::Addition => self.instance_around(self.holder(self.get(id)?)?),
            _ => self.instance_around(id),
        }
    }

    /// The records that `scope` means for the entity `id`: those that change an entity, and the
    /// tops of the trees that were added.
    fn meant(&self, id: &str, scope: &OverrideScope) -> (Vec<Record>, Vec<Record>) {
        let Some(record) = self.get(id).cloned() else {
            return Default::default();
        };
        let changes = |it: &Record| it.is_override() || it.id() == id;
        match scope {
            OverrideScope::All if record.prefab().is_some() => {
                let held = self.tree(id).into_iter();
                held.filter(|it| it.id() == id || self.holder(it) == Some(id))
                    .partition(changes)
            }
            OverrideScope::All if !record.is_override() => (Vec::new(), vec![record]),
            OverrideScope::Addition => (Vec::new(), vec![record]),
            _ => (vec![record], Vec::new()),
        }
    }

    /// Takes back all that was done to the nodes of the model `id`.
    pub fn revert_nodes(&mut self, id: &str) {
        for node in self.tree(id).iter().filter(|it| it.instance() == Some(id)) {
            self.remove_tree(node.id());
        }
    }

    /// Takes back overrides of the entity `id`: a prefab instance, a part of one, or a model's node.
    pub fn revert_override(&mut self, id: &str, scope: &OverrideScope) {
        let (changed, added) = self.meant(id, scope);
        for record in changed {
            let [left, _] = divide(&record, scope, |_| true);
            self.put(left);
        }
        for record in added {
            self.remove_tree(record.id());
        }
    }

    /// Points the override `id` at the part `to`, with what was added below it.
    pub fn retarget_override(&mut self, id: &str, to: &str) -> Result<(), String> {
        let owner = (self
            .owner(to)
            .map(|it| it.id().to_owned())
            .filter(|it| it != to))
        .ok_or("the entity is not a part of a prefab instance")?;
        if self.contains(to) {
            return Err("the entity has overrides of its own; revert those first".into());
        }
        let rename = |it: &str| (it == id).then(|| to.to_owned());
        let (_, record) = self.remove(id).ok_or("there is no such override")?;
        let mut record = record.with_ids(rename);
        record.set_instance(Some(&owner));
        self.put(record);
        self.follow(rename);
        Ok(())
    }

    /// Moves overrides of the entity `id` into `prefab`, the text of the [instance that is
    /// meant](Self::instance_meant). Returns the new ids of the added entities that became parts.
    ///
    /// A prefab cannot refer to an entity outside it. Such a field stays an override where all are
    /// applied, and is otherwise an error, after which neither text has changed.
    pub fn apply_override(
        &mut self,
        prefab: &mut Self,
        id: &str,
        scope: &OverrideScope,
        has_part: impl Fn(&str) -> bool,
        prepare: Prepare,
    ) -> Result<Renamed, String> {
        let before = self.clone();
        let instance = (before.instance_meant(id, scope).map(Record::id))
            .ok_or("the entity is in no prefab instance")?;
        let root = prefab.root().ok_or("the prefab is empty")?.id().to_owned();
        let (mut changed, mut added) = before.meant(id, scope);
        // The override of a part that is gone has nothing to go to.
        changed.retain(|it| !it.is_override() || has_part(it.id()));
        // The record of a model's node can only go as a whole.
        added.extend(changed.extract_if(.., |it| it.node().is_some()));
        if changed
            .iter()
            .any(|it| !it.is_override() && it.id() != instance)
            || added.iter().any(|it| before.holder(it) != Some(instance))
        {
            return Err("it belongs to an entity that the prefab lacks; apply that entity".into());
        }
        let added: Vec<_> = added.iter().flat_map(|it| before.tree(it.id())).collect();
        let moved: Renamed = (added.iter().filter(|it| !it.is_override()))
            .map(|it| {
                // An unpacked part has the id that it had in its prefab, which a variant may still use.
                let id = if it.id().contains('/') {
                    new_id()
                } else {
                    it.id().to_owned()
                };
                (it.id().to_owned(), chain(instance, &id))
            })
            .collect();
        let shared = prefab.clone();
        let in_prefab = |id: &str| {
            let is_inside = before.owner(id).is_some_and(|it| it.id() == instance);
            let id = rename_through(&before, &moved, id).or(is_inside.then(|| id.to_owned()))?;
            let (local, in_root) = (
                local_id(instance, &id),
                chain(&root, local_id(instance, &id)),
            );
            // A variant has the parts of its base under its root.
            let is_own = !is_inside || (!local.is_empty() && shared.owner(local).is_some());
            Some(if is_own { local.to_owned() } else { in_root })
        };
        let stays_inside = |text: &str| {
            Reference::Entity
                .ids(text)
                .iter()
                .all(|it| in_prefab(it).is_some())
        };

        let (mut scene, mut new) = (before.clone(), prefab.clone());
        let outside =
            || "it refers to an entity outside the instance, which a prefab cannot".to_owned();
        for record in &added {
            if !record.components().all(|(_, value)| stays_inside(value)) {
                return Err(outside());
            }
            let part = new.transplant(&before, record).with_ids(in_prefab);
            if new.contains(part.id()) {
                return Err(format!(
                    "the prefab already has an entity with the id `{}`",
                    part.id()
                ));
            }
            new.put(part);
            scene.remove(record.id());
        }
        for record in &changed {
            let [left, taken] = divide(record, scope, stays_inside);
            if !taken.components().all(|(_, value)| stays_inside(value)) {
                return Err(outside());
            }
            let taken = new.transplant(&before, &taken).with_ids(in_prefab);
            let Some(mut part) = new.record_or_override(taken.id()) else {
                continue;
            };
            if taken.is_removed() && part.instance().is_none() {
                new.remove_tree(part.id());
            } else {
                absorb(&new, &mut part, &taken, prepare);
                new.put(part);
            }
            scene.put(left);
        }
        scene.follow(|id| rename_through(&before, &moved, id));
        (*self, *prefab) = (scene, new);
        Ok(moved)
    }
}
