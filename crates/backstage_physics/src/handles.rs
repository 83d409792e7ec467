//! "Edit collider": draws a collider's handles in place of the transform's, and follows a drag.

use backstage_core::{
    action::{ActionError, Availability, NoParams},
    ids::RuntimeId,
    selection::Selection,
};
use backstage_runtime::{
    rapier::{ColliderShape, MeshCollider},
    scene::ComponentAdapter,
};
use backstage_ui::{theme, widgets};
use backstage_undo::{Edit, Transaction, cancel_gesture, finish_gesture, preview, step_label};
use backstage_viewport::{SceneView, Sight};
use bevy::prelude::*;
use bevy_rapier3d::prelude::Collider;
use egui::{Pos2, Rect, StrokeKind};

use crate::{
    grips::{self, Effect, Grip},
    solid::placement,
};

const RADIUS_PX: f32 = 4.5;
const REACH_PX: f32 = 10.0;

#[derive(Resource, Default)]
pub(crate) struct Handles {
    /// The entity whose collider has handles.
    target: Option<RuntimeId>,
    drag: Option<Drag>,
}

#[derive(Clone)]
struct Drag {
    /// As it was when the drag began.
    grip: Grip,
    from: Pos2,
    ray: Ray3d,
    has_moved: bool,
}

fn shape_of(world: &World, entity: Entity) -> Option<ColliderShape> {
    ColliderShape::describe(world.get(entity)?).ok()
}

/// The handles last until another entity is selected or a transform tool is chosen.
fn target(world: &World) -> Option<Entity> {
    let entity = world.resource::<Handles>().target?.entity(world)?;
    let is_current = Selection::primary(world) == Some(entity)
        && !world.resource::<SceneView>().shows_transform_handles();
    let has_own_shape =
        world.get::<Collider>(entity).is_some() && world.get::<MeshCollider>(entity).is_none();
    (is_current && has_own_shape).then_some(entity)
}

pub(crate) fn is_editing(world: &World) -> bool {
    target(world).is_some()
}

pub(crate) fn can_toggle(world: &World) -> Availability {
    let entity = Selection::primary(world).ok_or("nothing is selected")?;
    world
        .get::<Collider>(entity)
        .ok_or("the selection has no collider")?;
    match shape_of(world, entity) {
        _ if world.get::<MeshCollider>(entity).is_some() => {
            Err("its `MeshCollider` decides the shape")
        }
        None | Some(ColliderShape::HalfSpace { .. }) if !is_editing(world) => {
            Err("this kind of collider has no handles")
        }
        _ => Ok(()),
    }
}

pub(crate) fn toggle(world: &mut World, _: NoParams) -> Result<(), ActionError> {
    let entity = Selection::primary(world).filter(|_| !is_editing(world));
    set_target(world, entity);
    Ok(())
}

fn set_target(world: &mut World, entity: Option<Entity>) {
    let target = entity.map(|it| RuntimeId::of(world, it));
    *world.resource_mut::<Handles>() = Handles { target, drag: None };
    world
        .resource_mut::<SceneView>()
        .show_transform_handles(target.is_none());
}

pub(crate) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    let Some(entity) = target(world) else {
        if world.resource::<Handles>().target.is_some() {
            set_target(world, None);
        }
        return false;
    };
    let input = ui.input(Clone::clone);
    let pointer = input.pointer.latest_pos().unwrap_or_default();
    let mut drag = world.resource_mut::<Handles>().drag.take();
    // The release that ends a drag is no click on what lies behind the handle.
    let was_dragging = drag.is_some();
    if was_dragging && !input.pointer.primary_down() {
        finish_gesture(world);
        drag = None;
    } else if was_dragging && input.key_pressed(egui::Key::Escape) {
        cancel_gesture(world);
        drag = None;
    } else if let Some(drag) = &mut drag {
        drag.has_moved |= pointer != drag.from;
        drag.follow(world, entity, sight, pointer, input.modifiers);
    }

    let grips = (shape_of(world, entity).zip(placement(world, entity)))
        .map_or_else(Vec::new, |(shape, place)| grips::of(&shape, place));
    let shown: Vec<_> = (grips.iter())
        .filter_map(|it| Some((it, sight.project(it.position())?)))
        .collect();
    let is_free = view.contains_pointer()
        && !input.modifiers.alt
        && (input.pointer.primary_pressed() || !input.pointer.any_down());
    // Of handles that cover one another, the one in front.
    let rank = |(grip, at): &(&Grip, Pos2)| {
        let depth = grip.position().distance(sight.eye().translation);
        ((at.distance(pointer) / RADIUS_PX) as u32, depth.to_bits())
    };
    let hovered = (shown.iter().copied())
        .filter(|(_, at)| is_free && at.distance(pointer) <= REACH_PX)
        .min_by_key(rank)
        .map(|(grip, _)| grip);
    if let Some(grip) = hovered.filter(|_| input.pointer.primary_pressed()) {
        drag = Some(Drag {
            grip: grip.clone(),
            from: pointer,
            ray: sight.ray(pointer),
            has_moved: false,
        });
    }
    let lit = drag.as_ref().map(|it| &it.grip).or(hovered);
    for (grip, at) in shown {
        paint(ui, grip, at, lit.is_some_and(|it| it.name == grip.name));
    }
    let is_using_pointer = was_dragging || drag.is_some();
    world.resource_mut::<Handles>().drag = drag;
    is_using_pointer
}

impl Drag {
    fn follow(
        &self,
        world: &mut World,
        entity: Entity,
        sight: &Sight,
        pointer: Pos2,
        keys: egui::Modifiers,
    ) {
        let (id, ray, path) = (
            RuntimeId::of(world, entity),
            sight.ray(pointer),
            &self.grip.path,
        );
        let step = if keys.command { 0.1 } else { 0.001 };
        let edit = match self.grip.effect {
            Effect::Resize { .. } => (self.grip.size_after(self.ray, ray, step))
                .map(|it| Edit::set::<Collider>(id, path, it)),
            Effect::Move => (self.grip)
                .point_after(self.ray, ray, sight.eye().forward(), keys.shift, step)
                .map(|it| Edit::set::<Collider>(id, path, it)),
        };
        // A press and release on the spot is no edit, not even by rounding.
        if self.has_moved {
            let label = step_label(world, "Edit collider of", &[entity]);
            // A hull that is pulled flat is refused, and keeps its last shape until the drag goes on.
            let _ = preview(world, Transaction::new(label, edit));
        }
    }
}

/// A square slides along one line, and a dot moves freely.
fn paint(ui: &egui::Ui, grip: &Grip, at: Pos2, is_lit: bool) {
    let (radius, fill) = if is_lit {
        (RADIUS_PX + 1.5, theme::scene_colors().text_strong)
    } else {
        (RADIUS_PX, theme::scene_colors().collider)
    };
    let rect = Rect::from_center_size(at, egui::Vec2::splat(2.0 * radius));
    let corner = match grip.effect {
        Effect::Resize { .. } => 1.0,
        Effect::Move => radius,
    };
    ui.painter().rect(
        rect,
        corner,
        fill,
        (1.5, theme::scene_colors().chrome),
        StrokeKind::Outside,
    );
    let response = ui.interact(
        rect,
        ui.id().with(("grip", &grip.name)),
        egui::Sense::hover(),
    );
    widgets::label_for_tools(&response, &format!("Collider {} handle", grip.name));
}
