struct Conversion {
    red: vec4f,
    green: vec4f,
    blue: vec4f,
    // Chroma samples per pixel in xy.
    chroma_scale: vec4f,
}

@group(0) @binding(0) var<uniform> conversion: Conversion;
@group(0) @binding(1) var y_plane: texture_2d<u32>;
@group(0) @binding(2) var u_plane: texture_2d<u32>;
@group(0) @binding(3) var v_plane: texture_2d<u32>;

fn chroma_at(position: vec2f) -> vec2f {
    let texel = clamp(vec2i(position), vec2i(0), vec2i(textureDimensions(u_plane)) - 1);
    return vec2f(vec2u(textureLoad(u_plane, texel, 0).r, textureLoad(v_plane, texel, 0).r));
}

@fragment
fn convert(pixel: Covered) -> @location(0) vec4f {
    // Chroma sits on the left luma column of its group, and midway between its rows.
    let position = (pixel.position.xy - vec2f(0.5, 0.0)) * conversion.chroma_scale.xy - vec2f(0.0, 0.5);
    let corner = floor(position);
    let share = position - corner;
    let upper = mix(chroma_at(corner), chroma_at(corner + vec2f(1.0, 0.0)), share.x);
    let lower = mix(chroma_at(corner + vec2f(0.0, 1.0)), chroma_at(corner + 1.0), share.x);
    let luma = f32(textureLoad(y_plane, vec2i(pixel.position.xy), 0).r);
    let samples = vec4f(luma, mix(upper, lower, share.y), 1.0);
    let encoded = vec3f(dot(conversion.red, samples), dot(conversion.green, samples), dot(conversion.blue, samples));
    return vec4f(srgb_to_linear(saturate(encoded)), 1.0);
}
