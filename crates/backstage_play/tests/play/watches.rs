//! Who changed a field, and pausing on it.

use backstage_core::{notices::Notices, state::PlayState};
use backstage_play::watch::Watches;

use crate::*;

#[derive(Resource, Reflect, Default)]
#[reflect(Resource)]
struct Fuel {
    litres: f32,
}

#[derive(Resource)]
struct Plain(u32);

fn slides(mut place: Single<&mut Transform>) {
    place.translation.x += 1.0;
}

fn spins(mut place: Single<&mut Transform>) {
    place.rotate_y(0.1);
}

fn only_could(_: Single<&mut Transform>, _: ResMut<Fuel>) {}

fn burns(mut fuel: ResMut<Fuel>, mut plain: ResMut<Plain>) {
    fuel.litres -= 1.0;
    plain.0 += 1;
}

fn playing(more: impl FnOnce(&mut App)) -> App {
    let mut app = game(|app| {
        app.register_type::<Fuel>()
            .init_resource::<Fuel>()
            .insert_resource(Plain(0));
        app.world_mut()
            .spawn((Name::new("Cart"), Transform::default()));
        more(app);
    });
    app.act("editor.toggle")
        .frames(1)
        .insert_resource(Fuel { litres: 10.0 });
    app.act("play.start");
    app
}

fn watch(app: &mut App, path: &str, pause: Value) {
    let params =
        json!({ "entity": "Cart", "component": "Transform", "path": path, "pause": pause });
    app.attempt("watch.add", params).unwrap();
}

fn writers(app: &mut App) -> Vec<String> {
    let all = app.attempt("watch.list", Value::Null).unwrap();
    let name = |it: &Value| ShortName(it["changed_by"].as_str().unwrap_or("nobody")).to_string();
    all.as_array().unwrap().iter().map(name).collect()
}

#[test]
fn a_watch_names_the_system_that_changed_its_own_field() {
    let orders: [fn(&mut App); 4] = [
        |app| _ = app.add_systems(Update, (slides, spins, only_could, burns).chain()),
        |app| _ = app.add_systems(Update, (burns, only_could, spins, slides).chain()),
        |app| _ = app.add_systems(Update, (slides, spins, only_could, burns)),
        |app| {
            _ = (app.add_systems(FixedUpdate, (slides, burns)))
                .add_systems(Last, (spins, only_could))
        },
    ];
    for order in orders {
        let mut app = playing(order);
        for path in ["translation.x", "rotation", "scale"] {
            watch(&mut app, path, Value::Null);
        }
        for params in [
            json!({ "resource": "Fuel", "path": "litres" }),
            json!({ "resource": "Plain" }),
        ] {
            app.attempt("watch.add", params).unwrap();
        }
        assert_eq!(
            writers(app.frames(3)),
            ["slides", "spins", "nobody", "burns", "burns"]
        );
        assert_eq!(writers(app.act("play.stop").frames(2))[0], "the editor");
    }
}

#[test]
fn a_change_by_a_command_is_not_put_down_to_a_system() {
    let replaces = |mut commands: Commands, cart: Single<(Entity, &Transform)>| {
        commands
            .entity(cart.0)
            .insert(cart.1.with_scale(cart.1.scale * 1.1));
    };
    let mut app = playing(|app| _ = app.add_systems(Update, (replaces, spins)));
    watch(&mut app, "scale", Value::Null);
    assert_eq!(writers(app.frames(3)), ["commands in Update"]);
}

#[test]
fn a_condition_pauses_once_as_it_becomes_true() {
    let mut app = playing(|app| _ = app.add_systems(Update, burns));
    let params = json!({ "resource": "Fuel", "path": "litres", "pause": { "below": 6.5 } });
    let id = app.attempt("watch.add", params).unwrap()["id"].clone();
    assert_eq!(
        (app.frames(9).get::<Fuel>().litres, app.mode().play),
        (6.0, PlayState::Paused)
    );
    let last = app.get::<Notices>().past().next_back().unwrap();
    assert_eq!(last.notice.text, "Paused: `burns` set litres of Fuel to 6");
    assert_eq!(app.act("play.pause").frames(3).get::<Fuel>().litres, 3.0);

    app.attempt("watch.pause_when", json!({ "id": id, "pause": "changes" }))
        .unwrap();
    assert_eq!(app.frames(5).get::<Fuel>().litres, 2.0);
    app.seek(2).act("play.pause").frames(5);
    let all = app.get::<Watches>().all();
    let plotted: Vec<_> = all[0]
        .samples
        .iter()
        .map(|it| (it.frame, it.numbers[0]))
        .collect();
    assert_eq!(plotted, [(1, 9.0), (2, 8.0), (3, 7.0)]);
}

#[test]
fn a_nan_is_caught_even_if_the_frame_mends_it() {
    fn divides(mut place: Single<&mut Transform>, fuel: Res<Fuel>) {
        place.scale.y = fuel.litres / fuel.litres.abs();
    }
    let mends = |mut place: Single<&mut Transform>| place.scale = Vec3::ONE;
    let mut app = playing(|app| _ = app.add_systems(Update, (burns, divides, mends).chain()));
    watch(&mut app, "scale", json!("nan"));
    assert_eq!(app.frames(15).get::<Fuel>().litres, 0.0);
    let last = app.get::<Notices>().past().next_back().unwrap();
    assert_eq!(
        last.notice.text,
        "Paused: `divides` set Transform.scale of Cart to 1, NaN, 1"
    );
}

#[test]
fn a_watch_on_nothing_is_refused() {
    let mut app = playing(|_| ());
    for (params, expected) in [
        (
            json!({ "entity": "Cart", "component": "Fuel" }),
            "Cart has no `Fuel`",
        ),
        (
            json!({ "entity": "Cart", "component": "Transform", "path": "size" }),
            "no field `size`",
        ),
        (
            json!({ "resource": "Plain", "path": "0" }),
            "without `Reflect`",
        ),
        (json!({ "resource": "Coal" }), "no resource `Coal`"),
        (json!({ "entity": "Cart" }), "either"),
    ] {
        let refusal = app.attempt("watch.add", params).unwrap_err().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert!(app.get::<Watches>().all().is_empty());
}

#[test]
fn a_watch_adds_no_ambiguity_to_a_strict_schedule() {
    let mut app = playing(|app| {
        app.add_systems(FixedUpdate, (slides, burns))
            .edit_schedule(FixedUpdate, |schedule| {
                let ambiguity_detection = bevy::ecs::schedule::LogLevel::Error;
                schedule.set_build_settings(bevy::ecs::schedule::ScheduleBuildSettings {
                    ambiguity_detection,
                    ..default()
                });
            });
    });
    watch(&mut app, "", json!({ "equals": 7 }));
    assert_eq!(writers(app.frames(2)), ["slides"]);
}
