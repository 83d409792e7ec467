//! What users have stored goes on opening: version 1 of each format, and types that changed their names.

use backstage_runtime::scene::SceneText;
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::{code_first::Paddle, common::*, files::spawn_file};

#[test]
fn the_version_1_prefabs_world_and_tweaks_mean_what_they_always_did() {
    let mut game = shipped(VERSION_1, |app| {
        app.world_mut()
            .spawn((Name::new("Camera"), Transform::from_scale(Vec3::splat(2.0))));
        app.world_mut().spawn((
            Paddle,
            Walker,
            Health {
                current: 1.0,
                regenerates: true,
            },
        ));
    });
    game.write("statue.gltf", &statue(&["Head"]));
    let root = spawn_file(&mut game, "castle.scene.ron");
    game.wait_for("the model", |world| {
        world
            .get::<SceneFileInstance>(root)
            .unwrap()
            .entity("q7head")
            .is_some()
    });
    assert_eq!(problems(&mut game), [""; 0]);
    let mut named = game.world_mut().query::<(Entity, &Name)>();
    let world = game.world();
    let mut get = |name: &str| {
        named
            .iter(world)
            .find(|it| it.1.as_str() == name)
            .map(|it| world.entity(it.0))
    };

    let (boss, torch, sword) = (
        get("Boss").unwrap(),
        get("Torch").unwrap(),
        get("Sword").unwrap(),
    );
    assert_eq!(
        boss.get(),
        Some(&Transform::from_xyz(3.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)))
    );
    assert_eq!(
        boss.get(),
        Some(&Health {
            current: 90.0,
            regenerates: false
        })
    );
    assert!(boss.contains::<Mesh3d>() && !boss.contains::<Watches>() && get("Hat").is_none());
    assert_eq!(
        torch.get::<PointLight>().map(|it| (it.intensity, it.range)),
        Some((700.0, 9.0))
    );
    assert!(sword.get::<Tags>().unwrap().iter().eq(["sharp", "heavy"]));
    assert_eq!(sword.get(), Some(&ChildOf(get("Arm").unwrap().id())));

    let (head, halo) = (get("Head").unwrap(), get("Halo").unwrap());
    assert_eq!(
        head.get(),
        Some(&Transform::from_xyz(0.0, 4.0, 0.0).with_scale(Vec3::splat(3.0)))
    );
    assert_eq!(halo.get(), Some(&ChildOf(head.id())));
    assert_eq!(
        halo.get(),
        Some(&Watches {
            target: sword.id(),
            others: vec![head.id()]
        })
    );

    assert_eq!(
        world.resource::<ClearColor>().0,
        Color::srgb(0.0, 0.0, 0.25)
    );
    assert_eq!(world.resource::<GlobalAmbientLight>().brightness, 5.0);
    assert_eq!(world.resource::<Time<Fixed>>().timestep().as_millis(), 20);

    assert_eq!(
        get("Camera").unwrap().get(),
        Some(&Transform::from_xyz(0.0, 9.0, 14.0).with_scale(Vec3::splat(2.0)))
    );
    let paddle = get("Paddle").unwrap();
    assert_eq!(
        (paddle.get(), paddle.contains::<Walker>()),
        (
            Some(&Health {
                current: 3.0,
                regenerates: true
            }),
            false
        )
    );
}

#[test]
fn the_version_1_files_are_written_back_byte_for_byte() {
    let files = std::fs::read_dir(VERSION_1)
        .unwrap()
        .map(|it| it.unwrap().path());
    let texts = files.filter(|it| backstage_undo::FileKind::of(it.to_str().unwrap()).is_some());
    let texts: Vec<_> = texts.map(|it| std::fs::read(it).unwrap()).collect();
    assert_eq!(texts.len(), 5);
    for bytes in texts {
        assert_eq!(SceneText::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    }
}

#[test]
fn the_version_1_list_of_recent_scenes_opens() {
    let editor = Harness::builder().assets_from(VERSION_1).start(|_| {});
    let state = editor.assets().join("../.backstage");
    std::fs::create_dir(&state).unwrap();
    std::fs::copy(editor.assets().join("recent.ron"), state.join("recent.ron")).unwrap();
    assert_eq!(
        backstage_undo::recent_scenes(editor.world()),
        ["castle.scene.ron"]
    );
}

#[test]
fn a_type_and_a_field_load_under_their_former_names_and_an_edit_brings_the_field_up_to_date() {
    let mut editor = open(|app| {
        app.register_renamed_type::<Health>("old::Hitpoints")
            .register_renamed_field::<Health>("left", "current");
    });
    let old = r#"(version: 1, types: {"Hitpoints": "old::Hitpoints"}, entities: [
        (id: "a", name: "A", components: {"Hitpoints": (left: 3, regenerates: true)})])"#;
    editor.write(LEVEL_FILE, old);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    assert_eq!(
        (editor.get::<Health>("A").current, problems(&mut editor)),
        (3.0, vec![])
    );
    set_field(&mut editor, "A", "Health.current", json!(4.0));
    assert_eq!(editor.text(), old.replace("left: 3", "current: 4.0"));
}
