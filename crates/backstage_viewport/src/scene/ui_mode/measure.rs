//! Reads from bevy_ui's layout what a drag and the overlay need to know of a node.

use backstage_core::entities::parent;
use bevy::{
    prelude::*,
    ui::{ComputedUiRenderTargetInfo, UiGlobalTransform, ui_surface::UiSurface},
};

use super::{canvas::Placed, placement::Placement};

/// A node's place in its parent and its margins, in physical pixels. `ComputedNode` has neither.
pub(super) fn layout(world: &mut World, entity: Entity) -> Option<(Vec2, BorderRect)> {
    let mut surface = world.get_resource_mut::<UiSurface>()?;
    let (layout, _) = surface
        .bypass_change_detection()
        .get_layout(entity, false)
        .ok()?;
    let margin = BorderRect {
        min_inset: Vec2::new(layout.margin.left, layout.margin.top),
        max_inset: Vec2::new(layout.margin.right, layout.margin.bottom),
    };
    Some((Vec2::new(layout.location.x, layout.location.y), margin))
}

fn both_sides(insets: BorderRect) -> Vec2 {
    insets.min_inset + insets.max_inset
}

fn parent_node(
    world: &World,
    entity: Entity,
) -> Option<(&Node, &ComputedNode, &UiGlobalTransform)> {
    let above = parent(world, entity)?;
    Some((world.get(above)?, world.get(above)?, world.get(above)?))
}

pub(super) fn placement(world: &mut World, placed: &Placed) -> Option<Placement> {
    let (location, margin) = layout(world, placed.entity)?;
    let (node, computed) = (world.get::<Node>(placed.entity)?.clone(), placed.computed);
    let screen = world
        .get::<ComputedUiRenderTargetInfo>(placed.entity)?
        .physical_size()
        .as_vec2();
    let (mut whole, mut offset, mut flex_axis) = (screen, location - margin.min_inset, None);
    if let Some((style, above, _)) = parent_node(world, placed.entity) {
        whole = above.unrounded_size - both_sides(above.border) - above.scrollbar_size;
        offset -= above.border.min_inset;
        if node.position_type == PositionType::Relative {
            whole -= both_sides(above.padding);
            match style.display {
                Display::Flex => {
                    let is_row = matches!(
                        style.flex_direction,
                        FlexDirection::Row | FlexDirection::RowReverse
                    );
                    flex_axis = Some(usize::from(!is_row));
                }
                // There a percentage is of the cell, whose size Bevy does not tell.
                Display::Grid => {
                    for (axis, size) in [node.width, node.height].into_iter().enumerate() {
                        if let Val::Percent(part @ 0.001..) = size {
                            whole[axis] = computed.unrounded_size[axis] * 100.0 / part;
                        }
                    }
                }
                Display::Block | Display::None => {}
            }
        }
    }
    let unit = computed.inverse_scale_factor;
    Some(Placement {
        node,
        size: computed.unrounded_size * unit,
        trim: (both_sides(computed.border) + both_sides(computed.padding)) * unit,
        offset: offset * unit,
        whole: whole * unit,
        screen: screen * unit,
        flex_axis,
    })
}

/// Turns a drag in the view into `Val::Px` along the axes of a node's parent, or of the node itself.
pub(super) fn px_from_view(world: &World, placed: &Placed, along_own_axes: bool) -> Option<Mat2> {
    let above = parent_node(world, placed.entity)
        .map(|(.., place)| *place)
        .unwrap_or_default();
    let space = if along_own_axes { placed.place } else { above };
    let from_view = (placed.view_from_camera * *space).matrix2.inverse();
    Some(from_view * placed.computed.inverse_scale_factor).filter(Mat2::is_finite)
}
