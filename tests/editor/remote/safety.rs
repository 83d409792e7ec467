//! Who gets in, what is refused, and clients that misbehave.

use std::{fs, net::TcpListener};

use backstage_protocol::{AddressBook, TOOLS, limits};
use backstage_remote::RemoteSettings;
use bevy::remote::{RemotePlugin, http::RemoteHttpPlugin};

use super::*;

#[test]
fn nothing_listens_until_it_is_switched_on_and_each_start_has_its_own_token() {
    let mut editor = open(|_| ());
    let running = editor.assets().with_file_name("running");
    editor.insert_resource(RunFolder(running.clone()));
    let book = AddressBook::new(&running);
    assert!(address(editor.world()).is_none() && !running.exists());

    editor.act("remote.listen", json!({}));
    let first = book.games().remove(0);
    assert_eq!(address(editor.world()), Some(&first));
    assert_eq!(
        first.folder,
        editor.assets().parent().unwrap().canonicalize().unwrap()
    );
    editor.act("remote.listen", json!({}));
    assert!(book.games().is_empty());
    editor.act("remote.listen", json!({}));
    assert!(book.games()[0].token != first.token && first.token.len() == 64);
    drop(editor);
    assert!(book.games().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn it_listens_on_loopback_only() {
    let editor = closed(|_| ());
    let port = format!(":{:04X}", editor.port());
    let table = fs::read_to_string("/proc/net/tcp").unwrap();
    let locals = table
        .lines()
        .filter_map(|it| it.split_whitespace().nth(1)?.strip_suffix(&port));
    assert_eq!(
        std::collections::BTreeSet::from_iter(locals),
        ["0100007F"].into()
    );
}

#[test]
fn a_wrong_token_host_or_origin_gets_nowhere() {
    let mut editor = level(|_| ());
    let (port, good) = (editor.port(), editor.headers());
    let (host, token) = good.split_at(good.find("Auth").unwrap());
    let body = request("spawn_entity", json!({ "name": "Intruder" }));
    for (headers, status, expected) in [
        (host.to_owned(), 401, "Bearer TOKEN"),
        (
            format!("{host}Authorization: Bearer {}\r\n", "0".repeat(64)),
            401,
            "token",
        ),
        (format!("{host}Authorization: Bearer \r\n"), 401, "token"),
        (token.to_owned(), 403, "`Host`"),
        (
            format!("Host: example.com:{port}\r\n{token}"),
            403,
            "`Host`",
        ),
        (
            format!("Host: localhost.example.com:{port}\r\n{token}"),
            403,
            "`Host`",
        ),
        (format!("{good}Host: example.com\r\n"), 403, "`Host`"),
        (
            format!("{good}Origin: https://example.com\r\n"),
            403,
            "`Origin`",
        ),
        (format!("{good}Origin: null\r\n"), 403, "`Origin`"),
        (
            format!("{good}Origin: http://localhost:1\r\n"),
            403,
            "`Origin`",
        ),
        (
            format!("{good}Transfer-Encoding: chunked\r\n"),
            411,
            "Content-Length",
        ),
        (
            format!("{good}Padding: {}\r\n", "x".repeat(30_000)),
            431,
            "too long",
        ),
    ] {
        let answer = editor.exchange(port, post(&headers, &body));
        let message = answer.1["error"]["message"].as_str().unwrap();
        assert!(
            answer.0 == status && message.contains(expected),
            "{answer:?}"
        );
    }
    assert_eq!(
        editor
            .exchange(port, format!("GET / HTTP/1.1\r\n{good}\r\n"))
            .0,
        405
    );
    assert!(editor.try_entity("Intruder").is_none());
    let by_name = format!("host: LOCALHOST:{port}\r\n{token}");
    assert_eq!(editor.exchange(port, post(&by_name, &body)).0, 200);
    editor.entity("Intruder");
}

#[test]
fn a_request_over_a_limit_is_told_the_limit() {
    let mut editor = level(|_| ());
    let vast = request(
        "spawn_entity",
        json!({ "name": "x".repeat(limits::BODY_BYTES) }),
    );
    let (status, answer) = editor.exchange(editor.port(), post(&editor.headers(), &vast));
    assert!(
        status == 413 && answer.to_string().contains("limit is 4194304"),
        "{answer}"
    );
    let calls = vec![request("world.list", json!({})); limits::CALLS + 1].join(",");
    assert!(
        editor
            .send(&format!("[{calls}]"))
            .to_string()
            .contains("1 to 64 calls")
    );
    assert_eq!(editor.send(&"[".repeat(100_000))["error"]["code"], -32700);

    let deep = (0..40).fold(json!(1), |it, _| json!([it]));
    let step = json!({ "action": "spawn_entity", "params": { "name": "A" } });
    assert_refuses(
        &mut editor,
        [
            (
                "set_component",
                json!({ "entity": "Hero", "component": "Health", "value": deep }),
                "limit of 32",
            ),
            (
                "batch",
                json!({ "steps": vec![step; limits::BATCH + 1] }),
                "from 0 to 2000",
            ),
            (
                "play",
                json!({ "command": "step", "frames": 3601 }),
                "from 1 to 3600",
            ),
            ("play.step", json!({ "frames": 3601 }), "3600"),
            ("experiment", json!({ "frames": 3601 }), "to 3600"),
            (
                "send_input",
                json!({ "steps": [{ "frames": 3600 }, {}] }),
                "to 3600",
            ),
            (
                "delete_entity",
                json!({ "entities": vec!["Door"; 10_001] }),
                "limit of 10000",
            ),
            (
                "batch",
                json!({ "steps": [{ "action": "x".repeat(1 << 20) }] }),
                "no action",
            ),
            (
                "list_actions",
                json!({ "search": "x".repeat(201) }),
                "to 200",
            ),
            ("list_entities", json!({ "limit": 1001 }), "to 1000"),
            (
                "capture_screenshot",
                json!({ "size": [9000, 600] }),
                "to 2048",
            ),
            (
                "capture_screenshot",
                json!({ "poses": vec![json!({ "position": [0, 0, 0] }); 9] }),
                "to 8",
            ),
        ],
    );
}

#[test]
fn a_bad_value_or_name_is_explained_and_changes_nothing() {
    let mut editor = level(|app| _ = cube(app, "Box", Transform::IDENTITY));
    editor.act("entity.spawn", json!({ "name": "Lamp" }));
    for number in ["NaN", "Infinity", "1e999"] {
        let body = request(
            "set_transform",
            json!({ "entity": "Hero", "position": [77, 0, 0] }),
        );
        assert!(
            editor
                .send(&body.replace("77", number))
                .to_string()
                .contains("NaN or infinite")
        );
    }
    let set = |component, path, value| json!({ "entity": "Hero", "component": component, "path": path, "value": value });
    assert_refuses(
        &mut editor,
        [
            (
                "set_component",
                set("Health", "current", json!("NaN")),
                "expected f32",
            ),
            (
                "set_component",
                set("Health", "current", json!(null)),
                "expected f32",
            ),
            (
                "set_component",
                set("Health", "current", json!(1e30)),
                "`params.value` is 1e",
            ),
            (
                "set_component",
                set("Health", "current", json!(u64::MAX)),
                "beyond ±1e9",
            ),
            (
                "set_transform",
                json!({ "entity": "Hero", "scale": [1, 90_000_000, 1] }),
                "`scale` is 90000000",
            ),
            (
                "set_transform",
                json!({ "entity": "Hero", "look_at": [0, 1, 0] }),
                "must differ",
            ),
            (
                "set_material",
                json!({ "entity": "Box", "color": [255, 0, 0] }),
                "from 0 to 1",
            ),
            (
                "set_material",
                json!({ "entity": "Box", "color": "#fff", "roughness": 3 }),
                "`roughness` is 3",
            ),
            (
                "spawn_entity",
                json!({ "name": "A", "shape": "cube", "size": [1, -1, 1] }),
                "negative",
            ),
            (
                "spawn_entity",
                json!({ "name": "A", "shape": "box" }),
                "`cube`",
            ),
            (
                "set_component",
                set("Helth", "", json!({})),
                "did you mean `Health`",
            ),
            (
                "get_schema",
                json!({ "type": "Helth" }),
                "did you mean `Health`",
            ),
            (
                "list_entities",
                json!({ "filter": { "with": ["Helth"] } }),
                "did you mean `Health`",
            ),
            (
                "delete_entity",
                json!({ "entities": ["Lamp"] }),
                "2 entities match `Lamp`",
            ),
            ("delete_entity", json!({}), "missing field `entities`"),
            (
                "send_input",
                json!({ "steps": [{ "keys": ["Jump"] }] }),
                "no key is called `Jump`",
            ),
            (
                "send_input",
                json!({ "steps": [{ "keys": ["F1"] }] }),
                "opens the editor",
            ),
            ("scene.sav", json!({}), "did you mean `scene.save`"),
        ],
    );
    let other = editor.send(r#"{"jsonrpc": "2.0", "id": "a", "method": "world.query"}"#);
    assert!(other["error"]["code"] == -32601 && other["id"] == "a");
    assert_eq!(editor.send("3")["error"]["code"], -32600);
}

#[test]
fn no_path_leaves_the_asset_folder() {
    let mut editor = level(|app| _ = cube(app, "Box", Transform::IDENTITY));
    let outside = editor.assets().with_file_name("secret.png");
    fs::write(&outside, "secret").unwrap();
    let sprite = |path: &str| json!({ "name": "A", "components": { "Sprite": { "image": path } } });
    assert_refuses(
        &mut editor,
        [
            (
                "spawn_model",
                json!({ "path": "../secret.png" }),
                "leads out of the asset folder",
            ),
            (
                "spawn_model",
                json!({ "path": outside }),
                "relative to the asset folder",
            ),
            (
                "set_material",
                json!({ "entity": "Box", "texture": "a/../../secret.png" }),
                "leads out",
            ),
            ("spawn_entity", sprite("../secret.png"), "asset folder"),
            (
                "spawn_entity",
                sprite(outside.to_str().unwrap()),
                "asset folder",
            ),
            (
                "scene.save",
                json!({ "path": "../out.scene.ron" }),
                "leads out",
            ),
            (
                "asset.import",
                json!({ "files": [outside] }),
                "outside the asset folder",
            ),
        ],
    );
    assert!(!outside.with_file_name("out.scene.ron").exists());
}

#[test]
fn what_cannot_be_undone_waits_for_the_user() {
    let mut editor = level(|_| ());
    editor.write("other.scene.ron", LEVEL);
    set_field(&mut editor, "Hero", "Health.current", json!(5));
    let in_batch = |action| json!({ "steps": [{ "action": action, "params": { "paths": ["other.scene.ron"] } }] });
    assert_refuses(
        &mut editor,
        [
            ("editor.restart", json!({}), "starts a program"),
            (
                "asset.reveal",
                json!({ "paths": [LEVEL_FILE] }),
                "starts a program",
            ),
            ("editor.quit", json!({}), "ends the game"),
            (
                "asset.delete",
                json!({ "paths": ["other.scene.ron"] }),
                "deletes files. The user can allow",
            ),
            ("batch", in_batch("asset.delete"), "no edit"),
            (
                "experiment",
                json!({ "edits": in_batch("asset.delete")["steps"] }),
                "no edit",
            ),
            (
                "scene.save_as",
                json!({ "path": "other.scene.ron", "overwrite": true }),
                "replaces a file",
            ),
            ("scene.new", json!({}), "unsaved edits"),
            ("scene.revert", json!({}), "unsaved edits"),
            (
                "recovery.recover",
                json!({ "without_play_edits": true }),
                "unsaved edits",
            ),
            (
                "resource.reset",
                json!({ "resource": "GeneralPreferences" }),
                "preferences",
            ),
            ("edit.undo", json!({}), "that the user made"),
            (
                "history.jump",
                json!({ "position": 0 }),
                "that the user made",
            ),
            ("remote.allow_risky", json!({}), "for the user alone"),
            (
                "resource.set",
                json!({ "resource": "RemoteSettings", "value": { "allow_risky": true } }),
                "no resource",
            ),
        ],
    );
    assert_eq!(editor.read("other.scene.ron"), LEVEL);
    let is_offered = |it: &mut Harness| {
        it.call("list_actions", json!({}))
            .to_string()
            .contains("\"asset.delete\"")
    };
    assert!(!is_offered(&mut editor));

    editor.call("play", json!({ "command": "step" }));
    set_field(&mut editor, "Hero", "Health.current", json!(6));
    assert!(
        editor
            .refused("rewind.seek", json!({ "frame": 0 }))
            .contains("that the user made")
    );
    editor.act("play.stop", json!({}));

    editor.act("remote.allow_risky", json!({}));
    assert!(is_offered(&mut editor));
    editor.call("edit.undo", json!({}));
    assert_eq!(editor.get::<Health>("Hero").current, 80.0);
    assert!(
        editor
            .refused("remote.read_only", json!({}))
            .contains("user alone")
    );
}

#[test]
fn read_only_lets_through_just_the_tools_that_say_they_only_read() {
    let mut editor = level(|_| ());
    editor
        .world_mut()
        .resource_mut::<RemoteSettings>()
        .read_only = true;
    for tool in TOOLS {
        let params = if tool.name == "delete_entity" {
            json!({ "entities": ["Door"] })
        } else {
            json!({})
        };
        let answer = editor.send(&request(tool.name, params));
        assert_eq!(
            answer["error"]["code"] != -23602,
            tool.only_reads,
            "{}: {answer}",
            tool.name
        );
        assert_ne!(answer["error"]["code"], -32601, "{}", tool.name);
    }
    assert!(
        editor
            .refused("scene.save", json!({}))
            .contains("read-only")
    );
}

#[test]
fn a_slow_or_vanished_client_holds_up_neither_a_frame_nor_another_client() {
    let mut editor = level(|_| ());
    let (port, headers) = (editor.port(), editor.headers());
    let connect = |text: &str| {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    };
    let half = post(
        &headers,
        &request("spawn_entity", json!({ "name": "Half" })),
    );
    let mut silent = [
        connect(""),
        connect(&half[..20]),
        connect(&half[..half.len() - 5]),
    ];
    let _never_reads = connect(&post(
        &headers,
        &request("list_actions", json!({ "search": "e" })),
    ));
    let before = contents(editor.world_mut());
    drop(connect(&post(
        &headers,
        &request("experiment", json!({ "frames": 5 })),
    )));
    editor.wait_for("the experiment", |it| {
        *it.resource::<State<PlayState>>() == PlayState::Paused
    });
    editor.call("selection.clear", json!({}));
    assert_eq!(editor.mode().1, PlayState::Editing);
    assert_same(&contents(editor.world_mut()), &before);

    silent[2].shutdown(std::net::Shutdown::Write).unwrap();
    let mut answer = String::new();
    silent[2].read_to_string(&mut answer).unwrap();
    editor.frames(2);
    assert!(answer.starts_with("HTTP/1.1 408") && editor.try_entity("Half").is_none());
}

#[test]
fn it_works_beside_a_games_own_remote_plugin_and_adds_nothing_to_it() {
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut editor = level(|app| {
        app.add_plugins((
            RemotePlugin::default(),
            RemoteHttpPlugin::default().with_port(port),
        ));
    });
    editor.wait_for("Bevy's server", |_| {
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    let made = editor.call("entity.spawn", json!({ "name": "Shared" }));
    let mut ask = |body: &str| {
        editor
            .exchange(port, post("Host: localhost\r\nConnection: close\r\n", body))
            .1
    };
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "world.list_components", "params": { "entity": made["entity"] } });
    assert!(
        ask(&list.to_string())["result"]
            .to_string()
            .contains("Transform")
    );
    assert_eq!(
        ask(&request("entity.spawn", json!({ "name": "A" })))["error"]["code"],
        -32601
    );
}
