//! Opening at launch waits for the game.

use std::sync::atomic::AtomicBool;

use backstage_core::{settings::EditorSettings, state::PlayState};
use backstage_play::PlayAppExt;

use crate::*;

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Loading,
    Menu,
    Level,
}

#[derive(Asset, TypePath)]
struct Art;

#[derive(Resource)]
struct Loading(Handle<Art>);

/// A game whose one asset loads when it is told to.
fn slow_game(build: impl FnOnce(&mut App)) -> (App, Arc<AtomicBool>) {
    let is_done = Arc::new(AtomicBool::new(false));
    let flag = is_done.clone();
    let app = game(|app| {
        app.init_asset::<Art>().init_state::<Screen>();
        let art = app.get::<AssetServer>().add_async(async move {
            while !flag.load(Ordering::Relaxed) {
                bevy::tasks::futures_lite::future::yield_now().await;
            }
            Ok::<_, std::io::Error>(Art)
        });
        let wait =
            |art: Res<Assets<Art>>, it: Res<Loading>, mut next: ResMut<NextState<Screen>>| {
                if art.contains(&it.0) {
                    next.set(Screen::Menu);
                }
            };
        app.insert_resource(Loading(art))
            .add_systems(Update, wait.run_if(in_state(Screen::Loading)));
        build(app);
    });
    (app, is_done)
}

fn run_until_open(app: &mut App) {
    assert!((0..100_000).any(|_| app.frames(1).mode().is_open()));
    assert_eq!(app.mode().play, PlayState::Editing);
}

#[test]
fn the_editor_opens_only_when_loading_is_over() {
    let settings = EditorSettings::default().opening_at_launch();
    let (mut app, is_done) = slow_game(|app| _ = app.insert_resource(settings));
    assert!(!app.frames(30).mode().is_open());
    is_done.store(true, Ordering::Relaxed);
    run_until_open(&mut app);
    assert_eq!(app.get::<Time<Virtual>>().elapsed_secs(), 0.0);
    assert_eq!(*app.get::<State<Screen>>(), Screen::Menu);
}

#[test]
fn a_chosen_state_is_entered_after_loading_and_no_time_passes_in_it() {
    let (entered, ticks) = (Tally::default(), Tally::default());
    let (mut app, is_done) = slow_game(|app| {
        app.open_editor_in(Screen::Level)
            .insert_resource(EditorSettings::default())
            .add_systems(OnEnter(Screen::Menu), entered.system())
            .add_systems(OnEnter(Screen::Level), entered.system())
            .add_systems(FixedUpdate, ticks.system().run_if(in_state(Screen::Level)));
    });
    is_done.store(true, Ordering::Relaxed);
    run_until_open(&mut app);
    assert_eq!(*app.get::<State<Screen>>(), Screen::Level);
    assert_eq!((entered.take(), ticks.take()), (2, 0));
    app.act("play.start").frames(2);
    assert_eq!(ticks.take(), 2);
}

#[test]
fn a_launch_that_is_told_to_stay_closed_enters_no_state() {
    // `BACKSTAGE=closed` does the same at the same moment.
    let stay_closed = |mut settings: ResMut<EditorSettings>| settings.open_at_launch = false;
    let mut app = game(|app| {
        app.init_state::<Screen>()
            .open_editor_in(Screen::Level)
            .add_systems(PreStartup, stay_closed);
    });
    assert!(!app.frames(20).mode().is_open());
    assert_eq!(*app.get::<State<Screen>>(), Screen::Loading);
}
