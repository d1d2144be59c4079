/* A standalone timer registry, for tests that inspect single frames, their flags and spans.
 */
#ifndef PCLK_TESTS_GPU_FIXTURE_H
#define PCLK_TESTS_GPU_FIXTURE_H

#include "gpu/timer_registry.h"
#include "tests/support/support.h"

typedef struct gpu_fixture {
    pclk_diags diags;
    pclk_nodes *nodes;
    pclk_clock clock;
    _Atomic uint64_t open_frame; /* starts at 1 */
    pclk_gpu_registry *registry;

    /* Of the last resolved frame. */
    pclk_frame frame;
    pclk_gpu_results results;
    pclk_span spans[PCLK_GPU_MAX_FRAME_SPANS];
} gpu_fixture;

/* `time` may be NULL. */
void fixture_create(gpu_fixture *fixture, fake_time *time);
void fixture_destroy(gpu_fixture *fixture);

void fixture_resolve_frame(gpu_fixture *fixture, uint64_t serial);
/* Returns all zeros if the frame has no such sample. */
pclk_sample fixture_find_sample(const gpu_fixture *fixture, pclk_node_kind kind, const char *path);

#endif
