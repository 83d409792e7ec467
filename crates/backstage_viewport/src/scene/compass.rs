//! The orientation widget: the world's axes as the view sees them, to click and to drag.

use backstage_ui::{invoke, theme, widgets};
use bevy::prelude::*;
use egui::{Align2, FontId, Rect, Sense, Stroke, vec2};

use super::{SceneView, Sight, navigation::Side};

const RADIUS: f32 = 42.0;
const BALL: f32 = 8.5;
const MARGIN: f32 = 12.0;

pub(super) fn show(ui: &egui::Ui, world: &mut World, sight: &Sight) {
    if sight.rect().size().min_elem() < 4.0 * RADIUS {
        return;
    }
    let (colors, painter) = (theme::scene_colors(), ui.painter());
    let centre = sight.rect().right_top() + vec2(-1.0, 1.0) * (RADIUS + MARGIN);
    let square = |centre, radius| Rect::from_center_size(centre, egui::Vec2::splat(2.0 * radius));
    let disc = ui.interact(
        square(centre, RADIUS),
        ui.id().with("compass"),
        Sense::CLICK | Sense::DRAG,
    );
    widgets::label_for_tools(&disc, "Orientation");
    let strength = if disc.contains_pointer() || disc.dragged() {
        0.6
    } else {
        0.3
    };
    painter.circle_filled(centre, RADIUS, colors.chrome.gamma_multiply(strength));
    if disc.dragged() {
        let mut view = world.resource_mut::<SceneView>();
        view.orbit
            .orbit(2.0 * Vec2::new(disc.drag_delta().x, disc.drag_delta().y));
        view.was_moved = true;
    }

    let facing = world.resource::<SceneView>().orbit.side();
    let seen = |index: usize| sight.eye().rotation.inverse() * Side::ALL[index].direction();
    let mut order = [0, 1, 2, 3, 4, 5];
    order.sort_by(|a, b| seen(*a).z.total_cmp(&seen(*b).z));
    for index in order {
        let (side, seen) = (Side::ALL[index], seen(index));
        let at = centre + vec2(seen.x, -seen.y) * (RADIUS - BALL - 3.0);
        let ball = ui.interact(square(at, BALL), ui.id().with(side.action), Sense::CLICK);
        widgets::label_for_tools(&ball, &format!("{} side", side.name));
        let color = colors.axes[index / 2].lerp_to_gamma(colors.chrome, 0.12 * (1.0 - seen.z));
        let letter = ["X", "-X", "Y", "-Y", "Z", "-Z"][index];
        let is_positive = index % 2 == 0;
        let ink = if is_positive {
            painter.line_segment([centre, at], Stroke::new(2.0, color));
            painter.circle_filled(at, BALL, color);
            colors.chrome
        } else {
            painter.circle(
                at,
                BALL - 1.0,
                color.lerp_to_gamma(colors.chrome, 0.55),
                (1.5, color),
            );
            colors.text_strong
        };
        if is_positive || ball.hovered() || facing == Some(side) {
            let font = FontId::new(10.0, theme::strong_font().family);
            painter.text(at, Align2::CENTER_CENTER, letter, font, ink);
        }
        if ball.hovered() {
            painter.circle_stroke(at, BALL, (1.5, colors.text_strong));
        }
        // The ball that faces the eye hides its opposite, and so stands in for that.
        let target =
            Side::ALL[index ^ usize::from(facing == Some(side) && sight.is_orthographic())];
        if ball
            .on_hover_text(format!("{} view", target.name))
            .clicked()
        {
            invoke(world, target.action);
        }
    }
    caption(ui, world, sight, facing, centre + vec2(0.0, RADIUS + 6.0));
}

/// Names the view, and switches its perspective.
fn caption(ui: &egui::Ui, world: &mut World, sight: &Sight, facing: Option<Side>, top: egui::Pos2) {
    let name = match facing {
        _ if !sight.is_orthographic() => "Perspective",
        Some(side) => side.name,
        None => "Orthographic",
    };
    let colors = theme::scene_colors();
    let galley =
        ui.painter()
            .layout_no_wrap(name.into(), FontId::proportional(11.0), colors.text_strong);
    let place = Align2::CENTER_TOP.anchor_size(top, galley.size());
    let response = ui.interact(
        place.expand2(vec2(6.0, 2.0)),
        ui.id().with("lens"),
        Sense::CLICK | Sense::DRAG,
    );
    widgets::label_for_tools(&response, &format!("{name} projection"));
    let fill = if response.hovered() {
        colors.control_hovered
    } else {
        colors.chrome.gamma_multiply(0.6)
    };
    ui.painter().rect_filled(response.rect, theme::CORNER, fill);
    ui.painter().galley(place.min, galley, colors.text_strong);
    if response
        .on_hover_text("Switch between perspective and orthographic")
        .clicked()
    {
        invoke(world, "view.toggle_orthographic");
    }
}
