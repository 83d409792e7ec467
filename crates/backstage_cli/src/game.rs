//! Finds a running game, and calls it.

use std::{
    env, io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use backstage_protocol::{Address, AddressBook, METHOD_PREFIX};
use serde_json::{Value, json};

use crate::launch::Launcher;

/// How long a game that was there a moment ago gets to come back from a Restart.
const RELAUNCH: Duration = Duration::from_secs(20);
/// Less than the minute after which MCP clients tend to give up.
const BUILD: Duration = Duration::from_secs(50);
/// Enough for the most frames that a call can ask for, at five a second.
const ANSWER: Duration = Duration::from_secs(15 * 60);
const MOST_ANSWER_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// The game's folder. Left out, the game that the current folder belongs to, or else the only one that runs.
    #[arg(long, value_name = "FOLDER")]
    game: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    /// The game's own answer.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Unreached(String),
}

pub(crate) struct Game {
    book: AddressBook,
    /// The folder that was asked for.
    folder: Option<PathBuf>,
    /// The game that was last found. One in another folder is never turned to.
    last: Mutex<Option<Address>>,
    launcher: Option<Launcher>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Game {
    /// With a command, it is started with that whenever it does not run.
    pub fn new(choice: Choice, command: Option<Vec<String>>) -> Result<Self, String> {
        let book = AddressBook::of_user().map_err(|it| it.to_string())?;
        let resolve =
            |it: PathBuf| (it.canonicalize()).map_err(|error| format!("{}: {error}", it.display()));
        let folder = (choice.game.or(command.as_ref().map(|_| ".".into()))).map(resolve);
        let folder = folder.transpose()?;
        Ok(Self {
            launcher: (command.zip(folder.clone())).map(|(it, folder)| Launcher::new(it, folder)),
            folder,
            last: Mutex::default(),
            book,
        })
    }

    pub fn book(&self) -> &AddressBook {
        &self.book
    }

    /// The games that could be meant, before any has been found.
    fn candidates(&self, mut games: Vec<Address>) -> Vec<Address> {
        let here = (self.folder.clone()).or_else(|| env::current_dir().ok()?.canonicalize().ok());
        let here = here.as_deref().unwrap_or(Path::new(""));
        // A package that was asked for is not the game of a folder above it.
        let looks_up = self.folder.is_none() || !here.join("Cargo.toml").exists();
        let tests: [&dyn Fn(&Address) -> bool; 3] = [
            &|it| it.folder == here,
            &|it| it.folder.starts_with(here) || (looks_up && here.starts_with(&it.folder)),
            &|_| self.folder.is_none(),
        ];
        let test = tests.into_iter().find(|test| games.iter().any(test));
        games.retain(|it| test.is_some_and(|test| test(it)));
        games
    }

    fn find(&self) -> Result<Option<Address>, CallError> {
        let (mut games, mut last) = (self.book.games(), lock(&self.last));
        match &*last {
            Some(last) => {
                games.retain(|it| it.folder == last.folder);
                games.sort_by_key(|it| it.pid != last.pid);
            }
            None => games = self.candidates(games),
        }
        if games.iter().any(|it| it.folder != games[0].folder) {
            let folders: Vec<_> = games
                .iter()
                .map(|it| it.folder.display().to_string())
                .collect();
            return Err(CallError::Unreached(format!(
                "several games are running; choose one with `--game`: {}",
                folders.join(", ")
            )));
        }
        let game = games.into_iter().next();
        *last = game.clone().or(last.take());
        Ok(game)
    }

    /// Starts it, if there is a command for that and it does not run.
    pub fn launch(&self) -> Result<(), CallError> {
        match (&self.launcher, self.find()?) {
            (Some(launcher), None) => launcher.start(&self.book).map_err(CallError::Unreached),
            _ => Ok(()),
        }
    }

    fn wait(&self) -> Result<Address, CallError> {
        let (began, last) = (Instant::now(), lock(&self.last).clone());
        loop {
            if let Some(address) = self.find()? {
                self.launcher.iter().for_each(Launcher::note_arrival);
                return Ok(address);
            }
            // One that the user has started may be restarting, or have remote control switched off.
            let is_waited_for = last
                .as_ref()
                .is_some_and(|it| may_be_running(it.pid, began));
            let launcher = (self.launcher.as_ref()).filter(|it| it.has_run() || !is_waited_for);
            match launcher {
                Some(it) if began.elapsed() >= BUILD => {
                    return Err(CallError::Unreached(it.progress()));
                }
                Some(_) => self.launch()?,
                None if last.is_some() && began.elapsed() < RELAUNCH => {}
                None => {
                    let folder = last.map(|it| it.folder).or(self.folder.clone());
                    let place = folder
                        .map(|it| format!(" in {}", it.display()))
                        .unwrap_or_default();
                    return Err(CallError::Unreached(format!(
                        "no game is running{place} with remote control on; build it with the feature `remote` of bevy_backstage, and start it with BACKSTAGE_REMOTE=1"
                    )));
                }
            }
            thread::sleep(Duration::from_millis(100));
        }
    }

    /// A call that may have arrived is never repeated.
    pub fn call(&self, action: &str, params: Value) -> Result<Value, CallError> {
        let method = format!(
            "{METHOD_PREFIX}{}",
            action.trim_start_matches(METHOD_PREFIX)
        );
        let body =
            json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string();
        let mut text = post(&self.wait()?, &body);
        if matches!(&text, Err(ureq::Error::Io(it)) if it.kind() == io::ErrorKind::ConnectionRefused)
        {
            thread::sleep(Duration::from_millis(200));
            text = post(&self.wait()?, &body);
        }
        let text = text.map_err(|error| CallError::Unreached(format!(
            "the game did not answer ({error}). It may have quit or restarted, and the call may have been carried out"
        )))?;
        let mut answer: Value = serde_json::from_str(&text).map_err(|error| {
            CallError::Unreached(format!("the game's answer is not JSON: {error}"))
        })?;
        match answer["error"]["message"].as_str() {
            Some(message) => Err(CallError::Refused(message.to_owned())),
            None => Ok(answer
                .get_mut("result")
                .map(Value::take)
                .unwrap_or_default()),
        }
    }
}

/// Only Linux tells. Elsewhere a game gets a while to come back.
fn may_be_running(pid: u32, missed: Instant) -> bool {
    match cfg!(target_os = "linux") {
        true => Path::new("/proc").join(pid.to_string()).exists(),
        false => missed.elapsed() < RELAUNCH / 2,
    }
}

fn post(address: &Address, body: &str) -> Result<String, ureq::Error> {
    // The token goes to no proxy, and follows no redirect.
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .timeout_global(Some(ANSWER))
        .http_status_as_error(false);
    let request = (config.build().new_agent())
        .post(format!("http://127.0.0.1:{}/", address.port))
        .header("Authorization", format!("Bearer {}", address.token))
        .content_type("application/json");
    let mut answer = request.send(body)?.into_body();
    answer
        .with_config()
        .limit(MOST_ANSWER_BYTES)
        .read_to_string()
}

/// Takes the base64 of each picture out of a result, and leaves what `keep` makes of it.
pub(crate) fn take_pictures(
    result: &mut Value,
    keep: &mut impl FnMut(String) -> Result<Value, String>,
) -> Result<(), String> {
    let pictures = result.get_mut("images").and_then(Value::as_array_mut);
    for png in pictures
        .into_iter()
        .flatten()
        .filter_map(|it| it.get_mut("png"))
    {
        if let Value::String(text) = png {
            *png = keep(std::mem::take(text))?;
        }
    }
    Ok(())
}
