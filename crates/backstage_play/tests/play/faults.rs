//! What would have ended the game pauses it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use backstage_core::{
    guard::Panic,
    notices::Notices,
    state::{EditorState, PlayState},
};
use backstage_play::probe::{LastFault, Probes, set_runs_while_editing};
use bevy::ecs::{
    error::{DefaultErrorHandler, ignore},
    schedule::{ExecutorKind, ScheduleLabel},
};

use crate::*;

#[derive(Resource)]
struct Trouble;

#[derive(Resource)]
struct Missing;

#[derive(Event)]
struct Blast;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Floor {
    #[default]
    Ground,
    Cellar,
}

fn trips() {
    panic!("tripped");
}

fn refuses() -> Result {
    Err("no key".into())
}

fn needs(_: Res<Missing>) {}

fn blasts(mut commands: Commands) {
    commands.trigger(Blast);
}

fn fails_a_command(mut commands: Commands) {
    commands.queue(|_: &mut World| -> Result { Err("no door".into()) });
}

fn descends(mut next: ResMut<NextState<Floor>>) {
    NextState::set_if_neq(&mut next, Floor::Cellar);
}

/// Runs frames with the trouble on until the editor has caught something, and takes the trouble away.
fn provoke(app: &mut App) -> Panic {
    app.insert_resource(Trouble);
    for _ in 0..5 {
        app.update();
        if let Some(LastPanic(panic)) = app.world_mut().remove_resource() {
            app.world_mut().remove_resource::<Trouble>();
            return panic;
        }
    }
    panic!("nothing was caught");
}

#[test]
fn each_kind_of_fault_pauses_the_game_which_can_then_go_on() {
    let when = || resource_exists::<Trouble>;
    let cases: [(&str, &dyn Fn(&mut App) -> &mut App); 9] = [
        ("`trips` panicked: tripped", &|it| {
            it.add_systems(Update, trips.run_if(when()))
        }),
        ("`trips` panicked: tripped", &|it| {
            it.add_systems(FixedUpdate, trips.run_if(when()))
        }),
        ("`trips` panicked: tripped", &|it| {
            (it.add_systems(Update, descends.run_if(when())))
                .add_systems(OnEnter(Floor::Cellar), trips)
        }),
        ("`refuses` failed: no key", &|it| {
            it.add_systems(Update, refuses.run_if(when()))
        }),
        ("`needs` failed", &|it| {
            it.add_systems(Update, needs.run_if(when()))
        }),
        ("failed: no door", &|it| {
            it.add_systems(Update, fails_a_command.run_if(when()))
        }),
        ("`Update` panicked: blasted", &|it| {
            it.add_systems(Update, blasts.run_if(when()))
        }),
        ("`FixedUpdate` panicked: blasted", &|it| {
            it.add_systems(FixedUpdate, blasts.run_if(when()))
        }),
        ("`Update` panicked: in doubt", &|it| {
            let doubt = |it: Option<Res<Trouble>>| it.is_none() || panic!("in doubt");
            it.add_systems(Update, (|| {}).run_if(doubt))
        }),
    ];
    for kind in [ExecutorKind::SingleThreaded, ExecutorKind::MultiThreaded] {
        for (expected, add) in cases {
            let (updates, ticks) = (Tally::default(), Tally::default());
            let mut app = game(|app| {
                (add(app.init_state::<Floor>()))
                    .add_observer(|_: On<Blast>| -> () { panic!("blasted") })
                    .add_systems(Update, updates.system())
                    .add_systems(FixedUpdate, ticks.system())
                    .edit_schedule(Update, |it| _ = it.set_executor_kind(kind));
            });
            let panic = provoke(
                app.act("editor.toggle")
                    .frames(1)
                    .act("play.start")
                    .frames(1),
            );
            let line = app.get::<LastFault>().line.clone();
            assert!(line.message.contains(expected), "{expected}: {line:?}");
            assert!(panic.trace.is_some() && line.trace.is_some(), "{expected}");
            assert_eq!(app.mode().play, PlayState::Paused, "{expected}");
            _ = (updates.take(), ticks.take());
            app.frames(2).act("play.pause").frames(3);
            assert_eq!((updates.take(), ticks.take()), (3, 3), "{expected}");
            app.act("play.stop").frames(2);
        }
    }
}

fn tripping() -> App {
    game(|app| _ = app.add_systems(Update, trips.run_if(resource_exists::<Trouble>)))
}

#[test]
fn a_panic_opens_an_editor_that_has_been_open_before() {
    let mut app = tripping();
    provoke(
        app.act("editor.toggle")
            .frames(1)
            .act("editor.toggle")
            .frames(20),
    );
    assert_eq!(
        (app.mode().editor, app.mode().play),
        (EditorState::Open, PlayState::Editing)
    );
    let line = app.get::<LastFault>().line.clone();
    assert!(line.source.as_ref().unwrap().0.ends_with("faults.rs"));
    let trace = line.trace.as_ref().unwrap().to_string();
    assert!(
        trace.lines().next().unwrap().contains("faults::trips"),
        "{trace}"
    );
}

#[test]
fn a_system_is_wrapped_at_the_first_play_and_named_from_then_on() {
    for (actions, expected) in [
        (&[][..], "Code in `Update` panicked"),
        (&["play.start", "play.stop"], "`trips` panicked"),
    ] {
        let mut app = tripping();
        app.act("editor.toggle").frames(2);
        actions.iter().for_each(|it| _ = app.act(it).frames(2));
        provoke(app.act("editor.toggle").frames(20));
        let message = &app.get::<LastFault>().line.message;
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_schedule_that_the_game_runs_survives_a_panic_before_any_play() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Turn;

    let mut app = game(|app| {
        app.add_systems(Turn, trips.run_if(resource_exists::<Trouble>))
            .add_systems(Update, |world: &mut World| world.run_schedule(Turn));
    });
    app.act("editor.toggle").frames(2);
    provoke(app.act("editor.toggle").frames(20));
    let message = &app.get::<LastFault>().line.message;
    assert!(message.starts_with("`trips` panicked"), "{message}");
    assert!(app.get_schedule(Turn).is_some());
}

#[test]
fn with_the_editor_never_opened_a_panic_ends_the_game() {
    let mut app = tripping();
    app.frames(20).insert_resource(Trouble);
    let payload = catch_unwind(AssertUnwindSafe(|| app.update())).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"tripped"));
}

#[test]
fn an_error_that_the_game_handles_pauses_nothing() {
    let mut app = game(|app| {
        (app.insert_resource(DefaultErrorHandler(ignore)))
            .add_systems(Update, (refuses, fails_a_command));
    });
    app.act("editor.toggle").act("play.start").frames(4);
    assert_eq!(app.mode().play, PlayState::Playing);
}

#[test]
fn a_schedule_that_a_panic_took_along_is_named() {
    let mut app = game(|app| {
        (app.init_state::<Floor>())
            .add_observer(|_: On<Blast>| -> () { panic!("blasted") })
            .add_systems(Update, descends.run_if(resource_exists::<Trouble>))
            .add_systems(OnEnter(Floor::Cellar), blasts);
    });
    provoke(app.act("editor.toggle").act("play.start").frames(1));
    let last = app.get::<Notices>().past().next_back().unwrap();
    assert!(last.notice.text.contains("`OnEnter(Cellar)`"), "{last:?}");
    app.act("play.stop").frames(2).act("play.start").frames(2);
}

#[test]
fn a_system_can_be_switched_off_and_can_run_while_editing() {
    let runs = Tally::default();
    let mut app = game(|app| {
        app.add_systems(
            Update,
            (runs.system(), needs.run_if(resource_exists::<Trouble>)),
        );
    });
    app.act("editor.toggle").get::<Probes>().see_all();
    let plans = app.frames(2).get::<Probes>().plans();
    let find = |part| {
        let mut all = plans.iter().flat_map(|it| &it.systems);
        all.find(|it| it.info.name.contains(part))
            .unwrap()
            .info
            .clone()
    };
    let counter = find("Tally::system");
    runs.take();
    set_runs_while_editing(app.world_mut(), &counter, true);
    app.frames(3);
    assert_eq!(runs.take(), 3);
    counter.set_off(true);
    find("faults::needs").set_off(true);
    app.insert_resource(Trouble).act("play.start").frames(3);
    assert_eq!((runs.take(), app.mode().play), (0, PlayState::Playing));
    counter.set_off(false);
    set_runs_while_editing(app.world_mut(), &counter, false);
    app.frames(2).act("play.pause").frames(3);
    assert_eq!(runs.take(), 2);
}
