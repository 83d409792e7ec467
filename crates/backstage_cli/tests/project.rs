//! `backstage new`, `check` and `build`, the last with real cargo on a game that is too small to need Bevy.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const SCHEMA: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/typed/backstage.schema.json"
);
const MANIFEST: &str = r#"
[package]
name = "jam"
edition = "2024"
[features]
default = ["dev", "music"]
dev = ["tools"]
tools = ["dep:bevy_backstage"]
music = []
[dependencies]
bevy_backstage = { path = "editor", optional = true }
[workspace]
"#;
const MAIN: &str =
    r#"fn main() { print!("{} {}", cfg!(feature = "tools"), cfg!(feature = "music")); }"#;

struct Game(tempfile::TempDir);

impl Game {
    fn new() -> Self {
        let game = Self(
            tempfile::Builder::new()
                .prefix("a game's $folder ")
                .tempdir()
                .unwrap(),
        );
        game.write("Cargo.toml", MANIFEST);
        game.write("src/main.rs", MAIN);
        game.write(
            "editor/Cargo.toml",
            "[package]\nname = \"bevy_backstage\"\nedition = \"2024\"",
        );
        game.write("editor/src/lib.rs", "");
        game.write("assets/art/Stone.png", "");
        game.scene(r#""Sprite": (image: "art/Stone.png")"#);
        fs::copy(SCHEMA, game.path("backstage.schema.json")).unwrap();
        game
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn scene(&self, components: &str) {
        self.write(
            "assets/one.scene.ron",
            &format!("(version: 1, entities: [(id: \"a\", components: {{\n    {components}\n}})])"),
        );
    }

    /// The exit code, and all that was printed.
    fn run(&self, arguments: &[&str]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_backstage"));
        let output = command
            .args(arguments)
            .current_dir(self.0.path())
            .env("CARGO_TARGET_DIR", self.path("target"))
            .output()
            .unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    #[track_caller]
    fn expect(&self, arguments: &[&str], code: i32, text: &str) {
        let (found, said) = self.run(arguments);
        assert!(found == code && said.contains(text), "{found}: {said}");
    }
}

fn built(file: &str) -> String {
    format!("dist/jam-{}{file}", std::env::consts::OS)
}

#[test]
fn check_shows_a_mistake_as_rustc_would_and_its_exit_code_serves_ci() {
    let game = Game::new();
    game.expect(&["check", "--deny-warnings"], 0, "0 errors, 0 warnings");
    game.scene(r#""Transform": (translaton: (0, 1, 0))"#);
    let expected = format!(
        "error: `Transform`: no field `translaton`; did you mean `translation`?\n --> {}:2:19\n  |\n\
         2 |     \"Transform\": (translaton: (0, 1, 0))\n  |                   ^^^^^^^^^^\n\n1 error, 0 warnings\n",
        Path::new("assets").join("one.scene.ron").display()
    );
    assert_eq!(game.run(&["check"]), (1, expected));
    game.expect(&["check", "--json"], 1, r#""line":2,"column":19"#);
    game.expect(&["check", "src/nothing"], 2, "no game in src/nothing");
    game.expect(&["check", "--assets", "asets"], 2, "--assets");

    fs::remove_file(game.path("backstage.schema.json")).unwrap();
    game.expect(&["check"], 0, "no schema yet");
    game.expect(&["check", "--deny-warnings"], 1, "1 warning");
    game.write("backstage.schema.json", "<<<<<<<");
    game.expect(&["check"], 1, "the schema is damaged");
}

#[test]
fn check_follows_every_kind_of_reference() {
    let game = Game::new();
    for (components, expected) in [
        (
            r#""Sprite": (image: "art/stone.png")"#,
            "no file `art/stone.png` in the asset folder; did you mean `art/Stone.png`?",
        ),
        (
            r#""Sprite": (image: "../Cargo.toml")"#,
            "outside the asset folder",
        ),
        (
            r##""Sprite": (image: "art/Stone.png#1.glb#Texture0")"##,
            "no file `art/Stone.png#1.glb`",
        ),
        (r#""Mesh3d": (Asset("gone"))"#, "no asset `gone`"),
        (
            r#""Switch": (door: Entity("b"))"#,
            "no entity with the id `b`",
        ),
        (r#""GlobalTransform": ()"#, "computed while the game runs"),
        (
            r#"}, prefab: "gone.prefab.ron", later: {"#,
            "no file `gone.prefab.ron`",
        ),
        (r#""Transform": ("#, "one.scene.ron:3:"),
    ] {
        game.scene(components);
        game.expect(&["check"], 1, expected);
    }
    game.scene("");
    for (file, text, expected) in [
        (
            "assets/a.prefab.ron",
            r#"(version: 1, entities: [(id: "a", prefab: "a.prefab.ron")])"#,
            "contains itself",
        ),
        (
            "assets/a.material.ron",
            r#"(version: 1, type: "StandardMaterial", value: (metalic: 1))"#,
            "did you mean `metallic`",
        ),
        (
            "assets/a.world.ron",
            r#"(version: 1, resources: {"ClearColour": ()})"#,
            "did you mean `ClearColor`",
        ),
        (
            "backstage.project.ron",
            r#"(version: 1, pages: {"Game": (start_scene: "two.scene.ron")})"#,
            "the start scene",
        ),
    ] {
        game.write(file, text);
        game.expect(&["check"], 1, expected);
        fs::remove_file(game.path(file)).unwrap();
    }
}

#[test]
fn a_build_has_no_editor_and_replaces_only_what_a_build_wrote() {
    let game = Game::new();
    game.write("assets/old/gone.txt", "");
    game.write("assets/.hidden", "");
    game.expect(&["build"], 0, ".zip");
    let program = game.path(&built(&format!("/jam{}", std::env::consts::EXE_SUFFIX)));
    assert_eq!(
        Command::new(&program).output().unwrap().stdout,
        b"false true"
    );
    // Read by another crate than wrote it.
    let zip = fs::File::open(game.path(&built(".zip"))).unwrap();
    let mut zip = zip::ZipArchive::new(zip).unwrap();
    assert_eq!(zip.len(), 4);
    zip.extract(game.path("unzipped")).unwrap();
    let unzipped = program.strip_prefix(game.path("dist")).unwrap();
    let unzipped = Command::new(game.path("unzipped").join(unzipped)).output();
    assert_eq!(unzipped.unwrap().stdout, b"false true");

    game.write(&built("/saves/mine.txt"), "precious");
    game.write("keep.txt", "precious");
    let list = game.path(&format!("dist/.jam-{}.json", std::env::consts::OS));
    let forged = fs::read_to_string(&list).unwrap().replace(
        "[\n",
        &format!("[\"../keep.txt\", \"{}/../../keep.txt\",", &built("")[5..]),
    );
    fs::write(list, forged).unwrap();
    fs::remove_dir_all(game.path("assets/old")).unwrap();
    game.expect(&["build"], 0, ".zip");
    assert!(
        !game.path(&built("/assets/old")).exists()
            && game.path(&built("/assets/art/Stone.png")).exists()
    );
    assert!(game.path(&built("/saves/mine.txt")).exists() && game.path("keep.txt").exists());

    game.write(&built("/assets/new.txt"), "precious");
    game.write("assets/new.txt", "");
    game.expect(&["build"], 1, "no build wrote it");
    assert_eq!(
        fs::read_to_string(game.path(&built("/assets/new.txt"))).unwrap(),
        "precious"
    );
    assert!(program.exists());
}

#[test]
fn a_build_that_cannot_succeed_says_what_to_do_and_writes_nothing() {
    let game = Game::new();
    game.expect(&["build", "--out", "assets/out"], 1, "asset folder");
    game.expect(&["build", "--out", "no/../assets/out"], 1, "asset folder");
    game.expect(&["build", "--assets", "asets"], 2, "no folder");
    game.expect(&["build", "--bin", "jma"], 1, "there are: jam");
    game.expect(
        &["build", "--target", "amiga"],
        2,
        "linux, windows, macos, web",
    );
    game.expect(&["build", "--profile", "fastest"], 1, "fastest");
    game.expect(
        &["build", "--features", "dev"],
        1,
        "would ship with the editor",
    );
    for platform in backstage_build::Platform::ALL {
        if let Some(command) = platform.install_command(game.0.path()) {
            game.expect(
                &["build", "--target", &platform.id()],
                1,
                &format!("install it with `{command}`"),
            );
        }
    }
    game.write("src/main.rs", "fn main() {\n    nothing();\n}");
    game.expect(&["build"], 1, "main.rs:2:5");
    game.scene(r#""Sprit": ()"#);
    game.expect(&["build"], 1, "files have 1 error");
    assert!(!game.path("dist").exists());
}

#[test]
fn a_new_game_is_a_package_whose_files_are_in_order_and_never_replaces_any() {
    let game = Game::new();
    game.expect(&["new", "Space Jam"], 0, "cargo run");
    let workspace = backstage_build::Workspace::read(&game.path("Space Jam")).unwrap();
    assert_eq!(workspace.program(None).unwrap().name, "space_jam");
    game.expect(&["check", "Space Jam"], 0, "0 errors");
    game.expect(&["new", "src"], 2, "not an empty folder");
    for name in ["9lives", "fn", "a\"b", "bevy", "nul", "com1", "über"] {
        game.expect(&["new", name], 2, "cannot name a game");
        assert!(!game.path(name).exists());
    }
    game.expect(&["new", "other", "--git", ""], 2, "is no URL");
    game.expect(&["new", "other", "--git", "file:///a\"{{name}}"], 0, "");
    assert!(
        fs::read_to_string(game.path("other/Cargo.toml"))
            .unwrap()
            .contains(r#"git = "file:///a\"{{name}}""#)
    );
}

#[test]
fn a_command_that_was_installed_from_git_gives_a_new_game_that_repository() {
    // Linked and not copied, since a file that was just written may be too busy to run.
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let built = Path::new(env!("CARGO_BIN_EXE_backstage"));
    let program = root.path().join("bin").join(built.file_name().unwrap());
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::hard_link(built, &program).unwrap();
    for (game, source, expected) in [
        ("a", "git+file:///fork#1f2e", r#"git = "file:///fork""#),
        (
            "b",
            "git+file:///fork?branch=next#1f2e",
            r#"git = "file:///fork""#,
        ),
        ("c", "path+file:///clone", "path = "),
    ] {
        let version = env!("CARGO_PKG_VERSION");
        let list = format!("[v1]\n\"backstage_cli {version} ({source})\" = [\"backstage\"]\n");
        fs::write(root.path().join(".crates.toml"), list).unwrap();
        let game = root.path().join(game);
        let made = Command::new(&program)
            .arg("new")
            .arg(&game)
            .output()
            .unwrap();
        assert!(made.status.success());
        let manifest = fs::read_to_string(game.join("Cargo.toml")).unwrap();
        assert_eq!(manifest.matches(expected).count(), 3, "{manifest}");
    }
}

#[test]
fn a_build_keeps_the_place_of_a_nested_asset_folder_and_names_the_features_that_it_drops() {
    let game = Game::new();
    game.write(
        "Cargo.toml",
        &MANIFEST.replace(
            r#"["dev", "music"]"#,
            "[\"full\"]\nfull = [\"dev\", \"music\"]",
        ),
    );
    game.write("data/art/thing/a.txt", "");
    let arguments = ["build", "--assets", "data/art"];
    game.expect(&arguments, 0, "`music` is left out with `full`");
    assert!(game.path(&built("/data/art/thing/a.txt")).exists());
    fs::remove_dir_all(game.path("data/art/thing")).unwrap();
    game.write("data/art/thing", "");
    game.expect(&arguments, 0, ".zip");
    assert!(game.path(&built("/data/art/thing")).is_file());
}

#[test]
fn a_build_names_the_features_of_the_runtime_that_only_the_editor_had_switched_on() {
    let game = Game::new();
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    let runtime = |path: &str, features: &str| {
        format!(
            "[dependencies]\nbackstage_runtime = {{ path = \"{path}\", features = [{features}] }}"
        )
    };
    game.write(
        "runtime/Cargo.toml",
        &(package("backstage_runtime") + "[features]\nrapier = []"),
    );
    game.write("runtime/src/lib.rs", "");
    game.write(
        "editor/Cargo.toml",
        &(package("bevy_backstage") + &runtime("../runtime", "\"rapier\"")),
    );
    for (features, is_named) in [("", true), ("\"rapier\"", false)] {
        game.write(
            "Cargo.toml",
            &MANIFEST.replace("[dependencies]", &runtime("runtime", features)),
        );
        let (code, said) = game.run(&["build"]);
        assert!(
            code == 0 && said.contains("the feature `rapier`") == is_named,
            "{said}"
        );
    }
}

#[test]
fn check_reads_the_project_settings_and_says_where() {
    let game = Game::new();
    for (pages, code, expected) in [
        (r#""Game": (start_scen: "")"#, 0, "mean `start_scene`?"),
        (r#""game": (start_scene: "")"#, 0, "on the page `Game`"),
        (r#""Game": (start_scene: 1)"#, 1, "project.ron:2:23"),
        (r#""Game": (start_scene: "no.scene.ron")"#, 1, "ron:2:23"),
        (r#""Mine": (speed: 1)"#, 0, "0 warnings"),
    ] {
        let text = format!("(version: 1, pages: {{\n{pages}}})");
        game.write("backstage.project.ron", &text);
        game.expect(&["check"], code, expected);
    }
    game.write("backstage.project.ron", "(version: 2, pages: {})");
    game.expect(&["check"], 1, "`version: 1`");
}

#[test]
fn a_material_that_does_not_parse_is_found_without_a_schema() {
    let game = Game::new();
    fs::remove_file(game.path("backstage.schema.json")).unwrap();
    game.write("assets/a.material.ron", "(version: 1, type: ");
    game.expect(&["check"], 1, "a.material.ron:1:");
}

#[cfg(unix)]
#[test]
fn what_cannot_be_shipped_is_named() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let game = Game::new();
    std::os::unix::fs::symlink("nowhere", game.path("assets/link")).unwrap();
    game.expect(&["check"], 0, "leads nowhere");
    // Not every file system takes such a name.
    if fs::write(game.path("assets").join(OsStr::from_bytes(b"\xff")), "").is_ok() {
        game.expect(&["check"], 0, "not Unicode");
    }
}

#[test]
fn a_build_never_loses_the_assets_to_the_folder_that_it_is_started_in() {
    let game = Game::new();
    game.expect(&["build", "src/.."], 0, ".zip");
    assert!(game.path(&built("/assets/art/Stone.png")).is_file());

    fs::create_dir(game.path("jam")).unwrap();
    for part in ["assets", "src", "editor"] {
        fs::rename(game.path(part), game.path("jam").join(part)).unwrap();
    }
    game.write("jam/Cargo.toml", &MANIFEST.replace("[workspace]", ""));
    game.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"jam\"]\nresolver = \"3\"",
    );
    game.expect(&["build"], 1, "build that folder");
    fs::remove_dir_all(game.path("jam/assets")).unwrap();
    game.expect(&["build"], 0, "ships without assets");
}

#[test]
fn a_file_where_a_folder_is_to_be_stops_a_build_before_it_touches_the_last() {
    let game = Game::new();
    game.write("assets/old.txt", "");
    game.expect(&["build"], 0, ".zip");
    game.write(&built("/assets/new"), "precious");
    game.write("assets/new/a.txt", "");
    fs::remove_file(game.path("assets/old.txt")).unwrap();
    game.expect(&["build"], 1, "new is in the way");
    assert!(game.path(&built("/assets/old.txt")).exists());
}
