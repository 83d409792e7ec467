use std::collections::HashMap;

use super::{SAMPLE, sample};
use crate::{Record, SceneText, new_id};

fn edited(id: &str, edit: impl FnOnce(&mut Record)) -> String {
    let mut scene = sample();
    let mut record = scene.get(id).unwrap().clone();
    edit(&mut record);
    scene.replace(record).unwrap();
    scene.to_string()
}

#[test]
fn a_new_scene_is_laid_out_one_field_a_line() {
    let mut record = Record::new("b");
    record.set_component("Health", "(current: 80.0)").unwrap();
    record.set_component("Mesh3d", "(Asset(\"m\"))").unwrap();
    record.set_name(Some("Lamp"));
    record.set_parent(Some("a"));
    let mut scene = SceneText::default();
    scene.insert(0, record).unwrap();
    scene.declare_type("Health", "game::Health");
    scene.add_asset("m", "Mesh", "Sphere(radius: 0.5)").unwrap();
    assert_eq!(
        scene.to_string(),
        r#"(
    version: 1,
    types: {
        "Health": "game::Health",
    },
    assets: {
        "m": (type: "Mesh", value: Sphere(radius: 0.5)),
    },
    entities: [
        (
            id: "b",
            parent: "a",
            name: "Lamp",
            components: {
                "Health": (current: 80.0),
                "Mesh3d": (Asset("m")),
            },
        ),
    ],
)
"#
    );
    scene.remove("b").unwrap();
    assert_eq!(scene.to_string(), SceneText::default().to_string());
}

#[test]
fn an_edit_changes_only_its_own_line() {
    let moved = edited("k3f9x2ab", |record| {
        record.set_component("Transform", "()").unwrap()
    });
    assert_eq!(
        moved,
        SAMPLE.replace("(translation: (0.0, 1.0, 0.0))", "()")
    );

    let orphan = edited("p07mq4zd", |record| record.set_parent(None));
    assert_eq!(
        orphan,
        SAMPLE.replace("            parent: \"k3f9x2ab\",\n", "")
    );

    let dark = edited("p07mq4zd", |record| {
        assert!(record.remove_component("PointLight"))
    });
    assert_eq!(
        dark,
        SAMPLE.replace("                \"PointLight\": (),\n", "")
    );

    let named = edited("tree", |record| record.set_name(Some("Oak")));
    assert_eq!(
        named,
        SAMPLE.replace("\"tree\", ", "\"tree\", name: \"Oak\", ")
    );
}

#[test]
fn a_bad_value_or_position_changes_nothing() {
    let unchanged = edited("tree", |record| {
        for bad in ["", "(", "1, 2", "1), (id: \"b\""] {
            assert!(record.set_component("A", bad).is_err());
        }
    });
    assert_eq!(unchanged, SAMPLE);

    let mut scene = sample();
    assert!(scene.insert(0, Record::new("tree")).is_err());
    assert!(scene.insert(4, Record::new("new")).is_err());
    assert_eq!(scene.replace(Record::new("new")), None);
    assert_eq!(scene.to_string(), SAMPLE);
}

#[test]
fn table_rows_go_and_return_with_their_last_user() {
    let mut scene = sample();
    let (position, player) = scene.remove("k3f9x2ab").unwrap();
    let without = scene.to_string();
    for gone in [
        "The hero",
        "\"Health\"",
        "\"box\"",
        "\"paint\"",
        "\"primer\"",
    ] {
        assert!(!without.contains(gone), "{gone}");
    }
    assert!(
        without.contains("\"Spare\"") && without.contains("\"spare\""),
        "these were never in use"
    );

    scene.insert(position, player).unwrap();
    scene.declare_type("PointLight", "game::PointLight");
    assert_eq!(scene.to_string(), SAMPLE);
}

#[test]
fn a_duplicate_follows_the_new_ids() {
    let ids = HashMap::from([("k3f9x2ab".to_owned(), "hero".to_owned())]);
    let copy = sample().get("p07mq4zd").unwrap().duplicate("lamp", &ids);
    assert_eq!(
        (copy.id(), copy.parent(), copy.location()),
        ("lamp", Some("hero"), None)
    );
    assert_eq!(
        copy.component("Follows"),
        Some(r#"(target: Entity("hero"), note: "Entity(\"k3f9x2ab\")")"#)
    );
}

#[test]
fn position_for_keeps_tree_order() {
    let scene = SceneText::parse(
        r#"(version: 1, entities: [
            (id: "a"), (id: "a1", parent: "a"), (id: "a11", parent: "a1"), (id: "a111", parent: "a11"),
            (id: "b"), (id: "c"), (id: "stray", parent: "b"), (id: "d"),
        ])"#,
    )
    .unwrap();
    assert_eq!(scene.position_for(Some("a"), None), 4);
    assert_eq!(scene.position_for(Some("a"), Some("a1")), 1);
    assert_eq!(scene.position_for(Some("c"), None), 6);
    assert_eq!(scene.position_for(Some("b"), None), 7);
    assert_eq!(scene.position_for(None, None), 8);
}

#[test]
fn ids_differ_even_if_the_game_seeds_its_generator() {
    let seeded = || {
        fastrand::seed(1);
        new_id()
    };
    assert_ne!(seeded(), seeded());
    assert_eq!(new_id().len(), 8);
}
