//! A second Play repeats the first, down to change detection.

use std::sync::Mutex;

use backstage_core::capture::CaptureAppExt;

use crate::*;

#[derive(Component)]
struct Fuse(u32);

#[derive(Component)]
struct Armed;

#[derive(Resource)]
struct Blasts(u32);

#[derive(Resource, Default)]
struct Diary(Mutex<Vec<String>>);

fn arm(mut commands: Commands, new: Query<Entity, Added<Fuse>>) {
    for entity in &new {
        commands.entity(entity).insert(Armed);
    }
}

fn burn(
    mut commands: Commands,
    mut fuses: Query<(Entity, &mut Fuse, &mut Transform), With<Armed>>,
    mut blasts: ResMut<Blasts>,
) {
    for (entity, mut fuse, mut transform) in &mut fuses {
        fuse.0 -= 1;
        transform.translation.x += 1.0;
        if fuse.0 == 0 {
            blasts.0 += 1;
            commands.entity(entity).despawn();
            commands.spawn((Fuse(3), Transform::default()));
        }
    }
}

fn observe(
    diary: Res<Diary>,
    time: Res<Time>,
    blasts: Res<Blasts>,
    added: Query<(), Added<Fuse>>,
    changed: Query<(), Changed<Fuse>>,
    moved: Query<(), Changed<GlobalTransform>>,
    mut removed: RemovedComponents<Fuse>,
) {
    let counts = [
        added.count(),
        changed.count(),
        moved.count(),
        removed.read().count(),
    ];
    let line = format!(
        "{:?} {} {} {counts:?}",
        time.elapsed(),
        blasts.0,
        blasts.is_changed()
    );
    diary.0.lock().unwrap().push(line);
}

fn cheer(diary: Res<Diary>) {
    diary.0.lock().unwrap().push("cheer".into());
}

fn fireworks() -> App {
    game(|app| {
        let cheer = cheer.run_if(resource_changed::<Blasts>);
        app.init_resource::<Diary>()
            .never_restore::<Diary>()
            .insert_resource(Blasts(0))
            .add_systems(Update, (observe, cheer, arm, burn).chain());
        for length in [5, 8, 100] {
            app.world_mut().spawn((Fuse(length), Transform::default()));
        }
    })
}

fn play(app: &mut App) -> Vec<String> {
    app.get::<Diary>().0.lock().unwrap().clear();
    app.act("play.start").frames(14).act("play.stop");
    app.get::<Diary>().0.lock().unwrap()[..12].to_vec()
}

#[test]
fn each_play_sees_the_same_changes() {
    let mut app = fireworks();
    app.act("editor.toggle").frames(2);
    // Made while editing, so it has to count as added in every Play.
    app.world_mut().spawn((Fuse(2), Transform::default()));
    let first = play(app.frames(1));
    assert!(first.contains(&"cheer".to_owned()));
    for frames_between in [3, 1, 0, 0, 2] {
        assert_eq!(play(app.frames(frames_between)), first, "{frames_between}");
    }
}

#[test]
fn so_does_a_play_begun_with_the_editor_closed() {
    let mut app = fireworks();
    let first = play(&mut app);
    assert_eq!(play(app.frames(2)), first);
}

#[test]
fn an_edit_right_after_stop_still_counts_as_a_change() {
    for frames_before_edit in 0..3 {
        let changes = Tally::default();
        let tally = changes.clone();
        let mut app = game(|app| {
            app.world_mut().spawn(Fuse(1));
            app.add_systems(Update, move |it: Query<(), Changed<Fuse>>| {
                tally.add(it.count())
            });
        });
        let entity = app.act("editor.toggle").frames(1).only::<Fuse>();
        let edit = |app: &mut App| app.world_mut().get_mut::<Fuse>(entity).unwrap().0 += 1;
        edit(app.act("play.start").frames(1));
        edit(app.frames(1).act("play.stop").frames(frames_before_edit));
        changes.take();
        app.frames(2).act("play.start").frames(2);
        assert_eq!(changes.take(), 1, "{frames_before_edit}");
    }
}

#[test]
fn stop_does_not_touch_what_did_not_change() {
    let mut app = game(|app| {
        app.world_mut()
            .spawn((Fuse(1), Name::new("Rocket"), Transform::default()));
    });
    let entity = app.act("editor.toggle").frames(1).only::<Fuse>();
    app.act("play.start").frames(1);
    app.world_mut().get_mut::<Fuse>(entity).unwrap().0 = 2;
    let before = app.world_mut().increment_change_tick();
    app.act("play.stop");
    let (world, now) = (app.world(), app.world().read_change_tick());
    let entity = world.entity(entity);
    let touched: Vec<_> = (entity.archetype().iter_components())
        .filter(|id| {
            entity
                .get_change_ticks_by_id(*id)
                .unwrap()
                .is_changed(before, now)
        })
        .collect();
    assert_eq!(touched, [world.component_id::<Fuse>().unwrap()]);
}

#[test]
fn a_game_that_stops_its_own_play_does_not_go_on_for_the_rest_of_the_frame() {
    let stop = |world: &mut World| _ = world.run_action("play.stop", Value::Null);
    let mut app = game(|app| {
        app.insert_resource(Blasts(0))
            .add_systems(Update, stop)
            .add_systems(PostUpdate, |mut blasts: ResMut<Blasts>| blasts.0 += 1);
    });
    let before = app.act("editor.toggle").frames(1).get::<Blasts>().0;
    app.act("play.start").frames(3);
    assert!(!app.mode().has_checkpoint);
    assert_eq!(app.get::<Blasts>().0, before);
}
