#include "export/live_region.h"

#include "export/labels.h"
#include "os/os.h"

#include <string.h>

static_assert(sizeof(pclk_live_region) == 1160312, "a new layout needs a new PCLK_LIVE_VERSION");

/* A large thread pool must not displace the passes and scopes. */
constexpr uint32_t MAX_THREAD_ROWS = 16;

static void add_row(pclk_live_metrics *metrics, pclk_list list, const pclk_entry *entry)
{
    if (metrics->row_count == PCLK_LIVE_ROWS) {
        metrics->omitted_row_count++;
        return;
    }
    pclk_live_row *row = &metrics->rows[metrics->row_count++];
    *row = (pclk_live_row){.list = list,
                           .depth = entry->depth,
                           .at_noise_floor = entry->at_noise_floor,
                           .calls = entry->calls,
                           .cpu_fed_frames = entry->cpu_fed_frames,
                           .total = entry->total,
                           .own = entry->own,
                           .per_frame = entry->per_frame,
                           .share = entry->share,
                           .own_share = entry->own_share,
                           .last = entry->last,
                           .series = entry->series};
    pclk_copy_text(row->name, sizeof row->name,
                   list == PCLK_LIST_PASS_STATS || list == PCLK_LIST_SHADERS ? entry->path
                                                                             : entry->name);
    pclk_copy_text(row->label, sizeof row->label, entry->label);
}

static void add_group(pclk_live_metrics *metrics, const pclk_group *group)
{
    metrics->bound = group->verdict.bound;
    metrics->headroom = group->verdict.headroom;
    metrics->present_mode = group->pacing.present_mode;
    metrics->width = group->pacing.width;
    metrics->height = group->pacing.height;
    metrics->refresh_hz = group->pacing.refresh_hz;
    metrics->cap_hz = group->pacing.cap_hz;
    metrics->frames = group->frames;
    metrics->frames_with_samples = group->frames_with_samples;
    metrics->seconds = group->seconds;
    metrics->fps = group->fps;
    metrics->low_1_percent_fps = group->low_1_percent_fps;
    metrics->cpu_share = group->cpu_share;
    metrics->gpu_share = group->gpu_share;
    metrics->unattributed_ms = group->unattributed_ms;
    metrics->unattributed_share = group->unattributed_share;
    metrics->frame = group->frame;
    metrics->cpu_busy = group->cpu_busy;
    metrics->gpu_busy = group->gpu_busy;
    metrics->display_interval = group->display_interval;
    metrics->display_latency = group->display_latency;
    metrics->dropped_frames = group->dropped_frames;
    if (group->verdict.thread)
        pclk_copy_text(metrics->verdict_thread, sizeof metrics->verdict_thread,
                       group->verdict.thread);
    metrics->gpu_warnings = group->gpu_warnings;

    /* The lists that can be long come last, so that they are the ones truncated. */
    static const pclk_list order[] = {PCLK_LIST_PHASES,   PCLK_LIST_QUEUES,    PCLK_LIST_GAUGES,
                                      PCLK_LIST_THREADS,  PCLK_LIST_PLUGINS,   PCLK_LIST_PASSES,
                                      PCLK_LIST_COUNTERS, PCLK_LIST_SCOPES,    PCLK_LIST_FUNCTIONS,
                                      PCLK_LIST_SHADERS,  PCLK_LIST_PASS_STATS};
    for (size_t i = 0; i < PCLK_LENGTH(order); i++) {
        for (uint32_t row = 0; row < group->lists[order[i]].count; row++) {
            if (order[i] == PCLK_LIST_THREADS && row >= MAX_THREAD_ROWS)
                metrics->omitted_row_count++;
            else
                add_row(metrics, order[i], &group->lists[order[i]].items[row]);
        }
    }
}

void pclk_live_metrics_fill(const pclk_summary *summary, pclk_live_metrics *metrics)
{
    const pclk_info *info = &summary->info;
    add_group(metrics, summary->all);
    metrics->captured_frames = summary->capture ? summary->capture->frame.n : summary->frames;
    metrics->hitches = summary->total_hitch_count;
    metrics->stutter = summary->stutter;
    pclk_copy_text(metrics->display_source, sizeof metrics->display_source, info->display_source);
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        metrics->diagnostic_count += info->diagnostics[code];
    pclk_copy_text(metrics->gpu, sizeof metrics->gpu, info->device.gpu);
    pclk_copy_text(metrics->gpu_unmeasured, sizeof metrics->gpu_unmeasured,
                   info->device.unmeasured);
    pclk_copy_text(metrics->halted, sizeof metrics->halted, info->halted);
    for (uint32_t i = 0; i < PCLK_MIN(summary->hitch_count, PCLK_LIVE_HITCHES); i++)
        pclk_format_hitch(&summary->hitches[i], metrics->worst_hitches[i],
                          sizeof metrics->worst_hitches[i]);
}

void pclk_live_write(pclk_live_region *region, const pclk_live_metrics *metrics)
{
    /* A seqlock. The value is forced odd in case a reader modified it. Release stores order the
     * data after it. */
    const uint32_t odd_sequence = (region->sequence + 1) | 1;
    region->sequence = odd_sequence;
    const size_t bytes =
        offsetof(pclk_live_metrics, rows) + metrics->row_count * sizeof *metrics->rows;
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++) {
        uint32_t word;
        memcpy(&word, (const char *)metrics + i * sizeof word, sizeof word);
        atomic_store_explicit(&region->metrics[i], word, memory_order_release);
    }
    region->sequence = odd_sequence + 1;
}
