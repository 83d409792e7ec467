//! The numbers that the GPU gets of a system: within limits, and with each particle given its slot.

use bevy::prelude::*;

use super::{EmitterShape, ParticleSystem};

/// As in `particles.wgsl`.
pub(super) const SAMPLES: usize = 25;
pub(super) const MOST_BURSTS: usize = 8;

/// A number that a shader can work with, whatever a file or a game has given.
fn within(value: f32, least: f32, most: f32) -> f32 {
    if value.is_nan() {
        least.max(0.0)
    } else {
        value.clamp(least, most)
    }
}

fn finite(value: Vec4) -> Vec4 {
    value.map(|it| within(it, -1e9, 1e9))
}

impl ParticleSystem {
    /// The most particles that an emitter has room for.
    pub const MOST_PARTICLES: u32 = 1 << 18;

    pub(super) fn cycle(&self) -> f32 {
        within(self.duration, 0.01, 3600.0)
    }

    fn longest_life(&self) -> f32 {
        within(self.lifetime, 0.01, 3600.0)
    }

    /// The seconds from its start until the last particle of its first cycle is gone.
    pub fn length(&self) -> f32 {
        let bursts = self
            .bursts
            .iter()
            .take(MOST_BURSTS)
            .map(|it| within(it.time, 0.0, self.cycle()));
        bursts.fold(if self.rate > 0.0 { self.cycle() } else { 0.0 }, f32::max)
            + self.longest_life()
    }

    /// How many particles can be alive at once. Beyond [`Self::MOST_PARTICLES`], some are not drawn.
    pub fn room_needed(&self) -> u32 {
        self.slots(self.rate).0
    }

    /// Its rate, lowered until the stream fits in the room that the bursts leave.
    fn fitting_rate(&self) -> f32 {
        let rate = within(self.rate, 0.0, 1e6);
        let room = Self::MOST_PARTICLES.saturating_sub(self.slots(0.0).0.saturating_add(2));
        rate * (room as f32 / self.slots(rate).1.max(1.0)).min(1.0)
    }

    /// A slot serves one particle after another, and the last is gone before the next is born. Returns
    /// how many there are in all, the steady stream's, and each burst's time, count, overlap and end.
    fn slots(&self, rate: f32) -> (u32, f32, [Vec4; MOST_BURSTS]) {
        let (cycle, life) = (self.cycle(), self.longest_life());
        let emitting = if self.is_looping {
            life
        } else {
            life.min(cycle)
        };
        let stream = (within(rate, 0.0, 1e6) * emitting).ceil();
        let overlap = if self.is_looping {
            (life / cycle).ceil()
        } else {
            1.0
        };
        let (mut bursts, mut end) = ([Vec4::ZERO; MOST_BURSTS], stream);
        for (slot, burst) in bursts.iter_mut().zip(&self.bursts) {
            end += burst.count as f32 * overlap;
            *slot = Vec4::new(
                within(burst.time, 0.0, cycle),
                burst.count as f32,
                overlap,
                end,
            );
        }
        (end as u32, stream, bursts)
    }

    /// Those of the effect that change only with the system, by name.
    pub(super) fn properties(&self) -> Vec<(String, Vec4)> {
        let ((_, stream, bursts), share) =
            (self.slots(self.fitting_rate()), |it| within(it, 0.0, 1.0));
        let shape = match self.shape {
            EmitterShape::Point => Vec4::ZERO,
            EmitterShape::Sphere { radius } => Vec3::splat(radius).extend(1.0),
            EmitterShape::Disc { radius } => Vec3::splat(radius).extend(2.0),
            EmitterShape::Box { size } => size.extend(3.0),
        };
        let spread = within(self.spread, 0.0, 180.0).to_radians().cos();
        let named = [
            (
                "emission",
                Vec4::new(
                    self.fitting_rate(),
                    stream,
                    self.cycle(),
                    self.is_looping.into(),
                ),
            ),
            ("shape", shape),
            (
                "start",
                Vec4::new(
                    self.longest_life(),
                    self.speed,
                    self.size.max(0.0),
                    self.spin.to_radians(),
                ),
            ),
            (
                "variation",
                Vec4::new(
                    share(self.lifetime_variation),
                    share(self.speed_variation),
                    share(self.size_variation),
                    0.0,
                ),
            ),
            (
                "aim",
                Vec4::new(
                    spread,
                    self.is_radial.into(),
                    self.swirl.to_radians(),
                    self.turbulence,
                ),
            ),
            ("forces", self.gravity.extend(within(self.drag, 0.0, 1e3))),
            ("look", Vec4::new(self.stretch.max(0.0), 0.0, 0.0, 0.0)),
        ];
        let mut all = Vec::from_iter(named.map(|(name, value)| (name.to_owned(), value)));
        all.extend(
            (0..)
                .zip(bursts)
                .map(|(index, it)| (format!("burst{index}"), it)),
        );
        let [size, speed] = [&self.size_curve, &self.speed_curve]
            .map(|it| crate::curves::KeyCurve::from_iter(it.keys.clone()));
        for index in 0..SAMPLES {
            let at = index as f32 / (SAMPLES - 1) as f32;
            let color = LinearRgba::from(self.color.sample(at));
            let [size, speed] = [&size, &speed].map(|it| it.sample(at).unwrap_or(1.0));
            all.push((
                format!("color{index}"),
                (color.to_vec3() * self.brightness)
                    .max(Vec3::ZERO)
                    .extend(share(color.alpha)),
            ));
            all.push((
                format!("factors{index}"),
                Vec4::new(size.max(0.0), speed, 0.0, 0.0),
            ));
        }
        all.iter_mut().for_each(|it| it.1 = finite(it.1));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Burst, *};

    #[test]
    fn there_is_a_slot_for_each_particle_that_can_be_alive() {
        let mut system = ParticleSystem {
            duration: 1.0,
            lifetime: 2.5,
            rate: 10.0,
            bursts: vec![Burst {
                time: 0.5,
                count: 4,
            }],
            ..default()
        };
        assert_eq!((system.room_needed(), system.length()), (25 + 3 * 4, 3.5));
        (system.is_looping, system.rate) = (false, 0.0);
        assert_eq!((system.room_needed(), system.length()), (4, 3.0));
        system.rate = 1e6;
        let most = ParticleSystem::MOST_PARTICLES;
        assert!((most - 4..=most).contains(&system.slots(system.fitting_rate()).0));
    }

    #[test]
    fn no_number_of_a_system_reaches_the_gpu_that_it_cannot_take() {
        for odd in [f32::NAN, f32::INFINITY, -1e38, 0.0] {
            let mut system = ParticleSystem {
                bursts: vec![
                    Burst {
                        time: odd,
                        count: u32::MAX
                    };
                    20
                ],
                shape: EmitterShape::Box {
                    size: Vec3::splat(odd),
                },
                ..default()
            };
            for index in 0..system.field_len() {
                system.field_at_mut(index).map(|it| it.try_apply(&odd));
            }
            let properties = system.properties();
            assert!(
                properties.iter().all(|it| it.1.is_finite()) && system.length().is_finite(),
                "{odd}"
            );
            assert_eq!(
                properties.len(),
                ParticleSystem::default().properties().len()
            );
        }
    }
}
