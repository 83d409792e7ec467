//! Going back in a Play, and on from there.

use backstage_core::{ids::RuntimeId, state::PlayState};
use backstage_play::rewind::{Rewind, RewindPreferences};
use fastrand::Rng;

use crate::*;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Wave {
    #[default]
    Calm,
    Storm,
}

#[derive(Resource, Debug)]
struct Dice(u32);

#[derive(Resource, Debug, Default)]
struct Score(u32);

#[derive(Component, Reflect, Debug)]
struct Drone {
    serial: u32,
    fuel: f32,
    trail: Vec<u32>,
    leader: Option<Entity>,
}

/// Given to a drone in the frame after it came, by a system that runs before the one that spawns.
#[derive(Component, Debug)]
struct Armed(u32);

impl Dice {
    fn roll(&mut self, sides: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 8) % sides
    }
}

fn arm(mut commands: Commands, new: Query<Entity, Added<Drone>>, mut score: ResMut<Score>) {
    score.0 += new.iter().count() as u32;
    for drone in &new {
        commands.entity(drone).insert(Armed(score.0));
    }
}

fn fly(
    mut commands: Commands,
    time: Res<Time>,
    mut drones: Query<(Entity, &mut Drone, &mut Transform)>,
) {
    for (entity, mut drone, mut place) in &mut drones {
        place.translation.x += time.delta_secs() * drone.serial as f32;
        drone.fuel -= time.delta_secs();
        if drone.fuel < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn launch(
    mut commands: Commands,
    mut dice: ResMut<Dice>,
    mut drones: Query<(Entity, &mut Drone)>,
    mut next: ResMut<NextState<Wave>>,
) {
    let leader = drones
        .iter_mut()
        .max_by_key(|it| it.1.serial)
        .map(|(entity, mut drone)| {
            drone.trail.push(dice.roll(100));
            entity
        });
    match dice.roll(12) {
        0..4 => {
            let (serial, fuel) = (dice.roll(1 << 20), dice.roll(30) as f32 / 60.0);
            let trail = Vec::new();
            commands.spawn((
                Drone {
                    serial,
                    fuel,
                    trail,
                    leader,
                },
                Transform::default(),
            ));
        }
        4 => next.set([Wave::Calm, Wave::Storm][dice.roll(2) as usize]),
        _ => {}
    }
}

fn drones(seed: u32) -> App {
    let mut app = game(|app| {
        app.init_state::<Wave>()
            .register_type::<Drone>()
            .insert_resource(Dice(seed))
            .init_resource::<Score>()
            .add_systems(FixedUpdate, fly)
            .add_systems(Update, (arm, launch).chain())
            .add_systems(OnEnter(Wave::Storm), |mut it: ResMut<Score>| it.0 += 1000);
    });
    app.frames(10).act("editor.toggle").frames(1);
    app
}

fn describe(app: &mut App) -> String {
    let world = app.world_mut();
    let mut query = world.query::<(&Drone, &Transform, &GlobalTransform, Option<&Armed>)>();
    let mut lines: Vec<_> = (query.iter(world))
        .map(|(it, place, global, armed)| {
            let leader = it
                .leader
                .map(|it| world.get::<Drone>(it).map(|it| it.serial));
            let own = (it.serial, it.fuel, &it.trail, leader, armed.map(|it| it.0));
            format!("{own:?} {} {}", place.translation, global.translation())
        })
        .collect();
    lines.sort();
    let clocks = (
        world.resource::<Time<Virtual>>().elapsed(),
        world.resource::<Time<Fixed>>().elapsed(),
    );
    let state = world.resource::<State<Wave>>();
    format!(
        "{:?} {:?} {state:?} {clocks:?} {lines:#?}",
        world.resource::<Dice>(),
        world.resource::<Score>()
    )
}

/// Runs frames until the game has played one more.
fn play_one(app: &mut App) {
    let next = app.get::<Rewind>().position() + 1;
    while app.get::<Rewind>().position() < next {
        app.frames(1);
    }
}

#[test]
fn a_deterministic_game_has_the_same_frames_after_a_rewind_and_plays_them_again() {
    for seed in 0..25 {
        let (mut app, mut random) = (drones(seed), Rng::with_seed(seed.into()));
        let mut first = vec![describe(app.act("play.start"))];
        for _ in 0..90 {
            play_one(&mut app);
            first.push(describe(&mut app));
        }
        for _ in 0..4 {
            let mut frame = 0;
            for _ in 0..4 {
                frame = random.u32(..=app.get::<Rewind>().range().1);
                let found = describe(app.seek(frame).frames(random.u32(0..3)));
                assert_eq!(found, first[frame as usize], "frame {frame}, seed {seed}");
            }
            app.act("play.pause");
            for (frame, expected) in first.iter().enumerate().skip(frame as usize + 1) {
                play_one(&mut app);
                assert_eq!(
                    describe(&mut app),
                    *expected,
                    "replayed {frame}, seed {seed}"
                );
            }
        }
        assert_eq!(describe(app.act("play.stop")), first[0], "seed {seed}");
    }
}

fn counting() -> App {
    let mut app = game(|app| {
        app.init_resource::<Score>()
            .add_systems(Update, |mut it: ResMut<Score>| it.0 += 1);
    });
    app.act("editor.toggle")
        .frames(1)
        .world_mut()
        .insert_resource(Score(0));
    app.act("play.start");
    app
}

#[test]
fn a_value_changed_in_the_past_is_played_on_from() {
    let mut app = counting();
    app.frames(20).act("rewind.step_back");
    assert_eq!(
        (app.get::<Score>().0, app.mode().play),
        (19, PlayState::Paused)
    );
    app.seek(5).world_mut().insert_resource(Score(100));
    // The later frames stay until the game runs again.
    assert_eq!(app.frames(3).get::<Rewind>().range(), (0, 20));
    app.act("play.step").frames(3);
    assert_eq!(
        (app.get::<Score>().0, app.get::<Rewind>().range()),
        (101, (0, 6))
    );
    assert_eq!(app.seek(5).get::<Score>().0, 5);
    assert_eq!(app.act("rewind.step_forward").get::<Score>().0, 101);

    // A change to the latest frame is part of it.
    app.world_mut().insert_resource(Score(7));
    assert_eq!(app.seek(1).seek(6).get::<Score>().0, 7);
    let refusal = app
        .attempt("rewind.seek", json!({ "frame": 7 }))
        .unwrap_err();
    assert!(refusal.to_string().contains("from 0 to 6"), "{refusal}");
    assert!(
        app.act("play.stop")
            .attempt("rewind.step_back", Value::Null)
            .is_err()
    );
}

#[test]
fn named_checkpoints_outlast_the_frames_around_them() {
    let mut app = counting();
    for name in ["door", "boss"] {
        (app.frames(10)
            .attempt("rewind.set_checkpoint", json!({ "name": name })))
        .unwrap();
    }
    app.attempt("rewind.retry", json!({ "name": "door" }))
        .unwrap();
    assert_eq!(
        (app.get::<Score>().0, app.mode().play),
        (10, PlayState::Playing)
    );
    app.frames(4).world_mut().insert_resource(Score(500));
    app.frames(30)
        .attempt("rewind.retry", json!({ "name": "boss" }))
        .unwrap();
    assert_eq!(app.get::<Score>().0, 20);
    assert_eq!(app.frames(6).get::<Score>().0, 25);
    assert_eq!(app.act("rewind.retry").get::<Score>().0, 20);
    let refusal = app
        .attempt("rewind.retry", json!({ "name": "dor" }))
        .unwrap_err();
    assert!(refusal.to_string().contains("\"door\""), "{refusal}");
}

#[test]
fn checkpoints_work_with_the_recording_off() {
    let mut app = counting();
    app.world_mut().resource_mut::<RewindPreferences>().record = false;
    app.frames(10).act("rewind.set_checkpoint").frames(10);
    assert_eq!(app.get::<Rewind>().range(), (20, 20));
    assert_eq!(app.act("rewind.retry").get::<Score>().0, 10);
    app.world_mut().resource_mut::<RewindPreferences>().record = true;
    assert_eq!(app.frames(6).seek(12).get::<Score>().0, 12);
}

#[derive(Component, Reflect)]
struct Heights(Vec<u32>);

#[test]
fn the_oldest_frames_give_way_to_the_cap() {
    let mut app = game(|app| {
        app.register_type::<Heights>()
            .add_systems(Update, |mut it: Single<&mut Heights>| it.0[0] += 1);
        app.world_mut().spawn(Heights(vec![0; 4_000]));
        app.world_mut().resource_mut::<RewindPreferences>().memory = 1;
    });
    let entity = app.act("editor.toggle").frames(1).only::<Heights>();
    let height = |app: &App| app.world().get::<Heights>(entity).unwrap().0[0];
    let start = height(&app);
    app.act("play.start").frames(3).act("rewind.set_checkpoint");
    for _ in 0..200 {
        assert!(app.frames(1).get::<Rewind>().bytes() <= 1 << 20);
    }
    let (first, last) = app.act("rewind.status").get::<Rewind>().range();
    assert!((40..66).contains(&(last - first)), "{first} to {last}");
    assert_eq!(height(app.seek(first)), start + first);
    assert_eq!(height(app.act("rewind.retry")), start + 3);
    assert_eq!(height(app.act("play.stop")), start);
}

#[derive(Component)]
struct Diary(Vec<u8>);

#[test]
fn what_cannot_be_rewound_is_named_with_its_fix() {
    let mut app = game(|app| {
        app.add_systems(Update, |mut it: Single<&mut Diary>| it.0.push(1));
        app.world_mut().spawn(Diary(Vec::new()));
    });
    app.act("editor.toggle").act("play.start").frames(5);
    let status = app.attempt("rewind.seek", json!({ "frame": 2 })).unwrap();
    let expected = "`Diary` changed and cannot be copied: derive `Clone` or `Reflect`";
    assert_eq!(status["not_rewound"], json!([expected]));
}

#[derive(EntityEvent)]
struct Poke(Entity);

#[test]
fn respawned_entities_keep_their_ids_and_observers() {
    let (mut app, pokes) = (counting(), Tally::default());
    let spawn = |app: &mut App| {
        let tally = pokes.clone();
        let mut entity = app.world_mut().spawn(Armed(0));
        let entity = entity.observe(move |_: On<Poke>| tally.add(1)).id();
        RuntimeId::of(app.world_mut(), entity)
    };
    let old = spawn(app.act("play.stop").frames(2));
    let new = spawn(app.act("play.start").frames(2));
    for id in [old, new] {
        let entity = id.entity(app.frames(2).world()).unwrap();
        app.world_mut().despawn(entity);
    }
    let tally = pokes.clone();
    app.frames(2)
        .world_mut()
        .add_observer(move |_: On<Poke>| tally.add(100));
    let poke = |app: &mut App| {
        for id in [old, new] {
            (id.entity(app.world())).inspect(|it| app.world_mut().trigger(Poke(*it)));
        }
        pokes.take()
    };
    app.frames(1).seek(3).seek(9).seek(0).seek(3);
    // The observer of all pokes has not been added yet, in the game that goes on from here.
    assert_eq!(poke(app.act("play.step").frames(3)), 2);
    assert_eq!(poke(app.act("play.stop")), 1);
}

#[derive(Asset, Reflect, Clone)]
struct Paint(u32);

#[test]
fn assets_go_back_too() {
    let mut app = game(|app| {
        app.init_asset::<Paint>().register_asset_reflect::<Paint>();
        app.add_systems(Update, |mut all: ResMut<Assets<Paint>>| {
            all.iter_mut().for_each(|(_, it)| it.0 += 1);
        });
    });
    let world = app.act("editor.toggle").frames(1).world_mut();
    let paint = world.resource_mut::<Assets<Paint>>().add(Paint(0));
    let shade = |app: &App| app.get::<Assets<Paint>>().get(&paint).unwrap().0;
    app.frames(1).act("play.start").frames(10);
    assert_eq!(shade(app.seek(4).frames(2)), 4);
    assert_eq!(shade(app.seek(9).frames(2)), 9);
    assert_eq!(shade(app.seek(2).act("play.step").frames(3)), 3);
    assert_eq!(shade(app.seek(0).frames(1).seek(3)), 3);
    assert_eq!(shade(app.act("play.stop")), 0);
}

#[test]
fn a_despawned_model_comes_back_once() {
    let mut app = counting();
    let mut model = World::new();
    model.spawn((Transform::default(), children![Transform::default()]));
    let scene = app
        .world_mut()
        .resource_mut::<Assets<Scene>>()
        .add(Scene::new(model));
    app.frames(2);
    let root = app.world_mut().spawn((SceneRoot(scene), Armed(1))).id();
    app.frames(4).world_mut().despawn(root);
    app.frames(3);
    for (frame, count) in [
        (4, 3),
        (9, 0),
        (5, 3),
        (1, 0),
        (2, 3),
        (4, 3),
        (2, 3),
        (5, 3),
    ] {
        let found = app.seek(frame).frames(3).all::<Transform>().len();
        assert_eq!(found, count, "frame {frame}");
    }
    assert_eq!(app.act("play.pause").frames(5).all::<Transform>().len(), 3);
    assert_eq!(app.act("play.stop").frames(2).all::<Transform>().len(), 0);
}

#[derive(Component, Clone)]
struct Tiles(Vec<u8>);

#[test]
fn the_cap_also_holds_for_values_that_cannot_be_weighed() {
    let mut app = game(|app| {
        app.add_systems(Update, |mut it: Single<&mut Tiles>| it.0[0] ^= 1);
        app.world_mut().spawn(Tiles(vec![1; 1 << 20]));
        app.world_mut().resource_mut::<RewindPreferences>().memory = 40;
    });
    let (first, last) = app
        .act("editor.toggle")
        .act("play.start")
        .frames(400)
        .get::<Rewind>()
        .range();
    assert!(
        last == 400 && (20..200).contains(&(last - first)),
        "{first} to {last}"
    );
}

#[test]
fn a_game_can_retry_by_itself() {
    let dies = |world: &mut World| {
        if world.resource::<Score>().0 == 20 {
            world.run_action("rewind.retry", Value::Null).unwrap();
        }
    };
    let mut app = counting();
    app.add_systems(Last, dies)
        .frames(5)
        .act("rewind.set_checkpoint")
        .frames(19);
    assert_eq!(
        (app.get::<Score>().0, app.get::<Rewind>().range()),
        (8, (0, 8))
    );
    assert_eq!(app.seek(6).get::<Score>().0, 6);
}

#[test]
fn an_observer_that_a_hook_adds_is_there_once_however_often_its_entity_comes_back() {
    let (mut app, pokes) = (counting(), Tally::default());
    let tally = pokes.clone();
    app.act("play.stop")
        .add_observer(move |new: On<Add, Armed>, mut commands: Commands| {
            let tally = tally.clone();
            commands
                .entity(new.entity)
                .observe(move |_: On<Poke>| tally.add(1));
        });
    app.frames(2)
        .act("play.start")
        .frames(2)
        .world_mut()
        .spawn(Armed(0));
    let entity = app
        .frames(3)
        .seek(0)
        .seek(5)
        .seek(0)
        .seek(5)
        .act("play.step")
        .frames(3)
        .only::<Armed>();
    app.world_mut().trigger(Poke(entity));
    assert_eq!(pokes.take(), 1);
}

#[test]
fn a_model_with_a_component_that_cannot_be_copied_comes_back_once_and_keeps_its_id() {
    let mut app = counting();
    let mut model = World::new();
    model.spawn(Transform::default());
    let scene = (app
        .act("play.stop")
        .world_mut()
        .resource_mut::<Assets<Scene>>())
    .add(Scene::new(model));
    let root = app
        .world_mut()
        .spawn((SceneRoot(scene), Diary(Vec::new())))
        .id();
    let id = RuntimeId::of(app.frames(3).world_mut(), root);
    let part = app.world().get::<Children>(root).unwrap()[0];
    app.world_mut().entity_mut(part).observe(|_: On<Poke>| {});
    app.act("play.start").frames(3).world_mut().despawn(root);
    let parts = app.frames(2).seek(1).frames(1).all::<Transform>();
    assert_eq!(
        (parts.len(), app.seek(2).frames(1).all::<Transform>()),
        (2, parts)
    );
    let root = app.seek(5).act("play.stop").only::<SceneRoot>();
    assert_eq!(RuntimeId::of(app.world_mut(), root), id);
}
