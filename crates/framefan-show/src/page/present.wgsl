@group(0) @binding(0) var picture: texture_2d<f32>;

// A page's canvas takes encoded colour, and has its first row at the bottom.
@fragment
fn present(pixel: Covered) -> @location(0) vec4f {
    let at = vec2f(pixel.uv.x, 1.0 - pixel.uv.y) * vec2f(textureDimensions(picture));
    return vec4f(linear_to_srgb(textureLoad(picture, vec2i(at), 0).rgb), 1.0);
}
