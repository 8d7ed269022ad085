// xy: the size in pixels. z: the marker's way across, from 0 to 1.
@group(0) @binding(0) var<uniform> card: vec4f;

const CELLS = vec2f(16.0, 9.0);

fn grid(pixel: vec2f) -> vec3f {
    let on_line = any(floor(pixel * CELLS / card.xy) != floor((pixel + 1.0) * CELLS / card.xy)) || any(pixel == vec2f(0.0));
    let from_circle = abs(distance(pixel + 0.5, card.xy / 2.0) - 0.48 * min(card.x, card.y));
    return vec3f(select(mix(0.2, 1.0, saturate(1.5 - from_circle)), 0.8, on_line));
}

// White, yellow, cyan, green, magenta, red, blue and black.
fn bar(across: f32) -> vec3f {
    let bits = 7u - u32(across * 8.0);
    return vec3f(vec3u(bits >> 1u, bits >> 2u, bits) & vec3u(1u));
}

// Upright lines, a checkerboard and level lines, then the flat grey that all of them average to.
fn checks(across: f32, pixel: vec2u) -> vec3f {
    let patterns = vec4f(vec3f(vec3u(pixel.x, pixel.x + pixel.y, pixel.y) & vec3u(1u)), 188.0 / 255.0);
    return vec3f(patterns[u32(across * 4.0)]);
}

@fragment
fn paint(covered: Covered) -> @location(0) vec4f {
    let pixel = floor(covered.position.xy);
    let cell = covered.position.xy / card.xy * CELLS;
    let across = (cell.x - 2.0) / 12.0;
    var encoded = grid(pixel);
    if across >= 0.0 && across < 1.0 {
        switch u32(cell.y) {
            case 1u, 2u: { encoded = bar(across); }
            case 3u: { encoded = vec3f(floor(across * 256.0) / 255.0); }
            case 4u: { encoded = vec3f(0.1, 0.45, 0.9) * saturate((0.004 - abs(across - card.z)) * card.x); }
            case 5u: { encoded = vec3f(floor(across * 12.0) / 11.0); }
            case 6u, 7u: { encoded = checks(across, vec2u(pixel)); }
            default: {}
        }
    }
    return vec4f(srgb_to_linear(encoded), 1.0);
}
