//! What drawing a clip of 10,000 keys and a graph of 200 nodes costs, beside the editor's idle frame.
//!
//! `cargo bench --bench content`. The editors take turns within one run, and each figure is a median.

mod common;

use std::{path::Path, time::Duration};

use backstage_core::sleep::EditorSlot;
use backstage_runtime::{animation::*, curves::Key, shader::ShaderGraph};
use backstage_ui::Overlay;
use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::ScheduleLabel,
    input::{
        ButtonState,
        mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel},
    },
    prelude::*,
    window::WindowEvent,
};
use bevy_backstage::{ActionWorldExt, json};
use common::{add_editor, headless, median_ms, time, unit};

const KEYS: usize = 10_000;
const NODES: usize = 200;
const FRAMES: usize = 301;

/// Runs a whole frame, and returns the editor's share: every panel, the pose, and the tessellation.
fn frame(app: &mut App) -> Duration {
    let (spent, ()) = time(|| app.world_mut().run_schedule(EditorSlot::BeforeFrame));
    app.update();
    spent
}

fn act(app: &mut App, action: &str, params: serde_json::Value) {
    app.world_mut().run_action(action, params).unwrap();
    (0..10).for_each(|_| _ = frame(app));
}

fn find(app: &mut App, label: &str) -> Option<Vec2> {
    let context = app.world().resource::<Overlay>().context().clone();
    context.enable_accesskit();
    frame(app);
    context.disable_accesskit();
    let widgets = backstage_testing::widgets(app.world());
    widgets
        .iter()
        .find(|it| it.label == label)
        .map(|it| it.rect.center())
}

/// Clicks a widget, which also makes sure that it is shown.
fn click(app: &mut App, label: &str) {
    let position = find(app, label).expect(label);
    let window = app.world().resource::<Overlay>().window();
    let (button, delta) = (MouseButton::Left, None);
    let press = |state| {
        WindowEvent::from(MouseButtonInput {
            button,
            state,
            window,
        })
    };
    let moved = CursorMoved {
        window,
        position,
        delta,
    }
    .into();
    for event in [
        moved,
        press(ButtonState::Pressed),
        press(ButtonState::Released),
    ] {
        app.world_mut().write_message(event);
        (0..3).for_each(|_| _ = frame(app));
    }
}

/// The editor on a rig of this many bones, of which it has the root selected.
fn editor(assets: &Path, bones: usize) -> App {
    let mut app = headless(Some(add_editor), assets.to_str().unwrap(), |app| {
        let rig = app.world_mut().spawn(unit(0)).insert(Name::new("Rig")).id();
        (0..bones).for_each(|it| _ = app.world_mut().spawn((unit(it), ChildOf(rig))));
    });
    // It is run by hand from here on, at the same point of the frame.
    let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
    order
        .labels
        .retain(|it| *it != EditorSlot::BeforeFrame.intern());
    act(&mut app, "editor.toggle", json!({}));
    act(&mut app, "selection.set", json!({ "entities": ["Rig"] }));
    app
}

/// The same, previewing a clip with all keys in view, on the translations of its bones.
fn with_clip(assets: &Path, bones: usize, view: &str) -> App {
    let (mut app, mut timeline) = (editor(assets, bones), Timeline::default());
    let (each, path) = (KEYS.div_ceil(3 * bones), format!("{view}{bones}.anim.ron"));
    timeline.length = each as f32 / 30.0;
    for bone in 0..bones {
        let mut track = Track::new(
            vec![format!("Unit {bone}")],
            "Transform",
            "translation",
            TrackKind::Vec3,
        );
        let key = |it| Key::new(it as f32 / 30.0, fastrand::f32());
        track.curves.fill_with(|| (0..each).map(key).collect());
        timeline.tracks.push(track);
    }
    backstage_undo::create_asset_file(app.world_mut(), &path, &timeline).unwrap();
    act(&mut app, "animation.open", json!({ "path": path }));
    click(&mut app, view);
    click(&mut app, "Time ruler");
    app
}

/// The editor with a graph of columns of ten nodes, each fed by two of the column before.
fn with_graph(assets: &Path, is_near: bool) -> App {
    let (mut app, mut shader) = (editor(assets, 1), ShaderGraph::default());
    for index in 0..NODES as u32 - 1 {
        let place = Vec2::new(
            (index / 10) as f32 * 210.0 - 4200.0,
            (index % 10) as f32 * 110.0,
        );
        let node = shader
            .graph
            .add(["Add", "Multiply", "Mix"][index as usize % 3], place);
        for (port, back) in [("A", 10), ("B", 11)]
            .into_iter()
            .filter(|it| index >= it.1)
        {
            node.connect(port, (node.id - back, "Out"));
        }
    }
    shader.graph.nodes[0].connect("Color", (NODES as u32, "Out"));
    let path = format!("{is_near}.shader.ron");
    backstage_undo::create_asset_file(app.world_mut(), &path, &shader).unwrap();
    act(&mut app, "shader.open", json!({ "path": path }));
    click(&mut app, "Node canvas");
    // As far out as the nodes have their fields, which is when the most of those are in sight.
    while is_near && find(&mut app, "Mix node").is_none() {
        let (window, unit) = (
            app.world().resource::<Overlay>().window(),
            MouseScrollUnit::Pixel,
        );
        app.world_mut().write_message(WindowEvent::from(MouseWheel {
            unit,
            x: 0.0,
            y: 7.0,
            window,
        }));
    }
    app
}

fn compare<const N: usize>(title: &str, mut apps: [(&str, App); N]) {
    let mut samples = [(); N].map(|()| Vec::new());
    for _ in 0..FRAMES {
        (apps.iter_mut().zip(&mut samples)).for_each(|((_, app), all)| all.push(frame(app)));
    }
    let medians = samples.map(median_ms);
    println!("{title} (target: 3 times the idle frame)");
    for ((name, _), ms) in apps.iter().zip(medians) {
        println!("  {name:12}{ms:6.3} ms  {:.2} times", ms / medians[0]);
    }
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let assets = folder.path().join("assets");
    for bones in [1, 10, 100] {
        let [sheet, curves] = ["Dopesheet", "Curves"].map(|it| (it, with_clip(&assets, bones, it)));
        compare(
            &format!("{KEYS} keys in {bones} tracks"),
            [("Idle", editor(&assets, bones)), sheet, curves],
        );
    }
    let [all, near] =
        [("All in view", false), ("With fields", true)].map(|it| (it.0, with_graph(&assets, it.1)));
    compare(
        &format!("{NODES} nodes"),
        [("Idle", editor(&assets, 1)), all, near],
    );
}
