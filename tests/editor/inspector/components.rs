//! Adding, removing, copying and pasting components, and tags.

use super::*;

#[test]
fn components_are_added_reset_and_removed() {
    let mut editor = open_level();
    editor.click("Door");
    editor.click("Add component");
    editor.type_text("health");
    editor.press(KeyCode::Enter);
    editor.fill("Current", "3");
    assert!(editor.text().contains("current: 3.0"));
    editor.click("Health menu");
    editor.click("Reset to default");
    assert_eq!(editor.get::<Health>("Door"), &Health::default());
    editor.click("Health menu");
    editor.click("Remove component");
    assert_eq!((editor.text().as_str(), editor.steps()), (LEVEL, 4));
}

#[derive(Component)]
struct Unreflected;

#[derive(Component, Reflect, Default)]
struct HalfReflected(f32);

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Deadline(bevy::platform::time::Instant);

#[test]
fn the_list_has_categories_and_says_what_a_type_of_the_game_lacks() {
    let mut editor = open(|app| {
        app.add_systems(
            Update,
            |_: Query<(&Unreflected, &HalfReflected, &Deadline)>| {},
        );
        cube(app, "Box", default());
    });
    editor.click("Box");
    editor.holding(KeyCode::ShiftLeft, |editor| editor.press(KeyCode::KeyA));
    editor.frames(2);
    assert!(has(&editor, "Search components"));
    editor.click("This game");
    assert!(!has(&editor, "Spot light"));
    editor.click("Lights");
    assert!(has(&editor, "Ambient light"));
    for (search, fix) in [
        (
            "unreflected",
            "#[derive(Reflect, Default)]\n#[reflect(Component, Default)]",
        ),
        ("half refl", "#[reflect(Component)]"),
        ("deadline", "#[derive(Default)]\n#[reflect(Default)]"),
    ] {
        editor.ctrl(KeyCode::KeyA);
        editor.type_text(search);
        editor.frames(1);
        editor.find(fix);
        editor.hold(KeyCode::Enter);
        let output = editor.world().resource::<backstage_ui::Overlay>().output();
        assert_eq!(
            output.commands,
            [egui::OutputCommand::CopyText(format!("{fix}\n"))]
        );
        editor.release(KeyCode::Enter);
    }
    assert_eq!(editor.steps(), 0);
    editor.ctrl(KeyCode::KeyA);
    editor.type_text("spot light");
    editor.press(KeyCode::Enter);
    assert_eq!(value_of(&editor, "Outer angle"), "45°");
    assert!(
        !has(&editor, "Global transform section") && has(&editor, "Computed by the engine section")
    );
}

#[test]
fn components_are_copied_as_text_and_pasted_onto_others() {
    let mut editor = open_level();
    editor.click("Hero");
    editor.click("Health menu");
    editor.click("Copy component");
    select(&mut editor, &["Door", "Lamp"]);
    editor.menu("Edit", "Paste components");
    assert_eq!(
        (
            editor.get::<Health>("Door").current,
            editor.get::<Health>("Lamp").current,
            editor.steps()
        ),
        (80.0, 80.0, 1)
    );
    editor.click("Transform menu");
    editor.click("Paste values");
    assert!(editor.shows("what was copied has no `Transform`"));

    let copied = editor.act(
        "entity.copy_components",
        json!({ "entity": "Hero", "component": "Health" }),
    );
    assert_eq!(
        copied["text"],
        "\"Health\": (current: 80.0, regenerates: false),\n"
    );
    // As it might be taken from a file, or from a chat.
    for text in [
        "\"Transform\": (scale: (2.0, 2.0, 2.0))",
        "\u{feff}  // Big.\r\n  \"Transform\": (scale: (2, 2, 2)), // Yes.\r\n",
        "components: {\n\"Transform\": (scale: (2.0, 2.0, 2.0)),\n},",
    ] {
        editor.act(
            "entity.paste_components",
            json!({ "entities": ["Door"], "text": text }),
        );
        assert_eq!(
            editor.get::<Transform>("Door"),
            &Transform::from_xyz(4.0, 0.0, 0.0).with_scale(Vec3::splat(2.0))
        );
        editor.act("edit.undo", json!({}));
    }
    let before = editor.text();
    for (text, why) in [
        ("", "no component to paste"),
        ("hello", "no component to paste"),
        ("\"Helth\": ()", "Health"),
        (
            "\"Walker\": (), \"Health\": (current: true)",
            "cannot paste `Health`",
        ),
        ("\"GlobalTransform\": ()", "GlobalTransform"),
    ] {
        let refused = refusal(
            &mut editor,
            "entity.paste_components",
            json!({ "text": text }),
        );
        assert!(refused.contains(why), "{refused}");
    }
    assert_eq!(editor.text(), before);
}

#[test]
fn a_copy_keeps_its_entities_and_assets_that_have_no_file() {
    let mut editor = open(|app| {
        let source = cube(app, "Source", default());
        let (target, others) = (source, vec![Entity::PLACEHOLDER]);
        app.world_mut()
            .entity_mut(source)
            .insert(Watches { target, others });
        app.world_mut().spawn(Name::new("Blank"));
    });
    editor.click("Source");
    editor.menu("Edit", "Copy components");
    editor.click("Blank");
    editor.menu("Edit", "Paste components");
    assert_eq!(
        editor.get::<Mesh3d>("Blank"),
        editor.get::<Mesh3d>("Source")
    );
    assert_eq!(
        editor.get::<Watches>("Blank"),
        editor.get::<Watches>("Source")
    );
    editor.ctrl(KeyCode::KeyZ);
    assert!(
        !editor
            .world()
            .entity(editor.entity("Blank"))
            .contains::<Transform>()
    );
}

#[test]
fn tags_are_typed_suggested_shared_and_saved() {
    let mut editor = open_level();
    let tags = |editor: &Harness, name| {
        let tags = editor.world().get::<Tags>(editor.entity(name));
        Vec::from_iter(tags.into_iter().flat_map(Tags::iter).map(String::from))
    };
    editor.click("Hero");
    pick(&mut editor, "Add tag", "friend");
    pick(&mut editor, "Add tag", "tall one");
    assert!(
        editor
            .text()
            .contains(r#""Tags": (["friend", "tall one"])"#),
        "{}",
        editor.text()
    );
    editor.click("Door");
    editor.click("Add tag");
    editor.click("tall one");
    assert_eq!(tags(&editor, "Door"), ["tall one"]);

    select(&mut editor, &["Hero", "Door"]);
    assert!(has(&editor, "Tag tall one"));
    editor.click("Tag friend is mixed");
    assert_eq!(tags(&editor, "Door"), ["tall one", "friend"]);
    editor.click("Remove tag friend");
    editor.click("Remove tag tall one");
    assert_eq!((editor.text().as_str(), editor.steps()), (LEVEL, 6));
    assert!(refusal(&mut editor, "entity.add_tag", json!({ "tag": " " })).contains("one line"));
}
