//! Attributes that say how the inspector shows a field. They are plain data, so they compile in a
//! build without the editor.
//!
//! ```
//! use backstage_runtime::prelude::*;
//! use bevy::prelude::*;
//!
//! #[derive(Component, Reflect, Default)]
//! #[reflect(Component, Default)]
//! struct Turret {
//!     /// A doc comment is the tooltip.
//!     #[reflect(@FieldHeader("Aim"), @InRange(0.0, 50.0), @InUnit("m"))]
//!     reach: f32,
//!     #[reflect(@InDegrees, @StepSize(5.0))]
//!     spread: f32,
//!     #[reflect(@SpaceAbove(8.0))]
//!     fires_bursts: bool,
//!     #[reflect(@ShowWhen::new(|it: &Turret| it.fires_bursts))]
//!     burst: u8,
//!     #[reflect(@Foldout("Debugging"), @ReadOnlyField, @RuntimeOnly)]
//!     shots_fired: u32,
//! }
//! ```
//!
//! What an attribute says about a value also holds for the items of a list, the content of an
//! option and the axes of a vector.

use std::{any::Any, fmt::Display, sync::Arc};

use bevy::prelude::*;

pub use backstage_scene::RuntimeOnly;

/// The least and the most that can be entered. A plain range such as `@0.0..=1.0` works too.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct InRange(pub f64, pub f64);

impl InRange {
    /// With no upper limit.
    pub const fn at_least(least: f64) -> Self {
        Self(least, f64::INFINITY)
    }

    /// With no lower limit.
    pub const fn at_most(most: f64) -> Self {
        Self(f64::NEG_INFINITY, most)
    }
}

/// Rounds what is dragged or typed to a multiple of this.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct StepSize(pub f64);

/// The tooltip, in place of the field's doc comment.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldTooltip(pub &'static str);

/// A heading above the field.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldHeader(pub &'static str);

/// A gap above the field, in logical pixels.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub struct SpaceAbove(pub f32);

/// Leaves a field, or a whole component, out of the inspector. It is still saved.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HideInInspector;

/// Shows a field, or all fields of a type, without letting the user change it.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOnlyField;

/// Gives a text several lines, in which Enter starts a new one.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Multiline;

/// Shows radians as degrees. An [`InRange`] or a [`StepSize`] beside it is in degrees too.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InDegrees;

/// Shows a `Vec3`, a `Vec4`, or an array of three or four `f32`s or `u8`s as a colour.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsColor {
    /// The channels are sRGB, as in an image or a hex code.
    Srgb,
    /// The channels are linear, as in a shader.
    Linear,
}

/// Puts the fields with this title into a section that starts folded.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Foldout(pub &'static str);

/// A unit after the number, such as `m/s`.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub struct InUnit(pub &'static str);

/// Shows a field only while a condition holds.
#[derive(Reflect, Clone)]
#[reflect(opaque)]
pub struct ShowWhen(Arc<dyn Fn(&dyn Any) -> bool + Send + Sync>);

impl ShowWhen {
    /// `T` is the struct or enum that has the field. With any other type the field always shows.
    pub fn new<T: Any>(condition: impl Fn(&T) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(move |owner| {
            owner.downcast_ref().is_none_or(&condition)
        }))
    }

    /// Whether the field of this value is shown.
    pub fn holds_for(&self, owner: &dyn Any) -> bool {
        (self.0)(owner)
    }
}

/// Has the user choose a field's value from a list that is made while the game runs.
///
/// ```
/// # use backstage_runtime::prelude::*;
/// # use bevy::prelude::*;
/// #[derive(Resource)]
/// struct Items(Vec<String>);
///
/// #[derive(Component, Reflect)]
/// struct Chest {
///     #[reflect(@DropdownOf::new(|world| world.resource::<Items>().0.clone()))]
///     loot: String,
/// }
/// ```
#[derive(Reflect, Clone)]
#[reflect(opaque)]
pub struct DropdownOf {
    choices: Arc<dyn Fn(&World) -> Vec<(String, Box<dyn Reflect>)> + Send + Sync>,
    kind: std::any::TypeId,
}

impl DropdownOf {
    /// A list of values of the field's type, each shown as it prints.
    pub fn new<T: Reflect + Display>(
        choices: impl Fn(&World) -> Vec<T> + Send + Sync + 'static,
    ) -> Self {
        Self::labelled(move |world| {
            let choices = choices(world).into_iter();
            choices.map(|it| (it.to_string(), it)).collect()
        })
    }

    /// A list of values of the field's type, each with the words for it.
    pub fn labelled<T: Reflect>(
        choices: impl Fn(&World) -> Vec<(String, T)> + Send + Sync + 'static,
    ) -> Self {
        let boxed = |(label, value): (String, T)| (label, Box::new(value) as Box<dyn Reflect>);
        Self {
            choices: Arc::new(move |world| choices(world).into_iter().map(boxed).collect()),
            kind: std::any::TypeId::of::<T>(),
        }
    }

    /// The list as it is now.
    pub fn choices(&self, world: &World) -> Vec<(String, Box<dyn Reflect>)> {
        (self.choices)(world)
    }

    /// Whether it lists values of this one's type.
    pub fn is_for(&self, value: &dyn PartialReflect) -> bool {
        (value.get_represented_type_info()).is_some_and(|it| it.type_id() == self.kind)
    }
}
