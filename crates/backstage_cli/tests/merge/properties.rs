//! Seeded random tests. `BACKSTAGE_FUZZ_ROUNDS` makes them run for longer.

use std::collections::BTreeMap;

use backstage_format::{Reference, Value};
use fastrand::Rng;

use super::*;

fn for_each_seed(rounds: u64, test: impl Fn(&mut Rng)) {
    let rounds = std::env::var("BACKSTAGE_FUZZ_ROUNDS").map_or(rounds, |it| it.parse().unwrap());
    for seed in 0..rounds {
        let run = std::panic::AssertUnwindSafe(|| test(&mut Rng::with_seed(seed)));
        assert!(
            std::panic::catch_unwind(run).is_ok(),
            "failed with seed {seed}"
        );
    }
}

fn any_id(rng: &mut Rng, text: &str) -> Option<String> {
    let scene = SceneText::parse(text).unwrap();
    rng.choice(scene.records()).map(|it| it.id().to_owned())
}

fn any_value(rng: &mut Rng) -> String {
    let fields = ["a", "b", "c"].map(|name| rng.bool().then(|| format!("{name}: {}", rng.u8(..3))));
    format!(
        "({})",
        fields.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}

fn is_watched(scene: &SceneText, id: &str) -> bool {
    let mut references = scene.records().filter_map(|it| it.component("Watches"));
    references.any(|it| it.contains(&backstage_format::quote(id)))
}

/// One edit of the kinds that the editor makes. It leaves no reference to a deleted entity.
fn change(rng: &mut Rng, text: &str) -> String {
    let new_id = format!("n{}", rng.u32(..));
    let (Some(id), Some(other)) = (any_id(rng, text), any_id(rng, text)) else {
        return add(text, &new_id, None);
    };
    let scene = SceneText::parse(text).unwrap();
    let below = family(&scene, &id);
    match rng.u8(..8) {
        0 | 1 => add(text, &new_id, rng.bool().then_some(&*id)),
        2 if !below.iter().any(|it| is_watched(&scene, it)) => {
            delete(text, &below.iter().map(|it| &**it).collect::<Vec<_>>())
        }
        3 if !below.contains(&other) => reparent(text, &id, Some(&other), None),
        4 if !below.contains(&other) => {
            reparent(text, &id, scene.get(&other).unwrap().parent(), Some(&other))
        }
        5 => set(text, &id, "Watches", &Reference::Entity.write(&other)),
        6 if scene.asset("red").is_some() => set(text, &id, "Painted", "(Asset(\"red\"))"),
        _ => set(text, &id, ["A", "B"][rng.usize(..2)], &any_value(rng)),
    }
}

fn changes(rng: &mut Rng, text: &str, most: usize) -> String {
    (0..rng.usize(1..=most)).fold(text.to_owned(), |text, _| change(rng, &text))
}

/// Puts space and new comments between some tokens, and takes some line ends and last commas away.
fn scribble(rng: &mut Rng, text: &str) -> String {
    let mut scribbled = String::new();
    for line in text.split_inclusive('\n') {
        if line.contains('/') {
            scribbled.push_str(line);
            continue;
        }
        for piece in line.split_inclusive([',', '(', '[', '{']) {
            scribbled.push_str(piece);
            match rng.u8(..60) {
                0 => scribbled += &format!(" // note{}!\n", rng.u32(..)),
                1 => scribbled += &format!("/* note{}! */", rng.u32(..)),
                2 => scribbled.push('\n'),
                3 | 4 if piece.ends_with('\n') => drop(scribbled.pop()),
                _ => {}
            }
        }
    }
    match rng.u8(..4) {
        0 => scribbled
            .replace("},\n        )", "}\n        )")
            .replace("),\n    ]", ")\n    ]"),
        _ => scribbled,
    }
}

fn notes(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().filter(|it| it.starts_with("note"))
}

/// Each record's parent and components, without their layout.
fn meaning(text: &str) -> BTreeMap<String, String> {
    fn tidy(value: &Value) -> String {
        if value.items().is_empty() && !value.text().starts_with(['(', '[']) {
            return value.text().to_owned();
        }
        let items = value
            .items()
            .iter()
            .map(|it| format!("{:?}{}", it.label(), tidy(it.value())));
        format!("{}{:?}", value.name(), items.collect::<Vec<_>>())
    }
    let scene = SceneText::parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let mut all = BTreeMap::new();
    for record in scene.records() {
        all.insert(record.id().to_owned(), format!("{:?}", record.parent()));
        for (name, value) in record.components() {
            all.insert(
                format!("{} {name}", record.id()),
                tidy(&Value::parse(value).unwrap()),
            );
        }
    }
    all
}

#[test]
fn a_side_that_changed_nothing_or_the_same_adds_nothing() {
    for_each_seed(100, |rng| {
        let base = changes(rng, BASE, 6);
        let changed = changes(rng, &base, 6);
        let (base, changed) = (scribble(rng, &base), scribble(rng, &changed));
        assert_eq!(clean(&base, &changed, &base), changed);
        assert_eq!(clean(&base, &changed, &changed), changed);

        // The same, but past the comparison of whole files.
        let signed = |text: &str| format!("{text}\n// Signed.\n");
        assert_eq!(
            text(&merge(&base, &signed(&changed), &changed)),
            signed(&changed)
        );
        for merged in [
            merge(&base, &changed, &signed(&base)),
            merge(&base, &signed(&base), &changed),
        ] {
            let merged = text(&merged);
            assert_eq!(
                (ids(merged), meaning(merged)),
                (ids(&changed), meaning(&changed))
            );
            assert!(merged.contains("// Signed.") && notes(merged).eq(notes(&changed)));
        }
    });
}

#[test]
fn edits_of_different_entities_commute_with_the_merge() {
    for_each_seed(200, |rng| {
        let base = changes(rng, BASE, 8);
        // Each side has its own entities, and deletes only leaves that nothing refers to.
        let scene = SceneText::parse(&base).unwrap();
        let mut steps: [Vec<(String, u8, String)>; 2] = Default::default();
        for record in scene.records() {
            let id = record.id().to_owned();
            let is_free = family(&scene, &id).len() == 1 && !is_watched(&scene, &id);
            steps[rng.usize(..2)].push((id, rng.u8(u8::from(!is_free)..4), any_value(rng)));
        }
        let apply = |text: &str, side: usize| {
            steps[side]
                .iter()
                .fold(text.to_owned(), |text, (id, kind, value)| match kind {
                    0 => delete(&text, &[id]),
                    1 => add(&text, &format!("{id}+"), Some(id)),
                    2 => set(&text, id, "A", value),
                    _ => text,
                })
        };
        let merged = clean(&base, &apply(&base, 0), &apply(&base, 1));
        assert_eq!(merged, apply(&apply(&base, 0), 1));
        assert_eq!(merged, apply(&apply(&base, 1), 0));
    });
}

#[test]
fn any_merge_opens_hangs_together_and_loses_no_change() {
    for_each_seed(300, |rng| {
        let base = changes(rng, BASE, 6);
        let base = if rng.bool() {
            scribble(rng, &base)
        } else {
            base
        };
        let [ours, theirs] = [(); 2].map(|()| {
            let changed = changes(rng, &base, 4);
            if rng.bool() {
                scribble(rng, &changed)
            } else {
                changed
            }
        });
        let merged = merge(&base, &ours, &theirs);
        let marked = text(&merged);
        let context = format!(
            "{:?} from\n{base}\n{ours}\n{theirs}\ngave\n{marked}",
            merged.conflicts
        );
        assert_eq!(
            marked.contains("<<<<<<<"),
            !merged.conflicts.is_empty(),
            "{context}"
        );
        assert!(
            !merged.unreadable && !context.contains("would not load"),
            "{context}"
        );

        let old = meaning(&base);
        for (side, changed) in [&ours, &theirs].into_iter().enumerate() {
            let resolved = resolve(marked, side);
            let (new, own, other) = (
                meaning(&resolved),
                meaning(changed),
                meaning([&theirs, &ours][side]),
            );
            for (key, value) in own
                .iter()
                .filter(|(key, value)| old.get(*key) != Some(value))
            {
                let both_changed = other.contains_key(key) && other.get(key) != old.get(key);
                assert!(
                    new.get(key) == Some(value) || both_changed && new.contains_key(key),
                    "{key} in {context}"
                );
            }
            for note in notes(changed).filter(|it| !base.contains(it)) {
                assert!(marked.contains(note), "{note} in {context}");
            }
            let scene = SceneText::parse(&resolved).unwrap();
            for record in scene.records() {
                assert!(
                    record.parent().is_none_or(|it| scene.contains(it)),
                    "{context}"
                );
                if record.component("Painted").is_some() {
                    assert!(
                        scene.asset("red").and(scene.asset("primer")).is_some(),
                        "{context}"
                    );
                }
                if let Some(value) = record
                    .component("Watches")
                    .filter(|_| merged.conflicts.is_empty())
                {
                    let target = Reference::Entity
                        .read(&Value::parse(value).unwrap())
                        .unwrap();
                    assert!(scene.contains(&target), "{context}");
                }
            }
        }
    });
}
