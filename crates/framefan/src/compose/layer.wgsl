// One layer, as `geometry.rs` places it.

struct Reading {
    // The place in the texture of the layer's corner, and its texels for each pixel.
    origin: vec2f,
    steps: vec2f,
    first: vec2f,
    last: vec2f,
    radius: vec2f,
    is_flat: vec2f,
}

struct Layer {
    // The cosine and the sine.
    turn: vec2f,
    centre: vec2f,
    sides: vec2f,
    opacity: f32,
    has_mask: f32,
    picture: Reading,
    mask: Reading,
}

@group(0) @binding(0) var<uniform> layer: Layer;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var mask: texture_2d<f32>;

// Past this many taps in one direction, some texels are passed over.
const MOST_TAPS = 64.0;

// The filter of `scale.wgsl`, in both directions at once.
fn filtered(texels: texture_2d<f32>, reading: Reading, place: vec2f) -> vec4f {
    let centre = reading.origin + place * reading.steps - 0.5;
    let reach = reading.radius - 0.002;
    let first = clamp(ceil(centre - reach), reading.first, reading.last);
    let last = clamp(floor(centre + reach), first, reading.last);
    let stride = ceil((last - first + 1.0) / MOST_TAPS);

    var sum = vec4f(0.0);
    var total = 0.0;
    for (var y = first.y; y <= last.y; y += stride.y) {
        for (var x = first.x; x <= last.x; x += stride.x) {
            let weights = max(1.0 - abs(vec2f(x, y) - centre) / reading.radius, max(reading.is_flat, vec2f(1e-6)));
            sum += weights.x * weights.y * textureLoad(texels, vec2i(vec2f(x, y)), 0);
            total += weights.x * weights.y;
        }
    }
    return sum / total;
}

@fragment
fn paint(pixel: Covered) -> @location(0) vec4f {
    let away = pixel.position.xy - layer.centre;
    let place = vec2f(dot(away, layer.turn), dot(away, vec2f(-layer.turn.y, layer.turn.x))) + layer.sides / 2.0;
    let inside = saturate(min(place, layer.sides - place) + 0.5);
    var shown = layer.opacity * inside.x * inside.y;
    if layer.has_mask > 0.0 {
        let light = filtered(mask, layer.mask, place);
        let grey = saturate(dot(light.rgb, vec3f(0.2126, 0.7152, 0.0722)) / max(light.a, 1e-6));
        shown *= light.a * linear_to_srgb(vec3f(grey)).x;
    }
    return shown * filtered(picture, layer.picture, place);
}
