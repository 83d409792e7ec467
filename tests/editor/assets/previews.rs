//! What the inspector shows of a selected file.

use bevy::ecs::{entity_disabling::Disabled, lifecycle::HookContext, world::DeferredWorld};

use super::*;

/// Selects a file, and waits until its preview has loaded or failed.
pub fn preview(editor: &mut Harness, path: &str) {
    editor.act("asset.show", json!({ "paths": [path] }));
    lose(editor, "Loading the preview");
    editor.frames(2);
}

/// The values of a component on the editor's own entities.
fn staged<C: Component + Clone>(editor: &mut Harness) -> Vec<C> {
    let mut all = editor
        .world_mut()
        .query_filtered::<&C, (With<EditorOnly>, Allow<Disabled>)>();
    all.iter(editor.world()).cloned().collect()
}

/// A glTF with two levels of detail, of two triangles and of one, and a clip that lifts them.
fn put_tower(editor: &Harness) {
    let corners = [
        0., 0., 0., 1., 0., 0., 0., 2., 0., 1., 0., 0., 1., 2., 0., 0., 2., 0.,
    ];
    let numbers = [&corners[..], &[0., 1.], &[0., 0., 0., 0., 6., 0.]].concat();
    put(
        editor,
        "tower.bin",
        Vec::from_iter(numbers.into_iter().flat_map(f32::to_le_bytes)),
    );
    let accessor = |offset: usize, count: usize, kind: &str, min: &[u8], max: &[u8]| json!({ "bufferView": 0, "byteOffset": offset * 4, "componentType": 5126, "count": count, "type": kind, "min": min, "max": max });
    let mesh = |index| json!({ "primitives": [{ "attributes": { "POSITION": index } }] });
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Tower", "children": [1, 2] }, { "name": "Wall_LOD0", "mesh": 0 }, { "name": "Wall_LOD1", "mesh": 1 }],
        "meshes": [mesh(0), mesh(1)],
        "animations": [{
            "name": "Rise",
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
            "samplers": [{ "input": 2, "output": 3 }],
        }],
        "accessors": [
            accessor(0, 6, "VEC3", &[0, 0, 0], &[1, 2, 0]),
            accessor(0, 3, "VEC3", &[0, 0, 0], &[1, 2, 0]),
            accessor(18, 2, "SCALAR", &[0], &[1]),
            accessor(20, 2, "VEC3", &[0, 0, 0], &[0, 6, 0]),
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 104 }],
        "buffers": [{ "byteLength": 104, "uri": "tower.bin" }],
    });
    put(editor, "tower.gltf", gltf.to_string());
}

#[test]
fn images_fonts_and_text_are_shown_and_a_bad_file_of_any_kind_says_why() {
    let mut editor = open(|_| {});
    put(&editor, "Ящик 1.PNG", picture());
    preview(&mut editor, "Ящик 1.PNG");
    assert!(editor.shows("Size: 64 × 64 pixels") && editor.shows("Format: PNG, 8-bit"));
    editor.click("Alpha channel");
    editor.move_to(editor.find("Image preview").rect.center() + 1.0);
    editor.frames(1);
    assert!(editor.shows("32, 32  #"));
    put(&editor, "mono.ttf", bevy::text::DEFAULT_FONT_DATA);
    preview(&mut editor, "mono.ttf");
    assert!(editor.shows("Font preview") && editor.shows("Glyphs: "));
    put(&editor, "notes.txt", "\u{feff}First line\r\nSecond");
    preview(&mut editor, "notes.txt");
    assert!(editor.shows("First line") && editor.shows("Lines: 2"));
    put(&editor, "notes.txt", "Rewritten");
    see(&mut editor, "Rewritten");

    put(&editor, "cut.png", &picture()[..90]);
    let textured = |it| {
        format!(
            "(version: 1, type: \"StandardMaterial\", value: (base_color_texture: Some({it:?})))"
        )
    };
    put(&editor, "torn.material.ron", textured("cut.png"));
    let prefab = r#"(version: 1, entities: [(id: "a", components: {"Mesh3d": (Asset("m")), "MeshMaterial3d<StandardMaterial>": ("torn.material.ron")})])"#;
    for (name, bytes, why) in [
        ("empty.glb", vec![], "the file is empty"),
        ("cut.glb", b"glTF\x02\0\0\0\xff\0\0\0".into(), "cut short"),
        (
            "odd.gltf",
            statue(&["Head"])
                .replace("\"count\":3", "\"count\":9")
                .into(),
            "",
        ),
        (
            "lonely.gltf",
            statue(&["Head"])
                .replace("data:application/octet-stream;base64,", "")
                .into(),
            "",
        ),
        (
            "open.scene.ron",
            "(version: 1, entities: [".into(),
            "open.scene.ron:1:24",
        ),
        ("torn.prefab.ron", prefab.into(), "it needs `cut.png`"),
        ("fake.ttf", picture(), "not a font"),
        ("fake.ogg", picture(), ""),
        ("blob.dat", vec![0; 64], "it is not text"),
        ("fake.png", "text".into(), ""),
    ] {
        put(&editor, name, bytes);
        preview(&mut editor, name);
        assert!(
            editor.shows("It cannot be shown: ") && editor.shows(why),
            "{name}"
        );
    }
    fs::File::create(editor.assets().join("huge.glb"))
        .unwrap()
        .set_len(1 << 30)
        .unwrap();
    preview(&mut editor, "huge.glb");
    assert!(editor.shows("more than 256 MiB"));
}

#[test]
fn a_model_is_turned_wired_thinned_out_and_played_while_the_game_stands_still() {
    let mut editor = open(|_| {});
    editor.resize(1280.0, 900.0);
    put_tower(&editor);
    preview(&mut editor, "tower.gltf");
    assert!(editor.shows("Triangles: 2") && editor.shows("Size: 1.00 × 2.00 × 0.00"));
    editor.click("Level of detail 1");
    editor.click("Wireframe");
    editor.frames(1);
    assert!(editor.shows("Triangles: 1"));
    let [lines] = &staged::<Mesh3d>(&mut editor)[..] else {
        panic!("one level is shown")
    };
    let lines = editor
        .world()
        .resource::<Assets<Mesh>>()
        .get(lines)
        .unwrap();
    assert_eq!(lines.indices().unwrap().len(), 6);

    let (before, middle) = (
        staged::<Transform>(&mut editor),
        editor.find("Model preview").rect.center(),
    );
    editor.drag(middle, middle + Vec2::X * 60.0);
    assert_ne!(staged::<Transform>(&mut editor), before);

    let height = |editor: &mut Harness| {
        let mut meshes = editor
            .world_mut()
            .query_filtered::<&GlobalTransform, (With<Mesh3d>, Allow<Disabled>)>();
        meshes.single(editor.world()).unwrap().translation().y
    };
    editor.click("Play the clip");
    editor.frames(5);
    let start = height(&mut editor);
    editor.frames(10);
    assert!((height(&mut editor) - start - 1.0).abs() < 1e-3);
    editor.click("Pause the clip");
    let held = height(&mut editor);
    editor.frames(3);
    assert_eq!(height(&mut editor), held);

    put(&editor, "tower.gltf", statue(&["Head", "Arm", "Leg"]));
    see(&mut editor, "Triangles: 3");
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
#[component(on_add = explode)]
struct Mine;

/// Every test's app has this type, and one adds all that there are.
fn explode(world: DeferredWorld, _: HookContext) {
    assert!(
        !world.contains_resource::<MeshesSeen>(),
        "a preview has run a hook of the game"
    );
}

#[derive(Resource, Default)]
struct MeshesSeen(usize);

#[test]
fn a_preview_takes_only_what_draws_and_the_game_notices_nothing() {
    let mut editor = open(|app| {
        let look = |mut seen: ResMut<MeshesSeen>,
                    meshes: Query<&Mesh3d>,
                    lights: Query<&DirectionalLight>| {
            seen.0 = seen.0.max(meshes.iter().len() + lights.iter().len());
        };
        app.init_resource::<MeshesSeen>()
            .register_type::<Mine>()
            .add_systems(Update, look)
            .add_systems(Last, look);
    });
    put(&editor, "statue.gltf", statue(&["Head", "Arm"]));
    editor.act("asset.place", json!({ "path": "statue.gltf" }));
    wait_for_meshes(&mut editor, 2);
    editor.add_observer(|_: On<Add, Mesh3d>| panic!("the game has heard of a preview"));
    let trap = r#"(version: 1, entities: [
        (id: "a", components: {"Mine": (), "SceneRoot": ("statue.gltf#Scene0"), "Transform": (scale: (2, 2, 2))}),
        (id: "arm", instance: "a", node: "Body/Arm", removed: true),
    ])"#;
    put(&editor, "trap.prefab.ron", trap);
    let field = r#"(version: 1, entities: [
        (id: "a", prefab: "trap.prefab.ron"),
        (id: "b", prefab: "trap.prefab.ron", components: {"Transform": (translation: (5, 0, 0))}),
    ])"#;
    put(&editor, "field.scene.ron", field);
    let (world, text) = (contents(editor.world_mut()), editor.text());

    preview(&mut editor, "field.scene.ron");
    assert!(editor.shows("Meshes: 2") && editor.shows("Size: 7.00 × 2.00 × 0.00"));
    editor.ctrl(KeyCode::KeyP);
    editor.frames(3);
    preview(&mut editor, "statue.gltf");
    assert_eq!(editor.world().resource::<MeshesSeen>().0, 2);
    editor.ctrl(KeyCode::KeyP);
    assert!(!editor.shows("could not"));
    preview(&mut editor, "field.scene.ron");
    assert_eq!(staged::<Mesh3d>(&mut editor).len(), 2);
    assert_same(&contents(editor.world_mut()), &world);
    assert_eq!(editor.text(), text);

    editor.act(
        "asset.create",
        json!({ "kind": "Standard material", "path": "new" }),
    );
    preview(&mut editor, "new.material.ron");
    let [sphere] = &staged::<MeshMaterial3d<StandardMaterial>>(&mut editor)[..] else {
        panic!("one sphere is shown")
    };
    assert_eq!(
        sphere.0.path().unwrap().to_string(),
        "new.material.ron",
        "it has the game's own material"
    );
    editor.press(KeyCode::F1);
    assert!(staged::<EditorOnly>(&mut editor).is_empty());
}
