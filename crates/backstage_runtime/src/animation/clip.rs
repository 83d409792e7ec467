//! Makes Bevy's clip of a timeline.

use std::{any::TypeId, sync::Arc};

use bevy::{
    animation::{AnimationTargetId, animated_field},
    asset::uuid::uuid,
    prelude::*,
    reflect::{TypeRegistration, TypeRegistry},
};

use super::{Timeline, Track, TrackKind, field::FieldCurve};

/// A clip has no place for a flag, so one that loops has an empty list of curves for this target.
const LOOPS: AnimationTargetId = AnimationTargetId(uuid!("5f0c1a52-7d0e-4b8f-9a37-c2d96be41f08"));

/// Whether a clip comes from a [`Timeline`] that loops.
pub fn loops(clip: &AnimationClip) -> bool {
    clip.curves_for_target(LOOPS).is_some()
}

/// A track within the length of its timeline.
#[derive(Reflect, Clone, Debug)]
#[reflect(opaque, Clone)]
pub(super) struct Sampler {
    track: Arc<Track>,
    pub domain: Interval,
}

impl Sampler {
    pub fn blended(&self, time: f32) -> Vec4 {
        let channels = self.track.sample(self.domain.clamp(time));
        self.track.kind.to_blended(channels)
    }
}

impl Curve<Vec3> for Sampler {
    fn domain(&self) -> Interval {
        self.domain
    }

    fn sample_unchecked(&self, time: f32) -> Vec3 {
        self.blended(time).truncate()
    }
}

impl Curve<Quat> for Sampler {
    fn domain(&self) -> Interval {
        self.domain
    }

    fn sample_unchecked(&self, time: f32) -> Quat {
        Quat::from_vec4(self.blended(time))
    }
}

impl Track {
    /// The type that [`component`](Self::component) names. It is still found after it has moved
    /// to another module.
    pub fn component_type<'a>(&self, types: &'a TypeRegistry) -> Option<&'a TypeRegistration> {
        let short = || ShortName(&self.component).to_string();
        (types.get_with_type_path(&self.component))
            .or_else(|| types.get_with_short_type_path(&short()))
    }
}

impl Timeline {
    /// The clip that a game plays. A track without keys, or of a component that is not known, is left out.
    pub fn to_clip(&self, types: &TypeRegistry) -> AnimationClip {
        let (mut clip, mut tidy) = (AnimationClip::default(), self.clone());
        tidy.tidy();
        let domain = Interval::new(0.0, self.duration()).unwrap_or(Interval::UNIT);
        for track in tidy.tracks.into_iter().filter(Track::has_keys) {
            let Some(component) = track.component_type(types) else {
                continue;
            };
            let (target, track) = (track.target_id(), Arc::new(track));
            let sampler = Sampler {
                track: track.clone(),
                domain,
            };
            let is_transform = component.type_id() == TypeId::of::<Transform>();
            // These three are Bevy's own properties, so that they blend with the clips of a glTF.
            let curve = match (is_transform, &*track.field, track.kind) {
                (true, "translation", TrackKind::Vec3) => {
                    let field = animated_field!(Transform::translation);
                    Some(VariableCurve::new(AnimatableCurve::new(field, sampler)))
                }
                (true, "rotation", TrackKind::Rotation) => {
                    let field = animated_field!(Transform::rotation);
                    Some(VariableCurve::new(AnimatableCurve::new(field, sampler)))
                }
                (true, "scale", TrackKind::Vec3) => {
                    let field = animated_field!(Transform::scale);
                    Some(VariableCurve::new(AnimatableCurve::new(field, sampler)))
                }
                _ => FieldCurve::new(component, &track, sampler).map(VariableCurve::new),
            };
            if let Some(curve) = curve {
                clip.add_variable_curve_to_target(target, curve);
            }
        }
        if self.is_looping {
            clip.curves_mut().insert(LOOPS, Vec::new());
        }
        clip.set_duration(domain.end());
        clip
    }
}
