// A program from the first release. It must keep building and working, so it is never changed.
#include <framefan.h>
#include <stdio.h>
#include <string.h>

#define MUST(holds) if (!(holds)) return fprintf(stderr, "line %d: %s\n", __LINE__, framefan_last_error()), 1

// The struct as a program that was built against that release has it.
struct FirstFrame {
    size_t struct_size;
    const uint8_t *pixels;
    size_t length;
    uint32_t width, height, stride, format;
};

int main(void) {
    FramefanEngine engine;
    FramefanReader reader;
    FramefanView view;
    FramefanEngineOptions options = {.struct_size = sizeof options, .fps = 30, .smoothing = FRAMEFAN_SMOOTHING_OFF};
    MUST(framefan_engine_create(&options, &engine) == 0);
    MUST(framefan_reader_open(engine, 2, 1, &reader) == 0);

    const uint8_t pushed[] = {255, 128, 0, 1, 2, 3}, expected[] = {255, 128, 0, 255, 1, 2, 3, 255};
    struct FirstFrame frame = {sizeof frame, pushed, sizeof pushed, 2, 1, 0, 2};
    uint8_t read[8] = {0};
    MUST(framefan_engine_push(engine, (const FramefanFrame *)(const void *)&frame) == 0);
    while (memcmp(read, expected, sizeof read)) MUST(framefan_reader_read(reader, read, sizeof read, 20000) == 0);

    char *json;
    MUST(framefan_engine_stats(engine, &json) == 0 && strstr(json, "\"fps_mean\""));
    framefan_text_free(json);
    MUST(framefan_engine_cue(engine, "none") == 1);
    MUST(framefan_engine_destroy(engine) == 0);
    FramefanViewOptions showing = {.struct_size = sizeof showing, .parent = 1, .fit = FRAMEFAN_FIT_FILL};
    MUST(framefan_view_attach(engine, &showing, &view) == 2 && !strcmp(framefan_status_name(2), "invalid_handle"));
    return 0;
}
