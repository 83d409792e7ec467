//! How soon a remote call is answered, and how long a diagnostic capture holds the main thread.
//!
//! `cargo bench --bench remote`. The game runs at 60 frames a second, and its own frames in between
//! are the peer.

mod common;

use std::{
    io::{Read, Write},
    net::TcpStream,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
    time::Duration,
};

use backstage_remote::{RunFolder, address};
use bevy::prelude::*;
use bevy_backstage::{ActionWorldExt, EditorSettings, json};
use common::{Health, add_editor, frames, headless, median_ms, time, unit};
use serde_json::Value;

const ENTITIES: usize = 1_000;
const FRAME: Duration = Duration::from_micros(16_667);

/// How many frames have begun.
static BEGUN: AtomicUsize = AtomicUsize::new(0);

fn paced_frame(app: &mut App) -> Duration {
    BEGUN.fetch_add(1, Relaxed);
    let (spent, ()) = time(|| app.update());
    thread::sleep(FRAME.saturating_sub(spent));
    spent
}

/// Returns how many frames began between sending and the answer, and the time of each frame meanwhile.
fn call(app: &mut App, name: &str, params: Value) -> (usize, Vec<Duration>) {
    let address = address(app.world()).unwrap().clone();
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": format!("backstage/{name}"), "params": params }).to_string();
    let client = thread::spawn(move || {
        thread::sleep(FRAME.mul_f32(fastrand::f32()));
        let (port, token, length) = (address.port, &address.token, body.len());
        let head = format!(
            "POST / HTTP/1.1\r\nHost: localhost:{port}\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}"
        );
        let (sent, mut answer) = (BEGUN.load(Relaxed), String::new());
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream
            .write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.contains("\"result\""), "{answer}");
        BEGUN.load(Relaxed) - sent
    });
    let times = std::iter::from_fn(|| (!client.is_finished()).then(|| paced_frame(app))).collect();
    (client.join().unwrap(), times)
}

fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn game(folder: &std::path::Path) -> App {
    let assets = folder.join("assets");
    let mut app = headless(Some(add_editor), assets.to_str().unwrap(), |app| {
        app.insert_resource(RunFolder(folder.join("running")))
            .insert_resource(EditorSettings::default().with_remote())
            .add_systems(Update, |mut all: Query<&mut Health>| {
                all.iter_mut().for_each(|mut it| it.current += 1.0)
            });
        let world = app.world_mut();
        let mesh = Mesh3d(world.add_asset(Cuboid::from_length(0.8)));
        let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
        for index in 0..ENTITIES {
            let place = Transform::from_xyz(
                (index % 40) as f32 - 20.0,
                (index / 40) as f32 - 12.0,
                -40.0,
            );
            world
                .spawn((unit(index), mesh.clone(), material.clone()))
                .insert(place);
        }
        world.spawn(Camera3d::default());
    });
    app.world_mut()
        .run_action("editor.toggle", Value::Null)
        .unwrap();
    frames(&mut app, 10);
    app
}

fn latency(app: &mut App) {
    let moved = |it: usize| json!({ "entity": "Unit 7", "position": [it, 0, -40] });
    let calls: [(_, &dyn Fn(usize) -> Value); 4] = [
        ("set_transform", &moved),
        ("list_entities", &|_| json!({})),
        ("get_world_state", &|_| json!({})),
        ("get_logs", &|_| json!({})),
    ];
    for (name, params) in calls {
        let mut counts: Vec<_> = (0..60).map(|it| call(app, name, params(it)).0).collect();
        counts.sort_unstable();
        println!(
            "{name}: answered within {} frames at the median, and {} at most (target: 2)",
            counts[30], counts[59]
        );
    }
}

fn batch(app: &mut App) {
    for (what, shape) in [("empty", None), ("cubes", Some("cube"))] {
        let params =
            |it| json!({ "name": format!("Made {it}"), "position": [it, 0, 0], "shape": shape });
        let steps: Vec<_> = (0..ENTITIES)
            .map(|it| json!({ "action": "spawn_entity", "params": params(it) }))
            .collect();
        let (mut counts, mut longest) = (Vec::new(), Vec::new());
        for _ in 0..9 {
            let (count, times) = call(app, "batch", json!({ "steps": steps }));
            counts.push(count);
            longest.extend(times.into_iter().max());
            call(app, "edit.undo", Value::Null);
        }
        counts.sort_unstable();
        println!(
            "A batch of {ENTITIES} spawns, {what}: answered within {} frames at the median (target: 1), and {} at most. Its frame takes {:.1} ms",
            counts[4],
            counts[8],
            median_ms(longest)
        );
    }
}

fn capture(app: &mut App) {
    app.world_mut()
        .run_action("play.start", Value::Null)
        .unwrap();
    frames(app, 10);
    let (mut own, mut longest, mut sums) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..16 {
        let plain =
            Duration::from_secs_f64(median_ms((0..20).map(|_| paced_frame(app)).collect()) / 1e3);
        let times = call(app, "capture_diagnostics", Value::Null).1;
        let most = times.iter().max().unwrap().saturating_sub(plain);
        if round == 0 {
            println!(
                "The first capture, which also has every schedule planned: {:.1} ms more in one frame",
                ms(most)
            );
            continue;
        }
        own.push(plain);
        longest.push(most);
        sums.push(
            times
                .iter()
                .sum::<Duration>()
                .saturating_sub(plain * times.len() as u32),
        );
    }
    let [own, longest, sum] = [own, longest, sums].map(median_ms);
    println!("A played frame of {ENTITIES} entities: {own:.2} ms");
    println!(
        "A capture adds to its longest frame: {longest:.2} ms, {:.2} frames (target: 1)",
        longest / own
    );
    println!(
        "A capture adds to all its frames: {sum:.2} ms, {:.2} frames",
        sum / own
    );
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    for part in [latency, batch, capture] {
        part(&mut game(folder.path()));
    }
}
