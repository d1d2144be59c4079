/* Writes items to a file on a dedicated thread, so that disk I/O never delays a frame. */
#ifndef PCLK_SESSION_STREAM_H
#define PCLK_SESSION_STREAM_H

#include "model/records.h"
#include "os/output_file.h"
#include "util/string_buffer.h"

/* Called on the writer thread, with the file's final path, once the file is closed. */
typedef void (*pclk_stream_closed_fn)(const char *path, bool is_complete);

typedef struct pclk_stream_desc {
    bool is_log, logs_idle_frames; /* a stream that is not a log writes a capture */
    pclk_output_file output;       /* owned by the stream, even if it fails to start */
    const char *thread_name;
    pclk_nodes *nodes;
    pclk_diags *diags;
    struct pclk_session *session;
    void (*get_info)(struct pclk_session *session, pclk_info *info); /* on the writer thread */
    pclk_stream_closed_fn on_closed;                                 /* may be NULL */
} pclk_stream_desc;

typedef struct pclk_stream pclk_stream;

/* NULL when out of memory or threads. */
pclk_stream *pclk_stream_start(const pclk_stream_desc *desc);

/* Never waits: an item that does not fit is dropped and counted. Threads: one at a time. */
void pclk_stream_enqueue(pclk_stream *stream, const pclk_item *item);

/* Appends a line such as "run.jsonl, 600 frames", with any losses. False if a write has failed. */
bool pclk_stream_write_status(const pclk_stream *stream, pclk_text *text);

/* Ends the input and links the stream into `closing_list`. Its thread then closes the file. */
void pclk_stream_finish(pclk_stream *stream, pclk_stream **closing_list);
/* False once one write has taken `timeout_ns`, or the whole wait ten times as long. */
bool pclk_stream_wait_until_closed(const pclk_stream *stream, int64_t timeout_ns);
/* Waits likewise for each stream, frees those that close, and reports a timeout above 0. */
void pclk_stream_free_closed(pclk_stream **closing_list, int64_t timeout_ns);

/* Copies an item's data to `storage`, which has pclk_item_get_size bytes and 8-byte alignment. */
size_t pclk_item_get_size(const pclk_item *item);
pclk_item pclk_item_copy(const pclk_item *item, void *storage);

#endif
