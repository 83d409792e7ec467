//! The entities that a search finds, kept up to date at a fixed cost for each frame.
//!
//! New entities, and those that gain or lose a component, are looked at as they come. Nothing
//! announces a new name or tag, so a sweep goes round the world for those.

use backstage_undo::{DocumentId, Documents, History};
use bevy::prelude::*;

use super::{
    ranked::{RankedSet, entity_at, index_of},
    terms::Terms,
    tops::{Class, Classes, is_heading},
};

/// How many entities the sweep passes in a frame.
const PACE: usize = 1_000;
/// The same for a round that the user is waiting for, after typing or after an edit.
const HURRIED_PACE: usize = 32_768;
/// Making up a label takes about as long as reading this many names.
const COST_OF_LABEL: usize = 16;

pub(super) struct Search {
    pub text: String,
    pub found: RankedSet,
    terms: Terms,
    /// By archetype, whether its entities could answer.
    admitted: Vec<Option<bool>>,
    /// The index at which the sweep goes on.
    next: usize,
    /// How many more entities it passes in a hurry.
    hurry: usize,
    /// Whether it has been round once.
    pub is_complete: bool,
    /// The steps in the history and the prefab in isolation, when last seen.
    editing: Option<(usize, Option<DocumentId>)>,
}

impl Search {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            found: default(),
            terms: Terms::parse(text),
            admitted: Vec::new(),
            next: 0,
            hurry: 0,
            is_complete: false,
            editing: None,
        }
    }

    pub fn update(&mut self, world: &World, classes: &Classes, changed: &[Entity]) {
        let all = world.entities().len() as usize;
        let editing = Some((
            world.resource::<History>().steps(),
            Documents::isolated(world),
        ));
        if std::mem::replace(&mut self.editing, editing) != editing {
            self.hurry = all;
        }
        self.admitted.resize(world.archetypes().len(), None);
        for entity in changed {
            self.review(world, classes, index_of(*entity));
        }
        let mut budget = if self.hurry > 0 { HURRIED_PACE } else { PACE };
        for _ in 0..all {
            self.next %= all;
            budget = budget.saturating_sub(self.review(world, classes, self.next));
            (self.next, self.hurry) = (self.next + 1, self.hurry.saturating_sub(1));
            if budget == 0 {
                break;
            }
        }
        self.is_complete |= self.hurry == 0;
    }

    /// Looks at the entity with this index, and returns what that has cost.
    fn review(&mut self, world: &World, classes: &Classes, index: usize) -> usize {
        let live = entity_at(world, index).and_then(|it| world.get_entity(it).ok());
        let candidate = live.filter(|it| {
            *self.admitted[it.archetype().id().index()].get_or_insert_with(|| {
                matches!(classes.of(world, it.id()), Class::Top | Class::Child)
                    && self.terms.admit(world, it.archetype())
            })
        });
        let is_found = candidate.map(|it| it.id()).is_some_and(|it| {
            self.terms.hold_for(world, it)
                && !is_heading(world, it)
                && Documents::is_in_sight(world, it)
        });
        self.found.set(index, is_found);
        match candidate.is_some_and(|it| self.terms.reads_labels() && !it.contains::<Name>()) {
            true => COST_OF_LABEL,
            false => 1,
        }
    }
}
