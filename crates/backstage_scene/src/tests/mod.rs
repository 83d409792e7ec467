mod assets;
mod components;
mod editing;
mod loading;
mod spawning;
mod values;
mod version_1;

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
};
use tempfile::TempDir;

use crate::{
    ComponentType, Problem, Record, SceneFileInstance, SceneFilePlugin, SceneText, read_component,
    spawn_scene, write_component,
};

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component, Default)]
struct Health {
    current: f32,
    max: f32,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            current: 100.0,
            max: 100.0,
        }
    }
}

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Switch {
    #[entities]
    door: Entity,
    others: Vec<Entity>,
}

/// A headless game with an asset folder of its own, and one scene that is being edited.
struct Game {
    app: App,
    folder: TempDir,
    root: Entity,
    text: SceneText,
}

impl Game {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: folder.path().to_str().unwrap().into(),
                watch_for_changes_override: Some(false),
                ..default()
            })
            .set(RenderPlugin {
                render_creation: WgpuSettings {
                    backends: None,
                    ..default()
                }
                .into(),
                ..default()
            })
            .disable::<LogPlugin>()
            .disable::<bevy::winit::WinitPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, SceneFilePlugin, SceneFilePlugin));
        app.finish();
        app.cleanup();
        let root = app.world_mut().spawn_empty().id();
        let mut text = SceneText::default();
        text.insert(0, Record::new("a")).unwrap();
        Self {
            app,
            folder,
            root,
            text,
        }
    }

    fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Spawns a scene of these records, and returns the messages of its problems.
    fn open(&mut self, records: &str) -> Vec<String> {
        self.open_text(&scene(records))
    }

    fn open_text(&mut self, text: &str) -> Vec<String> {
        self.text = SceneText::parse(text).unwrap();
        let problems = spawn_scene(self.app.world_mut(), self.root, &self.text);
        problems.iter().map(ToString::to_string).collect()
    }

    /// The saved scene, spawned in a new game.
    fn reopened(&self) -> Self {
        let mut game = Self::new();
        assert_eq!(
            game.open_text(&self.text.to_string()),
            [""; 0],
            "in\n{}",
            self.text
        );
        game
    }

    fn instance(&self, root: Entity) -> &SceneFileInstance {
        self.app.world().get(root).unwrap()
    }

    fn entity(&self, id: &str) -> Entity {
        self.instance(self.root).entity(id).unwrap()
    }

    fn get<C: Component>(&self, id: &str) -> &C {
        self.app.world().get(self.entity(id)).unwrap()
    }

    fn ty<C: Component>(&self) -> ComponentType {
        ComponentType::by_id(self.app.world(), std::any::TypeId::of::<C>()).unwrap()
    }

    fn write<C: Component + Reflect>(&mut self, id: &str, value: C) -> Result<(), Problem> {
        let ty = self.ty::<C>();
        write_component(
            self.app.world_mut(),
            self.root,
            &mut self.text,
            id,
            &ty,
            &value,
        )
    }

    fn read<C: Component + Reflect>(&mut self, id: &str) -> Option<C> {
        let ty = self.ty::<C>();
        let value =
            read_component(self.app.world_mut(), self.root, &self.text, id, &ty).unwrap()?;
        Some(value.take().unwrap())
    }

    fn source(&self, id: &str, component: &str) -> &str {
        self.text.get(id).unwrap().component(component).unwrap()
    }

    fn save_file(&self, path: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(path), contents).unwrap();
    }

    fn update_until(&mut self, done: impl Fn(&World) -> bool) {
        for _ in 0..10_000 {
            self.app.update();
            if done(self.app.world()) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        panic!("it never happened");
    }
}

fn scene(records: &str) -> String {
    format!("(version: 1, entities: [{records}])")
}
