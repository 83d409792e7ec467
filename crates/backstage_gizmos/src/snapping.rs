//! The steps that a drag snaps to.

use backstage_core::{
    action::{Action, ActionAppExt, NoParams},
    preferences::PreferencesAppExt,
    schedule::{EditorFrame, EditorSystems},
};
use backstage_ui::{ToolbarButton, UiAppExt, icons};
use backstage_viewport::SceneView;
use bevy::prelude::*;

#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq)]
struct Switches {
    /// Whether drags snap to the steps in the project's settings. Holding Ctrl does the opposite.
    snap_to_steps: bool,
    /// Whether a move puts the selection on the surface under the pointer. Holding Shift does the opposite.
    snap_to_surfaces: bool,
    /// Whether it then also tilts to stand upright on that surface.
    tilt_with_surfaces: bool,
}

/// A team's levels fit together only on one grid.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
struct Steps {
    /// The size of a cell in 3D, in world units.
    #[reflect(@0.001..=1000.0_f32)]
    grid_3d: f32,
    /// The size of a cell in 2D, in world units.
    #[reflect(@0.01..=10000.0_f32)]
    grid_2d: f32,
    /// The step of a turn, in degrees.
    #[reflect(@0.1..=180.0_f32)]
    angle: f32,
    /// The step of the factor that a drag scales by.
    #[reflect(@0.001..=10.0_f32)]
    scale: f32,
}

impl Default for Steps {
    fn default() -> Self {
        Self {
            grid_3d: 0.5,
            grid_2d: 10.0,
            angle: 15.0,
            scale: 0.1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Snapping {
    pub snap_to_steps: bool,
    pub snap_to_surfaces: bool,
    pub tilt_with_surfaces: bool,
    pub grid_3d: f32,
    pub grid_2d: f32,
    pub angle: f32,
    pub scale: f32,
}

impl Snapping {
    /// The settings, with the default in place of a step that nothing could snap to.
    pub fn of(world: &World) -> Self {
        let (chosen, usual) = (*world.resource::<Steps>(), Steps::default());
        let Switches {
            snap_to_steps,
            snap_to_surfaces,
            tilt_with_surfaces,
        } = *world.resource();
        let step = |chosen: f32, usual| {
            if (1e-6..1e9).contains(&chosen) {
                chosen
            } else {
                usual
            }
        };
        Self {
            grid_3d: step(chosen.grid_3d, usual.grid_3d),
            grid_2d: step(chosen.grid_2d, usual.grid_2d),
            angle: step(chosen.angle, usual.angle),
            scale: step(chosen.scale, usual.scale),
            snap_to_steps,
            snap_to_surfaces,
            tilt_with_surfaces,
        }
    }

    /// As the keys that are held make it.
    pub fn with_keys(self, keys: egui::Modifiers) -> Self {
        Self {
            snap_to_steps: self.snap_to_steps != keys.command,
            snap_to_surfaces: self.snap_to_surfaces != keys.shift,
            ..self
        }
    }

    pub fn cell(self, is_2d: bool) -> f32 {
        if is_2d { self.grid_2d } else { self.grid_3d }
    }
}

/// The nearest multiple of `step`.
pub(crate) fn round_to(value: f32, step: f32) -> f32 {
    // Dividing gives 0.3 where multiplying by 0.1 would give 0.30000001. Adding drops the sign of a zero.
    let (count, per_unit) = ((value / step).round(), step.recip());
    let is_fraction = step < 1.0 && (per_unit - per_unit.round()).abs() < 1e-3;
    0.0 + if is_fraction {
        count / per_unit.round()
    } else {
        count * step
    }
}

/// `shift`, snapped along those of the pivot's axes that are `free`. Along an axis of the world the
/// pivot lands on a line of the grid; along any other it moves by whole cells.
pub(crate) fn snap_shift(shift: Vec3, pivot: Isometry3d, free: BVec3, cell: f32) -> Vec3 {
    let along = |index: usize| {
        let axis = pivot.rotation * Vec3::AXES[index];
        if axis.abs().max_element() < 1.0 - 1e-5 {
            return axis * round_to(shift.dot(axis), cell);
        }
        let axis = axis.round();
        let start = Vec3::from(pivot.translation).dot(axis);
        axis * (round_to(start + shift.dot(axis), cell) - start)
    };
    (0..3).filter(|it| free.test(*it)).map(along).sum()
}

/// Has what is dropped into the Scene view snap as a drag would.
fn tell_view(world: &mut World) {
    let snapping = Snapping::of(world);
    if let Some(mut view) = world.get_resource_mut::<SceneView>() {
        let is_2d = view.sight().is_some_and(|it| it.is_2d());
        view.snap_landings(snapping.snap_to_steps.then(|| snapping.cell(is_2d)));
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(EditorFrame, tell_view.in_set(EditorSystems::Apply))
    .add_preferences::<Switches>("Snapping")
        .add_project_settings::<Steps>("Snapping")
        .add_action(
            Action::new("tool.toggle_snap", "Snap to steps", |world, _: NoParams| {
                world.resource_mut::<Switches>().snap_to_steps ^= true;
                Ok(())
            })
            .description("Snaps drags to the grid, to angles and to steps of scale. Ctrl does the opposite, and the project's settings have the steps")
            .shortcut("Y")
            .menu("Arrange", 102)
            .checked_if(|world| world.resource::<Switches>().snap_to_steps),
        )
        .add_action(
            Action::new("tool.toggle_surface_snap", "Snap to surfaces", |world, _: NoParams| {
                world.resource_mut::<Switches>().snap_to_surfaces ^= true;
                Ok(())
            })
            .description("Has a move in 3D put the selection on the surface under the pointer. Shift does the opposite")
            .shortcut("Shift+Y")
            .menu("Arrange", 103)
            .checked_if(|world| world.resource::<Switches>().snap_to_surfaces),
        )
        .add_toolbar_button(ToolbarButton::new("tool.toggle_snap", icons::MAGNET))
        .add_toolbar_button(ToolbarButton::new("tool.toggle_surface_snap", icons::ARROW_LINE_DOWN));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapped_numbers_read_as_people_would_type_them() {
        let snapped = [(0.29, 0.1), (-0.01, 0.5), (37.0, 16.0), (0.7, 0.3)]
            .map(|(it, step)| round_to(it, step).to_string());
        assert_eq!(snapped, ["0.3", "0", "32", "0.6"]);
    }

    #[test]
    fn a_slanted_axis_moves_by_whole_cells() {
        let pivot = Isometry3d::new(Vec3::splat(0.2), Quat::from_rotation_y(0.5));
        let axis = pivot.rotation * Vec3::X;
        let snapped = snap_shift(axis * 1.4, pivot, BVec3::new(true, false, false), 0.5);
        assert!(snapped.abs_diff_eq(axis * 1.5, 1e-5));
    }
}
