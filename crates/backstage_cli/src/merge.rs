//! `backstage merge`, as git calls it.

use std::{
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use crate::{files, install::install};

#[derive(clap::Args)]
#[command(
    override_usage = "backstage merge <BASE> <OURS> <THEIRS> [MARKER_SIZE] [PATH]\n       backstage merge --install"
)]
pub struct Arguments {
    /// Makes git use this command in the repository of the current folder.
    #[arg(long, exclusive = true)]
    install: bool,
    /// The common ancestor (git's %O). It may be empty.
    #[arg(required_unless_present = "install")]
    base: Option<PathBuf>,
    /// Our version (%A), which the result replaces.
    #[arg(required_unless_present = "install")]
    ours: Option<PathBuf>,
    /// Their version (%B).
    #[arg(required_unless_present = "install")]
    theirs: Option<PathBuf>,
    /// The length of conflict markers (%L).
    #[arg(default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    marker_size: u16,
    /// The file's name in messages (%P).
    path: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, String> {
    let (Some(base), Some(ours), Some(theirs)) =
        (&arguments.base, &arguments.ours, &arguments.theirs)
    else {
        return install().map(|()| ExitCode::SUCCESS);
    };
    let marker_size = arguments.marker_size.into();
    let versions = [files::read(base)?, files::read(ours)?, files::read(theirs)?];
    let merged = backstage_format::merge(&versions[0], &versions[1], &versions[2], marker_size);

    let name = arguments.path.as_ref().unwrap_or(ours).display();
    for conflict in &merged.conflicts {
        eprintln!("{name}: {conflict}");
    }
    let by_lines = (merged.unreadable).then(|| merge_lines([ours, base, theirs], marker_size));
    let (bytes, is_clean) = match by_lines.flatten() {
        Some(result) => {
            eprintln!("{name}: merged line by line instead; check that it opens");
            result
        }
        None => (merged.bytes, merged.conflicts.is_empty()),
    };
    files::write(ours, &bytes)?;
    Ok(ExitCode::from(u8::from(!is_clean)))
}

/// What git makes of the files without a driver, and whether that is clean. It refuses UTF-16.
fn merge_lines(files: [&Path; 3], marker_size: usize) -> Option<(Vec<u8>, bool)> {
    let output = Command::new("git")
        .args([
            "merge-file",
            "--stdout",
            &format!("--marker-size={marker_size}"),
        ])
        .args(["-L", "ours", "-L", "base", "-L", "theirs", "--"])
        .args(files)
        .output()
        .ok()?;
    let conflicts = output.status.code().filter(|it| (0..=127).contains(it))?;
    // A git that failed in some other way has written nothing.
    (!output.stdout.is_empty()).then_some((output.stdout, conflicts == 0))
}
