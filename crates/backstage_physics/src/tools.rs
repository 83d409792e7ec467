//! The Physics menu, and where else its actions appear.

use backstage_core::{
    action::{Action, ActionAppExt, ActionWorldExt, Actions, Effect, NoParams},
    selection::Selection,
};
use backstage_runtime::{rapier::MeshCollider, scene::is_derived_on};
use backstage_ui::{ToolbarButton, UiAppExt, icons, invoke, theme};
use backstage_viewport::{SceneView, SceneViewAppExt};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use serde_json::json;

use crate::{fit, ground, handles, layers, outlines};

const EDIT: &str = "physics.edit_collider";
const FIT: &str = "physics.fit_to_mesh";
const DROP: &str = "physics.drop_to_ground";
const ONLY_COLLIDERS: &str = "physics.toggle_colliders_only";

/// Like the fields above them, these buttons are for the one entity in the inspector.
fn collider_footer(ui: &mut egui::Ui, world: &mut World, entity: Entity) {
    let is_made = world.get::<MeshCollider>(entity).is_some();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = egui::Vec2::splat(4.0);
        ui.spacing_mut().button_padding.x = 6.0;
        for id in [EDIT, FIT, DROP]
            .into_iter()
            .filter(|it| !is_made || *it == DROP)
        {
            let Some(action) = world.resource::<Actions>().get(id).cloned() else {
                continue;
            };
            let offer = action.offer(world);
            let button =
                egui::Button::new(action.label()).selected(action.is_checked(world) == Some(true));
            let response = (ui.add_enabled(offer.is_ok(), button))
                .on_hover_text(action.help())
                .on_disabled_hover_text(format!("Not now: {}", offer.err().unwrap_or_default()));
            if response.clicked() && id == EDIT {
                invoke(world, id);
            } else if response.clicked() {
                world.run_action_or_notify(id, json!({ "entities": [entity.to_bits()] }));
            }
        }
    });
}

/// Rapier says nothing about a joint that it cannot make.
fn joint_footer(
    ui: &mut egui::Ui,
    world: &World,
    entity: Entity,
    other_body: Option<Entity>,
    has_body: bool,
) {
    let advice = match other_body {
        Some(other) if other == entity => "The other body must be another entity",
        Some(other) if world.get::<RigidBody>(other).is_none() => {
            "Drag an entity with a rigid body from the hierarchy onto Other body"
        }
        _ if !has_body => "Add a rigid body to this entity",
        _ => return,
    };
    ui.add(egui::Label::new(egui::RichText::new(advice).color(theme::colors().warning)).wrap());
}

pub(crate) fn plugin(app: &mut App) {
    let only_colliders = |world: &mut World, _: NoParams| {
        let mut view = world.resource_mut::<SceneView>();
        let shows_world = view.shows_world();
        view.show_world(!shows_world);
        Ok(())
    };
    app.init_resource::<outlines::Outlines>()
        .init_resource::<handles::Handles>()
        .add_scene_tool_below(outlines::show)
        .add_scene_tool(handles::show)
        .add_scene_picker(outlines::pick)
        .add_drawer(layers::draw)
        .add_footer::<Collider>(collider_footer)
        .add_footer::<MeshCollider>(|ui, world, entity| {
            // The collider that it has made has no section of its own.
            if is_derived_on(world, entity, std::any::TypeId::of::<Collider>()) {
                collider_footer(ui, world, entity);
            }
        })
        .add_footer::<ImpulseJoint>(|ui, world, entity| {
            // An impulse joint may also sit below its body.
            let mut line = std::iter::once(entity).chain(backstage_core::entities::ancestors(world, entity));
            let has_body = line.any(|it| world.get::<RigidBody>(it).is_some());
            let other = world.get::<ImpulseJoint>(entity).map(|it| it.parent);
            joint_footer(ui, world, entity, other, has_body);
        })
        .add_footer::<MultibodyJoint>(|ui, world, entity| {
            let other = world.get::<MultibodyJoint>(entity).map(|it| it.parent);
            joint_footer(ui, world, entity, other, world.get::<RigidBody>(entity).is_some());
        })
        .add_action(
            Action::new(ONLY_COLLIDERS, "Colliders only", only_colliders)
                .description("Shows every collider in the Scene view, in place of the meshes")
                .shortcut("Shift+C")
                .menu("Physics", 0)
                .checked_if(outlines::shows_only_colliders),
        )
        .add_action(
            Action::new(EDIT, "Edit collider", handles::toggle)
                .description("Swaps the transform handles for ones that reshape the selected collider. Ctrl snaps, and Shift keeps a point on one axis")
                .shortcut("C")
                .menu("Physics", 100)
                .available_if(handles::can_toggle)
                .checked_if(handles::is_editing),
        )
        .add_action(
            Action::new(FIT, "Fit to mesh", fit::fit_to_mesh)
                .effect(Effect::Edits)
                .description("Sizes each entity's collider to its meshes and those below it. An entity without one gets a box")
                .menu("Physics", 101)
                .offered_if(Selection::is_not_empty),
        )
        .add_action(
            Action::new(DROP, "Drop to the ground", ground::drop_to_ground)
                .effect(Effect::Edits)
                .description("Moves each entity straight down until it rests on a collider")
                .shortcut("End")
                .menu("Physics", 102)
                .offered_if(Selection::is_not_empty),
        )
        .add_toolbar_button(ToolbarButton::new(ONLY_COLLIDERS, icons::CUBE_TRANSPARENT).starting_a_group())
        .add_toolbar_button(ToolbarButton::new(EDIT, icons::BOUNDING_BOX));
}
