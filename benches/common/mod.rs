//! A headless game, its entities, and a stopwatch.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use backstage_testing::headless_plugins;
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_backstage::EditorPlugins;

#[derive(Component, Reflect, Clone, Default)]
#[reflect(Component)]
pub struct Health {
    pub current: f32,
    pub most: f32,
}

#[derive(Component, Reflect, Clone, Default)]
#[reflect(Component)]
pub struct Speed(pub Vec3);

pub fn headless(editor: Option<fn(&mut App)>, assets: &str, build: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins(headless_plugins(assets.as_ref(), false))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .register_type::<Health>()
        .register_type::<Speed>();
    if let Some(add_editor) = editor {
        add_editor(&mut app);
    }
    build(&mut app);
    app.finish();
    app.cleanup();
    frames(&mut app, 3);
    app
}

pub fn add_editor(app: &mut App) {
    app.add_plugins(EditorPlugins);
}

pub fn unit(index: usize) -> (Name, Transform, Visibility, Health, Speed) {
    (
        Name::new(format!("Unit {index}")),
        Transform::from_xyz(index as f32, 0.0, 0.0),
        Visibility::default(),
        Health {
            current: 50.0,
            most: 100.0,
        },
        Speed(Vec3::X),
    )
}

pub fn frames(app: &mut App, count: usize) {
    (0..count).for_each(|_| app.update());
}

pub fn time<R>(work: impl FnOnce() -> R) -> (Duration, R) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed(), result)
}

pub fn median_ms(mut samples: Vec<Duration>) -> f64 {
    samples.sort();
    samples[samples.len() / 2].as_secs_f64() * 1e3
}
