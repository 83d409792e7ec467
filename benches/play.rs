//! What Play costs, beside Bevy's own `DynamicScene` and beside the game without the editor.
//!
//! `cargo bench --bench play`. Peers take turns within one run, and each figure is a median.

mod common;

use std::any::Any;

use bevy::{ecs::entity::EntityHashMap, prelude::*, transform::components::TransformTreeChanged};
use bevy_backstage::{ActionWorldExt, RuntimePlugins};
use common::{Health, Speed, add_editor, frames, headless, median_ms, time, unit};
use serde_json::Value;

const LARGE_WORLD: usize = 100_000;
const GAME_ENTITIES: usize = 10_000;
const GAME_SYSTEMS: usize = 300;

/// Gives each tenth of the game's entities to a tenth of its systems.
#[derive(Component)]
struct Squad<const N: usize>;

fn act(app: &mut App, action: &str) {
    app.world_mut().run_action(action, Value::Null).unwrap();
}

/// The least that a checkpoint could do: each of a unit's components, cloned into a vector of its type.
fn typed_clone(world: &mut World) -> Vec<Box<dyn Any>> {
    fn column<C: Component + Clone>(world: &mut World) -> Box<dyn Any> {
        let mut query = world.query_filtered::<&C, With<Health>>();
        let mut values = Vec::with_capacity(LARGE_WORLD);
        query.iter(world).for_each(|it| values.push(it.clone()));
        assert_eq!(values.len(), LARGE_WORLD);
        Box::new(values)
    }
    let columns = [
        column::<Name>,
        column::<Transform>,
        column::<GlobalTransform>,
        column::<TransformTreeChanged>,
        column::<Visibility>,
        column::<InheritedVisibility>,
        column::<ViewVisibility>,
        column::<Health>,
        column::<Speed>,
    ];
    columns.map(|it| it(world)).into()
}

fn checkpoint_and_stop() {
    let mut entities = Vec::new();
    let mut app = headless(Some(add_editor), "assets", |app| {
        entities.extend(app.world_mut().spawn_batch((0..LARGE_WORLD).map(unit)));
    });
    act(&mut app, "editor.toggle");
    let mut samples: [Vec<_>; 6] = default();
    for _ in 0..11 {
        frames(&mut app, 2);
        let (extract, scene) = time(|| {
            let builder = DynamicSceneBuilder::from_world(app.world());
            builder.extract_entities(entities.iter().copied()).build()
        });
        // Onto the same entities, as a restore would be. That is cheaper than spawning them.
        let mut same: EntityHashMap<_> = entities.iter().map(|it| (*it, *it)).collect();
        let (write, ()) = time(|| scene.write_to_world(app.world_mut(), &mut same).unwrap());
        drop(scene);
        frames(&mut app, 2);
        let (clone, _) = time(|| typed_clone(app.world_mut()));
        frames(&mut app, 2);

        let (checkpoint, ()) = time(|| act(&mut app, "play.start"));
        for entity in entities.iter().step_by(100) {
            let mut entity = app.world_mut().entity_mut(*entity);
            entity.get_mut::<Transform>().unwrap().translation.y += 1.0;
            entity.get_mut::<Health>().unwrap().current -= 1.0;
        }
        frames(&mut app, 1);
        let (stop, ()) = time(|| act(&mut app, "play.stop"));
        assert_eq!(
            app.world().get::<Health>(entities[0]).unwrap().current,
            50.0
        );

        frames(&mut app, 2);
        act(&mut app, "play.start");
        for entity in entities.iter().step_by(100) {
            app.world_mut().despawn(*entity);
        }
        frames(&mut app, 1);
        let (respawn, ()) = time(|| act(&mut app, "play.stop"));
        let mut units = app.world_mut().query_filtered::<Entity, With<Health>>();
        entities = units.iter(app.world()).collect();
        assert_eq!(entities.len(), LARGE_WORLD);

        for (all, one) in samples
            .iter_mut()
            .zip([extract, clone, checkpoint, write, stop, respawn])
        {
            all.push(one);
        }
    }
    let [extract, clone, checkpoint, write, stop, respawn] = samples.map(median_ms);
    println!("{LARGE_WORLD} entities");
    println!("  DynamicScene extraction   {extract:7.2} ms");
    println!("  a typed clone             {clone:7.2} ms");
    println!(
        "  checkpoint                {checkpoint:7.2} ms  1/{:.1} of the first (at most 1/4), {:.2} times the second (at most 2)",
        extract / checkpoint,
        checkpoint / clone
    );
    println!("  write_to_world            {write:7.2} ms");
    println!(
        "  Stop, 1% changed          {stop:7.2} ms  1/{:.1} (at most 1/8)",
        write / stop
    );
    println!(
        "  Stop, 1% despawned        {respawn:7.2} ms  1/{:.1}",
        write / respawn
    );
}

fn add_squad<const N: usize>(app: &mut App) {
    let members = (0..GAME_ENTITIES / 10).map(|index| (unit(index), Squad::<N>));
    app.world_mut().spawn_batch(members);
    for _ in 0..GAME_SYSTEMS / 10 / 3 {
        let walk = |time: Res<Time>, mut units: Query<(&mut Transform, &Speed), With<Squad<N>>>| {
            for (mut transform, speed) in &mut units {
                transform.translation += speed.0 * time.delta_secs();
            }
        };
        let heal = |mut units: Query<&mut Health, With<Squad<N>>>| {
            units
                .iter_mut()
                .for_each(|mut it| it.current = (it.current + 0.01).min(it.most));
        };
        let slow = |mut units: Query<&mut Speed, With<Squad<N>>>| {
            units
                .iter_mut()
                .for_each(|mut it| it.0 = it.0.lerp(Vec3::Z, 0.001));
        };
        app.add_systems(Update, (walk, heal.run_if(any_with_component::<Squad<N>>)))
            .add_systems(FixedUpdate, slow);
    }
}

fn game(editor: Option<fn(&mut App)>) -> App {
    headless(editor, "assets", |app| {
        let first = [
            add_squad::<0>,
            add_squad::<1>,
            add_squad::<2>,
            add_squad::<3>,
            add_squad::<4>,
        ];
        let rest = [
            add_squad::<5>,
            add_squad::<6>,
            add_squad::<7>,
            add_squad::<8>,
            add_squad::<9>,
        ];
        first.into_iter().chain(rest).for_each(|add| add(app));
    })
}

fn add_runtime(app: &mut App) {
    app.add_plugins(RuntimePlugins);
}

fn closed_editor() {
    const ROUNDS: usize = 60;
    const F1: &str = "editor.toggle";
    let kinds: [(&str, Option<fn(&mut App)>, &[&str]); 6] = [
        ("without the editor", None, &[]),
        ("the same again (control)", None, &[]),
        ("RuntimePlugins alone", Some(add_runtime), &[]),
        ("editor, never opened", Some(add_editor), &[]),
        ("editor, after F1", Some(add_editor), &[F1, F1]),
        (
            "editor, after a Play",
            Some(add_editor),
            &[F1, "play.start", "play.stop", F1],
        ),
    ];
    let mut rounds = vec![Vec::new(); kinds.len()];
    // Where an app's memory happens to lie matters, so they are built afresh and in turns.
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..ROUNDS {
        let build = |kind: usize| {
            let (_, editor, actions) = kinds[kind];
            let mut app = game(editor);
            for action in actions {
                act(&mut app, action);
                frames(&mut app, 3);
            }
            frames(&mut app, 10);
            (kind, app, Vec::new())
        };
        let mut order = Vec::from_iter(0..kinds.len());
        random.shuffle(&mut order);
        let mut apps: Vec<_> = order.into_iter().map(build).collect();
        for _ in 0..15 {
            for (_, app, samples) in &mut apps {
                frames(app, 2);
                samples.extend((0..5).map(|_| time(|| app.update()).0));
            }
        }
        for (kind, _, samples) in apps {
            rounds[kind].push(median_ms(samples));
        }
    }
    let median = |mut all: Vec<f64>| *all.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    println!("A frame of {GAME_SYSTEMS} systems and {GAME_ENTITIES} entities, editor closed");
    for ((label, ..), own) in kinds.iter().zip(&rounds) {
        // Round by round, as the machine's speed drifts.
        let excess = (own.iter().zip(&rounds[0])).map(|(own, bare)| (own / bare - 1.0) * 100.0);
        let (ms, excess) = (median(own.clone()), median(excess.collect()));
        println!("  {label:26}{ms:7.3} ms  {excess:+.1}%");
    }
}

fn step() {
    let mut app = game(Some(add_editor));
    act(&mut app, "editor.toggle");
    let mut samples: [Vec<_>; 4] = default();
    for _ in 0..41 {
        frames(&mut app, 3);
        let step = |app: &mut App| {
            act(app, "play.step");
            app.update();
        };
        samples[0].push(time(|| step(&mut app)).0);
        frames(&mut app, 2);
        samples[1].push(time(|| step(&mut app)).0);
        act(&mut app, "play.pause");
        frames(&mut app, 2);
        samples[2].push(time(|| app.update()).0);
        samples[3].push(time(|| (act(&mut app, "play.stop"), frames(&mut app, 1))).0);
    }
    let [first, later, played, stop] = samples.map(median_ms);
    println!("The same game, with the editor open");
    println!("  a played frame            {played:7.3} ms");
    println!(
        "  Step while paused         {later:7.3} ms  {:+.2} ms",
        later - played
    );
    println!(
        "  Step with its checkpoint  {first:7.3} ms  {:+.2} ms",
        first - played
    );
    println!("  Stop and the next frame   {stop:7.3} ms");
}

fn main() {
    checkpoint_and_stop();
    closed_editor();
    step();
}
