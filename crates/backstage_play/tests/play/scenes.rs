//! Instances of Bevy scenes and of scene files come back once, and stay known to their spawners.

use backstage_core::{
    capture::{Shelf, duplicate},
    entities,
};
use backstage_scene::{RecordLink, SceneFileInstance, SceneFilePlugin, SceneText, spawn_scene};
use bevy::{
    animation::{AnimatedBy, AnimationTargetId, animated_field},
    scene::{SceneInstance, SceneInstanceReady},
};

use crate::*;

#[derive(Component)]
struct Model;

#[derive(Component)]
struct Torch;

fn model(app: &mut App, inner: Option<Handle<Scene>>) -> Handle<Scene> {
    let mut world = World::new();
    let body = world.spawn((Name::new("Body"), Transform::default())).id();
    for n in 0..20 {
        world.spawn((
            Name::new(format!("Bone {n}")),
            Transform::default(),
            ChildOf(body),
        ));
    }
    if let Some(inner) = inner {
        world.spawn((Name::new("Hat"), SceneRoot(inner), ChildOf(body)));
    }
    app.world_mut().add_asset(Scene::new(world))
}

/// A model with another inside it, one bone posed, and a torch attached to that bone.
fn with_model() -> (App, Entity) {
    let mut app = full_game(|_| {});
    let hat = model(&mut app, None);
    let scene = model(&mut app, Some(hat));
    let root = app.world_mut().spawn((Model, SceneRoot(scene))).id();
    let bone = entities::tree(app.frames(4).world(), root)[5];
    app.world_mut()
        .entity_mut(bone)
        .insert(Transform::from_xyz(1.0, 2.0, 3.0));
    app.world_mut()
        .spawn((Torch, Name::new("Torch"), ChildOf(bone)));
    app.act("editor.toggle").frames(2);
    (app, root)
}

/// Each entity's name and place, and whether the spawner counts it to its root's instance.
fn describe(app: &App, root: Entity) -> Vec<String> {
    let world = app.world();
    let instance = **world.get::<SceneInstance>(root).unwrap();
    let members: Vec<_> = app
        .get::<SceneSpawner>()
        .iter_instance_entities(instance)
        .collect();
    let line = |it| {
        let place = world.get::<Transform>(it).map(|it| it.translation);
        let depth = entities::ancestors(world, it).count();
        format!(
            "{:?} {place:?} {depth} {}",
            world.get::<Name>(it),
            members.contains(&it)
        )
    };
    entities::tree(world, root).into_iter().map(line).collect()
}

#[test]
fn a_despawned_model_comes_back_once_with_its_pose_and_attachments() {
    let (mut app, root) = with_model();
    // As games do to start an animation, or to hang something on a bone.
    app.add_observer(|ready: On<SceneInstanceReady>, mut commands: Commands| {
        commands.spawn((Torch, ChildOf(ready.entity)));
    });
    let (before, names) = (describe(&app, root), app.all::<Name>().len());
    for _ in 0..2 {
        let root = app.act("play.start").frames(2).only::<Model>();
        app.world_mut().despawn(root);
        let root = app.frames(2).act("play.stop").frames(4).only::<Model>();
        assert_eq!(describe(&app, root), before);
        assert_eq!(
            (app.all::<Name>().len(), app.all::<Torch>().len()),
            (names, 1)
        );
    }
}

#[test]
fn a_model_swapped_in_play_is_swapped_back() {
    let (mut app, root) = with_model();
    let (before, other) = (describe(&app, root), model(&mut app, None));
    app.act("play.start")
        .world_mut()
        .entity_mut(root)
        .insert(SceneRoot(other));
    app.frames(4).act("play.stop").frames(4);
    assert_eq!(describe(&app, root), before);
}

#[test]
fn a_model_still_unspawned_at_the_checkpoint_is_there_after_stop() {
    let mut app = full_game(|_| {});
    let scene = model(&mut app, None);
    let root = app.world_mut().spawn(SceneRoot(scene)).id();
    app.act("play.start").frames(4).act("play.stop").frames(4);
    assert_eq!(entities::tree(app.world(), root).len(), 22);
}

#[test]
fn a_deleted_model_keeps_its_entities() {
    let (mut app, root) = with_model();
    let (before, tree) = (describe(&app, root), entities::tree(app.world(), root));
    let shelf = Shelf::take(app.world_mut(), root);
    app.frames(2)
        .act("play.start")
        .frames(2)
        .act("play.stop")
        .frames(2);
    shelf.put_back(app.world_mut());
    assert_eq!(describe(app.frames(4), root), before);
    assert_eq!(entities::tree(app.world(), root), tree);
}

#[test]
fn a_duplicated_model_is_a_whole_instance_of_its_own() {
    let (mut app, root) = with_model();
    let before = describe(&app, root);
    let copy = duplicate(app.world_mut(), root).root;
    app.frames(4);
    assert_eq!(describe(&app, copy), before);
    assert_eq!(describe(&app, root), before);
}

#[test]
fn a_level_that_the_game_left_comes_back_linked_to_its_records() {
    let text = r#"(version: 1, entities: [
        (id: "a", name: "Floor", components: {"Transform": ()}),
        (id: "b", parent: "a", name: "Coin", components: {"Transform": ()}),
        (id: "c", name: "Lamp", components: {"Transform": ()}),
    ])"#;
    let text = SceneText::parse(text).unwrap();
    let mut app = full_game(|app| _ = app.add_plugins(SceneFilePlugin));
    let root = app.world_mut().spawn(Model).id();
    assert_eq!(spawn_scene(app.world_mut(), root, &text).len(), 0);
    let lamp = app
        .world()
        .get::<SceneFileInstance>(root)
        .unwrap()
        .entity("c")
        .unwrap();
    let shelf = Shelf::take(app.world_mut(), lamp);

    app.act("editor.toggle").frames(1).act("play.start");
    app.world_mut().despawn(root);
    let next_level = app.world_mut().spawn_empty().id();
    spawn_scene(app.world_mut(), next_level, &text);
    let root = app.frames(2).act("play.stop").frames(3).only::<Model>();
    shelf.put_back(app.world_mut());

    assert_eq!(app.all::<RecordLink>().len(), 3);
    let instance = app.world().get::<SceneFileInstance>(root).unwrap();
    for (id, name) in [("a", "Floor"), ("b", "Coin"), ("c", "Lamp")] {
        let entity = instance.entity(id).unwrap();
        assert_eq!(entities::describe(app.world(), entity), name);
        assert_eq!(app.world().get(entity), Some(&RecordLink::new(root, id)));
    }
    let copy = duplicate(app.world_mut(), lamp).root;
    assert!(app.world().get::<RecordLink>(copy).is_none());
}

#[test]
fn an_animation_holds_while_frozen_and_is_wound_back_by_stop() {
    let mut app = full_game(|_| {});
    let target = AnimationTargetId::from_name(&Name::new("Lift"));
    let path = EasingCurve::new(Vec3::ZERO, Vec3::Y, EaseFunction::Linear);
    let curve = AnimatableCurve::new(animated_field!(Transform::translation), path);
    let mut clip = AnimationClip::default();
    clip.add_curve_to_target(target, curve);
    let world = app.world_mut();
    let (graph, node) = AnimationGraph::from_clip(world.add_asset(clip));
    let graph = AnimationGraphHandle(world.add_asset(graph));
    let mut player = AnimationPlayer::default();
    player.play(node);
    let lift = world
        .spawn((Model, Transform::default(), graph, player, target))
        .id();
    world.entity_mut(lift).insert(AnimatedBy(lift));
    let height = |app: &mut App| {
        let lift = app.only::<Model>();
        app.world().get::<Transform>(lift).unwrap().translation.y
    };

    let frozen = height(app.frames(8).act("editor.toggle"));
    assert!(frozen > 0.0);
    assert_eq!(height(app.frames(5)), frozen);
    let played = height(app.act("play.start").frames(9));
    assert!(played > frozen);
    app.world_mut().despawn(lift);
    assert_eq!(height(app.frames(1).act("play.stop").frames(3)), frozen);
    assert_eq!(height(app.act("play.start").frames(9)), played);
    assert_eq!(app.losses(), []);
}
