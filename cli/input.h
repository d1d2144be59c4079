/* Reads a passclock capture or another tool's log as items. The format is detected by content. */
#ifndef PCLK_CLI_INPUT_H
#define PCLK_CLI_INPUT_H

#include "model/records.h"

#include <stdio.h>

typedef struct cli_input {
    const char *path;  /* "-" is standard input */
    FILE *file;        /* if set, read from its current offset instead of `path`; not closed */
    const char *app;   /* the process to take from a log with several; NULL: the main game */
    pclk_nodes *nodes; /* the items' nodes are added here; two inputs may share a table */
    bool quiet;        /* suppresses notices, for the extra pass over an input */
    /* Returns false, after printing an error, to abort the read. */
    bool (*on_item)(void *user, const pclk_item *item);
    void *user;
} cli_input;

/* The first item is an info. Frames come in order, each followed by its hitch if it has one, also
 * from other tools' logs. False, after a message that names the cause, on failure. */
bool cli_read_input(const cli_input *input);

#endif
