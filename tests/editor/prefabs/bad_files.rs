//! Prefab files that are wrong, too large, or spelled in other ways, in a game without the editor.

use std::fs;

use bevy_backstage::prelude::*;

use super::*;
use crate::files::spawn_file;

fn file(records: &str) -> String {
    format!("(version: 1, entities: [\n{records}\n])")
}

fn game_with(files: &[(&str, String)]) -> Harness {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        fs::write(folder.path().join(path), text).unwrap();
    }
    shipped(folder.path(), |_| {})
}

/// The problems of a level with one instance of `0.prefab.ron`, after which it has another entity.
fn problems_with(mut files: Vec<(String, String)>) -> Vec<String> {
    files.push((
        LEVEL_FILE.into(),
        file("(id: \"i\", prefab: \"0.prefab.ron\"),\n(id: \"z\", name: \"Last\")"),
    ));
    let mut game = game_with(
        &files
            .iter()
            .map(|(path, text)| (path.as_str(), text.clone()))
            .collect::<Vec<_>>(),
    );
    let root = spawn_file(&mut game, LEVEL_FILE);
    assert!(
        game.world()
            .get::<SceneFileInstance>(root)
            .unwrap()
            .entity("z")
            .is_some()
    );
    problems(&mut game)
}

/// Prefabs of which each has `width` instances of the next.
fn nested(depth: usize, width: usize, last: &str) -> Vec<(String, String)> {
    let level = |index: usize| {
        let next = index + 1;
        let instances = (0..width)
            .map(|it| format!("(id: \"i{it}\", parent: \"r\", prefab: \"{next}.prefab.ron\"),"));
        file(&format!("(id: \"r\"), {}", instances.collect::<String>()))
    };
    let texts = (0..depth).map(level).chain([file(last)]);
    texts
        .enumerate()
        .map(|(index, text)| (format!("{index}.prefab.ron"), text))
        .collect()
}

#[test]
fn prefabs_that_contain_each_other_are_refused_with_the_chain() {
    assert_eq!(
        problems_with(nested(1, 1, "(id: \"r\", prefab: \"./0.prefab.ron\")")),
        [
            "level.scene.ron:2:1: a prefab contains itself: 0.prefab.ron -> 1.prefab.ron -> 0.prefab.ron"
        ]
    );
}

#[test]
fn each_way_in_which_a_prefab_fails_has_its_own_message() {
    let only = |text: &str| vec![("0.prefab.ron".to_owned(), text.to_owned())];
    for (files, message) in [
        (
            nested(40, 1, "(id: \"r\")"),
            "prefabs are nested more than 32 deep",
        ),
        (
            nested(9, 60, "(id: \"r\")"),
            "expands to more than 100000 entities",
        ),
        (
            Vec::new(),
            "level.scene.ron:2:1: there is no file `0.prefab.ron` in the asset folder",
        ),
        (only(&file("")), "the prefab `0.prefab.ron` has no entity"),
        (
            only("(version: 7, entities: [])"),
            "0.prefab.ron:1:11: the file has version 7",
        ),
        (
            only("(\n<<<<<<< ours\n"),
            "0.prefab.ron:2:1: the file has an unresolved merge conflict",
        ),
        (
            only(&file("(id: \"r\", prefab: \"../up.prefab.ron\")")),
            "0.prefab.ron:2:1: `../up.prefab.ron` is outside the asset folder",
        ),
        (
            only(&file("(id: \"r\", components: {\"Helth\": ()})")),
            "0.prefab.ron:2:33: no component `Helth`; did you mean `Health`?",
        ),
        (
            only(&file(
                "(id: \"r\"), (id: \"x/y\", instance: \"x\", name: \"Y\")",
            )),
            "the override `x/y` belongs to no prefab instance",
        ),
    ] {
        let found = problems_with(files);
        assert!(
            found.len() == 1 && found[0].contains(message),
            "{message}: {found:?}"
        );
    }
}

#[test]
fn a_missing_asset_is_reported_where_the_prefab_names_it() {
    let sprite = file("(id: \"r\", components: {\"Sprite\": (image: \"art\\gone.png\")})");
    let mut game = game_with(&[
        ("s.prefab.ron", sprite),
        (LEVEL_FILE, file("(id: \"i\", prefab: \"s.prefab.ron\")")),
    ]);
    let root = spawn_file(&mut game, LEVEL_FILE);
    game.wait_for("the failure", |world| {
        !world
            .get::<SceneFileInstance>(root)
            .unwrap()
            .problems()
            .is_empty()
    });
    assert_eq!(
        problems(&mut game),
        ["s.prefab.ron:2:42: there is no file `art/gone.png` in the asset folder"]
    );
}

#[test]
fn an_instance_that_was_typed_by_hand_means_the_same() {
    let level = "\u{feff}(version: 1, entities: [\r\n\
        (id: \"衛兵/lamp\", instance: \"衛兵\", components: {\"PointLight\": PointLight(range: 8,)},),\r\n\
        (id: \"衛兵\", prefab: Some(\"sub\\..\\guard.prefab.ron\"), without: \"Watches\",\r\n\
         components: {\"Transform\": (scale: (y: 3))}),\r\n])";
    let mut game = game_with(&[(LEVEL_FILE, level.to_owned())]);
    let utf16: Vec<u8> = GUARD.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(game.assets().join(GUARD_FILE), utf16).unwrap();
    let root = spawn_file(&mut game, LEVEL_FILE);
    let entity = |id| {
        game.world().entity(
            game.world()
                .get::<SceneFileInstance>(root)
                .unwrap()
                .entity(id)
                .unwrap(),
        )
    };
    assert_eq!(
        entity("衛兵").get::<Transform>().unwrap().scale,
        Vec3::new(2.0, 3.0, 2.0)
    );
    assert_eq!(entity("衛兵/lamp").get::<PointLight>().unwrap().range, 8.0);
    assert_eq!(
        (count::<Watches>(&mut game), problems(&mut game)),
        (0, vec![])
    );
}

#[test]
fn a_game_spawns_many_instances_and_hears_of_each() {
    #[derive(Resource, Default)]
    struct Ready(Vec<Vec3>);
    let mut game = shipped(VERSION_1, |app| {
        app.init_resource::<Ready>().add_observer(
            |event: On<SceneFileReady>,
             roots: Query<(&SceneFileInstance, &Transform)>,
             mut ready: ResMut<Ready>| {
                let (instance, place) = roots.get(event.entity).unwrap();
                ready
                    .0
                    .extend(instance.entity("sword").map(|_| place.translation));
            },
        );
    });
    let captain = game
        .world()
        .resource::<AssetServer>()
        .load("captain.prefab.ron");
    let roots = (0..200).map(|it| {
        (
            SceneFile(captain.clone()),
            Transform::from_xyz(it as f32, 0.0, 0.0),
        )
    });
    let roots: Vec<_> = game.world_mut().spawn_batch(roots).collect();
    game.wait_for("the captains", |world| {
        world.resource::<Ready>().0.len() == 200
    });
    assert_eq!(count::<PointLight>(&mut game), 200);
    game.world_mut().despawn(roots[7]);
    game.frames(1);
    assert_eq!(
        (
            count::<PointLight>(&mut game),
            game.world().resource::<Ready>().0.len()
        ),
        (199, 200)
    );
}
