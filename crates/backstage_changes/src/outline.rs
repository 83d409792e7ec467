//! Which rows of the list are shown, and which are ticked. Both go by id, so they outlast a refresh.

use std::collections::HashSet;

use backstage_ui::widgets::{matches_search, words::sentence};
use backstage_undo::play_changes::{Change, ChangeKind, ChangeList};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tick {
    Off,
    Partly,
    On,
}

/// A row that is neither folded away nor filtered out.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub row: usize,
    pub depth: usize,
    /// None with nothing below it.
    pub is_open: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Outline {
    pub list: ChangeList,
    pub search: String,
    /// Each stands for all below it too.
    ticked: HashSet<String>,
    /// The rows that are not folded as they were at first.
    toggled: HashSet<String>,
    /// For each row, whether the search finds it or a whole that it is a part of.
    found: Vec<bool>,
    pub ticks: Vec<Tick>,
    pub lines: Vec<Line>,
}

/// A row's label, as the inspector would word it.
pub(crate) fn title(row: &Change) -> String {
    match row.kind {
        ChangeKind::Field => {
            let names = row.label.split('.').filter(|it| *it != "0");
            let words = names.map(sentence).collect::<Vec<_>>().join(" ");
            if words.is_empty() {
                row.label.clone()
            } else {
                words
            }
        }
        ChangeKind::Component | ChangeKind::Added | ChangeKind::Removed
            if !row.label.contains("::") =>
        {
            sentence(&row.label)
        }
        _ => row.label.clone(),
    }
}

impl Outline {
    /// Catches up with the list and the search.
    pub fn filter(&mut self) {
        let rows = self.list.rows();
        self.found.clear();
        for (index, row) in rows.iter().enumerate() {
            let is_found = self.search.is_empty()
                || row.part_of.is_some_and(|it| self.found[it])
                || matches_search(
                    &format!("{} {}", self.list.describe(index), title(row)),
                    &self.search,
                );
            self.found.push(is_found);
        }
        self.lay_out();
        self.spread_ticks();
    }

    fn lay_out(&mut self) {
        let rows = self.list.rows();
        let mut is_shown = self.found.clone();
        for (index, row) in rows.iter().enumerate().rev() {
            if let Some(above) = row.part_of {
                is_shown[above] |= is_shown[index];
            }
        }
        self.lines.clear();
        let (mut depths, mut index) = (vec![0; rows.len()], 0);
        while let Some(row) = rows.get(index) {
            depths[index] = row.part_of.map_or(0, |it| depths[it] + 1);
            // A new entity has many components, and is mostly kept whole.
            let starts_open = row.kind != ChangeKind::Spawned || !self.found[index];
            let is_open = starts_open != self.toggled.contains(&row.id);
            self.lines.extend(is_shown[index].then_some(Line {
                row: index,
                depth: depths[index],
                is_open: (!row.below.is_empty()).then_some(is_open),
            }));
            index = if is_open && is_shown[index] {
                index + 1
            } else {
                row.below.end
            };
        }
    }

    fn spread_ticks(&mut self) {
        let rows = self.list.rows();
        let covered = self.list.covered(|id| self.ticked.contains(id));
        self.ticks = vec![Tick::Off; rows.len()];
        // Whether any row right below has a tick, and whether all have.
        let mut below = vec![(false, true); rows.len()];
        for (index, row) in rows.iter().enumerate().rev() {
            let (any, all) = below[index];
            // Ticking all of its children does not despawn a parent.
            let tick = match covered[index] || (any && all && row.kind != ChangeKind::Despawned) {
                true => Tick::On,
                false if any => Tick::Partly,
                false => Tick::Off,
            };
            self.ticks[index] = tick;
            if let Some(above) = row.part_of.filter(|_| row.obstacle.is_none()) {
                below[above].0 |= tick != Tick::Off;
                below[above].1 &= tick == Tick::On;
            }
        }
    }

    pub fn toggle_fold(&mut self, row: usize) {
        let id = &self.list.rows()[row].id;
        if !self.toggled.remove(id) {
            self.toggled.insert(id.clone());
        }
        self.lay_out();
    }

    /// Ticks what the search shows of a row, or of the whole list. If that is ticked, unticks it.
    pub fn toggle_tick(&mut self, row: Option<usize>) {
        let rows = self.list.rows();
        let within = row.map_or(0..rows.len(), |it| it..rows[it].below.end);
        let is_topmost = |index: &usize| {
            Some(*index) == row || rows[*index].part_of.is_none_or(|it| !self.found[it])
        };
        let targets: Vec<_> = within
            .filter(|it| self.found[*it] && rows[*it].obstacle.is_none())
            .filter(is_topmost)
            .collect();
        let are_on = targets.iter().all(|it| self.ticks[*it] == Tick::On);
        for target in targets {
            if are_on {
                self.untick(target);
            } else {
                self.ticked.insert(self.list.rows()[target].id.clone());
            }
        }
        self.spread_ticks();
    }

    fn untick(&mut self, target: usize) {
        let rows = self.list.rows();
        let mut wholes: Vec<_> =
            std::iter::successors(rows[target].part_of, |it| rows[*it].part_of).collect();
        // The tick of a whole passes down to its parts, from the top.
        while let Some(whole) = wholes.pop() {
            if self.ticked.remove(&rows[whole].id) {
                let parts = rows[rows[whole].below.clone()].iter();
                let parts = parts.filter(|it| it.part_of == Some(whole) && it.obstacle.is_none());
                self.ticked.extend(parts.map(|it| it.id.clone()));
            }
        }
        for row in &rows[target..rows[target].below.end] {
            self.ticked.remove(&row.id);
        }
    }

    /// The tick of the list as a whole.
    pub fn overall(&self) -> Tick {
        let rows = self.list.rows().iter().zip(&self.ticks);
        let mut top = rows.filter(|(row, _)| row.part_of.is_none() && row.obstacle.is_none());
        match top.clone().any(|it| *it.1 != Tick::Off) {
            true if top.all(|it| *it.1 == Tick::On) => Tick::On,
            true => Tick::Partly,
            false => Tick::Off,
        }
    }

    /// Clears the ticks, and returns the ids of the listed rows that had one.
    pub fn take_ticked(&mut self) -> Vec<String> {
        let ticked = std::mem::take(&mut self.ticked);
        self.spread_ticks();
        let ids = self.list.rows().iter().map(|it| &it.id);
        ids.filter(|it| ticked.contains(*it)).cloned().collect()
    }
}
