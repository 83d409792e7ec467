//! Plays small games that know nothing of the editor. Their systems belong to this crate, which
//! makes them the game's.

mod assets;
mod capture;
mod faults;
mod freeze;
mod guest;
mod launch;
mod messages;
mod mixed_sets;
mod random_games;
mod replay;
mod rewind;
mod scenes;
mod stop;
mod timing;
mod transitions;
mod watches;

use std::{
    any::type_name,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use backstage_core::{
    EditorCorePlugin,
    action::{ActionError, ActionWorldExt},
    capture::LossKind,
    guard::LastPanic,
    state::Mode,
};
use backstage_play::{PlayPlugin, StopReport, probe::CountingAllocator};
use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    scene::ScenePlugin,
    state::app::StatesPlugin,
    time::TimeUpdateStrategy,
    winit::WinitPlugin,
};
use serde_json::{Value, json};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator::system();

/// Bevy's default fixed timestep, so that each frame has one fixed tick.
const FRAME: Duration = Duration::from_micros(15_625);

/// A game on the least of Bevy that the editor needs, after its first frames.
fn game(build: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), StatesPlugin));
    app.add_plugins((TransformPlugin, ScenePlugin));
    app.register_type::<Transform>()
        .register_type::<GlobalTransform>()
        .register_type::<ChildOf>();
    start(app, build)
}

/// A game on all of Bevy but the window and the GPU.
fn full_game(build: impl FnOnce(&mut App)) -> App {
    let render = RenderPlugin {
        render_creation: WgpuSettings {
            backends: None,
            ..default()
        }
        .into(),
        ..default()
    };
    let plugins = DefaultPlugins.set(render);
    let mut app = App::new();
    app.add_plugins(plugins.disable::<WinitPlugin>().disable::<LogPlugin>());
    start(app, build)
}

fn start(mut app: App, build: impl FnOnce(&mut App)) -> App {
    app.add_plugins((EditorCorePlugin, PlayPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    build(&mut app);
    app.finish();
    app.cleanup();
    app.frames(2);
    app
}

trait Drive {
    fn frames(&mut self, count: u32) -> &mut Self;
    fn attempt(&mut self, action: &str, params: Value) -> Result<Value, ActionError>;
    fn act(&mut self, action: &str) -> &mut Self;
    fn seek(&mut self, frame: u32) -> &mut Self;
    fn mode(&self) -> Mode;
    fn get<R: Resource>(&self) -> &R;
    fn all<C: Component>(&mut self) -> Vec<Entity>;
    fn only<C: Component>(&mut self) -> Entity;
    fn losses(&self) -> Vec<(LossKind, &str)>;
}

impl Drive for App {
    fn frames(&mut self, count: u32) -> &mut Self {
        for _ in 0..count {
            self.update();
            if let Some(LastPanic(panic)) = self.world().get_resource() {
                panic!("the editor has caught a panic: {panic}");
            }
        }
        self
    }

    fn attempt(&mut self, action: &str, params: Value) -> Result<Value, ActionError> {
        self.world_mut().run_action(action, params)
    }

    #[track_caller]
    fn act(&mut self, action: &str) -> &mut Self {
        self.attempt(action, Value::Null).unwrap();
        self
    }

    #[track_caller]
    fn seek(&mut self, frame: u32) -> &mut Self {
        self.attempt("rewind.seek", json!({ "frame": frame }))
            .unwrap();
        self
    }

    fn mode(&self) -> Mode {
        Mode::of(self.world())
    }

    #[track_caller]
    fn get<R: Resource>(&self) -> &R {
        self.world().resource()
    }

    fn all<C: Component>(&mut self) -> Vec<Entity> {
        let mut query = self.world_mut().query_filtered::<Entity, With<C>>();
        query.iter(self.world()).collect()
    }

    #[track_caller]
    fn only<C: Component>(&mut self) -> Entity {
        let all = self.all::<C>();
        assert_eq!(all.len(), 1, "entities with {}", type_name::<C>());
        all[0]
    }

    fn losses(&self) -> Vec<(LossKind, &str)> {
        let losses = self.get::<StopReport>().losses().iter();
        losses.map(|loss| (loss.kind, &*loss.name)).collect()
    }
}

/// Counts what the game did, across Stop.
#[derive(Clone, Default)]
struct Tally(Arc<AtomicU32>);

impl Tally {
    fn add(&self, count: usize) {
        (self.0).fetch_add(count as u32, Ordering::Relaxed);
    }

    /// The count since it was last taken.
    fn take(&self) -> u32 {
        self.0.swap(0, Ordering::Relaxed)
    }

    /// A system that counts its runs.
    fn system(&self) -> impl Fn() + Send + Sync + use<> {
        let tally = self.clone();
        move || tally.add(1)
    }
}
