@group(0) @binding(0) var picture: texture_2d<f32>;

// Below a whole step, so that what was 8 bits before stays exact.
const SPREAD = 0.75;

@fragment
fn dither(pixel: Covered) -> @location(0) vec4f {
    let light = saturate(textureLoad(picture, vec2i(pixel.position.xy), 0));
    // The R2 sequence, in whole numbers so that every adapter agrees. It has little coarse grain.
    let at = vec2u(pixel.position.xy);
    let noise = f32((at.x * 3242174889u + at.y * 2447445414u) >> 8u) / 16777216.0 - 0.5;
    let steps = round(linear_to_srgb(light.rgb) * 255.0 + SPREAD * noise);
    return vec4f(srgb_to_linear(saturate(steps / 255.0)), light.a);
}
