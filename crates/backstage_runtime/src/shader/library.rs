//! The kinds of node that every game has.

use bevy::prelude::*;

use super::{
    ShaderNode,
    ShaderType::{self, Any, Color, Number},
};
use crate::graph::{Port, PortField};

pub(super) const OUTPUT: &str = "Output";

const VEC2: ShaderType = ShaderType::Vec2;
const VEC3: ShaderType = ShaderType::Vec3;
const VEC4: ShaderType = ShaderType::Vec4;

const NOISE: &str = include_str!("wgsl/noise.wgsl");
const NORMALS: &str = include_str!("wgsl/normals.wgsl");

fn inputs() -> Vec<ShaderNode> {
    let all = [
        ("UV", VEC2, "in.uv", "The mesh's texture coordinates"),
        (
            "Position",
            VEC3,
            "in.position",
            "The point of the surface, in the world",
        ),
        (
            "Local position",
            VEC3,
            "in.local_position",
            "The point of the surface, in its entity's own space",
        ),
        (
            "Normal",
            VEC3,
            "in.normal",
            "The way that the surface faces, in the world",
        ),
        (
            "View direction",
            VEC3,
            "in.view",
            "From the surface to the camera",
        ),
        (
            "Screen position",
            VEC2,
            "in.screen",
            "From 0 to 1 across the view",
        ),
        (
            "Vertex color",
            Color,
            "in.color",
            "White for a mesh that has none",
        ),
        (
            "Time",
            Number,
            "in.time",
            "The game's time in seconds, which starts again each hour",
        ),
    ];
    let node = |(name, ty, expression, description)| {
        ShaderNode::new(name, "Input")
            .description(description)
            .output("Out", ty, expression)
    };
    all.map(node).into()
}

fn values() -> Vec<ShaderNode> {
    let mut all = Vec::new();
    for (name, ty, default) in [
        ("Number", Number, Vec4::ZERO),
        ("Vector", VEC3, Vec4::ZERO),
        ("Color", Color, Vec4::ONE),
    ] {
        let value = Port::setting("Value", PortField::None).with_field(ty.field(), default);
        let constant =
            ShaderNode::new(name, "Value").description("A value that is part of the shader");
        let parameter = ShaderNode::new(format!("{name} parameter"), "Parameter")
            .description("A value that each material can set, with no new shader")
            .parameter();
        all.extend(
            [constant, parameter]
                .map(|it| it.port(value.clone(), None).output("Out", ty, "{Value}")),
        );
    }
    all.push(
        ShaderNode::new("Texture", "Parameter")
            .description("Reads an image, which each material can replace")
            .parameter()
            .port(Port::setting("Image", PortField::Image), None)
            .input_or("UV", VEC2, "in.uv")
            .output("Color", Color, "textureSample({Image}, {UV})")
            .output("Red", Number, "{Color}.r")
            .output("Alpha", Number, "{Color}.a"),
    );
    all
}

/// A node whose inputs and output are all of one type.
fn plain(category: &str, name: &str, inputs: &[(&str, f32)], expression: &str) -> ShaderNode {
    let add = |node: ShaderNode, (name, default): &(&str, f32)| node.input(name, Any, *default);
    let formula = expression.replace(['{', '}'], "");
    let node = inputs.iter().fold(ShaderNode::new(name, category), add);
    node.description(formula).output("Out", Any, expression)
}

fn maths() -> Vec<ShaderNode> {
    let (one, two) = ([("In", 0.0)], |default| [("A", default), ("B", default)]);
    let range = [
        ("In", 0.0),
        ("From low", 0.0),
        ("From high", 1.0),
        ("To low", 0.0),
        ("To high", 1.0),
    ];
    let all: [(_, &[_], _); 21] = [
        ("Add", &two(0.0), "{A} + {B}"),
        ("Subtract", &two(0.0), "{A} - {B}"),
        ("Multiply", &two(1.0), "{A} * {B}"),
        ("Divide", &two(1.0), "{A} / {B}"),
        ("Modulo", &two(1.0), "{A} - {B} * floor({A} / {B})"),
        ("Power", &two(2.0), "pow(abs({A}), {B})"),
        ("Minimum", &two(0.0), "min({A}, {B})"),
        ("Maximum", &two(0.0), "max({A}, {B})"),
        ("One minus", &one, "1.0 - {In}"),
        ("Absolute", &one, "abs({In})"),
        ("Square root", &one, "sqrt(abs({In}))"),
        ("Floor", &one, "floor({In})"),
        ("Fraction", &one, "fract({In})"),
        ("Sine", &one, "sin({In})"),
        ("Cosine", &one, "cos({In})"),
        ("Arctangent", &[("Y", 0.0), ("X", 1.0)], "atan2({Y}, {X})"),
        ("Saturate", &one, "saturate({In})"),
        (
            "Clamp",
            &[("In", 0.0), ("Low", 0.0), ("High", 1.0)],
            "min(max({In}, {Low}), {High})",
        ),
        ("Step", &[("In", 0.0), ("Edge", 0.5)], "step({Edge}, {In})"),
        (
            "Smooth step",
            &[("In", 0.0), ("Low", 0.0), ("High", 1.0)],
            "smoothstep({Low}, {High}, {In})",
        ),
        (
            "Remap",
            &range,
            "mix({To low}, {To high}, ({In} - {From low}) / ({From high} - {From low}))",
        ),
    ];
    all.map(|(name, inputs, expression)| plain("Maths", name, inputs, expression))
        .into()
}

fn vectors() -> Vec<ShaderNode> {
    let node = |name, description| ShaderNode::new(name, "Vector").description(description);
    let pair = |name, description| {
        node(name, description)
            .input("A", VEC3, 0.0)
            .input("B", VEC3, 0.0)
    };
    let split = |name, ty, parts: &[&str]| {
        let add = |node: ShaderNode, it: &&str| {
            node.output(it, Number, format!("{{In}}.{}", it.to_lowercase()))
        };
        parts
            .iter()
            .fold(node(name, "Takes a vector apart").input("In", ty, 0.0), add)
    };
    let combine = node("Combine", "Makes a vector of numbers");
    vec![
        split("Split", VEC4, &["X", "Y", "Z", "W"]),
        split("Split UV", VEC2, &["X", "Y"]),
        (["X", "Y", "Z", "W"]
            .iter()
            .fold(combine, |node, it| node.input(it, Number, 0.0)))
        .output("XY", VEC2, "vec2({X}, {Y})")
        .output("XYZ", VEC3, "vec3({X}, {Y}, {Z})")
        .output("XYZW", VEC4, "vec4({X}, {Y}, {Z}, {W})"),
        pair("Dot product", "How far two vectors point the same way").output(
            "Out",
            Number,
            "dot({A}, {B})",
        ),
        pair("Cross product", "A vector at right angles to two").output(
            "Out",
            VEC3,
            "cross({A}, {B})",
        ),
        pair("Reflect", "A, mirrored at a surface whose normal is B").output(
            "Out",
            VEC3,
            "reflect({A}, {B})",
        ),
        node("Length", "How long a vector is")
            .input("In", Any, 0.0)
            .output("Out", Number, "length({In})"),
        node("Distance", "How far apart two points are")
            .input("A", Any, 0.0)
            .input("B", Any, 0.0)
            .output("Out", Number, "distance({A}, {B})"),
        plain(
            "Vector",
            "Normalize",
            &[("In", 1.0)],
            "{In} / max(length({In}), 1e-12)",
        ),
        node("Tile and offset", "Repeats and shifts texture coordinates")
            .input_or("UV", VEC2, "in.uv")
            .input("Tiling", VEC2, 1.0)
            .input("Offset", VEC2, 0.0)
            .output("Out", VEC2, "{UV} * {Tiling} + {Offset}"),
    ]
}

fn surfaces() -> Vec<ShaderNode> {
    let noise = |name, description| {
        (ShaderNode::new(name, "Noise")
            .description(description)
            .functions(NOISE))
        .input_or("Position", VEC3, "in.local_position")
        .input("Scale", Number, 4.0)
    };
    let node = |name, description| ShaderNode::new(name, "Surface").description(description);
    vec![
        noise("Noise", "Smooth, from 0 to 1").output(
            "Out",
            Number,
            "value_noise({Position} * {Scale})",
        ),
        noise("Clouds", "Four layers of noise, each finer and fainter").output(
            "Out",
            Number,
            "cloud_noise({Position} * {Scale})",
        ),
        noise(
            "Cells",
            "The distance to the nearest of many scattered points",
        )
        .output("Out", Number, "cell_noise({Position} * {Scale})"),
        node(
            "Fresnel",
            "0 where the surface faces the camera, and 1 at its rim",
        )
        .input_or("Normal", VEC3, "in.normal")
        .input("Power", Number, 3.0)
        .output(
            "Out",
            Number,
            "pow(1.0 - saturate(dot({Normal}, in.view)), {Power})",
        ),
        (node(
            "Normal map",
            "A normal from a texture that is not sRGB. The mesh needs tangents",
        )
        .functions(NORMALS))
        .input_or("Color", Color, "vec4(0.5, 0.5, 1.0, 1.0)")
        .input("Strength", Number, 1.0)
        .output("Out", VEC3, "mapped_normal(in, {Color}.rgb, {Strength})"),
        (node("Bump", "The normal of a surface that is raised by a height").functions(NORMALS))
            .input("Height", Number, 0.0)
            .input("Strength", Number, 0.1)
            .output("Out", VEC3, "bumped_normal(in, {Height} * {Strength})"),
        plain(
            "Mix",
            "Mix",
            &[("A", 0.0), ("B", 1.0), ("Amount", 0.5)],
            "mix({A}, {B}, {Amount})",
        ),
        (ShaderNode::new("Mix colors", "Mix").description("From one colour to another"))
            .input("A", Color, 0.0)
            .input("B", Color, 1.0)
            .input("Amount", Number, 0.5)
            .output("Out", Color, "mix({A}, {B}, saturate({Amount}))"),
        // In the order of the fields of `Surface`.
        (ShaderNode::new(OUTPUT, "Output")
            .description("What the surface looks like. A graph has one"))
        .input("Color", Color, 0.8)
        .input("Metallic", Number, 0.0)
        .input("Roughness", Number, 0.5)
        .input_or("Normal", VEC3, "in.normal")
        .input("Emission", Color, 0.0)
        .input("Alpha", Number, 1.0),
    ]
}

pub(super) fn all() -> Vec<ShaderNode> {
    [inputs(), values(), maths(), vectors(), surfaces()].concat()
}
