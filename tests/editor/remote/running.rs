//! Steps, input and experiments.

use backstage_core::logs::{Log, LogLine};
use backstage_undo::{History, PlayEdits};
use bevy::input::{keyboard::KeyboardInput, mouse::AccumulatedMouseMotion};

use super::*;

#[derive(Resource, Reflect, Default, Debug, PartialEq)]
#[reflect(Resource)]
struct Pad {
    held_frames: u32,
    jumps: u32,
    clicks: u32,
    turned: f32,
    typed: String,
}

fn pad(app: &mut App) {
    let read = |mut pad: ResMut<Pad>,
                keys: Res<ButtonInput<KeyCode>>,
                motion: Res<AccumulatedMouseMotion>,
                mut typed: MessageReader<KeyboardInput>| {
        pad.held_frames += u32::from(keys.pressed(KeyCode::ArrowLeft));
        pad.jumps += u32::from(keys.just_pressed(KeyCode::Tab));
        pad.turned += motion.delta.x;
        pad.typed
            .extend(typed.read().filter_map(|it| it.text.as_deref()));
    };
    let click = |mut pad: ResMut<Pad>, buttons: Query<&Interaction, Changed<Interaction>>| {
        pad.clicks += buttons
            .iter()
            .filter(|it| **it == Interaction::Pressed)
            .count() as u32;
    };
    let corner = Node {
        left: percent(80),
        top: percent(80),
        width: percent(20),
        height: percent(20),
        ..default()
    };
    app.world_mut().spawn((Name::new("Button"), Button, corner));
    app.init_resource::<Pad>()
        .add_systems(Update, (read, click));
}

/// Whatever walks past 2 is lost, and spills a coin.
fn pit(mut commands: Commands, walkers: Query<(Entity, &Transform), With<Walker>>) {
    for (entity, _) in walkers.iter().filter(|it| it.1.translation.x > 2.5) {
        commands.entity(entity).despawn();
        commands.spawn((Name::new("Coin"), Health::default()));
    }
}

#[test]
fn a_step_is_answered_when_its_frames_have_run() {
    let mut editor = level(|_| ());
    let stepped = editor.call("play", json!({ "command": "step", "frames": 7 }));
    assert!(
        stepped["frames_run"] == 7 && stepped["frame"] == 7 && stepped["play_state"] == "paused"
    );
    assert_eq!(editor.position("Hero").x, 7.0);
    for (command, state) in [
        ("pause", "paused"),
        ("play", "playing"),
        ("pause", "paused"),
        ("stop", "editing"),
    ] {
        assert_eq!(
            editor.call("play", json!({ "command": command }))["play_state"],
            state
        );
    }
    assert_eq!(editor.position("Hero").x, 0.0);
    editor.call("play", json!({ "command": "step" }));
    assert_eq!(editor.position("Hero").x, 1.0);
}

#[test]
fn input_reaches_the_game_in_any_state_and_never_the_editor() {
    let steps = json!({ "steps": [
        { "keys": ["Left", "Tab"], "frames": 3, "motion": [2, 0] },
        { "keys": ["ArrowLeft", "Delete"], "text": "Hi é", "frames": 2 },
        { "keys": ["tab"], "cursor": [0.9, 0.9], "buttons": ["left"] },
        { "cursor": [0.5, 0.5] },
        { "buttons": ["left"] },
    ] });
    let expected = Pad {
        held_frames: 5,
        jumps: 2,
        clicks: 1,
        turned: 6.0,
        typed: "Hi é".into(),
    };
    let ways: [&[(&str, Value)]; 4] = [
        &[],
        &[("play.start", Value::Null)],
        &[("editor.toggle", Value::Null)],
        &[
            ("game.screen", json!({ "size": [400, 800] })),
            ("panel.game", Value::Null),
        ],
    ];
    for actions in ways {
        let mut editor = level(pad);
        editor.click("Door");
        for (action, params) in actions {
            editor.act(action, params.clone());
        }
        let cursor = |it: &Harness| {
            it.world()
                .get::<Window>(it.window())
                .unwrap()
                .cursor_position()
        };
        let before = cursor(&editor);
        assert_eq!(editor.call("send_input", steps.clone())["frames_run"], 9);
        assert_eq!(editor.world().resource::<Pad>(), &expected, "{actions:?}");
        assert_eq!(
            editor
                .world()
                .resource::<ButtonInput<KeyCode>>()
                .get_pressed()
                .len(),
            0
        );
        assert!(cursor(&editor) == before && editor.selected() == ["Door"] && editor.steps() == 0);
        editor.call("play", json!({ "command": "stop" }));
        assert_eq!(editor.world().resource::<Pad>(), &Pad::default());
    }
}

fn experiment() -> Value {
    json!({
        "edits": [
            { "action": "set_component", "params": { "entity": "Door", "component": "Transform", "path": "scale.y", "value": 2 } },
            { "action": "entity.duplicate", "params": { "entities": ["Door"] } },
        ],
        "input": [{ "keys": ["Left"], "frames": 9 }],
        "frames": 5,
        "picture": { "segment": "entities", "size": [64, 64] },
    })
}

#[test]
fn an_experiment_returns_its_differences_and_leaves_no_trace() {
    let mut editor = level(|app| _ = app.add_plugins(pad).add_systems(Update, pit));
    editor.act("play.step", json!({}));
    editor.act("play.stop", json!({}));
    let changes = editor.act("play.changes", json!({}));
    editor.click("Hero");
    editor.fill("Translation Z", "3");
    editor.ctrl(KeyCode::KeyZ);
    let before = contents(editor.world_mut());

    let answer = editor.call("experiment", experiment());
    let row = |name: &str| {
        answer["entities"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"] == name)
            .unwrap()
    };
    assert_eq!(
        row("Door")["changed"],
        json!({ "Transform.scale": { "old": [1.0, 1.0, 1.0], "new": [1.0, 2.0, 1.0] } })
    );
    assert!(row("Hero")["despawned"] == true && row("Coin")["spawned"]["Health"]["current"] == 0.0);
    assert_eq!(
        answer["resources"],
        json!({ "Pad.held_frames": { "old": 0, "new": 5 } })
    );
    assert!(
        answer["frames_run"] == 5
            && answer["images"][0]["width"] == 64
            && answer["not_restored"] == json!([])
    );

    assert_same(&contents(editor.world_mut()), &before);
    assert_eq!(
        editor.entity(row("Hero")["id"].as_str().unwrap()),
        editor.entity("Hero")
    );
    assert_eq!(
        (editor.text(), editor.mode().1, editor.selected()),
        (LEVEL.into(), PlayState::Editing, vec!["Hero".into()])
    );
    assert_eq!(editor.world().resource::<PlayEdits>().labels().len(), 0);
    assert!(editor.world().resource::<History>().redo_label().is_some());
    assert_eq!(editor.act("play.changes", json!({})), changes);
    assert!(
        !editor
            .world()
            .resource::<ButtonInput<KeyCode>>()
            .pressed(KeyCode::ArrowLeft)
    );
    assert_eq!(
        editor.call("experiment", experiment())["resources"],
        answer["resources"]
    );
}

#[test]
fn an_experiment_within_a_play_returns_to_that_moment() {
    let mut editor = level(|app| _ = app.add_plugins(pad).add_systems(Update, pit));
    editor.call("play", json!({ "command": "step", "frames": 2 }));
    set_field(&mut editor, "Hero", "Health.current", json!(5));
    let (before, text) = (contents(editor.world_mut()), editor.text());
    let mut params = experiment();
    params["filter"] = json!({ "with": ["Health"] });
    let mut found = names(&editor.call("experiment", params))
        .into_iter()
        .map(String::from)
        .collect::<Vec<_>>();
    found.sort();
    assert_eq!(found, ["Coin", "Hero"]);

    assert_same(&contents(editor.world_mut()), &before);
    assert_eq!(
        (editor.text(), editor.steps(), editor.mode().1),
        (text, 1, PlayState::Paused)
    );
    let status = editor.act("rewind.status", json!({}));
    assert!(status["frame"] == 2 && status["last"] == 2 && status["checkpoints"] == json!([]));
    editor.act("rewind.seek", json!({ "frame": 1 }));
    assert!(editor.refused("experiment", json!({})).contains("rewound"));
    editor.act("play.stop", json!({}));
    assert_eq!(editor.position("Hero").x, 0.0);
}

#[test]
fn a_running_game_goes_on_after_an_experiment_that_fails_or_not() {
    let mut editor = level(pad);
    editor.press(KeyCode::F1);
    let bad = json!({ "edits": [experiment()["edits"][0], { "action": "delete_entity", "params": { "entities": ["Nobody"] } }] });
    assert!(
        editor
            .send(&request("experiment", bad))
            .to_string()
            .contains("`edits[1]`")
    );
    let answer = editor.call(
        "experiment",
        json!({ "edits": experiment()["edits"], "frames": 2 }),
    );
    assert!(
        answer["no_picture"]
            .as_str()
            .unwrap()
            .contains("does not render")
    );
    assert_eq!(editor.get::<Transform>("Door").scale, Vec3::ONE);
    assert_eq!(editor.mode(), (EditorState::Closed, PlayState::Playing));
    assert_eq!(
        editor.call("get_editor_state", json!({}))["has_checkpoint"],
        false
    );
}

#[test]
fn an_experiment_that_panics_says_so_and_rolls_back() {
    fn trips(walkers: Query<&Transform, With<Walker>>) {
        assert!(walkers.iter().all(|it| it.translation.x < 3.0), "tripped");
    }
    let mut editor = level(|app| _ = app.add_systems(PostUpdate, trips));
    editor.catching_panics(|editor| {
        let answer = editor.call("experiment", json!({ "frames": 50 }));
        assert!(
            answer["frames_run"] == 3 && answer["error"].as_str().unwrap().contains("tripped"),
            "{answer}"
        );
        assert!(answer["log"].to_string().contains("running.rs"));
    });
    assert_eq!(
        (editor.position("Hero").x, editor.mode().1),
        (0.0, PlayState::Editing)
    );
}

#[test]
fn the_user_can_end_an_experiment_and_keeps_nothing_of_it() {
    for action in ["play.stop", "play.edit_here"] {
        let mut editor = level(pad);
        let mut params = experiment();
        params["frames"] = 1000.into();
        let job = editor.act("play.experiment", params);
        assert_eq!(editor.act("job.result", job.clone())["done"], false);
        editor.act(action, json!({}));
        editor.frames(3);
        assert!(refusal(&mut editor, "job.result", job).contains("ended the Play"));
        assert!(
            editor.text() == LEVEL && editor.try_entity("Door 2").is_none(),
            "{action}"
        );
        assert!(
            !editor
                .world()
                .resource::<ButtonInput<KeyCode>>()
                .pressed(KeyCode::ArrowLeft)
        );
    }
}

#[test]
fn a_click_in_a_step_reaches_the_games_picking_observers() {
    let mut editor = level(pad);
    let button = editor.entity("Button");
    let count = |_: On<Pointer<Click>>, mut pad: ResMut<Pad>| pad.jumps += 1;
    editor.world_mut().entity_mut(button).observe(count);
    let steps = json!([{ "cursor": [0.9, 0.9] }, { "buttons": ["left"] }]);
    editor.call("send_input", json!({ "steps": steps }));
    assert_eq!(editor.world().resource::<Pad>().jumps, 1);
}

#[test]
fn an_edit_by_the_user_ends_an_experiment_and_is_all_that_stays() {
    let mut editor = level(pad);
    let mut params = experiment();
    params["frames"] = 1000.into();
    editor.act("play.experiment", params);
    set_field(&mut editor, "Door", "Transform.translation.y", json!(7));
    editor.act("play.edit_here", json!({}));
    assert_eq!(
        editor.text(),
        LEVEL.replace("(4.0, 0.0, 0.0)", "(4.0, 7.0, 0.0)")
    );
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn closing_the_editor_in_an_experiment_lets_the_game_go_on_after_it() {
    let mut editor = level(|_| ());
    editor.act("console.clear_on_play", json!({}));
    let log = editor.world().resource::<Log>().clone();
    log.push(LogLine::new(bevy::log::Level::TRACE, "cave", "drip"));
    let job = editor.act("play.experiment", json!({ "frames": 20 }));
    editor.press(KeyCode::F1);
    editor.wait_for("its end", |it| {
        it.run_action("job.result", job.clone()).unwrap()["done"] == true
    });
    editor.frames(2);
    assert_eq!(editor.mode(), (EditorState::Closed, PlayState::Playing));
    assert_eq!(log.counts()[4], 1);
}
