@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

// Encoded, with straight alpha, and the bottom row first.
fn straight(pixel: Covered) -> vec4f {
    let at = vec2u(pixel.position.xy);
    let light = textureLoad(picture, vec2u(at.x, textureDimensions(picture).y - 1u - at.y), 0);
    return vec4f(linear_to_srgb(light.rgb / max(light.a, 1e-6)), light.a);
}

@fragment
fn to_opengl(pixel: Covered) -> @location(0) vec4f {
    return straight(pixel);
}

// The same, but multiplied by its alpha, so that a transition mixes in no colour from where there is none.
@fragment
fn to_transition(pixel: Covered) -> @location(0) vec4f {
    let colour = straight(pixel);
    return vec4f(colour.rgb * colour.a, colour.a);
}

@fragment
fn halve(pixel: Covered) -> @location(0) vec4f {
    return textureSampleLevel(picture, smoothly, pixel.uv, 0.0);
}
