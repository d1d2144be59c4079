/* Hooks on the C library's process creation functions, which patch the child's environment. The
 * library calls its own execve directly, so each public function needs a hook. */
#include "inject/loader/child_environment.h"
#include "inject/loader/hook_sets.h"

#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef char *const *string_list;

/* Replaces `environment` with a patched copy, if it needs one. The copy is on the stack, since a
 * child of vfork shares its parent's heap. */
#define PATCH_ENVIRONMENT(environment)                                     \
    const environment_patch patch = environment_create_patch(environment); \
    if (patch.buffer_size) {                                               \
        void *buffer = alloca(patch.buffer_size);                          \
        (environment) = environment_apply_patch(&patch, buffer, nullptr);  \
    }

/* --- With an environment parameter --- */

#define DEFINE_EXEC(name, parameters, ...) \
    HOOK_DEFINE(int, name, parameters, PATCH_ENVIRONMENT(envp) return real(__VA_ARGS__))
#define DEFINE_SPAWN(name)                                                                   \
    DEFINE_EXEC(name,                                                                        \
                (pid_t * pid, const char *path, const void *actions, const void *attributes, \
                 string_list argv, string_list envp),                                        \
                pid, path, actions, attributes, argv, envp)

DEFINE_EXEC(execve, (const char *path, string_list argv, string_list envp), path, argv, envp)
DEFINE_EXEC(execvpe, (const char *file, string_list argv, string_list envp), file, argv, envp)
DEFINE_EXEC(fexecve, (int fd, string_list argv, string_list envp), fd, argv, envp)
DEFINE_EXEC(execveat, (int fd, const char *path, string_list argv, string_list envp, int flags), fd,
            path, argv, envp, flags)
DEFINE_SPAWN(posix_spawn)
DEFINE_SPAWN(posix_spawnp)

/* --- With `environ` --- */

static bool needs_patch(void)
{
    return environment_create_patch(environ).buffer_size != 0;
}

HOOK_DEFINE(int, execv, (const char *path, string_list argv),
            return needs_patch() ? execve(path, argv, environ) : real(path, argv))
HOOK_DEFINE(int, execvp, (const char *file, string_list argv),
            return needs_patch() ? execvpe(file, argv, environ) : real(file, argv))

/* --- With variable arguments, which cannot be forwarded as they are --- */

typedef int exec_function(const char *path, string_list argv, string_list envp);

static int exec_argument_list(exec_function *exec, bool has_environment, const char *path,
                              char *first, va_list arguments)
{
    size_t count = 0;
    va_list copy;
    va_copy(copy, arguments);
    for (const char *argument = first; argument; argument = va_arg(copy, char *))
        count++;
    va_end(copy);

    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(arguments, char *);
    return exec(path, argv, has_environment ? va_arg(arguments, string_list) : environ);
}

#define RETURN_LIST_EXEC(exec, has_environment)                                           \
    va_list arguments;                                                                    \
    va_start(arguments, first);                                                           \
    const int result = exec_argument_list(exec, has_environment, path, first, arguments); \
    va_end(arguments);                                                                    \
    return result
#define DEFINE_LIST_EXEC(name, ...) \
    HOOK_DEFINE(int, name, (const char *path, char *first, ...), RETURN_LIST_EXEC(__VA_ARGS__))

DEFINE_LIST_EXEC(execl, execve, false)
DEFINE_LIST_EXEC(execle, execve, true)
DEFINE_LIST_EXEC(execlp, execvpe, false)

/* --- With a shell command --- */

static void write_shell_word(FILE *stream, const char *word)
{
    fputs(" '", stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", stream);
        fputc(*word, stream);
    }
    fputc('\'', stream);
}

/* Returns a command, which the caller frees, that runs `command` in a shell with the patched
 * environment; or NULL if `command` is to run as it is. Other threads may be reading `environ`. */
static char *create_patched_command(const char *command)
{
    const environment_patch patch = environment_create_patch(environ);
    char *text = nullptr;
    size_t text_size, added_count;
    FILE *stream = command && patch.buffer_size ? open_memstream(&text, &text_size) : nullptr;
    if (!stream)
        return nullptr;
    void *buffer = alloca(patch.buffer_size);
    const string_list entries = environment_apply_patch(&patch, buffer, &added_count);
    fputs("export", stream);
    for (size_t i = 0; i < added_count; i++)
        write_shell_word(stream, entries[i]);
    fputs("; exec /bin/sh -c --", stream);
    write_shell_word(stream, command);
    fputs(" sh", stream);
    const bool has_failed = ferror(stream);
    if (fclose(stream) == 0 && !has_failed)
        return text;
    free(text);
    return nullptr;
}

#define DEFINE_SHELL(result_type, name, parameters, ...)                                          \
    HOOK_DEFINE(result_type, name, parameters, char *patched = create_patched_command(command);   \
                auto const result = real(patched ? patched : command __VA_OPT__(, ) __VA_ARGS__); \
                free(patched); return result)

DEFINE_SHELL(int, system, (const char *command))
DEFINE_SHELL(FILE *, popen, (const char *command, const char *mode), mode)

static const hook hooks[] = {HOOK_ENTRY(execl),  HOOK_ENTRY(execle),      HOOK_ENTRY(execlp),
                             HOOK_ENTRY(execv),  HOOK_ENTRY(execve),      HOOK_ENTRY(execveat),
                             HOOK_ENTRY(execvp), HOOK_ENTRY(execvpe),     HOOK_ENTRY(fexecve),
                             HOOK_ENTRY(popen),  HOOK_ENTRY(posix_spawn), HOOK_ENTRY(posix_spawnp),
                             HOOK_ENTRY(system)};

/* Another preload's hooks forward to these, so its changes to the environment are patched too. */
const hook_set exec_hook_set = {
    .hooks = hooks, .hook_count = PCLK_LENGTH(hooks), .marker_functions = HOOK_LIBC_MARKERS};
