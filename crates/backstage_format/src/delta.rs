//! What changed between two states of a scene, in space that grows with the change alone.

use std::{collections::HashSet, sync::Arc};

use crate::{
    FormatError, Record, SceneText,
    encoding::{Charset, Framing},
    table::{Row, Table, TableKind},
    write::{Frame, Usage},
};

/// The records and rows that turn one state of a scene into a later one, as their source text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delta {
    /// The ids of the records that go. One that changed or moved goes, and is inserted again.
    pub removed: Vec<String>,
    /// The records that then come, each with its position, from first to last.
    pub inserted: Vec<(usize, String)>,
    /// The new rows of `types`.
    pub types: Vec<String>,
    /// The new rows of `assets`.
    pub assets: Vec<String>,
}

/// One state of a scene, kept to tell what has changed since.
///
/// It shares records with the scene but none of its lists, so it never makes an edit copy one.
#[derive(Debug)]
pub struct Baseline {
    encoding: (Charset, Framing),
    frame: Arc<Frame>,
    types: Vec<Arc<Row>>,
    assets: Vec<Arc<Row>>,
    records: Vec<Record>,
}

impl Baseline {
    /// A scene's present state, with the file and the first delta that together spell it out.
    ///
    /// The delta has the rows that edits added or left unused. Reading them as part of the file
    /// would keep their table there for good, or lose them before an undo needs them.
    pub fn of(scene: &SceneText) -> (Self, Vec<u8>, Delta) {
        // Every field is named, so that a new one cannot be left out of deltas unnoticed.
        let SceneText {
            charset,
            framing,
            frame,
            types,
            assets,
            undeclared: _,
            order: _,
            index: _,
        } = scene;
        let mut bare = scene.clone();
        (bare.types, bare.assets) = (types.as_read().into(), assets.as_read().into());
        let mut delta = Delta::default();
        if types.rows().chain(assets.rows()).next().is_some() {
            let used = Usage::of(&bare);
            delta.types = unwritten(types, &bare.types, |it| used.types.contains(it));
            delta.assets = unwritten(assets, &bare.assets, |it| used.assets.contains(it));
        }
        let baseline = Self {
            encoding: (*charset, *framing),
            frame: frame.clone(),
            types: types.shared_rows().to_vec(),
            assets: assets.shared_rows().to_vec(),
            records: scene.records().cloned().collect(),
        };
        (baseline, bare.to_bytes(), delta)
    }

    /// Moves on to a later state, and returns the way there. If no delta can say it, as when the
    /// file was read anew, this returns `None` and stays as it is.
    pub fn advance(&mut self, scene: &SceneText) -> Option<Delta> {
        if self.encoding != (scene.charset, scene.framing)
            || !Arc::ptr_eq(&self.frame, &scene.frame)
        {
            return None;
        }
        let types = added_rows(&self.types, &scene.types)?;
        let assets = added_rows(&self.assets, &scene.assets)?;
        self.types.extend_from_slice(types);
        self.assets.extend_from_slice(assets);
        let mut delta = Delta {
            types: types.iter().map(|it| source(it)).collect(),
            assets: assets.iter().map(|it| source(it)).collect(),
            ..Delta::default()
        };

        let (old, new): (_, &[Record]) = (&mut self.records, &scene.order);
        let (mut at, mut placed) = (0, HashSet::new());
        loop {
            at += common_start(&old[at..], &new[at..]);
            if at == old.len() && at == new.len() {
                return Some(delta);
            }
            let (going, coming) = first_difference(&old[at..], &new[at..], |record| {
                placed.contains(record.id())
                    || !scene.get(record.id()).is_some_and(|it| it.is_same(record))
            });
            let coming = &new[at..at + coming];
            let gone = old.splice(at..at + going, coming.iter().cloned());
            delta.removed.extend(gone.map(|it| it.id().to_owned()));
            for record in coming {
                placed.insert(record.id());
                delta.inserted.push((at, record.entry().text.to_string()));
                at += 1;
            }
        }
    }
}

fn source(row: &Row) -> String {
    row.entry.text.to_string()
}

fn unwritten(all: &Table, read: &Table, is_used: impl Fn(&str) -> bool) -> Vec<String> {
    let is_written = |row: &Row| read.get(&row.key).is_some() && (row.pinned || is_used(&row.key));
    all.rows()
        .filter(|it| !is_written(it))
        .map(source)
        .collect()
}

fn added_rows<'a>(known: &[Arc<Row>], table: &'a Table) -> Option<&'a [Arc<Row>]> {
    let (old, added) = table.shared_rows().split_at_checked(known.len())?;
    let is_unchanged = old.iter().zip(known).all(|(a, b)| Arc::ptr_eq(a, b));
    is_unchanged.then_some(added)
}

/// A plain loop: it passes every record at each edit, and games run the editor unoptimised.
fn common_start(old: &[Record], new: &[Record]) -> usize {
    let (mut count, most) = (0, old.len().min(new.len()));
    while count < most && old[count].is_same(&new[count]) {
        count += 1;
    }
    count
}

/// How many records go and how many come at the start of two lists that begin differently.
fn first_difference(
    old: &[Record],
    new: &[Record],
    is_gone: impl Fn(&Record) -> bool,
) -> (usize, usize) {
    let everything = (old.len(), new.len());
    let (Some(was), Some(is)) = (old.first(), new.first()) else {
        return everything;
    };
    if was.id() == is.id() {
        return (1, 1);
    }
    let gone = old.iter().take_while(|it| is_gone(it)).count();
    if gone > 0 {
        return (gone, 0);
    }
    // Either of the two may have moved. The nearer match makes the smaller delta.
    let meet = |distance: usize| {
        let is_found = old.get(distance).is_some_and(|it| it.is_same(is));
        (new[distance].is_same(was).then_some((0, distance))).or(is_found.then_some((distance, 0)))
    };
    (1..new.len()).find_map(meet).unwrap_or(everything)
}

impl Delta {
    /// The later state, from the earlier. Fails if a text is malformed or a record does not fit.
    pub fn apply(&self, mut scene: SceneText) -> Result<SceneText, FormatError> {
        // From the back, where removing shifts the least.
        for id in self.removed.iter().rev() {
            scene.remove(id);
        }
        for (position, text) in &self.inserted {
            let record = Record::parse(text, None).map_err(|fault| fault.locate(text))?;
            scene.insert(*position, record)?;
        }
        for (kind, rows, table) in [
            (TableKind::Types, &self.types, &mut scene.types),
            (TableKind::Assets, &self.assets, &mut scene.assets),
        ] {
            for text in rows {
                let row = Row::parse(kind, text, None).map_err(|fault| fault.locate(text))?;
                if table.get(&row.key).is_none() {
                    Arc::make_mut(table).add(row);
                }
            }
        }
        Ok(scene)
    }
}
