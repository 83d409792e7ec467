#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

// In a space where the grid is the XY plane.
struct Grid {
    eye: vec3<f32>,
    focus_distance: f32,
    // From the middle of the view to its edges: one unit ahead, or anywhere without perspective.
    right: vec3<f32>,
    line_px: f32,
    up: vec3<f32>,
    near: f32,
    forward: vec3<f32>,
    // How far an orthographic view sees in both directions. Zero with perspective.
    reach: f32,
    line_color: vec4<f32>,
    x_color: vec4<f32>,
    y_color: vec4<f32>,
}

@group(0) @binding(0) var<uniform> grid: Grid;

struct Fragment {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

// Cells that are smaller than this on screen are not drawn.
const LEAST_CELL_PX: f32 = 5.0;

// How much of a pixel lies on a line that is this many pixels away.
fn cover(away_px: vec2<f32>, width_px: f32) -> vec2<f32> {
    return saturate(vec2(0.5 * width_px + 0.5) - away_px);
}

@fragment
fn fragment(in: FullscreenVertexOutput) -> Fragment {
    let across = grid.right * (2.0 * in.uv.x - 1.0) + grid.up * (1.0 - 2.0 * in.uv.y);
    let is_orthographic = grid.reach > 0.0;
    let origin = select(grid.eye, grid.eye + across, is_orthographic);
    let direction = select(grid.forward + across, grid.forward, is_orthographic);
    let slope = select(direction.z, 1e-9, abs(direction.z) < 1e-9);
    let ahead = -origin.z / slope;
    let point = origin.xy + direction.xy * ahead;

    let along_x = dpdx(point);
    let along_y = dpdy(point);
    let units_per_px = max(sqrt(along_x * along_x + along_y * along_y), vec2(1e-9));
    let coarsest = max(units_per_px.x, units_per_px.y) * grid.line_px;

    // Three powers of ten, each as strong as its cells are large, so that none comes or goes at once.
    let level = log2(coarsest * LEAST_CELL_PX) / log2(10.0);
    var alpha = 0.0;
    for (var power = 0.0; power < 3.0; power += 1.0) {
        let spacing = pow(10.0, ceil(level) + power);
        let age = ceil(level) + power - level;
        let away = abs(point - round(point / spacing) * spacing);
        let on_line = cover(away / units_per_px, grid.line_px);
        let strength = 0.45 * smoothstep(0.0, 0.7, age) + 0.4 * smoothstep(0.7, 1.7, age);
        alpha = max(alpha, max(on_line.x, on_line.y) * strength);
    }
    let on_axis = cover(abs(point) / units_per_px, 1.5 * grid.line_px);
    var color = mix(grid.line_color.rgb, grid.x_color.rgb, on_axis.y);
    color = mix(color, grid.y_color.rgb, on_axis.x);
    alpha = max(alpha, 0.85 * max(on_axis.x, on_axis.y));

    // It fades where it is seen from the side, and with perspective into the distance.
    alpha *= smoothstep(0.0, 0.2, abs(normalize(direction).z));
    let range = 30.0 * max(grid.focus_distance, abs(grid.eye.z));
    let fade = (1.0 - smoothstep(0.1 * range, range, ahead)) * step(grid.near, ahead);
    // For a branch on a uniform, Mesa 22's lavapipe compiles the shader anew each frame, and leaks it.
    alpha *= select(fade, 1.0, is_orthographic);

    // Just in front of a floor at the same height, for each of a pixel's samples.
    let nearer = ahead - fwidth(ahead) - 2e-4 * abs(ahead) - 1e-6 * grid.reach;
    let depth = select(
        grid.near / max(nearer, grid.near),
        0.5 - 0.5 * nearer / max(grid.reach, 1.0),
        is_orthographic,
    );
    // Written so that it also drops what is not a number, at the horizon.
    if !(alpha > 0.002) {
        discard;
    }
    return Fragment(vec4(color, alpha), saturate(depth));
}
