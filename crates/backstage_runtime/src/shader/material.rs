//! The material that draws with a graph.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    asset::uuid_handle,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};

use super::{GraphAlpha, Parameter, Program, ShaderGraph, ShaderType, writing::MOST_VALUES};
use crate::attributes::RuntimeOnly;

/// Plain magenta, for a graph that has never compiled.
pub(super) const STAND_IN: Handle<Shader> = uuid_handle!("0b7d6a3e-41c9-4f52-8e16-93a5c7f2d84b");

/// What a parameter is set to.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(Clone, PartialEq)]
#[non_exhaustive]
pub enum ParameterValue {
    /// For a Number parameter.
    Number(f32),
    /// For a Vector parameter.
    Vector(Vec3),
    /// For a Color parameter.
    Color(LinearRgba),
    /// For a Texture. None is white.
    Texture(Option<Handle<Image>>),
}

impl ParameterValue {
    pub(super) fn of(ty: ShaderType, value: Vec4) -> Self {
        match ty {
            ShaderType::Color => Self::Color(LinearRgba::from_vec4(value)),
            ShaderType::Vec3 => Self::Vector(value.truncate()),
            _ => Self::Number(value.x),
        }
    }
}

impl From<f32> for ParameterValue {
    fn from(value: f32) -> Self {
        Self::Number(value)
    }
}

impl From<Vec3> for ParameterValue {
    fn from(value: Vec3) -> Self {
        Self::Vector(value)
    }
}

impl From<Color> for ParameterValue {
    fn from(value: Color) -> Self {
        Self::Color(value.into())
    }
}

impl From<Handle<Image>> for ParameterValue {
    fn from(value: Handle<Image>) -> Self {
        Self::Texture(Some(value))
    }
}

/// A compiled graph, and its shader.
pub(super) type Compiled = (Arc<Program>, Handle<Shader>);

/// Draws 3D meshes with a [`ShaderGraph`]. Setting a parameter compiles nothing.
#[derive(Asset, AsBindGroup, Reflect, Clone, Debug, Default)]
#[reflect(Default, Clone)]
#[uniform(0, Uniform)]
#[bind_group_data(PipelineKey)]
#[non_exhaustive]
pub struct GraphMaterial {
    /// The graph.
    #[dependency]
    pub shader: Handle<ShaderGraph>,
    /// Those that do not have the graph's own values, by name. One that the graph lacks is kept.
    pub parameters: BTreeMap<String, ParameterValue>,
    /// Seconds that are added to what its Time nodes give.
    #[reflect(@RuntimeOnly)]
    pub time_offset: f32,
    #[reflect(ignore)]
    compiled: Option<Compiled>,
    #[reflect(ignore)]
    #[texture(1)]
    #[sampler(2)]
    texture_a: Option<Handle<Image>>,
    #[reflect(ignore)]
    #[texture(3)]
    #[sampler(4)]
    texture_b: Option<Handle<Image>>,
    #[reflect(ignore)]
    #[texture(5)]
    #[sampler(6)]
    texture_c: Option<Handle<Image>>,
    #[reflect(ignore)]
    #[texture(7)]
    #[sampler(8)]
    texture_d: Option<Handle<Image>>,
}

impl GraphMaterial {
    /// One with the graph's own values.
    pub fn new(shader: Handle<ShaderGraph>) -> Self {
        Self {
            shader,
            ..default()
        }
    }

    /// Sets a parameter. A value of another type than the graph's has no effect.
    pub fn set(&mut self, name: &str, value: impl Into<ParameterValue>) {
        self.parameters.insert(name.to_owned(), value.into());
    }

    /// What one of its graph's parameters is set to, or else its default.
    pub fn get<'a>(&'a self, parameter: &'a Parameter) -> &'a ParameterValue {
        let is_alike =
            |it: &&_| std::mem::discriminant(*it) == std::mem::discriminant(&parameter.default);
        (self.parameters.get(&parameter.name).filter(is_alike)).unwrap_or(&parameter.default)
    }

    /// A copy that draws with this, unless it does already. `can_bind` tells which images a 2D texture can be.
    pub(super) fn bound_to(
        &self,
        compiled: Option<&Compiled>,
        can_bind: impl Fn(&Handle<Image>) -> bool,
    ) -> Option<Self> {
        let mut textures = [None; 4];
        for parameter in compiled.iter().flat_map(|it| &it.0.parameters) {
            if let ParameterValue::Texture(image) = self.get(parameter) {
                textures[parameter.slot] = image.as_ref().filter(|it| can_bind(it));
            }
        }
        let address = |it: &Compiled| Arc::as_ptr(&it.0);
        let present = [
            &self.texture_a,
            &self.texture_b,
            &self.texture_c,
            &self.texture_d,
        ]
        .map(Option::as_ref);
        let is_bound =
            present == textures && self.compiled.as_ref().map(address) == compiled.map(address);
        let [texture_a, texture_b, texture_c, texture_d] = textures.map(Option::<&_>::cloned);
        (!is_bound).then(|| Self {
            compiled: compiled.cloned(),
            texture_a,
            texture_b,
            texture_c,
            texture_d,
            ..self.clone()
        })
    }
}

/// `Parameters` in `interface.wgsl`.
type Uniform = [Vec4; MOST_VALUES + 1];

impl From<&GraphMaterial> for Uniform {
    fn from(material: &GraphMaterial) -> Self {
        let mut values = [Vec4::ZERO; MOST_VALUES + 1];
        for parameter in material.compiled.iter().flat_map(|it| &it.0.parameters) {
            values[parameter.slot] = match material.get(parameter) {
                ParameterValue::Number(it) => Vec4::splat(*it),
                ParameterValue::Vector(it) => it.extend(0.0),
                ParameterValue::Color(it) => it.to_vec4(),
                ParameterValue::Texture(_) => continue,
            };
        }
        values[MOST_VALUES].x = material.time_offset;
        values
    }
}

/// What a material's pipeline depends on: its shader, and whether it draws the backs of faces.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey(Handle<Shader>, bool);

impl From<&GraphMaterial> for PipelineKey {
    fn from(material: &GraphMaterial) -> Self {
        match &material.compiled {
            Some((program, shader)) => Self(shader.clone(), program.is_double_sided),
            None => Self(STAND_IN, false),
        }
    }
}

impl Material for GraphMaterial {
    fn fragment_shader() -> ShaderRef {
        STAND_IN.into()
    }

    /// Without one, Bevy would draw a shadow with no holes.
    fn prepass_fragment_shader() -> ShaderRef {
        STAND_IN.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        match self
            .compiled
            .as_ref()
            .map(|it| it.0.alpha)
            .unwrap_or_default()
        {
            GraphAlpha::Opaque => AlphaMode::Opaque,
            GraphAlpha::Mask => AlphaMode::Mask(0.5),
            GraphAlpha::Blend => AlphaMode::Blend,
            GraphAlpha::Add => AlphaMode::Add,
        }
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let PipelineKey(shader, is_double_sided) = key.bind_group_data;
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader = shader;
        }
        // The prepass starts with none.
        descriptor.primitive.cull_mode = (!is_double_sided).then_some(Face::Back);
        Ok(())
    }
}
