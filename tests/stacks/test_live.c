/* Runs the watcher and a real game, as an unprivileged user. The host's load adds preemption and
 * delays the watcher, so test_analysis.c has the exact values. */
#include "cli/stacks/watcher.h"
#include "inject/stacks/messages.h"
#include "os/os.h"
#include "tests/support/support.h"
#include "util/array.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr uid_t NOBODY = 65534;

static PCLK_ARRAY(pclk_stacks_message) messages;

static const struct {
    const char *name, *function;
    pclk_activity activity;
} kinds[] = {
    {"cpu", "rebuild_navmesh", PCLK_ACTIVITY_RUNNING},
    {"sleep", "throttle_loading", PCLK_ACTIVITY_SLEEP},
    {"io", "read_archive", PCLK_ACTIVITY_IO},
    {"faults", "touch_pages", PCLK_ACTIVITY_PAGE_FAULTS},
    {"lock", "lock_cache", PCLK_ACTIVITY_LOCK},
};

static int run_watched_command(const char *command)
{
    if (getuid() == 0 && (setgroups(0, nullptr) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0))
        return 1;
    prctl(PR_SET_DUMPABLE, 1UL, 0UL, 0UL, 0UL);
    stack_watcher *watcher = stack_watcher_start(".");
    const int status = watcher ? system(command) : 1;
    stack_watcher_stop(watcher);
    return status != 0;
}

/* Fills `messages`. */
static void run_game(const char *launcher, const char *commands)
{
    char command[2048];
    snprintf(command, sizeof command, "%s ./game . %s >messages", launcher, commands);
    unlink("stacks");
    const pid_t child = fork();
    if (child == 0)
        _exit(run_watched_command(command));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    FILE *file = fopen("messages", "rb");
    if (!file) {
        fail_msg("cannot open the game's output file \"messages\"");
        return;
    }
    messages.count = 0;
    while (pclk_array_reserve(&messages, 1U) &&
           fread(&messages.items[messages.count], sizeof *messages.items, 1, file) == 1)
        messages.count++;
    fclose(file);
}

static const pclk_stall_report *get_report(size_t index)
{
    assert_in_range(index + 1, 1, messages.count);
    assert_int_equal(messages.items[index].type, PCLK_STACKS_STALL_REPORT);
    const pclk_stall_report *report = &messages.items[index].stall;
    assert_int_equal(report->frame_index, index);
    for (uint32_t i = 0; i < report->thread_count; i++) {
        const pclk_stall_thread *thread = &report->threads[i];
        int64_t sum_ns = 0;
        for (size_t j = 0; j < PCLK_ACTIVITY_COUNT; j++) {
            assert_in_range(thread->activities[j].observed_ns, 0, thread->activities[j].total_ns);
            sum_ns += thread->activities[j].total_ns;
        }
        assert_int_equal(sum_ns, thread->end_ns - thread->begin_ns);
        assert_not_contains(thread->name, "decoy");
    }
    for (uint32_t i = 0; i < report->function_count; i++)
        assert_not_contains(report->functions[i].module, "/");
    return report;
}

/* The text lasts until the next call. */
static const char *format_stack(const pclk_stall_report *report, uint32_t thread_index,
                                pclk_activity activity)
{
    static char text[PCLK_STALL_MAX_DEPTH * 200];
    const pclk_stall_activity *entry = &report->threads[thread_index].activities[activity];
    text[0] = '\0';
    for (uint32_t i = 0; i < entry->depth; i++) {
        const size_t length = strlen(text);
        const char *name = report->functions[entry->stack[i]].name;
        snprintf(text + length, sizeof text - length, "%s%s", i ? " < " : "", name[0] ? name : "?");
    }
    return text;
}

/* Preemption is left out, because the host's load decides it. */
static pclk_activity find_largest_activity(const pclk_stall_thread *thread)
{
    pclk_activity largest = PCLK_ACTIVITY_RUNNING;
    for (pclk_activity i = PCLK_ACTIVITY_LOCK; i < PCLK_ACTIVITY_COUNT; i++) {
        if (thread->activities[i].total_ns > thread->activities[largest].total_ns)
            largest = i;
    }
    return largest;
}

static void print_report(const pclk_stall_report *report)
{
    for (uint32_t i = 0; i < report->thread_count; i++) {
        const pclk_stall_thread *thread = &report->threads[i];
        print_message("  %-8s evidence %u, ms:", thread->name, thread->evidence);
        for (size_t j = 0; j < PCLK_ACTIVITY_COUNT; j++)
            print_message(" %.0f", (double)thread->activities[j].total_ns / 1e6);
        print_message("  %s\n", format_stack(report, i, find_largest_activity(thread)));
    }
}

/* Returns whether the report explains the stall. Fails if it gives a wrong thread or wait. */
static bool check_stall(const pclk_stall_report *report, size_t kind, const char *relation)
{
    print_message("%s on %s\n", kinds[kind].name, relation);
    print_report(report);
    const uint32_t index = strcmp(relation, "self") != 0;
    if (index >= report->thread_count)
        return false;
    const pclk_stall_thread *thread = &report->threads[index];
    if (index) {
        assert_string_equal(format_stack(report, 0, PCLK_ACTIVITY_LOCK),
                            "wait_for_assets < plant_stall < main");
        assert_string_equal(thread->name, "worker");
    }
    const pclk_activity largest = find_largest_activity(thread);
    if (largest == PCLK_ACTIVITY_SLEEP || largest == PCLK_ACTIVITY_IO)
        assert_int_equal(largest, kinds[kind].activity);
    const char *stack = format_stack(report, index, largest);
    return largest == kinds[kind].activity &&
           strncmp(stack, kinds[kind].function, strlen(kinds[kind].function)) == 0;
}

static void check_planted_stalls(int duration_ms, size_t min_explained_count)
{
    static const char *const relations[] = {"self", "condition"};
    static const struct {
        size_t kind;
        const char *relation;
    } others[] = {{0, "mutex"}, {2, "join"}, {1, "waker"}, {0, "logic"}};
    constexpr size_t PRODUCT_COUNT = PCLK_LENGTH(kinds) * PCLK_LENGTH(relations);
    constexpr size_t CASE_COUNT = PRODUCT_COUNT + PCLK_LENGTH(others);
    size_t case_kinds[CASE_COUNT], explained_count = 0;
    const char *case_relations[CASE_COUNT];
    char commands[1024] = "decoys - 0";
    for (size_t i = 0; i < CASE_COUNT; i++) {
        case_kinds[i] = i < PRODUCT_COUNT ? i / 2 : others[i - PRODUCT_COUNT].kind;
        case_relations[i] =
            i < PRODUCT_COUNT ? relations[i % 2] : others[i - PRODUCT_COUNT].relation;
        const size_t length = strlen(commands);
        snprintf(commands + length, sizeof commands - length, " %s %s %d",
                 kinds[case_kinds[i]].name, case_relations[i], duration_ms);
    }
    run_game("", commands);
    assert_int_equal(messages.count, CASE_COUNT);
    for (size_t i = 0; i < CASE_COUNT; i++)
        explained_count += check_stall(get_report(i), case_kinds[i], case_relations[i]);
    print_message("%zu of %zu stalls of %d ms explained\n", explained_count, CASE_COUNT,
                  duration_ms);
    assert_in_range(explained_count, min_explained_count, CASE_COUNT);
}

/* A starved watcher can miss a short stall, but must not explain it wrongly. */
static void test_short_stalls_are_explained(void **)
{
    check_planted_stalls(50, 7);
}

static void test_long_stalls_are_explained(void **)
{
    check_planted_stalls(500, 12);
}

static void test_good_frames_get_no_report(void **)
{
    run_game("", "good-frames - 100000 sleep self 300");
    assert_int_equal(messages.count, 1);
    assert_string_equal(format_stack(get_report(0), 0, PCLK_ACTIVITY_SLEEP),
                        "throttle_loading < plant_stall < main");
}

static void check_mutex_owner_is_found(const char *launcher, const char *commands)
{
    run_game(launcher, commands);
    assert_true(check_stall(get_report(0), 0, "mutex"));
    assert_int_equal(get_report(0)->threads[1].evidence, PCLK_EVIDENCE_MUTEX_OWNER);
}

static void test_forked_child_is_watched(void **)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* it supports no threads after a fork */
#endif
    check_mutex_owner_is_found("", "fork - 0 cpu mutex 200");
}

static void test_thread_ids_are_those_of_the_pid_namespace(void **)
{
    if (run_shell(nullptr, "%s unshare --user --pid --fork --mount-proc true",
                  getuid() ? "" : "setpriv --reuid=65534 --regid=65534 --clear-groups") != 0)
        skip(); /* the system allows no user namespaces */
    check_mutex_owner_is_found("unshare --user --pid --fork --mount-proc", "cpu mutex 200");
    assert_int_equal(get_report(0)->threads[0].tid, 1);
}

static void test_system_calls_are_not_interrupted(void **)
{
    run_game("", is_long_run() ? "system-calls - 3000" : "system-calls - 400");
    assert_contains(format_stack(get_report(0), 0, PCLK_ACTIVITY_RUNNING), "check_system_calls");
}

static void test_signal_handlers_and_masks_are_unaffected(void **)
{
    run_game("", "signals - 200");
    assert_string_equal(format_stack(get_report(0), 0, PCLK_ACTIVITY_RUNNING),
                        "work_with_signals_blocked < check_signal_state < main");
}

static void test_small_stacks_are_not_used(void **)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* their runtimes need larger stacks */
#endif
    run_game("", "small-stacks - 200");
    assert_string_equal(format_stack(get_report(0), 0, PCLK_ACTIVITY_RUNNING), "work_on_fiber");
}

static void test_late_stripped_and_split_modules_are_named(void **)
{
    assert_int_equal(run_shell(nullptr,
                               "objcopy --only-keep-debug plugin.so split.debug && "
                               "objcopy --strip-all plugin.so stripped.so && "
                               "objcopy --add-gnu-debuglink=split.debug stripped.so split.so"
                               " && chmod a+rx *.so split.debug"),
                     0);
    run_game("", "plugin ./plugin.so 300 plugin ./split.so 300 plugin ./stripped.so 300");
    for (size_t i = 0; i < 2; i++)
        assert_string_equal(format_stack(get_report(i), 0, PCLK_ACTIVITY_SLEEP),
                            "Audio::decode(long) < run_plugin < call_plugin < main");
    const pclk_stall_report *report = get_report(2);
    assert_string_equal(format_stack(report, 0, PCLK_ACTIVITY_SLEEP),
                        "? < run_plugin < call_plugin < main");
    const pclk_stack_function *function =
        &report->functions[report->threads[0].activities[PCLK_ACTIVITY_SLEEP].stack[0]];
    assert_string_equal(function->module, "stripped.so");
    assert_int_equal(strlen(function->build_id), 40);
    assert_int_equal(run_shell(nullptr,
                               "readelf -n stripped.so | grep -q 'ID: %s$' && "
                               "nm plugin.so | grep -q '^0*%llx t _ZN5Audio6decodeEl'",
                               function->build_id, (unsigned long long)function->offset),
                     0);
}

/* Returns the last definition of `id` before message `end`. */
static const pclk_stacks_message *find_definition(pclk_stacks_message_type type, uint32_t id,
                                                  size_t end)
{
    for (size_t i = end; i-- > 0;) {
        const pclk_stacks_message *message = &messages.items[i];
        const uint32_t defined_id = type == PCLK_STACKS_STACK_DEFINITION
                                        ? message->stack.stack_id
                                        : message->function.function_id;
        if (message->type == type && defined_id == id &&
            message->sampling_epoch == messages.items[end].sampling_epoch)
            return message;
    }
    fail_msg("message %zu uses ID %u before its definition", end, id);
    abort();
}

static double sum_sampled_ms(const char *function_name)
{
    double total_ms = 0;
    for (size_t i = 0; i < messages.count; i++) {
        const pclk_sample_batch *batch = &messages.items[i].batch;
        for (uint32_t j = 0;
             messages.items[i].type == PCLK_STACKS_SAMPLE_BATCH && j < batch->stack_count; j++) {
            for (uint32_t id = batch->stacks[j].stack_id; id;) {
                const pclk_stack_definition *stack =
                    &find_definition(PCLK_STACKS_STACK_DEFINITION, id, i)->stack;
                const pclk_stacks_message *function =
                    find_definition(PCLK_STACKS_FUNCTION_DEFINITION, stack->function_id, i);
                if (strcmp(function->function.function.name, function_name) == 0)
                    total_ms += batch->stacks[j].sample_count * (PCLK_STACK_SAMPLE_PERIOD_NS / 1e6);
                id = stack->caller_stack_id;
            }
        }
    }
    return total_ms;
}

static void test_continuous_counts_match_cpu_time(void **)
{
    run_game("", "sample - 240 sample - 240");
    assert_near(sum_sampled_ms("update_physics"), 360, 80);
    assert_near(sum_sampled_ms("update_audio"), 120, 60);
    assert_near(sum_sampled_ms("main"), 480, 80);
}

int main(void)
{
    enter_scratch_directory();
    if (run_shell(nullptr, "cp \"$STACKS_GAME\" game && cp \"$STACKS_PLUGIN\" plugin.so && "
                           "chmod a+rx game plugin.so ..") != 0 ||
        (getuid() == 0 && chown(".", NOBODY, NOBODY) != 0))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_short_stalls_are_explained),
        cmocka_unit_test(test_good_frames_get_no_report),
        cmocka_unit_test(test_forked_child_is_watched),
        cmocka_unit_test(test_thread_ids_are_those_of_the_pid_namespace),
        cmocka_unit_test(test_system_calls_are_not_interrupted),
        cmocka_unit_test(test_signal_handlers_and_masks_are_unaffected),
        cmocka_unit_test(test_small_stacks_are_not_used),
        cmocka_unit_test(test_late_stripped_and_split_modules_are_named),
        cmocka_unit_test(test_continuous_counts_match_cpu_time),
    };
    const struct CMUnitTest long_tests[] = {
        cmocka_unit_test(test_long_stalls_are_explained),
        cmocka_unit_test(test_system_calls_are_not_interrupted),
    };
    const int failure_count = is_long_run() ? cmocka_run_group_tests(long_tests, nullptr, nullptr)
                                            : cmocka_run_group_tests(tests, nullptr, nullptr);
    free(messages.items);
    return failure_count;
}
