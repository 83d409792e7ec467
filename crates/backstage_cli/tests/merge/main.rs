//! The merge of scene files: by example, on random edits, and under real git.

mod examples;
mod git;
mod instances;
mod properties;

use backstage_format::{Merged, SceneText};

const BASE: &str = r#"// The yard.
(
    version: 1,
    types: {
        "Health": "game::Health",
        "Paint": "game::Paint",
    },
    assets: {
        "primer": (type: "Paint", value: (colour: "grey")),
        "red": (type: "Paint", value: (colour: "red", under: Some(Asset("primer")))),
    },
    entities: [
        (
            id: "hero",
            name: "Hero",
            components: {
                "Transform": (translation: (0.0, 1.0, 0.0), rotation: (0.0, 0.0, 0.0, 1.0)),
                "Health": (current: 80.0, max: 100.0),
                "Route": (stops: [1, 2, 3]),
            },
        ),
        (
            id: "lamp",
            parent: "hero",
            name: "Lamp",
            components: {
                "PointLight": (),
            },
        ),
        // Leads to the cellar.
        (
            id: "door",
            name: "Door",
            components: {
                "Painted": (Asset("red")),
            },
        ),
        (
            id: "tree",
            name: "Tree",
        ),
    ],
)
"#;

fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    backstage_format::merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), 7)
}

fn text(merged: &Merged) -> &str {
    str::from_utf8(&merged.bytes).unwrap()
}

/// The merge, which must be clean, and the same whichever side is ours.
#[track_caller]
fn clean(base: &str, ours: &str, theirs: &str) -> String {
    let merged = merge(base, ours, theirs);
    assert!(
        merged.conflicts.is_empty(),
        "{:?}\n{}",
        merged.conflicts,
        text(&merged)
    );
    assert_eq!(text(&merge(base, theirs, ours)), text(&merged));
    text(&merged).to_owned()
}

/// A marked text with our side (0) or theirs (1) of each conflict.
fn resolve(marked: &str, side: usize) -> String {
    let mut inside = None;
    let keep = |line: &&str| {
        match line.trim_end() {
            "<<<<<<< ours" => inside = Some(0),
            "=======" => inside = Some(1),
            ">>>>>>> theirs" => inside = None,
            _ => return inside.is_none_or(|it| it == side),
        }
        false
    };
    marked
        .split('\n')
        .filter(keep)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The two resolutions of a merge whose conflicts must have exactly these messages.
#[track_caller]
fn conflict(base: &str, ours: &str, theirs: &str, messages: &[&str]) -> [String; 2] {
    let merged = merge(base, ours, theirs);
    assert_eq!(merged.conflicts, messages, "{}", text(&merged));
    let sides = [0, 1].map(|side| resolve(text(&merged), side));
    assert_ne!(sides[0], sides[1]);
    let mirrored = merge(base, theirs, ours);
    assert_eq!([1, 0].map(|side| resolve(text(&mirrored), side)), sides);
    sides
}

#[track_caller]
fn with(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "`{old}` in\n{text}");
    text.replace(old, new)
}

/// The text that the editor would save after a change.
fn edit(text: &str, change: impl FnOnce(&mut SceneText)) -> String {
    let mut scene = SceneText::parse(text).unwrap();
    change(&mut scene);
    scene.to_string()
}

fn delete(text: &str, ids: &[&str]) -> String {
    edit(text, |scene| {
        for id in ids {
            scene.remove(id).unwrap();
        }
    })
}

fn add(text: &str, id: &str, parent: Option<&str>) -> String {
    edit(text, |scene| {
        let mut record = backstage_format::Record::new(id);
        record.set_parent(parent);
        scene
            .insert(scene.position_for(parent, None), record)
            .unwrap();
    })
}

fn set(text: &str, id: &str, component: &str, value: &str) -> String {
    edit(text, |scene| {
        let mut record = scene.get(id).unwrap().clone();
        record.set_component(component, value).unwrap();
        scene.replace(record);
    })
}

/// Moves a record with all below it, as the editor does.
fn reparent(text: &str, id: &str, parent: Option<&str>, before: Option<&str>) -> String {
    edit(text, |scene| {
        let mut moved: Vec<_> = (family(scene, id).iter())
            .map(|it| scene.remove(it).unwrap().1)
            .collect();
        moved[0].set_parent(parent);
        for (position, record) in (scene.position_for(parent, before)..).zip(moved) {
            scene.insert(position, record).unwrap();
        }
    })
}

fn family(scene: &SceneText, top: &str) -> Vec<String> {
    let mut ids = vec![top.to_owned()];
    for record in scene.records() {
        if ids.iter().any(|it| Some(&**it) == record.parent()) {
            ids.push(record.id().to_owned());
        }
    }
    ids
}

fn ids(text: &str) -> String {
    let scene = SceneText::parse(text).unwrap();
    scene
        .records()
        .map(|it| it.id())
        .collect::<Vec<_>>()
        .join(" ")
}
