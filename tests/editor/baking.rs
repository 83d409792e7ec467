//! Baking, with a baker of the game's own.

use backstage_runtime::scene::BakedEntity;
use backstage_testing::Harness;
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};

use crate::{common::*, files::spawn_file};

/// Gives its entity as much health as it has floors, more than its parent has, and a child for each.
#[derive(Component, Reflect, Clone, Default, PartialEq)]
#[reflect(Component, Default)]
struct Tower {
    floors: u8,
}

impl Bake for Tower {
    fn bake(&self, baking: &mut Baking) -> Result<(), BakeError> {
        let parent = baking.world().get::<ChildOf>(baking.entity());
        let below = parent
            .and_then(|it| baking.world().get::<Health>(it.parent()))
            .map_or(0.0, |it| it.current);
        baking.insert(Health {
            current: below + f32::from(self.floors),
            ..default()
        });
        for _ in 0..self.floors {
            baking.spawn(Name::new("Floor"));
        }
        if self.floors > 9 {
            Err("it would fall over".into())
        } else {
            Ok(())
        }
    }
}

const TOWERS: &str = r#"
    (id: "top", parent: "base", name: "Top", components: {"Tower": (floors: 1)}),
    (id: "base", name: "Base", components: {"Tower": (floors: 2)}),"#;
pub const STONE: &str = r#"(version: 1, entities: [
    (id: "stone", name: "Stone", components: {"Transform": (scale: (2, 2, 2)), "Health": (current: 5)}),
    (id: "moss", parent: "stone", name: "Moss")])"#;

pub fn scene(records: &str) -> String {
    format!("(version: 1, entities: [{records}])")
}

pub fn towers(app: &mut App) {
    app.register_baker::<Tower>();
    crate::physics::rapier(app);
}

pub fn editing(records: &str) -> Harness {
    let mut editor = open(towers);
    editor.write("stone.prefab.ron", STONE);
    editor.write(LEVEL_FILE, &scene(records));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor
}

pub fn playing(records: &str) -> Harness {
    let mut game = Harness::builder()
        .start_without_editor(|app| _ = app.add_plugins((RuntimePlugins, towers)));
    game.write("stone.prefab.ron", STONE);
    game.write(LEVEL_FILE, &scene(records));
    let root = game.world_mut().load_asset(LEVEL_FILE);
    let root = game.world_mut().spawn(SceneFile(root)).id();
    game.wait_for("the scene", |world| {
        world.get::<SceneFileInstance>(root).is_some()
    });
    game.frames(2);
    game
}

pub fn named(game: &mut Harness, name: &str) -> Vec<Entity> {
    let mut all = game.world_mut().query::<(Entity, &Name)>();
    all.iter(game.world())
        .filter(|it| it.1.as_str() == name)
        .map(|it| it.0)
        .collect()
}

#[test]
fn a_scene_is_baked_parents_first_before_it_is_ready() {
    #[derive(Resource)]
    struct Seen(Vec<u32>);
    let mut game = Harness::builder().start_without_editor(|app| {
        app.add_plugins((RuntimePlugins, towers)).add_observer(
            |_: On<SceneFileReady>, all: Query<&Health>, mut commands: Commands| {
                commands.insert_resource(Seen(all.iter().map(|it| it.current as u32).collect()));
            },
        );
    });
    game.write(LEVEL_FILE, &scene(TOWERS));
    spawn_file(&mut game, LEVEL_FILE);
    game.world_mut().resource_mut::<Seen>().0.sort();
    assert_eq!(game.world().resource::<Seen>().0, [2, 3]);
    game.frames(3);
    assert_eq!(count::<BakedEntity>(&mut game), 3);
}

#[test]
fn the_inspector_previews_the_result_which_follows_edits_and_never_reaches_the_file() {
    let mut editor = editing(TOWERS);
    editor.click("Base");
    assert!(editor.shows("Bakes to 1 component, 2 entities"));
    editor.fill("Floors", "4");
    assert!(editor.shows("Bakes to 1 component, 4 entities"));
    assert_eq!(
        editor.text(),
        scene(TOWERS).replace("floors: 2", "floors: 4")
    );
    editor.fill("Floors", "10");
    assert!(editor.shows("Not baked: it would fall over"));
    assert_eq!(
        (editor.children("Base"), count::<Health>(&mut editor)),
        (vec!["Top".to_owned()], 1)
    );
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.get::<Health>("Base").current, 4.0);

    editor.act("entity.duplicate", json!({ "entities": ["Top"] }));
    assert_eq!(named(&mut editor, "Floor").len(), 6);
    editor.act(
        "entity.remove_component",
        json!({ "entity": "Base", "component": "Tower" }),
    );
    assert_eq!(named(&mut editor, "Floor").len(), 2);
    assert!(
        editor
            .world()
            .get::<Health>(editor.entity("Base"))
            .is_none()
    );
    assert!(
        !editor.text().contains("Floor\"") && !editor.text().contains("Health"),
        "{}",
        editor.text()
    );
}

#[test]
fn stop_brings_back_what_was_baked_once() {
    let mut editor = editing(TOWERS);
    let before = contents(editor.world_mut());
    editor.act("play.start", json!({}));
    let (base, top) = (editor.entity("Base"), editor.entity("Top"));
    editor.world_mut().get_mut::<Tower>(base).unwrap().floors = 5;
    editor.world_mut().despawn(top);
    editor.frames(2);
    assert_eq!(named(&mut editor, "Floor").len(), 5);
    editor.act("play.stop", json!({}));
    assert_same(&contents(editor.world_mut()), &before);
    set_field(&mut editor, "Top", "Tower.floors", json!(3));
    assert_eq!(editor.get::<Health>("Top").current, 5.0);
}

#[test]
fn code_that_is_saved_as_a_scene_keeps_only_its_authoring_data() {
    let mut editor = open(towers);
    editor
        .world_mut()
        .spawn((Name::new("Keep"), Tower { floors: 2 }));
    editor.frames(2);
    let saved = editor.act(
        "entity.save_as_scene",
        json!({ "entities": ["Keep"], "path": "keep.scene.ron" }),
    );
    let text = editor.read("keep.scene.ron");
    assert!(
        saved["left_out"] == json!([])
            && text.contains("floors: 2")
            && !text.contains("Health")
            && !text.contains("Floor\""),
        "{text}"
    );
}

#[test]
fn no_copy_and_no_kept_play_puts_baked_entities_into_the_file() {
    let mut editor = editing(r#"(id: "one", name: "One", components: {"Tower": (floors: 1)})"#);
    let floor = named(&mut editor, "Floor")[0].to_bits();
    let message = refusal(
        &mut editor,
        "entity.spawn",
        json!({ "name": "Lamp", "parent": floor }),
    );
    assert!(message.contains("made by a baker"), "{message}");

    editor
        .world_mut()
        .spawn((Name::new("Coded"), Tower { floors: 2 }));
    editor.frames(2);
    editor.act("entity.duplicate", json!({ "entities": ["Coded"] }));
    editor.act("play.start", json!({}));
    let one = editor.entity("One");
    editor.world_mut().get_mut::<Tower>(one).unwrap().floors = 3;
    editor.frames(2);
    let mut all = named(&mut editor, "Floor");
    all.push(one);
    let all = Vec::from_iter(all.iter().map(|it| it.to_bits()));
    editor.act("play.keep_after_stop", json!({ "entities": all }));
    editor.act("play.stop", json!({}));
    let text = editor.text();
    assert!(
        text.contains("floors: 3") && text.contains("floors: 2"),
        "{text}"
    );
    assert!(
        !text.contains("Floor") && !text.contains("Health"),
        "{text}"
    );
}
