//! What Stop puts back, and what it says when it cannot.

use backstage_core::{
    capture::CaptureAppExt,
    ids::RuntimeId,
    notices::{Notices, Severity},
};

use crate::*;

#[derive(Component, Debug, PartialEq)]
struct Plain(u32);

#[derive(Component, Debug, PartialEq)]
struct Unknown(String);

#[derive(Resource, Debug, PartialEq)]
struct Score(u32);

#[derive(Resource, Clone, Debug, PartialEq)]
struct Inventory(Vec<String>);

#[derive(Component, Reflect, Debug, PartialEq)]
struct Follows(Option<Entity>);

#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Party(Vec<Entity>);

fn playing(build: impl FnOnce(&mut App)) -> App {
    let mut app = game(build);
    app.act("editor.toggle")
        .frames(1)
        .act("play.start")
        .frames(1);
    app
}

#[test]
fn resources_come_back_and_new_ones_go() {
    #[derive(Resource)]
    struct Bonus;
    #[derive(Resource)]
    struct HighScore(u32);
    let mut app = playing(|app| {
        app.insert_resource(Score(1))
            .insert_resource(HighScore(1))
            .insert_resource(Inventory(vec!["key".into()]))
            .restore_by_clone::<Inventory>()
            .never_restore::<HighScore>();
    });
    app.world_mut().remove_resource::<Score>();
    app.world_mut().resource_mut::<Inventory>().0.clear();
    app.insert_resource(Bonus).insert_resource(HighScore(9));
    app.act("play.stop");
    assert_eq!(*app.get::<Score>(), Score(1));
    assert_eq!(app.get::<Inventory>().0, ["key"]);
    assert_eq!(app.get::<HighScore>().0, 9);
    assert!(!app.world().contains_resource::<Bonus>());
    assert_eq!(app.losses(), []);
}

#[test]
fn references_follow_a_respawned_entity_and_so_does_its_id() {
    let mut leader = Entity::PLACEHOLDER;
    let mut app = playing(|app| {
        app.register_type::<Follows>().register_type::<Party>();
        leader = app.world_mut().spawn(Plain(7)).id();
        app.world_mut().spawn(Follows(Some(leader)));
        app.insert_resource(Party(vec![leader]));
    });
    let id = RuntimeId::of(app.world_mut(), leader);
    app.world_mut().despawn(leader);
    app.frames(1).act("play.stop");
    let (leader, follower) = (app.only::<Plain>(), app.only::<Follows>());
    assert_eq!(app.world().get(follower), Some(&Follows(Some(leader))));
    assert_eq!(app.get::<Party>().0, [leader]);
    assert_eq!(id.entity(app.world()), Some(leader));
    assert_eq!(app.losses(), []);
}

#[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Screen {
    #[default]
    Level,
    GameOver,
}

#[derive(SubStates, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[source(Screen = Screen::Level)]
enum Phase {
    #[default]
    Countdown,
    Race,
}

#[test]
fn states_come_back_without_their_transitions() {
    let transitions = Tally::default();
    let mut app = game(|app| {
        let spawn =
            |mut commands: Commands| _ = commands.spawn((Plain(1), DespawnOnExit(Screen::Level)));
        app.init_state::<Screen>()
            .add_sub_state::<Phase>()
            .add_systems(OnEnter(Screen::Level), (spawn, transitions.system()))
            .add_systems(OnEnter(Phase::Countdown), transitions.system())
            .add_systems(OnExit(Screen::GameOver), transitions.system());
    });
    app.insert_resource(NextState::Pending(Phase::Race))
        .frames(1);
    for frames_before_stop in [1, 3] {
        app.act("play.start");
        app.insert_resource(NextState::Pending(Screen::GameOver));
        assert_eq!(app.frames(frames_before_stop).all::<Plain>(), []);
        transitions.take();
        app.act("play.stop").frames(3);
        assert_eq!(*app.get::<State<Screen>>(), Screen::Level);
        assert_eq!(*app.get::<State<Phase>>(), Phase::Race);
        assert_eq!((app.all::<Plain>().len(), transitions.take()), (1, 0));
    }
}

#[test]
fn the_clocks_go_back() {
    let mut app = game(|_| {});
    let clocks = |app: &App| {
        let fixed = app.get::<Time<Fixed>>();
        let clock = app.get::<Time<Virtual>>();
        (
            clock.elapsed(),
            clock.is_paused(),
            fixed.elapsed(),
            fixed.overstep(),
        )
    };
    let before = clocks(app.act("editor.toggle").frames(1));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME * 4 / 3));
    app.act("play.start").frames(5);
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(clocks(app.act("play.stop").frames(2)), before);
}

#[test]
fn an_edit_made_just_before_play_is_still_propagated_after_stop() {
    let mut app = game(|app| _ = app.world_mut().spawn(Transform::default()));
    let entity = app.act("editor.toggle").frames(1).only::<Transform>();
    app.world_mut()
        .entity_mut(entity)
        .insert(Transform::from_xyz(5.0, 0.0, 0.0));
    app.act("play.start").frames(2).act("play.stop").frames(2);
    let global = app.world().get::<GlobalTransform>(entity).unwrap();
    assert_eq!(global.translation().x, 5.0);
}

#[test]
fn what_an_observer_spawns_for_an_entity_is_not_doubled() {
    #[derive(Component)]
    struct HealthBar;
    let mut app = playing(|app| {
        app.insert_resource(Score(0)).add_observer(
            |add: On<Add, Plain>,
             all: Query<(&Name, &Follows)>,
             mut score: ResMut<Score>,
             mut commands: Commands| {
                assert!(all.contains(add.entity), "its other components are there");
                score.0 += 1;
                commands.spawn((HealthBar, ChildOf(add.entity)));
            },
        );
        app.register_type::<Follows>();
        app.world_mut()
            .spawn((Plain(1), Name::new("Orc"), Follows(None)));
    });
    let orc = app.only::<Plain>();
    app.world_mut().despawn(orc);
    app.act("play.stop");
    let (orc, bar) = (app.only::<Plain>(), app.only::<HealthBar>());
    assert_eq!(**app.world().get::<Children>(orc).unwrap(), [bar]);
    assert_eq!(*app.get::<Score>(), Score(1));
}

#[test]
fn entity_observers_come_back_and_those_added_in_play_go() {
    #[derive(EntityEvent)]
    struct Poke(Entity);
    let pokes = Tally::default();
    let observer = || {
        let count = pokes.system();
        move |_: On<Poke>| count()
    };
    let mut app = game(|app| _ = app.world_mut().spawn(Plain(1)).observe(observer()));
    for _ in 0..3 {
        let button = app.act("play.start").frames(2).only::<Plain>();
        app.add_observer(observer());
        app.world_mut().despawn(button);
        let button = app.act("play.stop").only::<Plain>();
        app.world_mut().trigger(Poke(button));
        assert_eq!(pokes.take(), 1);
        assert_eq!(app.losses(), []);
    }
}

#[test]
fn the_report_names_what_changed_and_could_not_be_put_back() {
    #[derive(Component)]
    struct Untouched(#[expect(dead_code, reason = "it only has to own memory")] String);
    #[derive(Component, Reflect)]
    struct Cached {
        items: Vec<u8>,
        #[reflect(ignore)]
        cache: String,
    }
    let mut app = playing(|app| {
        let cached = Cached {
            items: vec![1],
            cache: "old".into(),
        };
        app.register_type::<Cached>()
            .insert_resource(Inventory(Vec::new()));
        app.world_mut()
            .spawn((Unknown("a".into()), Untouched("b".into()), cached));
    });
    let entity = app.only::<Unknown>();
    app.world_mut()
        .get_mut::<Unknown>(entity)
        .unwrap()
        .0
        .clear();
    app.world_mut()
        .get_mut::<Cached>(entity)
        .unwrap()
        .items
        .push(2);
    app.world_mut()
        .resource_mut::<Inventory>()
        .0
        .push("key".into());
    app.act("play.stop");

    let expected = [
        (LossKind::Component, "Unknown"),
        (LossKind::Resource, "Inventory"),
        (LossKind::IgnoredFields, "Cached"),
    ];
    assert_eq!(app.losses(), expected);
    let cached = app.world().get::<Cached>(entity).unwrap();
    assert_eq!((&*cached.items, &*cached.cache), (&[1][..], "old"));
    let notices: Vec<_> = app.world_mut().resource_mut::<Notices>().drain().collect();
    assert_eq!(notices.len(), 1);
    assert_eq!(notices[0].severity, Severity::Warning);
    assert!(
        notices[0]
            .text
            .contains("`Unknown` changed and cannot be copied: derive `Clone`")
    );
}

#[test]
fn an_opaque_type_is_named_only_when_an_entity_was_respawned() {
    #[derive(Component)]
    struct Aims(#[expect(dead_code, reason = "it only has to be there")] Entity);
    let mut app = playing(|app| {
        let target = app.world_mut().spawn(Plain(1)).id();
        app.world_mut().spawn(Aims(target));
    });
    assert_eq!(app.act("play.stop").losses(), []);
    let target = app.act("play.start").only::<Plain>();
    app.world_mut().despawn(target);
    assert_eq!(
        app.act("play.stop").losses(),
        [(LossKind::StaleEntity, "Aims")]
    );
}

#[test]
fn without_byte_copies_plain_types_are_reported() {
    let mut app = playing(|app| {
        app.forbid_byte_copies().insert_resource(Score(1));
        app.world_mut().spawn(Plain(1));
    });
    let entity = app.only::<Plain>();
    app.insert_resource(Score(2));
    app.world_mut().entity_mut(entity).insert(Plain(2));
    app.act("play.stop");
    assert_eq!(app.world().get(entity), Some(&Plain(2)));
    let expected = [
        (LossKind::Component, "Plain"),
        (LossKind::Resource, "Score"),
    ];
    assert_eq!(app.losses(), expected);
}

#[test]
fn a_despawned_scene_of_meshes_lights_and_text_comes_back_whole() {
    let mut app = full_game(|app| {
        app.add_systems(
            Startup,
            |mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>| {
                let mesh = Mesh3d(meshes.add(Cuboid::default()));
                commands.spawn((Plain(0), Camera3d::default()));
                commands.spawn((Plain(1), mesh, children![PointLight::default()]));
                commands.spawn((
                    Plain(2),
                    Text::new("Score"),
                    children![TextSpan::new(": 0")],
                ));
            },
        );
    });
    let describe = |app: &mut App| {
        let mut roots = app.all::<Plain>();
        roots.sort_by_key(|it| app.world().get::<Plain>(*it).unwrap().0);
        let world = app.world();
        (roots.into_iter())
            .flat_map(|root| backstage_core::entities::tree(world, root))
            .map(|it| {
                let size = world.get::<ComputedNode>(it).map(ComputedNode::size);
                let class = world.get::<bevy::camera::visibility::VisibilityClass>(it);
                (
                    world.entity(it).archetype().id(),
                    size,
                    class.map(|it| it.len()),
                )
            })
            .collect::<Vec<_>>()
    };
    let before = describe(app.act("editor.toggle").frames(3));
    for entity in app.act("play.start").frames(1).all::<Plain>() {
        app.world_mut().despawn(entity);
    }
    app.frames(3).act("play.stop").frames(3);
    assert_eq!(describe(&mut app), before);
    assert_eq!(app.get::<Assets<Mesh>>().len(), 1 + meshes_of_the_engine());
    assert_eq!(app.losses(), []);
}

fn meshes_of_the_engine() -> usize {
    full_game(|_| {}).get::<Assets<Mesh>>().len()
}

#[test]
fn an_ignored_field_in_some_values_of_a_type_comes_back_by_its_clone() {
    #[derive(Component, Reflect, Clone, Debug, PartialEq)]
    enum Mind {
        Idle,
        Chasing(#[reflect(ignore)] Vec<u8>),
    }
    let minds = [Mind::Idle, Mind::Chasing(vec![1, 2])];
    let mut app = playing(|app| {
        app.register_type::<Mind>();
        (minds.iter()).for_each(|it| _ = app.world_mut().spawn(it.clone()));
    });
    let all = app.all::<Mind>();
    *app.world_mut().get_mut(all[1]).unwrap() = Mind::Idle;
    app.act("play.stop");
    assert_eq!(app.world().get(all[1]), Some(&minds[1]));
    assert_eq!(app.losses(), []);
}

#[test]
fn what_an_observer_writes_over_a_value_with_only_clone_is_undone() {
    #[derive(Component, Clone)]
    struct Loot(Vec<String>);
    #[derive(Component, Clone)]
    struct Roster(Vec<String>);
    let mut app = playing(|app| {
        app.world_mut().spawn(Roster(Vec::new()));
        app.add_observer(
            |add: On<Add, Plain>, mut roster: Single<&mut Roster>, mut commands: Commands| {
                roster.0.push("orc".into());
                commands.entity(add.entity).insert(Loot(Vec::new()));
            },
        );
        let orc = app.world_mut().spawn(Plain(1)).id();
        app.world_mut()
            .entity_mut(orc)
            .insert(Loot(vec!["key".into()]));
    });
    let orc = app.only::<Plain>();
    app.world_mut().despawn(orc);
    app.act("play.stop");
    let (orc, roster) = (app.only::<Plain>(), app.only::<Roster>());
    assert_eq!(app.world().get::<Loot>(orc).unwrap().0, ["key"]);
    assert_eq!(app.world().get::<Roster>(roster).unwrap().0, ["orc"]);
}

#[test]
fn the_list_of_a_games_own_relationship_keeps_its_order() {
    #[derive(Component)]
    #[relationship(relationship_target = Slots)]
    struct InSlotOf(Entity);
    #[derive(Component, Reflect)]
    #[relationship_target(relationship = InSlotOf)]
    struct Slots(Vec<Entity>);
    let mut app = playing(|app| {
        let bag = app.register_type::<Slots>().world_mut().spawn_empty().id();
        for slot in 0..4 {
            app.world_mut().spawn((Plain(slot), InSlotOf(bag)));
        }
    });
    let bag = app.only::<Slots>();
    let items = app.world().get::<Slots>(bag).unwrap().0.clone();
    app.world_mut().despawn(items[0]);
    app.world_mut().entity_mut(items[2]).remove::<InSlotOf>();
    app.act("play.stop");
    let items = app.world().get::<Slots>(bag).unwrap().iter();
    let slots = items.map(|it| app.world().get::<Plain>(it).unwrap().0);
    assert_eq!(Vec::from_iter(slots), [0, 1, 2, 3]);
}

#[test]
fn a_value_with_only_clone_is_inserted_once() {
    #[derive(Component, Clone)]
    struct Weapon(#[expect(dead_code, reason = "it has to own memory")] String);
    let insertions = Tally::default();
    let mut app = playing(|app| {
        app.world_mut().spawn(Weapon("axe".into()));
        let count = insertions.system();
        app.add_observer(move |_: On<Insert, Weapon>| count());
    });
    let orc = app.only::<Weapon>();
    app.world_mut().despawn(orc);
    app.act("play.stop");
    assert_eq!(insertions.take(), 1);
}
