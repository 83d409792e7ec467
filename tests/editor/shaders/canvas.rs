//! The canvas.

use super::*;

#[test]
fn nodes_are_added_linked_and_edited_one_step_each_and_saved() {
    let mut editor = with_graph(|_| {});
    add(&mut editor, "fres", 100.0, 100.0);
    add(&mut editor, "multiply", 400.0, 100.0);
    link(&mut editor, "Fresnel output Out", "Multiply input A");
    link(&mut editor, "Output input Emission", "Multiply output Out");
    editor.fill("Multiply field B", "2.5");
    assert_eq!(links(&editor), ["Output Emission < 3", "Multiply A < 2"]);
    assert!(
        program(&mut editor)
            .wgsl
            .contains("let n3_multiply_b = 2.5;")
    );
    assert_eq!(editor.steps(), 5);

    // A link that is dropped on nothing offers nodes for its end, or comes off.
    editor.drag(
        middle(&editor, "Fresnel input Power"),
        on_canvas(&editor, 300.0, 400.0),
    );
    editor.type_text("time");
    editor.press(KeyCode::Enter);
    editor.drag(
        middle(&editor, "Multiply input A"),
        on_canvas(&editor, 500.0, 400.0),
    );
    assert_eq!(links(&editor), ["Output Emission < 3", "Fresnel Power < 4"]);
    editor.ctrl(KeyCode::KeyZ);
    assert!(
        program(&mut editor)
            .wgsl
            .contains("in.time;\n    let n2_fresnel")
    );

    editor.ctrl(KeyCode::KeyS);
    assert!(
        editor
            .read(GRAPH)
            .contains(r#"(port: "A", source: Link(node: 2, port: "Out"))"#)
    );
    editor.click("WGSL");
    assert!(editor.shows("fn surface(in: GraphInput)"));
    editor.write("glow.wgsl", "// By hand.");
    (0..2).for_each(|_| editor.click("Export WGSL"));
    let exported = editor.read("glow 2.wgsl");
    assert!(exported.ends_with(&program(&mut editor).wgsl));
    assert!(
        editor.read("glow.wgsl") == "// By hand." && !editor.assets().join("glow 3.wgsl").exists()
    );
    let changed = format!("{exported}// And a line by hand.\n");
    editor.write("glow 2.wgsl", &changed);
    editor.click("Export WGSL");
    assert_eq!(
        [editor.read("glow 2.wgsl"), editor.read("glow 3.wgsl")],
        [changed, exported.clone()]
    );

    editor.write("glow 3.shader.ron", &editor.read(GRAPH));
    let other = editor.act("shader.export", json!({ "path": "glow 3.shader.ron" }));
    assert!(other["path"] != "glow 3.wgsl" && editor.read("glow 3.wgsl") == exported);
}

#[test]
fn the_drag_of_a_link_can_be_given_up_and_outlives_its_node() {
    let mut editor = with_graph(|_| {});
    add(&mut editor, "time", 100.0, 100.0);
    let (from, to) = (
        middle(&editor, "Time output Out"),
        middle(&editor, "Output input Alpha"),
    );
    editor.begin_drag(MouseButton::Left, from, to);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    editor.frames(2);
    assert_eq!(editor.steps(), 1);

    editor.begin_drag(MouseButton::Left, from, on_canvas(&editor, 400.0, 300.0));
    editor.act("edit.undo", json!({}));
    editor.frames(2);
    editor.move_to(to);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    editor.frames(2);
    assert!(editor.shows("Output node") && !editor.shows("Time node"));
    assert_eq!(links(&editor), [""; 0]);
}

#[test]
fn nodes_are_boxed_moved_copied_and_deleted_from_near_and_from_afar() {
    let mut editor = with_graph(|_| {});
    add(&mut editor, "time", 100.0, 100.0);
    add(&mut editor, "sine", 340.0, 100.0);
    link(&mut editor, "Time output Out", "Sine input In");
    link(&mut editor, "Sine output Out", "Output input Alpha");
    let places =
        |editor: &Harness| Vec::from_iter(graph(editor).nodes.iter().map(|it| it.position));
    let (before, steps, grip) = (
        places(&editor),
        editor.steps(),
        middle(&editor, "Time node"),
    );
    editor.drag(
        on_canvas(&editor, 50.0, 50.0),
        on_canvas(&editor, 400.0, 130.0),
    );
    editor.drag(grip, grip + Vec2::new(10.0, 200.0));
    let shift = Vec2::new(10.0, 200.0);
    assert_eq!(
        places(&editor),
        [before[0], before[1] + shift, before[2] + shift]
    );
    editor.begin_drag(MouseButton::Left, grip + shift, grip);
    editor.press(KeyCode::Escape);
    editor.mouse(MouseButton::Left, ButtonState::Released);
    assert_eq!(
        (places(&editor)[1], editor.steps()),
        (before[1] + shift, steps + 1)
    );

    editor.ctrl(KeyCode::KeyC);
    editor.move_to(on_canvas(&editor, 100.0, 100.0));
    editor.ctrl(KeyCode::KeyV);
    editor.frames(2);
    assert_eq!(
        links(&editor),
        ["Output Alpha < 3", "Sine In < 2", "Sine In < 4"]
    );
    assert_eq!(places(&editor)[3], before[1]);

    let grip = editor.find_all("Time node")[0].rect.center();
    editor.move_to(grip);
    editor.scroll(-12.0);
    editor.frames(40);
    assert!(!editor.shows("Time node"));
    editor.drag_with(MouseButton::Middle, grip, grip + Vec2::X * 300.0);
    editor.click_at(on_canvas(&editor, 5.0, 5.0));
    editor.click_at(grip + Vec2::X * 300.0);
    editor.press(KeyCode::Delete);
    editor.frames(2);
    assert_eq!(
        Vec::from_iter(graph(&editor).nodes.iter().map(|it| it.id)),
        [1, 2, 3, 5]
    );
    for height in [300.0, 120.0, 40.0] {
        editor.resize(height, height);
    }
}

#[test]
fn a_cycle_or_a_wrong_type_shows_on_its_node_and_the_last_good_shader_stays() {
    let mut editor = with_graph(|_| {});
    add(&mut editor, "uv", 60.0, 60.0);
    add(&mut editor, "sine", 340.0, 60.0);
    link(&mut editor, "Sine output Out", "Output input Color");
    let good = program(&mut editor);
    link(&mut editor, "UV output Out", "Sine input In");
    assert!(editor.shows("Output node: Color takes a colour, not a vector 2"));
    link(&mut editor, "Sine output Out", "Sine input In");
    assert!(editor.shows("Sine node: It is linked to itself"));
    assert_eq!(program(&mut editor), good);
    assert!(
        refusal(&mut editor, "shader.export", json!({})).contains("node 3: It is linked to itself")
    );
    editor.click_with(MouseButton::Right, middle(&editor, "Sine input In"));
    editor.frames(2);
    assert!(!editor.shows("node: "));
}

#[test]
fn a_game_adds_a_kind_of_node_and_uses_the_canvas_for_a_graph_of_its_own() {
    use bevy_backstage::{extend::*, prelude::*};

    #[derive(Asset, Reflect, Clone, Default)]
    #[reflect(Default)]
    struct Dialogue {
        graph: NodeGraph,
    }

    let line = NodeKind::new("Line", "Talk")
        .with_input(Port::socket("After", "turn"))
        .with_input(Port::setting("Words", PortField::Text))
        .with_output(Port::socket("Next", "turn"));
    let (kinds, mut canvas) = (vec![line], NodeCanvas::default());
    let show = move |ui: &mut egui::Ui, world: &mut World| {
        let file = AssetFile::<Dialogue>::open(world, "a.talk.ron", "dialogue").unwrap();
        let mut graph = file.value(world).graph;
        if let Some(verb) = canvas.show(ui, world, &mut graph, &kinds) {
            preview(
                world,
                file.step(verb, [(true, "graph", std::sync::Arc::new(graph) as _)]),
            )
            .unwrap();
        }
    };
    let mut editor = with_graph(|app| {
        let half = ShaderNode::new("Half", "Game").output("Out", ShaderType::Number, "half()");
        app.add_shader_node(half.functions("fn half() -> f32 { return 0.5; }"))
            .register_asset_file::<Dialogue>("talk.ron")
            .add_panel(
                Panel::new("talk", "Talk", icons::CHAT, DockSlot::Centre, show).closed_at_first(),
            );
    });
    add(&mut editor, "half", 100.0, 100.0);
    link(&mut editor, "Half output Out", "Output input Alpha");
    assert!(program(&mut editor).wgsl.contains("fn half()"));

    editor.act("asset.create", json!({ "kind": "Dialogue", "path": "a" }));
    editor.act("panel.talk", json!({}));
    editor.frames(3);
    add(&mut editor, "", 40.0, 40.0);
    editor.fill("Line field Words", "Hello");
    editor.drag(
        middle(&editor, "Line output Next"),
        on_canvas(&editor, 300.0, 200.0),
    );
    editor.press(KeyCode::Enter);
    editor.ctrl(KeyCode::KeyS);
    let saved = editor.read("a.talk.ron");
    assert!(
        saved.contains(r#"Text("Hello")"#) && saved.contains(r#"Link(node: 1, port: "Next")"#),
        "{saved}"
    );
}
