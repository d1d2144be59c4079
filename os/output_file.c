#include "os/output_file.h"

#include "os/file_kind.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int HEAD_BYTES = 64 << 10; /* as far as the importers look for a header row */
constexpr int MAX_FILE_NUMBER = 100000;
constexpr int MAX_SUFFIXED_PATH = PCLK_MAX_PATH + 32;

/* An open, locked file whose content is unchanged and may be overwritten. */
typedef struct locked_file {
    pclk_file file;
    int64_t size; /* negative for a device or a pipe, which is not locked */
    bool was_created;
} locked_file;

const char *pclk_output_file_describe_error(int error)
{
    switch (error) {
    case PCLK_CONFLICT_CAPTURE:
        return "it is a capture, which this output would overwrite; choose another path";
    case PCLK_CONFLICT_FRAME_LOG:
        return "it is another tool's frame log, which this output would overwrite; choose another "
               "path";
    case PCLK_CONFLICT_IN_USE:
        return "it is being recorded or written; choose another path";
    default:
        return strerror(error);
    }
}

/* --- Overwrite protection --- */

static int check_content(const char *path, pclk_write_mode mode)
{
    char *head = calloc(1, HEAD_BYTES + 1);
    if (!head)
        return ENOMEM;
    const int error = pclk_file_read_text(path, head, HEAD_BYTES + 1);
    const pclk_file_kind kind = pclk_classify_file(head, HEAD_BYTES);
    free(head);
    if (kind == PCLK_FILE_KIND_FRAME_LOG)
        return PCLK_CONFLICT_FRAME_LOG;
    return kind == PCLK_FILE_KIND_CAPTURE && mode != PCLK_WRITE_CAPTURE ? PCLK_CONFLICT_CAPTURE
                                                                        : error;
}

/* A forked child shares the lock, so closing alone would not release it. */
static int unlock_and_close(pclk_file file)
{
    pclk_file_unlock(file);
    return pclk_file_close(file);
}

static int open_and_lock(locked_file *locked, const char *path, pclk_write_mode mode)
{
    const bool appends = mode == PCLK_WRITE_APPEND;
    locked->was_created = !appends && pclk_file_create(&locked->file, path, PCLK_FILE_NEW) == 0;
    int error = locked->was_created
                    ? 0
                    : pclk_file_create(&locked->file, path,
                                       appends ? PCLK_FILE_APPEND : PCLK_FILE_OVERWRITE);
    if (error)
        return error;
    if (pclk_file_get_size(locked->file) >= 0 && !pclk_file_try_lock(locked->file, path, appends))
        error = PCLK_CONFLICT_IN_USE;
    locked->size = pclk_file_get_size(locked->file); /* only stable under the lock */
    if (!error && locked->size > 0)
        error = check_content(path, mode);
    if (error)
        unlock_and_close(locked->file);
    return error;
}

int pclk_output_file_check(const char *path, pclk_write_mode mode)
{
    if (!pclk_file_is_regular(path))
        return 0;
    locked_file locked;
    const int error = open_and_lock(&locked, path, mode);
    if (!error)
        unlock_and_close(locked.file);
    return error == PCLK_CONFLICT_IN_USE && mode == PCLK_WRITE_CAPTURE ? 0 : error;
}

/* --- Unused names --- */

static int create_empty_file(const char *path)
{
    pclk_file file;
    const int error = pclk_file_create(&file, path, PCLK_FILE_NEW);
    return error ? error : pclk_file_close(file);
}

int pclk_output_file_create_numbered(char path[PCLK_MAX_PATH], int first_number)
{
    const char *extension = pclk_path_find_extension(path);
    for (int number = first_number; number <= MAX_FILE_NUMBER; number++) {
        char numbered[PCLK_MAX_PATH];
        if (snprintf(numbered, sizeof numbered, "%.*s-%d%s", (int)(extension - path), path, number,
                     extension) >= PCLK_MAX_PATH)
            return ENAMETOOLONG;
        const int error = create_empty_file(numbered);
        if (error == EEXIST)
            continue;
        memcpy(path, numbered, strlen(numbered) + 1);
        return error;
    }
    return EMLINK;
}

int pclk_output_file_create_unique(char path[PCLK_MAX_PATH])
{
    const int error = create_empty_file(path);
    return error == EEXIST ? pclk_output_file_create_numbered(path, 2) : error;
}

/* --- Documents --- */

/* Writes a temporary file and renames it. ENOTSUP when the file can only be written in place. */
static int replace_atomically(const char *path, pclk_content_writer write_content,
                              const void *content)
{
    char target[PCLK_MAX_PATH], temporary[MAX_SUFFIXED_PATH];
    if (!pclk_file_resolve_replaceable(path, target))
        return ENOTSUP;
    snprintf(temporary, sizeof temporary, "%s.%" PRId64, target, pclk_os_get_time_ns());
    pclk_file file;
    int error = pclk_file_create_replacement(&file, temporary, target);
    /* A file may be writable in a directory that is not. */
    if (error == EACCES || error == EPERM || error == EROFS || error == ENAMETOOLONG)
        return ENOTSUP;
    if (error)
        return error;
    error = write_content(file, content);
    const int close_error = pclk_file_close(file);
    error = error ? error : close_error;
    if (!error && pclk_file_replace(temporary, target) == 0)
        return 0;
    pclk_file_remove(temporary);
    return error ? error : ENOTSUP; /* a mount point cannot be renamed over */
}

/* Allocating first makes a full disk fail before any earlier byte is overwritten. */
static int write_in_place(const locked_file *locked, int64_t size,
                          pclk_content_writer write_content, const void *content)
{
    int error = locked->size > 0 ? pclk_file_allocate(locked->file, size) : 0;
    if (!error)
        error = write_content(locked->file, content);
    if (error && locked->size == 0)
        pclk_file_truncate(locked->file, 0);
    return !error && locked->size > size ? pclk_file_truncate(locked->file, size) : error;
}

int pclk_output_file_save(const char *path, int64_t size, pclk_content_writer write_content,
                          const void *content)
{
    locked_file locked;
    int error = open_and_lock(&locked, path, PCLK_WRITE_DOCUMENT);
    if (error)
        return error;
    error = locked.size > 0 ? replace_atomically(path, write_content, content) : ENOTSUP;
    if (error == ENOTSUP)
        error = write_in_place(&locked, size, write_content, content);
    const int close_error = unlock_and_close(locked.file);
    error = error ? error : close_error;
    if (error && locked.was_created)
        pclk_file_remove(path);
    return error;
}

typedef struct byte_span {
    const void *bytes;
    size_t size;
} byte_span;

static int write_byte_span(pclk_file file, const void *content)
{
    const byte_span *span = content;
    return pclk_file_write(file, span->bytes, span->size);
}

int pclk_output_file_save_bytes(const char *path, const void *bytes, size_t size)
{
    return pclk_output_file_save(path, (int64_t)size, write_byte_span, &(byte_span){bytes, size});
}

/* --- Recordings and logs --- */

static void format_backup_path(const pclk_output_file *output, char backup[MAX_SUFFIXED_PATH])
{
    snprintf(backup, MAX_SUFFIXED_PATH, "%s.previous", output->replaced_path);
}

/* A recording uses its final path from the start, for readers and in case of a crash, so the
 * previous file is renamed to a backup. Closes `earlier` unless it becomes the output. */
static int replace_with_backup(pclk_output_file *output, pclk_file earlier)
{
    char backup[MAX_SUFFIXED_PATH];
    const bool is_replaceable = pclk_file_resolve_replaceable(output->path, output->replaced_path);
    if (is_replaceable)
        format_backup_path(output, backup);
    if (!is_replaceable || pclk_file_rename(output->replaced_path, backup) != 0) {
        output->replaced_path[0] = '\0';
        const int error = pclk_file_truncate(earlier, 0);
        if (error)
            unlock_and_close(earlier);
        return error;
    }
    int error = pclk_file_create_replacement(&output->file, output->replaced_path, backup);
    if (!error && !pclk_file_try_lock(output->file, output->replaced_path, false)) {
        pclk_file_close(output->file);
        error = EEXIST;
    }
    if (error && error != EEXIST)
        pclk_file_rename(backup, output->replaced_path);
    unlock_and_close(earlier);
    return error == EEXIST ? PCLK_CONFLICT_IN_USE : error;
}

static int open_output_path(pclk_output_file *output, pclk_write_mode mode)
{
    locked_file locked;
    output->replaced_path[0] = '\0';
    const int error = open_and_lock(&locked, output->path, mode);
    if (error)
        return error;
    output->file = locked.file;
    return mode != PCLK_WRITE_APPEND && locked.size > 0 ? replace_with_backup(output, locked.file)
                                                        : 0;
}

int pclk_output_file_open(pclk_output_file *output, const char *path, pclk_write_mode mode)
{
    if (snprintf(output->path, sizeof output->path, "%s", path) >= PCLK_MAX_PATH)
        return ENAMETOOLONG;
    int error = open_output_path(output, mode);
    if (error != PCLK_CONFLICT_IN_USE || mode != PCLK_WRITE_CAPTURE)
        return error;
    error = pclk_output_file_create_numbered(output->path, 2);
    return error ? error : open_output_path(output, mode);
}

int pclk_output_file_close(const pclk_output_file *output, bool is_complete,
                           char moved_path[PCLK_MAX_PATH])
{
    moved_path[0] = '\0';
    if (output->replaced_path[0]) {
        char backup[MAX_SUFFIXED_PATH], sibling[PCLK_MAX_PATH];
        format_backup_path(output, backup);
        memcpy(sibling, output->replaced_path, sizeof sibling);
        if (is_complete) {
            pclk_file_remove(backup);
        } else if (pclk_output_file_create_numbered(sibling, 2) == 0 &&
                   pclk_file_rename(output->replaced_path, sibling) == 0) {
            memcpy(moved_path, sibling, sizeof sibling);
            pclk_file_rename(backup, output->replaced_path);
        }
    }
    return unlock_and_close(output->file);
}
