//! Compares the selected entities with the one that is shown, a few in each frame.

use std::{
    any::TypeId,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use backstage_core::entities::is_present;
use backstage_runtime::Tags;
use backstage_scene::ComponentType;
use bevy::{
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
};

use super::compare::mixed_paths;

/// This many are compared in every frame, however long that takes. So up to here the marks are exact.
pub(crate) const ALWAYS: usize = 16;
/// The time for each frame after the selection or the history has changed, until all are compared.
const HURRIED: Duration = Duration::from_millis(4);
/// The time for each frame after that, in which what the game changes comes to show.
const LEISURELY: Duration = Duration::from_micros(40);

/// How the selected entities differ.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    /// For each component, the paths at which they do.
    pub mixed: HashMap<TypeId, BTreeSet<String>>,
    /// The components of the shown entity that another lacks.
    pub lacking: HashSet<TypeId>,
    /// How many entities have each tag, out of `compared`.
    pub tags: BTreeMap<String, usize>,
    pub compared: usize,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// The result of the last round, or what the first has found so far.
    pub known: Arc<Findings>,
    fresh: Findings,
    next: usize,
    is_at_leisure: bool,
    has_result: bool,
    has_missed_one: bool,
}

/// A component's value: the live one if reflection can reach it, which spares a copy.
pub(crate) fn with_value<R>(
    world: &World,
    kind: &ComponentType,
    entity: Entity,
    read: impl FnOnce(&dyn Reflect) -> R,
) -> Option<R> {
    if kind.value_type_id() == kind.type_id() {
        return world.get_reflect(entity, kind.type_id()).ok().map(read);
    }
    kind.get(world, entity).map(|it| read(&*it))
}

impl Survey {
    /// Starts another round, in a hurry.
    pub fn restart(&mut self) {
        (self.fresh, self.next, self.is_at_leisure) = default();
    }

    /// Whether the marks may still be wrong.
    pub fn is_behind(&self) -> bool {
        !self.is_at_leisure
    }

    /// Compares some more with the last of `entities`. Returns true at the end of a round in which
    /// one of them turned out to be gone.
    pub fn advance(&mut self, world: &World, entities: &[Entity], kinds: &[ComponentType]) -> bool {
        let (start, allowed) = (
            Instant::now(),
            if self.is_at_leisure {
                LEISURELY
            } else {
                HURRIED
            },
        );
        let primary = entities.last().filter(|_| entities.len() > 1);
        let shown: Vec<_> = (kinds.iter())
            .filter_map(|kind| Some((kind, kind.get(world, *primary?))))
            .collect();
        for (done, entity) in entities.iter().skip(self.next).enumerate() {
            if done >= ALWAYS && start.elapsed() > allowed {
                if !self.has_result {
                    self.known = Arc::new(self.fresh.clone());
                }
                return false;
            }
            self.next += 1;
            match is_present(world, *entity) {
                true => self.fresh.add(world, *entity, &shown),
                false => self.has_missed_one = true,
            }
        }
        self.known = Arc::new(std::mem::take(&mut self.fresh));
        (self.next, self.is_at_leisure, self.has_result) = (0, true, true);
        std::mem::take(&mut self.has_missed_one)
    }
}

impl Findings {
    fn add(
        &mut self,
        world: &World,
        entity: Entity,
        shown: &[(&ComponentType, Option<Box<dyn Reflect>>)],
    ) {
        self.compared += 1;
        let tags = world.get::<Tags>(entity).into_iter().flat_map(Tags::iter);
        for tag in tags {
            *self.tags.entry(tag.to_owned()).or_default() += 1;
        }
        for (kind, value) in shown {
            if self.lacking.contains(&kind.type_id()) || !kind.contains(world, entity) {
                self.lacking.insert(kind.type_id());
            } else if let Some(value) = value {
                let paths = self.mixed.entry(kind.type_id()).or_default();
                let mut note = |path: &str| {
                    if !paths.contains(path) {
                        paths.insert(path.to_owned());
                    }
                };
                with_value(world, kind, entity, |other| {
                    mixed_paths(
                        value.as_partial_reflect(),
                        other.as_partial_reflect(),
                        &mut note,
                    )
                });
            }
        }
    }
}
