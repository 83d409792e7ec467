//! One run of cargo, with its progress and its messages.

use std::{
    env,
    ffi::OsStr,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use backstage_check::Finding;
use process_wrap::std::CommandWrap;
use serde::Serialize;

use crate::{
    BuildError,
    metadata::{BuildLine, Diagnostic},
};

/// What cargo tells a program that it runs. Passed on, it would have build scripts run again.
const OWN_VARIABLES: [&str; 6] = [
    "CARGO_PKG_",
    "CARGO_MANIFEST_",
    "CARGO_BIN_",
    "CARGO_CRATE_NAME",
    "CARGO_PRIMARY_PACKAGE",
    "OUT_DIR",
];
const MOST_LINES: usize = 200;

/// An error or a warning, of the compiler or about a scene.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// Whether it fails the build.
    pub is_error: bool,
    /// One line.
    pub text: String,
    /// All of it, as a terminal shows it.
    pub rendered: String,
    /// The file that it is about.
    pub file: Option<PathBuf>,
    /// The line there, from 1.
    pub line: usize,
    /// The column there, from 1.
    pub column: usize,
}

impl Message {
    /// One for what is wrong in a file of this asset folder.
    pub fn of_finding(finding: &Finding, assets: &Path) -> Self {
        Self {
            is_error: finding.is_error(),
            text: finding.message.clone(),
            rendered: finding.render(assets),
            file: Some(finding.path(assets)),
            line: finding.location.map_or(1, |it| it.line),
            column: finding.location.map_or(1, |it| it.column),
        }
    }

    pub(crate) fn warning(text: String) -> Self {
        Self {
            is_error: false,
            rendered: format!("warning: {text}"),
            text,
            file: None,
            line: 1,
            column: 1,
        }
    }

    fn of_compiler(said: Diagnostic, root: &Path) -> Option<Self> {
        let is_error = said.level.starts_with("error");
        let mut span = said.spans.iter().find(|it| it.is_primary);
        // Out of a macro, to where the game uses it.
        while let Some(expansion) = span.and_then(|it| it.expansion.as_ref()) {
            span = Some(&expansion.span);
        }
        let is_summary =
            span.is_none() && (!is_error || said.message.starts_with("aborting due to"));
        (!is_summary).then(|| Self {
            is_error,
            file: span.map(|it| root.join(&it.file_name)),
            line: span.map_or(1, |it| it.line_start),
            column: span.map_or(1, |it| it.column_start),
            rendered: said
                .rendered
                .as_ref()
                .unwrap_or(&said.message)
                .trim_end()
                .to_owned(),
            text: said.message.lines().next().unwrap_or_default().to_owned(),
        })
    }

    /// A build script's, such as `error: game@0.1.0: assets/a.scene.ron:3:9: no field`.
    fn of_script(line: &str, folder: &Path) -> Option<Self> {
        let (level, rest) = line
            .split_once(": ")
            .filter(|it| ["error", "warning"].contains(&it.0))?;
        let said = rest
            .split_once(": ")
            .filter(|it| it.0.contains('@') && !it.0.contains(' '))?
            .1;
        let placed = said.split_once(": ").and_then(|(place, text)| {
            let mut parts = place.rsplitn(3, ':');
            let numbers = parts
                .next()
                .and_then(|it| it.parse().ok())
                .zip(parts.next().and_then(|it| it.parse().ok()));
            let (file, (column, line)) = parts.next().zip(numbers).unwrap_or((place, (1, 1)));
            Some((folder.join(file), line, column, text)).filter(|it| it.0.is_file())
        });
        Some(Self {
            is_error: level == "error",
            text: placed.as_ref().map_or(said, |it| it.3).to_owned(),
            rendered: format!("{level}: {said}"),
            line: placed.as_ref().map_or(1, |it| it.1),
            column: placed.as_ref().map_or(1, |it| it.2),
            file: placed.map(|it| it.0),
        })
    }
}

/// How a build is going.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Another part of it has begun, such as "Compiling".
    Stage(&'static str),
    /// So many steps of the part are done, of so many, and this is being worked on.
    Progress(usize, usize, String),
    /// Something was found wrong.
    Message(Message),
}

/// How a caller follows a build, and calls it off.
pub struct Control<'a> {
    /// Gets each event.
    pub report: &'a mut dyn FnMut(Event),
    /// With this, the build runs apart from the terminal's Ctrl+C, and ends when it is set.
    pub cancel: Option<&'a AtomicBool>,
}

impl Control<'_> {
    pub(crate) fn check(&self) -> Result<(), BuildError> {
        match self.cancel.is_some_and(|it| it.load(Ordering::Relaxed)) {
            true => Err(BuildError::Cancelled),
            false => Ok(()),
        }
    }

    pub(crate) fn stage(&mut self, name: &'static str) -> Result<(), BuildError> {
        (self.report)(Event::Stage(name));
        self.check()
    }
}

fn command(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    for (name, _) in env::vars_os() {
        if OWN_VARIABLES
            .iter()
            .any(|it| name.to_string_lossy().starts_with(it))
        {
            command.env_remove(name);
        }
    }
    command
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .env("CARGO_TERM_COLOR", "never");
    command
}

fn not_started(error: io::Error) -> BuildError {
    BuildError::new(match error.kind() {
        io::ErrorKind::NotFound => {
            "cargo was not found; install Rust from https://rustup.rs".to_owned()
        }
        _ => format!("cargo cannot be started: {error}"),
    })
}

/// What a quick command prints.
pub(crate) fn output(
    folder: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<String, BuildError> {
    let output = command(folder, arguments).output().map_err(not_started)?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(BuildError::new(
            String::from_utf8_lossy(&output.stderr)
                .trim()
                .trim_start_matches("error: "),
        )),
    }
}

/// From `Building [==>  ] 12/345: bevy_ecs, egui`.
fn progress(line: &str) -> Option<Event> {
    let (counts, names) = line
        .strip_prefix("Building [")?
        .split_once("] ")?
        .1
        .split_once(':')?;
    let (done, total) = counts.trim().split_once('/')?;
    Some(Event::Progress(
        done.parse().ok()?,
        total.parse().ok()?,
        names.trim().to_owned(),
    ))
}

/// The bar is drawn over itself, so its lines end in a carriage return.
fn send_lines(pipe: Option<impl Read + Send + 'static>, sender: mpsc::Sender<String>) {
    thread::spawn(move || {
        let bytes = pipe.into_iter().flat_map(|it| BufReader::new(it).bytes());
        let mut line = Vec::new();
        for byte in bytes.map_while(Result::ok).chain([b'\n']) {
            if byte == b'\n' || byte == b'\r' {
                _ = sender.send(String::from_utf8_lossy(&line).replace("\u{1b}[K", ""));
                line.clear();
            } else {
                line.push(byte);
            }
        }
    });
}

/// The folders of a build.
pub(crate) struct Places<'a> {
    pub working: &'a Path,
    pub workspace: &'a Path,
    pub package: &'a Path,
}

/// Runs `cargo build` for one program, and returns its file.
pub(crate) fn build(
    places: &Places,
    arguments: &[String],
    control: &mut Control,
) -> Result<PathBuf, BuildError> {
    control.stage("Compiling")?;
    let mut command = command(places.working, ["build", "--message-format", "json"]);
    command
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
        .env("CARGO_TERM_PROGRESS_WHEN", "always")
        .env("CARGO_TERM_PROGRESS_WIDTH", "120");
    command.env("CARGO_TERM_PROGRESS_TERM_INTEGRATION", "false");
    let mut command = CommandWrap::from(command);
    if control.cancel.is_some() {
        // So that the compilers end with it.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
    }
    let (mut child, (sender, lines)) = (command.spawn().map_err(not_started)?, mpsc::channel());
    send_lines(child.stdout().take(), sender.clone());
    send_lines(child.stderr().take(), sender);
    let (mut program, mut errors, mut said) = (None, 0, Vec::new());
    loop {
        control.check().inspect_err(|_| _ = child.kill())?;
        let line = match lines.recv_timeout(Duration::from_millis(50)) {
            Ok(line) => line,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        let event = match serde_json::from_str(&line) {
            Ok(BuildLine {
                message,
                executable,
            }) => {
                program = executable.or(program);
                let said = message.and_then(|it| Message::of_compiler(it, places.workspace));
                said.map(Event::Message)
            }
            Err(_) if line.trim_start().starts_with("Blocking") => {
                Some(Event::Progress(0, 0, "waiting for another cargo".into()))
            }
            Err(_) => progress(line.trim())
                .or_else(|| Message::of_script(&line, places.package).map(Event::Message)),
        };
        let is_complaint = line.starts_with("error") || !said.is_empty();
        if event.is_none()
            && is_complaint
            && !line.starts_with('{')
            && !line.trim().is_empty()
            && said.len() < MOST_LINES
        {
            said.push(line);
        }
        errors += usize::from(matches!(&event, Some(Event::Message(it)) if it.is_error));
        event.into_iter().for_each(&mut *control.report);
    }
    match (child.wait().map_err(not_started)?, program) {
        (status, Some(program)) if status.success() => Ok(program),
        _ if errors > 0 => Err(BuildError::new(format!(
            "the build has {errors} error{}",
            if errors == 1 { "" } else { "s" }
        ))),
        (status, _) if said.is_empty() => Err(BuildError::new(format!(
            "cargo made no program, and ended with {status}"
        ))),
        _ => Err(BuildError::new(
            said.join("\n").trim_start_matches("error: "),
        )),
    }
}
