//! The bytes of a journal, as `docs/recovery.md` specifies them.

use std::io;

use backstage_format::Delta;
use serde::{Deserialize, Serialize};

use crate::documents::Placement;

const MAGIC: &str = "backstage journal ";
pub(super) const VERSION: u64 = 1;

/// What a journal starts with.
pub(super) fn header() -> String {
    format!("{MAGIC}{VERSION}\n")
}

/// The version that a journal names, and its entries.
pub(super) fn split_header(bytes: &[u8]) -> Option<(u64, &[u8])> {
    let (version, entries) = split_line(bytes.strip_prefix(MAGIC.as_bytes())?)?;
    Some((str::from_utf8(version).ok()?.parse().ok()?, entries))
}

fn split_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|it| *it == b'\n')?;
    Some((&bytes[..end], &bytes[end + 1..]))
}

/// Names the contents of a file, in the same way under every release of Rust.
pub(super) fn file_hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

fn checksum(payload: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(payload);
    std::array::from_fn(|at| hash.as_bytes()[at])
}

/// All that one step changed. It counts as a whole or not at all.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Entry {
    /// Seconds since 1970.
    pub time: u64,
    /// The label of the newest step that could be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The scenes that no longer have unsaved edits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opened: Vec<Opened>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<Changed>,
    /// The permanent steps that no file holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edits: Option<Steps>,
    /// The steps of a Play that are neither kept nor discarded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub play_edits: Option<Steps>,
}

/// The whole text of a scene, in place of all that the journal had of it.
#[derive(Serialize, Deserialize)]
pub(super) struct Opened {
    /// Names the scene within this journal.
    pub scene: u64,
    pub path: Option<String>,
    /// The file that the edits were made to. None if it had changed or gone already.
    pub file_hash: Option<String>,
    pub placement: Placement,
    pub length: usize,
    /// Follows the JSON as it is: it is large, and need not be UTF-8.
    #[serde(skip)]
    pub text: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Changed {
    pub scene: u64,
    #[serde(with = "DeltaFields")]
    pub delta: Delta,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Delta")]
struct DeltaFields {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inserted: Vec<(usize, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    types: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    assets: Vec<String>,
}

/// A change to a list of steps.
#[derive(Serialize, Deserialize)]
pub(super) struct Steps {
    /// How many of the old ones stay.
    pub keep: usize,
    pub add: Vec<Step>,
}

/// A step that is in no scene's records.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Step {
    pub label: String,
    /// The parameters of each `entity.set` that repeats it. As text, so that a value which nests
    /// deeper than JSON is read cannot make the whole entry unreadable.
    pub sets: Vec<String>,
    /// Whether those repeat all of it.
    pub complete: bool,
}

impl Entry {
    /// The entry with its length and checksum.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; 16];
        serde_json::to_writer(&mut bytes, self)?;
        bytes.push(b'\n');
        for opened in &self.opened {
            bytes.extend_from_slice(&opened.text);
        }
        let (frame, payload) = bytes.split_at_mut(16);
        frame[..8].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        frame[8..].copy_from_slice(&checksum(payload));
        Ok(bytes)
    }

    /// The entry that `bytes` start with, and the rest. None if it is cut short or damaged.
    pub fn read(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (length, bytes) = bytes.split_first_chunk()?;
        let (sum, bytes) = bytes.split_first_chunk()?;
        let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
        let (payload, rest) = bytes.split_at_checked(length)?;
        if *sum != checksum(payload) {
            return None;
        }
        let (json, mut texts) = split_line(payload)?;
        let mut entry: Self = serde_json::from_slice(json).ok()?;
        for opened in &mut entry.opened {
            opened.text = texts.split_off(..opened.length)?.to_vec();
        }
        Some((entry, rest))
    }
}
