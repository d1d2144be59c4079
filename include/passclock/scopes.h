/* Why a frame was slow: scopes, counters, gauges, plugin slots, ranges and notes.
 *
 * Names are copied and truncated to 255 bytes. Unless a comment says otherwise, a call may come
 * from any thread and never allocates, waits or does I/O. */
#ifndef PASSCLOCK_SCOPES_H
#define PASSCLOCK_SCOPES_H

#include <passclock/base.h>

PCLK_DECLS_BEGIN

/* One per call site, made by the macros below, so that a name is looked up once. */
typedef struct pclk_site {
    const char *name;
    uint32_t cached; /* private to the library; initially 0 */
} pclk_site;

PCLK_HOT_API_ void pclk_scope_begin(pclk_site *site) PCLK_STUB();
PCLK_HOT_API_ void pclk_count_at(pclk_site *site, int64_t amount) PCLK_STUB();

/* For names made at run time; each call hashes the name. */
PCLK_API void pclk_scope_begin_named(const char *name) PCLK_STUB();
PCLK_API void pclk_count(const char *name, int64_t amount) PCLK_STUB();

/* Ends the thread's innermost scope. Its time is attributed to the frame in which it ends. A
 * scope whose fiber has moved to another thread is counted as a fault instead. */
PCLK_HOT_API_ void pclk_scope_end(void) PCLK_STUB();

/* Sets a value that persists until it is set again. It looks up `name` even while capture is off,
 * so that a later capture has the value. */
PCLK_API void pclk_gauge(const char *name, int64_t value) PCLK_STUB();

/* Call from the game's allocator. They feed the counters "bytes allocated" and "bytes freed" and
 * the gauges "heap" and "heap peak", which count all bytes reported. A later capture needs that
 * total, so each call makes an atomic addition even while capture is off. */
PCLK_API void pclk_track_alloc(size_t bytes) PCLK_STUB();
PCLK_API void pclk_track_free(size_t bytes) PCLK_STUB();

/* Names the calling thread, before its first scope. Names that differ only in a trailing number,
 * such as "worker 1" and "worker 2", share one tree of scopes. */
PCLK_API void pclk_thread_name(const char *name) PCLK_STUB();

typedef uint16_t pclk_plugin;

/* A slot for a mod or plugin, such as ("weather", "script"). The same pair gives the same slot,
 * which outlives the plugin. 0 when the node table is full. */
PCLK_API pclk_plugin pclk_plugin_register(const char *name, const char *kind) PCLK_STUB(0);
PCLK_API void pclk_plugin_begin(pclk_plugin plugin) PCLK_STUB();
PCLK_API void pclk_plugin_end(pclk_plugin plugin) PCLK_STUB();

/* Makes each entry into `plugin` a frame, for a host with no render loop. 0 undoes it. */
PCLK_API void pclk_plugin_set_frame_source(pclk_plugin plugin) PCLK_STUB();

/* A named period with its own totals. Ranges may overlap and need no frames. Like the `range`
 * command, these allocate and may wait for another command. */
PCLK_API pclk_status pclk_range_begin(const char *name) PCLK_STUB(PCLK_OK);
PCLK_API pclk_status pclk_range_end(const char *name) PCLK_STUB(PCLK_OK);

/* pclk_note names a cause, for the frame log, hitches and recordings. pclk_event names the input
 * that asked for the work, and is kept only under `log events`. Both are truncated to 111 bytes,
 * and their arguments are not evaluated while capture is off. */
PCLK_PRINTF(1, 2) PCLK_API void pclk_note(const char *format, ...) PCLK_STUB();
PCLK_PRINTF(1, 2) PCLK_API void pclk_event(const char *format, ...) PCLK_STUB();
#define pclk_note(...) (pclk_is_active() ? (pclk_note)(__VA_ARGS__) : (void)0)
#define pclk_event(...) (pclk_is_active() ? (pclk_event)(__VA_ARGS__) : (void)0)

/* Reports function entries and exits. passclock-functions calls these; a game need not. */
typedef bool (*pclk_symbolizer)(const void *function, char *name, size_t name_size);
PCLK_API void pclk_set_symbolizer(pclk_symbolizer symbolizer) PCLK_STUB();
PCLK_API void pclk_function_enter(const void *function) PCLK_STUB();
PCLK_API void pclk_function_exit(const void *function) PCLK_STUB();

/* Optimises the branch for capture being off. While it is on, the clock read hides the jump. */
#ifdef __GNUC__
#define PCLK_TIMING_IS_ON_() __builtin_expect(pclk_is_active(), 0)
#else
#define PCLK_TIMING_IS_ON_() pclk_is_active()
#endif

static PCLK_INLINE_ bool pclk_block_begin_(pclk_site *site)
{
    if (!PCLK_TIMING_IS_ON_())
        return false;
    pclk_scope_begin(site);
    return true;
}

static PCLK_INLINE_ void pclk_block_end_(const bool *began)
{
    if (*began)
        pclk_scope_end();
}

PCLK_DECLS_END

#define PCLK_JOIN_(a, b) a##b
#define PCLK_LOCAL_(prefix, line) PCLK_JOIN_(prefix, line)

/* `name` is a string literal: "a/b" for a counter adds into "a" too. PCLK_SCOPE ends with its
 * block; it needs C++, or GCC or Clang in C. `amount` is not evaluated while capture is off. */
#ifdef PCLK_DISABLE

#define PCLK_SCOPE_BEGIN(name) ((void)0)
#define PCLK_SCOPE_END() ((void)0)
#define PCLK_SCOPE(name) ((void)0)
#define PCLK_COUNT(name, amount) ((void)sizeof(amount))

#else

#define PCLK_SCOPE_BEGIN(name)                      \
    do {                                            \
        static pclk_site pclk_site_ = {"" name, 0}; \
        if (PCLK_TIMING_IS_ON_())                   \
            pclk_scope_begin(&pclk_site_);          \
    } while (0)

#define PCLK_SCOPE_END() (PCLK_TIMING_IS_ON_() ? pclk_scope_end() : (void)0)

#define PCLK_COUNT(name, amount)                           \
    do {                                                   \
        static pclk_site pclk_site_ = {"" name, 0};        \
        if (pclk_is_active())                              \
            pclk_count_at(&pclk_site_, (int64_t)(amount)); \
    } while (0)

#define PCLK_SCOPE(name)                                               \
    static pclk_site PCLK_LOCAL_(pclk_site_, __LINE__) = {"" name, 0}; \
    PCLK_BLOCK_(PCLK_LOCAL_(pclk_block_, __LINE__), &PCLK_LOCAL_(pclk_site_, __LINE__))

#ifdef __cplusplus
class pclk_block_
{
  public:
    PCLK_INLINE_ explicit pclk_block_(pclk_site *site) : began(pclk_block_begin_(site))
    {
    }
    PCLK_INLINE_ ~pclk_block_()
    {
        pclk_block_end_(&began);
    }
    pclk_block_(const pclk_block_ &) = delete;
    pclk_block_ &operator=(const pclk_block_ &) = delete;

  private:
    const bool began;
};
/* Not const, which would keep it out of a register under GCC. */
#define PCLK_BLOCK_(variable, site) pclk_block_ variable(site)
#else
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is being declared. */
#define PCLK_BLOCK_(variable, site) \
    __attribute__((cleanup(pclk_block_end_), unused)) const bool variable = pclk_block_begin_(site)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif

#endif

#endif
