//! Remote control, through the game's own port.

mod capture;
mod editing;
mod panel;
mod reading;
mod running;
mod safety;

use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
};

use backstage_remote::{RunFolder, address};
use backstage_testing::{Harness, HarnessBuilder};
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use serde_json::Value;

use crate::common::*;

/// The small game, with remote control on and its address in its own folder.
fn listening(builder: HarnessBuilder, more: impl FnOnce(&mut App)) -> Harness {
    builder.start(|app| {
        let assets = app.get_added_plugins::<AssetPlugin>()[0].file_path.clone();
        app.insert_resource(RunFolder(
            std::path::Path::new(&assets).with_file_name("running"),
        ))
        .insert_resource(EditorSettings::default().with_remote());
        more(app);
    })
}

fn closed(more: impl FnOnce(&mut App)) -> Harness {
    listening(Harness::builder(), |app| {
        game(app);
        more(app);
    })
}

/// With the editor open on [`LEVEL`].
fn level(more: impl FnOnce(&mut App)) -> Harness {
    let mut editor = closed(more);
    editor.press(KeyCode::F1);
    editor.write(LEVEL_FILE, LEVEL);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

fn request(name: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 7, "method": format!("backstage/{name}"), "params": params })
        .to_string()
}

fn post(headers: &str, body: &str) -> String {
    // To which no server answers in chunks.
    format!(
        "POST / HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

trait Client {
    fn port(&self) -> u16;
    /// Those that get a request in.
    fn headers(&self) -> String;
    /// Runs frames until a port has answered, and returns the status and the body.
    fn exchange(&mut self, port: u16, text: String) -> (u16, Value);
    fn send(&mut self, body: &str) -> Value;
    fn call(&mut self, name: &str, params: Value) -> Value;
    /// The message of a call that must fail and change nothing.
    fn refused(&mut self, name: &str, params: Value) -> String;
}

impl Client for Harness {
    fn port(&self) -> u16 {
        address(self.world()).unwrap().port
    }

    fn headers(&self) -> String {
        let it = address(self.world()).unwrap();
        format!(
            "Host: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n",
            it.port, it.token
        )
    }

    fn exchange(&mut self, port: u16, text: String) -> (u16, Value) {
        let client = thread::spawn(move || {
            let (mut stream, mut answer) = (
                TcpStream::connect(("127.0.0.1", port)).unwrap(),
                String::new(),
            );
            stream.write_all(text.as_bytes()).unwrap();
            stream.read_to_string(&mut answer).unwrap();
            answer
        });
        self.wait_for("an answer", |_| client.is_finished());
        let answer = client.join().unwrap();
        let body = answer.split_once("\r\n\r\n").unwrap().1;
        (
            answer[9..12].parse().unwrap(),
            serde_json::from_str(body).unwrap(),
        )
    }

    fn send(&mut self, body: &str) -> Value {
        let (status, answer) = self.exchange(self.port(), post(&self.headers(), body));
        assert_eq!(status, 200, "{answer}");
        answer
    }

    #[track_caller]
    fn call(&mut self, name: &str, params: Value) -> Value {
        let mut answer = self.send(&request(name, params));
        assert!(
            answer.get("result").is_some() && answer["id"] == 7,
            "{name}: {answer}"
        );
        self.frames(2);
        answer["result"].take()
    }

    #[track_caller]
    fn refused(&mut self, name: &str, params: Value) -> String {
        let standing = |it: &mut Self| (it.text(), it.steps(), it.mode(), it.selected());
        let (before, stood) = (contents(self.world_mut()), standing(self));
        let answer = self.send(&request(name, params));
        let Some(message) = answer["error"]["message"].as_str() else {
            panic!("{name} was not refused: {answer}");
        };
        self.frames(3);
        assert_same(&contents(self.world_mut()), &before);
        assert_eq!(standing(self), stood, "{name}");
        message.to_owned()
    }
}

#[track_caller]
fn assert_refuses(
    editor: &mut Harness,
    cases: impl IntoIterator<Item = (&'static str, Value, &'static str)>,
) {
    for (name, params, expected) in cases {
        let message = editor.refused(name, params);
        assert!(message.contains(expected), "{name}: {message}");
    }
}

fn names(answer: &Value) -> Vec<&str> {
    let rows = answer["entities"].as_array().unwrap().iter();
    rows.map(|it| it["name"].as_str().unwrap_or_default())
        .collect()
}
