//! Entities that the game's code spawns: tweaks, and Save as scene.

use backstage_runtime::scene::{TWEAKS_FILE, Tweaks};
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::json;

use crate::{common::*, files::spawn_file};

/// As in a jam game: no `Reflect`, and no name.
#[derive(Component)]
pub struct Paddle;

#[derive(Component)]
struct Brick;

fn breakout(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| {
        commands.spawn((
            Paddle,
            Walker,
            Transform::from_xyz(1.0, 2.0, 3.0),
            Health::default(),
        ));
        commands.spawn_batch([(Brick, Transform::IDENTITY), (Brick, Transform::IDENTITY)]);
    });
}

fn first<C: Component>(editor: &mut Harness) -> Entity {
    editor
        .world_mut()
        .query_filtered::<Entity, With<C>>()
        .iter(editor.world())
        .next()
        .unwrap()
}

#[test]
fn the_edits_to_an_entity_of_the_code_are_saved_as_a_tweak_and_apply_at_every_launch() {
    let mut editor = open(breakout);
    editor.click("Paddle");
    assert!(editor.shows("Spawned by code, so it is in no file"));
    editor.fill("Current", "5");
    let paddle = first::<Paddle>(&mut editor).to_bits();
    editor.act(
        "entity.remove_component",
        json!({ "entity": paddle, "component": "Walker" }),
    );
    editor.click("Save tweak");
    assert!(!editor.shows("Unsaved"));
    // From now on its edits are like those to any file.
    editor.fill("Scale X", "4");
    assert!(editor.shows("Unsaved"));
    editor.ctrl(KeyCode::KeyS);
    assert!(!editor.shows("Unsaved"));

    let mut game = shipped(editor.assets(), |_| {});
    for _ in 0..2 {
        let health = Health {
            current: 0.0,
            regenerates: true,
        };
        let paddle = game
            .world_mut()
            .spawn((Paddle, Walker, Transform::from_xyz(9.0, 0.0, 0.0), health))
            .id();
        game.frames(1);
        let tweaked = game.world().entity(paddle);
        assert_eq!(
            tweaked.get(),
            Some(&Transform::from_xyz(9.0, 0.0, 0.0).with_scale(Vec3::new(4.0, 1.0, 1.0)))
        );
        assert_eq!(
            (tweaked.get(), tweaked.contains::<Walker>()),
            (
                Some(&Health {
                    current: 5.0,
                    regenerates: true
                }),
                false
            )
        );
        // Once only: after that the value is the game's.
        game.world_mut().get_mut::<Health>(paddle).unwrap().current = 1.0;
        game.frames(2);
        assert_eq!(game.world().get::<Health>(paddle).unwrap().current, 1.0);
        game.world_mut().despawn(paddle);
    }

    for (action, params) in [
        (
            "asset.rename",
            json!({ "path": TWEAKS_FILE, "to": "old.tweaks.ron" }),
        ),
        (
            "asset.move",
            json!({ "paths": [TWEAKS_FILE], "folder": "old" }),
        ),
    ] {
        assert!(refusal(&mut editor, action, params).contains("only there"));
    }

    editor.click("Remove tweak");
    assert!(!editor.read(TWEAKS_FILE).contains("Paddle"));
}

#[test]
fn a_tweak_has_the_values_that_were_typed_and_not_what_gameplay_made_of_them() {
    let mut editor = open(breakout);
    editor.click("Paddle");
    editor.fill("Translation X", "200");
    editor.press(KeyCode::F1);
    editor.frames(5);
    editor.press(KeyCode::F1);
    let paddle = first::<Paddle>(&mut editor);
    assert!(
        editor
            .world()
            .get::<Transform>(paddle)
            .unwrap()
            .translation
            .x
            > 200.0
    );
    editor.click("Save tweak");
    let text = editor.read(TWEAKS_FILE);
    assert!(text.contains("200.0"), "{text}");
}

#[test]
fn saving_a_tweak_again_does_not_bring_back_the_value_of_a_step_that_it_shared() {
    let mut editor = open(|app| _ = cube(app, "Crate", Transform::IDENTITY));
    let both = json!({ "entities": ["Camera", "Crate"] });
    editor.act("selection.set", both.clone());
    editor.fill("Translation X", "11");
    editor.act("tweak.save", json!({ "entities": ["Crate"] }));
    set_field(&mut editor, "Crate", "Transform.translation.x", json!(55));
    editor.act("tweak.save", both);
    let text = editor.read(TWEAKS_FILE);
    assert!(
        text.contains("55.0") && text.matches("11.0").count() == 1,
        "{text}"
    );
}

#[test]
fn an_edit_that_shares_its_step_with_one_to_a_scene_is_not_forgotten_with_that_scene() {
    for (action, params) in [
        ("scene.new", json!({})),
        ("scene.close", json!({ "path": LEVEL_FILE })),
    ] {
        let mut editor = open_level();
        editor.act("play.start", json!({}));
        for entity in ["Door", "Camera"] {
            set_field(&mut editor, entity, "Transform.translation.y", json!(7.5));
        }
        editor.act("entity.delete", json!({ "entities": ["Lamp"] }));
        for action in ["play.stop", "play.keep_edits", "scene.save"] {
            editor.act(action, json!({}));
        }
        editor.act(action, params);
        assert!(editor.shows("Unsaved"));
        assert!(backstage_undo::lost_at_restart(editor.world()).is_empty());
        editor.act("tweak.save", json!({ "entities": ["Camera"] }));
        assert!(editor.read(TWEAKS_FILE).contains("7.5") && !editor.shows("Unsaved"));
    }
}

#[test]
fn a_tweak_whose_entity_cannot_be_told_apart_is_reported_and_never_guessed() {
    let mut editor = open(breakout);
    let brick = first::<Brick>(&mut editor).to_bits();
    editor.act(
        "entity.rename",
        json!({ "entity": brick, "name": "Not in the code" }),
    );
    assert!(
        refusal(&mut editor, "tweak.save", json!({ "entities": [brick] }))
            .contains("cannot be told apart")
    );
    assert!(!editor.assets().join(TWEAKS_FILE).exists());

    let paddle = first::<Paddle>(&mut editor).to_bits();
    editor.act(
        "entity.set",
        json!({ "entity": paddle, "component": "Health", "path": "current", "value": 5 }),
    );
    editor.act("tweak.save", json!({ "entities": [paddle] }));
    let mut next = Harness::builder()
        .assets_from(editor.assets())
        .start(|app| {
            breakout(app);
            breakout(app);
        });
    assert!(
        next.world_mut()
            .query::<&Health>()
            .iter(next.world())
            .all(|it| it.current == 0.0)
    );
    assert_eq!(next.world().resource::<Tweaks>().problems().len(), 1);
    next.press(KeyCode::F1);
    assert!(next.shows("several entities fit"));
}

/// Has no text form.
#[derive(Reflect, Clone, Default)]
#[reflect(opaque, Clone, Default)]
struct Socket;

#[derive(Component, Reflect, Clone)]
#[reflect(Component)]
struct Online {
    socket: Socket,
}

#[test]
fn save_as_scene_stores_what_it_can_lists_the_rest_and_shows_the_line() {
    let mut editor = Harness::builder()
        .assets_from(crate::playground::ASSETS)
        .start(|app| {
            let image = app
                .world()
                .resource::<AssetServer>()
                .load("textures/crate.png");
            let group = app
                .world_mut()
                .spawn((
                    Name::new("Level"),
                    Transform::IDENTITY,
                    Visibility::Inherited,
                ))
                .id();
            let cube = cube(app, "Cube", Transform::from_xyz(0.0, 2.0, 0.0));
            let world = app.world_mut();
            world
                .entity_mut(cube)
                .insert((ChildOf(group), Brick, Online { socket: Socket }));
            world.spawn((
                Name::new("Eye"),
                Camera3d::default(),
                Watches {
                    target: cube,
                    others: vec![],
                },
                ChildOf(group),
            ));
            world.spawn((
                Name::new("Sun"),
                DirectionalLight::default(),
                ChildOf(group),
            ));
            world.spawn((Name::new("Sign"), Sprite::from_image(image), ChildOf(group)));
        });
    editor.press(KeyCode::F1);
    set_field(&mut editor, "Cube", "Transform.translation.x", json!(1.0));
    editor.click("Level");
    editor.click("To scene…");
    editor.press(KeyCode::Enter);
    editor.frames(2);
    assert!(
        editor.shows("commands.spawn(SceneFile(asset_server.load(\"scenes/level.scene.ron\")));")
    );
    assert!(
        editor.shows("Cube: `Brick` cannot be saved")
            && editor.shows("the field `socket` cannot be saved")
    );
    editor.click("Close");
    assert!(editor.shows("In level.scene.ron") && !editor.shows("Unsaved"));
    let text = editor.read("scenes/level.scene.ron");
    for computed in [
        "Global",
        "Aabb",
        "Frustum",
        "InheritedVisibility\"",
        "Cascades\"",
        "backstage",
        "Viewport",
        "viewport",
        "Children",
    ] {
        assert!(!text.contains(computed), "{computed} in {text}");
    }

    let mut next = Harness::builder()
        .assets_from(editor.assets())
        .start(|_| {});
    spawn_file(&mut next, "scenes/level.scene.ron");
    assert_eq!(
        (next.children("Level"), problems(&mut next)),
        (
            ["Cube", "Eye", "Sun", "Sign"].map(String::from).into(),
            vec![]
        )
    );
    assert_eq!(
        (next.position("Cube"), next.get::<Watches>("Eye").target),
        (Vec3::new(1.0, 2.0, 0.0), next.entity("Cube"))
    );
    assert_eq!(
        next.get::<Sprite>("Sign").image.path().unwrap().to_string(),
        "textures/crate.png"
    );
    let material = next.get::<MeshMaterial3d<StandardMaterial>>("Cube");
    assert!(
        next.world()
            .resource::<Assets<StandardMaterial>>()
            .contains(material)
    );

    // Undone, the entities are the code's again, and so is the edit that no file holds.
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.shows("Spawned by code, so it is in no file"));
    assert_eq!(
        editor
            .world()
            .resource::<backstage_undo::History>()
            .unstored()
            .count(),
        1
    );
}

#[test]
fn a_tweak_waits_for_the_prefab_of_an_entity_that_is_spawned_at_start_up() {
    let assets = tempfile::tempdir().unwrap();
    let prefab = r#"(id: "p", components: {"Health": (current: 80.0), "Walker": ()})"#;
    let tweak = r#"(id: "t", target: "Player", components: {"Health": (regenerates: true)}, without: ["Walker"])"#;
    for (file, record) in [("player.prefab.ron", prefab), (TWEAKS_FILE, tweak)] {
        std::fs::write(
            assets.path().join(file),
            format!("(version: 1, entities: [{record}])"),
        )
        .unwrap();
    }
    let spawn = |mut commands: Commands, assets: Res<AssetServer>| {
        let prefab = backstage_runtime::prelude::PrefabRoot::new(assets.load("player.prefab.ron"));
        commands.spawn((Name::new("Player"), prefab));
    };
    let mut game = shipped(assets.path(), |app| _ = app.add_systems(Startup, spawn));
    game.wait_for("both", |world| {
        (world.query::<&Health>().iter(world)).any(|it| it.current == 80.0 && it.regenerates)
    });
    assert_eq!(count::<Walker>(&mut game), 0);
}

#[test]
fn a_tweak_has_only_the_axes_and_channels_that_were_typed() {
    let mut editor = open(|app| {
        _ = app.world_mut().spawn((
            Name::new("Lamp"),
            PointLight {
                color: Color::srgb(0.0, 0.0, 1.0),
                ..default()
            },
        ))
    });
    set_field(&mut editor, "Lamp", "Transform.translation.y", json!(10));
    set_field(&mut editor, "Lamp", "PointLight.color.0.red", json!(0.5));
    editor.act("tweak.save", json!({ "entities": ["Lamp"] }));
    let lamp = editor.entity("Lamp");
    let flicker = PointLight {
        color: Color::srgb(0.9, 0.0, 1.0),
        ..default()
    };
    editor
        .world_mut()
        .entity_mut(lamp)
        .insert((Transform::from_xyz(1.0, 2.0, 7.0), flicker));
    set_field(&mut editor, "Lamp", "Transform.translation.x", json!(3));
    set_field(&mut editor, "Lamp", "PointLight.color.0.green", json!(0.25));
    editor.act("scene.save", json!({}));

    let mut game = shipped(editor.assets(), |_| {});
    game.world_mut().spawn((
        Name::new("Lamp"),
        PointLight::default(),
        Transform::from_xyz(0.0, 0.0, -4.0),
    ));
    game.frames(2);
    assert_eq!(game.position("Lamp"), Vec3::new(3.0, 10.0, -4.0));
    assert_eq!(
        game.get::<PointLight>("Lamp").color,
        Color::srgb(0.5, 0.25, 1.0)
    );
}

#[test]
fn a_tweak_that_renames_a_parent_keeps_none_from_its_children() {
    let editor = open(|_| {});
    editor.write(
        TWEAKS_FILE,
        r#"(version: 1, entities: [
(id: "a", target: "Player", name: "Hero"),
(id: "b", target: "Player/Lamp", name: "Torch"),
(id: "c", target: "Hero/Hat", with: ["Paddle"], name: "Helm"),
])"#,
    );
    let mut game = shipped(editor.assets(), |_| {});
    game.world_mut().spawn((
        Name::new("Player"),
        children![Name::new("Lamp"), (Name::new("Hat"), Paddle)],
    ));
    game.frames(1);
    assert_eq!(game.children("Hero"), ["Torch", "Helm"]);
}

#[test]
fn a_child_that_is_saved_as_a_scene_loads_where_and_as_it_is() {
    use bevy::core_pipeline::tonemapping::Tonemapping;
    #[derive(Component)]
    #[require(Transform, Visibility)]
    struct Rig;

    let mut editor = open(|app| {
        let eye = (
            Name::new("Eye"),
            Camera2d,
            Tonemapping::default(),
            Transform::from_xyz(1.0, 0.0, 0.0),
            children![(Name::new("Rig"), Rig)],
        );
        app.world_mut().spawn((
            Transform::from_xyz(100.0, 0.0, 0.0),
            Visibility::Inherited,
            children![eye],
        ));
    });
    editor.act(
        "entity.save_as_scene",
        json!({ "entities": ["Eye"], "path": LEVEL_FILE }),
    );
    let mut game = shipped(editor.assets(), |_| {});
    spawn_file(&mut game, LEVEL_FILE);
    game.frames(1);
    assert_eq!(game.position("Rig"), Vec3::X * 101.0);
    assert_eq!(*game.get::<Tonemapping>("Eye"), Tonemapping::default());
}
