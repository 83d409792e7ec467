//! Prefabs and models, and the overrides of their instances.

mod bad_files;
mod models;
mod overrides;
mod panels;
mod random;
mod structure;

use backstage_testing::Harness;
use backstage_undo::Documents;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::common::*;

const GUARD_FILE: &str = "guard.prefab.ron";
const GUARD: &str = include_str!("../version_1/guard.prefab.ron");

const TWO_GUARDS: &str = r#"(
    version: 1,
    entities: [
        (
            id: "a",
            name: "A",
            prefab: "guard.prefab.ron",
        ),
        (
            id: "b",
            name: "B",
            prefab: "guard.prefab.ron",
            components: {
                "Transform": (translation: (5.0, 0.0, 0.0)),
            },
        ),
    ],
)
"#;

fn two_guards() -> Harness {
    let mut editor = open(|_| {});
    editor.write(GUARD_FILE, GUARD);
    editor.write(LEVEL_FILE, TWO_GUARDS);
    reopen(&mut editor);
    editor
}

fn reopen(editor: &mut Harness) {
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
}

fn save_and_reopen(editor: &mut Harness) {
    let saved = editor.act("scene.save", json!({}));
    assert_eq!(saved["unstored"], json!([]));
    reopen(editor);
}

/// The text of a file with its unsaved edits.
fn text_of(editor: &Harness, path: &str) -> String {
    let documents = editor.world().resource::<Documents>();
    match documents.with_path(path) {
        Some(id) => documents[id].text().to_string(),
        None => editor.read(path),
    }
}

/// Each override of an instance, as "part kind component field".
fn listed(editor: &mut Harness, instance: &str) -> Vec<String> {
    let list = editor.act("prefab.overrides", json!({ "entity": instance }));
    let words = |it: &serde_json::Value| {
        ["part", "kind", "component", "field"].map(|key| it[key].as_str().unwrap().to_owned())
    };
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| words(it).join(" ").trim_end().to_owned())
        .collect()
}

fn light(editor: &Harness, entity: &str) -> (f32, f32) {
    let light = editor.get::<PointLight>(entity);
    (light.intensity, light.range)
}
