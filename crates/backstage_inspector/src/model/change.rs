//! What the user did to a field of one value, and what that means for the others that are selected.

use std::sync::Arc;

use backstage_scene::reflection::is_same;
use backstage_undo::{Value, values};
use bevy::{
    prelude::*,
    reflect::{List, TypeRegistry},
};

use super::{
    compare::merge,
    formula::Turn,
    number::{Number, Scale, degrees_like, rotation_of},
    parts::variant_of,
};

/// A field that the user has changed.
#[derive(Clone)]
pub(crate) struct Change {
    pub path: String,
    pub label: String,
    /// The field's new value in the entity that is shown.
    pub value: Value,
    pub intent: Intent,
}

/// What a change does to the same field of another entity.
#[derive(Clone)]
pub(crate) enum Intent {
    /// It gets the same value.
    Set,
    /// It gets the parts that have changed.
    Merge,
    /// The same, or the whole value if the user chose the very one that was shown.
    MergeOrSet,
    /// It gets the same value, unless it is of that variant already.
    Variant,
    /// A formula is worked out from what it was before the drag or the typing began.
    Formula(Formula),
    /// The same for one angle of a rotation. These were the angles that were shown at the start.
    Angle(Formula, usize, Vec3),
    /// A function works it out from what it was, as for a colour's intensity.
    Relative(Arc<dyn Fn(&mut dyn PartialReflect, Turn) -> Option<()> + Send + Sync>),
    List(ListEdit),
}

#[derive(Clone)]
pub(crate) struct Formula {
    pub text: String,
    pub scale: Scale,
    pub seed: u64,
}

impl Formula {
    pub fn apply(&self, old: Number, turn: Turn) -> Option<Number> {
        let seed = self.seed;
        self.scale
            .typed(&self.text, old, Turn { seed, ..turn })
            .ok()
    }
}

#[derive(Clone)]
pub(crate) enum ListEdit {
    Append(Vec<Value>),
    Remove(usize),
    Duplicate(usize),
    Move { from: usize, to: usize },
}

impl ListEdit {
    /// Does nothing to a list that is too short for it.
    pub fn apply(&self, list: &mut dyn List, types: &TypeRegistry) {
        let copy = |it: &dyn PartialReflect| Some(values::copy(it, types)?.into_partial_reflect());
        match *self {
            Self::Append(ref items) => {
                for item in items[..]
                    .iter()
                    .filter_map(|it| copy(it.as_ref().as_partial_reflect()))
                {
                    list.push(item);
                }
            }
            Self::Remove(index) if index < list.len() => drop(list.remove(index)),
            Self::Duplicate(index) => {
                if let Some(item) = list.get(index).and_then(copy) {
                    list.insert(index + 1, item);
                }
            }
            Self::Move { from, to } if from.max(to) < list.len() => {
                let item = list.remove(from);
                list.insert(to, item);
            }
            _ => {}
        }
    }
}

impl Change {
    /// Whether it starts from the values that the entities had before the gesture.
    pub fn is_relative(&self) -> bool {
        matches!(
            self.intent,
            Intent::Formula(_) | Intent::Angle(..) | Intent::Relative(_)
        )
    }

    /// The field's new value in `other`, or none if that has no such field or is to stay as it is.
    /// `shown` is the value that the user saw, without the change.
    pub fn carry_to(
        &self,
        other: &dyn Reflect,
        shown: &dyn Reflect,
        turn: Turn,
        types: &TypeRegistry,
    ) -> Option<Value> {
        let (old, new) = (
            other.reflect_path(&*self.path).ok()?,
            self.value.as_ref().as_partial_reflect(),
        );
        // In another variant one path can lead to another type.
        if old.get_represented_type_info()?.type_id() != new.get_represented_type_info()?.type_id()
        {
            return None;
        }
        let before = || shown.reflect_path(&*self.path).ok();
        let mut own = match self.intent {
            Intent::Variant if variant_of(old) == variant_of(new) => return None,
            Intent::Set | Intent::Variant => return Some(self.value.clone()),
            Intent::MergeOrSet if is_same(before()?, new) => return Some(self.value.clone()),
            _ => values::copy(old, types)?,
        };
        match &self.intent {
            Intent::Formula(formula) => formula
                .apply(Number::of(old)?.0, turn)?
                .write(own.as_partial_reflect_mut()),
            Intent::Angle(formula, axis, start) => {
                let rotation = own.downcast_mut::<Quat>()?;
                let mut degrees = degrees_like(Some(*start), *rotation);
                degrees[*axis] = formula
                    .apply(Number::Real(degrees[*axis].into()), turn)?
                    .to_f64() as f32;
                *rotation = rotation_of(degrees);
            }
            Intent::Relative(change) => change(own.as_partial_reflect_mut(), turn)?,
            Intent::List(edit) => edit.apply(own.reflect_mut().as_list().ok()?, types),
            _ => merge(own.as_partial_reflect_mut(), before()?, new, types),
        }
        Some(own.into())
    }
}
