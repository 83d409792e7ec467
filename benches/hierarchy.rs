//! What a frame of the editor costs in a large world, beside bevy-inspector-egui's hierarchy.
//!
//! `cargo bench --bench hierarchy`. The worlds take turns within one run, so that each meets the
//! same caches, and each figure is a median.

mod common;

use std::time::Duration;

use backstage_core::sleep::EditorSlot;
use backstage_ui::Overlay;
use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, prelude::*, window::WindowEvent};
use bevy_backstage::ActionWorldExt;
use bevy_inspector_egui::bevy_inspector::hierarchy::{SelectedEntities, hierarchy_ui};
use common::{add_editor, headless, median_ms, time, unit};
use serde_json::Value;

const SMALL_WORLD: usize = 1_000;
const LARGE_WORLD: usize = 100_000;
/// Too large for the peer.
const VAST_WORLD: usize = 1_000_000;
/// How many entities the game spawns in a frame, and how many it despawns.
const CHURN: usize = 100;
/// It fills the panel in both worlds.
const SEARCH: &str = "unit 7";
const FRAMES: usize = 201;
const PEER_FRAMES: usize = 7;

/// A game with the editor open.
struct Game {
    app: App,
    units: Vec<Entity>,
    spawned: usize,
    random: fastrand::Rng,
}

impl Game {
    fn new(size: usize) -> Self {
        let mut units = Vec::new();
        let mut app = headless(Some(add_editor), "assets", |app| {
            units.extend(app.world_mut().spawn_batch((0..size).map(unit)));
        });
        // It is run by hand from here on, at the same point of the frame.
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order
            .labels
            .retain(|it| *it != EditorSlot::BeforeFrame.intern());
        let mut game = Self {
            app,
            units,
            spawned: size,
            random: fastrand::Rng::with_seed(1),
        };
        game.act("editor.toggle");
        game
    }

    fn act(&mut self, action: &str) {
        self.app
            .world_mut()
            .run_action(action, Value::Null)
            .unwrap();
        self.settle();
    }

    fn settle(&mut self) {
        (0..10).for_each(|_| _ = self.frame(0));
    }

    /// Types into the hierarchy's search field.
    fn search(&mut self, text: &str) {
        use bevy::input::{ButtonState, keyboard};
        self.act("hierarchy.search");
        let window = self.app.world().resource::<Overlay>().window();
        let key = keyboard::KeyboardInput {
            key_code: KeyCode::KeyU,
            logical_key: keyboard::Key::Character(text.into()),
            state: ButtonState::Pressed,
            text: Some(text.into()),
            repeat: false,
            window,
        };
        self.app
            .world_mut()
            .write_message(WindowEvent::KeyboardInput(key));
        self.settle();
    }

    /// Makes sure that the panel shows what is to be measured.
    fn expect(&mut self, label: &str) {
        let context = self.app.world().resource::<Overlay>().context().clone();
        context.enable_accesskit();
        self.frame(0);
        let widgets = backstage_testing::widgets(self.app.world());
        assert!(
            widgets.iter().any(|it| it.label.contains(label)),
            "no {label} is shown"
        );
        context.disable_accesskit();
    }

    /// Runs a whole frame, and returns the editor's share: every panel, and their tessellation.
    fn frame(&mut self, churn: usize) -> Duration {
        let world = self.app.world_mut();
        for _ in 0..churn {
            let slot = self.random.usize(..self.units.len());
            let new = world.spawn(unit(self.spawned)).id();
            world.despawn(std::mem::replace(&mut self.units[slot], new));
            self.spawned += 1;
        }
        let (spent, ()) = time(|| world.run_schedule(EditorSlot::BeforeFrame));
        self.app.update();
        spent
    }
}

/// The medians of the small world, of the large one, and of the large one as it churns.
fn measure([small, large, churning]: &mut [Game; 3]) -> [f64; 3] {
    let mut samples: [Vec<_>; 3] = default();
    for _ in 0..FRAMES {
        // A small world that ran right after its own last frame would find the caches warm.
        samples[0].push(small.frame(0));
        samples[1].push(large.frame(0));
        samples[2].push(churning.frame(CHURN));
    }
    samples.map(median_ms)
}

/// One frame of the peer's hierarchy alone, in a window of the same size, tessellated.
fn measure_peer(world: &mut World) -> f64 {
    let (context, mut selected) = (egui::Context::default(), SelectedEntities::default());
    let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0));
    let mut frame = || {
        let input = egui::RawInput {
            screen_rect: Some(screen),
            ..default()
        };
        let output = context.run(input, |context| {
            egui::CentralPanel::default().show(context, |ui| {
                egui::ScrollArea::vertical().show(ui, |ui| hierarchy_ui(world, ui, &mut selected));
            });
        });
        context.tessellate(output.shapes, output.pixels_per_point)
    };
    frame();
    median_ms((0..PEER_FRAMES).map(|_| time(&mut frame).0).collect())
}

fn main() {
    large_world();
    vast_world();
}

fn large_world() {
    let size = LARGE_WORLD;
    let mut games = [SMALL_WORLD, size, size].map(Game::new);
    games.iter_mut().for_each(|it| it.expect("Unit "));
    let open = measure(&mut games);
    for game in &mut games {
        game.search(SEARCH);
        game.expect(" found");
    }
    let searching = measure(&mut games);
    let peer = measure_peer(games[1].app.world_mut());

    println!("bevy-inspector-egui's hierarchy_ui, {size} entities  {peer:8.2} ms");
    for (title, [small, large, churning]) in [("open", open), ("with a search", searching)] {
        println!("The editor's whole frame, {title}");
        println!("  {SMALL_WORLD:>7} entities          {small:7.3} ms");
        println!(
            "  {size:>7} entities          {large:7.3} ms  {:.2} times that (at most 1.5), 1/{:.0} of the peer (at most 1/100)",
            large / small,
            peer / large
        );
        println!(
            "  {CHURN} come and go a frame   {churning:7.3} ms  {:.2} times the first (at most 3)",
            churning / small
        );
    }
}

fn vast_world() {
    let mut games = [SMALL_WORLD, VAST_WORLD].map(Game::new);
    games.iter_mut().for_each(|it| it.expect("Unit "));
    let mut samples: [Vec<_>; 2] = default();
    for _ in 0..FRAMES {
        for (game, samples) in games.iter_mut().zip(&mut samples) {
            samples.push(game.frame(0));
        }
    }
    let [small, vast] = samples.map(median_ms);
    println!("The editor's whole frame, open");
    println!("  {SMALL_WORLD:>7} entities          {small:7.3} ms");
    println!(
        "  {VAST_WORLD:>7} entities          {vast:7.3} ms  {:.2} times that (at most 1.5)",
        vast / small
    );
}
