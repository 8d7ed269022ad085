// Optical flow at the generated frame's own time: for each place, the motion under which the
// earlier and the later picture agree best. So nothing has to be warped forwards.

// How much a motion pays for each pixel that it differs from its neighbours'.
const SMOOTHNESS = 0.006;
// Ties a flat patch to its neighbours, in squared gradient.
const STIFFNESS = 0.002;

// A level holds brightness, its two slopes, and a colour difference.
fn level_from(a: vec2f, b: vec2f, c: vec2f, d: vec2f) -> vec4f {
    let mean = (a + b + c + d) / 4.0;
    return vec4f(mean.x, (b.x + d.x - a.x - c.x) / 2.0, (c.x + d.x - a.x - b.x) / 2.0, mean.y);
}

fn brightness(uv: vec2f) -> vec2f {
    let colour = perceived(at(earlier, uv));
    return vec2f(dot(colour, vec3f(0.3, 0.55, 0.15)), colour.r - colour.b);
}

@fragment
fn extract(pixel: Covered) -> @location(0) vec4f {
    let half = pixel.uv / pixel.position.xy / 2.0;
    let across = vec2f(half.x, -half.y);
    return level_from(brightness(pixel.uv - half), brightness(pixel.uv + across), brightness(pixel.uv - across), brightness(pixel.uv + half));
}

@fragment
fn reduce(pixel: Covered) -> @location(0) vec4f {
    let half = pixel.uv / pixel.position.xy / 2.0;
    let across = vec2f(half.x, -half.y);
    return level_from(at(earlier, pixel.uv - half).xw, at(earlier, pixel.uv + across).xw, at(earlier, pixel.uv - across).xw, at(earlier, pixel.uv + half).xw);
}

fn mismatch_at(uv: vec2f, motion: vec2f) -> f32 {
    let difference = abs(at(later, uv + (1.0 - job.phase) * motion) - at(earlier, uv - job.phase * motion));
    return dot(difference, vec4f(0.7, 0.7, 0.7, 0.3));
}

fn mismatch(uv: vec2f, motion: vec2f) -> f32 {
    let reach = 1.5 * texel_of(earlier);
    let across = vec2f(reach.x, -reach.y);
    let sum = mismatch_at(uv, motion) + mismatch_at(uv + reach, motion) + mismatch_at(uv - reach, motion)
        + mismatch_at(uv + across, motion) + mismatch_at(uv - across, motion);
    return sum / 5.0;
}

// Keeps the better of `best` and `motion`, with its price in z.
fn better(best: vec3f, uv: vec2f, motion: vec2f, around: vec2f) -> vec3f {
    let price = mismatch(uv, motion) + SMOOTHNESS * min(length((motion - around) / texel_of(earlier)), 4.0);
    return select(best, vec3f(motion, price), price < best.z);
}

// One Lucas-Kanade step, pulled towards the neighbours. z and w are as in `field`.
fn refined(uv: vec2f, motion: vec2f, around: vec2f) -> vec4f {
    let texel = texel_of(earlier);
    var normal = vec3f(0.0);
    var pull = vec2f(0.0);
    var error = 0.0;
    const SIDE = select(4, 3, CHEAP);
    for (var tap = 0; tap < SIDE * SIDE; tap++) {
        let place = uv + (vec2f(vec2i(tap % SIDE, tap / SIDE)) - f32(SIDE - 1) / 2.0) * 1.5 * texel;
        let a = at(earlier, place - job.phase * motion);
        let b = at(later, place + (1.0 - job.phase) * motion);
        let slope = (a.yz + b.yz) / 2.0;
        // Pixels of another object, which cannot match, count for less.
        let weight = 1.0 / (1.0 + 12.0 * abs(b.x - a.x));
        normal += weight * slope.xyx * slope.xyy;
        pull += weight * slope * (a.x - b.x);
        error += dot(abs(b - a), vec4f(0.7, 0.7, 0.7, 0.3));
    }
    let contrast = sqrt((normal.x + normal.y) / f32(SIDE * SIDE));
    normal += vec3f(STIFFNESS, STIFFNESS, 0.0);
    pull += STIFFNESS * clamp((around - motion) / texel, vec2f(-1.0), vec2f(1.0));
    let step = (normal.yx * pull - normal.z * pull.yx) / (normal.x * normal.y - normal.z * normal.z);
    return vec4f(motion + clamp(step, vec2f(-1.0), vec2f(1.0)) * texel, error / f32(SIDE * SIDE), contrast);
}

@fragment
fn search(pixel: Covered) -> @location(0) vec4f {
    let uv = pixel.uv;
    let reach = 4.0 * texel_of(earlier);
    let left = at(field, uv - vec2f(reach.x, 0.0)).xy;
    let right = at(field, uv + vec2f(reach.x, 0.0)).xy;
    let up = at(field, uv - vec2f(0.0, reach.y)).xy;
    let down = at(field, uv + vec2f(0.0, reach.y)).xy;
    let own = at(field, uv).xy;
    let around = (left + right + up + down + 2.0 * own) / 6.0;

    // What has not changed at all has not moved, whatever its neighbours do.
    let still = mismatch(uv, vec2f(0.0));
    if still == 0.0 {
        return vec4f(0.0);
    }
    var best = better(vec3f(0.0, 0.0, still + SMOOTHNESS * min(length(around / texel_of(earlier)), 4.0)), uv, own, around);
    if CHEAP {
        return refined(uv, best.xy, around);
    }
    best = better(better(better(better(best, uv, left, around), uv, right, around), uv, up, around), uv, down, around);
    return refined(uv, refined(uv, best.xy, around).xy, around);
}

// Averages each motion with its neighbours, trusting most those that match well for their contrast.
@fragment
fn relax(pixel: Covered) -> @location(0) vec4f {
    let own = at(earlier, pixel.uv);
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let other = at(earlier, pixel.uv + vec2f(vec2i(tap % 3, tap / 3) - 1) * texel_of(earlier));
        sum += vec3f(other.xy, 1.0) * (other.w + 0.01) / (other.z * other.z + 0.00001);
    }
    return vec4f(select(sum.xy / sum.z, own.xy, own.z == 0.0), own.zw);
}

// Across a cut, most of the picture matches badly under any motion.
@fragment
fn find_cut() -> @location(0) vec4f {
    var unmatched = 0.0;
    for (var tap = 0; tap < 256; tap++) {
        let found = at(earlier, (vec2f(vec2i(tap % 16, tap / 16)) + 0.5) / 16.0);
        unmatched += f32(found.z > 0.025 + 0.7 * found.w);
    }
    return vec4f(0.0, f32(unmatched > 0.4 * 256.0), 0.0, 0.0);
}

