#include "model/diagnostics.h"

#include <stdio.h>

#define DESCRIBE_DIAGNOSTIC(name, text) [PCLK_DIAG_##name] = {#name, text},
static const struct {
    const char *name, *text;
} descriptions[PCLK_DIAG_COUNT] = {{"NONE", ""}, PCLK_DIAGNOSTICS(DESCRIBE_DIAGNOSTIC)};

/* These misattribute or invent time. The other diagnostics only report a missing metric. */
static bool corrupts_metrics(pclk_diag code)
{
    return code == PCLK_DIAG_UNBALANCED_END || code == PCLK_DIAG_CLOCK_BACKWARDS ||
           code == PCLK_DIAG_BAD_HANDLE;
}

void pclk_diags_reset(pclk_diags *diags, pclk_log_fn log, void *log_user)
{
    diags->log_user = log_user;
    diags->log = log;
    diags->corruption_count = 0;
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        diags->counts[code] = 0;
}

void pclk_diag_report(pclk_diags *diags, pclk_diag code, const char *detail)
{
    if (!diags)
        return;
    if (corrupts_metrics(code)) {
        diags->last_corrupting_code = code;
        diags->corruption_count++;
    }
    const pclk_log_fn log = diags->log;
    if (diags->counts[code]++ != 0 || !log)
        return;

    char message[512];
    snprintf(message, sizeof message, "%s%s%s", descriptions[code].text, detail ? ": " : "",
             detail ? detail : "");
    /* `detail` can contain a user-supplied name, and the message may be shown in a terminal. */
    for (char *character = message; *character; character++) {
        if ((unsigned char)*character < ' ' || *character == 0x7f)
            *character = '?';
    }
    log(diags->log_user, code, message);
}

const char *pclk_diag_get_text(pclk_diag code)
{
    return descriptions[code].text;
}

const char *pclk_diag_get_name(pclk_diag code)
{
    return descriptions[code].name;
}
