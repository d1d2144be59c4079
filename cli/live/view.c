#include "cli/live/view.h"

#include "export/overview_text.h"
#include "os/os.h"

#include <inttypes.h>
#include <string.h>

/* A writer that crashes during a write leaves the sequence number odd permanently. */
constexpr int READ_ATTEMPTS = 8;
constexpr int RETRY_NS = 200000;
constexpr int COSTLIEST_LINES = 8;

#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

static void sanitise_metrics(pclk_live_metrics *metrics)
{
    metrics->row_count = PCLK_MIN(metrics->row_count, PCLK_LIVE_ROWS);
    if (metrics->bound > PCLK_BOUND_WAITING)
        metrics->bound = PCLK_BOUND_UNKNOWN;
    TERMINATE(metrics->gpu);
    TERMINATE(metrics->gpu_unmeasured);
    TERMINATE(metrics->halted);
    TERMINATE(metrics->verdict_thread);
    TERMINATE(metrics->display_source);
    for (size_t i = 0; i < PCLK_LIVE_HITCHES; i++)
        TERMINATE(metrics->worst_hitches[i]);
    for (uint32_t i = 0; i < metrics->row_count; i++) {
        TERMINATE(metrics->rows[i].name);
        TERMINATE(metrics->rows[i].label);
    }
}

bool cli_live_read(const pclk_live_region *region, pclk_live_metrics *metrics)
{
    uint32_t words[PCLK_LENGTH(region->metrics)];
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        const uint32_t before = region->sequence;
        if (before == 0)
            return false;
        for (size_t i = 0; i < PCLK_LENGTH(words); i++)
            words[i] = atomic_load_explicit(&region->metrics[i], memory_order_acquire);
        if (before % 2 == 0 && region->sequence == before) {
            memcpy(metrics, words, sizeof *metrics);
            sanitise_metrics(metrics);
            return true;
        }
        pclk_os_sleep_ns(RETRY_NS);
    }
    return false;
}

static pclk_entry make_entry(const pclk_live_row *row)
{
    return (pclk_entry){.depth = row->depth,
                        .name = row->name,
                        .path = row->name,
                        .label = row->label,
                        .calls = row->calls,
                        .total = row->total,
                        .own = row->own,
                        .per_frame = row->per_frame,
                        .share = row->share,
                        .own_share = row->own_share,
                        .last = row->last,
                        .series = row->series,
                        .at_noise_floor = row->at_noise_floor != 0,
                        .cpu_fed_frames = row->cpu_fed_frames};
}

static pclk_group make_group(const pclk_live_metrics *metrics, pclk_entry entries[PCLK_LIVE_ROWS])
{
    pclk_group group = {
        .pacing = {.refresh_hz = (float)metrics->refresh_hz,
                   .cap_hz = (float)metrics->cap_hz,
                   .width = (uint16_t)metrics->width,
                   .height = (uint16_t)metrics->height,
                   .present_mode = (pclk_present_mode)metrics->present_mode},
        .frames = metrics->frames,
        .frames_with_samples = metrics->frames_with_samples,
        .seconds = metrics->seconds,
        .fps = metrics->fps,
        .low_1_percent_fps = metrics->low_1_percent_fps,
        .frame = metrics->frame,
        .cpu_busy = metrics->cpu_busy,
        .gpu_busy = metrics->gpu_busy,
        .display_interval = metrics->display_interval,
        .display_latency = metrics->display_latency,
        .dropped_frames = metrics->dropped_frames,
        .cpu_share = metrics->cpu_share,
        .gpu_share = metrics->gpu_share,
        .unattributed_ms = metrics->unattributed_ms,
        .unattributed_share = metrics->unattributed_share,
        .verdict = {.bound = (pclk_bound)metrics->bound,
                    .headroom = metrics->headroom,
                    .thread = metrics->verdict_thread[0] ? metrics->verdict_thread : nullptr},
        .gpu_warnings = metrics->gpu_warnings};
    for (pclk_list list = 0; list < PCLK_LIST_COUNT; list++) {
        group.lists[list].items = entries;
        for (uint32_t i = 0; i < metrics->row_count; i++) {
            if (metrics->rows[i].list == list)
                entries[group.lists[list].count++] = make_entry(&metrics->rows[i]);
        }
        entries += group.lists[list].count;
    }
    return group;
}

void cli_live_write(pclk_text *text, const pclk_live_metrics *metrics, const pclk_text_style *style)
{
    pclk_info info = {};
    pclk_copy_text(info.device.gpu, sizeof info.device.gpu, metrics->gpu);
    pclk_copy_text(info.device.unmeasured, sizeof info.device.unmeasured, metrics->gpu_unmeasured);
    pclk_copy_text(info.halted, sizeof info.halted, metrics->halted);
    pclk_copy_text(info.display_source, sizeof info.display_source, metrics->display_source);
    pclk_write_info(text, &info);
    if (metrics->diagnostic_count)
        pclk_text_printf(text, "%-12s%" PRIu64 "; 'status' lists them\n", "faults",
                         metrics->diagnostic_count);
    if (metrics->frames == 0)
        return;

    pclk_entry entries[PCLK_LIVE_ROWS];
    const pclk_group group = make_group(metrics, entries);
    pclk_text_style sorted_style = *style;
    sorted_style.layout = PCLK_LAYOUT_SORTED;
    pclk_write_verdict(text, &group, &sorted_style);
    pclk_write_rates(text, &info, &group, &sorted_style);
    pclk_write_costliest(text, &group, nullptr, COSTLIEST_LINES, &sorted_style);
    pclk_write_stutter_totals(text, &metrics->stutter, &sorted_style);
    for (size_t i = 0; i < PCLK_LIVE_HITCHES; i++)
        pclk_write_truncated_property(text, "", metrics->worst_hitches[i], &sorted_style);
    pclk_write_group_tables(text, &group, &sorted_style);
    if (metrics->omitted_row_count)
        pclk_text_printf(text, "\n%u more rows; 'query' and 'dump' have them\n",
                         metrics->omitted_row_count);
}
