/* The GL entry points of a build without GL, so that callers still link. */
#include "api/graphics.h"

#include <passclock/gl.h>

pclk_gl *pclk_gl_create(const pclk_gl_desc *)
{
    pclk_diag_report(pclk_instance_get_diags(), PCLK_DIAG_NOT_BUILT, "OpenGL");
    return nullptr;
}

void pclk_gl_destroy(pclk_gl *)
{
}

void pclk_gl_pass_begin(pclk_gl *, [[maybe_unused]] const char *name)
{
}

void pclk_gl_pass_end(pclk_gl *)
{
}

void pclk_gl_draw_overlay(pclk_gl *, [[maybe_unused]] int width, [[maybe_unused]] int height)
{
}

void pclk_gl_collect(pclk_gl *)
{
}

bool pclk_gl_was_disjoint(pclk_gl *)
{
    return false;
}
