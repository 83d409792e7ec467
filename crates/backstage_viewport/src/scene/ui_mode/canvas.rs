//! The game's screen as the UI mode lays it out, and where each node is on it.

use backstage_core::{
    entities::{ancestors, parent},
    selection::Selection,
};
use bevy::{
    math::Affine2,
    prelude::*,
    ui::{ComputedUiRenderTargetInfo, ComputedUiTargetCamera, UiGlobalTransform, UiStack},
};
use egui::{Pos2, pos2};

use crate::{
    game,
    scene::{Sight, picking::is_pickable},
};

/// In the logical pixels of the game's screen, with Y down.
pub(super) struct Canvas {
    pub size: Vec2,
    /// The cameras that have UI, in the order in which they draw, and the part that each covers.
    pub cameras: Vec<(Entity, Rect)>,
}

/// A node, with its lengths in the physical pixels of its camera.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub entity: Entity,
    pub computed: ComputedNode,
    pub place: UiGlobalTransform,
    /// From its camera's pixels to the Scene view's.
    pub view_from_camera: Affine2,
}

fn camera_of(world: &World, node: Entity) -> Option<Entity> {
    world.get::<ComputedUiTargetCamera>(node)?.get()
}

/// The canvas lies in the XY plane, below the X axis.
pub(super) fn in_view(sight: &Sight, point: Vec2) -> Pos2 {
    sight
        .project(Vec3::new(point.x, -point.y, 0.0))
        .unwrap_or_default()
}

impl Canvas {
    /// The window, or for a selected node that is drawn to a texture or another window, that.
    pub fn of(world: &World) -> Self {
        let elsewhere = Selection::primary(world)
            .and_then(|it| camera_of(world, it))
            .filter(|it| game::part_of_screen(world, *it).is_none());
        if let Some(camera) = elsewhere
            && let Some(size) = world
                .get::<Camera>(camera)
                .and_then(Camera::logical_viewport_size)
        {
            return Self {
                size,
                cameras: vec![(camera, Rect::from_corners(Vec2::ZERO, size))],
            };
        }
        let size = game::screen_size(world);
        let roots = world
            .get_resource::<UiStack>()
            .into_iter()
            .flat_map(|stack| {
                stack
                    .partition
                    .iter()
                    .filter_map(|it| stack.uinodes.get(it.start))
            });
        let mut cameras: Vec<_> = roots.filter_map(|it| camera_of(world, *it)).collect();
        cameras.sort_by_key(|it| (world.get::<Camera>(*it).map(|it| it.order), *it));
        cameras.dedup();
        let area = |camera| {
            let part = game::part_of_screen(world, camera)?;
            Some((camera, Rect::from_corners(part.min * size, part.max * size)))
        };
        Self {
            size,
            cameras: cameras.into_iter().filter_map(area).collect(),
        }
    }

    pub fn place(&self, world: &World, sight: &Sight, entity: Entity) -> Option<Placed> {
        let camera = camera_of(world, entity)?;
        let (_, area) = self.cameras.iter().find(|(it, _)| *it == camera)?;
        let pixels = world
            .get::<ComputedUiRenderTargetInfo>(entity)?
            .physical_size()
            .as_vec2();
        let [min, max] =
            [area.min, area.max].map(|it| Vec2::from(<[f32; 2]>::from(in_view(sight, it))));
        let placed = Placed {
            entity,
            computed: *world.get(entity)?,
            place: *world.get(entity)?,
            view_from_camera: Affine2::from_scale_angle_translation((max - min) / pixels, 0.0, min),
        };
        placed.view_from_local().is_finite().then_some(placed)
    }

    /// The nodes that show, from the front to the back.
    pub fn nodes<'a>(&'a self, world: &'a World, sight: &'a Sight) -> impl Iterator<Item = Placed> {
        let stack = world
            .get_resource::<UiStack>()
            .map_or(&[][..], |it| &it.uinodes);
        (stack.iter().rev())
            .filter(|it| {
                world
                    .get::<InheritedVisibility>(**it)
                    .is_some_and(|it| it.get())
            })
            .filter_map(|it| self.place(world, sight, *it))
            .filter(|it| it.computed.size != Vec2::ZERO)
    }

    /// The nodes that clicks at a position select: those that can be seen there, and then those
    /// that only hold others. The flag tells the former.
    pub fn under(&self, world: &World, sight: &Sight, at: Pos2) -> Vec<(Entity, bool)> {
        let hits = (self.nodes(world, sight))
            .filter(|it| it.contains(world, at) && is_pickable(world, it.entity));
        let mut hits: Vec<_> = hits
            .map(|it| (it.entity, is_painted(world, it.entity)))
            .collect();
        hits.sort_by_key(|(_, is_painted)| !is_painted);
        hits
    }
}

fn is_painted(world: &World, entity: Entity) -> bool {
    let node = world.entity(entity);
    let has_border = node
        .get::<ComputedNode>()
        .is_some_and(|it| it.border != BorderRect::ZERO);
    node.get::<BackgroundColor>()
        .is_some_and(|it| !it.0.is_fully_transparent())
        || node
            .get::<BorderColor>()
            .is_some_and(|it| has_border && !it.is_fully_transparent())
        || node.contains::<Text>()
        || node.contains::<ImageNode>()
        || node.contains::<BackgroundGradient>()
        || node.contains::<ViewportNode>()
        || node.contains::<Button>()
}

impl Placed {
    pub fn view_from_local(&self) -> Affine2 {
        self.view_from_camera * *self.place
    }

    /// Its outer edge, around its own middle.
    pub fn area(&self) -> Rect {
        Rect::from_center_size(Vec2::ZERO, self.computed.size)
    }

    pub fn point(&self, local: Vec2) -> Pos2 {
        let at = self.view_from_local().transform_point2(local);
        pos2(at.x, at.y)
    }

    /// Clockwise from the top left.
    pub fn corners(&self, area: Rect) -> [Pos2; 4] {
        [
            area.min,
            area.min.with_x(area.max.x),
            area.max,
            area.max.with_x(area.min.x),
        ]
        .map(|it| self.point(it))
    }

    /// Not in a rounded corner, and not where an ancestor clips it.
    fn contains(&self, world: &World, at: Pos2) -> bool {
        let point = self
            .view_from_camera
            .inverse()
            .transform_point2(Vec2::new(at.x, at.y));
        let lets_through = |above: Entity| {
            let (node, place) = (
                world.get::<Node>(above)?,
                world.get::<UiGlobalTransform>(above)?,
            );
            let clip = world
                .get::<ComputedNode>(above)?
                .resolve_clip_rect(node.overflow, node.overflow_clip_margin);
            Some(clip.contains(place.try_inverse()?.transform_point2(point)))
        };
        let line = std::iter::once(self.entity).chain(ancestors(world, self.entity));
        let mut clippers = line
            .take_while(|it| world.get::<OverrideClip>(*it).is_none())
            .filter_map(|it| parent(world, it));
        self.computed.contains_point(self.place, point)
            && clippers.all(|it| lets_through(it).unwrap_or(true))
    }
}
