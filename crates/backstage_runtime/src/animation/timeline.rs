//! A clip as it is authored.

pub use backstage_format::files::TIMELINE_EXTENSION;
use bevy::{animation::AnimationTargetId, prelude::*};

use super::TrackKind;
use crate::{
    attributes::{InRange, InUnit},
    curves::KeyCurve,
};

/// A `*.anim.ron`. The same path loads as an [`AnimationClip`].
#[derive(Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// How long it takes. Keys beyond that are kept, and not reached.
    #[reflect(@InRange::at_least(0.0), @InUnit("s"))]
    pub length: f32,
    /// The frames in a second that the editor snaps keys to. A game samples at any time.
    #[reflect(@InRange::at_least(1.0), @InUnit("fps"))]
    pub frame_rate: u16,
    /// Whether an [`Animator`](super::Animator) starts it again at its end.
    pub is_looping: bool,
    /// What it changes.
    pub tracks: Vec<Track>,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            length: 1.0,
            frame_rate: 30,
            is_looping: false,
            tracks: Vec::new(),
        }
    }
}

impl Timeline {
    /// The longest that one can be, in seconds. Up to here, an `f32` tells milliseconds apart.
    pub const MOST_SECONDS: f32 = 3600.0;

    /// Its length within the limits. Bevy divides by it.
    pub fn duration(&self) -> f32 {
        let length = Some(self.length).filter(|it| !it.is_nan());
        length.unwrap_or_default().clamp(0.001, Self::MOST_SECONDS)
    }

    /// Puts right what a file that was written by hand may have wrong, and loses no key that counts.
    pub fn tidy(&mut self) {
        for track in &mut self.tracks {
            let wanted = track.kind.channels().len().max(track.curves.len());
            track.curves.resize_with(wanted, default);
            track.curves.iter_mut().for_each(KeyCurve::tidy);
        }
    }
}

/// The keys of one field.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The names that lead from the animated entity down to the one that is meant. Entities without
    /// a name do not count.
    pub target: Vec<String>,
    /// The component's short or full name.
    pub component: String,
    /// A reflection path into it, which is empty for the whole.
    pub field: String,
    /// What the field holds.
    pub kind: TrackKind,
    /// The values of the channels that have no key.
    pub base: Vec4,
    /// One for each of the kind's [channels](TrackKind::channels).
    pub curves: Vec<KeyCurve>,
}

impl Track {
    /// One without keys.
    pub fn new(target: Vec<String>, component: &str, field: &str, kind: TrackKind) -> Self {
        Self {
            target,
            component: component.to_owned(),
            field: field.to_owned(),
            kind,
            base: Vec4::ZERO,
            curves: vec![KeyCurve::default(); kind.channels().len()],
        }
    }

    /// How Bevy knows its target. It is the id that a glTF gives the node with that path.
    pub fn target_id(&self) -> AnimationTargetId {
        self.target.iter().collect()
    }

    /// Whether any channel has a key.
    pub fn has_keys(&self) -> bool {
        self.curves.iter().any(|it| !it.keys.is_empty())
    }

    /// The value of one channel at a time.
    pub fn sample_channel(&self, channel: usize, time: f32) -> f32 {
        let value = self.curves.get(channel).and_then(|curve| match self.kind {
            TrackKind::Flag => curve.keys.get(curve.index_at(time)).map(|it| it.value),
            _ => curve.sample(time),
        });
        let base = self.base.to_array().get(channel).copied();
        (value.or(base).filter(|it| it.is_finite())).unwrap_or_default()
    }

    /// The values of all channels at a time.
    pub fn sample(&self, time: f32) -> Vec4 {
        Vec4::from_array([0, 1, 2, 3].map(|it| self.sample_channel(it, time)))
    }
}
