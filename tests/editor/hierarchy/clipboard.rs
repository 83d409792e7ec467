//! Cut, copy and paste.

use backstage_runtime::scene::PrefabInstance;
use serde_json::Value;

use super::*;

const GATE: &str = r#"(
    version: 1,
    assets: {"ball": (type: "Mesh", value: Sphere(radius: 2.0))},
    entities: [
        (id: "wall", name: "Wall", components: {"Transform": (translation: (10.0, 0.0, 0.0))}),
        (id: "gate", parent: "wall", name: "Gate", components: {
            "Transform": (translation: (0.0, 1.0, 0.0)),
            "Mesh3d": (Asset("ball")),
            "Watches": (target: Entity("g/lamp"), others: [Entity("wall")]),
        }),
        (id: "g", parent: "gate", name: "Sentry", prefab: "guard.prefab.ron"),
        (id: "g/lamp", instance: "g", components: {"PointLight": (range: 3.0)}),
        (id: "lever", name: "Lever", components: {"Watches": (target: Entity("gate"), others: [])}),
    ],
)
"#;

fn gate() -> Harness {
    let mut editor = open(|_| {});
    editor.write(GUARD_FILE, GUARD);
    editor.write(LEVEL_FILE, GATE);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(problems(&mut editor), [""; 0]);
    editor.click("Unfold Wall");
    editor
}

fn copied(editor: &mut Harness, entities: Value) -> Value {
    editor.act("entity.copy", json!({ "entities": entities }))
}

#[test]
fn a_copy_refers_to_itself_and_a_cut_entity_gets_its_referrers_back() {
    let mut editor = gate();
    click_row(&mut editor, "Gate");
    editor.ctrl(KeyCode::KeyC);
    editor.ctrl(KeyCode::KeyV);
    assert_eq!(
        (editor.children("Wall"), editor.selected()),
        (vec!["Gate".into(), "Gate 2".into()], vec!["Gate 2".into()])
    );
    let watches = editor.get::<Watches>("Gate 2");
    assert_eq!(
        (watches.target, watches.others[0]),
        (
            editor.entity("Gate 2/Sentry/Arm/Lamp"),
            editor.entity("Wall")
        )
    );
    assert_eq!(editor.get::<Transform>("Gate 2").translation, Vec3::Y);
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.text(), GATE);

    choose(&mut editor, "Gate", &["Cut"]);
    assert!(editor.try_entity("Gate").is_none());
    choose(&mut editor, "Lever", &["Paste as child"]);
    assert_eq!(
        editor.get::<Watches>("Lever").target,
        editor.entity("Lever/Gate")
    );
    undo_until(&mut editor, GATE);
    assert_eq!(
        editor.get::<Watches>("Lever").target,
        editor.entity("Wall/Gate")
    );
    assert_eq!(count::<PrefabInstance>(&mut editor), 1);
    for _ in 0..4 {
        editor.ctrl(KeyCode::KeyY);
    }
    assert_eq!(
        editor.get::<Watches>("Lever").target,
        editor.entity("Lever/Gate")
    );
}

#[test]
fn the_text_carries_assets_instances_and_the_place_in_the_world_to_another_game() {
    let clip = copied(&mut gate(), json!(["Gate"]));
    let mut other = open(|_| {});
    other.write(GUARD_FILE, GUARD);
    other.act("entity.paste", clip);
    assert!(other.shows("were emptied, in Gate"));
    other.act("scene.save", json!({ "path": LEVEL_FILE }));
    other.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(problems(&mut other), [""; 0]);
    assert_eq!(other.position("Gate"), Vec3::new(10.0, 1.0, 0.0));
    assert_eq!(other.get::<PrefabInstance>("Sentry").path(), GUARD_FILE);
    assert_eq!(other.get::<PointLight>("Lamp").range, 3.0);
    let watches = other.get::<Watches>("Gate");
    assert_eq!(
        (watches.target, watches.others[0]),
        (other.entity("Lamp"), Entity::PLACEHOLDER)
    );
    assert!(other.text().contains("Sphere(radius: 2.0)"));
}

#[test]
fn entities_of_the_code_and_parts_of_instances_are_copied_as_plain_records() {
    let mut editor = gate();
    let door = editor.entity("Gate");
    let tower = cube(&mut editor, "Tower", Transform::from_xyz(0.0, 0.0, 7.0));
    let watches = Watches {
        target: tower,
        others: vec![door],
    };
    let flag = (
        Name::new("Flag"),
        Transform::IDENTITY,
        watches,
        ChildOf(tower),
    );
    editor.world_mut().spawn(flag);
    editor.frames(1);
    let before = contents(editor.world_mut());
    copied(&mut editor, json!(["Tower", "Gate"]));
    assert_same(&contents(editor.world_mut()), &before);
    editor.ctrl(KeyCode::KeyV);
    let watches = editor.get::<Watches>("Tower 2/Flag");
    assert_eq!(
        (watches.target, watches.others[0]),
        (editor.entity("Tower 2"), editor.entity("/Gate 2"))
    );
    assert!(editor.text().contains("StandardMaterial"));

    copied(&mut editor, json!(["Gate/Sentry/Arm/Lamp"]));
    editor.ctrl(KeyCode::KeyV);
    assert_eq!(editor.get::<PointLight>("/Lamp 2").range, 3.0);
    assert_eq!(
        editor.position("Lamp 2"),
        editor.position("Gate/Sentry/Arm/Lamp")
    );
    assert_eq!(problems(&mut editor), [""; 0]);
}

#[test]
fn other_text_is_refused_with_the_reason_and_changes_nothing() {
    let mut editor = gate();
    editor.ctrl(KeyCode::KeyV);
    assert!(editor.shows("nothing to paste"));
    for (text, reason) in [
        ("Dear diary", "not entities that were copied in the editor"),
        (&GATE[..200], "not entities that were copied in the editor"),
        ("(version: 1, entities: [])", "has no entities"),
        ("(version: 99, entities: [(id: \"a\")])", "version"),
    ] {
        let refused = refusal(&mut editor, "entity.paste", json!({ "text": text }));
        assert!(refused.contains(reason), "{refused}");
    }
    assert_eq!(editor.text(), GATE);

    let clip = copied(&mut editor, json!(["Sentry"]));
    editor.act("prefab.open", json!({ "path": GUARD_FILE }));
    assert!(refusal(&mut editor, "entity.paste", clip).contains("cannot contain itself"));
    let windows = "\u{feff}(version: 1,\r\nentities: [(id: \"x\", name: \"Cape\")])\r\n";
    editor.act("entity.paste", json!({ "text": windows }));
    assert!(editor.try_entity("Guard/Cape").is_some());
}

#[test]
fn a_paste_in_a_play_goes_at_stop_and_can_be_kept() {
    let mut editor = gate();
    copied(&mut editor, json!(["Gate"]));
    editor.act("play.step", json!({}));
    editor.act("entity.paste", json!({ "parent": "Wall" }));
    editor.act("play.stop", json!({}));
    assert_eq!(
        (editor.children("Wall").len(), editor.text()),
        (1, GATE.to_owned())
    );
    editor.act("play.keep_edits", json!({}));
    assert_eq!(editor.children("Wall"), ["Gate", "Gate 2"]);
}
