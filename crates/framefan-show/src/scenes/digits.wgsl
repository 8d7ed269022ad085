struct Line {
    canvas: vec2f,
    corner: vec2f,
    cell: vec2f,
    // For each glyph: the left, top, right and bottom of its ink within the cell.
    inked: array<vec4f, 12>,
    // Each character's glyph, four to a vector.
    glyphs: array<vec4f, 4>,
}

@group(0) @binding(0) var<uniform> line: Line;
@group(0) @binding(1) var atlas: texture_2d<f32>;

struct Glyph {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> Glyph {
    let column = index / 6u;
    let glyph = line.glyphs[column / 4u][column % 4u];
    let inked = line.inked[u32(glyph)];
    let corner = mix(inked.xy, inked.zw, quad_corner(index));
    let pixel = line.corner + corner + vec2f(f32(column) * line.cell.x, 0.0);
    let texel = corner + vec2f(glyph * line.cell.x, 0.0);
    return Glyph(vec4f((pixel / line.canvas * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), texel);
}

@fragment
fn ink(glyph: Glyph) -> @location(0) vec4f {
    let coverage = textureLoad(atlas, vec2i(glyph.texel), 0).r;
    if coverage == 0.0 {
        discard;
    }
    return vec4f(coverage);
}
