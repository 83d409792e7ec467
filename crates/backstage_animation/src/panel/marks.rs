//! The diamonds that stand for keys, as one mesh.

use backstage_ui::theme;
use egui::{Color32, Mesh, Painter, Pos2, vec2};

/// From the middle of a diamond to its corners.
pub(super) const RADIUS: f32 = 5.0;

#[derive(Default)]
pub(super) struct Marks(Mesh);

impl Marks {
    pub fn add(&mut self, centre: Pos2, color: Color32, is_selected: bool) {
        let colors = theme::colors();
        self.diamond(centre, RADIUS + 1.0, colors.chrome);
        self.diamond(
            centre,
            RADIUS,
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

    pub fn paint(self, painter: &Painter) {
        painter.add(self.0);
    }
}
