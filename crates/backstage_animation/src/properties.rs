//! The fields of an entity that tracks can hold, and what a track's field is called.

use std::any::TypeId;

use backstage_core::entities::describe;
use backstage_runtime::{
    animation::{Track, TrackKind, path_from},
    scene::{ComponentType, reflection::is_handle},
};
use backstage_ui::widgets::words::sentence;
use bevy::{prelude::*, reflect::ReflectRef};

const MOST_DEPTH: usize = 5;
const MOST_ITEMS: usize = 64;

/// Whether two reflection paths are the same, or one leads through the other.
pub(crate) fn overlap(a: &str, b: &str) -> bool {
    let leads_to = |short: &str, long: &str| {
        let rest = long.strip_prefix(short);
        short.is_empty() || rest.is_some_and(|it| it.is_empty() || it.starts_with(['.', '[']))
    };
    let (a, b) = (a.trim_start_matches('.'), b.trim_start_matches('.'));
    leads_to(a, b) || leads_to(b, a)
}

/// The paths into a value at which a track can hold what is there.
pub(crate) fn paths_in(value: &dyn PartialReflect) -> Vec<String> {
    fn visit(value: &dyn PartialReflect, path: &str, depth: usize, found: &mut Vec<String>) {
        if TrackKind::read(value).is_some() {
            return found.push(path.trim_start_matches('.').to_owned());
        }
        if depth == MOST_DEPTH || value.get_represented_type_info().is_some_and(is_handle) {
            return;
        }
        let step = |name: Option<&str>, index: usize| match name {
            Some(name) => format!("{path}.{name}"),
            None => format!("{path}.{index}"),
        };
        let item = |index| format!("{path}[{index}]");
        let part = |index| match value.reflect_ref() {
            ReflectRef::Struct(it) => Some((it.field_at(index)?, step(it.name_at(index), index))),
            ReflectRef::Enum(it) => Some((it.field_at(index)?, step(it.name_at(index), index))),
            ReflectRef::TupleStruct(it) => Some((it.field(index)?, step(None, index))),
            ReflectRef::Tuple(it) => Some((it.field(index)?, step(None, index))),
            ReflectRef::List(it) => Some((it.get(index)?, item(index))),
            ReflectRef::Array(it) => Some((it.get(index)?, item(index))),
            _ => None,
        };
        for (part, path) in (0..MOST_ITEMS).map_while(part) {
            visit(part, &path, depth + 1, found);
        }
    }
    let mut found = Vec::new();
    visit(value, "", 0, &mut found);
    found
}

/// An entity's component, if a clip can change it.
pub(crate) fn animatable(world: &World, entity: Entity, component: TypeId) -> Option<&dyn Reflect> {
    let kind = ComponentType::by_id(world, component)?;
    let info = world
        .components()
        .get_info(world.components().get_id(component)?)?;
    let is_plain = kind.is_insertable() && kind.value_type_id() == component && !kind.is_derived();
    let is_machinery =
        component == TypeId::of::<Name>() || kind.full_name().starts_with("bevy_animation::");
    (is_plain && info.mutable() && !is_machinery)
        .then(|| world.get_reflect(entity, component).ok())?
}

/// The names that lead from `root` to an entity, or why a track cannot mean it.
pub(crate) fn target(world: &World, root: Entity, entity: Entity) -> Result<Vec<String>, String> {
    path_from(world, root, entity).ok_or_else(|| {
        let [root, entity] = [root, entity].map(|it| describe(world, it));
        format!("a track can mean {root} or a named entity below it, which {entity} is not")
    })
}

/// A track without keys for a field of a component. Its base is the value that the field has.
pub(crate) fn track_for(
    world: &World,
    target: &[String],
    whole: &dyn Reflect,
    path: &str,
) -> Option<Track> {
    let (kind, base) = TrackKind::read(whole.reflect_path(path).ok()?)?;
    let (short, types) = (
        whole.reflect_short_type_path(),
        world.resource::<AppTypeRegistry>(),
    );
    let name = match types.read().is_ambiguous(short) {
        true => whole.reflect_type_path(),
        false => short,
    };
    let mut track = Track::new(target.to_vec(), name, path, kind);
    track.base = nearest(kind, base, base);
    Some(track)
}

/// The same for each field of an entity, with its `Transform` first.
pub(crate) fn tracks_for(world: &World, target: &[String], entity: Entity) -> Vec<Track> {
    let components = world.inspect_entity(entity).into_iter().flatten();
    let mut all =
        Vec::from_iter(components.filter_map(|it| animatable(world, entity, it.type_id()?)));
    all.sort_by_key(|it| {
        (
            !it.is::<Transform>(),
            it.reflect_short_type_path().to_owned(),
        )
    });
    let mut tracks = Vec::new();
    for whole in all {
        let paths = paths_in(whole.as_partial_reflect());
        tracks.extend(
            paths
                .iter()
                .filter_map(|it| track_for(world, target, whole, it)),
        );
    }
    tracks
}

/// The channels that mean the same as `value` and are nearest to `near`. An angle has many.
pub(crate) fn nearest(kind: TrackKind, value: Vec4, near: Vec4) -> Vec4 {
    let wound = |it: Vec4| it + ((near - it) / 360.0).round() * 360.0;
    let angles = match kind {
        TrackKind::Angle => wound(value),
        TrackKind::Rotation => {
            let over_the_top = Vec4::new(180.0 - value.x, value.y + 180.0, value.z + 180.0, 0.0);
            let [a, b] = [value, over_the_top].map(wound);
            if a.distance(near) <= b.distance(near) {
                a
            } else {
                b
            }
        }
        _ => return value,
    };
    // What the way through a quaternion has added.
    (angles * 1e3).round() / 1e3 + 0.0
}

/// As in "Rotation" and "Point light intensity".
pub(crate) fn field_label(track: &Track) -> String {
    let component = ShortName(&track.component).to_string();
    let steps = track
        .field
        .split('.')
        .filter(|it| !it.is_empty() && *it != "0");
    let mut words = Vec::from_iter(steps.map(sentence));
    if component != "Transform" || words.is_empty() {
        words.insert(0, sentence(&component));
    }
    words[1..].iter_mut().for_each(|it| *it = it.to_lowercase());
    words.join(" ")
}

/// The same, after the name of its entity if that is not the root.
pub(crate) fn label(track: &Track) -> String {
    match track.target.last() {
        Some(name) => format!("{name} / {}", field_label(track)),
        None => field_label(track),
    }
}

pub(crate) fn component_of(world: &World, track: &Track) -> Option<TypeId> {
    let types = world.resource::<AppTypeRegistry>().read();
    track.component_type(&types).map(|it| it.type_id())
}

/// Why a track does nothing, given the entity that its target means.
pub(crate) fn fault(world: &World, track: &Track, entity: Option<Entity>) -> Option<String> {
    let Some(entity) = entity else {
        return Some(format!("There is no entity `{}`", track.target.join("/")));
    };
    let (name, field) = (&track.component, &track.field);
    let Some(whole) = component_of(world, track).and_then(|it| animatable(world, entity, it))
    else {
        return Some(format!(
            "{} has no `{name}` that a clip can change",
            describe(world, entity)
        ));
    };
    let found = whole.reflect_path(&**field).ok().and_then(TrackKind::read);
    (found.is_none_or(|(kind, _)| kind != track.kind))
        .then(|| format!("`{name}` has no field `{field}` of this kind"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_overlap_only_at_whole_steps() {
        assert!(
            overlap("translation", ".translation.x") && overlap("a[1]", "a") && overlap("", "a")
        );
        assert!(!overlap("range", "range_end") && !overlap("a.x", "a.y"));
    }

    #[test]
    fn a_rotation_goes_on_from_where_its_track_is() {
        let angles = |x, y, z| Vec4::new(x, y, z, 0.0);
        for (read, near, expected) in [
            (
                angles(0.0, -170.0, 0.0),
                angles(0.0, 170.0, 0.0),
                angles(0.0, 190.0, 0.0),
            ),
            (
                angles(80.0, 180.0, -180.0),
                angles(85.0, 0.0, 0.0),
                angles(100.0, 0.0, 0.0),
            ),
        ] {
            assert_eq!(nearest(TrackKind::Rotation, read, near), expected);
        }
    }
}
