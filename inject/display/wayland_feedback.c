#include "inject/display/wayland_feedback.h"

#include "inject/display/frames.h"
#include "inject/keys/wayland_client.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

constexpr int MAX_REQUESTS = 64;

/* Version 1 of presentation-time.xml. A NULL type accepts an object of any interface. */
enum {
    PRESENTATION_DESTROY,
    PRESENTATION_FEEDBACK
};
static const struct wl_interface *any_types[7];
static const struct wl_interface presentation_interface = {
    .name = "wp_presentation",
    .version = 1,
    .method_count = 2,
    .methods =
        (const struct wl_message[]){{"destroy", "", any_types}, {"feedback", "on", any_types}},
    .event_count = 1,
    .events = (const struct wl_message[]){{"clock_id", "u", any_types}}};
static const struct wl_interface feedback_interface = {
    .name = "wp_presentation_feedback",
    .version = 1,
    .event_count = 3,
    .events = (const struct wl_message[]){{"sync_output", "o", any_types},
                                          {"presented", "uuuuuuu", any_types},
                                          {"discarded", "", any_types}}};

typedef struct request {
    struct wl_proxy *proxy; /* NULL marks a free entry */
    uint64_t serial;
} request;

struct wayland_feedback {
    struct wl_display *display;
    struct wl_event_queue *queue;
    struct wl_proxy *registry, *presentation;
    bool has_clock;
    clockid_t clock;
    double refresh_hz;
    request requests[MAX_REQUESTS];
};

static void complete_request(wayland_feedback *self, const void *proxy, int64_t outcome)
{
    for (request *entry = self->requests; entry < self->requests + MAX_REQUESTS; entry++) {
        if (entry->proxy != proxy)
            continue;
        display_set_outcome(entry->serial, outcome);
        wl.wl_proxy_destroy(entry->proxy);
        entry->proxy = nullptr;
        return;
    }
}

/* `time` is the seconds' high and low words and the nanoseconds, on the compositor's clock. */
static int64_t convert_to_monotonic_ns(const wayland_feedback *self, const union wl_argument *time)
{
    struct timespec now;
    if (clock_gettime(self->clock, &now) != 0)
        return DISPLAY_UNKNOWN;
    const uint64_t age_s = (uint64_t)now.tv_sec - ((uint64_t)time[0].u << 32 | time[1].u);
    const int64_t age_ns = (int64_t)(age_s * 1000000000 + (uint64_t)now.tv_nsec - time[2].u);
    const int64_t now_ns = pclk_os_get_time_ns();
    return age_ns > -now_ns && age_ns < now_ns ? now_ns - age_ns : DISPLAY_UNKNOWN;
}

/* No wl_output is bound here: the compositor would name it in wl_surface.enter events, and some
 * toolkits crash on an output that is not theirs. */
static int dispatch_event(const void *user, void *proxy, uint32_t, const struct wl_message *event,
                          union wl_argument *arguments)
{
    wayland_feedback *self = (wayland_feedback *)user;
    if (strcmp(event->name, "global") == 0) { /* name, interface, version */
        if (!self->presentation && strcmp(arguments[1].s, presentation_interface.name) == 0)
            self->presentation = wayland_add_dispatcher(
                wayland_bind(self->registry, arguments[0].u, &presentation_interface, 1),
                dispatch_event, self);
    } else if (strcmp(event->name, "clock_id") == 0) {
        self->clock = (clockid_t)arguments[0].u;
        self->has_clock = true;
    } else if (strcmp(event->name, "presented") == 0) { /* time, refresh period, ... */
        self->refresh_hz = arguments[3].u ? round(1e11 / arguments[3].u) / 100 : 0;
        complete_request(self, proxy, convert_to_monotonic_ns(self, arguments));
    } else if (strcmp(event->name, "discarded") == 0) {
        complete_request(self, proxy, DISPLAY_DROPPED);
    }
    return 0;
}

wayland_feedback *wayland_feedback_create(void *display)
{
    wayland_feedback *self = wayland_load_library() ? calloc(1, sizeof *self) : nullptr;
    if (!self)
        return nullptr;
    self->display = display;
    self->queue = wl.wl_display_create_queue(display);
    self->registry =
        wayland_add_dispatcher(wayland_get_registry(display, self->queue), dispatch_event, self);
    if (self->registry)
        return self;
    wayland_feedback_destroy(self);
    return nullptr;
}

void wayland_feedback_destroy(wayland_feedback *self)
{
    /* A toolkit may have destroyed the surface already, which would read as dropped frames. */
    for (int i = 0; i < MAX_REQUESTS; i++)
        if (self->requests[i].proxy)
            complete_request(self, self->requests[i].proxy, DISPLAY_UNKNOWN);
    if (self->presentation) {
        wl.wl_proxy_marshal(self->presentation, PRESENTATION_DESTROY);
        wl.wl_proxy_destroy(self->presentation);
    }
    if (self->registry)
        wl.wl_proxy_destroy(self->registry);
    if (self->queue)
        wl.wl_event_queue_destroy(self->queue);
    free(self);
}

bool wayland_feedback_request(wayland_feedback *self, void *surface)
{
    wl.wl_display_dispatch_queue_pending(self->display, self->queue);
    if (!self->has_clock)
        return false;
    request *entry = self->requests;
    while (entry < self->requests + MAX_REQUESTS && entry->proxy)
        entry++;
    const uint64_t serial =
        entry < self->requests + MAX_REQUESTS ? display_begin_present("wp_presentation") : 0;
    if (!serial)
        return true;
    entry->serial = serial;
    entry->proxy = wayland_add_dispatcher(
        wl.wl_proxy_marshal_constructor(self->presentation, PRESENTATION_FEEDBACK,
                                        &feedback_interface, surface, nullptr),
        dispatch_event, self);
    if (!entry->proxy)
        display_set_outcome(serial, DISPLAY_UNKNOWN);
    return true;
}

double wayland_feedback_get_refresh_hz(const wayland_feedback *self)
{
    return self->refresh_hz;
}
