/* launcher FUNCTION HOST A B C D: assigns LD_PRELOAD, and starts HOST with FUNCTION. */
#include "tests/preload/loading/module.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int ARGUMENT_COUNT = 7;

static const char *function;

static bool is_selected(const char *name)
{
    return strcmp(function, name) == 0;
}

/* Returns only if `function` is none of these. */
static void replace_process(char **argv)
{
    const char *path = argv[0];
    if (is_selected("execl"))
        execl(path, path, argv[1], argv[2], argv[3], argv[4], nullptr);
    if (is_selected("execle"))
        execle(path, path, argv[1], argv[2], argv[3], argv[4], nullptr, environ);
    if (is_selected("execlp"))
        execlp(path, path, argv[1], argv[2], argv[3], argv[4], nullptr);
    if (is_selected("execv"))
        execv(path, argv);
    if (is_selected("execve"))
        execve(path, argv, environ);
    if (is_selected("execveat"))
        execveat(AT_FDCWD, path, argv, environ, 0);
    if (is_selected("execvp"))
        execvp(path, argv);
    if (is_selected("execvpe"))
        execvpe(path, argv, environ);
    if (is_selected("fexecve")) {
        const int fd = open(path, O_RDONLY);
        REQUIRE(fd >= 0);
        fexecve(fd, argv, environ);
    }
}

/* Returns the wait status. */
static int run_command(char **argv)
{
    char command[4096];
    snprintf(command, sizeof command, "'%s' %s %s '%s' \"%s\"", argv[0], argv[1], argv[2], argv[3],
             argv[4]);
    if (is_selected("system"))
        return system(command);
    FILE *input = popen(command, "w");
    REQUIRE(input);
    return pclose(input);
}

/* Returns the wait status. */
static int spawn_process(char **argv)
{
    pid_t pid;
    int status;
    REQUIRE(is_selected("posix_spawn") || is_selected("posix_spawnp"));
    REQUIRE((is_selected("posix_spawn") ? posix_spawn : posix_spawnp)(&pid, argv[0], nullptr,
                                                                      nullptr, argv, environ) == 0);
    REQUIRE(waitpid(pid, &status, 0) == pid);
    return status;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == ARGUMENT_COUNT);
    function = argv[1];
    setenv("LD_PRELOAD", "libm.so.6", 1);
    replace_process(argv + 2);
    const bool uses_shell = is_selected("system") || is_selected("popen");
    return (uses_shell ? run_command(argv + 2) : spawn_process(argv + 2)) != 0;
}
