//! Finds and reads the field that a watch is on.

use std::any::TypeId;

use backstage_core::{action::ActionError, entities::describe, ids::RuntimeId};
use backstage_scene::ComponentType;
use bevy::{
    ecs::{
        change_detection::Tick,
        component::{ComponentId, ComponentInfo},
    },
    prelude::*,
    reflect::ParsedPath,
};

use super::Reading;

#[derive(Clone)]
enum Route {
    Component(TypeId),
    /// A component that is read through an adapter.
    Adapted(ComponentType),
    Resource(ReflectResource),
    /// Only its change tick can be seen.
    Unseen,
}

#[derive(Clone)]
pub(super) struct Subject {
    /// None for a resource.
    pub holder: Option<RuntimeId>,
    pub id: ComponentId,
    pub path: ParsedPath,
    route: Route,
}

/// The one among these with a short or full type name.
fn find<'a>(
    all: impl Iterator<Item = &'a ComponentInfo>,
    name: &str,
    missing: impl FnOnce() -> String,
) -> Result<&'a ComponentInfo, ActionError> {
    let is_meant =
        |it: &&ComponentInfo| &*it.name() == name || it.name().shortname().to_string() == name;
    match all.filter(is_meant).collect::<Vec<_>>()[..] {
        [one] => Ok(one),
        [] => Err(ActionError::failed(missing())),
        [one, other, ..] => Err(ActionError::failed(format!(
            "`{name}` could be `{}` or `{}`; give the full name",
            one.name(),
            other.name()
        ))),
    }
}

impl Subject {
    pub fn new(
        world: &mut World,
        entity: Option<Entity>,
        name: &str,
        path: &str,
    ) -> Result<Self, ActionError> {
        let (id, route) = match entity {
            Some(entity) => Self::component(world, entity, name)?,
            None => Self::resource(world, name)?,
        };
        let refuse =
            |why: String| ActionError::failed(format!("`{name}` has no field `{path}`: {why}"));
        let subject = Self {
            holder: entity.map(|it| RuntimeId::of(world, it)),
            id,
            path: ParsedPath::parse(path).map_err(|it| refuse(it.to_string()))?,
            route,
        };
        let check = |whole: &dyn PartialReflect| {
            (subject.path.reflect_element(whole).map(drop)).map_err(|it| it.to_string())
        };
        match subject.with_whole(world, check) {
            Some(found) => found.map_err(refuse)?,
            None if path.is_empty() => {}
            None => {
                return Err(refuse(
                    "without `Reflect` it can only be watched as a whole".into(),
                ));
            }
        }
        Ok(subject)
    }

    fn component(
        world: &World,
        entity: Entity,
        name: &str,
    ) -> Result<(ComponentId, Route), ActionError> {
        let kind = ComponentType::by_name(world, name).ok();
        let all = || world.inspect_entity(entity).into_iter().flatten();
        let known = all().find(|it| {
            kind.as_ref()
                .is_some_and(|kind| ComponentInfo::type_id(it) == Some(kind.type_id()))
        });
        let missing = || format!("{} has no `{name}`", describe(world, entity));
        let info = known.map_or_else(|| find(all(), name, missing), Ok)?;
        let type_id = info.type_id();
        let route = match type_id.and_then(|it| ComponentType::by_id(world, it)) {
            Some(kind) if kind.value_type_id() != kind.type_id() => Route::Adapted(kind),
            _ => (type_id.filter(|it| world.get_reflect(entity, *it).is_ok()))
                .map_or(Route::Unseen, Route::Component),
        };
        Ok((info.id(), route))
    }

    fn resource(world: &World, name: &str) -> Result<(ComponentId, Route), ActionError> {
        let types = world.resource::<AppTypeRegistry>().read();
        let all = || world.iter_resources().map(|it| it.0);
        let registered = types.get_with_type_path(name).map(|it| it.type_id());
        let known =
            all().find(|it| registered.is_some() && ComponentInfo::type_id(it) == registered);
        let missing = || format!("there is no resource `{name}`");
        let info = known.map_or_else(|| find(all(), name, missing), Ok)?;
        let access = (info.type_id()).and_then(|it| types.get_type_data::<ReflectResource>(it));
        Ok((
            info.id(),
            access.cloned().map_or(Route::Unseen, Route::Resource),
        ))
    }

    pub fn entity(&self, world: &World) -> Option<Entity> {
        self.holder?.entity(world)
    }

    /// When the component or resource was last written.
    pub fn tick(&self, world: &World) -> Option<Tick> {
        let ticks = match self.holder {
            Some(_) => world
                .entity(self.entity(world)?)
                .get_change_ticks_by_id(self.id),
            None => world.get_resource_change_ticks_by_id(self.id),
        };
        ticks.map(|it| it.changed)
    }

    fn with_whole<R>(
        &self,
        world: &World,
        look: impl FnOnce(&dyn PartialReflect) -> R,
    ) -> Option<R> {
        Some(match &self.route {
            Route::Component(kind) => look(world.get_reflect(self.entity(world)?, *kind).ok()?),
            Route::Adapted(kind) => look(&*kind.get(world, self.entity(world)?)?),
            Route::Resource(access) => look(access.reflect(world).ok()?),
            Route::Unseen => return None,
        })
    }

    pub fn read(&self, world: &World) -> Option<Reading> {
        match self.route {
            Route::Unseen => self.tick(world).map(Reading::unseen),
            _ => self.with_whole(world, |it| {
                self.path.reflect_element(it).ok().map(Reading::of)
            })?,
        }
    }
}
