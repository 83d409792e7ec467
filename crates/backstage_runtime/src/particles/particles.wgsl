// Works out the particle of one slot from the time. It keeps only where the emitter was at its birth.

const SAMPLES: u32 = 25u;

struct Birth {
    time: f32,
    // Tells the particles of one slot apart. Below zero there is none.
    turn: f32,
}

// The greatest whole number up to `most` that leaves `rest` when it is divided by `step`.
fn latest(most: f32, rest: f32, step: f32) -> f32 {
    return floor((floor(most) - rest + 0.5) / step) * step + rest;
}

fn birth_in(slot: f32, now: f32) -> Birth {
    let rate = properties.emission.x;
    let stream = properties.emission.y;
    let cycle = properties.emission.z;
    let is_looping = properties.emission.w > 0.5;
    if slot < stream {
        let number = latest(select(min(now * rate, ceil(cycle * rate) - 1.0), now * rate, is_looping), slot, stream);
        return Birth(number / rate, number);
    }
    var bursts = array({{burst}});
    var first = stream;
    for (var index = 0; index < 8; index++) {
        let burst = bursts[index];
        if slot < burst.w {
            let turn = select(0.0, latest((now - burst.x) / cycle, floor((slot - first + 0.5) / burst.y), burst.z), is_looping);
            return Birth(turn * cycle + burst.x, turn);
        }
        first = max(first, burst.w);
    }
    return Birth(0.0, -1.0);
}

fn is_silenced(time: f32) -> bool {
    var spans = array({{silences}});
    for (var index = 0; index < 4; index++) {
        if any((vec2(time) >= spans[index].xz) & (vec2(time) < spans[index].yw)) {
            return true;
        }
    }
    return false;
}

// Evenly within a cone around Y, whose half angle has this cosine.
fn direction_within(cosine: f32) -> vec3<f32> {
    let up = mix(1.0, cosine, frand());
    let around = tau * frand();
    let across = sqrt(max(1.0 - up * up, 0.0));
    return vec3(across * cos(around), up, across * sin(around));
}

fn point_in_shape() -> vec3<f32> {
    let chance = frand3();
    let anywhere = direction_within(-1.0);
    switch u32(properties.shape.w) {
        case 1u: { return anywhere * properties.shape.x * pow(chance.x, 1.0 / 3.0); }
        case 2u: { return vec3(cos(tau * chance.y), 0.0, sin(tau * chance.y)) * properties.shape.x * sqrt(chance.x); }
        case 3u: { return (chance - 0.5) * properties.shape.xyz; }
        default: { return vec3(0.0); }
    }
}

struct Flight {
    origin: vec3<f32>,
    velocity: vec3<f32>,
    phases: vec3<f32>,
    life: f32,
    frame: mat4x3<f32>,
}

fn place_at(flight: Flight, age: f32) -> vec3<f32> {
    var factors = array({{factors}});
    let drag = properties.forces.w;
    let step = flight.life / f32(SAMPLES - 1u);
    // The integrals of the speed's factor, and of what gravity adds, under the drag.
    var flown = 0.0;
    for (var index = 0u; index < SAMPLES - 1u && f32(index) * step < age; index++) {
        let span = min(step, age - f32(index) * step);
        let factor = mix(factors[index].y, factors[index + 1u].y, 0.5 * span / step);
        let slowed = select(span, (1.0 - exp(-drag * span)) / drag, drag * span > 1e-3);
        flown += factor * slowed * exp(-drag * f32(index) * step);
    }
    let fallen = select(0.5 * age * age, (age - (1.0 - exp(-drag * age)) / drag) / drag, drag * age > 2e-2);
    let wander = sin(flight.phases + age * vec3(3.1, 2.3, 2.7)) - sin(flight.phases);
    let own = flight.origin + flight.velocity * flown + 0.5 * properties.aim.w * wander;
    let angle = properties.aim.z * age;
    let turned = vec3(own.x * cos(angle) + own.z * sin(angle), own.y, own.z * cos(angle) - own.x * sin(angle));
    return flight.frame * vec4(turned, 1.0) + properties.forces.xyz * fallen * length(flight.frame[0]);
}

fn work_out(particle: ptr<function, Particle>, slot: u32) {
    let now = properties.clock.x;
    let birth = birth_in(f32(slot), now);
    let number = u32(birth.turn + 1.0);
    if (*particle).u32_0 != number || properties.clock.z > 0.5 {
        let frame = transpose(spawner.transform);
        (*particle).u32_0 = number;
        (*particle).f32x3_0 = frame[0];
        (*particle).f32x3_1 = frame[1];
        (*particle).f32x3_2 = frame[2];
        (*particle).f32x3_3 = frame[3];
    }
    seed = pcg_hash(slot ^ pcg_hash(number ^ pcg_hash(u32(properties.clock.y))));
    let start = properties.start.xyz * (1.0 - properties.variation.xyz * frand3());
    let age = now - birth.time;
    (*particle).size = 0.0;
    if birth.turn < 0.0 || age < 0.0 || age >= start.x || is_silenced(birth.time) {
        // So that a burst which has yet to come starts where the emitter is by then.
        (*particle).u32_0 = 0u;
        return;
    }

    let origin = point_in_shape();
    var direction = direction_within(select(properties.aim.x, -1.0, properties.aim.y > 0.5));
    if properties.aim.y > 0.5 && dot(origin, origin) > 1e-12 {
        direction = normalize(origin);
    }
    let frame = mat4x3((*particle).f32x3_0, (*particle).f32x3_1, (*particle).f32x3_2, (*particle).f32x3_3);
    let flight = Flight(origin, direction * start.y, tau * frand3(), start.x, frame);
    (*particle).position = place_at(flight, age);
    (*particle).velocity = vec3(0.0);
    if properties.look.x > 0.0 {
        (*particle).velocity = (*particle).position - place_at(flight, max(age - properties.look.x, 0.0));
    }
    let spin = properties.start.w;
    (*particle).f32_0 = select(0.0, tau * frand(), spin != 0.0) + spin * (2.0 * frand() - 1.0) * age;

    var factors = array({{factors}});
    var colors = array({{color}});
    let along = age / start.x * f32(SAMPLES - 1u);
    let index = min(u32(along), SAMPLES - 2u);
    (*particle).size = start.z * length(frame[0]) * mix(factors[index].x, factors[index + 1u].x, along - f32(index));
    (*particle).hdr_color = mix(colors[index], colors[index + 1u], along - f32(index));
}
