//! The `backstage` command. It links no Bevy, so it builds in seconds.

mod call;
mod files;
mod game;
mod install;
mod launch;
mod mcp;
mod merge;
mod project;

use std::process::ExitCode;

use clap::Parser;

/// Tools for projects that use bevy_backstage.
#[derive(Parser)]
#[command(name = "backstage", version)]
enum Command {
    /// Makes a game that opens in the editor, and ships without it.
    New(project::New),
    /// Checks a game's scenes, prefabs and asset references against its exported schema.
    ///
    /// Exits with 0 if there is no error, 1 if there is one, and 2 if nothing could be checked.
    Check(project::Check),
    /// Validates a game, compiles it without the editor, and writes a folder and an archive. It prints their paths.
    ///
    /// Exits with 0 if it succeeded, 1 if the build failed, and 2 if there is no game.
    Build(project::Build),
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
        Command::New(arguments) => project::new(arguments),
        Command::Check(arguments) => project::check(arguments),
        Command::Build(arguments) => project::build(arguments),
        Command::Merge(arguments) => merge::run(arguments),
        Command::Call(arguments) => call::run(arguments),
        Command::Mcp(arguments) => mcp::run(arguments),
    };
    result.unwrap_or_else(|error| {
        eprintln!("backstage: {error}");
        ExitCode::from(2)
    })
}
