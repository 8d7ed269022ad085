/*{
  "ISFVSN": "2",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "gain", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 4},
    {"NAME": "mode", "TYPE": "long", "VALUES": [0, 1], "LABELS": ["off", "on"], "DEFAULT": 1},
    {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0, 0, 1]},
    {"NAME": "centre", "TYPE": "point2D", "DEFAULT": [0, 0], "MAX": [1, 1]},
    {"NAME": "flash", "TYPE": "event"},
    {"NAME": "flip", "TYPE": "bool", "DEFAULT": true},
    {"NAME": "sound", "TYPE": "audioFFT", "MAX": 16}
  ],
  "IMPORTED": {},
  "PASSES": [
    {"TARGET": "small", "WIDTH": "floor($WIDTH / max($gain, 1))", "HEIGHT": "pow(2, 2) + -$HEIGHT * 0", "FLOAT": true},
    {"TARGET": "trail", "PERSISTENT": true, "WIDTH": 4},
    {}
  ]
}*/
void main() {
    gl_FragColor = PASSINDEX == 0 ? IMG_THIS_PIXEL(inputImage) : IMG_NORM_PIXEL(small, isf_FragNormCoord);
}
