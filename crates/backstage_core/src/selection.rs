//! What the user has selected.

use bevy::prelude::*;
use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    action::{Action, ActionAppExt, ActionError, Availability, Effect, NoParams},
    entities::{EntityRef, is_content},
    ids::{RuntimeId, RuntimeIds},
    schedule::{LaunchedSystems, OnCheckpoint, OnLaunched, OnRestore},
    session,
};

/// The selected entities, in the order in which they were picked.
///
/// An entity that is gone stays listed but is not reported, so it is selected again if it returns.
#[derive(Resource, Clone, Debug, Default, Eq)]
pub struct Selection(IndexSet<RuntimeId>);

impl PartialEq for Selection {
    /// The order counts, since it says which entity is the primary one.
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}

impl Selection {
    /// The selected entities that are present.
    pub fn entities(world: &World) -> impl DoubleEndedIterator<Item = Entity> {
        world.resource::<Self>().present(world)
    }

    /// The same, for a selection that need not be the world's.
    pub fn present(&self, world: &World) -> impl DoubleEndedIterator<Item = Entity> {
        self.0.iter().filter_map(|id| id.entity(world))
    }

    /// How many entities it lists, present or not.
    pub fn listed(&self) -> usize {
        self.0.len()
    }

    /// The entity that was picked last.
    pub fn primary(world: &World) -> Option<Entity> {
        Self::entities(world).next_back()
    }

    /// Whether an entity is selected.
    pub fn contains(world: &World, entity: Entity) -> bool {
        let id = world.resource::<RuntimeIds>().get(entity);
        id.is_some_and(|id| world.resource::<Self>().0.contains(&id))
    }

    /// Selects these entities and no others.
    pub fn set(world: &mut World, entities: impl IntoIterator<Item = Entity>) {
        let ids = entities.into_iter().map(|it| RuntimeId::of(world, it));
        let selection = Self(ids.collect());
        world.resource_mut::<Self>().set_if_neq(selection);
    }

    /// Adds an entity to the selection, or takes it out.
    pub fn toggle(world: &mut World, entity: Entity) {
        let id = RuntimeId::of(world, entity);
        let ids = &mut world.resource_mut::<Self>().0;
        if !ids.shift_remove(&id) {
            ids.insert(id);
        }
    }

    /// For actions that work on the selection alone.
    pub fn is_not_empty(world: &World) -> Availability {
        Self::primary(world).map(drop).ok_or("nothing is selected")
    }
}

/// The parameters of an action that works on some entities.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Targets {
    /// The entities. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
}

impl From<Option<Vec<EntityRef>>> for Targets {
    fn from(entities: Option<Vec<EntityRef>>) -> Self {
        Self { entities }
    }
}

impl Targets {
    /// The entities that were named, or else the selection, which then must not be empty.
    pub fn find(&self, world: &World) -> Result<Vec<Entity>, ActionError> {
        if let Some(named) = &self.entities {
            return EntityRef::find_all(named, world);
        }
        Selection::is_not_empty(world).map_err(ActionError::failed)?;
        Ok(Selection::entities(world).collect())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SetParams {
    /// The entities to select. The last one is shown in the inspector.
    entities: Vec<EntityRef>,
}

#[derive(Resource, Default)]
struct SelectionAtCheckpoint(Selection);

/// Naming an entity takes a search of the world, so a Restart keeps only the last of a vast selection.
const MOST_CARRIED: usize = 256;

fn describe(world: &mut World) -> Vec<EntityRef> {
    let selected: Vec<_> = Selection::entities(world).collect();
    // A game spawns its unnamed entities in the same order each time, and so mostly with the same ids.
    let name =
        |it: &Entity| EntityRef::lasting(world, *it).unwrap_or(EntityRef::Bits(it.to_bits()));
    selected[selected.len().saturating_sub(MOST_CARRIED)..]
        .iter()
        .map(name)
        .collect()
}

fn resume(world: &mut World) {
    if let Some(named) = session::take::<Vec<EntityRef>>(world, "selection") {
        let found: Vec<_> = named
            .iter()
            .filter_map(|it| it.find(world).ok())
            .filter(|it| is_content(world, *it))
            .collect();
        Selection::set(world, found);
    }
}

pub(crate) fn plugin(app: &mut App) {
    session::keep(app, "selection", describe);
    app.add_systems(
        OnLaunched,
        resume
            .in_set(LaunchedSystems::Select)
            .after(LaunchedSystems::Spawn),
    )
    .init_resource::<Selection>()
    .init_resource::<SelectionAtCheckpoint>()
    .add_systems(
        OnCheckpoint,
        |now: Res<Selection>, mut kept: ResMut<SelectionAtCheckpoint>| kept.0 = now.clone(),
    )
    .add_systems(
        OnRestore,
        |mut now: ResMut<Selection>, kept: Res<SelectionAtCheckpoint>| *now = kept.0.clone(),
    )
    .add_action(
        Action::new("selection.set", "Select", |world, params: SetParams| {
            let entities = EntityRef::find_all(&params.entities, world)?;
            Selection::set(world, entities);
            Ok(())
        })
        .effect(Effect::Edits)
        .description("Selects these entities and no others"),
    )
    .add_action(
        Action::new("selection.clear", "Deselect", |world, _: NoParams| {
            Selection::set(world, []);
            Ok(())
        })
        .effect(Effect::Edits)
        .description("Selects nothing")
        .shortcut("Ctrl+Shift+A")
        .shortcut("Escape")
        .menu("Edit", 301)
        .offered_if(Selection::is_not_empty),
    );
}
