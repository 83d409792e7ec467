//! Listing, reading and describing.

use backstage_core::logs::{Log, LogLine};
use bevy::log::Level;
use bevy_backstage::extend::{Action, EditorAppExt, Effect, NoParams};

use super::*;

#[derive(Component)]
struct Brick;

/// What the player has won.
#[derive(Resource, Reflect, Default)]
#[reflect(Resource)]
struct Purse {
    /// In the smallest unit.
    coins: u32,
    luck: Option<f32>,
}

#[test]
fn entities_are_filtered_and_paged() {
    let mut editor = level(|app| {
        let ahead = cube(app, "Ahead", Transform::IDENTITY);
        app.world_mut()
            .entity_mut(ahead)
            .insert((Brick, Tags::from_iter(["wall"])));
        cube(app, "Behind", Transform::from_xyz(0.0, 0.0, 40.0));
    });
    for (filter, expected) in [
        (json!({ "name": "HER" }), &["Hero"][..]),
        (
            json!({ "with": ["Mesh3d"], "without": ["Brick"] }),
            &["Behind"],
        ),
        (json!({ "tag": "wall" }), &["Ahead"]),
        (json!({ "under": "Hero" }), &["Hero", "Lamp"]),
        (json!({ "under": "Hero", "top_level": true }), &["Hero"]),
        (json!({ "seen_by": "game" }), &["Ahead"]),
        (json!({ "seen_by": "Camera" }), &["Ahead"]),
        (json!({ "seen_by": "scene" }), &["Ahead"]),
    ] {
        assert_eq!(
            names(&editor.call("list_entities", json!({ "filter": filter }))),
            expected,
            "{filter}"
        );
    }
    let all = editor.call("list_entities", json!({}));
    let first = editor.call("list_entities", json!({ "limit": 4 }));
    let rest = editor.call("list_entities", json!({ "offset": first["next_offset"] }));
    assert_eq!([names(&first), names(&rest)].concat(), names(&all));
    assert!(all["total"] == 6 && rest["next_offset"].is_null());
    let hero =
        editor.call("list_entities", json!({ "filter": { "under": "Hero" } }))["entities"].take();
    assert_eq!(
        (&hero[1]["parent"], &hero[0]["children"]),
        (&hero[0]["id"], &json!(1))
    );
    assert_eq!(
        hero[0]["components"],
        json!(["Health", "Transform", "Walker"])
    );
}

#[test]
fn the_state_is_in_the_shape_that_edits_take_and_is_bounded() {
    let mut editor = level(|app| {
        app.insert_resource(Purse {
            coins: 3,
            luck: Some(0.1),
        });
        let wall = (0..400).map(|_| (Brick, Text2d::new("x".repeat(2_000)), Visibility::Hidden));
        app.world_mut().spawn_batch(wall);
    });
    let state = editor.call("get_world_state", json!({ "entities": ["Hero", "Lamp"] }));
    assert_eq!(
        state["resources"],
        json!({ "Purse": { "coins": 3, "luck": 0.1 } })
    );
    assert_eq!(
        state["entities"][1]["world_position"],
        json!([0.0, 1.0, 0.0])
    );
    for (component, value) in state["entities"][0]["components"].as_object().unwrap() {
        editor.call(
            "set_component",
            json!({ "entity": "Door", "component": component, "value": value }),
        );
    }
    assert_eq!(editor.get::<Health>("Door"), editor.get::<Health>("Hero"));
    assert_eq!(editor.position("Door"), Vec3::Y);

    let some = editor.call(
        "get_world_state",
        json!({ "entities": ["Hero"], "components": ["Walker"], "resources": ["ClearColor"] }),
    );
    assert_eq!(some["entities"][0]["components"], json!({ "Walker": {} }));
    assert!(some["resources"]["ClearColor"].is_object());
    let wall = editor.call(
        "get_world_state",
        json!({ "filter": { "with": ["Brick"] }, "limit": 1000 }),
    );
    assert_eq!(
        wall["entities"][0]["components"]["Brick"],
        "(not reflected)"
    );
    assert!(wall.to_string().len() < 270_000 && wall["total"] == 400);
    assert_eq!(wall["next_offset"], names(&wall).len());
}

#[test]
fn a_type_is_described_with_its_docs_and_a_default_that_can_be_sent_back() {
    let mut editor = level(|_| ());
    let purse = editor.call("get_schema", json!({ "type": "Purse" }));
    assert_eq!(
        (&purse["kind"], &purse["docs"]),
        (&json!("resource"), &json!("What the player has won."))
    );
    assert_eq!(
        purse["fields"]["coins"],
        json!({ "type": "u32", "docs": "In the smallest unit." })
    );
    assert_eq!(purse["types"]["Option<f32>"]["null_or"], "f32");
    let light = editor.call("get_schema", json!({ "type": "SpotLight" }));
    assert_eq!(
        light["types"]["Color"]["one_of"][0],
        json!({ "Srgba": "Srgba" })
    );
    editor.call(
        "spawn_entity",
        json!({ "name": "Spot", "components": { "SpotLight": light["default"] } }),
    );
    let found = editor.call("get_schema", json!({ "search": "walk" }));
    assert!(
        found["game"]["components"]
            .as_array()
            .unwrap()
            .contains(&json!("Walker"))
    );
    assert_eq!(found["engine"]["components"], json!([]));
}

#[test]
fn the_log_is_filtered_and_followed() {
    let mut editor = closed(|_| ());
    let log = editor.world().resource::<Log>().clone();
    let say = |level, text| _ = log.push(LogLine::new(level, "cave", text));
    say(Level::INFO, "drip");
    say(Level::WARN, "rumble");
    let mut read = |mut params: Value| {
        params["target"] = "cave".into();
        let answer = editor.call("get_logs", params);
        let lines = answer["lines"].as_array().unwrap().iter();
        (
            Value::from_iter(lines.map(|it| it["message"].clone())),
            answer["latest"].clone(),
        )
    };
    let (lines, latest) = read(json!({ "level": "warn" }));
    assert_eq!(lines, json!(["rumble"]));
    say(Level::INFO, "drip");
    assert_eq!(read(json!({ "after": latest })).0, json!(["drip"]));
    assert_eq!(read(json!({ "text": "-drip" })).0, json!(["rumble"]));
}

#[test]
fn a_game_that_was_never_opened_is_profiled() {
    fn dawdles() {
        thread::sleep(std::time::Duration::from_millis(3));
    }
    let mut editor = closed(|app| _ = app.add_systems(Update, dawdles));
    let profile = editor.call("get_profile", json!({ "frames": 6, "limit": 1000 }));
    let mut systems = profile["systems"].as_array().unwrap().iter();
    let slow = systems.find(|it| it["name"].as_str().unwrap().ends_with("dawdles"));
    assert!(slow.unwrap()["mean_ms"].as_f64().unwrap() >= 3.0);
    assert!(profile["frame_ms"]["frames"].as_u64().unwrap() >= 5);
    assert_eq!(editor.mode(), (EditorState::Closed, PlayState::Playing));
}

#[test]
fn a_client_sees_what_the_user_has_selected_and_edited() {
    let mut editor = level(|_| ());
    editor.click("Door");
    editor.fill("Translation X", "3");
    editor.call("spawn_entity", json!({ "name": "Box" }));
    let state = editor.call("get_editor_state", json!({}));
    assert!(state["selection"][0]["name"] == "Door" && state["selected"] == 1);
    assert_eq!(state["recent_edits"][0]["by"], "user");
    assert_eq!(
        state["recent_edits"][1],
        json!({ "label": "Create Box", "by": "remote" })
    );
    assert!(
        state["documents"]
            .as_array()
            .unwrap()
            .contains(&json!({ "path": LEVEL_FILE, "unsaved": true, "active": true }))
    );
    assert_eq!(state["play_state"], "editing");
}

#[test]
fn a_games_own_action_is_listed_and_run() {
    let mut editor = closed(|app| {
        let count = Action::new("game.count", "Count", |_, _: NoParams| Ok(42));
        let wipe = Action::new("game.wipe", "Wipe", |_, _: NoParams| Ok(()));
        app.add_action(count.description("Counts the sheep"))
            .add_action(
                wipe.description("Forgets the sheep")
                    .effect(Effect::Risky("deletes saves")),
            );
    });
    let found = editor.call("list_actions", json!({ "search": "sheep" }));
    assert!(
        found["actions"][0]["id"] == "game.count"
            && found["actions"][0]["params"]["type"] == "object"
    );
    assert!(
        found["not_offered"][0]
            .as_str()
            .unwrap()
            .starts_with("`game.wipe` deletes saves")
    );
    let calls = [
        request("game.count", json!(null)),
        request("game.wipe", json!({})),
    ]
    .join(",");
    let answers = editor.send(&format!("[{calls}]"));
    assert!(answers[0]["result"] == 42 && answers[1]["error"]["code"] == -23602);
}
