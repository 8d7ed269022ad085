struct Character {
    // x: its cell in the atlas.
    atlas: vec4f,
    // Left, top, right and bottom within the cell.
    inked: vec4f,
}

struct Line {
    canvas: vec2f,
    corner: vec2f,
    cell: vec2f,
    characters: array<Character, 16>,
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
    let character = line.characters[column];
    let corner = mix(character.inked.xy, character.inked.zw, quad_corner(index));
    let pixel = line.corner + corner + vec2f(f32(column) * line.cell.x, 0.0);
    let texel = corner + vec2f(character.atlas.x * line.cell.x, 0.0);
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
