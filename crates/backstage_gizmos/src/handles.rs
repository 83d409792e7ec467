//! Draws the handles and follows a drag.
//!
//! The `Gizmo` of transform-gizmo is driven directly and painted with egui. Its Bevy plugin would
//! need a camera and a proxy entity in the game's world, and draws into every 3D view.

use backstage_core::{
    entities::{parent, topmost, world_from_local},
    ids::RuntimeId,
    notices::Notices,
    selection::Selection,
};
use backstage_ui::{theme, widgets};
use backstage_undo::{Edit, Transaction, cancel_gesture, finish_gesture, preview, step_label};
use backstage_viewport::{SceneView, Sight};
use bevy::{
    math::{DMat4, DQuat, DVec3},
    prelude::*,
};
use transform_gizmo_bevy::{
    self as gizmo, EnumSet, Gizmo, GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation,
    GizmoVisuals, enum_set,
};

use crate::{
    Tool, ToolSettings,
    motion::{Motion, Start},
};

const SIZE_PX: f32 = 80.0;
/// The gizmo always stands this far from its camera, which keeps its maths in the range that it
/// was made for, at any zoom and any distance from the origin.
const GIZMO_DEPTH: f32 = 10.0;

#[derive(Resource, Default)]
pub(crate) struct Handles {
    gizmo: Gizmo,
    drag: Option<Drag>,
}

struct Drag {
    label: String,
    pivot: Isometry3d,
    /// World units in one of the gizmo's.
    unit: f32,
    /// The gizmo's one target, which began at its origin.
    proxy: gizmo::math::Transform,
    entities: Vec<(RuntimeId, Start)>,
}

/// The selected entities that handles move. A selected child of a selected parent moves with it.
fn movable(world: &World) -> Vec<Entity> {
    let is_movable = |it: &Entity| world.get::<Transform>(*it).is_some();
    topmost(
        world,
        &Selection::entities(world)
            .filter(is_movable)
            .collect::<Vec<_>>(),
    )
}

fn pivot_of(world: &World, entities: &[Entity], settings: ToolSettings) -> Option<Isometry3d> {
    let sum: Vec3 = entities
        .iter()
        .map(|it| world_from_local(world, *it).translation())
        .sum();
    let last = world_from_local(world, *entities.last()?).affine();
    let is_turned = (settings.is_local || settings.tool == Tool::Scale)
        && last.matrix3.determinant().is_normal();
    let rotation = if is_turned {
        last.to_scale_rotation_translation().1.normalize()
    } else {
        Quat::IDENTITY
    };
    (sum.is_finite() && rotation.is_finite())
        .then(|| Isometry3d::new(sum / entities.len() as f32, rotation))
}

fn modes(tool: Tool, is_2d: bool) -> EnumSet<GizmoMode> {
    use GizmoMode::*;
    match (tool, is_2d) {
        (Tool::Move, false) => GizmoMode::all_translate(),
        (Tool::Move, true) => enum_set!(TranslateX | TranslateY | TranslateView),
        (Tool::Rotate, false) => GizmoMode::all_rotate(),
        (Tool::Rotate, true) => enum_set!(RotateZ),
        (Tool::Scale, false) => enum_set!(ScaleX | ScaleY | ScaleZ | ScaleUniform),
        (Tool::Scale, true) => enum_set!(ScaleX | ScaleY | ScaleUniform),
    }
}

/// World units in one of the gizmo's, for a pivot in front of the camera.
fn unit_at(sight: &Sight, pivot: Vec3) -> Option<f32> {
    let height = sight.units_per_px(pivot) * sight.rect().height();
    let depth = height / 2.0 / (sight.field_of_view() / 2.0).tan();
    sight.project(pivot).map(|_| depth / GIZMO_DEPTH)
}

/// The gizmo's space has the pivot at its origin. A 2D view is given a perspective that frames
/// the same area, since the gizmo takes Bevy's orthographic matrix for left-handed.
fn config(
    sight: &Sight,
    pivot: Vec3,
    unit: f32,
    settings: ToolSettings,
    snaps: bool,
) -> GizmoConfig {
    let (rect, eye) = (sight.rect(), sight.eye());
    let mut position = (eye.translation - pivot) / unit;
    if sight.is_2d() {
        position.z = GIZMO_DEPTH;
    }
    let view =
        DMat4::from_rotation_translation(eye.rotation.as_dquat(), position.as_dvec3()).inverse();
    let projection = DMat4::perspective_infinite_reverse_rh(
        sight.field_of_view().into(),
        rect.aspect_ratio().into(),
        0.1,
    );
    let [x_color, y_color, z_color] = theme::colors()
        .axes
        .map(|it| gizmo::Color32::from_rgb(it.r(), it.g(), it.b()));
    GizmoConfig {
        view_matrix: view.into(),
        projection_matrix: projection.into(),
        viewport: gizmo::Rect::from_x_y_ranges(
            rect.left()..=rect.right(),
            rect.top()..=rect.bottom(),
        ),
        modes: modes(settings.tool, sight.is_2d()),
        orientation: GizmoOrientation::Local,
        snapping: snaps,
        snap_angle: 15_f32.to_radians(),
        snap_distance: if sight.is_2d() { 10.0 } else { 0.5 } / unit,
        snap_scale: 0.1,
        visuals: GizmoVisuals {
            x_color,
            y_color,
            z_color,
            inactive_alpha: 1.0,
            highlight_color: Some(gizmo::Color32::from_rgb(0xFF, 0xE2, 0x7A)),
            stroke_width: 3.0,
            gizmo_size: SIZE_PX,
            ..default()
        },
        ..default()
    }
}

fn proxy_at(pivot: Isometry3d) -> gizmo::math::Transform {
    gizmo::math::Transform::from_scale_rotation_translation(
        DVec3::ONE,
        pivot.rotation.as_dquat(),
        DVec3::ZERO,
    )
}

impl Drag {
    fn begin(
        world: &mut World,
        entities: &[Entity],
        pivot: Isometry3d,
        unit: f32,
        tool: Tool,
    ) -> Self {
        let start = |entity: &Entity| {
            let local = *world.get::<Transform>(*entity)?;
            let above = parent(world, *entity).map(|it| world_from_local(world, it));
            let world_from_parent = above.unwrap_or_default().affine();
            Some((
                RuntimeId::of(world, *entity),
                Start {
                    local,
                    world_from_parent,
                },
            ))
        };
        let starts = entities.iter().filter_map(start).collect();
        Self {
            label: step_label(world, tool.verb(), entities),
            pivot,
            unit,
            proxy: proxy_at(pivot),
            entities: starts,
        }
    }

    fn motion(&self, tool: Tool, is_2d: bool) -> Motion {
        match tool {
            Tool::Move => {
                Motion::Move((DVec3::from(self.proxy.translation) * f64::from(self.unit)).as_vec3())
            }
            Tool::Rotate => Motion::Rotate(
                DQuat::from(self.proxy.rotation).as_quat() * self.pivot.rotation.inverse(),
            ),
            Tool::Scale => {
                let factor = DVec3::from(self.proxy.scale).as_vec3();
                Motion::Scale(if is_2d { factor.with_z(1.0) } else { factor })
            }
        }
    }

    fn show_motion(&self, world: &mut World, motion: Motion) {
        let edits = self.entities.iter().filter_map(|(id, start)| {
            let now = *world.get::<Transform>(id.entity(world)?)?;
            let after = start.after(motion, self.pivot)?;
            // Only what this tool changes: physics may be changing the rest meanwhile.
            let to = match motion {
                Motion::Move(_) => now.with_translation(after.translation),
                Motion::Rotate(_) => after.with_scale(now.scale),
                Motion::Scale(_) => after.with_rotation(now.rotation),
            };
            Some(Edit::transform(*id, now, to))
        });
        let transaction = Transaction::new(&self.label, edits.flatten());
        if let Err(error) = preview(world, transaction) {
            world.resource_mut::<Notices>().error(error);
        }
    }
}

pub(crate) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    sight: &Sight,
    view: &egui::Response,
) -> bool {
    if !world.resource::<SceneView>().shows_transform_handles() {
        return false;
    }
    world.resource_scope(|world, mut handles: Mut<Handles>| {
        handles.show(ui, world, sight, view).unwrap_or(false)
    })
}

impl Handles {
    fn show(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        sight: &Sight,
        view: &egui::Response,
    ) -> Option<bool> {
        let input = ui.input(Clone::clone);
        if self.drag.is_some()
            && (input.key_pressed(egui::Key::Escape) || !input.pointer.primary_down())
        {
            if input.pointer.primary_down() {
                cancel_gesture(world);
            }
            finish_gesture(world);
            *self = Self::default();
            // The release that ends a drag is no click on what lies behind the handle.
            self.show(ui, world, sight, view);
            return Some(true);
        }
        let settings = *world.resource::<ToolSettings>();
        let entities = if self.drag.is_some() {
            Vec::new()
        } else {
            movable(world)
        };
        let (pivot, unit, proxy) = match &self.drag {
            Some(drag) => (drag.pivot, drag.unit, drag.proxy),
            None => {
                let pivot = pivot_of(world, &entities, settings)?;
                (
                    pivot,
                    unit_at(sight, pivot.translation.into())?,
                    proxy_at(pivot),
                )
            }
        };
        let config = config(
            sight,
            pivot.translation.into(),
            unit,
            settings,
            input.modifiers.command,
        );
        let pixels_per_point = ui.pixels_per_point();
        self.gizmo.update_config(GizmoConfig {
            pixels_per_point,
            ..config
        });

        let pointer = input.pointer.latest_pos().unwrap_or_default();
        let hovered = view.contains_pointer()
            && !input.modifiers.alt
            && (input.pointer.primary_pressed() || !input.pointer.any_down());
        let drag_started = hovered && input.pointer.primary_pressed();
        let interaction = GizmoInteraction {
            cursor_pos: (pointer.x, pointer.y),
            hovered,
            drag_started,
            dragging: drag_started || self.drag.is_some(),
        };
        let result = self.gizmo.update(interaction, &[proxy]);
        if drag_started && self.gizmo.is_focused() {
            self.drag = Some(Drag::begin(world, &entities, pivot, unit, settings.tool));
        } else if let (Some(drag), Some((_, moved))) = (&mut self.drag, result) {
            drag.proxy = *moved.first()?;
            // A press and release on the spot is no edit, not even by a rounding error.
            if input.pointer.is_decidedly_dragging()
                || input.pointer.press_origin() != Some(pointer)
            {
                drag.show_motion(world, drag.motion(settings.tool, sight.is_2d()));
            }
        }
        self.paint(ui);
        if self.drag.is_none() {
            paint_letters(ui, sight, pivot, settings.tool);
        }
        Some(self.drag.is_some())
    }

    fn paint(&self, ui: &egui::Ui) {
        let drawn = self.gizmo.draw();
        let vertex = |([x, y], [r, g, b, a]): ([f32; 2], [f32; 4])| egui::epaint::Vertex {
            pos: egui::pos2(x, y),
            uv: egui::epaint::WHITE_UV,
            color: egui::Rgba::from_rgba_premultiplied(r, g, b, a).into(),
        };
        let mesh = egui::Mesh {
            vertices: drawn
                .vertices
                .into_iter()
                .zip(drawn.colors)
                .map(vertex)
                .collect(),
            indices: drawn.indices,
            ..default()
        };
        // A dark rim, so that the green handle shows on grass and the blue one against the sky.
        for offset in [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)] {
            let mut rim = mesh.clone();
            rim.translate(offset.into());
            for vertex in &mut rim.vertices {
                vertex.color = egui::Color32::from_black_alpha(vertex.color.a() / 3);
            }
            ui.painter().add(rim);
        }
        ui.painter().add(mesh);
    }
}

/// Names the axes, for those who cannot tell them by colour, and for tests.
fn paint_letters(ui: &egui::Ui, sight: &Sight, pivot: Isometry3d, tool: Tool) {
    let centre = Vec3::from(pivot.translation);
    let length = SIZE_PX * sight.units_per_px(centre);
    let count = match tool {
        Tool::Rotate => 0,
        _ if sight.is_2d() => 2,
        _ => 3,
    };
    for (index, letter) in ["X", "Y", "Z"].into_iter().enumerate().take(count) {
        let along =
            |part: f32| sight.project(centre + pivot.rotation * Vec3::AXES[index] * length * part);
        let (Some(base), Some(grip), Some(tip)) = (along(0.0), along(0.75), along(1.0)) else {
            continue;
        };
        // An axis that points at the camera has no handle.
        if base.distance(tip) > 0.25 * SIZE_PX {
            let at = tip + (tip - base).normalized() * 10.0;
            for (offset, color) in [
                (1.0, theme::colors().chrome),
                (0.0, theme::colors().axes[index]),
            ] {
                let at = at + egui::Vec2::splat(offset);
                ui.painter().text(
                    at,
                    egui::Align2::CENTER_CENTER,
                    letter,
                    theme::strong_font(),
                    color,
                );
            }
            let spot = egui::Rect::from_center_size(grip, egui::Vec2::splat(2.0));
            let response = ui.interact(spot, ui.id().with(letter), egui::Sense::hover());
            widgets::label_for_tools(&response, &format!("{letter} handle"));
        }
    }
}
