//! Prefab instances, worlds and tweaks.

use super::*;

fn scene(records: &[&str]) -> String {
    let lines: String = records
        .iter()
        .flat_map(|it| ["        (", it, "),\n"])
        .collect();
    format!("(\n    version: 1,\n    entities: [\n{lines}    ],\n)\n")
}

const CART: &str = r#"id: "a1", prefab: "cart.prefab.ron""#;
const OTHER: &str = r#"id: "z""#;
const FLAME: &str = r#"id: "flame", parent: "a1/lamp""#;

fn lamp(fields: &str) -> String {
    format!(r#"id: "a1/lamp", instance: "a1", {fields}"#)
}

#[test]
fn world_files_merge_resource_by_resource() {
    let world =
        |resources: &str| format!("(\n    version: 1,\n    resources: {{{resources}\n    }},\n)\n");
    let (ambient, clear) = (
        "\n        \"Ambient\": (level: 1),",
        "\n        \"Clear\": (0),",
    );
    let merged = clean(&world(""), &world(clear), &world(ambient));
    assert_eq!(merged, world(&format!("{ambient}{clear}")));
}

#[test]
fn material_files_merge_field_by_field() {
    let material = |fields: &str| {
        format!("(\n    version: 1,\n    type: \"Paint\",\n    value: ({fields}\n    ),\n)\n")
    };
    let (gloss, tint) = ("\n        gloss: 0.5,", "\n        tint: Red,");
    let merged = clean(&material(""), &material(tint), &material(gloss));
    assert_eq!(merged, material(&format!("{gloss}{tint}")));
}

#[test]
fn overrides_of_one_part_are_joined_and_without_is_a_set() {
    let with_lamp = |fields: &str| scene(&[CART, &lamp(fields)]);
    let (ours, theirs) = (
        with_lamp(r#"components: {"L": (a: 1)}"#),
        with_lamp(r#"components: {"L": (b: 2)}"#),
    );
    assert_eq!(
        clean(&scene(&[CART]), &ours, &theirs),
        with_lamp(r#"components: {"L": (a: 1, b: 2)}"#)
    );

    let without = |names: &str| with_lamp(&format!(r#"name: "L", without: [{names}]"#));
    assert_eq!(
        clean(
            &without(r#""A", "B""#),
            &without(r#""B", "D""#),
            &without(r#""A", "B", "C""#)
        ),
        without(r#""B", "C", "D""#)
    );
    assert_eq!(
        clean(
            &without(r#""A""#),
            &with_lamp(r#"name: "L""#),
            &without(r#""A", "B""#)
        ),
        without(r#""B""#)
    );
}

#[test]
fn what_reaches_into_an_instance_needs_the_instance_but_not_an_override() {
    let (base, ours) = (scene(&[CART, OTHER]), scene(&[OTHER]));
    let needs = |what| format!("entity `a1`: ours deleted it, and theirs needs it for the {what}");
    for (record, what) in [
        (FLAME, "`parent` of entity `flame`"),
        (&lamp(r#"name: "L""#), "`instance` of entity `a1/lamp` (L)"),
    ] {
        let theirs = scene(&[CART, record, OTHER]);
        assert_eq!(
            conflict(&base, &ours, &theirs, &[&needs(what)]),
            [ours.clone(), theirs]
        );
    }
    let theirs = scene(&[
        CART,
        r#"id: "z", components: {"Sees": (Entity("a1/lamp"))}"#,
    ]);
    conflict(&base, &ours, &theirs, &[&needs("`Sees` of entity `z`")]);

    let named = lamp(r#"name: "L""#);
    let merged = clean(
        &scene(&[CART, &named]),
        &scene(&[CART]),
        &scene(&[CART, &named, FLAME]),
    );
    assert_eq!(merged, scene(&[CART, FLAME]));
}

#[test]
fn removing_a_part_or_its_component_is_a_deletion() {
    let (base, ours) = (scene(&[CART]), scene(&[CART, &lamp("removed: true")]));
    let theirs = scene(&[CART, &lamp(r#"components: {"L": (a: 1)}"#)]);
    let message = "entity `a1/lamp`: ours removed it, and theirs changed `L`";
    assert_eq!(
        conflict(&base, &ours, &theirs, &[message]),
        [ours.clone(), theirs.clone()]
    );

    let message =
        "entity `a1/lamp`: ours removed it, and theirs needs it for the `parent` of entity `flame`";
    assert_eq!(
        conflict(&base, &ours, &scene(&[CART, FLAME]), &[message])[1],
        scene(&[CART, FLAME])
    );

    let ours = scene(&[CART, &lamp(r#"without: ["L"]"#)]);
    let message = "entity `a1/lamp`: ours removed `L`, and theirs changed it";
    let [removed, kept] = conflict(&base, &ours, &theirs, &[message]);
    assert!(removed.contains("without"));
    assert_eq!(kept, with(&theirs, "})", "},)"));
}

#[test]
fn unpacking_keeps_new_children_but_not_new_overrides() {
    let unpacked = [r#"id: "a1""#, r#"id: "a1/lamp", parent: "a1""#];
    let (base, ours) = (scene(&[CART]), scene(&unpacked));
    assert_eq!(
        clean(&base, &ours, &scene(&[CART, FLAME])),
        scene(&[unpacked[0], unpacked[1], FLAME])
    );
    let message = "entity `a1`: ours unpacked it, and theirs needs it for the `instance` of entity `a1/lamp` (L)";
    assert_eq!(
        conflict(
            &base,
            &ours,
            &scene(&[CART, &lamp(r#"name: "L""#)]),
            &[message]
        )[0],
        ours
    );
}

#[test]
fn a_cycle_through_two_instances_is_a_conflict() {
    let (a, b) = (CART, r#"id: "b1", prefab: "cart.prefab.ron""#);
    let ours = scene(&[b, &format!(r#"{a}, parent: "b1/lamp""#)]);
    let theirs = scene(&[a, &format!(r#"{b}, parent: "a1/lamp""#)]);
    let merged = merge(&scene(&[a, b]), &ours, &theirs);
    assert!(
        merged.conflicts[0].contains("its own ancestor"),
        "{:?}",
        merged.conflicts
    );
}

#[test]
fn two_tweaks_of_one_entity_conflict_since_a_game_would_apply_only_one() {
    for subject in [r#"target: "Sun""#, r#"with: ["Paddle"]"#] {
        let [ours, theirs] = [("a", "L"), ("b", "T")].map(|(id, component)| {
            scene(&[&format!(
                r#"id: "{id}", {subject}, components: {{"{component}": 1}}"#
            )])
        });
        let message = "entity `a` of ours and entity `b` of theirs are tweaks of one entity, which can have only one; join them";
        assert_eq!(
            conflict(&scene(&[]), &ours, &theirs, &[message]),
            [ours, theirs]
        );
    }
}

#[test]
fn two_records_of_one_node_conflict_only_over_one_component() {
    let node = |id, component| {
        format!(r#"id: "{id}", instance: "m", node: "Head", components: {{{component}}}"#)
    };
    let scene = |records: &[&str]| scene(&[&[r#"id: "m""#], records].concat());
    let (base, ours) = (scene(&[]), scene(&[&node("a", r#""L": 1"#)]));
    assert_eq!(
        ids(&clean(&base, &ours, &scene(&[&node("b", r#""T": 2"#)]))),
        "m a b"
    );
    let theirs = scene(&[&node("b", r#""L": 2"#)]);
    let message = "entity `a` of ours and entity `b` of theirs change `L` of one entity";
    assert_eq!(conflict(&base, &ours, &theirs, &[message]), [ours, theirs]);
}
