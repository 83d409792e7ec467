//! Turning an instance into the records that it stands for.

use super::{Prepare, absorb, chain, local_id, set_or_remove};
use crate::{Record, SceneText};

impl SceneText {
    /// Replaces the instance `id` by the records of its `prefab`, with the overrides worked in.
    /// Instances in the prefab stay instances. Every entity keeps its id.
    pub fn unpack(&mut self, id: &str, prefab: &Self, prepare: Prepare) {
        let (Some(instance), Some(root)) = (self.get(id).cloned(), prefab.root()) else {
            return;
        };
        let in_scene = |part: &str| Some(chain(id, local_id(root.id(), part)));
        let mut removed = Vec::new();
        let mut next = self.position(id).map_or(0, |it| it + 1);
        for shared in prefab.records() {
            let mut record = self.transplant(prefab, shared).with_ids(in_scene);
            if shared.id() == root.id() {
                absorb(self, &mut record, &instance, prepare);
                self.replace(in_place_of(instance.clone(), &record));
                continue;
            }
            if prefab.holder(shared).is_none() {
                record.set_parent(Some(id));
            }
            if self.get(record.id()).is_some_and(Record::is_override)
                && let Some((position, own)) = self.remove(record.id())
            {
                next -= usize::from(position < next);
                absorb(self, &mut record, &own, prepare);
                if own.is_removed() && record.instance().is_none() {
                    removed.push(record.id().to_owned());
                }
            }
            // Before what the instance had added, as its parts were.
            next += usize::from(self.insert(next, record).is_ok());
        }
        // The overrides that are left belong to the instances that were inside.
        for mut record in self.tree(id).into_iter().filter(Record::is_override) {
            if let Some(owner) = self.owner(record.id()).map(|it| it.id().to_owned()) {
                record.set_instance(Some(&owner));
                self.replace(record);
            }
        }
        for id in removed {
            self.remove_tree(&id);
        }
    }
}

/// `own`, with its parent, comments and unknown fields, but the contents of `new`.
fn in_place_of(mut own: Record, new: &Record) -> Record {
    own.set_prefab(new.prefab());
    own.set_name(new.name());
    for name in own.without().to_vec() {
        own.set_without(&name, false);
    }
    for name in new.without() {
        own.set_without(name, true);
    }
    for (name, _) in own.clone().components() {
        set_or_remove(&mut own, name, new.component(name));
    }
    for (name, value) in new.components() {
        set_or_remove(&mut own, name, Some(value));
    }
    own
}
