/* A game may link an older release, whose table of entry points lacks the newer typed functions.
 * These call the typed function where it exists, and otherwise the equivalent console command,
 * which is all that such a release offers. */
#ifndef PCLK_INJECT_OLDER_VERSIONS_H
#define PCLK_INJECT_OLDER_VERSIONS_H

#include "api/entry_points.h"

static inline bool inject_has_session(const pclk_entry_points *library)
{
    return library->has_session ? library->has_session()
                                : library->run_commands("", nullptr, 0) != PCLK_ERROR_STATE;
}

static inline void inject_start_capture(const pclk_entry_points *library)
{
    if (library->start_capture)
        library->start_capture();
    else
        library->run_commands("start", nullptr, 0);
}

/* Replaces start_session_recording in version 1, which never reports how a recording ended. */
static inline pclk_status inject_start_version_1_recording(const pclk_entry_points *library,
                                                           const char *path, char *reply,
                                                           size_t reply_size)
{
    char command[2 * PCLK_MAX_PATH + 16] = "record \"";
    char *end = command + strlen(command);
    for (const char *cursor = path; *cursor; *end++ = *cursor++) {
        if (*cursor == '"')
            *end++ = '"';
    }
    *end = '"';
    return library->run_commands(command, reply, reply_size);
}

#endif
