//! The `backstage` command. It links no Bevy, so it builds in seconds.

mod files;
mod install;
mod merge;

use std::process::ExitCode;

use clap::Parser;

/// Tools for projects that use bevy_backstage.
#[derive(Parser)]
#[command(name = "backstage", version)]
enum Command {
    /// Merges three versions of a scene, prefab, world, tweak or material file, as a git merge driver.
    ///
    /// Exits with 0 if the merge is clean, 1 if it has conflicts, and 2 if nothing was written.
    Merge(merge::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Merge(arguments) => merge::run(arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("backstage: {error}");
        ExitCode::from(2)
    })
}
