//! What is generated for a small game. `tests/typed` compiles and runs such code.

use std::fs;

use tempfile::TempDir;

use crate::{Generated, Generator, listing::names};

const SCHEMA: &str = r#"{"version": 1, "components": {"game::stats::Health": "plain"}, "types": {
    "game::stats::Health": {"struct": [{"name": "current", "type": "f32"}], "has_default": true},
    "f32": {"opaque": true, "has_default": true}}}"#;
const HEALTH: &str = "#[reflect(Component, Default)] pub struct Health { pub current: f32 }";

fn generate(stats: &str, schema: &str, components: &str) -> (Generated, Vec<String>) {
    let folder = TempDir::new().unwrap();
    let path = |it| folder.path().join(it);
    fs::create_dir(path("assets")).unwrap();
    fs::write(path("main.rs"), "mod stats;").unwrap();
    fs::write(path("stats.rs"), stats).unwrap();
    fs::write(path("backstage.schema.json"), schema).unwrap();
    let scene =
        format!("(version: 1, entities: [\n(id: \"a\", components: {{\n{components}\n}})])");
    fs::write(path("assets/main.scene.ron"), scene).unwrap();
    let generated = Generator::new()
        .assets(path("assets"))
        .included_in("game", path("main.rs"))
        .generate();
    let said = generated
        .findings
        .iter()
        .map(|it| format!("{:?} {it}", it.severity))
        .collect();
    if !generated.findings.iter().any(|it| it.is_error()) {
        syn::parse_file(&generated.code).unwrap();
    }
    (generated, said)
}

#[test]
fn a_mistake_in_a_file_is_an_error_with_its_line() {
    for (components, expected) in [
        (
            r#""Helth": ()"#,
            "3:1: no component `Helth`; did you mean `Health`?",
        ),
        (
            r#""Health": (curent: 1)"#,
            "3:12: `Health`: no field `curent`; did you mean `current`?",
        ),
        (
            r#""Health": (current: "a")"#,
            "3:21: `Health`: expected a finite number, such as `1.5`, found `\"a\"`",
        ),
    ] {
        assert_eq!(
            generate(HEALTH, SCHEMA, components).1,
            [format!("Error main.scene.ron:{expected}")]
        );
    }
    let (generated, said) = generate(HEALTH, SCHEMA, r#""Health": (current: 2)"#);
    assert!(
        said.is_empty()
            && generated.code.contains("crate::stats::Health")
            && generated.code.contains("it.current = 2.0_f32")
    );
}

#[test]
fn a_stale_schema_never_keeps_the_game_from_building() {
    for (source, components) in [
        (HEALTH.replace("current", "left"), r#""Health": (left: 1)"#),
        (
            HEALTH.replace("current", "left"),
            r#""Health": (current: 1)"#,
        ),
        (
            HEALTH.replace("f32", "String"),
            r#""Health": (current: "full")"#,
        ),
        (
            HEALTH.replace("f32", "Option<f32>"),
            r#""Health": (current: 1)"#,
        ),
        (
            HEALTH.replace("f32", "f32, pub max: f32"),
            r#""Health": (max: 1)"#,
        ),
        (HEALTH.replace(", Default", ""), r#""Health": ()"#),
        (HEALTH.replace("Component, ", ""), r#""Health": ()"#),
        (HEALTH.replace("pub struct", "struct"), r#""Health": ()"#),
        (
            HEALTH.replace("pub current", "current"),
            r#""Health": (current: 1)"#,
        ),
        (
            format!("#[cfg(feature = \"dev\")] {HEALTH}"),
            r#""Health": ()"#,
        ),
        (format!("pub mod moved {{ {HEALTH} }}"), r#""Health": ()"#),
        (
            format!("{HEALTH} pub struct Armour(u8);"),
            r#""Armour": (3)"#,
        ),
        (String::new(), r#""Health": ()"#),
        ("half a line (".to_owned(), r#""Health": ()"#),
    ] {
        let (generated, said) = generate(&source, SCHEMA, components);
        assert!(
            matches!(&said[..], [only] if only.starts_with("Warning main.scene.ron:3:") && only.contains("reflection")),
            "{source}: {said:?}"
        );
        assert!(
            generated.code.contains("b.reflect(0") && !generated.code.contains("crate::"),
            "{source}"
        );
    }
}

#[test]
fn without_a_usable_schema_the_files_are_loaded_and_a_broken_reference_still_fails() {
    for schema in ["", "<<<<<<< ours", r#"{"version":1}"#, r#"{"version":2}"#] {
        let (generated, said) = generate(HEALTH, schema, r#""Anything": (at: 1)"#);
        assert!(
            matches!(&said[..], [only] if only.starts_with("Warning") && only.contains("schema")),
            "{said:?}"
        );
        assert!(generated.code.contains("build: None"));
        let (_, said) = generate(HEALTH, schema, r#""Anything": (at: Entity("b"))"#);
        assert!(said[0].starts_with("Error main.scene.ron:3:18"), "{said:?}");
    }
}

#[test]
fn each_file_gets_a_name_of_its_own_that_rust_accepts() {
    let stems = [
        "Old Mill-2",
        "a/door",
        "b/door",
        "a_door",
        "1st",
        "fn",
        "by name",
        "日本",
        "self",
        "x/a b",
        "x/a-b",
    ];
    let expected = [
        "old_mill_2",
        "a_door_2",
        "b_door",
        "a_door",
        "_1st",
        "fn_",
        "by_name_",
        "unnamed",
        "self_",
        "x_a_b",
        "x_a_b_2",
    ];
    assert_eq!(names(&stems), expected);
}
