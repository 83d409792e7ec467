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
pub struct Versions<T>(Vec<(u32, T)>);

impl<T> Default for Versions<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Versions<T> {
    /// Adds a value, which must be from a later moment than all the others.
    pub fn push(&mut self, moment: Moment, value: T) {
        self.0.push((moment.index, value));
    }

    fn count_until(&self, moment: Moment) -> usize {
        match self.0.last() {
            Some(last) if last.0 <= moment.index => self.0.len(),
            _ => self.0.partition_point(|it| it.0 <= moment.index),
        }
    }

    /// The value at a moment, or none if the first came later.
    pub fn at(&self, moment: Moment) -> Option<&T> {
        Some(&self.0[self.count_until(moment).checked_sub(1)?].1)
    }

    /// Whether it took a new value between two moments.
    pub fn differs(&self, one: Moment, other: Moment) -> bool {
        let (early, late) = match one.index < other.index {
            true => (one, other),
            false => (other, one),
        };
        (self.0.get(self.count_until(early))).is_some_and(|it| it.0 <= late.index)
    }

    /// Whether it took a new value after a moment.
    pub fn goes_past(&self, moment: Moment) -> bool {
        self.0.last().is_some_and(|it| it.0 > moment.index)
    }

    /// The latest value.
    pub fn last(&self) -> Option<&T> {
        self.0.last().map(|it| &it.1)
    }

    /// Whether there is no value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the latest value is from this very moment.
    pub fn has_one_from(&self, moment: Moment) -> bool {
        self.0.last().is_some_and(|it| it.0 == moment.index)
    }

    /// All values, the earliest first.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|it| &it.1)
    }

    /// Whether a kept moment comes before the first value.
    pub(super) fn starts_after_any(&self, kept: &Kept) -> bool {
        kept.has_any(0, self.0.first().map_or(u32::MAX, |it| it.0))
    }

    /// Drops the values that no kept moment has, after showing each to `dropped`.
    pub fn retain(&mut self, kept: &Kept, mut dropped: impl FnMut(&T)) {
        let mut length = 0;
        for index in 0..self.0.len() {
            let end = self.0.get(index + 1).map_or(u32::MAX, |it| it.0);
            if kept.has_any(self.0[index].0, end) {
                self.0.swap(length, index);
                length += 1;
            } else {
                dropped(&self.0[index].1);
            }
        }
        self.0.truncate(length);
        self.0.shrink_to(2 * length);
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
