//! The places at which a frame is dragged, and what each does to it.

use backstage_runtime::sprites::SheetFrame;
use bevy::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Grip {
    Body,
    /// A side or a corner: -1, 0 or 1 along each axis.
    Edge(IVec2),
    /// The left, top, right or bottom of the nine slices.
    Border(usize),
    Pivot,
}

impl Grip {
    /// Those that show on a selected frame, each with its name and its place in the image. Later ones cover earlier ones.
    pub fn all(frame: &SheetFrame) -> Vec<(Self, String, Vec2)> {
        let (min, size) = (frame.position.as_vec2(), frame.size.as_vec2());
        let mut grips = Vec::new();
        for side in (0..4).filter(|it| frame.border[*it] > 0) {
            // Off the middle, where the edge has its own.
            let (axis, mut at) = (side % 2, min + size * 0.25);
            at[axis] = min[axis]
                + if side < 2 {
                    frame.border[side] as f32
                } else {
                    size[axis] - frame.border[side] as f32
                };
            grips.push((
                Self::Border(side),
                format!("{} border", ["Left", "Top", "Right", "Bottom"][side]),
                at,
            ));
        }
        for (index, name) in [
            "Top left",
            "Top",
            "Top right",
            "Left",
            "",
            "Right",
            "Bottom left",
            "Bottom",
            "Bottom right",
        ]
        .into_iter()
        .enumerate()
        {
            let side = IVec2::new(index as i32 % 3 - 1, index as i32 / 3 - 1);
            grips.extend((side != IVec2::ZERO).then(|| {
                (
                    Self::Edge(side),
                    format!("{name} edge"),
                    min + size * (side.as_vec2() + 1.0) / 2.0,
                )
            }));
        }
        grips.push((
            Self::Pivot,
            "Pivot handle".into(),
            min + size * (frame.pivot * Vec2::new(1.0, -1.0) + 0.5),
        ));
        grips
    }

    /// The frame after a drag by some pixels. It stays inside the image, and keeps at least one pixel.
    pub fn drag(self, start: &SheetFrame, shift: Vec2, image: UVec2) -> SheetFrame {
        let (mut frame, whole, image) = (start.clone(), shift.round().as_ivec2(), image.as_ivec2());
        let IRect { mut min, mut max } = start.area().as_irect();
        match self {
            Self::Body => {
                let shift = whole.min(image.saturating_sub(max)).max(-min);
                (min, max) = (min + shift, max + shift);
            }
            Self::Edge(side) => {
                min = IVec2::select(
                    side.cmplt(IVec2::ZERO),
                    min.saturating_add(whole).min(max - 1).max(IVec2::ZERO),
                    min,
                );
                max = IVec2::select(
                    side.cmpgt(IVec2::ZERO),
                    max.saturating_add(whole).min(image).max(min + 1),
                    max,
                );
            }
            Self::Border(side) => {
                let inwards = if side < 2 {
                    whole[side % 2]
                } else {
                    -whole[side % 2]
                };
                let room = start.size[side % 2].saturating_sub(start.border[(side + 2) % 4]);
                frame.border[side] = start.border[side].saturating_add_signed(inwards).min(room);
            }
            Self::Pivot => {
                // By half pixels, so that it can stand on a pixel's corner or in its middle.
                let size = start.size.max(UVec2::ONE).as_vec2();
                frame.pivot = ((start.pivot * size + shift * Vec2::new(1.0, -1.0)) * 2.0).round()
                    / 2.0
                    / size
                    + 0.0;
            }
        }
        (frame.position, frame.size) = (min.as_uvec2(), (max - min).as_uvec2());
        frame
    }
}
