// What `operators.rs` and `aggregates.rs` call.
#define FF_REMAINDER(S, V) V ff_remainder(V a, V b) { return a % b; } V ff_remainder(V a, S b) { return a % V(b); } V ff_remainder(S a, V b) { return V(a) % b; }
int ff_remainder(int a, int b) { return a % b; }
uint ff_remainder(uint a, uint b) { return a % b; }
FF_REMAINDER(int, ivec2) FF_REMAINDER(int, ivec3) FF_REMAINDER(int, ivec4)
FF_REMAINDER(uint, uvec2) FF_REMAINDER(uint, uvec3) FF_REMAINDER(uint, uvec4)

#define FF_NEGATED(T) T ff_negated(T a) { return T(0) - a; }
FF_NUMBERS(FF_NEGATED)

#define FF_EQUAL(T) bool ff_equal(T a, T b) { return a == b; }
FF_NUMBERS(FF_EQUAL) FF_EQUAL(mat2) FF_EQUAL(mat3) FF_EQUAL(mat4)
FF_EQUAL(bool) FF_EQUAL(bvec2) FF_EQUAL(bvec3) FF_EQUAL(bvec4)

#define FF_WITH(T, I, P, N) T ff_with(T whole, I at, P part) { for (int i = 0; i < N; i++) whole[at[i]] = part[i]; return whole; }
#define FF_WITH_ALL(A, B, C) FF_WITH(A, ivec2, A, 2) FF_WITH(B, ivec2, A, 2) FF_WITH(C, ivec2, A, 2) FF_WITH(B, ivec3, B, 3) FF_WITH(C, ivec3, B, 3) FF_WITH(C, ivec4, C, 4)
FF_WITH_ALL(vec2, vec3, vec4) FF_WITH_ALL(ivec2, ivec3, ivec4) FF_WITH_ALL(uvec2, uvec3, uvec4)

float ff_dot(float a, float b) { return a * b; }
float ff_normalize(float a) { return sign(a); }
float ff_faceforward(float a, float b, float c) { return b * c < 0.0 ? a : -a; }
float ff_reflect(float a, float b) { return a - 2.0 * a * b * b; }
float ff_refract(float a, float b, float eta) { return refract(vec2(a, 0), vec2(b, 0), eta).x; }
#define FF_LENGTHS(T) float ff_dot(T a, T b) { return dot(a, b); } T ff_normalize(T a) { return normalize(a); }
#define FF_RAYS(T) T ff_faceforward(T a, T b, T c) { return faceforward(a, b, c); } T ff_reflect(T a, T b) { return reflect(a, b); } T ff_refract(T a, T b, float eta) { return refract(a, b, eta); }
FF_LENGTHS(vec2) FF_LENGTHS(vec3) FF_LENGTHS(vec4) FF_RAYS(vec2) FF_RAYS(vec3) FF_RAYS(vec4)
