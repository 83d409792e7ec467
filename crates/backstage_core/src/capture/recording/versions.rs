//! Moments of a recording, and the values that one thing had in them.

use std::ops::RangeInclusive;

use bevy::ecs::change_detection::Tick;

/// A point in a recording. Later ones are greater, also when they were recorded after a rewind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub(super) index: u32,
    pub(super) tick: Tick,
}

impl Moment {
    /// The world's change tick when it was recorded.
    pub fn tick(self) -> Tick {
        self.tick
    }
}

/// The moments that a recording must still be able to return to.
#[derive(Clone, Debug)]
pub struct Kept(Vec<RangeInclusive<u32>>);

impl FromIterator<Moment> for Kept {
    fn from_iter<I: IntoIterator<Item = Moment>>(moments: I) -> Self {
        let mut all: Vec<_> = moments.into_iter().map(|it| it.index).collect();
        all.sort_unstable();
        let runs = all.chunk_by(|a, b| b - a <= 1);
        Self(runs.map(|it| it[0]..=it[it.len() - 1]).collect())
    }
}

impl Kept {
    fn has_any(&self, start: u32, end: u32) -> bool {
        let next = self.0.partition_point(|it| *it.end() < start);
        (self.0.get(next)).is_some_and(|it| start.max(*it.start()) < end)
    }
}

/// The values that one thing took, each with the moment from which it held.
#[derive(Debug)]
pub struct Versions<T> {
    all: Vec<(u32, T)>,
    /// The moments of the first and the last. A seek asks thousands of these lists, and would wait
    /// for memory at every item that it looks at.
    span: (u32, u32),
}

impl<T> Default for Versions<T> {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            span: (0, 0),
        }
    }
}

impl<T> Versions<T> {
    /// Adds a value, which must be from a later moment than all the others.
    pub fn push(&mut self, moment: Moment, value: T) {
        if self.all.is_empty() {
            self.span.0 = moment.index;
        }
        self.span.1 = moment.index;
        self.all.push((moment.index, value));
    }

    fn count_until(&self, moment: Moment) -> usize {
        let ((first, last), count) = (self.span, self.all.len());
        if count == 0 || moment.index >= last {
            return count;
        }
        let Some(since) = moment.index.checked_sub(first) else {
            return 0;
        };
        // Right for what changes at a steady pace, as most things that change often do.
        let guess = (u64::from(since) * (count as u64 - 1) / u64::from(last - first)) as usize;
        match (self.all[guess].0..self.all[guess + 1].0).contains(&moment.index) {
            true => guess + 1,
            false => self.all.partition_point(|it| it.0 <= moment.index),
        }
    }

    /// The value at a moment, or none if the first came later.
    pub fn at(&self, moment: Moment) -> Option<&T> {
        Some(&self.all[self.count_until(moment).checked_sub(1)?].1)
    }

    /// Whether it took a new value between two moments.
    pub fn differs(&self, one: Moment, other: Moment) -> bool {
        self.at_if_other(one, other).is_some()
    }

    /// The value [at](Self::at) `target`, if it took a new one between then and another moment.
    pub fn at_if_other(&self, other: Moment, target: Moment) -> Option<Option<&T>> {
        let count = self.count_until(target);
        let held = count.checked_sub(1).map(|it| &self.all[it]);
        let differs = match other.index < target.index {
            true => held.is_some_and(|it| other.index < it.0),
            false => self.all.get(count).is_some_and(|it| it.0 <= other.index),
        };
        differs.then_some(held.map(|it| &it.1))
    }

    /// Whether it took a new value after a moment.
    pub fn goes_past(&self, moment: Moment) -> bool {
        !self.is_empty() && self.span.1 > moment.index
    }

    /// The latest value.
    pub fn last(&self) -> Option<&T> {
        self.all.last().map(|it| &it.1)
    }

    /// Whether there is no value.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether the latest value is from this very moment.
    pub fn has_one_from(&self, moment: Moment) -> bool {
        !self.is_empty() && self.span.1 == moment.index
    }

    /// All values, the earliest first.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.all.iter().map(|it| &it.1)
    }

    /// Whether a kept moment comes before the first value.
    pub(super) fn starts_after_any(&self, kept: &Kept) -> bool {
        kept.has_any(0, self.all.first().map_or(u32::MAX, |it| it.0))
    }

    /// Drops the values that no kept moment has, after showing each to `dropped`.
    pub fn retain(&mut self, kept: &Kept, mut dropped: impl FnMut(&T)) {
        let mut length = 0;
        for index in 0..self.all.len() {
            let end = self.all.get(index + 1).map_or(u32::MAX, |it| it.0);
            if kept.has_any(self.all[index].0, end) {
                self.all.swap(length, index);
                length += 1;
            } else {
                dropped(&self.all[index].1);
            }
        }
        self.all.truncate(length);
        self.all.shrink_to(2 * length);
        let ends = self.all.first().zip(self.all.last());
        self.span = ends.map_or((0, 0), |(first, last)| (first.0, last.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moment(index: u32) -> Moment {
        let tick = Tick::new(0);
        Moment { index, tick }
    }

    #[test]
    fn kept_moments_keep_their_values_and_no_others() {
        let mut versions = Versions::default();
        for index in [2, 3, 5, 8, 9] {
            versions.push(moment(index), index);
        }
        let mut dropped = Vec::new();
        versions.retain(&[1, 4, 7].map(moment).into_iter().collect(), |it| {
            dropped.push(*it);
        });
        assert_eq!(dropped, [2, 8, 9]);
        let found = [1, 4, 7].map(|it| versions.at(moment(it)).copied());
        assert_eq!(found, [None, Some(3), Some(5)]);
        assert!(versions.differs(moment(7), moment(4)));
        assert!(!versions.differs(moment(3), moment(4)));
    }
}
