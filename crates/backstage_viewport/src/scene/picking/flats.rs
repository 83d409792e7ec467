//! Sprites, which are hit on their pixels, and 2D text, which is hit on its lines.

use bevy::{
    prelude::*,
    sprite::Anchor,
    text::{TextBounds, TextLayoutInfo},
};
use egui::Pos2;

use super::{Hit, LEAST_ALPHA, Sight, TOLERANCE_PX, alpha_at, encloses};

pub(super) type Flat = Or<(With<Sprite>, With<Text2d>)>;

pub(super) fn hits(
    world: &mut World,
    sight: &Sight,
    at: Pos2,
    filter: &dyn Fn(&World, Entity) -> bool,
) -> Vec<Hit> {
    let mut flats = world.query_filtered::<(Entity, &GlobalTransform), Flat>();
    let ray = sight.ray(at);
    let tolerance = TOLERANCE_PX * sight.units_per_px(Vec3::ZERO);
    let hit = |(entity, place): (Entity, &GlobalTransform)| {
        // Its plane as the view sees it: a flat thing may well be scaled to nothing along Z.
        let axes = place.affine().matrix3;
        let seen = Mat2::from_cols(axes.x_axis.truncate(), axes.y_axis.truncate());
        let local = seen.inverse() * (ray.origin - place.translation()).truncate();
        let tolerance = tolerance / Vec2::new(seen.x_axis.length(), seen.y_axis.length());
        // What is only a few pixels across is hit anywhere near.
        let is_on = |area: Rect| {
            let offset = (local - area.center()).abs();
            offset.cmple(area.half_size().max(tolerance)).all()
                && (area.half_size().cmplt(tolerance).any() || is_solid_at(world, entity, local))
        };
        let is_hit = areas(world, entity).any(is_on) && filter(world, entity);
        is_hit.then(|| Hit {
            entity,
            point: place.transform_point(local.extend(0.0)),
            normal: Some(Vec3::Z),
        })
    };
    let mut hits: Vec<_> = flats.iter(world).filter_map(hit).collect();
    // Of those at one depth, the last is drawn on top.
    hits.reverse();
    hits
}

pub(super) fn inside(world: &mut World, sight: &Sight, area: egui::Rect) -> Vec<Entity> {
    let mut flats = world.query_filtered::<(Entity, &GlobalTransform), Flat>();
    let is_inside = |(entity, place): &(Entity, &GlobalTransform)| {
        let corners = areas(world, *entity).flat_map(|it| {
            [
                it.min,
                it.max,
                it.min.with_x(it.max.x),
                it.max.with_x(it.min.x),
            ]
        });
        encloses(
            sight,
            area,
            corners.map(|it| place.transform_point(it.extend(0.0))),
        )
    };
    flats
        .iter(world)
        .filter(is_inside)
        .map(|(entity, _)| entity)
        .collect()
}

/// What an entity covers of its own XY plane.
pub(super) fn areas(world: &World, entity: Entity) -> impl Iterator<Item = Rect> {
    let anchor = world.get::<Anchor>(entity).copied().unwrap_or_default();
    let sprite = world.get::<Sprite>(entity).map(|sprite| {
        let size = sprite_size(world, sprite).abs();
        Rect::from_center_size(-anchor.as_vec() * size, size)
    });
    let text = (world.get::<TextLayoutInfo>(entity)).zip(world.get::<TextBounds>(entity));
    let lines = text.into_iter().flat_map(move |(layout, bounds)| {
        let size = Vec2::new(
            bounds.width.unwrap_or(layout.size.x),
            bounds.height.unwrap_or(layout.size.y),
        );
        let top_left = (Anchor::TOP_LEFT.as_vec() - anchor.as_vec()) * size;
        let place = move |it: Vec2| top_left + Vec2::new(it.x, -it.y) / layout.scale_factor;
        let runs = layout.run_geometry.iter();
        runs.map(move |it| Rect::from_corners(place(it.bounds.min), place(it.bounds.max)))
    });
    sprite.into_iter().chain(lines)
}

fn sprite_size(world: &World, sprite: &Sprite) -> Vec2 {
    let in_atlas = || {
        let atlas = sprite.texture_atlas.as_ref()?;
        Some(atlas.texture_rect(world.get_resource()?)?.size().as_vec2())
    };
    let of_image = || {
        let images = world.get_resource::<Assets<Image>>()?;
        Some(images.get(&sprite.image)?.size_f32())
    };
    (sprite.custom_size)
        .or(sprite.rect.map(|it| it.size()))
        .or_else(in_atlas)
        .or_else(of_image)
        .unwrap_or_default()
}

fn is_solid_at(world: &World, entity: Entity, local: Vec2) -> bool {
    sprite_alpha(world, entity, local).is_none_or(|alpha| alpha > LEAST_ALPHA)
}

/// None where there is no one pixel to ask: not a sprite, or one that is sliced, tiled or fitted.
fn sprite_alpha(world: &World, entity: Entity, local: Vec2) -> Option<f32> {
    let (sprite, anchor) = (world.get::<Sprite>(entity)?, world.get::<Anchor>(entity)?);
    let images = world.get_resource::<Assets<Image>>()?;
    let image =
        (images.get(&sprite.image)).filter(|_| sprite.image_mode == SpriteImageMode::Auto)?;
    let texel = sprite.compute_pixel_space_point(local, *anchor, images, world.get_resource()?);
    alpha_at(image, texel.ok()?)
}
