// Follows the generated part, which declares `ff_rows` and reads images by their numbers.
// `STANDARD_ROWS` says why a row is mixed with a zero.
uvec4 ff_row(int row) { return ff_rows[row] | uvec4(ff_rows[1u + (ff_rows[1].z >> 1u)].z >> 1u); }
vec4 ff_floats(int row) { return uintBitsToFloat(ff_row(row)); }
bool ff_is_last() { return ff_row(1).z != 0u; }

vec4 ff_FragCoord;
vec4 ff_FragColor;

vec2 ff_pixels(int image) { return vec2(ff_textureSize(image, 0)); }
vec4 ff_texturePixel(int image, vec2 at) { return ff_textureLod(image, at / ff_pixels(image), 0.0); }
vec4 ff_texelFetchOffset(int image, ivec2 at, int level, ivec2 by) { return ff_texelFetch(image, at + by, level); }
vec4 ff_textureLodOffset(int image, vec2 at, float level, ivec2 by) {
    return ff_textureLod(image, at + vec2(by) / ff_pixels(image), level);
}

// A flat picture stands in for a cube map or a volume, as a panorama.
vec2 ff_panorama(vec3 towards) {
    return 0.5 + vec2(atan(towards.z, towards.x) / 6.2831853, asin(normalize(towards).y) / 3.1415927);
}
vec4 ff_textureLod(int image, vec3 towards, float level) { return ff_textureLod(image, ff_panorama(towards), level); }
vec4 ff_texture(int image, vec3 towards) { return ff_textureLod(image, towards, 0.0); }
vec4 ff_texture(int image, vec3 towards, float bias) { return ff_textureLod(image, towards, max(bias, 0.0)); }
vec4 ff_texture(int image, vec2 at) { return ff_texture(image, at, 0.0); }
vec4 ff_textureOffset(int image, vec2 at, ivec2 by) { return ff_texture(image, at + vec2(by) / ff_pixels(image)); }
vec4 ff_textureOffset(int image, vec2 at, ivec2 by, float bias) { return ff_texture(image, at + vec2(by) / ff_pixels(image), bias); }
vec4 ff_textureGradOffset(int image, vec2 at, vec2 across, vec2 up, ivec2 by) {
    return ff_textureGrad(image, at + vec2(by) / ff_pixels(image), across, up);
}
#define FF_PROJECTED(T, W) \
    vec4 ff_textureProj(int image, T at) { return ff_texture(image, at.xy / at.W); } \
    vec4 ff_textureProj(int image, T at, float bias) { return ff_texture(image, at.xy / at.W, bias); } \
    vec4 ff_textureProjLod(int image, T at, float level) { return ff_textureLod(image, at.xy / at.W, level); } \
    vec4 ff_textureProjOffset(int image, T at, ivec2 by) { return ff_textureOffset(image, at.xy / at.W, by); } \
    vec4 ff_textureProjGrad(int image, T at, vec2 across, vec2 up) { return ff_textureGrad(image, at.xy / at.W, across, up); }
FF_PROJECTED(vec3, z) FF_PROJECTED(vec4, w)

float ff_up() { return ff_is_last() ? -1.0 : 1.0; }
float ff_dFdy(float value) { return ff_up() * dFdy(value); }
vec2 ff_dFdy(vec2 value) { return ff_up() * dFdy(value); }
vec3 ff_dFdy(vec3 value) { return ff_up() * dFdy(value); }
vec4 ff_dFdy(vec4 value) { return ff_up() * dFdy(value); }

// The power of a negative number is undefined, yet shaders count on what drivers make of it.
#define FF_POW(T) T ff_pow(T x, T y) { return pow(abs(x), y) * (1.0 - 2.0 * (1.0 - step(0.0, x)) * (1.0 - abs(sign(mod(y, 2.0) - 1.0)))); }
FF_POW(float) FF_POW(vec2) FF_POW(vec3) FF_POW(vec4)

#define FF_MODF(T) T ff_modf(T x, out T whole) { whole = trunc(x); return x - whole; }
FF_MODF(float) FF_MODF(vec2) FF_MODF(vec3) FF_MODF(vec4)

mat2 ff_mat2(vec4 parts) { return mat2(parts.xy, parts.zw); }
mat2 ff_mat2(float diagonal) { return mat2(diagonal, 0.0, 0.0, diagonal); }
mat2 ff_mat2(bool diagonal) { return ff_mat2(float(diagonal)); }
#define FF_MAT2(T) mat2 ff_mat2(T whole) { return mat2(whole[0].xy, whole[1].xy); }
FF_MAT2(mat2) FF_MAT2(mat3) FF_MAT2(mat4)

#define FF_COMP_MULT(M, N) M ff_matrixCompMult(M a, M b) { for (int i = 0; i < N; i++) a[i] *= b[i]; return a; }
#define FF_OUTER(M, C, R, N) M ff_outerProduct(C a, R b) { M made; for (int i = 0; i < N; i++) made[i] = a * b[i]; return made; }
#define FF_MATRIX(M, C, R, N) FF_COMP_MULT(M, N) FF_OUTER(M, C, R, N)
FF_MATRIX(mat2, vec2, vec2, 2) FF_MATRIX(mat2x3, vec3, vec2, 2) FF_MATRIX(mat2x4, vec4, vec2, 2)
FF_MATRIX(mat3x2, vec2, vec3, 3) FF_MATRIX(mat3, vec3, vec3, 3) FF_MATRIX(mat3x4, vec4, vec3, 3)
FF_MATRIX(mat4x2, vec2, vec4, 4) FF_MATRIX(mat4x3, vec3, vec4, 4) FF_MATRIX(mat4, vec4, vec4, 4)

// A bool as a number, and anything else as it is.
#define FF_NUMBERS(F) F(float) F(vec2) F(vec3) F(vec4) F(int) F(ivec2) F(ivec3) F(ivec4) F(uint) F(uvec2) F(uvec3) F(uvec4)
#define FF_NUMBER(T) T ff_number(T a) { return a; }
float ff_number(bool a) { return float(a); }
FF_NUMBERS(FF_NUMBER) FF_NUMBER(bvec2) FF_NUMBER(bvec3) FF_NUMBER(bvec4) FF_NUMBER(mat2) FF_NUMBER(mat3) FF_NUMBER(mat4)

// Buffers keep OpenGL's order of rows, and the picture has the opposite one.
vec4 ff_from_below(vec4 position) {
    return vec4(position.x, ff_is_last() ? ff_floats(0).y - position.y : position.y, position.zw);
}

// A shader's colour is encoded with straight alpha, and the picture is linear and premultiplied.
vec4 ff_for_picture(vec4 colour) {
    vec4 encoded = min(max(colour, 0.0), 1.0);
    vec3 curved = pow((encoded.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(curved, encoded.rgb / 12.92, lessThanEqual(encoded.rgb, vec3(0.04045))) * encoded.a, encoded.a);
}
