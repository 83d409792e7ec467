//! Copies of the game's resources, states and clocks.

use std::{any::Any, collections::BTreeSet};

use bevy::{
    ecs::{
        change_detection::{ComponentTicks, Tick},
        component::{ComponentId, ComponentInfo},
        entity::EntityHashMap,
    },
    prelude::*,
};

use super::{
    backdate::Rewritten,
    bytes::{self, ByteColumn},
    loss::{Loss, LossKind},
    reflected, route,
    rules::Rules,
};
use crate::ownership::{Owner, Ownership};

/// The engine's resources that belong to whoever owns their type argument.
const WRAPPERS: &[&str] = &[STATES, "bevy_time::time::Time<"];
const STATES: &str = "bevy_state::state::resources::";

/// The engine's resources that a game sets and that hold no machinery, by their short names.
const SETTINGS: &[&str] = &[
    "ClearColor",
    "DirectionalLightShadowMap",
    "GlobalAmbientLight",
    "GlobalVolume",
    "InputFocus",
    "PointLightShadowMap",
    "Time",
    "Time<()>",
    "Time<Fixed>",
    "Time<Virtual>",
    "UiScale",
    "Wireframe2dConfig",
    "WireframeConfig",
];

type AnyValue = Box<dyn Any + Send + Sync>;

/// The `Clone` of one type of resource.
#[derive(Clone, Copy)]
pub(super) struct CloneResource {
    copy: fn(&World) -> Option<AnyValue>,
    insert: fn(&mut World, &AnyValue),
}

impl CloneResource {
    pub fn of<R: Resource + Clone>() -> Self {
        Self {
            copy: |world| Some(Box::new(world.get_resource::<R>()?.clone())),
            insert: |world, value| {
                if let Some(value) = value.downcast_ref::<R>() {
                    world.insert_resource(value.clone());
                }
            },
        }
    }
}

enum Value {
    Reflected(Box<dyn Reflect>, ReflectResource),
    ReflectedFields(Box<dyn Reflect>, ReflectResource),
    Cloned(AnyValue, CloneResource),
    Bytes(ByteColumn),
    None,
}

pub(super) struct Saved {
    id: ComponentId,
    ticks: ComponentTicks,
    value: Value,
    is_opaque: bool,
}

pub(super) struct ResourcesSnapshot(Vec<Saved>);

/// Whose state a resource is, or nobody's if it is never restored.
pub(super) fn owner(world: &World, info: &ComponentInfo) -> Option<Owner> {
    let (ownership, name) = (world.resource::<Ownership>(), info.name());
    // Our runtime keeps track of files in its resources, and files outlive a Play.
    let is_ours = ["backstage_scene::", "backstage_runtime::"].map(|it| name.starts_with(it));
    let rules = world.resource::<Rules>();
    let is_asked_for = (info.type_id()).is_some_and(|it| rules.cloned_resources.contains_key(&it));
    if (is_ours.contains(&true) && !is_asked_for) || rules.chosen_role(info).is_some() {
        return None;
    }
    match ownership.of_name(&name) {
        Owner::Editor => None,
        Owner::Engine if SETTINGS.contains(&&*name.shortname().to_string()) => Some(Owner::Engine),
        Owner::Engine if WRAPPERS.iter().any(|it| name.starts_with(it)) => {
            ownership.of_arguments(&name).find(|it| it.is_gameplay())
        }
        Owner::Engine => None,
        owner => Some(owner),
    }
}

fn copy(world: &World, info: &ComponentInfo, owner: Owner) -> Value {
    let registry = world.resource::<AppTypeRegistry>().read();
    let reflected = (info.type_id())
        .and_then(|it| registry.get_type_data::<ReflectResource>(it))
        .and_then(|access| Some((access.reflect(world).ok()?, access.clone())));
    if let Some((value, access)) = &reflected
        && let Ok(exact) = value.reflect_clone()
    {
        return Value::Reflected(exact, access.clone());
    }
    let cloned = &world.resource::<Rules>().cloned_resources;
    if let Some(route) = info.type_id().and_then(|it| cloned.get(&it))
        && let Some(value) = (route.copy)(world)
    {
        return Value::Cloned(value, *route);
    }
    if let Some(plain) = route::plain(world, info, owner) {
        return Value::Bytes(ByteColumn::of_resource(plain, world));
    }
    let fields = reflected.and_then(|(it, access)| Some((reflected::copy(it, &registry)?, access)));
    fields.map_or(Value::None, |(it, access)| {
        Value::ReflectedFields(it, access)
    })
}

impl Saved {
    pub fn take(world: &World, id: ComponentId, owner: Owner) -> Option<Self> {
        let ticks = world.get_resource_change_ticks_by_id(id)?;
        let info = world.components().get_info(id)?;
        let value = copy(world, info, owner);
        Some(Self {
            id,
            ticks,
            is_opaque: owner == Owner::Game
                && matches!(value, Value::Bytes(_) | Value::Cloned(..) | Value::None)
                && !bytes::is_pointer_free(info),
            value,
        })
    }

    pub fn is_cloned(&self) -> bool {
        matches!(self.value, Value::Cloned(..))
    }

    /// An estimate of the memory that it takes.
    pub fn bytes(&self, world: &World) -> usize {
        let size = (world.components().get_info(self.id)).map_or(0, |it| it.layout().size());
        2 * size_of::<Self>()
            + match &self.value {
                Value::Reflected(value, _) | Value::ReflectedFields(value, _) => {
                    super::bytes_of(world, value.as_partial_reflect())
                }
                Value::Cloned(..) | Value::Bytes(_) => size,
                Value::None => 0,
            }
    }

    /// Puts it back if it `has_changed`, or refers to a respawned entity.
    pub fn restore(
        &self,
        world: &mut World,
        has_changed: bool,
        successors: &EntityHashMap<Entity>,
        rewritten: &mut Rewritten,
        losses: &mut BTreeSet<Loss>,
    ) {
        if self.is_opaque && !successors.is_empty() {
            losses.insert(Loss::of(LossKind::StaleEntity, world, self.id));
        }
        if !has_changed && successors.is_empty() {
            return;
        }
        match &self.value {
            Value::Reflected(value, access) | Value::ReflectedFields(value, access) => {
                let is_exact = matches!(self.value, Value::Reflected(..));
                match remapped(world, &**value, successors) {
                    Some((value, was_mapped)) if has_changed || was_mapped => {
                        write_reflected(world, access, value, is_exact);
                    }
                    _ => return,
                }
                if !is_exact {
                    losses.insert(Loss::of(LossKind::IgnoredFields, world, self.id));
                }
            }
            _ if !has_changed => return,
            Value::Cloned(value, route) => (route.insert)(world, value),
            Value::Bytes(bytes) => bytes.insert_resource(world),
            Value::None => return losses.extend(uncopyable(world, self.id)),
        }
        rewritten.push(None, self.id, self.ticks);
    }
}

impl ResourcesSnapshot {
    pub fn take(world: &World) -> Self {
        let save = |info: &ComponentInfo| Saved::take(world, info.id(), owner(world, info)?);
        Self(world.iter_resources().filter_map(|it| save(it.0)).collect())
    }

    pub fn ids(&self) -> impl Iterator<Item = ComponentId> {
        self.0.iter().map(|it| it.id)
    }

    pub fn get(&self, id: ComponentId) -> Option<&Saved> {
        self.0.iter().find(|it| it.id == id)
    }

    /// Puts back the resources that have changed since `since`, or refer to a respawned entity.
    pub fn restore(
        &self,
        world: &mut World,
        since: Tick,
        successors: &EntityHashMap<Entity>,
        rewritten: &mut Rewritten,
        losses: &mut BTreeSet<Loss>,
    ) {
        let now = world.change_tick();
        for saved in &self.0 {
            let live = world.get_resource_change_ticks_by_id(saved.id);
            let has_changed = live.is_none_or(|ticks| ticks.is_changed(since, now));
            saved.restore(world, has_changed, successors, rewritten, losses);
        }
    }

    /// Removes the resources that the game has inserted since.
    pub fn remove_others(&self, world: &mut World) {
        let others: Vec<_> = (world.iter_resources())
            .filter(|(info, _)| self.get(info.id()).is_none())
            .filter(|(info, _)| owner(world, info).is_some_and(Owner::is_gameplay))
            .map(|(info, _)| info.id())
            .collect();
        for id in others {
            world.remove_resource_by_id(id);
        }
    }
}

/// Names the game's resources that are tied to the main thread and have changed since `since`.
pub(super) fn changed_non_send(world: &World, since: Tick) -> impl Iterator<Item = Loss> {
    let now = world.read_change_tick();
    (world.storages().non_send_resources.iter())
        .filter(move |(_, data)| data.get_ticks().is_some_and(|it| it.is_changed(since, now)))
        .filter_map(|(id, _)| world.components().get_info(id))
        .filter(|info| owner(world, info) == Some(Owner::Game))
        .map(|info| Loss::of(LossKind::NonSendResource, world, info.id()))
}

fn uncopyable(world: &World, id: ComponentId) -> Option<Loss> {
    let info = world.components().get_info(id)?;
    let name = info.name();
    // One line for the state, rather than one for each resource that wraps it.
    let state = (name.strip_prefix(STATES)).and_then(|it| it.split_once('<')?.1.strip_suffix('>'));
    // Bevy cannot reflect `PreviousState`, and writes it anew at the next transition.
    let matters = owner(world, info)?.is_gameplay() && !name.contains("::PreviousState<");
    matters.then(|| match state {
        Some(state) => Loss::new(LossKind::State, state),
        None => Loss::new(LossKind::Resource, &name),
    })
}

/// A copy of a value that refers to the successors, and whether that made a difference.
fn remapped(
    world: &World,
    value: &dyn Reflect,
    successors: &EntityHashMap<Entity>,
) -> Option<(Box<dyn Reflect>, bool)> {
    struct Mapper<'a>(&'a EntityHashMap<Entity>, bool);
    impl EntityMapper for Mapper<'_> {
        fn get_mapped(&mut self, entity: Entity) -> Entity {
            let successor = self.0.get(&entity).copied();
            self.1 |= successor.is_some();
            successor.unwrap_or(entity)
        }
        fn set_mapped(&mut self, _: Entity, _: Entity) {}
    }
    let registry = world.resource::<AppTypeRegistry>().read();
    let mut copy = reflected::copy(value, &registry)?;
    let mut mapper = Mapper(successors, false);
    if !successors.is_empty() {
        reflected::map_entities(&mut *copy, &registry, &mut mapper);
    }
    Some((copy, mapper.1))
}

fn write_reflected(
    world: &mut World,
    access: &ReflectResource,
    value: Box<dyn Reflect>,
    is_exact: bool,
) {
    if access.reflect(&*world).is_err() {
        let registry = world.resource::<AppTypeRegistry>().clone();
        access.insert(world, value.as_partial_reflect(), &registry.read());
    }
    match access.reflect_mut(world) {
        Ok(mut live) if is_exact => drop(live.set(value)),
        Ok(mut live) => {
            reflected::overwrite_fields(live.as_partial_reflect_mut(), value.as_partial_reflect());
        }
        Err(_) => {}
    }
}
