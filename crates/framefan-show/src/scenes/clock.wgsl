// x: where the light's leading edge is, from 0 to 1.
@group(0) @binding(0) var<uniform> sweep: vec4f;

const NIGHT = vec3f(0.003, 0.005, 0.014);
const TAIL = 0.1;

// The light is drawn twice, a width apart, so that it enters on the left as it leaves on the right.
@vertex
fn place(@builtin(vertex_index) index: u32) -> Covered {
    let corner = quad_corner(index);
    let x = sweep.x + f32(index / 6u) + (corner.x - 1.0) * TAIL;
    return Covered(vec4f(x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0), corner);
}

@fragment
fn shine(pixel: Covered) -> @location(0) vec4f {
    let tail = pixel.uv.x * pixel.uv.x * pixel.uv.x;
    let head = tail * tail * tail * tail;
    let light = vec3f(0.01, 0.2, 0.65) * tail + vec3f(0.6, 0.8, 0.5) * head * head;
    return vec4f(NIGHT + light * saturate((1.0 - pixel.uv.x) * 40.0), 1.0);
}
