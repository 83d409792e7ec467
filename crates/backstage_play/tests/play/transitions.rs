//! The table of states, and the actions that move through it.

use backstage_core::{
    action::Actions,
    schedule::{OnCheckpoint, OnCheckpointDropped, OnRestore},
    state::{
        EditorState::{self, Closed, Open},
        PlayState::{self, Editing, Paused, Playing},
    },
};
use backstage_play::TimeScale;
use bevy::window::{PrimaryWindow, WindowCloseRequested};
use serde_json::json;

use crate::*;

#[test]
fn each_input_leads_where_the_table_says() {
    let mut app = game(|_| {});
    for (action, expected) in [
        ("editor.toggle", (Open, Editing, false)),
        ("editor.toggle", (Closed, Playing, false)),
        ("editor.toggle", (Open, Editing, false)),
        ("play.start", (Open, Playing, true)),
        ("play.pause", (Open, Paused, true)),
        ("play.step", (Open, Paused, true)),
        ("play.pause", (Open, Playing, true)),
        ("editor.toggle", (Closed, Playing, true)),
        ("editor.toggle", (Open, Paused, true)),
        ("play.stop", (Open, Editing, false)),
        ("play.step", (Open, Paused, true)),
        ("play.edit_here", (Open, Editing, false)),
        ("editor.toggle", (Closed, Playing, false)),
        ("play.start", (Closed, Playing, true)),
        ("play.stop", (Closed, Editing, false)),
    ] {
        let mode = app.act(action).mode();
        assert_eq!(
            (mode.editor, mode.play, mode.has_checkpoint),
            expected,
            "{action}"
        );
        app.frames(1);
        assert_eq!(*app.get::<State<EditorState>>(), expected.0, "{action}");
        assert_eq!(*app.get::<State<PlayState>>(), expected.1, "{action}");
    }
}

#[test]
fn one_shortcut_means_play_or_stop() {
    let mut app = game(|_| {});
    let offered = |app: &App| {
        let actions = app.get::<Actions>().iter();
        let actions = actions.filter(|it| it.shortcuts() == ["Ctrl+P"]);
        let ids = actions.filter(|it| it.offer(app.world()).is_ok());
        ids.map(|it| it.id().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(offered(app.act("editor.toggle")), ["play.start"]);
    assert_eq!(offered(app.act("play.start")), ["play.stop"]);
    assert_eq!(offered(app.act("play.pause")), ["play.stop"]);
}

#[test]
fn a_refused_action_changes_nothing() {
    let mut app = game(|_| {});
    let before = app.act("editor.toggle").mode();
    for (action, params) in [
        ("play.stop", json!({})),
        ("play.pause", json!({})),
        ("play.edit_here", json!({})),
        ("play.step", json!({"frames": 0})),
        ("play.step", json!({"frames": -1})),
        ("play.step", json!({"frames": 4_000_000_000_u32})),
        ("play.time_scale", json!({})),
        ("play.time_scale", json!({"scale": -1})),
        ("play.time_scale", json!({"scale": 1e300})),
    ] {
        assert!(
            app.attempt(action, params.clone()).is_err(),
            "{action} {params}"
        );
        assert_eq!(app.mode(), before);
        assert_eq!(app.get::<TimeScale>().get(), 1.0);
    }
}

#[test]
fn the_checkpoint_schedules_run_at_their_moments() {
    let [taken, restored, dropped] = [(); 3].map(|()| Tally::default());
    let mut app = game(|app| {
        app.add_systems(OnCheckpoint, taken.system())
            .add_systems(OnRestore, restored.system())
            .add_systems(OnCheckpointDropped, dropped.system());
    });
    let counts = || (taken.take(), restored.take(), dropped.take());
    app.act("editor.toggle").frames(1);
    app.act("play.start").act("play.step").act("play.start");
    assert_eq!(counts(), (1, 0, 0));
    app.act("play.stop").frames(1);
    assert_eq!(counts(), (0, 1, 0));
    app.act("play.step").act("play.edit_here");
    assert_eq!(counts(), (1, 0, 1));
}

#[test]
fn a_game_can_ask_for_a_play_state() {
    let mut app = game(|_| {});
    app.act("editor.toggle").frames(1);
    for (wanted, has_checkpoint) in [(Playing, true), (Paused, true), (Editing, false)] {
        app.insert_resource(NextState::Pending(wanted)).frames(1);
        assert_eq!(
            (app.mode().play, app.mode().has_checkpoint),
            (wanted, has_checkpoint)
        );
    }
}

#[test]
fn the_games_exit_stops_a_play_in_the_open_editor_only() {
    #[derive(Resource)]
    struct WantsOut;
    let leave = |mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
    let mut app = game(|app| {
        app.add_systems(Update, leave.run_if(resource_exists::<WantsOut>));
    });
    app.act("editor.toggle").act("play.start");
    app.insert_resource(WantsOut).frames(1);
    assert_eq!(app.should_exit(), None);
    assert_eq!(app.mode().play, Editing);

    app.act("play.start").act("editor.toggle").frames(1);
    app.insert_resource(WantsOut).frames(1);
    assert_eq!(app.should_exit(), Some(AppExit::Success));
}

#[test]
fn closing_the_window_or_quitting_the_editor_still_exits() {
    let mut app = full_game(|_| {});
    app.act("editor.toggle").act("play.start").frames(1);
    let window = app.only::<PrimaryWindow>();
    app.world_mut()
        .write_message(WindowCloseRequested { window });
    assert!((0..3).any(|_| app.frames(1).should_exit().is_some()));

    let mut app = game(|_| {});
    app.act("editor.toggle").act("play.start").frames(1);
    app.world_mut().write_message(AppExit::Success);
    assert!(app.frames(1).should_exit().is_some());
}
