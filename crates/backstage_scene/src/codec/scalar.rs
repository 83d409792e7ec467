//! Numbers, truth values and strings.

use std::any::TypeId;

use backstage_format::{Value, quote};
use bevy::prelude::*;

macro_rules! with_integers {
    ($apply:ident) => {
        $apply!(
            u32, i32, usize, u8, u64, i64, u16, i16, i8, isize, u128, i128
        )
    };
}

/// `None` if `id` is not the type of a scalar.
pub(super) fn read(id: TypeId, value: &Value) -> Option<Result<Box<dyn PartialReflect>, String>> {
    fn boxed<T: PartialReflect>(
        read: Option<T>,
        expected: impl FnOnce() -> String,
    ) -> Result<Box<dyn PartialReflect>, String> {
        read.map(|read| Box::new(read).into_partial_reflect())
            .ok_or_else(expected)
    }
    let finite = || "a finite number, such as `1.5`".to_owned();
    if id == TypeId::of::<f32>() {
        return Some(boxed(
            value.as_float::<f32>().filter(|number| number.is_finite()),
            finite,
        ));
    }
    if id == TypeId::of::<f64>() {
        return Some(boxed(
            value.as_float::<f64>().filter(|number| number.is_finite()),
            finite,
        ));
    }
    if id == TypeId::of::<bool>() {
        return Some(boxed(value.text().parse::<bool>().ok(), || {
            "`true` or `false`".to_owned()
        }));
    }
    if id == TypeId::of::<String>() {
        return Some(boxed(value.as_str().map(String::from), || {
            "text in double quotes".to_owned()
        }));
    }
    macro_rules! read_integers {
        ($($ty:ty),*) => {$(
            if id == TypeId::of::<$ty>() {
                let number = value.as_digits().and_then(|(digits, radix)| <$ty>::from_str_radix(&digits, radix).ok());
                return Some(boxed(number, || format!("a whole number from {} to {}", <$ty>::MIN, <$ty>::MAX)));
            }
        )*};
    }
    with_integers!(read_integers);
    None
}

/// `None` if `value` is not a scalar.
pub(super) fn write(value: &dyn Reflect) -> Option<Result<String, String>> {
    macro_rules! write_floats {
        ($($ty:ty),*) => {$(
            if let Some(number) = value.downcast_ref::<$ty>() {
                // `Debug` gives the shortest digits that read back exactly, and always marks a float.
                return Some(match number.is_finite() {
                    true => Ok(format!("{number:?}")),
                    false => Err(format!("{number} is not a finite number")),
                });
            }
        )*};
    }
    macro_rules! write_plain {
        ($($ty:ty),*) => {$(
            if let Some(plain) = value.downcast_ref::<$ty>() {
                return Some(Ok(plain.to_string()));
            }
        )*};
    }
    write_floats!(f32, f64);
    write_plain!(bool);
    with_integers!(write_plain);
    value.downcast_ref::<String>().map(|text| Ok(quote(text)))
}
