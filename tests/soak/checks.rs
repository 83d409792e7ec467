//! What has to hold, whatever the monkey does.

use std::{
    collections::{HashMap, HashSet},
    fs,
};

use backstage_core::{
    asset_folder::AssetFolder,
    guard::LastPanic,
    logs::{Log, LogFilter, LogView},
    state::Mode,
};
use backstage_undo::{DocumentId, Documents, History};
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

/// How the last line of a run that has passed begins.
pub const SUMMARY: &str = "passed";
/// What the editor is right to say of the scenes that a monkey makes.
const MISTAKES: [&str; 4] = [
    "is gone from its prefab",
    "the scene has no entity with the id",
    "the override is kept",
    "cannot be baked",
];
/// The manual's caps on the history, rewind, thumbnails and the console.
const CAPS_IN_MIB: usize = 256 + 256 + 32 + 20;

#[derive(Default)]
pub struct Checks {
    errors_seen: u64,
    /// The text of each open file before the first step of the history.
    first_texts: HashMap<DocumentId, String>,
    /// The same for those on disk, by their paths. Moving a file rewrites others that are not open.
    first_files: HashMap<String, String>,
    /// The files that no undo leads back to a known text: a step has made them, or a step that also changed a closed file has gone with that.
    unknown: HashSet<DocumentId>,
    files_before_step: Vec<String>,
    steps_undone: usize,
    /// The process's memory after each round.
    mebibytes: Vec<usize>,
}

fn texts(world: &World) -> HashMap<DocumentId, String> {
    let documents = world.resource::<Documents>().iter();
    documents
        .map(|(id, it)| (id, it.text().to_string()))
        .collect()
}

#[track_caller]
fn assert_texts(
    world: &World,
    expected: &HashMap<DocumentId, String>,
    files: &HashMap<String, String>,
    when: &str,
) {
    for (id, text) in texts(world) {
        let path = world.resource::<Documents>()[id].path();
        if path.and_then(|it| files.get(it)) == Some(&text) {
            continue;
        }
        if let Some(expected) = expected.get(&id).filter(|it| **it != text) {
            let same = text
                .lines()
                .zip(expected.lines())
                .take_while(|(a, b)| a == b)
                .count();
            let excerpt = |it: &str| {
                Vec::from_iter(it.lines().skip(same.saturating_sub(3)).take(8)).join("\n")
            };
            let title = world.resource::<Documents>()[id].title();
            println!("{title} was\n{expected}\n{title} is\n{text}");
            panic!(
                "after {when}, {title} has\n{}\nin place of\n{}",
                excerpt(&text),
                excerpt(expected)
            );
        }
    }
}

impl Checks {
    /// Nothing has panicked, and the log has no error but the notices with which the editor refuses.
    pub fn after_frame(&mut self, world: &World) {
        if let Some(LastPanic(panic)) = world.get_resource() {
            panic!("the editor has caught a panic: {panic}");
        }
        let log = world.resource::<Log>();
        if std::mem::replace(&mut self.errors_seen, log.errors_ever()) == self.errors_seen {
            return;
        }
        let (mut errors, mut filter) = (LogView::default(), LogFilter::default());
        (filter.levels, filter.target) =
            ([true, false, false, false, false], "-notices".to_owned());
        errors.refresh(log, &filter);
        let mut errors = errors.entries(log, 0..errors.len()).into_iter();
        if let Some(error) =
            errors.find(|it| !MISTAKES.iter().any(|words| it.line.message.contains(words)))
        {
            for (_, document) in world.resource::<Documents>().iter() {
                println!("{} is\n{}", document.title(), document.text());
            }
            panic!(
                "{} has logged an error: {}",
                error.line.target, error.line.message
            );
        }
    }

    /// Keeps up with the files that have been opened, and with a history that has begun anew.
    pub fn before_step(&mut self, world: &World) {
        let is_fresh =
            world.resource::<History>().position() == 0 && !Mode::of(world).has_checkpoint;
        let known = self.first_texts.len();
        (self.first_texts).retain(|id, _| world.resource::<Documents>().get(*id).is_some());
        if self.first_texts.len() < known && world.resource::<History>().has_dropped_steps() {
            self.unknown.extend(self.first_texts.drain().map(|it| it.0));
        }
        let folder = world.resource::<AssetFolder>();
        let files = std::mem::replace(&mut self.files_before_step, folder.files());
        if is_fresh {
            let editable = self
                .files_before_step
                .iter()
                .filter(|it| it.ends_with(".ron"));
            let read =
                |it: &String| Some((it.clone(), fs::read_to_string(folder.locate(it)).ok()?));
            self.first_files = editable.filter_map(read).collect();
        }
        for (id, document) in world.resource::<Documents>().iter() {
            let first = match document.path() {
                _ if is_fresh => document.text().to_string(),
                _ if self.first_texts.contains_key(&id) || self.unknown.contains(&id) => continue,
                Some(path) if !files.iter().any(|it| it == path) => {
                    self.unknown.insert(id);
                    continue;
                }
                // One step can open a file and edit it.
                Some(path) if document.is_unsaved() || Mode::of(world).has_checkpoint => {
                    fs::read_to_string(folder.locate(path)).unwrap()
                }
                _ => document.text().to_string(),
            };
            self.first_texts.insert(id, first);
        }
    }

    /// Undoing all gives back the first text of each file, redoing all the last, and so on.
    pub fn undo_all(&mut self, world: &mut World) {
        self.before_step(world);
        let (last_texts, last) = (texts(world), world.resource::<History>().position());
        for (position, step) in (1..=last).zip(world.resource::<History>().list()) {
            println!("  {position}: {}", step.label);
        }
        self.steps_undone += last;
        let (first_texts, first_files) = (self.first_texts.clone(), self.first_files.clone());
        let (first, no_files) = ((0, &first_texts, &first_files, "undoing all"), default());
        'goals: for (goal, texts, files, when) in
            [first, (last, &last_texts, &no_files, "redoing all"), first]
        {
            while let now = world.resource::<History>().position()
                && now != goal
            {
                let position = if now < goal { now + 1 } else { now - 1 };
                println!("  to position {position}");
                match world.run_action("history.jump", json!({ "position": position })) {
                    // Undoing a move never replaces what has been saved under the old name since.
                    Err(it) if goal == 0 && it.to_string().contains("that name is taken") => {
                        continue 'goals;
                    }
                    result => _ = result.unwrap(),
                }
                self.after_frame(world);
            }
            assert_texts(world, texts, files, when);
        }
    }

    pub fn weigh(&mut self) {
        let now = memory_stats::memory_stats().unwrap().physical_mem >> 20;
        self.mebibytes.push(now);
        let first = self.mebibytes[0];
        assert!(
            now <= first + CAPS_IN_MIB,
            "memory has grown past the caps: {:?}",
            self.mebibytes
        );
    }

    pub fn sum_up(&self, steps: usize) {
        let (memory, undone) = (&self.mebibytes, self.steps_undone);
        let [first, middle, last] = [0, memory.len() / 2, memory.len() - 1].map(|it| memory[it]);
        println!(
            "\n{SUMMARY} {steps} steps and undid {undone}, in {first}, {middle} and {last} MiB after the first round, the middle one and the last"
        );
    }
}
