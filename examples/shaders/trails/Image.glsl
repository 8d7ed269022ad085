// Sparks that leave trails. Drag one with the mouse.
void mainImage(out vec4 colour, in vec2 pixel) {
    colour.rgb = sqrt(1.0 - exp(-0.8 * texelFetch(iChannel0, ivec2(pixel), 0).rgb));
}
