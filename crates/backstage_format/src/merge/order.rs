//! Merging the order of a list.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

/// Every key of the three lists once, deleted ones too. What a side added or moved goes where that
/// side put it; if both moved one key, ours counts.
pub(super) fn merge_order<K: Copy + Hash + Ord>([base, ours, theirs]: [&[K]; 3]) -> Vec<K> {
    if base == ours && base == theirs {
        return base.to_vec();
    }
    let positions: HashMap<K, usize> = base.iter().copied().zip(0..).collect();
    let (ours, mut theirs) = (placed(ours, &positions), placed(theirs, &positions));
    let our_gaps: HashMap<K, usize> = ours.iter().map(|&(gap, key)| (key, gap)).collect();
    theirs.retain(|(gap, key)| our_gaps.get(key).is_none_or(|ours| ours == gap));
    let their_keys: HashSet<K> = theirs.iter().map(|&(_, key)| key).collect();
    let is_shared = |key: &K| our_gaps.contains_key(key) && their_keys.contains(key);

    let (mut merged, mut rest) = (Vec::new(), [&ours[..], &theirs[..]]);
    for gap in 0..=base.len() {
        let mut runs = rest.each_mut().map(|it| take_while(it, |it| it.0 == gap));
        while runs.iter().any(|it| !it.is_empty()) {
            let mut own = (runs.each_mut()).map(|it| take_while(it, |it| !is_shared(&it.1)));
            // By key, so that it makes no difference which branch is merged into which.
            own.sort();
            merged.extend(own.into_iter().flatten().map(|&(_, key)| key));
            let [shared, _] = runs.each_mut().map(|it| it.split_off_first());
            merged.extend(shared.map(|&(_, key)| key));
        }
        let stays = |key: &&K| !our_gaps.contains_key(*key) && !their_keys.contains(*key);
        merged.extend(base.get(gap).filter(stays));
    }
    merged
}

fn take_while<'a, T>(list: &mut &'a [T], test: impl Fn(&T) -> bool) -> &'a [T] {
    let (taken, rest) = list.split_at(list.iter().take_while(|it| test(it)).count());
    *list = rest;
    taken
}

/// The keys that a side added or moved, each with the number of the base's keys that precede it.
fn placed<K: Copy + Hash + Eq>(side: &[K], base: &HashMap<K, usize>) -> Vec<(usize, K)> {
    let old: Vec<usize> = (side.iter().filter_map(|it| base.get(it).copied())).collect();
    let (unmoved, mut gap, mut placed) = (longest_ascent(&old), 0, Vec::new());
    for key in side {
        match base.get(key).filter(|it| unmoved.contains(*it)) {
            Some(position) => gap = position + 1,
            None => placed.push((gap, *key)),
        }
    }
    placed
}

/// The most numbers that are in ascending order already.
fn longest_ascent(numbers: &[usize]) -> HashSet<usize> {
    // For each length, the index of the lowest number that ends an ascent of that length.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(numbers.len());
    for (index, number) in numbers.iter().enumerate() {
        let length = ends.partition_point(|&end| numbers[end] < *number);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    std::iter::successors(ends.last().copied(), |&index| previous[index])
        .map(|index| numbers[index])
        .collect()
}
