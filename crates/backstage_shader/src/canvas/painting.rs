//! All that is under the nodes, and the nodes as they look from afar. It paints in the screen's space.

use std::collections::BTreeSet;

use backstage_ui::{theme, widgets};
use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Shape, Ui, epaint::CubicBezierShape,
    vec2,
};

use super::{Work, layout::Layout};

const GRID: f32 = 48.0;
/// Smaller text could not be read.
const LEAST_FONT: f32 = 8.0;

pub(super) fn background(painter: &Painter, work: &Work) {
    let (area, colors) = (work.area, theme::colors());
    painter.rect_filled(area, 0, colors.chrome);
    let mut step = GRID * work.view.scaling;
    while step < GRID / 2.0 {
        step *= 4.0;
    }
    let first = |origin: f32, edge: f32| edge + (origin - edge).rem_euclid(step);
    let lines = |start: f32, end: f32| {
        (0..)
            .map(move |it| start + it as f32 * step)
            .take_while(move |it| *it < end)
    };
    for x in lines(first(work.view.translation.x, area.left()), area.right()) {
        painter.vline(x, area.y_range(), (1.0, colors.panel));
    }
    for y in lines(first(work.view.translation.y, area.top()), area.bottom()) {
        painter.hline(area.x_range(), y, (1.0, colors.panel));
    }
}

pub(super) fn links(painter: &Painter, layout: &Layout, work: &Work) {
    for [output, input] in layout.links(work.graph) {
        let end = |it: super::layout::Socket| {
            work.view * layout.nodes[it.node].socket(it.port, it.is_output)
        };
        let (from, to) = (end(output), end(input));
        let bend = vec2((0.4 * from.distance(to)).min(90.0 * work.view.scaling), 0.0);
        let points: [Pos2; 4] = [from, from + bend, to - bend, to];
        if !Rect::from_points(&points).expand(2.0).intersects(work.area) {
            continue;
        }
        let port = &layout.nodes[output.node].ports(true)[output.port];
        let color = work
            .catalog
            .port_color(&work.graph.nodes[output.node], port);
        let stroke = egui::Stroke::new((2.0 * work.view.scaling).max(1.0), color);
        let curve =
            CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke);
        let pieces = (from.distance(to) / 8.0).clamp(1.0, 24.0) as usize;
        painter.add(Shape::line(
            (0..=pieces)
                .map(|it| curve.sample(it as f32 / pieces as f32))
                .collect(),
            stroke,
        ));
    }
}

/// The colour of a node's title, which tells its category.
pub(super) fn title_color(work: &Work, node: &super::layout::Placed) -> Color32 {
    let colors = theme::colors();
    let tints = [
        colors.axes[0],
        colors.text_dim,
        colors.warning,
        colors.accent,
        colors.sensor,
        colors.axes[1],
        colors.collider,
        colors.outline,
    ];
    let kinds = work.catalog.kinds();
    let before = kinds.chunk_by(|a, b| a.category == b.category);
    let place = node.kind.and_then(|own| {
        before
            .into_iter()
            .position(|it| it[0].category == own.category)
    });
    place.map_or(colors.control, |it| {
        colors.control.lerp_to_gamma(tints[it % tints.len()], 0.28)
    })
}

/// Paints the outlines of nodes, and from afar the nodes too. From near it tells screen readers and
/// tests where their parts are.
pub(super) fn boxes(ui: &Ui, layout: &Layout, work: &Work, selected: &BTreeSet<u32>) {
    let (painter, colors, mut mesh) = (ui.painter_at(work.area), theme::colors(), Mesh::default());
    let all = work.graph.nodes.iter().zip(&layout.nodes);
    let in_sight = Vec::from_iter(all.filter(|it| (work.view * it.1.rect).intersects(work.area)));
    for &(node, placed) in &in_sight {
        let (rect, is_wrong) = (
            work.view * placed.rect,
            work.catalog.problem(node.id).map(|_| colors.error),
        );
        if let Some(color) = selected
            .contains(&node.id)
            .then_some(colors.accent)
            .or(is_wrong)
        {
            painter.rect_filled(
                rect.expand(1.5),
                (f32::from(theme::CORNER) + 1.5) * work.view.scaling,
                color,
            );
        }
        if work.is_detailed() {
            describe(ui, work, (node, placed));
            continue;
        }
        mesh.add_colored_rect(rect, colors.raised);
        mesh.add_colored_rect(work.view * placed.title(), title_color(work, placed));
    }
    painter.add(mesh);
    let size = (24.0 * work.view.scaling).min(12.0).round();
    for (node, placed) in in_sight
        .iter()
        .filter(|_| size >= LEAST_FONT && !work.is_detailed())
    {
        let place = ((work.view * placed.rect).shrink(2.0), Align2::CENTER_CENTER);
        widgets::paint_line(
            &painter,
            place,
            &node.kind,
            FontId::proportional(size),
            colors.text,
        );
    }
}

fn describe(
    ui: &Ui,
    work: &Work,
    (node, placed): (&backstage_runtime::graph::GraphNode, &super::layout::Placed),
) {
    let label = |rect: Rect, part: (usize, &str), text: &dyn Fn() -> String| {
        let response = ui.interact(
            work.view * rect,
            ui.id().with((node.id, part)),
            Sense::hover(),
        );
        response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, text()));
    };
    label(
        placed.title(),
        (0, "title"),
        &|| match work.catalog.problem(node.id) {
            Some(problem) => format!("{} node: {problem}", node.kind),
            None => format!("{} node", node.kind),
        },
    );
    // The fields themselves tell their places in the space of the graph.
    for (index, port) in placed.ports(false).iter().enumerate() {
        if let Some(field) = placed.field(node, index) {
            label(field, (index, "field"), &|| {
                format!("{} field {}", node.kind, port.name)
            });
        }
    }
    for (is_output, side) in [(false, "input"), (true, "output")] {
        for (index, port) in placed
            .ports(is_output)
            .iter()
            .enumerate()
            .filter(|it| it.1.type_name.is_some())
        {
            let socket = Rect::from_center_size(placed.socket(index, is_output), vec2(2.0, 2.0));
            label(socket, (index, side), &|| {
                format!("{} {side} {}", node.kind, port.name)
            });
        }
    }
}
