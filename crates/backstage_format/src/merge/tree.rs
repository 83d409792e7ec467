//! The hierarchy that a merge results in, and the order of its records.

use std::collections::{HashMap, HashSet};

use super::{
    disputes::Disputes,
    file::{File, Record, outer_ids},
    order::merge_order,
    pick,
};

/// The merged records, and what each belongs to.
pub(super) struct Tree<'f> {
    ids: Vec<&'f str>,
    owners: HashMap<&'f str, Option<&'f str>>,
}

impl<'f> Tree<'f> {
    /// With conflicts resolved our way (0) or theirs (1). A record whose deletion is in dispute is in it.
    pub fn merged(files: &'f [File; 3], disputes: &Disputes, side: usize) -> Self {
        let (mut ids, mut owners) = (Vec::new(), HashMap::new());
        for id in files[1..].iter().flat_map(|it| &it.records).map(Record::id) {
            let found = files
                .each_ref()
                .map(|it| it.get(id).map(|it| it.owner.as_deref()));
            let is_disputed = disputes.has_record(id) || disputes.has_owner(id);
            let owner = match pick(found).filter(|_| !is_disputed) {
                Some(owner) => owner,
                None => found[1 + side].or(found[2 - side]),
            };
            // Deleted by one side, and by now not in dispute.
            let is_gone = !is_disputed && found[0].is_some() && found.contains(&None);
            if let Some(owner) = owner.filter(|_| !is_gone)
                && owners.insert(id, owner).is_none()
            {
                ids.push(id);
            }
        }
        Self { ids, owners }
    }

    fn of(file: &'f File) -> Self {
        let records = file.records.iter();
        Self {
            ids: records.clone().map(Record::id).collect(),
            owners: records.map(|it| (it.id(), it.owner.as_deref())).collect(),
        }
    }

    /// The record that stands for `owner`, which may be a part of an instance that has none.
    fn find(&self, owner: Option<&'f str>) -> Option<&'f str> {
        let mut candidates = owner
            .into_iter()
            .chain(owner.into_iter().flat_map(outer_ids));
        candidates.find(|it| self.owners.contains_key(it))
    }

    fn above(&self, id: &str) -> Option<&'f str> {
        self.find(*self.owners.get(id)?)
    }

    pub fn cycles(&self) -> Vec<Vec<&'f str>> {
        let (mut first_climb, mut cycles) = (HashMap::new(), Vec::new());
        let line = |id| std::iter::successors(Some(id), |it: &&'f str| self.above(it));
        for (climb, start) in self.ids.iter().enumerate() {
            for id in line(*start) {
                let Some(&earlier) = first_climb.get(id) else {
                    first_climb.insert(id, climb);
                    continue;
                };
                if earlier == climb {
                    let others = line(id).skip(1).take_while(|it| *it != id);
                    cycles.push(std::iter::once(id).chain(others).collect());
                }
                break;
            }
        }
        cycles
    }

    /// Whether each record is followed by all that is below it, as the editor writes them.
    fn is_in_tree_order(&self) -> bool {
        let mut path = Vec::new();
        self.ids.iter().all(|id| {
            let above = self.above(id);
            while path.pop_if(|it| Some(*it) != above).is_some() {}
            let follows = path.last().copied() == above;
            path.push(*id);
            follows
        })
    }

    /// The ids in merged order. It is the order of siblings that has a meaning, so each family is
    /// merged by itself, wherever the rest of the file has moved.
    pub fn order(&self, files: &'f [File; 3]) -> Vec<&'f str> {
        let mut families: HashMap<Option<&str>, [Vec<&str>; 3]> = HashMap::new();
        for (side, file) in files.iter().enumerate() {
            for record in &file.records {
                let family = families.entry(self.find(record.owner.as_deref()));
                family.or_default()[side].push(record.id());
            }
        }
        // Last first, to be popped.
        let mut children = HashMap::new();
        for (above, [base, ours, theirs]) in families {
            let mut ids = merge_order([&base, &ours, &theirs]);
            ids.retain(|it| self.owners.contains_key(it) && self.above(it) == above);
            ids.reverse();
            children.insert(above, ids);
        }

        let trees = files.each_ref().map(Self::of);
        let mut flat = merge_order([&trees[0].ids, &trees[1].ids, &trees[2].ids]);
        flat.retain(|it| self.owners.contains_key(it));
        let mut order = Vec::with_capacity(flat.len());
        if trees.iter().all(Self::is_in_tree_order) {
            let mut waiting = children.remove(&None).unwrap_or_default();
            while let Some(id) = waiting.pop() {
                order.push(id);
                waiting.extend(children.remove(&Some(id)).unwrap_or_default());
            }
        } else {
            let next_sibling = |id: &&str| children.get_mut(&self.above(id))?.pop();
            order.extend(flat.iter().filter_map(next_sibling));
        }
        // No walk from the top reaches a cycle.
        let reached: HashSet<&str> = order.iter().copied().collect();
        order.extend(flat.into_iter().filter(|it| !reached.contains(it)));
        order
    }
}
