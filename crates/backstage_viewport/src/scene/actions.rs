//! The actions that move the Scene view and choose what it shows.

use backstage_core::{
    action::{Action, ActionAppExt, Availability, NoParams},
    entities::{content, topmost},
    selection::Selection,
};
use bevy::prelude::*;

use super::{SceneView, SceneViewPreferences, navigation::Side, picking, ui_mode};
use crate::bounds::{Bounds, drawn_corners, world_bounds};

/// Moves the view to the selection, or with none to everything. That may be in another mode.
pub(super) fn frame_selection(world: &mut World) {
    let selected: Vec<_> = Selection::entities(world).collect();
    let is_node = |it: &Entity| world.get::<Node>(*it).is_some();
    let is_placed = |it: &Entity| world.get::<Transform>(*it).is_some() && !is_node(it);
    let is_ui = match (selected.iter().any(is_node), selected.iter().any(is_placed)) {
        (true, false) => true,
        (false, true) => false,
        _ => world.resource::<SceneView>().is_ui,
    };
    world.resource_mut::<SceneView>().is_ui = is_ui;
    if is_ui {
        return ui_mode::frame(world, &selected);
    }
    let bounds = if selected.is_empty() {
        let placed = content(world)
            .filter(|it| picking::is_shown(world, *it))
            .filter_map(|it| Some((it, world.get::<GlobalTransform>(it)?.affine())));
        Bounds::around(placed.flat_map(|(entity, place)| drawn_corners(world, entity, place)))
    } else {
        world_bounds(world, &topmost(world, &selected))
    };
    let Some(bounds) = bounds else {
        return;
    };
    let mut view = world.resource_mut::<SceneView>();
    let size = view.size();
    view.was_moved = true;
    if view.is_2d {
        view.flat.frame(bounds, size);
    } else {
        view.orbit.frame(bounds, size.x / size.y);
    }
}

fn is_3d(world: &World) -> Availability {
    let is_3d = world.resource::<SceneView>().is_3d();
    is_3d.then_some(()).ok_or("the Scene view is not in 3D")
}

fn of_view(
    id: &str,
    label: &str,
    change: impl Fn(&mut SceneView) + Send + Sync + 'static,
) -> Action {
    Action::new(id, label, move |world, _: NoParams| {
        change(&mut world.resource_mut::<SceneView>());
        Ok(())
    })
}

fn switch(id: &str, label: &str, field: fn(&mut SceneViewPreferences) -> &mut bool) -> Action {
    Action::new(id, label, move |world, _: NoParams| {
        *field(&mut world.resource_mut::<SceneViewPreferences>()) ^= true;
        Ok(())
    })
}

fn shown(world: &World) -> &SceneViewPreferences {
    world.resource()
}

pub(super) fn plugin(app: &mut App) {
    for side in Side::ALL {
        let look = move |view: &mut SceneView| {
            view.choose(false);
            view.orbit.look_from(side);
        };
        app.add_action(
            of_view(side.action, &format!("{} view", side.name), look)
                .description(format!(
                    "Has the Scene view look from the {}, without perspective",
                    side.name.to_lowercase()
                ))
                .shortcut(side.key)
                .offered_if(is_3d),
        );
    }
    app.add_action(
        Action::new("view.frame", "Frame selection", |world, _: NoParams| {
            frame_selection(world);
            Ok(())
        })
        .description("Moves the Scene view to the selection, or with none to everything")
        .shortcut("F")
        .menu("View", 0)
        .in_context_menu(301),
    )
    .add_action(
        of_view("view.toggle_2d", "2D view", |view| view.choose(!view.is_2d))
            .description("Switches the Scene view between 3D, and sprites and 2D meshes")
            .shortcut("2")
            .menu("View", 10)
            .checked_if(|world| world.resource::<SceneView>().is_2d),
    )
    .add_action(
        of_view("view.toggle_ui", "UI view", |view| view.is_ui ^= true)
            .description("Switches the Scene view between the world, and the nodes of bevy_ui")
            .shortcut("U")
            .menu("View", 11)
            .checked_if(|world| world.resource::<SceneView>().is_ui),
    )
    .add_action(
        of_view("view.toggle_orthographic", "Orthographic", |view| {
            view.choose(false);
            view.orbit.toggle_lens();
        })
        .description("Switches the 3D view between perspective and orthographic")
        .shortcut("5")
        .menu("View", 12)
        .offered_if(is_3d)
        .checked_if(|world| world.resource::<SceneView>().orbit.is_orthographic()),
    )
    .add_action(
        switch("view.toggle_grid", "Grid", |it| &mut it.grid)
            .description("Shows or hides the grid of the Scene view")
            .shortcut("G")
            .menu("View", 20)
            .checked_if(|world| shown(world).grid),
    )
    .add_action(
        switch("view.toggle_outline", "Selection outline", |it| {
            &mut it.selection_outline
        })
        .description("Shows or hides the outline around the selection")
        .checked_if(|world| shown(world).selection_outline),
    )
    .add_action(
        switch("view.toggle_icons", "Icons and shapes", |it| &mut it.icons)
            .description("Shows or hides the icons and shapes of cameras, lights and sounds")
            .checked_if(|world| shown(world).icons),
    )
    .add_action(
        switch("view.toggle_game_gizmos", "The game's gizmos", |it| {
            &mut it.game_gizmos
        })
        .description(
            "Shows or hides, in the Scene view, the lines that the game draws with Bevy's gizmos",
        )
        .checked_if(|world| shown(world).game_gizmos),
    );
}
