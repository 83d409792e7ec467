//! The engine's own components in the inspector.

use backstage_runtime::scene::ComponentType;
use bevy::reflect::ReflectRef;

use super::*;

#[test]
fn every_component_that_can_be_added_is_shown_and_undone() {
    let mut editor = open(|_| {});
    let mut kinds = ComponentType::all(editor.world());
    kinds.retain(|it| !it.is_derived() && it.default_value(editor.world()).is_some());
    assert!(kinds.len() > 100);
    editor.act("create.empty", json!({}));
    let (before, empty) = (
        contents(editor.world_mut()),
        editor.entity("Empty").to_bits(),
    );
    for kind in kinds {
        // So that a failure shows which it was.
        println!("{}", kind.full_name());
        let params = json!({ "entity": empty, "component": kind.full_name() });
        if editor
            .world_mut()
            .run_action("entity.add_component", params)
            .is_ok()
        {
            editor.frames(1);
            editor
                .world_mut()
                .run_action("edit.undo", json!({}))
                .unwrap();
            // What a baker made is taken back in the next frame.
            let entity = Entity::from_bits(empty);
            if backstage_scene::BakeResult::of(editor.world(), entity, kind.type_id()).is_some() {
                editor.frames(1);
            }
            assert_same(&contents(editor.world_mut()), &before);
        }
    }
}

/// The paths of all numbers in a value.
fn numbers_in(value: &dyn PartialReflect, path: &str) -> Vec<String> {
    let below = |step: String, part| numbers_in(part, &format!("{path}{step}"));
    match value.reflect_ref() {
        ReflectRef::Struct(it) => it
            .iter_fields()
            .enumerate()
            .flat_map(|(at, part)| below(format!(".{}", it.name_at(at).unwrap()), part))
            .collect(),
        ReflectRef::TupleStruct(it) => it
            .iter_fields()
            .enumerate()
            .flat_map(|(at, part)| below(format!(".{at}"), part))
            .collect(),
        ReflectRef::List(it) => it
            .iter()
            .enumerate()
            .flat_map(|(at, part)| below(format!("[{at}]"), part))
            .collect(),
        ReflectRef::Enum(it) => {
            let step = |at: usize| {
                it.name_at(at)
                    .map_or_else(|| format!(".{at}"), |name| format!(".{name}"))
            };
            it.iter_fields()
                .enumerate()
                .flat_map(|(at, part)| below(step(at), part.value()))
                .collect()
        }
        _ if value.represents::<f32>()
            || value.represents::<u32>()
            || value.represents::<usize>() =>
        {
            vec![path.to_owned()]
        }
        _ => Vec::new(),
    }
}

#[test]
fn no_number_of_a_camera_light_sprite_or_text_can_be_set_to_crash_the_engine() {
    let start = || {
        Harness::new(|app| {
            let world = app.add_plugins(game).world_mut();
            world.spawn((
                Name::new("Flat camera"),
                Camera2d,
                Camera {
                    order: 1,
                    ..default()
                },
            ));
            world.spawn((
                Name::new("Sun"),
                DirectionalLight {
                    shadows_enabled: true,
                    ..default()
                },
            ));
            world.spawn((
                Name::new("Bulb"),
                PointLight {
                    shadows_enabled: true,
                    ..default()
                },
            ));
            world.spawn((
                Name::new("Spot"),
                SpotLight {
                    shadows_enabled: true,
                    ..default()
                },
            ));
            world.spawn((Name::new("Sprite"), Sprite::sized(Vec2::ONE)));
            world.spawn((Name::new("Sign"), Text2d::new("A")));
            world.spawn((Name::new("Label"), Text::new("A")));
        })
    };
    let (mut editor, mut crashes) = (start(), Vec::new());
    for name in [
        "Camera",
        "Flat camera",
        "Sun",
        "Bulb",
        "Spot",
        "Sprite",
        "Sign",
        "Label",
    ] {
        for kind in ComponentType::all(editor.world())
            .into_iter()
            .filter(|it| !it.is_derived())
        {
            let value = kind.get(editor.world(), editor.entity(name));
            let paths = value.map_or_else(Vec::new, |it| numbers_in(it.as_partial_reflect(), ""));
            for (path, number) in paths
                .iter()
                .flat_map(|path| [0, -1, 1_000_000].map(|it| (path, it)))
            {
                let params = json!({ "entity": name, "component": kind.full_name(), "path": path, "value": number });
                if editor
                    .world_mut()
                    .run_action("entity.set", params.clone())
                    .is_err()
                    || editor.steps() == 0
                {
                    continue;
                }
                if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| editor.frames(1)))
                    .is_err()
                {
                    crashes.push(params.to_string());
                    editor = start();
                } else {
                    editor
                        .world_mut()
                        .run_action("edit.undo", json!({}))
                        .unwrap();
                }
            }
        }
    }
    assert!(crashes.is_empty(), "{}", crashes.join("\n"));
}

#[test]
fn a_typed_value_that_is_refused_leaves_none_of_its_first_digits() {
    let mut editor = open(|app| {
        app.world_mut()
            .spawn((Name::new("Sign"), TextFont::from_font_size(20.0)));
    });
    editor.click("Sign");
    editor.fill("Font size", "3000");
    assert!(editor.shows("a font size must be"));
    assert_eq!(
        (editor.get::<TextFont>("Sign").font_size, editor.steps()),
        (20.0, 0)
    );
}

#[test]
fn a_shape_that_is_pasted_over_another_kind_keeps_its_size() {
    let mut editor = open(|_| {});
    make_tall(&mut editor);
    editor.act("create.sphere", json!({}));
    editor.fill("Shape radius", "3");
    choose_in_row_menu(&mut editor, "Shape", "Copy value");
    editor.act("create.cube", json!({}));
    choose_in_row_menu(&mut editor, "Shape", "Paste value");
    editor.act("entity.delete", json!({ "entities": ["Sphere"] }));
    assert!(
        editor.text().contains("Sphere(radius: 3.0)"),
        "{}",
        editor.text()
    );
}
