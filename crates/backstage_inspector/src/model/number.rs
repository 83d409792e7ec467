//! Numbers of every type as a field shows and takes them, and rotations as angles.

use std::time::Duration;

use bevy::prelude::*;

use super::formula::{Turn, evaluate};

pub(crate) const AXES: [&str; 4] = ["X", "Y", "Z", "W"];

/// The order in which a rotation's angles apply: yaw, pitch, roll.
const EULER: EulerRot = EulerRot::YXZ;

pub(crate) fn degrees_of(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EULER);
    Vec3::new(x, y, z).map(|it| (it.to_degrees() * 1000.0).round() / 1000.0)
}

pub(crate) fn rotation_of(degrees: Vec3) -> Quat {
    let radians = degrees.map(f32::to_radians);
    Quat::from_euler(EULER, radians.y, radians.x, radians.z)
}

/// Many triples of angles give one rotation. This keeps to `known` for as long as that is one.
pub(crate) fn degrees_like(known: Option<Vec3>, rotation: Quat) -> Vec3 {
    (known.filter(|it| rotation_of(*it).abs_diff_eq(rotation, 1e-6)))
        .unwrap_or_else(|| degrees_of(rotation))
}

/// Calls a macro with the integer types.
macro_rules! with_integers {
    ($then:ident) => {
        $then!(i32, u32, usize, u8, i8, i16, u16, i64, u64, isize)
    };
}
pub(crate) use with_integers;

/// A number without its type. Whole ones are kept apart, since an `f64` cannot hold every `u64`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    /// The number that a value is, with the limits of its type. A `Duration` is its seconds, and a
    /// `Rot2` its degrees.
    pub fn of(value: &dyn PartialReflect) -> Option<(Self, Scale)> {
        let real = |number, least, most| Some((Self::Real(number), Scale::between(least, most)));
        if let Some(it) = value.try_downcast_ref::<f32>() {
            return real(f64::from(*it), f32::MIN.into(), f32::MAX.into());
        }
        macro_rules! read {
            ($($kind:ty),*) => {$(
                if let Some(it) = value.try_downcast_ref::<$kind>() {
                    let scale = Scale::between(<$kind>::MIN as f64, <$kind>::MAX as f64);
                    return Some((Self::Whole(*it as i128), scale));
                }
            )*};
        }
        with_integers!(read);
        if let Some(it) = value.try_downcast_ref::<Duration>() {
            return real(it.as_secs_f64(), 0.0, 1e18);
        }
        if let Some(it) = value.try_downcast_ref::<Rot2>() {
            return real(it.as_degrees().into(), -1e6, 1e6);
        }
        real(*value.try_downcast_ref()?, f64::MIN, f64::MAX)
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Whole(it) => it as f64,
            Self::Real(it) => it,
        }
    }

    /// Writes it into a value that [`Self::of`] can read.
    pub fn write(self, value: &mut dyn PartialReflect) {
        macro_rules! write_whole {
            ($($kind:ty),*) => {$(
                if let (Some(slot), Self::Whole(it)) = (value.try_downcast_mut::<$kind>(), self) {
                    *slot = it.clamp(<$kind>::MIN as i128, <$kind>::MAX as i128) as $kind;
                }
            )*};
        }
        with_integers!(write_whole);
        let real = self.to_f64();
        if let Some(slot) = value.try_downcast_mut::<f32>() {
            *slot = real as f32;
        } else if let Some(slot) = value.try_downcast_mut::<f64>() {
            *slot = real;
        } else if let Some(slot) = value.try_downcast_mut::<Rot2>() {
            *slot = Rot2::degrees(real as f32);
        } else if let Some(slot) = value.try_downcast_mut::<Duration>() {
            *slot = Duration::try_from_secs_f64(real).unwrap_or_default();
        }
    }
}

/// How a field's number relates to the stored one. The limits and the step are in shown units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub least: f64,
    pub most: f64,
    pub step: Option<f64>,
    /// Shown units for each stored one.
    pub factor: f64,
}

impl Scale {
    pub fn between(least: f64, most: f64) -> Self {
        Self {
            least,
            most,
            step: None,
            factor: 1.0,
        }
    }

    /// Tightens the limits. They may come from a game, in the wrong order or as NaN.
    pub fn limit(&mut self, least: f64, most: f64) {
        let (least, most) = if least > most {
            (most, least)
        } else {
            (least, most)
        };
        self.least = self.least.max(least).min(self.most);
        self.most = self.most.min(most).max(self.least);
    }

    pub fn shown(&self, stored: Number) -> f64 {
        stored.to_f64() * self.factor
    }

    /// The number to store in place of `old`, for one that the user has chosen.
    pub fn stored(&self, shown: f64, old: Number) -> Number {
        let stepped = self
            .step
            .map_or(shown, |step| (shown / step).round() * step);
        let stored = stepped.clamp(self.least, self.most) / self.factor;
        match old {
            Number::Whole(_) => Number::Whole(stored.round() as i128),
            Number::Real(_) => Number::Real(stored),
        }
    }

    /// The number to store in place of `old`, for a text that the user has typed.
    pub fn typed(&self, text: &str, old: Number, turn: Turn) -> Result<Number, String> {
        let shown = evaluate(text, self.shown(old), turn)?;
        let stored = self.stored(shown, old);
        Ok(match (stored, text.trim().parse()) {
            (Number::Whole(_), Ok(exact)) if stored.to_f64() == shown => Number::Whole(exact),
            _ => stored,
        })
    }

    /// A number as a field shows it: short, and without a trailing zero.
    pub fn format(&self, stored: Number) -> String {
        let value = match stored {
            Number::Whole(it) if self.factor == 1.0 => return it.to_string(),
            _ => self.shown(stored),
        };
        let decimals = match value.abs() {
            ..1e-6 => return "0".into(),
            ..0.01 => 6,
            ..100.0 => 3,
            ..1e9 => 2,
            _ => return format!("{value:.2e}"),
        };
        let text = format!("{value:.decimals$}");
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_whole_ones_exact() {
        let scale = Scale::between(f64::MIN, f64::MAX);
        let shown = [0.0, -0.0, 100.0, 1.23456, 0.0005, -4e-8, 3e20]
            .map(|it| scale.format(Number::Real(it)));
        assert_eq!(shown, ["0", "0", "100", "1.235", "0.0005", "0", "3.00e20"]);

        let mut seed = 0_u64;
        let (old, scale) = Number::of(&seed).unwrap();
        scale
            .typed("9007199254740993", old, default())
            .unwrap()
            .write(&mut seed);
        assert_eq!(seed, 9_007_199_254_740_993);
        scale.typed("-4", old, default()).unwrap().write(&mut seed);
        assert_eq!(seed, 0);
    }
}
