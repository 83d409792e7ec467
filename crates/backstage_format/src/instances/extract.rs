//! Turning records into a prefab and an instance of it.

use super::{Renamed, chain, component_key, local_id, rename_through, set_or_remove};
use crate::{Record, Reference, SceneText, fields::partition};

impl SceneText {
    /// Moves a record and all that it holds into a new prefab, and leaves an instance of that in
    /// its place. `path` is where the prefab is going to be saved.
    ///
    /// The instance keeps what is its own as overrides: its position, and references to entities
    /// outside it. `None` if `top` is no record that makes an entity.
    pub fn extract_prefab(&mut self, top: &str, path: &str) -> Option<(Self, Renamed)> {
        let root = self.get(top).filter(|it| it.instance().is_none())?.clone();
        let (before, tree) = (self.clone(), self.tree(top));
        let moved: Renamed = (tree.iter().filter(|it| !it.is_override()))
            .map(|it| (it.id().to_owned(), chain(top, local_id(top, it.id()))))
            .collect();
        let in_scene = |id: &str| rename_through(&before, &moved, id);
        let is_outside = |id: &str| in_scene(id).is_none();

        let (mut prefab, mut kept) = (Self::default(), Vec::new());
        // The root goes first, wherever a hand-written file had it.
        for record in std::iter::once(&root).chain(tree.iter().filter(|it| it.id() != top)) {
            let mut own = Record::new(record.id());
            for (name, value) in record.components() {
                let refers_outside = |_: &str, field: &str| {
                    Reference::Entity.ids(field).iter().any(|it| is_outside(it))
                };
                set_or_remove(
                    &mut own,
                    name,
                    partition(value, refers_outside).1.as_deref(),
                );
            }
            let mut shared = prefab.transplant(&before, record);
            shared.replace_references(Reference::Entity, |id| {
                is_outside(id).then(|| "Placeholder".to_owned())
            });
            if record.id() == top {
                shared.set_parent(None);
                move_position(&mut shared, &mut own);
                own.set_parent(root.parent());
                own.set_name(root.name());
                own.set_prefab(Some(path));
            } else {
                own.set_instance(Some(top));
            }
            prefab.insert(prefab.len(), shared).ok()?;
            kept.push(own.with_ids(in_scene));
        }

        let position = self.position(top)?;
        let earlier = tree.iter().take_while(|it| it.id() != top).count();
        self.remove_tree(top);
        self.follow(in_scene);
        let mut kept = kept.into_iter();
        self.insert(position - earlier, kept.next()?).ok()?;
        kept.for_each(|record| self.put(record));
        Some((prefab, moved))
    }
}

/// A prefab stands at the origin, and each instance where it was put.
fn move_position(shared: &mut Record, own: &mut Record) {
    if let Some(key) = component_key(shared, "Transform")
        && let Some(transform) = shared.component(&key)
        && let (rest, Some(position)) =
            partition(transform, |path, _| path.starts_with("translation"))
    {
        set_or_remove(shared, &key, Some(rest.as_deref().unwrap_or("()")));
        set_or_remove(own, &key, Some(&position));
    }
}
