//! What generated code calls. It changes together with `backstage_codegen`.

use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};

use super::Overrides;
use crate::{
    ComponentAdapter, Problem, RecordLink, ResourceType, SceneFileInstance, SceneText, Shape,
    add_shape, names::find_in_file, resolve::Reader, resources,
};
pub use crate::{
    assets::mesh::{Topology, Vertices},
    opaque::ExposureValue,
};

#[derive(Debug)]
pub struct Blueprint {
    pub name: &'static str,
    pub path: &'static str,
    /// None if the file has to be loaded after all.
    pub build: Option<fn(&mut Build)>,
    /// The id of each entity, parents first.
    pub ids: &'static [&'static str],
    /// Whether a value names an entity, so that all have to exist before the first is filled.
    pub has_references: bool,
    pub assets: usize,
}

/// What one record says about a value that is read through reflection.
pub struct Layer {
    pub text: &'static str,
    /// The entity that each id in it stands for.
    pub entities: &'static [(&'static str, usize)],
}

type Handles = Vec<Option<UntypedHandle>>;

/// The assets of each prefab, by the address of its blueprint. Its instances share them.
#[derive(Resource, Default)]
pub(crate) struct PrefabAssets(HashMap<usize, Handles>);

pub struct Build<'w> {
    world: &'w mut World,
    root: Entity,
    blueprint: &'static Blueprint,
    overrides: &'w mut dyn Overrides,
    entities: Vec<Entity>,
    handles: Handles,
    resources: Vec<(ResourceType, Arc<dyn Reflect>)>,
    problems: Vec<Problem>,
}

/// As the loader mends a rotation whose digits were left off.
pub fn unit(rotation: Quat) -> Quat {
    match rotation.is_normalized() {
        true => rotation,
        false => Vec4::from(rotation)
            .try_normalize()
            .map_or(Quat::IDENTITY, Quat::from_vec4),
    }
}

impl<'w> Build<'w> {
    fn new(
        world: &'w mut World,
        root: Entity,
        blueprint: &'static Blueprint,
        overrides: &'w mut dyn Overrides,
    ) -> Self {
        Self {
            world,
            root,
            blueprint,
            overrides,
            entities: Vec::with_capacity(blueprint.ids.len()),
            handles: Vec::new(),
            resources: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub(super) fn scene(
        world: &'w mut World,
        root: Entity,
        blueprint: &'static Blueprint,
        overrides: &'w mut dyn Overrides,
    ) -> Self {
        let mut made = Self::new(world, root, blueprint, overrides);
        if made.world.get::<Transform>(root).is_some() {
            made.world
                .entity_mut(root)
                .insert_if_new(Visibility::default());
        }
        let linked = blueprint
            .ids
            .iter()
            .map(|id| made.world.spawn(RecordLink::new(root, *id)).id());
        made.entities.extend(linked);
        made.handles.resize(blueprint.assets, None);
        made
    }

    pub(super) fn finish_scene(mut self) -> Vec<Problem> {
        self.problems
            .extend(resources::hold(self.world, self.root, self.resources));
        self.problems
    }

    pub(super) fn prefab(
        world: &'w mut World,
        root: Entity,
        blueprint: &'static Blueprint,
        overrides: &'w mut dyn Overrides,
    ) -> Self {
        let mut made = Self::new(world, root, blueprint, overrides);
        made.entities.push(root);
        if blueprint.has_references {
            made.entities.extend(
                blueprint.ids[1..]
                    .iter()
                    .map(|_| made.world.spawn_empty().id()),
            );
        }
        made.swap_kept_handles();
        made.handles.resize(blueprint.assets, None);
        made
    }

    pub(super) fn finish_prefab(mut self) -> Vec<Problem> {
        self.swap_kept_handles();
        self.overrides.insert_rest(self.world, self.root);
        self.problems
    }

    fn swap_kept_handles(&mut self) {
        if self.blueprint.assets > 0
            && let Some(mut kept) = self.world.get_resource_mut::<PrefabAssets>()
        {
            // Bookkeeping, not game state.
            let kept = &mut kept.bypass_change_detection().0;
            let key = std::ptr::from_ref(self.blueprint).addr();
            std::mem::swap(kept.entry(key).or_default(), &mut self.handles);
        }
    }

    fn complain(&mut self, why: impl Into<String>) {
        self.problems
            .push(Problem::new(why).or_in_file(Some(self.blueprint.path)));
    }

    #[inline]
    pub fn entity(&self, index: usize) -> Entity {
        self.entities[index]
    }

    /// Puts a top-level entity of a scene below the root, if that has a place.
    pub fn top(&mut self, index: usize) {
        if self.world.get::<Transform>(self.root).is_some() {
            self.fill(index, ChildOf(self.root));
        }
    }

    /// For an entity that exists already.
    pub fn fill(&mut self, index: usize, bundle: impl Bundle) {
        if let Ok(mut entity) = self.world.get_entity_mut(self.entities[index]) {
            entity.insert(bundle);
        }
    }

    /// For the next entity.
    pub fn spawn(&mut self, bundle: impl Bundle) {
        self.entities.push(self.world.spawn(bundle).id());
    }

    pub fn given<C: Component>(&mut self) -> Option<C> {
        let mut slot = None;
        self.overrides.give(&mut slot);
        slot
    }

    pub fn adapt<A: ComponentAdapter>(&mut self, index: usize, description: A) {
        match description.build() {
            Ok(component) => self.fill(index, component),
            Err(why) => self.complain(format!("`{}`: {why}", ShortName(A::COMPONENT_PATH))),
        }
    }

    pub fn resource(&mut self, value: impl Reflect) {
        match ResourceType::by_id(self.world, value.as_any().type_id()) {
            Some(ty) => self.resources.push((ty, Arc::new(value))),
            None => self.complain(format!("no resource `{}`", value.reflect_short_type_path())),
        }
    }

    fn handle<A: Asset>(
        &mut self,
        slot: usize,
        make: impl FnOnce(&mut Self) -> Result<Handle<A>, String>,
    ) -> Handle<A> {
        if let Some(known) = &self.handles[slot] {
            return known.clone().typed_debug_checked();
        }
        // Bevy panics on a type that was not initialised.
        let made = match self.world.contains_resource::<Assets<A>>() {
            true => make(self),
            false => Err(format!(
                "this app has no `Assets<{}>`",
                ShortName::of::<A>()
            )),
        };
        let handle = made.map_err(|why| self.complain(why)).unwrap_or_default();
        self.handles[slot] = Some(handle.clone().untyped());
        handle
    }

    pub fn file<A: Asset>(&mut self, slot: usize, path: &'static str) -> Handle<A> {
        self.handle(slot, |it| Ok(it.world.resource::<AssetServer>().load(path)))
    }

    pub fn embedded<A: Asset>(&mut self, slot: usize, make: fn(&mut Build) -> A) -> Handle<A> {
        self.handle(slot, |it| {
            let asset = make(it);
            Ok(it.world.add_asset(asset))
        })
    }

    pub fn shape(&mut self, slot: usize, make: fn(&mut Build) -> Shape) -> Handle<Mesh> {
        self.handle(slot, |it| {
            let shape = make(it);
            add_shape(it.world, shape)
                .ok_or_else(|| "a shape cannot have a negative size".to_owned())
        })
    }

    pub fn vertices(&mut self, slot: usize, make: fn(&mut Build) -> Vertices) -> Handle<Mesh> {
        self.handle(slot, |it| {
            let mesh = make(it).into_mesh()?;
            Ok(it.world.add_asset(mesh))
        })
    }

    fn read(
        &mut self,
        info: &'static bevy::reflect::TypeInfo,
        layers: &[Layer],
    ) -> Option<Box<dyn Reflect>> {
        let (registry, text) = (
            self.world.resource::<AppTypeRegistry>().clone(),
            SceneText::default(),
        );
        let (registry, mut value) = (registry.read(), None::<Box<dyn Reflect>>);
        for layer in layers {
            let ids = SceneFileInstance::listing(
                layer.entities.iter().map(|it| (it.0, self.entities[it.1])),
            );
            let mut reader = Reader::new(self.world, &registry, &text, &ids);
            let read = match &value {
                Some(below) => reader.read_over(layer.text, &**below),
                None => reader.read(layer.text, info),
            };
            let faults = match read {
                Ok((read, warnings)) => (value.replace(read), warnings).1,
                Err(fault) => vec![fault],
            };
            for fault in faults {
                self.complain(format!(
                    "`{}`: {}",
                    info.type_path_table().short_path(),
                    fault.message
                ));
            }
        }
        value
    }

    pub fn reflect(&mut self, index: usize, name: &str, layers: &[Layer]) {
        let found = find_in_file(self.world, &SceneText::default(), name);
        let inserted = found.and_then(|ty| {
            ty.check_storable()?;
            let value = self.read(ty.value_info(), layers);
            value.map_or(Ok(()), |it| ty.insert(self.world, self.entities[index], it))
        });
        _ = inserted.map_err(|it| self.complain(it.message()));
    }

    pub fn reflect_resource(&mut self, name: &str, layers: &[Layer]) {
        match ResourceType::by_name(self.world, name) {
            Ok(ty) => {
                let value = self.read(ty.info(), layers);
                self.resources.extend(value.map(|it| (ty, it.into())));
            }
            Err(problem) => self.complain(problem.message()),
        }
    }
}
