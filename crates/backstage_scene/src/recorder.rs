//! Live entities and resources as text that belongs to no spawned scene, and back.

use backstage_format::{Record, SceneText};
use bevy::{
    ecs::{component::ComponentId, entity::EntityHashMap},
    prelude::*,
};

use crate::{
    Problem, ResourceType, SceneFileInstance,
    prefab::Part,
    record::{Keeps, record_with},
    resolve::{Naming, Reader},
    values::Values,
    writing::Scene,
};

/// Writes values under ids that the caller gives. It gathers the types and assets that they need in a text.
pub struct Recorder {
    text: SceneText,
    instance: SceneFileInstance,
    ids: EntityHashMap<String>,
    is_exhaustive: bool,
}

impl Recorder {
    /// One that knows these entities. A value that names any other cannot be written.
    pub fn new(ids: impl IntoIterator<Item = (Entity, String)>) -> Self {
        Self {
            text: default(),
            instance: default(),
            ids: ids.into_iter().collect(),
            is_exhaustive: false,
        }
    }

    /// Also writes the components that others would bring along anyway.
    #[must_use]
    pub fn exhaustive(mut self) -> Self {
        self.is_exhaustive = true;
        self
    }

    /// Has it know these entities, and no longer the others.
    pub fn set_ids(&mut self, ids: impl IntoIterator<Item = (Entity, String)>) {
        self.ids = ids.into_iter().collect();
    }

    fn with<T>(&mut self, world: &mut World, work: impl FnOnce(&mut Scene) -> T) -> T {
        Scene::named(
            world,
            Naming::Listed(&self.ids),
            &self.instance,
            &mut self.text,
            work,
        )
    }

    /// A record for each entity with the components that it `keeps`, and what had to be left out.
    pub fn records(
        &mut self,
        world: &mut World,
        entities: &[Entity],
        keeps: &dyn Fn(&World, Entity, ComponentId) -> bool,
    ) -> (Vec<Record>, Vec<(Entity, Problem)>) {
        let implied = self.is_exhaustive;
        self.with(world, |scene| {
            record_with(
                scene,
                entities,
                Keeps {
                    component: keeps,
                    implied,
                },
            )
        })
    }

    /// The text of a resource's present value, if the world has it.
    pub fn resource(
        &mut self,
        world: &mut World,
        ty: &ResourceType,
    ) -> Option<Result<String, Problem>> {
        let value = ty.get(world)?;
        let text = self.with(world, |scene| {
            scene.encode(&*value, None).and_then(|it| scene.embed(it))
        });
        Some(text.map_err(|why| ty.problem(why)))
    }

    /// The text with the types and assets, and no records.
    pub fn into_text(self) -> SceneText {
        self.text
    }

    /// Gives the entities that `ids` names the components of their records, and sets the text's resources.
    /// Names and parents are left as they are. Returns what could not be set.
    pub fn apply<'a>(
        world: &mut World,
        text: &SceneText,
        ids: impl IntoIterator<Item = (&'a str, Entity)>,
    ) -> Vec<Problem> {
        let (instance, registry) = (
            SceneFileInstance::listing(ids),
            world.resource::<AppTypeRegistry>().clone(),
        );
        let types = registry.read();
        let mut values = Values::new(world, &types, text, &instance);
        for record in text.records() {
            if let Some(entity) = instance.entity(record.id()) {
                let part = Part::own(record, None);
                let slots = values.of(&part);
                values.write(&part, entity, slots);
            }
        }
        let mut problems = values.into_problems();
        for (name, source) in text.resources() {
            let mut set = || {
                let ty = ResourceType::in_file(world, text, name)?;
                let read = Reader::new(world, &types, text, &instance).read(source, ty.info());
                ty.set(world, &*read.map_err(|it| ty.problem(it.message))?.0)
            };
            problems.extend(set().err());
        }
        problems
    }
}
