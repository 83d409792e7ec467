//! An X server of a test's own.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
};

/// A process that does not outlive the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Returns the server, and the value of `DISPLAY` for it. It keeps its screen in `folder`, as an XWD file.
pub fn start(folder: &Path) -> (Process, String) {
    let server = Command::new("Xvfb")
        .args("-displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24".split(' '))
        .arg("-fbdir")
        .arg(folder)
        .stdout(Stdio::piped())
        .spawn();
    let mut server = Process(server.expect("Xvfb is installed"));
    let number = BufReader::new(server.0.stdout.take().unwrap())
        .lines()
        .next();
    let number = number.expect("Xvfb names its display").unwrap();
    (server, format!(":{number}"))
}
