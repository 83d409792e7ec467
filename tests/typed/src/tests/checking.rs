use backstage_check::{Checker, Layout};
use backstage_runtime::scene::{SceneText, schema_of, spawn_scene};

use super::game;

#[test]
fn the_files_of_the_repository_have_no_problems() {
    let game = game();
    let checker = Checker::with_schema(
        &Layout::around(game.assets()),
        schema_of(game.world(), |_| true),
    );
    assert_eq!(checker.check_all(), []);
}

/// The checker reads a value by the schema, and the loader by reflection.
#[test]
fn the_checker_and_the_loader_find_fault_with_the_same_mistyped_files() {
    const WORDS: [&str; 16] = [
        "1",
        "-1.5",
        "300",
        "x",
        "true",
        "None",
        "Some(1)",
        "()",
        "[]",
        "(1, 2)",
        "(near: 1)",
        "{}",
        "\"s\"",
        "Calm",
        "Entity(\"no\")",
        "Placeholder",
    ];
    let mut game = game();
    let (layout, schema) = (
        Layout::around(game.assets()),
        schema_of(game.world(), |_| true),
    );
    let sources = ["type.prefab.ron", "overrides.scene.ron", "enemy.prefab.ron"]
        .map(|it| std::fs::read_to_string(game.assets().join(it)).unwrap());
    let (mut random, mut verdicts) = (fastrand::Rng::with_seed(9), [0; 2]);
    let mut checker = Checker::with_schema(&layout, schema);
    while verdicts[0] + verdicts[1] < 600 {
        let source = &sources[random.usize(..sources.len())];
        let start = random.usize(source.find("components").unwrap()..source.len());
        let is_word = |it: char| it.is_ascii_alphanumeric() || "_.-".contains(it);
        let end = source[start..]
            .find(|it| !is_word(it))
            .map_or(start, |it| start + it);
        let start = source[..start].trim_end_matches(is_word).len();
        let mistyped = format!(
            "{}{}{}",
            &source[..start],
            WORDS[random.usize(..WORDS.len())],
            &source[end..]
        );
        let line = mistyped[..start].rsplit('\n').next().unwrap();
        // Only their own serde, or their adapter, can judge these.
        let is_opaque = ["wait", "range", "motto", "Collider\""]
            .iter()
            .any(|it| line.contains(it));
        // The loader passes over this field, while a reference to nothing is a mistake anywhere.
        let is_unread = line.contains("cache") && mistyped[start..].starts_with("Entity");
        let Some(text) = SceneText::parse(&mistyped)
            .ok()
            .filter(|_| !is_opaque && !is_unread)
        else {
            continue;
        };
        checker.set_text("mistyped.scene.ron", text.clone());
        let found = checker.read("mistyped.scene.ron").findings;
        let root = game.world_mut().spawn_empty().id();
        let mut problems = spawn_scene(game.world_mut(), root, &text);
        game.world_mut().despawn(root);
        problems.retain(|it| !it.message().contains("a rotation is a quaternion"));
        assert_eq!(
            found.is_empty(),
            problems.is_empty(),
            "{line}\n{found:#?}\n{problems:#?}\n{mistyped}"
        );
        verdicts[usize::from(found.is_empty())] += 1;
    }
    assert!(verdicts.iter().all(|it| *it > 60), "{verdicts:?}");
}

/// The messages of a check of these files alone.
fn check(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let assets = folder.path().join("assets");
    std::fs::create_dir(&assets).unwrap();
    for (path, text) in files {
        std::fs::write(assets.join(path), text).unwrap();
    }
    let schema = schema_of(game().world(), |_| true);
    let found = Checker::with_schema(&Layout::around(&assets), schema).check_all();
    found.iter().map(ToString::to_string).collect()
}

#[test]
fn a_reference_to_a_removed_part_is_a_mistake_only_until_the_instance_mends_it() {
    let joint = |body| format!(r#"components: {{"ImpulseJoint": (other_body: {body})}}"#);
    let prefab = format!(
        r#"(version: 1, entities: [(id: "r", {}), (id: "post", parent: "r")])"#,
        joint(r#"Entity("post")"#)
    );
    let with = |own: &str| {
        let scene = format!(
            r#"(version: 1, entities: [(id: "g/post", instance: "g", removed: true),
(id: "g", prefab: "gate.prefab.ron", {own})])"#
        );
        check(&[("gate.prefab.ron", &prefab), ("yard.scene.ron", &scene)])
    };
    assert_eq!(with(r#"without: ["ImpulseJoint"]"#), [""; 0]);
    assert_eq!(with(&joint("Placeholder")), [""; 0]);
    let alone = check(&[(
        "gate.prefab.ron",
        &prefab.replace(r#"id: "post""#, r#"id: "pole""#),
    )]);
    assert!(
        matches!(&alone[..], [only] if only.contains("the id `post`")),
        "{alone:?}"
    );
    let found = with("");
    assert!(
        matches!(&found[..], [only] if only.starts_with("yard.scene.ron") && only.contains("`g/post`")),
        "{found:?}"
    );
}

#[test]
fn another_librarys_file_with_one_of_our_endings_is_passed_over() {
    let found = check(&[
        ("fire.particle.ron", "(spawn_rate: 0.1)"),
        ("ours.particle.ron", "(value: ())"),
    ]);
    assert!(
        matches!(&found[..], [only] if only.starts_with("ours.")),
        "{found:?}"
    );
}
