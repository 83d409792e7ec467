//! A change, as plain data.

use std::{any::TypeId, sync::Arc};

use backstage_core::{action::ActionError, ids::RuntimeId};
use backstage_format::{OverrideScope, SceneText};
use bevy::prelude::*;

/// A concrete reflected value inside an [`Edit`].
pub type Value = Arc<dyn Reflect>;

/// One change to the world, and to the record of the entity if it has one.
///
/// A `component` is the `TypeId` of the component. Where it has an adapter, paths and values are
/// those of the adapter's description.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit {
    /// Sets one field of a component.
    Set {
        /// The entity that has the component.
        entity: RuntimeId,
        /// The component.
        component: TypeId,
        /// A reflection path such as `translation.x`, or empty for the whole.
        path: String,
        /// The new value, of the field's type.
        value: Value,
    },
    /// Adds a component, or replaces it.
    Insert {
        /// The entity that gets it.
        entity: RuntimeId,
        /// The component.
        component: TypeId,
        /// Its value.
        value: Value,
    },
    /// Takes a component away.
    Remove {
        /// The entity that has it.
        entity: RuntimeId,
        /// The component.
        component: TypeId,
    },
    /// Makes an entity, in its parent's document or else in the active one.
    Spawn {
        /// A reserved id for it.
        entity: RuntimeId,
        /// Its parent, if any.
        parent: Option<RuntimeId>,
        /// Its components and their values.
        components: Vec<(TypeId, Value)>,
    },
    /// Copies an entity and all below it, next to the original.
    Duplicate {
        /// The original.
        entity: RuntimeId,
        /// A reserved id for the copy.
        copy: RuntimeId,
    },
    /// Deletes an entity and all below it.
    Despawn {
        /// The entity.
        entity: RuntimeId,
    },
    /// Moves an entity in the hierarchy. It keeps its place in the world.
    Reparent {
        /// The entity.
        entity: RuntimeId,
        /// Its new parent, or none for the top level.
        parent: Option<RuntimeId>,
        /// Its place among its new siblings, or none for the last.
        index: Option<usize>,
    },
    /// Makes an instance of a prefab, in its parent's document or else in the active one.
    Instantiate {
        /// A reserved id for its root.
        entity: RuntimeId,
        /// Its parent, if any.
        parent: Option<RuntimeId>,
        /// The prefab's asset path.
        prefab: String,
    },
    /// Makes the entities of a text, in their parent's document or else in the active one. They
    /// stand where the text has them in the world.
    Paste {
        /// A reserved id for each of the text's [top records](SceneText::tops).
        entities: Vec<RuntimeId>,
        /// Their parent, if any.
        parent: Option<RuntimeId>,
        /// The records, with the types and assets that they use.
        text: SceneText,
    },
    /// Changes how an instance relates to its prefab or model.
    Override {
        /// The instance, or one of its parts.
        entity: RuntimeId,
        /// The id in the scene that is meant, if it is not the entity's own: that of a part that
        /// has been removed, or of an override whose part is gone.
        part: Option<String>,
        /// What to do.
        change: OverrideEdit,
    },
    /// Sets one field of a resource, also in the file that holds it.
    SetResource {
        /// The resource, or its adapter.
        resource: TypeId,
        /// A reflection path, or empty for the whole.
        path: String,
        /// The new value, of the field's type.
        value: Value,
    },
    /// Sets one field of a reflected asset, also in the file that consists of it or embeds it.
    SetAsset {
        /// The asset.
        asset: UntypedHandle,
        /// A reflection path, or empty for the whole.
        path: String,
        /// The new value, of the field's type.
        value: Value,
    },
    /// Has the active scene hold a resource with its present value, or no longer hold it.
    StoreResource {
        /// The resource, or its adapter.
        resource: TypeId,
        /// Whether it is held afterwards.
        is_stored: bool,
    },
}

/// What an [`Edit::Override`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OverrideEdit {
    /// Takes overrides back.
    Revert(OverrideScope),
    /// Moves overrides into the prefab, and so to all its instances.
    Apply(OverrideScope),
    /// Replaces the instance by plain records. Instances inside it stay instances.
    Unpack,
    /// Points the override `part` at the entity.
    Retarget,
}

impl Edit {
    /// Sets a field of the component `C`.
    pub fn set<C: Component>(entity: RuntimeId, path: &str, value: impl Reflect) -> Self {
        Self::Set {
            entity,
            component: TypeId::of::<C>(),
            path: path.to_owned(),
            value: Arc::new(value),
        }
    }

    /// Adds a component, or replaces it.
    pub fn insert<C: Component + Reflect>(entity: RuntimeId, value: C) -> Self {
        let (component, value) = Self::component(value);
        Self::Insert {
            entity,
            component,
            value,
        }
    }

    /// One of the `components` of an [`Edit::Spawn`].
    pub fn component<C: Component + Reflect>(value: C) -> (TypeId, Value) {
        (TypeId::of::<C>(), Arc::new(value))
    }

    /// The edits that turn one `Transform` into another.
    ///
    /// Numbers that differ by no more than rounding are left alone, so that a drag along one axis
    /// changes one number in the file.
    pub fn transform(entity: RuntimeId, from: Transform, to: Transform) -> Vec<Self> {
        let (mut edits, to) = (Vec::new(), without_rounding(from, to));
        for (field, from, to) in [
            ("translation", from.translation, to.translation),
            ("scale", from.scale, to.scale),
        ] {
            for (index, axis) in ["x", "y", "z"]
                .into_iter()
                .enumerate()
                .filter(|(it, _)| from[*it] != to[*it])
            {
                edits.push(Self::set::<Transform>(
                    entity,
                    &format!("{field}.{axis}"),
                    to[index],
                ));
            }
        }
        if from.rotation != to.rotation {
            edits.push(Self::set::<Transform>(entity, "rotation", to.rotation));
        }
        edits
    }
}

/// `to`, with the numbers of `from` wherever the two differ by no more than rounding.
pub(crate) fn without_rounding(from: Transform, to: Transform) -> Transform {
    const ROUNDING: f32 = 4.0 * f32::EPSILON;
    let keep = |from: Vec3, to: Vec3| {
        let size = from.abs().max(to.abs()).max_element().clamp(1.0, f32::MAX);
        Vec3::select(
            (from - to).abs().cmple(Vec3::splat(ROUNDING * size)),
            from,
            to,
        )
    };
    let is_same_turn = [to.rotation, -to.rotation]
        .iter()
        .any(|it| from.rotation.abs_diff_eq(*it, ROUNDING));
    Transform {
        translation: keep(from.translation, to.translation),
        rotation: if is_same_turn {
            from.rotation
        } else {
            to.rotation
        },
        scale: keep(from.scale, to.scale),
    }
}

/// Edits that apply together or not at all, and undo as one step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transaction {
    /// What the user did, as in "Move Crate".
    pub label: String,
    /// The edits, in order.
    pub edits: Vec<Edit>,
}

impl Transaction {
    /// A transaction of these edits.
    pub fn new(label: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self {
            label: label.into(),
            edits: edits.into_iter().collect(),
        }
    }
}

/// Why an edit was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct EditError(String);

impl EditError {
    /// A refusal with this reason.
    pub fn new(message: impl ToString) -> Self {
        Self(message.to_string())
    }
}

impl From<backstage_scene::Problem> for EditError {
    fn from(problem: backstage_scene::Problem) -> Self {
        Self::new(problem)
    }
}

impl From<backstage_core::guard::Panic> for EditError {
    fn from(panic: backstage_core::guard::Panic) -> Self {
        Self(format!("the edit set off a panic: {panic}"))
    }
}

impl From<EditError> for ActionError {
    fn from(error: EditError) -> Self {
        Self::Failed(error.0)
    }
}
