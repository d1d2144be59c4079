/* Reads MangoHud, PresentMon, OCAT and CapFrameX logs as items. Detects the format by content. */
#ifndef PCLK_CLI_IMPORT_IMPORT_H
#define PCLK_CLI_IMPORT_IMPORT_H

#include "cli/import/source.h"

/* Reads `source` from its current chunk to the end, and emits an info item and then the frames
 * and their hitches. Prints an error and returns false if the format is unknown or the log is
 * unusable. */
bool cli_import(const cli_input *input, import_source *source);

#endif
