#include "cli/input.h"

#include "cli/cli.h"
#include "cli/import/import.h"
#include "cli/report/capture_reader.h"
#include "cli/report/files.h"
#include "os/file_kind.h"
#include "os/os.h"

#include <string.h>

constexpr int HEAD_BYTES = 8192;

/* Also true for a capture without its header, so that the capture reader reports the error. */
static bool is_capture(const import_source *source)
{
    char head[HEAD_BYTES + 1];
    const size_t size = PCLK_MIN(source->size, HEAD_BYTES);
    memcpy(head, source->text, size);
    return pclk_classify_file(head, size) == PCLK_FILE_KIND_CAPTURE;
}

static bool read_capture(const cli_input *input, import_source *source)
{
    capture_reader *reader = capture_reader_create(input);
    if (!reader)
        return cli_out_of_memory();
    bool ok = true;
    /* The flush reports an invalid line before an encoding error in a later chunk. */
    while (ok && source->size > 0)
        ok = capture_reader_feed(reader, source->text, source->size) &&
             (!source->encoding || capture_reader_flush(reader)) && import_source_advance(source);
    ok = ok && capture_reader_finish(reader);
    capture_reader_destroy(reader);
    return ok;
}

bool cli_read_input(const cli_input *input)
{
    FILE *file = input->file ? input->file : cli_open_input(input->path);
    if (!file)
        return false;
    import_source *source = import_source_open(input, file);
    const bool ok = source && (is_capture(source) ? read_capture : cli_import)(input, source);
    import_source_close(source);
    if (!input->file)
        fclose(file);
    return ok;
}
