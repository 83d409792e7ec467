//! From live entities to new records.

use std::any::TypeId;

use backstage_format::{Record, SceneText};
use bevy::{
    ecs::{archetype::ArchetypeId, component::ComponentId},
    platform::collections::HashMap,
    prelude::*,
};

use crate::{
    ComponentType, Problem,
    compare::is_same,
    edit::{declare, invalid},
    engine, is_baked_component,
    names::new_key,
    resolve::Naming,
    writing::Scene,
};

/// How the entities of one archetype are written.
#[derive(Default)]
struct Plan {
    columns: Vec<Column>,
    /// Why some of their components cannot be.
    problems: Vec<(ComponentId, Problem)>,
}

struct Column {
    id: ComponentId,
    ty: ComponentType,
    key: String,
    /// The value that another component would bring along anyway.
    implied: Option<Box<dyn Reflect>>,
}

impl Plan {
    fn of(world: &World, text: &mut SceneText, entity: Entity) -> Self {
        let (mut plan, infos) = (
            Self::default(),
            Vec::from_iter(world.inspect_entity(entity).into_iter().flatten()),
        );
        for info in &infos {
            let Some(ty) = info
                .type_id()
                .and_then(|it| ComponentType::by_id(world, it))
            else {
                if !info.name().starts_with("bevy_") {
                    plan.problems.push((info.id(), Problem::new(format!(
                        "`{}` cannot be saved without `#[derive(Reflect)]` and `#[reflect(Component)]`",
                        info.name().shortname()))));
                }
                continue;
            };
            if ty.is_derived() || ty.type_id() == TypeId::of::<Name>() {
                continue;
            }
            if let Err(problem) = ty.check_storable() {
                plan.problems.push((info.id(), problem));
                continue;
            }
            plan.columns.push(Column {
                id: info.id(),
                key: declare(text, new_key(world, text, &ty), ty.full_name()),
                implied: implied_value(world, entity, &ty),
                ty,
            });
        }
        // Not in the order in which the game first used them, which differs from run to run.
        plan.columns
            .sort_by_key(|it| (it.ty.type_id() != TypeId::of::<Transform>(), it.key.clone()));
        plan
    }
}

/// The value that loading would give an entity's component if its record left that out, where that is known.
pub fn implied_value(
    world: &World,
    entity: Entity,
    ty: &ComponentType,
) -> Option<Box<dyn Reflect>> {
    /// Bevy requires these with other values than their defaults.
    const VARIED: [&str; 6] = [
        "DebandDither",
        "FocusPolicy",
        "FontHinting",
        "Projection",
        "TabGroup",
        "Tonemapping",
    ];
    let id = world.components().get_valid_id(ty.type_id())?;
    let others = world.inspect_entity(entity).ok()?;
    let mut requirers = others
        .filter(|it| it.required_components().iter_ids().any(|it| it == id))
        .peekable();
    // A game's own may do so too, or not be saved.
    let is_known = requirers.peek().is_some() && requirers.all(|it| engine::owns(&it.name()));
    (is_known && engine::owns(ty.full_name()) && !VARIED.contains(&ty.short_name()))
        .then(|| ty.default_value(world))?
}

/// The records that give these entities their present components, and what had to be left out.
///
/// Each entity must have a [`RecordLink`](crate::RecordLink) to `root` with the id that its record is to get. The
/// types and assets that the records need are added to `text`, and the records themselves are not.
pub fn record_entities(
    world: &mut World,
    root: Entity,
    text: &mut SceneText,
    entities: &[Entity],
) -> (Vec<Record>, Vec<(Entity, Problem)>) {
    let component = &|world: &World, entity, id| {
        let type_id = world.components().get_info(id).and_then(|it| it.type_id());
        !type_id.is_some_and(|it| is_baked_component(world, entity, it))
    };
    Scene::with(world, root, text, |scene| {
        record_with(
            scene,
            entities,
            Keeps {
                component,
                implied: false,
            },
        )
    })
}

/// Which components are written.
pub(crate) struct Keeps<'a> {
    pub component: &'a dyn Fn(&World, Entity, ComponentId) -> bool,
    /// Whether that includes those that another would bring along anyway.
    pub implied: bool,
}

pub(crate) fn record_with(
    scene: &mut Scene,
    entities: &[Entity],
    keeps: Keeps,
) -> (Vec<Record>, Vec<(Entity, Problem)>) {
    let (mut records, mut problems) = (Vec::with_capacity(entities.len()), Vec::new());
    let mut plans: HashMap<ArchetypeId, Plan> = HashMap::new();
    for &entity in entities {
        let Ok(archetype) = scene.world.get_entity(entity).map(|it| it.archetype().id()) else {
            continue;
        };
        let plan = plans
            .entry(archetype)
            .or_insert_with(|| Plan::of(scene.world, scene.text, entity));
        let is_kept = |world: &World, id| (keeps.component)(world, entity, id);
        let refused = plan.problems.iter().filter(|it| is_kept(scene.world, it.0));
        let mut left_out: Vec<_> = refused.map(|it| it.1.clone()).collect();
        let columns = plan.columns.iter().filter(|it| is_kept(scene.world, it.id));
        let columns: Vec<_> = columns.collect();
        let mut write = |column: &Column| match column.ty.try_get(scene.world, entity)? {
            Some(value)
                if keeps.implied
                    || !column.implied.as_ref().is_some_and(|it| {
                        is_same(it.as_partial_reflect(), value.as_partial_reflect())
                    }) =>
            {
                let written = scene.encode(&*value, None).and_then(|it| scene.embed(it));
                written.map(Some).map_err(|why| column.ty.problem(why))
            }
            _ => Ok(None),
        };
        let values: Vec<_> = (columns.into_iter())
            .filter_map(|it| {
                Some((
                    it.key.as_str(),
                    write(it).map_err(|it| left_out.push(it)).ok()??,
                ))
            })
            .collect();
        records.extend(assemble(
            scene.world,
            scene.naming,
            entity,
            &values,
            &mut left_out,
        ));
        problems.extend(left_out.into_iter().map(|it| (entity, it)));
    }
    (records, problems)
}

fn assemble(
    world: &World,
    naming: Naming,
    entity: Entity,
    values: &[(&str, String)],
    left_out: &mut Vec<Problem>,
) -> Option<Record> {
    let id = |it: Entity| naming.id(world, it);
    let above = |it: &Entity| world.get::<ChildOf>(*it).map(ChildOf::parent);
    let parent = std::iter::successors(above(&entity), above)
        .take(world.entities().len() as usize)
        .find_map(id);
    let (id, name) = (id(entity)?, world.get::<Name>(entity).map(Name::as_str));
    let components = values.iter().map(|(key, value)| (*key, value.as_str()));
    Record::with_components(id, parent, name, components.clone())
        .ok()
        .or_else(|| {
            // One of them nests too deep, and should not take the others with it.
            let mut record = Record::with_components(id, parent, name, []).ok()?;
            let refused = components
                .filter_map(|(key, value)| Some((key, record.set_component(key, value).err()?)));
            left_out.extend(
                refused.map(|(key, error)| Problem::new(format!("`{key}`: {}", invalid(error)))),
            );
            Some(record)
        })
}
