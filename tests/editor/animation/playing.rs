//! What a game does with clips.

use super::*;

/// A clip of one second in which each field of the root goes straight from 0 to `end`.
fn ramp(world: &mut World, end: f32, is_looping: bool) -> Handle<AnimationClip> {
    let mut timeline = Timeline::default();
    for mut track in [
        Track::new(Vec::new(), "Transform", "translation", TrackKind::Vec3),
        Track::new(vec!["Part".into()], "Health", "current", TrackKind::Number),
        // None of these has a field to go to.
        Track::new(Vec::new(), "Health", "current", TrackKind::Number),
        Track::new(Vec::new(), "Transform", "no[such", TrackKind::Number),
        Track::new(Vec::new(), "Transform", "scale", TrackKind::Flag),
        Track::new(vec!["Part".into()], "ChildOf", "0", TrackKind::Number),
        Track::new(Vec::new(), "Unknown", "", TrackKind::Color),
    ] {
        let keys = [Key::new(1.0, end), Key::new(0.0, 0.0)];
        track.curves[0].keys = keys.map(|it| it.with_tangent(Tangent::Linear)).into();
        timeline.tracks.push(track);
    }
    timeline.is_looping = is_looping;
    let clip = timeline.to_clip(&world.resource::<AppTypeRegistry>().read());
    world.add_asset(clip)
}

#[test]
fn what_an_animator_adds_to_its_entities_reaches_no_file() {
    let mut editor = with_walk();
    editor.act("play.start", json!({}));
    editor.frames(10);
    assert!(
        editor
            .world()
            .get::<AnimationPlayer>(editor.entity("Hero"))
            .is_some()
    );
    editor.act("play.keep_after_stop", json!({ "entities": ["Hero"] }));
    editor.act("play.stop", json!({}));

    let animator = editor.get::<Animator>("Hero").clone();
    editor
        .world_mut()
        .spawn((Name::new("Coded"), Transform::IDENTITY, animator));
    editor.press(KeyCode::F1);
    editor.frames(5);
    editor.press(KeyCode::F1);
    assert!(
        editor
            .world()
            .get::<AnimationPlayer>(editor.entity("Coded"))
            .is_some()
    );
    editor.act("entity.duplicate", json!({ "entities": ["Coded"] }));
    assert_eq!(editor.act("scene.save", json!({}))["unstored"], json!([]));
    let text = editor.read(LEVEL_FILE);
    assert_eq!(text.matches(r#""Animator": ("#).count(), 2, "{text}");
    assert!(
        !text.contains(r#""Animation"#) && !text.contains("AnimatedBy"),
        "{text}"
    );
}

fn game_with(animator: impl FnOnce(&mut World) -> Animator) -> (Harness, Entity) {
    let mut game = shipped(VERSION_1, |app| _ = app.register_type::<Health>());
    let animator = animator(game.world_mut());
    let root = game
        .world_mut()
        .spawn((Name::new("Root"), Transform::IDENTITY, animator))
        .id();
    game.frames(3);
    // Later, and below an entity without a name, as a model's nodes are.
    let part = children![(Name::new("Part"), Health::default())];
    game.world_mut().spawn((ChildOf(root), part));
    (game, root)
}

#[track_caller]
fn assert_at(game: &mut Harness, root: Entity, expected: f32, tolerance: f32) {
    let world = game.world_mut();
    let health = world.query::<&Health>().single(world).unwrap().current;
    let place = world.get::<Transform>(root).unwrap();
    assert!((health - place.translation.x).abs() < 1e-4 && place.scale == Vec3::ONE);
    assert!((health - expected).abs() <= tolerance, "{health}");
}

fn animator(game: &mut Harness, root: Entity) -> Mut<'_, Animator> {
    game.world_mut().get_mut(root).unwrap()
}

#[test]
fn a_clip_plays_holds_runs_back_and_loops() {
    let (mut game, root) = game_with(|world| Animator::new(ramp(world, 60.0, false)));
    game.frames(27);
    assert_at(&mut game, root, 29.0, 1.5);
    animator(&mut game, root).is_playing = false;
    game.frames(10);
    assert_at(&mut game, root, 29.0, 1.5);
    animator(&mut game, root).is_playing = true;
    game.frames(90);
    assert_at(&mut game, root, 60.0, 0.0);
    animator(&mut game, root).speed = -2.0;
    game.frames(10);
    assert_at(&mut game, root, 40.0, 0.1);

    let looping = Animator::new(ramp(game.world_mut(), 60.0, true));
    *animator(&mut game, root) = looping;
    game.frames(81);
    assert_at(&mut game, root, 20.0, 1.5);
}

#[test]
fn the_clips_of_a_set_fade_into_one_another() {
    let (mut game, root) = game_with(|world| {
        let mut set = AnimationSet::default();
        set.clips = vec![
            NamedClip::new("up", ramp(world, 60.0, false)),
            NamedClip::new("still", ramp(world, 0.0, true)),
        ];
        Animator::from_set(world.add_asset(set), "up")
    });
    game.frames(70);
    animator(&mut game, root).play("still");
    game.frames(6);
    assert_at(&mut game, root, 30.0, 0.1);
    game.frames(10);
    assert_at(&mut game, root, 0.0, 0.0);
}

#[test]
fn a_games_own_graph_blends_and_adds_clips() {
    let (mut game, root) = game_with(|_| Animator::default());
    let world = game.world_mut();
    let (mut graph, mut player) = (AnimationGraph::new(), AnimationPlayer::default());
    let sum = graph.add_additive_blend(1.0, graph.root);
    let mix = graph.add_blend(1.0, sum);
    for (end, weight, parent) in [(10.0, 1.0, mix), (50.0, 3.0, mix), (4.0, 0.5, sum)] {
        player.play(graph.add_clip(ramp(world, end, false), weight, parent));
    }
    let graph = AnimationGraphHandle(world.add_asset(graph));
    world.entity_mut(root).insert((graph, player));
    game.frames(70);
    assert_at(&mut game, root, 42.0, 1e-3);
}

#[test]
fn an_edit_shows_in_a_play_at_once_and_outlasts_stop_and_each_play_is_the_same() {
    let mut editor = with_walk();
    editor.act(
        "entity.remove_component",
        json!({ "entities": ["Hero"], "component": "Walker" }),
    );
    let play = |editor: &mut Harness, frames: usize| {
        editor.act("play.step", json!({ "frames": frames }));
        editor.frames(frames + 3);
        x_of(editor, "Hero")
    };
    let midway = play(&mut editor, 15);
    assert!((0.5..2.5).contains(&midway), "{midway}");
    editor.act("play.stop", json!({}));
    editor.frames(3);
    assert_eq!(x_of(&editor, "Hero"), 0.0);
    assert_eq!(play(&mut editor, 15), midway);

    assert_eq!(play(&mut editor, 30), 3.0);
    let path = "tracks[0].curves[0].keys[1].value";
    editor.act(
        "asset.set",
        json!({ "asset": CLIP, "path": path, "value": 5.0 }),
    );
    editor.frames(1);
    assert_eq!(x_of(&editor, "Hero"), 5.0);
    editor.act("play.stop", json!({}));
    editor.frames(3);
    assert_eq!(play(&mut editor, 45), 5.0);
}

#[test]
fn an_entity_that_leaves_its_animator_is_animated_no_longer() {
    let (mut game, root) = game_with(|world| Animator::new(ramp(world, 60.0, false)));
    game.frames(10);
    let holder = game.world().get::<Children>(root).unwrap()[0];
    game.world_mut().entity_mut(holder).remove::<ChildOf>();
    let before = game.get::<Health>("Part").clone();
    game.frames(10);
    assert!(before.current > 0.0 && *game.get::<Health>("Part") == before);
}
