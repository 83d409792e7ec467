//! Lets the nodes of bevy_ui come back, as a game's rarely do.

use backstage_core::schedule::EditorReveal;
use bevy::{
    app::{Inherited, Propagate},
    ecs::entity::EntityHashSet,
    prelude::*,
    ui::{ComputedUiRenderTargetInfo, ComputedUiTargetCamera, ui_surface::UiSurface},
};

/// Bevy frees the layout node behind a root when that loses its `Node` or gets a parent, but keeps
/// the node's id, and panics on it if the same entity is ever a root again.
fn forget_former_roots(
    mut surface: If<ResMut<UiSurface>>,
    nodes: Query<Option<&ChildOf>, With<Node>>,
) {
    let is_root = |entity| {
        nodes
            .get(entity)
            .is_ok_and(|parent| parent.is_none_or(|it| !nodes.contains(it.parent())))
    };
    let roots = &mut surface
        .bypass_change_detection()
        .root_entity_to_viewport_node;
    roots.retain(|entity, _| is_root(*entity));
}

/// Bevy gives a new root its place without taking it from its old parent. The two then disagree, and it panics
/// when either goes. So the layout forgets the children of each node that may be that parent, and learns them anew.
fn detach_new_roots(
    mut surface: If<ResMut<UiSurface>>,
    mut orphans: RemovedComponents<ChildOf>,
    nodes: Query<Option<&ChildOf>, With<Node>>,
    mut parents: Query<(Entity, &mut Children), With<Node>>,
    mut emptied: Local<EntityHashSet>,
) {
    // Bevy passes over the nodes below an entity that is none.
    let is_laid_out = |node| {
        let line = std::iter::successors(Some(node), |it| Some(nodes.get(*it).ok()??.parent()));
        (line.take(nodes.iter().len()).last()).is_some_and(|top| matches!(nodes.get(top), Ok(None)))
    };
    if orphans
        .read()
        .filter(|it| matches!(nodes.get(*it), Ok(None)))
        .count()
        > 0
    {
        for (parent, children) in &mut parents {
            if children.is_changed() || !is_laid_out(parent) {
                surface.try_remove_children(parent);
                emptied.insert(parent);
            }
        }
    }
    emptied.retain(|parent| match parents.get_mut(*parent) {
        Ok((_, mut children)) if is_laid_out(*parent) => {
            children.set_changed();
            false
        }
        found => found.is_ok(),
    });
}

/// If a node loses its parent and gets it back within a frame, Bevy takes from its children what they had
/// inherited, and they are no longer drawn.
fn inherit_again<C: Component + Clone + PartialEq>(
    lacking: Query<(Entity, &ChildOf), (With<Node>, Without<Inherited<C>>, Without<Propagate<C>>)>,
    parents: Query<&Inherited<C>>,
    mut commands: Commands,
) {
    for (node, child_of) in &lacking {
        if let Ok(inherited) = parents.get(child_of.parent()) {
            commands.entity(node).try_insert(inherited.clone());
        }
    }
}

/// A root that gets a parent would keep the camera, the size and the scale that it had last.
fn inherit_once_adopted<C: Component + Clone + PartialEq>(
    sources: Query<(Entity, &ChildOf), (With<Node>, With<Propagate<C>>)>,
    nodes: Query<(), With<Node>>,
    mut commands: Commands,
) {
    for (node, child_of) in &sources {
        if nodes.contains(child_of.parent()) {
            commands.entity(node).try_remove::<Propagate<C>>();
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        EditorReveal,
        (
            forget_former_roots,
            detach_new_roots,
            inherit_again::<ComputedUiTargetCamera>,
            inherit_again::<ComputedUiRenderTargetInfo>,
            inherit_once_adopted::<ComputedUiTargetCamera>,
            inherit_once_adopted::<ComputedUiRenderTargetInfo>,
        ),
    );
}
