//! What can be done to the keys of a timeline. Each function takes a tidy one and leaves it so.

use std::{collections::BTreeSet, ops::RangeInclusive};

use backstage_runtime::{
    animation::{Timeline, Track},
    curves::{Key, KeyCurve, Tangent},
};
use bevy::{math::FloatOrd, prelude::*};

/// Times that are nearer than this, in seconds, are one.
const SAME_TIME: f32 = 2e-4;

/// One channel of one track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane {
    pub track: usize,
    pub channel: usize,
}

impl Lane {
    pub fn keys(self, timeline: &Timeline) -> &[Key] {
        self.curve(timeline).map_or(&[], |it| &it.keys)
    }

    pub fn curve(self, timeline: &Timeline) -> Option<&KeyCurve> {
        timeline.tracks.get(self.track)?.curves.get(self.channel)
    }

    fn curve_mut(self, timeline: &mut Timeline) -> Option<&mut KeyCurve> {
        timeline
            .tracks
            .get_mut(self.track)?
            .curves
            .get_mut(self.channel)
    }

    /// Its keys in a span of time.
    pub fn within(self, timeline: &Timeline, span: RangeInclusive<f32>) -> &[Key] {
        let keys = self.keys(timeline);
        let rest = &keys[keys.partition_point(|it| it.time < *span.start())..];
        &rest[..rest.partition_point(|it| it.time <= *span.end())]
    }

    pub fn key_at(self, timeline: &Timeline, time: f32) -> Option<&Key> {
        (self.within(timeline, time - SAME_TIME..=time + SAME_TIME)).first()
    }

    pub fn at(self, time: f32) -> KeyId {
        (self, FloatOrd(time))
    }
}

/// A key goes by its time, since its position changes as others come and go.
pub(crate) type KeyId = (Lane, FloatOrd);

/// It may name keys that an undo has taken away.
pub(crate) type KeySet = BTreeSet<KeyId>;

pub(crate) fn lanes_of(timeline: &Timeline, track: usize) -> impl Iterator<Item = Lane> + use<> {
    let count = (timeline.tracks.get(track)).map_or(0, |it| it.kind.channels().len());
    (0..count).map(move |channel| Lane { track, channel })
}

pub(crate) fn lanes(timeline: &Timeline) -> impl Iterator<Item = Lane> {
    (0..timeline.tracks.len()).flat_map(|it| lanes_of(timeline, it))
}

/// Every key of some lanes.
pub(crate) fn all_in(timeline: &Timeline, lanes: impl Iterator<Item = Lane>) -> KeySet {
    let ids = |lane: Lane| lane.keys(timeline).iter().map(move |it| lane.at(it.time));
    lanes.flat_map(ids).collect()
}

/// Those of `ids` that exist.
pub(crate) fn find(timeline: &Timeline, ids: &KeySet) -> Vec<(Lane, Key)> {
    let key =
        |(lane, time): &KeyId| Some((*lane, *lane.within(timeline, time.0..=time.0).first()?));
    ids.iter().filter_map(key).collect()
}

/// The times of the first and the last.
fn span(keys: &[(Lane, Key)]) -> Option<(f32, f32)> {
    let times = || keys.iter().map(|(_, key)| key.time);
    times().reduce(f32::min).zip(times().reduce(f32::max))
}

/// The time of its last key.
pub(crate) fn end(timeline: &Timeline) -> f32 {
    let last = lanes(timeline).filter_map(|it| it.keys(timeline).last());
    last.map(|it| it.time).fold(0.0, f32::max)
}

pub(crate) fn rate(timeline: &Timeline) -> f32 {
    timeline.frame_rate.max(1).into()
}

/// The time of the nearest frame.
pub(crate) fn snap(timeline: &Timeline, time: f32) -> f32 {
    (time * rate(timeline)).round() / rate(timeline) + 0.0
}

/// The time of the nearest key after or before one.
pub(crate) fn neighbour(timeline: &Timeline, time: f32, is_later: bool) -> Option<f32> {
    let nearest = lanes(timeline).filter_map(|lane| match is_later {
        true => lane.within(timeline, time + SAME_TIME..=f32::MAX).first(),
        false => lane.within(timeline, f32::MIN..=time - SAME_TIME).last(),
    });
    (nearest.map(|it| it.time)).reduce(if is_later { f32::min } else { f32::max })
}

/// Adds keys, each in the place of one that is at its time. The timeline grows to reach them.
fn put(timeline: &mut Timeline, keys: impl IntoIterator<Item = (Lane, Key)>) -> KeySet {
    let settle = |(lane, mut key): (Lane, Key)| {
        let frame = snap(timeline, key.time);
        let near = Some(frame).filter(|it| (it - key.time).abs() < SAME_TIME);
        let taken = lane.key_at(timeline, key.time).map(|it| it.time);
        key.time = taken
            .or(near)
            .unwrap_or(key.time)
            .clamp(0.0, Timeline::MOST_SECONDS);
        (lane, key)
    };
    let keys = Vec::from_iter(keys.into_iter().map(settle));
    for (lane, key) in &keys {
        timeline.length = timeline.length.max(key.time);
        if let Some(curve) = lane.curve_mut(timeline) {
            curve.keys.push(*key);
        }
    }
    timeline.tidy();
    keys.iter().map(|(lane, key)| lane.at(key.time)).collect()
}

/// Gives a lane a value at a time. A new key takes the kind of tangent that the one before it has.
pub(crate) fn set(timeline: &mut Timeline, lane: Lane, time: f32, value: f32) -> KeySet {
    let before = lane
        .curve(timeline)
        .and_then(|it| it.keys.get(it.index_at(time)));
    let inherited = before.filter(|it| !matches!(it.tangent, Tangent::Free { .. }));
    let model = lane.key_at(timeline, time).or(inherited);
    let tangent = model.map_or(Tangent::Auto, |it| it.tangent);
    put(
        timeline,
        [(lane, Key::new(time, value).with_tangent(tangent))],
    )
}

/// Keys the values that lanes have at a time.
pub(crate) fn pin(timeline: &mut Timeline, lanes: &[Lane], time: f32) -> KeySet {
    let mut made = KeySet::new();
    for &lane in lanes {
        if let Some(track) = timeline.tracks.get(lane.track) {
            let value = track.sample_channel(lane.channel, time);
            made.extend(set(timeline, lane, time, value));
        }
    }
    made
}

/// The position of the track for a field, if there is one.
pub(crate) fn track_like(timeline: &Timeline, model: &Track) -> Option<usize> {
    let short = |it: &Track| ShortName(&it.component).to_string();
    timeline.tracks.iter().position(|it| {
        (&it.target, &it.field, it.kind) == (&model.target, &model.field, model.kind)
            && short(it) == short(model)
    })
}

/// The same, after adding one without keys if need be.
pub(crate) fn ensure_track(timeline: &mut Timeline, model: &Track) -> usize {
    track_like(timeline, model).unwrap_or_else(|| {
        let mut track = model.clone();
        track.curves.iter_mut().for_each(|it| it.keys.clear());
        timeline.tracks.push(track);
        timeline.tracks.len() - 1
    })
}

pub(crate) fn remove(timeline: &mut Timeline, ids: &KeySet) {
    for lane in BTreeSet::from_iter(ids.iter().map(|it| it.0)) {
        if let Some(curve) = lane.curve_mut(timeline) {
            curve.keys.retain(|it| !ids.contains(&lane.at(it.time)));
        }
    }
}

/// Moves keys in time and in value, as far as the first can go. Returns their new ids.
pub(crate) fn shift(timeline: &mut Timeline, ids: &KeySet, by: Vec2) -> KeySet {
    let mut keys = find(timeline, ids);
    let (first, last) = span(&keys).unwrap_or_default();
    let seconds = by.x.min(Timeline::MOST_SECONDS - last).max(-first);
    for (_, key) in &mut keys {
        (key.time, key.value) = (key.time + seconds, key.value + by.y);
    }
    remove(timeline, ids);
    put(timeline, keys)
}

/// Repeats keys, from the frame after the last of them.
pub(crate) fn duplicate(timeline: &mut Timeline, ids: &KeySet) -> KeySet {
    let (_, last) = span(&find(timeline, ids)).unwrap_or_default();
    let (copied, time) = (copy(timeline, ids), last + rate(timeline).recip());
    paste(timeline, &copied, time)
}

/// The tracks that have some of these keys, with only those, of which the first is at time zero.
pub(crate) fn copy(timeline: &Timeline, ids: &KeySet) -> Timeline {
    let (mut copied, keys) = (Timeline::default(), find(timeline, ids));
    let (first, _) = span(&keys).unwrap_or_default();
    for (lane, mut key) in keys {
        let track = ensure_track(&mut copied, &timeline.tracks[lane.track]);
        key.time -= first;
        copied.tracks[track].curves[lane.channel].keys.push(key);
    }
    copied
}

/// Puts what [`copy`] gave into the tracks of the same fields, which are added if need be.
pub(crate) fn paste(timeline: &mut Timeline, copied: &Timeline, time: f32) -> KeySet {
    let mut keys = Vec::new();
    for from in lanes(copied) {
        let track = ensure_track(timeline, &copied.tracks[from.track]);
        keys.extend(from.keys(copied).iter().map(|it| {
            let key = Key::new(it.time + time, it.value).with_tangent(it.tangent);
            (Lane { track, ..from }, key)
        }));
    }
    put(timeline, keys)
}

/// Gives keys the tangent that `choose` makes of their present slopes.
pub(crate) fn set_tangents(
    timeline: &mut Timeline,
    ids: &KeySet,
    choose: impl Fn([f32; 2]) -> Tangent,
) {
    for (lane, key) in find(timeline, ids) {
        if let Some(curve) = lane.curve_mut(timeline) {
            let index = curve.index_at(key.time);
            curve.keys[index].tangent = choose(curve.slopes(index));
        }
    }
}

#[cfg(test)]
mod tests {
    use backstage_runtime::animation::TrackKind;

    use super::*;

    const LANE: Lane = Lane {
        track: 0,
        channel: 0,
    };

    /// With a key on each of these frames, whose value is that frame.
    fn keyed(frames: &[u8]) -> Timeline {
        let mut timeline = Timeline::default();
        timeline.tracks = vec![Track::new(
            Vec::new(),
            "Health",
            "current",
            TrackKind::Number,
        )];
        for frame in frames.iter().copied().map(f32::from) {
            set(&mut timeline, LANE, frame / 30.0, frame);
        }
        timeline
    }

    fn ids(frames: &[u8]) -> KeySet {
        KeySet::from_iter(frames.iter().map(|it| LANE.at(f32::from(*it) / 30.0)))
    }

    fn values(timeline: &Timeline) -> Vec<f32> {
        LANE.keys(timeline).iter().map(|it| it.value).collect()
    }

    #[test]
    fn moved_keys_land_on_frames_replace_what_is_there_and_stop_at_the_start() {
        let mut timeline = keyed(&[3, 7, 14, 20]);
        let moved = shift(&mut timeline, &ids(&[3, 7]), Vec2::new(7.0 / 30.0, 0.0));
        assert_eq!(
            (&moved, values(&timeline)),
            (&ids(&[10, 14]), vec![3.0, 7.0, 20.0])
        );
        assert_eq!(
            shift(&mut timeline, &moved, Vec2::new(-9.0, 1.0)),
            ids(&[0, 4])
        );
        assert_eq!(values(&timeline), [4.0, 8.0, 20.0]);
    }

    #[test]
    fn copies_keep_their_spacing_and_bring_their_track_along() {
        let mut timeline = keyed(&[5, 8]);
        assert_eq!(duplicate(&mut timeline, &ids(&[5, 8, 99])), ids(&[9, 12]));
        let mut other = Timeline::default();
        let pasted = paste(&mut other, &copy(&timeline, &ids(&[8, 12])), 1.0);
        assert_eq!((pasted, values(&other)), (ids(&[30, 34]), vec![8.0, 8.0]));
        assert_eq!(other.tracks[0].field, "current");
    }

    #[test]
    fn a_new_key_takes_after_the_one_before_it() {
        let mut timeline = keyed(&[0, 30]);
        set_tangents(&mut timeline, &ids(&[0]), |_| Tangent::Stepped);
        pin(&mut timeline, &[LANE], 0.5);
        let new = Key::new(0.5, 0.0).with_tangent(Tangent::Stepped);
        assert_eq!(LANE.keys(&timeline)[1], new);
        let around = [false, true].map(|it| neighbour(&timeline, 0.5, it));
        assert_eq!(around, [Some(0.0), Some(1.0)]);
    }
}
