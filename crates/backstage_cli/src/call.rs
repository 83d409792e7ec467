//! `backstage call`: one action from a shell.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use base64::prelude::*;
use serde_json::Value;

use crate::game::{CallError, Choice, Game, take_pictures};

pub(crate) const EXAMPLES: &str = r#"Examples:
  backstage call list_actions '{"search": "prefab"}'
  backstage call spawn_entity '{"name": "Box", "shape": "cube", "position": [0, 1, 0]}'
  backstage call capture_screenshot --images shots
  backstage call edit.undo"#;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The id of an action, or the name of a tool. `list_actions` lists them.
    action: String,
    /// Its parameters as a JSON object, or `-` to read that from standard input.
    #[arg(default_value = "{}")]
    json: String,
    /// Writes pictures to new files in this folder, and prints their paths in place of base64.
    #[arg(long, value_name = "FOLDER")]
    images: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

fn save(folder: &Path, base64: &str) -> io::Result<Value> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(io::Error::other)?;
    fs::create_dir_all(folder)?;
    let mut names = (1..).map(|it| folder.join(format!("picture-{it}.png")));
    let path = names.find(|it| !it.exists()).unwrap_or_default();
    fs::File::create_new(&path)?.write_all(&bytes)?;
    Ok(path.to_string_lossy().into())
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode, String> {
    let text = match arguments.json.as_str() {
        "-" => io::read_to_string(io::stdin()).map_err(|it| format!("standard input: {it}"))?,
        _ => arguments.json,
    };
    let params: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("the parameters are not JSON: {error}"))?;
    let mut result = match Game::new(arguments.choice, None)?.call(&arguments.action, params) {
        Ok(result) => result,
        Err(error) => {
            eprintln!("backstage: {error}");
            let code = if matches!(error, CallError::Refused(_)) {
                1
            } else {
                3
            };
            return Ok(ExitCode::from(code));
        }
    };
    if let Some(folder) = arguments.images {
        take_pictures(&mut result, &mut |it| {
            save(&folder, &it).map_err(|error| format!("{}: {error}", folder.display()))
        })?;
    }
    match writeln!(io::stdout(), "{result:#}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.to_string()),
        _ => Ok(ExitCode::SUCCESS),
    }
}
