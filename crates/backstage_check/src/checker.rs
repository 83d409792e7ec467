//! The files of one game, and what is wrong in them.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    fs,
    path::Path,
    sync::Arc,
};

use backstage_format::files::{ASSET_EXTENSIONS, split_label};
use backstage_format::{
    MAX_FILE_BYTES, Problem, SceneText,
    expansion::{File, Prefab, Prefabs, expand},
    names::{normal_path, suggestion},
    schema::Schema,
};

use crate::{
    Content, Finding, Layout, Severity, content::Gatherer, lookup::Types, schema_file, settings,
};

const KINDS: [&str; 4] = [".scene.ron", ".prefab.ron", ".world.ron", ".tweaks.ron"];

/// Reads a game's files against its schema.
pub struct Checker<'a> {
    layout: Layout,
    pub(crate) types: Types,
    doubts: &'a dyn Fn(&str) -> bool,
    paths: BTreeSet<String>,
    files: RefCell<HashMap<String, Result<Arc<File<()>>, Problem>>>,
    prefabs: RefCell<Prefabs<()>>,
    /// What is wrong outside the asset folder.
    findings: Vec<Finding>,
}

fn beside(severity: Severity, file: &Path, problem: &Problem) -> Finding {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    Finding::new(severity, problem, &file.to_string_lossy())
}

impl<'a> Checker<'a> {
    /// One with the schema that the game has exported. Without that, it checks all but the types and says so.
    pub fn new(layout: &Layout) -> Self {
        let (schema, complaint) = match schema_file::read(&layout.schema) {
            Ok(Some(schema)) => (schema, None),
            Ok(None) => {
                let why = "there is no schema yet, so values, and the asset paths in them, are not checked; choose Project > Export schema in the editor";
                (
                    Schema::default(),
                    Some((Severity::Warning, Problem::new(why))),
                )
            }
            Err(problem) => (Schema::default(), Some((Severity::Error, problem))),
        };
        let mut checker = Self::with_schema(layout, schema);
        checker
            .findings
            .extend(complaint.map(|it| beside(it.0, &layout.schema, &it.1)));
        checker
    }

    /// One with this schema.
    pub fn with_schema(layout: &Layout, schema: Schema) -> Self {
        let mut findings = Vec::new();
        let walked = layout.walk(&mut |path, why| {
            let problem = Problem::new(format!("{why}, so it cannot be loaded and is not shipped"));
            findings.push(beside(Severity::Warning, path, &problem));
        });
        let paths = walked.unwrap_or_else(|error| {
            findings.push(beside(
                Severity::Error,
                &layout.assets,
                &Problem::new(error.to_string()),
            ));
            Vec::new()
        });
        Self {
            layout: layout.clone(),
            types: Types::new(schema),
            doubts: &|_| false,
            paths: paths.into_iter().collect(),
            files: RefCell::default(),
            prefabs: RefCell::default(),
            findings,
        }
    }

    /// Has it pass over the types that the schema is out of date on. `is_outdated` gets a full name,
    /// or a file's name for a type that the schema lacks.
    #[must_use]
    pub fn doubting(mut self, is_outdated: &'a dyn Fn(&str) -> bool) -> Self {
        self.doubts = is_outdated;
        self
    }

    /// Has a text stand for a file, such as one with unsaved edits.
    pub fn set_text(&mut self, path: &str, text: SceneText) {
        self.paths.insert(path.to_owned());
        self.files
            .get_mut()
            .insert(path.to_owned(), Ok(Arc::new(File::new(path, text, ()))));
    }

    /// The asset paths of all files, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    pub(crate) fn is_outdated(&self, ty: &str) -> bool {
        self.types.schema.types.is_empty() || (self.doubts)(ty)
    }

    /// The file that an asset path names. Case counts, as it does on some of the systems that a game ships to.
    pub(crate) fn find_file(&self, path: &str) -> Result<String, String> {
        let file = split_label(path).0;
        if file.is_empty() {
            return Err("the asset path is empty; write `Default` for no asset".to_owned());
        }
        let depth = file.split('/').try_fold(0_usize, |depth, part| match part {
            ".." => depth.checked_sub(1),
            "" | "." => Some(depth),
            _ => Some(depth + 1),
        });
        match file.split_once("://") {
            // Only the game knows what its other sources hold.
            Some((source, _)) if !source.starts_with("http") => return Ok(file.to_owned()),
            _ if depth.is_some()
                && !file.starts_with('/')
                && !file.split('/').next().is_some_and(|it| it.contains(':')) => {}
            _ => {
                return Err(format!(
                    "`{path}` is outside the asset folder; move the file there, and use a path relative to it"
                ));
            }
        }
        let file = normal_path(file);
        if !self.paths.contains(&file) {
            let hint = suggestion(
                &file,
                self.paths()
                    .take(20_000)
                    .filter(|it| it.len().abs_diff(file.len()) < 4),
            );
            return Err(format!(
                "there is no file `{file}` in the asset folder{hint}"
            ));
        }
        Ok(file)
    }

    fn file(&self, path: &str) -> Result<Arc<File<()>>, Problem> {
        let path = self.find_file(path).map_err(Problem::new)?;
        let read = || {
            let place = self.layout.assets.join(&path);
            if fs::metadata(&place).is_ok_and(|it| it.len() > MAX_FILE_BYTES as u64) {
                return Err(Problem::new(
                    backstage_format::FormatErrorKind::TooLarge.to_string(),
                ));
            }
            let bytes = fs::read(place).map_err(|it| Problem::new(it.to_string()))?;
            Ok(Arc::new(File::new(&path, SceneText::from_vec(bytes)?, ())))
        };
        self.files
            .borrow_mut()
            .entry(path.clone())
            .or_insert_with(read)
            .clone()
    }

    /// For a file that another names. What is wrong inside it is reported where it is checked itself.
    fn named_file(&self, path: &str) -> Result<Arc<File<()>>, Problem> {
        self.find_file(path).map_err(Problem::new)?;
        self.file(path)
            .map_err(|it| Problem::new(it.or_in_file(Some(path)).to_string()))
    }

    fn prefab(&self, path: &str) -> Result<Arc<Prefab<()>>, Problem> {
        Prefab::find(
            &mut self.prefabs.borrow_mut(),
            &mut |it| self.named_file(it),
            path,
        )
    }

    /// What a file brings, and what is wrong with it.
    pub fn read(&self, path: &str) -> Content {
        let (mut problems, name) = (Vec::new(), path.to_lowercase());
        let file = self.file(path).map_err(|it| problems.push(it)).ok();
        let prefab = file
            .as_ref()
            .filter(|_| name.ends_with(".prefab.ron"))
            .map(|_| self.prefab(path));
        let parts = match (&file, &prefab) {
            (_, Some(Ok(prefab))) => {
                (
                    problems.extend(prefab.problems.clone()),
                    prefab.parts.clone(),
                )
                    .1
            }
            (_, Some(Err(problem))) => (problems.push(problem.clone()), Vec::new()).1,
            (Some(file), None) => expand(&file.text, |_, it| self.prefab(it), &mut problems),
            (None, None) => Vec::new(),
        };
        let mut gatherer = Gatherer::new(self, path);
        if let Some(File { text, .. }) = file.as_deref() {
            gatherer.entities(path, text, &parts, name.ends_with(".tweaks.ron"));
            match text
                .world()
                .filter(|_| prefab.is_none())
                .map(|it| self.named_file(it))
            {
                Some(Ok(world)) => gatherer.resources(&world.path, &world.text),
                Some(Err(problem)) => problems.push(problem),
                None => {}
            }
            if prefab.is_none() {
                gatherer.resources(path, text);
            }
            if !KINDS.iter().any(|it| name.ends_with(it)) {
                gatherer.asset(path, text);
            }
        }
        gatherer.report_all(path, problems);
        gatherer.content
    }

    /// The scene that the project starts with, if it names one that is there, or else why not.
    pub fn start_scene(&self) -> Result<Option<String>, Finding> {
        let find = |it: String| match it.to_lowercase().ends_with(KINDS[0]) {
            true => self.find_file(&it),
            false => Err(format!("`{it}` is no `*.scene.ron`")),
        };
        let found = settings::read(&self.layout.settings).and_then(|it| {
            let found = it.start_scene.map(|(path, location)| {
                find(path).map_err(|why| {
                    Problem::new(format!("the start scene: {why}")).in_file(None, Some(location))
                })
            });
            found.transpose()
        });
        found.map_err(|it| beside(Severity::Error, &self.layout.settings, &it))
    }

    /// What is wrong in all files: errors first, and each once.
    pub fn check_all(&self) -> Vec<Finding> {
        let own = self
            .types
            .schema
            .assets
            .values()
            .flatten()
            .map(|it| format!(".{it}"));
        let endings: Vec<_> = KINDS
            .into_iter()
            .map(String::from)
            // The syntax of the editor's own asset files can be checked though no schema names them.
            .chain(ASSET_EXTENSIONS.map(|it| format!(".{it}")))
            .chain(own)
            .collect();
        let files = self
            .paths()
            .filter(|it| endings.iter().any(|end| it.to_lowercase().ends_with(end)));
        let is_ours = |path: &&str| {
            KINDS.iter().any(|it| path.to_lowercase().ends_with(it))
                || self.file(path).is_ok()
                || !fs::read(self.layout.assets.join(path))
                    .is_ok_and(|it| backstage_format::files::is_foreign(&it))
        };
        let found = files.filter(is_ours).flat_map(|it| self.read(it).findings);
        let unknown = settings::read(&self.layout.settings)
            .unwrap_or_default()
            .unknown;
        Finding::distinct(
            found
                .chain(
                    unknown
                        .iter()
                        .map(|it| beside(Severity::Warning, &self.layout.settings, it)),
                )
                .chain(self.findings.clone())
                .chain(self.start_scene().err()),
        )
    }
}
