//! Each edit of a client is one step.

use backstage_undo::{Documents, History};

use super::*;

fn color_of(editor: &Harness, name: &str) -> Srgba {
    let materials = editor.world().resource::<Assets<StandardMaterial>>();
    let material = materials.get(editor.get::<MeshMaterial3d<StandardMaterial>>(name));
    material.unwrap().base_color.into()
}

#[test]
fn a_scene_is_built_saved_and_undone_step_by_step() {
    let mut editor = level(|_| ());
    editor.write("statue.gltf", &statue(&["Head"]));
    editor.click("Door");
    let before = contents(editor.world_mut());
    let tower = json!({ "name": "Tower", "shape": "cylinder", "size": [2, 6, 2], "color": "#ff0000", "position": [1, 3, 0], "tags": ["goal"] });
    let tower = editor.call("spawn_entity", tower)["id"].take();
    editor.call(
        "spawn_model",
        json!({ "path": "statue.gltf", "name": "King", "parent": tower, "rotation": [0, 90, 0] }),
    );
    editor.call(
        "set_transform",
        json!({ "entity": "King", "position": [0, 3, 0], "look_at": [1, 6, 9] }),
    );
    editor.call(
        "set_material",
        json!({ "entity": tower, "color": [0, 0, 1], "metallic": 1 }),
    );
    editor.call("delete_entity", json!({ "entities": ["Hero"] }));
    assert_eq!(
        (editor.steps(), editor.selected()),
        (5, vec!["Door".to_owned()])
    );
    assert_near(
        *editor.get::<GlobalTransform>("Tower/King").forward(),
        Vec3::Z,
        1e-4,
    );
    assert_eq!(color_of(&editor, "Tower"), Srgba::BLUE);

    assert_eq!(editor.call("scene.save", json!({}))["unstored"], json!([]));
    editor.call("scene.reset", json!({}));
    assert_eq!(color_of(&editor, "Tower"), Srgba::BLUE);
    assert!(editor.get::<Tags>("Tower").contains("goal") && editor.try_entity("Hero").is_none());
    for _ in 0..5 {
        editor.call("edit.undo", json!({}));
    }
    assert_same(&contents(editor.world_mut()), &before);
    assert_eq!(editor.text(), LEVEL);
}

#[test]
fn a_material_is_set_for_one_entity_alone_in_3d_and_2d() {
    let mut editor = level(|_| ());
    editor.call(
        "spawn_entity",
        json!({ "name": "A", "shape": "cube", "color": "#ffffff" }),
    );
    editor.call("entity.duplicate", json!({ "entities": ["A"] }));
    editor.call("spawn_entity", json!({ "name": "Disc", "shape": "circle" }));
    editor.call(
        "spawn_entity",
        json!({ "name": "Flat", "components": { "Sprite": {} } }),
    );
    for name in ["A", "Disc", "Flat"] {
        editor.call(
            "set_material",
            json!({ "entity": name, "color": [1, 0, 0, 0.5] }),
        );
    }
    let red = Srgba::RED.with_alpha(0.5);
    assert_eq!(
        [color_of(&editor, "A"), color_of(&editor, "A 2")],
        [red, Srgba::WHITE]
    );
    let flats = editor.world().resource::<Assets<ColorMaterial>>();
    assert_eq!(
        flats
            .get(editor.get::<MeshMaterial2d<ColorMaterial>>("Disc"))
            .unwrap()
            .color,
        red.into()
    );
    assert_eq!(editor.get::<Sprite>("Flat").color, red.into());
    assert_refuses(
        &mut editor,
        [
            (
                "set_material",
                json!({ "entity": "Disc", "metallic": 1 }),
                "no field `metallic`",
            ),
            (
                "set_material",
                json!({ "entity": "Door", "color": "#fff" }),
                "no material",
            ),
            (
                "set_material",
                json!({ "entity": "A", "texture": "nothing.png" }),
                "has no `nothing.png`",
            ),
        ],
    );
}

#[test]
fn a_batch_is_one_step_or_none() {
    let mut editor = level(|_| ());
    let step = |action: &str, params| json!({ "action": action, "params": params });
    let mut steps = vec![
        step("spawn_entity", json!({ "name": "Wall" })),
        step(
            "spawn_entity",
            json!({ "name": "Brick", "parent": "Wall", "shape": "cube" }),
        ),
        step("entity.duplicate", json!({ "entities": ["Brick"] })),
        step(
            "set_material",
            json!({ "entity": "Wall", "color": "#00ff00" }),
        ),
        step(
            "set_component",
            json!({ "entity": "Hero", "component": "Health", "path": "current", "value": 1 }),
        ),
        step(
            "entity.reparent",
            json!({ "entity": "Lamp", "parent": "Brick 2" }),
        ),
        step("delete_entity", json!({ "entities": ["Hero"] })),
    ];
    let before = contents(editor.world_mut());
    let answer = editor.call("batch", json!({ "steps": steps, "label": "Build a wall" }));
    assert_eq!(answer["results"][1]["name"], "Brick");
    assert_eq!(
        editor
            .world()
            .resource::<History>()
            .list()
            .map(|it| it.label)
            .collect::<Vec<_>>(),
        ["Build a wall"]
    );
    let (after, text) = (contents(editor.world_mut()), editor.text());
    editor.ctrl(KeyCode::KeyZ);
    assert_same(&contents(editor.world_mut()), &before);
    assert_eq!(editor.text(), LEVEL);

    for (last, expected) in [
        (
            step(
                "set_transform",
                json!({ "entity": "Hero", "scale": [2, 2, 2] }),
            ),
            "`steps[7]` (set_transform) failed: no entity",
        ),
        (step("scene.save", json!({})), "no edit"),
        (step("batch", json!({ "steps": [] })), "no edit"),
    ] {
        steps.splice(7.., [last]);
        assert_refuses(
            &mut editor,
            [("batch", json!({ "steps": steps }), expected)],
        );
    }
    editor.ctrl(KeyCode::KeyY);
    assert_same(&contents(editor.world_mut()), &after);
    assert!(editor.text() == text && color_of(&editor, "Brick 2") == Srgba::GREEN);
}

#[test]
fn edits_reach_a_game_without_a_window_whose_editor_is_closed() {
    let mut editor = closed(|_| ());
    let window = editor.window();
    editor.world_mut().despawn(window);
    editor.call(
        "spawn_entity",
        json!({ "name": "Box", "components": { "Walker": {} } }),
    );
    editor.call("scene.save", json!({ "path": "box.scene.ron" }));
    assert!(
        editor.position("Box").x > 0.0 && !editor.read("box.scene.ron").contains("translation")
    );
    assert_eq!(
        editor.call(
            "send_input",
            json!({ "steps": [{ "keys": ["W"], "cursor": [0, 0] }] })
        )["frames_run"],
        2
    );
    editor.call("play", json!({ "command": "stop" }));
    assert!(
        editor
            .refused("capture_screenshot", json!({ "segment": "entities" }))
            .contains("give `poses`")
    );
}

#[test]
fn a_batch_over_two_copies_of_a_scene_is_undone_in_both() {
    let mut editor = closed(|_| ());
    editor.press(KeyCode::F1);
    editor.write(LEVEL_FILE, LEVEL);
    let roots = [(); 2].map(|()| crate::files::spawn_file(&mut editor, LEVEL_FILE));
    let scale = |(root, id)| {
        let entity = editor
            .world()
            .get::<SceneFileInstance>(root)
            .unwrap()
            .entity(id)
            .unwrap();
        json!({ "action": "set_transform", "params": { "entity": entity.to_bits(), "scale": [2, 2, 2] } })
    };
    let steps = [(roots[0], "hero0001"), (roots[1], "door0001")].map(scale);
    let before = contents(editor.world_mut());
    editor.call("batch", json!({ "steps": steps }));
    let after = contents(editor.world_mut());
    for (action, expected) in [
        ("edit.undo", &before),
        ("edit.redo", &after),
        ("edit.undo", &before),
    ] {
        editor.call(action, json!({}));
        assert_same(&contents(editor.world_mut()), expected);
    }
}

#[test]
fn stop_leaves_nothing_of_a_batch_or_an_experiment_in_a_material_file() {
    let mut editor = level(|_| ());
    editor.call(
        "spawn_entity",
        json!({ "name": "Box", "shape": "cube", "color": "#ffffff" }),
    );
    editor.call(
        "material.save_as",
        json!({ "path": "a.material.ron", "entities": ["Box"] }),
    );
    editor.call("scene.save", json!({}));
    let shine = json!({ "action": "asset.set", "params": { "asset": "a.material.ron", "value": { "metallic": 1 } } });
    let remove = json!({ "action": "delete_entity", "params": { "entities": ["Door"] } });
    editor.call("play", json!({ "command": "step" }));
    assert!(
        editor
            .refused("batch", json!({ "steps": [shine, remove] }))
            .contains("make them apart")
    );
    editor.act(
        "play.experiment",
        json!({ "edits": [shine], "frames": 1000 }),
    );
    editor.act("play.stop", json!({}));
    assert!(!Documents::has_unsaved_edits(editor.world()));

    editor.frames(3);
    editor.act(
        "play.experiment",
        json!({ "edits": [shine], "frames": 1000 }),
    );
    editor.act("scene.save", json!({}));
    assert!(!editor.read("a.material.ron").contains("metallic"));
}

#[test]
fn a_drag_that_a_client_cuts_short_stays_the_users() {
    let mut editor = level(|_| ());
    editor.call("spawn_entity", json!({ "name": "A" }));
    editor.click("Door");
    let field = editor.find("Translation X").rect.center();
    editor.begin_drag(MouseButton::Left, field, field + Vec2::X * 40.0);
    assert!(
        editor
            .refused("edit.undo", json!({}))
            .contains("that the user made")
    );
    editor.call("spawn_entity", json!({ "name": "B" }));
    let edits = editor.call("get_editor_state", json!({}))["recent_edits"].take();
    assert_eq!(
        [0, 1, 2].map(|it| edits[it]["by"].clone()),
        ["remote", "user", "remote"]
    );
}
