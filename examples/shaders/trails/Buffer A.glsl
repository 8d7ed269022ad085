// Reads itself: the last frame drifts outwards and fades, and three sparks are added.
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 point = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec2 before = 0.992 * mat2(1.0, 0.006, -0.006, 1.0) * point + 0.002 * sin(5.0 * point.yx + iTime);
    colour = 0.985 * texture(iChannel0, 0.5 + 0.5 * before * iResolution.y / iResolution.xy);
    for (float spark = 0.0; spark < 3.0; spark++) {
        vec2 place = 0.55 * sin(iTime * vec2(1.7, 2.3) + spark * vec2(2.1, 3.7));
        if (spark == 0.0 && iMouse.z > 0.0) place = (2.0 * iMouse.xy - iResolution.xy) / iResolution.y;
        colour.rgb += (0.55 + 0.45 * cos(2.1 * spark + vec3(0, 2, 4))) * exp(-700.0 * dot(point - place, point - place));
    }
}
