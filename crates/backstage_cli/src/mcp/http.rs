//! Streamable HTTP on loopback, behind the same checks as the game's own port.

use std::{convert::Infallible, env, io, net::Ipv4Addr, path::Path, sync::Arc, time::Duration};

use backstage_protocol::{Address, admit, limits, new_token};
use http_body_util::{BodyExt, Full};
use hyper::{
    Request, Response, StatusCode, body::Incoming, server::conn::http1, service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
};
use tokio::net::TcpListener;

use super::Tools;

const TOKEN_VARIABLE: &str = "BACKSTAGE_MCP_TOKEN";
const LEAST_TOKEN_BYTES: usize = 16;

fn token() -> io::Result<String> {
    match env::var(TOKEN_VARIABLE) {
        Ok(token) if token.trim().len() >= LEAST_TOKEN_BYTES => Ok(token.trim().to_owned()),
        Err(env::VarError::NotPresent) => new_token(),
        _ => Err(io::Error::other(format!(
            "{TOKEN_VARIABLE} needs at least {LEAST_TOKEN_BYTES} characters"
        ))),
    }
}

fn check(address: &Address, request: &Request<Incoming>) -> Result<(), (u16, &'static str)> {
    let header = |name: &str| {
        request
            .headers()
            .get_all(name)
            .iter()
            .map(|it| it.as_bytes())
            .collect()
    };
    admit(address.port, &address.token, header).map_err(|it| (it.status, it.message))?;
    match request.uri().path().trim_end_matches('/') {
        "/mcp" => Ok(()),
        _ => Err((404, "the path is `/mcp`")),
    }
}

async fn listen(tools: Tools, port: u16) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let port = listener.local_addr()?.port();
    let address = Arc::new(Address::new(port, token()?, Path::new(".")));
    let listing = tools.0.book().list(&format!("mcp-{port}"), &address)?;
    eprintln!(
        "Serving http://127.0.0.1:{port}/mcp\nThe token is in {}",
        listing.path().display()
    );

    let config = StreamableHttpServerConfig::default()
        .with_max_request_body_bytes(limits::BODY_BYTES)
        // Clients take no more than 1 MiB in a server-sent event, which a picture can exceed.
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let mcp = StreamableHttpService::new(move || Ok(tools.clone()), sessions, config);
    let answer = move |request: Request<Incoming>| {
        let (mcp, verdict) = (mcp.clone(), check(&address, &request));
        async move {
            let Err((status, message)) = verdict else {
                return Ok::<_, Infallible>(mcp.handle(request).await);
            };
            let mut response = Response::new(Full::from(message).boxed());
            *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::FORBIDDEN);
            Ok(response)
        }
    };
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = tokio::signal::ctrl_c() => return Ok(()),
        };
        let Ok((stream, _)) = accepted else {
            // It is out of handles, until a connection ends.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let connection = (http1::Builder::new().timer(TokioTimer::new()))
            .serve_connection(TokioIo::new(stream), service_fn(answer.clone()));
        tokio::spawn(connection);
    }
}

pub(super) async fn serve(tools: Tools, port: u16) -> Result<(), String> {
    let result = listen(tools, port).await;
    result.map_err(|error| format!("cannot serve on port {port}: {error}"))
}
