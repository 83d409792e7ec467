//! The files by which clients find running games. Only their user can read them.
//!
//! A process keeps a lock on its file. So that of a crashed game is known for stale, and its token
//! never goes to whatever has the port now.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

const VERSION: u32 = 1;
const GAME: &str = "game-";

/// Where a server listens, on 127.0.0.1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Address {
    version: u32,
    /// Its port.
    pub port: u16,
    /// What a request has to show.
    pub token: String,
    /// The game's folder, which holds its asset folder.
    pub folder: PathBuf,
    /// The id of its process.
    pub pid: u32,
}

impl Address {
    /// That of this process.
    pub fn new(port: u16, token: String, folder: &Path) -> Self {
        Self {
            version: VERSION,
            port,
            token,
            folder: folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
            pid: std::process::id(),
        }
    }
}

/// The folder of those files.
#[derive(Clone, Debug)]
pub struct AddressBook(PathBuf);

/// An entry in the book, until it is dropped.
#[derive(Debug)]
pub struct Listing {
    path: PathBuf,
    _locked: File,
}

impl Listing {
    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl AddressBook {
    /// The variable that names another folder than the user's.
    pub const VARIABLE: &str = "BACKSTAGE_RUN_DIR";

    /// One in any folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The user's. It is under the home folder, as MCP clients pass on few other variables.
    pub fn of_user() -> io::Result<Self> {
        let chosen = env::var_os(Self::VARIABLE).filter(|it| !it.is_empty());
        (chosen.map(PathBuf::from))
            .or_else(|| Some(env::home_dir()?.join(".bevy_backstage").join("running")))
            .map(Self)
            .ok_or_else(|| {
                io::Error::other(format!("there is no home folder; set {}", Self::VARIABLE))
            })
    }

    /// Its folder, made now if need be.
    pub fn folder(&self) -> io::Result<&Path> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)?;
        Ok(&self.0)
    }

    /// Enters a game.
    pub fn list_game(&self, address: &Address) -> io::Result<Listing> {
        // Which also clears away what crashes have left.
        self.games();
        self.list(&format!("{GAME}{}", address.port), address)
    }

    /// Enters any server as `NAME.json`.
    pub fn list(&self, name: &str, address: &Address) -> io::Result<Listing> {
        let path = self.folder()?.join(format!("{name}.json"));
        let mut file = NamedTempFile::new_in(&self.0)?;
        file.write_all(&serde_json::to_vec_pretty(address)?)?;
        file.as_file().lock_shared()?;
        let _locked = file.persist(&path)?;
        Ok(Listing { path, _locked })
    }

    /// The games that are running, the latest first.
    pub fn games(&self) -> Vec<Address> {
        let read = |entry: fs::DirEntry| {
            entry
                .file_name()
                .to_str()
                .filter(|it| it.starts_with(GAME) && it.ends_with(".json"))?;
            let file = File::open(entry.path()).ok()?;
            let address: Address = serde_json::from_reader(io::BufReader::new(&file)).ok()?;
            if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                let _ = fs::remove_file(entry.path());
                return None;
            }
            Some((file.metadata().ok()?.modified().ok()?, address))
        };
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut games: Vec<_> = entries.filter_map(read).collect();
        games.sort_by_key(|it| std::cmp::Reverse(it.0));
        games.into_iter().map(|it| it.1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_is_listed_while_it_holds_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let book = AddressBook::new(folder.path().join("running"));
        let address = Address::new(4000, "secret".into(), folder.path());
        let listing = book.list_game(&address).unwrap();
        assert_eq!(book.games(), [address]);
        #[cfg(unix)]
        for (path, mode) in [(listing.path(), 0o600), (book.folder().unwrap(), 0o700)] {
            use std::os::unix::fs::PermissionsExt;
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        }

        let crashed = listing.path().with_file_name("game-1.json");
        fs::copy(listing.path(), &crashed).unwrap();
        drop(listing);
        assert!(book.games().is_empty() && !crashed.exists());
    }
}
