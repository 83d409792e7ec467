//! Materials that draw with a graph, and the files of both.

use super::*;

#[test]
fn a_parameter_is_a_row_of_its_material_and_setting_it_compiles_nothing() {
    let mut editor = with_graph(|app| _ = cube(app, "Cube", Transform::IDENTITY));
    add(&mut editor, "number par", 100.0, 100.0);
    editor.fill("Number parameter field Name", "Shine");
    editor.fill("Number parameter field Value", "0.25");
    link(
        &mut editor,
        "Number parameter output Out",
        "Output input Metallic",
    );
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::Space));
    editor.act("selection.set", json!({ "entities": ["Cube"] }));
    editor.click("New material from graph");
    editor.resize(1280.0, 1400.0);
    editor.click("Graph material section");
    let (before, material) = (
        program(&mut editor),
        editor
            .get::<MeshMaterial3d<GraphMaterial>>("Cube")
            .0
            .clone(),
    );
    let shine = |editor: &Harness| {
        let material = editor
            .world()
            .resource::<Assets<GraphMaterial>>()
            .get(&material);
        material.unwrap().get(&before.parameters[0]).clone()
    };
    let mut events = editor
        .world()
        .resource::<Messages<AssetEvent<Shader>>>()
        .get_cursor_current();
    editor.fill("Shine", "0.75");
    assert_eq!(shine(&editor), ParameterValue::Number(0.75));
    let all = editor.world().resource::<Messages<AssetEvent<Shader>>>();
    assert_eq!(events.missed_messages(all) + events.read(all).count(), 0);
    editor.ctrl(KeyCode::KeyS);
    assert!(
        editor
            .read("glow.material.ron")
            .contains(r#""Shine": Number(0.75)"#)
    );
    editor.click("Reset Shine");
    assert_eq!(shine(&editor), ParameterValue::Number(0.25));
}

#[test]
fn the_version_1_files_load_and_compile_without_the_editor() {
    let mut game = shipped(VERSION_1, |_| {});
    let material = game
        .world()
        .load_asset::<GraphMaterial>("moss.material.ron");
    let find = |world: &World| {
        let material = world.resource::<Assets<GraphMaterial>>().get(&material)?;
        let program = world.resource::<ShaderPrograms>().get(&material.shader)?;
        let values = program
            .parameters
            .iter()
            .map(|it| (it.name.clone(), material.get(it).clone()));
        (material.alpha_mode() != AlphaMode::Opaque)
            .then(|| (Vec::from_iter(values), material.alpha_mode()))
    };
    game.wait_for("the material", |world| find(world).is_some());
    let image = game.world().load_asset::<Image>("islands.png");
    let expected = vec![
        ("Pattern".to_owned(), image.into()),
        ("Tint".to_owned(), ParameterValue::Color(LinearRgba::GREEN)),
    ];
    assert_eq!(find(game.world()), Some((expected, AlphaMode::Mask(0.5))));
}

#[test]
fn a_damaged_file_gives_its_line_and_cause_and_is_left_as_it_was() {
    let mut editor = open(|_| {});
    let whole = std::fs::read_to_string(format!("{VERSION_1}/moss.shader.ron")).unwrap();
    for (good, bad, cause) in [
        ("Mask", "Masc", "Mask"),
        ("id: 3", "id: -3", "whole number"),
        ("is_lit: true,", "is_lit: true,,", "expected"),
    ] {
        let line = whole[..whole.find(good).unwrap()].lines().count();
        let (path, text) = (format!("{line}.shader.ron"), whole.replacen(good, bad, 1));
        editor.write(&path, &text);
        let message = refusal(&mut editor, "shader.open", json!({ "path": path }));
        assert!(
            message.contains(&format!("{path}:{line}:")) && message.contains(cause),
            "{message}"
        );
        editor.ctrl(KeyCode::KeyS);
        assert_eq!(editor.read(&path), text);
    }
    // One that only makes no sense opens, and keeps what the game does not know.
    editor.write(
        GRAPH,
        &whole
            .replace("\"Multiply\"", "\"Wobble\"")
            .replace("id: 4", "id: 2"),
    );
    editor.act("shader.open", json!({ "path": GRAPH }));
    see(&mut editor, "Lit");
    assert!(editor.shows("Two nodes have the same id"));
    editor.click("Lit");
    editor.ctrl(KeyCode::KeyS);
    assert!(editor.shows("no such kind") && editor.read(GRAPH).contains("Wobble"));
}
