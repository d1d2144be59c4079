/* bench-cpu work=NAME [on=1] [count=10000] [threads=1] [sites=1] [depth=1] [forever=0]: one kind
 * of call, `count` times a frame. */
#include "bench/measure.h"

#include <passclock/passclock.h>
#include <stdio.h>
#include <string.h>

constexpr int MAX_SITES = 4000;

/* In instrumented.c. */
void call_functions(int count);

static pclk_site sites[MAX_SITES];
static int site_count, depth;
static pclk_phase update_phase;

static void run_scopes(int count)
{
    for (int i = 0; i < count; i++) {
        PCLK_SCOPE_BEGIN("scope");
        PCLK_SCOPE_END();
    }
}

/* The expansion of PCLK_SCOPE_BEGIN for each site in sequence, nested `depth` levels deep. */
static void run_many_sites(int count)
{
    const int levels = depth;
    pclk_site *site = sites, *const end = sites + site_count;
    for (int i = 0; i < count; i += levels) {
        for (int level = 0; level < levels; level++) {
            if (pclk_is_active())
                pclk_scope_begin(site);
            site = site + 1 == end ? sites : site + 1;
        }
        for (int level = 0; level < levels; level++)
            PCLK_SCOPE_END();
    }
}

/* In an empty scope, the CPU overlaps the profiler's instructions with the clock reads. A scope
 * with a body competes for those execution units. */
static void run_scopes_around_work(int count)
{
    static volatile uint32_t numbers[128];
    for (int i = 0; i < count; i++) {
        PCLK_SCOPE_BEGIN("work");
        for (size_t k = 0; k < PCLK_LENGTH(numbers); k++)
            numbers[k] = numbers[k] * 1664525 + 1;
        PCLK_SCOPE_END();
    }
}

static void run_named_scopes(int count)
{
    for (int i = 0; i < count; i++) {
        pclk_scope_begin_named("made at run time");
        pclk_scope_end();
    }
}

static void run_counters(int count)
{
    for (int i = 0; i < count; i++)
        PCLK_COUNT("triangles", i);
}

static void run_nested_counters(int count)
{
    for (int i = 0; i < count; i++)
        PCLK_COUNT("render/triangles", i);
}

static void run_phase(pclk_phase phase)
{
    pclk_phase_begin(phase);
    pclk_phase_end(phase);
}

static void run_phases(int count)
{
    for (int i = 0; i < count; i++) {
        pclk_phase_begin(PCLK_PHASE_SCENE);
        pclk_phase_end(PCLK_PHASE_SCENE);
    }
}

static void run_three_phases([[maybe_unused]] int count)
{
    run_phase(update_phase);
    run_phase(PCLK_PHASE_SCENE);
    run_phase(PCLK_PHASE_PRESENT);
}

static void advance_frame(void)
{
    pclk_frame_end();
    pclk_frame_begin();
}

static void init_sites(void)
{
    static char names[MAX_SITES][24];
    site_count = get_int_setting("sites", 1);
    depth = get_int_setting("depth", 1);
    REQUIRE(site_count > 0 && site_count <= MAX_SITES && depth > 0);
    for (int i = 0; i < site_count; i++) {
        snprintf(names[i], sizeof names[i], "site %d", i);
        sites[i].name = names[i];
    }
}

int main([[maybe_unused]] int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int count);
    } workloads[] = {
        {"scope", run_scopes},
        {"sites", run_many_sites},
        {"work", run_scopes_around_work},
        {"named", run_named_scopes},
        {"counter", run_counters},
        {"nested-counter", run_nested_counters},
        {"phase", run_phases},
        {"frame", run_three_phases},
#ifdef WITH_FUNCTIONS
        {"function", call_functions},
#endif
    };
    init_settings(argv);
    workload work = {.count = get_int_setting("count", 10000),
                     .advance_frame = advance_frame,
                     .thread_count = get_int_setting("threads", 1)};
    for (size_t i = 0; i < PCLK_LENGTH(workloads); i++) {
        if (strcmp(workloads[i].name, get_text_setting("work", "")) == 0)
            work.run = workloads[i].run;
    }
    REQUIRE(work.run != nullptr);
    init_sites();
    update_phase = pclk_phase_register("update");
    REQUIRE(pclk_init(nullptr) == PCLK_OK);
    REQUIRE(!get_int_setting("on", 1) || pclk_command("start", nullptr, 0) == PCLK_OK);
    do
        measure_workload(&work);
    while (get_int_setting("forever", 0));
    REQUIRE(pclk_is_active() == (get_int_setting("on", 1) != 0));
    return 0;
}
