#include "backends/gl/queries.h"

#include "backends/gl/device.h"
#include "backends/gl/rasteriser.h"

#include <stdlib.h>

static const GLenum statistic_targets[PCLK_GPU_STATISTIC_COUNT] = {
    [PCLK_GPU_PRIMITIVES] = GL_PRIMITIVES_SUBMITTED_ARB,
    [PCLK_GPU_FRAGMENT_INVOCATIONS] = GL_FRAGMENT_SHADER_INVOCATIONS_ARB,
    [PCLK_GPU_COMPUTE_INVOCATIONS] = GL_COMPUTE_SHADER_INVOCATIONS_ARB};

/* --- Names --- */

static void generate_names(pclk_gl_queries *queries, GLsizei count, GLuint *names)
{
    const GladGLContext *gl = &queries->context->gl;
    const GLsizei reserved_count = (GLsizei)queries->reserved_name_count;
    GLuint *reserved_names =
        reserved_count ? calloc(queries->reserved_name_count, sizeof *reserved_names) : nullptr;
    if (reserved_names)
        gl->GenQueries(reserved_count, reserved_names);
    gl->GenQueries(count, names);
    if (reserved_names)
        gl->DeleteQueries(reserved_count, reserved_names);
    free(reserved_names);

    for (GLsizei i = 0; i < count; i++) {
        queries->lowest_name = PCLK_MIN(queries->lowest_name, names[i]);
        queries->highest_name = PCLK_MAX(queries->highest_name, names[i]);
    }
}

/* The names stay 0 if the driver returns none, as in a lost context. */
PCLK_COLD static void generate_block(pclk_gl_queries *queries, uint32_t slot)
{
    const uint32_t block = slot / PCLK_GPU_BLOCK_SLOTS;
    const size_t first = (size_t)block * PCLK_GPU_BLOCK_SLOTS;
    generate_names(queries, PCLK_GPU_BLOCK_SLOTS, &queries->names->timestamps[first]);
    queries->block_count = PCLK_MAX(queries->block_count, block + 1);
    if (queries->fence_guard.gl && !queries->fence_guard.spare_query)
        generate_names(queries, 1, &queries->fence_guard.spare_query);
    if (!queries->names->timestamps[slot])
        pclk_gpu_timer_mark_lost(queries->timer);
}

bool pclk_gl_queries_contain_name(const pclk_gl_queries *queries, GLuint name)
{
    if (!name || name < queries->lowest_name || name > queries->highest_name)
        return false;
    for (uint32_t slot = 0; slot < queries->block_count * PCLK_GPU_BLOCK_SLOTS; slot++) {
        if (queries->names->timestamps[slot] == name)
            return true;
        for (int statistic = 0; statistic < PCLK_GPU_STATISTIC_COUNT; statistic++) {
            if (queries->names->statistics[slot][statistic] == name)
                return true;
        }
    }
    return name == queries->fence_guard.spare_query;
}

/* --- Timestamps --- */

static void write_timestamp(void *impl, uint32_t slot)
{
    pclk_gl_queries *queries = impl;
    GLuint *name = &queries->names->timestamps[slot];
    if (queries->fence_guard.gl)
        pclk_gl_fence_guard_prepare_slot(&queries->fence_guard, slot, name);
    if (!*name)
        generate_block(queries, slot);
    if (*name)
        queries->context->gl.QueryCounter(*name, GL_TIMESTAMP);
    /* A tiling driver writes a timestamp inside each tile. The flush puts the timestamp and the
     * work that follows it in separate batches. */
    if (queries->flushes)
        queries->context->gl.Flush();
}

static bool is_available(const GladGLContext *gl, GLuint name)
{
    /* This is the only query parameter that a lost context must still return. */
    GLuint available = GL_TRUE;
    gl->GetQueryObjectuiv(name, GL_QUERY_RESULT_AVAILABLE, &available);
    return available;
}

static bool read_timestamps(void *impl, const pclk_gpu_read *read, uint64_t *ticks)
{
    pclk_gl_queries *queries = impl;
    const GladGLContext *gl = &queries->context->gl;
    const GLuint *names = &queries->names->timestamps[read->first_slot];
    const uint32_t count = read->count;
    if (!names[count - 1])
        return true;
    /* Queries of one type complete in order. */
    if (read->awaited_slot != PCLK_GPU_NO_SLOT &&
        !is_available(gl, queries->names->timestamps[read->awaited_slot]))
        return false;
    for (uint32_t i = 0; i < count; i++)
        gl->GetQueryObjectui64v(names[i], GL_QUERY_RESULT, &ticks[i]);
    if (queries->fence_guard.gl)
        pclk_gl_fence_guard_retire_slots(&queries->fence_guard, read);
    /* A lost context leaves results unwritten. glGetGraphicsResetStatus is not used, because
     * it would clear the status before the game reads it. */
    if (ticks[count - 1] == PCLK_GPU_NO_VALUE)
        pclk_gpu_timer_mark_lost(queries->timer);
    return true;
}

/* With a query buffer bound, a result's address would be interpreted as an offset into it. */
static void begin_reads(void *impl)
{
    pclk_gl_queries *queries = impl;
    if (!queries->has_query_buffer)
        return;
    queries->game_query_buffer =
        (GLuint)pclk_gl_get_integer(queries->context, GL_QUERY_BUFFER_BINDING);
    if (queries->game_query_buffer)
        queries->context->gl.BindBuffer(GL_QUERY_BUFFER, 0);
}

/* Returns and clears `*flag`, which is the timer's or the game's copy of the disjoint flag. */
static bool consume_disjoint(pclk_gl_queries *queries, bool *flag)
{
    const pclk_gl_context *context = queries->context;
    if (context->gl.EXT_disjoint_timer_query && context->is_es &&
        pclk_gl_get_integer(context, GL_GPU_DISJOINT_EXT))
        queries->disjoint_for_timer = queries->disjoint_for_game = true;
    const bool was_disjoint = *flag;
    *flag = false;
    return was_disjoint;
}

bool pclk_gl_queries_consume_disjoint(pclk_gl_queries *queries)
{
    return consume_disjoint(queries, &queries->disjoint_for_game);
}

static bool end_reads(void *impl)
{
    pclk_gl_queries *queries = impl;
    if (queries->game_query_buffer)
        queries->context->gl.BindBuffer(GL_QUERY_BUFFER, queries->game_query_buffer);
    return !consume_disjoint(queries, &queries->disjoint_for_timer);
}

/* --- Clock and memory --- */

static PFNGLGETINTEGER64VPROC get_clock_function(const GladGLContext *gl)
{
    return gl->GetInteger64v ? gl->GetInteger64v : gl->GetInteger64vEXT;
}

static uint64_t read_clock(void *impl)
{
    const pclk_gl_queries *queries = impl;
    GLint64 ticks = 0;
    get_clock_function (&queries->context->gl)(GL_TIMESTAMP, &ticks);
    return ticks ? (uint64_t)ticks : PCLK_GPU_NO_VALUE;
}

static int64_t get_memory_bytes(void *impl)
{
    const pclk_gl_context *context = ((const pclk_gl_queries *)impl)->context;
    const int64_t total_kib = pclk_gl_get_integer(context, GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX);
    const int64_t free_kib =
        pclk_gl_get_integer(context, GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
    return total_kib > 0 ? (total_kib - free_kib) * 1024 : -1;
}

/* --- Pipeline statistics --- */

static uint8_t get_supported_statistics(const pclk_gl_context *context)
{
    const GladGLContext *gl = &context->gl;
    if (!gl->ARB_pipeline_statistics_query && !pclk_gl_is_at_least(context, 46, 0))
        return 0;
    const bool has_compute = gl->ARB_compute_shader || context->version >= 43;
    uint8_t supported = 0;
    for (unsigned statistic = 0; statistic < PCLK_GPU_STATISTIC_COUNT; statistic++) {
        GLint valid_bits = 0;
        if (statistic != PCLK_GPU_COMPUTE_INVOCATIONS || has_compute)
            gl->GetQueryiv(statistic_targets[statistic], GL_QUERY_COUNTER_BITS, &valid_bits);
        supported |= (uint8_t)((unsigned)(valid_bits > 0) << statistic);
    }
    return supported;
}

static void begin_statistics(void *impl, uint32_t slot)
{
    pclk_gl_queries *queries = impl;
    const GladGLContext *gl = &queries->context->gl;
    GLuint *names = queries->names->statistics[slot];
    if (!names[0])
        generate_names(queries, PCLK_GPU_STATISTIC_COUNT, names);

    queries->open_statistics = 0;
    for (unsigned statistic = 0; statistic < PCLK_GPU_STATISTIC_COUNT; statistic++) {
        if (!names[statistic] || !(queries->supported_statistics >> statistic & 1))
            continue;
        GLint game_query = 0; /* only one for each target may be active */
        gl->GetQueryiv(statistic_targets[statistic], GL_CURRENT_QUERY, &game_query);
        if (game_query)
            continue;
        gl->BeginQuery(statistic_targets[statistic], names[statistic]);
        queries->open_statistics |= (uint8_t)(1U << statistic);
    }
    queries->names->begun_statistics[slot] = queries->open_statistics;
}

static void end_statistics(void *impl)
{
    pclk_gl_queries *queries = impl;
    for (unsigned statistic = 0; statistic < PCLK_GPU_STATISTIC_COUNT; statistic++)
        if (queries->open_statistics >> statistic & 1)
            queries->context->gl.EndQuery(statistic_targets[statistic]);
    queries->open_statistics = 0;
}

static bool read_statistics(void *impl, [[maybe_unused]] uint32_t queue_index, uint32_t slot,
                            uint64_t *counts)
{
    const pclk_gl_queries *queries = impl;
    const GladGLContext *gl = &queries->context->gl;
    const GLuint *names = queries->names->statistics[slot];
    for (unsigned statistic = 0; statistic < PCLK_GPU_STATISTIC_COUNT; statistic++) {
        if (!(queries->names->begun_statistics[slot] >> statistic & 1))
            continue;
        if (!is_available(gl, names[statistic]))
            return false;
        gl->GetQueryObjectui64v(names[statistic], GL_QUERY_RESULT, &counts[statistic]);
    }
    return true;
}

/* --- Creation --- */

static int64_t get_other_cpu_ns(void *)
{
    return pclk_os_get_other_threads_cpu_ns();
}

static pclk_gpu_backend make_backend(const pclk_gl_queries *queries, bool has_pass_statistics)
{
    const GladGLContext *gl = &queries->context->gl;
    const bool has_statistics = queries->supported_statistics;
    return (pclk_gpu_backend){
        .write_timestamp = write_timestamp,
        .read_timestamps = read_timestamps,
        .begin_reads = begin_reads,
        .end_reads = end_reads,
        .read_clock = get_clock_function(gl) ? read_clock : nullptr,
        .get_memory_bytes = gl->NVX_gpu_memory_info ? get_memory_bytes : nullptr,
        .begin_statistics = has_statistics && has_pass_statistics ? begin_statistics : nullptr,
        .begin_shader_statistics = has_statistics ? begin_statistics : nullptr,
        .end_statistics = end_statistics,
        .read_statistics = has_statistics ? read_statistics : nullptr};
}

void pclk_gl_queries_init(pclk_gl_queries *queries, const pclk_gl_context *context,
                          const pclk_gl_desc *desc, pclk_gpu_registry *registry, pclk_diags *diags)
{
    const GladGLContext *gl = &context->gl;
    *queries = (pclk_gl_queries){.context = context,
                                 .names = pclk_os_map_pages(sizeof *queries->names),
                                 .lowest_name = UINT32_MAX,
                                 .has_query_buffer = gl->ARB_query_buffer_object ||
                                                     gl->AMD_query_buffer_object ||
                                                     pclk_gl_is_at_least(context, 44, 0)};
    if (!queries->names || !registry) {
        pclk_diag_report(diags, PCLK_DIAG_OUT_OF_MEMORY,
                         "cannot allocate the table of GL query names");
        return;
    }

    pclk_gpu_timer_desc timer = {.impl = queries, .max_passes = desc->max_passes};
    const uint32_t valid_bits = pclk_gl_describe_device(context, &timer.device);
    if (valid_bits)
        queries->supported_statistics = get_supported_statistics(context);
    consume_disjoint(queries, &queries->disjoint_for_timer); /* ignores earlier events */

    queries->flushes = pclk_strategy_choose(PCLK_GPU_API_GL, &timer.device, desc->strategy,
                                            diags) == PCLK_STRATEGY_FLUSH;
    timer.is_tiling = pclk_gpu_is_tiling(timer.device.gpu);
    timer.backend = make_backend(queries, desc->statistics);
    if (queries->flushes && pclk_gl_has_rasteriser_threads(timer.device.gpu))
        timer.backend.get_other_cpu_ns = get_other_cpu_ns;
    if (queries->flushes && pclk_gl_needs_fence_guard(context, &timer.device))
        queries->fence_guard = (pclk_gl_fence_guard){
            .gl = gl, .syncs = queries->names->guard_syncs, .last_finished_slot = PCLK_GPU_NO_SLOT};
    queries->timer = pclk_gpu_timer_create(registry, &timer);
    if (queries->timer)
        queries->queue = pclk_gpu_timer_add_queue(queries->timer, "graphics", valid_bits);
}

static void delete_queries(pclk_gl_queries *queries)
{
    const GladGLContext *gl = &queries->context->gl;
    const GLsizei slot_count = (GLsizei)queries->block_count * PCLK_GPU_BLOCK_SLOTS;
    if (queries->fence_guard.gl)
        pclk_gl_fence_guard_release(&queries->fence_guard, (uint32_t)slot_count);
    gl->DeleteQueries(slot_count, queries->names->timestamps);
    if (queries->supported_statistics)
        gl->DeleteQueries(slot_count * PCLK_GPU_STATISTIC_COUNT,
                          (GLuint *)queries->names->statistics);
}

void pclk_gl_queries_release(pclk_gl_queries *queries, bool context_is_current)
{
    if (context_is_current && queries->queue)
        pclk_gpu_queue_finish(queries->queue);
    pclk_gpu_timer_destroy(queries->timer);
    if (context_is_current && queries->block_count)
        delete_queries(queries);
    if (queries->names)
        pclk_os_unmap_pages(queries->names, sizeof *queries->names);
    *queries = (pclk_gl_queries){};
}
