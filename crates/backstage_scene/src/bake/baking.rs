//! What a baker can do.

use bevy::{ecs::component::ComponentId, prelude::*};

use super::{
    BakeError, BakedEntity,
    traces::{BakedComponents, Output},
};
use crate::{SceneDocument, Template};

/// A [baker's](super::Bake) hold on the world. It notes what is made, so that this can be taken back.
pub struct Baking<'w> {
    world: &'w mut World,
    entity: Entity,
    baker: ComponentId,
    spawned: Vec<Entity>,
}

impl<'w> Baking<'w> {
    pub(super) fn new(world: &'w mut World, entity: Entity, baker: ComponentId) -> Self {
        let spawned = Vec::new();
        Self {
            world,
            entity,
            baker,
            spawned,
        }
    }

    pub(super) fn finish(self) -> Vec<Entity> {
        self.spawned
    }

    /// The world. `GlobalTransform`s are not yet right in it.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The entity that has the authoring component.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Gives that entity components. Those that it has already stay as they are.
    pub fn insert(&mut self, bundle: impl Bundle) {
        self.insert_on(self.entity, bundle);
    }

    /// The same for another entity, such as one below it.
    pub fn insert_on(&mut self, entity: Entity, bundle: impl Bundle) {
        self.give(entity, bundle, None);
    }

    /// Says that the result stands in for the `C` of an entity, which gets `mark` to switch that off.
    /// A file that is baked ahead of time has neither.
    pub fn supersede<C: Component>(&mut self, entity: Entity, mark: impl Bundle) {
        let superseded = self.world.register_component::<C>();
        self.give(entity, mark, Some(superseded));
    }

    fn give<B: Bundle>(&mut self, entity: Entity, bundle: B, superseded: Option<ComponentId>) {
        let mut components = self
            .world
            .register_bundle::<B>()
            .explicit_components()
            .to_vec();
        let Ok(mut holder) = self.world.get_entity_mut(entity) else {
            return;
        };
        components.retain(|it| !holder.contains_id(*it));
        let (owner, baker) = (self.entity, self.baker);
        let mut noted = holder.entry::<BakedComponents>().or_default();
        noted.get_mut().0.push(Output {
            owner,
            baker,
            components,
            superseded,
        });
        holder.insert_if_new(bundle);
    }

    /// Spawns a child of the entity.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let own = (ChildOf(self.entity), BakedEntity(self.baker));
        let child = self.world.spawn((own, bundle)).id();
        self.spawned.push(child);
        child
    }

    /// Spawns an instance of a prefab as a child at each place. That is applied over the `Transform` of the prefab's root.
    pub fn spawn_prefab(
        &mut self,
        prefab: &Handle<SceneDocument>,
        places: impl IntoIterator<Item = Transform>,
    ) -> Result<(), BakeError> {
        let template = Template::of(self.world, prefab)?.ok_or(BakeError::Waiting)?;
        for place in places {
            let root = self.spawn(());
            template.spawn_on(self.world, root);
            if let Ok(mut root) = self.world.get_entity_mut(root) {
                let own: Transform = root.get().copied().unwrap_or_default();
                root.insert(place * own);
            }
        }
        Ok(())
    }

    /// How many entities an instance of a prefab has, without those of models.
    pub fn prefab_size(&mut self, prefab: &Handle<SceneDocument>) -> Result<usize, BakeError> {
        Ok(Template::of(self.world, prefab)?
            .ok_or(BakeError::Waiting)?
            .entity_count())
    }

    /// Adds an asset, which lasts as long as its handles.
    pub fn add_asset<A: Asset>(&mut self, asset: impl Into<A>) -> Result<Handle<A>, BakeError> {
        let missing = || format!("this app has no `Assets<{}>`", ShortName::of::<A>());
        Ok(self
            .world
            .get_resource_mut::<Assets<A>>()
            .ok_or_else(missing)?
            .add(asset))
    }
}
