//! The three-way merge of scene, prefab, world and tweak files.
//!
//! It works on syntax, so fields and types that this version does not know merge like any other.
//! [`disputes`] and [`rows`] first settle what depends on more than one record; [`walk`] then goes
//! through the three texts together.

mod disputes;
mod file;
mod order;
mod output;
mod place;
mod rows;
mod syntax;
mod tree;
mod trivia;
mod walk;

use crate::{
    SceneText,
    encoding::{Charset, Framing},
};
use disputes::Disputes;
use file::File;
use output::Output;
use rows::Rows;

/// The result of a [`merge`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// The merged file, with git's markers around the lines in conflict.
    pub bytes: Vec<u8>,
    /// A sentence for each conflict, which names the entity and the field. None if the merge is clean.
    pub conflicts: Vec<String>,
    /// A version could not be read, so one conflict holds all that differs, and says why.
    pub unreadable: bool,
}

/// Joins the changes that `ours` and `theirs` each made to `base`, which is empty if both added the file.
///
/// Conflict markers are `marker_size` characters long; git's default is 7. Nothing is ever lost:
/// versions that cannot be read end up between markers too.
///
/// ```
/// let scene = |lamp: &str| format!("(version: 1, entities: [(id: \"a\", components: {{\"Lamp\": {lamp}}})])");
/// let base = scene("(range: 1, lit: false)");
/// let (ours, theirs) = (scene("(range: 5, lit: false)"), scene("(range: 1, lit: true)"));
///
/// let merged = backstage_format::merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), 7);
/// assert!(merged.conflicts.is_empty());
/// assert_eq!(merged.bytes, scene("(range: 5, lit: true)").as_bytes());
/// ```
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8], marker_size: usize) -> Merged {
    if let Some(bytes) = pick([base, ours, theirs]) {
        return Merged {
            bytes: bytes.to_vec(),
            conflicts: Vec::new(),
            unreadable: false,
        };
    }
    let versions = [base, ours, theirs].map(Version::decode);
    let [base_version, Some(our_version), Some(their_version)] = &versions else {
        let side = 1 + usize::from(versions[1].is_some());
        return Merged {
            bytes: output::mark_bytes(ours, theirs, marker_size),
            conflicts: vec![explain(side, [base, ours, theirs][side])],
            unreadable: true,
        };
    };
    let old = base_version.as_ref().filter(|it| !it.text.is_empty());
    let storage = [old.unwrap_or(their_version), our_version, their_version].map(|it| it.storage);
    let storage = pick(storage).unwrap_or(our_version.storage);

    let read = |side: usize| {
        let file = versions[side].as_ref().and_then(|it| match side {
            0 if it.text.trim().is_empty() => Some(File::default()),
            _ => File::read(&it.text),
        });
        file.ok_or_else(|| explain(side, [base, ours, theirs][side]))
    };
    let files = read(0).and_then(|base| Ok([base, read(1)?, read(2)?]));
    let unreadable = files.is_err();
    let (output, conflicts) = files.and_then(|it| join(&it)).unwrap_or_else(|why| {
        let mut output = Output::default();
        output.conflict([&our_version.text, &their_version.text], [false; 2]);
        (output, vec![why])
    });
    Merged {
        bytes: storage.encode(output.mark(marker_size)),
        conflicts,
        unreadable,
    }
}

fn join(files: &[File; 3]) -> Result<(Output, Vec<String>), String> {
    let disputes = Disputes::find(files);
    let mut merged = walk::write(files, &disputes, &Rows::default());
    // Which rows are still needed shows only in the merged records.
    let rows = Rows::settle(files, &merged.0);
    if !rows.is_empty() {
        merged = walk::write(files, &disputes, &rows);
    }
    let (output, mut conflicts) = merged;
    conflicts.splice(0..0, disputes.messages);

    // People commit a clean merge without looking at it.
    if conflicts.is_empty()
        && let Err(error) = SceneText::parse(output.resolved(0))
        && (files[1..].iter()).all(|it| SceneText::parse(it.source).is_ok())
    {
        let why = error.kind();
        return Err(format!("the two sides together would not load: {why}"));
    }
    Ok((output, conflicts))
}

fn explain(side: usize, bytes: &[u8]) -> String {
    let whose = ["the common ancestor", "our version", "their version"][side];
    match SceneText::from_bytes(bytes) {
        Err(error) => format!("{whose} cannot be read: {error}"),
        Ok(_) => format!("{whose} is not shaped like a scene"),
    }
}

/// Of base, ours and theirs, the one to take, unless both sides changed it in different ways.
fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == base {
        Some(theirs)
    } else {
        (theirs == base || theirs == ours).then_some(ours)
    }
}

struct Version {
    text: String,
    storage: Storage,
}

impl Version {
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (charset, text) = Charset::decode(bytes).ok()?;
        let (framing, text) = Framing::strip(&text);
        Some(Self {
            text: text.into_owned(),
            storage: Storage(charset, framing),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Storage(Charset, Framing);

impl Storage {
    fn encode(self, mut text: String) -> Vec<u8> {
        // Lines from a version with mixed line ends still have their own.
        if self.1.restore("\n".to_owned()).contains('\r') {
            text = text.replace("\r\n", "\n");
        }
        self.0.encode(self.1.restore(text))
    }
}
