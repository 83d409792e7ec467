//! Delete, duplicate and component snapshots, as undo uses them.

use backstage_core::{
    capture::{ComponentsSnapshot, Shelf, duplicate},
    entities::{self, Shelved},
    ids::RuntimeId,
};
use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    render::sync_world::SyncToRenderWorld,
};

use crate::*;

#[derive(Resource, Default)]
struct Population(i32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_add = arrive, on_remove = leave)]
struct Shape(Vec<u8>);

fn arrive(mut world: DeferredWorld, _: HookContext) {
    world.resource_mut::<Population>().0 += 1;
}

fn leave(mut world: DeferredWorld, _: HookContext) {
    world.resource_mut::<Population>().0 -= 1;
}

#[derive(Component, Debug, PartialEq)]
struct Uncopyable(String);

#[derive(Component, Reflect, Debug, PartialEq)]
struct Opens(Entity);

fn editing() -> App {
    let mut app = game(|app| _ = app.init_resource::<Population>().register_type::<Opens>());
    app.act("editor.toggle").frames(1);
    app
}

fn family<const N: usize>(world: &mut World) -> (Entity, [Entity; N]) {
    let parent = world.spawn(Name::new("Parent")).id();
    (parent, [(); N].map(|()| world.spawn(ChildOf(parent)).id()))
}

#[test]
fn copying_runs_no_hook_or_observer_and_spawns_nothing() {
    let mut app = editing();
    let inserts = Tally::default();
    let world = app.world_mut();
    let entities: Vec<_> = (0..3).map(|n| world.spawn(Shape(vec![n])).id()).collect();
    let count = inserts.system();
    world.add_observer(move |_: On<Insert, Shape>| count());
    let before = world.entity_count();
    let shape = world.register_component::<Shape>();
    // Far more copies than the world has entities, so that their ids outrun the world's.
    let copies: Vec<_> = (entities.iter().cycle().take(300))
        .map(|entity| ComponentsSnapshot::take(world, *entity, &[shape]))
        .collect();
    assert_eq!((world.resource::<Population>().0, inserts.take()), (3, 0));
    assert_eq!(world.entity_count(), before);

    let targets: Vec<_> = (0..600).map(|_| world.spawn_empty().id()).collect();
    for (n, (copy, target)) in copies.iter().zip(targets.into_iter().rev()).enumerate() {
        copy.insert_into(world, target);
        assert_eq!(world.get(target), Some(&Shape(vec![(n % 3) as u8])));
    }
}

#[test]
fn a_copy_is_dropped_with_its_snapshot() {
    #[derive(Component, Clone)]
    struct Shared(#[expect(dead_code, reason = "only its count is read")] Arc<()>);
    let mut app = editing();
    let shared = Arc::new(());
    app.world_mut().spawn(Shared(shared.clone()));
    app.act("play.start");
    assert_eq!(Arc::strong_count(&shared), 3);
    app.act("play.stop");
    assert_eq!(Arc::strong_count(&shared), 2);
}

#[test]
fn a_components_snapshot_says_what_it_holds() {
    let mut app = editing();
    let world = app.world_mut();
    let entity = world.spawn((Shape(vec![1]), Uncopyable("a".into()))).id();
    let ids = [
        world.register_component::<Shape>(),
        world.register_component::<Uncopyable>(),
    ];
    let snapshot = ComponentsSnapshot::take(world, entity, &ids);
    assert_eq!(ids.map(|id| snapshot.holds(id)), [true, false]);
}

#[test]
fn a_shelved_tree_looks_despawned_and_comes_back_the_same() {
    #[derive(EntityEvent)]
    struct Poke(Entity);
    let mut app = editing();
    let (pokes, despawns) = (Tally::default(), Tally::default());
    let world = app.world_mut();
    let (parent, siblings @ [_, root, _]) = family(world);
    let (poke, despawn) = (pokes.system(), despawns.system());
    world.add_observer(move |_: On<Despawn, Shape>| despawn());
    (world.entity_mut(root).insert(Uncopyable("kept".into()))).observe(move |_: On<Poke>| poke());
    let below = [1, 2].map(|n| world.spawn((Shape(vec![n]), ChildOf(root))).id());

    let shelf = Shelf::take(world, root);
    assert_eq!((world.resource::<Population>().0, despawns.take()), (0, 2));
    assert_eq!(world.removed::<Shape>().count(), 2);
    assert_eq!(
        entities::children(world, parent),
        [siblings[0], siblings[2]]
    );
    assert_eq!(app.frames(2).all::<Uncopyable>(), []);

    let world = app.world_mut();
    assert_eq!(shelf.put_back(world), root);
    assert_eq!(entities::children(world, parent), siblings);
    assert_eq!(entities::children(world, root), below);
    assert_eq!(world.get(below[1]), Some(&Shape(vec![2])));
    assert_eq!(world.get(root), Some(&Uncopyable("kept".into())));
    world.trigger(Poke(root));
    assert_eq!((world.resource::<Population>().0, pokes.take()), (2, 1));
}

#[test]
fn a_husk_that_was_despawned_is_respawned_under_its_id() {
    let mut app = editing();
    let world = app.world_mut();
    let (parent, [root]) = family(world);
    world.entity_mut(root).insert(Shape(vec![1]));
    let id = RuntimeId::of(world, root);
    let shelf = Shelf::take(world, root);
    world.despawn(root);
    let successor = shelf.put_back(world);
    assert_eq!(id.entity(world), Some(successor));
    assert_eq!(entities::children(world, parent), [successor]);
    assert_eq!(world.get(successor), Some(&Shape(vec![1])));
}

#[test]
fn discarding_despawns_husks_but_not_what_stop_brought_back() {
    let mut app = editing();
    let (_, [early, late]) = family(app.world_mut());
    let before_play = Shelf::take(app.world_mut(), early);
    let in_play = Shelf::take(app.act("play.start").world_mut(), late);
    let world = app.act("play.stop").world_mut();
    assert!(world.get::<Shelved>(early).is_some());
    in_play.discard(world);
    before_play.discard(world);
    assert!(entities::is_present(world, late));
    assert!(world.get_entity(early).is_err());
}

/// The renderer panics if an entity is announced to it a second time.
#[test]
fn a_shelved_light_is_never_announced_to_the_renderer_again() {
    let announcements = Tally::default();
    let mut app = full_game(|_| {});
    let count = announcements.system();
    let world = app
        .add_observer(move |_: On<Add, SyncToRenderWorld>| count())
        .world_mut();
    let light = world.spawn((PointLight::default(), SyncToRenderWorld)).id();
    let shelf = Shelf::take(world, light);
    assert!(world.get::<PointLight>(light).is_none());
    shelf.put_back(world);
    assert_eq!(announcements.take(), 1);
}

#[test]
fn a_duplicate_is_the_next_sibling_and_refers_to_its_own_parts() {
    let mut app = editing();
    let world = app.world_mut();
    let (parent, [root, last]) = family(world);
    let door = world
        .spawn((Shape(vec![1]), Uncopyable("a".into()), ChildOf(root)))
        .id();
    let inner = world.spawn((Opens(door), ChildOf(root))).id();
    let outer = world.spawn((Opens(last), ChildOf(root))).id();

    let made = duplicate(world, root);
    let copies = [door, inner, outer].map(|it| made.copies[&it]);
    assert_eq!(entities::children(world, parent), [root, made.root, last]);
    assert_eq!(entities::children(world, made.root), copies);
    assert_eq!(entities::children(world, root), [door, inner, outer]);
    assert_eq!(world.get(copies[0]), Some(&Shape(vec![1])));
    assert_eq!(world.get(copies[1]), Some(&Opens(copies[0])));
    assert_eq!(world.get(copies[2]), Some(&Opens(last)));
    assert_eq!(made.left_out, ["Uncopyable"]);
}
