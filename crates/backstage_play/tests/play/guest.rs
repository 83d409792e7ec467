//! The editor's entities stay out of the game's sight, even after they are revealed.

use backstage_core::guest::{despawn_editor_only, spawn_editor_only};
use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, ui::ComputedUiTargetCamera};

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
fn late_exclusive_systems_observers_and_schedules_see_one_camera() {
    #[derive(Event)]
    struct Look;
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Own(usize);
    #[derive(Resource, Default)]
    struct Seen(Vec<usize>);
    fn look(cameras: Query<&Camera>, mut seen: ResMut<Seen>) {
        seen.0.push(cameras.count());
    }
    fn look_exclusively(world: &mut World) {
        let count = world.query::<&Camera>().iter(world).count();
        world.resource_mut::<Seen>().0.push(count);
    }
    let look_through_world = |world: &World, mut commands: Commands| {
        let count = world.try_query::<&Camera>().unwrap().iter(world).count();
        commands.queue(move |world: &mut World| world.resource_mut::<Seen>().0.push(count));
    };
    let trigger = |mut commands: Commands| commands.trigger(Look);
    let one_shot = |mut commands: Commands| commands.run_system_cached(look);
    let mut app = full_game(|app| {
        app.world_mut().spawn(Camera3d::default());
        app.init_resource::<Seen>()
            .add_observer(|_: On<Look>, all: Query<&Camera>, seen: ResMut<Seen>| look(all, seen));
        for late in [PostUpdate.intern(), Last.intern()] {
            // The first commands are applied at a sync point, and the last at the schedule's end.
            let all = (
                trigger,
                look_exclusively,
                look_through_world,
                one_shot,
                trigger,
            );
            app.add_systems(late, all.chain());
        }
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_before(PostUpdate, Own(0));
        order.insert_after(PostUpdate, Own(1));
        order.labels.push(Own(2).intern());
        (0..3).for_each(|it| _ = app.add_systems(Own(it), look));
    });
    let place = Transform::from_xyz(1.0, 2.0, 3.0);
    for _ in 0..2 {
        let camera = spawn_editor_only(app.world_mut(), editor_camera());
        app.act("editor.toggle").act("play.start").frames(1);
        app.insert_resource(Seen::default());
        *app.world_mut().get_mut(camera).unwrap() = place;
        app.frames(2);
        assert_eq!(app.get::<Seen>().0, [1; 26]);
        // The engine and the renderer still find it.
        assert_eq!(app.world().get(camera), Some(&GlobalTransform::from(place)));
        assert_eq!(app.all::<Camera>().len(), 2);
        despawn_editor_only(app.world_mut(), camera);
        app.act("play.edit_here").act("editor.toggle").frames(12);
    }
}

#[test]
fn one_of_bevys_conditions_on_a_late_set_does_not_see_the_editors_camera() {
    let runs = Tally::default();
    let mut app = full_game(|app| {
        let set = (runs.system(), runs.system()).run_if(any_with_component::<Camera>);
        app.add_systems(PostUpdate, set);
    });
    spawn_editor_only(app.world_mut(), editor_camera());
    app.act("editor.toggle").act("play.start").frames(2);
    assert_eq!(runs.take(), 0);
}

#[test]
fn a_closed_editor_leaves_no_system_in_the_late_schedules() {
    let mut app = full_game(|_| {});
    let sizes = |app: &App| {
        let size = |label| {
            app.get::<Schedules>()
                .get(label)
                .unwrap()
                .systems()
                .unwrap()
                .count()
        };
        [PostUpdate.intern(), Last.intern()].map(size)
    };
    let before = sizes(&app);
    assert_ne!(sizes(app.act("editor.toggle").frames(2)), before);
    assert_eq!(sizes(app.act("editor.toggle").frames(12)), before);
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
