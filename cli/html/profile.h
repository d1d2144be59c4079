/* The stack samples of a run, for the page's flame graph. */
#ifndef PCLK_CLI_HTML_PROFILE_H
#define PCLK_CLI_HTML_PROFILE_H

#include "analysis/profile_summary.h"
#include "export/json.h"

/* Adds "profile" to the open object, without the rarest calls and functions. */
void html_profile_write(const pclk_profile_summary *profile, pclk_json *json);

#endif
