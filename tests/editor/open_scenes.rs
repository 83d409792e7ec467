//! Several scenes at once, and files that change on disk.

use backstage_testing::Harness;
use backstage_undo::{Documents, History};
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::{common::*, files::spawn_file};

const OTHER_FILE: &str = "other.scene.ron";
const NEXT_FILE: &str = "next.scene.ron";
const OTHER: &str =
    r#"(version: 1, entities: [(id: "well", name: "Well", components: {"Transform": ()})])"#;

fn two_scenes() -> Harness {
    let mut editor = open_level();
    editor.write(OTHER_FILE, OTHER);
    editor.menu("File", "Add scene…");
    editor.type_text("other");
    editor.press(KeyCode::Enter);
    editor
}

fn unsaved(editor: &Harness) -> Vec<String> {
    let documents = editor.world().resource::<Documents>().iter();
    documents
        .filter(|(_, it)| it.is_unsaved())
        .map(|(_, it)| it.title().to_owned())
        .collect()
}

fn lift(editor: &mut Harness, entity: &str, height: f32) {
    set_field(editor, entity, "Transform.translation.y", json!(height));
}

fn wait_until_shown(editor: &mut Harness, text: &str) {
    editor.wait_for(text, |world| {
        backstage_testing::widgets(world)
            .iter()
            .any(|it| it.label.contains(text))
    });
    editor.frames(2);
}

#[test]
fn each_scene_has_its_own_mark_and_is_saved_alone_or_with_all() {
    let mut editor = two_scenes();
    lift(&mut editor, "Well", 1.0);
    assert_eq!(unsaved(&editor), [OTHER_FILE]);
    lift(&mut editor, "Door", 2.0);
    editor.menu("File", "Save this scene");
    assert_eq!(
        (unsaved(&editor), editor.read(LEVEL_FILE)),
        (vec![LEVEL_FILE.to_owned()], LEVEL.to_owned())
    );
    lift(&mut editor, "Well", 3.0);
    editor.menu("File", "Save all");
    assert!(unsaved(&editor).is_empty() && editor.read(LEVEL_FILE).contains("(4.0, 2.0, 0.0)"));
}

#[test]
fn closing_a_scene_asks_first_and_leaves_the_history_of_the_others() {
    let mut editor = two_scenes();
    lift(&mut editor, "Door", 2.0);
    lift(&mut editor, "Well", 1.0);
    editor.menu("File", "Close scene");
    editor.click("Cancel");
    assert!(editor.try_entity("Well").is_some());
    editor.click_with(MouseButton::Right, editor.find(OTHER_FILE).rect.center());
    editor.click("Close file");
    editor.click("Don't save");
    assert!(editor.try_entity("Well").is_none() && editor.read(OTHER_FILE) == OTHER);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!((editor.text(), editor.steps()), (LEVEL.to_owned(), 0));
    assert!(!editor.world().resource::<History>().has_dropped_steps());
}

#[test]
fn closing_a_scene_drops_the_history_up_to_a_step_that_changed_both_and_says_so() {
    let mut editor = two_scenes();
    lift(&mut editor, "Door", 2.0);
    editor.act("entity.delete", json!({ "entities": ["Well", "Lamp"] }));
    let moved = editor.position("Door");
    lift(&mut editor, "Door", 3.0);
    editor.click_with(MouseButton::Right, editor.find(OTHER_FILE).rect.center());
    editor.click("Close file");
    editor.click("Don't save");
    assert!(editor.world().resource::<History>().has_dropped_steps());
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!((editor.position("Door"), editor.steps()), (moved, 0));
    assert!(editor.try_entity("Lamp").is_none());
}

#[test]
fn revert_asks_goes_back_to_the_file_and_can_be_undone() {
    let mut editor = open_level();
    let hero = editor.entity("Hero");
    lift(&mut editor, "Hero", 9.0);
    editor.act("entity.delete", json!({ "entities": ["Door"] }));
    let edited = editor.text();
    editor.menu("File", "Revert scene");
    editor.click("Revert");
    assert_eq!(
        (
            editor.entity("Hero"),
            editor.position("Hero"),
            editor.position("Door")
        ),
        (hero, Vec3::Y, Vec3::X * 4.0)
    );
    assert!(unsaved(&editor).is_empty());
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(
        (
            editor.text(),
            editor.position("Hero").y,
            editor.try_entity("Door")
        ),
        (edited, 9.0, None)
    );
    assert_eq!(unsaved(&editor), [LEVEL_FILE]);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.position("Door"), Vec3::X * 4.0);
}

#[test]
fn a_recent_scene_opens_from_the_menu() {
    let mut editor = open_level();
    editor.write(OTHER_FILE, OTHER);
    editor.act("scene.open", json!({ "path": OTHER_FILE }));
    assert_eq!(
        backstage_undo::recent_scenes(editor.world()),
        [OTHER_FILE, LEVEL_FILE]
    );
    editor.menu("File", "Open recent");
    editor.frames(2);
    let items = editor.find_all(LEVEL_FILE);
    let item = items
        .iter()
        .min_by(|a, b| a.rect.min.y.total_cmp(&b.rect.min.y))
        .unwrap();
    editor.click_at(item.rect.center());
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn a_file_changed_on_disk_reloads_in_place() {
    let mut editor = open_level();
    editor.click("Hero");
    let (hero, lamp) = (editor.entity("Hero"), editor.entity("Lamp"));
    editor
        .world_mut()
        .entity_mut(hero)
        .insert(Outline::default())
        .get_mut::<Health>()
        .unwrap()
        .regenerates = true;
    let theirs = (LEVEL
        .replace("80.0", "99.0")
        .replace("                \"Walker\": (),\n", ""))
    .replace("parent: \"hero0001\"", "parent: \"new\"")
    .replace(
        "door0001\",\n            name: \"Door\"",
        "new\", name: \"Gate\"",
    );
    editor.write(LEVEL_FILE, &theirs);
    wait_until_shown(&mut editor, "Reloaded level.scene.ron");
    assert_eq!(
        (
            editor.entity("Hero"),
            editor.entity("Gate/Lamp"),
            editor.try_entity("Door")
        ),
        (hero, lamp, None)
    );
    assert_eq!(
        editor.get::<Health>("Hero"),
        &Health {
            current: 99.0,
            regenerates: true
        }
    );
    assert_eq!(
        (count::<Outline>(&mut editor), count::<Walker>(&mut editor)),
        (1, 0)
    );
    assert_eq!(
        (editor.text(), editor.selected(), unsaved(&editor)),
        (theirs, vec!["Hero".to_owned()], vec![])
    );
}

#[test]
fn with_unsaved_edits_it_asks_and_either_version_can_be_had() {
    let mut editor = open_level();
    lift(&mut editor, "Door", 2.0);
    let mine = editor.text();
    for (health, choice) in [("99.0", "Keep mine"), ("111.0", "Reload")] {
        assert_eq!(editor.text(), mine);
        editor.write(LEVEL_FILE, &LEVEL.replace("80.0", health));
        wait_until_shown(&mut editor, "The file has changed on disk");
        editor.click(choice);
        editor.frames(70);
        assert!(!editor.shows("The file has changed on disk"));
    }
    assert_eq!(
        (
            editor.get::<Health>("Hero").current,
            editor.position("Door").y
        ),
        (111.0, 0.0)
    );
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!((editor.text(), editor.position("Door").y), (mine, 2.0));
}

#[test]
fn save_as_is_no_answer_to_a_change_of_another_file_than_the_active_one() {
    for (active, is_offered) in [(OTHER_FILE, false), (LEVEL_FILE, true)] {
        let mut editor = two_scenes();
        lift(&mut editor, "Door", 2.0);
        editor.act("scene.activate", json!({ "path": active }));
        editor.write(LEVEL_FILE, &LEVEL.replace("80.0", "99.0"));
        editor.ctrl(KeyCode::KeyS);
        editor.frames(2);
        assert!(editor.shows("Overwrite"));
        assert_eq!(editor.shows("Save as…"), is_offered);
        editor.click("Cancel");
        assert_eq!(unsaved(&editor), [LEVEL_FILE]);
    }
}

#[test]
fn a_file_that_breaks_or_goes_leaves_the_scene_and_a_play_holds_a_reload_back() {
    let mut editor = open_level();
    editor.write(LEVEL_FILE, "(\n<<<<<<< ours\n");
    wait_until_shown(&mut editor, "merge conflict");
    std::fs::remove_file(editor.assets().join(LEVEL_FILE)).unwrap();
    wait_until_shown(&mut editor, "was deleted or moved");
    assert_eq!(unsaved(&editor), [LEVEL_FILE]);
    editor.ctrl(KeyCode::KeyS);
    assert_eq!(editor.read(LEVEL_FILE), LEVEL);

    editor.act("play.step", json!({}));
    editor.write(LEVEL_FILE, &LEVEL.replace("80.0", "1.0"));
    editor.frames(40);
    editor.act("play.stop", json!({}));
    wait_until_shown(&mut editor, "Reloaded level.scene.ron");
    assert_eq!(editor.get::<Health>("Hero").current, 1.0);
}

/// A game that has spawned the other scene, and has a second level with the same ids.
fn two_levels() -> (Harness, Entity) {
    let mut editor = open(|_| {});
    editor.write(OTHER_FILE, OTHER);
    editor.write(NEXT_FILE, &OTHER.replace("Well", "Pit"));
    let root = spawn_file(&mut editor, OTHER_FILE);
    (editor, root)
}

/// Has the game give its root another file, and waits for an entity of that.
fn go_to(editor: &mut Harness, root: Entity, path: &'static str, name: &str) {
    let file = SceneFile(editor.world().resource::<AssetServer>().load(path));
    editor.world_mut().entity_mut(root).insert(file);
    editor.wait_for(path, |world| {
        (world.query::<&Name>().iter(world)).any(|it| it.as_str() == name)
    });
    editor.frames(2);
}

#[test]
fn a_root_that_gets_another_file_stands_for_that_and_the_first_keeps_its_edits() {
    let (mut editor, root) = two_levels();
    lift(&mut editor, "Well", 1.5);
    editor.press(KeyCode::F1);
    go_to(&mut editor, root, NEXT_FILE, "Pit");
    editor.press(KeyCode::F1);
    lift(&mut editor, "Pit", 2.5);
    go_to(&mut editor, root, OTHER_FILE, "Well");
    assert_eq!(editor.position("Well").y, 1.5);
    editor.menu("File", "Save all");
    for (file, own, other) in [(OTHER_FILE, "1.5", "2.5"), (NEXT_FILE, "2.5", "1.5")] {
        let text = editor.read(file);
        assert!(text.contains(own) && !text.contains(other), "{text}");
    }
}

#[test]
fn stop_gives_a_root_back_to_the_scene_that_was_opened_in_its_place() {
    let (mut editor, root) = two_levels();
    editor.write(LEVEL_FILE, LEVEL);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    for _ in 0..2 {
        editor.act("play.start", json!({}));
        go_to(&mut editor, root, NEXT_FILE, "Pit");
        assert!(editor.text().contains("Pit"));
        editor.act("play.stop", json!({}));
        assert_eq!(editor.text(), LEVEL);
    }
    lift(&mut editor, "Door", 2.0);
    assert_eq!(unsaved(&editor), [LEVEL_FILE]);
}

#[test]
fn the_changes_of_a_play_do_not_take_the_next_level_for_the_first() {
    let listed = |editor: &mut Harness| {
        let list = editor.act("play.changes", json!({}));
        let rows = list["changes"].as_array().unwrap().iter();
        let rows = rows.filter(|it| it["kind"] != "entity");
        Vec::from_iter(rows.map(|it| format!("{} {}", it["kind"], it["label"]).replace('"', "")))
    };
    // With the id of the well, and with another.
    for id in ["well", "pit"] {
        let (mut editor, root) = two_levels();
        editor.write(NEXT_FILE, &OTHER.replace("Well", "Pit").replace("well", id));
        editor.act("play.start", json!({}));
        go_to(&mut editor, root, NEXT_FILE, "Pit");
        assert_eq!(
            listed(&mut editor),
            ["component SceneFile", "despawned Well"]
        );
        go_to(&mut editor, root, OTHER_FILE, "Well");
        assert_eq!(listed(&mut editor), [""; 0]);
        go_to(&mut editor, root, NEXT_FILE, "Pit");
        editor.act("play.stop", json!({}));
        assert_eq!(
            listed(&mut editor),
            ["component SceneFile", "despawned Well"]
        );
    }
}

#[test]
fn a_problem_names_the_scene_that_is_shown_and_not_the_one_that_it_replaced() {
    let (mut editor, root) = two_levels();
    editor.write(LEVEL_FILE, LEVEL);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert!(problems(&mut editor)[0].starts_with(LEVEL_FILE));
    let faulty = OTHER.replace("Well", "Pit").replace("Transform", "Unknown");
    editor.write(NEXT_FILE, &faulty);
    go_to(&mut editor, root, NEXT_FILE, "Pit");
    assert!(problems(&mut editor)[0].starts_with(NEXT_FILE));
}

#[test]
fn undoing_a_step_of_the_first_level_leaves_the_next_alone() {
    let steps: [fn(&mut Harness); 2] = [
        |it| _ = it.act("entity.delete", json!({ "entities": ["Well"] })),
        |it| {
            let copied = it.act("entity.copy", json!({ "entities": ["Well"] }));
            it.act("entity.paste", json!({ "text": copied["text"] }));
        },
    ];
    for (step, is_shown_again) in steps.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let (mut editor, root) = two_levels();
        editor
            .world_mut()
            .entity_mut(root)
            .insert(Transform::IDENTITY);
        editor.act("scene.reset", json!({}));
        step(&mut editor);
        go_to(&mut editor, root, NEXT_FILE, "Pit");
        if is_shown_again {
            editor.act("scene.add", json!({ "path": OTHER_FILE }));
        }
        editor.act("history.jump", json!({ "position": 0 }));
        assert_eq!(unsaved(&editor), [""; 0]);
        let mut names = editor.world_mut().query::<&Name>();
        let wells = names
            .iter(editor.world())
            .filter(|it| it.starts_with("Well"));
        assert_eq!(wells.count(), usize::from(is_shown_again));
        let pit = editor.entity("Pit");
        assert_eq!(**editor.world().get::<Children>(root).unwrap(), [pit]);
        if is_shown_again {
            lift(&mut editor, "Well", 1.0);
            assert_eq!(unsaved(&editor), [OTHER_FILE]);
        }
    }
}

#[test]
fn a_file_that_cannot_be_written_does_not_keep_the_others_unsaved() {
    for (locked, is_active) in [(OTHER_FILE, true), (LEVEL_FILE, false)] {
        let mut editor = two_scenes();
        lift(&mut editor, "Door", 2.0);
        lift(&mut editor, "Well", 1.0);
        let file = editor.assets().join(locked);
        let mut permissions = file.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(&file, permissions).unwrap();
        let said = match is_active {
            true => refusal(&mut editor, "scene.save", json!({})),
            false => editor.act("scene.save", json!({}))["unstored"].to_string(),
        };
        assert!(said.contains(&format!("cannot save `{locked}`")), "{said}");
        assert_eq!(unsaved(&editor), [locked]);
    }
}

#[test]
fn a_version_that_the_game_loaded_long_ago_does_not_replace_the_newer_file() {
    let mut editor = open(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    let early = SceneFile(editor.world().load_asset(LEVEL_FILE));
    editor.wait_for("the level", |world| {
        world.resource::<AssetServer>().is_loaded(&early.0)
    });
    let theirs = LEVEL.replace("(4.0, 0.0, 0.0)", "(44.0, 0.0, 0.0)");
    editor.write(LEVEL_FILE, &theirs);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    // Long enough for the editor to have looked at the file.
    let now = |world: &World| world.resource::<Time<Real>>().elapsed_secs();
    let opened = now(editor.world());
    editor.wait_for("a poll", |world| now(world) > opened + 0.6);
    editor.world_mut().spawn(early);
    wait_until_shown(&mut editor, "Reloaded");
    assert_eq!((editor.text(), editor.position("Door").x), (theirs, 44.0));
}

#[test]
fn a_component_leaves_with_its_line_beside_an_old_mistake_and_not_with_a_new_one() {
    let level = LEVEL.replace(
        r#""Walker": (),"#,
        r#""Walker": (), "FromAnotherBranch": (),"#,
    );
    for (typed, stays) in [("", false), (r#""Wlaker": (),"#, true)] {
        let mut editor = open(|_| {});
        editor.write(LEVEL_FILE, &level);
        editor.act("scene.open", json!({ "path": LEVEL_FILE }));
        editor.write(LEVEL_FILE, &level.replace(r#""Walker": (),"#, typed));
        wait_until_shown(&mut editor, "Reloaded level.scene.ron");
        assert_eq!(
            editor
                .world()
                .entity(editor.entity("Hero"))
                .contains::<Walker>(),
            stays
        );
    }
}
