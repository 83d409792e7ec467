//! `backstage call` and `backstage mcp`, against stand-ins for games. `tests/mcp` has a real one.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
};

use backstage_protocol::{Address, AddressBook, Listing, TOOLS, new_token};
use serde_json::{Value, json};
use tempfile::TempDir;

struct Machine(TempDir);

/// A process that does not outlive the test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Answers with its own name and the request, or refuses the action `no`.
fn answer(stream: TcpStream, name: &str, token: &str) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> = (&mut reader)
        .lines()
        .map(|it| it.unwrap().to_lowercase())
        .take_while(|it| !it.is_empty())
        .collect();
    assert!(head.contains(&format!("authorization: bearer {token}")));
    let length = head
        .iter()
        .find_map(|it| it.strip_prefix("content-length: "))
        .unwrap();
    let request: Value = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
    let body = match request["method"] == "backstage/no" {
        true => json!({ "error": { "code": -1, "message": "not today" } }),
        false => {
            json!({ "result": { "game": name, "asked": request, "images": [{ "png": "UE5H" }] } })
        }
    };
    let body = body.to_string();
    write!(
        &stream,
        "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
}

impl Machine {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn folder(&self, name: &str) -> PathBuf {
        let folder = self.0.path().join(name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }

    fn start_game(&self, folder: &str, name: &'static str) -> Listing {
        let (listener, token) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            new_token().unwrap(),
        );
        let address = Address::new(
            listener.local_addr().unwrap().port(),
            token.clone(),
            &self.folder(folder),
        );
        thread::spawn(move || {
            listener
                .incoming()
                .for_each(|it| answer(it.unwrap(), name, &token))
        });
        AddressBook::new(self.folder("running"))
            .list_game(&address)
            .unwrap()
    }

    fn backstage(&self, folder: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_backstage"));
        (command.args(arguments).current_dir(self.folder(folder)))
            .env(AddressBook::VARIABLE, self.folder("running"))
            .env_remove("BACKSTAGE_REMOTE")
            .env_remove("BACKSTAGE_MCP_TOKEN");
        command
    }

    /// The exit code, and all that was printed.
    fn run(&self, folder: &str, arguments: &[&str]) -> (i32, String) {
        let output = self.backstage(folder, arguments).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    /// A client over stdio, as a function from a method and its parameters to the result.
    fn connect(
        &self,
        folder: &str,
        arguments: &[&str],
    ) -> impl FnMut(&str, Value) -> Value + use<> {
        let mut command = self.backstage(folder, arguments);
        let mut server = Process(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
        let mut ask = move |method: &str, params: Value| {
            let server = &mut server;
            let input = server.0.stdin.as_mut().unwrap();
            writeln!(
                input,
                "{}",
                json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
            )
            .unwrap();
            let mut answer: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            if method == "initialize" {
                writeln!(
                    input,
                    r#"{{"jsonrpc": "2.0", "method": "notifications/initialized"}}"#
                )
                .unwrap();
            }
            answer["result"].take()
        };
        ask("initialize", greeting());
        ask
    }
}

fn greeting() -> Value {
    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } })
}

#[track_caller]
fn assert_prints((code, text): (i32, String), expected_code: i32, expected: &str) {
    assert!(
        code == expected_code && text.contains(expected),
        "{code}: {text}"
    );
}

#[test]
fn a_call_exits_with_what_became_of_it() {
    let machine = Machine::new();
    assert_prints(
        machine.run("home", &["call", "--help"]),
        0,
        "3 if no game was reached",
    );
    assert_prints(
        machine.run("home", &["call", "edit.undo"]),
        3,
        "BACKSTAGE_REMOTE=1",
    );
    let _game = machine.start_game("pong", "Pong");
    assert_prints(
        machine.run("home", &["call", "a.b", r#"{"x": "$(y)"}"#]),
        0,
        r#""x": "$(y)""#,
    );
    assert_prints(machine.run("home", &["call", "no"]), 1, "not today");
    assert_prints(machine.run("home", &["call", "a.b", "{x}"]), 2, "not JSON");
    assert_prints(machine.run("home", &["call"]), 2, "Usage");
    for file in ["picture-1.png", "picture-2.png"] {
        assert_prints(
            machine.run("home", &["call", "a.b", "--images", "shots"]),
            0,
            file,
        );
        assert_eq!(
            fs::read(machine.folder("home/shots").join(file)).unwrap(),
            b"PNG"
        );
    }
}

#[test]
fn of_several_games_it_takes_that_of_the_folder_or_asks() {
    let machine = Machine::new();
    let _games = [
        machine.start_game("pong", "Pong"),
        machine.start_game("all/tetris", "Tetris"),
    ];
    assert_prints(machine.run("pong/src", &["call", "a"]), 0, "Pong");
    assert_prints(machine.run("all", &["call", "a"]), 0, "Tetris");
    assert_prints(
        machine.run("home", &["call", "a"]),
        3,
        "choose one with `--game`",
    );
    assert_prints(
        machine.run("all", &["call", "a", "--game", "../pong"]),
        0,
        "Pong",
    );
    assert_prints(
        machine.run("pong", &["call", "a", "--game", "../home"]),
        3,
        "no game is running in",
    );
}

#[test]
fn the_server_lists_its_tools_without_a_game_and_follows_one_through_a_relaunch() {
    let machine = Machine::new();
    let mut ask = machine.connect("home", &["mcp"]);
    let tools = ask("tools/list", json!({}))["tools"].take();
    assert_eq!(tools.as_array().unwrap().len(), TOOLS.len() + 1);
    assert!(!tools.to_string().contains("$ref"));
    let undo = json!({ "name": "run_action", "arguments": { "action": "edit.undo" } });
    assert_eq!(ask("tools/call", undo.clone())["isError"], true);

    let first = machine.start_game("pong", "First");
    let content = ask("tools/call", undo.clone())["content"].take();
    assert!(
        content[0]["text"]
            .as_str()
            .unwrap()
            .contains("backstage/edit.undo")
    );
    assert_eq!(
        content[1],
        json!({ "type": "image", "data": "UE5H", "mimeType": "image/png" })
    );
    drop(first);
    let _other = machine.start_game("tetris", "Other");
    let waiting = thread::spawn(move || ask("tools/call", undo));
    let _second = machine.start_game("pong", "Second");
    assert!(waiting.join().unwrap().to_string().contains("Second"));
}

#[cfg(unix)]
#[test]
fn a_launch_that_fails_is_reported_with_its_output() {
    let machine = Machine::new();
    let script = "echo \"error[E0308] $BACKSTAGE_REMOTE in ${PWD##*/}\" >&2; exit 101";
    let mut ask = machine.connect("pong", &["mcp", "--launch", "--", "sh", "-c", script]);
    let answer = ask("tools/call", json!({ "name": "list_entities" })).to_string();
    assert!(
        answer.contains("error[E0308] 1 in pong") && answer.contains("101"),
        "{answer}"
    );
}

#[test]
fn over_http_it_checks_the_token_the_host_and_the_origin() {
    let machine = Machine::new();
    let mut server = Process(
        machine
            .backstage("home", &["mcp", "--port", "0"])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let said = BufReader::new(server.0.stderr.as_mut().unwrap())
        .lines()
        .nth(1)
        .unwrap()
        .unwrap();
    let file = fs::read(said.strip_prefix("The token is in ").unwrap()).unwrap();
    let Address { port, token, .. } = serde_json::from_slice(&file).unwrap();
    let status = |headers: String| {
        let body =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting() })
                .to_string();
        let kinds = "Content-Type: application/json\r\nAccept: application/json, text/event-stream";
        let request = format!(
            "POST /mcp HTTP/1.1\r\n{headers}\r\n{kinds}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    let (host, token) = (
        format!("Host: localhost:{port}"),
        format!("Authorization: Bearer {token}"),
    );
    assert_eq!(status(format!("{host}\r\n{token}")), "200");
    assert_eq!(status(host.clone()), "401");
    assert_eq!(
        status(format!("Host: example.com:{port}\r\n{token}")),
        "403"
    );
    assert_eq!(
        status(format!("{host}\r\n{token}\r\nOrigin: http://example.com")),
        "403"
    );
}
