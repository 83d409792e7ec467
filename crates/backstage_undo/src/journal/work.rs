//! The unsaved work that a journal's entries add up to.

use std::collections::BTreeMap;

use backstage_format::{Delta, SceneText};

use super::entry::{Changed, Entry, Opened, Step, Steps, VERSION, split_header};

#[derive(Default)]
pub(super) struct Work {
    pub time: u64,
    pub last_step: Option<String>,
    pub scenes: BTreeMap<u64, SceneWork>,
    pub edits: Vec<Step>,
    pub play_edits: Vec<Step>,
    /// Reading ended before the file did.
    pub is_damaged: bool,
}

/// One scene. Its text is parsed only when it is recovered, so that listing stays quick.
pub(super) struct SceneWork {
    pub start: Opened,
    deltas: Vec<Delta>,
}

impl Work {
    /// Reads up to the first entry that is not sound. Only a later version is refused.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let mut work = Self::default();
        let mut rest = match split_header(bytes) {
            Some((VERSION, entries)) => Some(entries),
            Some((newer, _)) if newer > VERSION => {
                return Err(format!(
                    "it has version {newer}, and this editor reads version {VERSION}"
                ));
            }
            _ => None,
        };
        while let Some(bytes) = rest.filter(|it| !it.is_empty()) {
            let entry = Entry::read(bytes).filter(|(entry, _)| work.can_follow(entry));
            rest = entry.map(|(entry, rest)| {
                work.follow(entry);
                rest
            });
        }
        work.is_damaged = rest.is_none();
        Ok(work)
    }

    fn can_follow(&self, entry: &Entry) -> bool {
        let is_open = |scene: u64| {
            entry.opened.iter().any(|it| it.scene == scene)
                || (self.scenes.contains_key(&scene) && !entry.closed.contains(&scene))
        };
        let fits = |change: &Option<Steps>, list: &[Step]| {
            change.as_ref().is_none_or(|it| it.keep <= list.len())
        };
        entry.changed.iter().all(|it| is_open(it.scene))
            && fits(&entry.edits, &self.edits)
            && fits(&entry.play_edits, &self.play_edits)
    }

    fn follow(&mut self, entry: Entry) {
        self.time = entry.time;
        self.last_step = entry.step;
        for scene in entry.closed {
            self.scenes.remove(&scene);
        }
        for start in entry.opened {
            let deltas = Vec::new();
            self.scenes.insert(start.scene, SceneWork { start, deltas });
        }
        for Changed { scene, delta } in entry.changed {
            if let Some(scene) = self.scenes.get_mut(&scene) {
                scene.deltas.push(delta);
            }
        }
        for (change, list) in [
            (entry.edits, &mut self.edits),
            (entry.play_edits, &mut self.play_edits),
        ] {
            if let Some(Steps { keep, add }) = change {
                list.truncate(keep);
                list.extend(add);
            }
        }
    }

    /// One entry that adds up to the same.
    pub fn into_entry(self) -> Entry {
        let all = |add| Some(Steps { keep: 0, add });
        let mut entry = Entry {
            time: self.time,
            step: self.last_step,
            edits: all(self.edits),
            play_edits: all(self.play_edits),
            ..Entry::default()
        };
        for (scene, SceneWork { start, deltas }) in self.scenes {
            entry.opened.push(start);
            let changes = deltas.into_iter().map(|delta| Changed { scene, delta });
            entry.changed.extend(changes);
        }
        entry
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.edits.iter().chain(&self.play_edits)
    }

    /// Whether recovering it would bring anything back.
    pub fn is_recoverable(&self) -> bool {
        !self.scenes.is_empty() || self.steps().any(|it| !it.sets.is_empty())
    }

    /// The labels of the steps that cannot be repeated in full.
    pub fn lost(&self) -> Vec<String> {
        let lost = self.steps().filter(|it| !it.complete);
        lost.map(|it| it.label.clone()).collect()
    }
}

impl SceneWork {
    /// Its path, or "Untitled".
    pub fn name(&self) -> &str {
        self.start.path.as_deref().unwrap_or("Untitled")
    }

    /// The file that Save would have written, and whether every delta went into it.
    pub fn to_bytes(&self) -> (Vec<u8>, bool) {
        let Ok(start) = SceneText::from_bytes(&self.start.text) else {
            return (self.start.text.clone(), false);
        };
        let follow = |deltas: &[Delta]| {
            let mut deltas = deltas.iter().enumerate();
            deltas.try_fold(start.clone(), |text, (at, it)| it.apply(text).or(Err(at)))
        };
        match follow(&self.deltas) {
            Ok(text) => (text.to_bytes(), true),
            Err(at) => {
                let text = follow(&self.deltas[..at]).unwrap_or(start);
                (text.to_bytes(), false)
            }
        }
    }
}
