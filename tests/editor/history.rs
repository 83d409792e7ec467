//! Undo and redo.

use backstage_testing::Harness;
use bevy::{ecs::lifecycle::HookContext, ecs::world::DeferredWorld, prelude::*};
use bevy_backstage::{json, prelude::*};
use serde_json::Value;

use crate::common::*;

pub fn random_edit(editor: &mut Harness, random: &mut fastrand::Rng) {
    let world = editor.world_mut();
    let mut named: Vec<_> = world
        .query::<(Entity, &Name)>()
        .iter(world)
        .map(|(it, name)| (name.to_string(), it))
        .collect();
    named.sort();
    let mut any = || random.choice(&named).map(|(_, it)| it.to_bits());
    let (entity, other) = (any(), any());
    let (number, parent) = (random.i32(1..9), other.filter(|_| random.bool()));
    let component = random.choice(["Health", "Walker", "PointLight", "Transform"]);
    let (id, params) = match random.u8(..11) {
        0 => (
            "entity.spawn",
            json!({ "name": format!("N{}", random.u32(..)), "parent": parent }),
        ),
        1 => ("create.sphere", Value::Null),
        2 => ("entity.delete", json!({ "entities": [entity] })),
        3 => ("entity.duplicate", json!({ "entities": [entity, other] })),
        4 | 5 => (
            "entity.reparent",
            json!({ "entity": entity, "parent": parent, "index": number % 3 }),
        ),
        6 => (
            "entity.rename",
            json!({ "entity": entity, "name": format!("\"名\" {}", random.u32(..)) }),
        ),
        7 => (
            "entity.set",
            json!({ "entity": entity, "component": "Transform", "path": "translation.y", "value": number }),
        ),
        8 => (
            "entity.add_component",
            json!({ "entity": entity, "component": component }),
        ),
        9 => (
            "entity.remove_component",
            json!({ "entity": entity, "component": component }),
        ),
        _ => ("edit.undo", Value::Null),
    };
    // Many of these are refused, which must leave no trace either.
    let _ = world.run_action(id, params);
    if random.bool() {
        editor.frames(1);
    }
}

#[test]
fn any_edits_undone_give_back_the_first_world_and_file_and_redone_the_last() {
    let mut editor = Harness::new(|app| {
        let parent = cube(app, "By code", Transform::from_xyz(1.0, 0.0, 0.0));
        app.world_mut()
            .spawn((Name::new("Child"), Transform::default(), ChildOf(parent)));
    });
    editor.write(LEVEL_FILE, LEVEL);
    for seed in 0..40 {
        editor.act("scene.open", json!({ "path": LEVEL_FILE }));
        let first = contents(editor.world_mut());
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..20 {
            random_edit(&mut editor, &mut random);
        }
        editor.frames(1);
        let (last, last_text, steps) =
            (contents(editor.world_mut()), editor.text(), editor.steps());
        backstage_runtime::scene::SceneText::parse(&last_text).unwrap();
        for (action, world, text) in [
            ("edit.undo", &first, LEVEL),
            ("edit.redo", &last, &last_text),
            ("edit.undo", &first, LEVEL),
        ] {
            for _ in 0..steps {
                editor.world_mut().run_action(action, Value::Null).unwrap();
            }
            editor.frames(1);
            assert_eq!(editor.text(), text, "seed {seed}, {action}");
            assert_same(&contents(editor.world_mut()), world);
        }
    }
}

#[test]
fn after_any_edits_the_records_spawn_the_world_that_is_shown() {
    let mut editor = Harness::new(|_| {});
    editor.write(LEVEL_FILE, LEVEL);
    let outline = |editor: &mut Harness| {
        let mut all = contents(editor.world_mut());
        // Assets are made anew, and what a component requires is added anew.
        all.retain(|key, _| {
            ["Transform", "Health", "Walker", "Name"]
                .iter()
                .any(|it| key.ends_with(it))
                || key.ends_with(char::is_numeric)
        });
        all
    };
    for seed in 100..130 {
        editor.act("scene.open", json!({ "path": LEVEL_FILE }));
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..20 {
            random_edit(&mut editor, &mut random);
        }
        let shown = outline(&mut editor);
        editor.act("scene.reset", Value::Null);
        assert_same(&outline(&mut editor), &shown);
    }
}

#[test]
fn the_keys_undo_and_redo_and_undoing_to_the_save_clears_the_mark() {
    let mut editor = open_level();
    editor.click("Door");
    editor.ctrl(KeyCode::KeyD);
    assert_eq!(editor.selected(), ["Door 2"]);
    assert!(editor.shows("Unsaved"));
    editor.press(KeyCode::Delete);
    assert_eq!(editor.try_entity("Door 2"), None);

    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.selected(), ["Door 2"]);
    editor.ctrl(KeyCode::KeyZ);
    assert!(editor.try_entity("Door 2").is_none() && !editor.shows("Unsaved"));
    editor.ctrl(KeyCode::KeyY);
    assert!(editor.try_entity("Door 2").is_some());
    editor.holding(KeyCode::ShiftLeft, |editor| editor.ctrl(KeyCode::KeyZ));
    assert!(editor.try_entity("Door 2").is_none() && editor.shows("Unsaved"));
}

#[test]
fn a_deleted_entity_returns_with_its_id_and_with_what_cannot_be_copied() {
    #[derive(Component)]
    struct Secret(String);
    let mut editor = open(|app| {
        app.world_mut()
            .spawn((Name::new("Safe"), Secret("1234".into())));
    });
    let safe = editor.entity("Safe");
    editor.act("entity.delete", json!({ "entities": ["Safe"] }));
    assert_eq!(
        editor
            .world_mut()
            .query::<&Secret>()
            .iter(editor.world())
            .count(),
        0
    );
    assert!(
        editor
            .world_mut()
            .run_action("selection.set", json!({ "entities": [safe.to_bits()] }))
            .is_err()
    );
    editor.act("edit.undo", Value::Null);
    assert_eq!(
        (
            editor.entity("Safe"),
            editor.get::<Secret>("Safe").0.as_str()
        ),
        (safe, "1234")
    );
}

#[test]
fn an_immutable_component_is_reinserted_so_that_its_hook_runs() {
    #[derive(Component, Reflect, Clone)]
    #[reflect(Component, no_auto_register)]
    #[component(immutable, on_insert = note_team)]
    struct Team(u8);
    #[derive(Resource, Default)]
    struct Seen(Vec<u8>);
    fn note_team(mut world: DeferredWorld, context: HookContext) {
        let team = world.get::<Team>(context.entity).unwrap().0;
        world.resource_mut::<Seen>().0.push(team);
    }
    let mut editor = open(|app| {
        app.register_type::<Team>()
            .init_resource::<Seen>()
            .world_mut()
            .spawn((Name::new("Unit"), Team(1)));
    });
    editor.click("Unit");
    editor.fill("Team", "2");
    editor.fill("Team", "2");
    assert_eq!(editor.world().resource::<Seen>().0.last(), Some(&2));
    editor.ctrl(KeyCode::KeyZ);
    assert_eq!(editor.world().resource::<Seen>().0.last(), Some(&1));
    assert_eq!(editor.get::<Team>("Unit").0, 1);
}

#[test]
fn a_ui_root_is_laid_out_again_after_a_delete_or_a_reparent_is_undone() {
    let mut editor = open(|app| {
        let world = app.world_mut();
        let sized = |side: f32| Node {
            width: px(side),
            height: px(side),
            ..default()
        };
        world.spawn((Name::new("Frame"), sized(10.0)));
        world.spawn((
            Name::new("Panel"),
            sized(100.0),
            children![(Name::new("Label"), Text::new("Score"))],
        ));
    });
    let sizes =
        |editor: &Harness| ["Panel", "Label"].map(|it| editor.get::<ComputedNode>(it).size());
    let before = sizes(&editor);
    for (action, params) in [
        ("entity.delete", json!({ "entities": ["Panel"] })),
        (
            "entity.reparent",
            json!({ "entity": "Panel", "parent": "Frame" }),
        ),
    ] {
        editor.act(action, params);
        editor.act("edit.undo", Value::Null);
        assert_eq!(sizes(&editor), before, "{action}");
    }
}

#[test]
fn undoing_a_delete_puts_the_entity_back_in_its_place_in_a_games_own_relationship() {
    #[derive(Component)]
    #[relationship(relationship_target = Stops)]
    struct StopOf(Entity);
    #[derive(Component, Reflect)]
    #[relationship_target(relationship = StopOf)]
    struct Stops {
        all: Vec<Entity>,
    }
    let mut editor = open(|app| {
        let route = app.world_mut().spawn(Name::new("Route")).id();
        for name in ["A", "B", "C", "D"] {
            app.world_mut().spawn((Name::new(name), StopOf(route)));
        }
    });
    let before = editor.get::<Stops>("Route").all.clone();
    editor.act("entity.delete", json!({ "entities": ["A", "C"] }));
    editor.act("edit.undo", json!({}));
    assert_eq!(editor.get::<Stops>("Route").all, before);
}
