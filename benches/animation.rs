//! What drawing a clip of 10,000 keys costs, beside the editor's idle frame.
//!
//! `cargo bench --bench animation`. The editors take turns within one run, and each figure is a median.

mod common;

use std::{path::Path, time::Duration};

use backstage_core::sleep::EditorSlot;
use backstage_runtime::{animation::*, curves::Key};
use backstage_ui::Overlay;
use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, prelude::*};
use bevy_backstage::{ActionWorldExt, json};
use common::{add_editor, headless, median_ms, time, unit};

const KEYS: usize = 10_000;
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

/// Clicks a widget, which also makes sure that it is shown.
fn click(app: &mut App, label: &str) {
    use bevy::{
        input::{ButtonState, mouse::MouseButtonInput},
        window::WindowEvent,
    };
    let overlay = app.world().resource::<Overlay>();
    let (context, window) = (overlay.context().clone(), overlay.window());
    context.enable_accesskit();
    frame(app);
    let widgets = backstage_testing::widgets(app.world());
    let position = widgets
        .iter()
        .find(|it| it.label == label)
        .expect(label)
        .rect
        .center();
    context.disable_accesskit();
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

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let assets = folder.path().join("assets");
    for bones in [1, 10, 100] {
        let mut apps = [
            editor(&assets, bones),
            with_clip(&assets, bones, "Dopesheet"),
            with_clip(&assets, bones, "Curves"),
        ];
        let mut samples: [Vec<_>; 3] = default();
        for _ in 0..FRAMES {
            (apps.iter_mut().zip(&mut samples)).for_each(|(app, all)| all.push(frame(app)));
        }
        let [idle, sheet, curves] = samples.map(median_ms);
        println!("{KEYS} keys in {bones} tracks (target: 3 times the idle frame)");
        println!("  idle      {idle:6.3} ms");
        println!("  dopesheet {sheet:6.3} ms  {:.2} times", sheet / idle);
        println!("  curves    {curves:6.3} ms  {:.2} times", curves / idle);
    }
}
