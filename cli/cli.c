#include "cli/cli.h"

#include "os/output_file.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool is_progress_visible;

static void clear_progress(void)
{
    if (is_progress_visible)
        fputs("\r\033[K", stderr);
    is_progress_visible = false;
}

PCLK_PRINTF(1, 0) static void print_message(const char *format, va_list args)
{
    char message[4096];
    pclk_vformat(message, sizeof message, format, args);
    pclk_text line = {};
    pclk_text_add_escaped(&line, message, 0);
    clear_progress();
    fprintf(stderr, "passclock: %s\n", line.failed ? "out of memory" : pclk_text_get_string(&line));
    pclk_text_free(&line);
}

void cli_notice(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_message(format, args);
    va_end(args);
}

int cli_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_message(format, args);
    va_end(args);
    return CLI_EXIT_BAD_INPUT;
}

bool cli_parse_number(const char *option, const char *text, double min, double max, double *value)
{
    char *end;
    *value = strtod(text, &end);
    if (end != text && *end == '\0' && *value >= min && *value <= max)
        return true;
    return cli_error("%s needs a number from %.15g to %.15g, not '%s'", option, min, max, text);
}

/* Avoids setlocale, which would change number parsing and formatting. */
static bool is_locale_utf8(void)
{
    const locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    const bool utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return utf8;
}

pclk_text_style cli_get_stdout_style(void)
{
    constexpr int FILE_COLUMN_COUNT = 160;
    const bool is_terminal = isatty(STDOUT_FILENO);
    const char *no_colour = getenv("NO_COLOR"), *terminal_type = getenv("TERM");
    struct winsize size = {};
    if (is_terminal)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (pclk_text_style){.columns = is_terminal ? size.ws_col : FILE_COLUMN_COUNT,
                             .colour = is_terminal && !(no_colour && no_colour[0]) &&
                                       !(terminal_type && strcmp(terminal_type, "dumb") == 0),
                             .unicode = is_locale_utf8()};
}

bool cli_check_stdout(void)
{
    /* Checked once, because afterwards the file contains this command's own output. */
    static bool is_checked;
    const int error = is_checked ? 0 : pclk_output_file_check("/proc/self/fd/1", PCLK_WRITE_APPEND);
    is_checked = error >= 0;
    if (!is_checked)
        cli_notice("cannot write to standard output: %s", pclk_output_file_describe_error(error));
    return is_checked;
}

bool cli_print(pclk_text *text)
{
    clear_progress();
    if (!cli_check_stdout())
        return false;
    if (text->failed)
        return cli_out_of_memory();
    const bool written =
        fwrite(pclk_text_get_string(text), 1, text->length, stdout) == text->length &&
        fflush(stdout) == 0;
    if (!written && errno != EPIPE)
        cli_notice("cannot write the output: %s", strerror(errno));
    pclk_text_clear(text);
    return written;
}

void cli_show_progress(const char *label, double fraction)
{
    static int64_t next_ns;
    if (fraction >= 1) {
        clear_progress();
        next_ns = 0;
        return;
    }
    const int64_t now = pclk_os_get_time_ns();
    if (next_ns == 0)
        next_ns = now + 1000000000;
    if (now < next_ns)
        return;
    /* On a terminal one line is overwritten; otherwise a line is appended every 2 s. */
    is_progress_visible = isatty(STDERR_FILENO);
    next_ns = now + (is_progress_visible ? INT64_C(100000000) : INT64_C(2000000000));
    pclk_text line = {};
    pclk_text_add_escaped(&line, label, 0);
    fprintf(stderr, is_progress_visible ? "\r\033[K%s %.0f%%" : "%s %.0f%%\n",
            pclk_text_get_string(&line), 100 * fraction);
    pclk_text_free(&line);
}
