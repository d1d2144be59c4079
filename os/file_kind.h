/* Recognises captures by content, so that no output overwrites one. */
#ifndef PCLK_OS_FILE_KIND_H
#define PCLK_OS_FILE_KIND_H

#include <stddef.h>

typedef enum pclk_file_kind {
    PCLK_FILE_KIND_OTHER,
    PCLK_FILE_KIND_CAPTURE,
    PCLK_FILE_KIND_FRAME_LOG /* of MangoHud, PresentMon, OCAT or CapFrameX */
} pclk_file_kind;

typedef enum pclk_log_format {
    PCLK_LOG_FORMAT_NONE,
    PCLK_LOG_FORMAT_PRESENTMON, /* also OCAT's and CapFrameX's CSV */
    PCLK_LOG_FORMAT_MANGOHUD
} pclk_log_format;

/* `name` consists of lower-case letters and digits. */
typedef bool pclk_column_test(const void *row, const char *name);

/* Returns the format of which `row` is the header row. The importers use the same rule. */
pclk_log_format pclk_detect_log_format(pclk_column_test *has_column, const void *row);

/* Classifies a file by its first `size` bytes, which are overwritten. Only printable ASCII counts,
 * so the encoding does not matter. `head` must have a capacity of `size` + 1. */
pclk_file_kind pclk_classify_file(char *head, size_t size);

#endif
