//! The app, its clock and its asset folder.

use std::{
    fs,
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use backstage_core::{
    entities::EntityRef,
    guard::{LastPanic, Panic},
};
use bevy::{
    app::PluginGroupBuilder,
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    window::{PrimaryWindow, WindowResolution},
    winit::WinitPlugin,
};
use bevy_backstage::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

use crate::WidgetTreePlugin;

/// Assets load on other threads, so waiting for them has a limit in real time. It only ends a test
/// that would otherwise hang. `BACKSTAGE_PATIENCE` sets it, in seconds.
fn patience() -> Duration {
    let chosen = std::env::var("BACKSTAGE_PATIENCE").ok();
    Duration::from_secs(chosen.and_then(|it| it.parse().ok()).unwrap_or(120))
}

/// A running headless app. It dereferences to its [`App`].
pub struct Harness {
    app: App,
    pub(crate) window: Entity,
    pub(crate) held_keys: Vec<KeyCode>,
    expects_panics: bool,
    assets: PathBuf,
    /// The game's folder, which holds the asset folder, unless the test has one of its own.
    _folder: Option<TempDir>,
}

/// Sets up a [`Harness`].
#[derive(Debug)]
pub struct HarnessBuilder {
    assets: Vec<PathBuf>,
    game_folder: Option<PathBuf>,
    scale_factor: f32,
    renders: bool,
    reloads_assets: bool,
}

impl HarnessBuilder {
    /// Starts with a copy of this folder's contents in the asset folder, which is otherwise empty.
    #[must_use]
    pub fn assets_from(mut self, folder: impl Into<PathBuf>) -> Self {
        self.assets.push(folder.into());
        self
    }

    /// Runs in this folder and not in a temporary one, so that a second app finds what a first left.
    /// The asset folder is `assets` inside it.
    #[must_use]
    pub fn in_folder(mut self, game_folder: impl Into<PathBuf>) -> Self {
        self.game_folder = Some(game_folder.into());
        self
    }

    /// Physical pixels for each logical one. The window is 1280 by 720 logical pixels.
    #[must_use]
    pub fn scale_factor(mut self, scale_factor: f32) -> Self {
        self.scale_factor = scale_factor;
        self
    }

    /// Has cameras that draw into images do so. That needs a GPU or a driver such as lavapipe, but no display.
    #[must_use]
    pub fn rendering(mut self) -> Self {
        self.renders = true;
        self
    }

    /// Reloads the images, models, shaders and sounds whose files change. That goes by the real
    /// clock, so a model that a test has just written would respawn in whichever frame it falls.
    #[must_use]
    pub fn reloading_assets(mut self) -> Self {
        self.reloads_assets = true;
        self
    }

    /// Starts an app with `DefaultPlugins`, what `game` adds, and then `EditorPlugins`.
    pub fn start(self, game: impl FnOnce(&mut App)) -> Harness {
        self.start_without_editor(|app| {
            game(app);
            app.add_plugins(EditorPlugins);
        })
    }

    /// Starts an app with `DefaultPlugins` and what `game` adds, which may be a part of the editor.
    pub fn start_without_editor(self, game: impl FnOnce(&mut App)) -> Harness {
        let (game_folder, folder) = match self.game_folder {
            Some(given) => (std::path::absolute(given).expect("a game folder"), None),
            None => {
                let folder = TempDir::new().expect("a temporary folder");
                (folder.path().to_owned(), Some(folder))
            }
        };
        let assets = game_folder.join("assets");
        fs::create_dir_all(&assets).expect("an asset folder");
        for folder in &self.assets {
            copy_folder(folder, &assets)
                .unwrap_or_else(|error| panic!("cannot copy {}: {error}", folder.display()));
        }
        let size = (Vec2::new(1280.0, 720.0) * self.scale_factor).as_uvec2();
        let window = Window {
            resolution: WindowResolution::from(size).with_scale_factor_override(self.scale_factor),
            ..default()
        };
        let mut app = App::new();
        let windows = WindowPlugin {
            primary_window: Some(window),
            ..default()
        };
        app.add_plugins(headless_plugins(&assets, self.renders).set(windows))
            .insert_resource(TimeUpdateStrategy::ManualDuration(
                Duration::from_secs(1) / 60,
            ));
        game(&mut app);
        if let Some(mut settings) = app.world_mut().get_resource_mut::<EditorSettings>() {
            settings.reloads_assets &= self.reloads_assets;
        }
        app.add_plugins(WidgetTreePlugin);
        app.finish();
        app.cleanup();
        let mut windows = app
            .world_mut()
            .query_filtered::<Entity, With<PrimaryWindow>>();
        let window = windows.single(app.world()).expect("the primary window");
        let mut harness = Harness {
            app,
            window,
            held_keys: Vec::new(),
            expects_panics: false,
            assets,
            _folder: folder,
        };
        harness.frames(2);
        harness
    }
}

/// `DefaultPlugins` for an app that has no display, and reads this asset folder. Unless it `renders`, it needs
/// no GPU either.
pub fn headless_plugins(assets: &Path, renders: bool) -> PluginGroupBuilder {
    let assets = AssetPlugin {
        file_path: assets.to_string_lossy().into_owned(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let gpu = WgpuSettings {
        backends: WgpuSettings::default().backends.filter(|_| renders),
        ..default()
    };
    let render = RenderPlugin {
        render_creation: gpu.into(),
        ..default()
    };
    (DefaultPlugins.set(assets).set(render))
        .disable::<WinitPlugin>()
        // There is one logger for each process, and many tests.
        .disable::<LogPlugin>()
}

/// Copies all that is in one folder into another, for a test to change.
pub fn copy_folder(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()))?;
        } else {
            // Not `fs::copy`, which would keep a file read-only.
            fs::write(to.join(entry.file_name()), fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

impl Harness {
    /// Starts an app with `DefaultPlugins`, what `game` adds, and `EditorPlugins`. The editor is closed.
    pub fn new(game: impl FnOnce(&mut App)) -> Self {
        Self::builder().start(game)
    }

    /// Sets one up with other than the defaults.
    pub fn builder() -> HarnessBuilder {
        HarnessBuilder {
            assets: Vec::new(),
            game_folder: None,
            scale_factor: 1.0,
            renders: false,
            reloads_assets: false,
        }
    }

    /// The asset folder, which is temporary and this app's own unless it was given a folder.
    pub fn assets(&self) -> &Path {
        &self.assets
    }

    /// The primary window.
    pub fn window(&self) -> Entity {
        self.window
    }

    /// Runs some frames.
    pub fn frames(&mut self, count: usize) {
        for _ in 0..count {
            self.app.update();
            if let Some(LastPanic(panic)) = self.app.world().get_resource()
                && !self.expects_panics
            {
                panic!("the editor has caught a panic: {panic}");
            }
            if let Some(warning) = crate::clashes::take(self.app.world()) {
                panic!("two widgets have one id: {warning}");
            }
        }
    }

    /// Does something in which a panel or an action is meant to panic, and returns the last such
    /// panic. At any other time, a panic that the editor catches fails the test.
    pub fn catching_panics(&mut self, meanwhile: impl FnOnce(&mut Self)) -> Option<Panic> {
        self.expects_panics = true;
        meanwhile(self);
        self.expects_panics = false;
        self.world_mut()
            .remove_resource::<LastPanic>()
            .map(|it| it.0)
    }

    /// Runs frames until something is true. `what` names it in the panic if that never happens.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, mut is_true: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        while !is_true(self.app.world_mut()) {
            assert!(start.elapsed() < patience(), "gave up waiting for {what}");
            self.frames(1);
        }
    }

    /// Runs an action that must succeed, and then the three frames that it may take.
    #[track_caller]
    pub fn act(&mut self, id: &str, params: Value) -> Value {
        let result = self.app.world_mut().run_action(id, params);
        self.frames(3);
        match result {
            Ok(value) => value,
            Err(error) => panic!("`{id}` failed: {error}"),
        }
    }

    /// The one entity with this id or name path, if there is just one.
    pub fn try_entity(&self, path: &str) -> Option<Entity> {
        EntityRef::Text(path.to_owned()).find(self.app.world()).ok()
    }

    /// The one entity with this id or name path.
    #[track_caller]
    pub fn entity(&self, path: &str) -> Entity {
        match EntityRef::Text(path.to_owned()).find(self.app.world()) {
            Ok(entity) => entity,
            Err(error) => panic!("{error}"),
        }
    }

    /// A component of the entity with this id or name path.
    #[track_caller]
    pub fn get<C: Component>(&self, path: &str) -> &C {
        match self.app.world().get(self.entity(path)) {
            Some(component) => component,
            None => panic!("{path} has no {}", std::any::type_name::<C>()),
        }
    }
}

impl Deref for Harness {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl DerefMut for Harness {
    fn deref_mut(&mut self) -> &mut App {
        &mut self.app
    }
}
