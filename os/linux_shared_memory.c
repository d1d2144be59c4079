#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHARED_NAME "passclock-live"

static int map_shared(pclk_shared_memory *shared, int fd, size_t size)
{
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return errno;
    *shared = (pclk_shared_memory){.memory = memory, .size = size, .handle = fd};
    return 0;
}

/* A memfd leaves no file after a crash, and its seals prevent a reader from shrinking it, which
 * would raise SIGBUS in the game. Readers open it through /proc, which only its owner can. */
int pclk_shared_memory_create(pclk_shared_memory *shared, size_t size)
{
    if (pclk_file_exceeds_size_limit(size)) /* the limit also applies to a memfd */
        return EFBIG;
    const int fd = memfd_create(SHARED_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return errno;
    const bool sealed = fchmod(fd, 0600) == 0 && ftruncate(fd, (off_t)size) == 0 &&
                        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
    const int error = sealed ? map_shared(shared, fd, size) : errno;
    if (error)
        close(fd);
    return error;
}

static int open_shared_entry(pclk_shared_memory *shared, int directory, const char *entry,
                             size_t size)
{
    static const char expected_target[] = "/memfd:" SHARED_NAME " (deleted)";
    char target[sizeof expected_target];
    if (readlinkat(directory, entry, target, sizeof target) != sizeof expected_target - 1 ||
        memcmp(target, expected_target, sizeof expected_target - 1) != 0)
        return ENOENT;
    const int fd = openat(directory, entry, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return errno;
    struct stat status;
    const int seals = fcntl(fd, F_GET_SEALS);
    const bool is_valid = fstat(fd, &status) == 0 && status.st_size == (off_t)size && seals > 0 &&
                          (seals & F_SEAL_SHRINK);
    const int error = is_valid ? map_shared(shared, fd, size) : EPROTO;
    if (error)
        close(fd);
    return error;
}

int pclk_shared_memory_open(pclk_shared_memory *shared, long pid, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd", pid);
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOENT ? ESRCH : errno;
    const int directory_fd = dirfd(directory);
    int error = ENOENT;
    for (const struct dirent *entry;
         directory_fd >= 0 && error == ENOENT && (entry = readdir(directory));)
        error = open_shared_entry(shared, directory_fd, entry->d_name, size);
    closedir(directory);
    return error;
}

void pclk_shared_memory_close(pclk_shared_memory *shared)
{
    if (!shared->memory)
        return;
    munmap(shared->memory, shared->size);
    close((int)shared->handle);
    *shared = (pclk_shared_memory){};
}
