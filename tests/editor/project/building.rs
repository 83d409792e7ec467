//! Rebuild and relaunch, and the Build panel.

use bevy_backstage::ActionWorldExt;

use super::*;

fn finish(editor: &mut Harness) -> serde_json::Value {
    editor.wait_for("the build", |world| {
        world.run_action("project.status", json!({})).unwrap()["state"] != "running"
    });
    editor.act("project.status", json!({}))
}

fn restarts(editor: &Harness) -> usize {
    editor.world().resource::<Restarts>().0.len()
}

#[test]
fn a_rebuild_has_the_features_and_the_profile_of_the_launch() {
    for (arguments, expected) in [
        (&[][..], "true false false false"),
        (
            &["--no-default-features", "--features", "cheats,helper/loud"],
            "false true true false",
        ),
    ] {
        let folder = Folder::built(arguments);
        let mut editor = folder.launch(|_| {});
        folder.write("src/main.rs", &MAIN.replace("first", "second"));
        editor.ctrl(KeyCode::KeyB);
        assert_eq!(finish(&mut editor)["state"], "rebuilt");
        assert_eq!(folder.output(), format!("second {expected}"));
        assert_eq!(
            editor.world().resource::<Restarts>().0,
            [json!({ "keep_play": true })]
        );
    }
}

#[cfg(unix)]
#[test]
fn errors_are_listed_while_the_old_game_goes_on_and_open_at_their_line() {
    let folder = Folder::built(&[]).with_code_editor();
    let mut editor = folder.launch(|_| {});
    folder.write(
        "src/main.rs",
        "fn main() {\n    let unused = 1;\n    println!(\"{}\", nothing);\n}",
    );
    editor.menu("Project", "Rebuild and relaunch");
    let status = finish(&mut editor);
    assert_eq!(
        (&status["state"], &status["messages"][0]["line"]),
        (&json!("failed"), &json!(3))
    );
    editor.double_click("cannot find value `nothing` in this scope");
    folder.assert_opened(&mut editor, "src/main.rs", "3:20");
    assert!(restarts(&editor) == 0 && folder.output().starts_with("first"));

    folder.write(
        "build.rs",
        r#"fn main() { println!("cargo::error=src/main.rs:2:9: no field `x`"); }"#,
    );
    editor.ctrl(KeyCode::KeyB);
    finish(&mut editor);
    editor.double_click("no field `x`");
    folder.assert_opened(&mut editor, "src/main.rs", "2:9");
    folder.write("Cargo.toml", "[package");
    editor.ctrl(KeyCode::KeyB);
    assert!(
        finish(&mut editor)["error"]
            .as_str()
            .unwrap()
            .contains("Cargo.toml")
    );
}

#[test]
fn the_program_is_aside_while_it_is_built_and_back_after_a_cancel() {
    let folder = Folder::built(&[]);
    let mut editor = folder.launch(|_| {});
    folder.write("build.rs", r#"fn main() { loop { std::fs::write("beat", "").unwrap(); std::thread::sleep(std::time::Duration::from_millis(5)); } }"#);
    editor.act("panel.build", json!({}));
    editor.click("Rebuild and relaunch");
    editor.wait_for("the build script", |_| folder.path("beat").exists());
    wait_to_show(&mut editor, "Compiling ");
    assert!(
        !folder.program().exists()
            && refusal(&mut editor, "project.build", json!({})).contains("a build is running")
    );
    editor.click("Cancel");
    assert_eq!(finish(&mut editor)["state"], "cancelled");
    fs::remove_file(folder.path("beat")).unwrap();
    editor.frames(20);
    assert!(
        !folder.path("beat").exists()
            && restarts(&editor) == 0
            && folder.output().starts_with("first")
    );
}

#[test]
fn saving_a_source_rebuilds_if_that_is_on_and_no_relaunch_loses_an_edit() {
    let folder = Folder::built(&[]);
    let mut editor = folder.launch(|_| {});
    editor.act("panel.project", json!({}));
    wait_to_show(&mut editor, "tiny-jam");
    editor.menu("Project", "Rebuild on change");
    folder.write("helper/src/lib.rs", "pub const IS_LOUD: u8 = 7;");
    editor.wait_for("the relaunch", |world| {
        !world.resource::<Restarts>().0.is_empty()
    });
    assert_eq!(folder.output(), "first true false 7 false");

    editor.act("entity.delete", json!({ "entities": ["Camera"] }));
    folder.write("src/main.rs", &MAIN.replace("first", "second"));
    wait_to_show(&mut editor, "The game is built");
    assert_eq!(restarts(&editor), 1);
}

#[test]
fn the_build_panel_packages_the_game_and_names_the_command_for_a_missing_target() {
    let folder = Folder::built(&[]);
    folder.write(".cargo/config.toml", "build.target-dir = \"out\"");
    folder.write("assets/a.txt", "");
    let mut editor = folder.launch(|_| {});
    editor.act("project.rebuild", json!({}));
    finish(&mut editor);
    editor.world_mut().resource_mut::<Restarts>().0.clear();
    // What comes after the launch counts.
    folder.write(
        "Cargo.toml",
        &MANIFEST.replace(r#"["music"]"#, r#"["cheats"]"#),
    );
    let schema = r#"{"version": 1, "types": {}, "components": {}, "resources": {}, "assets": {}}"#;
    folder.write("backstage.schema.json", schema);
    editor.act("panel.build", json!({}));
    editor.click("Build game");
    let status = finish(&mut editor);
    let program = PathBuf::from(status["output"]["folder"].as_str().unwrap())
        .join(folder.program().file_name().unwrap());
    assert!(
        Command::new(program)
            .output()
            .unwrap()
            .stdout
            .starts_with(b"first false true")
    );
    assert_eq!(folder.read("backstage.schema.json"), schema);
    assert!(
        PathBuf::from(status["output"]["folder"].as_str().unwrap())
            .join("assets/a.txt")
            .exists(),
        "{status}"
    );
    assert!(editor.shows("Show folder") && restarts(&editor) == 0);

    let missing = |it: backstage_build::Platform| Some((it, it.install_command(folder.0.path())?));
    if let Some((platform, command)) = backstage_build::Platform::ALL.into_iter().find_map(missing)
    {
        editor.click("Target");
        editor.click(&platform.to_string());
        assert!(editor.shows(&command));
    }
}

#[test]
fn no_relaunch_loses_the_edits_of_a_play() {
    let folder = Folder::built(&[]);
    let mut editor = folder.launch(|_| {});
    editor.act("play.start", json!({}));
    editor.act("entity.spawn", json!({ "name": "Idea" }));
    editor.act("project.rebuild", json!({}));
    wait_to_show(&mut editor, "would lose the edits that you made in Play");
    assert_eq!(restarts(&editor), 0);
}

#[test]
fn a_package_that_was_built_alone_gets_no_features_from_the_other_members() {
    let folder = Folder::built(&[]);
    folder.write(
        "Cargo.toml",
        &format!(
            r#"{MANIFEST}default-members = [".", "other"]{}members = ["other"]"#,
            '\n'
        ),
    );
    folder.write("other/src/lib.rs", "");
    folder.write(
        "other/Cargo.toml",
        "[package]\nname = \"other\"\nedition = \"2024\"\n[dependencies]\nhelper = { path = \"../helper\", features = [\"loud\"] }",
    );
    let mut update = Command::new(env!("CARGO"));
    assert!(
        update
            .args(["generate-lockfile", "--quiet"])
            .current_dir(folder.0.path())
            .status()
            .unwrap()
            .success()
    );
    let mut editor = folder.launch(|_| {});
    editor.ctrl(KeyCode::KeyB);
    assert_eq!(finish(&mut editor)["state"], "rebuilt");
    assert_eq!(folder.output(), "first true false false false");
}
