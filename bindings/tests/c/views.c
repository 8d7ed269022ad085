// Views in plain Xlib windows.
#include "check.h"

#include <X11/Xutil.h>
#include <X11/extensions/XRes.h>
#include <dirent.h>
#include <malloc.h>
#include <pthread.h>

enum { WIDTH = 301, HEIGHT = 201, BACKGROUND = 0x208040, ROUNDS = 200 };
static const FramefanRoute ROUTES[] = {FRAMEFAN_ROUTE_BITMAP, FRAMEFAN_ROUTE_GPU};

static Display *display;
static FramefanEngine engine;

static uint8_t square(int x, int y) { return (x + y) % 2 ? 255 : 0; }

static void start_with_checkerboard(void) {
    static uint8_t board[WIDTH * HEIGHT];
    for (int index = 0; index < WIDTH * HEIGHT; index++) board[index] = square(index % WIDTH, index / WIDTH);
    CHECK(display = XOpenDisplay(NULL));
    engine = start(NULL);
    push(engine, board, sizeof board, WIDTH, HEIGHT, FRAMEFAN_FORMAT_GRAY);
}

static Window open_parent(void) {
    Window parent = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, WIDTH, HEIGHT, 0, 0, BACKGROUND);
    XMapWindow(display, parent);
    XSync(display, False);
    return parent;
}

static void destroy(Window parent) {
    XDestroyWindow(display, parent);
    XSync(display, False);
}

static FramefanStatus try_attach(uint64_t parent, FramefanRoute route, FramefanView *view) {
    FramefanViewOptions options = {.struct_size = sizeof options, .parent = parent, .route = route};
    return framefan_view_attach(engine, &options, view);
}

static FramefanView attach(Window parent, FramefanRoute route) {
    FramefanView view;
    OK(try_attach(parent, route, &view));
    return view;
}

static int shows_checkerboard(Window parent) {
    XImage *image = XGetImage(display, parent, 0, 0, WIDTH, HEIGHT, AllPlanes, ZPixmap);
    int is_exact = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) is_exact &= (XGetPixel(image, x, y) & 0xffffff) == square(x, y) * 0x010101ul;
    }
    XDestroyImage(image);
    return is_exact;
}

static int has_size(FramefanView view, uint32_t width, uint32_t height) {
    uint32_t across, down;
    OK(framefan_view_size(view, &across, &down));
    return across == width && down == height;
}

static void a_view_follows_its_parent_unless_it_has_a_size(void) {
    start_with_checkerboard();
    for (int route = 0; route < 2; route++) {
        Window parent = open_parent();
        FramefanView view = attach(parent, ROUTES[route]);
        EVENTUALLY(shows_checkerboard(parent));
        XResizeWindow(display, parent, 500, 400);
        XSync(display, False);
        EVENTUALLY(has_size(view, 500, 400) && !shows_checkerboard(parent));
        OK(framefan_view_resize(view, WIDTH, HEIGHT));
        EVENTUALLY(has_size(view, WIDTH, HEIGHT) && shows_checkerboard(parent));
        FAILS(framefan_view_resize(view, 70000, 1), INVALID_ARGUMENT, "70000");
        OK(framefan_view_resize(view, 0, 0));
        EVENTUALLY(has_size(view, 500, 400));
        OK(framefan_view_detach(view));
        destroy(parent);
    }
    OK(framefan_engine_destroy(engine));
}

static void the_parent_or_the_engine_may_go_first(void) {
    start_with_checkerboard();
    uint32_t width, height;
    for (int round = 0; round < 20; round++) {
        Window parent = open_parent();
        FramefanView view = attach(parent, ROUTES[round % 2]);
        // The other rounds destroy it while the first picture is on its way.
        if (round < 4) EVENTUALLY(shows_checkerboard(parent));
        destroy(parent);
        EVENTUALLY(framefan_view_size(view, &width, &height) == FRAMEFAN_STATUS_DISPLAY);
        FAILS(framefan_view_resize(view, 10, 10), DISPLAY, "destroyed");
        OK(framefan_view_detach(view));
        FAILS(try_attach(parent, ROUTES[round % 2], &view), DISPLAY, "there is no window");
    }
    Window parent = open_parent();
    FramefanView view = attach(parent, FRAMEFAN_ROUTE_AUTO);
    EVENTUALLY(shows_checkerboard(parent));
    OK(framefan_engine_destroy(engine));
    EVENTUALLY(!shows_checkerboard(parent));
    FAILS(framefan_view_detach(view), INVALID_HANDLE, "no open view");
}

static void *attach_until_refused(void *parent) {
    FramefanView view;
    FramefanStatus status;
    while (!(status = try_attach(*(Window *)parent, FRAMEFAN_ROUTE_AUTO, &view))) framefan_view_detach(view);
    CHECK(status == FRAMEFAN_STATUS_INVALID_HANDLE);
    return NULL;
}

static void the_engine_may_be_destroyed_while_threads_attach(void) {
    start_with_checkerboard();
    Window parent = open_parent();
    pthread_t threads[4];
    for (int index = 0; index < 4; index++) CHECK(!pthread_create(&threads[index], NULL, attach_until_refused, &parent));
    nanosleep(&(struct timespec){0, 300000000}, NULL);
    OK(framefan_engine_destroy(engine));
    for (int index = 0; index < 4; index++) CHECK(!pthread_join(threads[index], NULL));
}

typedef struct {
    long files, threads, x_resources, heap_bytes;
} Usage;

static long count_entries(const char *path) {
    DIR *folder = opendir(path);
    long count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

// Of all clients, since the library has connections of its own.
static long count_x_resources(FramefanRoute route) {
    // Mesa 22 leaves these behind with each swapchain, until the last view closes the connection.
    Atom context = XInternAtom(display, "GC", False), region = XInternAtom(display, "XFixesRegion", False);
    XResClient *clients;
    int client_count;
    long count = 0;
    XGrabServer(display);
    CHECK(XResQueryClients(display, &client_count, &clients));
    for (int client = 0; client < client_count; client++) {
        XResType *types;
        int type_count;
        CHECK(XResQueryClientResources(display, clients[client].resource_base, &type_count, &types));
        for (int type = 0; type < type_count; type++) {
            Atom kind = types[type].resource_type;
            if (route != FRAMEFAN_ROUTE_GPU || (kind != context && kind != region)) count += types[type].count;
        }
        XFree(types);
    }
    XFree(clients);
    XUngrabServer(display);
    XSync(display, False);
    return count;
}

static Usage usage(FramefanRoute route) {
    struct mallinfo2 heap = mallinfo2();
    return (Usage){count_entries("/proc/self/fd"), count_entries("/proc/self/task"), count_x_resources(route),
                   (long)(heap.uordblks + heap.hblkhd)};
}

// The allocator's caches wander by less than this. One picture is several times as much.
enum { HEAP_SLACK = 64 << 10 };

static int is_within(Usage now, Usage before) {
    return now.files <= before.files && now.threads <= before.threads && now.x_resources <= before.x_resources &&
           now.heap_bytes <= before.heap_bytes + HEAP_SLACK;
}

static void come_and_go(Window parent, FramefanRoute route, int rounds) {
    for (int round = 0; round < rounds; round++) {
        FramefanView view = attach(parent, route);
        if (round % 10 == 0) EVENTUALLY(shows_checkerboard(parent));
        OK(framefan_view_detach(view));
    }
}

static void print(const char *when, Usage usage) {
    printf("%s: %ld files, %ld threads, %ld X resources, %ld bytes of heap\n", when, usage.files, usage.threads,
           usage.x_resources, usage.heap_bytes);
}

static void attaching_and_detaching_leaks_nothing(void) {
    start_with_checkerboard();
    // It keeps the library's connections open, whose closing would hide what is left on the server.
    attach(open_parent(), FRAMEFAN_ROUTE_AUTO);
    Window parent = open_parent();
    for (const FramefanRoute *route = ROUTES; route < ROUTES + 2; route++) {
        come_and_go(parent, *route, 20);
        Usage before = usage(*route);
        print("before", before);
        come_and_go(parent, *route, ROUNDS);
        print("after", usage(*route));
        EVENTUALLY(is_within(usage(*route), before));
    }
    OK(framefan_engine_destroy(engine));
}

const Test VIEW_TESTS[] = {
    TEST(a_view_follows_its_parent_unless_it_has_a_size),
    TEST(the_parent_or_the_engine_may_go_first),
    TEST(the_engine_may_be_destroyed_while_threads_attach),
    TEST(attaching_and_detaching_leaks_nothing),
    {0},
};
