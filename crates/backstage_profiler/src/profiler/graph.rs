//! A bar for each frame.

use backstage_core::ownership::Owner;
use backstage_ui::{theme, widgets};
use egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Ui, pos2};

use super::{Frame, Profile};
use crate::owners;

/// A frame is a spike if it takes this many times the median, and a millisecond more.
const SPIKE: f32 = 1.8;
/// A click this near a spike means that spike.
const REACH: f32 = 6.0;
const LEAST_BARS: usize = 100;

fn parts(frame: &Frame) -> [(&'static str, f32, Color32); 4] {
    let rest = frame.ms - frame.gameplay_ms - frame.engine_ms - frame.editor_ms;
    [
        (
            "Game and libraries",
            frame.gameplay_ms,
            owners::color(Owner::Game),
        ),
        ("Engine", frame.engine_ms, owners::color(Owner::Engine)),
        ("Editor", frame.editor_ms, owners::color(Owner::Editor)),
        (
            "Rendering and waiting",
            rest.max(0.0),
            theme::colors().control_hovered,
        ),
    ]
}

pub(super) fn show(ui: &mut Ui, profile: &mut Profile) {
    let (colors, area) = (theme::colors(), ui.max_rect().shrink(4.0));
    let response = ui.interact(area, ui.id().with("frames"), Sense::CLICK);
    widgets::label_for_tools(&response, "Frame graph");
    let painter = ui.painter_at(area);
    painter.rect_filled(area, theme::CORNER, colors.chrome);
    let mut sorted: Vec<_> = profile.frames.iter().map(|it| it.ms).collect();
    sorted.sort_by(f32::total_cmp);
    let (Some(&median), Some(&most), true) = (
        sorted.get(sorted.len() / 2),
        sorted.last(),
        area.is_positive(),
    ) else {
        return;
    };
    // One long frame is cut off, rather than flatten all the others.
    let top_ms = (most * 1.1).clamp(median * 1.6, median * 4.0).max(0.01);
    let y_of = |ms: f32| area.bottom() - (ms / top_ms).min(1.0) * area.height();
    let width = area.width() / profile.frames.len().max(LEAST_BARS) as f32;
    let x_of = |index: usize| area.right() - (profile.frames.len() - index) as f32 * width;
    let is_spike = |frame: &Frame| frame.ms > (median * SPIKE).max(median + 1.0);

    let mut bars = Mesh::default();
    for (index, frame) in profile.frames.iter().enumerate() {
        let mut below = 0.0;
        for (_, ms, color) in parts(frame) {
            let bar = Rect::from_x_y_ranges(
                x_of(index)..=x_of(index + 1),
                y_of(below + ms)..=y_of(below),
            );
            bars.add_colored_rect(bar, color);
            below += ms;
        }
    }
    painter.add(bars);
    let small = FontId::proportional(10.5);
    for rate in [30.0, 60.0, 120.0, 240.0] {
        let y = y_of(1e3 / rate);
        if (area.top() + 26.0..area.bottom() - area.height() / 5.0).contains(&y) {
            painter.hline(
                area.x_range(),
                y,
                (1.0, colors.text_dim.gamma_multiply(0.4)),
            );
            painter.text(
                pos2(area.left() + 4.0, y),
                Align2::LEFT_BOTTOM,
                format!("{rate} fps"),
                small.clone(),
                colors.text,
            );
        }
    }
    for (index, frame) in profile.frames.iter().enumerate() {
        let x = x_of(index) + width / 2.0;
        if is_spike(frame) {
            let centre = pos2(x, y_of(frame.ms).max(area.top() + 3.0));
            painter.circle_filled(centre, 2.5, colors.warning);
        }
        if profile.selected == Some(frame.number) {
            painter.vline(x, area.y_range(), (1.5, colors.text_strong));
        }
    }
    let summary = format!("Median {median:.1} ms, longest {most:.1} ms");
    widgets::paint_line(
        &painter,
        (area.shrink(4.0), Align2::LEFT_TOP),
        &summary,
        small,
        colors.text_strong,
    );

    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
        return;
    };
    let distance = |(index, frame): &(usize, &Frame)| {
        let distance = (x_of(*index) + width / 2.0 - pointer.x).abs();
        if is_spike(frame) && distance < REACH {
            -frame.ms
        } else {
            distance
        }
    };
    let frames = profile.frames.iter().enumerate();
    let Some((index, frame)) = frames.min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
        return;
    };
    painter.vline(
        x_of(index) + width / 2.0,
        area.y_range(),
        (1.0, colors.text),
    );
    let response = response.on_hover_ui_at_pointer(|ui| {
        ui.label(widgets::strong(format!("{:.2} ms", frame.ms)));
        for (name, ms, color) in parts(frame) {
            ui.horizontal(|ui| {
                let (_, key) = ui.allocate_space(egui::Vec2::splat(8.0));
                ui.painter().rect_filled(key, 2, color);
                ui.label(format!("{name} {ms:.2} ms"));
            });
        }
    });
    if response.clicked() {
        profile.selected = Some(frame.number).filter(|it| profile.selected != Some(*it));
    }
}
