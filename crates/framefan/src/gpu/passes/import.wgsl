@group(0) @binding(0) var picture: texture_2d<f32>;

fn texel(pixel: Covered) -> vec4f {
    return textureLoad(picture, vec2i(pixel.position.xy), 0);
}

@fragment
fn keep(pixel: Covered) -> @location(0) vec4f {
    return texel(pixel);
}

@fragment
fn decode(pixel: Covered) -> @location(0) vec4f {
    return vec4f(srgb_to_linear(texel(pixel).rgb), texel(pixel).a);
}

@fragment
fn encode(pixel: Covered) -> @location(0) vec4f {
    return vec4f(linear_to_srgb(texel(pixel).rgb), texel(pixel).a);
}
