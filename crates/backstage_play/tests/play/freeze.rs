//! Which systems stop, and what becomes of their conditions and their clock.

use backstage_core::ownership::{Owner, OwnershipAppExt};
use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel};
use serde_json::json;

use crate::*;

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct OwnSchedule;

#[test]
fn the_game_stops_in_every_schedule_and_steps_once_in_each() {
    let runs = Tally::default();
    let labels = [
        First.intern(),
        PreUpdate.intern(),
        RunFixedMainLoop.intern(),
        FixedUpdate.intern(),
        Update.intern(),
        OwnSchedule.intern(),
        PostUpdate.intern(),
        Last.intern(),
    ];
    let mut app = game(|app| {
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_after(Update, OwnSchedule);
        for label in labels {
            app.add_systems(label, runs.system());
        }
    });
    runs.take();
    app.act("editor.toggle").frames(5);
    assert_eq!(runs.take(), 0);
    app.act("play.step").frames(5);
    assert_eq!(runs.take(), 8);
    app.act("editor.toggle").frames(2);
    assert_eq!(runs.take(), 16);
}

#[test]
fn a_system_added_late_stops_too() {
    let runs = Tally::default();
    let mut app = game(|_| {});
    app.act("editor.toggle").frames(2);
    app.add_systems(Update, runs.system());
    app.add_systems(OwnSchedule, runs.system());
    let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
    order.insert_after(Update, OwnSchedule);
    app.frames(2);
    assert_eq!(runs.take(), 0);
    app.act("play.start").frames(1);
    assert_eq!(runs.take(), 2);
}

#[test]
fn no_run_condition_is_used_up() {
    let runs = Tally::default();
    let mut app = game(|_| {});
    app.act("editor.toggle").frames(1);
    app.add_systems(Update, runs.system().run_if(run_once));
    app.add_systems(Update, (runs.system(), runs.system()).run_if(run_once));
    app.frames(3);
    assert_eq!(runs.take(), 0);
    app.act("editor.toggle").frames(1);
    assert_eq!(runs.take(), 3);
    app.act("editor.toggle")
        .frames(1)
        .act("play.start")
        .frames(3);
    assert_eq!(runs.take(), 0);
}

#[test]
fn a_condition_that_lacks_its_parameter_is_false_as_ever() {
    #[derive(Component)]
    struct Boss;
    let runs = Tally::default();
    let mut app = game(|app| {
        app.add_systems(Update, runs.system().run_if(|_: Single<&Boss>| true));
    });
    app.act("editor.toggle").act("play.start").frames(2);
    assert_eq!(runs.take(), 0);
    app.world_mut().spawn(Boss);
    app.frames(2);
    assert_eq!(runs.take(), 2);
}

#[derive(Resource, Default, Debug, PartialEq)]
struct Runs {
    library_update: u32,
    library_upkeep: u32,
    tool: u32,
    preview: u32,
    extension: u32,
}

mod library {
    use super::*;

    pub fn update(mut runs: ResMut<Runs>) {
        runs.library_update += 1;
    }

    pub fn upkeep(mut runs: ResMut<Runs>) {
        runs.library_upkeep += 1;
    }
}

#[test]
fn libraries_keep_up_their_work_and_overrides_are_obeyed() {
    let tool = |mut runs: ResMut<Runs>| runs.tool += 1;
    let preview = |mut runs: ResMut<Runs>| runs.preview += 1;
    let not_preview = |mut runs: ResMut<Runs>| runs.extension += 1;
    let mut app = game(|app| {
        app.init_resource::<Runs>()
            .add_systems(Update, (library::update, tool, preview, not_preview))
            .add_systems(PostUpdate, library::upkeep)
            .set_crate_owner("play::freeze::library", Owner::Library)
            .set_system_owner(tool, Owner::Editor)
            .run_while_editing(preview);
    });
    app.insert_resource(Runs::default());
    app.act("editor.toggle").frames(2);
    let expected = Runs {
        library_upkeep: 2,
        tool: 2,
        preview: 2,
        ..default()
    };
    assert_eq!(*app.get::<Runs>(), expected);
}

#[test]
fn a_piped_system_is_the_games_if_either_half_is() {
    let runs = Tally::default();
    let mut app = game(|app| {
        let count = runs.system();
        app.add_systems(Update, run_once.pipe(move |_: In<bool>| count()));
    });
    runs.take();
    app.act("editor.toggle").frames(2);
    assert_eq!(runs.take(), 0);
}

#[test]
fn a_state_changed_while_frozen_runs_its_transitions() {
    #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
    enum Screen {
        #[default]
        Menu,
        Level,
    }
    let runs = Tally::default();
    let mut app = game(|app| {
        app.init_state::<Screen>()
            .add_systems(OnExit(Screen::Menu), runs.system())
            .add_systems(OnEnter(Screen::Level), runs.system());
    });
    app.act("editor.toggle").frames(2);
    app.insert_resource(NextState::Pending(Screen::Level))
        .frames(1);
    assert_eq!(runs.take(), 2);
}

#[test]
fn a_step_has_one_fixed_tick_whatever_the_frame_rate() {
    for frame in [FRAME / 5, FRAME * 7 / 2] {
        let ticks = Tally::default();
        let mut app = game(|app| {
            app.add_systems(FixedUpdate, ticks.system())
                .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        });
        app.act("editor.toggle").frames(1);
        ticks.take();
        let before = app.get::<Time>().elapsed();
        app.attempt("play.step", json!({"frames": 4})).unwrap();
        app.frames(4 + 3);
        assert_eq!(ticks.take(), 4);
        assert_eq!(app.get::<Time>().elapsed() - before, FRAME * 4);
    }
}

#[test]
fn the_games_own_clock_settings_are_kept() {
    let mut app = game(|_| {});
    let settings = |app: &App| {
        let clock = app.get::<Time<Virtual>>();
        (clock.is_paused(), clock.relative_speed())
    };
    (app.world_mut().resource_mut::<Time<Virtual>>()).set_relative_speed(2.0);
    app.act("editor.toggle").frames(2);
    assert_eq!(app.get::<Time>().delta(), Duration::ZERO);
    assert_eq!(app.get::<Time<Real>>().delta(), FRAME);
    assert_eq!(settings(&app), (false, 2.0));

    app.attempt("play.time_scale", json!({"scale": 0.25}))
        .unwrap();
    app.act("play.start").frames(2);
    assert_eq!(app.get::<Time>().delta(), FRAME / 2);
    assert_eq!(settings(&app), (false, 2.0));

    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    app.act("play.pause").frames(1).act("play.pause").frames(1);
    assert_eq!(settings(&app), (true, 2.0));
    assert_eq!(app.get::<Time>().delta(), Duration::ZERO);
}
