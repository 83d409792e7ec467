//! What moving and resizing do to a `Node`. Each length stays in the unit that its author chose.

use bevy::prelude::*;

/// A node as it was laid out when a drag began. Lengths are in the unit of `Val::Px`.
#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub node: Node,
    pub size: Vec2,
    /// Its padding and border, on both sides together.
    pub trim: Vec2,
    /// The `left` and `top` that would hold it where it is, if it is absolute.
    pub offset: Vec2,
    /// What a hundred percent is.
    pub whole: Vec2,
    pub screen: Vec2,
    /// The axis along which its parent lets it grow and shrink.
    pub flex_axis: Option<usize>,
}

/// The start inset, the end inset and the size along an axis.
fn lengths(node: &mut Node, axis: usize) -> [&mut Val; 3] {
    match axis {
        0 => [&mut node.left, &mut node.right, &mut node.width],
        _ => [&mut node.top, &mut node.bottom, &mut node.height],
    }
}

impl Placement {
    fn to_px(&self, value: Val, axis: usize) -> Option<f32> {
        value.resolve(1.0, self.whole[axis], self.screen).ok()
    }

    /// A length in the unit of `like`, or in pixels where that has none.
    fn in_unit_of(&self, like: Val, px: f32, axis: usize) -> Val {
        let unit: fn(f32) -> Val = match like {
            Val::Auto | Val::Px(_) => Val::Px,
            Val::Percent(_) => Val::Percent,
            Val::Vw(_) => Val::Vw,
            Val::Vh(_) => Val::Vh,
            Val::VMin(_) => Val::VMin,
            Val::VMax(_) => Val::VMax,
        };
        let number = px / self.to_px(unit(1.0), axis).unwrap_or(1.0);
        // Tidy numbers for the file. Adding zero clears a minus.
        if number.is_finite() {
            unit((number * 100.0).round() / 100.0 + 0.0)
        } else {
            like
        }
    }

    fn add(&self, value: &mut Val, px: f32, axis: usize) {
        if let Some(old) = self.to_px(*value, axis).filter(|_| px != 0.0) {
            *value = self.in_unit_of(*value, old + px, axis);
        }
    }

    fn is_absolute(&self) -> bool {
        self.node.position_type == PositionType::Absolute
    }

    /// Gives a node that has no inset on an axis the one that leaves it in its place.
    fn pin(&self, start: &mut Val, end: Val, axis: usize) {
        if (*start, end) == (Val::Auto, Val::Auto) {
            *start = Val::Px(if self.is_absolute() {
                self.offset[axis].round()
            } else {
                0.0
            });
        }
    }

    /// In a layout, insets shift a node from its place and leave its siblings in theirs.
    pub fn moved(&self, by: Vec2) -> Node {
        let mut node = self.node.clone();
        for axis in (0..2).filter(|it| by[*it] != 0.0) {
            let [start, end, _] = lengths(&mut node, axis);
            self.pin(start, *end, axis);
            self.add(start, by[axis], axis);
            self.add(end, -by[axis], axis);
        }
        node
    }

    /// `edges` is -1 for the left or top edge, and 1 for the right or bottom one.
    pub fn resized(&self, edges: IVec2, by: Vec2) -> Node {
        let mut node = self.node.clone();
        for axis in (0..2).filter(|it| edges[*it] != 0 && by[*it] != 0.0) {
            self.resize(
                &mut node,
                axis,
                edges[axis] > 0,
                by[axis] * edges[axis] as f32,
            );
        }
        node
    }

    fn resize(&self, node: &mut Node, axis: usize, is_end: bool, growth: f32) {
        let trim = if node.box_sizing == BoxSizing::ContentBox {
            self.trim[axis]
        } else {
            0.0
        };
        let limits = [
            [node.min_width, node.max_width],
            [node.min_height, node.max_height],
        ];
        let [least, most] = limits[axis].map(|it| self.to_px(it, axis).map(|px| px + trim));
        let size = (self.size[axis] + growth)
            .round()
            .min(most.unwrap_or(f32::MAX));
        let size = size.max(least.unwrap_or(0.0)).max(self.trim[axis]);
        let growth = (size - self.size[axis]).round();

        if self.is_absolute() {
            // The opposite edge stays where it is.
            let [start, end, own] = lengths(node, axis);
            self.pin(start, *end, axis);
            let is_stretched = *own == Val::Auto && *start != Val::Auto && *end != Val::Auto;
            self.add(if is_end { end } else { start }, -growth, axis);
            if is_stretched {
                return;
            }
        } else if self.flex_axis == Some(axis) {
            // It would grow right back.
            node.flex_grow = 0.0;
            if node.flex_basis != Val::Auto {
                node.flex_basis = self.in_unit_of(node.flex_basis, size - trim, axis);
                return;
            }
        }
        let [.., own] = lengths(node, axis);
        *own = self.in_unit_of(*own, size - trim, axis);
    }
}
