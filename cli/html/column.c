#include "cli/html/column.h"

#include <math.h>

enum : unsigned {
    CELL_NEGATIVE = 1,
    CELL_ROW = 2,      /* the signed distance from the row after the previous cell's */
    CELL_MERGED = 4,   /* count, signed min, signed max */
    CELL_CALLS = 8,    /* calls, which otherwise equals count */
    CELL_FLAGGED = 16, /* flagged_count */
};

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr unsigned DIGIT_BITS = 5;
constexpr unsigned CONTINUATION = 1U << DIGIT_BITS;

static void append_unsigned(pclk_text *text, uint64_t value)
{
    char digits[(64 + DIGIT_BITS - 1) / DIGIT_BITS];
    size_t length = 0;
    for (; value >= CONTINUATION; value >>= DIGIT_BITS)
        digits[length++] = DIGITS[CONTINUATION | value % CONTINUATION];
    digits[length++] = DIGITS[value];
    pclk_text_append(text, digits, length);
}

static void append_with_bit(pclk_text *text, double value, bool low_bit)
{
    append_unsigned(text, (uint64_t)fmin(fabs(value), 0x1p63 - 1024) << 1 | low_bit);
}

static void append_cell(html_column *column, const html_cell *cell)
{
    pclk_text *text = &column->text;
    const double row_distance = (double)cell->row - (double)column->next_row;
    const unsigned mask =
        (cell->total < 0 ? CELL_NEGATIVE : 0) | (cell->row != column->next_row ? CELL_ROW : 0) |
        (cell->count > 1 ? CELL_MERGED : 0) | (cell->calls != cell->count ? CELL_CALLS : 0) |
        (cell->flagged_count ? CELL_FLAGGED : 0);
    append_with_bit(text, cell->total, mask != 0);
    if (mask)
        append_unsigned(text, mask);
    if (mask & CELL_ROW)
        append_with_bit(text, row_distance, row_distance < 0);
    if (mask & CELL_MERGED) {
        append_unsigned(text, cell->count);
        append_with_bit(text, cell->min, cell->min < 0);
        append_with_bit(text, cell->max, cell->max < 0);
    }
    if (mask & CELL_CALLS)
        append_unsigned(text, cell->calls);
    if (mask & CELL_FLAGGED)
        append_unsigned(text, cell->flagged_count);
    column->next_row = cell->row + 1;
    column->cell_count++;
}

bool html_column_add(html_column *column, uint64_t row, int64_t value, uint32_t calls,
                     bool is_flagged)
{
    const html_cell cell = {.row = row,
                            .count = 1,
                            .calls = calls,
                            .flagged_count = is_flagged,
                            .total = (double)value};
    append_cell(column, &cell);
    return !column->text.failed;
}

static uint64_t read_unsigned(const char **cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += DIGIT_BITS) {
        const uint64_t digit = (uint64_t)(strchr(DIGITS, *(*cursor)++) - DIGITS);
        value |= digit % CONTINUATION << shift;
        if (digit < CONTINUATION)
            return value;
    }
}

/* Reads a cell that html_column_add wrote, so it is never merged. */
static html_cell read_cell(const char **cursor, uint64_t next_row)
{
    const uint64_t head = read_unsigned(cursor);
    const uint64_t mask = head & 1 ? read_unsigned(cursor) : 0;
    const uint64_t distance = mask & CELL_ROW ? read_unsigned(cursor) : 0;
    html_cell cell = {.row = distance & 1 ? next_row - (distance >> 1) : next_row + (distance >> 1),
                      .count = 1};
    cell.total = cell.min = cell.max = (double)(head >> 1) * (mask & CELL_NEGATIVE ? -1 : 1);
    cell.calls = mask & CELL_CALLS ? read_unsigned(cursor) : 1;
    cell.flagged_count = mask & CELL_FLAGGED ? read_unsigned(cursor) : 0;
    return cell;
}

static html_column merge_rows(const html_column *column, const html_rows *rows)
{
    html_column merged = {};
    html_cell sum = {};
    const char *cursor = column->text.bytes;
    for (uint64_t i = 0, next_position = 0, row = 0; i < column->cell_count; i++) {
        const html_cell cell = read_cell(&cursor, next_position);
        next_position = cell.row + 1;
        while (row + 1 < rows->count && rows->items[row + 1] <= cell.row)
            row++;
        if (sum.count && sum.row != row)
            append_cell(&merged, &sum);
        if (!sum.count || sum.row != row)
            sum = (html_cell){.row = row, .min = cell.min, .max = cell.max};
        sum.count++;
        sum.calls += cell.calls;
        sum.flagged_count += cell.flagged_count;
        sum.total += cell.total;
        sum.min = fmin(sum.min, cell.min);
        sum.max = fmax(sum.max, cell.max);
    }
    if (sum.count)
        append_cell(&merged, &sum);
    return merged;
}

void html_column_write(const html_column *column, const html_rows *rows, pclk_json *json,
                       const char *key)
{
    html_column merged = rows->count ? merge_rows(column, rows) : (html_column){};
    const html_column *output = rows->count ? &merged : column;
    pclk_json_begin_array(json, key);
    pclk_json_uint(json, nullptr, output->cell_count);
    pclk_json_string(json, nullptr, pclk_text_get_string(&output->text));
    pclk_json_end_array(json);
    json->text->failed |= output->text.failed;
    pclk_text_free(&merged.text);
}
