//! Moving several entities in the hierarchy at once, also into another scene.

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    entities::{EntityRef, ancestors, children, parent, topmost},
    ids::{RuntimeId, RuntimeIds},
    selection::{Selection, Targets},
};
use backstage_format::Record;
use backstage_scene::SceneFileInstance;
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use schemars::JsonSchema;
use serde::Deserialize;

use super::step_label;
use crate::{
    DocumentId, Documents, Edit, EditError, Transaction,
    apply::{Clip, Home, home_of, is_borrowed, record_of},
    commit, documents, finish_gesture,
};

/// A place in the hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The end of the top level of this scene, or with none of each entity's own.
    Top(Option<DocumentId>),
    /// After the children of an entity.
    Into(Entity),
    /// Just before an entity.
    Before(Entity),
    /// Just after an entity.
    After(Entity),
}

impl Place {
    /// The entity that it is told by.
    pub fn anchor(self) -> Option<Entity> {
        match self {
            Self::Top(_) => None,
            Self::Into(it) | Self::Before(it) | Self::After(it) => Some(it),
        }
    }
}

/// Entities in the order in which the hierarchy lists them.
pub(super) fn in_tree_order(world: &World, mut entities: Vec<Entity>) -> Vec<Entity> {
    let mut ranks = EntityHashMap::<usize>::new();
    entities.sort_by_cached_key(|entity| {
        let mut line: Vec<_> = std::iter::once(*entity)
            .chain(ancestors(world, *entity))
            .collect();
        line.reverse();
        let (scene, top) = match record_of(world, line[0]) {
            Some((home, id)) => {
                let text = world.resource::<Documents>()[home.document].text();
                (Ok(home.document), text.position(&id).unwrap_or(usize::MAX))
            }
            None => (Err(()), line[0].index_u32() as usize),
        };
        let below = line.windows(2).map(|pair| {
            if !ranks.contains_key(&pair[1]) {
                ranks.extend(children(world, pair[0]).iter().copied().zip(0..));
            }
            ranks.get(&pair[1]).copied()
        });
        (scene, top, below.collect::<Vec<_>>())
    });
    entities
}

/// An entity and its siblings, in order. A top-level record counts even if its entity is gone.
/// The top-level entities of the game's code have no order, and so no siblings.
pub(super) fn siblings(world: &World, entity: Entity) -> Vec<Option<Entity>> {
    if let Some(parent) = parent(world, entity) {
        return children(world, parent).iter().copied().map(Some).collect();
    }
    let Some((home, _)) = record_of(world, entity) else {
        return Vec::new();
    };
    let instance = world.get::<SceneFileInstance>(home.root);
    let records = world.resource::<Documents>()[home.document]
        .text()
        .records();
    records
        .filter(|it| it.parent().is_none() && it.instance().is_none())
        .map(|it| instance?.entity(it.id()))
        .collect()
}

/// The entity whose row is above this one's, under the same parent or at the top of the same scene.
pub fn previous_sibling(world: &World, entity: Entity) -> Option<Entity> {
    let all = siblings(world, entity).into_iter().flatten();
    let before = Vec::from_iter(all);
    before[..before.iter().position(|it| *it == entity)?]
        .last()
        .copied()
}

/// The index at which to put each moved entity in turn, so that they end up in their order, before
/// `anchor` with an `offset` of 0 and after it with 1. Also whether that changes the order.
fn indices(
    world: &World,
    mut anchor: Entity,
    mut offset: usize,
    moved: &[Entity],
) -> (Vec<Option<usize>>, bool) {
    let before = siblings(world, anchor);
    let mut order = before.clone();
    let place = |entity: &Entity| {
        order.retain(|it| *it != Some(*entity));
        let index = order.iter().position(|it| *it == Some(anchor))? + offset;
        order.insert(index, Some(*entity));
        (anchor, offset) = (*entity, 1);
        Some(index)
    };
    let indices = moved.iter().map(place).collect();
    (indices, order != before)
}

/// Moves entities to a place in the hierarchy as one step, in their present order and without
/// moving them in the world. One that goes into another scene is cut from its own and pasted there.
pub fn move_entities(
    world: &mut World,
    entities: &[Entity],
    place: Place,
) -> Result<(), EditError> {
    finish_gesture(world);
    documents::sync(world);
    let moved = in_tree_order(world, topmost(world, entities));
    let (new_parent, home) = match place {
        Place::Top(scene) => (None, scene.map(|it| home_in(world, it)).transpose()?),
        Place::Into(row) => (Some(row), home_of(world, row)),
        Place::Before(row) | Place::After(row) => match parent(world, row) {
            Some(above) => (Some(above), home_of(world, above)),
            None => (None, record_of(world, row).map(|(home, _)| home)),
        },
    };
    let (indices, is_reordered) = match place {
        Place::Before(row) | Place::After(row) if moved.contains(&row) => return Ok(()),
        Place::Before(row) => indices(world, row, 0, &moved),
        Place::After(row) => indices(world, row, 1, &moved),
        _ => (vec![None; moved.len()], false),
    };
    let is_stranger = |entity: &Entity| {
        let own = record_of(world, *entity).zip(home);
        own.is_some_and(|((own, id), to)| {
            own.document != to.document && !is_borrowed(world, own, &id)
        })
    };
    let strangers: Vec<_> = moved.iter().copied().filter(is_stranger).collect();
    let ends_last = || {
        let all = moved.first().map(|it| siblings(world, *it));
        let moved: Vec<_> = moved.iter().copied().map(Some).collect();
        let is_beside = matches!(place, Place::Before(_) | Place::After(_));
        all.is_none_or(|it| is_beside || it.is_empty() || it.ends_with(&moved))
    };
    let stay = moved.iter().all(|it| parent(world, *it) == new_parent);
    if stay && strangers.is_empty() && !is_reordered && ends_last() {
        return Ok(());
    }
    let label = step_label(world, if stay { "Move" } else { "Reparent" }, &moved);
    let (mut edits, successors) = match home.filter(|_| !strangers.is_empty()) {
        Some(home) => emigration(world, &strangers, home)?,
        None => default(),
    };
    let new_parent = new_parent.map(|it| RuntimeId::of(world, it));
    let ids: Vec<_> = (moved.iter())
        .map(|it| (successors.get(it).copied()).unwrap_or_else(|| RuntimeId::of(world, *it)))
        .collect();
    edits.extend(ids.iter().zip(indices).map(|(id, index)| Edit::Reparent {
        entity: *id,
        parent: new_parent,
        index,
    }));
    commit(world, Transaction::new(label, edits))?;
    if !successors.is_empty() {
        let arrived: Vec<_> = ids.iter().filter_map(|it| it.entity(world)).collect();
        Selection::set(world, arrived);
    }
    Ok(())
}

fn home_in(world: &mut World, document: DocumentId) -> Result<Home, EditError> {
    let root = match document == world.resource::<Documents>().active() {
        true => Some(Documents::spawned(world, document)),
        false => Documents::live_root(world, document),
    };
    let root = root.ok_or_else(|| EditError::new("that scene is not in the world"))?;
    Ok(Home { document, root })
}

/// The edits that take entities to the top level of another scene, and the ids that they have there.
fn emigration(
    world: &mut World,
    strangers: &[Entity],
    to: Home,
) -> Result<(Vec<Edit>, EntityHashMap<RuntimeId>), EditError> {
    let clip = Clip::bound_for(world, strangers, Some(to))?;
    let mut ids = world.resource_mut::<RuntimeIds>();
    let reserved: Vec<_> = clip
        .text
        .tops()
        .map(|it| (it.id(), ids.reserve()))
        .collect();
    let successor = |entity: &Entity| {
        let record = clip.record(*entity).map(Record::id)?;
        Some((*entity, reserved.iter().find(|it| it.0 == record)?.1))
    };
    let successors = strangers.iter().filter_map(successor).collect();
    let despawn = |it: &Entity| Edit::Despawn {
        entity: RuntimeId::of(world, *it),
    };
    let mut edits: Vec<_> = strangers.iter().map(despawn).collect();
    edits.push(Edit::Paste {
        entities: reserved.iter().map(|(_, id)| *id).collect(),
        parent: Some(RuntimeId::of(world, to.root)),
        text: clip.text.clone(),
    });
    Ok((edits, successors))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MoveParams {
    /// The entities. Left out, the selection.
    entities: Option<Vec<EntityRef>>,
    /// Their new parent.
    into: Option<EntityRef>,
    /// The sibling that they go before.
    before: Option<EntityRef>,
    /// The sibling that they go after.
    after: Option<EntityRef>,
    /// The file of the open scene to whose top level they go.
    scene: Option<String>,
}

fn move_named(world: &mut World, params: MoveParams) -> Result<(), ActionError> {
    let entities = Targets::from(params.entities).find(world)?;
    let place = match (params.into, params.before, params.after, params.scene) {
        (None, None, None, None) => Place::Top(None),
        (Some(it), None, None, None) => Place::Into(it.find(world)?),
        (None, Some(it), None, None) => Place::Before(it.find(world)?),
        (None, None, Some(it), None) => Place::After(it.find(world)?),
        (None, None, None, Some(path)) => {
            let scene = world.resource::<Documents>().with_path(&path);
            let missing = || ActionError::failed(format!("no open scene has the file `{path}`"));
            Place::Top(Some(scene.ok_or_else(missing)?))
        }
        _ => {
            return Err(ActionError::failed(
                "give only one of `into`, `before`, `after` and `scene`",
            ));
        }
    };
    Ok(move_entities(world, &entities, place)?)
}

/// Moves siblings past the one before the first of them, or past the one after the last.
fn step(world: &mut World, targets: &Targets, is_up: bool) -> Result<(), ActionError> {
    let moved = in_tree_order(world, topmost(world, &targets.find(world)?));
    let edge = if is_up { moved.first() } else { moved.last() };
    let edge = *edge.ok_or_else(|| ActionError::failed("no entity is named"))?;
    let mut order: Vec<_> = siblings(world, edge).into_iter().flatten().collect();
    if order.is_empty() {
        return Err(ActionError::failed(
            "entities that code has spawned at the top level have no order",
        ));
    }
    if moved.iter().any(|it| !order.contains(it)) {
        return Err(ActionError::failed("the entities must have one parent"));
    }
    if is_up {
        order.reverse();
    }
    let next = order.into_iter().skip_while(|it| *it != edge).nth(1);
    let place = next.map(if is_up { Place::Before } else { Place::After });
    Ok(place.map_or(Ok(()), |it| move_entities(world, &moved, it))?)
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.move", "Move to top level", move_named)
            .effect(Effect::Edits)
            .description("Moves entities to the top level, or to the place or scene that is named, keeping their place in the world")
            .menu("Edit", 223)
            .offered_if(|world| {
                let nested = Selection::primary(world).and_then(|it| parent(world, it));
                nested.map(drop).ok_or("no entity with a parent is selected")
            }),
    )
    .add_action(
        Action::new("entity.move_up", "Move up", |world, it| step(world, &it, true))
            .effect(Effect::Edits)
            .description("Moves entities before the sibling above them")
            .shortcut("Ctrl+Up")
            .menu("Edit", 221)
            .offered_if(Selection::is_not_empty),
    )
    .add_action(
        Action::new("entity.move_down", "Move down", |world, it| step(world, &it, false))
            .effect(Effect::Edits)
            .description("Moves entities after the sibling below them")
            .shortcut("Ctrl+Down")
            .menu("Edit", 222)
            .offered_if(Selection::is_not_empty),
    );
}
