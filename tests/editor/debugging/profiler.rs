use std::time::{Duration, Instant};

use backstage_play::probe::Probes;
use backstage_testing::Harness;
use bevy::{diagnostic::FrameTimeDiagnosticsPlugin, image::ToExtents, prelude::*};
use bevy_backstage::{CaptureAppExt, json};
use serde_json::Value;

use crate::common::*;

/// What each run of `ponders` took by its own clock, which a busy machine can only lengthen.
#[derive(Resource, Default)]
struct Took(Vec<Duration>);

#[derive(Resource)]
struct Hitch(Duration);

fn spin(time: Duration) -> Duration {
    let start = Instant::now();
    while start.elapsed() < time {}
    start.elapsed()
}

fn ponders(mut took: ResMut<Took>) {
    took.0.push(spin(Duration::from_millis(3)));
}

fn concludes() {}

fn hitches(mut commands: Commands, hitch: If<Res<Hitch>>) {
    spin(hitch.0.0);
    commands.remove_resource::<Hitch>();
}

fn pondering(app: &mut App) {
    (app.init_resource::<Took>().never_restore::<Took>())
        .add_systems(FixedUpdate, (ponders, concludes).chain())
        .add_systems(Update, hitches);
}

#[test]
fn a_system_that_takes_3_ms_is_reported_as_that_and_ranked_first() {
    let mut editor = Harness::new(pondering);
    editor.insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
    editor.act("profiler.record", json!({ "on": true }));
    editor.frames(60);
    let report = editor.act("profiler.report", json!({}));
    let first = &report["systems"][0];
    assert!(
        first["name"].as_str().unwrap().ends_with("::ponders"),
        "{first}"
    );
    assert_eq!(
        (&first["schedule"], &first["owner"]),
        (&json!("FixedUpdate"), &json!("game"))
    );
    // The frame that the report was asked in is not in it, nor are the three that `act` then ran.
    let took = &editor.world().resource::<Took>().0;
    let count = report["frame_ms"].as_array().unwrap().len();
    let own = &took[took.len() - 4 - count..took.len() - 4];
    let own_ms = own.iter().sum::<Duration>().as_secs_f64() * 1e3 / count as f64;
    let mean_ms = first["mean_ms"].as_f64().unwrap();
    assert!(
        own_ms >= 3.0 && (own_ms..own_ms * 1.25).contains(&mean_ms),
        "{mean_ms} for {own_ms}"
    );

    let path = report["critical_path"].as_array().unwrap();
    let place = |name| {
        path.iter()
            .position(|it| it.as_str().unwrap().ends_with(name))
            .unwrap()
    };
    assert!(place("::ponders") < place("::concludes"));

    let file = editor.act("profiler.export", json!({}))["file"].clone();
    let trace: Value =
        serde_json::from_slice(&std::fs::read(file.as_str().unwrap()).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let runs: Vec<_> = events
        .iter()
        .filter(|it| it["name"] == first["name"])
        .collect();
    assert!(
        runs.len() >= count
            && runs
                .iter()
                .all(|it| it["ph"] == "X" && it["dur"].as_f64() >= Some(3000.0))
    );
    assert!(
        events
            .iter()
            .any(|it| it["ph"] == "M" && it["tid"] == runs[0]["tid"])
    );
    assert!(
        refusal(
            &mut editor,
            "profiler.export",
            json!({ "path": "../trace.json" })
        )
        .contains("asset folder")
    );
}

#[test]
fn a_click_on_a_spike_shows_what_caused_it() {
    let mut editor = open(pondering);
    editor.act("play.start", json!({}));
    editor.double_click("Profiler tab");
    editor.frames(30);
    let frames = editor.act("profiler.report", json!({}))["frame_ms"].clone();
    let longest = frames
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_f64)
        .fold(0.0, f64::max);
    editor.insert_resource(Hitch(Duration::from_secs_f64(longest * 3e-3 + 0.3)));
    editor.frames(2);
    editor.act("play.pause", json!({}));
    let frames = editor.act("profiler.report", json!({}))["frame_ms"].clone();
    let frames: Vec<f32> = serde_json::from_value(frames).unwrap();
    let from_end = (0..frames.len()).max_by(|a, b| frames[*a].total_cmp(&frames[*b]));
    let from_end = (frames.len() - from_end.unwrap()) as f32 - 0.5;
    let graph = editor.find("Frame graph").rect;
    let x = graph.max.x - from_end * graph.width() / 100.0;
    editor.click_at(Vec2::new(x, graph.center().y));
    let top = |editor: &Harness, name| editor.find(name).rect.min.y;
    assert_eq!(
        top(&editor, "hitches"),
        editor.find("Sort by System").rect.max.y
    );
    editor.click("Timeline");
    assert!(editor.shows("Critical path"));

    editor.click("Back to live");
    editor.click("Systems");
    editor.click("List engine systems");
    editor.click("Sort by System");
    assert!(top(&editor, "concludes") < top(&editor, "hitches"));
    editor.click("Group and filter");
    editor.click("By schedule");
    assert!(
        top(&editor, "FixedUpdate") < top(&editor, "ponders")
            && top(&editor, "ponders") < top(&editor, "Update")
    );
    editor.click("FixedUpdate");
    assert!(!editor.shows("ponders"));
}

#[test]
fn nothing_is_timed_while_it_is_hidden() {
    let mut editor = open(|_| ());
    assert!(refusal(&mut editor, "profiler.report", json!({})).contains("no frame"));
    assert!(editor.world().resource::<Probes>().plans().is_empty());
    editor.click("Profiler tab");
    editor.frames(3);
    editor.click("Console tab");
    let mut count = || {
        editor.act("profiler.report", json!({}))["frame_ms"]
            .as_array()
            .unwrap()
            .len()
    };
    _ = count();
    assert_eq!(count(), count());
}

#[derive(Component)]
struct Cargo(#[expect(dead_code, reason = "only its size matters")] [u8; 1000]);

#[test]
fn memory_is_listed_by_archetype_and_asset_kind_beside_the_diagnostics() {
    let mut editor = open(|app| _ = app.add_plugins(FrameTimeDiagnosticsPlugin::default()));
    editor
        .world_mut()
        .spawn_batch((0..2000).map(|_| Cargo([0; 1000])));
    let images = |editor: &mut Harness| {
        let usage = editor.act("profiler.memory", json!({}));
        assert_eq!(
            usage["archetypes"][0],
            json!({ "name": "Cargo", "count": 2000, "bytes": 2_032_000 })
        );
        let mut kinds = usage["assets"].as_array().unwrap().iter();
        kinds.find(|it| it["name"] == "Image").unwrap()["bytes"]
            .as_u64()
            .unwrap()
    };
    let before = images(&mut editor);
    let mut image = Image::default();
    image.resize(UVec2::new(1024, 1024).to_extents());
    let _image = editor.world_mut().add_asset::<Image>(image);
    editor.frames(2);
    assert!((4 << 20..5 << 20).contains(&(images(&mut editor) - before)));
    editor.double_click("Profiler tab");
    editor.click("Memory");
    assert!(editor.shows("Cargo") && editor.shows("Image") && editor.shows("Process"));
    editor.click("Diagnostics");
    assert!(editor.shows("frame_time"));
}
