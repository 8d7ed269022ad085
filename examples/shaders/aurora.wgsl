// Curtains of light over a lake.
//@param speed: f32 = 1.0
//@param tint: vec3f = 0.1, 1.0, 0.45

fn ripple(x: f32, time: f32) -> f32 {
    return 0.5 * sin(1.3 * x + 0.3 * time) + 0.3 * sin(2.9 * x - 0.5 * time) + 0.12 * sin(7.1 * x + 0.8 * time);
}

fn sky(point: vec2f, time: f32) -> vec3f {
    var light = mix(vec3f(0.004, 0.012, 0.03), vec3f(0.001, 0.001, 0.008), point.y);
    for (var curtain = 0.0; curtain < 4.0; curtain += 1.0) {
        let x = point.x * (1.0 + 0.35 * curtain) + 5.0 * curtain;
        let above = point.y - 0.42 + 0.09 * curtain - 0.13 * ripple(x, time);
        let rays = 0.65 + 0.35 * ripple(13.0 * x + 4.0 * ripple(x + 2.0, time), 3.0 * time);
        let glow = smoothstep(-0.025, 0.02, above) * exp(-max(above, 0.0) * 7.0 / rays) * rays;
        light += glow * mix(frame.tint, vec3f(0.7, 0.1, 1.0), saturate(3.5 * above)) * 0.55 / (1.0 + curtain);
    }
    let cell = floor(point * 190.0);
    let star = step(0.994, fract(sin(dot(cell, vec2f(12.37, 71.93))) * 2451.7));
    return light + star * smoothstep(0.4, 0.0, length(fract(point * 190.0) - 0.5)) * 0.6;
}

@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    let time = frame.time * frame.speed;
    var point = vec2f((uv.x - 0.5) * frame.size.x / frame.size.y, 0.72 - uv.y);
    let depth = max(-point.y, 0.0);
    point = vec2f(point.x + 0.05 * depth * sin(9.0 / (depth + 0.03) + 2.0 * time), abs(point.y) + depth);
    let hills = 0.06 + 0.045 * ripple(2.7 * point.x, 0.0) + 0.008 * ripple(19.0 * point.x, 1.0);
    let light = sky(point, time) * smoothstep(0.0, 0.003, point.y - hills) * select(1.0, 0.45, depth > 0.0);
    return vec4f(light, 1.0);
}
