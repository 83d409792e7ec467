//! The user's side: a display, the game's process, and a keyboard and mouse.
//!
//! Everything waits on the game's frames, never on time.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{ChildStdout, Command, Stdio},
};

use bevy::prelude::*;
use tempfile::TempDir;

use super::{
    display::{self, Process},
    probe::{PREFIX, Report, VARIABLE},
};

/// The test that turns into the game when it finds [`VARIABLE`] set.
const HOST_TEST: &str = "windowed::a_level_is_edited_played_stopped_saved_and_reopened";
/// More frames than anything here should take, loading included.
const MOST_FRAMES: usize = 600;
/// Enough for an event to get from the X server into the editor, and for its result to be drawn.
const SETTLE: usize = 4;

pub struct Desktop {
    _server: Process,
    display: String,
    /// Where the server keeps its screen, as an XWD file.
    screen: TempDir,
}

impl Desktop {
    pub fn start() -> Self {
        let screen = TempDir::new().unwrap();
        let (server, display) = display::start(screen.path());
        Self {
            _server: server,
            display,
            screen,
        }
    }

    /// The red, green and blue that the screen shows at a position.
    pub fn pixel(&self, at: Vec2) -> [u8; 3] {
        self.picture()(at.as_uvec2())
    }

    /// How many pixels of an area have some colour.
    pub fn count(&self, area: Rect, is_it: impl Fn([u8; 3]) -> bool) -> usize {
        let (picture, area) = (self.picture(), area.as_urect());
        let row = |y| (area.min.x..area.max.x).map(move |x| UVec2::new(x, y));
        (area.min.y..area.max.y)
            .flat_map(row)
            .filter(|it| is_it(picture(*it)))
            .count()
    }

    fn picture(&self) -> impl Fn(UVec2) -> [u8; 3] {
        let file = std::fs::read(self.screen.path().join("Xvfb_screen0")).unwrap();
        let field =
            |index: usize| u32::from_be_bytes(*file[4 * index..].first_chunk().unwrap()) as usize;
        let (header, row, colors) = (field(0), field(12), field(19));
        move |at| {
            let start = header + 12 * colors + row * at.y as usize + 4 * at.x as usize;
            [file[start + 2], file[start + 1], file[start]]
        }
    }

    /// Runs this program again, as the game.
    pub fn launch(&self, name: &str, folder: &Path) -> Game<'_> {
        let mut process = Process(
            Command::new(std::env::current_exe().unwrap())
                .args([HOST_TEST, "--exact", "--ignored", "--nocapture"])
                .env(VARIABLE, name)
                .env("DISPLAY", &self.display)
                .env("BEVY_ASSET_ROOT", folder)
                .env("RUST_LOG", "error")
                .env("XDG_RUNTIME_DIR", folder)
                .env_remove("WAYLAND_DISPLAY")
                .env_remove("BACKSTAGE")
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let output = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let mut game = Game {
            desktop: self,
            process,
            output,
        };
        game.settle();
        // There is no window manager to place the window or give it the keyboard.
        game.xdotool(&[
            "search",
            "--onlyvisible",
            "--name",
            ".+",
            "windowmove",
            "0",
            "0",
            "windowfocus",
        ]);
        game
    }
}

pub struct Game<'a> {
    desktop: &'a Desktop,
    process: Process,
    output: Lines<BufReader<ChildStdout>>,
}

impl Game<'_> {
    /// None once the game has ended.
    fn try_next_frame(&mut self) -> Option<Report> {
        writeln!(self.process.0.stdin.as_mut()?).ok()?;
        let mut lines = self.output.by_ref().map_while(Result::ok);
        lines.find_map(|line| Some(serde_json::from_str(line.strip_prefix(PREFIX)?).unwrap()))
    }

    fn next_frame(&mut self) -> Report {
        self.try_next_frame().expect("the game is running")
    }

    pub fn settle(&mut self) -> Report {
        (0..SETTLE).map(|_| self.next_frame()).last().unwrap()
    }

    #[track_caller]
    pub fn wait(&mut self, what: &str, is_there: impl Fn(&Report) -> bool) -> Report {
        let found = (0..MOST_FRAMES).any(|_| is_there(&self.next_frame()));
        assert!(
            found,
            "gave up waiting for {what}; the editor shows {:?}",
            self.next_frame().widgets.keys()
        );
        self.next_frame()
    }

    fn send(&self, arguments: &[&str]) {
        let status = Command::new("xdotool")
            .args(arguments)
            .env("DISPLAY", &self.desktop.display)
            .status();
        assert!(
            status.expect("xdotool is installed").success(),
            "xdotool {arguments:?}"
        );
    }

    pub fn xdotool(&mut self, arguments: &[&str]) {
        self.send(arguments);
        self.settle();
    }

    pub fn key(&mut self, keys: &str) {
        self.xdotool(&["key", keys]);
    }

    fn move_to(&self, to: Vec2) {
        self.send(&[
            "mousemove",
            &to.x.round().to_string(),
            &to.y.round().to_string(),
        ]);
    }

    pub fn click_at(&mut self, at: Vec2) {
        self.move_to(at);
        self.xdotool(&["click", "1"]);
    }

    pub fn click(&mut self, label: &str) {
        let at = self
            .wait(label, |it| it.widgets.contains_key(label))
            .widgets[label];
        self.click_at(at);
    }

    /// All within one slow frame, as a quick hand would.
    pub fn drag(&mut self, from: Vec2, to: Vec2) {
        self.move_to(from);
        self.send(&["mousedown", "1"]);
        self.move_to(from.midpoint(to));
        self.move_to(to);
        self.xdotool(&["mouseup", "1"]);
    }

    pub fn quit(mut self) {
        self.send(&["key", "ctrl+q"]);
        assert!(
            (0..MOST_FRAMES).any(|_| self.try_next_frame().is_none()),
            "the game did not quit"
        );
        assert!(self.process.0.wait().unwrap().success());
    }
}
