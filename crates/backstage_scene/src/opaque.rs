//! Text forms for the types that Bevy reflects as opaque values and gives no serde.

use std::ops::{Range, RangeInclusive};

use bevy::{camera::Exposure, prelude::*, reflect::Reflectable};
use serde::{Serialize, de::DeserializeOwned};

use crate::{ComponentAdapter, SceneFileAppExt};

macro_rules! with_bounds {
    ($apply:ident) => {
        $apply!(f32, f64, i32, u32, usize)
    };
}

pub(crate) fn register(app: &mut App) {
    app.register_component_adapter::<ExposureValue>();
    register_ranges(app);
}

/// Every camera has a range in its `ColorGrading`.
fn register_ranges(app: &mut App) {
    fn register<T: Reflectable + FromReflect + Serialize + DeserializeOwned>(app: &mut App) {
        app.register_type::<T>()
            .register_type_data::<T, ReflectSerialize>()
            .register_type_data::<T, ReflectDeserialize>();
    }
    macro_rules! register_for {
        ($($ty:ty),*) => {$(
            register::<Range<$ty>>(app);
            register::<RangeInclusive<$ty>>(app);
        )*};
    }
    with_bounds!(register_for);
}

/// Whether two values are equal, if they are such ranges. Bevy cannot tell.
pub(crate) fn compare_ranges(a: &dyn PartialReflect, b: &dyn PartialReflect) -> Option<bool> {
    fn compare<T: PartialEq + 'static>(
        a: &dyn PartialReflect,
        b: &dyn PartialReflect,
    ) -> Option<bool> {
        Some(a.try_downcast_ref::<T>()? == b.try_downcast_ref::<T>()?)
    }
    macro_rules! compare_for {
        ($($ty:ty),*) => {
            None$(.or_else(|| compare::<Range<$ty>>(a, b).or_else(|| compare::<RangeInclusive<$ty>>(a, b))))*
        };
    }
    with_bounds!(compare_for)
}

/// How much light reaches a camera.
#[derive(Reflect)]
#[reflect(Default)]
pub struct ExposureValue {
    /// The exposure value at ISO 100. Higher is darker.
    pub ev100: f32,
}

impl Default for ExposureValue {
    fn default() -> Self {
        Self {
            ev100: Exposure::default().ev100,
        }
    }
}

impl ComponentAdapter for ExposureValue {
    type Component = Exposure;

    const COMPONENT_PATH: &'static str = "bevy_camera::camera::Exposure";

    fn describe(exposure: &Exposure) -> Result<Self, String> {
        Ok(Self {
            ev100: exposure.ev100,
        })
    }

    fn build(&self) -> Result<Exposure, String> {
        Ok(Exposure { ev100: self.ev100 })
    }
}
