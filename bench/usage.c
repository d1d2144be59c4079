/* bench-usage COMMAND...: runs it without its standard output, and reports its wall time in
 * milliseconds and its peak memory in MiB. */
#include "bench/measure.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    posix_spawn_file_actions_t discard_stdout;
    REQUIRE(argc > 1 && !posix_spawn_file_actions_init(&discard_stdout) &&
            !posix_spawn_file_actions_addopen(&discard_stdout, STDOUT_FILENO, "/dev/null", O_WRONLY,
                                              0));
    const double start_ns = get_wall_ns();
    pid_t child = 0;
    REQUIRE(posix_spawnp(&child, argv[1], &discard_stdout, nullptr, argv + 1, environ) == 0);

    int status = 0;
    struct rusage usage;
    REQUIRE(wait4(child, &status, 0, &usage) == child && WIFEXITED(status));
    report_value("wall", (get_wall_ns() - start_ns) / 1e6);
    report_value("memory", (double)usage.ru_maxrss / 1024);
    return WEXITSTATUS(status);
}
