/* passclock: where did this frame's time go, and what limits it?
 *
 * This header has set-up, frames, phases and commands, and includes scopes.h and query.h. GPU
 * passes are in gl.h and vulkan.h. Every call is safe before pclk_init and after
 * pclk_shutdown. Names are copied. Unless a comment says otherwise, a call may come from any thread
 * and never allocates, waits or does I/O. */
#ifndef PASSCLOCK_PASSCLOCK_H
#define PASSCLOCK_PASSCLOCK_H

#include <passclock/base.h>
#include <passclock/diagnostics.h>
#include <passclock/query.h>
#include <passclock/scopes.h>

PCLK_DECLS_BEGIN

/* Replaces the system's clocks, for replays and tests. Both count nanoseconds and are called from
 * any thread. */
typedef struct pclk_time_source {
    int64_t (*now_ns)(void *user);
    int64_t (*thread_cpu_ns)(void *user); /* NULL: CPU busy is unmeasured */
    void *user;
} pclk_time_source;

/* Zero selects the default of each field. */
typedef struct pclk_desc {
    const char *app;          /* NULL: the program's file name */
    uint32_t history_frames;  /* frames in the ring. 0: 1,024; at most 1,048,576 */
    uint32_t history_samples; /* mean capacity per frame for phases, passes, scopes and
                                 counters. 0: 48; at most 16,384. When frames hold more, the oldest
                                 keep only their frame, CPU and GPU times. */
    uint32_t timeline_events; /* recent scope calls kept per thread for hitches and traces.
                                 0: 8,192; at most 1,048,576. The process's first init decides. */
    pclk_log_fn log;          /* NULL: a line on stderr */
    void *log_user;
    pclk_time_source time; /* now_ns NULL: the system's clocks */
} pclk_desc;

/* Makes all allocations up front, then runs the commands in the PASSCLOCK environment variable.
 * A later session's commands write sibling files. Capture stays off until a command starts it.
 * `desc` may be NULL. */
PCLK_API pclk_status pclk_init(const pclk_desc *desc) PCLK_STUB(PCLK_OK);

/* Stops capture, writes pending output (autodump, recording, log) and frees the history. Runs by
 * itself at exit. Handles stay valid for a later pclk_init. Blocks until the files are written. */
PCLK_API void pclk_shutdown(void) PCLK_STUB();

/* Runs commands, separated by semicolons, and stops at the first that fails; "help" lists them.
 * The reply is truncated to fit and always terminated; `reply` may be NULL. May allocate and write
 * files, but never makes the frame thread wait when called from another. */
#ifdef PCLK_DISABLE
static inline pclk_status pclk_command(const char *commands, char *reply, size_t reply_size)
{
    if (reply && reply_size)
        reply[0] = '\0';
    return PCLK_ERROR_UNSUPPORTED;
}
#else
PCLK_API pclk_status pclk_command(const char *commands, char *reply, size_t reply_size);
#endif

/* A frame runs from one begin to the next, so a sleep after the end is part of it, as waiting.
 * The thread that begins a frame is the frame thread. */
PCLK_API void pclk_frame_begin(void) PCLK_STUB();
PCLK_API void pclk_frame_end(void) PCLK_STUB();

/* Labels this frame (the next, after pclk_frame_end) and those that follow. Each tag gets its own
 * summary. NULL or "" removes the label. */
PCLK_API void pclk_tag(const char *name) PCLK_STUB();

typedef uint16_t pclk_phase;
enum {
    PCLK_PHASE_SCENE = 1,   /* building and submitting the frame */
    PCLK_PHASE_PRESENT = 2, /* swap, present, acquire, and waiting for a frame's fence */
    PCLK_PHASE_WAIT = 3     /* the game pacing itself; never CPU busy, even if it spins */
};

/* The same name gives the same phase, also before pclk_init. 0 when the node table is full. */
PCLK_API pclk_phase pclk_phase_register(const char *name) PCLK_STUB(0);

/* Phases nest and repeat, and are summed within the frame. Threads: the frame thread. */
PCLK_API void pclk_phase_begin(pclk_phase phase) PCLK_STUB();
PCLK_API void pclk_phase_end(pclk_phase phase) PCLK_STUB();
#define pclk_phase_begin(phase) (PCLK_TIMING_IS_ON_() ? (pclk_phase_begin)(phase) : (void)0)
#define pclk_phase_end(phase) (PCLK_TIMING_IS_ON_() ? (pclk_phase_end)(phase) : (void)0)

typedef enum pclk_present_mode {
    PCLK_PRESENT_UNKNOWN = 0,
    PCLK_PRESENT_IMMEDIATE,
    PCLK_PRESENT_MAILBOX,
    PCLK_PRESENT_VSYNC,
    PCLK_PRESENT_ADAPTIVE /* vsync, but a late frame tears */
} pclk_present_mode;

/* The conditions that frames run under. They make the verdict more precise, and a change starts a
 * new segment, which is summarised apart. What the game states here overrides what the GL, Vulkan
 * and SDL2 helpers detect. A rate of 0 means no cap, or an unknown refresh rate. */
PCLK_API void pclk_set_frame_cap(double hz) PCLK_STUB();
PCLK_API void pclk_set_present_mode(pclk_present_mode mode, double refresh_hz) PCLK_STUB();
PCLK_API void pclk_set_resolution(int width, int height) PCLK_STUB();

/* For window-toolkit integrations such as sdl2.h. The GL timer calls `probe` a few times a second
 * with the game's context current; it sets the values that it can determine. NULL removes it. */
typedef void (*pclk_display_probe)(pclk_present_mode *mode, double *refresh_hz);
PCLK_API void pclk_set_display_probe(pclk_display_probe probe) PCLK_STUB();

enum {
    PCLK_KEY_SHIFT = 1,
    PCLK_KEY_CTRL = 2,
    PCLK_KEY_ALT = 4
};

/* Reports a key press (not a repeat) by name, such as "F8" or "P", in any case. Runs the command
 * bound to it, as pclk_command would, and returns whether there was one. It does not wait for
 * another thread's command: recording is then toggled once that has finished. */
PCLK_API bool pclk_key_pressed(const char *key, unsigned modifiers) PCLK_STUB(false);

PCLK_DECLS_END

#endif
