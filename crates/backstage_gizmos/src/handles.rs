//! Shows the handles and follows the pointer.
//!
//! The `Gizmo` of transform-gizmo is driven directly and painted with egui. Its Bevy plugin would
//! need a camera and a proxy entity in the game's world, and draws into every 3D view.

use backstage_core::notices::Notices;
use backstage_undo::{cancel_gesture, finish_gesture};
use backstage_viewport::{SceneView, Sight, surface_under};
use bevy::{math::DQuat, prelude::*};
use transform_gizmo::{Gizmo, GizmoConfig, GizmoInteraction, GizmoResult};

use crate::{
    drag::Drag,
    paint,
    snapping::Snapping,
    space::{config, proxy_at, unit_at},
    subject,
    tools::{Tool, ToolSettings},
};

/// How far the pointer may slip within a click. Less than the Scene view needs to begin a box.
const SLIP_PX: f32 = 3.0;
/// About the radius of the handle in the middle, and of the icon of a light.
const MIDDLE_PX: f32 = 12.0;

#[derive(Resource, Default)]
pub(crate) struct Handles {
    gizmo: Gizmo,
    drag: Option<Drag>,
    /// Whether the press is on something that a click could select. One on a handle in the empty
    /// air is not to cost the selection.
    may_select: bool,
}

pub(crate) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    let mut handles = std::mem::take(&mut *world.resource_mut::<Handles>());
    let (is_held, is_escaped) =
        ui.input(|it| (it.pointer.primary_down(), it.key_pressed(egui::Key::Escape)));
    let is_shown = world.resource::<SceneView>().shows_transform_handles();
    // The release that ends a drag is no click on what lies behind the handle.
    let had_pointer = handles.has_pointer();
    if handles.drag.is_some() && (is_escaped || !is_held || !is_shown) {
        if is_escaped {
            cancel_gesture(world);
        }
        finish_gesture(world);
        handles = default();
    }
    if is_shown {
        handles.show(ui, world, sight, view);
    }
    let has_pointer = handles.has_pointer();
    *world.resource_mut::<Handles>() = handles;
    had_pointer || has_pointer
}

impl Handles {
    /// The handles of a small thing cover it, so a press that has not moved may still be a click.
    fn has_pointer(&self) -> bool {
        (self.drag.as_ref()).is_some_and(|it| it.motion.is_some() || !self.may_select)
    }

    fn show(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        sight: &Sight,
        view: &egui::Response,
    ) -> Option<()> {
        let (keys, pointer) = ui.input(|it| (it.modifiers, it.pointer.clone()));
        let (settings, snapping) = (
            *world.resource::<ToolSettings>(),
            Snapping::of(world).with_keys(keys),
        );
        let (tool, pivot, unit, proxy) = match &self.drag {
            Some(drag) => (drag.tool, drag.pivot, drag.unit, drag.proxy),
            None => {
                let pivot = subject::pivot(world, settings)?;
                (
                    settings.tool,
                    pivot,
                    unit_at(sight, pivot.translation.into())?,
                    proxy_at(pivot),
                )
            }
        };
        self.gizmo.update_config(GizmoConfig {
            pixels_per_point: ui.pixels_per_point(),
            ..config(sight, pivot.translation.into(), unit, tool, snapping)
        });

        let at = pointer.latest_pos().unwrap_or_default();
        let hovered = view.contains_pointer()
            && !keys.alt
            && (pointer.primary_pressed() || !pointer.any_down());
        // Not through a widget that lies over the view.
        let drag_started = hovered && pointer.primary_pressed() && view.is_pointer_button_down_on();
        let interaction = GizmoInteraction {
            cursor_pos: (at.x, at.y),
            hovered,
            drag_started,
            dragging: drag_started || self.drag.is_some(),
        };
        let result = self.gizmo.update(interaction, &[proxy]);
        if drag_started && self.gizmo.is_focused() {
            self.drag = Some(Drag::begin(world, pivot, unit, tool));
            let middle = sight.project(pivot.translation.into());
            self.may_select = middle.is_some_and(|it| it.distance(at) <= MIDDLE_PX)
                || surface_under(world, sight, at, &[]).is_some();
        } else if let (Some(drag), Some((result, moved))) = (&mut self.drag, result) {
            drag.proxy = *moved.first()?;
            drag.angle = match result {
                GizmoResult::Rotation { delta, .. } => drag.angle + delta as f32,
                _ => DQuat::from(drag.proxy.rotation)
                    .as_quat()
                    .angle_between(pivot.rotation),
            };
            // A click is no edit, not even by a pixel.
            let has_moved = drag.motion.is_some()
                || pointer
                    .press_origin()
                    .is_some_and(|it| it.distance(at) > SLIP_PX);
            if has_moved && let Err(error) = drag.follow(world, sight, at, snapping) {
                world.resource_mut::<Notices>().error(error);
            }
        }

        match &self.drag {
            Some(drag) => {
                // The gizmo knows nothing of snapping, so it would drift from what it moves.
                match tool {
                    Tool::Move if drag.motion.is_some() => {
                        paint::trail(ui, sight, pivot.translation.into(), drag.pivot_now())
                    }
                    _ => paint::gizmo(ui, &self.gizmo),
                }
                paint::readout(ui, sight, at, drag.readout()?);
            }
            None => {
                paint::gizmo(ui, &self.gizmo);
                paint::letters(ui, sight, pivot, tool);
            }
        }
        Some(())
    }
}
