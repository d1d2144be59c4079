#include "os/file_kind.h"

#include <string.h>

/* Keeps printable ASCII in lower case, tabs and line ends. */
static void normalize_text(char *text, size_t size)
{
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        const char byte = text[i];
        if (byte >= 'A' && byte <= 'Z')
            text[length++] = (char)(byte - 'A' + 'a');
        else if ((byte > ' ' && byte <= '~') || (length && byte && strchr("\t\r\n", byte)))
            text[length++] = byte;
    }
    text[length] = '\0';
}

/* Like the importers, this ignores quotes and punctuation in a column name. */
static bool is_column_name(const char *cell, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++) {
        const bool is_alphanumeric =
            (cell[i] >= 'a' && cell[i] <= 'z') || (cell[i] >= '0' && cell[i] <= '9');
        if (is_alphanumeric && cell[i] != *name++)
            return false;
    }
    return *name == '\0';
}

pclk_log_format pclk_detect_log_format(pclk_column_test *has_column, const void *row)
{
    if (has_column(row, "application") &&
        (has_column(row, "processid") || has_column(row, "swapchainaddress") ||
         has_column(row, "msbetweenpresents")))
        return PCLK_LOG_FORMAT_PRESENTMON;
    if (has_column(row, "frametime") && (has_column(row, "fps") || has_column(row, "elapsed")))
        return PCLK_LOG_FORMAT_MANGOHUD;
    return PCLK_LOG_FORMAT_NONE;
}

static bool line_has_column(const void *line, const char *name)
{
    for (const char *cell = line;; cell++) {
        const size_t length = strcspn(cell, ",;\t\r\n");
        if (is_column_name(cell, length, name))
            return true;
        cell += length;
        if (strchr("\r\n", *cell)) /* also matches the terminator */
            return false;
    }
}

static bool has_log_header_row(const char *text)
{
    while (*text && pclk_detect_log_format(line_has_column, text) == PCLK_LOG_FORMAT_NONE) {
        text += strcspn(text, "\r\n");
        text += strspn(text, "\r\n");
    }
    return *text != '\0';
}

pclk_file_kind pclk_classify_file(char *head, size_t size)
{
    static const char line_prefix[] = "{\"type\":\"";
    normalize_text(head, size);
    if (head[0] == '<')
        return PCLK_FILE_KIND_OTHER;
    if (head[0] != '{')
        return has_log_header_row(head) ? PCLK_FILE_KIND_FRAME_LOG : PCLK_FILE_KIND_OTHER;
    if (strncmp(head, line_prefix, sizeof line_prefix - 1) == 0 ||
        (strstr(head, "\"type\":\"header\"") && strstr(head, "\"tool\":\"passclock\"")))
        return PCLK_FILE_KIND_CAPTURE;
    return strstr(head, "\"runs\":[") || strstr(head, "\"capturedata\":{")
               ? PCLK_FILE_KIND_FRAME_LOG
               : PCLK_FILE_KIND_OTHER;
}
