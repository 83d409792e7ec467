//! The graph in the panel, which pans and zooms.

use std::sync::Arc;

use backstage_play::probe::SystemInfo;
use backstage_ui::{icons, theme, widgets};
use egui::{
    Align2, Color32, FontId, Rect, Sense, Shape, StrokeKind, Ui, Vec2, emath::TSTransform,
    epaint::CubicBezierShape, vec2,
};

use super::layout::{Layout, TITLE};
use crate::owners;

const LEAST_ZOOM: f32 = 0.15;
/// Below this, text is left out.
const LEGIBLE_ZOOM: f32 = 0.45;

#[derive(Default)]
pub(super) struct Canvas {
    /// From the layout to the panel's corner. None until the graph has been fitted.
    view: Option<TSTransform>,
}

impl Canvas {
    fn steer(&mut self, ui: &Ui, background: &egui::Response, size: Vec2) -> TSTransform {
        let area = background.rect;
        self.view.take_if(|_| background.double_clicked());
        let fitting = (area.size() / size).min_elem().clamp(0.8, 1.0);
        let view = self.view.get_or_insert(TSTransform::from_scaling(fitting));
        view.translation += background.drag_delta();
        if let Some(pointer) = ui
            .ctx()
            .pointer_hover_pos()
            .filter(|_| ui.rect_contains_pointer(area))
        {
            let factor = ui.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / 300.0).exp());
            let (scaling, anchor) = (
                (view.scaling * factor).clamp(LEAST_ZOOM, 1.5),
                pointer - area.min,
            );
            view.translation = anchor - (anchor - view.translation) * scaling / view.scaling;
            view.scaling = scaling;
        }
        // Some of it always stays in sight.
        let margin = Vec2::splat(60.0);
        view.translation =
            (view.translation.min(area.size() - margin)).max(margin - size * view.scaling);
        TSTransform::from_translation(area.min.to_vec2()) * *view
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        layout: &Layout,
        search: &str,
        selected: &mut Option<Arc<SystemInfo>>,
    ) {
        let (area, colors) = (ui.available_rect_before_wrap(), theme::colors());
        let background = ui.interact(area, ui.id().with("canvas"), Sense::CLICK | Sense::DRAG);
        let (view, painter) = (
            self.steer(ui, &background, layout.size),
            ui.painter_at(area),
        );
        painter.rect_filled(area, 0, colors.chrome);
        // In steps, since each size of a font takes room of its own in the atlas.
        let font = FontId::proportional((12.5 * view.scaling).round());
        let write = |rect: Rect, text: &str, color| {
            if view.scaling > LEGIBLE_ZOOM {
                let place = (
                    rect.shrink2(vec2(9.0 * view.scaling, 0.0)),
                    Align2::LEFT_CENTER,
                );
                widgets::paint_line(&painter, place, text, font.clone(), color);
            }
        };
        for band in layout.bands.iter().filter(|it| !it.name.is_empty()) {
            painter.rect(
                view * band.rect,
                theme::CORNER,
                colors.panel,
                (1.0, colors.control),
                StrokeKind::Inside,
            );
            write(
                view * band.rect.with_max_y(band.rect.top() + TITLE),
                &band.name,
                colors.text_dim,
            );
        }
        let is_selected = |index: usize| {
            (selected.as_ref())
                .is_some_and(|it| Arc::ptr_eq(it, &layout.system(&layout.nodes[index]).info))
        };
        let chosen = (0..layout.nodes.len()).find(|it| is_selected(*it));
        for &(from, to) in &layout.edges {
            let points = layout.curve((from, to)).map(|it| view * it);
            let stroke = match chosen == Some(from) || chosen == Some(to) {
                true => (1.75, colors.accent),
                false => (1.0, colors.text_dim.gamma_multiply(0.6)),
            };
            if Rect::from_points(&points).intersects(area) {
                painter.add(CubicBezierShape::from_points_stroke(
                    points,
                    false,
                    Color32::TRANSPARENT,
                    stroke,
                ));
                let tip = [vec2(0.0, 0.0), vec2(-6.0, 3.0), vec2(-6.0, -3.0)]
                    .map(|it| points[3] + it * view.scaling);
                painter.add(Shape::convex_polygon(
                    tip.into(),
                    stroke.1,
                    egui::Stroke::NONE,
                ));
            }
        }
        for (index, node) in layout.nodes.iter().enumerate() {
            let (rect, info) = (view * node.rect, &layout.system(node).info);
            if !rect.intersects(area) {
                continue;
            }
            let response = ui.interact(rect.intersect(area), ui.id().with(index), Sense::CLICK);
            widgets::label_for_tools(&response, &node.name);
            let fill = match () {
                _ if chosen == Some(index) => colors.selected,
                _ if response.hovered() => colors.control_hovered,
                _ => colors.control,
            };
            painter.rect_filled(rect, theme::CORNER, fill);
            painter.rect_filled(
                rect.with_max_x(rect.left() + 3.0),
                1,
                owners::color(info.owner),
            );
            if !search.trim().is_empty() && widgets::matches_search(info.name, search) {
                painter.rect_stroke(
                    rect,
                    theme::CORNER,
                    (1.5, colors.outline),
                    StrokeKind::Outside,
                );
            }
            match () {
                _ if info.is_off() => write(
                    rect,
                    &format!("{} {}", icons::PROHIBIT, node.name),
                    colors.warning,
                ),
                _ if info.runs_while_editing() => write(
                    rect,
                    &format!("{} {}", icons::PENCIL_SIMPLE, node.name),
                    colors.text_strong,
                ),
                _ => write(rect, &node.name, colors.text_strong),
            }
            if response.on_hover_text(info.name).clicked() {
                *selected = Some(info.clone());
            }
        }
        selected.take_if(|_| background.clicked());
    }
}
