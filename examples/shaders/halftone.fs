/*{
    "ISFVSN": "2",
    "DESCRIPTION": "Prints a picture in cyan, magenta and yellow dots",
    "INPUTS": [
        { "NAME": "inputImage", "TYPE": "image" },
        { "NAME": "dots", "TYPE": "float", "DEFAULT": 70, "MIN": 10, "MAX": 300 },
        { "NAME": "paper", "TYPE": "color", "DEFAULT": [1.0, 0.97, 0.9, 1.0] }
    ]
}*/

void main() {
    float pitch = RENDERSIZE.y / dots;
    gl_FragColor = paper;
    for (int ink = 0; ink < 3; ink++) {
        float angle = 0.26 + 0.52 * float(ink);
        mat2 screen = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
        vec2 cell = screen * gl_FragCoord.xy / pitch;
        float amount = 1.0 - IMG_PIXEL(inputImage, (floor(cell) + 0.5) * screen * pitch)[ink];
        gl_FragColor[ink] *= clamp((length(fract(cell) - 0.5) - 0.68 * sqrt(amount)) * pitch + 0.8, 0.08, 1.0);
    }
}
