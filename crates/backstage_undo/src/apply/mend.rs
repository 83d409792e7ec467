//! Mends the references that an undo or a redo leaves leading nowhere.
//!
//! A step holds values as they were. An entity that one refers to may have been spawned again
//! since, as another `Entity`, but the record still says which one is meant.

use std::collections::{BTreeSet, HashMap, HashSet};

use backstage_core::entities::tree;
use backstage_scene::{ComponentType, SceneFileInstance, read_component};
use bevy::prelude::*;

use super::{Applied, Step, record_of, records::text};
use crate::values;

fn dangles(world: &World, value: &dyn PartialReflect) -> bool {
    let mut dangles = false;
    values::visit_leaves(value, &mut |leaf| {
        dangles |= leaf
            .try_downcast_ref()
            .is_some_and(|it: &Entity| world.get_entity(*it).is_err());
    });
    dangles
}

impl Applied {
    pub(super) fn mend_references(&self, world: &mut World) {
        let mut suspects = BTreeSet::new();
        // By root, the ids of the entities that are back.
        let mut returned: HashMap<Entity, (_, HashSet<String>)> = HashMap::new();
        for step in self.inverse.iter().filter(|_| !self.live_only) {
            match step {
                Step::Field { entity, value, .. } => {
                    let mut may_refer = value.reflect_kind() != bevy::reflect::ReflectKind::Struct;
                    values::visit_leaves(value.as_partial_reflect(), &mut |it| {
                        may_refer |= it.represents::<Entity>()
                    });
                    suspects.extend(entity.entity(world).filter(|_| may_refer));
                }
                Step::Components { entity, .. } => suspects.extend(entity.entity(world)),
                Step::Presence { entity, .. } => {
                    let back = entity
                        .entity(world)
                        .into_iter()
                        .flat_map(|it| tree(world, it));
                    for (home, id) in back.filter_map(|it| record_of(world, it)) {
                        returned
                            .entry(home.root)
                            .or_insert((home, HashSet::new()))
                            .1
                            .insert(id);
                    }
                }
                _ => {}
            }
        }
        for (root, (home, ids)) in returned {
            let text = text(world, home);
            let referring = text.records().filter(|record| {
                (record.references().iter()).any(|it| ids.contains(it) || ids.contains(record.id()))
            });
            let instance = world.get::<SceneFileInstance>(root);
            suspects.extend(referring.filter_map(|it| instance?.entity(it.id())));
        }
        for entity in suspects {
            mend(world, entity);
        }
    }
}

fn mend(world: &mut World, entity: Entity) -> Option<()> {
    let (home, id) = record_of(world, entity)?;
    let kinds = world
        .inspect_entity(entity)
        .ok()?
        .filter_map(|it| ComponentType::by_id(world, it.type_id()?));
    let broken = (kinds.filter(|it| !it.is_derived()))
        .filter_map(|kind| Some((kind.get(world, entity)?, kind)))
        .filter(|(live, _)| dangles(world, live.as_partial_reflect()));
    let types = world.resource::<AppTypeRegistry>().clone();
    for (mut live, kind) in broken.collect::<Vec<_>>() {
        let scene = text(world, home).clone();
        let Ok(Some(authored)) = read_component(world, home.root, &scene, &id, &kind) else {
            continue;
        };
        // Field by field where there are any, so that what the game did to the others stays.
        let paths = match live.reflect_ref().as_struct() {
            Ok(fields) => (0..fields.field_len())
                .filter_map(|it| Some(fields.name_at(it)?.to_owned()))
                .collect(),
            Err(_) => vec![String::new()],
        };
        let mut is_mended = false;
        for path in paths {
            if let (Ok(old), Ok(new)) = (
                values::field(&*live, &path),
                values::field(&*authored, &path),
            ) && dangles(world, old)
                && !values::equal(old, new)
                && let Some(new) = new.try_as_reflect()
            {
                is_mended |= values::set_field(&mut *live, &path, new, &types.read()).is_ok();
            }
        }
        if is_mended && let Err(problem) = kind.insert(world, entity, live) {
            warn!("A reference could not be mended: {problem}");
        }
    }
    Some(())
}
