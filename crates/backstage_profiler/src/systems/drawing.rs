//! A schedule's graph as the text of an SVG picture or of a Graphviz file.

use backstage_ui::{theme, widgets};
use egui::{Color32, Rect};

use super::layout::Layout;
use crate::owners;

/// What fits into a node, at the average width of a letter.
const MOST_LETTERS: usize = 26;

fn hex(color: Color32) -> String {
    format!("#{:02x}{:02x}{:02x}", color.r(), color.g(), color.b())
}

fn xml(text: &str) -> String {
    (text.replace(char::is_control, " ").replace('&', "&amp;"))
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn quoted(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(super) fn svg(layout: &Layout) -> String {
    let colors = theme::colors();
    let rect = |it: Rect, fill, stroke| {
        let (x, y, width, height) = (it.left(), it.top(), it.width(), it.height());
        let (fill, stroke) = (hex(fill), hex(stroke));
        format!(
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="4" fill="{fill}" stroke="{stroke}"/>"#
        )
    };
    let text = |it: Rect, words: &str, letters, color| {
        let (x, y, words) = (
            it.left() + 8.0,
            it.top() + 16.0,
            xml(&widgets::shorten(words, letters)),
        );
        format!(
            r#"<text x="{x}" y="{y}" fill="{}">{words}</text>"#,
            hex(color)
        )
    };
    let (width, height, line) = (layout.size.x, layout.size.y, hex(colors.text_dim));
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        format!("<title>{}</title>", xml(&layout.plan.name)),
        format!(
            r#"<marker id="arrow" orient="auto" refX="6" refY="3" markerWidth="6" markerHeight="6"><path d="M0 0L6 3L0 6z" fill="{line}"/></marker>"#
        ),
        rect(
            Rect::from_min_size(egui::Pos2::ZERO, layout.size),
            colors.chrome,
            colors.chrome,
        ),
    ];
    for band in layout.bands.iter().filter(|it| !it.name.is_empty()) {
        let title = text(
            band.rect,
            &band.name,
            (band.rect.width() / 7.0) as usize,
            colors.text_dim,
        );
        lines.push(rect(band.rect, colors.panel, colors.control) + &title);
    }
    for edge in &layout.edges {
        let [a, b, c, d] = layout.curve(*edge).map(|it| format!("{} {}", it.x, it.y));
        lines.push(format!(
            r#"<path d="M{a} C{b} {c} {d}" fill="none" stroke="{line}" marker-end="url(#arrow)"/>"#
        ));
    }
    for node in &layout.nodes {
        let info = &layout.system(node).info;
        let shape = rect(node.rect, colors.control, owners::color(info.owner));
        let name = text(node.rect, &node.name, MOST_LETTERS, colors.text_strong);
        lines.push(format!(
            "<g><title>{}</title>{shape}{name}</g>",
            xml(info.name)
        ));
    }
    lines.join("\n") + "\n</svg>\n"
}

pub(super) fn dot(layout: &Layout) -> String {
    let mut lines = vec![
        format!("digraph {} {{", quoted(&layout.plan.name)),
        "    rankdir=LR;".to_owned(),
        "    node [shape=box, style=rounded];".to_owned(),
    ];
    for (index, band) in layout.bands.iter().enumerate() {
        let cluster = if band.name.is_empty() { "" } else { "cluster_" };
        lines.push(format!("    subgraph {cluster}set{index} {{"));
        lines.push(format!("        label={};", quoted(&band.name)));
        for &number in &band.nodes {
            let node = &layout.nodes[number];
            let info = &layout.system(node).info;
            let [label, tip, color] =
                [&node.name, info.name, &hex(owners::color(info.owner))].map(quoted);
            lines.push(format!(
                "        s{number} [label={label}, tooltip={tip}, color={color}];"
            ));
        }
        lines.push("    }".to_owned());
    }
    lines.extend((layout.edges.iter()).map(|(from, to)| format!("    s{from} -> s{to};")));
    lines.join("\n") + "\n}\n"
}
