//! One test for each rule of the merge.

use super::*;

#[test]
fn edits_to_different_fields_and_axes_of_one_line_are_joined() {
    let ours = |text: &str| with(&with(text, "80.0", "5.0"), "(0.0, 1.0, ", "(2.0, 1.0, ");
    let theirs = |text: &str| {
        with(
            &with(text, "100.0", "200.0, shield: 1"),
            "1.0, 0.0),",
            "1.0, 7.0),",
        )
    };
    assert_eq!(clean(BASE, &ours(BASE), &theirs(BASE)), ours(&theirs(BASE)));
}

#[test]
fn two_values_for_one_field_mark_only_its_line() {
    let ours = with(&with(BASE, "80.0", "1.0"), "100.0", "50.0");
    let theirs = with(&with(BASE, "80.0", "2.0"), "\"Tree\"", "\"Oak\"");
    let merged = merge(BASE, &ours, &theirs);
    let marked = r#"<<<<<<< ours
                "Health": (current: 1.0, max: 50.0),
=======
                "Health": (current: 2.0, max: 50.0),
>>>>>>> theirs"#;
    let expected = with(
        &theirs,
        r#"                "Health": (current: 2.0, max: 100.0),"#,
        marked,
    );
    assert_eq!(text(&merged), expected);
    assert_eq!(
        merged.conflicts,
        ["entity `hero` (Hero), `Health.current`: ours has `1.0`, and theirs has `2.0`"]
    );
}

#[test]
fn what_only_makes_sense_whole_is_never_mixed() {
    for (base, ours, theirs) in [
        (
            "(rotation: (0, 0, 0, 1))",
            "(rotation: (1, 0, 0, 1))",
            "(rotation: (0, 1, 0, 1))",
        ),
        (
            "(x: 0, y: 0, z: 0, w: 1)",
            "(x: 1, y: 0, z: 0, w: 1)",
            "(x: 0, y: 1, z: 0, w: 1)",
        ),
        (
            "(axis: (0, 1, 0))",
            "(axis: (1, 1, 0))",
            "(axis: (0, 1, 1))",
        ),
        ("[1, 2, 3]", "[9, 2, 3]", "[1, 2, 9]"),
        ("Ball(r: 1, a: 1)", "Ball(r: 2, a: 1)", "Cone(r: 1, a: 2)"),
        (
            "Vertices(uvs: [], indices: [])",
            "Vertices(uvs: [1], indices: [])",
            "Vertices(uvs: [], indices: [1])",
        ),
        ("1", "9007199254740993", "9007199254740992"),
    ] {
        let [base, ours, theirs] = [base, ours, theirs].map(|it| set(BASE, "tree", "Thing", it));
        let merged = merge(&base, &ours, &theirs);
        assert_eq!(merged.conflicts.len(), 1, "{ours}");
        assert_eq!(
            [0, 1].map(|side| resolve(text(&merged), side)),
            [ours, theirs]
        );
    }
}

#[test]
fn respelling_is_no_change() {
    let theirs = with(BASE, "80.0", "5.0");
    assert_eq!(clean(BASE, &with(BASE, "80.0", "80"), &theirs), theirs);
    let without_hero = delete(BASE, &["hero", "lamp"]);
    assert_eq!(
        clean(BASE, &with(BASE, "80.0, max", "80,max"), &without_hero),
        without_hero
    );
}

#[test]
fn additions_in_one_place_are_joined_in_tree_order() {
    let ours = add(&add(BASE, "z1", Some("tree")), "z2", None);
    let theirs = add(&add(BASE, "a1", None), "a2", Some("a1"));
    assert_eq!(
        ids(&clean(BASE, &ours, &theirs)),
        "hero lamp door tree z1 a1 a2 z2"
    );

    let (ours, theirs) = (set(BASE, "tree", "A", "()"), set(BASE, "tree", "B", "(1)"));
    assert_eq!(clean(BASE, &ours, &theirs), set(&ours, "tree", "B", "(1)"));

    let light = |fields| set(BASE, "lamp", "PointLight", fields);
    assert_eq!(
        clean(BASE, &light("(a: 1)"), &light("(b: 2)")),
        light("(a: 1, b: 2)")
    );
}

#[test]
fn moves_on_both_sides_are_joined_and_new_children_follow_their_parent() {
    let ours = reparent(BASE, "hero", None, None);
    let theirs = add(
        &reparent(BASE, "tree", None, Some("door")),
        "hat",
        Some("hero"),
    );
    assert_eq!(ids(&clean(BASE, &ours, &theirs)), "tree door hero lamp hat");
}

#[test]
fn a_file_in_another_order_keeps_it() {
    let base = edit(BASE, |scene| {
        let (_, lamp) = scene.remove("lamp").unwrap();
        scene.insert(0, lamp).unwrap();
    });
    let merged = clean(&base, &add(&base, "a", None), &add(&base, "b", None));
    assert_eq!(ids(&merged), "lamp hero door tree a b");
}

#[test]
fn comments_of_both_sides_survive() {
    let comment = |word: &str| {
        let text = with(
            BASE,
            "// The yard.\n",
            &format!("// The yard.\n// {word} top\n"),
        );
        let text = with(
            &text,
            "cellar.\n",
            &format!("cellar.\n        // {word} above\n"),
        );
        with(&text, "100.0),", &format!("100.0), // {word} beside"))
    };
    let merged = clean(
        BASE,
        &comment("our"),
        &with(&comment("their"), "80.0", "1.0"),
    );
    assert!(merged.starts_with("// The yard.\n// our top\n// their top\n(\n"));
    assert!(merged.contains("cellar.\n        // our above\n        // their above\n        (\n"));
    assert!(merged.contains("(current: 1.0, max: 100.0), // our beside // their beside\n"));

    let ours = with(BASE, "[1, 2, 3]", "[1, /* the well */ 2, 3]");
    let theirs = with(BASE, "[1, 2, 3]", "[1]");
    assert!(text(&merge(BASE, &ours, &theirs)).contains("/* the well */"));
    let noted = with(BASE, "\"Tree\",", "\"Tree\", // keep!");
    assert!(text(&merge(BASE, &noted, &delete(BASE, &["tree"]))).contains("// keep!"));
}

#[test]
fn encoding_and_line_ends_survive_and_a_change_of_them_is_merged() {
    let windows = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let (ours, theirs) = (with(BASE, "80.0", "1.0"), with(BASE, "\"Tree\"", "\"Дуб\""));
    let both = windows(&with(&theirs, "80.0", "1.0"));
    let merge = |base: &[u8], ours: &[u8], theirs: &[u8]| {
        backstage_format::merge(base, ours, theirs, 7).bytes
    };
    assert_eq!(
        merge(&windows(BASE), &windows(&ours), &windows(&theirs)),
        both
    );
    assert_eq!(
        merge(BASE.as_bytes(), ours.as_bytes(), &windows(&theirs)),
        both
    );

    let other = with(BASE, "80.0", "2.0");
    assert_eq!(
        merge(&windows(BASE), &windows(&ours), &windows(&other)),
        windows(text(&super::merge(BASE, &ours, &other)))
    );
}

#[test]
fn deleting_what_the_other_side_changed_is_a_conflict_about_its_whole_tree() {
    let (ours, theirs) = (delete(BASE, &["hero", "lamp"]), with(BASE, "80.0", "1.0"));
    let message = "entity `hero` (Hero): ours deleted it, and theirs changed `Health`";
    let [deleted, kept] = conflict(BASE, &ours, &theirs, &[message]);
    assert_eq!((ids(&deleted), kept), ("door tree".into(), theirs.clone()));
    assert_eq!(
        text(&merge(BASE, &ours, &theirs))
            .matches("<<<<<<<")
            .count(),
        1
    );

    let theirs = set(BASE, "lamp", "PointLight", "(range: 1)");
    let message = "entity `lamp` (Lamp): ours deleted it, and theirs changed `PointLight`";
    assert_eq!(conflict(BASE, &ours, &theirs, &[message])[1], theirs);
}

#[test]
fn removing_a_component_that_the_other_side_changed_is_a_conflict() {
    let ours = with(BASE, "                \"Route\": (stops: [1, 2, 3]),\n", "");
    let theirs = with(BASE, "[1, 2, 3]", "[4]");
    let message = "entity `hero` (Hero), `Route`: ours removed it, and theirs changed it";
    assert_eq!(conflict(BASE, &ours, &theirs, &[message]), [ours, theirs]);
}

#[test]
fn a_new_child_or_reference_keeps_a_deleted_entity_in_view() {
    let ours = delete(BASE, &["tree"]);
    let needs =
        |what| format!("entity `tree` (Tree): ours deleted it, and theirs needs it for the {what}");

    let theirs = add(&add(BASE, "nest", Some("tree")), "egg", Some("nest"));
    let message = needs("`parent` of entity `nest`");
    assert_eq!(
        conflict(BASE, &ours, &theirs, &[&message]),
        [ours.clone(), theirs]
    );

    let theirs = reparent(BASE, "lamp", Some("tree"), None);
    let message = needs("`parent` of entity `lamp` (Lamp)");
    let merged = merge(BASE, &ours, &theirs);
    assert_eq!(merged.conflicts, [message]);
    let [deleted, kept] = [0, 1].map(|side| resolve(text(&merged), side));
    let parent = |text: &str| {
        SceneText::parse(text)
            .unwrap()
            .get("lamp")
            .unwrap()
            .parent()
            .map(String::from)
    };
    assert_eq!(
        [parent(&deleted), parent(&kept)],
        [Some("hero".into()), Some("tree".into())]
    );

    let theirs = set(BASE, "hero", "Watches", "(Entity(\"tree\"))");
    let message = needs("`Watches` of entity `hero` (Hero)");
    assert_eq!(conflict(BASE, &ours, &theirs, &[&message])[1], theirs);

    let theirs = with(
        BASE,
        "version: 1,",
        "version: 1, resources: {\"Goal\": (Entity(\"tree\"))},",
    );
    assert_eq!(
        conflict(BASE, &ours, &theirs, &[&needs("`Goal` of the scene")])[1],
        theirs
    );
}

#[test]
fn parents_that_make_a_cycle_together_are_a_conflict() {
    let ours = reparent(BASE, "door", Some("lamp"), None);
    let theirs = reparent(BASE, "hero", Some("door"), None);
    let merged = merge(BASE, &ours, &theirs);
    assert_eq!(merged.conflicts.len(), 1);
    assert!(
        merged.conflicts[0]
            .starts_with("entity `hero` (Hero) and entity `door` (Door): the `parent`s")
    );
    for (side, expected) in [ours, theirs].iter().enumerate() {
        let resolved = SceneText::parse(&resolve(text(&merged), side)).unwrap();
        for record in SceneText::parse(expected).unwrap().records() {
            assert_eq!(resolved.get(record.id()), Some(record));
        }
    }
}

#[test]
fn rows_stay_while_the_merged_records_use_them_and_no_longer() {
    let paint = |text: &str| set(text, "tree", "Painted", "(Asset(\"red\"))");
    let ours = delete(BASE, &["door"]);
    assert!(!ours.contains("primer") && !ours.contains("game::Paint"));
    let both = delete(&paint(BASE), &["door"]);
    assert_eq!(clean(BASE, &ours, &paint(BASE)), both);

    let no_table = with(&ours, "    assets: {\n    },\n", "");
    assert_eq!(clean(BASE, &no_table, &paint(BASE)), both);

    let darker = |text: &str| with(text, "colour: \"red\"", "colour: \"dark\"");
    assert_eq!(clean(BASE, &ours, &darker(&paint(BASE))), darker(&both));
    assert_eq!(
        merge(BASE, &ours, &darker(BASE)).conflicts,
        ["`assets.red`: ours removed it, and theirs changed it"]
    );

    let base = paint(BASE);
    let merged = clean(&base, &delete(&base, &["door"]), &delete(&base, &["tree"]));
    assert_eq!(merged, delete(&base, &["door", "tree"]));

    let moved_module = with(BASE, "        \"Health\": \"game::Health\",\n", "");
    assert_eq!(
        clean(BASE, &moved_module, &add(BASE, "a", None)),
        add(&moved_module, "a", None)
    );
}

#[test]
fn a_file_that_both_sides_added_is_joined() {
    let (ours, theirs) = (add(BASE, "a", Some("hero")), add(BASE, "b", None));
    assert_eq!(clean("", &ours, &theirs), add(&ours, "b", None));
    let message = "entity `hero` (Hero), `Health.current`: ours has `80.0`, and theirs has `1.0`";
    conflict("", BASE, &with(BASE, "80.0", "1.0"), &[message]);
}

#[test]
fn versions_that_cannot_be_read_lose_nothing() {
    let ours = with(BASE, "80.0", "1.0");
    for (theirs, why) in [
        (
            with(BASE, "\"Tree\",", "\"Tree\" oops"),
            "line 40, column 26",
        ),
        (with(BASE, "id: \"tree\"", "id: \"door\""), "already used"),
        (with(BASE, "version: 1", "version: 2"), "version 2"),
        (String::new(), "empty"),
    ] {
        let merged = merge(BASE, &ours, &theirs);
        assert!(
            merged.unreadable && merged.conflicts[0].contains(why),
            "{:?}",
            merged.conflicts
        );
        assert_eq!(
            [0, 1].map(|side| resolve(text(&merged), side)),
            [ours.clone(), theirs]
        );
    }
    let merged = backstage_format::merge(BASE.as_bytes(), b"ok\n", b"\xff\xff\xff", 3);
    assert_eq!(
        merged.bytes,
        b"<<< ours\nok\n===\n\xff\xff\xff\n>>> theirs\n"
    );
}
