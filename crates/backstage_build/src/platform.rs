//! The systems that a game can be built for.

use std::{env, fmt, fs, path::Path, process::Command, str::FromStr};

use crate::{BuildError, cargo};

/// What a game is built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// Linux, with glibc.
    Linux,
    /// Windows.
    Windows,
    /// macOS.
    MacOs,
    /// A browser.
    Web,
}

impl Platform {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Linux, Self::Windows, Self::MacOs, Self::Web];

    /// This machine's.
    pub fn host() -> Self {
        env::consts::OS.parse().unwrap_or(Self::Linux)
    }

    /// Its name in commands and in the names of files.
    pub fn id(self) -> String {
        self.to_string().to_lowercase()
    }

    /// Rust's name for it. This machine's needs none.
    pub fn triple(self) -> Option<&'static str> {
        match self {
            _ if self == Self::host() => None,
            Self::Linux => Some("x86_64-unknown-linux-gnu"),
            // Microsoft's linker is only on Windows.
            Self::Windows => Some("x86_64-pc-windows-gnu"),
            Self::MacOs => Some("aarch64-apple-darwin"),
            Self::Web => Some("wasm32-unknown-unknown"),
        }
    }

    /// The command that installs it, unless the toolchain of this folder has it.
    pub fn install_command(self, folder: &Path) -> Option<String> {
        let triple = self.triple()?;
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        let printed = rustc
            .args(["--print", "target-libdir", "--target", triple])
            .current_dir(folder)
            .output();
        let is_there =
            printed.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_dir());
        (!is_there).then(|| format!("rustup target add {triple}"))
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linux => "Linux",
            Self::Windows => "Windows",
            Self::MacOs => "macOS",
            Self::Web => "Web",
        })
    }
}

impl FromStr for Platform {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL
            .into_iter()
            .find(|it| it.id().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            format!(
                "no target `{name}`; there are: {}",
                Self::ALL.map(Self::id).join(", ")
            )
        })
    }
}

/// The program `wasm-bindgen`, which has to be of the version that the game links.
pub(crate) struct Bindgen;

impl Bindgen {
    pub fn find(folder: &Path, choices: &[String]) -> Result<Self, BuildError> {
        let tree = ["tree", "--prefix", "none", "--edges", "normal"].map(String::from);
        let linked = cargo::output(folder, tree.iter().chain(choices))?;
        let version = linked
            .lines()
            .find_map(|it| it.strip_prefix("wasm-bindgen v")?.split(' ').next());
        let version = version.ok_or_else(|| {
            BuildError::new(
                "the game does not depend on wasm-bindgen, as every Bevy game for the web does",
            )
        })?;
        let installed = Command::new("wasm-bindgen").arg("--version").output();
        match installed.is_ok_and(|it| {
            String::from_utf8_lossy(&it.stdout)
                .split_whitespace()
                .any(|it| it == version)
        }) {
            true => Ok(Self),
            false => Err(BuildError::new(format!(
                "the web needs wasm-bindgen {version}; install it with `cargo install wasm-bindgen-cli --version {version}`"
            ))),
        }
    }

    /// Writes the module, its JavaScript and a page into a folder.
    pub fn run(self, module: &Path, title: &str, into: &Path) -> Result<(), BuildError> {
        let mut command = Command::new("wasm-bindgen");
        command
            .args([
                "--target",
                "web",
                "--no-typescript",
                "--out-name",
                "game",
                "--out-dir",
            ])
            .args([into, module]);
        let output = command
            .output()
            .map_err(BuildError::at("wasm-bindgen".as_ref()))?;
        if !output.status.success() {
            return Err(BuildError::new(format!(
                "wasm-bindgen: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            )));
        }
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        fs::write(
            into.join("index.html"),
            include_str!("../template/index.html").replace("{{name}}", &title),
        )
        .map_err(BuildError::at(into))
    }
}
