#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

int pclk_file_create(pclk_file *file, const char *path, pclk_file_mode mode)
{
    static const int mode_flags[] = {
        [PCLK_FILE_NEW] = O_EXCL, [PCLK_FILE_OVERWRITE] = 0, [PCLK_FILE_APPEND] = O_APPEND};
    /* Non-blocking only while opening, so that a pipe with no reader fails instead of hanging. */
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | mode_flags[mode], 0666);
    if (fd < 0)
        return errno;
    fcntl(fd, F_SETFL, mode_flags[mode] & O_APPEND);
    file->handle = fd;
    return 0;
}

bool pclk_file_resolve_replaceable(const char *path, char resolved[PCLK_MAX_PATH])
{
    static_assert(PCLK_MAX_PATH >= PATH_MAX);
    struct stat status;
    return realpath(path, resolved) && stat(resolved, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_nlink == 1 && status.st_uid == geteuid();
}

int pclk_file_create_replacement(pclk_file *file, const char *path, const char *original)
{
    struct stat status;
    if (stat(original, &status) != 0)
        return errno;
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    const bool same_group = fchown(fd, (uid_t)-1, status.st_gid) == 0;
    fchmod(fd, status.st_mode & (same_group ? 0777 : 0707));
    file->handle = fd;
    return 0;
}

bool pclk_file_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

int64_t pclk_file_get_size(pclk_file file)
{
    struct stat status;
    return fstat((int)file.handle, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

int pclk_file_truncate(pclk_file file, int64_t size)
{
    return ftruncate((int)file.handle, size) == 0 ? 0 : errno;
}

bool pclk_file_exceeds_size_limit(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size;
}

int pclk_file_allocate(pclk_file file, int64_t size)
{
    if (pclk_file_exceeds_size_limit((uint64_t)size))
        return EFBIG;
    const bool failed = fallocate((int)file.handle, FALLOC_FL_KEEP_SIZE, 0, size) != 0;
    return failed && (errno == ENOSPC || errno == EDQUOT) ? errno : 0;
}

bool pclk_file_get_disk_space(pclk_file file, pclk_disk_space *space)
{
    struct statvfs status;
    if (pclk_file_get_size(file) < 0 || fstatvfs((int)file.handle, &status) != 0)
        return false;
    *space = (pclk_disk_space){.available_bytes = (uint64_t)status.f_bavail * status.f_frsize,
                               .total_bytes = (uint64_t)status.f_blocks * status.f_frsize};
    return space->total_bytes > 0;
}

bool pclk_file_try_lock(pclk_file file, const char *path, bool is_shared)
{
    const int fd = (int)file.handle;
    if (flock(fd, (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0)
        return errno != EWOULDBLOCK;
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

void pclk_file_unlock(pclk_file file)
{
    flock((int)file.handle, LOCK_UN);
}

int pclk_file_open_stderr(pclk_file *file)
{
    file->handle = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return file->handle < 0 ? errno : 0;
}

static int write_all(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        const ssize_t written = write(fd, bytes, size);
        if (written < 0 && errno != EINTR)
            return errno;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return 0;
}

int pclk_file_write(pclk_file file, const void *bytes, size_t size)
{
    sigset_t fatal_signals, previous_mask;
    sigemptyset(&fatal_signals);
    sigaddset(&fatal_signals, SIGPIPE);
    sigaddset(&fatal_signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal_signals, &previous_mask);
    const int error = write_all((int)file.handle, bytes, size);
    if (error == EPIPE || error == EFBIG)
        sigtimedwait(&fatal_signals, nullptr, &(struct timespec){});
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    return error;
}

int pclk_file_close(pclk_file file)
{
    return close((int)file.handle) == 0 ? 0 : errno;
}

int pclk_file_read_text(const char *path, char *text, size_t size)
{
    text[0] = '\0';
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno;
    const ssize_t length = read(fd, text, size - 1);
    const int error = length < 0 ? errno : 0;
    close(fd);
    if (length > 0)
        text[length] = '\0';
    return error;
}

int pclk_file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}

int pclk_file_replace(const char *from, const char *to)
{
    return pclk_file_rename(from, to);
}

int pclk_file_remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno;
}

static int append_path(char *path, size_t size, const char *part)
{
    const size_t used = strlen(path);
    return (size_t)snprintf(path + used, size - used, "%s", part) < size - used ? 0 : ENAMETOOLONG;
}

int pclk_path_make_absolute(const char *path, char *absolute, size_t size)
{
    absolute[0] = '\0';
    if (path[0] != '/' && (!getcwd(absolute, size) || append_path(absolute, size, "/") != 0))
        return errno ? errno : ENAMETOOLONG;
    return append_path(absolute, size, path);
}

int pclk_os_get_cache_directory(char *path, size_t size, bool create)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const bool has_cache = cache && cache[0] == '/';
    const char *base = has_cache ? cache : getenv("HOME");
    if (!base || !base[0])
        return ENOENT;
    if ((size_t)snprintf(path, size, "%s%s", base, has_cache ? "" : "/.cache") >= size)
        return ENAMETOOLONG;
    if (create)
        mkdir(path, 0700);
    const int error = append_path(path, size, "/passclock");
    if (error == 0 && create && mkdir(path, 0700) != 0 && errno != EEXIST)
        return errno;
    return error;
}
