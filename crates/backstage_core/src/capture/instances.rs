//! Instances of glTF files and other Bevy scenes. Leans on Bevy's internals.
//!
//! Any write to a `SceneRoot` spawns its scene again, and `SceneSpawner` forgets an instance once
//! its root is gone. So a lost instance is rebuilt through the spawner, its new entities are paired
//! with the saved ones, and the root is made to look unchanged. Two instances of one scene list
//! their entities in the same order, which is what pairs them.

use bevy::{
    ecs::{change_detection::Tick, component::ComponentId, entity::EntityHashSet},
    prelude::*,
    scene::{InstanceId, SceneInstance, scene_spawner, scene_spawner_system},
};

use super::{
    restore::{Repair, Restoration, Scope, despawn_sparing_others},
    snapshot::{Group, Snapshot},
};

/// An entity with a `SceneRoot` or a `DynamicSceneRoot`, as the snapshot found it.
#[derive(Clone)]
pub(super) struct Instance {
    root: Entity,
    component: ComponentId,
    changed: Tick,
    row: usize,
    /// The instance and its entities, unless it was still waiting to be spawned.
    spawned: Option<(InstanceId, Vec<Entity>)>,
}

/// The components that make the engine spawn a scene.
pub(super) fn root_components(world: &World) -> impl Iterator<Item = ComponentId> + use<> {
    let ids = [
        world.component_id::<SceneRoot>(),
        world.component_id::<DynamicSceneRoot>(),
    ];
    ids.into_iter().flatten()
}

/// The component that makes an entity the root of a scene, and when it was last written.
fn scene_of(world: &World, root: Entity) -> Option<(ComponentId, Tick)> {
    let root = world.get_entity(root).ok()?;
    root_components(world).find_map(|id| Some((id, root.get_change_ticks_by_id(id)?.changed)))
}

fn spawned_below(world: &World, root: Entity) -> Option<(InstanceId, Vec<Entity>)> {
    let id = **world.get::<SceneInstance>(root)?;
    let spawner = world.get_resource::<SceneSpawner>()?;
    (spawner.instance_is_ready(id)).then(|| (id, spawner.iter_instance_entities(id).collect()))
}

impl Instance {
    pub fn all_in(world: &World, group: &Group) -> Vec<Self> {
        if root_components(world).all(|id| group.column(id).is_none()) {
            return Vec::new();
        }
        let instance = |(row, root): (usize, &Entity)| {
            Some(Self {
                row,
                ..Self::of(world, *root)?
            })
        };
        group
            .entities
            .iter()
            .enumerate()
            .filter_map(instance)
            .collect()
    }

    pub fn of(world: &World, root: Entity) -> Option<Self> {
        let (component, changed) = scene_of(world, root)?;
        Some(Self {
            root,
            component,
            changed,
            row: 0,
            spawned: Self::current_id(world, root).and_then(|_| spawned_below(world, root)),
        })
    }

    /// The instance of the scene that a root has now, unless that is still to be spawned.
    pub fn current_id(world: &World, root: Entity) -> Option<InstanceId> {
        let (_, changed) = scene_of(world, root)?;
        // The spawner writes `SceneInstance` when it has seen the root change.
        let seen = world.entity(root).get_ref::<SceneInstance>()?;
        let is_current = !changed.is_newer_than(seen.last_changed(), world.read_change_tick());
        let is_ready = (world.get_resource::<SceneSpawner>()?).instance_is_ready(**seen);
        (is_current && is_ready).then(|| **seen)
    }

    pub fn root(&self) -> Entity {
        self.root
    }

    pub fn id(&self) -> Option<InstanceId> {
        self.spawned.as_ref().map(|it| it.0)
    }

    /// Has it stand for an instance that has been spawned in place of its own.
    pub fn rename(&mut self, id: InstanceId) {
        self.spawned.iter_mut().for_each(|it| it.0 = id);
    }

    pub fn mapped(mut self, map: impl Fn(Entity) -> Entity) -> Self {
        let members = self.spawned.iter_mut().flat_map(|it| &mut it.1);
        members
            .chain([&mut self.root])
            .for_each(|it| *it = map(*it));
        self
    }

    /// A copy for a group that holds nothing but the root, if that has its scene there.
    pub fn alone_in(&self, group: &Group) -> Option<Self> {
        Some(Self {
            row: 0,
            changed: group.column(self.component)?.ticks[0].changed,
            ..self.clone()
        })
    }

    pub fn members(&self) -> &[Entity] {
        self.spawned.as_ref().map_or(&[], |(_, members)| members)
    }

    fn group<'a>(&self, snapshot: &'a Snapshot) -> Option<&'a Group> {
        (snapshot.groups.iter()).find(|group| group.entities.get(self.row) == Some(&self.root))
    }

    fn is_lost(&self, restoration: &Restoration, world: &World) -> bool {
        let Some((id, _)) = &self.spawned else {
            return false;
        };
        let Some(root) = restoration.live(world, self.root) else {
            return !restoration.abandoned.contains(&self.root);
        };
        match spawned_below(world, root) {
            // Stop has rebuilt it while it lay on a shelf, and paired its entities then.
            Some(_) if restoration.scope == Scope::Tree && root != self.root => false,
            Some((live, _)) => live != *id,
            None => true,
        }
    }

    /// Keeps the entities that the instance has now, in place of the saved ones.
    fn adopt(&self, restoration: &mut Restoration, root: Entity, members: Vec<Entity>) {
        restoration.adopted.extend(members);
        restoration.abandoned.extend(self.members());
        // Whatever was attached to them must not be lost with them.
        (restoration.successors).extend(self.members().iter().map(|member| (*member, root)));
    }
}

/// Lets the instances stay as they are whose file has been reloaded since the snapshot.
pub(super) fn adopt_reloaded(restoration: &mut Restoration, world: &World) {
    for instance in &restoration.snapshot.instances {
        if let Some((id, members)) = &instance.spawned
            && let Some((live_id, live)) = spawned_below(world, instance.root)
            && live_id == *id
            && !(live.iter().map(|it| restoration.mapped(*it)))
                .eq(members.iter().map(|it| restoration.mapped(*it)))
        {
            instance.adopt(restoration, instance.root, live);
        }
    }
}

/// Spawns the lost instances again, outer ones first, and returns whether there were any.
pub(super) fn rebuild(restoration: &mut Restoration, world: &mut World) -> bool {
    let mut lost: Vec<_> = (restoration.snapshot.instances.iter())
        .filter(|instance| instance.is_lost(restoration, world))
        .collect();
    if lost.is_empty() || !world.contains_resource::<SceneSpawner>() {
        return false;
    }
    let saved: EntityHashSet = restoration.snapshot.entities().collect();
    while !lost.is_empty() {
        let inner: EntityHashSet = lost.iter().flat_map(|it| it.members()).copied().collect();
        let (later, now): (Vec<_>, Vec<_>) = lost.iter().partition(|it| inner.contains(&it.root));
        spawn(restoration, world, &now);
        for instance in &now {
            pair(restoration, world, instance, &saved);
        }
        lost = if now.is_empty() { Vec::new() } else { later };
    }
    true
}

fn spawn(restoration: &mut Restoration, world: &mut World, instances: &[&Instance]) {
    let snapshot = restoration.snapshot;
    let mut announce = IntoSystem::into_system(scene_spawner);
    announce.initialize(world);
    announce.set_last_run(world.increment_change_tick());
    let mut repairs = Vec::new();
    for instance in instances {
        if restoration.abandoned.contains(&instance.root) {
            continue;
        }
        let remains: Vec<_> = (instance.members().iter())
            .filter_map(|member| restoration.live(world, *member))
            .collect();
        despawn_sparing_others(world, &remains, &remains.iter().copied().collect());
        let entity = restoration.revive(world, instance.root);
        // With all its components, since observers of `SceneInstanceReady` look for them.
        repairs.extend(instance.group(snapshot).map(|group| {
            Repair {
                group,
                row: instance.row,
                entity,
                insert: (group.columns.iter())
                    .filter(|it| {
                        restoration.is_needed_to_spawn(world, entity, it, instance.component)
                    })
                    .collect(),
                remove: Vec::new(),
            }
        }));
    }
    restoration.carry_out(world, repairs);
    if announce.run((), world).is_ok() {
        scene_spawner_system(world);
        world.flush();
    }
}

fn pair(restoration: &mut Restoration, world: &World, instance: &Instance, saved: &EntityHashSet) {
    let Some(root) = restoration.live(world, instance.root) else {
        return;
    };
    let members = spawned_below(world, root).map_or(Vec::new(), |(_, members)| members);
    if members.len() == instance.members().len() {
        let pairs = instance.members().iter().copied().zip(members);
        (restoration.successors).extend(pairs.filter(|(old, _)| saved.contains(old)));
    } else {
        instance.adopt(restoration, root, members);
    }
}

/// Keeps the engine from spawning an instance that is there, and has it spawn one that is not.
pub(super) fn settle(restoration: &Restoration, world: &mut World) {
    for instance in &restoration.snapshot.instances {
        let Some(root) = restoration.live(world, instance.root) else {
            continue;
        };
        let is_there = instance.spawned.is_some() && spawned_below(world, root).is_some();
        if let Some(mut component) = world.get_mut_by_id(root, instance.component) {
            if is_there {
                component.set_last_changed(instance.changed);
            } else {
                component.set_changed();
            }
        }
    }
}
