//! A number that changes from key to key, and a colour that does so from stop to stop.

use bevy::prelude::*;

/// How a curve passes through a key.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub enum Tangent {
    /// Smoothly, and never past the values of its neighbours. It is level at the ends of the curve.
    #[default]
    Auto,
    /// Straight at its neighbours.
    Linear,
    /// The value holds until the next key.
    Stepped,
    /// With these slopes, as a change of value in a unit of time.
    Free {
        /// Before the key.
        incoming: f32,
        /// After the key.
        outgoing: f32,
    },
}

/// A value at a time.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct Key {
    /// Its time.
    pub time: f32,
    /// Its value.
    pub value: f32,
    /// How the curve passes through it.
    pub tangent: Tangent,
}

impl Key {
    /// A key with an automatic tangent.
    pub fn new(time: f32, value: f32) -> Self {
        Self {
            time,
            value,
            tangent: Tangent::Auto,
        }
    }

    /// The same with another tangent.
    #[must_use]
    pub fn with_tangent(self, tangent: Tangent) -> Self {
        Self { tangent, ..self }
    }
}

/// Keys, joined by cubic Hermite segments. Outside them it holds the nearest one's value.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct KeyCurve {
    /// In the order of their times. After changing a time, [`tidy`](Self::tidy) restores that.
    pub keys: Vec<Key>,
}

impl FromIterator<Key> for KeyCurve {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let mut curve = Self {
            keys: Vec::from_iter(keys),
        };
        curve.tidy();
        curve
    }
}

impl KeyCurve {
    /// Sorts the keys and drops those that are not finite. Of several at one time, the last stays.
    pub fn tidy(&mut self) {
        self.keys
            .retain(|it| it.time.is_finite() && it.value.is_finite());
        if !self.keys.is_sorted_by(|a, b| a.time < b.time) {
            self.keys.reverse();
            self.keys.sort_by(|a, b| a.time.total_cmp(&b.time));
            self.keys.dedup_by_key(|it| it.time);
        }
    }

    /// The position of the last key that is not after `time`, or else of the first.
    pub fn index_at(&self, time: f32) -> usize {
        let after = self.keys.partition_point(|it| it.time <= time);
        after.saturating_sub(1)
    }

    /// The value at a time, unless there is no key.
    pub fn sample(&self, time: f32) -> Option<f32> {
        let index = self.index_at(time);
        let from = self.keys.get(index)?;
        let moves = time > from.time && from.tangent != Tangent::Stepped;
        let Some(to) = self.keys.get(index + 1).filter(|_| moves) else {
            return Some(from.value);
        };
        let (span, rise) = (to.time - from.time, to.value - from.value);
        let [leaving, arriving] = [self.slopes(index)[1], self.slopes(index + 1)[0]];
        let (done, left) = ((time - from.time) / span, (to.time - time) / span);
        let bend = left * (leaving * span - rise) - done * (arriving * span - rise);
        let value = from.value + done * (rise + left * bend);
        Some(if value.is_finite() { value } else { from.value })
    }

    /// The slopes before and after the key at a position.
    pub fn slopes(&self, index: usize) -> [f32; 2] {
        let chord = |from: usize| match self.keys.get(from..) {
            Some([a, b, ..]) => (b.value - a.value) / (b.time - a.time),
            _ => 0.0,
        };
        let (before, after) = (index.checked_sub(1).map_or(0.0, chord), chord(index));
        match self.keys.get(index).map(|it| it.tangent) {
            // The harmonic mean is at most twice either chord, which rules out an overshoot.
            Some(Tangent::Auto) if before * after > 0.0 => {
                [2.0 / (before.recip() + after.recip()); 2]
            }
            Some(Tangent::Auto) | None => [0.0; 2],
            Some(Tangent::Linear) => [before, after],
            Some(Tangent::Stepped) => [before, 0.0],
            Some(Tangent::Free { incoming, outgoing }) => [incoming, outgoing],
        }
    }
}

/// A colour at a place of a [`ColorGradient`].
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct GradientStop {
    /// From 0 to 1.
    pub at: f32,
    /// Its colour.
    pub color: Srgba,
}

impl GradientStop {
    /// A colour at a place.
    pub fn new(at: f32, color: impl Into<Srgba>) -> Self {
        let color = color.into();
        Self { at, color }
    }
}

/// Colours that blend into one another in sRGB. Outside them it holds the nearest, and without any it is white.
#[derive(Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Default, Clone, PartialEq)]
#[non_exhaustive]
pub struct ColorGradient {
    /// In any order.
    pub stops: Vec<GradientStop>,
}

impl ColorGradient {
    /// The colour at a place.
    pub fn sample(&self, at: f32) -> Srgba {
        let by_place = |a: &&GradientStop, b: &&GradientStop| a.at.total_cmp(&b.at);
        let before = self.stops.iter().filter(|it| it.at <= at).max_by(by_place);
        let after = self.stops.iter().filter(|it| it.at > at).min_by(by_place);
        match before.zip(after) {
            Some((from, to)) => from
                .color
                .mix(&to.color, (at - from.at) / (to.at - from.at)),
            None => before.or(after).map_or(Srgba::WHITE, |it| it.color),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(tangent: Tangent) -> KeyCurve {
        let keys = [Key::new(1.0, 10.0), Key::new(3.0, 20.0)];
        keys.map(|it| it.with_tangent(tangent))
            .into_iter()
            .collect()
    }

    #[test]
    fn each_tangent_gives_its_own_way_between_two_keys() {
        let free = Tangent::Free {
            incoming: 0.0,
            outgoing: 16.0,
        };
        for (tangent, value) in [
            (Tangent::Auto, 11.5625),
            (Tangent::Linear, 12.5),
            (Tangent::Stepped, 10.0),
            (free, 16.0625),
        ] {
            let samples = [0.0, 1.0, 1.5, 3.0, 9.0].map(|it| ramp(tangent).sample(it).unwrap());
            assert_eq!(samples, [10.0, 10.0, value, 20.0, 20.0], "{tangent:?}");
        }
        assert_eq!(KeyCurve::default().sample(0.0), None);
    }

    #[test]
    fn automatic_tangents_never_overshoot() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let key = |_| Key::new(random.f32(), random.f32());
            let curve = KeyCurve::from_iter((0..6).map(key));
            for pair in curve.keys.windows(2) {
                let time = pair[0].time.lerp(pair[1].time, random.f32());
                let value = curve.sample(time).unwrap();
                assert!((value - pair[0].value) * (value - pair[1].value) < 1e-6);
            }
        }
    }

    #[test]
    fn a_gradient_blends_between_its_stops_in_any_order() {
        let stops = vec![
            GradientStop::new(0.75, Srgba::BLUE),
            GradientStop::new(0.25, Srgba::RED),
        ];
        let samples = [0.0, 0.5, 1.0].map(|it| {
            ColorGradient {
                stops: stops.clone(),
            }
            .sample(it)
        });
        assert_eq!(
            samples,
            [Srgba::RED, Srgba::rgb(0.5, 0.0, 0.5), Srgba::BLUE]
        );
    }

    #[test]
    fn keys_are_sorted_and_the_last_at_a_time_stays() {
        let keys = [(2.0, 1.0), (f32::NAN, 2.0), (1.0, 3.0), (2.0, 4.0)];
        let curve = KeyCurve::from_iter(keys.map(|(time, value)| Key::new(time, value)));
        assert_eq!(curve.keys, [Key::new(1.0, 3.0), Key::new(2.0, 4.0)]);
    }
}
