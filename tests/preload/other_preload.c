/* A third-party preload. It resolves the real functions with RTLD_NEXT and with dlopen. */
#include <dlfcn.h>
#include <stdio.h>

typedef unsigned swap_function(void *display, void *surface);
typedef unsigned switch_function(void *display, void *draw, void *read, void *context);
swap_function eglSwapBuffers;
switch_function eglMakeCurrent;

typedef union symbol {
    void *object;
    swap_function *swap;
    switch_function *make_current;
} symbol;

static int swap_count, switch_count;

unsigned eglSwapBuffers(void *display, void *surface)
{
    swap_count++;
    const symbol real = {dlsym(RTLD_NEXT, "eglSwapBuffers")};
    return real.swap ? real.swap(display, surface) : 0;
}

unsigned eglMakeCurrent(void *display, void *draw, void *read, void *context)
{
    switch_count++;
    const symbol real = {dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglMakeCurrent")};
    return real.make_current ? real.make_current(display, draw, read, context) : 0;
}

__attribute__((destructor)) static void print_counts(void)
{
    if (swap_count)
        printf("other preload intercepted %d swaps and %d switches\n", swap_count, switch_count);
}
