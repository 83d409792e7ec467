//! One thing that is wrong, and how it is shown.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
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
        let level = if self.is_error() {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let title = level.primary_title(&self.message);
        let text = fs::read(&path)
            .ok()
            .and_then(|it| backstage_format::decode(&it).ok())
            .unwrap_or_default();
        let line = self
            .location
            .and_then(|it| Some((it, text.lines().nth(it.line.checked_sub(1)?)?)));
        let group = match line {
            Some((
                Location {
                    line: number,
                    column,
                },
                line,
            )) => {
                let start = line
                    .char_indices()
                    .nth(column.saturating_sub(1))
                    .map_or(line.len(), |it| it.0);
                let rest = &line[start..];
                let end = match rest.strip_prefix('"') {
                    Some(inner) => inner.find('"').map(|it| it + 2),
                    None => rest.find(|it: char| !it.is_alphanumeric() && !"_.-".contains(it)),
                };
                let span = start..start + end.unwrap_or(rest.len());
                let snippet = Snippet::source(line).line_start(number).path(shown);
                title.element(snippet.annotation(AnnotationKind::Primary.span(span)))
            }
            None => title.element(Origin::path(shown)),
        };
        Renderer::plain().render(&[group])
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Problem::new(&self.message)
            .in_file(Some(&self.file), self.location)
            .fmt(f)
    }
}
