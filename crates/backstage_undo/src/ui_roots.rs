//! Lets an entity become a root of bevy_ui for a second time.
//!
//! Bevy frees the layout node behind a root when that loses its `Node` or gets a parent, but keeps
//! the node's id, and panics on it if the same entity is ever a root again. A game rarely does
//! that. Undoing a delete or a reparent always does.

use backstage_core::schedule::EditorReveal;
use bevy::{prelude::*, ui::ui_surface::UiSurface};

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

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(EditorReveal, forget_former_roots);
}
