//! The picker for collision layers.

use super::*;

#[test]
fn layers_are_picked_by_name_and_unnamed_ones_by_number() {
    let mut editor = open_with(&[
        r#"(id: "a", name: "Ghost", components: {"CollisionGroups": (memberships: (1))})"#,
    ]);
    select(&mut editor, "Ghost");
    assert!(editor.shows("All"));
    editor.click("World");
    editor.click("Player");
    editor.click("Group 3");
    editor.press(KeyCode::Escape);
    assert!(editor.shows("World, Player, Group 3"));
    assert_eq!(editor.steps(), 2);
    save_and_reopen(&mut editor);
    assert_eq!(
        editor.get::<CollisionGroups>("Ghost").memberships.bits(),
        0b111
    );
}

#[test]
fn a_layer_that_is_ticked_for_several_leaves_each_its_others() {
    let mut editor = open_with(&[
        r#"(id: "a", name: "Wall", components: {"CollisionGroups": (memberships: (1))}),"#,
        r#"(id: "b", name: "Ghost", components: {"CollisionGroups": (memberships: (2))})"#,
    ]);
    editor.act("selection.set", json!({ "entities": ["Wall", "Ghost"] }));
    editor.click("Player");
    editor.click("Group 3");
    let bits = |editor: &Harness| {
        ["Wall", "Ghost"].map(|it| editor.get::<CollisionGroups>(it).memberships.bits())
    };
    assert_eq!(bits(&editor), [0b101, 0b110]);
    editor.click("Group 3");
    assert_eq!(bits(&editor), [0b001, 0b010]);
    editor.click("Select none");
    assert_eq!((bits(&editor), editor.steps()), ([0, 0], 3));
}
