//! Seeded random edits to instances and prefabs.

use backstage_core::entities;
use backstage_runtime::scene::RecordLink;
use bevy_backstage::prelude::*;

use super::*;

const FILES: [&str; 3] = [LEVEL_FILE, GUARD_FILE, "captain.prefab.ron"];

/// The entities of the scene, with their ids. Those of a prefab in isolation count only if `in_sight`.
fn linked(world: &mut World, in_sight: bool) -> Vec<(String, Entity)> {
    let is_isolated = Documents::isolated(world).is_some();
    let mut links = world.query::<(Entity, &RecordLink)>();
    let links = links
        .iter(world)
        .filter(|(it, _)| !is_isolated || Documents::is_in_sight(world, *it) == in_sight);
    let mut links: Vec<_> = links
        .map(|(entity, link)| (link.id().to_owned(), entity))
        .collect();
    links.sort();
    links
}

/// What each entity of the scene is, apart from its `Entity` and its handles.
fn outline(editor: &mut Harness) -> std::collections::BTreeMap<String, String> {
    let all = linked(editor.world_mut(), false);
    let world = editor.world();
    let id = |it: &Entity| world.get::<RecordLink>(*it).map(RecordLink::id);
    let describe = |entity: Entity| {
        let it = world.entity(entity);
        let children: Vec<_> = entities::children(world, entity).iter().map(id).collect();
        let place = it.get::<Transform>().copied().unwrap_or_default();
        let place = format!("{:.3} {:.3}", place.translation + 1e-4, place.scale);
        let (light, watched) = (
            it.get::<PointLight>().map(|it| it.range),
            it.get::<Watches>().map(|it| id(&it.target)),
        );
        let marks = (it.contains::<Walker>(), it.contains::<Mesh3d>());
        format!(
            "{:?} {children:?} {place} {:?} {light:?} {watched:?} {marks:?}",
            it.get::<Name>(),
            it.get::<Health>()
        )
    };
    all.into_iter()
        .map(|(id, entity)| (id, describe(entity)))
        .collect()
}

fn random_edit(editor: &mut Harness, random: &mut fastrand::Rng) {
    // By place in the tree, since ids are random.
    let mut all = linked(editor.world_mut(), true);
    let names = |it: Entity| {
        Vec::from_iter(
            std::iter::once(it)
                .chain(entities::ancestors(editor.world(), it))
                .map(|it| entities::describe(editor.world(), it)),
        )
    };
    all.sort_by_cached_key(|(_, it)| names(*it));
    let mut any = || {
        random
            .choice(&all)
            .map(|(id, it)| (id.clone(), it.to_bits()))
            .unzip()
    };
    let ((id, entity), (other_id, other)) = (any(), any());
    let (number, component) = (
        random.i32(1..9),
        random.choice(["Health", "Walker", "PointLight"]),
    );
    let set = |component, path, value| {
        (
            "entity.set",
            json!({ "entity": entity, "component": component, "path": path, "value": value }),
        )
    };
    let (action, params) = match random.u8(..20) {
        0 => (
            "entity.spawn",
            json!({ "name": format!("N{}", random.u32(..)), "parent": entity }),
        ),
        1 => ("entity.delete", json!({ "entities": [entity] })),
        2 => ("entity.duplicate", json!({ "entities": [entity] })),
        3 => (
            "entity.reparent",
            json!({ "entity": entity, "parent": other }),
        ),
        4 => (
            "entity.rename",
            json!({ "entity": entity, "name": format!("R{}", random.u32(..)) }),
        ),
        5 => set("Transform", "translation.y", json!(number)),
        6 => set("PointLight", "range", json!(number)),
        7 => set("Watches", "target", json!(other)),
        8 => (
            "entity.add_component",
            json!({ "entity": entity, "component": component }),
        ),
        9 => (
            "entity.remove_component",
            json!({ "entity": entity, "component": component }),
        ),
        10 => (
            "prefab.place",
            json!({ "path": FILES[random.usize(1..3)], "parent": entity }),
        ),
        11 | 12 => ("prefab.apply", json!({ "entity": entity })),
        13 => ("prefab.revert", json!({ "entity": entity })),
        14 => (
            ["prefab.apply", "prefab.revert"][random.usize(..2)],
            json!({ "entity": entity, "component": component }),
        ),
        15 => ("prefab.unpack", json!({ "entities": [entity] })),
        16 => (
            "prefab.create",
            json!({ "path": format!("{}.prefab.ron", random.u64(..)), "entities": [entity] }),
        ),
        17 => ("prefab.open", json!({ "path": FILES[random.usize(1..3)] })),
        18 => ("prefab.close", json!({})),
        _ => ("edit.undo", json!({})),
    };
    let before = outline(editor);
    let result = editor.world_mut().run_action(action, params.clone());
    println!("{action} {id:?} {other_id:?} {params} {}", result.is_ok());
    if result.is_err() || action == "prefab.unpack" {
        assert_same(&outline(editor), &before);
    }
}

#[test]
fn any_edits_show_what_the_files_spawn_and_undo_to_the_first_world_and_files() {
    let mut editor = Harness::builder().assets_from(VERSION_1).start(|_| {});
    editor.write(LEVEL_FILE, &TWO_GUARDS.replacen("guard", "captain", 1));
    let rounds = std::env::var("BACKSTAGE_FUZZ_ROUNDS").map_or(60, |it| it.parse().unwrap());
    let texts = |editor: &Harness| FILES.map(|it| text_of(editor, it));
    let run = |editor: &mut Harness, action, times| {
        (0..times).for_each(|_| drop(editor.world_mut().run_action(action, json!({})).unwrap()));
    };
    // The last once put an entity below an ancestor without a `Transform`.
    for seed in (0..rounds).chain([115]) {
        reopen(&mut editor);
        println!("seed {seed}");
        let (first, mut random) = (
            (outline(&mut editor), texts(&editor)),
            fastrand::Rng::with_seed(seed),
        );
        for _ in 0..16 {
            random_edit(&mut editor, &mut random);
        }
        let (last, steps) = ((outline(&mut editor), texts(&editor)), editor.steps());
        for (action, times, (world, files)) in [
            ("edit.undo", steps, &first),
            ("edit.redo", steps, &last),
            ("scene.reset", 1, &last),
            ("edit.undo", steps, &first),
        ] {
            println!("{action}");
            run(&mut editor, action, times);
            assert_eq!(&texts(&editor), files);
            assert_same(&outline(&mut editor), world);
        }
    }
}
