/* Describes the result and the findings of the regression gate. */
#ifndef PCLK_EXPORT_COMPARE_FINDINGS_H
#define PCLK_EXPORT_COMPARE_FINDINGS_H

#include "analysis/compare_gate.h"
#include "util/string_buffer.h"

/* "pass", "regression" or "inconclusive". */
const char *pclk_get_gate_result_key(pclk_gate_result result);
/* "incomplete run", "wide interval" and so on. */
const char *pclk_get_finding_key(pclk_finding_kind kind);

/* Appends a description of gate->findings[index]. Names in it are not yet escaped. */
void pclk_describe_finding(pclk_text *text, const pclk_comparison *comparison,
                           const pclk_gate *gate, size_t index);

/* Appends up to `max_count` of the side's stutters, longest first, separated by semicolons. */
void pclk_describe_stutters(pclk_text *text, const pclk_segment_list *side, size_t max_count);

#endif
