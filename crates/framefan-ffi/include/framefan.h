/* Framefan: renders a GPU picture once and shows it in many windows.
 *
 * - Every call may be made from any thread, and at the same time as any other. Its "Threads"
 *   line says what it waits for. Nothing calls back into the host.
 * - A call that fails returns a status other than FRAMEFAN_STATUS_OK, leaves its results
 *   unwritten, and has its text in framefan_last_error().
 * - Handles are never 0 and never reused. A stale or mistaken one is an error.
 * - In a struct, set struct_size to its sizeof. Any other field that is 0 takes its default.
 * - Text is UTF-8 and ends in 0. Sizes are physical pixels. No pointer is kept after a call.
 * - Destroy every engine before the process exits, and never unload the library.
 *
 * Later versions only add: functions, statuses, constants, and fields at the end of a struct.
 */

#ifndef FRAMEFAN_H
#define FRAMEFAN_H

/* Generated from the Rust source: FRAMEFAN_UPDATE_HEADER=1 cargo test -p framefan-ffi */

#include <stddef.h>
#include <stdint.h>

// How a call ended. The numbers never change.
enum FramefanStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  FRAMEFAN_STATUS_OK = 0,
  // An argument is null, malformed, unknown or past a limit.
  FRAMEFAN_STATUS_INVALID_ARGUMENT = 1,
  // The handle was closed, is of another kind, or never was one.
  FRAMEFAN_STATUS_INVALID_HANDLE = 2,
  // No adapter fits, or the GPU failed.
  FRAMEFAN_STATUS_GPU = 3,
  // The window or its display cannot be used, or is gone.
  FRAMEFAN_STATUS_DISPLAY = 4,
  // The source cannot be opened or drawn.
  FRAMEFAN_STATUS_SOURCE = 5,
  // The operating system refused memory, a thread or a file.
  FRAMEFAN_STATUS_SYSTEM = 6,
  // A sender's name is in use, or the other process cannot be understood.
  FRAMEFAN_STATUS_SHARING = 7,
  // A live source is sending nothing. Its pictures return by themselves when it does.
  FRAMEFAN_STATUS_NO_SIGNAL = 8,
  // What was waited for did not come in time.
  FRAMEFAN_STATUS_TIMEOUT = 9,
  // A fault in Framefan.
  FRAMEFAN_STATUS_INTERNAL = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanStatus FramefanStatus;
#else
typedef int32_t FramefanStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the picture is laid into a view of another size.
enum FramefanFit
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // All of the picture, with bars where the shapes differ.
  FRAMEFAN_FIT_FIT = 0,
  // All of the view, cropped where the shapes differ.
  FRAMEFAN_FIT_FILL = 1,
  // All of both, distorted where the shapes differ.
  FRAMEFAN_FIT_STRETCH = 2,
  // Unscaled and centred.
  FRAMEFAN_FIT_ONE_TO_ONE = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanFit FramefanFit;
#else
typedef uint32_t FramefanFit;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The bytes of one pixel, in memory order. Colour is sRGB, and alpha is straight.
enum FramefanFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Red, green, blue, alpha.
  FRAMEFAN_FORMAT_RGBA = 0,
  // Blue, green, red, alpha.
  FRAMEFAN_FORMAT_BGRA = 1,
  // Red, green, blue.
  FRAMEFAN_FORMAT_RGB = 2,
  // Blue, green, red.
  FRAMEFAN_FORMAT_BGR = 3,
  // Blue, green, red and a byte that is ignored.
  FRAMEFAN_FORMAT_BGRX = 4,
  // One grey level.
  FRAMEFAN_FORMAT_GRAY = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanFormat FramefanFormat;
#else
typedef uint32_t FramefanFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How pictures reach a view.
enum FramefanRoute
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Through the GPU where it can present to the display, else as bitmaps.
  FRAMEFAN_ROUTE_AUTO = 0,
  // A swapchain.
  FRAMEFAN_ROUTE_GPU = 1,
  // A bitmap that the window system copies.
  FRAMEFAN_ROUTE_BITMAP = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanRoute FramefanRoute;
#else
typedef uint32_t FramefanRoute;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How frames are generated when the source has none for a refresh.
enum FramefanSmoothing
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // None are.
  FRAMEFAN_SMOOTHING_OFF = 0,
  // The best method whose measured cost fits.
  FRAMEFAN_SMOOTHING_AUTO = 1,
  // Position from a small frame of the right time, and detail from the last main frame.
  FRAMEFAN_SMOOTHING_CANDIDATE = 2,
  // Motion-compensated interpolation.
  FRAMEFAN_SMOOTHING_FLOW = 3,
  // A mix of the last main frame and a small frame of the right time.
  FRAMEFAN_SMOOTHING_BLEND = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanSmoothing FramefanSmoothing;
#else
typedef uint32_t FramefanSmoothing;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// When the frames of a "share:NAME" source are shown.
enum FramefanTiming
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Evenly, in the sender's cadence.
  FRAMEFAN_TIMING_CADENCE = 0,
  // As soon as each arrives.
  FRAMEFAN_TIMING_LATEST = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanTiming FramefanTiming;
#else
typedef uint32_t FramefanTiming;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How pixels get from a sender to its receivers.
enum FramefanTransport
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Shared textures on the same hardware adapter, else shared memory.
  FRAMEFAN_TRANSPORT_AUTO = 0,
  // Shared textures, for receivers that can use them.
  FRAMEFAN_TRANSPORT_GPU = 1,
  // Shared memory, at full size.
  FRAMEFAN_TRANSPORT_SHM = 2,
  // Shared memory, shrunk to the largest size that a receiver displays.
  FRAMEFAN_TRANSPORT_THUMBNAIL = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FramefanTransport FramefanTransport;
#else
typedef uint32_t FramefanTransport;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Plays one source on a render thread of its own.
typedef uint64_t FramefanEngine;

// What an engine plays, and how.
typedef struct FramefanEngineOptions {
  // The size of this struct.
  size_t struct_size;
  // "nebula", "clock", "testcard", "share:NAME", a stream URL, or the path of a video, image,
  // shader or show file. With null, the source is what the host pushes.
  const char *source;
  // The GPU, by its index or part of its name. The default is the best one.
  const char *adapter;
  // `setting_count` texts of the form "NAME=VALUE": parameters, or sources for image inputs.
  const char *const *settings;
  // The length of `settings`.
  size_t setting_count;
  // Caps the frame rate, at 1 to 1000. The default is the display's or the source's.
  double fps;
  // The width to draw at. The default is the source's own.
  uint32_t canvas_width;
  // The height to draw at.
  uint32_t canvas_height;
  // A `FramefanSmoothing`. Pushed frames need a canvas for it.
  uint32_t smoothing;
  // The frames that smoothing prepares ahead, 1 to 3. The default is 2.
  uint32_t depth;
  // A `FramefanTiming`.
  uint32_t timing;
  // Must be 0.
  uint32_t reserved;
} FramefanEngineOptions;

// Which outputs to open. With all zero: a show file's outputs, and else one window.
typedef struct FramefanOutputsOptions {
  // The size of this struct.
  size_t struct_size;
  // `fullscreen_count` monitors to fill as well, each by its name or its index.
  const char *const *fullscreen;
  // The length of `fullscreen`.
  size_t fullscreen_count;
  // Opens so many windows, in place of a show file's outputs.
  uint32_t windows;
  // The width of windows that have none. The default is the canvas's, shrunk until all fit.
  uint32_t width;
  // Their height.
  uint32_t height;
  // A `FramefanFit`, for outputs that are not a show file's.
  uint32_t fit;
  // A `FramefanRoute`.
  uint32_t route;
  // Not 0 to show the statistics in every window.
  uint32_t hud;
} FramefanOutputsOptions;

// An engine's own windows, monitors and senders, kept up as `framefan show` keeps them.
typedef uint64_t FramefanOutputs;

// A picture in the host's memory, with rows from the top.
typedef struct FramefanFrame {
  // The size of this struct.
  size_t struct_size;
  // The first pixel.
  const uint8_t *pixels;
  // The bytes that `pixels` points to. It is checked against the other fields.
  size_t length;
  // Pixels across.
  uint32_t width;
  // Pixels down.
  uint32_t height;
  // Bytes from one row to the next. The default is no padding.
  uint32_t stride;
  // A `FramefanFormat`.
  uint32_t format;
} FramefanFrame;

// Brings an engine's pictures into the host's memory.
typedef uint64_t FramefanReader;

// Offers an engine's picture to other processes.
typedef uint64_t FramefanSender;

// Where a view goes, and how it looks.
typedef struct FramefanViewOptions {
  // The size of this struct.
  size_t struct_size;
  // Its name in the statistics.
  const char *name;
  // An X11 window id or an HWND. On X11, sync your connection first, so that the server knows
  // the window. On Windows, give it WS_CLIPCHILDREN.
  uint64_t parent;
  // A fixed width. By default the view fills its parent, and follows its size.
  uint32_t width;
  // A fixed height.
  uint32_t height;
  // A `FramefanFit`.
  uint32_t fit;
  // A `FramefanRoute`.
  uint32_t route;
} FramefanViewOptions;

// The picture in a child window, at the top left of one of the host's windows.
typedef uint64_t FramefanView;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Sets a parameter of a shader or a show from text, such as "0.5" or "1,0,0".
//
// Threads: never waits. It takes effect with the next frame.
FramefanStatus framefan_engine_set(FramefanEngine engine, const char *name, const char *value);

// As `framefan_engine_set`, but glides to the value in so many seconds of the show's time. `ease` is
// "linear", "in", "out", or null for "in-out".
//
// Threads: never waits. It begins with the next frame.
FramefanStatus framefan_engine_glide(FramefanEngine engine,
                                     const char *name,
                                     const char *value,
                                     double seconds,
                                     const char *ease);

// Fires a cue of a show.
//
// Threads: never waits. It takes effect with the next frame.
FramefanStatus framefan_engine_cue(FramefanEngine engine, const char *name);

// Stops the show's time, or with 0 resumes it. Views keep their picture.
//
// Threads: never waits. It takes effect with the next frame.
FramefanStatus framefan_engine_pause(FramefanEngine engine, int32_t paused);

// Turns every output black, or with 0 brings the picture back.
//
// Threads: never waits. It takes effect with the next frame.
FramefanStatus framefan_engine_blackout(FramefanEngine engine, int32_t black);

// Sends any command by the name that the HTTP API knows it by, such as "cue". Give null for a `name`
// or a `value` that it does not take. A switch's value is "true" or "false". For "blackout", "freeze",
// "record" and "stream", `name` may be an output's. For "go", `value` may be the seconds of a fade.
//
// Threads: never waits. It takes effect with the next frame.
FramefanStatus framefan_engine_command(FramefanEngine engine,
                                       const char *command,
                                       const char *name,
                                       const char *value);

// As `framefan_engine_command`, and gives the command's `id` for `framefan_engine_outcome`.
//
// Threads: never waits. It takes effect with the next frame.
FramefanStatus framefan_engine_submit(FramefanEngine engine,
                                      const char *command,
                                      const char *name,
                                      const char *value,
                                      uint64_t *id);

// Gives JSON that says whether one of the latest 4096 commands is applied, waits or is refused, and
// why. Free it with `framefan_text_free`.
//
// Threads: waits up to `timeout_ms` for the command to be looked at.
FramefanStatus framefan_engine_outcome(FramefanEngine engine, uint64_t id, uint32_t timeout_ms, char **json);

// Opens the GPU and the source, and starts an engine. Its time starts with its first view,
// sender or reader.
//
// Threads: waits until the source's first picture is at hand, which can take seconds.
FramefanStatus framefan_engine_create(const struct FramefanEngineOptions *options, FramefanEngine *engine);

// Stops an engine, and closes its views, senders, readers and outputs.
//
// Threads: waits for the render thread, a frame as a rule.
FramefanStatus framefan_engine_destroy(FramefanEngine engine);

// Opens the outputs and starts the show's time. They follow a show file's edits, wait for monitors
// that are missing, and take the keys of `framefan show`.
//
// Threads: waits until they are open. On macOS, open, wait for and close them on the main thread.
FramefanStatus framefan_outputs_open(FramefanEngine engine,
                                     const struct FramefanOutputsOptions *options,
                                     FramefanOutputs *outputs);

// Succeeds once the user has ended the show, by its last window or a key, or it has been closed.
// Until then it gives FRAMEFAN_STATUS_TIMEOUT.
//
// Threads: waits up to `timeout_ms`.
FramefanStatus framefan_outputs_wait(FramefanOutputs outputs, uint32_t timeout_ms);

// Closes the outputs. The engine goes on.
//
// Threads: waits for the windows and the render thread.
FramefanStatus framefan_outputs_close(FramefanOutputs outputs);

// Makes a copy of `frame` the picture, for an engine created with no source. Frames may change
// size and format. Of those pushed within one tick, the last is shown.
//
// Threads: copies the pixels on the calling thread, and waits for nothing.
FramefanStatus framefan_engine_push(FramefanEngine engine, const struct FramefanFrame *frame);

// Starts keeping the newest picture, fitted into `width` by `height`. With a "share:NAME" source,
// this receives another process's frames.
//
// Threads: waits only for a view that another thread is attaching.
FramefanStatus framefan_reader_open(FramefanEngine engine,
                                    uint32_t width,
                                    uint32_t height,
                                    FramefanReader *reader);

// Writes the newest picture that has not been read, as FRAMEFAN_FORMAT_RGBA with no padding.
// `length` must be at least 4 times the reader's width times its height.
//
// Threads: waits up to `timeout_ms` for a picture, or until the reader is closed.
FramefanStatus framefan_reader_read(FramefanReader reader, uint8_t *rgba, size_t length, uint32_t timeout_ms);

// Stops keeping pictures.
//
// Threads: waits for the render thread, a frame as a rule and 2 s at most.
FramefanStatus framefan_reader_close(FramefanReader reader);

// The library's version, such as "0.1.0". It is valid for ever.
//
// Threads: never waits.
const char *framefan_version(void);

// Fails with the reason why no new pictures are being made, if there is one. The engine keeps
// its last picture and tries again by itself.
//
// Threads: never waits.
FramefanStatus framefan_engine_check(FramefanEngine engine);

// Gives the JSON that `framefan show --stats` writes. Free it with `framefan_text_free`.
//
// Threads: waits only for a view that another thread is attaching.
FramefanStatus framefan_engine_stats(FramefanEngine engine, char **json);

// Forgets the statistics so far, as after a warm-up.
//
// Threads: waits only for a view that another thread is attaching.
FramefanStatus framefan_engine_restart_stats(FramefanEngine engine);

// Gives the engine's state as JSON, with its parameters, cues and health. Free it with `framefan_text_free`.
//
// Threads: never waits.
FramefanStatus framefan_engine_state(FramefanEngine engine, char **json);

// Frees JSON that this library gave, once. Null is ignored.
//
// Threads: never waits.
void framefan_text_free(char *text);

// Offers the picture as the source "share:NAME". `transport` is a `FramefanTransport`.
//
// Threads: waits for the file system.
FramefanStatus framefan_sender_start(FramefanEngine engine,
                                     const char *name,
                                     uint32_t transport,
                                     FramefanSender *sender);

// Stops sending, and frees the name.
//
// Threads: waits for the render thread, a frame as a rule and 2 s at most.
FramefanStatus framefan_sender_stop(FramefanSender sender);

// Lists this user's live senders as a JSON array of objects with "name", "size", "fps",
// "transport", "process" and "receivers". Free it with `framefan_text_free`.
//
// Threads: waits for the senders, about 0.5 s if one is hung.
FramefanStatus framefan_senders(char **json);

// The text of the calling thread's latest failure, or "". It is valid until that thread's next one.
//
// Threads: never waits.
const char *framefan_last_error(void);

// A status's lasting name, such as "invalid_handle", or "unknown". It is valid for ever.
//
// Threads: never waits.
const char *framefan_status_name(int32_t status);

// Shows the picture in a window of the host. Mouse and keyboard still go to that window.
//
// Threads: waits for the window system. On Windows it answers messages that are sent to the
// calling thread meanwhile, as SendMessage does; do not call it while the parent's thread is
// waiting for the calling one.
FramefanStatus framefan_view_attach(FramefanEngine engine,
                                    const struct FramefanViewOptions *options,
                                    FramefanView *view);

// Gives a view a fixed size or, with 0 by 0, makes it follow its parent.
//
// Threads: does not wait for the window to change.
FramefanStatus framefan_view_resize(FramefanView view, uint32_t width, uint32_t height);

// Gives a view's present size. It fails with FRAMEFAN_STATUS_DISPLAY once the parent is destroyed.
//
// Threads: waits only for a view that another thread is attaching.
FramefanStatus framefan_view_size(FramefanView view, uint32_t *width, uint32_t *height);

// Takes a view away, before or after its parent is destroyed.
//
// Threads: waits for the render thread, a frame as a rule and 2 s at most. On Windows it also
// waits up to 1 s for the view's window to go, and answers messages as attaching does.
FramefanStatus framefan_view_detach(FramefanView view);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FRAMEFAN_H */
