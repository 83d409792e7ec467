//! An edit as a call of `entity.set`, which another process can repeat.

use backstage_core::entities::EntityRef;
use backstage_scene::ComponentType;
use bevy::{
    prelude::*,
    reflect::{
        TypeRegistry,
        serde::{ReflectSerializerProcessor, TypedReflectSerializer},
    },
};
use serde::{Serialize, Serializer, ser::Error};
use serde_json::json;

use crate::{Edit, values};

/// The call's parameters, if the edit sets a field and `name` has a name for its entity.
pub(crate) fn parameters(
    world: &World,
    edit: &Edit,
    name: impl FnOnce(Entity) -> Option<EntityRef>,
) -> Option<serde_json::Value> {
    let Edit::Set {
        entity,
        component,
        path,
        value,
    } = edit
    else {
        return None;
    };
    let entity = entity.entity(world)?;
    let value = values::storable(world, entity, *component, path, &**value)?;
    let entity = name(entity)?;
    let component = ComponentType::by_id(world, *component)?.full_name();
    let (types, by_name) = (world.resource::<AppTypeRegistry>().read(), ByName(world));
    let value = TypedReflectSerializer::with_processor(&*value, &types, &by_name);
    let value = serde_json::to_value(value).ok()?;
    Some(json!({ "entity": entity, "component": component, "path": path, "value": value }))
}

/// An entity's bits would mean another entity in the next process.
struct ByName<'a>(&'a World);

impl ReflectSerializerProcessor for ByName<'_> {
    fn try_serialize<S: Serializer>(
        &self,
        value: &dyn PartialReflect,
        _: &TypeRegistry,
        serializer: S,
    ) -> Result<Result<S::Ok, S>, S::Error> {
        if let Some(path) = backstage_scene::reflection::as_handle(value)
            .as_ref()
            .and_then(UntypedHandle::path)
        {
            return serializer.collect_str(path).map(Ok);
        }
        let Some(entity) = value.try_downcast_ref::<Entity>() else {
            return Ok(Err(serializer));
        };
        let name = EntityRef::lasting(self.0, *entity);
        let name = name.ok_or_else(|| S::Error::custom("the entity has no name of its own"))?;
        name.serialize(serializer).map(Ok)
    }
}
