//! The copy that Stop returns to, and reading what it holds.

use std::{
    cell::{Cell, RefCell},
    sync::{Mutex, PoisonError},
};

use backstage_scene::ComponentType;
use bevy::{
    ecs::{
        component::{ComponentCloneBehavior, ComponentCloneFn, ComponentId},
        entity::EntityCloner,
    },
    prelude::*,
};

use super::{
    Differences, Restored, Saved, WorldSnapshot,
    column::Values,
    recording::Recording,
    reflected,
    rules::{Role, role},
    snapshot::Group,
};

/// The world as it was at Play. This resource exists until Stop or Edit here.
#[derive(Resource)]
pub struct Checkpoint {
    pub(super) snapshot: WorldSnapshot,
    pub(super) recording: Option<Recording>,
    /// Where typed copies are put for a moment, to be read by reflection.
    scratch: Mutex<Option<World>>,
}

/// Is shown the played world just before Stop takes it back. It must not change any entity.
#[derive(Resource, Clone, Copy)]
pub struct StopWitness(pub fn(&mut World, &Checkpoint, &Differences));

// The cloner takes plain function pointers, so this is the only way in and out.
thread_local! {
    static WANTED: RefCell<Option<(ComponentType, AppTypeRegistry)>> = const { RefCell::new(None) };
    static FOUND: Cell<Option<Box<dyn Reflect>>> = const { Cell::new(None) };
}

impl Checkpoint {
    /// Makes this copy the one that Stop returns to, once it is inserted.
    pub fn new(snapshot: WorldSnapshot) -> Self {
        Self {
            snapshot,
            recording: None,
            scratch: default(),
        }
    }

    /// Returns the world to the checkpoint, once the [`StopWitness`] has seen it.
    pub fn restore(mut self, world: &mut World) -> Restored {
        if let Some(&StopWitness(show)) = world.get_resource() {
            world.flush();
            let differences = self.differences(world);
            show(world, &self, &differences);
            // With no hook to disturb anything, the restoration need not search the world again.
            if !differences.is_structural {
                self.snapshot.entities.written = Some(differences.written);
            }
        }
        let start = &self.snapshot.entities;
        let successors = self.recording.map(|it| it.into_successors(world, start));
        (self.snapshot).restore_with(world, successors.unwrap_or_default())
    }

    /// Whether a checkpoint takes note of this component: it is neither derived nor left alone.
    pub fn covers(world: &World, component: ComponentId) -> bool {
        (world.components().get_info(component)).is_some_and(|it| role(world, it) == Role::State)
    }

    fn group(&self, saved: Saved) -> &Group {
        &self.snapshot.entities.groups[saved.group]
    }

    /// The components that an entity had.
    pub fn components(&self, saved: Saved) -> impl Iterator<Item = ComponentId> {
        self.group(saved).columns.iter().map(|it| it.id)
    }

    /// The parent that an entity had.
    pub fn parent(&self, saved: Saved) -> Option<Entity> {
        (self.group(saved).columns.iter()).find_map(|column| match &column.values {
            Values::Parents(parents) => Some(parents[saved.row]),
            _ => None,
        })
    }

    /// The value that an entity had, as [`ComponentType::get`] would have returned it.
    pub fn value(
        &self,
        world: &World,
        saved: Saved,
        kind: &ComponentType,
    ) -> Option<Box<dyn Reflect>> {
        let (group, vault) = (self.group(saved), &self.snapshot.entities.vault);
        let column = group.column(world.components().get_valid_id(kind.type_id())?)?;
        let types = world.resource::<AppTypeRegistry>();
        let read = |row: &mut EntityWorldMut| read_row(row, column.id, kind, types);
        match &column.values {
            Values::Typed(values) => {
                let mut scratch = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
                let scratch = scratch.get_or_insert_default();
                scratch.insert_resource(types.clone());
                let mut holder = scratch.spawn_empty();
                values.insert(saved.row, &mut holder);
                let holder = holder.id();
                let value = kind.get(scratch, holder);
                scratch.despawn(holder);
                value
            }
            Values::InVault => vault.with_row(group.rows[saved.row], read),
            Values::Bytes(values) => {
                let row = vault.vacant_row(world);
                let value = vault.with_row(row, |row| {
                    values.insert(saved.row, row, &|it| it);
                    read(row)
                });
                vault.release([row]);
                value
            }
            Values::Parents(_) | Values::Children(_) | Values::None => None,
        }
    }
}

/// The vault knows its components by id alone, so only a cloner can tell what they are.
fn read_row(
    row: &mut EntityWorldMut,
    component: ComponentId,
    kind: &ComponentType,
    types: &AppTypeRegistry,
) -> Option<Box<dyn Reflect>> {
    let read: ComponentCloneFn = |source, _| {
        FOUND.set(WANTED.with_borrow(|wanted| {
            let (kind, types) = wanted.as_ref()?;
            kind.get_from(source, &types.read())
        }));
    };
    WANTED.set(Some((kind.clone(), types.clone())));
    let entity = row.id();
    row.world_scope(|vault| {
        let mut cloner = EntityCloner::build_opt_in(vault);
        cloner.allow_by_ids(component);
        cloner.override_clone_behavior_with_id(component, ComponentCloneBehavior::Custom(read));
        cloner.clone_entity(entity, entity);
    });
    WANTED.set(None);
    FOUND.take()
}

/// Replaces every `Entity` in a value. `map` may be shown what it has returned, and must then
/// return that again.
pub fn replace_entities(world: &World, value: &mut dyn Reflect, map: impl FnMut(Entity) -> Entity) {
    struct Mapper<F>(F);

    impl<F: FnMut(Entity) -> Entity> EntityMapper for Mapper<F> {
        fn get_mapped(&mut self, entity: Entity) -> Entity {
            self.0(entity)
        }

        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }

    let types = world.resource::<AppTypeRegistry>().read();
    reflected::map_entities(value, &types, &mut Mapper(map));
}
