//! One way to read and write a component, whether it is reflected or adapted.

use std::{any::TypeId, fmt};

use bevy::{
    ecs::{
        component::ComponentId, entity::SourceComponent, reflect::ReflectFromWorld,
        relationship::RelationshipAccessor,
    },
    prelude::*,
    reflect::{ReflectFromReflect, ReflectRef, TypeInfo, TypeRegistration, TypeRegistry},
};

use crate::{
    Problem,
    adapter::{Adapter, Catalog},
    codec::defaults,
    engine, names,
};

/// A type of component that can be read and written without knowing it at compile time.
///
/// Its *value* is the component itself if that is reflected, and otherwise the description that its
/// [`ComponentAdapter`](crate::ComponentAdapter) gives. Cloning is cheap.
#[derive(Clone)]
pub struct ComponentType {
    id: TypeId,
    short_name: &'static str,
    full_name: &'static str,
    value: &'static TypeInfo,
    derived: bool,
    route: Route,
}

#[derive(Clone)]
enum Route {
    Reflected(ReflectComponent),
    Adapted(Adapter),
    /// Reflected, but with no way to make a new one: it can only be changed where it already is.
    InPlace,
}

impl ComponentType {
    /// Finds a type by its short or full name. The error suggests the nearest name, or lists the
    /// types that share a short one.
    pub fn by_name(world: &World, name: &str) -> Result<Self, Problem> {
        names::find(world, name)
    }

    /// Finds a type by the component's own [`TypeId`].
    pub fn by_id(world: &World, id: TypeId) -> Option<Self> {
        Self::find(world, &world.get_resource::<AppTypeRegistry>()?.read(), id)
    }

    /// Every type that can be inserted, derived ones included, by short name.
    pub fn all(world: &World) -> Vec<Self> {
        let mut types = Self::known(world);
        types.retain(Self::is_insertable);
        types.sort_by_key(|ty| (ty.short_name, ty.full_name));
        types
    }

    pub(crate) fn known(world: &World) -> Vec<Self> {
        let Some(registry) = world.get_resource::<AppTypeRegistry>() else {
            return Vec::new();
        };
        let registry = registry.read();
        let catalog = world.get_resource::<Catalog>();
        let adapted = catalog
            .into_iter()
            .flat_map(|catalog| catalog.adapters.keys().copied());
        (registry.iter().map(TypeRegistration::type_id))
            .chain(adapted.filter(|&id| !registry.contains(id)))
            .filter_map(|id| Self::find(world, &registry, id))
            .collect()
    }

    pub(crate) fn find(world: &World, registry: &TypeRegistry, id: TypeId) -> Option<Self> {
        let catalog = world.get_resource::<Catalog>();
        let derived = catalog.is_some_and(|catalog| catalog.derived.contains(&id));
        if let Some(adapter) = catalog.and_then(|catalog| catalog.adapters.get(&id)) {
            return Some(Self {
                id,
                short_name: adapter.short_name(),
                full_name: adapter.path,
                value: adapter.description,
                derived,
                route: Route::Adapted(*adapter),
            });
        }
        let registration = registry.get(id)?;
        // `ReflectComponent::insert` panics without one of these.
        let constructible = registration.contains::<ReflectFromReflect>()
            || registration.contains::<ReflectDefault>()
            || registration.contains::<ReflectFromWorld>();
        let route = match registration.data::<ReflectComponent>() {
            Some(component) if constructible => Route::Reflected(component.clone()),
            _ => world
                .components()
                .get_valid_id(id)
                .map(|_| Route::InPlace)?,
        };
        let names = registration.type_info().type_path_table();
        Some(Self {
            id,
            short_name: names.short_path(),
            full_name: names.path(),
            value: registration.type_info(),
            derived: derived
                || engine::is_derived(names)
                || crate::reflection::type_attributes(registration.type_info())
                    .is_some_and(|it| it.contains::<crate::RuntimeOnly>()),
            route,
        })
    }

    /// The component's [`TypeId`].
    pub fn type_id(&self) -> TypeId {
        self.id
    }

    /// The [`TypeId`] of its value: the adapter's description, or the component itself.
    pub fn value_type_id(&self) -> TypeId {
        self.value.type_id()
    }

    /// The name without modules, such as `Transform`.
    pub fn short_name(&self) -> &'static str {
        self.short_name
    }

    /// The name with its crate and modules.
    pub fn full_name(&self) -> &'static str {
        self.full_name
    }

    /// Whether the component is computed from others, and so is never saved.
    pub fn is_derived(&self) -> bool {
        self.derived
    }

    /// Whether it can be given to an entity that lacks it. One that derives `Reflect` without
    /// `#[reflect(Component)]` cannot: it can be read and changed, but not added or saved.
    pub fn is_insertable(&self) -> bool {
        !matches!(self.route, Route::InPlace)
    }

    /// Whether `entity` has the component, even one that [`get`](Self::get) cannot copy.
    pub fn contains(&self, world: &World, entity: Entity) -> bool {
        world
            .get_entity(entity)
            .is_ok_and(|entity| entity.contains_type_id(self.id))
    }

    /// A copy of the value. [`try_get`](Self::try_get) tells why there is none.
    pub fn get(&self, world: &World, entity: Entity) -> Option<Box<dyn Reflect>> {
        self.try_get(world, entity).ok().flatten()
    }

    /// A copy of the value, `None` if the entity does not have the component, or the reason why
    /// the one that it has cannot be copied or described.
    pub fn try_get(
        &self,
        world: &World,
        entity: Entity,
    ) -> Result<Option<Box<dyn Reflect>>, Problem> {
        self.copy_from(world, entity, &world.resource::<AppTypeRegistry>().read())
    }

    /// [`try_get`](Self::try_get) for a world that has no type registry, such as a model's.
    pub(crate) fn copy_from(
        &self,
        world: &World,
        entity: Entity,
        registry: &TypeRegistry,
    ) -> Result<Option<Box<dyn Reflect>>, Problem> {
        let Ok(holder) = world.get_entity(entity) else {
            return Ok(None);
        };
        let live = match &self.route {
            Route::Adapted(adapter) => {
                return (adapter.describe)(holder)
                    .transpose()
                    .map_err(|why| self.problem(why));
            }
            Route::Reflected(component) => component.reflect(holder),
            Route::InPlace => world.get_reflect(entity, self.id).ok(),
        };
        let uncopyable =
            || self.problem("it cannot be copied; derive `Clone` and add `#[reflect(Clone)]`");
        live.map(|live| defaults::copy(live.as_partial_reflect(), registry).ok_or_else(uncopyable))
            .transpose()
    }

    /// A copy of the value of a component that an `EntityCloner` is reading.
    pub fn get_from(
        &self,
        source: &SourceComponent,
        registry: &TypeRegistry,
    ) -> Option<Box<dyn Reflect>> {
        match &self.route {
            Route::Adapted(adapter) => (adapter.describe_source)(source),
            _ => defaults::copy(source.read_reflect(registry)?, registry),
        }
    }

    /// The type's reflected `Default`. Without one, a value made of the defaults of its fields,
    /// with the first variant of each enum.
    pub fn default_value(&self, world: &World) -> Option<Box<dyn Reflect>> {
        let registry = world.get_resource::<AppTypeRegistry>()?.read();
        defaults::invent(self.value, &registry)?
            .try_into_reflect()
            .ok()
    }

    /// What [`get`](Self::get) returns after `value` is inserted. An adapter may make another of it,
    /// as by normalising an axis.
    pub fn settle(&self, value: Box<dyn Reflect>) -> Box<dyn Reflect> {
        match &self.route {
            Route::Adapted(adapter) => (adapter.settle)(&*value).unwrap_or(value),
            _ => value,
        }
    }

    /// Inserts the component or replaces it. On an error the entity is unchanged.
    ///
    /// A mutable component that is already there is assigned to, as a system would do, which keeps
    /// its `#[reflect(ignore)]` fields. Any other is inserted, which runs its hooks and observers.
    pub fn insert(
        &self,
        world: &mut World,
        entity: Entity,
        mut value: Box<dyn Reflect>,
    ) -> Result<(), Problem> {
        self.check_type(&*value)?;
        let gone = || self.problem(format!("the entity {entity} does not exist"));
        if let Route::Adapted(adapter) = &self.route {
            // What cannot be described could not be put back afterwards.
            self.try_get(world, entity)?;
            let mut holder = world.get_entity_mut(entity).map_err(|_| gone())?;
            return (adapter.insert)(&mut holder, &*value).map_err(|why| self.problem(why));
        }
        if self.is_mutable(world)
            && self.contains(world, entity)
            && let Ok(mut live) = world.get_reflect_mut(entity, self.id)
        {
            match live.set(value) {
                Ok(()) => return Ok(()),
                Err(refused) => value = refused,
            }
        }
        let Route::Reflected(component) = &self.route else {
            return Err(self.not_insertable());
        };
        if leads_nowhere(world, &*value) && is_relationship(world, component) {
            return Err(self.problem("it is a relationship, and needs an entity to point at"));
        }
        let registry = world.resource::<AppTypeRegistry>().clone();
        let mut holder = world.get_entity_mut(entity).map_err(|_| gone())?;
        component.insert(&mut holder, value.as_partial_reflect(), &registry.read());
        Ok(())
    }

    /// Inserts a copy of a value that names no entity.
    pub(crate) fn insert_copy(
        &self,
        world: &mut World,
        entity: Entity,
        value: &dyn Reflect,
        registry: &TypeRegistry,
    ) -> Result<(), Problem> {
        let Ok(mut holder) = world.get_entity_mut(entity) else {
            return Ok(());
        };
        match &self.route {
            Route::Reflected(it) => it.insert(&mut holder, value.as_partial_reflect(), registry),
            Route::Adapted(it) => {
                (it.insert)(&mut holder, value).map_err(|why| self.problem(why))?
            }
            Route::InPlace => return Err(self.not_insertable()),
        }
        Ok(())
    }

    /// Removes the component, if the entity exists and has it.
    pub fn remove(&self, world: &mut World, entity: Entity) {
        if let Some(id) = self.component_id(world)
            && let Ok(mut holder) = world.get_entity_mut(entity)
        {
            holder.remove_by_id(id);
        }
    }

    /// The reflected shape of its value.
    pub fn value_info(&self) -> &'static TypeInfo {
        self.value
    }

    /// Fails for a type that a file may not hold.
    pub(crate) fn check_storable(&self) -> Result<(), Problem> {
        if self.derived {
            return Err(
                self.problem("it is computed while the game runs, so it does not belong in a file")
            );
        }
        self.is_insertable()
            .then_some(())
            .ok_or_else(|| self.not_insertable())
    }

    /// Fails for a value that [`insert`](Self::insert) would refuse.
    pub(crate) fn check_value(&self, value: &dyn Reflect) -> Result<(), Problem> {
        self.check_type(value)?;
        match &self.route {
            Route::Adapted(adapter) => (adapter.check)(value).map_err(|why| self.problem(why)),
            _ => Ok(()),
        }
    }

    pub(crate) fn problem(&self, why: impl fmt::Display) -> Problem {
        Problem::new(format!("`{}`: {why}", self.short_name))
    }

    fn check_type(&self, value: &dyn Reflect) -> Result<(), Problem> {
        if value.as_any().type_id() == self.value.type_id() {
            return Ok(());
        }
        let (expected, given) = (self.value.type_path(), value.reflect_type_path());
        Err(self.problem(format!("expected a `{expected}`, not a `{given}`")))
    }

    fn not_insertable(&self) -> Problem {
        self.problem(
            "it cannot be created through reflection; add `#[reflect(Component, Default)]` to it",
        )
    }

    fn component_id(&self, world: &World) -> Option<ComponentId> {
        world.components().get_valid_id(self.id)
    }

    fn is_mutable(&self, world: &World) -> bool {
        let info = self
            .component_id(world)
            .and_then(|id| world.components().get_info(id));
        info.is_some_and(|info| info.mutable())
    }
}

/// Whether one of a value's own fields is an entity that does not exist.
fn leads_nowhere(world: &World, value: &dyn Reflect) -> bool {
    let is_absent = |field: &dyn PartialReflect| {
        field
            .try_downcast_ref()
            .is_some_and(|it: &Entity| world.get_entity(*it).is_err())
    };
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it.iter_fields().any(is_absent),
        ReflectRef::TupleStruct(it) => it.iter_fields().any(is_absent),
        _ => false,
    }
}

/// Bevy panics on one whose target is a placeholder.
fn is_relationship(world: &mut World, component: &ReflectComponent) -> bool {
    let id = component.register_component(world);
    let accessor = world
        .components()
        .get_info(id)
        .and_then(|it| it.relationship_accessor());
    matches!(accessor, Some(RelationshipAccessor::Relationship { .. }))
}

impl PartialEq for ComponentType {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for ComponentType {}

impl std::hash::Hash for ComponentType {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for ComponentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ComponentType")
            .field(&self.full_name)
            .finish()
    }
}
