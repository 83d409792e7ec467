//! Starts the game for `backstage mcp --launch`.

use std::{
    fs,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::Mutex,
};

use backstage_protocol::AddressBook;

use crate::game::lock;

const QUOTED_LINES: usize = 40;

pub(crate) struct Launcher {
    command: Vec<String>,
    folder: PathBuf,
    run: Mutex<Option<Run>>,
}

struct Run {
    child: Child,
    /// A file and not a pipe, since the game goes on after this program.
    log: PathBuf,
    has_arrived: bool,
    /// The one before it ended well and unreached, as when the user closes it before any call.
    is_a_retry: bool,
}

impl Run {
    fn output(&self) -> String {
        let bytes = fs::read(&self.log).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().collect();
        let tail = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        format!("The end of {}:\n{tail}", self.log.display())
    }
}

impl Launcher {
    pub fn new(command: Vec<String>, folder: PathBuf) -> Self {
        Self {
            command,
            folder,
            run: Mutex::default(),
        }
    }

    /// Does nothing while the last one runs. If that failed to start, it says why once.
    pub fn start(&self, book: &AddressBook) -> Result<(), String> {
        let (mut run, words) = (lock(&self.run), self.command.join(" "));
        let is_a_retry = run.as_ref().is_some_and(|it| !it.has_arrived);
        let status = run.as_mut().map(|it| it.child.try_wait().ok().flatten());
        match (status, run.take_if(|_| status != Some(None))) {
            (Some(None), _) => return Ok(()),
            (Some(Some(status)), Some(ended))
                if !ended.has_arrived && (!status.success() || ended.is_a_retry) =>
            {
                let output = ended.output();
                return Err(format!(
                    "`{words}` ended with {status} before the game could be reached. {output}"
                ));
            }
            _ => {}
        }
        let mut start = || {
            let name = self
                .folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy();
            let log = book.folder()?.join(format!("{name}.log"));
            let file = fs::File::create(&log)?;
            let mut command = Command::new(&self.command[0]);
            (command.args(&self.command[1..]).current_dir(&self.folder))
                .stdin(Stdio::null())
                .stdout(file.try_clone()?)
                .stderr(file);
            if std::env::var_os("BACKSTAGE_REMOTE").is_none() {
                command.env("BACKSTAGE_REMOTE", "1");
            }
            // A client that ends its server's whole group must not take unsaved work with it.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            *run = Some(Run {
                child: command.spawn()?,
                log,
                has_arrived: false,
                is_a_retry,
            });
            Ok(())
        };
        start().map_err(|error: std::io::Error| format!("cannot start `{words}`: {error}"))
    }

    pub fn has_run(&self) -> bool {
        lock(&self.run).is_some()
    }

    pub fn note_arrival(&self) {
        lock(&self.run)
            .iter_mut()
            .for_each(|it| it.has_arrived = true);
    }

    pub fn progress(&self) -> String {
        let output = lock(&self.run)
            .as_ref()
            .map(Run::output)
            .unwrap_or_default();
        format!(
            "the game is still building or starting; call again. If it is showing, it lacks the feature `remote` of bevy_backstage. {output}"
        )
    }
}
