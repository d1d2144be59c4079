/* The error rates of a comparison, over seeded sets of runs. An argument sets the number of trials;
 * docs/compare.md has the results for 300. */
#include "os/os.h"
#include "tests/compare/workload.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static const double LIMIT_PERCENT = 3;
static int trial_count = 120;

typedef struct scenario {
    const char *name;
    uint32_t frames[2];
    workload_noise noise;
    double regression; /* a fraction of the frame time; 0: only equal runs are simulated */
} scenario;

/* GPU-bound at 10 ms, of which "lighting" is half. */
static workload make_workload(const scenario *config, int side, size_t scope_count)
{
    static const char *const scopes[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
    workload result = {.frames = config->frames[side],
                       .noise = config->noise,
                       .costs = {{PCLK_NODE_PASS, "lighting", 5},
                                 {PCLK_NODE_PASS, "shadow", 3},
                                 {PCLK_NODE_PASS, "post", 2}}};
    for (size_t i = 0; i < scope_count; i++)
        result.costs[3 + i] = (workload_cost){PCLK_NODE_SCOPE, scopes[i], 0.2};
    return result;
}

/* Percentages of the trials. */
typedef struct rates {
    double any_change, slower, cause_named, covered, gate[3];
} rates;

static rates simulate_trials(const scenario *config, size_t run_count, double regression)
{
    static compared_runs result;
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    uint64_t seed = strlen(config->name) + 100 * run_count + (regression > 0 ? 1000 : 0);
    const size_t scope_count = run_count == 1 ? 9 : 1;
    workload configs[2] = {make_workload(config, 0, scope_count),
                           make_workload(config, 1, scope_count)};
    configs[1].costs[0].ms += 10 * regression;
    rates total = {};
    const double weight = 100.0 / trial_count;
    for (int i = 0; i < trial_count; i++) {
        compare_workloads(&result, configs, run_count, nodes, &seed);
        const pclk_compare_table *table = result.comparison->segments[0].steady_frames;
        const pclk_change *frame = &table->changes[PCLK_COMPARE_FRAME];
        const pclk_change *cause = pclk_compare_table_find_cause(table, PCLK_OUTCOME_SLOWER);
        total.any_change += weight * table->has_change;
        total.slower += weight * (frame->outcome == PCLK_OUTCOME_SLOWER);
        total.cause_named += weight * (cause && strcmp(cause->entry->name, "lighting") == 0);
        /* Spikes and the scene scale both means, so the true change is a fraction of A's. */
        total.covered +=
            weight * (frame->low <= regression * frame->a && regression * frame->a <= frame->high);
        total.gate[pclk_evaluate_gate(result.comparison, LIMIT_PERCENT).result] += weight;
        free_compared_runs(&result);
    }
    pclk_nodes_destroy(nodes);
    print_message("%-24s %zu a side, +%2.0f%%: any row %5.1f, slower %5.1f, named %5.1f, covered "
                  "%5.1f; pass %5.1f, fail %5.1f, inconclusive %5.1f\n",
                  config->name, run_count, 100 * regression, total.any_change, total.slower,
                  total.cause_named, total.covered, total.gate[PCLK_GATE_PASS],
                  total.gate[PCLK_GATE_REGRESSION], total.gate[PCLK_GATE_INCONCLUSIVE]);
    return total;
}

static void single_run_intervals_are_calibrated(void **)
{
    static const scenario scenarios[] = {
        {"independent", {600, 600}, {.jitter = 0.1}, 0.03},
        {"independent, short", {40, 40}, {.jitter = 0.1}, 0.3},
        {"correlation 0.9", {600, 600}, {.drift = 0.1, .correlation = 0.9}, 0.15},
        {"correlation 0.99", {600, 600}, {.drift = 0.1, .correlation = 0.99}, 0},
        {"correlation 0.99, long", {3000, 3000}, {.drift = 0.1, .correlation = 0.99}, 0.3},
        {"drift under jitter",
         {600, 600},
         {.jitter = 0.1, .drift = 0.05, .correlation = 0.99},
         0.3},
        {"heavy tail", {600, 600}, {.jitter = 0.1, .spike_probability = 0.005}, 0.1},
        {"heavy tail, unequal", {200, 2000}, {.jitter = 0.1, .spike_probability = 0.005}, 0},
        {"scripted scene", {600, 600}, {.jitter = 0.1, .scene_amplitude = 0.4}, 0.05},
    };
    for (const scenario *config = scenarios; config < scenarios + PCLK_LENGTH(scenarios);
         config++) {
        const rates equal = simulate_trials(config, 1, 0);
        assert_true(equal.any_change <= 5.001 && equal.gate[PCLK_GATE_REGRESSION] <= 5.001);
        if (config->regression == 0)
            continue;
        const rates slower = simulate_trials(config, 1, config->regression);
        assert_true(slower.slower >= 75 && slower.cause_named >= 75 && slower.covered >= 88);
    }
}

static void gate_meets_its_error_rates_with_five_runs(void **)
{
    static const scenario scenarios[] = {
        {"runs vary by 1%", {300, 300}, {.jitter = 0.1, .run_variation = 0.01}, 0.1},
        {"runs vary by 3%", {300, 300}, {.jitter = 0.1, .run_variation = 0.03}, 0.1},
        {"2% and drift",
         {300, 300},
         {.jitter = 0.1, .drift = 0.05, .correlation = 0.99, .run_variation = 0.02},
         0.1},
        {"2% and heavy tail",
         {300, 300},
         {.jitter = 0.1, .spike_probability = 0.005, .run_variation = 0.02},
         0.1},
        {"2% and scripted scene",
         {300, 300},
         {.jitter = 0.1, .scene_amplitude = 0.4, .run_variation = 0.02},
         0.1},
    };
    for (const scenario *config = scenarios; config < scenarios + PCLK_LENGTH(scenarios);
         config++) {
        assert_true(simulate_trials(config, 5, 0).gate[PCLK_GATE_REGRESSION] <= 5.001);
        assert_true(simulate_trials(config, 5, config->regression).gate[PCLK_GATE_REGRESSION] >=
                    94.999);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1)
        trial_count = (int)strtol(argv[1], nullptr, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gate_meets_its_error_rates_with_five_runs),
        cmocka_unit_test(single_run_intervals_are_calibrated),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
