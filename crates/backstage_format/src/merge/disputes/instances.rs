//! Conflicts in prefab instances and tweaks, where a record changes an entity that is made elsewhere.

use std::collections::{HashMap, HashSet};

use super::{
    Disputes,
    sides::{NewLink, Sides, changed, entries},
};
use crate::merge::{
    file::{File, Record, outer_ids},
    syntax::same_meaning,
};

impl Disputes {
    /// In an instance things are deleted by adding `removed` or `without`, or by unpacking it.
    pub(super) fn find_in_instances(&mut self, sides: &Sides, links: &[NewLink]) {
        let Sides {
            base,
            taker,
            keeper,
            taker_name,
            keeper_name,
        } = *sides;
        let removed = |id: &str| {
            let is_removed = |file: &File| file.get(id).is_some_and(|it| it.is_removed);
            taker
                .get(id)
                .filter(|it| it.is_removed && !is_removed(base) && !is_removed(keeper))
        };
        let unpacked = |id: &str| {
            let is_prefab = |file: &File| file.get(id).is_some_and(|it| it.is_prefab);
            taker
                .get(id)
                .filter(|it| !it.is_prefab && is_prefab(base) && is_prefab(keeper))
        };
        for new in links {
            let (field, target) = (&*new.link.field, &*new.link.target);
            let holder = keeper.holder(target);
            // An override of the same part is a change, not a use.
            let own = (field != "id").then_some(target);
            let (record, verb) =
                if let Some(record) = outer_ids(target).chain(own).find_map(removed) {
                    self.records.insert(record.id().to_owned());
                    (record, "removed")
                } else if let Some(record) = unpacked(holder) {
                    // The parts keep their ids, so only overrides lose what they were for.
                    match new.user.filter(|it| field == "instance" && it.is_override) {
                        Some(user) => self.records.insert(user.id().to_owned()),
                        None if field == "id" || taker.has(taker.holder(target)) => continue,
                        None => self.add_field(holder, "prefab"),
                    };
                    (record, "unpacked")
                } else {
                    continue;
                };
            let (who, how) = (record.describe(), sides.new_use(new));
            self.messages
                .push(format!("{who}: {taker_name} {verb} it, and {how}"));
        }

        for record in keeper.records.iter().filter(|it| sides.has_changed(it)) {
            let (id, who) = (record.id(), record.describe());
            if removed(id).is_some() {
                self.records.insert(id.to_owned());
                let what = sides.changes(record);
                self.messages.push(format!(
                    "{who}: {taker_name} removed it, and {keeper_name} changed {what}"
                ));
                continue;
            }
            let without = |file: &File| -> HashSet<String> {
                let names = entries(file.get(id), "without");
                names
                    .iter()
                    .filter_map(|it| Some(it.string()?.into_owned()))
                    .collect()
            };
            let dropped = &(&without(taker) - &without(base)) - &without(keeper);
            let [old, new] = [base, keeper].map(|it| entries(it.get(id), "components"));
            for name in changed(&old, &new)
                .into_iter()
                .filter(|it| dropped.contains(it))
            {
                self.add_field(id, "without");
                self.messages.push(format!(
                    "{who}: {taker_name} removed `{name}`, and {keeper_name} changed it"
                ));
            }
        }
    }

    /// Both sides may add a record for one node of a model, or one entity of the code, under two ids.
    pub(super) fn find_twins(&mut self, [base, ours, theirs]: &[File; 3]) {
        fn subject<'a>(record: &Record<'a>) -> Option<[Option<&'a str>; 4]> {
            let fields = ["node", "target", "instance", "with"].map(|it| record.field(it));
            fields[0].or(fields[1]).or(fields[3]).map(|_| fields)
        }
        let is_new =
            |record: &Record, other: &File| !base.has(record.id()) && !other.has(record.id());
        let added: HashMap<_, _> = (ours.records.iter().filter(|it| is_new(it, theirs)))
            .filter_map(|it| Some((subject(it)?, it)))
            .collect();
        for their in theirs.records.iter().filter(|it| is_new(it, ours)) {
            let Some(our) = subject(their).and_then(|it| added.get(&it).copied()) else {
                continue;
            };
            let verdict = match clash(our, their).or_else(|| clash(their, our)) {
                Some(what) => format!("change `{what}` of one entity"),
                None if our.field("node").is_some() => continue,
                None => "are tweaks of one entity, which can have only one; join them".to_owned(),
            };
            self.records
                .extend([our.id(), their.id()].map(String::from));
            let (our, their) = (our.describe(), their.describe());
            (self.messages).push(format!("{our} of ours and {their} of theirs {verdict}"));
        }
    }
}

/// Something that `a` gives an entity, and that `b` gives otherwise or takes away.
fn clash(a: &Record, b: &Record) -> Option<String> {
    if a.is_removed != b.is_removed {
        return Some("removed".to_owned());
    }
    if (a.field("name").zip(b.field("name"))).is_some_and(|(a, b)| !same_meaning(a, b)) {
        return Some("name".to_owned());
    }
    let (theirs, without) = (entries(Some(b), "components"), entries(Some(b), "without"));
    let mut differing = changed(&theirs, &entries(Some(a), "components")).into_iter();
    differing.find(|name| {
        theirs.iter().any(|it| it.key == *name)
            || without
                .iter()
                .any(|it| it.string().is_some_and(|it| it == *name))
    })
}
