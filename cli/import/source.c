#include "cli/import/source.h"

#include "cli/cli.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool import_fail(const cli_input *input, const char *format, ...)
{
    char message[1024];
    va_list args;
    va_start(args, format);
    pclk_vformat(message, sizeof message, format, args);
    va_end(args);
    return cli_error("%s: %s", input->path, message);
}

static bool read_raw(import_source *source)
{
    const size_t free_size = sizeof source->raw - source->raw_size;
    const size_t added = fread(source->raw + source->raw_size, 1, free_size, source->file);
    if (ferror(source->file))
        return import_fail(source->input, "cannot read it: %s", strerror(errno));
    source->raw_size += added;
    source->bytes_read += (double)added;
    if (source->bytes_read < source->file_size && !source->input->quiet)
        cli_show_progress("reading", source->bytes_read / source->file_size);
    return true;
}

/* A character split between two chunks stays in `raw` for the next. */
static bool decode_chunk(import_source *source)
{
    char *in = source->raw;
    char *out = source->decoded;
    size_t free_size = sizeof source->decoded;
    if (iconv(source->decoder, &in, &source->raw_size, &out, &free_size) == (size_t)-1 &&
        errno != EINVAL)
        return import_fail(source->input,
                           "it is marked as %s, but byte %.0f is not valid in that encoding",
                           source->encoding, source->bytes_read - (double)source->raw_size);
    memmove(source->raw, in, source->raw_size);
    source->text = source->decoded;
    source->size = sizeof source->decoded - free_size;
    return true;
}

static bool load_chunk(import_source *source)
{
    if (source->encoding)
        return decode_chunk(source);
    source->text = source->raw;
    source->size = source->raw_size;
    source->raw_size = 0;
    return true;
}

bool import_source_advance(import_source *source)
{
    return read_raw(source) && load_chunk(source);
}

static bool apply_byte_order_mark(import_source *source)
{
    static const struct {
        const char *mark;
        size_t size;
        const char *encoding;
    } marks[] = {
        {"\xef\xbb\xbf", 3, nullptr},    {"\xff\xfe\0\0", 4, "UTF-32LE"},
        {"\0\0\xfe\xff", 4, "UTF-32BE"}, {"\xff\xfe", 2, "UTF-16LE"},
        {"\xfe\xff", 2, "UTF-16BE"},
    };
    for (size_t i = 0; i < PCLK_LENGTH(marks); i++) {
        const size_t size = marks[i].size;
        if (source->raw_size < size || memcmp(source->raw, marks[i].mark, size) != 0)
            continue;
        source->raw_size -= size;
        memmove(source->raw, source->raw + size, source->raw_size);
        if (!marks[i].encoding)
            return true;
        source->decoder = iconv_open("UTF-8", marks[i].encoding);
        if ((intptr_t)source->decoder == -1)
            return import_fail(source->input, "cannot decode %s: %s", marks[i].encoding,
                               strerror(errno));
        source->encoding = marks[i].encoding;
        return true;
    }
    return true;
}

import_source *import_source_open(const cli_input *input, FILE *file)
{
    import_source *source = calloc(1, sizeof *source);
    if (!source) {
        import_fail(input, "out of memory");
        return nullptr;
    }
    source->input = input;
    source->file = file;
    struct stat status;
    if (fstat(fileno(file), &status) == 0)
        source->file_size = (double)status.st_size;
    if (read_raw(source) && apply_byte_order_mark(source) && load_chunk(source))
        return source;
    import_source_close(source);
    return nullptr;
}

void import_source_close(import_source *source)
{
    cli_show_progress("reading", 1);
    if (source && source->encoding)
        iconv_close(source->decoder);
    free(source);
}
