use bevy::prelude::*;

use super::{Game, Health, Switch};
use crate::erase_component;

#[test]
fn defaults_are_left_out_only_for_bevys_types() {
    let mut game = Game::new();
    game.write("a", Transform::from_xyz(0.1, 2.0, 1e-7))
        .unwrap();
    game.write("a", Health::default()).unwrap();
    assert_eq!(
        game.source("a", "Transform"),
        "(translation: (0.1, 2.0, 1e-7))"
    );
    assert_eq!(game.source("a", "Health"), "(current: 100.0, max: 100.0)");
    assert_eq!(
        game.text.full_type_name("Health"),
        Some("backstage_scene::tests::Health")
    );
    assert_eq!(game.text.full_type_name("Transform"), None);
}

#[test]
fn a_write_keeps_spelling_comments_and_unknown_fields() {
    let mut game = Game::new();
    game.open(r#"(id: "a", components: {"Transform": (translation: (1, 2 /* up */, 3), later: 1), "Health": (current: 5)})"#);
    let mut transform = game.read::<Transform>("a").unwrap();
    transform.translation.y = 9.0;
    game.write("a", transform).unwrap();
    assert_eq!(
        game.source("a", "Transform"),
        "(translation: (1, 9.0 /* up */, 3), later: 1)"
    );

    let health = game.read::<Health>("a").unwrap();
    assert_eq!(
        health,
        Health {
            current: 5.0,
            max: 100.0
        }
    );
    game.write("a", health).unwrap();
    assert_eq!(game.source("a", "Health"), "(current: 5)");
}

#[test]
fn the_name_is_the_records_own_field() {
    let mut game = Game::new();
    game.write("a", Name::new("Door")).unwrap();
    let record = game.text.get("a").unwrap();
    assert_eq!(
        (record.name(), record.components().len()),
        (Some("Door"), 0)
    );
    assert_eq!(game.read::<Name>("a"), Some(Name::new("Door")));

    let name = game.ty::<Name>();
    erase_component(game.app.world(), &mut game.text, "a", &name);
    assert_eq!(game.read::<Name>("a"), None);
}

#[test]
fn what_cannot_be_stored_changes_nothing() {
    #[derive(Component, Reflect)]
    #[reflect(Component)]
    struct Since {
        start: bevy::platform::time::Instant,
    }

    let mut game = Game::new();
    let before = game.text.to_string();
    let outsider = game.world().spawn(Name::new("Boss")).id();
    let refusals = [
        (
            game.write("a", Transform::from_xyz(f32::NAN, 0.0, 0.0)),
            "the field `translation` cannot be saved: NaN",
        ),
        (
            game.write(
                "a",
                Switch {
                    door: outsider,
                    others: Vec::new(),
                },
            ),
            "`Boss`, which is outside this scene",
        ),
        (
            game.write(
                "a",
                Since {
                    start: bevy::platform::time::Instant::now(),
                },
            ),
            "the field `start` cannot be saved",
        ),
        (
            game.write("a", GlobalTransform::IDENTITY),
            "does not belong in a file",
        ),
        (
            game.write("nobody", Health::default()),
            "no entity with the id `nobody`",
        ),
    ];
    for (result, message) in refusals {
        let problem = result.unwrap_err();
        assert!(problem.message().contains(message), "{problem}");
    }
    assert_eq!(game.text.to_string(), before);
}

#[test]
fn a_reference_to_a_deleted_entity_survives_other_edits() {
    let mut game = Game::new();
    game.open(r#"(id: "a", components: {"Switch": (door: Entity("gone"), others: [])})"#);
    let mut switch = game.read::<Switch>("a").unwrap();
    switch.others.push(game.entity("a"));
    game.write("a", switch).unwrap();
    assert_eq!(
        game.source("a", "Switch"),
        r#"(door: Entity("gone"), others: [Entity("a")])"#
    );
}

mod rival {
    use bevy::prelude::*;

    #[derive(Component, Reflect, Default)]
    #[reflect(Component)]
    pub struct Sprite;
}

#[test]
fn types_that_share_a_short_name_stay_apart() {
    let mut game = Game::new();
    game.write("a", rival::Sprite).unwrap();
    game.write("a", Sprite::default()).unwrap();
    let reopened = game.reopened();
    let entity = reopened.app.world().entity(reopened.entity("a"));
    assert!(entity.contains::<Sprite>() && entity.contains::<rival::Sprite>());

    let problem = crate::ComponentType::by_name(game.world(), "Sprite").unwrap_err();
    assert!(problem.message().contains("use the full name"), "{problem}");
}

#[test]
fn a_type_that_moved_module_still_loads() {
    let mut game = Game::new();
    let problems = game.open_text(r#"(version: 1, types: {"Health": "old::Health"}, entities: [(id: "a", components: {"Health": (max: 1)})])"#);
    assert_eq!((problems.len(), game.get::<Health>("a").max), (0, 1.0));
}

#[test]
fn editing_a_field_under_its_former_name_keeps_the_rest_of_the_text() {
    use crate::SceneFileAppExt;
    let mut game = Game::new();
    game.app.register_renamed_field::<Health>("left", "current");
    game.open(r#"(id: "a", components: {"Health": (left: 3, /* tuned */ later: 1)})"#);
    game.write(
        "a",
        Health {
            current: 4.0,
            ..default()
        },
    )
    .unwrap();
    assert_eq!(
        game.source("a", "Health"),
        "(current: 4.0, /* tuned */ later: 1)"
    );
}

#[test]
fn a_list_of_one_item_needs_no_parentheses_either() {
    #[derive(Component, Reflect, Debug, PartialEq)]
    #[reflect(Component)]
    struct Route(Vec<Vec3>);

    let mut game = Game::new();
    game.app.register_type::<Route>();
    assert_eq!(
        game.open(r#"(id: "a", components: {"Route": [(1, 2, 3) /* gate */]})"#),
        [""; 0]
    );
    game.write("a", Route(vec![Vec3::new(1.0, 5.0, 3.0)]))
        .unwrap();
    assert_eq!(game.source("a", "Route"), "[(1, 5.0, 3) /* gate */]");
}
