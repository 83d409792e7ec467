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
    check("Foo(1)", "(Foo(1))", "(Foo(2))", "(Foo(2))");
}
