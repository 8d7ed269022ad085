// An enlargement also has to undo some of the shrink's blur.
const SHIFTING = 0.6;
const ENLARGING = 0.6;

// The two pictures under one motion, mixed, times a weight for how well they agree.
struct Guess {
    light: vec4f,
    weight: f32,
}

// Text and logos that stand over motion: unchanged at an edge that is sharp in both pictures, which is seldom chance.
fn is_still_edge(uv: vec2f) -> bool {
    let own = perceived(at(earlier, uv));
    // Compression changes even what stands still, the more the sharper it is.
    let change = distance(own, perceived(at(later, uv)));
    if change > 0.06 {
        return false;
    }
    let texel = texel_of(earlier);
    var contrast = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let place = uv + vec2f(vec2i(tap % 3, tap / 3) - 1) * texel;
        contrast = max(contrast, min(distance(own, perceived(at(earlier, place))), distance(own, perceived(at(later, place)))));
    }
    return contrast > 0.1 + 6.0 * change;
}

// `share` is the later picture's. What has left one picture is taken from the other.
fn share_for(uv: vec2f, motion: vec2f, share: f32) -> f32 {
    let inside = vec2f(is_inside(uv - job.phase * motion), is_inside(uv + (1.0 - job.phase) * motion));
    return select(inside.y, share, inside.x == inside.y);
}

fn with_guess(sum: Guess, uv: vec2f, motion: vec2f, share: f32, trust: f32) -> Guess {
    let a = at(earlier, uv - job.phase * motion);
    let b = at(later, uv + (1.0 - job.phase) * motion);
    let difference = perceived(a) - perceived(b);
    let weight = trust / (0.01 + dot(difference, difference));
    return Guess(sum.light + weight * mix(a, b, share_for(uv, motion, share)), sum.weight + weight);
}

@fragment
fn interpolate(pixel: Covered) -> @location(0) vec4f {
    let uv = pixel.uv;
    let whole = vec2i(pixel.position.xy);
    let unmoved = textureLoad(earlier, whole, 0);
    if textureLoad(state, vec2i(0), 0).y > 0.0 {
        return unmoved;
    }
    let motion = at(field, uv).xy;
    let texel = texel_of(earlier);
    // The same bytes in both pictures, here and all around.
    let same = all(unmoved == textureLoad(later, whole, 0));
    if same && all(at(earlier, uv + texel / 2.0) == at(later, uv + texel / 2.0)) && all(at(earlier, uv - texel / 2.0) == at(later, uv - texel / 2.0)) {
        return unmoved;
    }
    if is_still_edge(uv) {
        return mix(unmoved, textureLoad(later, whole, 0), job.phase);
    }
    let before = uv - job.phase * motion;
    let after = uv + (1.0 - job.phase) * motion;
    if CHEAP {
        return mix(at(earlier, before), at(later, after), share_for(uv, motion, job.phase));
    }

    let reach = 3.0 * texel_of(field);
    let left = at(field, uv - vec2f(reach.x, 0.0)).xy;
    let right = at(field, uv + vec2f(reach.x, 0.0)).xy;
    let up = at(field, uv - vec2f(0.0, reach.y)).xy;
    let down = at(field, uv + vec2f(0.0, reach.y)).xy;
    // Where motions part, something is uncovered that only the later picture has, and the reverse.
    let parting = (right.x - left.x) / reach.x / 2.0 + (down.y - up.y) / reach.y / 2.0;
    let share = saturate(job.phase + clamp(parting, -1.0, 1.0) * job.phase * (1.0 - job.phase));

    let own = with_guess(Guess(), uv, motion, share, 2.0);
    var sum = with_guess(with_guess(own, uv, left, share, 1.0), uv, right, share, 1.0);
    sum = with_guess(with_guess(sum, uv, up, share, 1.0), uv, down, share, 1.0);
    if same {
        sum = Guess(sum.light + 100.0 * unmoved, sum.weight + 100.0);
    }
    let sharp = mix(squared(sharply(earlier, before, SHIFTING)), squared(sharply(later, after, SHIFTING)), share_for(uv, motion, share));
    return saturate(sum.light / sum.weight + sharp - own.light / own.weight);
}

// The candidate, plus what the main frame has over its own candidate, wherever the two agree.
@fragment
fn add_detail(pixel: Covered) -> @location(0) vec4f {
    let found = at(field, pixel.uv);
    let before = pixel.uv - found.xy;
    let now = sharply(later, pixel.uv, ENLARGING);
    let then = sharply(earlier_small, before, ENLARGING);
    let doubt = (0.6 * found.z + 0.4 * distance(now.rgb, then.rgb)) / (0.001 + 1.0 * found.w);
    return squared(now + (sharply(earlier, before, SHIFTING) - then) * is_inside(before) / (1.0 + doubt * doubt));
}

@fragment
fn thumbnail(pixel: Covered) -> @location(0) vec4f {
    let cell = pixel.uv / pixel.position.xy;
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        sum += linear_to_srgb(at(earlier, pixel.uv + (vec2f(vec2i(tap % 4, tap / 4)) - 1.5) / 4.0 * cell).rgb);
    }
    return vec4f(sum / 16.0 * 255.0, 0.0);
}

@fragment
fn weigh() -> @location(0) vec4f {
    let size = vec2i(textureDimensions(earlier));
    var sum = 0.0;
    for (var index = 0; index < size.x * size.y; index++) {
        let place = vec2i(index % size.x, index / size.x);
        sum += dot(abs(textureLoad(earlier, place, 0) - textureLoad(later, place, 0)), vec4f(1.0 / 3.0));
    }
    let weight = min(1.0, sum / f32(size.x * size.y) / job.threshold);
    return vec4f(mix(weight, textureLoad(state, vec2i(0), 0).x, job.retained), 0.0, 0.0, 0.0);
}

@fragment
fn blend(pixel: Covered) -> @location(0) vec4f {
    return mix(textureLoad(earlier, vec2i(pixel.position.xy), 0), at(later, pixel.uv), textureLoad(state, vec2i(0), 0).x);
}

