#include "cli/import/totals.h"

#include "os/os.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

constexpr double ROUNDING_TOLERANCE = 0.005;

void import_totals_add(import_totals *totals, double value)
{
    if (isnan(value))
        return;
    totals->min = totals->count ? fmin(totals->min, value) : value;
    totals->max = totals->count ? fmax(totals->max, value) : value;
    totals->sum += value;
    totals->count++;
}

static unsigned match_aggregate(double value, double expected, import_aggregate aggregate)
{
    return fabs(value - expected) <= ROUNDING_TOLERANCE * fabs(expected) ? aggregate : 0;
}

unsigned import_totals_match(const import_totals *totals, double value)
{
    if (totals->count < 2)
        return 0;
    return match_aggregate(value, totals->sum, IMPORT_SUM) |
           match_aggregate(value, totals->sum / (double)totals->count, IMPORT_MEAN) |
           match_aggregate(value, totals->min, IMPORT_MIN) |
           match_aggregate(value, totals->max, IMPORT_MAX);
}

static bool is_total_word(const char *word, size_t length)
{
    /* English, then German, French, Spanish and Italian. */
    static const char *const words[] = {
        "sum",     "total", "totals",  "subtotal", "average", "avg",        "mean",
        "median",  "min",   "minimum", "max",      "maximum", "count",      "stdev",
        "stddev",  "summe", "gesamt",  "ergebnis", "somme",   "mittelwert", "durchschnitt",
        "moyenne", "suma",  "media",   "promedio", "somma",   "totale"};
    for (size_t i = 0; i < PCLK_LENGTH(words); i++) {
        if (strncasecmp(word, words[i], length) == 0 && words[i][length] == '\0')
            return true;
    }
    return false;
}

bool import_is_total_label(const char *cell)
{
    if (cell[0] == '=')
        return true;
    while (*cell) {
        size_t length = 0;
        while (isalpha((unsigned char)cell[length]))
            length++;
        if (length > 0 && is_total_word(cell, length))
            return true;
        cell += PCLK_MAX(length, 1);
    }
    return false;
}

bool import_row_has_total_label(const import_row *row)
{
    for (int column = 0; column < row->count; column++) {
        if (import_is_total_label(import_get_cell(row, column)))
            return true;
    }
    return false;
}
