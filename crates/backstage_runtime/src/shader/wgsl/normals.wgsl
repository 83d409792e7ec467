fn mapped_normal(in: GraphInput, color: vec3<f32>, strength: f32) -> vec3<f32> {
    let bent = color * 2.0 - 1.0;
    let across = in.tangent.w * cross(in.normal, in.tangent.xyz);
    return normalize((bent.x * in.tangent.xyz + bent.y * across) * strength + max(bent.z, 1e-3) * in.normal);
}

// The slope of the height along the surface, from how both change between pixels.
fn bumped_normal(in: GraphInput, height: f32) -> vec3<f32> {
    let right = dpdx(in.position);
    let down = dpdy(in.position);
    let area = dot(right, cross(down, in.normal));
    let slope = dpdx(height) * cross(down, in.normal) + dpdy(height) * cross(in.normal, right);
    return normalize(max(abs(area), 1e-20) * in.normal - sign(area) * slope);
}
