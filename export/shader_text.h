/* The shader tables of the text views. */
#ifndef PCLK_EXPORT_SHADER_TEXT_H
#define PCLK_EXPORT_SHADER_TEXT_H

#include "analysis/summary.h"
#include "export/text_style.h"

/* Writes the rows by pass, the totals of the shaders that run in several passes, and how much
 * detailing changed each pass. */
void pclk_write_shader_tables(pclk_text *text, const pclk_shader_summary *shaders,
                              const pclk_text_style *style);

/* Writes one line that suggests --shaders if one pass has over half of the GPU's time and shaders
 * were not timed, or that says why they are unmeasured. Otherwise writes nothing. */
void pclk_write_shader_hint(pclk_text *text, const pclk_summary *summary,
                            const pclk_text_style *style);

/* "window 4.10 ms with shader timestamps, 4.00 ms without (+2%)"; the name is not escaped. */
const char *pclk_format_detailed_pass(const pclk_detailed_pass *pass, char *buffer, size_t size);

#endif
