/* The output formats of a comparison, described in docs/compare.md. */
#ifndef PCLK_EXPORT_COMPARE_H
#define PCLK_EXPORT_COMPARE_H

#include "analysis/compare_gate.h"
#include "export/json.h"
#include "export/summary_text.h"

void pclk_write_comparison(pclk_text *text, const pclk_comparison *comparison,
                           const pclk_gate *gate, const pclk_text_style *style);

/* GitHub-flavoured Markdown. */
void pclk_write_comparison_markdown(pclk_text *text, const pclk_comparison *comparison,
                                    const pclk_gate *gate);

/* Writes one object. */
void pclk_json_comparison(pclk_json *json, const pclk_comparison *comparison,
                          const pclk_gate *gate);

#endif
