#version 300 es
precision highp float;
#define TWICE(x) ((x) * 2.0)
#define JOIN(a, b) a ## b
#define LONG 1 + \
    2
#if defined(TWICE) && (LONG << 1) / 2 % 7 > 0 || !1
#define STEPS 3
#elif 0
#error never
#else
#undef STEPS
#endif
uniform float speed; // = 1.5

struct Ray { vec3 from, along; };
const float WEIGHTS[] = float[](0.25, .5, 25e-2);
float phase = sin(iTime * speed), unset;
float shade(const in Ray ray, inout int count);

/* A sampler as a value. */
vec4 look(sampler2D image, vec2 at) { return texture(image, at); }

float shade(const in Ray ray, inout int count) {
    if (count++ > 0 && pow(ray.from.x, 2.0) < 1.0 || --count == 0x10) return TWICE(ray.along.y);
    switch (count) { case 1: break; default: return 0.0; }
}

void mainImage(out vec4 colour, in vec2 pixel) {
    int JOIN(co, unt);
    mat2 turn = mat2(vec4(0, 1, -1, 0));
    for (int step; step < STEPS; step++) {
        colour.r += WEIGHTS[step] * shade(Ray(vec3(turn * pixel, phase), vec3(unset)), count);
    }
    colour += count > 1 ? look(iChannel0, pixel / iResolution.xy) : vec4(0);
}
