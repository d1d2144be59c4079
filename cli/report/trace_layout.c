#include "cli/report/trace_layout.h"

#include "os/os.h"

#include <stdlib.h>

/* A viewer reads a slice's start and length as microseconds in doubles, and may lose a nanosecond
 * of each. */
constexpr int BEFORE_NEXT_NS = 1;
constexpr int BEFORE_OUTER_NS = 2;

static int compare_outer_first(const void *left, const void *right)
{
    const trace_slice *a = left, *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->begin_ns != b->begin_ns)
        return a->begin_ns < b->begin_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return a->node - b->node;
}

static bool fits_inside(const trace_slice *slice, const trace_slice *outer, const pclk_nodes *nodes)
{
    /* Passes can run concurrently, so containment in time does not imply nesting. */
    if (pclk_node_get_kind(nodes, slice->node) == PCLK_NODE_PASS &&
        pclk_node_get_parent(nodes, slice->node) != outer->node)
        return false;
    return slice->end_ns <= outer->end_ns &&
           slice->begin_ns <= outer->shown_end_ns - BEFORE_OUTER_NS;
}

static void assign_row(trace_slice *slice, const trace_slice *innermost[TRACE_MAX_ROWS],
                       const pclk_nodes *nodes)
{
    for (slice->row = 0; slice->row < TRACE_MAX_ROWS; slice->row++) {
        const trace_slice **outer = &innermost[slice->row];
        while (*outer &&
               ((*outer)->shown_end_ns < slice->begin_ns || (*outer)->end_ns <= slice->begin_ns))
            *outer = (*outer)->parent;
        if (*outer && !fits_inside(slice, *outer, nodes))
            continue;
        slice->shown_end_ns = PCLK_MAX(slice->end_ns - BEFORE_NEXT_NS, slice->begin_ns);
        if (*outer)
            slice->shown_end_ns =
                PCLK_MIN(slice->shown_end_ns, (*outer)->shown_end_ns - BEFORE_OUTER_NS);
        slice->parent = *outer;
        *outer = slice;
        return;
    }
}

void trace_assign_rows(trace_slice *slices, size_t count, const pclk_nodes *nodes)
{
    if (count > 0)
        qsort(slices, count, sizeof *slices, compare_outer_first);
    for (size_t i = 0; i < count;) {
        const trace_slice *innermost[TRACE_MAX_ROWS] = {};
        for (const uint32_t track = slices[i].track; i < count && slices[i].track == track; i++)
            assign_row(&slices[i], innermost, nodes);
    }
}
