//! Files that parse, and hold what nobody can have meant.

use std::fs;

use bevy::{light::CascadeShadowConfig, prelude::*};
use bevy_backstage::json;

use crate::common::*;

#[test]
fn values_that_make_bevy_panic_are_mended_or_left_out_and_stay_in_the_file() {
    let mut editor = open(|_| {});
    let text = r#"(version: 1, entities: [
(id: "a", name: "Rounded", components: {"SpotLight": (), "Transform": (rotation: (0, 0.7, 0, 0.7))}),
(id: "b", name: "Degrees", components: {"Camera3d": (), "Transform": (rotation: (0, 90, 0, 0))}),
(id: "c", name: "Zero", components: {"SpotLight": (), "Transform": (rotation: (0, 0, 0, 0))}),
(id: "d", name: "Flat", components: {"Transform": (scale: (1, 0, 1))}),
(id: "e", parent: "d", name: "Dark", components: {"SpotLight": ()}),
(id: "f", name: "Sun", components: {"DirectionalLight": (), "CascadeShadowConfig": (bounds: [])}),
(id: "g", name: "Sign", components: {"Text": ("Exit"), "TextFont": (font_size: 0)}),
])"#;
    editor.write(LEVEL_FILE, text);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.frames(3);
    for (name, forward) in [
        ("Rounded", Vec3::NEG_X),
        ("Degrees", Vec3::Z),
        ("Zero", Vec3::NEG_Z),
    ] {
        assert_near(*editor.get::<Transform>(name).forward(), forward, 1e-6);
    }
    assert!(
        editor
            .world()
            .get::<SpotLight>(editor.entity("Dark"))
            .is_none()
    );
    assert!(!editor.get::<CascadeShadowConfig>("Sun").bounds.is_empty());
    assert_eq!(
        editor.get::<TextFont>("Sign").font_size,
        TextFont::default().font_size
    );
    let rotation = "`Transform`: a rotation is a quaternion `(x, y, z, w)` of length 1, such as `(0, 0, 0, 1)`";
    assert_eq!(
        problems(&mut editor),
        [
            format!("line 3, column 81: {rotation}"),
            format!("line 4, column 79: {rotation}"),
            "line 6, column 64: `SpotLight`: a camera or a light that points somewhere cannot be scaled to zero".into(),
            "line 7, column 84: `CascadeShadowConfig`: a light needs at least one cascade".into(),
            "line 8, column 68: `TextFont`: a font size must be above 0 and at most 2048".into(),
        ]
    );
    set_field(&mut editor, "Rounded", "Transform.scale.x", json!(2.0));
    assert_eq!(
        editor.text(),
        text.replace("0.7))", "0.7), scale: (2.0, 1.0, 1.0))")
    );
}

#[test]
fn a_field_that_is_misspelt_or_misshapen_is_pointed_out_and_a_huge_file_is_refused_unread() {
    let mut editor = open(|_| {});
    editor.write(
        "main.world.ron",
        "(version: 1, resources: (ClearColor: ()))",
    );
    let text = r#"(version: 1, world: "main.world.ron", resource: {}, author: "Ann", entities: [
(id: "a", componets: {"Health": ()}, colour: Red),
(id: "b", prefab: 'guard.prefab.ron', without: [Health]),
])"#;
    editor.write(LEVEL_FILE, text);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(
        problems(&mut editor),
        [
            "line 1, column 39: no field `resource`; did you mean `resources`?",
            "line 2, column 11: no field `componets`; did you mean `components`?",
            "line 3, column 11: `prefab` must be a string in double quotes",
            "line 3, column 39: `without` must be a list of strings, such as `[\"Health\"]`",
            "main.world.ron:1:14: `resources` must be a map in braces",
        ]
    );

    let huge = fs::File::create(editor.assets().join("huge.scene.ron")).unwrap();
    huge.set_len(600 << 20).unwrap();
    for (action, why) in [
        ("scene.open", "larger than 512 MiB"),
        ("scene.save", "exists already"),
        ("scene.save_as", "exists already"),
    ] {
        let message = refusal(&mut editor, action, json!({ "path": "huge.scene.ron" }));
        assert!(message.contains(why), "{message}");
    }
    assert_eq!(huge.metadata().unwrap().len(), 600 << 20);
}

#[test]
fn neither_a_new_parent_nor_an_added_component_writes_over_a_mistake() {
    let mut editor = open(|_| {});
    let parts =
        r#""Transform": (translation: (12, 3, 40), scale: (2, 2)), "Health": (current: "full")"#;
    let text = format!(
        r#"(version: 1, entities: [
(id: "a", name: "Hill", components: {{"Transform": (translation: (1, 0, 0))}}),
(id: "b", name: "Lamp", components: {{"PointLight": (), {parts}}}),
])"#
    );
    editor.write(LEVEL_FILE, &text);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.act(
        "entity.reparent",
        json!({ "entity": "Lamp", "parent": "Hill" }),
    );
    editor.act(
        "entity.add_component",
        json!({ "entity": "Lamp", "component": "Health" }),
    );
    let saved = editor.act("scene.save", json!({}));
    assert_eq!(saved["unstored"].as_array().unwrap().len(), 2, "{saved}");
    assert!(editor.read(LEVEL_FILE).contains(parts));
}
