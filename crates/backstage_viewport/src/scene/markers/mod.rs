//! Icons for what is invisible, and the shapes of those that are selected.

mod shapes;
mod sound;

use backstage_core::{entities::world_from_local, selection::Selection};
use backstage_ui::{icons, theme};
use bevy::prelude::*;
use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke};

use super::{Sight, picking::is_shown, select::Request};
use crate::lookup::entities_with;
use shapes::Lines;
use sound::Sounds;

const ICON_RADIUS: f32 = 12.0;
/// More would hide the scene, and slow the frame down.
const MOST_ICONS: usize = 256;
const MOST_SHAPES: usize = 32;
/// How many entities of one kind are looked at for a place in the view.
const MOST_CANDIDATES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Camera,
    DirectionalLight,
    PointLight,
    SpotLight,
    Sound,
    Listener,
}

impl Kind {
    fn icon(self) -> &'static str {
        match self {
            Self::Camera => icons::VIDEO_CAMERA,
            Self::DirectionalLight => icons::SUN,
            Self::PointLight => icons::LIGHTBULB,
            Self::SpotLight => icons::FLASHLIGHT,
            Self::Sound => icons::SPEAKER_HIGH,
            Self::Listener => icons::EAR,
        }
    }

    fn color(self) -> Color32 {
        match self {
            Self::Camera => theme::scene_colors().text_strong,
            Self::Sound | Self::Listener => theme::scene_colors().prefab,
            _ => theme::scene_colors().warning,
        }
    }

    fn shape(self, world: &World, entity: Entity, sight: &Sight, sounds: &Sounds) -> Option<Lines> {
        let place = world_from_local(world, entity);
        // Bevy panics when it is asked for the direction of what the game has scaled to nothing.
        let is_flat = !place.affine().matrix3.determinant().is_normal();
        Some(match self {
            Self::DirectionalLight | Self::SpotLight if is_flat => return None,
            Self::Camera => shapes::frustum(world.get(entity)?, place, sight),
            Self::DirectionalLight => shapes::rays(place, sight),
            Self::PointLight => {
                let mut lines = Lines::default();
                lines.sphere(
                    place.translation(),
                    Vec3::splat(world.get::<PointLight>(entity)?.range),
                    sight,
                    true,
                );
                lines
            }
            Self::SpotLight => shapes::cone(world.get(entity)?, place),
            Self::Sound => sounds.reach(world, entity, place, sight)?,
            Self::Listener => sounds.ears(world, entity, place)?,
        })
    }
}

/// The icons that were drawn, and where.
#[derive(Default)]
pub(super) struct Markers(Vec<(Entity, Pos2)>);

impl Markers {
    /// Those that a click or a box meets, from the front to the back.
    pub fn find(&self, request: Request) -> Vec<Entity> {
        let is_met = |(_, at): &&(Entity, Pos2)| match request {
            Request::Click(pointer) => at.distance(pointer) <= ICON_RADIUS,
            Request::Box(area) => area.contains(*at),
        };
        self.0
            .iter()
            .rev()
            .filter(is_met)
            .map(|(entity, _)| *entity)
            .collect()
    }

    pub fn paint(painter: &Painter, world: &World, sight: &Sight) -> Self {
        let sounds = Sounds::of(world);
        let mut kinds = vec![
            (Kind::Sound, sounds.player),
            (Kind::Listener, sounds.listener),
        ];
        if sight.is_2d() {
            kinds.insert(0, (Kind::Camera, world.component_id::<Camera2d>()));
        } else {
            let deep = [
                (Kind::Camera, world.component_id::<Camera3d>()),
                (
                    Kind::DirectionalLight,
                    world.component_id::<DirectionalLight>(),
                ),
                (Kind::SpotLight, world.component_id::<SpotLight>()),
                (Kind::PointLight, world.component_id::<PointLight>()),
            ];
            kinds.splice(0..0, deep);
        }
        let (mut icons, mut shapes_left) = (Vec::<(Entity, Kind, Pos2, f32)>::new(), MOST_SHAPES);
        for (kind, component) in kinds {
            for entity in entities_with(world, component).take(MOST_CANDIDATES) {
                if world.get::<Transform>(entity).is_none() || !is_shown(world, entity) {
                    continue;
                }
                // A 2D level is laid out against its camera's frame, so that always shows.
                let is_frame = sight.is_2d() && kind == Kind::Camera;
                let is_selected = Selection::contains(world, entity);
                let place = world_from_local(world, entity).translation();
                let mut at = sight.project(place);
                if (is_selected || is_frame)
                    && shapes_left > 0
                    && let Some(lines) = kind.shape(world, entity, sight, &sounds)
                {
                    shapes_left -= 1;
                    let color = kind
                        .color()
                        .gamma_multiply(if is_selected { 1.0 } else { 0.5 });
                    paint_lines(painter, sight, &lines, color);
                    if is_frame {
                        // In the middle it would cover the player.
                        let corners = lines.strong.iter().filter_map(|[it, _]| sight.project(*it));
                        let corner = corners.min_by(|a, b| (a.x + a.y).total_cmp(&(b.x + b.y)));
                        at = corner
                            .map(|it| it + egui::Vec2::splat(1.5 * ICON_RADIUS))
                            .or(at);
                    }
                }
                // The camera that the view looks through would sit right in the eye.
                let offset = place - sight.eye.translation;
                let is_in_eye = !sight.is_2d() && offset.length() < 0.3;
                if let Some(at) = at.filter(|it| sight.rect().contains(*it))
                    && !is_in_eye
                    && icons.len() < MOST_ICONS
                    && icons.iter().all(|it| it.0 != entity)
                {
                    icons.push((entity, kind, at, offset.dot(*sight.eye.forward())));
                }
            }
        }
        icons.sort_by(|a, b| b.3.total_cmp(&a.3));
        for (entity, kind, at, _) in &icons {
            let colors = theme::scene_colors();
            let is_selected = Selection::contains(world, *entity);
            let rim = if is_selected {
                Stroke::new(1.5, colors.outline)
            } else {
                Stroke::NONE
            };
            painter.circle(*at, ICON_RADIUS, colors.chrome.gamma_multiply(0.7), rim);
            painter.text(
                *at,
                Align2::CENTER_CENTER,
                kind.icon(),
                FontId::proportional(15.0),
                kind.color(),
            );
        }
        Self(
            icons
                .into_iter()
                .map(|(entity, _, at, _)| (entity, at))
                .collect(),
        )
    }
}

fn paint_lines(painter: &Painter, sight: &Sight, lines: &Lines, color: Color32) {
    for (lines, stroke) in [
        // A rim, so that they show against the sky.
        (
            &lines.strong,
            Stroke::new(3.0, theme::scene_colors().chrome.gamma_multiply(0.3)),
        ),
        (&lines.faint, Stroke::new(1.0, color.gamma_multiply(0.5))),
        (&lines.strong, Stroke::new(1.25, color)),
    ] {
        let seen = lines
            .iter()
            .filter_map(|[from, to]| sight.project_line(*from, *to));
        for ends in
            seen.filter(|[from, to]| egui::Rect::from_two_pos(*from, *to).intersects(sight.rect()))
        {
            painter.line_segment(ends, stroke);
        }
    }
}
