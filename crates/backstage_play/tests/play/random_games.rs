//! Plays random games over every kind of type, and finds the world equal after Stop or a rewind.

use std::collections::BTreeMap;

use backstage_core::{
    capture::{CaptureAppExt, Shelf},
    entities,
};
use backstage_play::rewind::{Rewind, record_frame};
use bevy::{ecs::entity_disabling::Disabled, platform::collections::HashMap};
use fastrand::Rng;

use crate::*;

/// What an entity is known by, since its id may change.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Serial(u32);

#[derive(Component, Debug, Default)]
struct Marker;

#[derive(Component, Debug)]
#[component(storage = "SparseSet")]
struct Padded(u8, u64);

#[derive(Component, Debug)]
#[repr(align(64))]
struct Aligned(u16);

#[derive(Component, Clone, Debug)]
struct CloneOnly(Vec<u8>);

#[derive(Component, Reflect, Debug)]
struct ReflectOnly(Vec<String>);

#[derive(Component, Reflect, Debug)]
#[component(immutable)]
#[require(Marker)]
struct Immutable(String);

#[derive(Component, Clone)]
struct ClonedLink(#[entities] Entity);

#[derive(Component, Reflect)]
struct ReflectedLinks(Option<Entity>, HashMap<Entity, u8>);

#[derive(Component)]
#[relationship(relationship_target = Fans)]
struct Likes(Entity);

#[derive(Component)]
#[relationship_target(relationship = Likes)]
struct Fans(Vec<Entity>);

#[derive(Resource, Debug)]
struct PlainResource(u32);

#[derive(Resource, Clone, Debug)]
struct ClonedResource(String);

#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Chosen(Vec<Entity>);

struct Player {
    random: Rng,
    serials: u32,
    shelves: Vec<Shelf>,
}

impl Player {
    fn pick(&mut self, world: &World) -> Option<Entity> {
        let all = entities::content(world).filter(|it| world.get::<Serial>(*it).is_some());
        self.random.choice(all.collect::<Vec<_>>())
    }

    fn spawn(&mut self, world: &mut World) {
        self.serials += 1;
        let entity = world.spawn(Serial(self.serials)).id();
        for _ in 0..self.random.u8(0..8) {
            self.insert(world, entity);
        }
    }

    fn insert(&mut self, world: &mut World, entity: Entity) {
        let other = self.pick(world).unwrap_or(entity);
        let is_above = other == entity || entities::ancestors(world, other).any(|it| it == entity);
        let n = self.random.u8(..);
        let mut entity = world.entity_mut(entity);
        match self.random.u8(0..15) {
            0 => entity.insert(Marker),
            1 => entity.insert(Padded(n, n.into())),
            2 => entity.insert(Aligned(n.into())),
            3 => entity.insert(CloneOnly(vec![n; (n % 4).into()])),
            4 => entity.insert(ReflectOnly(vec![n.to_string(); (n % 3).into()])),
            5 => entity.insert(Immutable(n.to_string())),
            6 => entity.insert(ClonedLink(other)),
            7 => entity.insert(ReflectedLinks(Some(other), [(other, n)].into())),
            8 => entity.insert(Name::new(n.to_string())),
            9 => entity.insert(Transform::from_xyz(n.into(), 0.0, 0.0)),
            10 if n < 60 => entity.insert(Disabled),
            11 if !is_above => entity.insert(Likes(other)),
            _ if !is_above => entity.insert(ChildOf(other)),
            _ => return,
        };
    }

    fn remove(&mut self, mut entity: EntityWorldMut) {
        match self.random.u8(0..7) {
            0 => entity.remove::<(Marker, Aligned)>(),
            1 => entity.remove::<(Padded, CloneOnly)>(),
            2 => entity.remove::<(ReflectOnly, Immutable)>(),
            3 => entity.remove::<(ClonedLink, ReflectedLinks)>(),
            4 => entity.remove::<(Name, Transform)>(),
            5 => entity.remove::<(Disabled, Likes)>(),
            _ => entity.remove::<ChildOf>(),
        };
    }

    fn mutate(&mut self, mut entity: EntityWorldMut) {
        let n = self.random.u8(..);
        entity
            .entry()
            .and_modify(|mut it: Mut<Padded>| (it.0, it.1) = (n, it.1 + 1));
        entity
            .entry()
            .and_modify(|mut it: Mut<Aligned>| it.0 = n.into());
        entity
            .entry()
            .and_modify(|mut it: Mut<CloneOnly>| it.0.push(n));
        entity
            .entry()
            .and_modify(|mut it: Mut<ReflectOnly>| it.0.push(n.to_string()));
        entity
            .entry()
            .and_modify(|mut it: Mut<Transform>| it.scale.x = n.into());
        entity
            .entry()
            .and_modify(|mut it: Mut<Children>| it.collection_mut_risky().reverse());
    }

    fn act(&mut self, world: &mut World) {
        let Some(entity) = self.pick(world) else {
            return self.spawn(world);
        };
        let n = self.random.u32(..);
        match self.random.u8(0..20) {
            0..4 => self.spawn(world),
            4 => _ = world.despawn(entity),
            5..9 => self.insert(world, entity),
            9..11 => self.remove(world.entity_mut(entity)),
            11..14 => self.mutate(world.entity_mut(entity)),
            14 => world.insert_resource(PlainResource(n)),
            15 => world.insert_resource(ClonedResource(n.to_string())),
            16 => world
                .get_resource_or_insert_with(|| Chosen(Vec::new()))
                .0
                .push(entity),
            17 => match n % 3 {
                0 => _ = world.remove_resource::<PlainResource>(),
                1 => _ = world.remove_resource::<ClonedResource>(),
                _ => _ = world.remove_resource::<Chosen>(),
            },
            18 => self.shelves.push(Shelf::take(world, entity)),
            _ => _ = self.shelves.pop().map(|shelf| shelf.put_back(world)),
        }
        world.flush();
    }

    fn play(&mut self, app: &mut App, moves: u32) {
        for _ in 0..moves {
            self.act(app.world_mut());
            app.frames((self.random.u8(..) < 30).into());
        }
    }
}

type Description = (BTreeMap<Serial, String>, String);

fn describe(world: &World) -> Description {
    let name = |entity: &Entity| world.get::<Serial>(*entity).copied();
    let names = |all: &[Entity]| all.iter().map(name).collect::<Vec<_>>();
    let line = |it: EntityRef| {
        let mut fans = it.get::<Fans>().map_or(Vec::new(), |it| names(&it.0));
        fans.retain(Option::is_some);
        fans.sort();
        let links = it.get::<ReflectedLinks>().map(|it| {
            let weights: Vec<_> = it.1.iter().map(|(key, n)| (name(key), n)).collect();
            (it.0.as_ref().map(name), weights)
        });
        format!(
            "{:?} {:?} {:?}",
            (
                it.get::<Marker>(),
                it.get::<Padded>(),
                it.get::<Aligned>(),
                it.get::<CloneOnly>()
            ),
            (
                it.get::<ReflectOnly>(),
                it.get::<Immutable>().map(|it| &it.0),
                it.get::<Name>()
            ),
            (
                (
                    it.get::<Transform>(),
                    it.contains::<GlobalTransform>(),
                    it.get::<Disabled>()
                ),
                (it.get::<ClonedLink>().map(|it| name(&it.0)), links),
                (it.get::<Likes>().map(|it| name(&it.0)), fans),
                it.get::<ChildOf>().map(|it| name(&it.0)),
                names(entities::children(world, it.id())),
            ),
        )
    };
    let all: Vec<_> = entities::content(world)
        .filter(|it| name(it).is_some())
        .collect();
    let lines: BTreeMap<_, _> = all
        .iter()
        .map(|it| (name(it).unwrap(), line(world.entity(*it))))
        .collect();
    let resources = format!(
        "{:?}",
        (
            all.len(),
            world.get_resource::<PlainResource>().map(|it| it.0),
            world.get_resource::<ClonedResource>().map(|it| &it.0),
            world.get_resource::<Chosen>().map(|it| names(&it.0)),
        )
    );
    (lines, resources)
}

#[track_caller]
fn assert_same(world: &World, expected: &Description, seed: u64) {
    let found = describe(world);
    for (serial, line) in &expected.0 {
        assert_eq!(
            found.0.get(serial),
            Some(line),
            "{serial:?} with seed {seed}"
        );
    }
    assert_eq!(found.1, expected.1, "seed {seed}");
}

fn random_game(seed: u64) -> (App, Player) {
    let mut app = game(|app| {
        app.register_type::<ReflectOnly>()
            .register_type::<Immutable>()
            .register_type::<ReflectedLinks>()
            .register_type::<Chosen>()
            .restore_by_clone::<ClonedResource>();
    });
    let mut player = Player {
        random: Rng::with_seed(seed),
        serials: 0,
        shelves: Vec::new(),
    };
    player.play(app.act("editor.toggle"), 120);
    (app, player)
}

#[test]
fn the_world_is_equal_after_stop() {
    for seed in 0..100 {
        let (mut app, mut player) = random_game(seed);
        for _ in 0..3 {
            let (before, shelves) = (describe(app.world()), player.shelves.clone());
            player.play(app.act("play.start"), 60);
            assert_same(app.act("play.stop").world(), &before, seed);
            assert!(app.losses().iter().all(|it| it.0 == LossKind::StaleEntity));
            assert_same(app.frames(2).world(), &before, seed);
            player.shelves = shelves;
            player.play(&mut app, 10);
        }
    }
}

#[test]
fn deletes_are_undone_exactly_even_after_a_play() {
    for seed in 0..100 {
        let (mut app, mut player) = random_game(seed);
        let before = describe(app.world());
        let mut deleted = Vec::new();
        for _ in 0..4 {
            deleted.extend(
                player
                    .pick(app.world())
                    .map(|it| Shelf::take(app.world_mut(), it)),
            );
        }
        player.shelves.clear();
        player.play(app.act("play.start"), 60);
        app.act("play.stop").frames(1);
        for shelf in deleted.into_iter().rev() {
            shelf.put_back(app.world_mut());
        }
        assert_same(app.world(), &before, seed);
    }
}

/// Plays frames of a few moves each, and notes what the world was after each.
fn record(app: &mut App, player: &mut Player, frames: u32, history: &mut Vec<Description>) {
    for _ in 0..frames {
        app.act("play.step");
        while app.get::<Rewind>().position() < history.len() as u32 {
            app.frames(1);
        }
        for _ in 0..player.random.u8(0..6) {
            player.act(app.world_mut());
        }
        // Shelves are the editor's, and its history does not go back with a rewind.
        player.shelves.clear();
        record_frame(app.world_mut());
        history.push(describe(app.world()));
    }
}

#[test]
fn every_frame_is_equal_after_a_rewind() {
    for seed in 0..60 {
        let (mut app, mut player) = random_game(seed);
        player.shelves.clear();
        let start = describe(app.frames(1).world());
        let mut history = vec![start.clone()];
        let mut marked = None;
        for round in 0..4 {
            record(&mut app, &mut player, 12, &mut history);
            if round == 1 {
                app.act("rewind.set_checkpoint");
                marked = Some(history.clone());
            }
            let mut frame = 0;
            for _ in 0..6 {
                frame = player.random.usize(..history.len());
                assert_same(app.seek(frame as u32).world(), &history[frame], seed);
                assert_same(
                    app.frames(player.random.u32(0..3)).world(),
                    &history[frame],
                    seed,
                );
            }
            history.truncate(frame + 1);
        }
        history = marked.unwrap();
        let world = app.act("rewind.retry").act("play.pause").world();
        assert_same(world, &history[history.len() - 1], seed);
        record(&mut app, &mut player, 3, &mut history);
        let frame = history.len() - 3;
        assert_same(app.seek(frame as u32).world(), &history[frame], seed);
        let losses = app.get::<Rewind>().losses();
        assert!(losses.iter().all(|it| it.kind == LossKind::StaleEntity));
        assert_same(app.act("play.stop").world(), &start, seed);
        assert_same(app.frames(2).world(), &start, seed);
    }
}
