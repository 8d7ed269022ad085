// Moving rings, at a cost that `rounds` sets.
//@param rounds: i32 = 1

@fragment
fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
    var ballast = uv;
    for (var round = 0; round < frame.rounds; round++) {
        ballast = sin(ballast.yx * 3.1 + frame.time);
    }
    let rings = 0.5 + 0.5 * sin(60.0 * distance(uv, 0.5 + 0.3 * vec2f(cos(frame.time), sin(frame.time))));
    return vec4f(rings * uv + ballast / 4096.0, rings, 1.0);
}
