//! One POST for each connection, within limits of size and time.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    time::{Duration, Instant},
};

use backstage_protocol::{Address, admit, codes, limits::BODY_BYTES};
use serde_json::Value;

use super::rpc::Failure;

const HEAD_BYTES: usize = 16 << 10;
/// For a whole request to arrive, and again for its answer to be taken.
const PATIENCE: Duration = Duration::from_secs(10);

/// A stream whose reads and writes all end by one deadline, however slowly bytes trickle.
struct Timed(TcpStream, Instant);

impl Timed {
    fn left(&self) -> io::Result<Option<Duration>> {
        let left = self.1.checked_duration_since(Instant::now());
        left.map(Some).ok_or(io::ErrorKind::TimedOut.into())
    }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.set_read_timeout(self.left()?)?;
        self.0.read(buffer)
    }
}

impl Write for Timed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set_write_timeout(self.left()?)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// An HTTP status, and why.
type Refusal = (u16, String);

/// The length of the body, and whether the client waits for leave to send it.
fn check(request: &httparse::Request, address: &Address) -> Result<(usize, bool), Refusal> {
    let header = |name: &str| -> Vec<_> {
        let named = request
            .headers
            .iter()
            .filter(|it| it.name.eq_ignore_ascii_case(name));
        named.map(|it| it.value).collect()
    };
    admit(address.port, &address.token, header).map_err(|it| (it.status, it.message.into()))?;
    if request.method != Some("POST") {
        return Err((405, "send a JSON-RPC request with POST".into()));
    }
    let length = match (
        &header("content-length")[..],
        &header("transfer-encoding")[..],
    ) {
        ([length], []) => str::from_utf8(length)
            .ok()
            .and_then(|it| it.trim().parse().ok()),
        _ => None,
    };
    match length {
        None => Err((411, "send a `Content-Length`, and no chunks".into())),
        Some(length) if length > BODY_BYTES => Err((
            413,
            format!(
                "the body has {length} bytes, and the limit is {BODY_BYTES}; send several calls"
            ),
        )),
        Some(length) => Ok((length, !header("expect").is_empty())),
    }
}

fn read_body(stream: &mut Timed, address: &Address) -> Result<Vec<u8>, Refusal> {
    let cut_short = || {
        (
            408,
            "the request did not arrive whole within 10 s".to_owned(),
        )
    };
    let (mut bytes, mut chunk) = (Vec::new(), [0; 4096]);
    let (start, (length, waits)) = loop {
        let count = stream.read(&mut chunk).ok().filter(|it| *it > 0);
        bytes.extend(&chunk[..count.ok_or_else(cut_short)?]);
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes) {
            Ok(httparse::Status::Complete(start)) => break (start, check(&request, address)?),
            Ok(_) if bytes.len() > HEAD_BYTES => {
                return Err((431, "the headers are too long".into()));
            }
            Ok(_) => {}
            Err(error) => return Err((400, format!("this is not HTTP: {error}"))),
        }
    };
    if waits {
        let _ = stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
    }
    let mut body = vec![0; length];
    (bytes[start..].chain(stream).read_exact(&mut body)).map_err(|_| cut_short())?;
    Ok(body)
}

fn response(status: u16, body: &Value) -> String {
    let (body, reason) = (
        body.to_string(),
        if status == 200 { "OK" } else { "Refused" },
    );
    format!(
        "HTTP/1.1 {status} {reason}\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
}

fn refusal((status, message): Refusal) -> String {
    let code = match status {
        401 | 403 => codes::FORBIDDEN,
        503 => codes::UNAVAILABLE,
        _ => codes::INVALID_REQUEST,
    };
    response(status, &Failure::new(code, message).to_json(Value::Null))
}

pub(super) fn serve(stream: TcpStream, address: &Address, answer: impl FnOnce(&[u8]) -> Value) {
    let _ = stream.set_nodelay(true);
    let mut stream = Timed(stream, Instant::now() + PATIENCE);
    let text =
        read_body(&mut stream, address).map_or_else(refusal, |it| response(200, &answer(&it)));
    stream.1 = Instant::now() + PATIENCE;
    let _ = stream.write_all(text.as_bytes());
    // Closing with bytes unread would reset the connection, and the client would miss the refusal.
    let _ = stream.0.shutdown(Shutdown::Write);
    stream.1 = Instant::now() + Duration::from_secs(2);
    let _ = io::copy(&mut stream, &mut io::sink());
}

pub(super) fn turn_away(mut stream: TcpStream) {
    let text = refusal((503, "too many connections are open; try again".into()));
    let _ = (stream.set_nonblocking(true)).and_then(|()| stream.write(text.as_bytes()));
}
