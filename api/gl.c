/* The public GL entry points. */
#include "api/gl.h"

#include "api/graphics.h"
#include "api/shaders.h"

#include <stdlib.h>

static pclk_gl *fail_creation(pclk_gl *gl, pclk_diag code, const char *detail)
{
    pclk_diag_report(pclk_instance_get_diags(), code, detail);
    free(gl);
    return nullptr;
}

pclk_gl *pclk_gl_create(const pclk_gl_desc *desc)
{
    if (!desc || (!desc->get_proc && !desc->get_function))
        return fail_creation(nullptr, PCLK_DIAG_BAD_ARGUMENT,
                             "pclk_gl_create needs desc->get_proc or desc->get_function");
    pclk_gl *gl = calloc(1, sizeof *gl);
    if (!gl)
        return fail_creation(nullptr, PCLK_DIAG_OUT_OF_MEMORY, "cannot allocate a pclk_gl");
    if (!pclk_gl_context_load(&gl->context, desc))
        return fail_creation(
            gl, PCLK_DIAG_GPU_SETUP_FAILED,
            "pclk_gl_create found no current GL context, or could not load its functions");
    /* A failure here is reported, and the overlay still works. */
    pclk_gl_queries_init(&gl->queries, &gl->context, desc, pclk_instance_get_timer_registry(),
                         pclk_instance_get_diags());
    return gl;
}

void pclk_gl_release(pclk_gl *gl, bool context_is_current)
{
    if (!gl)
        return;
    pclk_shaders_invalidate_gl_queues();
    pclk_gl_queries_release(&gl->queries, context_is_current);
    pclk_gl_overlay_destroy(gl->overlay_renderer, context_is_current);
    if (gl->canvas)
        pclk_canvas_destroy(gl->canvas);
    free(gl);
}

void pclk_gl_destroy(pclk_gl *gl)
{
    pclk_gl_release(gl, true);
}

static PCLK_COLD void begin_pass_with_shaders(pclk_gpu_queue *queue, const char *name)
{
    pclk_gpu_begin_pass(queue, name);
    pclk_shaders_update_gl_queue(queue);
}

static PCLK_COLD void end_pass_with_shaders(pclk_gpu_queue *queue)
{
    pclk_gpu_end_pass(queue);
    pclk_shaders_update_gl_queue(queue);
}

void pclk_gl_pass_begin(pclk_gl *gl, const char *name)
{
    if (!gl || !gl->queries.queue)
        return;
    if (pclk_shaders_are_enabled())
        begin_pass_with_shaders(gl->queries.queue, name);
    else
        pclk_gpu_begin_pass(gl->queries.queue, name);
}

void pclk_gl_pass_end(pclk_gl *gl)
{
    if (!gl || !gl->queries.queue)
        return;
    if (pclk_shaders_are_enabled())
        end_pass_with_shaders(gl->queries.queue);
    else
        pclk_gpu_end_pass(gl->queries.queue);
}

void pclk_gl_collect(pclk_gl *gl)
{
    if (gl && gl->queries.queue)
        pclk_gpu_queue_poll(gl->queries.queue, true);
}

bool pclk_gl_was_disjoint(pclk_gl *gl)
{
    return gl && pclk_gl_queries_consume_disjoint(&gl->queries);
}

static bool ensure_overlay_renderer(pclk_gl *gl)
{
    if (gl->overlay_renderer || gl->has_overlay_failed)
        return !gl->has_overlay_failed;
    gl->canvas = pclk_canvas_create();
    if (gl->canvas)
        gl->overlay_renderer = pclk_gl_overlay_create(&gl->context, pclk_instance_get_diags());
    else
        pclk_diag_report(pclk_instance_get_diags(), PCLK_DIAG_OUT_OF_MEMORY,
                         "cannot allocate the overlay");
    gl->has_overlay_failed = !gl->overlay_renderer;
    return !gl->has_overlay_failed;
}

void pclk_gl_show_overlay(pclk_gl *gl, uint32_t width, uint32_t height, pclk_gl_target target)
{
    if (!pclk_instance_is_overlay_enabled() || !ensure_overlay_renderer(gl))
        return;
    pclk_gpu_queue *queue = gl->queries.queue;
    if (queue)
        pclk_gpu_begin_overlay(queue);
    pclk_instance_update_canvas(gl->canvas, width, height);
    pclk_gl_overlay_draw(gl->overlay_renderer, gl->canvas, target);
    if (queue)
        pclk_gpu_end_pass(queue);
}

void pclk_gl_draw_overlay(pclk_gl *gl, int width, int height)
{
    if (!gl)
        return;
    if (gl->queries.queue)
        pclk_gpu_queue_poll(gl->queries.queue, false);
    pclk_instance_probe_display();
    if (width <= 0 || height <= 0) /* a minimised window */
        return;
    pclk_instance_observe_resolution((uint32_t)width, (uint32_t)height);
    pclk_gl_show_overlay(gl, (uint32_t)width, (uint32_t)height, PCLK_GL_TARGET_BOUND);
}
