//! Each system's figures over the timed frames.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
};

use backstage_play::probe::{Allocations, SystemInfo};

use super::{Frame, Profile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Grouping {
    #[default]
    None,
    Schedule,
    Crate,
}

/// All of a system's runs in one frame.
#[derive(Clone, Copy)]
struct Entry {
    frame: u64,
    ms: f32,
    allocations: Allocations,
}

struct Account {
    system: Arc<SystemInfo>,
    name: String,
    entries: VecDeque<Entry>,
}

/// The accounts, by the address of their system.
#[derive(Default)]
pub(super) struct Ledger(HashMap<usize, Account>);

/// Means are over the frames in which it ran.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Figures {
    /// In the selected frame, or else in the latest in which it ran.
    pub last_ms: f32,
    pub mean_ms: f32,
    pub most_ms: f32,
    /// Of the time of all frames. Systems that run side by side can add up to more than one.
    pub share: f32,
    pub allocations: f32,
    pub allocated_bytes: f32,
}

pub(super) struct Row {
    pub name: String,
    /// None for a group.
    pub system: Option<Arc<SystemInfo>>,
    pub figures: Figures,
    pub members: Vec<Row>,
}

fn figures(profile: &Profile, entries: impl Iterator<Item = Entry>, total_ms: f32) -> Figures {
    let (mut figures, mut count, mut sum_ms, mut allocations) =
        (Figures::default(), 0.0, 0.0, Allocations::default());
    for entry in entries {
        (count, sum_ms) = (count + 1.0, sum_ms + entry.ms);
        allocations += entry.allocations;
        figures.most_ms = figures.most_ms.max(entry.ms);
        if profile.selected.is_none_or(|it| it == entry.frame) {
            figures.last_ms = entry.ms;
        }
    }
    Figures {
        mean_ms: sum_ms / count,
        share: sum_ms / total_ms.max(f32::EPSILON),
        allocations: allocations.count as f32 / count,
        allocated_bytes: allocations.bytes as f32 / count,
        ..figures
    }
}

impl Entry {
    fn add(&mut self, more: Self) {
        self.ms += more.ms;
        self.allocations += more.allocations;
    }
}

impl Ledger {
    /// Enters a frame, and drops what is from before the `oldest`.
    pub fn add(&mut self, frame: &Frame, oldest: u64) {
        for (run, &ms) in frame.times.runs.iter().zip(&frame.own_ms) {
            let account =
                (self.0.entry(Arc::as_ptr(&run.system).addr())).or_insert_with(|| Account {
                    system: run.system.clone(),
                    name: run.system.short_name(),
                    entries: VecDeque::new(),
                });
            let entry = Entry {
                frame: frame.number,
                ms,
                allocations: run.allocations,
            };
            match account
                .entries
                .back_mut()
                .filter(|it| it.frame == frame.number)
            {
                Some(same) => same.add(entry),
                None => account.entries.push_back(entry),
            }
        }
        self.0.retain(|_, account| {
            account.entries.pop_front_if(|it| it.frame < oldest);
            !account.entries.is_empty()
        });
    }

    /// The systems that are wanted, or their groups, in no particular order.
    pub fn rows(
        &self,
        profile: &Profile,
        grouping: Grouping,
        is_wanted: &dyn Fn(&SystemInfo) -> bool,
    ) -> Vec<Row> {
        let total_ms = profile.frames.iter().map(|it| it.ms).sum();
        let row = |it: &Account| Row {
            name: it.name.clone(),
            system: Some(it.system.clone()),
            figures: figures(profile, it.entries.iter().copied(), total_ms),
            members: Vec::new(),
        };
        let wanted = self.0.values().filter(|it| is_wanted(&it.system));
        if grouping == Grouping::None {
            return wanted.map(row).collect();
        }
        let mut groups = BTreeMap::<&str, Vec<_>>::new();
        for account in wanted {
            let name = match grouping {
                Grouping::Crate => account.system.crate_name(),
                _ => &account.system.schedule,
            };
            groups.entry(name).or_default().push(account);
        }
        let first = profile.frames.front().map_or(0, |it| it.number);
        let group = |(name, accounts): (&str, Vec<&Account>)| {
            let mut sums: Vec<Option<Entry>> = vec![None; profile.frames.len()];
            for entry in accounts.iter().flat_map(|it| &it.entries) {
                match sums.get_mut(entry.frame.wrapping_sub(first) as usize) {
                    Some(Some(sum)) => sum.add(*entry),
                    Some(empty) => *empty = Some(*entry),
                    None => {}
                }
            }
            Row {
                name: name.to_owned(),
                system: None,
                figures: figures(profile, sums.into_iter().flatten(), total_ms),
                members: accounts.into_iter().map(row).collect(),
            }
        };
        groups.into_iter().map(group).collect()
    }
}
