// Follows the generated part, which declares `framefan_rows` and `FramefanFrame`.
var<private> frame: FramefanFrame;
@group(0) @binding(2) var bilinear: sampler;

// `STANDARD_ROWS` says why a row is mixed with a zero.
fn framefan_row(row: i32) -> vec4u {
    return framefan_rows[row] | vec4u(framefan_rows[1u + (framefan_rows[1].z >> 1u)].z >> 1u);
}
