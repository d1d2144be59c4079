/* passclock validate: checks GPU timings against wall time on this machine's own driver. */
#include "cli/options.h"
#include "cli/validate/output.h"
#include "os/os.h"

#include <getopt.h>
#include <passclock/passclock.h>
#include <stdlib.h>
#include <string.h>

constexpr double DEFAULT_SECONDS = 120;

static const char usage[] =
    "usage: passclock validate [--api gl|vulkan] [--json] [--strategy NAME] [--seconds S]\n"
    "\n"
    "Checks passclock's GPU timings and verdicts against wall time on this machine's driver,\n"
    "and caches the cheapest timestamp strategy that is correct. Needs no display,\n"
    "except for vsync. Exits 0 on a pass, and 1 otherwise.\n"
    "\n"
    "  --api NAME       check only gl or vulkan\n"
    "  --json           print JSON instead of a table\n"
    "  --strategy NAME  check only this one, and leave the cache unchanged:\n"
    "                   plain, flush (gl), spare-stamp or top-of-pipe (vulkan)\n"
    "  --seconds S      the time limit, 120 by default; a run ends as soon as it has decided\n";

static const graphics_api apis[] = {
#ifdef VALIDATE_GL
    {"gl", "OpenGL", PCLK_GPU_API_GL, &gl_device_api},
#else
    {"gl", "OpenGL", PCLK_GPU_API_GL, nullptr},
#endif
#ifdef VALIDATE_VULKAN
    {"vulkan", "Vulkan", PCLK_GPU_API_VULKAN, &vulkan_device_api},
#else
    {"vulkan", "Vulkan", PCLK_GPU_API_VULKAN, nullptr},
#endif
};

typedef struct validate_request {
    const char *api, *strategy_name; /* NULL: any */
    bool json;
    double seconds;
    const graphics_api *apis[PCLK_LENGTH(apis)];
    size_t api_count;
    pclk_strategy strategy;
} validate_request;

/* Returns AUTO if the API has no strategy of that name. */
static pclk_strategy find_strategy(pclk_gpu_api api, const char *name)
{
    /* It is never selected automatically, but can be checked for comparison. */
    const pclk_strategy comparison_only = PCLK_STRATEGY_TOP_OF_PIPE;
    if (api == PCLK_GPU_API_VULKAN && strcmp(pclk_strategy_get_name(comparison_only), name) == 0)
        return comparison_only;
    const pclk_strategy *candidate = pclk_strategy_get_candidates(api);
    while (*candidate != PCLK_STRATEGY_AUTO &&
           strcmp(pclk_strategy_get_name(*candidate), name) != 0)
        candidate++;
    return *candidate;
}

/* --strategy selects only the APIs that have that strategy. */
static bool select_apis(validate_request *request)
{
    bool api_exists = false;
    for (const graphics_api *api = apis; api < apis + PCLK_LENGTH(apis); api++) {
        if (request->api && strcmp(request->api, api->key) != 0)
            continue;
        api_exists = true;
        if (request->strategy_name) {
            const pclk_strategy strategy = find_strategy(api->id, request->strategy_name);
            if (strategy == PCLK_STRATEGY_AUTO)
                continue;
            request->strategy = strategy;
        }
        request->apis[request->api_count++] = api;
    }
    if (!api_exists)
        cli_fail("--api needs gl or vulkan, not '%s'", request->api);
    else if (request->api_count == 0)
        cli_fail("%s has no strategy '%s'; see 'passclock validate --help'",
                 request->api ? request->api : "passclock", request->strategy_name);
    return request->api_count > 0;
}

static int run_validation(const validate_request *request)
{
    static validation_result results[PCLK_LENGTH(apis)];
    const pclk_text_style style = cli_get_stdout_style();
    const host_clock clock = get_system_clock();
    const int64_t start_ns = pclk_os_get_time_ns();
    pclk_text text = {};
    check_outcome overall = OUTCOME_NOT_TESTED;
    bool printed = true;
    for (size_t i = 0; i < request->api_count && printed; i++) {
        const double remaining_seconds =
            request->seconds - (double)(pclk_os_get_time_ns() - start_ns) * 1e-9;
        validate_api(&results[i], request->apis[i], &clock, request->strategy,
                     remaining_seconds / (double)(request->api_count - i));
        overall = PCLK_MAX(overall, results[i].outcome);
        if (!request->json) {
            write_result_table(&text, &results[i], &style);
            printed = cli_print(&text);
        }
    }
    if (request->json)
        write_results_json(&text, results, request->api_count, overall);
    else if (printed)
        write_conclusion(&text, results, request->api_count, overall, &style);
    printed = printed && cli_print(&text);
    pclk_text_free(&text);
    if (!printed)
        return CLI_EXIT_BAD_INPUT;
    return overall == OUTCOME_PASS ? CLI_EXIT_OK : CLI_EXIT_CHECK_FAILED;
}

int cli_validate(int argc, char **argv)
{
    validate_request request = {.seconds = DEFAULT_SECONDS};
    const cli_option options[CLI_MAX_OPTIONS] = {
        {"--api", .text = &request.api},
        {"--json", .flag = &request.json},
        {"--strategy", .text = &request.strategy_name},
        {"--seconds", .number = &request.seconds, .min = 1, .max = 3600}};
    int status = cli_parse_options(argc, argv, usage, ":h", options);
    if (status != CLI_OPTIONS_PARSED)
        return status;
    if (optind < argc)
        return cli_fail("validate takes no operands, but got '%s'", argv[optind]);
    if (!select_apis(&request))
        return CLI_EXIT_BAD_INPUT;
    if (!apis[0].device && !apis[1].device)
        return cli_fail("validate is not in this build: it needs SDL2, and OpenGL or Vulkan");

    /* Commands intended for a game would draw an overlay on the checks, or record them. */
    unsetenv("PASSCLOCK");
    /* With a thread on every core, a software driver's speed varies with any other process. */
    setenv("LP_NUM_THREADS", "1", false);
    if (pclk_init(&(pclk_desc){.app = "passclock validate"}) != PCLK_OK)
        return cli_fail("pclk_init failed: out of memory");
    status = run_validation(&request);
    pclk_shutdown();
    return status;
}
