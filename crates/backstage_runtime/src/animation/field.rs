//! A curve for any reflected field, and its blending. Bevy's own reach only a few types, and only
//! fields that are known when the game is compiled.

use std::{any::TypeId, fmt, hash::BuildHasher, sync::Arc};

use bevy::{
    animation::{AnimationEntityMut, AnimationEvaluationError},
    platform::hash::{FixedHasher, Hashed},
    prelude::*,
    reflect::{ParsedPath, TypeRegistration},
};

use super::{Track, TrackKind, clip::Sampler};

type Outcome = Result<(), AnimationEvaluationError>;

struct Field {
    id: Hashed<(TypeId, usize)>,
    component: ReflectComponent,
    path: ParsedPath,
    kind: TrackKind,
}

impl Track {
    /// What stands for its field in the `EvaluatorId` of its curve, unless that is one of Bevy's own.
    pub fn field_number(&self) -> usize {
        // Bevy's own ids have the position of a field here, which never has the top bit.
        FixedHasher.hash_one((&self.field, self.kind)) as usize | !(usize::MAX >> 1)
    }
}

#[derive(Clone)]
pub(super) struct FieldCurve(Arc<Field>, Sampler);

impl FieldCurve {
    pub fn new(of: &TypeRegistration, track: &Track, sampler: Sampler) -> Option<Self> {
        let (component, mut scratch) = (of.data::<ReflectComponent>()?.clone(), World::new());
        // Bevy panics on changing an immutable component, and only a world can tell which those are.
        let id = component.register_component(&mut scratch);
        (scratch.components().get_info(id)).filter(|it| it.mutable())?;
        let field = Field {
            id: Hashed::new((of.type_id(), track.field_number())),
            component,
            path: ParsedPath::parse(&track.field).ok()?,
            kind: track.kind,
        };
        Some(Self(Arc::new(field), sampler))
    }
}

impl fmt::Debug for FieldCurve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.1, f)
    }
}

impl AnimationCurve for FieldCurve {
    fn clone_value(&self) -> Box<dyn AnimationCurve> {
        Box::new(self.clone())
    }

    fn domain(&self) -> Interval {
        self.1.domain
    }

    fn evaluator_id(&self) -> EvaluatorId<'_> {
        EvaluatorId::ComponentField(&self.0.id)
    }

    fn create_evaluator(&self) -> Box<dyn AnimationCurveEvaluator> {
        Box::new(Blender {
            field: self.0.clone(),
            waiting: Vec::new(),
            mix: None,
        })
    }

    fn apply(
        &self,
        evaluator: &mut dyn AnimationCurveEvaluator,
        time: f32,
        weight: f32,
        node: AnimationNodeIndex,
    ) -> Outcome {
        let foreign = AnimationEvaluationError::InconsistentEvaluatorImplementation(self.0.id.0);
        let blender = evaluator.downcast_mut::<Blender>().ok_or(foreign)?;
        blender.waiting.push((node, self.1.blended(time), weight));
        Ok(())
    }
}

/// Works out one field of one entity, while Bevy walks a graph from its leaves to its root.
struct Blender {
    field: Arc<Field>,
    /// The value and the weight of each node whose parent has yet to take them.
    waiting: Vec<(AnimationNodeIndex, Vec4, f32)>,
    /// Of the children of the node that is being worked out.
    mix: Option<(Vec4, f32)>,
}

impl Blender {
    fn take(&mut self, node: AnimationNodeIndex) -> Option<(Vec4, f32)> {
        let (_, value, weight) = self.waiting.pop_if(|it| it.0 == node)?;
        // Two tracks may be of the same field, and the last counts.
        while self.waiting.pop_if(|it| it.0 == node).is_some() {}
        Some((value, weight))
    }
}

impl AnimationCurveEvaluator for Blender {
    fn blend(&mut self, node: AnimationNodeIndex) -> Outcome {
        if let Some((value, weight)) = self.take(node) {
            let (mix, so_far) = self.mix.unwrap_or((value, 0.0));
            let share = Some(weight / (so_far + weight)).filter(|it| it.is_finite());
            let share = share.unwrap_or(1.0);
            let mix = match self.field.kind {
                TrackKind::Rotation => {
                    (Quat::from_vec4(mix).slerp(Quat::from_vec4(value), share)).into()
                }
                _ => mix.lerp(value, share),
            };
            self.mix = Some((mix, so_far + weight));
        }
        Ok(())
    }

    fn add(&mut self, node: AnimationNodeIndex) -> Outcome {
        if let Some((value, weight)) = self.take(node) {
            let (sum, so_far) = self.mix.unzip();
            let sum = match self.field.kind {
                TrackKind::Rotation => {
                    let turn = Quat::IDENTITY.slerp(Quat::from_vec4(value), weight);
                    (turn * sum.map_or(Quat::IDENTITY, Quat::from_vec4)).into()
                }
                _ => sum.unwrap_or_default() + weight * value,
            };
            self.mix = Some((sum, so_far.unwrap_or_default() + weight));
        }
        Ok(())
    }

    fn push_blend_register(&mut self, weight: f32, node: AnimationNodeIndex) -> Outcome {
        let mix = self.mix.take();
        self.waiting
            .extend(mix.map(|(value, _)| (node, value, weight)));
        Ok(())
    }

    /// A field that is not there is passed over. Bevy would log an error in every frame.
    fn commit(&mut self, mut entity: AnimationEntityMut) -> Outcome {
        if let Some((_, value, _)) = self.waiting.drain(..).next_back()
            && let Some(component) = self.field.component.reflect_mut(&mut entity)
            && let whole = component.into_inner().as_partial_reflect_mut()
            && let Ok(field) = self.field.path.reflect_element_mut(whole)
        {
            self.field.kind.write_blended(field, value);
        }
        Ok(())
    }
}
