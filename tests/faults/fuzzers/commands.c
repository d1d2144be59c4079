/* The input is lists of commands, with a zero byte wherever the game runs some frames. */
#include "tests/core/fixture.h"
#include "tests/faults/fuzzers/fuzzer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char scratch_directory[PATH_MAX];

static bool is_in_scratch(const char *path)
{
    const size_t length = strlen(scratch_directory);
    if (strncmp(path, scratch_directory, length) == 0 && path[length] == '/')
        path += length + 1;
    return !strchr(path, '/');
}

/* The linker redirects the library's opens here. It renames and removes only what it has opened. */
int __real_open64(const char *path, int flags, mode_t mode);
int __wrap_open64(const char *path, int flags, mode_t mode);
int __wrap_open64(const char *path, int flags, mode_t mode)
{
    if ((flags & O_ACCMODE) == O_RDONLY || is_in_scratch(path))
        return __real_open64(path, flags, mode);
    errno = EACCES;
    return -1;
}

static void enter_sandbox(void)
{
    enter_scratch_directory();
    unsetenv("PASSCLOCK");
    /* The last check shows that the library's opens do come through the wrapper. */
    restart_session((pclk_desc){}, false);
    if (!getcwd(scratch_directory, sizeof scratch_directory) ||
        pclk_command("dump ./x", nullptr, 0) != PCLK_ERROR_IO)
        abort();
}

static void clear_scratch_directory(void)
{
    DIR *directory = opendir(scratch_directory);
    const int directory_fd = directory ? dirfd(directory) : -1;
    if (directory_fd < 0)
        abort();
    for (const struct dirent *entry; (entry = readdir(directory));)
        unlinkat(directory_fd, entry->d_name, 0);
    closedir(directory);
}

static void run_frames(void)
{
    pclk_range_begin("level");
    for (int i = 0; i < 3; i++) {
        pclk_frame_begin();
        run_scope("update", i == 1 ? 100 : 2);
        pclk_note("step %d", i);
    }
    pclk_range_end("level");
    pclk_key_pressed("F8", 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!scratch_directory[0])
        enter_sandbox();
    char *text = calloc(1, size + 1);
    if (!text)
        abort();
    memcpy(text, data, size);
    restart_session((pclk_desc){.history_frames = 16}, false);
    for (const char *list = text; list < text + size; list += strlen(list) + 1) {
        char reply[256];
        /* A failure must name its cause. */
        if (pclk_command(list, reply, sizeof reply) != PCLK_OK && !reply[0])
            abort();
        run_frames();
    }
    pclk_shutdown();
    clear_scratch_directory();
    free(text);
    return 0;
}
