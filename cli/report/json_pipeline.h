/* Parses batches of JSON lines on worker threads. The callback receives them in order, on the
 * calling thread. */
#ifndef PCLK_CLI_REPORT_JSON_PIPELINE_H
#define PCLK_CLI_REPORT_JSON_PIPELINE_H

#include "cli/report/json_line.h"

/* The batch size at which synchronisation is cheap and the values still fit in a core's cache. */
constexpr size_t JSON_BATCH_BYTES = 128 << 10;

typedef struct json_pipeline json_pipeline;

/* Receives the results of json_line_parse. Must return false if `error` is not NULL. */
typedef bool json_batch_callback(void *user, const json_value *lines, const char *error);

/* NULL when out of memory. */
json_pipeline *json_pipeline_create(json_batch_callback *on_batch, void *user);
void json_pipeline_destroy(json_pipeline *pipeline);

/* Both return false if the callback did; then the pipeline can only be destroyed. `text` holds
 * whole lines, and need not outlive the call. */

/* May pass `text` to the callback in a later call. */
bool json_pipeline_submit(json_pipeline *pipeline, json_string text);
/* Passes all submitted batches to the callback, and then `text`. */
bool json_pipeline_flush(json_pipeline *pipeline, json_string text);

#endif
