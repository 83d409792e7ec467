//! How a game or a library teaches scene files about its types.

use std::any::TypeId;

use bevy::{
    ecs::entity::SourceComponent,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    reflect::{GetTypeRegistration, Reflectable, TypeInfo},
    utils::TypeIdMap,
};

use crate::{
    Bake, DeriveAsset, FileAsset, FinishAsset, ResourceAdapter, assets::load::register_loadable,
    names::shorten, resource_type::ReflectResourceAdapter,
};

/// A reflected description that stands in for a component which is not, or not fully, reflected.
///
/// Files store the description under the component's name, and the editor edits it in the
/// component's place. Give it `#[reflect(Default)]` to choose what a newly added one looks like.
/// Register it with [`SceneFileAppExt::register_component_adapter`].
pub trait ComponentAdapter: Reflectable + FromReflect {
    /// The component that is described.
    type Component: Component;

    /// The component's full name, such as `"my_physics::Collider"`. Files depend on it, and
    /// [`std::any::type_name`] may change with the compiler.
    const COMPONENT_PATH: &'static str;

    /// Describes a component, or says why this one cannot be described. Such a component is
    /// never overwritten through [`ComponentType`](crate::ComponentType).
    fn describe(component: &Self::Component) -> Result<Self, String>;

    /// Builds the component, or says what is wrong with the description.
    fn build(&self) -> Result<Self::Component, String>;
}

/// Registers things for scene files. It works before and after the plugins are added.
pub trait SceneFileAppExt {
    /// Stores and edits `A::Component` as an `A`, even if the component is reflected too.
    fn register_component_adapter<A: ComponentAdapter>(&mut self) -> &mut Self;

    /// Has every `C` [baked](Bake).
    fn register_baker<C: Bake>(&mut self) -> &mut Self;

    /// Marks a component as computed from others. It is never saved or loaded.
    fn mark_component_derived<C: Component>(&mut self) -> &mut Self;

    /// The same for just the entities that `is_derived` picks. On others, the component is saved and edited as usual.
    fn mark_component_derived_if<C: Component>(
        &mut self,
        is_derived: fn(&World, Entity) -> bool,
    ) -> &mut Self;

    /// Lets scene files start loading an `A` without waiting for it. Call it after `init_asset`.
    ///
    /// Without this, a scene that names an `A` by path spawns only once that asset has loaded.
    /// Meshes, images and Bevy's scenes are registered already.
    fn register_scene_asset<A: Asset>(&mut self) -> &mut Self;

    /// Lets a scene set something that is not a plain reflected resource, as an `A`.
    fn register_resource_adapter<A: ResourceAdapter>(&mut self) -> &mut Self;

    /// Has files that name a component or resource by its `former` name, short or full, load as `T`.
    ///
    /// A type that has only moved to another module needs no such call.
    fn register_renamed_type<T: 'static>(&mut self, former: &str) -> &mut Self;

    /// Has `A` load from files whose names end in a dot and `extension`, such as `material.ron`, and
    /// has the editor create and edit those. Several types can share an extension.
    fn register_asset_file<A: FileAsset>(&mut self, extension: &'static str) -> &mut Self {
        self.register_asset_file_with::<A>(extension, |_, _| {})
    }

    /// The same, with a step of the loader that can add labelled parts to the asset.
    fn register_asset_file_with<A: FileAsset>(
        &mut self,
        extension: &'static str,
        finish: FinishAsset<A>,
    ) -> &mut Self;

    /// Like [`register_asset_file`](Self::register_asset_file), and such a file also loads as the `B`
    /// that `derive` makes of it. That follows each edit. `B` must be initialised as an asset.
    fn register_derived_asset_file<A: FileAsset, B: Asset>(
        &mut self,
        extension: &'static str,
        derive: DeriveAsset<A, B>,
    ) -> &mut Self;

    /// Has files that give a field of `T` by its `former` name load it as the field `current`.
    fn register_renamed_field<T: GetTypeRegistration>(
        &mut self,
        former: &str,
        current: &str,
    ) -> &mut Self;
}

impl SceneFileAppExt for App {
    fn register_component_adapter<A: ComponentAdapter>(&mut self) -> &mut Self {
        self.register_type::<A>();
        let mut catalog = self.world_mut().get_resource_or_init::<Catalog>();
        catalog
            .adapters
            .insert(TypeId::of::<A::Component>(), Adapter::of::<A>());
        self
    }

    fn register_baker<C: Bake>(&mut self) -> &mut Self {
        crate::bake::register::<C>(self.world_mut());
        self
    }

    fn mark_component_derived<C: Component>(&mut self) -> &mut Self {
        let mut catalog = self.world_mut().get_resource_or_init::<Catalog>();
        catalog.derived.insert(TypeId::of::<C>());
        self
    }

    fn mark_component_derived_if<C: Component>(
        &mut self,
        is_derived: fn(&World, Entity) -> bool,
    ) -> &mut Self {
        let mut catalog = self.world_mut().get_resource_or_init::<Catalog>();
        catalog.derived_if.push((TypeId::of::<C>(), is_derived));
        self
    }

    fn register_scene_asset<A: Asset>(&mut self) -> &mut Self {
        register_loadable::<A>(self);
        self
    }

    fn register_asset_file_with<A: FileAsset>(
        &mut self,
        extension: &'static str,
        finish: FinishAsset<A>,
    ) -> &mut Self {
        crate::assets::file::register(self, extension, finish);
        self
    }

    fn register_derived_asset_file<A: FileAsset, B: Asset>(
        &mut self,
        extension: &'static str,
        derive: DeriveAsset<A, B>,
    ) -> &mut Self {
        crate::assets::derived::register(self, extension, derive);
        self
    }

    fn register_resource_adapter<A: ResourceAdapter>(&mut self) -> &mut Self {
        self.register_type::<A>()
            .register_type_data::<A, ReflectResourceAdapter>()
    }

    fn register_renamed_type<T: 'static>(&mut self, former: &str) -> &mut Self {
        let mut catalog = self.world_mut().get_resource_or_init::<Catalog>();
        catalog.renamed.insert(shorten(former), TypeId::of::<T>());
        self
    }

    fn register_renamed_field<T: GetTypeRegistration>(
        &mut self,
        former: &str,
        current: &str,
    ) -> &mut Self {
        self.register_type::<T>();
        let registry = self.world().resource::<AppTypeRegistry>().clone();
        if let Some(registration) = registry.write().get_mut(TypeId::of::<T>()) {
            let mut fields = registration
                .data::<FormerFields>()
                .cloned()
                .unwrap_or_default();
            fields.0.insert(former.to_owned(), current.to_owned());
            registration.insert(fields);
        }
        self
    }
}

/// What was registered through [`SceneFileAppExt`].
#[derive(Resource, Default)]
pub(crate) struct Catalog {
    pub adapters: TypeIdMap<Adapter>,
    pub derived: HashSet<TypeId>,
    pub derived_if: Vec<(TypeId, fn(&World, Entity) -> bool)>,
    /// By the short name that each once had.
    pub renamed: HashMap<String, TypeId>,
}

/// Whether a component is [derived on this entity](SceneFileAppExt::mark_component_derived_if), though not on all.
pub fn is_derived_on(world: &World, entity: Entity, component: TypeId) -> bool {
    let catalog = world.get_resource::<Catalog>();
    let mut rules = catalog.into_iter().flat_map(|it| &it.derived_if);
    rules.any(|(id, is_derived)| *id == component && is_derived(world, entity))
}

/// Type data: the present name of each field that had another.
#[derive(Clone, Default)]
pub(crate) struct FormerFields(pub HashMap<String, String>);

/// A [`ComponentAdapter`] without its types.
#[derive(Clone, Copy)]
pub(crate) struct Adapter {
    pub path: &'static str,
    pub description: &'static TypeInfo,
    pub describe: fn(EntityRef) -> Option<Result<Box<dyn Reflect>, String>>,
    pub describe_source: fn(&SourceComponent) -> Option<Box<dyn Reflect>>,
    pub check: fn(&dyn Reflect) -> Result<(), String>,
    pub settle: fn(&dyn Reflect) -> Option<Box<dyn Reflect>>,
    pub insert: fn(&mut EntityWorldMut, &dyn Reflect) -> Result<(), String>,
}

impl Adapter {
    fn of<A: ComponentAdapter>() -> Self {
        fn build<A: ComponentAdapter>(value: &dyn Reflect) -> Result<A::Component, String> {
            let description = value.downcast_ref::<A>();
            description
                .ok_or_else(|| format!("expected a `{}`", A::short_type_path()))?
                .build()
        }
        Self {
            path: A::COMPONENT_PATH,
            description: A::type_info(),
            describe: |entity| {
                Some(A::describe(entity.get()?).map(|value| Box::new(value).into_reflect()))
            },
            describe_source: |source| Some(Box::new(A::describe(source.read()?).ok()?)),
            check: |value| build::<A>(value).map(drop),
            settle: |value| Some(Box::new(A::describe(&build::<A>(value).ok()?).ok()?)),
            insert: |entity, value| {
                entity.insert(build::<A>(value)?);
                Ok(())
            },
        }
    }

    pub fn short_name(&self) -> &'static str {
        let before_generics = self.path.split('<').next().unwrap_or(self.path);
        &self.path[before_generics.rfind("::").map_or(0, |at| at + 2)..]
    }
}
