//! The contract of `run_action`.

use backstage_core::{action::Actions, selection::Selection};
use backstage_testing::Harness;
use backstage_undo::{Documents, History};
use bevy::prelude::*;
use bevy_backstage::{json, prelude::*};
use serde_json::Value;

use crate::common::*;

#[test]
fn actions_work_while_the_editor_is_closed_and_are_done_on_return() {
    let mut editor = Harness::new(game);
    let world = editor.world_mut();
    let components = json!({ "Transform": { "translation": [1, 2, 3] }, "editor::common::Health": { "current": 5 } });
    let made = world
        .run_action(
            "entity.spawn",
            json!({ "name": "Box", "components": components }),
        )
        .unwrap();
    let entity = Entity::from_bits(made["entity"].as_u64().unwrap());
    assert_eq!(world.get(entity), Some(&Transform::from_xyz(1.0, 2.0, 3.0)));
    assert!(world.get::<ChildOf>(entity).is_none());

    for (name, value) in [
        (&made["entity"], 6.0),
        (&made["id"], 7.0),
        (&json!("Box"), 8.0),
    ] {
        let params =
            json!({ "entity": name, "component": "Health", "path": "current", "value": value });
        world.run_action("entity.set", params).unwrap();
        assert_eq!(world.get::<Health>(entity).unwrap().current, value);
    }
    world.run_action("edit.undo", Value::Null).unwrap();
    assert_eq!(world.get::<Health>(entity).unwrap().current, 7.0);
    editor.frames(3);
    assert_eq!(editor.mode(), (EditorState::Closed, PlayState::Playing));
}

#[test]
fn values_are_json_as_bevy_reflection_writes_it() {
    let mut editor = open_level();
    let mut set = |entity, component, path, value| {
        editor.act(
            "entity.set",
            json!({ "entity": entity, "component": component, "path": path, "value": value }),
        );
    };
    let whole = json!({ "translation": [1, 2, 3], "rotation": [0, 0, 2, 0], "scale": [2, 2, 2] });
    set("Door", "Transform", "", whole);
    set("Door", "Visibility", "", json!("Hidden"));
    set(
        "Lamp",
        "PointLight",
        "color",
        json!({ "Srgba": { "red": 1, "green": 0, "blue": 0, "alpha": 1 } }),
    );
    set("Door", "Name", "", json!("Gate"));

    assert_eq!(
        editor.get::<Transform>("Gate").rotation,
        Quat::from_xyzw(0.0, 0.0, 1.0, 0.0)
    );
    assert_eq!(editor.get::<Visibility>("Gate"), Visibility::Hidden);
    assert_eq!(
        editor.get::<PointLight>("Hero/Lamp").color,
        Color::srgb(1.0, 0.0, 0.0)
    );
    assert_eq!(editor.get::<Name>("door0001"), &Name::new("Gate"));
}

#[test]
fn a_bad_action_or_parameter_is_explained_and_changes_nothing() {
    let mut editor = open_level();
    editor.write("broken.scene.ron", "(version: 1,\n entities: [(id: )])");
    editor.write("broken.glb", "glTF");
    assert!(refusal(&mut editor, "edit.undo", json!({})).contains("nothing to undo"));
    editor.act("selection.set", json!({ "entities": ["Door"] }));
    let stale = editor.world_mut().spawn_empty().id();
    editor.world_mut().despawn(stale);
    let window = editor.window().to_bits();
    let before = contents(editor.world_mut());
    let set = |component, path, value| json!({ "entity": "Hero", "component": component, "path": path, "value": value });

    for (id, params, expected) in [
        ("play.strat", json!({}), "did you mean `play.start`"),
        ("edit.redo", json!([1]), "nothing to redo"),
        ("play.stop", json!({}), "cannot run now"),
        ("play.step", json!({ "frames": -1 }), "`frames`"),
        ("scene.reset", json!([1]), "expected a JSON object"),
        ("entity.spawn", json!({}), "missing field `name`"),
        (
            "entity.spawn",
            json!({ "name": "A", "parnet": 1 }),
            "unknown field `parnet`",
        ),
        (
            "entity.spawn",
            json!({ "name": "A", "parent": "Nobody" }),
            "`Nobody`",
        ),
        (
            "entity.spawn",
            json!({ "name": "A", "components": { "Helth": {} } }),
            "did you mean `Health`",
        ),
        (
            "entity.spawn",
            json!({ "name": "A", "components": { "Walker": {}, "GlobalTransform": {} } }),
            "computed",
        ),
        (
            "entity.set",
            set("Health", "curent", json!(1)),
            "are: current, regenerates",
        ),
        (
            "entity.set",
            set("Health", "", json!({ "current": 1, "regenerates": 2 })),
            "`Health regenerates`",
        ),
        (
            "entity.set",
            set("Health", "current", json!(1e300)),
            "too large",
        ),
        (
            "entity.set",
            set("Transform", "rotation", json!([0, 0, 0, 0])),
            "cannot be zero",
        ),
        ("entity.set", set("Transform", "[[", json!(1)), "no field"),
        ("entity.set", set("Visibility", "", json!("Gone")), "Gone"),
        (
            "entity.set",
            set("PointLight", "range", json!(1)),
            "Hero has no `PointLight`",
        ),
        (
            "entity.set",
            json!({ "entity": "Hero", "component": "Health", "path": "" }),
            "`value`",
        ),
        (
            "entity.delete",
            json!({ "entities": ["Door", stale.to_bits()] }),
            "no entity has the bits",
        ),
        (
            "entity.delete",
            json!({ "entities": ["Door", window] }),
            "window",
        ),
        (
            "entity.duplicate",
            json!({ "entities": [true] }),
            "an entity",
        ),
        (
            "entity.reparent",
            json!({ "entity": "Hero", "parent": "Lamp" }),
            "inside itself",
        ),
        (
            "entity.reparent",
            json!({ "entity": "Hero" }),
            "missing field `parent`",
        ),
        (
            "entity.remove_component",
            json!({ "entity": "Lamp", "component": "Transform" }),
            "requires",
        ),
        (
            "selection.set",
            json!({ "entities": ["Hero", "Nobody"] }),
            "`Nobody`",
        ),
        (
            "scene.open",
            json!({ "path": "missing.scene.ron" }),
            "cannot open `missing.scene.ron`",
        ),
        ("scene.open", json!({ "path": "broken.scene.ron" }), "2"),
        (
            "scene.open",
            json!({ "path": "../level.scene.ron" }),
            "out of the asset folder",
        ),
        (
            "scene.save",
            json!({ "path": "/tmp/level.scene.ron" }),
            "relative",
        ),
        ("scene.save", json!({ "path": "broken.glb" }), "must end in"),
        ("asset.place", json!({ "path": "broken.glb" }), "cut short"),
    ] {
        let error = editor
            .world_mut()
            .run_action(id, params.clone())
            .expect_err(id)
            .to_string();
        assert!(error.contains(expected), "{id} {params}: {error}");
        editor.frames(1);
        assert_same(&contents(editor.world_mut()), &before);
        assert_eq!(
            (editor.steps(), editor.text().as_str()),
            (0, LEVEL),
            "{id} {params}"
        );
        assert_eq!(editor.selected(), ["Door"], "{id} {params}");
    }
}

/// Values for those of an action's required parameters that are common, so that it gets to work.
fn required_params(world: &World, id: &str) -> Value {
    let selected = Selection::primary(world).map(Entity::to_bits);
    let known = json!({
        "entity": selected.map_or(json!("Door"), Value::from),
        "entities": ["Hero", "Door"],
        "parent": "Hero",
        "component": if id.contains("add") { "Walker" } else { "Health" },
        "resource": "ClearColor",
        "name": "Other",
        "tag": "enemy",
        "value": {},
    });
    let schema = world.resource::<Actions>().get(id).unwrap().parameters();
    let required = schema.get("required").and_then(Value::as_array);
    let names = required.into_iter().flatten().filter_map(Value::as_str);
    Value::Object(
        names
            .filter_map(|it| Some((it.to_owned(), known.get(it)?.clone())))
            .collect(),
    )
}

#[test]
fn every_action_answers_with_nothing_one_and_all_selected_in_each_play_state() {
    let mut editor = open_level();
    let running = backstage_remote::RunFolder(editor.assets().with_file_name("running"));
    editor.insert_resource(running);
    let actions = editor.world().resource::<Actions>().iter();
    let ids: Vec<String> = actions
        .map(|it| it.id().to_owned())
        .filter(|it| it != "editor.quit" && it != "editor.restart")
        .collect();
    // Opening the level and starting a Play take most of the time, and most actions disturb neither.
    let standing = |world: &World| {
        let documents = world.resource::<Documents>();
        (
            world.resource::<History>().steps(),
            (documents.active(), documents.iter().count()),
            *world.resource::<State<PlayState>>().get(),
        )
    };
    for state in ["scene.reset", "play.start", "play.step"] {
        for selection in ["selection.clear", "create.cube", "selection.all"] {
            let mut prepared: Option<(_, Vec<Entity>)> = None;
            for id in &ids {
                let (_, selected) = match prepared.take() {
                    Some(it) if it.0 == standing(editor.world()) => prepared.insert(it),
                    _ => {
                        editor.write(LEVEL_FILE, LEVEL);
                        let world = editor.world_mut();
                        let _ = world.run_action("play.stop", Value::Null);
                        let level = json!({ "path": LEVEL_FILE });
                        world.run_action("scene.open", level).unwrap();
                        let _ = world.run_action(state, Value::Null);
                        world.run_action(selection, Value::Null).unwrap();
                        editor.frames(2);
                        let selected = Selection::entities(editor.world()).collect();
                        prepared.insert((standing(editor.world()), selected))
                    }
                };
                let world = editor.world_mut();
                Selection::set(world, selected.iter().copied());
                let params = required_params(world, id);
                let result = world.run_action(id, params);
                assert!(!matches!(result, Err(ActionError::Unknown { .. })), "{id}");
                editor.frames(1);
                // These bring other entities in the place of the selected ones.
                if id.starts_with("scene.") || id.starts_with("play.") {
                    prepared = None;
                }
            }
        }
    }
}

/// Set `BACKSTAGE_WRITE_DOCS=1` to have this write the table instead.
#[test]
fn the_manual_lists_every_action_as_it_is_declared() {
    let editor = Harness::new(crate::physics::rapier);
    let mut actions: Vec<_> = editor.world().resource::<Actions>().iter().collect();
    actions.sort_by_key(|it| it.id());
    let mut table = "| Action | Parameters | Keys | What it does |\n|---|---|---|---|\n".to_owned();
    for action in actions {
        let schema = action.parameters().to_value();
        let is_required = |name: &String| {
            schema["required"]
                .as_array()
                .is_some_and(|it| it.contains(&json!(name)))
        };
        let names = schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|it| it.keys());
        let names: Vec<_> = names
            .map(|it| {
                if is_required(it) {
                    format!("`{it}`")
                } else {
                    format!("[`{it}`]")
                }
            })
            .collect();
        assert!(
            !action.help().is_empty(),
            "{} has no description",
            action.id()
        );
        table += &format!(
            "| `{}` | {} | {} | {} |\n",
            action.id(),
            names.join(", "),
            action.shortcuts().join(", "),
            action.help()
        );
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/actions.md");
    let manual = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let prose = manual.split("| Action | Parameters | Keys").next().unwrap();
    if std::env::var_os("BACKSTAGE_WRITE_DOCS").is_some() {
        std::fs::write(path, format!("{prose}{table}")).unwrap();
    } else {
        assert_eq!(&manual[prose.len()..], table);
    }
}
