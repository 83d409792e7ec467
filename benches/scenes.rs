//! Saving and loading a large scene, beside Bevy's own `DynamicScene` in RON.
//!
//! `cargo bench --bench scenes`. Peers take turns within one run, and each figure is a median. Every
//! sample is a process of its own, so that its memory can be told and no cache is warm.

mod common;

use std::{env, fs, io::Write, path::Path, process::Command, time::Duration};

use bevy::{prelude::*, scene::SceneInstanceReady};
use bevy_backstage::{RuntimePlugins, json, prelude::*};
use common::{Health, Speed, add_editor, headless, median_ms, time, unit};

const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 5;
const OURS: &str = "level.scene.ron";
const THEIRS: &str = "level.scn.ron";

/// Each gets the asset folder and the number of entities, and returns how long its work took.
type Job = fn(&str, usize) -> (Duration, App);

/// In an order in which each finds the file that it needs.
const JOBS: [(&str, Job); 5] = [
    ("DynamicScene: extract, serialise, write", their_save),
    ("Save as scene, from live entities", first_save),
    ("Save, after an edit", save),
    ("DynamicScene: load and spawn", their_load),
    ("SceneFile: load and spawn", load),
];

fn resident_bytes() -> usize {
    memory_stats::memory_stats().map_or(0, |it| it.physical_mem)
}

/// The process's memory when the work began.
#[derive(Resource)]
struct Baseline(usize);

fn measure(mut app: App, work: impl FnOnce(&mut App)) -> (Duration, App) {
    app.insert_resource(Baseline(resident_bytes()));
    (time(|| work(&mut app)).0, app)
}

fn populated(editor: Option<fn(&mut App)>, folder: &str, size: usize) -> (App, Vec<Entity>) {
    let mut entities = Vec::new();
    let app = headless(editor, folder, |app| {
        entities.extend(app.world_mut().spawn_batch((0..size).map(unit)))
    });
    (app, entities)
}

fn their_save(folder: &str, size: usize) -> (Duration, App) {
    let (app, entities) = populated(None, folder, size);
    measure(app, |app| {
        // Only what was authored, as in our file. Left to itself, Bevy writes computed components too.
        let builder = (DynamicSceneBuilder::from_world(app.world()))
            .allow_component::<Name>()
            .allow_component::<Transform>()
            .allow_component::<Visibility>()
            .allow_component::<Health>()
            .allow_component::<Speed>();
        let scene = builder.extract_entities(entities.into_iter()).build();
        let text = scene
            .serialize(&app.world().resource::<AppTypeRegistry>().read())
            .unwrap();
        let mut file = fs::File::create(Path::new(folder).join(THEIRS)).unwrap();
        file.write_all(text.as_bytes())
            .and_then(|()| file.sync_all())
            .unwrap();
    })
}

fn first_save(folder: &str, size: usize) -> (Duration, App) {
    let _ = fs::remove_file(Path::new(folder).join(OURS));
    let (mut app, entities) = populated(Some(add_editor), folder, size);
    backstage_core::selection::Selection::set(app.world_mut(), entities);
    measure(app, |app| {
        app.world_mut()
            .run_action("entity.save_as_scene", json!({ "path": OURS }))
            .unwrap();
    })
}

fn save(folder: &str, _: usize) -> (Duration, App) {
    let mut app = headless(Some(add_editor), folder, |_| {});
    let edit = json!({ "entity": "Unit 7", "component": "Transform", "path": "translation.y", "value": 2.0 });
    app.world_mut()
        .run_action("scene.open", json!({ "path": OURS }))
        .unwrap();
    app.world_mut().run_action("entity.set", edit).unwrap();
    measure(app, |app| {
        let saved = app.world_mut().run_action("scene.save", json!({})).unwrap();
        assert_eq!(saved["paths"], json!([OURS]));
    })
}

#[derive(Resource)]
struct Spawned;

/// From asking the asset server until the entities are there. The rest of a frame is left out, as
/// it costs both the same.
fn until_spawned(
    app: App,
    size: usize,
    spawn: impl FnOnce(&AssetServer, &mut World),
) -> (Duration, App) {
    let (elapsed, mut app) = measure(app, |app| {
        let world = app.world_mut();
        spawn(&world.resource::<AssetServer>().clone(), world);
        while !world.contains_resource::<Spawned>() {
            std::thread::sleep(Duration::from_micros(500));
            bevy::asset::handle_internal_asset_events(world);
            world.run_schedule(SpawnScene);
        }
    });
    let mut units = app
        .world_mut()
        .query::<(&Name, &Transform, &Visibility, &Health, &Speed)>();
    assert_eq!(units.iter(app.world()).count(), size);
    (elapsed, app)
}

fn their_load(folder: &str, size: usize) -> (Duration, App) {
    let app = headless(None, folder, |app| {
        app.add_observer(|_: On<SceneInstanceReady>, mut commands: Commands| {
            commands.insert_resource(Spawned)
        });
    });
    until_spawned(app, size, |server, world| {
        _ = world.spawn(DynamicSceneRoot(server.load(THEIRS)))
    })
}

fn load(folder: &str, size: usize) -> (Duration, App) {
    let app = headless(None, folder, |app| {
        app.add_plugins(RuntimePlugins).add_observer(
            |_: On<SceneFileReady>, mut commands: Commands| commands.insert_resource(Spawned),
        );
    });
    // With a `Transform`, so that the entities get a parent as Bevy's do.
    until_spawned(app, size, |server, world| {
        _ = world.spawn((SceneFile(server.load(OURS)), Transform::IDENTITY))
    })
}

/// Runs a job in a new process. Returns its time, and by how much its memory grew.
fn sample(job: usize, folder: &Path, size: usize) -> (Duration, usize) {
    let arguments = [
        "job".to_owned(),
        job.to_string(),
        folder.display().to_string(),
        size.to_string(),
    ];
    let output = Command::new(env::current_exe().unwrap())
        .args(arguments)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let (nanoseconds, bytes) = serde_json::from_slice(&output.stdout).unwrap();
    (Duration::from_nanos(nanoseconds), bytes)
}

fn main() {
    if let [_, mode, job, folder, size] = &env::args().collect::<Vec<_>>()[..]
        && mode == "job"
    {
        let (elapsed, app) = JOBS[job.parse::<usize>().unwrap()].1(folder, size.parse().unwrap());
        let grown = resident_bytes().saturating_sub(app.world().resource::<Baseline>().0);
        println!("{}", json!([elapsed.as_nanos() as u64, grown]));
        std::process::exit(0);
    }

    let game = tempfile::tempdir().unwrap();
    let folders = SIZES.map(|size| game.path().join(format!("assets-{size}")));
    let mut samples: [[Vec<_>; 2]; 5] = default();
    for _ in 0..ROUNDS {
        for (column, folder) in folders.iter().enumerate() {
            fs::create_dir_all(folder).unwrap();
            for (job, row) in samples.iter_mut().enumerate() {
                row[column].push(sample(job, folder, SIZES[column]));
            }
        }
    }
    let medians = samples.map(|row| {
        row.map(|samples| {
            let (times, mut bytes): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
            bytes.sort_unstable();
            (
                median_ms(times),
                bytes[bytes.len() / 2] as f64 / f64::from(1 << 20),
            )
        })
    });
    println!(
        "{} entities, and how that grows from {}",
        SIZES[1], SIZES[0]
    );
    for (job, [small, large]) in medians.iter().enumerate() {
        let peer = medians[if job < 3 { 0 } else { 3 }][1];
        println!(
            "  {:40} {:7.1} ms {:5.1}x as fast, grows {:4.1}x  {:6.1} MiB more, grows {:4.1}x",
            JOBS[job].0,
            large.0,
            peer.0 / large.0,
            large.0 / small.0,
            large.1,
            large.1 / small.1.max(1.0),
        );
    }
    for file in [THEIRS, OURS] {
        let text = fs::read_to_string(folders[1].join(file)).unwrap();
        println!(
            "  {file:40} {:7.1} lines an entity",
            text.lines().count() as f64 / SIZES[1] as f64
        );
    }
}
