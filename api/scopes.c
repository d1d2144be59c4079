/* The public calls that any thread makes many times a frame, and the thread-local slot that they
 * use. */
#include "api/instance.h"
#include "cpu/calls.h"
#include "session/capture.h"

constexpr int OVERHEAD_BATCH_COUNT = 8;
constexpr int OVERHEAD_SCOPE_COUNT = 4096;

/* All zeros, so the fast paths reject it without a NULL check. */
static pclk_thread null_thread;
PCLK_THREAD_LOCAL pclk_thread *pclk_current_thread = &null_thread;
/* One character longer than a track's name, so that pclk_thread_rename detects truncation. */
static PCLK_THREAD_LOCAL char current_thread_name[sizeof((pclk_thread_track *)0)->name + 4];

pclk_thread *pclk_instance_find_thread(void)
{
    return pclk_current_thread == &null_thread ? nullptr : pclk_current_thread;
}

void pclk_instance_release_thread(void *thread)
{
    pclk_thread *opener = thread;
    atomic_compare_exchange_strong(&pclk_process.frames.frame_thread, &opener, nullptr);
    pclk_current_thread = &null_thread;
    pclk_threads_release(&pclk_process.threads, thread);
}

pclk_thread *pclk_instance_claim_thread(void)
{
    const uint32_t epoch = pclk_get_epoch();
    pclk_thread *thread = pclk_current_thread;
    if (epoch == 0)
        return nullptr;
    if (thread->epoch == epoch)
        return thread;
    const bool is_new = thread == &null_thread;
    if (is_new && !(thread = pclk_threads_claim(&pclk_process.threads)))
        return nullptr;
    pclk_thread_restart(&pclk_process.threads, thread, epoch, current_thread_name);
    pclk_current_thread = thread;
    /* Last, since it may allocate, and the game's allocator may call back in. */
    if (is_new)
        pclk_exit_hook_arm(&pclk_process.thread_exit_hook, thread);
    return thread;
}

void pclk_thread_name(const char *name)
{
    pclk_copy_text(current_thread_name, sizeof current_thread_name, name ? name : "");
    if (pclk_current_thread != &null_thread)
        pclk_thread_rename(&pclk_process.threads, pclk_current_thread, current_thread_name);
    else
        pclk_instance_claim_thread(); /* the thread monitor reads the name from the slot */
}

static uint32_t load_epoch_relaxed(void)
{
    return __atomic_load_n(&pclk_capture_epoch_, __ATOMIC_RELAXED);
}

static uint32_t load_site_cache(const pclk_site *site)
{
    return __atomic_load_n(&site->cached, __ATOMIC_ACQUIRE);
}

/* A scope's site caches its first node in the low 16 bits and this value in the high 16, so that an
 * unused site matches no parent. The cache is written once, to avoid contention between threads. */
static uint32_t encode_site_parent(pclk_node_id parent)
{
    return parent + 1U;
}

/* Returns the scope's node, or 0. */
static pclk_node_id begin_scope(pclk_thread *thread, pclk_name_id name, uintptr_t stack_address)
{
    pclk_fibers_discard_moved_scopes(thread);
    pclk_call_stack *stack = &thread->scopes;
    const pclk_node_id node =
        pclk_call_has_capacity(stack)
            ? pclk_node_intern_by_id(&pclk_process.nodes, PCLK_NODE_SCOPE, stack->top->node, name)
            : 0;
    pclk_call_begin(&pclk_process.threads, thread, stack, node, &pclk_scope_token, stack_address);
    return node;
}

PCLK_NOINLINE static void begin_scope_slow_path(pclk_site *site, uintptr_t stack_address)
{
    pclk_nodes *nodes = &pclk_process.nodes;
    pclk_thread *thread = pclk_instance_claim_thread();
    if (!thread)
        return;
    const pclk_node_id cached_node = (pclk_node_id)load_site_cache(site);
    const pclk_node_id node =
        begin_scope(thread,
                    cached_node ? pclk_node_get_name_id(nodes, cached_node)
                                : pclk_name_intern(nodes, site->name, PCLK_MAX_NAME_LENGTH + 1),
                    stack_address);
    if (node && !cached_node)
        __atomic_store_n(&site->cached,
                         encode_site_parent(pclk_node_get_parent(nodes, node)) << 16 | node,
                         __ATOMIC_RELEASE);
}

static inline bool try_begin_scope(const pclk_site *site, uintptr_t stack_address)
{
    const pclk_nodes *nodes = &pclk_process.nodes;
    pclk_call_stack *stack = &pclk_current_thread->scopes;
    const uint32_t cached = load_site_cache(site);
    if (!pclk_call_can_begin_fast(stack, load_epoch_relaxed()))
        return false;
    const pclk_node_id cached_node = (pclk_node_id)cached, parent = stack->top->node;
    pclk_call_set_stack_address(stack->top + 1, stack_address);
    if (PCLK_UNLIKELY(cached >> 16 != encode_site_parent(parent)))
        return pclk_call_try_begin(
            nodes, stack,
            pclk_node_make_key(PCLK_NODE_SCOPE, parent, pclk_node_get_name_id(nodes, cached_node)),
            &pclk_scope_token);
    pclk_call_begin_fast(stack, cached_node, &pclk_scope_token);
    return true;
}

PCLK_CACHE_ALIGNED void pclk_scope_begin(pclk_site *site)
{
    const uintptr_t stack_address = PCLK_GET_STACK_ADDRESS();
    if (!try_begin_scope(site, stack_address))
        begin_scope_slow_path(site, stack_address);
}

void pclk_scope_begin_named(const char *name)
{
    pclk_thread *thread = pclk_instance_claim_thread();
    if (thread)
        begin_scope(thread, pclk_name_intern(&pclk_process.nodes, name, PCLK_MAX_NAME_LENGTH + 1),
                    PCLK_GET_STACK_ADDRESS());
}

PCLK_NOINLINE static void end_scope_slow_path(uintptr_t stack_address)
{
    pclk_thread *thread = pclk_instance_claim_thread();
    if (thread && !pclk_fibers_detect_moved_scope(&pclk_process.threads, thread, stack_address))
        pclk_scope_close(&pclk_process.threads, thread, &pclk_scope_token);
}

PCLK_CACHE_ALIGNED void pclk_scope_end(void)
{
    pclk_thread *thread = pclk_current_thread;
    const uintptr_t stack_address = PCLK_GET_STACK_ADDRESS();
    if (!pclk_call_try_end(thread, &thread->scopes, load_epoch_relaxed(), &pclk_scope_token,
                           stack_address))
        end_scope_slow_path(stack_address);
}

double pclk_instance_measure_scope_overhead_ns(void)
{
    pclk_thread *saved_thread = pclk_current_thread, *scratch_thread = pclk_thread_create_scratch();
    if (!scratch_thread)
        return 0;
    pclk_thread_restart(&pclk_process.threads, scratch_thread, pclk_get_epoch(), "");
    pclk_current_thread = scratch_thread;
    /* The fastest batch is the one with the fewest interruptions. */
    int64_t min_batch_ns = INT64_MAX;
    for (int batch = 0; batch < OVERHEAD_BATCH_COUNT; batch++) {
        const int64_t begin_ns = pclk_clock_read_ns(&pclk_process.clock);
        for (int i = 0; i < OVERHEAD_SCOPE_COUNT / OVERHEAD_BATCH_COUNT; i++) {
            PCLK_SCOPE_BEGIN("(overhead)");
            PCLK_SCOPE_END();
        }
        const int64_t ns = pclk_clock_read_ns(&pclk_process.clock) - begin_ns;
        min_batch_ns = PCLK_MIN(min_batch_ns, ns);
    }
    pclk_current_thread = saved_thread;
    pclk_thread_destroy_scratch(scratch_thread);
    return (double)min_batch_ns * OVERHEAD_BATCH_COUNT / OVERHEAD_SCOPE_COUNT;
}

PCLK_NOINLINE static void enter_function_slow_path(const void *function)
{
    pclk_thread *thread = pclk_instance_claim_thread();
    if (!thread)
        return;
    pclk_call_stack *stack = &thread->functions;
    const pclk_node_id node =
        pclk_call_has_capacity(stack)
            ? pclk_node_intern_function(&pclk_process.nodes, stack->top->node, function)
            : 0;
    pclk_call_begin(&pclk_process.threads, thread, stack, node, function, PCLK_NO_STACK_ADDRESS);
}

void pclk_function_enter(const void *function)
{
    pclk_call_stack *stack = &pclk_current_thread->functions;
    if (!pclk_call_can_begin_fast(stack, load_epoch_relaxed()) ||
        !pclk_call_try_begin(&pclk_process.nodes, stack,
                             pclk_function_make_key(stack->top->node, function), function))
        enter_function_slow_path(function);
}

/* Never a fault: a function may have been entered before capture began, or left by longjmp. */
PCLK_NOINLINE static void exit_function_slow_path(const void *function)
{
    pclk_thread *thread = pclk_instance_claim_thread();
    if (thread)
        pclk_call_end(&pclk_process.threads, thread, &thread->functions, function);
}

void pclk_function_exit(const void *function)
{
    pclk_thread *thread = pclk_current_thread;
    if (!pclk_call_try_end(thread, &thread->functions, load_epoch_relaxed(), function,
                           PCLK_NO_STACK_ADDRESS))
        exit_function_slow_path(function);
}

void pclk_set_symbolizer(pclk_symbolizer symbolizer)
{
    pclk_instance_get_nodes()->symbolizer = symbolizer;
}

/* Returns the counter's node, or 0. */
static pclk_node_id count_by_name(const char *name, int64_t amount)
{
    pclk_thread *thread = pclk_instance_claim_thread();
    if (!thread)
        return 0;
    const pclk_node_id node = pclk_node_intern_path(&pclk_process.nodes, PCLK_NODE_COUNTER, name);
    if (node)
        pclk_thread_add(thread, node, amount);
    return node;
}

void pclk_count(const char *name, int64_t amount)
{
    count_by_name(name, amount);
}

PCLK_NOINLINE static void count_slow_path(pclk_site *site, int64_t amount)
{
    const pclk_node_id node = count_by_name(site->name, amount);
    if (node)
        __atomic_store_n(&site->cached, node, __ATOMIC_RELEASE);
}

PCLK_CACHE_ALIGNED void pclk_count_at(pclk_site *site, int64_t amount)
{
    if (!pclk_thread_try_add(pclk_current_thread, (pclk_node_id)load_site_cache(site), amount))
        count_slow_path(site, amount);
}

void pclk_gauge(const char *name, int64_t value)
{
    pclk_gauges_set(&pclk_process.gauges, pclk_instance_get_nodes(), name, value);
}

void pclk_track_alloc(size_t bytes)
{
    pclk_gauges_add_heap_bytes(&pclk_process.gauges, (int64_t)bytes);
    PCLK_COUNT("bytes allocated", bytes);
}

void pclk_track_free(size_t bytes)
{
    pclk_gauges_add_heap_bytes(&pclk_process.gauges, -(int64_t)bytes);
    PCLK_COUNT("bytes freed", bytes);
}

pclk_plugin pclk_plugin_register(const char *name, const char *kind)
{
    pclk_nodes *nodes = pclk_instance_get_nodes();
    const pclk_node_id parent =
        pclk_node_intern(nodes, PCLK_NODE_PLUGIN_KIND, 0, kind && kind[0] ? kind : "plugin");
    return parent ? pclk_node_intern(nodes, PCLK_NODE_PLUGIN, parent, name) : 0;
}

void pclk_plugin_begin(pclk_plugin plugin)
{
    if (plugin && plugin == pclk_process.frame_source)
        pclk_frame_begin();
    pclk_thread *thread = pclk_instance_claim_thread();
    if (thread && pclk_validate_handle(plugin, PCLK_NODE_PLUGIN))
        pclk_plugin_open(&pclk_process.threads, thread, plugin);
}

void pclk_plugin_end(pclk_plugin plugin)
{
    if (!pclk_get_epoch() || !pclk_validate_handle(plugin, PCLK_NODE_PLUGIN))
        return;
    pclk_thread *thread = pclk_instance_claim_thread();
    if (thread)
        pclk_scope_close(&pclk_process.threads, thread, &pclk_process.nodes.nodes[plugin]);
    if (plugin == pclk_process.frame_source)
        pclk_frame_end();
}

void pclk_plugin_set_frame_source(pclk_plugin plugin)
{
    if (!plugin || pclk_validate_handle(plugin, PCLK_NODE_PLUGIN))
        pclk_process.frame_source = plugin;
}

PCLK_PRINTF(2, 0) static void add_note(bool is_event, const char *format, va_list args)
{
    if (!pclk_get_epoch() || !format ||
        (is_event && !pclk_default_session.is_writing[PCLK_OUTPUT_EVENT_LOG]))
        return;
    const uint64_t serial = pclk_process.frames.open_serial;
    const pclk_capture_position now = pclk_session_get_time(&pclk_default_session);
    pclk_note_record note = {.frame = now.frames_begun - (serial && now.frames_begun),
                             .at_ns = now.ns,
                             .is_event = is_event};
    char text[sizeof note.text + 4]; /* longer, to detect a split UTF-8 sequence */
    pclk_vformat(text, sizeof text, format, args);
    if (!pclk_copy_text(note.text, sizeof note.text, text))
        pclk_diag_report(&pclk_process_diags, PCLK_DIAG_TEXT_TRUNCATED,
                         "a note exceeds the maximum of 111 bytes");
    if (!pclk_notes_add(&pclk_process.notes, serial, &note))
        pclk_diag_report(&pclk_process_diags, PCLK_DIAG_NOTE_LOST, nullptr);
}

void(pclk_note)(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_note(false, format, args);
    va_end(args);
}

void(pclk_event)(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    add_note(true, format, args);
    va_end(args);
}
