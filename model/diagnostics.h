/* Counts diagnostics and logs the first of each. Threads: any. */
#ifndef PCLK_MODEL_DIAGNOSTICS_H
#define PCLK_MODEL_DIAGNOSTICS_H

#include <passclock/diagnostics.h>
#include <stdatomic.h>
#include <stdint.h>

/* With a NULL `log`, diagnostics are only counted. */
typedef struct pclk_diags {
    _Atomic(pclk_log_fn) log;
    _Atomic(void *) log_user;
    _Atomic uint64_t counts[PCLK_DIAG_COUNT];
    _Atomic uint32_t corruption_count;     /* errors that corrupt metrics, since capture started */
    _Atomic uint32_t last_corrupting_code; /* a pclk_diag */
} pclk_diags;

/* Resets the counts, so that each diagnostic is logged again. */
void pclk_diags_reset(pclk_diags *diags, pclk_log_fn log, void *log_user);

/* `detail` follows the diagnostic's text in the message, and may be NULL. */
void pclk_diag_report(pclk_diags *diags, pclk_diag code, const char *detail);

const char *pclk_diag_get_text(pclk_diag code);
/* Returns the enumerator's suffix, such as "NODES_FULL". */
const char *pclk_diag_get_name(pclk_diag code);

#endif
