//! What a careless hand does, and Bevy or a library would not survive.

use backstage_testing::Harness;
use backstage_undo::History;
use bevy::{
    core_pipeline::Skybox,
    prelude::*,
    ui::{ComputedUiRenderTargetInfo, ComputedUiTargetCamera},
};
use bevy_backstage::{json, prelude::*};
use bevy_rapier3d::prelude::RapierContextSimulation;
use serde_json::Value;

use crate::{
    common::*,
    game::Screen,
    playground::{ASSETS, FIRST_LEVEL, in_the_editor, is_in},
};

#[test]
fn ui_that_is_deleted_and_brought_back_within_a_frame_is_still_drawn() {
    for deleted in ["Root", "Middle"] {
        let mut editor = open(|app| {
            let node = |name| (Name::new(name), Node::default());
            let middle = (node("Middle"), children![node("Leaf")]);
            app.world_mut().spawn((node("Root"), children![middle]));
        });
        let world = editor.world_mut();
        (world.run_action("entity.delete", json!({ "entities": [deleted] }))).unwrap();
        editor.act("edit.undo", Value::Null);
        for node in ["Root", "Middle", "Leaf"] {
            let camera = editor.get::<ComputedUiTargetCamera>(node).get();
            assert_eq!(
                camera,
                Some(editor.entity("Camera")),
                "{node} after {deleted}"
            );
        }
    }
}

#[test]
fn a_node_that_was_a_root_for_a_while_follows_its_parent_again() {
    for (start, end) in [(None, "edit.undo"), (Some("play.step"), "play.stop")] {
        let mut editor = open(|app| {
            let node = |name| (Name::new(name), Node::default());
            let middle = (node("Middle"), children![node("Leaf")]);
            app.world_mut().spawn((node("Root"), children![middle]));
        });
        start.map(|it| editor.act(it, Value::Null));
        editor.act(
            "entity.reparent",
            json!({ "entity": "Middle", "parent": null }),
        );
        editor.act(end, Value::Null);
        editor.insert_resource(UiScale(3.0));
        editor.frames(3);
        for node in ["Root", "Middle", "Leaf"] {
            let scale = editor
                .get::<ComputedUiRenderTargetInfo>(node)
                .scale_factor();
            assert_eq!(scale, 3.0, "{node} after {end}");
        }
    }
}

#[test]
fn a_node_that_was_made_a_root_can_be_deleted() {
    for is_parent_aside in [false, true] {
        let mut editor = open(|app| {
            let node = |name| {
                (
                    Name::new(name),
                    Node {
                        width: px(10),
                        ..default()
                    },
                )
            };
            // Bevy meets the roots of an older archetype first.
            app.world_mut().spawn(node("Lone"));
            app.world_mut().spawn((
                node("Row"),
                Button,
                children![node("First"), node("Second")],
            ));
        });
        let reparent = |editor: &mut Harness, entity: &str, parent: Option<&str>| {
            editor.act(
                "entity.reparent",
                json!({ "entity": entity, "parent": parent }),
            );
        };
        if is_parent_aside {
            reparent(&mut editor, "Row", Some("Camera"));
        }
        reparent(&mut editor, "First", None);
        editor.act("entity.delete", json!({ "entities": ["First"] }));
        reparent(&mut editor, "Row", None);
        set_field(&mut editor, "Second", "Node.width", json!({ "Px": 4.0 }));
        assert!(editor.get::<ComputedNode>("Second").size.x > 0.0);
        editor.act("entity.delete", json!({ "entities": ["Row"] }));
    }
}

#[test]
fn only_a_window_can_be_the_primary_one() {
    let params = json!({ "entity": "Camera", "component": "PrimaryWindow" });
    assert!(refusal(&mut open(|_| {}), "entity.add_component", params).contains("only a window"));
}

#[test]
fn a_sprite_cannot_be_tiled_without_end() {
    let mut editor = open(|app| {
        let image_mode = SpriteImageMode::Tiled {
            tile_x: true,
            tile_y: false,
            stretch_value: 1.0,
        };
        let sprite = Sprite {
            image_mode,
            ..Sprite::sized(Vec2::ONE)
        };
        app.world_mut().spawn((Name::new("Floor"), sprite));
    });
    set_field(
        &mut editor,
        "Floor",
        "Sprite.custom_size",
        json!([500, 1e9]),
    );
    let edit = json!({ "entity": "Floor", "component": "Sprite", "path": "custom_size", "value": [1e9, 1] });
    assert!(refusal(&mut editor, "entity.set", edit).contains("a million tiles"));
}

#[test]
fn rapier_keeps_its_world_and_gets_no_unknown_flags() {
    let mut editor = in_the_editor();
    let mut worlds = (editor.world_mut()).query_filtered::<Entity, With<RapierContextSimulation>>();
    let own = worlds.single(editor.world()).unwrap().to_bits();
    let with = |component| json!({ "entity": own, "component": component });
    for (action, params) in [
        ("entity.delete", json!({ "entities": [own] })),
        ("entity.duplicate", json!({ "entities": [own] })),
        ("entity.group", json!({ "entities": [own] })),
        ("entity.remove_component", with("RapierConfiguration")),
    ] {
        assert!(
            refusal(&mut editor, action, params).contains("physics world"),
            "{action}"
        );
    }
    for component in [
        "ActiveCollisionTypes",
        "ActiveEvents",
        "ActiveHooks",
        "LockedAxes",
    ] {
        editor.act(
            "entity.add_component",
            json!({ "entity": "Crate 1", "component": component }),
        );
        let edit =
            json!({ "entity": "Crate 1", "component": component, "path": "0", "value": 128 });
        assert!(
            refusal(&mut editor, "entity.set", edit).contains("no flag"),
            "{component}"
        );
    }
}

#[test]
fn the_tabs_can_change_while_one_is_dragged() {
    for button in [MouseButton::Left, MouseButton::Right] {
        let mut editor = open(|_| {});
        let tab = editor.find("Resources tab").rect.center();
        editor.begin_drag(button, tab, tab + Vec2::new(-300.0, 200.0));
        editor.act("game.maximise", Value::Null);
        assert!(editor.shows("Game tab") && !editor.shows("Hierarchy tab"));
    }
}

#[test]
fn instances_stay_when_their_prefab_is_renamed_beside_an_edited_one() {
    let mut editor = Harness::builder().assets_from(ASSETS).start(game);
    editor.press(KeyCode::F1);
    editor.act(
        "scene.open",
        json!({ "path": "platformer/level.scene.ron" }),
    );
    set_field(&mut editor, "Coin 1", "Sprite.flip_x", json!(true));
    editor.act(
        "prefab.apply",
        json!({ "entity": "Coin 1", "component": "Sprite" }),
    );
    let added = |editor: &Harness| {
        let slime = editor.world().entity(editor.entity("Slime 1"));
        slime.get_ref::<Sprite>().unwrap().added()
    };
    let before = added(&editor);
    let rename = json!({ "path": "platformer/slime.prefab.ron", "to": "blob.prefab.ron" });
    editor.act("asset.rename", rename);
    assert_eq!(added(&editor), before);

    let rename = json!({ "path": "platformer/coin.png", "to": "coin" });
    assert!(refusal(&mut editor, "asset.rename", rename).contains("has to stay"));
}

#[test]
fn a_sheared_place_is_saved_with_a_rotation_that_loads() {
    let mut editor = open_level();
    set_field(&mut editor, "Hero", "Transform.scale", json!([1, 9, 0.2]));
    set_field(
        &mut editor,
        "Door",
        "Transform.rotation",
        json!([0.3, 0.3, 0.3, 0.85]),
    );
    editor.act(
        "entity.reparent",
        json!({ "entity": "Door", "parent": "Hero" }),
    );
    assert!(editor.get::<Transform>("Door").rotation.is_normalized());
    editor.act("scene.reset", Value::Null);
    assert!(
        problems(&mut editor)
            .iter()
            .all(|it| !it.contains("rotation"))
    );
}

#[test]
fn a_flat_image_never_reaches_the_renderer_as_a_sky() {
    #[derive(Resource, Default)]
    struct Rendered(Handle<Image>);

    let mut editor = open(|app| {
        let look = |sky: Single<&Skybox>, mut it: ResMut<Rendered>| it.0 = sky.image.clone();
        app.init_resource::<Rendered>().add_systems(Last, look);
    });
    editor.act(
        "entity.add_component",
        json!({ "entity": "Camera", "component": "Skybox" }),
    );
    editor.press(KeyCode::F1);
    editor.frames(20);
    let rendered = &editor.world().resource::<Rendered>().0;
    assert!(
        !editor
            .world()
            .resource::<Assets<Image>>()
            .contains(rendered)
    );
    assert_ne!(*rendered, Handle::default());

    // The game has its own handle meanwhile.
    editor.add_systems(Update, |sky: Single<&Skybox>| {
        assert_eq!(sky.image, Handle::default())
    });
    editor.frames(2);
}

#[test]
fn a_state_that_a_program_sets_is_undone() {
    let mut editor = in_the_editor();
    editor.act(
        "state.set",
        json!({ "state": Screen::type_path(), "value": "Menu" }),
    );
    assert!(is_in(editor.world(), Screen::Menu));
    assert_eq!(
        editor.world().resource::<History>().undo_label(),
        Some("Set Screen")
    );
    editor.act("edit.undo", Value::Null);
    assert!(is_in(editor.world(), FIRST_LEVEL));
}

#[test]
fn the_scene_view_leaves_the_games_streaming_settings_alone() {
    let mut editor = open(|_| {});
    editor
        .world_mut()
        .resource_mut::<StreamingSettings>()
        .viewpoint = Some(Vec3::X);
    let before = editor.world().resource::<StreamingSettings>().clone();
    editor.frames(2);
    editor.act("play.start", Value::Null);
    editor
        .world_mut()
        .resource_mut::<StreamingSettings>()
        .entities_per_frame = 1;
    editor.act("play.stop", Value::Null);
    assert_eq!(*editor.world().resource::<StreamingSettings>(), before);
}
