#include "tests/gpu/metrics.h"

#include "api/graphics.h"

#include <string.h>

static _Atomic bool logged[PCLK_DIAG_COUNT];

static void log_diagnostic([[maybe_unused]] void *user, pclk_diag code, const char *message)
{
    print_message("logged: %s\n", message);
    logged[code] = true;
}

void profiler_open(fake_time *time)
{
    pclk_shutdown();
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        logged[code] = false;
    pclk_desc desc = {.log = log_diagnostic, .history_frames = 2048, .history_samples = 128};
    if (time)
        desc.time = make_fake_time_source(time);
    assert_int_equal(pclk_init(&desc), PCLK_OK);
}

void profiler_close(void)
{
    pclk_shutdown();
}

int count_logged_diagnostics(void)
{
    int count = 0;
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        count += logged[code];
    return count;
}

bool was_logged(pclk_diag code)
{
    return logged[code];
}

pclk_overview get_overview(void)
{
    pclk_overview result;
    assert_int_equal(pclk_query_overview(PCLK_OVER_HISTORY, &result), PCLK_OK);
    return result;
}

pclk_figure get_metric(pclk_list list, const char *path)
{
    pclk_figure found[8];
    const size_t count = pclk_query(PCLK_OVER_HISTORY, path, found, PCLK_LENGTH(found));
    for (size_t i = 0; i < PCLK_MIN(count, PCLK_LENGTH(found)); i++) {
        if (found[i].list == list && strcmp(found[i].path, path) == 0)
            return found[i];
    }
    return (pclk_figure){.list = list};
}

pclk_figure get_pass_metric(const char *path)
{
    return get_metric(PCLK_LIST_PASSES, path);
}

pclk_device_info get_device_info(void)
{
    pclk_device_info info;
    pclk_gpu_registry_get_device_info(pclk_instance_get_timer_registry(), &info);
    return info;
}
