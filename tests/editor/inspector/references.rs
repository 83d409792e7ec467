//! Fields that point at entities and assets.

use super::*;

#[derive(Component, Reflect, Default)]
#[reflect(Component, Default)]
struct Portal {
    exit: Option<Entity>,
    guards: Vec<Entity>,
    level: Handle<SceneDocument>,
    model: Option<Handle<Scene>>,
}

fn with_portal() -> Harness {
    let mut editor = open(|app| {
        _ = app
            .world_mut()
            .spawn((Name::new("Gate"), Portal::default()))
    });
    editor.write(LEVEL_FILE, LEVEL);
    editor.write("statue.gltf", &statue(&["Arm"]));
    editor.act("scene.open", json!({ "path": LEVEL_FILE }));
    editor.click("Gate");
    editor
}

#[test]
fn an_entity_is_searched_dropped_cleared_and_gone_to() {
    let mut editor = with_portal();
    pick(&mut editor, "Exit", "lamp");
    assert_eq!(
        editor.get::<Portal>("Gate").exit,
        Some(editor.entity("Lamp"))
    );
    editor.click("Exit");
    editor.type_text("no ent");
    editor.click("No entity");
    assert_eq!(editor.get::<Portal>("Gate").exit, None);
    for field in ["Exit", "Guards"] {
        editor.drag(
            editor.find("Door").rect.center(),
            editor.find(field).rect.center(),
        );
    }
    let (portal, door) = (editor.get::<Portal>("Gate"), editor.entity("Door"));
    assert_eq!(
        (portal.exit, &portal.guards[..], editor.steps()),
        (Some(door), &[door][..], 4)
    );
    editor.click("Select Exit");
    assert_eq!(editor.selected(), ["Door"]);
}

#[test]
fn an_asset_is_chosen_dropped_and_cleared_and_one_of_another_type_refused() {
    let mut editor = with_portal();
    let paths = |editor: &Harness| {
        let portal = editor.get::<Portal>("Gate");
        [
            portal.level.path(),
            portal.model.as_ref().and_then(Handle::path),
        ]
        .map(|it| it.map(ToString::to_string).unwrap_or_default())
    };
    editor.wait_for("the Assets panel", |world| {
        backstage_testing::widgets(world)
            .iter()
            .any(|it| it.label == "statue.gltf")
    });
    let file = editor.find("statue.gltf").rect.center();
    editor.click("Choose Level");
    assert_eq!(
        editor.find_all("statue.gltf").len(),
        1,
        "only the Assets panel has it"
    );
    editor.type_text("level");
    editor.press(KeyCode::Enter);
    editor.drag(file, editor.find("Model").rect.center());
    assert_eq!(paths(&editor), [LEVEL_FILE, "statue.gltf#Scene0"]);

    editor.drag(file, editor.find("Level").rect.center());
    assert!(editor.shows("does not load as the `SceneDocument`"));
    editor.fill("Level", "gone.scene.ron");
    assert!(editor.shows("has no file `gone.scene.ron`") && editor.steps() == 2);
    for field in ["Choose Level", "Choose Model"] {
        editor.click(field);
        editor.click("No asset");
    }
    let portal = editor.get::<Portal>("Gate");
    assert_eq!((&portal.level, &portal.model), (&Handle::default(), &None));
}

#[test]
fn a_material_file_of_another_type_is_neither_offered_nor_taken() {
    #[derive(Component, Reflect, Default)]
    #[reflect(Component, Default)]
    struct Coat {
        paint: Handle<StandardMaterial>,
    }

    let mut editor = open(|app| {
        app.register_type::<Coat>();
        app.world_mut().spawn((Name::new("Wall"), Coat::default()));
    });
    std::fs::create_dir(editor.assets().join("art")).unwrap();
    for (name, ty) in [("flat", "ColorMaterial"), ("lit", "StandardMaterial")] {
        let text = format!(r#"(version: 1, type: "{ty}", value: ())"#);
        editor.write(&format!("art/{name}.material.ron"), &text);
    }
    editor.click("Wall");
    editor.fill("Paint", "art/flat.material.ron");
    assert!(editor.shows("does not load as the `StandardMaterial`") && editor.steps() == 0);
    editor.click("Choose Paint");
    assert!(editor.find_all("flat.material.ron").is_empty());
    editor.click("lit.material.ron");
    assert_eq!(editor.steps(), 1);
}
