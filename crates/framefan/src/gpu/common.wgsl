struct Covered {
    @builtin(position) position: vec4f,
    // From (0, 0) at the top left to (1, 1).
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Covered {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Covered(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn srgb_to_linear(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
}

fn linear_to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

// The corners of two triangles that fill the unit square, repeating every six vertices.
fn quad_corner(index: u32) -> vec2f {
    let corner = index % 6u - 2u * (index % 6u / 3u);
    return vec2f(f32(corner & 1u), f32(corner >> 1u));
}

