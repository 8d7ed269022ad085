//! GLSL that browsers and drivers take. Each case leaves 42 in `v`.

use super::shaders::assert_corners;

#[test]
fn what_naga_reads_differently_means_the_same_as_in_a_browser() {
    assert_42(&[
        ("", "for (int i; i < 2; i++) { float a; for (int j; j < 2; j++) a += 10.; v += a; } v += 2.;"),
        ("void add(out float x) { x += 42.; }", "v = 5.; add(v);"),
        (
            "precision highp float; lowp float f(const in float a, const highp int b) { return a + float(b); }",
            "v = f(40., 2);",
        ),
        ("float g(float); float f(float x) { return g(x) + 2.; } float g(float x) { return x; }", "v = f(40.);"),
        (
            "float n = 42.; bool bump() { n++; return true; }",
            "bool no = p.x < 0.; if (no && bump() || !no || bump()) v = n;",
        ),
        (
            "float n = 41.; bool bump() { n++; return true; }",
            "if (p.x > 0.) p.x > 0. && bump() && p.x < 0. && bump(); v = n;",
        ),
        ("const float k = pow(2., 3.);", "float x = min(-2., p.x); v = k - pow(x, 5.) + pow(vec2(x), vec2(2)).x - 2.;"),
        ("const mat2 k = mat2(vec4(1, 40, 3, 4));", "v = k[0][1] + mat2(cos(p.x * 0. + vec4(9, 9, 0, 9)))[1][0] + 1.;"),
        ("", "mat2 zero; v = (mat2(20) * mat2x2(mat3(2.)) + mat2(ivec4(0, 0, 0, 2)) + zero)[1][1];"),
        ("", "v = 40. * vec3(vec2(p.x > 0.).y == 1.).z + vec2(p.x < 0. ? vec2(0) : vec2(1, 2)).y;"),
        ("", "float whole; v = modf(40.5, whole) * 4.; v += whole;"),
        ("float f(int k) { if (k == 1) { return 42; } }", "v = f(1);"),
        ("const float[] a = float[](1., 40.); int b[] = int[2](2, 3);", "v = a[1] + float(b[0]);"),
        ("float a = iTime < 9. ? 40. : 0., b = a + 2.;", "v = b;"),
        ("const mat2 m = inverse(mat2(.5)); const float k = smoothstep(0., 1., m[0][0]) * 42.;", "v = k;"),
        ("float round(float x) { return 40.; }", "float sample = 1., buffer = 1.; v = round(.2) + sample + buffer;"),
        (
            "#define J(a, b) a##b\n#define A 1\n#define A 4\n#if A > 3 && !defined(B)\n#define F(x) \\\n x\n#else\n#error\n#endif\n",
            "v = F(float(J(4, 2)));",
        ),
        (
            "struct S { float a; }; float w(sampler2D s) { return float(textureSize(s, 0).x); }",
            "S s; s.a = 34.; v = s.a + w(iChannel1);",
        ),
        ("uniform float given; // = 42\nuniform float iTime;", "v = given;"),
    ]);
}

#[test]
fn what_naga_refuses_is_rewritten() {
    assert_42(&[
        ("", "ivec2 a=ivec2(p*0.)+ivec2(47,142); v=float((a % 100).y);"),
        ("", "ivec2 a=ivec2(p*0.)+ivec2(47,100); v=float((142 % a).y);"),
        ("", "uvec3 a=uvec3(p*0.,0)+142u; a %= 100u; v=float(a.y);"),
        ("const ivec2 k = ivec2(142) % 100;", "v=float(k.x);"),
        ("", "bool b=p.x>0.; v=42.*vec3(b).z;"),
        ("", "bool b=p.x>0.; v=21.*length(vec4(b));"),
        ("", "bool b=p.x>0.; v=42.*float(ivec2(b).y);"),
        ("", "v=42.*vec3(true).z;"),
        ("", "v=42.*float(ivec2(p.x>0.).y);"),
        ("", "bvec3 b=bvec3(p.x>0.); v=42.*vec2(b.z).y;"),
        ("", "v=42.*vec3(any(lessThan(-p,p))).z;"),
        ("", "bool b=p.x>0.; v=42.*mat3(b)[2][2];"),
        ("struct S{float a; vec2 b;};", "S s=S(1.,p),t=s; v= s==t && !(s!=t) ? 42.:0.;"),
        ("", "float a[2]=float[2](1.,p.x), b[2]=a; v= a==b ? 42.:0.;"),
        ("", "vec4 w; w.zyx.xy=vec2(42,1); v=w.z;"),
        ("", "vec4 w; (w.zyx).x+=42.; v=w.z;"),
        ("", "vec4 w; w.zyx[0]=42.; v=w.z;"),
        ("void f(inout float a){a+=42.;}", "vec4 w; f(w.z); v=w.z;"),
        ("void f(inout float a){a+=42.;}", "mat2 w; f(w[1].x); v=w[1][0];"),
        ("", "mat2 m=mat2(p.x*0.+42.); m[0].yx=m[0].xy; v=m[0][1];"),
        ("", "v=outerProduct(vec2(6),vec3(7)+p.x*0.)[2][1];"),
        ("", "mat2x3 m=mat2x3(42.+p.x*0.); v=transpose(m)[1][1]*matrixCompMult(mat2x3(1),mat2x3(1))[0][0];"),
        ("const int k=1<<31;", "v=k<0?42.:0.;"),
        ("const float k=1./0.;", "v=k>1e30?42.:0.;"),
        ("", "v=1e39>p.x?42.:0.;"),
        ("struct S{float a[2];}; const S k=S(float[2](1.,42.));", "v=k.a[1];"),
        ("float f(float){return 42.;}", "v=f(1.);"),
        (
            "",
            "float x=p.x*0.+1.; v=reflect(-42.*x,x)*normalize(x)*dot(x,x)*distance(0.,x)*length(x)*faceforward(x,-x,x)*-refract(-x,x,x);",
        ),
        ("", "const int n=int(2.5); float a[n]; a[1]=42.; v=a[1];"),
        (
            "",
            "v=42.*textureProjLod(iChannel0,vec3(1),0.).a*textureProjOffset(iChannel0,vec3(1),ivec2(0)).a*textureGradOffset(iChannel0,p,p,p,ivec2(0)).a*textureProjGrad(iChannel0,vec3(1),p,p).a*textureOffset(iChannel0,p,ivec2(0),0.).a;",
        ),
        ("", "uint u=uint(p.x*0.)+42u; v=float(-(-u));"),
        ("", "float a[2], b; b = 42.; v = b;"),
        ("", "const int n = 2, k = n - 1; float a[n]; a[1] = 42.; switch (int(p.x * 0.) + 1) { case k: v = a[k]; }"),
        (
            "struct S { float a[2]; ivec2 b; }; struct T { S s; };",
            "T t, u; t.s.a[1] = 1.; v = t != u && t.s.b == u.s.b % 3 && t.s == S(float[](0., 1.), ivec2(0)) ? 42. : 0.;",
        ),
        (
            "#define LOW(w) w.zyx\nstruct S { vec2 xy; };",
            "vec4 w; S s; LOW(w).x = 40.; s.xy.x = 2.; mat3 m; m[1].zx += vec2(w.z, s.xy.x); v = m[1].z + m[1][0];",
        ),
        ("", "int i = int(p.x * 0.) + 7; ivec2 a = ivec2(i); v = float((3 * a % 4 * 41 + i % 2 % a).y);"),
    ]);
}

#[track_caller]
fn assert_42(cases: &[(&str, &str)]) {
    for (before, statements) in cases {
        let code = format!("{before}\nvoid mainImage(out vec4 c, vec2 p) {{ float v; {statements} c += v / 255.; }}");
        let settings = [("iChannel1", "q.png")];
        assert_corners(
            &[("a.glsl", &code)],
            &settings[..usize::from(code.contains("iChannel1"))],
            0,
            [[42, 42, 42, 255]; 2],
        );
    }
}
