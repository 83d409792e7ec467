//! Who gets in: a program of this user on this machine, and no web page.

use std::io;

/// Why a request is turned away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The HTTP status.
    pub status: u16,
    /// What to change.
    pub message: &'static str,
}

/// 256 random bits from the system, in hexadecimal.
pub fn new_token() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|it| io::Error::other(it.to_string()))?;
    Ok(bytes.iter().map(|it| format!("{it:02x}")).collect())
}

/// Checks a request to a loopback port. `header` gives all values of a header, by its name in lower case.
pub fn admit<'a>(
    port: u16,
    token: &str,
    header: impl Fn(&str) -> Vec<&'a [u8]>,
) -> Result<(), Refusal> {
    let is_ours = |scheme: &str, value: &[u8]| {
        let mut names = ["127.0.0.1", "localhost"].iter();
        names.any(|it| value.eq_ignore_ascii_case(format!("{scheme}{it}:{port}").as_bytes()))
    };
    let has_token = |value: &[u8]| {
        value.split_at_checked(7).is_some_and(|(scheme, given)| {
            scheme.eq_ignore_ascii_case(b"Bearer ")
                && constant_time_eq::constant_time_eq(given.trim_ascii(), token.as_bytes())
        })
    };
    let refuse = |status, message| Err(Refusal { status, message });
    // A web page can reach the port under a name of its own, which it then has to send.
    if !matches!(header("host")[..], [host] if is_ours("", host)) {
        return refuse(
            403,
            "`Host` must be `127.0.0.1` or `localhost`, with the port",
        );
    }
    if !header("origin").iter().all(|it| is_ours("http://", it)) {
        return refuse(403, "web pages are not let in; leave out `Origin`");
    }
    if !matches!(header("authorization")[..], [value] if has_token(value)) {
        return refuse(
            401,
            "send `Authorization: Bearer TOKEN` with the token of this run, which is in `~/.bevy_backstage/running`",
        );
    }
    Ok(())
}
