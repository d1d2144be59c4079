/* Usage: stacks-game RUN_DIRECTORY (COMMAND ARGUMENT MILLISECONDS)... */
#include "tests/stacks/game.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *run_directory;
static uint64_t watched_frame_count;

void write_messages(void)
{
    static pclk_stacks_message message;
    while (pclk_stacks_poll(&message))
        REQUIRE(write(STDOUT_FILENO, &message, sizeof message) == sizeof message);
}

static void wait_for_watcher(void)
{
    pclk_stacks_mark_frame(UINT64_MAX, pclk_os_get_time_ns(), INT64_MAX);
    const int64_t deadline_ns = pclk_os_get_time_ns() + 60'000 * MILLISECOND_NS;
    while (pclk_stacks_has_pending_reports()) {
        REQUIRE(pclk_os_get_time_ns() < deadline_ns);
        pclk_os_sleep_ns(2 * MILLISECOND_NS);
    }
    write_messages();
}

void begin_watched_frame(void)
{
    const int64_t now_ns = pclk_os_get_time_ns();
    pclk_stacks_mark_frame(watched_frame_count++, now_ns, now_ns + 10 * MILLISECOND_NS);
}

void end_watched_frame(void)
{
    wait_for_watcher();
}

static void connect_to_watcher(void)
{
    REQUIRE(pclk_stacks_connect(run_directory) == 0);
    wait_for_watcher();
}

PCLK_NOINLINE static void call_plugin(const char *path, int64_t duration_ns)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    void (*run_plugin)(long), *symbol = dlsym(library, "run_plugin");
    memcpy((void *)&run_plugin, (const void *)&symbol, sizeof symbol);
    begin_watched_frame();
    run_plugin((long)(duration_ns / MILLISECOND_NS));
    end_watched_frame();
}

PCLK_NOINLINE static void update_physics(int64_t total_ns)
{
    use_cpu(total_ns * 3 / 4);
}

PCLK_NOINLINE static void update_audio(int64_t total_ns)
{
    use_cpu(total_ns / 4);
}

/* Waits for several of the watcher's updates, so that the change has taken effect. */
static void set_continuous(bool is_enabled)
{
    pclk_stacks_set_continuous(is_enabled);
    for (int i = 0; i < 3; i++)
        wait_for_watcher();
}

PCLK_NOINLINE static void run_sampled_frames(int64_t duration_ns)
{
    set_continuous(true);
    update_physics(duration_ns);
    update_audio(duration_ns);
    set_continuous(false);
}

static void run_good_frames(int64_t frame_count)
{
    for (int64_t i = 0; i < frame_count; i++) {
        const int64_t now_ns = pclk_os_get_time_ns();
        pclk_stacks_mark_frame(UINT64_MAX, now_ns, now_ns + 50'000 * MILLISECOND_NS);
    }
    wait_for_watcher();
}

/* The child runs the remaining commands, as a grandchild of the watcher. */
static void continue_in_child(void)
{
    const pid_t child = fork();
    if (child == 0) {
        connect_to_watcher();
        return;
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    wait_for_watcher();
    _exit(0);
}

int main(int argument_count, char **arguments)
{
    REQUIRE(argument_count % 3 == 2);
    run_directory = arguments[1];
    connect_to_watcher();
    for (int i = 2; i < argument_count; i += 3) {
        const char *command = arguments[i], *argument = arguments[i + 1];
        const int64_t number = strtol(arguments[i + 2], nullptr, 10);
        const int64_t duration_ns = number * MILLISECOND_NS;
        if (strcmp(command, "decoys") == 0)
            start_decoys();
        else if (strcmp(command, "fork") == 0)
            continue_in_child();
        else if (strcmp(command, "good-frames") == 0)
            run_good_frames(number);
        else if (strcmp(command, "plugin") == 0)
            call_plugin(argument, duration_ns);
        else if (strcmp(command, "sample") == 0)
            run_sampled_frames(duration_ns);
        else if (strcmp(command, "system-calls") == 0)
            check_system_calls(duration_ns);
        else if (strcmp(command, "signals") == 0)
            check_signal_state(duration_ns);
        else if (strcmp(command, "small-stacks") == 0)
            check_small_stacks(duration_ns);
        else
            plant_stall(command, argument, duration_ns);
    }
    REQUIRE(pclk_stacks_get_dropped_count() == 0);
    _exit(0); /* the decoys are still running */
}
