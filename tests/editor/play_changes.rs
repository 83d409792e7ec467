//! The list of what a Play has changed, and keeping parts of it.

use backstage_core::entities;
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use bevy_rapier3d::prelude::Collider;
use serde_json::Value;

use crate::{common::*, files::spawn_file};

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Follows(Entity);

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Turret;

#[derive(Component)]
struct Fuel(u8);

/// The level in a Play that is paused after two frames, so Hero is at x = 2.
fn played() -> Harness {
    let mut editor = open_level();
    editor.act("play.step", json!({ "frames": 2 }));
    editor
}

fn stop(editor: &mut Harness) {
    editor.act("play.stop", json!({}));
}

fn live<'a>(editor: &'a mut Harness, path: &str) -> EntityWorldMut<'a> {
    let entity = editor.entity(path);
    editor.world_mut().entity_mut(entity)
}

fn set_health(editor: &mut Harness, value: f32) {
    let params =
        json!({ "entity": "Hero", "component": "Health", "path": "current", "value": value });
    editor.act("entity.set", params);
}

fn changes(editor: &mut Harness) -> Vec<Value> {
    let list = editor.world_mut().run_action("play.changes", json!({}));
    list.unwrap()["changes"].as_array().unwrap().clone()
}

/// Each row as its kind and label, and a field's values.
fn lines(editor: &mut Harness) -> Vec<String> {
    let line = |row: &Value| {
        let [kind, label] = ["kind", "label"].map(|it| row[it].as_str().unwrap());
        match kind {
            "field" => format!("{label} {} {}", row["old"], row["new"]),
            _ => format!("{kind} {label}"),
        }
    };
    changes(editor).iter().map(line).collect()
}

#[track_caller]
fn id(editor: &mut Harness, label: &str) -> Value {
    let rows = changes(editor);
    rows.iter().find(|it| it["label"] == label).expect(label)["id"].clone()
}

#[track_caller]
fn keep(editor: &mut Harness, labels: &[&str]) -> Value {
    let ids: Vec<_> = labels.iter().map(|it| id(editor, it)).collect();
    editor.act("play.keep_changes", json!({ "changes": ids }))
}

#[track_caller]
fn refusal(editor: &mut Harness, changes: Value) -> String {
    let before = (contents(editor.world_mut()), editor.text(), editor.steps());
    let result =
        (editor.world_mut()).run_action("play.keep_changes", json!({ "changes": changes }));
    assert_eq!(
        (contents(editor.world_mut()), editor.text(), editor.steps()),
        before
    );
    result.unwrap_err().to_string()
}

#[test]
fn the_list_is_the_same_before_and_after_stop_with_the_users_edits_first() {
    let mut editor = played();
    live(&mut editor, "Hero").remove::<Walker>();
    live(&mut editor, "Lamp")
        .get_mut::<PointLight>()
        .unwrap()
        .range = 7.0;
    // Written, but with the value that it had.
    live(&mut editor, "Camera")
        .get_mut::<Transform>()
        .unwrap()
        .set_changed();
    let hero = editor.entity("Hero");
    live(&mut editor, "Door").insert((Health::default(), ChildOf(hero)));
    editor.act(
        "entity.rename",
        json!({ "entity": "Lamp", "name": "Torch" }),
    );
    let nest = (Name::new("Nest"), children![Name::new("Egg")]);
    editor.world_mut().spawn(nest);

    let expected = [
        "edit Rename Lamp",
        "entity Lamp",
        "component Name",
        "component PointLight",
        "range 20.0 7.0",
        "entity Door",
        "reparented Parent",
        "added Health",
        "entity Hero",
        "component Transform",
        "translation.x 0.0 2.0",
        "removed Walker",
        "spawned Nest",
        "added Name",
        "spawned Egg",
        "added Name",
    ];
    assert_eq!(lines(&mut editor), expected);
    let before = changes(&mut editor);
    stop(&mut editor);
    assert_eq!(changes(&mut editor), before);

    editor.act("play.step", json!({}));
    assert!(!lines(&mut editor).contains(&"spawned Nest".to_owned()));
    stop(&mut editor);
    editor.act("play.discard_changes", json!({}));
    assert_eq!(lines(&mut editor), [""; 0]);
}

#[test]
fn one_field_is_kept_as_one_step_and_reaches_the_file() {
    let mut editor = played();
    live(&mut editor, "Hero")
        .get_mut::<Transform>()
        .unwrap()
        .translation
        .y = -5.0;
    stop(&mut editor);
    let field = json!({ "entity": "Hero", "component": "Transform", "path": "translation.x" });
    editor.act("play.keep_changes", json!({ "changes": [field] }));
    assert_eq!(
        (editor.position("Hero"), editor.steps()),
        (Vec3::new(2.0, 1.0, 0.0), 1)
    );
    assert_eq!(
        editor.text(),
        LEVEL.replace("(0.0, 1.0, 0.0)", "(2.0, 1.0, 0.0)")
    );
    assert_eq!(lines(&mut editor)[2..], ["translation.y 1.0 -5.0"]);

    editor.act("edit.undo", json!({}));
    assert_eq!(
        (editor.text().as_str(), lines(&mut editor).len()),
        (LEVEL, 4)
    );
}

#[test]
fn what_is_chosen_before_stop_is_kept_with_its_last_value() {
    let mut editor = played();
    set_health(&mut editor, 5.0);
    editor.act("entity.rename", json!({ "entity": "Door", "name": "Gate" }));
    let spark = editor.world_mut().spawn(Name::new("Spark")).id();
    keep(&mut editor, &["translation.x", "Rename Door", "Spark"]);
    editor.world_mut().despawn(spark);
    editor.act("play.step", json!({}));
    assert_eq!(editor.steps(), 2);

    stop(&mut editor);
    let kept = LEVEL
        .replace("(0.0, 1.0, 0.0)", "(3.0, 1.0, 0.0)")
        .replace("Door", "Gate");
    assert_eq!((editor.text(), editor.steps()), (kept, 1));
    assert_eq!(editor.position("Hero").x, 3.0);
    assert!(editor.shows("Could not keep \"Spark\"") && editor.shows("Stop took back 1 edit"));
    // Keeping the field settles the edit that set it.
    keep(&mut editor, &["current"]);
    assert!(!editor.shows("Stop took back") && lines(&mut editor).is_empty());
}

#[test]
fn references_lead_to_what_stop_respawned_and_to_what_is_kept_with_them() {
    let mut editor = played();
    let (door, hero) = (editor.entity("Door"), editor.entity("Hero"));
    let world = editor.world_mut();
    let dog = world.spawn((Name::new("Dog"), Follows(door))).id();
    let flea = world.spawn((Name::new("Flea"), ChildOf(dog))).id();
    let cat = world.spawn((Name::new("Cat"), Follows(flea))).id();
    world.entity_mut(flea).insert(Follows(cat));
    world.entity_mut(hero).insert(Follows(dog));
    let params = json!({ "entity": "Lamp", "component": "Follows", "value": ["Door"] });
    editor.act("entity.set", params);
    editor.world_mut().despawn(door);
    stop(&mut editor);
    assert_ne!(editor.entity("Door"), door);

    let follows = json!({ "entity": "Hero", "component": "Follows" });
    assert!(refusal(&mut editor, json!([follows])).contains("keep that too"));
    let edit = changes(&mut editor)[0]["id"].clone();
    let all = json!([follows, { "entity": "Cat" }, { "entity": "Dog" }, edit]);
    let outcome = editor.act("play.keep_changes", json!({ "changes": all }));
    assert_eq!(
        (&outcome["not_kept"], &outcome["unsaved"]),
        (&json!([]), &json!([]))
    );
    for _ in 0..2 {
        for (who, whom) in [
            ("Hero", "Dog"),
            ("Dog", "Door"),
            ("Cat", "Dog/Flea"),
            ("Flea", "Cat"),
            ("Lamp", "Door"),
        ] {
            assert_eq!(editor.get::<Follows>(who).0, editor.entity(whom), "{who}");
        }
        editor.act("scene.reset", json!({}));
    }
    editor.act("edit.undo", json!({}));
    assert_eq!(
        (editor.text().as_str(), editor.try_entity("Dog")),
        (LEVEL, None)
    );
}

#[test]
fn a_despawn_never_takes_a_survivor_along() {
    let mut editor = played();
    let door = editor.entity("Door");
    live(&mut editor, "Lamp").insert(ChildOf(door));
    live(&mut editor, "Hero").despawn();
    stop(&mut editor);
    assert!(refusal(&mut editor, json!([{ "entity": "Hero" }])).contains("Lamp outlived it"));

    keep(&mut editor, &["Hero", "Parent"]);
    assert_eq!(
        (editor.try_entity("Hero"), editor.position("Door/Lamp")),
        (None, Vec3::X * 4.0)
    );
    assert!(!editor.text().contains("Hero") && editor.text().contains("FromAnotherBranch"));
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn what_cannot_be_kept_is_said_and_the_rest_is_kept() {
    let mut editor = played();
    live(&mut editor, "Door").insert((Fuel(1), Turret));
    live(&mut editor, "Door").get_mut::<Fuel>().unwrap().0 += 1;
    live(&mut editor, "Door")
        .get_mut::<Transform>()
        .unwrap()
        .translation
        .z = f32::NAN;
    live(&mut editor, "Camera")
        .get_mut::<Transform>()
        .unwrap()
        .translation
        .x = 9.0;
    stop(&mut editor);
    for (changes, expected) in [
        (
            json!([{ "entity": "Door", "component": "Fuel" }]),
            "derive(Reflect)",
        ),
        (
            json!([{ "entity": "Door", "component": "Turet" }]),
            "did you mean `Turret`",
        ),
        (
            json!([{ "entity": "Hero" }, "#999"]),
            "`#999` does not differ",
        ),
        (
            json!([{ "entity": "Hero", "component": "Health" }]),
            "does not differ",
        ),
        (
            json!([{ "entity": "Hero", "path": "x" }]),
            "needs a `component`",
        ),
        (json!([{ "entity": "Nobody" }]), "`Nobody`"),
        (json!([7]), "a change"),
    ] {
        let error = refusal(&mut editor, changes);
        assert!(error.contains(expected), "{error}");
    }

    let outcome = keep(&mut editor, &["Door", "Camera"]);
    assert_eq!(
        outcome["not_kept"].as_array().unwrap().len(),
        2,
        "{outcome}"
    );
    assert!(
        editor.shows("Door > Fuel")
            && editor.shows("finite")
            && editor.shows("Camera was spawned by code")
    );
    assert!(editor.text().contains("Turret") && editor.position("Camera").x == 9.0);
}

#[test]
fn an_entity_is_kept_once_whoever_else_would_make_it() {
    let mut editor = played();
    editor.add_observer(|add: On<Add, Turret>, mut commands: Commands| {
        commands.spawn((Name::new("Barrel"), ChildOf(add.entity)));
    });
    editor.world_mut().spawn((Name::new("Tower"), Turret));
    editor.act("entity.spawn", json!({ "name": "Flag" }));
    live(&mut editor, "Flag")
        .get_mut::<Transform>()
        .unwrap()
        .translation
        .y = 3.0;
    stop(&mut editor);
    editor.add_observer(|add: On<Add, Turret>, mut commands: Commands| {
        commands.spawn((Name::new("Barrel"), ChildOf(add.entity)));
    });

    keep(&mut editor, &["Create Flag", "Flag", "Tower"]);
    assert_eq!(
        (editor.position("Flag").y, editor.children("Tower")),
        (3.0, vec!["Barrel".to_owned()])
    );
    assert_eq!(editor.text().matches("Flag").count(), 1);
    assert!(!editor.text().contains("Barrel"));
}

#[test]
fn a_part_of_a_new_entity_brings_what_it_needs() {
    let mut editor = played();
    let egg = (
        Name::new("Egg"),
        Transform::from_xyz(0.0, 1.0, 0.0),
        Turret,
        Health::default(),
    );
    let nest = (
        Name::new("Nest"),
        Transform::from_xyz(5.0, 0.0, 0.0),
        children![egg, Name::new("Twig")],
    );
    editor.world_mut().spawn(nest);
    stop(&mut editor);
    keep(&mut editor, &["Turret"]);
    assert_eq!(editor.position("Nest/Egg"), Vec3::new(5.0, 1.0, 0.0));
    assert!(
        live(&mut editor, "Egg").contains::<Turret>()
            && !live(&mut editor, "Egg").contains::<Health>()
    );
    keep(&mut editor, &["Nest"]);
    assert_eq!(editor.children("Nest"), ["Egg", "Twig"]);
    assert!(live(&mut editor, "Egg").contains::<Health>());
}

#[test]
fn a_level_that_the_game_restarted_is_compared_with_the_first() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    let first = spawn_file(&mut editor, LEVEL_FILE);
    editor.act("play.step", json!({}));
    editor.world_mut().despawn(first);
    spawn_file(&mut editor, LEVEL_FILE);
    editor.act("play.step", json!({ "frames": 2 }));
    let expected = [
        "entity Hero",
        "component Transform",
        "translation.x 0.0 2.0",
    ];
    assert_eq!(lines(&mut editor), expected);
    editor.act("play.keep_after_stop", json!({ "entities": ["Hero"] }));
    stop(&mut editor);
    assert_eq!(
        editor.text(),
        LEVEL.replace("(0.0, 1.0, 0.0)", "(2.0, 1.0, 0.0)")
    );
}

#[test]
fn adapted_components_are_compared_and_values_are_read_before_stop_runs_any_hook() {
    let mut editor = open(|app| {
        crate::physics::rapier(app);
        let ball = (Name::new("Ball"), Collider::ball(1.0), Health::default());
        app.world_mut().spawn(ball);
        app.add_observer(|_: On<Remove, Turret>, mut all: Query<&mut Health>| {
            all.iter_mut().for_each(|mut it| it.current += 100.0);
        });
    });
    editor.act("play.step", json!({}));
    live(&mut editor, "Ball").insert((Collider::ball(2.0), Turret));
    live(&mut editor, "Ball")
        .get_mut::<Health>()
        .unwrap()
        .current = 1.0;
    let before = lines(&mut editor);
    assert!(before.contains(&"radius 1.0 2.0".to_owned()), "{before:?}");
    stop(&mut editor);
    assert_eq!(
        (lines(&mut editor), editor.get::<Health>("Ball").current),
        (before, 0.0)
    );
    keep(&mut editor, &["Collider"]);
    assert_eq!(
        editor.get::<Collider>("Ball").as_ball().unwrap().radius(),
        2.0
    );
}

#[test]
fn gameplay_alone_asks_nothing_at_save_but_a_choice_does() {
    let mut editor = played();
    editor.ctrl(KeyCode::KeyS);
    assert!(!editor.shows("while playing"));
    stop(&mut editor);
    editor.ctrl(KeyCode::KeyS);
    assert!(!editor.shows("while playing") && !editor.shows("Stop took back"));
    assert_eq!(editor.read(LEVEL_FILE), LEVEL);

    editor.act("play.step", json!({}));
    editor.click_with(MouseButton::Right, editor.find("Hero").rect.center());
    editor.click("Keep after Stop");
    editor.ctrl(KeyCode::KeyS);
    editor.click("Stop and keep");
    assert!(editor.read(LEVEL_FILE).contains("(1.0, 1.0, 0.0)") && !editor.shows("cannot run"));
}

#[test]
fn the_panel_keeps_what_is_ticked() {
    let mut editor = open_level();
    // Wide enough for no notice to cover the panel.
    editor.resize(2000.0, 1200.0);
    editor.menu("Play", "Review changes…");
    assert!(!editor.find("Keep selected").is_enabled);
    editor.act("play.step", json!({ "frames": 2 }));
    live(&mut editor, "Hero")
        .get_mut::<Transform>()
        .unwrap()
        .translation
        .y = 1.25;
    set_health(&mut editor, 5.0);
    assert!(editor.shows("Hero > Health > current: 80"));

    editor.click("Keep Hero > Health");
    editor.click_at(editor.find("Keep after Stop").rect.center());
    assert!(editor.shows("Stop will keep 1"));
    editor.click("Unpin Hero > Health > current");
    editor.act("panel.assets", json!({}));
    stop(&mut editor);
    assert_eq!(editor.text(), LEVEL);

    editor.click("Review…");
    editor.click("Keep Hero");
    editor.click("Keep Hero > Transform > translation.x");
    editor.click("Keep Hero > Health");
    editor.click("Keep selected");
    assert_eq!(
        editor.text(),
        LEVEL.replace("(0.0, 1.0, 0.0)", "(0.0, 1.25, 0.0)")
    );
    assert!(!editor.shows("translation.y"));
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.shows("translation.y"));

    // Only what the search shows is ticked.
    editor.fill("Search changes", "hero translation.x");
    assert!(!editor.shows("Hero > Health"));
    editor.click("Keep Hero");
    editor.click("Keep selected");
    assert_eq!(
        editor.text(),
        LEVEL.replace("(0.0, 1.0, 0.0)", "(2.0, 1.0, 0.0)")
    );
    editor.click("Discard all");
    assert!(lines(&mut editor).is_empty() && !editor.shows("Stop took back"));
}

#[test]
fn the_panel_draws_only_the_rows_in_view() {
    let mut editor = open(|app| {
        let walkers = (0..1000).map(|_| (Walker, Transform::IDENTITY));
        app.world_mut().spawn_batch(walkers);
    });
    let places = |editor: &mut Harness| {
        let mut walkers = editor
            .world_mut()
            .query_filtered::<&Transform, With<Walker>>();
        Vec::from_iter(walkers.iter(editor.world()).copied())
    };
    editor.act("play.step", json!({}));
    let played = places(&mut editor);
    stop(&mut editor);
    assert_ne!(places(&mut editor), played);
    editor.act("play.review_changes", json!({}));
    assert!((1..10).contains(&editor.find_all("Translation X").len()));
    editor.click("Tick all");
    editor.click("Keep selected");
    assert_eq!(places(&mut editor), played);
    assert_eq!(editor.steps(), 1);
}

/// Each entity by name, with its parent and values.
fn picture(editor: &mut Harness) -> Vec<String> {
    let world = editor.world();
    let name = |it| entities::describe(world, it);
    let named = entities::content(world).filter(|it| world.get::<Name>(*it).is_some());
    let mut all: Vec<_> = named
        .map(|it| {
            let follows = world.get::<Follows>(it).map(|it| name(it.0));
            let parent = entities::parent(world, it).map(name);
            let place = world.get::<Transform>(it).map(|it| it.translation);
            format!(
                "{} {parent:?} {follows:?} {place:?} {:?}",
                name(it),
                world.get::<Health>(it)
            )
        })
        .collect();
    all.sort();
    all
}

#[test]
fn keeping_all_of_any_play_gives_the_played_world_and_undo_the_first() {
    let mut editor = open_level();
    for name in ["A", "B", "C", "D"] {
        editor.act("entity.spawn", json!({ "name": name, "parent": "Door" }));
    }
    let first = (picture(&mut editor), editor.text());
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        editor.act("play.step", json!({}));
        let (camera, world) = (editor.entity("Camera"), editor.world_mut());
        for turn in 0..12 {
            let named = entities::content(world)
                .filter(|it| *it != camera && world.get::<Name>(*it).is_some());
            let named: Vec<_> = named.collect();
            let (Some(&one), Some(&other)) = (random.choice(&named), random.choice(&named)) else {
                break;
            };
            let (number, is_inside) = (
                random.u8(..).into(),
                entities::tree(world, one).contains(&other),
            );
            let place = Transform::from_xyz(number, 0.0, 0.0);
            match random.u8(..8) {
                0 => _ = world.spawn((Name::new(format!("New {turn}")), place, ChildOf(one))),
                1 => _ = world.despawn(one),
                2 if !is_inside => _ = world.entity_mut(one).insert(ChildOf(other)),
                3 => _ = world.entity_mut(one).remove::<ChildOf>(),
                4 => {
                    _ = world.entity_mut(one).insert(Health {
                        current: number,
                        ..default()
                    })
                }
                5 => _ = world.entity_mut(one).remove::<Health>(),
                6 => _ = world.entity_mut(one).insert(Follows(other)),
                _ => _ = world.entity_mut(one).insert(place),
            }
        }
        let mut followers = world.query::<(Entity, &Follows)>();
        let lost = followers
            .iter(world)
            .filter(|it| world.get_entity(it.1.0).is_err());
        for entity in lost.map(|it| it.0).collect::<Vec<_>>() {
            world.entity_mut(entity).remove::<Follows>();
        }
        let played = picture(&mut editor);
        stop(&mut editor);
        let ids: Vec<_> = changes(&mut editor)
            .iter()
            .map(|it| it["id"].clone())
            .collect();
        let outcome = editor.act("play.keep_changes", json!({ "changes": ids }));
        assert_eq!(outcome["not_kept"], json!([]), "seed {seed}");
        assert_eq!(picture(&mut editor), played, "seed {seed}");
        assert_eq!(lines(&mut editor), [""; 0], "seed {seed}");
        editor.act("scene.reset", json!({}));
        assert_eq!(
            picture(&mut editor),
            played,
            "seed {seed}, from the records"
        );
        editor.act("edit.undo", json!({}));
        assert_eq!(editor.text(), first.1, "seed {seed}");
        editor.act("scene.reset", json!({}));
        assert_eq!(picture(&mut editor), first.0, "seed {seed}");
    }
}

#[test]
fn a_model_is_listed_and_kept_as_its_root() {
    let mut editor = played();
    let mut model = World::new();
    model.spawn((Name::new("Wheel"), Transform::IDENTITY));
    let model = editor.world_mut().add_asset(Scene::new(model));
    editor
        .world_mut()
        .spawn((Name::new("Cart"), SceneRoot(model)));
    editor.wait_for("the model", |world| {
        world
            .query::<&Name>()
            .iter(world)
            .any(|it| it.as_str() == "Wheel")
    });
    stop(&mut editor);
    assert!(!lines(&mut editor).iter().any(|it| it.contains("Wheel")));
    keep(&mut editor, &["Cart"]);
    assert_eq!(editor.children("Cart"), ["Wheel"]);

    editor.act("play.step", json!({}));
    live(&mut editor, "Cart").despawn();
    assert_eq!(lines(&mut editor)[3..], ["despawned Cart"]);
}

#[test]
fn edit_here_says_that_it_drops_what_was_chosen() {
    let mut editor = played();
    keep(&mut editor, &["translation.x"]);
    editor.act("play.edit_here", json!({}));
    assert!(editor.shows("Not kept: Hero > Transform > translation.x"));
    editor.act("play.step", json!({}));
    stop(&mut editor);
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn what_bevy_works_out_from_the_size_of_the_view_is_no_change_and_is_not_saved() {
    let mut editor = open(|app| {
        let camera = Camera {
            order: 1,
            ..default()
        };
        app.world_mut().spawn((Name::new("Flat"), Camera2d, camera));
    });
    let area = |editor: &Harness| match editor.get::<Projection>("Flat") {
        Projection::Orthographic(it) => it.area,
        other => panic!("{other:?}"),
    };
    let before = area(&editor);
    editor.act("game.screen", json!({ "size": [300, 600] }));
    editor.act("play.start", json!({}));
    editor.frames(3);
    assert_ne!(area(&editor), before);
    assert_eq!(lines(&mut editor), [""; 0]);

    stop(&mut editor);
    let cameras = json!({ "path": "eyes.scene.ron", "entities": ["Camera", "Flat"] });
    editor.act("entity.save_as_scene", cameras);
    let text = editor.read("eyes.scene.ron");
    assert!(
        !text.contains("area") && !text.contains("aspect_ratio"),
        "{text}"
    );
}
