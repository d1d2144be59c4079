/* Reads the mode of a window's monitor through RandR 1.3. It encodes the requests itself, because
 * libxcb-randr is often not installed. */
#include "inject/display/monitor.h"
#include "inject/keys/xcb_client.h"

#include <X11/Xproto.h>
#include <X11/extensions/randrproto.h>
#include <stdlib.h>

static xcb_extension_t randr = {"RANDR", 0};

typedef struct point {
    int x, y;
} point;

/* The caller frees the reply, which is NULL on an error. */
static void *call_randr(const xcb_client *client, uint8_t opcode, void *request, size_t size)
{
    return xcb_client_wait_for_reply(
        client, xcb_client_send_request(client, &randr, opcode, true, request, size));
}

/* False for a GLXWindow, which is not in the window tree. */
static bool get_window_centre(const xcb_client *client, uint32_t window, point *centre)
{
    xcb_get_geometry_reply_t *geometry = xcb_client_wait_for_reply(
        client, xcb.xcb_get_geometry(client->connection, window).sequence);
    if (!geometry)
        return false;
    xcb_translate_coordinates_reply_t *position = xcb_client_wait_for_reply(
        client, xcb.xcb_translate_coordinates(client->connection, window, client->root,
                                              (int16_t)(geometry->width / 2),
                                              (int16_t)(geometry->height / 2))
                    .sequence);
    const bool is_found = position != nullptr;
    if (is_found)
        *centre = (point){position->dst_x, position->dst_y};
    free(position);
    free(geometry);
    return is_found;
}

static double get_mode_hz(const xRRModeInfo *modes, uint32_t mode_count, uint32_t mode_id)
{
    for (const xRRModeInfo *mode = modes; mode < modes + mode_count; mode++) {
        if (mode->id != mode_id || !mode->hTotal || !mode->vTotal)
            continue;
        const double hz = mode->dotClock / ((double)mode->hTotal * mode->vTotal);
        return hz * (mode->modeFlags & RR_Interlace ? 2 : 1) /
               (mode->modeFlags & RR_DoubleScan ? 2 : 1);
    }
    return 0;
}

static double find_refresh_hz(const xcb_client *client, uint32_t window,
                              const xRRGetScreenResourcesCurrentReply *resources)
{
    const uint32_t *crtcs = (const uint32_t *)(resources + 1);
    const xRRModeInfo *modes =
        (const xRRModeInfo *)(crtcs + resources->nCrtcs + resources->nOutputs);
    point centre = {};
    const bool has_centre = get_window_centre(client, window, &centre);
    monitor_rates all = {}, at_centre = {};
    for (uint32_t i = 0; i < resources->nCrtcs; i++) {
        xRRGetCrtcInfoReq request = {.crtc = crtcs[i],
                                     .configTimestamp = resources->configTimestamp};
        xRRGetCrtcInfoReply *crtc = call_randr(client, X_RRGetCrtcInfo, &request, sizeof request);
        if (crtc && crtc->mode) {
            const double hz = get_mode_hz(modes, resources->nModes, crtc->mode);
            monitor_add_rate(&all, hz);
            if (has_centre && centre.x >= crtc->x && centre.x < crtc->x + crtc->width &&
                centre.y >= crtc->y && centre.y < crtc->y + crtc->height)
                monitor_add_rate(&at_centre, hz);
        }
        free(crtc);
    }
    return at_centre.count ? at_centre.common_hz : all.common_hz;
}

double monitor_query_x11(const char *display_name, uint32_t window)
{
    /* It stays open, so that the server does not see a new client at each query. */
    static xcb_client client;
    if (!client.connection && xcb_client_connect(&client, display_name) &&
        xcb_client_has_extension(&client, &randr)) {
        xRRQueryVersionReq version = {.majorVersion = 1, .minorVersion = 3};
        free(call_randr(&client, X_RRQueryVersion, &version, sizeof version));
    }
    if (!client.connection || !xcb_client_has_extension(&client, &randr))
        return 0;
    /* Unlike RRGetScreenResources, this does not make the server probe the hardware. */
    xRRGetScreenResourcesCurrentReq request = {.window = client.root};
    xRRGetScreenResourcesCurrentReply *resources =
        call_randr(&client, X_RRGetScreenResourcesCurrent, &request, sizeof request);
    const double hz = resources ? find_refresh_hz(&client, window, resources) : 0;
    free(resources);
    return hz;
}
