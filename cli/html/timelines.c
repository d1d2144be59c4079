#include "cli/html/timelines.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

constexpr uint32_t MAX_SPANS = 48000; /* divided equally among the timelines */

typedef struct html_timeline {
    pclk_timeline header;
    int64_t worst_hitch_ns;
    html_tracks tracks;
    pclk_span spans[];
} html_timeline;

static bool contains_hitch(const html_timeline *timeline, const pclk_hitch *hitch)
{
    return hitch->frame - timeline->header.first_frame < timeline->header.frame_count;
}

static void update_worst_hitch(html_timeline *timeline, const pclk_hitch *hitch)
{
    if (contains_hitch(timeline, hitch))
        timeline->worst_hitch_ns = PCLK_MAX(timeline->worst_hitch_ns, hitch->frame_ns);
}

static uint32_t find_track(const html_tracks *tracks, uint16_t track)
{
    uint32_t index = 0;
    while (index < tracks->count && tracks->items[index].track_id != track)
        index++;
    return index;
}

static void set_track_name(html_tracks *tracks, const pclk_thread_track *track)
{
    const uint32_t index = find_track(tracks, track->track_id);
    if (index == HTML_MAX_TRACKS)
        return;
    tracks->items[index] = *track;
    tracks->count = PCLK_MAX(tracks->count, index + 1);
}

static double get_duration_ns(const pclk_span *span)
{
    return (double)span->end_ns - (double)span->begin_ns;
}

static int compare_longest_first(const void *left, const void *right)
{
    return (get_duration_ns(left) < get_duration_ns(right)) -
           (get_duration_ns(left) > get_duration_ns(right));
}

/* Evicts the timeline with the shortest hitch. On a tie the oldest is evicted, because a newer
 * one's hitch record may not have arrived yet. */
static void evict_timeline(html_timelines *timelines)
{
    html_timeline **items = timelines->items;
    uint32_t evicted = 0;
    for (uint32_t i = 1; i < timelines->count; i++) {
        if (items[i]->worst_hitch_ns < items[evicted]->worst_hitch_ns)
            evicted = i;
    }
    free(items[evicted]);
    timelines->count--;
    for (uint32_t i = evicted; i < timelines->count; i++)
        items[i] = items[i + 1];
}

static bool store_timeline(html_timelines *timelines, const pclk_timeline *header,
                           const pclk_span *spans)
{
    html_timeline *timeline = malloc(sizeof *timeline + header->span_count * sizeof *spans);
    if (!timeline)
        return false;
    *timeline = (html_timeline){.header = *header, .tracks = timelines->tracks};
    if (header->span_count > 0)
        memcpy(timeline->spans, spans, header->span_count * sizeof *spans);
    for (uint64_t i = 0; i < PCLK_MIN(timelines->hitch_count, HTML_RECENT_HITCHES); i++)
        update_worst_hitch(timeline, &timelines->recent[i]);
    if (timelines->count == HTML_MAX_TIMELINES)
        evict_timeline(timelines);
    timelines->items[timelines->count++] = timeline;
    return true;
}

bool html_timelines_add(html_timelines *timelines, const pclk_item *item)
{
    if (item->kind == PCLK_ITEM_TIMELINE)
        return store_timeline(timelines, item->timeline, item->spans);
    if (item->kind == PCLK_ITEM_TRACK)
        set_track_name(&timelines->tracks, item->track);
    if (item->kind == PCLK_ITEM_HITCH) {
        timelines->recent[timelines->hitch_count++ % HTML_RECENT_HITCHES] = *item->hitch;
        for (uint32_t i = 0; i < timelines->count; i++)
            update_worst_hitch(timelines->items[i], item->hitch);
    }
    return true;
}

void html_timelines_free(html_timelines *timelines)
{
    for (uint32_t i = 0; i < timelines->count; i++)
        free(timelines->items[i]);
}

static const char *get_track_name(const html_timeline *timeline, pclk_nodes *nodes, uint16_t track)
{
    if (track >= PCLK_TRACK_GPU) {
        const pclk_node_id queue = (pclk_node_id)(track - PCLK_TRACK_GPU);
        return pclk_node_get_kind(nodes, queue) == PCLK_NODE_QUEUE
                   ? pclk_node_get_name(nodes, queue)
                   : "";
    }
    const uint32_t index = find_track(&timeline->tracks, track);
    return index < timeline->tracks.count ? timeline->tracks.items[index].name : "";
}

static void write_track_names(const html_timeline *timeline, uint32_t span_count, pclk_nodes *nodes,
                              pclk_json *json)
{
    bool is_written[UINT16_MAX + 1] = {};
    pclk_json_begin_object(json, "tracks");
    for (uint32_t i = 0; i < span_count; i++) {
        const uint16_t track = timeline->spans[i].track_id;
        if (is_written[track])
            continue;
        is_written[track] = true;
        char key[8];
        pclk_format(key, sizeof key, "%u", track);
        pclk_json_string(json, key, get_track_name(timeline, nodes, track));
    }
    pclk_json_end_object(json);
}

/* Writes the longest spans, each as [track, node, payload, begin, length]. A span's begin is
 * relative to the timeline's, which keeps it short. */
static void write_timeline(html_timeline *timeline, uint32_t max_span_count, pclk_nodes *nodes,
                           int64_t origin_ns, pclk_json *json)
{
    const pclk_timeline *header = &timeline->header;
    const uint32_t span_count = PCLK_MIN(header->span_count, max_span_count);
    qsort(timeline->spans, header->span_count, sizeof *timeline->spans, compare_longest_first);
    const int64_t begin_ns = span_count ? timeline->spans[0].begin_ns : origin_ns;
    pclk_json_begin_object(json, nullptr);
    pclk_json_uint(json, "first_frame", header->first_frame);
    pclk_json_uint(json, "frame_count", header->frame_count);
    pclk_json_int(json, "begin_ns", begin_ns - origin_ns);
    pclk_json_bool(json, "truncated", header->truncated || span_count < header->span_count);
    write_track_names(timeline, span_count, nodes, json);
    pclk_json_begin_array(json, "spans");
    for (const pclk_span *span = timeline->spans; span < timeline->spans + span_count; span++) {
        const int64_t fields[] = {span->track_id, span->node, span->payload,
                                  span->begin_ns - begin_ns, span->end_ns - span->begin_ns};
        pclk_json_begin_array(json, nullptr);
        for (size_t i = 0; i < PCLK_LENGTH(fields); i++)
            pclk_json_int(json, nullptr, fields[i]);
        pclk_json_end_array(json);
    }
    pclk_json_end_array(json);
    pclk_json_end_object(json);
}

void html_timelines_write(const html_timelines *timelines, pclk_nodes *nodes, int64_t origin_ns,
                          pclk_json *json)
{
    pclk_json_begin_array(json, "timelines");
    for (uint32_t i = 0; i < timelines->count; i++)
        write_timeline(timelines->items[i], MAX_SPANS / timelines->count, nodes, origin_ns, json);
    pclk_json_end_array(json);
}
