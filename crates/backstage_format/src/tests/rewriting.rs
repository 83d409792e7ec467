use crate::rewrite;

#[track_caller]
fn check(source: &str, before: &str, after: &str, expected: &str) {
    assert_eq!(rewrite(source, before, after).unwrap(), expected);
}

#[test]
fn only_what_differs_is_respelled() {
    check(
        "Foo( at: (0, 1 /* up */, 0x2), old: 1 )",
        "(at: (0.0, 1.0, 2.0))",
        "(at: (0.0, 5.0, 2.0))",
        "Foo( at: (0, 5.0 /* up */, 0x2), old: 1 )",
    );
}

#[test]
fn a_left_out_field_appears_only_when_it_changes() {
    check(
        "(c: 3)",
        "(a: 1, b: 2, c: 3)",
        "(a: 1, b: 7, c: 3)",
        "(b: 7, c: 3)",
    );
    check("()", "()", "(a: 1, b: 2)", "(a: 1, b: 2)");
    check(
        "(\n  a: 1 // one\n)",
        "(a: 1)",
        "(a: 1, b: 2)",
        "(\n  a: 1, // one\n  b: 2,\n)",
    );
}

#[test]
fn a_field_that_goes_leaves_its_comments() {
    check(
        "(a: 1, b: 2, c: 3)",
        "(a: 1, b: 2, c: 3)",
        "(b: 2)",
        "(b: 2)",
    );
    check(
        "(\n  a: 1, // why\n  b: 2,\n)",
        "(a: 1, b: 2)",
        "()",
        "(\n  // why\n)",
    );
}

#[test]
fn lists_and_maps_keep_their_other_items() {
    check("[1, 2, 3]", "[1.0, 2.0, 3.0]", "[1.0, 3.0]", "[1, 3]");
    check("[1, 3]", "[1.0, 3.0]", "[1.0, 2.0, 3.0]", "[1, 2.0, 3]");
    check(
        r#"{"b": 2, "a": 1}"#,
        r#"{"a": 1.0, "b": 2.0}"#,
        r#"{"a": 4.0, "b": 2.0}"#,
        r#"{"b": 2, "a": 4.0}"#,
    );
}

#[test]
fn another_shape_is_replaced_whole() {
    check(
        "Ball(radius: 1)",
        "Ball(radius: 1.0)",
        "Cone(radius: 1.0)",
        "Cone(radius: 1.0)",
    );
    check("Foo(1)", "(Foo(1))", "(Bar(2))", "Bar(2)");
}

#[test]
fn another_spelling_of_a_value_keeps_its_comments_and_unknown_fields() {
    for (source, before) in [
        ("[1, /* gate */ 5]", "([1, 5])"),
        ("Patrol([1, /* gate */ 5])", "([1, 5])"),
        ("[5 /* only */]", "([5])"),
        ("(a: 5, later: 1)", "Some((a: 5))"),
        ("Srgba(red: 5 /* hot */)", "Srgba((red: 5))"),
        ("[0, 5 /* up */, 0]", "(0, 5, 0)"),
        ("Px(5 /* wide */)", "(Some(Px(5)))"),
    ] {
        let change = |it: &str| it.replace('5', "7");
        check(source, before, &change(before), &change(source));
    }
    check("()", "Px(5)", "Px(7)", "Px(7)");
}

#[test]
fn the_items_of_a_list_change_places_with_all_that_they_hold() {
    let (before, after) = ("[(a: 1), (a: 2), (a: 1)]", "[(a: 2), (a: 1), (a: 1)]");
    check(
        "[(a: 1, loot: 9), (a: 0x2), (a: 1)]",
        before,
        after,
        "[(a: 0x2), (a: 1, loot: 9), (a: 1)]",
    );
    check(
        "[ // All.\n  1, // One.\n  // Two.\n  2 // Last.\n]",
        "[1, 2]",
        "[2, 1]",
        "[ // All.\n  // Two.\n  2, // Last.\n  1, // One.\n]",
    );
}
