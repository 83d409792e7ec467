//! What the shape of a world costs: the same entities flat, under one parent, in one chain, and churning.
//!
//! `cargo bench --bench shapes`. The worlds take turns within one run, and each figure is a median.

mod common;

use std::time::Duration;

use bevy::prelude::*;
use bevy_backstage::{ActionWorldExt, json};
use common::{Health, add_editor, frames, headless, median_ms, time, unit};
use serde_json::Value;

const ENTITIES: usize = 10_000;
/// How many entities the churning game spawns in a frame, and how many it despawns.
const CHURN: usize = 100;
const ROUNDS: usize = 9;

fn spawn(app: &mut App, parent_of: fn(&[Entity]) -> Option<&Entity>) {
    let mut all = Vec::new();
    for index in 0..ENTITIES {
        let mut entity = app.world_mut().spawn(unit(index));
        if let Some(parent) = parent_of(&all) {
            entity.insert(ChildOf(*parent));
        }
        all.push(entity.id());
    }
}

fn churn(
    units: Query<(Entity, &Name), With<Health>>,
    mut commands: Commands,
    mut next: Local<usize>,
) {
    let may_go = |it: &(Entity, &Name)| !["Unit 0", "Unit 9999"].contains(&it.1.as_str());
    for (entity, _) in units.iter().filter(may_go).take(CHURN) {
        commands.entity(entity).despawn();
        commands.spawn(unit(ENTITIES + *next));
        *next += 1;
    }
}

fn act(app: &mut App, action: &str, params: Value) {
    app.world_mut().run_action(action, params).unwrap();
}

/// Each is timed with the frame that shows its result.
const WORK: [(&str, fn(&mut App)); 9] = [
    ("a frozen frame", |_| {}),
    ("select the last", |it| {
        act(it, "selection.set", json!({ "entities": ["Unit 9999"] }))
    }),
    ("a frame with it selected", |_| {}),
    ("select the first", |it| {
        act(it, "selection.set", json!({ "entities": ["Unit 0"] }))
    }),
    ("delete it, with all below", |it| {
        act(it, "entity.delete", Value::Null)
    }),
    ("undo that", |it| act(it, "edit.undo", Value::Null)),
    ("Play", |it| act(it, "play.start", Value::Null)),
    ("a played frame", |_| {}),
    ("Stop", |it| act(it, "play.stop", Value::Null)),
];

fn main() {
    let shapes: [(&str, fn(&mut App)); 4] = [
        ("flat", |app| spawn(app, |_| None)),
        ("wide", |app| spawn(app, <[_]>::first)),
        ("deep", |app| spawn(app, <[_]>::last)),
        ("churning", |app| {
            spawn(app.add_systems(Update, churn), |_| None)
        }),
    ];
    let mut apps = shapes.map(|(_, build)| headless(Some(add_editor), "assets", build));
    let mut samples: [[Vec<Duration>; 4]; 9] = default();
    (apps.iter_mut()).for_each(|it| act(it, "editor.toggle", Value::Null));
    for _ in 0..ROUNDS {
        for (shape, app) in apps.iter_mut().enumerate() {
            act(app, "selection.clear", Value::Null);
            for ((_, work), samples) in WORK.iter().zip(&mut samples) {
                frames(app, 3);
                samples[shape].push(time(|| (work(app), app.update())).0);
            }
            let mut units = app.world_mut().query::<&Health>();
            assert_eq!(units.iter(app.world()).count(), ENTITIES);
        }
    }
    print!("{:28}", format!("{ENTITIES} entities, in ms"));
    shapes.iter().for_each(|(name, _)| print!("{name:>10}"));
    for ((label, _), samples) in WORK.iter().zip(samples) {
        print!("\n  {label:26}");
        samples
            .into_iter()
            .for_each(|it| print!("{:10.1}", median_ms(it)));
    }
    println!();
}
