// One direction of the filter that `Axis::kernel` describes.
struct Axis {
    direction: vec2f,
    // Added to a pixel's position to find it in the scaled picture.
    shift: vec2f,
    step: f32,
    radius: f32,
    is_flat: f32,
    last: f32,
}

@group(0) @binding(0) var<uniform> axis: Axis;
@group(0) @binding(1) var picture: texture_2d<f32>;

@fragment
fn scale(pixel: Covered) -> @location(0) vec4f {
    let position = pixel.position.xy + axis.shift;
    let fixed = position * (1.0 - axis.direction);
    let centre = dot(position, axis.direction) * axis.step - 0.5;
    let reach = axis.radius - 0.002;
    let first = clamp(ceil(centre - reach), 0.0, axis.last);
    let last = clamp(floor(centre + reach), first, axis.last);

    var sum = vec4f(0.0);
    var total = 0.0;
    for (var tap = first; tap <= last; tap += 1.0) {
        let weight = max(1.0 - abs(tap - centre) / axis.radius, max(axis.is_flat, 1e-6));
        sum += weight * textureLoad(picture, vec2i(fixed + tap * axis.direction), 0);
        total += weight;
    }
    return sum / total;
}
