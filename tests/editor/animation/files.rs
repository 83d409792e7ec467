//! The files of clips and sets, and the clips of models.

use super::*;

/// A statue whose head rises from 4 to 6 in a second.
fn nodding_statue() -> String {
    use base64::prelude::*;
    let mut gltf: serde_json::Value = serde_json::from_str(&statue(&["Head"])).unwrap();
    let numbers = [0.0_f32, 1.0, 0.0, 4.0, 0.0, 0.0, 6.0, 0.0];
    let data = BASE64_STANDARD.encode(numbers.map(f32::to_le_bytes).concat());
    for (list, item) in [
        (
            "buffers",
            json!({ "byteLength": 32, "uri": format!("data:application/octet-stream;base64,{data}") }),
        ),
        ("bufferViews", json!({ "buffer": 1, "byteLength": 32 })),
        (
            "accessors",
            json!({ "bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1] }),
        ),
        (
            "accessors",
            json!({ "bufferView": 1, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC3" }),
        ),
    ] {
        gltf[list].as_array_mut().unwrap().push(item);
    }
    let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "translation" } });
    gltf["animations"] = json!([{ "name": "Nod", "channels": [channel], "samplers": [{ "input": 1, "output": 2 }] }]);
    gltf.to_string()
}

#[test]
fn a_models_clip_is_previewed_and_gathered_into_a_set_that_plays() {
    let mut editor = with_walk();
    editor.write("statue.gltf", &nodding_statue());
    editor.act("asset.place", json!({ "path": "statue.gltf" }));
    editor.wait_for("the model", |world| {
        world.query::<&Name>().iter(world).any(|it| &**it == "Head")
    });
    editor.act("selection.clear", json!({}));
    editor.act(
        "animation.open",
        json!({ "path": "statue.gltf#Animation0" }),
    );
    editor.wait_for("its clip", |world| {
        let clip = world
            .resource::<AssetServer>()
            .load::<AnimationClip>("statue.gltf#Animation0");
        world.resource::<Assets<_>>().contains(&clip)
    });
    seek(&mut editor, 0.5);
    let height = |editor: &Harness| editor.get::<Transform>("Head").translation.y;
    assert_eq!(height(&editor), 5.0);
    assert!(refusal(&mut editor, "animation.record", json!({})).contains("cannot be edited"));
    editor.click("Preview clip");
    assert_eq!(height(&editor), 4.0);

    let made = editor.act(
        "animation.gather",
        json!({ "clips": ["statue.gltf", CLIP, CLIP] }),
    );
    assert_eq!(made["path"], "statue.animset.ron");
    let text = editor.read("statue.animset.ron");
    assert!(
        ["\"Nod\"", "\"hero\"", "\"hero 2\""]
            .iter()
            .all(|it| text.contains(it)),
        "{text}"
    );
    editor.act(
        "animation.bind",
        json!({ "path": made["path"], "entities": ["statue"] }),
    );
    editor.act("play.start", json!({}));
    editor.frames(80);
    assert_eq!(height(&editor), 6.0);
}

#[test]
fn the_version_1_files_load_as_bevys_own_assets_and_play() {
    let mut game = shipped(VERSION_1, |_| {});
    let server = game.world().resource::<AssetServer>().clone();
    let (graph, set) = (
        server.load::<AnimationGraph>("door.animset.ron"),
        server.load("door.animset.ron"),
    );
    game.wait_for("the files", |_| {
        server.is_loaded_with_dependencies(&graph) && server.is_loaded_with_dependencies(&set)
    });
    let sets = game.world().resource::<Assets<AnimationSet>>();
    let mut player = AnimationPlayer::default();
    player
        .play(sets.get(&set).unwrap().node("open").unwrap())
        .pause()
        .seek_to(0.75);
    let parts = children![(
        Name::new("Leaf"),
        Transform::IDENTITY,
        PointLight::default()
    )];
    game.world_mut().spawn((
        Animator::default(),
        player,
        AnimationGraphHandle(graph),
        parts,
    ));
    game.frames(4);
    let world = game.world_mut();
    let (place, light) = world
        .query::<(&Transform, &PointLight)>()
        .single(world)
        .unwrap();
    let turn = Quat::from_euler(EulerRot::YXZ, 60_f32.to_radians(), 10_f32.to_radians(), 0.0);
    assert!(place.rotation.abs_diff_eq(turn, 1e-5));
    assert_eq!((light.range, light.shadows_enabled), (4.375, true));
}

#[test]
fn a_damaged_file_gives_its_line_and_cause_and_is_left_as_it_was() {
    let mut editor = open_level();
    let whole = |name| std::fs::read_to_string(format!("{VERSION_1}/{name}")).unwrap();
    for (file, good, bad, cause) in [
        ("door.anim.ron", "Stepped", "Steped", "Stepped"),
        (
            "door.anim.ron",
            "time: 0.5, value: 1.0",
            "time: \"soon\", value: 1.0",
            "number",
        ),
        (
            "door.anim.ron",
            "is_looping: false,",
            "is_looping: false,,",
            "expected",
        ),
        ("door.animset.ron", "Once", "Onec", "Once"),
    ] {
        let text = whole(file);
        let line = text[..text.find(good).unwrap()].lines().count();
        let (path, text) = (
            format!("{line}-{}-{file}", bad.len()),
            text.replacen(good, bad, 1),
        );
        editor.write(&path, &text);
        let message = refusal(
            &mut editor,
            "animation.bind",
            json!({ "path": path, "entities": ["Door"] }),
        );
        assert!(
            message.contains(&format!("{path}:{line}:")) && message.contains(cause),
            "{message}"
        );
        editor.ctrl(KeyCode::KeyS);
        assert_eq!(editor.read(&path), text);
    }
    assert_eq!(editor.steps(), 0);
}

#[test]
fn a_clip_follows_its_file_on_disk_and_through_a_rename() {
    let mut editor = with_walk();
    editor.ctrl(KeyCode::KeyS);
    editor.write(CLIP, &editor.read(CLIP).replace("value: 3.0", "value: 8.0"));
    let hero = editor.entity("Hero");
    editor.wait_for("the reload", |world| {
        world.get::<Transform>(hero).unwrap().translation.x == 8.0
    });
    editor.act(
        "asset.rename",
        json!({ "path": CLIP, "to": "animations/walk.anim.ron" }),
    );
    seek(&mut editor, 0.25);
    assert_eq!(x_of(&editor, "Hero"), 4.0);
    assert!(editor.shows("walk.anim.ron") && editor.text().contains("animations/walk.anim.ron"));
}
