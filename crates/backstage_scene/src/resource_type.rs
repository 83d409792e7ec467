//! One way to read and write what a scene can set beside its entities.

use std::{any::TypeId, fmt};

use backstage_format::SceneText;
use bevy::{
    prelude::*,
    reflect::{FromType, ReflectFromReflect, Reflectable, TypeInfo, TypeRegistration},
};

use crate::{
    Problem,
    codec::defaults,
    names::{renamed, shorten, suggestion},
};

/// A reflected value that a scene stores like a resource, and that lives somewhere else: in a part
/// of a resource, in one without reflection, or on an entity.
///
/// Register it with [`SceneFileAppExt::register_resource_adapter`](crate::SceneFileAppExt).
pub trait ResourceAdapter: Reflectable + FromReflect {
    /// The present value, if the world has one.
    fn read(world: &World) -> Option<Self>;

    /// Puts the value into effect, or says what is wrong with it and changes nothing.
    fn write(&self, world: &mut World) -> Result<(), String>;
}

/// A [`ResourceAdapter`] without its type.
#[derive(Clone, Copy)]
pub(crate) struct ReflectResourceAdapter {
    read: fn(&World) -> Option<Box<dyn Reflect>>,
    write: fn(&dyn Reflect, &mut World) -> Result<(), String>,
}

impl<A: ResourceAdapter> FromType<A> for ReflectResourceAdapter {
    fn from_type() -> Self {
        Self {
            read: |world| Some(Box::new(A::read(world)?)),
            write: |value, world| {
                value
                    .downcast_ref::<A>()
                    .ok_or("the value is of another type")?
                    .write(world)
            },
        }
    }
}

/// A type of resource that a scene can hold: one with `#[reflect(Resource)]`, or a [`ResourceAdapter`].
#[derive(Clone)]
pub struct ResourceType {
    info: &'static TypeInfo,
    route: Route,
}

#[derive(Clone)]
enum Route {
    Reflected(ReflectResource),
    Adapted(ReflectResourceAdapter),
}

impl ResourceType {
    fn of(registration: &TypeRegistration) -> Option<Self> {
        // `ReflectResource::insert` panics without a way to make the type.
        let reflected = || {
            registration
                .data::<ReflectFromReflect>()
                .and(registration.data().cloned())
        };
        let adapted = registration.data().copied().map(Route::Adapted);
        Some(Self {
            info: registration.type_info(),
            route: adapted.or_else(|| reflected().map(Route::Reflected))?,
        })
    }

    /// Finds a type by its [`TypeId`].
    pub fn by_id(world: &World, id: TypeId) -> Option<Self> {
        Self::of(world.get_resource::<AppTypeRegistry>()?.read().get(id)?)
    }

    /// Finds a type by its full name, its short one, or one that it once had.
    pub fn by_name(world: &World, name: &str) -> Result<Self, Problem> {
        let registry = world.resource::<AppTypeRegistry>().read();
        let short = shorten(name);
        let known = registry
            .get_with_type_path(name)
            .or_else(|| registry.get_with_short_type_path(&short));
        if let Some(ty) = known.and_then(Self::of) {
            return Ok(ty);
        }
        let all = Self::all(world);
        match &all.iter().filter(|it| it.short_name() == short).collect::<Vec<_>>()[..] {
            [only] => Ok((*only).clone()),
            [] => renamed(world, name).and_then(|id| Self::by_id(world, id)).ok_or_else(|| {
                let mut hint = suggestion(&short, all.iter().map(Self::short_name));
                if hint.is_empty() {
                    hint.push_str("; a game's resource needs `#[derive(Reflect)]` and `#[reflect(Resource)]`");
                }
                Problem::new(format!("no resource `{name}`{hint}"))
            }),
            [first, second, ..] => Err(Problem::new(format!(
                "`{name}` could be `{}` or `{}`; use the full name",
                first.full_name(),
                second.full_name()
            ))),
        }
    }

    /// The type that `name` stands for in a file.
    pub fn in_file(world: &World, text: &SceneText, name: &str) -> Result<Self, Problem> {
        Self::by_name(world, text.full_type_name(name).unwrap_or(name))
    }

    /// Every such type, by short name.
    pub fn all(world: &World) -> Vec<Self> {
        let mut types: Vec<_> = world
            .resource::<AppTypeRegistry>()
            .read()
            .iter()
            .filter_map(Self::of)
            .collect();
        types.sort_by_key(|it| (it.short_name(), it.full_name()));
        types
    }

    /// Its [`TypeId`].
    pub fn type_id(&self) -> TypeId {
        self.info.type_id()
    }

    /// The name without modules, such as `ClearColor`.
    pub fn short_name(&self) -> &'static str {
        self.info.type_path_table().short_path()
    }

    /// The name with its crate and modules.
    pub fn full_name(&self) -> &'static str {
        self.info.type_path()
    }

    /// A copy of the present value.
    pub fn get(&self, world: &World) -> Option<Box<dyn Reflect>> {
        match &self.route {
            Route::Adapted(adapter) => (adapter.read)(world),
            Route::Reflected(resource) => {
                let registry = world.resource::<AppTypeRegistry>().read();
                defaults::copy(
                    resource.reflect(world).ok()?.as_partial_reflect(),
                    &registry,
                )
            }
        }
    }

    /// The type's reflected `Default`, or one made of the defaults of its fields.
    pub fn default_value(&self, world: &World) -> Option<Box<dyn Reflect>> {
        crate::reflection::invent(world, self.info)?
            .try_into_reflect()
            .ok()
    }

    /// Inserts the resource or replaces it. On an error nothing has changed.
    pub fn set(&self, world: &mut World, value: &dyn Reflect) -> Result<(), Problem> {
        if value.as_any().type_id() != self.type_id() {
            return Err(self.problem(format!("the value is a `{}`", value.reflect_type_path())));
        }
        let resource = match &self.route {
            Route::Adapted(adapter) => {
                return (adapter.write)(value, world).map_err(|why| self.problem(why));
            }
            Route::Reflected(resource) => resource,
        };
        let (registry, value) = (
            world.resource::<AppTypeRegistry>().clone(),
            value.as_partial_reflect(),
        );
        match self.get(world).zip(resource.reflect_mut(&mut *world).ok()) {
            // Field by field, which keeps those that reflection does not see.
            Some((old, mut live)) => {
                crate::codec::patch::carry(
                    live.as_partial_reflect_mut(),
                    old.as_partial_reflect(),
                    value,
                    &registry.read(),
                );
            }
            None => resource.insert(world, value, &registry.read()),
        }
        Ok(())
    }

    pub(crate) fn info(&self) -> &'static TypeInfo {
        self.info
    }

    pub(crate) fn problem(&self, why: impl fmt::Display) -> Problem {
        Problem::new(format!("`{}`: {why}", self.short_name()))
    }
}

impl PartialEq for ResourceType {
    fn eq(&self, other: &Self) -> bool {
        self.type_id() == other.type_id()
    }
}

impl Eq for ResourceType {}

impl fmt::Debug for ResourceType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ResourceType")
            .field(&self.full_name())
            .finish()
    }
}
