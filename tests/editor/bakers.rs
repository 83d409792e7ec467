//! The bakers that come with the runtime: spawners, streaming, merged colliders and grids.

use backstage_core::entities::{children, tree};
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use bevy_rapier3d::prelude::*;

use crate::{baking::*, common::*, files::spawn_file};

fn places(game: &mut Harness) -> Vec<Transform> {
    let spawner = named(game, "Spawner")[0];
    children(game.world(), spawner)
        .iter()
        .map(|it| *game.world().get(*it).unwrap())
        .collect()
}

fn spawner(count: u32, pattern: &str) -> String {
    format!(
        r#"(id: "s", name: "Spawner", components: {{"PrefabSpawner": (prefab: "stone.prefab.ron", count: {count}, pattern: {pattern})}}),"#
    )
}

#[test]
fn a_spawner_fills_a_ring_or_scatters_by_its_seed() {
    let ring = places(&mut playing(&spawner(
        4,
        "Ring(radius: 3, faces_centre: true)",
    )));
    for (place, direction) in ring
        .iter()
        .zip([Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z])
    {
        assert_near(place.translation, direction * 3.0, 1e-5);
        assert_near(*place.forward(), -direction, 1e-5);
        assert_eq!(place.scale, Vec3::splat(2.0));
    }
    let scatter = |count, seed| {
        places(&mut playing(&spawner(
            count,
            &format!("Scatter(size: (10, 4), seed: {seed}, turns: true, scale_spread: 0.25)"),
        )))
    };
    let many = scatter(40, 0);
    assert!(
        ring.len() == 4
            && many.iter().all(
                |it| it.translation.abs().cmple(Vec3::new(5.0, 0.0, 2.0)).all()
                    && (1.5..=2.5).contains(&it.scale.x)
            )
    );
    // SplitMix64 begins with 0xe220a8397b1dcdaf and 0x6e789e6aa1b965f4.
    assert_near(many[0].translation, Vec3::new(3.8331, 0.0, 0.2739), 1e-3);
    assert_eq!(scatter(3, 0), many[..3]);
    assert_ne!(scatter(3, 1), many[..3]);
}

#[test]
fn a_spawner_follows_its_prefab_and_refuses_what_would_never_end() {
    let mut editor = editing(&format!(
        r#"{} (id: "one", name: "One", prefab: "stone.prefab.ron"),"#,
        spawner(2, "Ring(radius: 1, faces_centre: false)")
    ));
    set_field(&mut editor, "One", "Health.current", json!(8));
    editor.act("prefab.apply", json!({ "entity": "One" }));
    let stones = named(&mut editor, "Stone");
    assert_eq!(
        Vec::from_iter(
            stones
                .iter()
                .map(|it| editor.world().get::<Health>(*it).unwrap().current)
        ),
        [8.0; 2]
    );
    editor.click("Spawner");
    editor.fill("Count", "60000");
    assert!(editor.shows("120000 entities"));

    let mut editor = open(towers);
    editor.write(
        "stone.prefab.ron",
        &scene(&spawner(3, "Ring(radius: 1, faces_centre: false)")),
    );
    editor.act("prefab.place", json!({ "path": "stone.prefab.ron" }));
    assert_eq!(count::<PrefabSpawner>(&mut editor), 4);
}

#[test]
fn streaming_follows_the_camera_nearest_first_within_its_budget() {
    let patch = |it| {
        format!(
            r#"(id: "{it}", name: "At {it}", components: {{"Transform": (translation: ({it}, 0, 0)), "StreamedPrefab": (prefab: "stone.prefab.ron", distance: 10, margin: 3)}}),"#
        )
    };
    let mut game = playing(&[8, 2, 5, 30].map(patch).concat());
    game.world_mut()
        .resource_mut::<StreamingSettings>()
        .entities_per_frame = 3;
    let camera = game.world_mut().spawn(Camera3d::default()).id();
    let after_frames = |game: &mut Harness, frames| {
        game.frames(frames);
        [2, 5, 8, 30]
            .map(|it| (named(game, &format!("At {it}"))[0], ()).0)
            .map(|it| tree(game.world(), it).len() == 3)
    };
    assert_eq!(after_frames(&mut game, 2), [true, false, false, false]);
    assert_eq!(after_frames(&mut game, 1), [true, true, false, false]);
    assert_eq!(after_frames(&mut game, 5), [true, true, true, false]);
    game.world_mut()
        .entity_mut(camera)
        .insert(Transform::from_xyz(20.5, 0.0, 0.0));
    assert_eq!(after_frames(&mut game, 6), [false, false, true, true]);
}

/// The height at which a ray from above meets a collider of some layers.
fn height(game: &mut Harness, at: Vec2, layers: Group) -> Option<f32> {
    let cast = move |context: ReadRapierContext| {
        let filter = QueryFilter::new().groups(CollisionGroups::new(Group::ALL, layers));
        context
            .single()
            .unwrap()
            .cast_ray(
                Vec3::new(at.x, 50.0, at.y),
                Vec3::NEG_Y,
                100.0,
                true,
                filter,
            )
            .map(|it| 50.0 - it.1)
    };
    bevy::ecs::system::RunSystemOnce::run_system_once(game.world_mut(), cast).unwrap()
}

fn walls(scale: &str, merged: &str) -> String {
    format!(
        r#"(id: "w", name: "Walls", components: {{"Transform": (translation: (1, 0, 0), rotation: (0, 0.3827, 0, 0.9239), scale: {scale}), {merged}}}),
        (id: "arm", parent: "w", components: {{"Transform": (translation: (0, 1, 0), rotation: (0, 0, 0.2588, 0.9659), scale: (1.5, 1.5, 1.5))}}),
        (id: "box", parent: "arm", name: "Box", components: {{"Transform": (scale: (2, 0.5, 1)), "Collider": Cuboid(half_extents: (0.5, 0.5, 0.5))}}),
        (id: "ball", parent: "w", components: {{"Transform": (translation: (0, 0, 2)), "Collider": Ball(radius: 0.7), "CollisionGroups": (memberships: (2), filters: (1))}}),
        (id: "post", parent: "w", components: {{"Transform": (translation: (-2, 0, -1)), "Collider": Cylinder(half_height: 1, radius: 0.5)}}),
        (id: "off", parent: "w", components: {{"Transform": (translation: (0, 9, 0)), "Collider": Ball(radius: 3), "ColliderDisabled": ()}}),
        (id: "bell", parent: "w", name: "Bell", components: {{"Transform": (translation: (40, 0, 0)), "Collider": Ball(radius: 1), "Sensor": ()}}),"#
    )
}

fn heights(game: &mut Harness) -> Vec<Option<f32>> {
    let points = (0..400).map(|it| Vec2::new((it % 20) as f32, (it / 20) as f32) * 0.53 - 4.9);
    points
        .flat_map(|at| [Group::GROUP_1, Group::GROUP_2].map(|layers| height(game, at, layers)))
        .collect()
}

fn assert_same_heights(found: &[Option<f32>], expected: &[Option<f32>]) {
    assert!(expected.iter().flatten().count() > 60);
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found.unwrap_or(-9.0) - expected.unwrap_or(-9.0)).abs() < 0.01,
            "{index}: {found:?} for {expected:?}"
        );
    }
}

fn active_colliders(game: &mut Harness) -> usize {
    game.world_mut()
        .query_filtered::<&Collider, Without<ColliderDisabled>>()
        .iter(game.world())
        .count()
}

#[test]
fn merged_colliders_are_hit_where_their_parts_were_and_on_their_layers() {
    let mut merged = playing(&walls("(2, 2, 2)", r#""MergedColliders": ()"#));
    assert_eq!(active_colliders(&mut merged), 3);
    assert_same_heights(
        &heights(&mut merged),
        &heights(&mut playing(&walls("(2, 2, 2)", ""))),
    );
}

#[test]
fn under_an_uneven_scale_a_turned_box_is_hit_where_it_is_drawn() {
    let mut game = playing(&walls("(3, 1, -1.5)", r#""MergedColliders": ()"#));
    let entity = named(&mut game, "Box")[0];
    let place = *game.world().get::<GlobalTransform>(entity).unwrap();
    for (x, z) in [(0.0, 0.0), (0.45, 0.45), (-0.45, 0.3), (0.2, -0.45)] {
        let on_top = place.transform_point(Vec3::new(x, 0.5, z));
        let found = height(&mut game, on_top.xz(), Group::GROUP_1).unwrap();
        assert!((found - on_top.y).abs() < 0.01, "{found} for {on_top}");
    }
}

#[test]
fn merged_colliders_follow_an_edit_below_and_are_baked_ahead_of_time() {
    let mut editor = editing(&walls(
        "(2, 2, 2)",
        r#""MergedColliders": (), "Tower": (floors: 2)"#,
    ));
    set_field(&mut editor, "Box", "Transform.translation.y", json!(2));
    editor.act(
        "prefab.bake",
        json!({ "entity": "Walls", "path": "walls.prefab.ron" }),
    );
    assert_eq!(editor.text().matches("ColliderDisabled").count(), 1);
    let baked = editor.read("walls.prefab.ron");
    assert!(
        !baked.contains("\"MergedColliders")
            && !baked.contains("Tower")
            && baked.contains("Health"),
        "{baked}"
    );
    assert_eq!(
        (
            baked.matches("\"Collider\": Compound").count(),
            baked.matches("Floor").count()
        ),
        (2, 2)
    );

    let mut game = shipped(editor.assets(), crate::physics::rapier);
    spawn_file(&mut game, "walls.prefab.ron");
    game.frames(2);
    assert_eq!(
        (count::<Collider>(&mut game), active_colliders(&mut game)),
        (4, 3)
    );
    let moved = walls("(2, 2, 2)", "").replace(
        "(scale: (2, 0.5, 1))",
        "(translation: (0, 2, 0), scale: (2, 0.5, 1))",
    );
    assert_same_heights(&heights(&mut game), &heights(&mut playing(&moved)));

    editor.act(
        "entity.remove_component",
        json!({ "entity": "Walls", "component": "MergedColliders" }),
    );
    assert_eq!(active_colliders(&mut editor), 4);
    set_field(&mut editor, "Walls", "Tower.floors", json!(12));
    assert!(
        refusal(
            &mut editor,
            "prefab.bake",
            json!({ "entity": "Walls", "path": "other.prefab.ron" })
        )
        .contains("Walls: it would fall over")
    );
}

#[test]
fn a_grid_is_solid_in_just_its_marked_cells_with_few_boxes() {
    let rows = ["####", "#. #", "####x", "", "é"];
    let mut game = playing(&format!(
        r#"(id: "g", name: "Grid", components: {{"GridCollider": (rows: {rows:?}, cell_size: (2, 1, 3))}}),"#
    ));
    for (row, column) in (0..36).map(|it| (it / 6, it % 6)) {
        let is_solid = rows
            .get(row)
            .and_then(|it| it.chars().nth(column))
            .is_some_and(|it| !". ".contains(it));
        for nudge in [-0.45, 0.45] {
            let at = (Vec2::new(column as f32, row as f32) + nudge) * Vec2::new(2.0, 3.0);
            assert_eq!(
                height(&mut game, at, Group::ALL).map(|it| (it * 100.0).round()),
                is_solid.then_some(50.0),
                "{row} {column}"
            );
        }
    }
    let grid = named(&mut game, "Grid")[0];
    assert_eq!(
        game.world()
            .get::<Collider>(grid)
            .unwrap()
            .as_compound()
            .unwrap()
            .shapes()
            .count(),
        6
    );
}

#[test]
fn a_spawner_at_the_origin_keeps_its_place_in_a_baked_prefab_and_follows_the_disk() {
    let mut editor = editing(
        r#"(id: "ring", name: "Ring", components: {"PrefabSpawner": (prefab: "stone.prefab.ron", count: 2)})"#,
    );
    editor.write("stone.prefab.ron", &STONE.replace("Moss", "Lichen"));
    editor.wait_for("the new stones", |world| {
        world
            .query::<&Name>()
            .iter(world)
            .any(|it| it.as_str() == "Lichen")
    });
    editor.act(
        "prefab.bake",
        json!({ "entity": "Ring", "path": "ring.prefab.ron" }),
    );
    let text = std::fs::read_to_string(editor.assets().join("ring.prefab.ron")).unwrap();
    assert_eq!(text.matches(r#""Transform""#).count(), 3, "{text}");
}

#[test]
fn a_baked_part_keeps_a_collider_that_is_merged_above_it_and_names_a_scene_only_once() {
    let mut editor = editing(&walls("(2, 2, 2)", r#""MergedColliders": ()"#));
    editor.write(
        "room.scene.ron",
        r#"(version: 1, entities: [(id: "c", name: "Chair")])"#,
    );
    let room = json!({ "name": "Room", "parent": "Box", "components": { "SceneFile": "room.scene.ron", "Transform": {} } });
    editor.act("entity.spawn", room);
    editor.wait_for("the chair", |world| {
        world
            .query::<&Name>()
            .iter(world)
            .any(|it| it.as_str() == "Chair")
    });
    editor.act(
        "prefab.bake",
        json!({ "entity": "Box", "path": "box.prefab.ron" }),
    );
    let baked = editor.read("box.prefab.ron");
    assert!(
        baked.contains(r#""Collider": Cuboid"#) && !baked.contains("ColliderDisabled"),
        "{baked}"
    );
    assert!(
        baked.contains("room.scene.ron") && !baked.contains("Chair"),
        "{baked}"
    );
}
