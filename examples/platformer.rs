//! A small 2D game to try the editor on: fetch the coins, and reach the flag.
//!
//! `cargo run --example platformer` opens its level in the editor. Add `-- --no-editor` to get the
//! game as it would ship. A and D run, and Space jumps.

use backstage_runtime::prelude::*;
use bevy::{
    ecs::system::SystemParam,
    math::bounding::{Aabb2d, BoundingVolume, IntersectsVolume},
    prelude::*,
};
use bevy_backstage::prelude::{EditorPlugins, EditorSettings};

/// In pixels a second, each second.
const GRAVITY: f32 = 1200.0;
/// A player below this height has fallen out of the level.
const ABYSS: f32 = -300.0;

fn main() -> AppExit {
    let window = Window {
        title: "Platformer".to_owned(),
        ..default()
    };
    let windows = WindowPlugin {
        primary_window: Some(window),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins
            .set(windows)
            .set(ImagePlugin::default_nearest()),
        game,
    ));
    if !std::env::args().any(|argument| argument == "--no-editor") {
        app.add_plugins(EditorPlugins)
            .insert_resource(EditorSettings::default().opening_at_launch());
    }
    app.run()
}

/// Adds the whole game. `DefaultPlugins` must come first.
pub fn game(app: &mut App) {
    app.add_plugins(RuntimePlugins)
        .init_resource::<Progress>()
        .add_systems(Startup, spawn_level)
        .add_systems(FixedUpdate, (patrol, move_player, touch_things).chain())
        .add_systems(Update, (animate_player, follow_player, show_progress));
}

/// The sprite that the keyboard controls.
#[derive(Component, Reflect)]
#[reflect(Component, Default)]
#[require(Motion)]
pub struct Runner {
    /// How fast it runs.
    #[reflect(@InRange(0.0, 600.0), @InUnit("px/s"))]
    pub run_speed: f32,
    /// How high it jumps.
    #[reflect(@InRange(0.0, 300.0), @InUnit("px"))]
    pub jump_height: f32,
    /// Where it returns after a mishap.
    pub start: Vec2,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            run_speed: 190.0,
            jump_height: 90.0,
            start: Vec2::ZERO,
        }
    }
}

#[derive(Component, Clone, Default)]
struct Motion {
    velocity: Vec2,
    is_grounded: bool,
}

/// A sprite that can be stood on.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Solid;

/// A sprite that sends the player back to the start.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Hazard;

/// A sprite that ends the level.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Goal;

/// A sprite to collect.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Coin {
    /// What it adds to the score.
    pub value: u32,
}

/// Walks to and fro.
#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
pub struct Patrol {
    /// How far it goes to each side.
    pub reach: f32,
    /// How fast it walks.
    pub speed: f32,
}

/// How the player is doing.
#[derive(Resource, Reflect, Default)]
#[reflect(Resource, Default)]
pub struct Progress {
    /// The value of the coins that were collected.
    pub score: u32,
    /// Whether the flag was reached.
    pub has_won: bool,
}

#[derive(Component)]
struct Scoreboard;

/// The room that sprites take up.
#[derive(SystemParam)]
struct Boxes<'w, 's> {
    images: Res<'w, Assets<Image>>,
    sprites: Query<'w, 's, (&'static Sprite, &'static GlobalTransform), Without<Runner>>,
}

impl Boxes<'_, '_> {
    fn of(&self, entity: Entity) -> Option<Aabb2d> {
        let (sprite, place) = self.sprites.get(entity).ok()?;
        let size =
            (sprite.custom_size).or_else(|| Some(self.images.get(&sprite.image)?.size_f32()))?;
        Some(Aabb2d::new(
            place.translation().xy(),
            (size * place.scale().xy()).abs() / 2.0,
        ))
    }
}

fn body(place: &Transform) -> Aabb2d {
    Aabb2d::new(place.translation.xy(), Vec2::new(9.0, 16.0))
}

fn spawn_level(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        Name::new("Level"),
        SceneFile(assets.load("platformer/level.scene.ron")),
    ));
    let margin = UiRect::all(px(16));
    commands.spawn((
        Name::new("Scoreboard"),
        Scoreboard,
        Text::default(),
        TextShadow::default(),
        Node {
            margin,
            ..default()
        },
    ));
}

fn patrol(time: Res<Time>, mut walkers: Query<(&Patrol, &mut Transform, &mut Sprite)>) {
    for (patrol, mut place, mut sprite) in &mut walkers {
        // Half a leg out, then whole legs to and fro.
        let legs = (time.elapsed_secs() * patrol.speed / patrol.reach.max(1.0) + 1.0) / 2.0;
        sprite.flip_x = legs % 2.0 < 1.0;
        place.translation.x +=
            if sprite.flip_x { 1.0 } else { -1.0 } * patrol.speed * time.delta_secs();
    }
}

fn move_player(
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time>),
    mut players: Query<(&Runner, &mut Motion, &mut Transform, &mut Sprite)>,
    solids: Query<Entity, With<Solid>>,
    boxes: Boxes,
) {
    let direction = f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA));
    for (player, mut motion, mut place, mut sprite) in &mut players {
        if direction != 0.0 {
            sprite.flip_x = direction < 0.0;
        }
        motion.velocity.x = direction * player.run_speed;
        motion.velocity.y -= GRAVITY * time.delta_secs();
        if std::mem::take(&mut motion.is_grounded) && keys.pressed(KeyCode::Space) {
            motion.velocity.y = (2.0 * GRAVITY * player.jump_height.max(0.0)).sqrt();
        }
        place.translation += motion.velocity.extend(0.0) * time.delta_secs();
        for solid in solids.iter().filter_map(|it| boxes.of(it)) {
            let own = body(&place);
            let overlap = own.max.min(solid.max) - own.min.max(solid.min);
            if overlap.min_element() > 0.0 {
                let (axis, away) = (
                    overlap.min_position(),
                    (own.center() - solid.center()).signum(),
                );
                place.translation[axis] += overlap[axis] * away[axis];
                if motion.velocity[axis] * away[axis] < 0.0 {
                    motion.velocity[axis] = 0.0;
                    motion.is_grounded |= axis == 1 && away.y > 0.0;
                }
            }
        }
    }
}

fn touch_things(
    mut commands: Commands,
    mut progress: ResMut<Progress>,
    mut players: Query<(&Runner, &mut Motion, &mut Transform)>,
    things: Query<(Entity, AnyOf<(&Coin, &Hazard, &Goal)>)>,
    boxes: Boxes,
) {
    for (player, mut motion, mut place) in &mut players {
        let mut is_hurt = place.translation.y < ABYSS;
        for (entity, (coin, hazard, goal)) in &things {
            if boxes
                .of(entity)
                .is_some_and(|it| it.intersects(&body(&place)))
            {
                is_hurt |= hazard.is_some();
                progress.has_won |= goal.is_some();
                if let Some(coin) = coin {
                    progress.score += coin.value;
                    commands.entity(entity).try_despawn();
                }
            }
        }
        if is_hurt {
            place.translation = player.start.extend(place.translation.z);
            *motion = default();
        }
    }
}

fn animate_player(mut players: Query<(&Motion, &mut Flipbook)>) {
    for (motion, mut flipbook) in &mut players {
        flipbook.play(if motion.velocity.x == 0.0 {
            "idle"
        } else {
            "run"
        });
    }
}

fn follow_player(
    time: Res<Time>,
    player: Single<&Transform, With<Runner>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Runner>)>,
) {
    let ahead = player.translation.x + 160.0;
    camera
        .translation
        .x
        .smooth_nudge(&ahead, 4.0, time.delta_secs());
}

fn show_progress(progress: Res<Progress>, mut text: Single<&mut Text, With<Scoreboard>>) {
    let verb = if progress.has_won {
        "You made it with"
    } else {
        "You have"
    };
    text.set_if_neq(Text(format!("{verb} {} gold", progress.score)));
}
