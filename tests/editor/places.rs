//! Entities keep their place in the world, live and in the file, whatever space their parents give them.

use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::common::*;

/// Where the scene's records put an entity.
fn authored(editor: &mut Harness, entity: &str) -> Vec3 {
    editor.act("scene.reset", json!({}));
    editor.position(entity)
}

/// The level, and a cart that code has spawned at 10.
fn with_cart() -> (Harness, Entity) {
    let mut editor = open_level();
    let cart = cube(&mut editor, "Cart", Transform::from_xyz(10.0, 0.0, 0.0));
    (editor, cart)
}

#[test]
fn flat_entities_stay_where_they_are_when_they_are_grouped() {
    let mut editor = open_level();
    for entity in ["Hero", "Door"] {
        set_field(&mut editor, entity, "Transform.scale.z", json!(0));
    }
    editor.act("entity.group", json!({ "entities": ["Hero", "Door"] }));
    assert_near(editor.position("Door"), Vec3::X * 4.0, 1e-5);
    assert_near(authored(&mut editor, "Door"), Vec3::X * 4.0, 1e-5);
    assert_eq!(
        editor.get::<Transform>("Door").scale,
        Vec3::new(1.0, 1.0, 0.0)
    );
}

#[test]
fn a_camera_or_a_spot_light_does_not_go_under_a_parent_of_no_size() {
    let mut editor = open_level();
    set_field(&mut editor, "Door", "Transform.scale", json!([0, 0, 0]));
    let (text, world) = (editor.text(), contents(editor.world_mut()));
    let flat = json!({ "SpotLight": {}, "Transform": { "scale": [0, 0, 0] } });
    for (action, params) in [
        (
            "entity.reparent",
            json!({ "entity": "Camera", "parent": "Door" }),
        ),
        ("create.spot_light", json!({ "parent": "Door" })),
        (
            "entity.spawn",
            json!({ "name": "Beam", "components": flat }),
        ),
    ] {
        assert!(refusal(&mut editor, action, params).contains("scaled to zero"));
        editor.frames(2);
        assert_same(&contents(editor.world_mut()), &world);
        assert_eq!(editor.text(), text);
    }
}

#[test]
fn a_move_under_a_parent_that_is_in_no_file_is_saved_as_a_place_in_the_world() {
    let (mut editor, _) = with_cart();
    editor.act(
        "entity.reparent",
        json!({ "entity": "Door", "parent": "Cart" }),
    );
    set_field(&mut editor, "Door", "Transform.translation.x", json!(-5.0));
    set_field(&mut editor, "Door", "Transform.scale.y", json!(-1.0));
    editor.act("entity.spawn", json!({ "name": "Load", "parent": "Cart" }));
    assert_near(authored(&mut editor, "Door"), Vec3::X * 5.0, 1e-5);
    assert_eq!(
        editor.get::<Transform>("Door").scale,
        Vec3::new(1.0, -1.0, 1.0)
    );
    assert_near(editor.position("Load"), Vec3::X * 10.0, 1e-5);
}

#[test]
fn the_copy_of_a_child_that_code_spawned_is_saved_where_it_stands() {
    let (mut editor, cart) = with_cart();
    let wheel = cube(&mut editor, "Wheel", Transform::from_xyz(1.0, 0.0, 0.0));
    editor.world_mut().entity_mut(wheel).insert(ChildOf(cart));
    editor.act("entity.duplicate", json!({ "entities": ["Wheel"] }));
    assert!(
        editor.text().contains("(11.0, 0.0, 0.0)"),
        "{}",
        editor.text()
    );
}

#[test]
fn numbers_that_the_game_takes_as_an_offset_from_its_own_parent_are_saved_as_they_are() {
    let (mut editor, cart) = with_cart();
    let door = editor.entity("Door");
    editor.world_mut().entity_mut(door).insert(ChildOf(cart));
    set_field(&mut editor, "Door", "Transform.translation.x", json!(5.0));
    assert_eq!(editor.text(), LEVEL.replace("(4.0, 0.0", "(5.0, 0.0"));
}

#[test]
fn what_is_moved_or_put_into_a_scene_that_the_game_has_placed_lands_where_it_was_meant_to() {
    let mut editor = open_level();
    editor.write(
        "room.scene.ron",
        r#"(version: 1, entities: [(id: "bed", name: "Bed")])"#,
    );
    editor.write(
        "box.prefab.ron",
        r#"(version: 1, entities: [(id: "box", name: "Box", components: {"Transform": ()})])"#,
    );
    editor.act("create.cube", json!({}));
    let in_view = editor.position("Cube");
    editor.act("edit.undo", json!({}));

    let room = SceneFile(editor.world().load_asset("room.scene.ron"));
    editor
        .world_mut()
        .spawn((room, Transform::from_xyz(100.0, 0.0, 0.0)));
    editor.wait_for("the room", |world| {
        world.query::<&Name>().iter(world).any(|it| **it == *"Bed")
    });
    editor.frames(2);
    editor.act(
        "entity.move",
        json!({ "entities": ["Door"], "scene": "room.scene.ron" }),
    );
    assert_near(editor.position("Door"), Vec3::X * 4.0, 1e-4);
    editor.act("scene.activate", json!({ "path": "room.scene.ron" }));
    assert!(editor.text().contains("(-96.0, 0.0, 0.0)"));
    editor.act("create.cube", json!({}));
    assert_near(editor.position("Cube"), in_view, 1e-4);
    editor.act(
        "prefab.place",
        json!({ "path": "box.prefab.ron", "position": [1, 2, 3] }),
    );
    assert_near(editor.position("Box"), Vec3::new(1.0, 2.0, 3.0), 1e-4);
    editor.act(
        "entity.move",
        json!({ "entities": ["Door"], "scene": LEVEL_FILE }),
    );
    assert_near(editor.position("Door"), Vec3::X * 4.0, 1e-4);
}

#[test]
fn under_a_parent_that_has_moved_only_the_axis_that_was_edited_is_saved() {
    let (mut editor, cart) = with_cart();
    editor.act("entity.spawn", json!({ "name": "Load", "parent": "Cart" }));
    editor
        .world_mut()
        .entity_mut(cart)
        .insert(Transform::from_xyz(25.0, -3.0, 0.0));
    set_field(&mut editor, "Load", "Transform.translation.x", json!(1.0));
    assert_near(authored(&mut editor, "Load"), Vec3::X * 26.0, 1e-5);
}
