#include "bench/measure.h"
#include "bench/passes/api.h"
#include "tests/gl/workload.h"

constexpr int TARGET_SIZE = 192; /* as in Vulkan */

static const GladGLContext *gl;
static pclk_gl *timer;
static gl_workload triangle;
static bool has_draws;
static GLuint queries[MAX_PASSES][2];

void api_open(pclk_strategy strategy, bool draw_in_passes)
{
    has_draws = draw_in_passes;
    const headless_gl *headless = headless_gl_open(HEADLESS_CORE, TARGET_SIZE, TARGET_SIZE);
    gl = &headless->context.gl;
    triangle = gl_workload_create(headless);
    gl->GenQueries(2 * MAX_PASSES, (GLuint *)queries);
    timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = headless_gl_get_proc, .strategy = strategy});
    REQUIRE(timer != nullptr);
}

void api_submit_frame(timing_mode mode, int pass_count)
{
    for (int i = 0; i < pass_count; i++) {
        if (mode == RAW)
            gl->QueryCounter(queries[i][0], GL_TIMESTAMP);
        else if (mode == PASSCLOCK)
            pclk_gl_pass_begin(timer, pass_names[i]);
        if (has_draws)
            gl_workload_draw(&triangle, 0);
        if (mode == RAW)
            gl->QueryCounter(queries[i][1], GL_TIMESTAMP);
        else if (mode == PASSCLOCK)
            pclk_gl_pass_end(timer);
    }
}

void api_wait_idle(void)
{
    gl->Finish();
}

void api_collect_results(timing_mode mode, int pass_count)
{
    if (mode == PASSCLOCK)
        pclk_gl_collect(timer);
    if (mode != RAW)
        return;
    GLuint is_available = 0;
    GLuint64 ticks = 0;
    gl->GetQueryObjectuiv(queries[pass_count - 1][1], GL_QUERY_RESULT_AVAILABLE, &is_available);
    for (int i = 0; i < pass_count; i++) {
        gl->GetQueryObjectui64v(queries[i][0], GL_QUERY_RESULT, &ticks);
        gl->GetQueryObjectui64v(queries[i][1], GL_QUERY_RESULT, &ticks);
    }
}
