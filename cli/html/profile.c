#include "cli/html/profile.h"

#include "os/os.h"

/* docs/html.md states these limits. */
constexpr uint32_t MAX_FUNCTIONS = 500;
constexpr uint32_t MAX_CALLS = 10000;

static void write_functions(const pclk_sampled_function *functions, uint32_t count, pclk_json *json,
                            const char *key)
{
    pclk_json_begin_array(json, key);
    for (uint32_t i = 0; i < PCLK_MIN(count, MAX_FUNCTIONS); i++) {
        pclk_json_begin_object(json, nullptr);
        pclk_json_string(json, "name", functions[i].name);
        if (strcmp(functions[i].module, functions[i].name) != 0)
            pclk_json_string(json, "module", functions[i].module);
        pclk_json_number(json, "share", functions[i].share);
        pclk_json_number(json, "own_share", functions[i].self_share);
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);
}

static uint32_t count_calls(const pclk_profile_summary *profile, uint64_t min_sample_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < profile->call_count; i++)
        count += profile->calls[i].function.sample_count >= min_sample_count;
    return count;
}

void html_profile_write(const pclk_profile_summary *profile, pclk_json *json)
{
    /* A caller has at least its callees' samples, so the calls above a threshold form a tree. */
    uint64_t min_sample_count = 1;
    while (count_calls(profile, min_sample_count) > MAX_CALLS && min_sample_count <= UINT64_MAX / 2)
        min_sample_count *= 2;

    pclk_json_begin_object(json, "profile");
    pclk_json_uint(json, "sample_count", profile->sample_count);
    pclk_json_number(json, "sample_period_ms", profile->sample_period_ms);
    write_functions(profile->functions, profile->function_count, json, "functions");
    write_functions(profile->modules, profile->module_count, json, "modules");
    pclk_json_begin_array(json, "calls");
    for (uint32_t i = 0; i < profile->call_count; i++) {
        const pclk_sampled_call *call = &profile->calls[i];
        if (call->function.sample_count < min_sample_count)
            continue;
        pclk_json_begin_array(json, nullptr);
        pclk_json_uint(json, nullptr, call->depth);
        pclk_json_string(json, nullptr, call->function.name);
        pclk_json_uint(json, nullptr, call->function.sample_count);
        pclk_json_end_array(json);
    }
    pclk_json_end_array(json);
    pclk_json_end_object(json);
}
