// From here on it is the same for every graph: Bevy's passes, which call `surface`.

#import bevy_pbr::{mesh_functions, mesh_view_bindings, pbr_functions}
#ifdef PREPASS_PIPELINE
#import bevy_pbr::{prepass_bindings, prepass_io::VertexOutput}
#import bevy_render::globals::Globals
@group(0) @binding(1) var<uniform> prepass_globals: Globals;
#else
#import bevy_pbr::{forward_io::VertexOutput, pbr_fragment, pbr_types}
#endif
#ifdef PREPASS_FRAGMENT
#import bevy_pbr::prepass_io::FragmentOutput
#endif
#ifdef OIT_ENABLED
#import bevy_core_pipeline::oit::oit_draw
#endif

fn graph_surface(vertex: VertexOutput, is_front: bool) -> Surface {
    var in: GraphInput;
    in.position = vertex.world_position.xyz;
    in.local_position = (mesh_functions::get_local_from_world(vertex.instance_index) * vec4(in.position, 1.0)).xyz;
    in.view = normalize(mesh_view_bindings::view.world_position - in.position);
    if mesh_view_bindings::view.clip_from_view[3].w == 1.0 {
        in.view = normalize(mesh_view_bindings::view.world_from_view[2].xyz);
    }
    in.screen = (vertex.position.xy - mesh_view_bindings::view.viewport.xy) / mesh_view_bindings::view.viewport.zw;
    in.color = vec4(1.0);
#ifdef VERTEX_COLORS
    in.color = vertex.color;
#endif
#ifdef VERTEX_UVS_A
    in.uv = vertex.uv;
#endif
#ifdef VERTEX_TANGENTS
    in.tangent = vertex.world_tangent;
#endif
    let side = select(-1.0, 1.0, is_front);
#ifdef PREPASS_PIPELINE
    in.time = prepass_globals.time;
#ifdef NORMAL_PREPASS_OR_DEFERRED_PREPASS
    in.normal = side * normalize(vertex.world_normal);
#else
    // A shadow is drawn without the mesh's normals, so this is that of the triangle.
    in.normal = normalize(cross(dpdy(in.position), dpdx(in.position)));
#endif
#else
    in.time = mesh_view_bindings::globals.time;
    in.normal = side * normalize(vertex.world_normal);
#endif
    in.time += parameters.time_offset.x;
    var out = surface(in);
    out.normal = select(in.normal, normalize(out.normal), dot(out.normal, out.normal) > 1e-12);
    out.alpha = saturate(out.alpha);
#ifdef VISIBILITY_RANGE_DITHER
    pbr_functions::visibility_range_dither(vertex.position, vertex.visibility_range_dither);
#endif
    return out;
}

#ifdef PREPASS_PIPELINE
#ifdef PREPASS_FRAGMENT
@fragment
fn fragment(vertex: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
    let found = graph_surface(vertex, is_front);
    if found.alpha < LEAST_ALPHA {
        discard;
    }
    var out: FragmentOutput;
#ifdef NORMAL_PREPASS
    out.normal = vec4(found.normal * 0.5 + 0.5, 1.0);
#endif
#ifdef UNCLIPPED_DEPTH_ORTHO_EMULATION
    out.frag_depth = vertex.unclipped_depth;
#endif
#ifdef MOTION_VECTOR_PREPASS
    let now = mesh_view_bindings::view.unjittered_clip_from_world * vertex.world_position;
    let before = prepass_bindings::previous_view_uniforms.clip_from_world * vertex.previous_world_position;
    out.motion_vector = (now.xy / now.w - before.xy / before.w) * vec2(0.5, -0.5);
#endif
    return out;
}
#else
@fragment
fn fragment(vertex: VertexOutput, @builtin(front_facing) is_front: bool) {
    if graph_surface(vertex, is_front).alpha < LEAST_ALPHA {
        discard;
    }
}
#endif
#else
@fragment
fn fragment(vertex: VertexOutput, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let found = graph_surface(vertex, is_front);
#ifdef MAY_DISCARD
    if found.alpha < LEAST_ALPHA {
        discard;
    }
#endif
    var pbr = pbr_fragment::pbr_input_from_vertex_output(vertex, is_front, true);
    pbr.N = found.normal;
    pbr.material.base_color = vec4(max(found.color.rgb, vec3(0.0)), select(1.0, found.alpha, IS_BLENDED));
    pbr.material.metallic = saturate(found.metallic);
    pbr.material.perceptual_roughness = saturate(found.roughness);
    pbr.material.emissive = vec4(max(found.emission.rgb, vec3(0.0)), 0.0);
    pbr.material.flags = pbr_types::STANDARD_MATERIAL_FLAGS_FOG_ENABLED_BIT;
#ifdef PREMULTIPLY_ALPHA
    pbr.material.flags |= pbr_types::STANDARD_MATERIAL_FLAGS_ALPHA_MODE_ADD;
#endif
    var color = pbr.material.base_color + pbr.material.emissive;
    if IS_LIT {
        color = pbr_functions::apply_pbr_lighting(pbr);
    }
    color = pbr_functions::main_pass_post_lighting_processing(pbr, color);
#ifdef OIT_ENABLED
    if IS_BLENDED {
        oit_draw(vertex.position, color);
        discard;
    }
#endif
    return color;
}
#endif
