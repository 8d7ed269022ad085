struct Conversion {
    red: vec4f,
    green: vec4f,
    blue: vec4f,
    // Chroma samples per pixel in xy, and in zw the first one's place among the pixels.
    chroma: vec4f,
    // By rows, to linear sRGB.
    primaries: mat3x3f,
    // 0 for sRGB, 1 for PQ and 2 for HLG.
    transfer: f32,
    // In cd/m².
    peak: f32,
    white: f32,
    system_gamma: f32,
}

@group(0) @binding(0) var<uniform> conversion: Conversion;
@group(0) @binding(1) var y_plane: texture_2d<u32>;
@group(0) @binding(2) var u_plane: texture_2d<u32>;
@group(0) @binding(3) var v_plane: texture_2d<u32>;

fn chroma_at(position: vec2f) -> vec2f {
    let texel = clamp(vec2i(position), vec2i(0), vec2i(textureDimensions(u_plane)) - 1);
    return vec2f(vec2u(textureLoad(u_plane, texel, 0).r, textureLoad(v_plane, texel, 0).r));
}

// These are as in `colour.rs`.
const M1 = 2610.0 / 16384.0;
const M2 = 2523.0 / 32.0;
const C = vec3f(3424.0 / 4096.0, 2413.0 / 128.0, 2392.0 / 128.0);

fn pq_to_nits(encoded: vec3f) -> vec3f {
    let power = pow(max(encoded, vec3f(1e-9)), vec3f(1.0 / M2));
    return 10000.0 * pow(max(power - C.x, vec3f(1e-9)) / (C.y - C.z * power), vec3f(1.0 / M1));
}

fn nits_to_pq(nits: f32) -> f32 {
    let power = pow(nits / 10000.0, M1);
    return pow((C.x + C.y * power) / (1.0 + C.z * power), M2);
}

fn tone_mapped(nits: f32) -> f32 {
    let top = nits_to_pq(conversion.peak);
    let white = nits_to_pq(conversion.white) / top;
    let knee = 1.5 * white - 0.5;
    let t = min((nits_to_pq(nits) / top - knee) / max(1.0 - knee, 1e-6), 1.0);
    let curved = knee + t * t * (3.0 - 2.0 * t) * (white - knee) + t * (1.0 - t) * (1.0 - t) * (1.0 - knee);
    return select(pq_to_nits(vec3f(top * curved)).x, nits, t <= 0.0);
}

fn light_of(encoded: vec3f) -> vec3f {
    if conversion.transfer == 0.0 {
        return srgb_to_linear(encoded);
    }
    let scene = select((exp((encoded - 0.5599107) / 0.17883277) + 0.28466892) / 12.0, encoded * encoded / 3.0, encoded <= vec3f(0.5));
    let hlg = conversion.peak * scene * pow(max(dot(scene, vec3f(0.2627, 0.678, 0.0593)), 1e-9), conversion.system_gamma);
    let nits = min(select(hlg, pq_to_nits(encoded), conversion.transfer == 1.0), vec3f(conversion.peak));
    let brightest = max(max(nits.r, nits.g), max(nits.b, 1e-6));
    return nits * tone_mapped(brightest) / (brightest * conversion.white);
}

@fragment
fn convert(pixel: Covered) -> @location(0) vec4f {
    let position = (pixel.position.xy - conversion.chroma.zw) * conversion.chroma.xy;
    let corner = floor(position);
    let share = position - corner;
    let upper = mix(chroma_at(corner), chroma_at(corner + vec2f(1.0, 0.0)), share.x);
    let lower = mix(chroma_at(corner + vec2f(0.0, 1.0)), chroma_at(corner + 1.0), share.x);
    let luma = f32(textureLoad(y_plane, vec2i(pixel.position.xy), 0).r);
    let samples = vec4f(luma, mix(upper, lower, share.y), 1.0);
    let encoded = vec3f(dot(conversion.red, samples), dot(conversion.green, samples), dot(conversion.blue, samples));
    return vec4f(saturate(light_of(saturate(encoded)) * conversion.primaries), 1.0);
}
