//! The entities that the inspector shows: the selection, or those that it is pinned to.

use std::sync::Arc;

use backstage_core::{entities::is_present, ids::RuntimeId, selection::Selection};
use backstage_undo::History;
use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{
    sections::Sections,
    survey::{ALWAYS, Findings, Survey},
};

/// What one frame of the panel shows.
pub(crate) struct Subject {
    /// Never empty. Of very many, some may be gone.
    pub entities: Arc<[Entity]>,
    /// The last of them, whose values show.
    pub primary: Entity,
    /// Its components, without those that another lacks.
    pub sections: Sections,
    pub findings: Arc<Findings>,
    pub is_comparing: bool,
}

impl Subject {
    pub fn is_single(&self) -> bool {
        self.entities.len() == 1
    }

    /// The `entities` of an action.
    pub fn bits(&self, world: &World) -> Vec<u64> {
        let present = self.entities.iter().filter(|it| is_present(world, **it));
        present.map(|it| it.to_bits()).collect()
    }
}

/// Listing a large selection is too slow for each frame, so the list is kept.
#[derive(Resource, Default)]
pub(crate) struct Watch {
    pinned: Option<Vec<RuntimeId>>,
    entities: Arc<[Entity]>,
    /// The last tick at which the list cannot have missed a change.
    listed_at: Option<Tick>,
    history: (usize, Option<String>),
    survey: Survey,
}

impl Watch {
    pub fn is_pinned(world: &World) -> bool {
        world.resource::<Self>().pinned.is_some()
    }

    pub fn toggle_pin(world: &mut World) {
        let pinned = (!Self::is_pinned(world)).then(|| {
            let selected: Vec<_> = Selection::entities(world).collect();
            selected
                .into_iter()
                .map(|it| RuntimeId::of(world, it))
                .collect()
        });
        let mut watch = world.resource_mut::<Self>();
        (watch.pinned, watch.listed_at) = (pinned, None);
    }

    pub fn subject(world: &mut World) -> Option<Subject> {
        world.resource_scope(|world, mut watch: Mut<Self>| watch.refresh(world))
    }

    fn primary(&mut self, world: &World) -> Option<Entity> {
        let pinned = (self.pinned.iter().flatten())
            .rev()
            .find_map(|it| it.entity(world));
        // A pin on what is gone would leave the panel empty for good.
        if pinned.is_none() && self.pinned.take().is_some() {
            self.listed_at = None;
        }
        pinned.or_else(|| Selection::primary(world))
    }

    fn refresh(&mut self, world: &World) -> Option<Subject> {
        let primary = self.primary(world)?;
        let (now, history) = (world.read_change_tick(), world.resource::<History>());
        let history = (history.steps(), history.undo_label().map(String::from));
        if history != self.history {
            (self.history, self.listed_at) = (history, None);
            self.survey.restart();
        }
        let selected_at = world.resource_ref::<Selection>().last_changed();
        if self.entities.len() <= ALWAYS
            || self.entities.last() != Some(&primary)
            || self
                .listed_at
                .is_none_or(|it| selected_at.is_newer_than(it, now))
        {
            let entities: Arc<[Entity]> = match &self.pinned {
                Some(ids) => ids.iter().filter_map(|it| it.entity(world)).collect(),
                None => Selection::entities(world).collect(),
            };
            if entities != self.entities {
                (self.entities, self.survey) = (entities, default());
            }
            // A panel that is drawn later in this frame selects within the same tick.
            self.listed_at = Some(Tick::new(now.get().wrapping_sub(1)));
        }
        let mut sections = Sections::of(world, primary);
        if self
            .survey
            .advance(world, &self.entities, &sections.editable)
        {
            self.listed_at = None;
        }
        let findings = self.survey.known.clone();
        sections
            .editable
            .retain(|it| !findings.lacking.contains(&it.type_id()));
        Some(Subject {
            entities: self.entities.clone(),
            primary,
            sections,
            findings,
            is_comparing: self.survey.is_behind(),
        })
    }
}
