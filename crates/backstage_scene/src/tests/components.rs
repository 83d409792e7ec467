use bevy::{camera::Exposure, prelude::*};

use super::{Game, Health};
use crate::{ComponentAdapter, ComponentType, SceneFileAppExt, engine, write_component};

#[test]
fn getting_marks_nothing_and_a_bad_insert_changes_nothing() {
    let mut game = Game::new();
    let health = game.ty::<Health>();
    let world = game.world();
    let entity = world.spawn(Health::default()).id();
    world.clear_trackers();

    assert_eq!(
        health.get(world, entity).unwrap().downcast_ref(),
        Some(&Health::default())
    );
    assert!(
        health
            .insert(world, entity, Box::new(Transform::IDENTITY))
            .is_err()
    );
    assert!(
        !world
            .entity(entity)
            .get_ref::<Health>()
            .unwrap()
            .is_changed()
    );

    health.remove(world, entity);
    assert!(health.get(world, entity).is_none());
    world.despawn(entity);
    assert!(
        health
            .insert(world, entity, Box::new(Health::default()))
            .is_err()
    );
}

#[test]
fn an_immutable_component_is_inserted_again() {
    #[derive(Component, Reflect)]
    #[component(immutable)]
    #[reflect(Component)]
    struct Team(u8);

    let mut game = Game::new();
    let team = game.ty::<Team>();
    let world = game.world();
    let entity = world.spawn(Team(1)).id();
    world.add_observer(|insert: On<Insert, Team>, mut commands: Commands| {
        commands.entity(insert.entity).insert(Health::default());
    });
    team.insert(world, entity, team.default_value(world).unwrap())
        .unwrap();
    assert_eq!(world.get::<Team>(entity).unwrap().0, 0);
    assert!(
        world.entity(entity).contains::<Health>(),
        "the observer ran"
    );
}

#[test]
fn a_type_without_reflect_component_is_changed_in_place_only() {
    #[derive(Component, Reflect)]
    struct Bare(u8);

    let mut game = Game::new();
    let (has, lacks) = (game.world().spawn(Bare(1)).id(), game.root);
    let bare = game.ty::<Bare>();
    bare.insert(game.world(), has, Box::new(Bare(2))).unwrap();
    assert_eq!(game.world().get::<Bare>(has).unwrap().0, 2);
    assert!(bare.insert(game.world(), lacks, Box::new(Bare(2))).is_err());
    assert!(
        game.write("a", Bare(2))
            .unwrap_err()
            .message()
            .contains("#[reflect(Component")
    );
}

#[test]
fn an_adapter_stands_in_for_its_component() {
    #[derive(Component)]
    struct Rope(Vec<u8>);

    #[derive(Reflect)]
    struct RopeLength {
        knots: u8,
    }

    impl ComponentAdapter for RopeLength {
        type Component = Rope;
        const COMPONENT_PATH: &'static str = "ropes::Rope";

        fn describe(rope: &Rope) -> Result<Self, String> {
            Ok(Self {
                knots: rope.0.len().try_into().map_err(|_| "too long")?,
            })
        }

        fn build(&self) -> Result<Rope, String> {
            (self.knots > 0)
                .then(|| Rope(vec![0; self.knots.into()]))
                .ok_or("no knots".into())
        }
    }

    let mut game = Game::new();
    game.app.register_component_adapter::<RopeLength>();
    assert_eq!(
        game.open(r#"(id: "a", components: {"Rope": (knots: 3)})"#),
        [""; 0]
    );
    assert_eq!(game.get::<Rope>("a").0.len(), 3);

    let rope = ComponentType::by_name(game.world(), "ropes::Rope").unwrap();
    assert!(ComponentType::all(game.world()).contains(&rope));
    let mut write = |knots| {
        write_component(
            game.app.world_mut(),
            game.root,
            &mut game.text,
            "a",
            &rope,
            &RopeLength { knots },
        )
    };
    write(5).unwrap();
    assert_eq!(write(0).unwrap_err().message(), "`Rope`: no knots");
    assert_eq!(game.source("a", "Rope"), "(knots: 5)");

    game.app.mark_component_derived::<Rope>();
    assert!(game.ty::<Rope>().is_derived());
}

/// These are matched by name, so only a test notices when Bevy renames or moves one.
#[test]
fn the_engine_types_known_by_name_exist() {
    let mut game = Game::new();
    let all = ComponentType::all(game.world());
    let mut missing: Vec<_> = engine::DERIVED
        .iter()
        .flat_map(|&(_, names)| names)
        .collect();
    missing.retain(|&&name| {
        !all.iter()
            .any(|ty| ty.short_name() == name && ty.is_derived())
    });
    assert_eq!(missing, [&""; 0]);
    assert_eq!(game.ty::<Exposure>().full_name(), Exposure::type_path());
}
