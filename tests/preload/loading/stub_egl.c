/* An EGL library without a driver. A swap returns STUB_ID, to show which library was reached. */
#include "tests/preload/loading/module.h"

swap_function eglSwapBuffers;
swap_function *eglGetProcAddress(const char *name);
void glBindFramebuffer(unsigned target, unsigned framebuffer);

static unsigned swap_buffers(void *, void *)
{
    return STUB_ID;
}

unsigned eglSwapBuffers(void *display, void *surface)
{
    return swap_buffers(display, surface);
}

swap_function *eglGetProcAddress(const char *name)
{
    return strcmp(name, "eglSwapBuffers") == 0 ? swap_buffers : nullptr;
}

void glBindFramebuffer(unsigned, unsigned)
{
}

void run_module(bool)
{
    swap_function *swap;
    LOAD_FUNCTION(swap, RTLD_DEFAULT, "eglSwapBuffers");
    printf("%u ", swap(nullptr, nullptr));
}
