//! The `backstage` command. It links no Bevy, so it builds in seconds.

mod call;
mod files;
mod game;
mod install;
mod launch;
mod mcp;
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
    /// Runs an action or a tool in a running game, and prints its result as JSON.
    ///
    /// Exits with 0 if it succeeded, 1 if the game refused it, 2 if the command line is wrong, and
    /// 3 if no game was reached.
    #[command(after_long_help = call::EXAMPLES)]
    Call(call::Arguments),
    /// Serves a running game to an MCP client, on standard input and output or over HTTP.
    Mcp(mcp::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Merge(arguments) => merge::run(arguments),
        Command::Call(arguments) => call::run(arguments),
        Command::Mcp(arguments) => mcp::run(arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("backstage: {error}");
        ExitCode::from(2)
    })
}
