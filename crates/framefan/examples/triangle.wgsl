struct Corner {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn place(@builtin(vertex_index) index: u32, @builtin(instance_index) milliseconds: u32) -> Corner {
    let angle = 6.2831853 * (f32(index) / 3.0 + f32(milliseconds) / 6000.0);
    return Corner(vec4f(0.6 * sin(angle), 0.8 * cos(angle), 0.0, 1.0), vec3f(vec3u(index) == vec3u(0u, 1u, 2u)));
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f {
    return vec4f(corner.colour, 1.0);
}
