//! The component that plays a particle system, and its clock.

use bevy::prelude::*;

use super::ParticleSystem;
use crate::attributes::{HideInInspector, InRange, InUnit, RuntimeOnly};

/// Emits the particles of a system from its entity, along that's Y. The entity's scale scales them.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default, Clone)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct ParticleEmitter {
    /// The system.
    pub system: Handle<ParticleSystem>,
    /// Off, no particle is born, and the others live on.
    pub is_emitting: bool,
    /// A factor on its time. At zero its particles stand still.
    #[reflect(@InRange::at_least(0.0))]
    pub speed: f32,
    /// Emitters with the same one have the same particles.
    pub seed: u32,
    /// Whether it plays just one cycle, and its entity is despawned with the last particle.
    pub despawns_when_done: bool,
    /// The seconds since it began. Setting it seeks, and zero starts it again.
    #[reflect(@RuntimeOnly, @InUnit("s"))]
    pub time: f32,
    /// The last spans of time in which it did not emit, the latest first.
    #[reflect(@RuntimeOnly, @HideInInspector)]
    pauses: [Vec2; 7],
    /// Whether the first of those goes on.
    #[reflect(@RuntimeOnly, @HideInInspector)]
    is_pausing: bool,
}

impl Default for ParticleEmitter {
    fn default() -> Self {
        Self::new(default())
    }
}

impl ParticleEmitter {
    /// One that plays a system from its start.
    pub fn new(system: Handle<ParticleSystem>) -> Self {
        Self {
            system,
            is_emitting: true,
            speed: 1.0,
            seed: 0,
            despawns_when_done: false,
            time: 0.0,
            pauses: default(),
            is_pausing: false,
        }
    }

    /// The same, for an entity that is there only for that.
    pub fn once(system: Handle<ParticleSystem>) -> Self {
        Self {
            despawns_when_done: true,
            ..Self::new(system)
        }
    }

    fn advance(&mut self, seconds: f32) {
        // After a seek backwards, what was to come is forgotten.
        self.pauses = self.pauses.map(|it| it.min(Vec2::splat(self.time)));
        if !self.is_emitting && !self.is_pausing {
            self.pauses.rotate_right(1);
            let oldest = std::mem::replace(&mut self.pauses[0], Vec2::splat(self.time));
            // Losing a few old particles shows less than gaining some that were never born.
            if oldest.x < oldest.y {
                self.pauses[6].x = oldest.x;
            }
        }
        (self.time, self.is_pausing) = (self.time + seconds, !self.is_emitting);
        if self.is_pausing {
            self.pauses[0].y = self.time;
        }
    }

    /// The spans of birth times whose particles are not drawn.
    pub(super) fn silences(&self, system: &ParticleSystem) -> [Vec2; 8] {
        let end = if !self.is_emitting {
            if self.is_pausing {
                self.pauses[0].x.min(self.time)
            } else {
                self.time
            }
        } else {
            f32::MAX
        };
        let is_cut = self.despawns_when_done && system.is_looping;
        let end = if is_cut { end.min(system.cycle()) } else { end };
        std::array::from_fn(|at| {
            self.pauses
                .get(at)
                .copied()
                .unwrap_or(Vec2::new(end, f32::MAX))
        })
    }
}

/// While this exists, all emitters of a system are drawn as at a time. An editor scrubs with it.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct ParticlePreview {
    /// The system.
    pub system: AssetId<ParticleSystem>,
    /// The seconds since its start.
    pub time: f32,
}

pub(super) fn advance(
    mut commands: Commands,
    mut emitters: Query<(Entity, &mut ParticleEmitter)>,
    systems: Res<Assets<ParticleSystem>>,
    (time, server): (Res<Time>, Res<AssetServer>),
) {
    for (entity, mut emitter) in &mut emitters {
        let seconds = time.delta_secs() * emitter.speed;
        let Some(system) = systems
            .get(&emitter.system)
            .filter(|_| seconds > 0.0 && seconds.is_finite())
        else {
            if emitter.despawns_when_done
                && seconds > 0.0
                && server.load_state(&emitter.system).is_failed()
            {
                commands.entity(entity).try_despawn();
            }
            continue;
        };
        emitter.advance(seconds);
        if emitter.despawns_when_done && emitter.time > system.length() {
            commands.entity(entity).try_despawn();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_born(emitter: &ParticleEmitter, time: f32) -> bool {
        let silences = emitter.silences(&default());
        !silences.iter().any(|it| (it.x..it.y).contains(&time))
    }

    #[test]
    fn it_remembers_when_it_did_not_emit() {
        let mut emitter = ParticleEmitter {
            is_emitting: false,
            ..default()
        };
        assert!(!is_born(&emitter, 0.0));
        for second in 0..20 {
            emitter.is_emitting = second % 2 == 1;
            emitter.advance(1.0);
        }
        let born = (0..20).filter(|it| is_born(&emitter, *it as f32 + 0.5));
        assert_eq!(Vec::from_iter(born), [7, 9, 11, 13, 15, 17, 19]);
        emitter.time = 0.0;
        emitter.advance(1.0);
        assert!(is_born(&emitter, 0.5));

        emitter.is_emitting = false;
        emitter.advance(1.0);
        emitter.time = 9.0;
        emitter.advance(1.0);
        assert!(is_born(&emitter, 0.5) && !is_born(&emitter, 5.0));
    }

    #[test]
    fn once_plays_one_cycle_of_a_system_that_loops() {
        let emitter = ParticleEmitter::once(default());
        assert!(is_born(&emitter, 1.9) && !is_born(&emitter, 2.0));
    }
}
