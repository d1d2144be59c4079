/* Stores the timelines of the worst hitches. A timeline may arrive before or after its hitch. */
#ifndef PCLK_CLI_HTML_TIMELINES_H
#define PCLK_CLI_HTML_TIMELINES_H

#include "analysis/summary.h"
#include "export/json.h"

constexpr int HTML_MAX_TIMELINES = 64;
constexpr int HTML_RECENT_HITCHES = 256;
constexpr int HTML_MAX_TRACKS = 256;

typedef struct html_tracks {
    uint32_t count;
    pclk_thread_track items[HTML_MAX_TRACKS];
} html_tracks;

/* Zero-initialised means empty. */
typedef struct html_timelines {
    struct html_timeline *items[HTML_MAX_TIMELINES]; /* oldest first */
    uint32_t count;
    pclk_hitch recent[HTML_RECENT_HITCHES]; /* a ring */
    uint64_t hitch_count;
    html_tracks tracks;
} html_timelines;

/* Consumes hitch, track and timeline items. Returns false when out of memory. */
bool html_timelines_add(html_timelines *timelines, const pclk_item *item);
/* Adds "timelines" to the open object. Times are relative to `origin_ns`. */
void html_timelines_write(const html_timelines *timelines, pclk_nodes *nodes, int64_t origin_ns,
                          pclk_json *json);
void html_timelines_free(html_timelines *timelines);

#endif
