//! A runtime-only field reaches no file.

use backstage_core::preferences::{PreferencesAppExt, save_preferences};

use super::*;

/// What the tests put into runtime-only fields, and then look for in every file.
const SECRET: u32 = 987_654;

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
struct Slot(u8, #[reflect(@RuntimeOnly)] u32);

#[derive(Reflect, Clone, Debug, Default, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Angry {
        level: u8,
        #[reflect(@RuntimeOnly)]
        since: u32,
    },
}

#[derive(Component, Resource, Reflect, Clone, Debug, Default, PartialEq)]
#[reflect(Component, Resource, Default)]
struct Mind {
    wit: u8,
    #[reflect(@RuntimeOnly)]
    thoughts: u32,
    #[reflect(@RuntimeOnly)]
    target: Option<Entity>,
    slots: Vec<Slot>,
    mood: Mood,
}

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default, @RuntimeOnly)]
struct Cache(u32);

#[derive(Resource, Reflect, Default)]
struct Habits {
    #[reflect(@RuntimeOnly)]
    streak: u32,
    slots: Vec<Slot>,
}

fn busy_mind() -> Mind {
    let mood = Mood::Angry {
        level: 2,
        since: SECRET,
    };
    Mind {
        wit: 1,
        thoughts: SECRET,
        target: None,
        slots: vec![Slot(3, SECRET)],
        mood,
    }
}

#[test]
fn editing_one_is_a_step_that_leaves_the_scene_saved_and_loading_ignores_an_old_value() {
    let mut editor = open(|_| {});
    let level = LEVEL.replace(r#""Walker": (),"#, r#""Mind": (wit: 1, thoughts: 5),"#);
    editor.write(LEVEL_FILE, &level);
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    make_tall(&mut editor);
    editor.click("Hero");
    assert_eq!(value_of(&editor, "Thoughts"), "0");
    editor.fill("Thoughts", &SECRET.to_string());
    // No file could refer to it.
    pick(&mut editor, "Target", "camera");
    assert_eq!(
        (
            editor.get::<Mind>("Hero").thoughts,
            editor.steps(),
            editor.text()
        ),
        (SECRET, 2, level)
    );
    let hero = editor.entity("Hero");
    assert!(
        !editor.shows("Unsaved")
            && backstage_undo::drifted_components(editor.world_mut(), hero).is_empty()
    );
    editor.fill("Wit", "7");
    assert!(editor.text().contains("wit: 7") && !editor.text().contains("target"));
}

#[test]
fn no_route_to_a_file_takes_one_along() {
    let mut editor = open(|app| {
        app.insert_resource(busy_mind())
            .add_preferences::<Habits>("Habits");
        for name in ["Sage", "Monk", "Hermit"] {
            app.world_mut().spawn((
                Name::new(name),
                Transform::default(),
                busy_mind(),
                Cache(SECRET),
            ));
        }
    });
    let whole = json!({ "wit": 9, "thoughts": SECRET, "slots": [[4, SECRET]], "mood": { "Angry": { "level": 5, "since": SECRET } } });
    let folder = editor.assets().parent().unwrap().to_owned();
    editor.act("entity.duplicate", json!({ "entities": ["Sage"] }));
    editor.act("scene.set_resource", json!({ "resource": "Mind" }));
    editor.act(
        "entity.spawn",
        json!({ "name": "Pupil", "components": { "Transform": {}, "Mind": whole } }),
    );
    editor.act("scene.save", json!({ "path": "minds.scene.ron" }));
    editor.act("scene.export", json!({ "path": "minds.scn.ron" }));
    editor.act(
        "prefab.create",
        json!({ "entities": ["Pupil"], "path": "pupil.prefab.ron" }),
    );
    let text = editor.text();
    editor.act("entity.set", json!({ "entity": "Pupil", "component": "Mind", "path": "slots", "value": [[4, SECRET + 1]] }));
    assert_eq!(editor.text(), text, "that is no override");
    for name in ["Monk", "Hermit"] {
        editor.act(
            "entity.set",
            json!({ "entity": name, "component": "Mind", "value": { "thoughts": 0 } }),
        );
        editor.act(
            "entity.set",
            json!({ "entity": name, "component": "Mind", "value": whole }),
        );
    }
    editor.insert_resource(Habits {
        streak: SECRET,
        slots: vec![Slot(1, SECRET)],
    });
    editor.frames(1);
    save_preferences(editor.world_mut());
    assert!(walk(&folder).iter().any(|it| it.contains("Habits")));
    select(&mut editor, &["Monk"]);
    editor.act("tweak.save", json!({}));
    editor.act("scene.save", json!({}));
    editor.wait_for("the journal", |_| {
        let journal = walk(&folder.join(".backstage"));
        journal
            .iter()
            .any(|it| it.contains("Hermit") && it.contains("Angry"))
    });
    for text in walk(&folder) {
        assert!(!text.contains(&SECRET.to_string()), "{text}");
    }

    let mut game = shipped(editor.assets(), |_| {});
    let scene = game
        .world()
        .resource::<AssetServer>()
        .load("minds.scene.ron");
    game.world_mut().spawn(SceneFile(scene));
    game.wait_for("the scene", |world| {
        world.query::<&Mind>().iter(world).count() == 2
    });
    let expected = Mind {
        wit: 9,
        slots: vec![Slot(4, 0)],
        mood: Mood::Angry { level: 5, since: 0 },
        ..default()
    };
    assert_eq!(
        (game.get::<Mind>("Pupil").clone(), problems(&mut game)),
        (expected, Vec::new())
    );
}

/// The text of every file below a folder.
fn walk(folder: &std::path::Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let texts = entries.flat_map(|it| match std::fs::read(it.path()) {
        Ok(bytes) => vec![String::from_utf8_lossy(&bytes).into_owned()],
        Err(_) => walk(&it.path()),
    });
    texts.collect()
}
