// Five tiles: the main frame, the candidate or next frame, the flow, the weight above the
// reserve, and the cost of recent ticks with a line at one tick.
@fragment
fn overlay(pixel: Covered) -> @location(0) vec4f {
    let uv = vec2f(fract(pixel.uv.x * 5.0), pixel.uv.y);
    var colour = vec3f(0.01);
    switch u32(pixel.uv.x * 5.0) {
        case 0u: { colour = at(earlier, uv).rgb; }
        case 1u: { colour = at(later, uv).rgb; }
        case 2u: {
            let found = at(field, uv);
            colour = srgb_to_linear(saturate(0.5 + vec3f(found.xy * 20.0, found.z * 4.0)));
        }
        case 3u: {
            let weighed = uv.y > 0.15 && uv.y < 0.4 && uv.x < textureLoad(state, vec2i(0), 0).x;
            let reserved = uv.y > 0.6 && uv.y < 0.85 && uv.x * 4.0 < job.reserve && fract(uv.x * 4.0) > 0.15;
            colour += vec3f(0.9, 0.5, 0.0) * f32(weighed) + vec3f(0.0, 0.4, 0.9) * f32(reserved);
        }
        default: {
            let age = 59u - u32(uv.x * 60.0);
            let height = 1.5 * (1.0 - uv.y);
            colour += vec3f(0.1, 0.8, 0.2) * f32(height < job.costs[age / 4u][age % 4u]) + f32(abs(height - 1.0) < 0.02);
        }
    }
    return vec4f(select(colour, vec3f(1.0), uv.x < 0.01), 1.0);
}
