//! Creating, nesting, duplicating and unpacking, and editing a prefab in isolation.

use backstage_runtime::scene::PrefabInstance;

use super::*;

#[test]
fn a_prefab_made_from_a_record_keeps_the_entities_the_comments_and_the_references() {
    let mut editor = open_level();
    let watch = |target: &str| json!({ "target": target, "others": [] });
    editor.act("entity.spawn", json!({ "name": "Eye", "parent": "Lamp" }));
    set_field(&mut editor, "Door", "Watches", watch("Eye"));
    set_field(
        &mut editor,
        "Eye",
        "Watches",
        json!({ "target": "Door", "others": [] }),
    );
    set_field(&mut editor, "Hero", "Watches", watch("Lamp"));
    let (before, text) = (contents(editor.world_mut()), editor.text());

    editor.act(
        "prefab.create",
        json!({ "path": "prefabs/hero.prefab.ron", "entities": ["Hero"] }),
    );
    assert_same(&contents(editor.world_mut()), &before);
    let prefab = editor.read("prefabs/hero.prefab.ron");
    assert!(
        prefab.contains("// Just above the floor.")
            && prefab.contains("\"FromAnotherBranch\": (keep: Me(1))")
    );
    assert!(prefab.contains("(target: Placeholder") && !prefab.contains("translation"));
    assert!(!editor.text().contains("PointLight"));
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.text(), text);
    assert_same(&contents(editor.world_mut()), &before);
    assert_eq!(count::<PrefabInstance>(&mut editor), 0);

    editor.act("edit.redo", json!({}));
    save_and_reopen(&mut editor);
    assert_eq!(editor.position("Hero"), Vec3::Y);
    for (from, to) in [("Door", "Eye"), ("Eye", "Door"), ("Hero", "Lamp")] {
        assert_eq!(editor.get::<Watches>(from).target, editor.entity(to));
    }
    let again = json!({ "path": "prefabs/hero.prefab.ron", "entities": ["Door"] });
    assert!(refusal(&mut editor, "prefab.create", again).contains("exists already"));
}

#[test]
fn several_entities_get_a_parent_also_those_of_the_code_and_instances_nest() {
    let mut editor = two_guards();
    cube(&mut editor, "Crate", Transform::from_xyz(1.0, 3.0, 0.0));
    editor.act(
        "prefab.create",
        json!({ "path": "squad.prefab.ron", "entities": ["A", "B", "Crate"] }),
    );
    assert_eq!(editor.children("squad"), ["A", "B", "Crate"]);
    assert_eq!(
        [editor.position("squad"), editor.position("B")],
        [Vec3::new(2.0, 1.0, 0.0), Vec3::X * 5.0]
    );

    editor.act(
        "prefab.place",
        json!({ "path": "squad.prefab.ron", "position": [0, 0, 9] }),
    );
    set_field(
        &mut editor,
        "squad 2/B/Arm/Lamp",
        "PointLight.intensity",
        json!(1.0),
    );
    editor.act("prefab.open", json!({ "path": GUARD_FILE }));
    set_field(&mut editor, "lamp", "PointLight.range", json!(2.0));
    editor.act("prefab.close", json!({}));
    for _ in 0..2 {
        assert_eq!(
            [
                light(&editor, "squad/B/Arm/Lamp"),
                light(&editor, "squad 2/B/Arm/Lamp")
            ],
            [(100.0, 2.0), (1.0, 2.0)]
        );
        assert_eq!(editor.position("squad 2/Crate"), Vec3::new(-1.0, 2.0, 9.0));
        save_and_reopen(&mut editor);
    }
}

#[test]
fn a_prefab_made_from_an_instance_is_a_variant_that_follows_its_base() {
    let mut editor = two_guards();
    set_field(&mut editor, "a/lamp", "PointLight.intensity", json!(900.0));
    let lamp = editor.entity("a/lamp");
    editor.act(
        "prefab.create",
        json!({ "path": "captain.prefab.ron", "entities": ["A"] }),
    );
    assert!(
        editor
            .read("captain.prefab.ron")
            .contains("prefab: \"guard.prefab.ron\"")
    );
    assert_eq!(
        (editor.entity("a/lamp"), listed(&mut editor, "A")),
        (lamp, vec![])
    );

    set_field(&mut editor, "a/hat", "Transform.translation.y", json!(4.0));
    editor.act("prefab.apply", json!({ "entity": "a/hat" }));
    assert_eq!(text_of(&editor, GUARD_FILE), GUARD);
    set_field(&mut editor, "b/lamp", "PointLight.range", json!(1.0));
    editor.act("prefab.apply", json!({ "entity": "B" }));
    save_and_reopen(&mut editor);
    assert_eq!(
        [light(&editor, "a/lamp"), light(&editor, "b/lamp")],
        [(900.0, 1.0), (100.0, 1.0)]
    );
    assert_eq!(
        [editor.position("a/hat").y, editor.position("b/hat").y],
        [8.0, 2.0]
    );
}

#[test]
fn unpacking_changes_no_entity_and_ends_the_tie() {
    let mut editor = two_guards();
    set_field(&mut editor, "a/lamp", "PointLight.range", json!(8.0));
    editor.act("entity.delete", json!({ "entities": ["a/hat"] }));
    editor.act(
        "entity.spawn",
        json!({ "name": "Sword", "parent": "a/arm" }),
    );
    let (lamp, text) = (editor.entity("a/lamp"), editor.text());
    editor.act("prefab.unpack", json!({ "entities": ["A"] }));
    assert_eq!(editor.entity("a/lamp"), lamp);
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.text(), text);
    editor.act("edit.redo", json!({}));

    editor.write(GUARD_FILE, &GUARD.replace("100.0", "1234.0"));
    let other = editor.entity("b/lamp");
    editor.wait_for("the reload", |world| {
        world.get::<PointLight>(other).unwrap().intensity == 1234.0
    });
    save_and_reopen(&mut editor);
    assert_eq!(
        (light(&editor, "A/Arm/Lamp"), editor.children("A")),
        ((100.0, 8.0), vec!["Arm".to_owned()])
    );
    assert_eq!(editor.children("A/Arm"), ["Lamp", "Sword"]);
    assert_eq!(
        editor.get::<Watches>("A").target,
        editor.entity("A/Arm/Lamp")
    );
    assert_eq!(
        (
            count::<PrefabInstance>(&mut editor),
            count::<Mesh3d>(&mut editor),
            problems(&mut editor)
        ),
        (1, 2, vec![])
    );
}

#[test]
fn a_copy_of_an_instance_has_its_overrides_and_a_copy_of_a_part_is_an_added_entity() {
    let mut editor = two_guards();
    set_field(&mut editor, "a/lamp", "PointLight.range", json!(8.0));
    editor.act("entity.duplicate", json!({ "entities": ["a/arm"] }));
    editor.act("entity.duplicate", json!({ "entities": ["A"] }));
    set_field(
        &mut editor,
        "A 2/Arm/Lamp",
        "PointLight.intensity",
        json!(1.0),
    );
    for _ in 0..2 {
        assert_eq!(editor.children("A 2"), ["Arm", "Hat", "Arm 2"]);
        assert_eq!(
            ["A/Arm/Lamp", "A 2/Arm/Lamp", "A 2/Arm 2/Lamp"].map(|it| light(&editor, it)),
            [(100.0, 8.0), (1.0, 8.0), (100.0, 8.0)]
        );
        assert_eq!(
            editor.get::<Watches>("A 2").target,
            editor.entity("A 2/Arm/Lamp")
        );
        save_and_reopen(&mut editor);
    }
    let why = refusal(
        &mut editor,
        "entity.reparent",
        json!({ "entity": "b/hat", "parent": "b/arm" }),
    );
    assert!(why.contains("open the prefab"), "{why}");
}

#[test]
fn a_prefab_in_isolation_has_one_root_and_is_never_there_while_the_game_runs() {
    let mut editor = two_guards();
    editor.act("prefab.open", json!({ "path": GUARD_FILE }));
    editor.act("entity.spawn", json!({ "name": "Boots" }));
    assert_eq!(
        ["Guard", "B"].map(|it| editor.children(it)),
        [["Arm", "Hat", "Boots"]; 2]
    );
    assert!(
        refusal(
            &mut editor,
            "entity.delete",
            json!({ "entities": ["Guard"] })
        )
        .contains("root of the prefab")
    );

    editor.act("play.start", json!({}));
    assert!(editor.try_entity("Guard").is_none());
    editor.act("play.stop", json!({}));
    assert!(Documents::isolated(editor.world()).is_some());
    editor.act("edit.undo", json!({}));
    assert_eq!(
        ["Guard", "B"].map(|it| editor.children(it)),
        [["Arm", "Hat"]; 2]
    );

    editor.press(KeyCode::F1);
    assert!(editor.try_entity("Guard").is_none());
    editor.press(KeyCode::F1);
    editor.act("edit.redo", json!({}));
    assert_eq!(
        (editor.children("B").len(), editor.text()),
        (3, TWO_GUARDS.to_owned())
    );
    assert_eq!(
        editor.act("scene.save", json!({}))["paths"],
        json!([GUARD_FILE])
    );
}

#[test]
fn a_prefab_cannot_be_put_into_itself_however_indirectly() {
    let mut editor = two_guards();
    editor.act(
        "prefab.create",
        json!({ "path": "squad.prefab.ron", "entities": ["A", "B"] }),
    );
    editor.act("prefab.open", json!({ "path": GUARD_FILE }));
    let why = refusal(
        &mut editor,
        "prefab.place",
        json!({ "path": "squad.prefab.ron" }),
    );
    assert!(
        why.contains("guard.prefab.ron -> squad.prefab.ron -> guard.prefab.ron"),
        "{why}"
    );

    editor.act("prefab.close", json!({}));
    editor.act("prefab.place", json!({ "path": GUARD_FILE }));
    editor.act(
        "prefab.place",
        json!({ "path": "squad.prefab.ron", "parent": "Guard" }),
    );
    assert!(
        refusal(&mut editor, "prefab.apply", json!({ "entity": "Guard" }))
            .contains("cannot contain itself")
    );
    assert_eq!(text_of(&editor, GUARD_FILE), GUARD);
}

#[test]
fn what_is_kept_of_a_play_does_not_go_into_the_prefab_that_is_open() {
    let mut editor = open(|_| {});
    editor.write(GUARD_FILE, GUARD);
    editor.act("scene.open", json!({ "path": GUARD_FILE }));
    editor.act("play.start", json!({}));
    editor.act("entity.spawn", json!({ "name": "Made" }));
    editor
        .world_mut()
        .spawn((Name::new("Dropped"), Transform::IDENTITY));
    editor.act("play.keep_after_stop", json!({ "entities": ["Dropped"] }));
    editor.act("play.stop", json!({}));
    editor.act("play.keep_edits", json!({}));
    assert_eq!(editor.text(), GUARD);
    editor.act("prefab.close", json!({}));
    assert!(editor.text().contains("Made") && editor.text().contains("Dropped"));
}

#[test]
fn activating_a_scene_in_a_play_leaves_no_copy_of_the_open_prefab_in_the_game() {
    let mut editor = two_guards();
    let before = contents(editor.world_mut());
    editor.act("scene.open", json!({ "path": GUARD_FILE }));
    editor.act("play.start", json!({}));
    editor.act("scene.activate", json!({ "path": LEVEL_FILE }));
    editor.act("play.stop", json!({}));
    assert_eq!(editor.text(), GUARD);
    editor.act("prefab.close", json!({}));
    assert_eq!(contents(editor.world_mut()).len(), before.len());
}

#[test]
fn references_hold_over_a_cut_and_paste_of_a_first_instance_and_of_an_unpacked_part() {
    for (is_unpacked, target) in [(false, "Hero"), (true, "Lamp")] {
        let mut editor = open_level();
        let watches = json!({ "target": editor.entity(target).to_bits(), "others": [] });
        editor.act(
            "entity.spawn",
            json!({ "name": "Eye", "components": { "Watches": watches } }),
        );
        editor.act(
            "prefab.create",
            json!({ "entities": ["Hero"], "path": "hero.prefab.ron" }),
        );
        editor.act("prefab.open", json!({ "path": "hero.prefab.ron" }));
        editor.act("prefab.close", json!({}));
        if is_unpacked {
            editor.act("prefab.unpack", json!({ "entities": ["Hero"] }));
        }
        let cut = editor.act("entity.cut", json!({ "entities": [target] }));
        editor.act("entity.paste", json!({ "text": cut["text"] }));
        save_and_reopen(&mut editor);
        assert_eq!(editor.get::<Watches>("Eye").target, editor.entity(target));
    }
}
