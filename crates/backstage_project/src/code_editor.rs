//! Opens a file at a line in the user's own code editor.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use backstage_core::{
    action::{Action, ActionAppExt, ActionError, ActionWorldExt, Effect},
    asset_folder::AssetFolder,
    logs::locate_source,
};
use bevy::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::CodePreferences;

/// The editors that have a window of their own, by the way in which they take a place.
const KNOWN: [(&str, &str); 6] = [
    (
        "code codium cursor code-insiders",
        "--goto {file}:{line}:{column}",
    ),
    ("zed zeditor subl lapce", "{file}:{line}:{column}"),
    (
        "rustrover clion idea kate",
        "--line {line} --column {column} {file}",
    ),
    ("emacsclient", "--no-wait +{line}:{column} {file}"),
    ("gvim mvim gedit gnome-text-editor", "+{line} {file}"),
    ("notepad++", "-n{line} {file}"),
];

/// What the system may open by itself. It would run a script.
const TEXT: [&str; 8] = ["rs", "toml", "ron", "md", "txt", "json", "wgsl", "lock"];

fn find_program(name: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) {
        &[".exe", ".cmd"]
    } else {
        &[""]
    };
    let folders =
        Vec::from_iter(env::split_paths(&env::var_os("PATH")?).filter(|it| it.is_absolute()));
    folders
        .iter()
        .flat_map(|folder| {
            endings
                .iter()
                .map(move |it| folder.join(format!("{name}{it}")))
        })
        .find(|it| it.is_file())
}

/// The words of the command, still with their placeholders. None leaves it to the system.
fn command(chosen: &str) -> Result<Option<Vec<String>>, ActionError> {
    let known = || {
        KNOWN
            .iter()
            .flat_map(|(names, rest)| names.split(' ').map(move |it| (it, *rest)))
    };
    let way = |program: &str| {
        known()
            .find(|it| {
                Path::new(program)
                    .file_stem()
                    .is_some_and(|stem| stem == it.0)
            })
            .map(|it| it.1)
    };
    // A backslash is part of a path there.
    let chosen = if cfg!(windows) {
        chosen.replace('\\', "/")
    } else {
        chosen.to_owned()
    };
    let mut words = shlex::split(&chosen).ok_or_else(|| {
        ActionError::failed("the editor's command has a quote that is not closed")
    })?;
    if words.is_empty() {
        let asked = ["VISUAL", "EDITOR"]
            .iter()
            .filter_map(|it| shlex::split(&env::var(it).ok()?)?.into_iter().next());
        let mut all = asked
            .filter(|it| way(it).is_some())
            .chain(known().map(|it| it.0.to_owned()));
        words.extend(all.find(|it| find_program(it).is_some()));
    }
    if let Some(program) = words.first().filter(|_| !chosen.contains("{file}")) {
        words.extend(
            way(program)
                .unwrap_or("{file}")
                .split(' ')
                .map(String::from),
        );
    }
    Ok(Some(words).filter(|it| !it.is_empty()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Params {
    /// The file: absolute, or relative to the game's folder or its workspace.
    file: String,
    /// The line, from 1.
    line: Option<usize>,
    /// The column, from 1.
    column: Option<usize>,
}

fn open(world: &mut World, Params { file, line, column }: Params) -> Result<(), ActionError> {
    let mut folders = world.resource::<AssetFolder>().game_folder().ancestors();
    let found = folders
        .find_map(|it| Some(it.join(&file)).filter(|it| it.is_file()))
        .or_else(|| locate_source(&file));
    // Absolute, so that no name is taken for an option.
    let path = found
        .and_then(|it| std::path::absolute(it).ok())
        .ok_or_else(|| ActionError::failed(format!("there is no file `{file}` on this machine")))?;
    let advice = "name your code editor under Edit > Preferences > Code";
    let Some(words) = command(&world.resource::<CodePreferences>().editor)? else {
        let is_text = path
            .extension()
            .is_some_and(|it| TEXT.iter().any(|text| it == *text));
        let opened = is_text && opener::open(&path).is_ok();
        return opened
            .then_some(())
            .ok_or_else(|| ActionError::failed(format!("no code editor was found; {advice}")));
    };
    // After the command is split, and the file last, so that its name stays one word and is not read.
    let numbers = [("{line}", line), ("{column}", column)]
        .map(|(key, it)| (key, it.unwrap_or(1).max(1).to_string()));
    let fill = |word: &String| {
        numbers
            .iter()
            .fold(word.clone(), |word, it| word.replace(it.0, &it.1))
            .replace("{file}", &path.to_string_lossy())
    };
    let mut command =
        Command::new(find_program(&words[0]).unwrap_or_else(|| words[0].clone().into()));
    command
        .args(words[1..].iter().map(fill))
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // So that a Ctrl+C for the game does not close it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().map_err(|it| {
        ActionError::failed(format!("`{}` cannot be started: {it}; {advice}", words[0]))
    })?;
    _ = thread::Builder::new().spawn(move || child.wait());
    Ok(())
}

pub(crate) fn open_at(world: &mut World, file: &Path, line: usize, column: usize) {
    let params = json!({ "file": file.to_string_lossy(), "line": line, "column": column });
    world.run_action_or_notify("source.open", params);
}

pub(crate) fn plugin(app: &mut App) {
    app.add_action(
        Action::new("source.open", "Open in code editor", open)
            .description("Opens a file at a line in the user's code editor")
            .effect(Effect::Risky("starts a program")),
    );
}
