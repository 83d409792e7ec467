//! `backstage mcp`: the game's tools for an MCP client.

mod http;
mod tools;

use std::{process::ExitCode, sync::Arc};

use rmcp::ServiceExt;

use crate::game::{Choice, Game};
use tools::Tools;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Serves Streamable HTTP at http://127.0.0.1:PORT/mcp in place of stdio. 0 takes a free port.
    ///
    /// A client has to send the bearer token from the file that is named at the start. Set
    /// BACKSTAGE_MCP_TOKEN to keep one token from run to run.
    #[arg(long)]
    port: Option<u16>,
    /// Starts the game in its folder whenever it is not running, and leaves it running at the end.
    #[arg(long)]
    launch: bool,
    #[command(flatten)]
    choice: Choice,
    /// What `--launch` runs. Left out, `cargo run`.
    #[arg(last = true, requires = "launch")]
    command: Vec<String>,
}

async fn serve_stdio(tools: Tools) -> Result<(), String> {
    let service = tools.serve(rmcp::transport::stdio()).await;
    let end = service.map_err(|it| it.to_string())?.waiting().await;
    end.map(drop).map_err(|it| it.to_string())
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode, String> {
    let command = match arguments.command.is_empty() {
        true => vec!["cargo".to_owned(), "run".to_owned()],
        false => arguments.command,
    };
    let game = Game::new(arguments.choice, arguments.launch.then_some(command))?;
    if arguments.launch {
        game.launch().map_err(|it| it.to_string())?;
    }
    let tools = Tools(Arc::new(game));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|it| it.to_string())?;
    let result = match arguments.port {
        Some(port) => runtime.block_on(http::serve(tools, port)),
        None => runtime.block_on(serve_stdio(tools)),
    };
    // A call may still be waiting for the game.
    runtime.shutdown_background();
    result.map(|()| ExitCode::SUCCESS)
}
