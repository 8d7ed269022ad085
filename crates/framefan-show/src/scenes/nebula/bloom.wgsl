@group(0) @binding(0) var smoothly: sampler;
@group(0) @binding(1) var level: texture_2d<f32>;
@group(0) @binding(2) var light: texture_2d<f32>;
@group(0) @binding(3) var haze: texture_2d<f32>;

@fragment
fn shrink(pixel: Covered) -> @location(0) vec4f {
    return textureSampleLevel(level, smoothly, pixel.uv, 0.0);
}

@fragment
fn spread(pixel: Covered) -> @location(0) vec4f {
    let step = 0.8 / vec2f(textureDimensions(level));
    let sum = textureSampleLevel(level, smoothly, pixel.uv + step, 0.0)
        + textureSampleLevel(level, smoothly, pixel.uv - step, 0.0)
        + textureSampleLevel(level, smoothly, pixel.uv + vec2f(step.x, -step.y), 0.0)
        + textureSampleLevel(level, smoothly, pixel.uv - vec2f(step.x, -step.y), 0.0);
    return vec4f(sum.rgb * 0.25 * 0.72, 0.72);
}

@fragment
fn develop(pixel: Covered) -> @location(0) vec4f {
    let scene = textureLoad(light, vec2i(pixel.position.xy), 0);
    let horizon = pixel.uv.y * pixel.uv.y * pixel.uv.y * pixel.uv.y;
    let night = vec3f(0.0008, 0.001, 0.004) + vec3f(0.05, 0.008, 0.06) * horizon * horizon;
    let behind = (textureSampleLevel(haze, smoothly, pixel.uv, 0.0).rgb + night) * (1.0 - scene.a);
    let sum = scene.rgb + behind + 0.55 * textureSampleLevel(level, smoothly, pixel.uv, 0.0).rgb;
    let mapped = sum * (sum + 1.1) / (sum * (sum + 1.1) + 1.0);
    // Half a step of fixed grain keeps the dark gradients from banding.
    let grain = fract(dot(pixel.position.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(mapped + grain * 0.007 * sqrt(mapped), 1.0);
}
