// The calls that need no window.
#include "check.h"

#include <math.h>
#include <pthread.h>

static const uint8_t RGBA[] = {255, 0, 10, 255, 0, 255, 20, 255, 1, 2, 3, 255, 200, 100, 50, 255};

static FramefanReader open_reader(FramefanEngine engine) {
    FramefanReader reader;
    OK(framefan_reader_open(engine, 2, 2, &reader));
    return reader;
}

static int reads(FramefanReader reader, const uint8_t *expected) {
    uint8_t picture[sizeof RGBA];
    return !framefan_reader_read(reader, picture, sizeof picture, 100) && !memcmp(picture, expected, sizeof picture);
}

static int says(FramefanStatus (*report)(FramefanEngine, char **), FramefanEngine engine, const char *text) {
    char *json;
    OK(report(engine, &json));
    int found = strstr(json, text) != NULL;
    framefan_text_free(json);
    return found;
}

static void bad_options_are_refused(void) {
    FramefanEngine engine = 7;
#define CREATE(...) \
    framefan_engine_create(&(FramefanEngineOptions){.struct_size = sizeof(FramefanEngineOptions), __VA_ARGS__}, &engine)
    FAILS(framefan_engine_create(NULL, &engine), INVALID_ARGUMENT, "null");
    FAILS(framefan_engine_create(&(FramefanEngineOptions){0}, &engine), INVALID_ARGUMENT, "struct_size");
    FAILS(CREATE(.source = "missing.png"), SOURCE, "missing.png");
    FAILS(CREATE(.source = "\xff"), INVALID_ARGUMENT, "UTF-8");
    FAILS(CREATE(.adapter = "no such adapter"), GPU, "no such adapter");
    FAILS(CREATE(.smoothing = 99), INVALID_ARGUMENT, "FramefanSmoothing");
    FAILS(CREATE(.fps = NAN), INVALID_ARGUMENT, "");
    FAILS(CREATE(.fps = -1), INVALID_ARGUMENT, "");
    FAILS(CREATE(.canvas_width = 64), INVALID_ARGUMENT, "64x0");
    FAILS(CREATE(.canvas_width = UINT32_MAX, .canvas_height = UINT32_MAX), INVALID_ARGUMENT, "");
    FAILS(CREATE(.setting_count = 1), INVALID_ARGUMENT, "settings is null");
    FAILS(CREATE(.settings = (const char *[]){"speed"}, .setting_count = 1), INVALID_ARGUMENT, "speed=0.5");
    CHECK(engine == 7);
    CHECK(!strcmp(framefan_status_name(FRAMEFAN_STATUS_INVALID_HANDLE), "invalid_handle"));
    CHECK(!strcmp(framefan_status_name(-1), "unknown"));
    CHECK(strchr(framefan_version(), '.'));
}

static void older_and_newer_structs_are_read(void) {
    struct {
        FramefanFrame frame;
        uint64_t newer;
    } longer = {{.struct_size = sizeof longer, .pixels = RGBA, .length = sizeof RGBA, .width = 2, .height = 2}, 0};
    FramefanEngine engine = start(NULL);
    OK(framefan_engine_push(engine, &longer.frame));
    longer.newer = 1;
    FAILS(framefan_engine_push(engine, &longer.frame), INVALID_ARGUMENT, "newer Framefan");
    longer.frame.struct_size = offsetof(FramefanFrame, format) + sizeof(uint32_t);
    OK(framefan_engine_push(engine, &longer.frame));
    OK(framefan_engine_destroy(engine));
}

static void pushed_frames_come_back_byte_for_byte(void) {
    FramefanEngine engine = start(NULL);
    FramefanReader reader = open_reader(engine);
    const uint8_t padded_bgr[] = {10, 0, 255, 20, 255, 0, 99, 99, 3, 2, 1, 50, 100, 200};
    FramefanFrame frame = {.struct_size = sizeof frame, .pixels = padded_bgr, .length = sizeof padded_bgr,
                           .width = 2, .height = 2, .stride = 8, .format = FRAMEFAN_FORMAT_BGR};
    OK(framefan_engine_push(engine, &frame));
    EVENTUALLY(reads(reader, RGBA));
    OK(framefan_engine_blackout(engine, 1));
    EVENTUALLY(reads(reader, (uint8_t[sizeof RGBA]){0}));
    OK(framefan_engine_pause(engine, 1));
    EVENTUALLY(says(framefan_engine_state, engine, "\"paused\": true"));
    CHECK(says(framefan_engine_stats, engine, "\"fps_mean\""));
    OK(framefan_engine_check(engine));

    frame.length--;
    FAILS(framefan_engine_push(engine, &frame), INVALID_ARGUMENT, "needs 14 bytes, not 13");
    frame.stride = 5;
    FAILS(framefan_engine_push(engine, &frame), INVALID_ARGUMENT, "stride");
    frame.height = 0;
    FAILS(framefan_engine_push(engine, &frame), INVALID_ARGUMENT, "2x0");
    frame.pixels = NULL;
    FAILS(framefan_engine_push(engine, &frame), INVALID_ARGUMENT, "null");
    FAILS(framefan_reader_read(reader, (uint8_t[15]){0}, 15, 0), INVALID_ARGUMENT, "needs 16 bytes");
    FAILS(framefan_engine_set(engine, "speed", "1"), INVALID_ARGUMENT, "no parameter 'speed'");
    FAILS(framefan_engine_cue(engine, "go"), INVALID_ARGUMENT, "no cue 'go'");
    FAILS(framefan_engine_cue(engine, NULL), INVALID_ARGUMENT, "null");
    FAILS(framefan_engine_stats(engine, NULL), INVALID_ARGUMENT, "null");
    OK(framefan_engine_destroy(engine));
}

static void shared_frames_are_sent_and_received(void) {
    FramefanEngine sending = start(NULL);
    FramefanSender sender, twin;
    push(sending, RGBA, sizeof RGBA, 2, 2, FRAMEFAN_FORMAT_RGBA);
    OK(framefan_sender_start(sending, "from C", FRAMEFAN_TRANSPORT_SHM, &sender));
    FAILS(framefan_sender_start(sending, "from C", FRAMEFAN_TRANSPORT_SHM, &twin), SHARING, "from C");
    char *senders;
    OK(framefan_senders(&senders));
    CHECK(strstr(senders, "\"name\": \"from C\""));
    framefan_text_free(senders);

    FramefanEngine receiving = start("share:from C");
    FramefanReader reader = open_reader(receiving);
    EVENTUALLY(reads(reader, RGBA));
    OK(framefan_sender_stop(sender));
    EVENTUALLY(framefan_engine_check(receiving) == FRAMEFAN_STATUS_NO_SIGNAL);
    OK(framefan_engine_destroy(sending));
    OK(framefan_engine_destroy(receiving));
}

static void *read_until_closed(void *reader) {
    FramefanStatus status;
    while (!(status = framefan_reader_read(*(FramefanReader *)reader, (uint8_t[16]){0}, 16, UINT32_MAX))) {}
    CHECK(status == FRAMEFAN_STATUS_INVALID_HANDLE);
    return NULL;
}

static void stale_and_mistaken_handles_are_errors(void) {
    FramefanEngine engine = start(NULL);
    FramefanReader reader = open_reader(engine), closed = open_reader(engine);
    OK(framefan_reader_close(closed));
    FAILS(framefan_reader_close(closed), INVALID_HANDLE, "no open reader");
    FAILS(framefan_engine_destroy(reader), INVALID_HANDLE, "no open engine");
    FAILS(framefan_view_detach(engine), INVALID_HANDLE, "no open view");

    pthread_t waiting;
    CHECK(!pthread_create(&waiting, NULL, read_until_closed, &reader));
    nanosleep(&(struct timespec){0, 100000000}, NULL);
    OK(framefan_engine_destroy(engine));
    CHECK(!pthread_join(waiting, NULL));

    const uint64_t handles[] = {0, 1, UINT64_MAX, engine, reader};
    for (size_t index = 0; index < sizeof handles / sizeof *handles; index++) {
        uint64_t stale = handles[index], made;
        uint32_t side;
        char *json;
        const FramefanStatus statuses[] = {
            framefan_engine_destroy(stale),
            framefan_engine_push(stale, &(FramefanFrame){.struct_size = sizeof(FramefanFrame)}),
            framefan_engine_set(stale, "a", "1"),
            framefan_engine_cue(stale, "a"),
            framefan_engine_pause(stale, 1),
            framefan_engine_blackout(stale, 1),
            framefan_engine_check(stale),
            framefan_engine_stats(stale, &json),
            framefan_engine_restart_stats(stale),
            framefan_engine_state(stale, &json),
            framefan_view_attach(stale, &(FramefanViewOptions){.struct_size = sizeof(FramefanViewOptions)}, &made),
            framefan_view_resize(stale, 1, 1),
            framefan_view_size(stale, &side, &side),
            framefan_view_detach(stale),
            framefan_sender_start(stale, "a", 0, &made),
            framefan_sender_stop(stale),
            framefan_reader_open(stale, 2, 2, &made),
            framefan_reader_read(stale, (uint8_t[16]){0}, 16, 0),
            framefan_reader_close(stale),
        };
        for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) {
            CHECK(statuses[call] == FRAMEFAN_STATUS_INVALID_HANDLE);
        }
    }
}

const Test CALL_TESTS[] = {
    TEST(bad_options_are_refused),
    TEST(older_and_newer_structs_are_read),
    TEST(pushed_frames_come_back_byte_for_byte),
    TEST(shared_frames_are_sent_and_received),
    TEST(stale_and_mistaken_handles_are_errors),
    {0},
};
