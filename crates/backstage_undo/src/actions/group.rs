//! Putting entities under a new one.

use std::any::TypeId;

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, Effect},
    entities::{ancestors, topmost, world_from_local},
    ids::{RuntimeId, RuntimeIds},
    selection::{Selection, Targets},
};
use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::{
    Made,
    arrange::{in_tree_order, siblings},
    entity::FreeNames,
    step_label,
};
use crate::{Edit, Transaction, Value, apply::record_of, commit};

/// The nearest entity that is above all of them.
fn common_parent(world: &World, members: &[Entity]) -> Option<Entity> {
    let mut line: Vec<_> = ancestors(world, *members.first()?).collect();
    for member in members {
        let above: EntityHashSet = ancestors(world, *member).collect();
        line.retain(|it| above.contains(it));
    }
    line.first().copied()
}

/// A place in the midst of the members.
fn pivot(world: &World, members: &[Entity], parent: Option<Entity>) -> Vec<(TypeId, Value)> {
    let placed = (members.iter()).filter(|it| world.get::<Transform>(**it).is_some());
    let points: Vec<_> = placed
        .map(|it| world_from_local(world, *it).translation())
        .collect();
    let centre = points.iter().sum::<Vec3>() / points.len() as f32;
    let frame = parent.map_or_else(default, |it| world_from_local(world, it));
    let local = Some(frame.affine().inverse().transform_point3(centre));
    let local = local.filter(|it| it.is_finite()).unwrap_or_default();
    vec![
        Edit::component(Transform::from_translation(local)),
        Edit::component(Visibility::Inherited),
    ]
}

/// A node in which the members are laid out as they were, as far as one node can do that.
fn container(members: &[&Node], parent: Option<&Node>) -> Node {
    let float = (members.iter()).all(|it| it.position_type == PositionType::Absolute);
    match parent.filter(|_| !float) {
        Some(parent) => Node {
            flex_direction: parent.flex_direction,
            align_items: parent.align_items,
            row_gap: parent.row_gap,
            column_gap: parent.column_gap,
            ..default()
        },
        None => Node {
            position_type: PositionType::Absolute,
            width: percent(100),
            height: percent(100),
            ..default()
        },
    }
}

fn group(world: &mut World, targets: Targets) -> Result<Made, ActionError> {
    let members = in_tree_order(world, topmost(world, &targets.find(world)?));
    let first = *(members.first()).ok_or_else(|| ActionError::failed("no entity is named"))?;
    let parent = common_parent(world, &members);
    let nodes: Vec<_> = (members.iter())
        .filter_map(|it| world.get::<Node>(*it))
        .collect();
    let mut components = match nodes.len() {
        0 => pivot(world, &members, parent),
        count if count == members.len() => {
            let node = container(&nodes, parent.and_then(|it| world.get(it)));
            vec![Edit::component(node)]
        }
        _ => {
            return Err(ActionError::failed(
                "UI nodes and other entities cannot be in one group",
            ));
        }
    };
    let name = Name::new(FreeNames::of(world).take("Group"));
    components.insert(0, Edit::component(name));

    let line = std::iter::once(first).chain(ancestors(world, first));
    let beside = line.take_while(|it| Some(*it) != parent).last();
    let index = beside.and_then(|it| siblings(world, it).iter().position(|at| *at == Some(it)));
    let scene = (members.iter()).find_map(|it| Some(record_of(world, *it)?.0.root));
    let entity = world.resource_mut::<RuntimeIds>().reserve();
    let mut id = |it: Entity| RuntimeId::of(world, it);
    let mut edits = vec![
        Edit::Spawn {
            entity,
            parent: parent.or(scene).map(&mut id),
            components,
        },
        Edit::Reparent {
            entity,
            parent: parent.map(&mut id),
            index,
        },
    ];
    edits.extend(members.iter().map(|it| Edit::Reparent {
        entity: id(*it),
        parent: Some(entity),
        index: None,
    }));
    let label = step_label(world, "Group", &members);
    commit(world, Transaction::new(label, edits))?;
    let group = (entity.entity(world))
        .ok_or_else(|| ActionError::failed("the game despawned the new entity at once"))?;
    Selection::set(world, [group]);
    Ok(Made::of(world, group))
}

pub(super) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("entity.group", "Group", group)
            .effect(Effect::Edits)
            .description("Puts entities under a new one in their midst, and selects that")
            .shortcut("Ctrl+G")
            .menu("Edit", 220)
            .in_context_menu(203)
            .offered_if(Selection::is_not_empty),
    );
}
