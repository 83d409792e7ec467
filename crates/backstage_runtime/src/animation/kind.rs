//! The values that a track can hold, each as up to four numbers.

use bevy::prelude::*;

const EULER: EulerRot = EulerRot::YXZ;

/// What a track's field holds.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub enum TrackKind {
    /// A float or an integer, which is rounded.
    #[default]
    Number,
    /// A `Vec2`.
    Vec2,
    /// A `Vec3` or a `Vec3A`.
    Vec3,
    /// A `Vec4`.
    Vec4,
    /// A `Color`, an `Srgba` or a `LinearRgba`, keyed in sRGB.
    Color,
    /// A `Quat`, keyed as the inspector's angles in degrees. They can go past a full turn.
    Rotation,
    /// A `Rot2`, keyed in degrees.
    Angle,
    /// A `bool` or a `Visibility`, which is on from 0.5 and changes only at its keys.
    Flag,
}

/// Evaluates `$body` with `$it` as whichever type of number the field is.
macro_rules! as_number {
    ($field:ident.$cast:ident, |$it:ident| $body:expr) => {
        as_number!($field.$cast, |$it| $body, f32 f64 u8 u16 u32 u64 usize i8 i16 i32 i64 isize)
    };
    ($field:ident.$cast:ident, |$it:ident| $body:expr, $($ty:ty)*) => {
        None$(.or_else(|| $field.$cast::<$ty>().map(|$it| $body)))*
    };
}

impl TrackKind {
    /// The names of its channels. A single one has none.
    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::Number | Self::Angle | Self::Flag => &[""],
            Self::Vec2 => &["X", "Y"],
            Self::Vec3 | Self::Rotation => &["X", "Y", "Z"],
            Self::Vec4 => &["X", "Y", "Z", "W"],
            Self::Color => &["R", "G", "B", "A"],
        }
    }

    /// The kind of a field and its channels, if a track can hold it.
    pub fn read(field: &dyn PartialReflect) -> Option<(Self, Vec4)> {
        fn get<T: Reflect + Copy>(field: &dyn PartialReflect) -> Option<T> {
            field.try_downcast_ref().copied()
        }
        let single = |kind, value| (kind, Vec4::new(value, 0.0, 0.0, 0.0));
        let flag = get(field).or_else(|| Some(get::<Visibility>(field)? != Visibility::Hidden));
        let color = (get::<Color>(field).map(Srgba::from))
            .or_else(|| get(field))
            .or_else(|| get::<LinearRgba>(field).map(Srgba::from));
        let vector = get(field).or_else(|| get::<Vec3A>(field).map(Vec3::from));
        let angles = get::<Quat>(field).map(|it| {
            let (y, x, z) = it.to_euler(EULER);
            Vec3::new(x, y, z).map(f32::to_degrees)
        });
        (as_number!(field.try_downcast_ref, |it| *it as _))
            .map(|it: f32| single(Self::Number, it))
            .or(flag.map(|it| single(Self::Flag, f32::from(it))))
            .or(get::<Rot2>(field).map(|it| single(Self::Angle, it.as_degrees())))
            .or(get::<Vec2>(field).map(|it| (Self::Vec2, it.extend(0.0).extend(0.0))))
            .or(vector.map(|it| (Self::Vec3, it.extend(0.0))))
            .or(get(field).map(|it| (Self::Vec4, it)))
            .or(color.map(|it| (Self::Color, it.to_vec4())))
            .or(angles.map(|it| (Self::Rotation, it.extend(0.0))))
    }

    /// Gives a field these channels. One of another kind is left as it is.
    pub fn write(self, field: &mut dyn PartialReflect, channels: Vec4) {
        self.write_blended(field, self.to_blended(channels));
    }

    /// The form in which clips are blended: for a rotation its quaternion, and else the channels.
    pub(super) fn to_blended(self, channels: Vec4) -> Vec4 {
        let [x, y, z, _] = channels.map(f32::to_radians).to_array();
        match self {
            Self::Rotation => Quat::from_euler(EULER, y, x, z).into(),
            _ => channels,
        }
    }

    pub(super) fn write_blended(self, field: &mut dyn PartialReflect, value: Vec4) {
        fn set<T: Reflect>(field: &mut dyn PartialReflect, value: T) {
            if let Some(field) = field.try_downcast_mut() {
                *field = value;
            }
        }
        match self {
            Self::Number => {
                let is_float = field.represents::<f32>() || field.represents::<f64>();
                let number = if is_float { value.x } else { value.x.round() };
                let _ = as_number!(field.try_downcast_mut, |it| *it = number as _);
            }
            Self::Vec2 => set(field, value.xy()),
            Self::Vec3 => {
                set(field, value.xyz());
                set(field, Vec3A::from_vec4(value));
            }
            Self::Vec4 => set(field, value),
            Self::Color => {
                let color = Srgba::from_vec4(value);
                set(field, color);
                set(field, Color::from(color));
                set(field, LinearRgba::from(color));
            }
            Self::Rotation => set(field, Quat::from_vec4(value.normalize_or(Vec4::W))),
            Self::Angle => set(field, Rot2::degrees(value.x)),
            Self::Flag => {
                let is_on = value.x >= 0.5;
                set(field, is_on);
                match is_on {
                    true => set(field, Visibility::Inherited),
                    false => set(field, Visibility::Hidden),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_reads_what_it_has_written() {
        let fields: [(Box<dyn Reflect>, _, _); 10] = [
            (Box::new(0.0_f64), TrackKind::Number, [1.5, 0.0, 0.0, 0.0]),
            (Box::new(0_usize), TrackKind::Number, [7.0, 0.0, 0.0, 0.0]),
            (Box::new(Vec2::ONE), TrackKind::Vec2, [1.0, 2.0, 0.0, 0.0]),
            (Box::new(Vec3A::ONE), TrackKind::Vec3, [1.0, 2.0, 3.0, 0.0]),
            (Box::new(Vec4::ONE), TrackKind::Vec4, [1.0, 2.0, 3.0, 4.0]),
            (
                Box::new(Color::WHITE),
                TrackKind::Color,
                [0.1, 0.2, 0.3, 0.4],
            ),
            (
                Box::new(LinearRgba::RED),
                TrackKind::Color,
                [2.0, 0.2, 0.3, 1.0],
            ),
            (
                Box::new(Quat::IDENTITY),
                TrackKind::Rotation,
                [10.0, 120.0, 30.0, 0.0],
            ),
            (
                Box::new(Rot2::IDENTITY),
                TrackKind::Angle,
                [-45.0, 0.0, 0.0, 0.0],
            ),
            (
                Box::new(Visibility::Hidden),
                TrackKind::Flag,
                [1.0, 0.0, 0.0, 0.0],
            ),
        ];
        for (mut field, kind, channels) in fields {
            kind.write(field.as_partial_reflect_mut(), channels.into());
            let (found, read) = TrackKind::read(field.as_partial_reflect()).unwrap();
            assert!(
                found == kind && read.abs_diff_eq(channels.into(), 1e-3),
                "{field:?}"
            );
        }
    }

    #[test]
    fn an_integer_is_rounded_into_its_range_and_another_kind_is_left_alone() {
        let mut byte = 0_u8;
        for (number, expected) in [(1.6, 2), (-3.0, 0), (900.0, 255)] {
            TrackKind::Number.write(&mut byte, Vec4::splat(number));
            TrackKind::Flag.write(&mut byte, Vec4::ONE);
            assert_eq!(byte, expected);
        }
    }
}
