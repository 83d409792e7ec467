//! One drag of a handle, from what the gizmo reports to where each entity goes.

use backstage_core::{ids::RuntimeId, selection::Selection};
use backstage_undo::{EditError, Placement, preview_placements, step_label};
use backstage_viewport::{Sight, surface_under, world_bounds};
use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use transform_gizmo as gizmo;

use crate::{
    motion::{Motion, Start},
    snapping::{Snapping, round_to, snap_shift},
    space::proxy_at,
    subject,
    tools::Tool,
};

/// Less than this along an axis, as a share of the whole move, is the gizmo's rounding.
const STRAY: f32 = 1e-3;

pub(crate) struct Drag {
    pub tool: Tool,
    pub pivot: Isometry3d,
    /// World units in one of the gizmo's.
    pub unit: f32,
    /// The gizmo's one target, which began at its origin.
    pub proxy: gizmo::math::Transform,
    /// The angle that the gizmo has turned by, which can be more than a full turn.
    pub angle: f32,
    /// What the world shows. None until the pointer has moved.
    pub motion: Option<Motion>,
    label: String,
    entities: Vec<Entity>,
    starts: Vec<(RuntimeId, Start)>,
    /// The pivot's axes that the handle has moved along.
    free: BVec3,
    /// The corners of the box around the selection, from the pivot, and its way up.
    footprint: ([Vec3; 2], Vec3),
}

impl Drag {
    pub fn begin(world: &mut World, pivot: Isometry3d, unit: f32, tool: Tool) -> Self {
        let entities = subject::movable(world, Selection::entities(world));
        let start =
            |entity: &Entity| Some((RuntimeId::of(world, *entity), Start::of(world, *entity)?));
        let starts = entities.iter().filter_map(start).collect();
        let corners = world_bounds(world, &entities)
            .map(|it| [it.min, it.max].map(|it| it - Vec3::from(pivot.translation)));
        Self {
            tool,
            pivot,
            unit,
            proxy: proxy_at(pivot),
            angle: 0.0,
            motion: None,
            label: step_label(world, tool.verb(), &entities),
            entities,
            starts,
            free: BVec3::FALSE,
            footprint: (corners.unwrap_or_default(), subject::up(world)),
        }
    }

    /// Shows the entities where the gizmo and the pointer now have them.
    pub fn follow(
        &mut self,
        world: &mut World,
        sight: &Sight,
        pointer: egui::Pos2,
        snapping: Snapping,
    ) -> Result<(), EditError> {
        let motion = match self.tool {
            Tool::Move => {
                let lands = snapping.snap_to_surfaces && !sight.is_2d();
                let surface = lands.then(|| surface_under(world, sight, pointer, &self.entities));
                match surface.flatten() {
                    Some((point, normal)) => self.landing(point, normal, snapping),
                    None => Motion::Move(self.shift(sight.is_2d(), snapping)),
                }
            }
            Tool::Rotate => Motion::Rotate(
                DQuat::from(self.proxy.rotation).as_quat() * self.pivot.rotation.inverse(),
            ),
            Tool::Scale => {
                let factor = DVec3::from(self.proxy.scale).as_vec3();
                Motion::Scale(if sight.is_2d() {
                    factor.with_z(1.0)
                } else {
                    factor
                })
            }
        };
        if self.motion.replace(motion) == Some(motion) {
            return Ok(());
        }
        let placements = self.starts.iter().filter_map(|(entity, start)| {
            Some(Placement {
                entity: *entity,
                from: start.local,
                to: start.after(motion, self.pivot)?,
            })
        });
        preview_placements(world, &self.label, placements.collect())
    }

    fn shift(&mut self, is_2d: bool, snapping: Snapping) -> Vec3 {
        let raw = (DVec3::from(self.proxy.translation) * f64::from(self.unit)).as_vec3();
        let own = self.pivot.rotation.inverse() * raw;
        self.free |= own.abs().cmpgt(Vec3::splat(STRAY * own.length()));
        let shift = match snapping.snap_to_steps {
            true => snap_shift(raw, self.pivot, self.free, snapping.cell(is_2d)),
            false => self.pivot.rotation * Vec3::select(self.free, own, Vec3::ZERO),
        };
        if is_2d { shift.with_z(0.0) } else { shift }
    }

    /// Rests the box around the selection on a surface.
    fn landing(&self, mut point: Vec3, normal: Vec3, snapping: Snapping) -> Motion {
        let ([min, max], up) = self.footprint;
        let (turn, down) = match snapping.tilt_with_surfaces {
            true => (Quat::from_rotation_arc(up, normal), -up),
            false => (Quat::IDENTITY, -normal),
        };
        if snapping.snap_to_steps {
            let on_grid = point.map(|it| round_to(it, snapping.grid_3d));
            point += (on_grid - point).reject_from_normalized(normal);
        }
        let clearance = (min * down).max(max * down).element_sum();
        Motion::Land(
            turn,
            point + normal * clearance - Vec3::from(self.pivot.translation),
        )
    }

    /// What the drag has done so far, in a few words.
    pub fn readout(&self) -> Option<String> {
        let by_axis = |values: Vec3, shown: BVec3, write: fn(f32) -> String| {
            let axes = ["X", "Y", "Z"]
                .into_iter()
                .enumerate()
                .filter(|(it, _)| shown.test(*it));
            Vec::from_iter(axes.map(|(it, axis)| format!("{axis} {}", write(values[it]))))
                .join("   ")
        };
        let signed = |it: f32| format!("{:+.2}", round_to(it, 0.01));
        let text = match self.motion? {
            Motion::Move(shift) => {
                by_axis(self.pivot.rotation.inverse() * shift, self.free, signed)
            }
            Motion::Land(_, shift) => {
                format!("On a surface   {}", by_axis(shift, BVec3::TRUE, signed))
            }
            Motion::Rotate(_) => format!("{:+.1}°", round_to(self.angle.to_degrees(), 0.1)),
            Motion::Scale(factor) if factor.x == factor.y && factor.x != 1.0 => {
                format!("×{:.2}", factor.x)
            }
            Motion::Scale(factor) => {
                by_axis(factor, factor.cmpne(Vec3::ONE), |it| format!("×{it:.2}"))
            }
        };
        Some(text).filter(|it| !it.is_empty())
    }

    /// Where the pivot has got to.
    pub fn pivot_now(&self) -> Vec3 {
        let shift = match self.motion {
            Some(Motion::Move(shift) | Motion::Land(_, shift)) => shift,
            _ => Vec3::ZERO,
        };
        Vec3::from(self.pivot.translation) + shift
    }
}
