#include "session/outputs.h"

#include "session/capture.h"
#include "session/snapshot.h"

#include <errno.h>

constexpr int64_t COMMAND_WRITE_TIMEOUT_NS = 50000000;
constexpr int64_t SHUTDOWN_WRITE_TIMEOUT_NS = 3000000000;

/* `error` is 0, an errno value or a pclk_output_conflict. */
static pclk_status report_write_result(const char *path, int error, pclk_text *message)
{
    if (!error)
        return PCLK_OK;
    pclk_text_add(message, "cannot write ");
    pclk_text_add_escaped(message, path[0] ? path : "the output", 0);
    pclk_text_printf(message, ": %s\n",
                     error == ENOMEM ? "out of memory or threads"
                                     : pclk_output_file_describe_error(error));
    return error == ENOMEM ? PCLK_ERROR_RESOURCES : PCLK_ERROR_IO;
}

void pclk_session_log_message(const pclk_session *session, pclk_diag code, pclk_text *message)
{
    char line[448];
    pclk_copy_text(line, sizeof line, pclk_get_message_string(message));
    line[strcspn(line, "\n")] = '\0';
    pclk_diag_report(session->host.diags, code, line);
    pclk_text_free(message);
}

static bool needs_new_file(const pclk_output_desc *desc)
{
    return !desc->path[0] || (desc->keeps_existing_file && pclk_file_is_regular(desc->path));
}

static int create_new_file(char path[PCLK_MAX_PATH], const char *default_name)
{
    if (path[0])
        return pclk_output_file_create_unique(path);
    pclk_copy_text(path, PCLK_MAX_PATH, default_name);
    return pclk_output_file_create_numbered(path, 1);
}

/* --- Dumps --- */

static int save_dump(pclk_output_desc *desc, const pclk_text *text)
{
    const bool is_new_file = needs_new_file(desc);
    int error = is_new_file ? create_new_file(desc->path, "passclock.txt") : 0;
    if (error)
        return error;
    error = pclk_output_file_save_bytes(desc->path, text->bytes, text->length);
    if (error && is_new_file)
        pclk_file_remove(desc->path);
    return error;
}

pclk_status pclk_session_write_dump(pclk_session *session, pclk_output_desc *desc,
                                    pclk_text *message)
{
    pclk_text text = {};
    pclk_summary *summary = pclk_session_summarise(session, &(pclk_snapshot_desc){.dump = &text});
    const int error = !summary || text.failed ? ENOMEM : save_dump(desc, &text);
    pclk_summary_destroy(summary);
    pclk_text_free(&text);
    return report_write_result(desc->path, error, message);
}

/* Leaves the file unchanged. */
static int check_writable(const char *path)
{
    if (pclk_file_is_regular(path))
        return pclk_output_file_check(path, PCLK_WRITE_DOCUMENT);
    pclk_file file;
    int error = pclk_file_create(&file, path, PCLK_FILE_NEW);
    const bool was_created = error == 0;
    if (error == EEXIST)
        error = pclk_file_create(&file, path, PCLK_FILE_APPEND);
    if (error == 0)
        pclk_file_close(file);
    if (was_created)
        pclk_file_remove(path);
    return error;
}

pclk_status pclk_session_set_autodump(pclk_session *session, const pclk_output_desc *desc,
                                      pclk_text *message)
{
    pclk_output_desc autodump = *desc;
    int error = 0;
    if (desc->path[0] &&
        ((error = pclk_path_make_absolute(desc->path, autodump.path, PCLK_MAX_PATH)) ||
         (error = check_writable(autodump.path))))
        return report_write_result(desc->path, error, message);
    session->autodump = autodump;
    session->has_autodump = true;
    return PCLK_OK;
}

/* --- Recordings and logs --- */

static pclk_stream *exchange_stream(pclk_session *session, pclk_output output, pclk_stream *stream)
{
    pclk_history *history = pclk_session_lock_history(session);
    pclk_stream *previous =
        pclk_history_set_output(history, output, stream, pclk_session_get_time(session));
    pclk_mutex_unlock(&history->lock);
    session->is_writing[output] = stream != nullptr;
    return previous;
}

static int open_file(pclk_output_file *file, pclk_output_desc *desc, bool is_log)
{
    /* Logs append, so that both can share a file and an earlier log is preserved. */
    if (is_log)
        return desc->path[0] ? pclk_output_file_open(file, desc->path, PCLK_WRITE_APPEND)
                             : pclk_file_open_stderr(&file->file);
    const int error = needs_new_file(desc) ? create_new_file(desc->path, "passclock.jsonl") : 0;
    return error ? error : pclk_output_file_open(file, desc->path, PCLK_WRITE_CAPTURE);
}

pclk_status pclk_session_start_output(pclk_session *session, pclk_output output,
                                      pclk_output_desc *desc, pclk_text *message)
{
    const bool is_log = output == PCLK_OUTPUT_FRAME_LOG || output == PCLK_OUTPUT_EVENT_LOG;
    pclk_stream_desc stream_desc = {.is_log = is_log,
                                    .logs_idle_frames = desc->logs_idle_frames,
                                    .output.path = "standard error",
                                    .thread_name = output == PCLK_OUTPUT_SESSION_RECORDING
                                                       ? "passclock-run"
                                                       : "passclock-write",
                                    .nodes = session->host.nodes,
                                    .diags = session->host.diags,
                                    .get_info = pclk_session_get_info,
                                    .session = session,
                                    .on_closed = desc->on_closed};
    const int error = open_file(&stream_desc.output, desc, is_log);
    if (error)
        return report_write_result(desc->path, error, message);
    memcpy(desc->path, stream_desc.output.path, sizeof desc->path);
    pclk_session_stop_output(session, output, true, message);
    pclk_stream *stream = pclk_stream_start(&stream_desc);
    if (!stream)
        return report_write_result(desc->path, ENOMEM, message);
    exchange_stream(session, output, stream);

    pclk_mutex_lock(&session->control_lock);
    /* A recording does not start a capture that waits for its trigger range. */
    const bool starts_capture =
        !pclk_session_is_capturing(session) && (is_log || !session->trigger_range[0]);
    if (starts_capture)
        pclk_session_start_capture(session);
    session->capture_ends_with_recording = starts_capture && output == PCLK_OUTPUT_RECORDING;
    pclk_mutex_unlock(&session->control_lock);
    return PCLK_OK;
}

pclk_status pclk_session_stop_output(pclk_session *session, pclk_output output, bool should_wait,
                                     pclk_text *message)
{
    if (!session->is_writing[output])
        return PCLK_OK;
    if (output == PCLK_OUTPUT_RECORDING) {
        pclk_mutex_lock(&session->control_lock);
        if (session->capture_ends_with_recording)
            pclk_session_stop_capture(session, PCLK_BOUNDARY_STOP);
        session->capture_ends_with_recording = session->recording_ends_with_trace = false;
        pclk_mutex_unlock(&session->control_lock);
    }
    pclk_stream *stream = exchange_stream(session, output, nullptr);
    pclk_stream_finish(stream, &session->closing_streams);
    bool has_succeeded = true;
    if (message) {
        const int64_t timeout_ns = should_wait ? COMMAND_WRITE_TIMEOUT_NS : 0;
        pclk_text_add(message, pclk_stream_wait_until_closed(stream, timeout_ns)
                                   ? "wrote "
                                   : "still writing ");
        has_succeeded = pclk_stream_write_status(stream, message);
    }
    pclk_stream_free_closed(&session->closing_streams, 0);
    return has_succeeded ? PCLK_OK : PCLK_ERROR_IO;
}

void pclk_session_start_trace(pclk_session *session, uint64_t frame_count)
{
    pclk_history *history = pclk_session_lock_history(session);
    const uint64_t next_frame = session->host.frames->frame_count;
    const bool is_tracing = history->trace_end > history->stored_frame_count;
    history->trace_begin = is_tracing ? PCLK_MIN(history->trace_begin, next_frame) : next_frame;
    history->trace_end = next_frame + frame_count;
    pclk_mutex_unlock(&history->lock);
}

void pclk_session_poll_outputs(pclk_session *session)
{
    pclk_stream_free_closed(&session->closing_streams, 0);
    if (!session->recording_ends_with_trace)
        return;
    pclk_history *history = session->history;
    pclk_mutex_lock(&history->lock);
    const bool is_trace_complete = history->stored_frame_count >= history->trace_end;
    pclk_mutex_unlock(&history->lock);
    if (is_trace_complete)
        pclk_session_stop_output(session, PCLK_OUTPUT_RECORDING, false, nullptr);
}

void pclk_session_close_outputs(pclk_session *session)
{
    pclk_text message = {};
    if (session->has_autodump &&
        pclk_session_write_dump(session, &session->autodump, &message) != PCLK_OK)
        pclk_session_log_message(session, PCLK_DIAG_WRITE_FAILED, &message);
    session->has_autodump = false;
    /* Flushes even with no open output, so that no frame or note remains for the next session. */
    pclk_mutex_unlock(&pclk_session_lock_history(session)->lock);
    for (pclk_output output = 0; output < PCLK_OUTPUT_COUNT; output++)
        pclk_session_stop_output(session, output, false, nullptr);
    pclk_stream_free_closed(&session->closing_streams, SHUTDOWN_WRITE_TIMEOUT_NS);
    session->closing_streams = nullptr;
}
