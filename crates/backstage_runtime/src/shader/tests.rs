use bevy::prelude::*;

use super::*;
use crate::graph::{GraphNode, InputSource, PortField};

fn output(shader: &mut ShaderGraph) -> &mut GraphNode {
    &mut shader.graph.nodes[0]
}

fn add(shader: &mut ShaderGraph, kind: &str) -> u32 {
    shader.graph.add(kind, Vec2::ZERO).id
}

fn problems(shader: &ShaderGraph) -> Vec<String> {
    shader
        .analyse(&default())
        .problems
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// Gives each input of a node a link that fits, or numbers of any size, or leaves it.
fn fill(shader: &mut ShaderGraph, at: usize, library: &ShaderNodes, random: &mut fastrand::Rng) {
    let kind = |node: &GraphNode| library.get(&node.kind).unwrap().0;
    for port in &kind(&shader.graph.nodes[at]).inputs {
        let mut number = || {
            random
                .choice([0.0, -0.0, 1.0, -2.5, 1e-40, 3e38, -3e38])
                .unwrap()
        };
        let value = InputSource::Value(Vec4::new(number(), number(), number(), number()));
        let source = match port.field {
            PortField::Text if shader.graph.nodes[at].kind == "Texture" => None,
            PortField::Text => Some(InputSource::Text(format!("*/ #import \n{at}"))),
            _ => random.bool().then_some(value),
        };
        shader.graph.nodes[at].set(&port.name, source);
        for _ in 0..if port.type_name.is_some() { 3 } else { 0 } {
            let mut tried = shader.clone();
            let from = &shader.graph.nodes[random.usize(..shader.graph.nodes.len())];
            if let Some(output) = random.choice(&kind(from).outputs) {
                tried.graph.nodes[at].connect(&port.name, (from.id, &output.name));
            }
            if tried.analyse(library).problems.is_empty() {
                *shader = tried;
            }
        }
    }
}

#[test]
fn every_well_typed_graph_compiles_to_valid_wgsl() {
    let library = ShaderNodes::default();
    let mut unseen = Vec::from_iter(library.kinds().iter().map(|it| &it.name));
    for seed in 0..150 {
        let (mut random, mut shader) = (fastrand::Rng::with_seed(seed), ShaderGraph::default());
        for at in 1..=random.usize(1..14) {
            let kinds = library.kinds().iter().filter(|it| !it.outputs.is_empty());
            add(
                &mut shader,
                &random.choice(Vec::from_iter(kinds)).unwrap().name,
            );
            fill(&mut shader, at, &library, &mut random);
        }
        fill(&mut shader, 0, &library, &mut random);
        let program = shader
            .compile(&library)
            .unwrap_or_else(|it| panic!("seed {seed}: {it}\n{shader:#?}"));
        assert!(!program.wgsl.contains("*/"), "seed {seed}");
        let needed = shader.analyse(&library).needed;
        unseen.retain(|name| {
            needed
                .iter()
                .all(|it| shader.graph.nodes[*it].kind != **name)
        });
    }
    assert_eq!(unseen, [] as [&String; 0]);
}

#[test]
fn its_wgsl_reads_like_the_graph() {
    let mut shader = ShaderGraph::default();
    let (tint, rim) = (
        add(&mut shader, "Color parameter"),
        add(&mut shader, "Fresnel"),
    );
    let glow = shader.graph.add("Multiply", Vec2::ZERO);
    let glow = glow
        .connect("A", (tint, "Out"))
        .connect("B", (rim, "Out"))
        .id;
    output(&mut shader).connect("Emission", (glow, "Out"));
    add(&mut shader, "Cells");
    let wgsl = shader.compile(&default()).unwrap().wgsl;
    let expected = "    let n2_color_parameter: vec4f = parameters.values[0];
    let n3_fresnel_power = 3.0;
    let n3_fresnel: f32 = pow(1.0 - saturate(dot(in.normal, in.view)), n3_fresnel_power);
    let n4_multiply: vec4f = n2_color_parameter * vec4(n3_fresnel);
";
    assert!(wgsl.contains(expected) && !wgsl.contains("noise"), "{wgsl}");
}

#[test]
fn a_problem_is_put_on_its_node_and_stops_the_shader_only_if_the_output_needs_that() {
    let mut shader = ShaderGraph::default();
    let [a, b, uv, sine] = ["Add", "Add", "UV", "Sine"].map(|it| add(&mut shader, it));
    shader.graph.nodes[1].connect("A", (b, "Out"));
    shader.graph.nodes[2].connect("A", (a, "Out"));
    shader.graph.nodes[4].connect("In", (b, "Out"));
    shader
        .graph
        .add("Noise", Vec2::ZERO)
        .connect("Scale", (uv, "Out"));
    shader.graph.add("Wobble", Vec2::ZERO);
    assert_eq!(
        problems(&shader),
        [
            "node 2: It is linked to itself, in a cycle",
            "node 3: It is linked to itself, in a cycle",
            "node 7: The game has no such kind of node",
            "node 6: Scale takes a number, not a vector 2. Split or Combine makes one",
        ]
    );
    assert!(shader.compile(&default()).is_ok());
    output(&mut shader).connect("Alpha", (sine, "Out"));
    assert_eq!(shader.compile(&default()).unwrap_err().node, Some(a));
    shader.graph.remove(&[1].into());
    assert!(
        shader
            .compile(&default())
            .unwrap_err()
            .message
            .contains("needs an Output")
    );
}

#[test]
fn the_wgsl_of_a_games_node_is_checked() {
    let node =
        |expression| ShaderNode::new("Own", "Game").output("Out", ShaderType::Number, expression);
    let binding = "@group(3) @binding(20) var<uniform> more: f32;";
    for (node, expected) in [
        (
            node("twice(in.time)").functions("fn twice(it: f32) -> f32 { return 2.0 * it; }"),
            None,
        ),
        (node("nothing(1.0)"), Some(Some(2))),
        (node("in.uv"), Some(Some(2))),
        (node("more").functions(binding), Some(None)),
    ] {
        let (mut library, mut shader) = (ShaderNodes::default(), ShaderGraph::default());
        library.add(node);
        let own = add(&mut shader, "Own");
        output(&mut shader).connect("Alpha", (own, "Out"));
        assert_eq!(shader.compile(&library).err().map(|it| it.node), expected);
    }
}

#[test]
fn parameters_of_one_name_must_agree() {
    let mut shader = ShaderGraph::default();
    let [a, b] = ["Number parameter"; 2].map(|it| add(&mut shader, it));
    output(&mut shader)
        .connect("Metallic", (a, "Out"))
        .connect("Alpha", (b, "Out"));
    assert_eq!(shader.compile(&default()).unwrap().parameters.len(), 1);
    shader.graph.nodes[2].set("Value", Some(InputSource::Value(Vec4::splat(0.25))));
    assert!(
        shader
            .compile(&default())
            .unwrap_err()
            .message
            .contains("has this name")
    );
}

#[test]
fn the_fallback_of_an_input_stays_whole() {
    let (mut library, mut shader) = (ShaderNodes::default(), ShaderGraph::default());
    let node = ShaderNode::new("Own", "Game").input_or("In", ShaderType::Number, "in.time - 0.5");
    library.add(node.output("Out", ShaderType::Number, "{In} * 2.0"));
    let own = add(&mut shader, "Own");
    output(&mut shader).connect("Alpha", (own, "Out"));
    assert!(
        shader
            .compile(&library)
            .unwrap()
            .wgsl
            .contains("(in.time - 0.5) * 2.0")
    );
}

#[test]
fn too_many_textures_or_nodes_are_refused() {
    for (kind, port, count, why) in [
        ("Texture", "Red", 5, "4 textures"),
        ("Time", "Out", 600, "1000 nodes"),
    ] {
        let (mut shader, mut last) = (ShaderGraph::default(), None);
        for index in 0..count {
            let id = 10 + 2 * index;
            let mut nodes = [(id, kind), (id + 1, "Add")].map(|(id, kind)| GraphNode {
                id,
                kind: kind.into(),
                ..default()
            });
            nodes[0].set(
                "Name",
                (kind == "Texture").then(|| InputSource::Text(index.to_string())),
            );
            nodes[1].connect("A", (id, port));
            if let Some(last) = last.replace(id + 1) {
                nodes[1].connect("B", (last, "Out"));
            }
            shader.graph.nodes.extend(nodes);
        }
        output(&mut shader).connect("Alpha", (last.unwrap(), "Out"));
        assert!(
            shader
                .compile(&default())
                .unwrap_err()
                .message
                .contains(why)
        );
    }
}
