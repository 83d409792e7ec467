//! Setting, inserting and removing components.

use std::any::TypeId;

use backstage_core::{entities::describe, ids::RuntimeId};
use backstage_scene::{
    ComponentType, erase_component, read_component, reflection::is_runtime_only, write_component,
};
use bevy::{ecs::component::ComponentId, prelude::*, render::sync_world::SyncToRenderWorld};

use super::{Applied, Step, find, places};
use crate::{EditError, limits, values};

impl Applied {
    pub(super) fn set(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        component: TypeId,
        path: &str,
        value: &dyn Reflect,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let kind = editable(world, component)?;
        refuse_derived(world, entity, &kind)?;
        let types = world.resource::<AppTypeRegistry>().clone();
        if !values::is_finite(value.as_partial_reflect()) {
            let name = kind.short_name();
            return Err(EditError::new(format!(
                "`{path}` of `{name}` must be a finite number"
            )));
        }
        // Tried on a copy first, so that a refusal does not even mark the component as changed.
        let old = (kind.get(world, entity)).ok_or_else(|| lacks(world, entity, &kind))?;
        let mut new = values::copy_or_refuse(old.as_partial_reflect(), &types.read())?;
        let path = values::set_in_component(&mut *new, path, value, &types.read())?;
        limits::check(world, Some(entity), &*new)?;
        let value = values::copy_or_refuse(values::field(&*new, path)?, &types.read())?;

        if !values::equal(values::field(&*old, path)?, value.as_partial_reflect()) {
            if !self.live_only && is_runtime_only(new.as_partial_reflect(), path) {
                return self.set_live(world, id, &kind, path, &*new);
            }
            self.record_node(world, entity);
            self.set_live(world, id, &kind, path, &*new)?;
        } else if world.get::<backstage_scene::RecordLink>(entity).is_none() {
            return Ok(());
        }
        if self.extend_tweak(world, entity, &kind, path) {
            return Ok(());
        }
        self.record_nodes_in(world, value.as_partial_reflect());
        // An adapter may make another value of it, as by normalising an axis. The file gets that one.
        let settled = (kind.value_type_id() != kind.type_id())
            .then(|| kind.get(world, entity))
            .flatten()
            .filter(|it| !values::equal(it.as_partial_reflect(), new.as_partial_reflect()));
        let moved = (old.downcast_ref().zip(new.downcast_ref()))
            .filter(|_| !self.live_only)
            .and_then(|places| Some((places::parted_frames(world, entity)?, places)));
        self.rewrite_record(world, entity, |world, root, text, record| {
            // The record's own value, so that what gameplay did to other fields is not saved.
            let authored = read_component(world, root, text, record, &kind)?;
            if let Some(settled) = &settled {
                return write_component(world, root, text, record, &kind, &**settled);
            }
            let authored = match authored {
                Some(authored) => Some(authored),
                None if kind.full_name().starts_with("bevy_") => kind.default_value(world),
                None => None,
            };
            let edited = authored.and_then(|authored| {
                let place = moved.and_then(|(frames, (old, new))| {
                    places::for_record(frames, *authored.downcast_ref()?, [*old, *new], path)
                });
                match place {
                    Some(place) => Some(Box::new(place) as _),
                    None => values::graft(authored, &*new, path, &types.read()),
                }
            });
            write_component(
                world,
                root,
                text,
                record,
                &kind,
                edited.as_deref().unwrap_or(&*new),
            )
        });
        Ok(())
    }

    /// A file can refer to the node of a model only through a record.
    pub(super) fn record_nodes_in(&mut self, world: &mut World, value: &dyn PartialReflect) {
        let mut entities = Vec::new();
        values::visit_leaves(value, &mut |leaf| {
            entities.extend(leaf.try_downcast_ref::<Entity>())
        });
        for entity in entities {
            self.record_node(world, entity);
        }
    }

    /// Changes one field in place where the type allows it, and else inserts the whole value.
    fn set_live(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        kind: &ComponentType,
        path: &str,
        new: &dyn Reflect,
    ) -> Result<(), EditError> {
        let is_mutable = component_id(world, kind)
            .and_then(|it| world.components().get_info(it))
            .is_some_and(|info| info.mutable());
        if !is_mutable || kind.value_type_id() != kind.type_id() {
            return self.insert_live(world, id, kind, new);
        }
        let types = world.resource::<AppTypeRegistry>().clone();
        let step = Step::Field {
            entity: id,
            component: kind.type_id(),
            path: path.to_owned(),
            value: values::copy_or_refuse(values::field(new, path)?, &types.read())?,
        };
        self.take(world, step);
        Ok(())
    }

    pub(super) fn insert(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        component: TypeId,
        value: &dyn Reflect,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let kind = editable(world, component)?;
        refuse_derived(world, entity, &kind)?;
        let value = checked_copy(world, value)?;
        limits::check(world, Some(entity), &*value)?;
        self.record_node(world, entity);
        self.insert_live(world, id, &kind, &*value)?;
        if self.extend_tweak(world, entity, &kind, "") {
            return Ok(());
        }
        self.record_nodes_in(world, value.as_partial_reflect());
        self.record_whole(world, entity, &kind, &*value);
        Ok(())
    }

    fn insert_live(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        kind: &ComponentType,
        value: &dyn Reflect,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let value = checked_copy(world, value)?;
        let had = world.entity(entity).archetype().components().to_vec();
        let own = component_id(world, kind).into_iter().collect();
        let mut inverse = Step::restoring(world, id, entity, own);
        // An observer that panics does so with the component in place, which then has to go again.
        let inserted =
            backstage_core::guard::contain(world, |world| kind.insert(world, entity, value));

        // Undo also takes away what came along as a required component.
        if let (Step::Components { ids, absent, .. }, Ok(now)) =
            (&mut inverse, world.get_entity(entity))
        {
            let gained = now.archetype().components().iter();
            let gained: Vec<_> = gained
                .filter(|it| !had.contains(it) && !ids.contains(it))
                // The renderer panics if one entity is announced to it twice.
                .filter(|it| Some(**it) != world.component_id::<SyncToRenderWorld>())
                .collect();
            ids.extend(gained.iter().copied());
            absent.extend(gained);
        }
        self.inverse.push(inverse);
        Ok(inserted??)
    }

    pub(super) fn remove(
        &mut self,
        world: &mut World,
        id: RuntimeId,
        component: TypeId,
    ) -> Result<(), EditError> {
        let entity = find(world, id)?;
        let kind = editable(world, component)?;
        let own = component_id(world, &kind)
            .filter(|it| world.entity(entity).contains_id(*it))
            .ok_or_else(|| lacks(world, entity, &kind))?;
        limits::check_fixtures(world, &[entity])?;
        if let Some(other) = required_by(world, entity, own) {
            let name = kind.short_name();
            return Err(EditError::new(format!(
                "`{other}` requires `{name}`; remove `{other}` first"
            )));
        }
        let transform = ComponentType::by_id(world, TypeId::of::<Transform>());
        let is_implied = |world: &World| {
            world
                .component_id::<Transform>()
                .is_some_and(|it| required_by(world, entity, it).is_some())
        };
        let was_implied = is_implied(world);
        self.record_node(world, entity);
        let inverse = Step::restoring(world, id, entity, vec![own]);
        self.inverse.push(inverse);
        kind.remove(world, entity);
        if self.extend_tweak(world, entity, &kind, "") {
            return Ok(());
        }
        // The entity keeps the `Transform` that came with the component, so its record must too.
        let orphan = transform.filter(|_| was_implied && !is_implied(world));
        self.rewrite_record(world, entity, |world, root, text, record| {
            if let Some(transform) = orphan
                && matches!(
                    read_component(world, root, text, record, &transform),
                    Ok(None)
                )
            {
                write_component(world, root, text, record, &transform, &Transform::IDENTITY)?;
            }
            erase_component(world, text, record, &kind);
            Ok(())
        });
        Ok(())
    }
}

/// A copy of a component's value that is fit to be inserted.
pub(super) fn checked_copy(
    world: &World,
    value: &dyn Reflect,
) -> Result<Box<dyn Reflect>, EditError> {
    let types = world.resource::<AppTypeRegistry>().read();
    let mut value = values::copy_or_refuse(value.as_partial_reflect(), &types)?;
    values::keep_invariants(&mut *value)?;
    limits::check(world, None, &*value)?;
    Ok(value)
}

pub(super) fn editable(world: &World, component: TypeId) -> Result<ComponentType, EditError> {
    let kind = ComponentType::by_id(world, component).ok_or_else(|| {
        EditError::new(
            "this component is not reflected; add `#[derive(Reflect)]` and `#[reflect(Component)]`",
        )
    })?;
    if kind.is_derived() {
        let name = kind.short_name();
        return Err(EditError::new(format!(
            "`{name}` is computed by the engine, so it cannot be edited"
        )));
    }
    Ok(kind)
}

fn refuse_derived(world: &World, entity: Entity, kind: &ComponentType) -> Result<(), EditError> {
    match backstage_scene::is_derived_on(world, entity, kind.type_id()) {
        true => Err(EditError::new(format!(
            "this `{}` is made from the entity's other components, so edit those",
            kind.short_name()
        ))),
        false => Ok(()),
    }
}

pub(super) fn component_id(world: &World, kind: &ComponentType) -> Option<ComponentId> {
    world.components().get_valid_id(kind.type_id())
}

/// The name of another component of the entity that requires this one, and would bring it back
/// when the scene is loaded.
fn required_by(world: &World, entity: Entity, component: ComponentId) -> Option<String> {
    let mut others = world.inspect_entity(entity).ok()?;
    let other = others.find(|other| {
        other
            .required_components()
            .iter_ids()
            .any(|it| it == component)
    })?;
    Some(other.name().shortname().to_string())
}

fn lacks(world: &World, entity: Entity, kind: &ComponentType) -> EditError {
    let (who, name) = (describe(world, entity), kind.short_name());
    EditError::new(if world.entity(entity).contains_type_id(kind.type_id()) {
        format!("the `{name}` of {who} has a value that the editor cannot read")
    } else {
        format!("{who} has no `{name}`")
    })
}
