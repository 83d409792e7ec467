//! Packing loose images into one.

use std::collections::BTreeMap;

use bevy::prelude::*;
use image::RgbaImage;
use rectangle_pack::{
    GroupedRectsToPlace, RectToInsert, TargetBin, contains_smallest_box, pack_rects,
    volume_heuristic,
};

/// Every GPU that Bevy runs on takes a texture of this size.
const MOST_PIXELS_ACROSS: u32 = 8192;

fn too_large() -> String {
    format!("they do not fit into {MOST_PIXELS_ACROSS} by {MOST_PIXELS_ACROSS} pixels")
}

/// Fails as soon as images of these sizes have more pixels than any atlas, so that none is decoded.
pub(crate) fn check_room(sizes: impl Iterator<Item = Result<UVec2, String>>) -> Result<(), String> {
    let mut room = MOST_PIXELS_ACROSS.pow(2);
    for size in sizes {
        room = (room.checked_sub(size?.element_product())).ok_or_else(too_large)?;
    }
    Ok(())
}

/// The smallest atlas with sides of powers of two that holds the images, and where each is in it.
/// The pixels at their edges are repeated into the padding, so that filtering blends in no others.
pub(crate) fn pack(images: &[RgbaImage], padding: u32) -> Result<(RgbaImage, Vec<URect>), String> {
    let mut rects = GroupedRectsToPlace::<usize>::new();
    for (index, image) in images.iter().enumerate() {
        rects.push_rect(
            index,
            None,
            RectToInsert::new(image.width() + 2 * padding, image.height() + 2 * padding, 1),
        );
    }
    let sides = (0..=MOST_PIXELS_ACROSS.ilog2()).map(|it| 1 << it);
    let mut sizes = sides.flat_map(|side: u32| [(side, side.div_ceil(2)), (side, side)]);
    let packed = sizes.find_map(|(width, height)| {
        let mut bins = BTreeMap::from([((), TargetBin::new(width, height, 1))]);
        let places =
            pack_rects(&rects, &mut bins, &volume_heuristic, &contains_smallest_box).ok()?;
        Some((RgbaImage::new(width, height), places))
    });
    let (mut atlas, places) = packed.ok_or_else(too_large)?;
    let mut areas = Vec::new();
    for (index, image) in images.iter().enumerate() {
        let (_, place) = &places.packed_locations()[&index];
        let (min, size) = (
            UVec2::new(place.x(), place.y()) + padding,
            UVec2::from(image.dimensions()),
        );
        for y in min.y - padding..min.y + size.y + padding {
            for x in min.x - padding..min.x + size.x + padding {
                atlas[(x, y)] = image[UVec2::new(x, y).saturating_sub(min).min(size - 1).into()];
            }
        }
        areas.push(URect {
            min,
            max: min + size,
        });
    }
    Ok((atlas, areas))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_pixels_than_the_largest_atlas_has_are_refused() {
        let squares = |count| std::iter::repeat_n(Ok(UVec2::splat(4096)), count);
        assert_eq!(check_room(squares(4)), Ok(()));
        assert_eq!(check_room(squares(usize::MAX)), Err(too_large()));
    }
}
