//! One thing that is wrong, and how it is shown.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use backstage_format::{Location, Problem};

/// How bad a [`Finding`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Something would be missing from the game.
    Error,
    /// It loads, though perhaps not as it was meant.
    Warning,
}

/// Something that is wrong, with its place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Finding {
    /// How bad it is.
    pub severity: Severity,
    /// An asset path, or the absolute path of a file beside the asset folder.
    pub file: String,
    /// The line and column.
    pub location: Option<Location>,
    /// What is wrong, and how to fix it.
    pub message: String,
    /// The id of the record.
    pub record: Option<String>,
}

impl Finding {
    /// A problem, which is in `file` unless it names another.
    pub fn new(severity: Severity, problem: &Problem, file: &str) -> Self {
        Self {
            severity,
            file: problem.file().unwrap_or(file).to_owned(),
            location: problem.location(),
            message: problem.message().to_owned(),
            record: problem.record().map(String::from),
        }
    }

    /// Errors first, and each once: what is wrong in a prefab is found in each of its instances.
    pub fn distinct(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut all = Vec::from_iter(all);
        all.sort();
        all.dedup_by(|a, b| (&a.file, a.location, &a.message) == (&b.file, b.location, &b.message));
        all
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Where its file is.
    pub fn path(&self, assets: &Path) -> PathBuf {
        assets.join(&self.file)
    }

    /// As rustc would show it, with its line of the file.
    pub fn render(&self, assets: &Path) -> String {
        let path = self.path(assets);
        let here = std::env::current_dir().unwrap_or_default();
        let shown = path
            .strip_prefix(&here)
            .or_else(|_| path.strip_prefix("."))
            .unwrap_or(&path)
            .to_string_lossy();
        let level = if self.is_error() { "error" } else { "warning" };
        let text = fs::read(&path)
            .ok()
            .and_then(|it| backstage_format::decode(&it).ok())
            .unwrap_or_default();
        let line = self
            .location
            .and_then(|it| Some((it, text.lines().nth(it.line.checked_sub(1)?)?)));
        let title = format!("{level}: {}", self.message);
        let Some((
            Location {
                line: number,
                column,
            },
            line,
        )) = line
        else {
            return printable(&format!("{title}\n--> {shown}"));
        };
        let gap = " ".repeat(number.to_string().len());
        let [excerpt, marks] = underlined(line, column);
        printable(&format!(
            "{title}\n{gap}--> {shown}:{number}:{column}\n{gap} |\n{number} | {excerpt}\n{gap} | {marks}"
        ))
    }
}

/// A file's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n', "\u{fffd}")
}

/// The part of a line around a column, and marks under the word or the string that starts there.
fn underlined(line: &str, column: usize) -> [String; 2] {
    const MOST_EACH_WAY: usize = 70;
    let start = line.char_indices().nth(column.saturating_sub(1));
    let (before, rest) = line.split_at(start.map_or(line.len(), |it| it.0));
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(MOST_EACH_WAY))..];
    let rest = &rest[..rest.floor_char_boundary(MOST_EACH_WAY)];
    let end = match rest.strip_prefix('"') {
        Some(inner) => inner.find('"').map(|it| it + 2),
        None => rest.find(|it: char| !it.is_alphanumeric() && !"_.-".contains(it)),
    };
    let marks = "^".repeat(rest[..end.unwrap_or(rest.len())].chars().count().max(1));
    let [before, rest] = [before, rest].map(|it| it.replace('\t', "    "));
    [
        format!("{before}{rest}"),
        " ".repeat(before.chars().count()) + &marks,
    ]
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Problem::new(&self.message)
            .in_file(Some(&self.file), self.location)
            .fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marks_stand_under_their_word_also_after_a_tab_and_in_a_long_line() {
        assert_eq!(
            underlined("\té: \"a b\",", 5),
            ["    é: \"a b\",", "       ^^^^^"]
        );
        assert_eq!(underlined("(", 9), ["(", " ^"]);
        let [excerpt, marks] = underlined(&format!("{0} post {0}", "é".repeat(500)), 502);
        assert!(
            excerpt.len() <= 140
                && excerpt
                    .chars()
                    .skip(marks.len() - 4)
                    .take(4)
                    .eq("post".chars())
        );
    }
}
