//! Seeded random tests. `BACKSTAGE_FUZZ_ROUNDS` makes them run for longer.

use std::collections::HashMap;

use fastrand::Rng;

use super::{SAMPLE, meaning};
use crate::{Record, SceneText, Value, quote, rewrite};

fn for_each_seed(rounds: u64, test: impl Fn(&mut Rng)) {
    let rounds =
        std::env::var("BACKSTAGE_FUZZ_ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let run = std::panic::AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)));
        assert!(
            std::panic::catch_unwind(run).is_ok(),
            "failed with seed {seed}"
        );
    }
}

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn gap(rng: &mut Rng) -> &'static str {
    pick(
        rng,
        &[
            "",
            "",
            " ",
            "\n",
            "\n    ",
            " // a, \"b\" )\n",
            "/* // */",
            " \r\n",
            "\n\n\t",
        ],
    )
}

/// Lays items out in any way that RON allows.
fn list(rng: &mut Rng, brackets: &str, items: Vec<String>) -> String {
    let mut text = brackets[..1].to_owned();
    for (index, item) in items.iter().enumerate() {
        text += &format!("{}{item}{}", gap(rng), gap(rng));
        if index + 1 < items.len() || rng.bool() {
            text.push(',');
        }
    }
    text + gap(rng) + &brackets[1..]
}

/// A value as a person might write it, and as a program would.
fn value(rng: &mut Rng, depth: u32) -> (String, String) {
    if depth == 0 {
        let scalar = pick(
            rng,
            &[
                "1",
                "-2.5e-3",
                "None",
                "\"//,)\"",
                "r#\"\"\"#",
                "'\"'",
                "Asset(\"m\")",
            ],
        );
        return (scalar.to_owned(), scalar.to_owned());
    }
    let named = depth.is_multiple_of(2);
    let (mut loose, mut tidy) = (Vec::new(), Vec::new());
    for key in ["a: ", "b: ", "c: ", "d: "] {
        if rng.bool() {
            let (key, (written, canonical)) = (if named { key } else { "" }, value(rng, depth - 1));
            loose.push(format!("{key}{written}"));
            tidy.push(format!("{key}{canonical}"));
        }
    }
    let brackets = if named { "()" } else { "[]" };
    (
        list(rng, brackets, loose),
        format!("{}{}{}", &brackets[..1], tidy.join(", "), &brackets[1..]),
    )
}

fn tidy(value: &Value) -> String {
    let Some(open) = value
        .text()
        .chars()
        .next()
        .filter(|open| "([".contains(*open))
    else {
        return value.text().to_owned();
    };
    let item = |item: &crate::Item| {
        item.label()
            .map_or(String::new(), |label| format!("{label}: "))
            + &tidy(item.value())
    };
    let items: Vec<_> = value.items().iter().map(item).collect();
    format!(
        "{open}{}{}",
        items.join(", "),
        if open == '(' { ')' } else { ']' }
    )
}

fn scene(rng: &mut Rng) -> String {
    let record = |rng: &mut Rng, id: usize| {
        let components = (0..rng.usize(..3))
            .map(|name| format!("\"C{name}\": {}", value(rng, 1).0))
            .collect();
        let mut fields = vec![
            "name: \"n\"".to_owned(),
            format!("components: {}", list(rng, "{}", components)),
        ];
        fields.retain(|_| rng.u8(..4) > 0);
        fields.push(format!("id: \"{id}\""));
        rng.shuffle(&mut fields);
        list(rng, "()", fields)
    };
    let records = (0..rng.usize(..4)).map(|id| record(rng, id)).collect();
    let mut fields = vec![
        format!(
            "types: {}",
            list(rng, "{}", vec!["\"C1\": \"a::C1\"".into()])
        ),
        format!(
            "assets: {}",
            list(rng, "{}", vec!["\"m\": (type: \"M\", value: 1)".into()])
        ),
    ];
    fields.retain(|_| rng.bool());
    fields.extend([
        "version: 1".to_owned(),
        format!("entities: {}", list(rng, "[]", records)),
    ]);
    rng.shuffle(&mut fields);
    list(rng, "()", fields)
}

fn change(rng: &mut Rng, record: &mut Record) {
    let name = pick(rng, &["C0", "C1", "C2"]);
    match rng.u8(..4) {
        0 => record.set_name(rng.bool().then_some("new \"name\"\n")),
        1 => record.set_parent(rng.bool().then_some("elsewhere")),
        2 => drop(record.remove_component(name)),
        _ => {
            let (text, _) = value(rng, 2);
            record.set_component(name, &text).unwrap();
            assert_eq!(record.component(name), Some(&*text));
        }
    }
}

enum Undo {
    Remove(String),
    Insert(usize, Record),
    Replace(Record),
}

fn edit(rng: &mut Rng, scene: &mut SceneText) -> Undo {
    let chosen = rng.choice(scene.records()).cloned();
    match (rng.u8(..4), chosen) {
        (0, Some(record)) => {
            let (position, record) = scene.remove(record.id()).unwrap();
            Undo::Insert(position, record)
        }
        (1 | 2, Some(mut record)) => {
            change(rng, &mut record);
            if record.component("C2").is_some() {
                scene.declare_type("C2", "a::C2");
            }
            Undo::Replace(scene.replace(record).unwrap())
        }
        (_, original) => {
            let id = format!("new{}", rng.u64(..));
            let record = original.map_or_else(
                || Record::new(&id),
                |original| original.duplicate(&id, &HashMap::new()),
            );
            scene.insert(rng.usize(..=scene.len()), record).unwrap();
            Undo::Remove(id)
        }
    }
}

fn edit_and_undo(rng: &mut Rng, mut scene: SceneText) {
    let first = scene.to_bytes();
    let mut history = Vec::new();
    for _ in 0..8 {
        history.push(edit(rng, &mut scene));
        let reopened = SceneText::from_bytes(&scene.to_bytes())
            .unwrap_or_else(|error| panic!("{error} in\n{scene}"));
        let alike = |scene| meaning(scene).concat().replace("\\r", "");
        assert_eq!(alike(&reopened), alike(&scene));
    }
    for undo in history.into_iter().rev() {
        match undo {
            Undo::Remove(id) => drop(scene.remove(&id).unwrap()),
            Undo::Insert(position, record) => scene.insert(position, record).unwrap(),
            Undo::Replace(record) => drop(scene.replace(record).unwrap()),
        }
    }
    assert!(scene.to_bytes() == first, "undoing gave\n{scene}");
}

#[test]
fn edits_in_any_layout_reopen_and_undo_exactly() {
    for_each_seed(500, |rng| {
        let text = scene(rng);
        let scene = SceneText::parse(&text).unwrap();
        assert_eq!(scene.to_string(), text);
        edit_and_undo(rng, scene);
    });
}

#[test]
fn a_rewrite_means_the_new_value() {
    for_each_seed(2000, |rng| {
        let ((source, before), (_, after)) = (value(rng, 3), value(rng, 3));
        let rewritten = rewrite(&source, &before, &after).unwrap();
        assert_eq!(
            tidy(&Value::parse(&rewritten).unwrap()),
            after,
            "from {source}"
        );
        assert_eq!(rewrite(&source, &before, &before).unwrap(), source);
    });
}

#[test]
fn any_string_survives_quoting() {
    for_each_seed(500, |rng| {
        let text: String = (0..rng.usize(..12))
            .map(|_| {
                if rng.bool() {
                    rng.char(..'\u{80}')
                } else {
                    rng.char(..)
                }
            })
            .collect();
        assert_eq!(Value::parse(&quote(&text)).unwrap().as_str().unwrap(), text);
    });
}

#[test]
fn damaged_files_never_panic_and_are_never_altered() {
    for_each_seed(3000, |rng| {
        let mut bytes = if rng.bool() {
            SAMPLE.into()
        } else {
            scene(rng).into_bytes()
        };
        for _ in 0..rng.usize(1..4) {
            let start = rng.usize(..=bytes.len());
            let end = (start + rng.usize(..4)).min(bytes.len());
            let noise = pick(
                rng,
                &[
                    "", "(", ")", "]", "{", "\"", "'", "\\", ",", ":", "//", "/*", "r#", "\r",
                    "\n", "é", "\\u{", "\0", "\u{a0}",
                ],
            );
            bytes.splice(start..end, noise.bytes());
        }
        if let Ok(scene) = SceneText::from_bytes(&bytes) {
            assert!(scene.to_bytes() == bytes, "saving gave\n{scene}");
            edit_and_undo(rng, scene);
        }
    });
}
