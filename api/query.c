/* The public calls that read metrics. */
#include "api/query.h"

#include "api/instance.h"
#include "export/labels.h"
#include "session/snapshot.h"

#include <math.h>

pclk_summary *pclk_summarise_interval(pclk_over over)
{
    pclk_session *session = &pclk_default_session;
    if ((unsigned)over > PCLK_OVER_CAPTURE || !pclk_session_lock_if_open(session))
        return nullptr;
    const pclk_window window = over == PCLK_OVER_WINDOW    ? session->window
                               : over == PCLK_OVER_HISTORY ? (pclk_window){}
                                                           : (pclk_window){.frame_count = 1};
    pclk_summary *summary = pclk_session_summarise_latest(session, window);
    pclk_mutex_unlock(&session->control_lock);
    return summary;
}

static pclk_overview make_group_overview(const pclk_group *group)
{
    return (pclk_overview){.frames = group->frames,
                           .fps = group->fps,
                           .low_1_percent_fps = group->low_1_percent_fps,
                           .frame_ms = group->frame.stats,
                           .cpu_busy_ms = group->cpu_busy.stats,
                           .gpu_busy_ms = group->gpu_busy.stats,
                           .cpu_share = group->cpu_share,
                           .gpu_share = group->gpu_share,
                           .headroom = group->verdict.headroom,
                           .bound = group->verdict.bound};
}

/* A period may span several conditions, so it has no verdict. */
static pclk_overview make_period_overview(const pclk_period_summary *period)
{
    return (pclk_overview){.frames = period->frame.n,
                           .fps = period->fps,
                           .low_1_percent_fps = NAN,
                           .frame_ms = period->frame,
                           .cpu_busy_ms = period->cpu_work,
                           .gpu_busy_ms = period->gpu_busy,
                           .cpu_share = period->cpu_work.mean / period->frame.mean,
                           .gpu_share = period->gpu_busy.mean / period->frame.mean,
                           .headroom = NAN};
}

pclk_overview pclk_make_overview(const pclk_summary *summary, pclk_over over)
{
    return over == PCLK_OVER_CAPTURE ? make_period_overview(summary->capture)
                                     : make_group_overview(summary->all);
}

const pclk_entries *pclk_get_interval_lists(const pclk_summary *summary, pclk_over over)
{
    return over == PCLK_OVER_CAPTURE ? summary->capture->lists : summary->all->lists;
}

pclk_status pclk_query_overview(pclk_over over, pclk_overview *overview)
{
    if (!overview || (unsigned)over > PCLK_OVER_CAPTURE)
        return PCLK_ERROR_INVALID;
    pclk_summary *summary = pclk_summarise_interval(over);
    if (!summary)
        return PCLK_ERROR_STATE;
    *overview = pclk_make_overview(summary, over);
    pclk_summary_destroy(summary);
    return PCLK_OK;
}

size_t pclk_query(pclk_over over, const char *pattern, pclk_figure *figures, size_t capacity)
{
    pclk_summary *summary = pclk_summarise_interval(over);
    if (!summary)
        return 0;
    const pclk_entries *lists = pclk_get_interval_lists(summary, over);
    size_t count = 0;
    for (pclk_list list = 0; list < PCLK_LIST_COUNT; list++) {
        for (uint32_t i = 0; i < lists[list].count; i++) {
            const pclk_entry *entry = &lists[list].items[i];
            if (!pclk_pattern_matches(pattern, entry->path) || count++ >= capacity || !figures)
                continue;
            pclk_figure *figure = &figures[count - 1];
            *figure = (pclk_figure){.list = list,
                                    .calls = entry->calls,
                                    .total = entry->total,
                                    .own = entry->own,
                                    .share = entry->share,
                                    .per_frame = entry->series.stats,
                                    .at_noise_floor = entry->at_noise_floor};
            pclk_copy_text(figure->path, sizeof figure->path, entry->path);
        }
    }
    pclk_summary_destroy(summary);
    return count;
}

const char *pclk_bound_name(pclk_bound bound)
{
    return pclk_get_bound_key(bound);
}
