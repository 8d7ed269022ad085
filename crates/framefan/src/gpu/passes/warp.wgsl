// Projections are given by rows, so points are multiplied from the left.
struct Warp {
    unwarp: mat3x3f,
    unfit: mat3x3f,
    // Left, top, right and bottom, in shares of the picture.
    blend: vec4f,
}

@group(0) @binding(0) var<uniform> warp: Warp;
@group(0) @binding(1) var picture: texture_2d<f32>;

// The share of this pixel that lies inside the unit square.
fn coverage(point: vec2f) -> f32 {
    let inside = saturate(min(point, 1.0 - point) / max(fwidth(point), vec2f(1e-7)) + 0.5);
    return round(inside.x * inside.y * 64.0) / 64.0;
}

// Rounding the position makes pixel centres exact, so that a turned picture keeps its bytes.
fn bilinear(uv: vec2f) -> vec4f {
    let size = vec2i(textureDimensions(picture));
    let position = round((saturate(uv) * vec2f(size) - 0.5) * 64.0) / 64.0;
    let first = max(vec2i(floor(position)), vec2i(0));
    let second = min(vec2i(floor(position)) + 1, size - 1);
    let upper = mix(textureLoad(picture, first, 0), textureLoad(picture, vec2i(second.x, first.y), 0), fract(position.x));
    let lower = mix(textureLoad(picture, vec2i(first.x, second.y), 0), textureLoad(picture, second, 0), fract(position.x));
    return mix(upper, lower, fract(position.y));
}

fn fade(uv: vec2f) -> f32 {
    // This curve and its mirror image add up to one.
    let ramps = smoothstep(vec4f(0.0), vec4f(1.0), vec4f(uv, 1.0 - uv) / max(warp.blend, vec4f(1e-7)));
    let fades = select(vec4f(1.0), ramps, warp.blend > vec4f(0.0));
    return fades.x * fades.y * fades.z * fades.w;
}

@fragment
fn place(pixel: Covered) -> @location(0) vec4f {
    let projected = vec3f(pixel.uv, 1.0) * warp.unwarp;
    let flat = projected.xy / projected.z;
    let uv = (vec3f(flat, 1.0) * warp.unfit).xy;
    let weight = min(coverage(flat), coverage(uv)) * fade(uv);
    return select(vec4f(0.0), bilinear(uv) * weight, projected.z > 0.0);
}
