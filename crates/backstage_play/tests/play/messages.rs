//! No message is lost to a freeze, none piles up in one, and none outlives Stop.

use backstage_core::notices::Notices;
use backstage_play::PlayAppExt;
use bevy::input::mouse::MouseMotion;

use crate::*;

#[derive(Message)]
struct Hit;

/// Writes late in every frame what it reads early, or in a fixed tick.
fn chatty_game(frame: Duration, [written, read, read_fixed]: &[Tally; 3]) -> App {
    let reader = |tally: &Tally| {
        let tally = tally.clone();
        move |mut hits: MessageReader<Hit>| tally.add(hits.read().count())
    };
    let count = written.system();
    let write = move |mut hits: MessageWriter<Hit>| {
        hits.write(Hit);
        count();
    };
    game(|app| {
        app.add_message::<Hit>()
            .add_message::<MouseMotion>()
            .add_systems(PreUpdate, reader(read))
            .add_systems(FixedUpdate, reader(read_fixed))
            .add_systems(PostUpdate, write)
            .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    })
}

#[test]
fn messages_in_flight_survive_pause_and_step_at_any_frame_rate() {
    for frame in [FRAME, FRAME / 3, FRAME * 2] {
        let tallies = default();
        let mut app = chatty_game(frame, &tallies);
        app.act("editor.toggle").act("play.start");
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..40 {
            app.frames(random.u32(1..5))
                .act("play.pause")
                .frames(random.u32(1..9));
            if random.bool() {
                app.act("play.step").frames(random.u32(1..4));
            }
            app.act("play.pause");
        }
        // One last frame with a tick leaves only its own message unread.
        app.act("play.step").frames(1);
        let [written, read, read_fixed] = tallies.map(|it| it.take());
        assert_eq!((read, read_fixed), (written - 1, written - 1), "{frame:?}");
    }
}

#[test]
fn input_neither_piles_up_nor_reaches_the_game_late() {
    // The second rate freezes the game between two fixed ticks.
    for frame in [FRAME, FRAME / 8] {
        let seen = Tally::default();
        let mut app = chatty_game(frame, &default());
        let tally = seen.clone();
        let look = move |mut motion: MessageReader<MouseMotion>| tally.add(motion.read().count());
        app.add_systems(Update, look).act("editor.toggle");
        for _ in 0..50 {
            app.world_mut()
                .write_message(MouseMotion { delta: Vec2::X });
            app.frames(1);
            assert!(app.get::<Messages<MouseMotion>>().len() <= 2);
        }
        app.act("play.start").frames(2);
        assert_eq!(seen.take(), 0, "{frame:?}");
    }
}

#[test]
fn a_game_message_written_all_through_a_freeze_does_not_pile_up() {
    let mut app = chatty_game(FRAME, &default());
    app.act("editor.toggle");
    for _ in 0..50 {
        app.world_mut().write_message(Hit);
        app.frames(1);
    }
    assert!(app.get::<Messages<Hit>>().len() <= 2);
}

#[test]
fn no_message_of_a_stopped_play_reaches_the_next() {
    for frames_between in 0..4 {
        let tallies = default();
        let mut app = chatty_game(FRAME, &tallies);
        let [written, read, _] = &tallies;
        app.act("editor.toggle").act("play.start").frames(3);
        app.act("play.stop").frames(frames_between);
        written.take();
        read.take();
        app.act("play.start").frames(4);
        assert_eq!(read.take(), written.take() - 1, "{frames_between}");
    }
}

#[derive(Asset, TypePath)]
struct Paint;

/// Pauses a game whose last frame had no fixed tick, and came just after one that had.
fn pause_between_ticks(app: &mut App) {
    app.act("editor.toggle").act("play.step").frames(1);
    app.act("play.pause").frames(1).act("play.pause");
}

/// Writes `message` in each of 200 frames, and returns the most that its buffer held.
fn write_all_along<M: Message + Clone>(app: &mut App, message: M) -> usize {
    let frame = |_| {
        app.world_mut().write_message(message.clone());
        app.frames(1).get::<Messages<M>>().len()
    };
    (0..200).map(frame).max().unwrap()
}

fn modified<A: Asset>() -> AssetEvent<A> {
    AssetEvent::Modified { id: default() }
}

fn notices(app: &mut App) -> Vec<String> {
    let mut notices = app.world_mut().resource_mut::<Notices>();
    notices.drain().map(|it| it.text).collect()
}

#[test]
fn between_ticks_named_messages_age_while_the_games_wait_for_its_fixed_systems() {
    let (tallies, seen) = (default(), Tally::default());
    let mut app = chatty_game(FRAME / 8, &tallies);
    let tally = seen.clone();
    let look = move |mut all: MessageReader<AssetEvent<Mesh>>| tally.add(all.read().count());
    app.init_asset::<Mesh>()
        .init_asset::<Paint>()
        .age_while_frozen::<AssetEvent<Paint>>()
        .add_systems(Update, look);
    pause_between_ticks(&mut app);
    assert!(write_all_along(&mut app, modified::<Paint>()) <= 2);
    assert!(write_all_along(&mut app, modified::<Mesh>()) <= 2);
    app.act("play.step").frames(1);
    let [written, read, read_fixed] = tallies.map(|it| it.take());
    assert_eq!((read, read_fixed), (written - 1, written - 1));
    assert_eq!((seen.take(), notices(&mut app)), (0, vec![]));
}

#[test]
fn between_ticks_any_message_ages_if_no_fixed_system_reads_the_games() {
    let [written, read] = <[Tally; 2]>::default();
    let (count, tally) = (written.system(), read.clone());
    let write = move |mut hits: MessageWriter<Hit>| {
        hits.write(Hit);
        count();
    };
    let read_hits = move |mut hits: MessageReader<Hit>| tally.add(hits.read().count());
    let mut app = game(|app| {
        app.add_message::<Hit>()
            .init_asset::<Paint>()
            .add_systems(PreUpdate, read_hits)
            .add_systems(FixedUpdate, (|_: Commands| {}, || {}).chain())
            .add_systems(PostUpdate, write)
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME / 8));
    });
    // The ninth frame has the first tick.
    app.frames(8).act("editor.toggle");
    assert!(write_all_along(&mut app, modified::<Paint>()) <= 2);
    app.act("play.step").frames(1);
    assert_eq!(read.take(), written.take() - 1);
    assert!(notices(&mut app).is_empty());
}

#[test]
fn between_ticks_a_message_that_nobody_named_stops_growing_and_is_reported() {
    let tallies = default();
    let mut app = chatty_game(FRAME / 8, &tallies);
    app.init_asset::<Paint>();
    pause_between_ticks(&mut app);
    assert!(write_all_along(&mut app, modified::<Paint>()) < 70);
    assert!(app.get::<Messages<AssetEvent<Paint>>>().len() <= 2);
    let [notice] = &notices(&mut app)[..] else {
        panic!("one notice is due");
    };
    assert!(notice.contains("app.age_while_frozen::<AssetEvent<Paint>>()"));
    app.act("play.step").frames(1);
    let [written, read, _] = tallies.map(|it| it.take());
    assert_eq!(read, written - 1);
}
