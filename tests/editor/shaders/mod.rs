//! Shader graphs: the canvas under real input, and their materials.

mod canvas;
mod materials;

use backstage_runtime::{graph::*, shader::*};
use backstage_testing::Harness;
use bevy::{input::ButtonState, prelude::*};
use bevy_backstage::json;

use crate::{assets::see, common::*};

const GRAPH: &str = "glow.shader.ron";

/// The editor with a new graph, in a panel that fills the window.
fn with_graph(game: impl FnOnce(&mut App)) -> Harness {
    let mut editor = open(game);
    editor.act(
        "asset.create",
        json!({ "kind": "Shader graph", "path": "glow" }),
    );
    see(&mut editor, GRAPH);
    editor.double_click(GRAPH);
    see(&mut editor, "Output node");
    editor.click("Node canvas");
    editor.holding(KeyCode::ShiftLeft, |it| it.press(KeyCode::Space));
    editor.press(KeyCode::KeyF);
    editor.frames(3);
    editor
}

fn handle(editor: &Harness) -> Handle<ShaderGraph> {
    editor
        .world()
        .resource::<AssetServer>()
        .get_handle(GRAPH)
        .unwrap()
}

fn graph(editor: &Harness) -> &NodeGraph {
    &editor
        .world()
        .resource::<Assets<ShaderGraph>>()
        .get(&handle(editor))
        .unwrap()
        .graph
}

/// What the game draws with.
fn program(editor: &mut Harness) -> Program {
    editor.frames(3);
    editor
        .world()
        .resource::<ShaderPrograms>()
        .get(&handle(editor))
        .unwrap()
        .clone()
}

/// A point by its distance from the canvas's corner.
fn on_canvas(editor: &Harness, x: f32, y: f32) -> Vec2 {
    editor.find("Node canvas").rect.min + Vec2::new(x, y)
}

fn middle(editor: &Harness, label: &str) -> Vec2 {
    editor.find(label).rect.center()
}

fn add(editor: &mut Harness, search: &str, x: f32, y: f32) {
    editor.click_with(MouseButton::Right, on_canvas(editor, x, y));
    editor.type_text(search);
    editor.press(KeyCode::Enter);
    editor.frames(3);
}

fn link(editor: &mut Harness, from: &str, to: &str) {
    editor.drag(middle(editor, from), middle(editor, to));
    editor.frames(2);
}

fn links(editor: &Harness) -> Vec<String> {
    let graph = graph(editor);
    let of = |node: &GraphNode| {
        Vec::from_iter(
            node.links()
                .map(|it| format!("{} {} < {}", node.kind, it.0, it.1)),
        )
    };
    graph.nodes.iter().flat_map(of).collect()
}
