//! The game as a project. Cargo is real, and the game that it builds is too small to need Bevy.

mod building;
mod relaunch;
mod settings;

use std::{fs, path::PathBuf, process::Command};

use backstage_project::RunningProgram;
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{extend::*, json};
use tempfile::TempDir;

use crate::common::*;

const MANIFEST: &str = r#"
[package]
name = "tiny-jam"
version = "0.3.0"
edition = "2024"
[features]
default = ["music"]
music = []
cheats = []
[dependencies]
helper = { path = "helper" }
[workspace]
"#;
const MAIN: &str = r#"fn main() {
    print!("first {} {} {} {}", cfg!(feature = "music"), cfg!(feature = "cheats"), helper::IS_LOUD, cfg!(debug_assertions));
}"#;

struct Folder(TempDir);

/// The parameters of each Restart, which here does not replace the process.
#[derive(Resource, Default)]
struct Restarts(Vec<serde_json::Value>);

impl Folder {
    fn empty() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("a game's $folder ")
                .tempdir()
                .unwrap(),
        )
    }

    /// With a program that was built with `arguments`.
    fn built(arguments: &[&str]) -> Self {
        let folder = Self::empty();
        folder.write("Cargo.toml", MANIFEST);
        folder.write("src/main.rs", MAIN);
        folder.write(
            "helper/Cargo.toml",
            "[package]\nname = \"helper\"\nedition = \"2024\"\n[features]\nloud = []",
        );
        folder.write(
            "helper/src/lib.rs",
            r#"pub const IS_LOUD: bool = cfg!(feature = "loud");"#,
        );
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--quiet", "--release", "--target-dir", "out"])
            .args(arguments);
        assert!(
            cargo
                .current_dir(folder.0.path())
                .status()
                .unwrap()
                .success()
        );
        folder
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_default()
    }

    fn program(&self) -> PathBuf {
        self.path(&format!(
            "out/release/tiny-jam{}",
            std::env::consts::EXE_SUFFIX
        ))
    }

    fn output(&self) -> String {
        String::from_utf8(Command::new(self.program()).output().unwrap().stdout).unwrap()
    }

    fn launch(&self, more: impl FnOnce(&mut App)) -> Harness {
        let mut editor = Harness::builder().in_folder(self.0.path()).start(|app| {
            app.add_plugins(game)
                .init_resource::<Restarts>()
                .insert_resource(RunningProgram(self.program()));
            more(app);
        });
        editor.add_action(Action::new(
            "editor.restart",
            "Restart",
            |world, params: serde_json::Value| {
                world.resource_mut::<Restarts>().0.push(params);
                Ok(())
            },
        ));
        editor.press(KeyCode::F1);
        editor
    }

    /// Names a code editor that writes down its arguments.
    #[cfg(unix)]
    fn with_code_editor(self) -> Self {
        self.write(
            "edit.sh",
            "printf '%s\\n' \"$@\" > \"$0.part\" && mv \"$0.part\" \"$0.txt\"",
        );
        let command = format!(
            "sh \"{}\" --at {{line}}:{{column}} {{file}}",
            self.path("edit.sh").display()
        );
        self.write(
            ".backstage/preferences.ron",
            &format!("(version: 1, pages: {{\"Code\": (editor: {command:?})}})"),
        );
        self
    }

    #[cfg(unix)]
    #[track_caller]
    fn assert_opened(&self, editor: &mut Harness, file: &str, place: &str) {
        editor.wait_for("the code editor", |_| self.path("edit.sh.txt").exists());
        assert_eq!(
            self.read("edit.sh.txt"),
            format!("--at\n{place}\n{}\n", self.path(file).display())
        );
        fs::remove_file(self.path("edit.sh.txt")).unwrap();
    }
}

fn wait_to_show(editor: &mut Harness, text: &str) {
    editor.wait_for(text, |world| {
        backstage_testing::widgets(world)
            .iter()
            .any(|it| it.label.contains(text))
    });
    editor.frames(2);
}

#[cfg(unix)]
#[test]
fn the_panel_shows_what_cargo_knows_and_opens_a_file_of_any_name() {
    let folder = Folder::built(&["--features", "cheats"]).with_code_editor();
    let odd = "src/-a \"b\" $(c) {line}.rs";
    folder.write(odd, "");
    folder.write("assets/levels/one.scene.ron", LEVEL);
    let mut editor = folder.launch(|_| {});
    editor.menu("Project", "Project");
    wait_to_show(&mut editor, "tiny-jam");
    for heading in ["Workspace", "Features", "Targets"] {
        editor.click(heading);
    }
    assert!(
        ["cheats", "music", "helper", "Cargo.toml", "main.rs"]
            .iter()
            .all(|it| editor.shows(it))
    );
    editor.double_click(&odd[4..]);
    folder.assert_opened(&mut editor, odd, "1:1");
    editor.double_click("levels/one");
    assert_eq!(editor.text(), LEVEL);
    assert!(
        refusal(&mut editor, "source.open", json!({ "file": "gone.rs" }))
            .contains("no file `gone.rs`")
    );
}

#[cfg(unix)]
#[test]
fn a_log_line_opens_at_its_line() {
    let folder = Folder::empty().with_code_editor();
    folder.write(file!(), "");
    let mut editor = folder.launch(|_| {});
    let speaker = editor
        .world()
        .resource::<backstage_core::logs::Log>()
        .speaker("test");
    let line = (speaker.speak(|| warn!("The door is stuck")), line!()).1;
    editor.act("panel.console", json!({}));
    let row = backstage_testing::widgets(editor.world_mut())
        .into_iter()
        .find(|it| it.label.contains("The door is stuck"));
    editor.click_at(row.unwrap().rect.center());
    editor.click("Open in code editor");
    folder.assert_opened(&mut editor, file!(), &format!("{line}:1"));
}

#[test]
fn without_sources_the_panel_says_so_and_the_rest_works() {
    let folder = Folder::empty();
    folder.write("assets/one.scene.ron", LEVEL);
    let mut editor = folder.launch(|_| {});
    editor.act("panel.project", json!({}));
    wait_to_show(&mut editor, "No sources: there is no Cargo.toml");
    editor.double_click("one");
    assert_eq!(editor.text(), LEVEL);
    editor.ctrl(KeyCode::KeyB);
    wait_to_show(&mut editor, "Not built: there is no Cargo.toml");
    assert!(editor.world().resource::<Restarts>().0.is_empty());
}

#[test]
fn the_problems_panel_follows_the_disk_and_unsaved_edits() {
    let mut editor = open_level();
    editor.menu("Project", "Problems");
    wait_to_show(&mut editor, "no component `FromAnotherBranch`");
    editor.click("Select entity");
    assert_eq!(editor.selected(), ["Lamp"]);
    editor.act("entity.delete", json!({}));
    wait_to_show(&mut editor, "No problems");
    editor.write(
        "other.prefab.ron",
        r#"(version: 1, entities: [(id: "a", components: {"Sprite": (image: "gone.png")})])"#,
    );
    wait_to_show(&mut editor, "no file `gone.png`");
    assert_eq!(editor.act("project.check", json!({}))[0]["column"], 66);
}

#[test]
fn a_schema_is_written_when_asked_for_and_then_kept_up_to_date() {
    let folder = Folder::empty();
    let mut editor = folder.launch(|_| {});
    assert!(!folder.path("backstage.schema.json").exists());
    editor.menu("Project", "Export schema");
    let schema = folder.read("backstage.schema.json");
    assert!(
        schema.contains("\n\"editor::common::Health\":\"plain\"")
            && !schema.contains("backstage_gizmos")
            && !schema.contains("egui")
    );
    folder.write("backstage.schema.json", "<<<<<<< ours");
    folder.launch(|_| {});
    assert!(folder.read("backstage.schema.json") == schema);
    folder.write("backstage.schema.json", r#"{"version":2}"#);
    folder.launch(|_| {});
    assert_eq!(folder.read("backstage.schema.json"), r#"{"version":2}"#);
}

#[test]
fn an_image_and_a_shader_reload_when_their_files_change_also_with_the_editor_closed() {
    let mut editor = Harness::builder().reloading_assets().start(game);
    editor.press(KeyCode::F1);
    let paint = |editor: &Harness, width| {
        image::RgbaImage::new(width, 1)
            .save(editor.assets().join("a.png"))
            .unwrap()
    };
    paint(&editor, 1);
    editor.write("a.wgsl", "// one");
    let (picture, shader): (Handle<Image>, Handle<Shader>) = (
        editor.world().load_asset("a.png"),
        editor.world().load_asset("a.wgsl"),
    );
    let has = |width, source: &'static str| {
        let ids = (picture.id(), shader.id());
        move |world: &mut World| {
            world
                .resource::<Assets<Image>>()
                .get(ids.0)
                .is_some_and(|it| it.width() == width)
                && world
                    .resource::<Assets<Shader>>()
                    .get(ids.1)
                    .is_some_and(|it| it.source.as_str() == source)
        }
    };
    editor.wait_for("both files", has(1, "// one"));
    editor.act("panel.assets", json!({}));
    wait_to_show(&mut editor, "a.wgsl");
    editor.press(KeyCode::F1);
    editor.frames(10);
    paint(&editor, 2);
    editor.write("a.wgsl", "// two");
    editor.wait_for("the reload", has(2, "// two"));
}
