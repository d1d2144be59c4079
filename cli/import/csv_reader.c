#include "cli/import/csv_reader.h"

#include "util/string_buffer.h"

#include <csv.h>
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct csv_reader {
    struct csv_parser parser;
    import_row_fn on_row;
    void *user;
    import_row row;
    pclk_text cells; /* each with its terminator */
    int cell_count;
    size_t bytes_in_row; /* counted in whole chunks */
    bool after_cr, stopped, is_too_wide;
} csv_reader;

static void on_cell(void *cell, size_t size, void *user)
{
    csv_reader *self = user;
    const char *text = cell;
    if (self->stopped)
        return;
    if (self->cell_count == IMPORT_MAX_COLUMNS) {
        self->is_too_wide = self->stopped = text[0] != '\0';
        return;
    }
    self->row.offsets[self->cell_count++] = (uint32_t)self->cells.length;
    if (text[0] != '\0')
        self->row.count = self->cell_count;
    pclk_text_append(&self->cells, text, size + 1);
    self->stopped = self->cells.failed;
}

static void on_row_end(int terminator, void *user)
{
    csv_reader *self = user;
    if (self->stopped)
        return;
    self->row.bytes = self->cells.bytes;
    self->row.unterminated = terminator == -1;
    if (self->row.count > 0)
        self->stopped = !self->on_row(self->user, &self->row);
    const bool ends_crlf = terminator == CSV_LF && self->after_cr && self->cell_count == 0;
    self->row.line += !ends_crlf;
    self->after_cr = terminator == CSV_CR;
    self->row.count = self->cell_count = 0;
    self->bytes_in_row = 0;
    pclk_text_clear(&self->cells);
}

static void init_reader(csv_reader *self, char separator, import_row_fn on_row, void *user)
{
    *self = (csv_reader){.on_row = on_row, .user = user, .row.line = 1};
    csv_init(&self->parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&self->parser, (unsigned char)separator);
    csv_set_blk_size(&self->parser, IMPORT_CHUNK_SIZE);
}

static void free_reader(csv_reader *self)
{
    csv_free(&self->parser);
    pclk_text_free(&self->cells);
}

static bool parse_chunk(csv_reader *self, const import_source *source)
{
    self->bytes_in_row += source->size;
    const size_t parsed =
        csv_parse(&self->parser, source->text, source->size, on_cell, on_row_end, self);
    if (parsed != source->size || self->cells.failed)
        return import_fail(source->input, "out of memory");
    if (self->is_too_wide)
        return import_fail(source->input, "line %" PRIu64 " has more than %d cells", self->row.line,
                           IMPORT_MAX_COLUMNS);
    if (!self->stopped && self->bytes_in_row > IMPORT_MAX_LINE)
        return import_fail(source->input,
                           "line %" PRIu64 " is longer than 1 MiB, or leaves a quote open",
                           self->row.line);
    return !self->stopped;
}

/* Strict mode detects an unclosed quote, which would silently consume the remaining rows. */
static bool finish_parsing(csv_reader *self, const import_source *source)
{
    csv_set_opts(&self->parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&self->parser, on_cell, on_row_end, self) != 0)
        return import_fail(source->input, "line %" PRIu64 " leaves a quote open", self->row.line);
    if (self->is_too_wide || self->cells.failed)
        return import_fail(source->input, "line %" PRIu64 " is too long", self->row.line);
    return !self->stopped;
}

bool import_csv_read(import_source *source, char separator, import_row_fn on_row, void *user)
{
    csv_reader self;
    init_reader(&self, separator, on_row, user);
    bool ok = true;
    while (ok && source->size > 0)
        ok = parse_chunk(&self, source) && import_source_advance(source);
    ok = ok && finish_parsing(&self, source);
    free_reader(&self);
    return ok;
}

void import_csv_peek(const import_source *source, char separator, import_row_fn on_row, void *user)
{
    csv_reader self;
    init_reader(&self, separator, on_row, user);
    csv_parse(&self.parser, source->text, source->size, on_cell, on_row_end, &self);
    csv_fini(&self.parser, on_cell, on_row_end, &self);
    free_reader(&self);
}

const char *import_get_cell(const import_row *row, int column)
{
    return column >= 0 && column < row->count ? row->bytes + row->offsets[column] : "";
}

bool import_match_name(const char *text, const char *name)
{
    for (; *text; text++) {
        const unsigned char c = (unsigned char)*text;
        if (!isalnum(c) && c != '#')
            continue;
        if (tolower(c) != *name)
            return false;
        name++;
    }
    return *name == '\0';
}

int import_find_column(const import_row *header, const char *name)
{
    for (int column = 0; column < header->count; column++) {
        if (import_match_name(import_get_cell(header, column), name))
            return column;
    }
    return IMPORT_NO_COLUMN;
}

static bool is_missing_value(const char *text)
{
    return !*text || strcmp(text, "-") == 0 || strcmp(text, "#N/A") == 0 ||
           import_match_name(text, "na") || import_match_name(text, "nan") ||
           import_match_name(text, "inf") || import_match_name(text, "infinity");
}

/* The last point or comma, unless it repeats and so groups thousands. */
static const char *find_decimal_separator(const char *text)
{
    const char *last = nullptr;
    for (const char *position = text; *position; position++) {
        if (*position == '.' || *position == ',')
            last = position;
    }
    return last && strchr(text, *last) == last ? last : nullptr;
}

/* The length of the thousands separator at `text`, or 0. */
static size_t get_separator_size(const char *text)
{
    static const char *const separators[] = {",", ".", " ", "'", "\u00a0", "\u202f"};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        const size_t size = strlen(separators[i]);
        if (strncmp(text, separators[i], size) == 0)
            return strspn(text + size, "0123456789") == 3 ? size : 0;
    }
    return 0;
}

static bool parse_number(const char *text, const char *mark, double *value)
{
    char normalised[64];
    size_t length = 0;
    while (*text && length < sizeof normalised - 1) {
        if (text == mark) {
            normalised[length++] = '.';
            text++;
        } else if (isdigit((unsigned char)*text) || strchr("+-eE", *text)) {
            normalised[length++] = *text++;
        } else {
            const size_t size = get_separator_size(text);
            if (size == 0)
                return false;
            text += size;
        }
    }
    normalised[length] = '\0';
    char *end = nullptr;
    *value = strtod(normalised, &end);
    return !*text && length > 0 && !*end && isfinite(*value);
}

double import_peek_number(const import_row *row, int column)
{
    const char *text = import_get_cell(row, column);
    double value = NAN;
    return parse_number(text, find_decimal_separator(text), &value) ? value : NAN;
}

bool import_parse_number(import_number_parser *numbers, const import_row *row, int column,
                         double *value)
{
    const char *text = import_get_cell(row, column);
    const char *mark = find_decimal_separator(text);
    if (!parse_number(text, mark, value)) {
        *value = NAN;
        return is_missing_value(text) ||
               import_fail(numbers->input, "line %" PRIu64 ", column %d: '%.40s' is not a number",
                           row->line, column + 1, text);
    }
    if (!mark || *mark == numbers->decimal_separator)
        return true;
    if (numbers->decimal_separator)
        return import_fail(numbers->input,
                           "line %" PRIu64 ", column %d: '%s' is ambiguous, as line %" PRIu64
                           " has '%c' for its decimal mark; save it without thousands separators",
                           row->line, column + 1, text, numbers->separator_line,
                           numbers->decimal_separator);
    numbers->decimal_separator = *mark;
    numbers->separator_line = row->line;
    return true;
}
