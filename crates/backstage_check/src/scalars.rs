//! Numbers, truth values and strings.

use backstage_format::Value;

use crate::Data;

/// None if `ty` is not one of those. The error says what was expected.
pub(crate) fn read(ty: &str, value: &Value) -> Option<Result<Data, String>> {
    macro_rules! literal {
        (floats: $($float:ty),*; integers: $($integer:ty),*) => {
            match ty {
                $(stringify!($float) => (value.as_float::<$float>().filter(|it| it.is_finite()))
                    .map(|it| format!("{it:?}"))
                    .ok_or_else(|| "a finite number, such as `1.5`".to_owned()),)*
                $(stringify!($integer) => (value.as_digits())
                    .and_then(|(digits, radix)| Some(<$integer>::from_str_radix(&digits, radix).ok()?.to_string()))
                    .ok_or_else(|| format!("a whole number from {} to {}", <$integer>::MIN, <$integer>::MAX)),)*
                "bool" => (value.text().parse::<bool>())
                    .map(|it| it.to_string())
                    .map_err(|_| "`true` or `false`".to_owned()),
                "alloc::string::String" => {
                    let text = value.as_str().map(|it| Data::Text(it.into()));
                    return Some(text.ok_or_else(|| "text in double quotes".to_owned()));
                }
                _ => return None,
            }
        };
    }
    let literal = literal!(floats: f32, f64; integers: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    Some(literal.map(Data::Literal))
}
