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
