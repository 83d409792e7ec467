struct GraphInput {
    uv: vec2<f32>,
    position: vec3<f32>,
    local_position: vec3<f32>,
    normal: vec3<f32>,
    tangent: vec4<f32>,
    view: vec3<f32>,
    color: vec4<f32>,
    screen: vec2<f32>,
    time: f32,
}

struct Surface {
    color: vec4<f32>,
    metallic: f32,
    roughness: f32,
    normal: vec3<f32>,
    emission: vec4<f32>,
    alpha: f32,
}

struct Parameters {
    values: array<vec4<f32>, 32>,
    // In `x`.
    time_offset: vec4<f32>,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var<uniform> parameters: Parameters;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var texture_a: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(2) var sampler_a: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(3) var texture_b: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(4) var sampler_b: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(5) var texture_c: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(6) var sampler_c: sampler;
@group(#{MATERIAL_BIND_GROUP}) @binding(7) var texture_d: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(8) var sampler_d: sampler;
