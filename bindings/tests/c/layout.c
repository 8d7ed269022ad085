// The numbers that compiled hosts depend on. Lines are added here, and never changed.
#include <framefan.h>

#define IS(name, number) _Static_assert(FRAMEFAN_##name == number, #name)
#define AT(type, field, offset, size) \
    _Static_assert(offsetof(Framefan##type, field) == offset && sizeof(((Framefan##type *)0)->field) == size, #field)
#define TAKES(function, ...) \
    _Static_assert(_Generic(framefan_##function, int32_t (*)(__VA_ARGS__): 1, default: 0), #function)

IS(STATUS_OK, 0);
IS(STATUS_INVALID_ARGUMENT, 1);
IS(STATUS_INVALID_HANDLE, 2);
IS(STATUS_GPU, 3);
IS(STATUS_DISPLAY, 4);
IS(STATUS_SOURCE, 5);
IS(STATUS_SYSTEM, 6);
IS(STATUS_SHARING, 7);
IS(STATUS_NO_SIGNAL, 8);
IS(STATUS_TIMEOUT, 9);
IS(STATUS_INTERNAL, 10);

IS(SMOOTHING_OFF, 0); IS(SMOOTHING_AUTO, 1); IS(SMOOTHING_CANDIDATE, 2); IS(SMOOTHING_FLOW, 3); IS(SMOOTHING_BLEND, 4);
IS(TIMING_CADENCE, 0); IS(TIMING_LATEST, 1);
IS(FIT_FIT, 0); IS(FIT_FILL, 1); IS(FIT_STRETCH, 2); IS(FIT_ONE_TO_ONE, 3);
IS(ROUTE_AUTO, 0); IS(ROUTE_GPU, 1); IS(ROUTE_BITMAP, 2);
IS(TRANSPORT_AUTO, 0); IS(TRANSPORT_GPU, 1); IS(TRANSPORT_SHM, 2); IS(TRANSPORT_THUMBNAIL, 3);
IS(FORMAT_RGBA, 0); IS(FORMAT_BGRA, 1); IS(FORMAT_RGB, 2); IS(FORMAT_BGR, 3); IS(FORMAT_BGRX, 4); IS(FORMAT_GRAY, 5);

#if SIZE_MAX == UINT64_MAX
AT(EngineOptions, struct_size, 0, 8);
AT(EngineOptions, source, 8, 8);
AT(EngineOptions, adapter, 16, 8);
AT(EngineOptions, settings, 24, 8);
AT(EngineOptions, setting_count, 32, 8);
AT(EngineOptions, fps, 40, 8);
AT(EngineOptions, canvas_width, 48, 4);
AT(EngineOptions, canvas_height, 52, 4);
AT(EngineOptions, smoothing, 56, 4);
AT(EngineOptions, depth, 60, 4);
AT(EngineOptions, timing, 64, 4);
AT(EngineOptions, reserved, 68, 4);

AT(ViewOptions, struct_size, 0, 8);
AT(ViewOptions, name, 8, 8);
AT(ViewOptions, parent, 16, 8);
AT(ViewOptions, width, 24, 4);
AT(ViewOptions, height, 28, 4);
AT(ViewOptions, fit, 32, 4);
AT(ViewOptions, route, 36, 4);

AT(OutputsOptions, struct_size, 0, 8);
AT(OutputsOptions, fullscreen, 8, 8);
AT(OutputsOptions, fullscreen_count, 16, 8);
AT(OutputsOptions, windows, 24, 4);
AT(OutputsOptions, width, 28, 4);
AT(OutputsOptions, height, 32, 4);
AT(OutputsOptions, fit, 36, 4);
AT(OutputsOptions, route, 40, 4);
AT(OutputsOptions, hud, 44, 4);

AT(Frame, struct_size, 0, 8);
AT(Frame, pixels, 8, 8);
AT(Frame, length, 16, 8);
AT(Frame, width, 24, 4);
AT(Frame, height, 28, 4);
AT(Frame, stride, 32, 4);
AT(Frame, format, 36, 4);
#endif

TAKES(engine_create, const FramefanEngineOptions *, uint64_t *);
TAKES(engine_destroy, uint64_t);
TAKES(engine_push, uint64_t, const FramefanFrame *);
TAKES(engine_set, uint64_t, const char *, const char *);
TAKES(engine_cue, uint64_t, const char *);
TAKES(engine_pause, uint64_t, int32_t);
TAKES(engine_blackout, uint64_t, int32_t);
TAKES(engine_check, uint64_t);
TAKES(engine_stats, uint64_t, char **);
TAKES(engine_restart_stats, uint64_t);
TAKES(engine_state, uint64_t, char **);
TAKES(view_attach, uint64_t, const FramefanViewOptions *, uint64_t *);
TAKES(view_resize, uint64_t, uint32_t, uint32_t);
TAKES(view_size, uint64_t, uint32_t *, uint32_t *);
TAKES(view_detach, uint64_t);
TAKES(sender_start, uint64_t, const char *, uint32_t, uint64_t *);
TAKES(sender_stop, uint64_t);
TAKES(senders, char **);
TAKES(reader_open, uint64_t, uint32_t, uint32_t, uint64_t *);
TAKES(reader_read, uint64_t, uint8_t *, size_t, uint32_t);
TAKES(reader_close, uint64_t);
TAKES(engine_command, uint64_t, const char *, const char *, const char *);
TAKES(outputs_open, uint64_t, const FramefanOutputsOptions *, uint64_t *);
TAKES(outputs_wait, uint64_t, uint32_t);
TAKES(outputs_close, uint64_t);
