// What the C tests have in common. They are written against version 0.1 of the header, and must
// pass unchanged with every later one.
#ifndef CHECK_H
#define CHECK_H

#include <framefan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: not %s\nlast error: %s\n", __FILE__, __LINE__, #condition, \
                            framefan_last_error()), \
                    exit(1)))
#define OK(call) CHECK((call) == FRAMEFAN_STATUS_OK)
#define FAILS(call, status, text) CHECK((call) == FRAMEFAN_STATUS_##status && strstr(framefan_last_error(), text))
#define EVENTUALLY(condition) \
    for (time_t started = time(NULL); !(condition); nanosleep(&(struct timespec){0, 5000000}, NULL)) \
    CHECK(time(NULL) - started < 30 && #condition)

// With null, it shows what is pushed.
static inline FramefanEngine start(const char *source) {
    FramefanEngine engine;
    OK(framefan_engine_create(&(FramefanEngineOptions){.struct_size = sizeof(FramefanEngineOptions), .source = source},
                              &engine));
    return engine;
}

static inline void push(FramefanEngine engine, const uint8_t *pixels, size_t length, uint32_t width, uint32_t height,
                        FramefanFormat format) {
    OK(framefan_engine_push(engine, &(FramefanFrame){.struct_size = sizeof(FramefanFrame), .pixels = pixels,
                                                     .length = length, .width = width, .height = height,
                                                     .format = format}));
}

typedef struct {
    const char *name;
    void (*run)(void);
} Test;

#define TEST(function) {#function, function}

extern const Test CALL_TESTS[], VIEW_TESTS[];

#endif
