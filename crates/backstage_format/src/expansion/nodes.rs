//! Several records for one node of a model.
//!
//! A record for a node has a random id. So a scene and its prefab, or two branches, can each come
//! to have one for the same node. The last then stands for the node, and inherits from the others.

use rustc_hash::FxHashMap as HashMap;

use super::{Part, Prefab};
use crate::{Record, SceneText};

/// The same record, without all that it changes.
pub(super) fn bare(record: &Record) -> Record {
    let mut bare = Record::new(record.id());
    bare.set_instance(record.instance());
    bare.set_node(record.node());
    bare
}

/// Hands the records and the children of each node's earlier parts to its last. The earlier ones
/// stay, bare, since other records may name them.
pub(super) fn join_twins<E>(parts: &mut [Part<E>]) {
    let mut last = HashMap::default();
    let mut twins = Vec::new();
    for (index, part) in parts.iter().enumerate().rev() {
        if let Some(node) = part.node() {
            let heir = *last.entry((part.parent(), node)).or_insert(index);
            twins.extend((heir != index).then_some((index, heir)));
        }
    }
    drop(last);
    if twins.is_empty() {
        return;
    }
    let mut heirs = HashMap::default();
    for (twin, heir) in twins {
        heirs.insert(parts[twin].id().to_owned(), parts[heir].id().to_owned());
        let layers = parts[twin].take_layers();
        let inherited = &mut parts[heir].inherited;
        inherited.splice(..0, layers);
        // What this file says goes over all that prefabs say.
        let own = Vec::from_iter(inherited.extract_if(.., |it| it.0.is_none()));
        inherited.extend(own);
    }
    for part in parts {
        if let Some(heir) = part.parent().and_then(|it| heirs.get(it)) {
            part.place = Some((part.id().to_owned(), Some(heir.clone())));
        }
    }
}

impl<E> Part<E> {
    /// For a part that was looked up alone: adds what the earlier parts for its node hand to it.
    /// `around` is the id of the instance that brings the model, and its prefab.
    pub fn with_twins(self, text: &SceneText, around: Option<(&str, &Prefab<E>)>) -> Self {
        let mut parts = Vec::new();
        if let Some((instance, prefab)) = around {
            let alike = prefab.parts.iter().filter(|it| it.node() == self.node());
            for mut part in alike
                .map(|it| it.within(instance))
                .take_while(|it| it.id() != self.id())
            {
                part.own = text.get(part.id()).cloned();
                parts.push(part);
            }
        }
        if let Some(own) = self.own.as_ref().filter(|it| it.node().is_some()) {
            let position = |id: Option<&str>| id.and_then(|it| text.position(it)).unwrap_or(0);
            let earlier = text.records().take(position(Some(own.id())));
            let alike = earlier
                .skip(position(text.holder(own)))
                .filter(|it| it.node() == own.node());
            parts.extend(alike.map(|it| Self::own(it, None)));
        }
        parts.push(self);
        join_twins(&mut parts);
        parts.swap_remove(parts.len() - 1)
    }

    fn take_layers(&mut self) -> Vec<(Option<super::Source<E>>, Record)> {
        self.place = Some((self.id().to_owned(), self.parent().map(String::from)));
        let mut layers = std::mem::take(&mut self.inherited);
        layers.extend(self.own.take().map(|own| (None, own)));
        (self.inherited).extend(layers.first().map(|it| (it.0.clone(), bare(&it.1))));
        layers
    }
}
