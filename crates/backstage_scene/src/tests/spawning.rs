use bevy::{ecs::entity::EntityHashMap, prelude::*};

use super::{Game, Health, Switch};
use crate::{Record, RecordLink, SceneFileInstance, SceneText, spawn_scene};

const FAMILY: &str = r#"
    (id: "second", parent: "group", components: {"Transform": (translation: (1, 0, 0))}),
    (id: "group", name: "Group", components: {"Transform": (scale: (2, 2, 2))}),
    (id: "third", parent: "group"),
    (id: "alone"),
"#;

#[test]
fn records_become_a_tree_in_file_order() {
    let mut game = Game::new();
    assert_eq!(game.open(FAMILY), [""; 0]);
    game.app.update();
    assert_eq!(
        **game.get::<Children>("group"),
        [game.entity("second"), game.entity("third")]
    );
    assert_eq!(game.get::<Name>("group").as_str(), "Group");
    assert_eq!(
        game.get::<GlobalTransform>("second").translation(),
        Vec3::X * 2.0
    );
    assert!(
        game.app
            .world()
            .get::<ChildOf>(game.entity("group"))
            .is_none()
    );
}

#[test]
fn a_root_with_a_transform_is_the_parent() {
    let mut game = Game::new();
    game.root = game.world().spawn(Transform::default()).id();
    game.open(FAMILY);
    let root = game.app.world().entity(game.root);
    assert_eq!(
        **root.get::<Children>().unwrap(),
        [game.entity("group"), game.entity("alone")]
    );
    assert!(root.contains::<Visibility>());
}

#[test]
fn spawning_again_or_despawning_the_root_leaves_nothing() {
    for placed in [false, true] {
        let mut game = Game::new();
        let root = game.root;
        if placed {
            game.world().entity_mut(root).insert(Transform::default());
        }
        let links = |game: &mut Game| {
            game.world()
                .query::<&RecordLink>()
                .iter(game.app.world())
                .count()
        };
        game.open(FAMILY);
        game.open(FAMILY);
        assert_eq!(links(&mut game), 4);
        game.world().despawn(root);
        assert_eq!(links(&mut game), 0);
    }
}

#[test]
fn the_table_follows_links_as_they_come_and_go() {
    let mut game = Game::new();
    game.open(FAMILY);
    let (root, alone) = (game.root, game.entity("alone"));
    let link = game.world().entity_mut(alone).take::<RecordLink>().unwrap();
    assert_eq!(game.instance(root).entity("alone"), None);

    game.world().entity_mut(alone).insert(link.clone());
    let successor = game.world().spawn(link).id();
    game.world().despawn(alone);
    assert_eq!(game.instance(root).entity("alone"), Some(successor));
}

#[test]
fn a_despawned_scene_can_be_restored_in_any_order() {
    for links_first in [false, true] {
        let mut game = Game::new();
        game.open(FAMILY);
        let (old_root, mut link) = (game.root, game.get::<RecordLink>("alone").clone());
        let instance = game.ty::<SceneFileInstance>();
        let saved = instance.get(game.app.world(), old_root).unwrap();
        let world = game.world();
        world.despawn(old_root);

        let (root, entity) = (world.spawn_empty().id(), world.spawn_empty().id());
        Component::map_entities(&mut link, &mut EntityHashMap::from_iter([(old_root, root)]));
        if links_first {
            world.entity_mut(entity).insert(link.clone());
        }
        instance.insert(world, root, saved).unwrap();
        if !links_first {
            world.entity_mut(entity).insert(link);
        }
        assert_eq!(game.instance(root).entities(), [entity]);
        game.world().despawn(root);
        assert!(game.world().get_entity(entity).is_err());
    }
}

#[test]
fn each_copy_refers_to_its_own_entities_when_hooks_run() {
    #[derive(Resource, Default)]
    struct Seen(Vec<bool>);

    let mut game = Game::new();
    game.app.init_resource::<Seen>().add_observer(
        |insert: On<Insert, Switch>,
         switches: Query<(&Switch, &RecordLink)>,
         links: Query<&RecordLink>,
         mut seen: ResMut<Seen>| {
            let (switch, own) = switches.get(insert.entity).unwrap();
            let door = RecordLink::new(own.root(), "door");
            seen.0.extend(
                [switch.door, switch.others[0]].map(|target| links.get(target) == Ok(&door)),
            );
        },
    );
    let records = r#"(id: "switch", components: {"Switch": (door: Entity("door"), others: [Entity("door")])}), (id: "door")"#;
    game.open(records);
    game.root = game.world().spawn_empty().id();
    game.open(records);
    assert_eq!(game.world().resource::<Seen>().0, [true; 4]);
}

#[test]
fn bad_parts_are_reported_and_the_rest_loads() {
    let mut game = Game::new();
    let problems = game.open(
        r#"(id: "a", parent: "nobody", components: {
"Helth": (),
"Transform": (translation: (1, 2)),
"Health": (curent: 1, max: 5),
"Switch": (door: Entity("gone")),
"Visibility": Hiden,
"GlobalTransform": (),
})"#,
    );
    assert_eq!(
        problems,
        [
            "line 1, column 25: the parent `nobody` is not in the scene, so the entity is at the top level",
            "line 2, column 10: no component `Helth`; did you mean `Health`?",
            "line 3, column 28: `Transform`: expected 3 values in parentheses, found `(1, 2)`",
            "line 4, column 12: `Health`: no field `curent`; did you mean `current`?",
            "line 5, column 18: `Switch`: the scene has no entity with the id `gone`",
            "line 6, column 15: `Visibility`: expected one of Inherited, Hidden, Visible, found `Hiden`; did you mean `Hidden`?",
            "line 7, column 20: `GlobalTransform`: it is computed while the game runs, so it does not belong in a file",
        ]
    );
    assert_eq!(
        game.get::<Health>("a"),
        &Health {
            current: 100.0,
            max: 5.0
        }
    );
    assert_eq!(game.instance(game.root).problems().len(), 7);
}

#[test]
fn a_parent_cycle_made_by_edits_is_broken() {
    let mut game = Game::new();
    let mut text = SceneText::default();
    for (id, parent) in [("a", "b"), ("b", "a")] {
        let mut record = Record::new(id);
        record.set_parent(Some(parent));
        text.insert(text.len(), record).unwrap();
    }
    let problems = spawn_scene(game.app.world_mut(), game.root, &text);
    assert!(matches!(&problems[..], [only] if only.message().contains("cycle")));
    assert_eq!(game.get::<ChildOf>("b").parent(), game.entity("a"));
}

#[test]
fn a_hierarchy_that_is_too_deep_is_cut() {
    let mut game = Game::new();
    let chain: String = (1..5000)
        .map(|id| format!("(id: \"{id}\", parent: \"{}\"),", id - 1))
        .collect();
    let problems = game.open(&format!("(id: \"0\"), {chain}"));
    assert!(problems[0].contains("levels deep"), "{}", problems[0]);
    let (root, last) = (game.root, game.entity("4999"));
    game.world().despawn(root);
    assert!(game.world().get_entity(last).is_err());
}

#[test]
fn a_scene_that_is_parsed_on_several_threads_spawns_and_reports_as_a_small_one() {
    let record = |at: usize| {
        let more = [
            "",
            r#""Nope": (), "#,
            r#""Visibility": Hiden, "#,
            r#""Sprite": (image: "a.png"), "#,
        ][at % 4];
        format!(r#"(id: "e{at}", components: {{{more}"Transform": (translation: ({at}, 0, 0))}}),"#)
    };
    let (mut game, records) = (Game::new(), String::from_iter((0..4200).map(record)));
    let text = SceneText::parse(&format!(
        "(version: 1, entities: [{}])",
        records.replace("),(", "),\n(")
    ))
    .unwrap();
    let root = game.root;
    let problems = crate::spawn_scene(game.world(), root, &text);
    assert_eq!(
        (
            problems.len(),
            problems.last().unwrap().location().unwrap().line
        ),
        (2100, 4199)
    );
    assert!(
        (0..4200).all(|at| game.get::<Transform>(&format!("e{at}")).translation.x == at as f32)
    );
    assert!(game.get::<Sprite>("e4199").image.path().is_some());
}
