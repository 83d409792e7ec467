//! A glTF as an instance: overrides on its nodes, by name path.

use super::*;

const MODEL: &str = "statue.gltf";

#[track_caller]
fn wait_for_meshes(editor: &mut Harness, meshes: usize) {
    editor.wait_for("the model", |world| {
        world.query::<&Mesh3d>().iter(world).count() == meshes
    });
    editor.frames(5);
    assert_eq!(count::<Mesh3d>(editor), meshes);
}

fn with_statue(parts: &[&str]) -> Harness {
    let mut editor = open(|_| {});
    editor.write(MODEL, &statue(parts));
    editor.act("asset.place", json!({ "path": MODEL }));
    editor.act("scene.save", json!({ "path": LEVEL_FILE }));
    wait_for_meshes(&mut editor, parts.len());
    editor
}

fn export_again(editor: &mut Harness, parts: &[&str]) {
    let body = editor.entity("Body");
    editor.write(MODEL, &statue(parts));
    editor
        .world()
        .resource::<AssetServer>()
        .reload(format!("{MODEL}#Scene0"));
    editor.wait_for("the new model", |world| world.get_entity(body).is_err());
    editor.frames(3);
}

fn attach_light(editor: &mut Harness) {
    editor.act(
        "entity.spawn",
        json!({ "name": "Halo", "parent": "Head", "components": { "PointLight": {} } }),
    );
}

#[test]
fn a_light_on_a_node_is_there_once_after_saves_a_new_export_and_a_copy() {
    let mut editor = with_statue(&["Head", "Arm"]);
    attach_light(&mut editor);
    set_field(&mut editor, "Arm", "Transform.scale.x", json!(2.0));
    assert!(
        editor.text().contains("node: \"Body/Arm\",")
            && editor
                .text()
                .contains("\"Transform\": (scale: (2.0, 1.0, 1.0)),")
    );
    let is_whole = |editor: &mut Harness| {
        wait_for_meshes(editor, 2);
        assert_eq!(
            (count::<PointLight>(editor), editor.position("Head/Halo")),
            (1, Vec3::Y * 4.0)
        );
        assert_eq!(
            editor.get::<Transform>("Arm"),
            &Transform::from_xyz(0.0, 3.0, 0.0).with_scale(Vec3::new(2.0, 1.0, 1.0))
        );
        assert_eq!(problems(editor), [""; 0]);
    };
    let text = editor.text();
    for _ in 0..3 {
        save_and_reopen(&mut editor);
        is_whole(&mut editor);
    }
    export_again(&mut editor, &["Arm", "Head"]);
    is_whole(&mut editor);
    assert_eq!(editor.text(), text);

    editor.act("play.start", json!({}));
    let model = editor.entity("statue");
    editor.world_mut().despawn(model);
    editor.act("play.stop", json!({}));
    is_whole(&mut editor);

    editor.act("entity.duplicate", json!({ "entities": ["statue"] }));
    for _ in 0..2 {
        wait_for_meshes(&mut editor, 4);
        assert_eq!(count::<PointLight>(&mut editor), 2);
        save_and_reopen(&mut editor);
    }
}

#[test]
fn an_override_that_lost_its_node_is_reported_kept_and_pointed_at_another() {
    let mut editor = with_statue(&["Head", "Arm"]);
    attach_light(&mut editor);
    set_field(&mut editor, "Head", "Transform.scale.y", json!(2.0));
    let text = editor.text();
    export_again(&mut editor, &["Arm", "Skull"]);
    assert!(editor.shows("`statue.gltf` has no node `Body/Head` any more"));
    assert_eq!(
        (
            editor.text(),
            editor.children("statue").contains(&"Halo".to_owned())
        ),
        (text, true)
    );

    editor.click("statue");
    editor.click("Point elsewhere Body/Head · gone");
    editor.click("Point at Skull");
    assert_eq!(
        (
            editor.get::<Transform>("Skull").scale.y,
            editor.position("Skull/Halo")
        ),
        (2.0, Vec3::Y * 5.0)
    );
    assert_eq!(problems(&mut editor), [""; 0]);
}

#[test]
fn a_node_is_renamed_removed_referred_to_and_reverted() {
    let mut editor = with_statue(&["Head", "Arm", "Arm"]);
    let second_arm = backstage_core::entities::children(editor.world(), editor.entity("Body"))[2];
    editor.act(
        "entity.rename",
        json!({ "entity": "Body", "name": "Torso" }),
    );
    editor.act(
        "entity.rename",
        json!({ "entity": second_arm.to_bits(), "name": "Left arm" }),
    );
    editor.act("entity.delete", json!({ "entities": ["Arm"] }));
    editor.act(
        "entity.spawn",
        json!({ "name": "Eye", "components": { "Watches": { "target": "Head", "others": [] } } }),
    );
    assert!(editor.text().contains("node: \"Body/Arm[2]\""));
    save_and_reopen(&mut editor);
    wait_for_meshes(&mut editor, 2);
    assert_eq!(editor.children("Torso"), ["Head", "Left arm"]);
    assert_eq!(
        (editor.get::<Watches>("Eye").target, problems(&mut editor)),
        (editor.entity("Head"), vec![])
    );

    editor.act(
        "prefab.revert",
        json!({ "entity": "Torso", "component": "Name" }),
    );
    assert_eq!(editor.children("Body"), ["Head", "Left arm"]);
    editor.act("entity.delete", json!({ "entities": ["Eye"] }));
    editor.act("prefab.revert", json!({ "entity": "statue" }));
    wait_for_meshes(&mut editor, 3);
    assert_eq!(editor.children("Body"), ["Head", "Arm", "Arm"]);
    assert!(!editor.text().contains("node:"));
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.children("Body"), ["Head", "Left arm"]);
}

#[test]
fn a_scene_overrides_the_node_of_a_model_in_a_prefab() {
    let mut editor = with_statue(&["Head", "Arm"]);
    set_field(&mut editor, "Head", "Transform.scale.x", json!(2.0));
    editor.act(
        "prefab.create",
        json!({ "path": "statue.prefab.ron", "entities": ["statue"] }),
    );
    set_field(&mut editor, "Head", "Transform.translation.z", json!(7.0));
    set_field(&mut editor, "Arm", "Transform.translation.z", json!(8.0));
    editor.act("prefab.apply", json!({ "entity": "Arm" }));
    save_and_reopen(&mut editor);
    wait_for_meshes(&mut editor, 2);
    assert_eq!(
        editor.get::<Transform>("Head"),
        &Transform::from_xyz(0.0, 4.0, 7.0).with_scale(Vec3::new(2.0, 1.0, 1.0))
    );
    assert_eq!(editor.position("Arm"), Vec3::new(0.0, 3.0, 8.0));
    assert!(
        editor
            .read("statue.prefab.ron")
            .contains("node: \"Body/Arm\"")
    );
}

/// The scene's record for the head is older than the prefab's, so neither overrides the other by its id.
fn with_two_records_for_the_head() -> Harness {
    let mut editor = with_statue(&["Head", "Arm"]);
    let path = json!({ "path": "statue.prefab.ron" });
    editor.act(
        "prefab.create",
        json!({ "path": path["path"], "entities": ["statue"] }),
    );
    set_field(&mut editor, "Head", "Transform.translation.z", json!(7.0));
    let in_scene = editor.entity("Head");
    editor.act("prefab.open", path);
    wait_for_meshes(&mut editor, 4);
    let mut named = editor.world_mut().query::<(Entity, &Name)>();
    let head = named
        .iter(editor.world())
        .find(|it| **it.1 == *"Head" && it.0 != in_scene);
    let head = head.unwrap().0.to_bits();
    for (path, value) in [("translation.z", 1.0), ("scale.x", 2.0)] {
        editor.act(
            "entity.set",
            json!({ "entity": head, "component": "Transform", "path": path, "value": value }),
        );
    }
    editor.act("entity.spawn", json!({ "name": "Halo", "parent": head }));
    let watches = json!({ "Watches": { "target": head, "others": [] } });
    editor.act(
        "entity.spawn",
        json!({ "name": "Eye", "components": watches }),
    );
    editor.act("prefab.close", json!({}));
    editor
}

#[track_caller]
fn assert_head(editor: &mut Harness, z: f32, width: f32) {
    wait_for_meshes(editor, 2);
    let head = Transform::from_xyz(0.0, 4.0, z).with_scale(Vec3::new(width, 1.0, 1.0));
    assert_eq!(editor.get::<Transform>("Head"), &head);
    assert!(editor.try_entity("Head/Halo").is_some());
    assert_eq!(editor.get::<Watches>("Eye").target, editor.entity("Head"));
    assert_eq!(problems(editor), [""; 0]);
}

#[test]
fn edits_to_a_node_that_the_prefab_came_to_override_too_are_kept() {
    let mut editor = with_two_records_for_the_head();
    assert_head(&mut editor, 7.0, 2.0);
    save_and_reopen(&mut editor);
    assert_head(&mut editor, 7.0, 2.0);
    // Another value, the prefab's, and the model's own.
    for (z, width) in [(9.0, 3.0), (1.0, 2.0), (0.0, 1.0)] {
        set_field(&mut editor, "Head", "Transform.translation.z", json!(z));
        set_field(&mut editor, "Head", "Transform.scale.x", json!(width));
        save_and_reopen(&mut editor);
        assert_head(&mut editor, z, width);
    }
    editor.act("prefab.revert", json!({ "entity": "statue" }));
    assert_head(&mut editor, 1.0, 2.0);
    editor.act("edit.undo", json!({}));
    assert_head(&mut editor, 0.0, 1.0);
}

#[test]
fn two_records_for_a_node_can_be_applied_or_unpacked_into_one_file() {
    for (action, params) in [
        ("prefab.apply", json!({ "entity": "statue" })),
        ("prefab.unpack", json!({ "entities": ["statue"] })),
    ] {
        let mut editor = with_two_records_for_the_head();
        wait_for_meshes(&mut editor, 2);
        editor.act(action, params);
        assert_head(&mut editor, 7.0, 2.0);
        set_field(&mut editor, "Head", "Transform.scale.x", json!(1.0));
        save_and_reopen(&mut editor);
        assert_head(&mut editor, 7.0, 1.0);
    }
}

#[test]
fn the_earlier_of_two_records_for_a_node_is_not_taken_for_lost() {
    let mut editor = with_two_records_for_the_head();
    wait_for_meshes(&mut editor, 2);
    editor.act("prefab.unpack", json!({ "entities": ["statue"] }));
    let listed = listed(&mut editor, "statue").join("\n");
    assert!(listed.contains("Transform scale"), "{listed}");
    editor.act(
        "entity.reparent",
        json!({ "entity": "Halo", "parent": null }),
    );
    save_and_reopen(&mut editor);
    assert_near(editor.position("Halo"), Vec3::new(0.0, 4.0, 7.0), 1e-5);
}
