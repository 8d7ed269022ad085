struct Job {
    // How far the frame is from the earlier picture to the later one.
    phase: f32,
    threshold: f32,
    retained: f32,
    reserve: f32,
    costs: array<vec4f, 15>,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var earlier: texture_2d<f32>;
@group(0) @binding(3) var later: texture_2d<f32>;
// xy: the motion from earlier to later, in parts of the picture. z: how badly it matches. w: the contrast there.
@group(0) @binding(4) var field: texture_2d<f32>;
// The earlier picture at the candidate's size.
@group(0) @binding(5) var earlier_small: texture_2d<f32>;
// x: the blend's weight. y: 1 at a cut.
@group(0) @binding(6) var state: texture_2d<f32>;

fn at(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return textureSampleLevel(image, bilinear, uv, 0.0);
}

fn texel_of(image: texture_2d<f32>) -> vec2f {
    return 1.0 / vec2f(textureDimensions(image));
}

// The square root of light, in which ringing around highlights stays small.
fn rooted(image: texture_2d<f32>, uv: vec2f) -> vec4f {
    return sqrt(at(image, uv));
}

// A cubic in five bilinear reads, which leave out the four faint corners. It gives roots.
fn sharply(image: texture_2d<f32>, uv: vec2f, sharpness: f32) -> vec4f {
    if CHEAP {
        return rooted(image, uv);
    }
    let texel = texel_of(image);
    let centre = floor(uv / texel - 0.5) + 0.5;
    let f = uv / texel - centre;
    let before = -sharpness * f * (1.0 - f) * (1.0 - f);
    let after = -sharpness * f * f * (1.0 - f);
    let inner = 1.0 - before - after;
    let middle = (centre + (f * f * (3.0 - 2.0 * f) - before) / inner) * texel;
    let low = (centre - 1.0) * texel;
    let high = (centre + 2.0) * texel;
    let weights = vec4f(before.x * inner.y, after.x * inner.y, before.y * inner.x, after.y * inner.x);
    let sum = rooted(image, middle) * inner.x * inner.y
        + rooted(image, vec2f(low.x, middle.y)) * weights.x + rooted(image, vec2f(high.x, middle.y)) * weights.y
        + rooted(image, vec2f(middle.x, low.y)) * weights.z + rooted(image, vec2f(middle.x, high.y)) * weights.w;
    return sum / (inner.x * inner.y + dot(weights, vec4f(1.0)));
}

fn squared(root: vec4f) -> vec4f {
    return saturate(root) * saturate(root);
}

// Near enough to the encoded value to judge differences by.
fn perceived(light: vec4f) -> vec3f {
    return sqrt(max(light.rgb, vec3f(0.0)));
}

fn is_inside(uv: vec2f) -> f32 {
    return f32(all(abs(uv - 0.5) <= vec2f(0.5)));
}

