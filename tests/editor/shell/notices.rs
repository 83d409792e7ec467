//! The list of past notices.

use super::*;

#[test]
fn past_notices_are_counted_listed_copied_and_cleared() {
    let mut editor = open(|_| {});
    let mut notices = editor.world_mut().resource_mut::<Notices>();
    notices.error("The disk is full\nFree some space");
    (0..300).for_each(|it| notices.info(format!("Saved {it}")));
    (0..3).for_each(|_| notices.warn("A light has no range"));
    editor.frames(2);
    assert!(editor.shows("3 times"));
    editor.click("Show 2 new notices");
    assert!(editor.shows("×3") && editor.shows("Show notices"));

    editor.click("List successes");
    assert!(
        editor.shows("The disk is full"),
        "good news must not push an error out"
    );
    assert_eq!(
        click_to_copy(&mut editor, "Copy notice"),
        "A light has no range"
    );
    let all = click_to_copy(&mut editor, "Copy notices");
    assert!(all.starts_with("Error: The disk is full\nFree some space\nInfo: Saved"));
    assert!(all.ends_with("Warning (3 times): A light has no range"));
    editor.click("Clear notices");
    assert!(past_notices(&editor).is_empty() && !editor.shows("A light has no range"));
}
