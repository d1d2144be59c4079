#include "tests/gpu/fixture.h"

#include <string.h>

static void ignore_diagnostic([[maybe_unused]] void *user, pclk_diag,
                              [[maybe_unused]] const char *message)
{
}

void fixture_create(gpu_fixture *fixture, fake_time *time)
{
    *fixture = (gpu_fixture){.open_frame = 1};
    pclk_diags_reset(&fixture->diags, ignore_diagnostic, nullptr);
    fixture->nodes = pclk_nodes_create(&fixture->diags);
    const pclk_time_source source = time ? make_fake_time_source(time) : (pclk_time_source){};
    pclk_clock_init(&fixture->clock, &source);
    fixture->registry =
        pclk_gpu_registry_create(&(pclk_gpu_host){.nodes = fixture->nodes,
                                                  .diags = &fixture->diags,
                                                  .clock = &fixture->clock,
                                                  .open_frame = &fixture->open_frame});
    assert_non_null(fixture->registry);
}

void fixture_destroy(gpu_fixture *fixture)
{
    pclk_gpu_registry_destroy(fixture->registry);
    pclk_nodes_destroy(fixture->nodes);
}

void fixture_resolve_frame(gpu_fixture *fixture, uint64_t serial)
{
    fixture->frame = pclk_frame_make(serial, 0, 1);
    fixture->results =
        pclk_gpu_registry_resolve_frame(fixture->registry, serial, &fixture->frame, fixture->spans);
}

pclk_sample fixture_find_sample(const gpu_fixture *fixture, pclk_node_kind kind, const char *path)
{
    for (uint32_t i = 0; i < fixture->results.sample_count; i++) {
        const pclk_sample *sample = &fixture->results.samples[i];
        char node_path[256];
        pclk_node_format_path(fixture->nodes, sample->node, node_path, sizeof node_path);
        if (pclk_node_get_kind(fixture->nodes, sample->node) == kind &&
            strcmp(node_path, path) == 0)
            return *sample;
    }
    return (pclk_sample){};
}
