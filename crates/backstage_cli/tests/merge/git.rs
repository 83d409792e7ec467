//! The `backstage` binary, and real git in a temporary repository.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use super::*;

const BACKSTAGE: &str = env!("CARGO_BIN_EXE_backstage");
const FILE: &str = "levels/Tom's $yard.scene.ron";

struct Repository(tempfile::TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        fs::create_dir(repository.path("levels")).unwrap();
        repository.git(&["init", "--initial-branch=ours"]);
        repository.git(&["config", "user.name", "Test"]);
        repository.git(&["config", "user.email", "test@example.invalid"]);
        repository
    }

    fn with_driver() -> Self {
        let repository = Self::new();
        assert!(
            repository
                .run(BACKSTAGE, &["merge", "--install"])
                .status
                .success()
        );
        repository
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Without the user's own configuration, and out of reach of any repository around this one.
    fn run(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Output {
        let mut command = Command::new(program.as_ref());
        for (name, _) in
            std::env::vars_os().filter(|it| it.0.as_encoded_bytes().starts_with(b"GIT_"))
        {
            command.env_remove(name);
        }
        (command.args(arguments).current_dir(self.path("levels")))
            .env("GIT_CONFIG_GLOBAL", self.path("no-such-file"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.0.path().parent().unwrap())
            .output()
            .unwrap()
    }

    #[track_caller]
    fn git(&self, arguments: &[&str]) {
        // `init` would otherwise make the repository in `levels`.
        let all = [&["-C", ".."], arguments].concat();
        let output = self.run("git", &all);
        assert!(output.status.success(), "{output:?}");
    }

    fn commit(&self, text: Option<&str>) {
        if let Some(text) = text {
            fs::write(self.path(FILE), text).unwrap();
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message=Edit"]);
    }

    /// Whether git merged two branches cleanly, the file after it, and what went to stderr.
    fn merge(&self, base: Option<&str>, ours: &str, theirs: &str) -> (bool, String, String) {
        // It keeps the folder there while no branch has the scene.
        fs::write(self.path("levels/notes.txt"), "").unwrap();
        self.commit(base);
        self.git(&["checkout", "-b", "theirs"]);
        self.commit(Some(theirs));
        self.git(&["checkout", "ours"]);
        self.commit(Some(ours));
        let output = self.run("git", &["merge", "--no-edit", "theirs"]);
        (
            output.status.success(),
            self.read(FILE),
            String::from_utf8(output.stderr).unwrap(),
        )
    }
}

#[test]
fn plain_git_merges_edits_of_different_entities_even_of_neighbours() {
    let edits: [fn(&str, &str) -> String; 3] = [
        |text, id| set(text, id, "Marker", "()"),
        |text, id| {
            with(
                text,
                &format!("id: \"{id}\","),
                &format!("id: \"{id}\",\n            locked: true,"),
            )
        },
        |text, id| {
            edit(text, |scene| {
                let mut record = scene.get(id).unwrap().clone();
                record.set_name(Some("Renamed"));
                scene.replace(record);
            })
        },
    ];
    for (first, second) in [("hero", "lamp"), ("door", "tree")] {
        for (ours, theirs) in edits
            .iter()
            .flat_map(|ours| edits.map(|theirs| (ours, theirs)))
        {
            let merged =
                Repository::new().merge(Some(BASE), &ours(BASE, first), &theirs(BASE, second));
            assert_eq!(
                (merged.0, merged.1),
                (true, theirs(&ours(BASE, first), second))
            );
        }
    }
    let (ours, theirs) = (delete(BASE, &["lamp"]), with(BASE, "[1, 2, 3]", "[4]"));
    let merged = Repository::new().merge(Some(BASE), &ours, &theirs);
    assert_eq!((merged.0, merged.1), (true, delete(&theirs, &["lamp"])));
}

#[test]
fn the_driver_joins_what_plain_git_cannot() {
    let ours = add(&with(BASE, "80.0", "1.0"), "a", None);
    let theirs = add(&with(BASE, "100.0", "2.0"), "b", None);
    assert!(!Repository::new().merge(Some(BASE), &ours, &theirs).0);
    let (is_clean, merged, _) = Repository::with_driver().merge(Some(BASE), &ours, &theirs);
    assert_eq!(
        (is_clean, merged),
        (true, add(&with(&ours, "100.0", "2.0"), "b", None))
    );

    let (is_clean, merged, _) =
        Repository::with_driver().merge(None, &add(BASE, "a", None), &add(BASE, "b", None));
    assert_eq!(
        (is_clean, &*ids(&merged)),
        (true, "hero lamp door tree a b")
    );
}

#[test]
fn a_conflict_stops_git_and_names_the_file_entity_and_field() {
    let repository = Repository::new();
    fs::write(
        repository.path(".gitattributes"),
        "*.ron conflict-marker-size=9",
    )
    .unwrap();
    repository.run(BACKSTAGE, &["merge", "--install"]);
    let (is_clean, merged, said) = repository.merge(
        Some(BASE),
        &with(BASE, "80.0", "1.0"),
        &with(BASE, "80.0", "2.0"),
    );
    assert!(
        !is_clean && merged.contains("\n<<<<<<<<< ours\n"),
        "{merged}"
    );
    assert!(
        said.contains(&format!("{FILE}: entity `hero` (Hero), `Health.current`")),
        "{said}"
    );
}

#[test]
fn a_broken_file_is_merged_line_by_line() {
    let theirs = with(BASE, "\"Tree\",", "\"Tree\" oops");
    let (is_clean, merged, said) =
        Repository::with_driver().merge(Some(BASE), &with(BASE, "80.0", "1.0"), &theirs);
    assert_eq!((is_clean, merged), (true, with(&theirs, "80.0", "1.0")));
    assert!(
        said.contains("their version cannot be read: line 40"),
        "{said}"
    );

    let (is_clean, merged, _) =
        Repository::with_driver().merge(Some(BASE), &with(BASE, "Tree", "Oak"), &theirs);
    assert!(
        !is_clean && merged.contains("Oak") && merged.contains("oops"),
        "{merged}"
    );
}

#[test]
fn git_merges_by_itself_once_the_driver_is_gone() {
    // A link, not a copy: a file that was just written may still be open in another test's child.
    let folder = tempfile::Builder::new()
        .prefix("it's 100%A ")
        .tempdir_in(env!("CARGO_TARGET_TMPDIR"))
        .unwrap();
    let program = folder
        .path()
        .join(Path::new(BACKSTAGE).file_name().unwrap());
    fs::hard_link(BACKSTAGE, &program).unwrap();
    let repositories = [Repository::new(), Repository::new()];
    for repository in &repositories {
        assert!(
            repository
                .run(&program, &["merge", "--install"])
                .status
                .success()
        );
    }
    let (ours, theirs) = (add(BASE, "a", None), add(BASE, "b", None));
    assert!(repositories[0].merge(Some(BASE), &ours, &theirs).0);
    drop(folder);
    let (is_clean, merged, _) = repositories[1].merge(Some(BASE), &ours, &theirs);
    assert!(
        !is_clean && merged.contains("\"a\"") && merged.contains("\"b\""),
        "{merged}"
    );
}

#[test]
fn installing_keeps_other_attributes_and_can_be_repeated() {
    let repository = Repository::new();
    fs::write(
        repository.path(".gitattributes"),
        "*.png binary\r\n*.world.ron text merge=backstage",
    )
    .unwrap();
    for _ in 0..2 {
        assert!(
            repository
                .run(BACKSTAGE, &["merge", "--install"])
                .status
                .success()
        );
        assert_eq!(
            repository.read(".gitattributes"),
            "*.png binary\r\n*.world.ron text merge=backstage\r\n*.scene.ron merge=backstage\r\n\
             *.prefab.ron merge=backstage\r\n*.tweaks.ron merge=backstage\r\n\
             *.material.ron merge=backstage\r\n"
        );
    }
}

#[test]
fn mistakes_are_explained_and_change_nothing() {
    let repository = Repository::new();
    fs::remove_dir_all(repository.path(".git")).unwrap();
    fs::write(repository.path("levels/ours"), BASE).unwrap();
    for (arguments, expected) in [
        (&["merge", "--install"][..], "`git rev-parse` failed"),
        (&["merge", "ours", "ours", "gone"], "cannot read `gone`"),
        (&["merge", "ours"], "<THEIRS>"),
        (&["merge", "--install", "ours"], "cannot be used with"),
    ] {
        let output = repository.run(BACKSTAGE, arguments);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && said.contains(expected),
            "{said}"
        );
    }
    assert_eq!(repository.read("levels/ours"), BASE);
    assert!(!repository.path(".gitattributes").exists());
}
