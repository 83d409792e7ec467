//! What recording and seeking cost beside Bevy's own `DynamicScene`, what a flood of log lines does
//! to the console, and what the profiler costs.
//!
//! `cargo bench --bench debugging`. Peers take turns within one run.

mod common;

use std::time::Duration;

use backstage_core::{logs::Log, sleep::EditorSlot};
use backstage_play::rewind::{Rewind, record_frame};
use bevy::prelude::*;
use bevy_backstage::{ActionWorldExt, json};
use common::{Health, add_editor, frames, headless, median_ms, time, unit};
use serde_json::Value;

const ENTITIES: usize = 10_000;
const CHANGING: usize = 1_000;
const FRAMES: u32 = 600;
const LINES: usize = 1_000_000;

fn act(app: &mut App, action: &str, params: Value) {
    app.world_mut().run_action(action, params).unwrap();
}

/// Changes other entities in each frame, so that a long seek has to write all of them.
fn stir(mut units: Query<(&mut Transform, &mut Health)>, mut frame: Local<usize>) {
    *frame += 1;
    let stride = ENTITIES / CHANGING;
    for (mut place, mut health) in units.iter_mut().skip(*frame % stride).step_by(stride) {
        place.translation.y += 1.0;
        health.current -= 1.0;
    }
}

fn total_health(app: &mut App) -> f64 {
    let mut all = app.world_mut().query::<&Health>();
    all.iter(app.world()).map(|it| f64::from(it.current)).sum()
}

fn most_ms(samples: &[Duration]) -> f64 {
    samples
        .iter()
        .max()
        .map_or(0.0, |it| it.as_secs_f64() * 1e3)
}

fn rewind() {
    let mut entities = Vec::new();
    let mut app = headless(Some(add_editor), "assets", |app| {
        entities.extend(app.world_mut().spawn_batch((0..ENTITIES).map(unit)));
        app.add_systems(Update, stir);
    });
    let extract = |app: &App| {
        let builder = DynamicSceneBuilder::from_world(app.world());
        time(|| builder.extract_entities(entities.iter().copied()).build()).0
    };
    act(&mut app, "editor.toggle", Value::Null);
    frames(&mut app, 2);
    let start = total_health(&mut app);
    act(&mut app, "play.start", Value::Null);
    let [mut extractions, mut recordings, mut seeks]: [Vec<_>; 3] = default();
    for frame in 0..FRAMES {
        frames(&mut app, 1);
        backstage_core::guest::withdraw(app.world_mut());
        recordings.push(time(|| record_frame(app.world_mut())).0);
        extractions.extend((frame % 20 == 0).then(|| extract(&app)));
    }
    let rewind = app.world().resource::<Rewind>();
    assert_eq!(rewind.range(), (0, FRAMES));
    let bytes = rewind.bytes();
    let mut random = fastrand::Rng::with_seed(7);
    let ends = [0, FRAMES, 1, FRAMES - 1, FRAMES / 2, FRAMES / 2 + 1];
    for frame in ends
        .into_iter()
        .chain((0..40).map(|_| random.u32(..=FRAMES)))
    {
        seeks.push(time(|| act(&mut app, "rewind.seek", json!({ "frame": frame }))).0);
        assert_eq!(
            total_health(&mut app),
            start - f64::from(frame) * CHANGING as f64
        );
        frames(&mut app, 1);
        extractions.push(extract(&app));
    }
    let extract = median_ms(extractions);
    let mean = recordings.iter().sum::<Duration>().as_secs_f64() * 1e3 / f64::from(FRAMES);
    println!(
        "{ENTITIES} entities, of which {CHANGING} change in each of {FRAMES} frames: {} MiB",
        bytes >> 20
    );
    println!("  DynamicScene extraction   {extract:7.3} ms");
    for (title, ms, limit) in [
        ("recording a frame, mean", mean, "1/10"),
        ("seek, median", median_ms(seeks.clone()), "1"),
        ("seek, longest", most_ms(&seeks), "1"),
    ] {
        println!(
            "  {title:25} {ms:7.3} ms  1/{:.1} (at most {limit})",
            extract / ms
        );
    }
}

fn showing(panel: &str) -> App {
    let mut app = headless(Some(add_editor), "assets", |app| {
        app.world_mut().spawn_batch((0..ENTITIES).map(unit));
        for _ in 0..300 {
            app.add_systems(Update, |units: Query<&Health>| {
                _ = std::hint::black_box(units.iter().take(100).count())
            });
        }
    });
    act(&mut app, "editor.toggle", Value::Null);
    act(&mut app, "play.start", Value::Null);
    frames(&mut app, 3);
    act(&mut app, panel, Value::Null);
    frames(&mut app, 10);
    app
}

fn console() {
    let mut apps = [1_000, LINES].map(|lines| {
        let mut app = showing("panel.console");
        let process = || memory_stats::memory_stats().map_or(0, |it| it.physical_mem);
        let before = process();
        for line in 0..lines {
            info!(line, "Unit {line} has reached its goal");
        }
        let log = app.world().resource::<Log>();
        assert_eq!(log.counts()[2], lines as u64);
        let grown = process().saturating_sub(before) as f64 / f64::from(1 << 20);
        println!("{lines:>7} log lines: the log takes {:.1} MiB, the process has grown by {grown:.1} MiB", log.bytes() as f64 / f64::from(1 << 20));
        frames(&mut app, 3);
        app
    });
    let mut samples: [Vec<_>; 2] = default();
    for frame in 0..200 {
        for (app, samples) in apps.iter_mut().zip(&mut samples) {
            let speaker = app.world().resource::<Log>().speaker("bench");
            speaker.speak(|| (0..5).for_each(|line| info!("Line {line} of frame {frame}")));
            samples.push(time(|| app.world_mut().run_schedule(EditorSlot::BeforeFrame)).0);
            app.update();
        }
    }
    let [few, many] = samples.map(median_ms);
    println!(
        "  the editor's frame with the console in front: {few:.3} ms, then {many:.3} ms, {:.2} times that",
        many / few
    );
}

fn profiler() {
    let mut apps = [
        "panel.console",
        "panel.console",
        "panel.profiler",
        "panel.profiler",
    ]
    .map(showing);
    act(&mut apps[2], "panel.console", Value::Null);
    let mut samples: [Vec<_>; 4] = default();
    let mut order = [0, 1, 2, 3];
    for _ in 0..1500 {
        fastrand::shuffle(&mut order);
        order
            .iter()
            .for_each(|it| samples[*it].push(time(|| apps[*it].update()).0));
    }
    let [never, others @ ..] = samples.map(median_ms);
    println!(
        "A played frame of 300 systems with the editor open, the Profiler never shown: {never:.3} ms"
    );
    for (title, ms) in ["the same again", "shown once, now hidden", "showing"]
        .into_iter()
        .zip(others)
    {
        println!("  {title:25} {:+.1}%", (ms / never - 1.0) * 100.0);
    }
}

fn main() {
    let is_wanted = |part: &str| {
        !std::env::args()
            .skip(1)
            .any(|it| !it.starts_with('-') && it != part)
    };
    let parts: [(_, fn()); 3] = [
        ("rewind", rewind),
        ("console", console),
        ("profiler", profiler),
    ];
    (parts.iter().filter(|it| is_wanted(it.0))).for_each(|it| it.1());
}
