#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

// The selection alone, on nothing.
@group(0) @binding(0) var picture: texture_2d<f32>;

const WIDTH_PX: f32 = f32(#{WIDTH_PX});
const TAPS: i32 = 12;

// Glass counts in full, and so does a glow that adds light but has no alpha.
fn cover(at: vec2<f32>) -> f32 {
    let last = vec2<i32>(textureDimensions(picture)) - 1;
    let texel = textureLoad(picture, clamp(vec2<i32>(floor(at)), vec2(0), last), 0);
    return saturate(4.0 * max(max(texel.r, texel.g), max(texel.b, texel.a)));
}

// White, for the panel to tint.
@fragment
fn fragment(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    let own = cover(in.position.xy);
    if own == 1.0 {
        return vec4(0.0);
    }
    var around = 0.0;
    for (var tap = 0; tap < TAPS; tap += 1) {
        let angle = 6.2831853 * f32(tap) / f32(TAPS);
        // Some taps are nearer, so that a thin line is not stepped over.
        let reach = WIDTH_PX * select(1.15, 0.55, tap % 3 == 1);
        around += cover(in.position.xy + reach * vec2(cos(angle), sin(angle)));
    }
    return vec4(saturate(around / 1.5) * (1.0 - own));
}
