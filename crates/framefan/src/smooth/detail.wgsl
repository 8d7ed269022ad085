// The `candidate` method at its best. The main frame is moved along the flow and shrunk, which predicts the candidate.
// Where that prediction holds, all that the shrinking took away is added to the enlarged candidate.

// How fast trust falls as the candidate's fine structure differs from the predicted.
const DOUBT = 1.5;
// How much more a difference is forgiven where the candidate aliases.
const ALIASING = 30.0;
// In squared roots of light: differences that rounding explains, and structure too faint to judge by.
const ROUNDING = 0.00001;
const FAINT = 0.00002;

@fragment
fn carry(pixel: Covered) -> @location(0) vec4f {
    return squared(sharply(earlier, pixel.uv - at(field, pixel.uv).xy, 0.75));
}

// What the main frame's own candidate has over the shrunken main frame: its aliasing.
@fragment
fn find_aliasing(pixel: Covered) -> @location(0) vec4f {
    return at(earlier_small, pixel.uv) - at(earlier, pixel.uv);
}

// `earlier` is the carried main frame, and `later` the aliasing.
@fragment
fn predict(pixel: Covered) -> @location(0) vec4f {
    return saturate(at(earlier, pixel.uv) + at(later, pixel.uv - at(field, pixel.uv).xy));
}

fn fine_structure(image: texture_2d<f32>, uv: vec2f) -> vec3f {
    let half = texel_of(image) / 2.0;
    let across = vec2f(half.x, -half.y);
    let around = at(image, uv + half) + at(image, uv - half) + at(image, uv + across) + at(image, uv - across);
    return 2.0 * (perceived(at(image, uv)) - perceived(around / 4.0));
}

// `earlier` is the prediction, and `earlier_small` the aliasing. It gives the energies of the predicted fine structure,
// of the candidate's difference from that and from its shade, and of the aliasing, which explains such differences.
@fragment
fn compare(pixel: Covered) -> @location(0) vec4f {
    let predicted = fine_structure(earlier, pixel.uv);
    let wrong = fine_structure(later, pixel.uv) - predicted;
    let shade = perceived(at(later, pixel.uv)) - perceived(at(earlier, pixel.uv));
    let own = at(earlier, pixel.uv);
    let aliased = perceived(own) - perceived(own - at(earlier_small, pixel.uv - at(field, pixel.uv).xy));
    // Scaled into the range of half floats.
    return 1000.0 * vec4f(dot(predicted, predicted), dot(wrong, wrong), dot(shade, shade), dot(aliased, aliased));
}

@fragment
fn find_trust(pixel: Covered) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2i(tap % 3, tap / 3) - 1);
        sum += at(earlier, pixel.uv + 1.3 * offset * texel_of(earlier)) * exp2(-dot(offset, offset)) / 4000.0;
    }
    let doubt = DOUBT * max(sum.y + 0.02 * sum.z - ROUNDING, 0.0) / (sum.x + ALIASING * sum.w + FAINT);
    return vec4f(is_inside(pixel.uv - at(field, pixel.uv).xy) / (1.0 + doubt + doubt * doubt));
}

fn lanczos(x: f32) -> f32 {
    let angle = 3.14159265 * max(abs(x), 0.0001);
    return sin(angle) * sin(angle / 3.0) / (angle * angle);
}

// Six taps along `axis`.
fn enlarged(image: texture_2d<f32>, uv: vec2f, axis: vec2f, takes_roots: bool) -> vec4f {
    let texel = texel_of(image);
    let part = fract(dot(uv / texel - 0.5, axis));
    var sum = vec4f(0.0);
    var total = 0.0;
    for (var tap = -2.0; tap <= 3.0; tap += 1.0) {
        let weight = lanczos(tap - part);
        let value = at(image, uv + (tap - part) * axis * texel);
        sum += weight * select(value, sqrt(abs(value)), takes_roots);
        total += weight;
    }
    return sum / total;
}

@fragment
fn widen(pixel: Covered) -> @location(0) vec4f {
    return enlarged(earlier, pixel.uv, vec2f(1.0, 0.0), true);
}

// `earlier` is the carried main frame, `later` the widened candidate, `earlier_small` the widened prediction, and `field` the trust.
@fragment
fn restore_detail(pixel: Covered) -> @location(0) vec4f {
    let down = vec2f(0.0, 1.0);
    let detail = rooted(earlier, pixel.uv) - enlarged(earlier_small, pixel.uv, down, false);
    return squared(enlarged(later, pixel.uv, down, false) + at(field, pixel.uv).x * detail);
}
