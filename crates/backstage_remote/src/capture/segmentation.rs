//! Paints each entity or tag one flat colour.

use std::collections::HashSet;

use backstage_core::{action::ActionError, entities::ancestors};
use backstage_protocol::params::{Segment, View};
use backstage_runtime::Tags;
use backstage_viewport::pictures::{Layer, Viewpoint, game_area, whole_of};
use bevy::{platform::collections::HashMap, prelude::*};
use image::RgbImage;
use serde_json::{Value, json};

use super::{
    Picture, Subject, fit,
    photo::no_camera,
    raster::{Canvas, NOTHING},
};
use crate::{jobs::Turn, values::identify, world::filter::scene_sight};

/// The largest are listed.
const MOST_LISTED: usize = 256;

pub(super) enum Classes {
    Entities,
    /// These tags, or else all.
    Tags(Option<Vec<String>>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Class {
    Entity(Entity),
    Tag(String),
}

impl Classes {
    pub fn read(
        segment: Option<Segment>,
        tags: Option<Vec<String>>,
    ) -> Result<Option<Self>, ActionError> {
        match (segment, tags) {
            (Some(Segment::Tags), tags) => Ok(Some(Self::Tags(tags))),
            (_, Some(_)) => Err(ActionError::failed("`tags` goes with `segment: \"tags\"`")),
            (segment, None) => Ok(segment.map(|_| Self::Entities)),
        }
    }

    /// What has none is still in the way of what is behind it.
    fn of(&self, world: &World, entity: Entity) -> Option<Class> {
        let Self::Tags(wanted) = self else {
            return Some(Class::Entity(whole_of(world, entity, false)));
        };
        let line = std::iter::once(entity).chain(ancestors(world, entity));
        let mut tags = line
            .filter_map(|it| world.get::<Tags>(it))
            .flat_map(Tags::iter);
        let tag = tags.find(|tag| {
            wanted
                .as_ref()
                .is_none_or(|all| all.iter().any(|it| it == tag))
        });
        tag.map(|it| Class::Tag(it.to_owned()))
    }
}

/// All that the main thread has to provide.
struct Sitting {
    size: UVec2,
    /// Each with the labels of its surfaces, which are indices of classes.
    layers: Vec<(Layer, Vec<u32>)>,
    classes: Vec<Class>,
}

impl Sitting {
    fn of(
        world: &mut World,
        subject: Subject,
        kinds: &Classes,
        most: UVec2,
    ) -> Result<Self, ActionError> {
        let (viewpoints, size) = match subject {
            Subject::Pose(stance) => {
                let (is_2d, (eye, lens)) = stance.camera(world, most);
                (
                    vec![Viewpoint::new(world, is_2d, (eye, &lens))],
                    most.as_vec2(),
                )
            }
            Subject::View(View::Scene) => {
                let sight = scene_sight(world)?;
                let window = game_area(world).and_then(|it| world.get::<Window>(it.0));
                let zoom = world
                    .get_resource()
                    .map_or(1.0, backstage_ui::Overlay::zoom);
                let size = sight.rect().size() * zoom * window.map_or(1.0, Window::scale_factor);
                (
                    vec![Viewpoint::of_sight(world, &sight)],
                    Vec2::new(size.x, size.y),
                )
            }
            Subject::View(_) => {
                let viewpoints = Viewpoint::of_game(world);
                let area = game_area(world).filter(|_| !viewpoints.is_empty());
                (viewpoints, area.ok_or_else(no_camera)?.1.size().as_vec2())
            }
        };
        let layers: Vec<_> = viewpoints.iter().flat_map(|it| it.layers(world)).collect();
        let (mut classes, mut known) = (Vec::new(), HashMap::new());
        let mut label = |entity| {
            kinds.of(world, entity).map_or(NOTHING, |class| {
                *known.entry(class).or_insert_with_key(|class| {
                    classes.push(class.clone());
                    classes.len() as u32 - 1
                })
            })
        };
        let labelled = layers.into_iter().map(|layer| {
            let labels = layer.surfaces.iter().map(|it| label(it.entity)).collect();
            (layer, labels)
        });
        Ok(Self {
            size: fit(size, most),
            layers: labelled.collect(),
            classes,
        })
    }

    /// The picture, and its classes with their colours and extents, the largest first.
    fn paint(self) -> Result<(Picture, Vec<(Class, Value)>), ActionError> {
        let mut canvas = Canvas::new(self.size);
        (self.layers.iter()).for_each(|(layer, labels)| canvas.draw(layer, labels));
        let mut extents = vec![(0_usize, URect::EMPTY); self.classes.len()];
        for (y, row) in (0..).zip(canvas.labels.chunks(self.size.x as usize)) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let area = URect::new(x, y, x + run.len() as u32, y + 1);
                if let Some((pixels, bounds)) = extents.get_mut(run[0] as usize) {
                    (*pixels, *bounds) = (*pixels + run.len(), bounds.union(area));
                }
                x = area.max.x;
            }
        }
        let mut seen: Vec<_> = (0..extents.len()).filter(|it| extents[*it].0 > 0).collect();
        seen.sort_by_key(|it| std::cmp::Reverse(extents[*it].0));
        let mut colors = vec![[0; 3]; extents.len()];
        seen.iter()
            .zip(palette())
            .for_each(|(label, color)| colors[*label] = color);
        let pixels = canvas
            .labels
            .iter()
            .map(|it| colors.get(*it as usize).copied().unwrap_or_default());
        let image = RgbImage::from_raw(
            self.size.x,
            self.size.y,
            pixels.collect::<Vec<_>>().into_flattened(),
        );
        let rows = seen.into_iter().map(|label| {
            let ([red, green, blue], (pixels, URect { min, max })) = (colors[label], extents[label]);
            let row = json!({ "color": format!("#{red:02x}{green:02x}{blue:02x}"), "box": [min.x, min.y, max.x, max.y], "pixels": pixels });
            (self.classes[label].clone(), row)
        });
        Ok((Picture::encode(&image.unwrap_or_default())?, rows.collect()))
    }
}

/// Colours that all differ and are never black. Neighbours are far apart in hue.
fn palette() -> impl Iterator<Item = [u8; 3]> {
    let mut used = HashSet::from([[0; 3]]);
    let vivid = (0..256_u16).map(|it| {
        let (saturation, value) = [(0.85, 1.0), (0.5, 0.85), (0.9, 0.6)][usize::from(it / 8 % 3)];
        Srgba::from(Hsva::hsv(
            f32::from(it) * 137.508 % 360.0,
            saturation,
            value,
        ))
        .to_u8_array_no_alpha()
    });
    // An odd factor gives each of the 2^24 once.
    let any = (0..1_u32 << 24)
        .map(|it| it.wrapping_mul(0x9e_3779).to_le_bytes())
        .map(|[r, g, b, _]| [r, g, b]);
    vivid.chain(any).filter(move |it| used.insert(*it))
}

pub(super) async fn take(
    turn: &Turn,
    subject: Subject,
    classes: &Classes,
    most: UVec2,
) -> Result<Picture, ActionError> {
    let sitting = turn.with(|world| Sitting::of(world, subject, classes, most))?;
    let paint = || {
        let (picture, mut rows) = sitting.paint()?;
        let left_out = rows.drain(rows.len().min(MOST_LISTED)..).count();
        Ok::<_, ActionError>((picture, rows, left_out))
    };
    let (mut picture, rows, left_out) = turn.aside(paint).await??;
    let legend = rows.into_iter().map(|(class, row)| {
        let mut name = match class {
            Class::Entity(entity) => turn.with(|world| identify(world, entity)),
            Class::Tag(tag) => json!({ "tag": tag }),
        };
        if let (Value::Object(name), Value::Object(row)) = (&mut name, row) {
            name.extend(row);
        }
        name
    });
    (picture.json["legend"], picture.json["legend_left_out"]) = (legend.collect(), left_out.into());
    Ok(picture)
}
