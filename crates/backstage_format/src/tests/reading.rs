use std::fmt::Write;

use super::{SAMPLE, meaning, sample};
use crate::{FormatError, FormatErrorKind, Location, MAX_NESTING, Record, SceneText, Value};

fn error(text: &str) -> FormatError {
    SceneText::parse(text).unwrap_err()
}

#[test]
fn the_version_1_sample_opens() {
    let scene = sample();
    assert_eq!(scene.to_string(), SAMPLE);
    assert_eq!(scene.len(), 3);
    let lamp = scene.get("p07mq4zd").unwrap();
    assert_eq!(
        (lamp.parent(), lamp.name()),
        (Some("k3f9x2ab"), Some("Лампа \"A\""))
    );
    assert_eq!(lamp.component("PointLight"), Some("()"));
    assert_eq!(
        lamp.locate("PointLight", 1),
        Some(Location {
            line: 34,
            column: 32
        })
    );
    assert_eq!(scene.full_type_name("Health"), Some("game::combat::Health"));
    let mesh = scene.asset("box").unwrap();
    assert_eq!(
        (mesh.type_name(), mesh.value()),
        ("Mesh", "Cuboid(size: (1.0, 1.0, 1.0))")
    );
}

#[test]
fn every_encoding_reads_the_same_and_is_kept() {
    for line_end in ["\n", "\r\n", "\r"] {
        for bom in ["", "\u{feff}"] {
            let text = format!("{bom}{}", SAMPLE.replace('\n', line_end));
            let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
            for bytes in [
                text.clone().into_bytes(),
                utf16(u16::to_le_bytes),
                utf16(u16::to_be_bytes),
            ] {
                let scene = SceneText::from_bytes(&bytes).unwrap();
                assert_eq!(meaning(&scene), meaning(&sample()));
                assert_eq!(scene.to_bytes(), bytes);
            }
        }
    }
}

#[test]
fn a_file_that_is_written_in_pieces_has_the_same_bytes() {
    let records = (0..5000).map(|it| format!("    (id: \"é{it}\"), // {it}\r\n"));
    let text = format!(
        "\u{feff}(version: 1, entities: [\r\n{}])",
        String::from_iter(records)
    );
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, text.into_bytes()] {
        let (scene, mut written) = (SceneText::from_bytes(&bytes).unwrap(), Vec::new());
        scene.write_to(&mut written).unwrap();
        assert!(written == bytes);
        assert!(scene.write_to(&mut [0; 1000][..]).is_err());
    }
}

#[test]
fn new_lines_end_like_the_others() {
    let mut scene = SceneText::parse(&SAMPLE.replace('\n', "\r\n")).unwrap();
    scene.insert(0, Record::new("new")).unwrap();
    assert!(!scene.to_string().replace("\r\n", "").contains('\n'));

    let mixed = SAMPLE.replacen('\n', "\r\n", 20);
    assert_eq!(SceneText::parse(&mixed).unwrap().to_string(), mixed);
}

#[test]
fn each_fault_has_its_own_message_and_place() {
    let conflict = error(&SAMPLE.replace("        // The hero.", "<<<<<<< HEAD"));
    assert_eq!(
        (conflict.kind(), conflict.line()),
        (&FormatErrorKind::MergeConflict, 16)
    );

    let twice = error(&SAMPLE.replace("id: \"tree\"", "id: \"k3f9x2ab\""));
    assert_eq!(
        (twice.kind(), twice.line()),
        (&FormatErrorKind::DuplicateId("k3f9x2ab".into()), 38)
    );

    let cycle = error(&SAMPLE.replace("name: \"Player\"", "parent: \"p07mq4zd\""));
    assert!(
        cycle
            .to_string()
            .contains("k3f9x2ab -> p07mq4zd -> k3f9x2ab"),
        "{cycle}"
    );

    let newer = SAMPLE.replace("version: 1,", "version: 2,");
    assert_eq!(error(&newer).kind(), &FormatErrorKind::NewerVersion(2));
    assert_eq!(
        error(&newer.replace("Rain", "@Rain")).kind(),
        &FormatErrorKind::NewerVersion(2)
    );

    assert_eq!(
        error(&SAMPLE.replace("locked: true,", "locked: true")).to_string(),
        "line 33, column 13: expected `,` or `)`, found `c`"
    );
    assert_eq!(
        SceneText::from_bytes(b"(\n// caf\xe9\n)")
            .unwrap_err()
            .location(),
        Location { line: 2, column: 7 }
    );

    for (text, message) in [
        ("", "the file is empty"),
        ("(entities: [])", "no `version`"),
        ("(version: 1)", "no `entities`"),
        ("(version: 1, entities: [(name: \"a\")])", "no `id`"),
        (
            "(version: 1, entities: [(id: \"a\", id: \"b\")])",
            "given twice",
        ),
        ("(version: 1, entities: [(id: “a”)])", "straight quotes"),
        ("(version: 1, entities: [(id: \"a\"),", "never closed"),
    ] {
        assert!(error(text).to_string().contains(message), "{}", error(text));
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "(".repeat(depth) + &")".repeat(depth);
    let mut record = Record::new("a");
    record.set_component("Deep", &nested(MAX_NESTING)).unwrap();
    assert!(
        record
            .set_component("Deeper", &nested(MAX_NESTING + 1))
            .is_err()
    );

    let mut scene = SceneText::default();
    scene.insert(0, record).unwrap();
    assert!(
        SceneText::from_bytes(&scene.to_bytes()).is_ok(),
        "what can be written can be read"
    );
    assert_eq!(error(&nested(1_000_000)).kind(), &FormatErrorKind::TooDeep);
}

#[test]
fn backslashes_in_paths_separate_folders() {
    for literal in [
        r#""models\tree\x10.glb""#,
        r#""models\\tree\\x10.glb""#,
        r#"r"models\tree\x10.glb""#,
    ] {
        assert_eq!(
            Value::parse(literal).unwrap().as_path().unwrap(),
            "models/tree/x10.glb"
        );
    }
}

/// Anything quadratic, or recursive in the hierarchy, would not get through this.
#[test]
fn a_chain_of_100_000_children_before_their_parents_loads() {
    let mut text = "(version: 1, entities: [".to_owned();
    for id in 0..100_000 {
        write!(
            text,
            "(id: \"{id}\", parent: \"{}\", components: {{\"A\": (1)}}),",
            id + 1
        )
        .unwrap();
    }
    text.push_str("])");
    let scene = SceneText::parse(&text).unwrap();
    assert!((0..100_000).all(|id| scene.position(&id.to_string()) == Some(id)));
    assert!(scene.to_string() == text);
}
