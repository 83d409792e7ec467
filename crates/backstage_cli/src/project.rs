//! `backstage new`, `backstage check` and `backstage build`.

use std::{
    io::{IsTerminal, Write, stderr},
    path::{Path, PathBuf},
    process::ExitCode,
};

use backstage_build::{
    Control, EditorSource, Event, Message, Packaging, Platform, Workspace, create_game,
};
use backstage_check::{Checker, Layout};

#[derive(clap::Args)]
pub(crate) struct New {
    /// The folder to make. The game is named after it.
    folder: PathBuf,
    /// Gets the editor's crates from this git repository.
    #[arg(long, value_name = "URL", conflicts_with = "path")]
    git: Option<String>,
    /// Gets them from this clone. Left out, from where this command was installed from.
    #[arg(long, value_name = "FOLDER")]
    path: Option<PathBuf>,
}

/// Where the game is.
#[derive(clap::Args)]
struct Place {
    /// The game's folder. Left out, the nearest one at or above this that has a Cargo.toml or assets.
    folder: Option<PathBuf>,
    /// The asset folder, within the game's. Left out, assets.
    #[arg(long, value_name = "FOLDER")]
    assets: Option<PathBuf>,
    /// The type schema. Left out, backstage.schema.json beside the asset folder.
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
}

fn need_assets(layout: &Layout) -> Result<(), String> {
    match layout.assets.is_dir() {
        true => Ok(()),
        false => Err(format!(
            "there is no folder {}; name the asset folder with `--assets`",
            layout.assets.display()
        )),
    }
}

impl Place {
    fn find(&self) -> Result<(PathBuf, Layout), String> {
        let here = std::env::current_dir().map_err(|it| it.to_string())?;
        let assets = self.assets.as_deref().unwrap_or("assets".as_ref());
        let is_game = |it: &&Path| it.join("Cargo.toml").is_file() || it.join(assets).is_dir();
        let folder = match &self.folder {
            Some(given) => Some(here.join(given)).filter(|it| is_game(&it.as_path())),
            None => here.ancestors().find(is_game).map(Path::to_owned),
        };
        let folder = folder.ok_or_else(|| {
            let place = self.folder.as_ref().unwrap_or(&here).display();
            format!("there is no game in {place}: no Cargo.toml, and no asset folder")
        })?;
        let mut layout = Layout::around(folder.join(assets));
        if self.assets.is_some() {
            need_assets(&layout)?;
        }
        if let Some(schema) = &self.schema {
            layout.schema = Some(here.join(schema))
                .filter(|it| it.is_file())
                .ok_or_else(|| format!("there is no file {}", schema.display()))?;
        }
        Ok((folder, layout))
    }
}

#[derive(clap::Args)]
pub(crate) struct Check {
    #[command(flatten)]
    place: Place,
    /// Fails on warnings too, such as that there is no schema.
    #[arg(long)]
    deny_warnings: bool,
    /// Prints each message to standard output as a line of JSON.
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(crate) struct Build {
    #[command(flatten)]
    place: Place,
    /// linux, windows, macos or web. Left out, this machine's.
    #[arg(long)]
    target: Option<Platform>,
    /// Cargo's profile.
    #[arg(long, default_value = "release")]
    profile: String,
    /// The binary or example. Left out, that of `cargo run`.
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Features beside those of the default ones that do not bring the editor.
    #[arg(long, value_delimiter = ',')]
    features: Vec<String>,
    /// Where the folder and the archive go. Left out, dist in the game's folder.
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

/// The repository that `cargo install --git` has built this from. Its checkout is no place for a game to depend on,
/// since cargo deletes it in time.
fn installed_from() -> Option<String> {
    let program = std::env::current_exe().ok()?;
    let list = std::fs::read_to_string(program.ancestors().nth(2)?.join(".crates.toml")).ok()?;
    let this = concat!(
        env!("CARGO_PKG_NAME"),
        " ",
        env!("CARGO_PKG_VERSION"),
        " (git+"
    );
    let (url, _) = list.split_once(this)?.1.split_once(['?', '#'])?;
    Some(url.to_owned())
}

pub(crate) fn new(arguments: New) -> Result<ExitCode, String> {
    let source = arguments
        .git
        .map(EditorSource::Git)
        .or(arguments.path.map(EditorSource::Path))
        .or_else(|| installed_from().map(EditorSource::Git));
    create_game(&arguments.folder, &source.unwrap_or_default()).map_err(|it| it.to_string())?;
    eprintln!(
        "Made {}. Run `cargo run` there, and press F1 in the game.",
        arguments.folder.display()
    );
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn check(arguments: Check) -> Result<ExitCode, String> {
    let (_, layout) = arguments.place.find()?;
    need_assets(&layout)?;
    let findings = Checker::new(&layout).check_all();
    for message in findings
        .iter()
        .map(|it| Message::of_finding(it, &layout.assets))
    {
        // A reader that has gone changes nothing about the verdict.
        _ = match arguments.json {
            true => writeln!(
                std::io::stdout(),
                "{}",
                serde_json::to_string(&message).map_err(|it| it.to_string())?
            ),
            false => writeln!(stderr(), "{}\n", message.rendered),
        };
    }
    let errors = findings.iter().filter(|it| it.is_error()).count();
    let count = |number: usize, noun: &str| {
        format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
    };
    _ = writeln!(
        stderr(),
        "{}, {}",
        count(errors, "error"),
        count(findings.len() - errors, "warning")
    );
    Ok(ExitCode::from(u8::from(
        errors > 0 || arguments.deny_warnings && !findings.is_empty(),
    )))
}

pub(crate) fn build(arguments: Build) -> Result<ExitCode, String> {
    let (folder, layout) = arguments.place.find()?;
    let workspace = Workspace::read(&folder).map_err(|it| it.to_string())?;
    let mut packaging = Packaging::new(layout);
    (packaging.program, packaging.profile, packaging.features) =
        (arguments.bin, arguments.profile, arguments.features);
    packaging.platform = arguments.target.unwrap_or(packaging.platform);
    packaging.out = arguments.out.unwrap_or_else(|| folder.join("dist"));
    let erase = if stderr().is_terminal() {
        "\r\u{1b}[K"
    } else {
        ""
    };
    let report = &mut |event| {
        _ = match event {
            Event::Stage(name) => writeln!(stderr(), "{erase}{name}"),
            Event::Message(message) => writeln!(stderr(), "{erase}{}\n", message.rendered),
            Event::Progress(done, total, what) if !erase.is_empty() => {
                write!(stderr(), "{erase}{done}/{total} {what:.60}")
            }
            _ => Ok(()),
        };
    };
    match packaging.run(
        &workspace,
        &mut Control {
            report,
            cancel: None,
        },
    ) {
        Ok(built) => {
            eprint!("{erase}");
            _ = writeln!(
                std::io::stdout(),
                "{}\n{}",
                built.folder.display(),
                built.archive.display()
            );
            Ok(ExitCode::SUCCESS)
        }
        Err(error) => {
            eprintln!("{erase}error: {error}");
            Ok(ExitCode::FAILURE)
        }
    }
}
