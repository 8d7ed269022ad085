// Follows warp.wgsl. Draws a mesh, and gives its light a projector's calibration.
struct Calibration {
    warp: mat3x3f,
    // With the projector's gamma, or 0 for sRGB's curve.
    gains: vec4f,
    // The corner and the size of the crop, in canvas pixels.
    crop: vec4f,
    // The LUT's curve and cube: the least input with the entries along an axis, and the greatest.
    stages: array<vec4f, 4>,
    output: vec2f,
    canvas: vec2f,
    mesh_cells: vec2f,
    alpha_gamma: f32,
    beta_gamma: f32,
    black_lift: f32,
    pattern: f32,
    polygon_points: f32,
    // 2 for a measured mesh, whose outermost pixels may lie right on the picture's edge.
    edge_gain: f32,
    // Each side's start and end, in pixels.
    polygon: array<vec4f, 64>,
}

@group(0) @binding(2) var<uniform> calibration: Calibration;
@group(0) @binding(3) var smoothly: sampler;
@group(0) @binding(4) var lut: texture_2d<f32>;
@group(0) @binding(5) var mask: texture_2d<f32>;
@group(0) @binding(6) var alpha_map: texture_2d<f32>;
@group(0) @binding(7) var beta_map: texture_2d<f32>;

struct Node {
    @builtin(position) position: vec4f,
    @location(0) unwarped: vec2f,
    @location(1) level: f32,
}

@vertex
fn node(@location(0) at: vec2f, @location(1) unwarped: vec2f, @location(2) level: f32) -> Node {
    let warped = vec3f(at, 1.0) * calibration.warp;
    return Node(vec4f(2.0 * warped.x - warped.z, warped.z - 2.0 * warped.y, 0.0, warped.z), unwarped, level);
}

// Drivers differ on powers of zero.
fn power(base: vec3f, exponent: f32) -> vec3f {
    return pow(max(base, vec3f(1e-20)), vec3f(exponent));
}

// What the projector makes of a signal.
fn emitted(signal: vec3f) -> vec3f {
    if calibration.gains.w > 0.0 {
        return power(signal, calibration.gains.w);
    }
    return srgb_to_linear(signal);
}

// Without a gamma, the map is left out.
fn mapped(map: texture_2d<f32>, place: vec2f, gamma: f32, otherwise: f32) -> vec3f {
    if gamma > 0.0 {
        return power(textureSampleLevel(map, smoothly, place, 0.0).rgb, gamma);
    }
    return vec3f(otherwise);
}

fn entry(index: u32) -> vec3f {
    let row = textureDimensions(lut).x;
    return textureLoad(lut, vec2u(index % row, index / row), 0).rgb;
}

struct Cell {
    first: vec3u,
    past: vec3f,
}

fn cell(colour: vec3f, least: vec4f, greatest: vec4f) -> Cell {
    let at = saturate((colour - least.rgb) / (greatest.rgb - least.rgb)) * (least.w - 1.0);
    let first = min(floor(at), vec3f(least.w - 2.0));
    return Cell(vec3u(first), at - first);
}

fn looked_up(signal: vec3f) -> vec3f {
    var colour = signal;
    let curve = u32(calibration.stages[0].w);
    if curve > 0u {
        let at = cell(colour, calibration.stages[0], calibration.stages[1]);
        let lower = vec3f(entry(at.first.r).r, entry(at.first.g).g, entry(at.first.b).b);
        colour = mix(lower, vec3f(entry(at.first.r + 1u).r, entry(at.first.g + 1u).g, entry(at.first.b + 1u).b), at.past);
    }
    let side = u32(calibration.stages[2].w);
    if side > 0u {
        let at = cell(colour, calibration.stages[2], calibration.stages[3]);
        let steps = vec3u(1u, side, side * side);
        let first = curve + dot(at.first, steps);
        let last = first + steps.r + steps.g + steps.b;
        // The tetrahedron's edges lead from the first corner to the last, along the furthest axis first.
        let past = at.past;
        let most = max(past.r, max(past.g, past.b));
        let least = min(past.r, min(past.g, past.b));
        let middle = past.r + past.g + past.b - most - least;
        let second = first + select(select(steps.b, steps.g, past.g == most), steps.r, past.r == most);
        let third = last - select(select(steps.r, steps.g, past.g == least), steps.b, past.b == least);
        colour = (1.0 - most) * entry(first) + (most - middle) * entry(second) + (middle - least) * entry(third) + least * entry(last);
    }
    return saturate(colour);
}

// The share of a pixel that lies inside the mask's polygon.
fn polygon_coverage(pixel: vec2f) -> f32 {
    let count = u32(calibration.polygon_points);
    var nearest = 1e9;
    var is_inside = count == 0u;
    for (var index = 0u; index < count; index++) {
        let start = calibration.polygon[index].xy - pixel;
        let end = calibration.polygon[index].zw - pixel;
        let side = end - start;
        nearest = min(nearest, length(start + side * saturate(-dot(start, side) / max(dot(side, side), 1e-9))));
        let passes = (start.y > 0.0) != (end.y > 0.0);
        is_inside = is_inside != (passes && (start.x * side.y > start.y * side.x) == (side.y > 0.0));
    }
    return round(saturate(0.5 + select(-nearest, nearest, is_inside)) * 64.0) / 64.0;
}

// Two pixels wide, at the whole numbers.
fn lines(cells: vec2f) -> f32 {
    let near = saturate(1.5 - abs(cells - round(cells)) / max(fwidth(cells), vec2f(1e-7)));
    return max(near.x, near.y);
}

// By the order of `Pattern`.
fn pattern(uv: vec2f, unwarped: vec2f) -> vec3f {
    let at = calibration.crop.xy + uv * calibration.crop.zw;
    let squares = (at - calibration.canvas / 2.0) / calibration.canvas.y * 12.0;
    let axes = lines(squares / 1000.0);
    let grid = mix(vec3f(max(lines(squares), lines(vec2f(length(squares) / 1000.0 + 0.995)))), vec3f(1.0, 0.6, 0.0), axes);
    let mesh = vec3f(0.0, 1.0, 1.0) * lines(unwarped * calibration.mesh_cells);
    let ramp = srgb_to_linear(vec3f(clamp(floor(at.y / calibration.canvas.y * 16.0), 0.0, 15.0) / 15.0));
    let chosen = vec3f(calibration.pattern);
    let plain = vec3f(chosen == vec3f(4.0)) + 0.2159 * vec3f(chosen == vec3f(5.0)) + vec3f(chosen == vec3f(7.0, 8.0, 9.0));
    return select(select(select(plain, ramp, chosen.x == 3.0), mesh, chosen.x == 2.0), grid, chosen.x == 1.0);
}

// Where fewer projectors overlap than elsewhere, each makes up its share of the missing black.
fn lift(uv: vec2f) -> f32 {
    let is_blended = warp.blend > vec4f(0.0);
    let is_in_ramp = is_blended & (vec4f(uv, 1.0 - uv) < warp.blend);
    let most = 1.0 + vec2f(is_blended.xy | is_blended.zw);
    let here = 1.0 + vec2f(is_in_ramp.xy | is_in_ramp.zw);
    return emitted(vec3f(calibration.black_lift)).x * (max(most.x * most.y, 2.0) / (here.x * here.y) - 1.0);
}

@fragment
fn project(pixel: Node) -> @location(0) vec4f {
    let uv = (vec3f(pixel.unwarped, 1.0) * warp.unfit).xy;
    let covered = min(min(coverage(pixel.unwarped), coverage(uv)) * calibration.edge_gain, 1.0);
    var content = bilinear(uv).rgb;
    if calibration.pattern > 0.0 {
        content = pattern(uv, pixel.unwarped);
    }
    let signal = looked_up(linear_to_srgb(saturate(content * calibration.gains.rgb)));

    let place = pixel.position.xy / calibration.output;
    let alpha = mapped(alpha_map, place, calibration.alpha_gamma, 1.0);
    let black = saturate(lift(uv) + mapped(beta_map, place, calibration.beta_gamma, 0.0));
    let masked = emitted(textureSampleLevel(mask, smoothly, place, 0.0).rgb * pixel.level) * polygon_coverage(pixel.position.xy);
    var light = (emitted(signal) * fade(uv) * alpha * (1.0 - black) + black) * masked * covered;
    if calibration.gains.w > 0.0 {
        light = srgb_to_linear(power(light, 1.0 / calibration.gains.w));
    }
    // Where the mesh's margin folds over the picture, it must not wipe that out.
    if covered == 0.0 {
        discard;
    }
    return vec4f(light, 1.0);
}
