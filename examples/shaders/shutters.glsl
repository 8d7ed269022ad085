// A gl-transitions file: slats turn over one after another.
uniform float slats; // = 12.0

vec4 transition(vec2 uv) {
    float slat = floor(uv.x * slats);
    float turn = cos(3.14159265 * smoothstep(0.0, 1.0, 2.0 * progress - slat / slats));
    float across = (fract(uv.x * slats) - 0.5) / max(abs(turn), 0.001);
    vec2 at = vec2((slat + 0.5 + across) / slats, uv.y);
    vec4 face = turn > 0.0 ? getFromColor(at) : getToColor(at);
    return abs(across) > 0.5 ? vec4(0, 0, 0, 1) : vec4(face.rgb * (0.4 + 0.6 * abs(turn)), face.a);
}
