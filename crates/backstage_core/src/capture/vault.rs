//! Keeps copies of components whose types are known only at run time. Leans on Bevy's internals.
//!
//! Only `EntityCloner` can call a component's `Clone`, or insert several such values as one bundle.
//! But it clones within one world, where the copy would set off the game's hooks and observers, and
//! be met by its queries. So the copies live in a second world, the vault, which has the same
//! component under each id and no hooks. The cloner reads the source entity, then runs deferred
//! closures, then writes the target entity: one of those closures exchanges the two worlds.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::{
    ecs::{
        component::{ComponentCloneBehavior, ComponentCloneFn, ComponentId, ComponentInfo},
        entity::{ComponentCloneCtx, EntityCloner, SourceComponent},
        entity_disabling::Disabled,
        world::WorldId,
    },
    prelude::*,
};

use super::{bytes, reflected, route::Route};

/// Maps the entities that a value refers to. It is told which component is being copied.
pub(super) type Remap<'a> = &'a mut dyn FnMut(ComponentId, Entity) -> Entity;

#[derive(Resource, Clone)]
pub(super) struct Vault(Arc<Shared>);

struct Shared {
    /// The vault, except in the middle of a crossing.
    other_world: Mutex<World>,
    vault_id: WorldId,
    game_id: WorldId,
    registry: AppTypeRegistry,
    clone_functions: Mutex<HashMap<ComponentId, ComponentCloneFn>>,
    rows: Mutex<Rows>,
}

/// The vault's entities. Their ids are handed out here, as the cloner may spawn some of its own.
/// Index 0 is left to the one entity that is spawned the usual way.
#[derive(Default)]
struct Rows {
    count: u32,
    vacant: Vec<Entity>,
    released: Vec<Entity>,
}

// The cloner takes plain function pointers, so this is the only way to give them anything.
thread_local! {
    static IN_USE: RefCell<Option<Vault>> = const { RefCell::new(None) };
    static MUST_CROSS: Cell<bool> = const { Cell::new(false) };
    static COPYING: Cell<Option<ComponentId>> = const { Cell::new(None) };
    static PEEKED: Cell<Option<Box<dyn Reflect>>> = const { Cell::new(None) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Vault {
    /// The world's vault, which now knows all of its components.
    pub fn of(world: &mut World) -> Self {
        world.flush();
        if !world.contains_resource::<Self>() {
            let vault = World::new();
            let shared = Shared {
                vault_id: vault.id(),
                other_world: Mutex::new(vault),
                game_id: world.id(),
                registry: world.get_resource_or_init::<AppTypeRegistry>().clone(),
                clone_functions: Mutex::default(),
                rows: Mutex::default(),
            };
            world.insert_resource(Self(Arc::new(shared)));
        }
        let this = world.resource::<Self>().clone();
        let mut vault = lock(&this.0.other_world);
        for id in (vault.components().len()..world.components().len()).map(ComponentId::new) {
            match world.components().get_descriptor(id) {
                // A world gives this event an id with its first archetype. The vault has to do so
                // at the same point, or all later ids would be off by one.
                Some(it) if it.name().ends_with("::ArchetypeCreated>") => {
                    vault.spawn(Disabled);
                }
                Some(it) => _ = vault.register_component_with_descriptor(it.into_owned()),
                None => break,
            }
        }
        drop(vault);
        this
    }

    /// Prepares to copy these components into or out of the vault.
    pub fn carrier(&self, game: &World, components: &[(ComponentId, Route)]) -> EntityCloner {
        let mut vault = lock(&self.0.other_world);
        for (id, route) in components {
            if let Route::Clone(clone) = route {
                lock(&self.0.clone_functions).insert(*id, *clone);
            }
            let identity = |world: &World| {
                let info = world.components().get_info(*id);
                info.map(|it| (ComponentInfo::type_id(it), it.layout()))
            };
            // Bevy trusts that an id means the same type on both sides.
            assert_eq!(identity(game), identity(&vault));
        }
        cloner(
            &mut vault,
            components.iter().map(|it| (it.0, handler(it.1))),
        )
    }

    /// An empty entity of the vault.
    pub fn vacant_row(&self, game: &World) -> Entity {
        let (mut vault, mut rows) = (lock(&self.0.other_world), lock(&self.0.rows));
        let mut row = rows.vacant.pop().unwrap_or_else(|| {
            rows.count += 1;
            Entity::from_raw_u32(rows.count).expect("no world has that many entities")
        });
        // The cloner spawns its target in the source's world if that id is to be had there.
        loop {
            let _ = vault.spawn_empty_at(row);
            if game.entities().check_can_spawn_at(row).is_err() {
                return row;
            }
            row = vault.entity_mut(row).despawn_no_free();
        }
    }

    /// Drops the copies in these rows.
    pub fn release(&self, released: impl IntoIterator<Item = Entity>) {
        let (mut vault, mut rows) = (lock(&self.0.other_world), lock(&self.0.rows));
        rows.released.extend(released);
        if vault.id() == self.0.vault_id {
            for row in mem::take(&mut rows.released) {
                vault.entity_mut(row).clear();
                rows.vacant.push(row);
            }
        }
    }

    /// Works on a row. `work` must not touch the vault in any other way.
    pub fn with_row<R>(&self, row: Entity, work: impl FnOnce(&mut EntityWorldMut) -> R) -> R {
        work(&mut lock(&self.0.other_world).entity_mut(row))
    }

    /// Copies components of one of the game's entities into a row. No hook or observer runs.
    pub fn store(
        &self,
        game: &mut World,
        carrier: &mut EntityCloner,
        (entity, row): (Entity, Entity),
        remap: Remap,
    ) {
        Crossing::new(self, game).carry(carrier, entity, row, remap);
    }

    /// Inserts copies from a row into one of the game's entities, as one bundle.
    pub fn fetch(
        &self,
        game: &mut World,
        carrier: &mut EntityCloner,
        (row, entity): (Entity, Entity),
        remap: Remap,
    ) {
        let crossing = Crossing::new(self, game);
        self.exchange(crossing.world);
        crossing.carry(carrier, row, entity, remap);
    }

    /// Copies one component from the first of two rows to the second.
    pub fn copy_within(
        &self,
        (id, route): (ComponentId, Route),
        rows: (Entity, Entity),
        remap: Remap,
    ) {
        let mut vault = lock(&self.0.other_world);
        let mut cloner = cloner(&mut vault, [(id, handler(route))].into_iter());
        let outer = IN_USE.replace(Some(self.clone()));
        MUST_CROSS.set(false);
        cloner.clone_entity_mapped(&mut vault, rows.0, &mut Mapper(Some(rows.1), remap));
        IN_USE.set(outer);
    }

    /// A copy of one reflected component in a row.
    pub fn peek(&self, row: Entity, id: ComponentId, remap: Remap) -> Option<Box<dyn Reflect>> {
        let mut vault = lock(&self.0.other_world);
        let keep: ComponentCloneFn = |source, context| PEEKED.set(copy_reflected(source, context));
        let mut cloner = cloner(&mut vault, [(id, keep)].into_iter());
        let outer = IN_USE.replace(Some(self.clone()));
        cloner.clone_entity_mapped(&mut vault, row, &mut Mapper(Some(row), remap));
        IN_USE.set(outer);
        PEEKED.take()
    }

    fn exchange(&self, world: &mut World) {
        mem::swap(world, &mut lock(&self.0.other_world));
    }
}

/// Sees to it that the game's world ends up in its place, even after a panic.
struct Crossing<'a> {
    vault: &'a Vault,
    world: &'a mut World,
    outer: Option<Vault>,
}

impl<'a> Crossing<'a> {
    fn new(vault: &'a Vault, world: &'a mut World) -> Self {
        assert_eq!(
            world.id(),
            vault.0.game_id,
            "the copy is from another world"
        );
        let outer = IN_USE.replace(Some(vault.clone()));
        Self {
            vault,
            world,
            outer,
        }
    }

    fn carry(self, carrier: &mut EntityCloner, source: Entity, target: Entity, remap: Remap) {
        MUST_CROSS.set(true);
        carrier.clone_entity_mapped(self.world, source, &mut Mapper(Some(target), remap));
    }
}

impl Drop for Crossing<'_> {
    fn drop(&mut self) {
        if self.world.id() != self.vault.0.game_id {
            self.vault.exchange(self.world);
        }
        IN_USE.set(self.outer.take());
    }
}

/// The cloner's first question is for the target, whose id may mean something else on this side.
struct Mapper<'a>(Option<Entity>, Remap<'a>);

impl EntityMapper for Mapper<'_> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        (self.0.take()).unwrap_or_else(|| COPYING.get().map_or(entity, |id| self.1(id, entity)))
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

fn cloner(
    vault: &mut World,
    handlers: impl Iterator<Item = (ComponentId, ComponentCloneFn)>,
) -> EntityCloner {
    let mut builder = EntityCloner::build_opt_in(vault);
    for (id, handler) in handlers {
        builder.allow_by_ids(id);
        builder.override_clone_behavior_with_id(id, ComponentCloneBehavior::Custom(handler));
    }
    builder.finish()
}

fn handler(route: Route) -> ComponentCloneFn {
    match route {
        Route::Bytes(_) => |source, context| {
            ask_to_cross(context);
            bytes::pass_on(source, context);
        },
        Route::Clone(_) => |source, context| {
            ask_to_cross(context);
            copy_by_clone(source, context);
        },
        _ => |source, context| {
            ask_to_cross(context);
            if let Some(copy) = copy_reflected(source, context) {
                context.write_target_component_reflect(copy);
            }
        },
    }
}

fn ask_to_cross(context: &mut ComponentCloneCtx) {
    if MUST_CROSS.replace(false) {
        context.queue_deferred(|world, _| {
            IN_USE.with_borrow(|vault| vault.iter().for_each(|vault| vault.exchange(world)));
        });
    }
}

fn copy_by_clone(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    COPYING.set(Some(context.component_id()));
    let chosen = IN_USE.with_borrow(|vault| {
        let functions = lock(&vault.as_ref()?.0.clone_functions);
        functions.get(&context.component_id()).copied()
    });
    if let Some(clone) = chosen {
        clone(source, context);
    }
}

fn copy_reflected(
    source: &SourceComponent,
    context: &mut ComponentCloneCtx,
) -> Option<Box<dyn Reflect>> {
    COPYING.set(Some(context.component_id()));
    IN_USE.with_borrow(|vault| {
        let registry = vault.as_ref()?.0.registry.read();
        let mut copy = reflected::copy(source.read_reflect(&registry)?, &registry)?;
        reflected::map_entities(&mut *copy, &registry, context.entity_mapper());
        Some(copy)
    })
}
