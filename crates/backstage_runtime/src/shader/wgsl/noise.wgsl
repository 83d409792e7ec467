// Three numbers from 0 to 1 for each point with whole coordinates.
fn scramble(cell: vec3<f32>) -> vec3<f32> {
    let whole = bitcast<vec3<u32>>(vec3<i32>(cell));
    var bits = vec3(dot(whole, vec3(73856093u, 19349663u, 83492791u))) + vec3(0u, 0x68e31da4u, 0xb5297a4du);
    bits = (bits ^ (bits >> vec3(16u))) * 0x45d9f3bu;
    bits = (bits ^ (bits >> vec3(16u))) * 0x45d9f3bu;
    return vec3<f32>(bits >> vec3(8u)) / 16777215.0;
}

fn value_noise(point: vec3<f32>) -> f32 {
    let cell = floor(point);
    let eased = smoothstep(vec3(0.0), vec3(1.0), point - cell);
    var sum = 0.0;
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3<f32>((vec3(index) >> vec3(0u, 1u, 2u)) & vec3(1u));
        let share = mix(1.0 - eased, eased, corner);
        sum += scramble(cell + corner).x * share.x * share.y * share.z;
    }
    return sum;
}

fn cloud_noise(point: vec3<f32>) -> f32 {
    let coarse = 8.0 * value_noise(point) + 4.0 * value_noise(point * 2.0 + 17.0);
    return (coarse + 2.0 * value_noise(point * 4.0 + 31.0) + value_noise(point * 8.0 + 47.0)) / 15.0;
}

fn cell_noise(point: vec3<f32>) -> f32 {
    var nearest = 1.0;
    for (var index = 0; index < 27; index++) {
        let cell = floor(point) + vec3<f32>(vec3(index, index / 3, index / 9) % 3 - 1);
        nearest = min(nearest, distance(point, cell + scramble(cell)));
    }
    return nearest;
}
