/* Formats validation results as a table or as JSON. */
#ifndef PCLK_CLI_VALIDATE_OUTPUT_H
#define PCLK_CLI_VALIDATE_OUTPUT_H

#include "cli/validate/validation_result.h"
#include "export/summary_text.h"

void write_result_table(pclk_text *text, const validation_result *result,
                        const pclk_text_style *style);
/* Writes the last line: the overall outcome, and every check that was not tested. */
void write_conclusion(pclk_text *text, const validation_result *results, size_t count,
                      check_outcome overall, const pclk_text_style *style);

void write_results_json(pclk_text *text, const validation_result *results, size_t count,
                        check_outcome overall);

#endif
