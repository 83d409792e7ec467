//! Coins, the score, and finishing a level by collecting them all.

use backstage_runtime::{particles::ParticleSystem, prelude::*};
use bevy::prelude::*;
use bevy_rapier3d::prelude::*;

use super::{Screen, player::Player};

pub(super) fn plugin(app: &mut App) {
    let sparks = Sparks(app.world().load_asset("particles/sparks.particle.ron"));
    app.init_resource::<Score>()
        .insert_resource(sparks)
        .add_observer(count_pickups)
        .add_systems(Update, (spin, collect_pickups, dissolve));
}

/// Something that the player collects by touching it. It needs a `Collider`.
#[derive(Component, Reflect)]
#[reflect(Component, Default)]
#[require(Sensor, ActiveEvents::COLLISION_EVENTS)]
pub struct Pickup {
    /// What it adds to the score.
    pub value: u32,
}

impl Default for Pickup {
    fn default() -> Self {
        Self { value: 1 }
    }
}

#[derive(Resource)]
struct Sparks(Handle<ParticleSystem>);

/// A pickup that has been collected, and is on its way out.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Dissolving {
    /// From 0 to 1.
    pub amount: f32,
}

/// Turns an entity around the vertical.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Spin {
    /// Anticlockwise, seen from above.
    pub turns_per_second: f32,
}

/// How far the player has got in this level.
#[derive(Resource, Reflect, Default)]
#[reflect(Resource, Default)]
pub struct Score {
    /// The value of the pickups that were collected.
    pub collected: u32,
    /// The value of all that the level started with.
    pub total: u32,
}

fn count_pickups(_: On<SceneFileReady>, pickups: Query<&Pickup>, mut score: ResMut<Score>) {
    *score = Score {
        collected: 0,
        total: pickups.iter().map(|pickup| pickup.value).sum(),
    };
}

fn spin(mut spinners: Query<(&mut Transform, &Spin)>, time: Res<Time>) {
    for (mut transform, spin) in &mut spinners {
        transform.rotate_y(spin.turns_per_second * std::f32::consts::TAU * time.delta_secs());
        transform.rotation = transform.rotation.normalize();
    }
}

fn collect_pickups(
    mut commands: Commands,
    mut collisions: MessageReader<CollisionEvent>,
    players: Query<(), With<Player>>,
    pickups: Query<(&Pickup, &GlobalTransform)>,
    sparks: Res<Sparks>,
    mut score: ResMut<Score>,
    screen: Res<State<Screen>>,
    mut next: ResMut<NextState<Screen>>,
) {
    let mut left = pickups.count();
    for collision in collisions.read() {
        let &CollisionEvent::Started(a, b, _) = collision else {
            continue;
        };
        let (player, touched) = if players.contains(a) { (a, b) } else { (b, a) };
        if players.contains(player)
            && let Ok((pickup, place)) = pickups.get(touched)
        {
            score.collected += pickup.value;
            commands.spawn((
                ParticleEmitter::once(sparks.0.clone()),
                place.compute_transform(),
                DespawnOnExit(**screen),
            ));
            (commands.entity(touched).try_remove::<(Pickup, Collider)>())
                .try_insert(Dissolving::default());
            left = left.saturating_sub(1);
            if let (0, Screen::Level(level)) = (left, **screen) {
                next.set(level.next_screen());
            }
        }
    }
}

fn dissolve(
    mut commands: Commands,
    mut pickups: Query<(
        Entity,
        &mut Dissolving,
        &mut Transform,
        Option<&mut MeshMaterial3d<GraphMaterial>>,
    )>,
    mut materials: ResMut<Assets<GraphMaterial>>,
    time: Res<Time>,
) {
    for (entity, mut dissolving, mut transform, look) in &mut pickups {
        let Some(mut look) = look.filter(|_| dissolving.amount < 1.0) else {
            commands.entity(entity).despawn();
            continue;
        };
        // The others share its material, so it gets one of its own.
        if let Some(own) = materials
            .get(&look.0)
            .filter(|_| dissolving.is_added())
            .cloned()
        {
            look.0 = materials.add(own);
        }
        dissolving.amount += 1.4 * time.delta_secs();
        transform.translation.y += 2.0 * time.delta_secs();
        if let Some(material) = materials.get_mut(&look.0) {
            material.set("Dissolve", dissolving.amount);
        }
    }
}
