//! `backstage merge --install`.

use std::{path::Path, process::Command};

use crate::files;

/// Sprite sheets are left to git: their frames are one list, which would count as one value.
const PATTERNS: [&str; 5] = [
    "*.scene.ron",
    "*.prefab.ron",
    "*.world.ron",
    "*.tweaks.ron",
    "*.material.ron",
];
const ATTRIBUTE: &str = "merge=backstage";

pub fn install() -> Result<(), String> {
    let attributes = Path::new(&git(&["rev-parse", "--show-toplevel"])?).join(".gitattributes");
    let old = match attributes.exists() {
        true => files::read(&attributes)?,
        false => Vec::new(),
    };
    git(&[
        "config",
        "--local",
        "--replace-all",
        "merge.backstage.driver",
        &driver()?,
    ])?;
    git(&[
        "config",
        "--local",
        "--replace-all",
        "merge.backstage.name",
        "bevy_backstage scenes",
    ])?;

    let new = with_patterns(&old);
    if new != old {
        files::write(&attributes, &new)?;
        println!("Changed {}; commit it.", attributes.display());
    }
    println!(
        "Git now merges {} with `backstage merge`. Run this once in every clone.",
        PATTERNS.join(", ")
    );
    Ok(())
}

/// The shell command that git runs.
///
/// It names this program by its path, since a graphical git client has a `PATH` of its own. Were the
/// program gone, git would report a conflict and leave our version without markers, as if theirs
/// had changed nothing: hence the second half.
fn driver() -> Result<String, String> {
    let program =
        std::env::current_exe().map_err(|error| format!("cannot find this program: {error}"))?;
    let program = (program.to_str()).ok_or("the path of this program is not Unicode; move it")?;
    let program = format!("'{}'", program.replace('\'', r"'\''").replace('%', "%%"));
    Ok(format!(
        "if test -x {program}; then {program} merge -- %O %A %B %L %P; \
         else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; fi"
    ))
}

fn with_patterns(old: &[u8]) -> Vec<u8> {
    let (text, mut new) = (String::from_utf8_lossy(old), old.to_vec());
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    for pattern in PATTERNS {
        let sets_it = |line: &str| {
            let mut words = line.split_whitespace();
            words.next() == Some(pattern) && words.any(|it| it == ATTRIBUTE)
        };
        if !text.lines().any(sets_it) {
            if new.last().is_some_and(|it| *it != b'\n') {
                new.extend(line_end.bytes());
            }
            new.extend(format!("{pattern} {ATTRIBUTE}{line_end}").bytes());
        }
    }
    new
}

fn git(arguments: &[&str]) -> Result<String, String> {
    let output = (Command::new("git").args(arguments).output())
        .map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| {
        String::from_utf8_lossy(bytes)
            .trim_end_matches(['\n', '\r'])
            .to_owned()
    };
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false => Err(format!(
            "`git {}` failed: {}",
            arguments[0],
            text(&output.stderr)
        )),
    }
}
