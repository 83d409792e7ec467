//! Overriding, reverting and applying, and what a change to the prefab does to its instances.

use std::time::Duration;

use backstage_scene::SceneFileAppExt;

use super::*;

#[test]
fn each_instance_has_its_own_entities_and_references_and_all_share_the_assets() {
    let mut editor = two_guards();
    assert_eq!(problems(&mut editor), [""; 0]);
    assert_eq!(editor.children("A"), ["Arm", "Hat"]);
    assert_eq!(editor.position("b/lamp"), Vec3::new(7.0, 0.0, 0.0));
    assert_eq!(
        editor.get::<Watches>("A").target,
        editor.entity("A/Arm/Lamp")
    );
    assert_eq!(
        editor.get::<Watches>("B").target,
        editor.entity("B/Arm/Lamp")
    );
    assert_eq!(editor.get::<Mesh3d>("A"), editor.get::<Mesh3d>("B"));
    assert_eq!(editor.text(), TWO_GUARDS);
}

#[test]
fn an_override_holds_only_the_field_and_goes_when_that_is_set_back() {
    let mut editor = two_guards();
    set_field(&mut editor, "a/lamp", "PointLight.range", json!(8.0));
    let record = r#"        (
            id: "a/lamp",
            instance: "a",
            components: {
                "PointLight": (range: 8.0),
            },
        ),
        (
            id: "b","#;
    assert_eq!(
        editor.text(),
        TWO_GUARDS.replace("        (\n            id: \"b\",", record)
    );
    assert_eq!(
        [light(&editor, "a/lamp"), light(&editor, "b/lamp")],
        [(100.0, 8.0), (100.0, 5.0)]
    );
    set_field(&mut editor, "a/lamp", "PointLight.range", json!(5.0));
    assert_eq!(editor.text(), TWO_GUARDS);

    // Bevy's default is an override like any other, although a plain record would leave it out.
    set_field(&mut editor, "A", "Transform.scale", json!([1, 1, 1]));
    save_and_reopen(&mut editor);
    assert_eq!(editor.get::<Transform>("A").scale, Vec3::ONE);
}

fn override_in_every_way(editor: &mut Harness) {
    set_field(editor, "a/lamp", "PointLight.range", json!(8.0));
    editor.act(
        "entity.rename",
        json!({ "entity": "a/lamp", "name": "Torch" }),
    );
    editor.act(
        "entity.remove_component",
        json!({ "entity": "a/lamp", "component": "Walker" }),
    );
    editor.act(
        "entity.add_component",
        json!({ "entity": "a/arm", "component": "Health" }),
    );
    editor.act("entity.delete", json!({ "entities": ["a/hat"] }));
    editor.act(
        "entity.spawn",
        json!({ "name": "Sword", "parent": "a/arm" }),
    );
    set_field(editor, "A", "Watches.target", json!("Sword"));
    set_field(editor, "A", "Transform.translation.z", json!(4.0));
}

#[track_caller]
fn assert_overridden(editor: &Harness, guard: &str) {
    let at = |path: &str| format!("{guard}/{path}");
    assert_eq!(editor.children(guard), ["Arm"]);
    assert_eq!(editor.children(&at("Arm")), ["Torch", "Sword"]);
    assert_eq!(light(editor, &at("Arm/Torch")), (100.0, 8.0));
    assert!(
        editor
            .world()
            .get::<Walker>(editor.entity(&at("Arm/Torch")))
            .is_none()
    );
    assert_eq!(editor.get::<Health>(&at("Arm")), &Health::default());
    assert_eq!(
        editor.get::<Watches>(guard).target,
        editor.entity(&at("Arm/Sword"))
    );
}

#[test]
fn every_kind_of_override_is_saved_listed_and_reverted() {
    let mut editor = two_guards();
    override_in_every_way(&mut editor);
    save_and_reopen(&mut editor);
    assert_overridden(&editor, "A");
    assert_eq!(editor.read(GUARD_FILE), GUARD);
    let mut list = listed(&mut editor, "A");
    assert!(list.pop().unwrap().ends_with(" added_entity"));
    assert_eq!(
        list,
        [
            "a field Watches target",
            "a field Transform translation",
            "a/lamp name",
            "a/lamp field PointLight range",
            "a/lamp removed_component Walker",
            "a/arm added_component Health",
            "a/hat removed_entity",
        ]
    );

    let lamp = editor.entity("a/lamp");
    editor.act(
        "prefab.revert",
        json!({ "entity": "a/lamp", "component": "PointLight", "field": "range" }),
    );
    assert_eq!(light(&editor, "Torch"), (100.0, 5.0));
    editor.act("prefab.revert", json!({ "entity": "A", "part": "a/hat" }));
    assert_eq!(editor.children("A"), ["Arm", "Hat"]);
    editor.act("prefab.revert", json!({ "entity": "A" }));
    assert_eq!(listed(&mut editor, "A"), ["a field Transform translation"]);
    assert_eq!(
        (
            editor.entity("A/Arm/Lamp"),
            editor.get::<Watches>("A").target
        ),
        (lamp, lamp)
    );
    assert_eq!(editor.children("A/Arm"), ["Lamp"]);
    for _ in 0..3 {
        editor.act("edit.undo", json!({}));
    }
    assert_overridden(&editor, "A");
    assert_eq!(editor.text(), editor.read(LEVEL_FILE));
}

#[test]
fn applying_all_reaches_every_instance_and_undoes_as_one_step() {
    let mut editor = two_guards();
    override_in_every_way(&mut editor);
    let (before, sword) = (editor.text(), editor.entity("Sword"));
    editor.act("prefab.apply", json!({ "entity": "A" }));
    assert_overridden(&editor, "A");
    assert_overridden(&editor, "B");
    assert_eq!(editor.entity("A/Arm/Sword"), sword);
    assert_eq!(listed(&mut editor, "A"), ["a field Transform translation"]);
    assert_eq!(editor.position("B"), Vec3::X * 5.0);
    assert!(text_of(&editor, GUARD_FILE).contains(
        "// Warm, but not bright.\n                \"PointLight\": (intensity: 100.0, range: 8.0),"
    ));

    editor.act("edit.undo", json!({}));
    assert_eq!(
        (editor.text(), text_of(&editor, GUARD_FILE)),
        (before, GUARD.to_owned())
    );
    assert_overridden(&editor, "A");
    assert_eq!(editor.children("B"), ["Arm", "Hat"]);
    editor.act("edit.redo", json!({}));
    save_and_reopen(&mut editor);
    assert_overridden(&editor, "B");
    assert_eq!(problems(&mut editor), [""; 0]);
}

#[test]
fn a_reference_out_of_the_instance_cannot_be_applied_and_stays_an_override() {
    let mut editor = two_guards();
    set_field(&mut editor, "A", "Watches.target", json!("B"));
    set_field(&mut editor, "A", "Health.current", json!(1.0));
    let why = refusal(
        &mut editor,
        "prefab.apply",
        json!({ "entity": "A", "component": "Watches" }),
    );
    assert!(why.contains("outside the instance"), "{why}");
    editor.act("prefab.apply", json!({ "entity": "A" }));
    assert_eq!(listed(&mut editor, "A"), ["a field Watches target"]);
    assert_eq!(editor.get::<Health>("B").current, 1.0);
}

#[test]
fn an_override_stays_when_its_part_is_renamed_and_moved_and_is_kept_when_that_is_gone() {
    let mut editor = two_guards();
    set_field(
        &mut editor,
        "a/lamp",
        "PointLight.color",
        json!({ "Srgba": { "red": 1, "green": 0, "blue": 0, "alpha": 1 } }),
    );
    let (lamp, scene) = (editor.entity("a/lamp"), editor.text());
    editor.act("prefab.open", json!({ "path": GUARD_FILE }));
    editor.act(
        "entity.rename",
        json!({ "entity": "lamp", "name": "Lantern" }),
    );
    editor.act(
        "entity.reparent",
        json!({ "entity": "lamp", "parent": "hat" }),
    );
    set_field(&mut editor, "lamp", "PointLight.intensity", json!(300.0));
    assert_eq!(editor.entity("A/Hat/Lantern"), lamp);
    assert_eq!(
        editor.get::<PointLight>("a/lamp").color,
        Color::srgb(1.0, 0.0, 0.0)
    );
    assert_eq!(light(&editor, "a/lamp").0, 300.0);

    editor.act(
        "entity.remove_component",
        json!({ "entity": "guard", "component": "Watches" }),
    );
    editor.act("entity.delete", json!({ "entities": ["lamp"] }));
    editor.act("prefab.close", json!({}));
    assert!(editor.try_entity("a/lamp").is_none());
    assert!(editor.shows("has no part `a/lamp` any more"));
    save_and_reopen(&mut editor);
    assert_eq!(editor.text(), scene);
    assert_eq!(listed(&mut editor, "A"), ["a/lamp lost"]);

    editor.act(
        "prefab.retarget",
        json!({ "part": "a/lamp", "entity": "a/hat" }),
    );
    assert_eq!(
        editor.get::<PointLight>("a/hat").color,
        Color::srgb(1.0, 0.0, 0.0)
    );
    assert_eq!(problems(&mut editor), [""; 0]);
}

#[test]
fn a_change_to_the_prefab_leaves_what_the_game_did_to_other_fields() {
    let mut editor = two_guards();
    let guard = editor.entity("B");
    editor
        .world_mut()
        .get_mut::<Transform>(guard)
        .unwrap()
        .translation
        .y = -3.0;
    editor.act("prefab.open", json!({ "path": GUARD_FILE }));
    set_field(&mut editor, "guard", "Transform.scale.x", json!(7.0));
    assert_eq!(
        editor.get::<Transform>("B"),
        &Transform::from_xyz(5.0, -3.0, 0.0).with_scale(Vec3::new(7.0, 2.0, 2.0))
    );
}

#[test]
fn a_prefab_that_changes_on_disk_reaches_instances_and_one_that_undo_brings_back() {
    let mut editor = two_guards();
    editor.act("entity.delete", json!({ "entities": ["B"] }));
    let (lamp, old) = (
        editor.entity("a/lamp"),
        editor.get::<MeshMaterial3d<StandardMaterial>>("A").clone(),
    );
    editor.write(
        GUARD_FILE,
        &GUARD
            .replace("range: 5.0", "range: 66.0")
            .replace("metallic: 0.5", "metallic: 1.0"),
    );
    editor.wait_for("the reload", |world| {
        world.get::<PointLight>(lamp).unwrap().range == 66.0
    });
    let new = editor.get::<MeshMaterial3d<StandardMaterial>>("A");
    assert_ne!(new, &old);
    assert_eq!(
        editor
            .world()
            .resource::<Assets<StandardMaterial>>()
            .get(new)
            .unwrap()
            .metallic,
        1.0
    );
    editor.act("edit.undo", json!({}));
    assert_eq!(light(&editor, "b/lamp"), (100.0, 66.0));
}

#[test]
fn an_override_applied_in_a_play_goes_at_stop_and_can_be_kept() {
    let mut editor = two_guards();
    editor.act("play.step", json!({}));
    set_field(&mut editor, "A", "Health.current", json!(7.0));
    editor.act("prefab.apply", json!({ "entity": "A" }));
    assert_eq!(editor.get::<Health>("B").current, 7.0);
    editor.act("play.stop", json!({}));
    assert_eq!(
        (
            editor.get::<Health>("B").current,
            text_of(&editor, GUARD_FILE)
        ),
        (50.0, GUARD.to_owned())
    );
    editor.act("scene.reset", json!({}));
    assert_eq!(editor.get::<Health>("B").current, 50.0);
    editor.act("play.keep_edits", json!({}));
    assert_eq!(editor.get::<Health>("B").current, 7.0);
}

#[test]
fn the_copies_of_a_prefab_that_the_game_has_spawned_follow_an_edit_to_one() {
    let mut editor = two_guards();
    let roots = [(); 2].map(|()| crate::files::spawn_file(&mut editor, GUARD_FILE));
    let lamps = roots.map(|it| {
        editor
            .world()
            .get::<bevy_backstage::prelude::SceneFileInstance>(it)
            .unwrap()
            .entity("lamp")
            .unwrap()
    });
    let edit = json!({ "entity": lamps[1].to_bits(), "component": "PointLight", "path": "range", "value": 2.0 });
    editor.act("entity.set", edit);
    let range = |editor: &Harness| {
        [lamps[0], lamps[1], editor.entity("a/lamp")]
            .map(|it| editor.world().get::<PointLight>(it).unwrap().range)
    };
    assert_eq!(range(&editor), [2.0; 3]);
    editor.act("edit.undo", json!({}));
    assert_eq!(range(&editor), [5.0; 3]);
}

#[test]
fn the_row_of_an_added_instance_stands_for_the_instance_and_not_for_its_overrides() {
    const SWORD: &str =
        r#"(version: 1, entities: [(id: "s", name: "Sword", components: {"Transform": ()})])"#;
    for (button, swords) in [("prefab.revert", 0), ("prefab.apply", 2)] {
        let mut editor = two_guards();
        editor.write("sword.prefab.ron", SWORD);
        editor.act(
            "prefab.place",
            json!({ "path": "sword.prefab.ron", "parent": "A" }),
        );
        set_field(&mut editor, "A/Sword", "Transform.scale.x", json!(3.0));
        let rows = editor.act("prefab.overrides", json!({ "entity": "A" }));
        let rows = rows["overrides"].as_array().or(rows.as_array()).unwrap();
        editor.act(button, json!({ "entity": "A", "part": rows[0]["part"] }));
        save_and_reopen(&mut editor);
        assert_eq!(editor.read("sword.prefab.ron"), SWORD);
        let found = ["A/Sword", "B/Sword"]
            .into_iter()
            .filter(|it| editor.try_entity(it).is_some());
        let scales = Vec::from_iter(found.map(|it| editor.get::<Transform>(it).scale.x));
        assert_eq!(scales, vec![3.0; swords]);
    }
}

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component, Default)]
struct Sentry {
    vigour: Vigour,
    wait: Duration,
    watchword: Watchword,
}

#[derive(Reflect, Debug, Default, PartialEq)]
#[reflect(Default)]
struct Vigour {
    speed: f32,
    hits: u32,
}

/// Reflection can neither compare nor print it.
#[derive(Reflect, Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[reflect(opaque, Serialize, Deserialize)]
struct Watchword(String);

impl Default for Sentry {
    fn default() -> Self {
        Self {
            vigour: Vigour {
                speed: 5.0,
                hits: 100,
            },
            wait: Duration::from_secs(1),
            watchword: default(),
        }
    }
}

/// The instance `A` has these overrides, and `B` none.
fn two_sentries(overrides: &str) -> Harness {
    let mut editor = open(|app| _ = app.register_renamed_field::<Sentry>("pause", "wait"));
    editor.write(
        GUARD_FILE,
        r#"(version: 1, entities: [(id: "r", components: {"Sentry": (pause: (secs: 1, nanos: 0))})])"#,
    );
    let own = format!(r#"components: {{"Sentry": {overrides}}}"#);
    editor.write(
        LEVEL_FILE,
        &TWO_GUARDS.replace(r#"name: "A","#, &format!(r#"name: "A", {own},"#)),
    );
    reopen(&mut editor);
    editor
}

#[test]
fn working_an_override_into_a_prefabs_text_changes_no_other_field() {
    for (action, speed_of_other) in [("prefab.apply", 7.0), ("prefab.unpack", 5.0)] {
        let mut editor = two_sentries("(vigour: (speed: 7), wait: (secs: 2, nanos: 0))");
        editor.act("selection.set", json!({ "entities": ["A"] }));
        editor.act(action, json!({}));
        save_and_reopen(&mut editor);
        for (name, speed) in [("A", 7.0), ("B", speed_of_other)] {
            assert_eq!(
                editor.get::<Sentry>(name).vigour,
                Vigour { speed, hits: 100 },
                "{action}"
            );
        }
    }
}

#[test]
fn an_opaque_value_is_overridden_and_reverted_whole() {
    let mut editor = two_sentries("(wait: (secs: 2, nanos: 5))");
    set_field(&mut editor, "A", "Sentry.watchword", json!("owl"));
    assert_eq!(
        listed(&mut editor, "A"),
        ["a field Sentry wait", "a field Sentry watchword"]
    );
    editor.act(
        "prefab.revert",
        json!({ "entity": "A", "component": "Sentry", "field": "wait.secs" }),
    );
    editor.act("prefab.apply", json!({ "entity": "A" }));
    assert_eq!(problems(&mut editor), [""; 0]);
    assert!(!text_of(&editor, GUARD_FILE).contains("vigour"));
    let watchword = Watchword("owl".into());
    let expected = Sentry {
        watchword,
        ..default()
    };
    assert_eq!(
        ["A", "B"].map(|it| editor.get::<Sentry>(it)),
        [&expected; 2]
    );
}
