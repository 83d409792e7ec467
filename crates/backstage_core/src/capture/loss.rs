//! What could not be put back, and what to do about it.

use std::fmt;

use bevy::{ecs::component::ComponentId, prelude::*};

/// A type whose values could not be put back as they were.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Loss {
    /// What stood in the way.
    pub kind: LossKind,
    /// The type's name, without its modules.
    pub name: String,
}

/// Why a value could not be put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LossKind {
    /// A component changed, and there is no way to copy it.
    Component,
    /// A resource changed, and there is no way to copy it.
    Resource,
    /// A state changed, and there is no way to copy it.
    State,
    /// A resource changed that is tied to the main thread.
    NonSendResource,
    /// A value changed, and only its reflected fields could be put back.
    IgnoredFields,
    /// An entity had to be respawned, and this type cannot be searched for its old id.
    StaleEntity,
    /// An observer was despawned, or no longer watches an entity that had to be respawned.
    Observer,
    /// Assets of a type that is not reflected were added, changed or removed.
    Asset,
    /// An asset changed that was too large to copy.
    LargeAsset,
}

impl LossKind {
    /// What happened to the types of this kind.
    pub fn problem(self) -> &'static str {
        match self {
            Self::Component | Self::Resource | Self::State | Self::NonSendResource => {
                "changed and cannot be copied"
            }
            Self::IgnoredFields => "came back without the fields that reflection ignores",
            Self::StaleEntity => "may hold the old id of a respawned entity",
            Self::Observer => "is an observer that was lost",
            Self::Asset => "may have changed and cannot be copied",
            Self::LargeAsset => "changed and was too large to copy",
        }
    }

    /// What makes the types of this kind come back next time.
    pub fn fix(self) -> &'static str {
        match self {
            Self::Component => "derive `Clone` or `Reflect`",
            Self::Resource => {
                "derive `Reflect` with `#[reflect(Resource)]`, \
                 or call `app.restore_by_clone::<T>()`"
            }
            Self::State => "derive `Reflect` and call `app.register_type_mutable_state::<T>()`",
            Self::NonSendResource => "keep what matters in an ordinary resource",
            Self::IgnoredFields => "derive `Clone` and add `#[reflect(Clone)]`",
            Self::StaleEntity => "derive `Reflect`",
            Self::Observer => {
                "give each entity an observer of its own, and let it go with the entity"
            }
            Self::Asset => "derive `Reflect` and call `app.register_asset_reflect::<T>()`",
            Self::LargeAsset => "have the game change a copy of it",
        }
    }
}

impl Loss {
    /// A loss of the type with this full name.
    pub fn new(kind: LossKind, full_name: &str) -> Self {
        let name = ShortName(full_name).to_string();
        Self { kind, name }
    }

    pub(super) fn of(kind: LossKind, world: &World, id: ComponentId) -> Self {
        let name = world.components().get_name(id);
        Self::new(kind, &name.map(|it| it.to_string()).unwrap_or_default())
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, name } = self;
        write!(f, "`{name}` {}: {}", kind.problem(), kind.fix())
    }
}
