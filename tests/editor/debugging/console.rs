use backstage_core::logs::{Log, LogFilter, LogView};
use backstage_testing::{Harness, widgets};
use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, ComputeTaskPool, IoTaskPool, TaskPool},
};
use bevy_backstage::{json, prelude::*};

use super::play_state;
use crate::common::*;

#[derive(Resource)]
struct Trouble;

fn console(more: impl FnOnce(&mut App)) -> Harness {
    let mut editor = open(more);
    editor.double_click("Console tab");
    editor
}

#[test]
fn lines_arrive_from_every_thread_and_from_before_the_editor_opened() {
    let mut editor = Harness::new(|app| _ = app.add_systems(Startup, || info!("threads: startup")));
    let pools: [&TaskPool; 3] = [
        ComputeTaskPool::get(),
        AsyncComputeTaskPool::get(),
        IoTaskPool::get(),
    ];
    for index in 0..30 {
        pools[index % 3]
            .spawn(async move { warn!("threads: task {index}") })
            .detach();
    }
    let (mut view, mut filter) = (LogView::default(), LogFilter::default());
    filter.text = "threads:".into();
    editor.wait_for("all lines", |world| {
        view.refresh(world.resource(), &filter);
        view.len() == 31
    });
    editor.press(KeyCode::F1);
    editor.double_click("Console tab");
    editor.fill("Search the log", "threads: start");
    assert!(editor.shows("threads: startup") && !editor.shows("threads: task"));
}

fn chatters(mut frame: Local<u32>) {
    *frame += 1;
    info!(target: "jam::crowd", "cheering");
    if *frame == 2 {
        warn!(target: "jam::ball", speed = 12.5, "too fast");
    }
}

#[test]
fn repeats_collapse_and_filters_narrow_and_details_show_the_source() {
    let mut editor = console(|app| _ = app.add_systems(Update, chatters));
    editor.fill("Target", "jam::");
    editor.act("play.start", json!({}));
    editor.act("play.pause", json!({}));
    editor.act("panel.console", json!({}));
    assert_eq!(editor.find_all("cheering").len(), 1);
    editor.click("Collapse repeats");
    assert!(editor.find_all("cheering").len() > 3);
    editor.click("List information");
    assert!(!editor.shows("cheering"));
    editor.click("too fast");
    assert!(editor.shows("12.5") && editor.shows("debugging/console.rs:"));
    assert!(editor.shows(r#"warn!(target: "jam::ball", speed = 12.5, "too fast");"#));
    let copied = editor.act("console.copy", json!({}));
    assert!(
        copied["text"]
            .as_str()
            .unwrap()
            .ends_with("WARN jam::ball: too fast speed=12.5\n")
    );

    editor.act("play.stop", json!({}));
    editor.click("Clear on Play");
    editor.act("play.start", json!({}));
    editor.act("panel.console", json!({}));
    assert!(!editor.shows("too fast"));
}

#[test]
fn only_the_rows_in_sight_are_drawn_and_they_stay_while_one_reads() {
    let mut editor = console(|_| ());
    editor.fill("Target", "jam::flood");
    let flood =
        |lines: std::ops::Range<u32>| lines.for_each(|it| info!(target: "jam::flood", "line {it}"));
    let rows = |editor: &Harness| -> Vec<_> {
        let labels = widgets(editor.world()).into_iter().map(|it| it.label);
        labels.filter(|it| it.starts_with("line ")).collect()
    };
    flood(0..20_000);
    editor.frames(3);
    assert!(rows(&editor).len() < 40 && editor.shows("line 19999"));
    assert!(editor.world().resource::<Log>().bytes() < 5 << 20);
    editor.move_to(editor.find("line 19990").rect.center());
    editor.scroll(20.0);
    editor.frames(30);
    let read = rows(&editor)[5].clone();
    flood(20_000..20_100);
    editor.frames(3);
    assert!(editor.shows(&read) && !editor.shows("line 19999"));
}

#[test]
fn a_logged_error_pauses_a_play_if_that_is_asked_for() {
    let complains = || error!("the door is stuck");
    let mut editor =
        open(|app| _ = app.add_systems(Update, complains.run_if(resource_exists::<Trouble>)));
    editor.insert_resource(Trouble);
    editor.act("play.start", json!({}));
    assert_eq!(play_state(&editor), PlayState::Playing);
    editor.menu("Play", "Pause on error");
    editor.frames(3);
    assert_eq!(play_state(&editor), PlayState::Paused);
    assert!(editor.shows("the door is stuck") && editor.shows("Errors in the log"));
}

fn stumbles(_: If<Res<Trouble>>) {
    panic!("no floor");
}

#[test]
fn a_panic_pauses_the_game_shows_its_backtrace_and_spares_unsaved_work() {
    let mut editor = open(|app| _ = app.add_systems(Update, stumbles));
    editor.act("entity.spawn", json!({ "name": "Lamp" }));
    editor.act("play.start", json!({}));
    editor.insert_resource(Trouble);
    let panic = editor.catching_panics(|editor| editor.frames(5));
    assert_eq!(
        (&*panic.unwrap().message, play_state(&editor)),
        ("no floor", PlayState::Paused)
    );
    assert!(
        editor.shows("`stumbles` panicked: no floor") && editor.shows(r#"panic!("no floor");"#)
    );
    let is_trace = |it: &str| it.contains(": editor::debugging::console::stumbles");
    assert!(widgets(editor.world()).iter().any(|it| is_trace(&it.label)));
    editor.ctrl(KeyCode::KeyP);
    editor.act("scene.save", json!({ "path": "lamp.scene.ron" }));
    let saved = std::fs::read_to_string(editor.assets().join("lamp.scene.ron"));
    assert!(saved.unwrap().contains("Lamp"));
}
