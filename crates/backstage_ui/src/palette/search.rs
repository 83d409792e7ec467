//! Finds the best items for a query, a slice of the work at a time.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*};
use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};

use super::{PaletteItem, PaletteItems, PaletteSource};

/// More would not be read; typing another letter is quicker.
const MOST_HITS: usize = 200;
/// The items between two looks at the clock. Each source gets at least that many in a frame.
const BATCH: usize = 512;
/// Earlier sources win among matches that are about as good.
const SOURCE_HANDICAP: u32 = 2;

/// What a word counts for if it is found outside the label.
const DETAIL_PERCENT: u32 = 90;

struct Pile {
    source: Arc<dyn PaletteSource>,
    items: Vec<PaletteItem>,
    /// None once it has given all.
    more: Option<PaletteItems>,
    /// How many of the items have been tried against the query. None if the query leaves them out.
    tried: Option<usize>,
}

impl Pile {
    fn has_work(&self) -> bool {
        (self.tried).is_some_and(|tried| tried < self.items.len() || self.more.is_some())
    }
}

/// A match. Better ones sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    is_disabled: bool,
    score: Reverse<u32>,
    length: usize,
    pile: usize,
    index: usize,
}

/// How well an item matches, if it has every word.
fn score(
    pattern: &Pattern,
    item: &PaletteItem,
    matcher: &mut Matcher,
    buffer: &mut Vec<char>,
) -> Option<u32> {
    let words = pattern.atoms.iter().map(|word| {
        let mut within = |text| {
            word.score(Utf32Str::new(text, buffer), matcher)
                .map(u32::from)
        };
        let anywhere = within(&item.text)?;
        if item.label().len() == item.text.len() {
            return Some(anywhere);
        }
        within(item.label()).max(Some(anywhere * DETAIL_PERCENT / 100))
    });
    words.sum()
}

pub(super) struct Search {
    piles: Vec<Pile>,
    pattern: Pattern,
    matcher: Matcher,
    buffer: Vec<char>,
    hits: Vec<Hit>,
    matches: usize,
}

impl Search {
    pub fn new(world: &World, sources: &[Arc<dyn PaletteSource>]) -> Self {
        let pile = |source: &Arc<dyn PaletteSource>| Pile {
            source: source.clone(),
            items: Vec::new(),
            more: Some(source.list(world)),
            tried: Some(0),
        };
        Self {
            piles: sources.iter().map(pile).collect(),
            pattern: Pattern::default(),
            matcher: Matcher::new(Config::DEFAULT),
            buffer: Vec::new(),
            hits: Vec::new(),
            matches: 0,
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &dyn PaletteSource> {
        self.piles.iter().map(|it| &*it.source)
    }

    /// Starts over. The items that the sources have given are kept.
    pub fn set_query(&mut self, query: &str) {
        let query = query.trim_start();
        let prefix =
            (self.sources().filter_map(|it| it.prefix())).find(|it| query.starts_with(*it));
        let words = &query[prefix.map_or(0, char::len_utf8)..];
        let (case, accents) = (CaseMatching::Ignore, Normalization::Smart);
        self.pattern = Pattern::new(words, case, accents, AtomKind::Fuzzy);
        (self.hits, self.matches) = default();
        for pile in &mut self.piles {
            pile.tried = (prefix.is_none() || pile.source.prefix() == prefix).then_some(0);
        }
    }

    pub fn is_done(&self) -> bool {
        !self.piles.iter().any(Pile::has_work)
    }

    /// Goes on for about this long.
    pub fn advance(&mut self, world: &World, budget: Duration) {
        let start = Instant::now();
        while !self.is_done() {
            (0..self.piles.len()).for_each(|it| self.try_batch(world, it));
            self.hits.sort_unstable();
            self.hits.truncate(MOST_HITS);
            if start.elapsed() >= budget {
                break;
            }
        }
    }

    fn try_batch(&mut self, world: &World, number: usize) {
        let pile = &mut self.piles[number];
        let Some(first) = pile.tried else {
            return;
        };
        let worst = self.hits.get(MOST_HITS - 1).copied();
        for index in first..first + BATCH {
            if index == pile.items.len() {
                let Some(item) = pile.more.as_mut().and_then(|more| more.0(world)) else {
                    pile.more = None;
                    break;
                };
                pile.items.push(item);
            }
            pile.tried = Some(index + 1);
            let item = &pile.items[index];
            let Some(best) = score(&self.pattern, item, &mut self.matcher, &mut self.buffer) else {
                continue;
            };
            let hit = Hit {
                is_disabled: !item.is_enabled,
                score: Reverse(best.saturating_sub(number as u32 * SOURCE_HANDICAP)),
                // With nothing typed, each source's own order stands.
                length: if best == 0 { 0 } else { item.label().len() },
                pile: number,
                index,
            };
            self.matches += 1;
            if worst.is_none_or(|worst| hit < worst) {
                self.hits.push(hit);
            }
        }
    }

    /// The best matches so far.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// How many items have matched so far.
    pub fn matches(&self) -> usize {
        self.matches
    }

    pub fn get(&self, hit: Hit) -> (&Arc<dyn PaletteSource>, &PaletteItem) {
        let pile = &self.piles[hit.pile];
        (&pile.source, &pile.items[hit.index])
    }

    /// The places of the letters in a hit's text that the query has matched.
    pub fn matched_letters(&mut self, hit: Hit) -> Vec<u32> {
        let item = &self.piles[hit.pile].items[hit.index];
        let texts = [item.label(), &item.text[..item.shown_bytes], &item.text];
        let found = texts.into_iter().find_map(|text| {
            let (text, mut places) = (Utf32Str::new(text, &mut self.buffer), Vec::new());
            self.pattern.indices(text, &mut self.matcher, &mut places)?;
            Some(places)
        });
        found.unwrap_or_default()
    }
}
