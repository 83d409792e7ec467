//! Selecting, moving and adding keys with the pointer, in either view.

use backstage_core::action::Actions;
use backstage_runtime::{animation::Timeline, curves::Tangent};
use backstage_ui::{shortcut_hint, theme, widgets};
use bevy::prelude::*;
use egui::{Modifiers, Painter, PointerButton, Pos2, Rect, Response, Ui};

use super::{Work, axes::Axes};
use crate::keys::{self, KeyId, KeySet};

/// How far from a key or a handle a press still takes it, in points.
pub(super) const REACH: f32 = 7.0;

/// How a view lays out keys.
pub(super) trait Surface {
    /// Those that the mark at a point stands for.
    fn keys_at(&self, timeline: &Timeline, axes: &Axes, at: Pos2) -> KeySet;

    fn keys_in(&self, timeline: &Timeline, axes: &Axes, area: Rect) -> KeySet;

    fn add_keys(&self, timeline: &mut Timeline, axes: &Axes, at: Pos2) -> KeySet;

    /// The key whose handle is at a point, where that key is, and 0 or 1 for before or after it.
    fn handle_at(&self, _: &Work, _: &Axes, _: Pos2) -> Option<(KeyId, Pos2, usize)> {
        None
    }

    /// Whether up and down change a key's value.
    fn has_values(&self) -> bool {
        false
    }

    fn paint(&self, painter: &Painter, axes: &Axes, work: &Work);
}

/// A drag works on what there was when it began, so that a key which it passes over comes back.
pub(super) struct Drag {
    from: Pos2,
    timeline: Timeline,
    selected: KeySet,
    grip: Grip,
}

enum Grip {
    Box,
    /// The time of the key that is held, which is the one that snaps.
    Keys(f32),
    Handle(KeyId, Pos2, usize),
}

impl Drag {
    fn begin(surface: &dyn Surface, axes: &Axes, work: &mut Work, from: Pos2, adds: bool) -> Self {
        let held = surface.keys_at(&work.timeline, axes, from);
        let grip = match (surface.handle_at(work, axes, from), held.first()) {
            (Some((key, centre, side)), _) => Grip::Handle(key, centre, side),
            (None, first) => {
                let grip = first.map_or(Grip::Box, |(_, time)| Grip::Keys(time.0));
                if !adds && (held.is_empty() || !held.is_subset(&work.selected)) {
                    work.selected.clear();
                }
                work.selected.extend(held);
                grip
            }
        };
        Self {
            from,
            timeline: work.timeline.clone(),
            selected: work.selected.clone(),
            grip,
        }
    }

    fn reach(
        &self,
        surface: &dyn Surface,
        axes: &Axes,
        work: &mut Work,
        to: Pos2,
        held: Modifiers,
    ) {
        (work.timeline, work.selected) = (self.timeline.clone(), self.selected.clone());
        match self.grip {
            Grip::Box => {
                let area = Rect::from_two_pos(self.from, to);
                work.selected
                    .extend(surface.keys_in(&self.timeline, axes, area));
            }
            Grip::Keys(time) => {
                let mut moved = to - self.from;
                let is_upright = moved.y.abs() > moved.x.abs();
                if !surface.has_values() || (held.shift && !is_upright) {
                    moved.y = 0.0;
                } else if held.shift {
                    moved.x = 0.0;
                }
                let goal = time + moved.x / axes.px_per_second();
                let goal = if held.alt {
                    goal
                } else {
                    keys::snap(&self.timeline, goal)
                };
                let by = Vec2::new(goal - time, -moved.y / axes.px_per_unit());
                work.selected = keys::shift(&mut work.timeline, &self.selected, by);
                work.verb = Some("Move keys of");
            }
            Grip::Handle(key, centre, side) => {
                let away = if side == 0 { centre - to } else { to - centre };
                let slope =
                    (-away.y / axes.px_per_unit()) / (away.x.max(1.0) / axes.px_per_second());
                keys::set_tangents(&mut work.timeline, &[key].into(), |mut slopes| {
                    slopes[side] = slope;
                    let [incoming, outgoing] = if held.alt { slopes } else { [slope; 2] };
                    Tangent::Free { incoming, outgoing }
                });
                work.verb = Some("Turn a tangent of");
            }
        }
    }
}

pub(super) fn follow(
    ui: &Ui,
    area: &Response,
    surface: &dyn Surface,
    axes: &Axes,
    drag: &mut Option<Drag>,
    work: &mut Work,
) {
    let (held, origin, is_escaped) = ui.input(|it| {
        (
            it.modifiers,
            it.pointer.press_origin(),
            it.key_pressed(egui::Key::Escape),
        )
    });
    let adds = held.shift || held.command;
    if let Some(from) = origin.filter(|_| area.drag_started_by(PointerButton::Primary)) {
        *drag = Some(Drag::begin(surface, axes, work, from, adds));
    }
    if let Some(cancelled) = drag.take_if(|_| is_escaped) {
        (work.timeline, work.selected, work.is_cancelled) =
            (cancelled.timeline, cancelled.selected, true);
    }
    let pointer = area.interact_pointer_pos();
    if let Some((drag, to)) = drag.as_ref().zip(pointer) {
        drag.reach(surface, axes, work, to, held);
    }
    drag.take_if(|_| !area.dragged());

    let Some(at) = pointer.filter(|_| area.clicked() || area.secondary_clicked()) else {
        return;
    };
    let hit = surface.keys_at(&work.timeline, axes, at);
    let is_selected = hit.is_subset(&work.selected);
    if area.double_clicked() && hit.is_empty() {
        work.selected = surface.add_keys(&mut work.timeline, axes, at);
        work.verb = Some("Add keys to");
    } else if let Some((_, time)) = hit.first().filter(|_| area.double_clicked()) {
        (work.time, work.has_sought) = (time.0, true);
    } else if adds && is_selected {
        work.selected.retain(|it| !hit.contains(it));
    } else if adds {
        work.selected.extend(hit);
    } else if !(area.secondary_clicked() && is_selected) {
        work.selected = hit;
    }
}

pub(super) fn paint_box(ui: &Ui, area: Rect, drag: Option<&Drag>) {
    let boxing = drag.filter(|it| matches!(it.grip, Grip::Box));
    if let Some((drag, to)) = boxing.zip(ui.ctx().pointer_latest_pos()) {
        let (accent, inside) = (theme::colors().accent, egui::StrokeKind::Inside);
        let place = Rect::from_two_pos(drag.from, to);
        (ui.painter_at(area)).rect(place, 0, accent.gamma_multiply(0.15), (1.0, accent), inside);
    }
}

pub(super) fn show_menu(ui: &mut Ui, world: &World, work: &mut Work) {
    let has_keys = !work.selected.is_empty();
    let groups: [&[_]; 3] = [
        &[
            ("animation.cut_keys", has_keys),
            ("animation.copy_keys", has_keys),
            ("animation.paste_keys", true),
            ("animation.duplicate_keys", has_keys),
            ("animation.delete_keys", has_keys),
        ],
        &[
            ("animation.auto_tangents", has_keys),
            ("animation.linear_tangents", has_keys),
            ("animation.stepped_tangents", has_keys),
            ("animation.free_tangents", has_keys),
        ],
        &[("animation.select_keys", true), ("animation.fit", true)],
    ];
    ui.spacing_mut().item_spacing.y = 0.0;
    for (index, group) in groups.into_iter().enumerate() {
        if index > 0 {
            ui.separator();
        }
        for &(id, is_enabled) in group {
            let label = world
                .resource::<Actions>()
                .get(id)
                .map_or(id, |it| it.label());
            let button = widgets::menu_button(label)
                .shortcut_text(shortcut_hint(world, id).unwrap_or_default());
            let response = ui.add_enabled(is_enabled, button);
            widgets::label_for_tools(&response, label);
            if response.clicked() {
                work.asked = Some(id);
            }
        }
    }
}
