@group(0) @binding(0) var outgoing: texture_2d<f32>;
@group(0) @binding(1) var incoming: texture_2d<f32>;
@group(0) @binding(2) var<uniform> progress: vec4f;

@fragment
fn dissolve(covered: Covered) -> @location(0) vec4f {
    let pixel = vec2u(covered.position.xy);
    return mix(textureLoad(outgoing, pixel, 0), textureLoad(incoming, pixel, 0), progress.x);
}
