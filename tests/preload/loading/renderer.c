/* A plugin that swaps once by each of five routes, and prints which library each reached. */
#include "tests/preload/loading/module.h"

swap_function eglSwapBuffers;
swap_function *eglGetProcAddress(const char *name);

static swap_function *volatile const statically_initialized = eglSwapBuffers;

static void print_swap_result(swap_function *swap)
{
    printf("%u", swap(nullptr, nullptr));
}

__attribute__((constructor)) static void swap_in_constructor(void)
{
    printf("%u", eglSwapBuffers(nullptr, nullptr));
}

void run_module(bool)
{
    swap_function *looked_up;
    LOAD_FUNCTION(looked_up, RTLD_DEFAULT, "eglSwapBuffers");
    REQUIRE(looked_up == statically_initialized);
    printf("%u", eglSwapBuffers(nullptr, nullptr));
    print_swap_result(statically_initialized);
    print_swap_result(looked_up);
    print_swap_result(eglGetProcAddress("eglSwapBuffers"));
    printf(" ");
}
