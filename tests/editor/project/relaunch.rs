//! A Play that goes on in the next process.

use backstage_core::{session::Session, state::Mode};
use bevy_backstage::prelude::*;

use super::*;

#[derive(States, Reflect, Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Room {
    #[default]
    Hall,
    Cellar,
}

#[derive(Resource, Reflect, Default)]
#[reflect(Resource, Default)]
struct Tally(u32);

/// Without reflection, as in a jam game.
#[derive(Component)]
struct Brick;

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Pilgrim;

/// The game, in a version whose archer has so much health, and which has a light for each ten of that.
fn version(health: f32) -> impl FnOnce(&mut App) {
    move |app| {
        app.add_plugins(game)
            .init_state::<Room>()
            .register_type_mutable_state::<Room>()
            .init_resource::<Tally>();
        app.add_systems(
            OnEnter(Room::Cellar),
            |mut commands: Commands, assets: Res<AssetServer>| {
                commands.spawn(SceneFile(assets.load("cellar.scene.ron")));
            },
        );
        let world = app.world_mut();
        world.spawn((
            Name::new("Archer"),
            Health {
                current: health,
                ..default()
            },
            Transform::IDENTITY,
        ));
        world.spawn((Pilgrim, Transform::IDENTITY));
        world.spawn_batch((0..health as u8 / 10).map(|_| PointLight::default()));
        world.spawn_batch((0..5).map(|it| (Brick, Transform::from_xyz(it as f32, 0.0, 0.0))));
    }
}

fn start(folder: &Folder) -> Harness {
    folder.write("assets/level.scene.ron", LEVEL);
    folder.write("assets/cellar.scene.ron", r#"(version: 1, entities: [(id: "rat", name: "Rat", components: {"Health": ()}), (id: "key", name: "Key")])"#);
    Harness::builder()
        .in_folder(folder.0.path())
        .start(version(10.0))
}

fn relaunch(mut old: Harness, folder: &Folder, mode: (EditorState, PlayState)) -> Harness {
    let session = backstage_play::hand_over(old.world_mut(), true).unwrap();
    drop(old);
    let mut new = Harness::builder().in_folder(folder.0.path()).start(|app| {
        version(20.0)(app.insert_resource(Session::read(&session).unwrap()));
    });
    new.wait_for("the Play", |world| {
        world.resource::<Tally>().0 == 7 && (Mode::of(world).editor, Mode::of(world).play) == mode
    });
    new
}

fn bricks(editor: &mut Harness) -> Vec<(Entity, i32)> {
    let mut all = editor
        .world_mut()
        .query_filtered::<(Entity, &Transform), With<Brick>>();
    let mut found = Vec::from_iter(
        all.iter(editor.world())
            .map(|it| (it.0, it.1.translation.x as i32)),
    );
    found.sort_by_key(|it| it.1);
    found
}

#[test]
fn a_play_goes_on_with_its_components_resources_and_states_and_can_still_be_stopped() {
    let folder = Folder::empty();
    let mut editor = start(&folder);
    editor.press(KeyCode::F1);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    set_field(&mut editor, "Door", "Transform.translation.z", json!(-7));
    editor.act("play.start", json!({}));
    editor
        .insert_resource(Tally(7))
        .insert_resource(NextState::Pending(Room::Cellar));
    editor.wait_for("the cellar", |world| {
        world.query::<&Health>().iter(world).count() == 3
    });
    let [hero, archer, lamp, rat, key] =
        ["Hero", "Archer", "Lamp", "Rat", "Key"].map(|it| editor.entity(it));
    let (all, arrow) = (
        bricks(&mut editor),
        cube(&mut editor, "Arrow", Transform::from_xyz(1.0, 2.0, 3.0)),
    );
    let world = editor.world_mut();
    world.entity_mut(arrow).insert((
        ChildOf(archer),
        Watches {
            target: rat,
            others: vec![hero],
        },
    ));
    world
        .entity_mut(archer)
        .insert(Transform::from_xyz(-4.0, 0.0, 0.0));
    world.entity_mut(hero).remove::<Health>();
    world
        .entity_mut(all[0].0)
        .insert(Transform::from_xyz(9.0, 0.0, 0.0));
    world.get_mut::<Health>(rat).unwrap().current = 3.0;
    world.spawn((Brick, Name::new("Loose brick")));
    [lamp, key, all[2].0]
        .into_iter()
        .for_each(|it| _ = world.despawn(it));
    editor.act("play.pause", json!({}));
    let walked = editor.get::<Transform>("Hero").translation;

    let mut editor = relaunch(editor, &folder, (EditorState::Open, PlayState::Paused));
    // The resources arrive with the new entities, a step before the values of the others.
    editor.frames(6);
    assert_eq!(**editor.world().resource::<State<Room>>(), Room::Cellar);
    assert_eq!(
        (editor.position("Hero"), editor.position("Archer/Arrow")),
        (walked, Vec3::new(-3.0, 2.0, 3.0))
    );
    assert_eq!(
        editor.get::<Watches>("Arrow"),
        &Watches {
            target: editor.entity("Rat"),
            others: vec![editor.entity("Hero")]
        }
    );
    assert!(
        editor
            .world()
            .resource::<Assets<Mesh>>()
            .contains(editor.get::<Mesh3d>("Arrow"))
    );
    // What the Play had left alone is as the new code makes it.
    assert_eq!(
        [
            editor.get::<Health>("Rat").current,
            editor.get::<Health>("Archer").current
        ],
        [3.0, 20.0]
    );
    assert!(
        editor
            .world()
            .get::<Health>(editor.entity("Hero"))
            .is_none()
    );
    assert_eq!(
        ["Lamp", "Key", "Loose brick"].map(|it| editor.try_entity(it)),
        [None; 3]
    );
    assert_eq!(
        Vec::from_iter(bricks(&mut editor).iter().map(|it| it.1)),
        [1, 3, 4, 9]
    );
    assert!(editor.shows("did not bring back all of the Play"));

    editor.act("play.stop", json!({}));
    assert_eq!(
        (
            editor.position("Hero").x,
            editor.position("Door").z,
            bricks(&mut editor).len()
        ),
        (0.0, -7.0, 5)
    );
    assert!(
        editor.shows("Unsaved")
            && editor.try_entity("Arrow").is_none()
            && editor.try_entity("Lamp").is_some()
    );
}

#[test]
fn a_game_that_ran_with_the_editor_closed_goes_on_so() {
    let folder = Folder::empty();
    let mut editor = start(&folder);
    let gone = bricks(&mut editor)[1].0;
    editor.insert_resource(Tally(7)).world_mut().despawn(gone);
    let walkers = |editor: &mut Harness| {
        let mut all = editor
            .world_mut()
            .query_filtered::<(Entity, Has<Health>), With<Pilgrim>>();
        Vec::from_iter(all.iter(editor.world()))
    };
    let walker = walkers(&mut editor)[0].0;
    editor
        .world_mut()
        .entity_mut(walker)
        .insert(Health::default());
    let mut editor = relaunch(editor, &folder, (EditorState::Closed, PlayState::Playing));
    assert!(matches!(walkers(&mut editor)[..], [(_, true)]));
    let mut lights = editor.world_mut().query::<&PointLight>();
    assert_eq!(lights.iter(editor.world()).count(), 2);
    assert_eq!(
        Vec::from_iter(bricks(&mut editor).iter().map(|it| it.1)),
        [0, 2, 3, 4]
    );
    assert!(!Mode::of(editor.world()).has_checkpoint);
}
