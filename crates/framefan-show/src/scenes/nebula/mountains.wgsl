struct Slope {
    @builtin(position) position: vec4f,
    // In line widths.
    @location(0) below_crest: f32,
    @location(1) colour: vec3f,
}

@vertex
fn place(@location(0) vertex: vec4f, @location(1) brightness: f32) -> Slope {
    let hue = mix(vec3f(0.9, 0.13, 0.55), vec3f(0.05, 0.6, 1.0), saturate(vertex.w * 0.9 + vertex.x * 0.35));
    return Slope(vec4f(vertex.xy, 0.0, 1.0), vertex.z, hue * (0.3 + 0.9 * vertex.w) * brightness);
}

@fragment
fn shade(slope: Slope) -> @location(0) vec4f {
    let rock = saturate(slope.below_crest + 0.5);
    let crest = saturate(1.0 - abs(slope.below_crest) / 1.5);
    let lit = 0.1 / (1.0 + 0.3 * abs(slope.below_crest));
    return vec4f(slope.colour * (crest + lit * rock) + vec3f(0.001, 0.001, 0.004) * rock, rock);
}
