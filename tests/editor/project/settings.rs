//! The project's settings, in their file for git.

use super::*;

const FILE: &str = "backstage.project.ron";
/// As version 1 spells it.
const SETTINGS: &str = r#"// Agreed with the artists.
(
    version: 1,
    pages: {
        "Game": (start_scene: "level.scene.ron", tags: ["enemy", "loot"]),
        "Balance": (
            // Not more!
            enemy_speed: 3.0,
        ),
        "Snapping": (grid_3d: 3),
        "From another branch": (keep: Me),
    },
)
"#;

#[derive(Resource, Reflect, Default)]
struct Balance {
    enemy_speed: f32,
}

fn launch(settings: &str) -> (Folder, Harness) {
    let folder = Folder::empty();
    folder.write(FILE, settings);
    folder.write("assets/level.scene.ron", LEVEL);
    let editor = folder.launch(|app| _ = app.add_project_settings::<Balance>("Balance"));
    (folder, editor)
}

#[test]
fn the_start_scene_the_tags_and_the_grid_come_from_the_file() {
    let (_folder, mut editor) = launch(SETTINGS);
    editor.click("Door");
    editor.click("Add tag");
    editor.click("loot");
    assert!(editor.text().contains(r#""Tags": (["loot"])"#));
    editor.act("arrange.snap_to_grid", json!({}));
    assert_eq!(editor.position("Door").x, 3.0);
}

#[test]
fn a_games_own_page_is_edited_and_only_its_value_changes_in_the_file() {
    let (folder, mut editor) = launch(SETTINGS);
    assert_eq!(editor.world().resource::<Balance>().enemy_speed, 3.0);
    editor.menu("Project", "Project settings…");
    editor.fill("Enemy speed", "4.5");
    assert_eq!(folder.read(FILE), SETTINGS.replace("3.0", "4.5"));
    assert!(
        !folder
            .read(".backstage/preferences.ron")
            .contains("enemy_speed")
    );
}

#[test]
fn a_file_that_cannot_be_read_is_left_where_git_expects_it() {
    let conflicted = format!("<<<<<<< ours\n{SETTINGS}");
    let (folder, mut editor) = launch(&conflicted);
    assert!(editor.shows("backstage.project.ron is left as it is"));
    editor.menu("Project", "Project settings…");
    editor.fill("Enemy speed", "4.5");
    assert_eq!(folder.read(FILE), conflicted);
}

#[test]
fn the_start_scene_follows_its_file_and_the_rest_of_its_page_stays() {
    let (folder, mut editor) =
        launch(&SETTINGS.replace(r#""Game": ("#, r#""Game": GameSettings("#));
    editor.act(
        "asset.rename",
        json!({ "path": "level.scene.ron", "to": "first.scene.ron" }),
    );
    assert!(
        folder.read(FILE).contains(r#""first.scene.ron""#) && folder.read(FILE).contains("loot")
    );
    editor.act("edit.undo", json!({}));
    assert!(folder.read(FILE).contains(r#""level.scene.ron""#));
}

#[test]
fn a_pulled_file_is_taken_up_so_that_the_next_edit_keeps_its_changes() {
    use backstage_core::project::GameSettings;
    for at_launch in [SETTINGS, "<<<<<<< ours"] {
        let (folder, mut editor) = launch(at_launch);
        let pulled = SETTINGS
            .replace(r#""loot""#, r#""loot", "boss""#)
            .replace("enemy_speed: 3.0,", "");
        folder.write(FILE, &pulled);
        editor.frames(2);
        assert_eq!(editor.world().resource::<Balance>().enemy_speed, 0.0);
        assert_eq!(folder.read(FILE), pulled);
        editor
            .world_mut()
            .resource_mut::<GameSettings>()
            .tags
            .push("door".into());
        editor.frames(2);
        assert_eq!(
            folder.read(FILE),
            pulled.replace(r#""boss""#, r#""boss", "door""#)
        );
    }
}

#[test]
fn a_page_keeps_its_comments_through_its_defaults_and_with_a_name() {
    for page in [r#""Balance": ("#, r#""Balance": Balance("#] {
        let (folder, mut editor) = launch(&SETTINGS.replace(r#""Balance": ("#, page));
        editor.menu("Project", "Project settings…");
        for speed in ["0", "2"] {
            editor.fill("Enemy speed", speed);
            assert!(
                folder.read(FILE).contains("// Not more!"),
                "{}",
                folder.read(FILE)
            );
        }
        assert!(folder.read(FILE).contains("enemy_speed: 2.0"));
    }
}
