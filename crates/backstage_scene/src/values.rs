//! The components that a part has once its records are laid over one another.

use std::{any::TypeId, sync::Arc};

use backstage_format::SceneText;
use bevy::{platform::collections::HashMap, prelude::*, reflect::TypeRegistry};

use crate::{
    ComponentLimits, ComponentType, Problem, SceneFileInstance,
    ahead::Decoded,
    codec::Fault,
    engine, models,
    names::find_in_file,
    prefab::{Part, Source},
    resolve::Reader,
};

/// What a part's records say about one component.
pub(crate) struct Slot {
    pub ty: ComponentType,
    /// `None` if they take it away.
    pub value: Option<Box<dyn Reflect>>,
    rank: u8,
    /// The layer that last gave it.
    layer: usize,
}

impl Slot {
    /// For a part that has one record.
    pub fn own(ty: ComponentType, rank: u8, value: Box<dyn Reflect>) -> Self {
        Self {
            ty,
            value: Some(value),
            rank,
            layer: 0,
        }
    }

    /// Puts them in the order in which to insert them.
    pub fn sort(slots: &mut [Self]) {
        slots.sort_by_key(|slot| slot.rank);
    }

    /// The same component with another value.
    pub fn with(&self, value: Option<Box<dyn Reflect>>) -> Self {
        Self {
            ty: self.ty.clone(),
            value,
            ..*self
        }
    }
}

/// Components go in one at a time. The game's go last, so that its hooks and observers find the
/// entity in its place and with its engine parts. `Camera` warns if it precedes `Camera3d`.
fn insertion_rank(ty: &ComponentType) -> u8 {
    match ty.full_name() {
        _ if ty.type_id() == TypeId::of::<Transform>() => 0,
        _ if ty.type_id() == TypeId::of::<Camera>() => 2,
        name if engine::owns(name) => 1,
        _ => 3,
    }
}

type Found = Result<(u8, ComponentType), Problem>;

/// Reads the parts of one spawned scene.
pub(crate) struct Values<'a> {
    pub reader: Reader<'a>,
    instance: &'a SceneFileInstance,
    /// For each file, by its address, each name's type and its [`insertion_rank`].
    types: HashMap<usize, HashMap<Box<str>, Found>>,
    /// Values of the part that is being read, which need no decoding again.
    decoded: Vec<Slot>,
    /// What kept a component from loading.
    pub errors: Vec<Problem>,
    /// What was wrong with one that loaded all the same.
    pub warnings: Vec<Problem>,
}

impl<'a> Values<'a> {
    pub fn new(
        world: &'a mut World,
        registry: &'a TypeRegistry,
        text: &'a SceneText,
        instance: &'a SceneFileInstance,
    ) -> Self {
        Self {
            reader: Reader::new(world, registry, text, instance),
            instance,
            types: HashMap::new(),
            decoded: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn into_problems(mut self) -> Vec<Problem> {
        self.errors.append(&mut self.warnings);
        self.errors
    }

    /// The components that the part's records mention, in the order in which to insert them.
    pub fn of(&mut self, part: &Part) -> Vec<Slot> {
        self.collect(part, None, &|this, ty| this.in_model(part, ty))
    }

    /// The same for a part of which some are decoded already.
    pub fn completing(&mut self, part: &Part, decoded: Decoded) -> Vec<Slot> {
        if decoded.is_whole {
            return decoded.slots;
        }
        self.decoded = decoded.slots;
        let slots = self.of(part);
        self.decoded.clear();
        slots
    }

    /// The same for records that change an entity as it is now.
    pub fn over(&mut self, part: &Part, entity: Entity) -> Vec<Slot> {
        self.collect(part, None, &|this, ty| ty.get(this.reader.world, entity))
    }

    /// One component, whether or not a record mentions it.
    pub fn one(&mut self, part: &Part, ty: &ComponentType) -> Option<Box<dyn Reflect>> {
        match self
            .collect(part, Some(ty), &|this, ty| this.in_model(part, ty))
            .pop()
        {
            Some(slot) => slot.value,
            None => self.in_model(part, ty),
        }
    }

    /// What the model's own file gives a node.
    pub fn in_model(&self, part: &Part, ty: &ComponentType) -> Option<Box<dyn Reflect>> {
        let (node, model) = (part.node()?, self.instance.entity(part.parent()?)?);
        models::original(self.reader.world, model, node, ty)
    }

    pub fn find(&mut self, source: Option<&Source>, name: &str) -> Found {
        let file = source.map_or(0, |it| Arc::as_ptr(&it.file).addr());
        let types = self.types.entry(file).or_default();
        if let Some(found) = types.get(name) {
            return found.clone();
        }
        let found = find_in_file(self.reader.world, self.reader.text(), name)
            .and_then(|ty| ty.check_storable().map(|()| (insertion_rank(&ty), ty)));
        types.insert(name.into(), found.clone());
        found
    }

    fn collect(
        &mut self,
        part: &Part,
        only: Option<&ComponentType>,
        base: &dyn Fn(&Self, &ComponentType) -> Option<Box<dyn Reflect>>,
    ) -> Vec<Slot> {
        let mut slots: Vec<Slot> = Vec::new();
        for (layer, (source, record)) in part.layers().enumerate() {
            self.reader.source = source.cloned();
            let file = source.map(|it| it.file.path.as_str());
            let place =
                |problem: Problem, location| problem.at(part.id(), None).in_file(file, location);
            let removed = record.without().iter().map(|name| (name.as_str(), None));
            for (name, text) in
                removed.chain(record.components().map(|(name, text)| (name, Some(text))))
            {
                let (rank, ty) = match self.find(source, name) {
                    Ok((_, ty)) if only.is_some_and(|only| *only != ty) => continue,
                    Ok(found) => found,
                    Err(_) if only.is_some() => continue,
                    Err(problem) => {
                        let location = record.locate(name, 0).or(record.location());
                        self.errors.push(place(problem, location));
                        continue;
                    }
                };
                let known = slots.iter().position(|slot| slot.ty == ty);
                let ready = self.decoded.iter().position(|slot| slot.ty == ty);
                if let (None, Some(at)) = (known, ready) {
                    slots.push(self.decoded.swap_remove(at));
                    continue;
                }
                let read = text.map(|text| match known.map(|at| &slots[at]) {
                    Some(Slot {
                        value: Some(below),
                        layer: earlier,
                        ..
                    }) if *earlier < layer => self.reader.read_over(text, &**below),
                    None if let Some(below) = base(self, &ty) => {
                        self.reader.read_over(text, &*below)
                    }
                    _ => self.reader.read(text, ty.value_info()),
                });
                let report = |fault: Fault| {
                    place(ty.problem(fault.message), record.locate(name, fault.offset))
                };
                let value = match read {
                    None => None,
                    Some(Ok((value, warnings))) => {
                        self.warnings.extend(warnings.into_iter().map(report));
                        Some(value)
                    }
                    Some(Err(fault)) => {
                        self.errors.push(report(fault));
                        continue;
                    }
                };
                let slot = Slot {
                    ty,
                    value,
                    rank,
                    layer,
                };
                match known {
                    Some(at) => slots[at] = slot,
                    None => slots.push(slot),
                }
            }
            let warnings = self.reader.asset_warnings.drain(..);
            self.warnings
                .extend(warnings.map(|(location, why)| place(Problem::new(why), location)));
        }
        self.reader.source = None;
        Slot::sort(&mut slots);
        slots
    }

    /// Gives an entity these components, and takes away those without a value.
    pub fn write(&mut self, part: &Part, entity: Entity, slots: Vec<Slot>) {
        let limits = self.reader.world.get_resource::<ComponentLimits>().copied();
        for Slot {
            ty, value, layer, ..
        } in slots
        {
            let Some(value) = value else {
                ty.remove(self.reader.world, entity);
                continue;
            };
            let inserted = match limits.and_then(|it| it.0(self.reader.world, entity, &*value)) {
                Some(why) => Err(ty.problem(why)),
                None => ty.insert(self.reader.world, entity, value),
            };
            if let Err(problem) = inserted {
                let (source, record) = part.layers().nth(layer).unzip();
                let location =
                    record.and_then(|it| it.locate(ty.short_name(), 0).or(it.location()));
                let file = source.flatten().map(|it| it.file.path.as_str());
                self.errors
                    .push(problem.at(part.id(), None).in_file(file, location));
            }
        }
    }
}
