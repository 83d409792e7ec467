//! The diamonds that stand for keys, as one mesh.

use egui::{Color32, Mesh, Painter, Pos2, vec2};

use crate::theme;

/// Collects diamonds, and paints them at once.
#[derive(Debug, Default)]
pub struct KeyMarks(Mesh);

impl KeyMarks {
    /// From the middle of a diamond to its corners.
    pub const RADIUS: f32 = 5.0;

    /// Adds one in front of the others.
    pub fn add(&mut self, centre: Pos2, color: Color32, is_selected: bool) {
        let colors = theme::colors();
        self.diamond(centre, Self::RADIUS + 1.0, colors.chrome);
        self.diamond(
            centre,
            Self::RADIUS,
            if is_selected { colors.outline } else { color },
        );
    }

    fn diamond(&mut self, centre: Pos2, radius: f32, color: Color32) {
        let first = self.0.vertices.len() as u32;
        for corner in [
            vec2(0.0, -1.0),
            vec2(1.0, 0.0),
            vec2(0.0, 1.0),
            vec2(-1.0, 0.0),
        ] {
            self.0
                .colored_vertex(centre.round() + corner * radius, color);
        }
        self.0.add_triangle(first, first + 1, first + 2);
        self.0.add_triangle(first, first + 2, first + 3);
    }

    /// Paints them.
    pub fn paint(self, painter: &Painter) {
        painter.add(self.0);
    }
}
