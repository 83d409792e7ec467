//! The editor's entities stay out of the game's sight, even after they are revealed.

use backstage_core::guest::spawn_editor_only;
use bevy::ui::ComputedUiTargetCamera;

use crate::*;

fn editor_camera() -> impl Bundle {
    let camera = Camera {
        order: 100,
        ..default()
    };
    (Camera3d::default(), camera)
}

#[test]
fn late_systems_and_their_conditions_see_one_camera() {
    let runs = Tally::default();
    let with_camera = || {
        let count = runs.system();
        move |_: Single<&Camera>| count()
    };
    let has_one = |cameras: Query<&Camera>| cameras.count() == 1;
    let mut app = full_game(|app| {
        app.world_mut().spawn(Camera3d::default());
        app.add_systems(Update, with_camera())
            .add_systems(PostUpdate, with_camera())
            .add_systems(Last, runs.system().run_if(has_one))
            .add_systems(Last, (runs.system(), runs.system()).run_if(has_one));
    });
    spawn_editor_only(app.world_mut(), editor_camera());
    app.act("editor.toggle").act("play.start");
    app.add_systems(PostUpdate, with_camera());
    runs.take();
    app.frames(2);
    assert_eq!(runs.take(), 12);
    assert_eq!(app.all::<Camera>().len(), 2);
}

#[test]
fn the_games_ui_stays_on_the_games_camera() {
    let mut app = full_game(|_| {});
    let camera = app.world_mut().spawn(Camera2d).id();
    let node = app.world_mut().spawn(Node::default()).id();
    spawn_editor_only(app.world_mut(), editor_camera());
    app.act("editor.toggle").frames(3);
    let target = app.world().get::<ComputedUiTargetCamera>(node).unwrap();
    assert_eq!(target.get(), Some(camera));
}

#[test]
fn stop_leaves_the_editors_entities_and_the_window_alone() {
    let mut app = full_game(|_| {});
    app.act("editor.toggle").act("play.start").frames(1);
    let tool = spawn_editor_only(app.world_mut(), Name::new("Tool"));
    let window = app.only::<Window>();
    app.world_mut().get_mut::<Window>(window).unwrap().title = "Moved on".into();
    app.frames(1).act("play.stop").frames(1);
    assert!(app.world().get_entity(tool).is_ok());
    assert_eq!(app.world().get::<Window>(window).unwrap().title, "Moved on");
    assert_eq!(app.losses(), []);
}
