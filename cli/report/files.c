#include "cli/report/files.h"

#include "cli/cli.h"
#include "os/output_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stdio(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Standard input is duplicated, so that the caller can close any returned file. */
FILE *cli_open_input(const char *path)
{
    FILE *file = nullptr;
    if (is_stdio(path)) {
        const int descriptor = dup(STDIN_FILENO);
        file = descriptor < 0 ? nullptr : fdopen(descriptor, "rb");
    } else {
        file = fopen(path, "rb");
    }
    if (!file)
        cli_notice("cannot read %s: %s", path, strerror(errno));
    return file;
}

/* Leaves any error in the streams' flags. */
static void copy_stream(FILE *from, FILE *to)
{
    char block[1 << 16];
    while (!feof(from) && !ferror(from) && !ferror(to))
        fwrite(block, 1, fread(block, 1, sizeof block, from), to);
}

FILE *cli_open_seekable(const char *path)
{
    FILE *file = cli_open_input(path);
    if (!file || ftello(file) == 0)
        return file;
    FILE *temporary = cli_open_temporary();
    if (temporary) {
        copy_stream(file, temporary);
        if (ferror(file))
            cli_notice("cannot read %s: %s", path, strerror(errno));
        if (ferror(file) || !cli_rewind_temporary(temporary)) {
            fclose(temporary);
            temporary = nullptr;
        }
    }
    fclose(file);
    return temporary;
}

FILE *cli_open_temporary(void)
{
    const char *directory = getenv("TMPDIR");
    if (!directory || !directory[0])
        directory = P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/passclock-XXXXXX", directory);
    const int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w+b");
    if (!file)
        cli_notice("cannot create a temporary file in %s: %s", directory, strerror(errno));
    if (descriptor >= 0)
        unlink(path);
    return file;
}

bool cli_rewind_temporary(FILE *file)
{
    if (!ferror(file) && fflush(file) == 0 && fseeko(file, 0, SEEK_SET) == 0)
        return true;
    return cli_error("cannot write a temporary file: %s; set TMPDIR to use another directory",
                     strerror(errno));
}

static bool stat_path(const char *path, int stdio_descriptor, struct stat *status)
{
    return (is_stdio(path) ? fstat(stdio_descriptor, status) : stat(path, status)) == 0;
}

bool cli_would_overwrite(const char *input, const char *output)
{
    struct stat in, out;
    return stat_path(input, STDIN_FILENO, &in) && stat_path(output, STDOUT_FILENO, &out) &&
           S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

static bool report_write_error(const char *path, int error)
{
    if (error)
        cli_notice("cannot write %s: %s", path, pclk_output_file_describe_error(error));
    return !error;
}

bool cli_check_output(const char *path)
{
    return is_stdio(path)
               ? cli_check_stdout()
               : report_write_error(path, pclk_output_file_check(path, PCLK_WRITE_DOCUMENT));
}

static int copy_file_content(pclk_file destination, const void *content)
{
    const pclk_file *source = content;
    char block[1 << 16];
    for (off_t offset = 0;;) {
        const ssize_t size = pread((int)source->handle, block, sizeof block, offset);
        if (size <= 0)
            return size < 0 ? errno : 0;
        const int error = pclk_file_write(destination, block, (size_t)size);
        if (error)
            return error;
        offset += size;
    }
}

bool cli_save_output(FILE *temporary, const char *path)
{
    if (!cli_rewind_temporary(temporary))
        return false;
    const pclk_file source = {fileno(temporary)};
    if (!is_stdio(path))
        return report_write_error(path, pclk_output_file_save(path, pclk_file_get_size(source),
                                                              copy_file_content, &source));
    const int error = copy_file_content((pclk_file){STDOUT_FILENO}, &source);
    return error != EPIPE && report_write_error(path, error);
}
