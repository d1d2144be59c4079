/* All writes to user-specified paths go through this module. It never overwrites a capture with a
 * file of another kind, or a file that is being written, and a failed write leaves the previous
 * file intact. Writers hold a file lock, which the system releases if they crash.
 *
 * Functions that return int give 0, an errno value or a pclk_output_conflict. Thread-safe. */
#ifndef PCLK_OS_OUTPUT_FILE_H
#define PCLK_OS_OUTPUT_FILE_H

#include "os/os.h"

typedef enum pclk_output_conflict {
    PCLK_CONFLICT_CAPTURE = -1,
    PCLK_CONFLICT_FRAME_LOG = -2,
    PCLK_CONFLICT_IN_USE = -3
} pclk_output_conflict;

typedef enum pclk_write_mode {
    PCLK_WRITE_DOCUMENT, /* replaces the file with something that is not a capture */
    PCLK_WRITE_CAPTURE,  /* replaces the file with a capture */
    PCLK_WRITE_APPEND    /* appends text; several writers may share the file */
} pclk_write_mode;

/* strerror, extended to conflicts. */
const char *pclk_output_file_describe_error(int error);

/* Reports now what would prevent writing to an existing regular file. Changes nothing. */
int pclk_output_file_check(const char *path, pclk_write_mode mode);

/* Creates an empty file with "-N" before the extension of `path`, for the first unused N from
 * `first_number`, and stores its name in `path`. */
int pclk_output_file_create_numbered(char path[PCLK_MAX_PATH], int first_number);
/* Creates `path` as an empty file or, if it exists, a numbered sibling. */
int pclk_output_file_create_unique(char path[PCLK_MAX_PATH]);

/* --- Documents, which are written at once --- */

/* Writes the whole content, and may be called a second time for another file. */
typedef int (*pclk_content_writer)(pclk_file file, const void *content);

/* `size` is the number of bytes that `write_content` writes. */
int pclk_output_file_save(const char *path, int64_t size, pclk_content_writer write_content,
                          const void *content);
int pclk_output_file_save_bytes(const char *path, const void *bytes, size_t size);

/* --- Recordings and logs, which grow --- */

typedef struct pclk_output_file {
    pclk_file file;
    char path[PCLK_MAX_PATH]; /* for messages */
    /* Absolute, and "" unless an earlier file is kept as REPLACED_PATH.previous. */
    char replaced_path[PCLK_MAX_PATH];
} pclk_output_file;

/* A capture whose `path` is in use gets a numbered sibling, which `output->path` then names. */
int pclk_output_file_open(pclk_output_file *output, const char *path, pclk_write_mode mode);

/* Unless the content is complete, the earlier file returns to its path, the new one moves to a
 * numbered sibling, and `moved_path` names that. Otherwise `moved_path` is "". */
int pclk_output_file_close(const pclk_output_file *output, bool is_complete,
                           char moved_path[PCLK_MAX_PATH]);

#endif
